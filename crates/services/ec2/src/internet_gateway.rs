//! Internet gateways.

use super::address::Address;
use super::interface;
use super::prelude::*;
use super::vpc::Vpc;

#[derive(Debug, Clone)]
pub struct InternetGateway {
    pub id: Id<Self>,
    pub vpc: Option<Id<Vpc>>,
    is_default: bool,
}

impl Resource for InternetGateway {
    const KIND: &Kind = &Kind::new(
        "ec2:internet-gateway",
        code::INVALID_INTERNET_GATEWAY_ID_NOT_FOUND,
        "The internetGateway ID '{}' does not exist",
    )
    .arn("ec2:{region}:{account}:internet-gateway/{id}")
    .terraform(&["aws_internet_gateway", "aws_internet_gateway_attachment"])
    .holds_no_data()
    .assumed(&crate::assume::INTERNET_GATEWAY)
    .prefix("igw")
    .malformed(code::INVALID_INTERNET_GATEWAY_ID_MALFORMED);

    id_and_description!(api::InternetGateway);

    fn describe(&self, cx: &Snapshot) -> api::InternetGateway {
        let attachment =
            |vpc: &Id<Vpc>| api::InternetGatewayAttachment { vpc_id: vpc.shown(), state: Some("available".into()) };
        api::InternetGateway {
            internet_gateway_id: self.id.shown(),
            attachments: self.vpc.iter().map(attachment).collect(),
            owner_id: cx.owner(),
            tags: tags::shown(cx, &self.id),
        }
    }

    fn links(&self, links: &mut Links) {
        if let Some(vpc) = &self.vpc {
            links.holds(vpc);
        }
    }

    fn ownership(&self) -> Ownership {
        provided_if(self.is_default)
    }

    fn add_to_network(&self, cx: &Snapshot, network: &mut view::Network) {
        network.add_gateway(cx, &self.id, view::GatewayKind::Internet);
    }
}

impl Filterable for InternetGateway {
    const FILTERS: Filters<api::InternetGateway> = filters! {
        tags: tags;
        "attachment.state" => attachments.state,
        "attachment.vpc-id" => attachments.vpc_id,
        "internet-gateway-id" => internet_gateway_id,
        "owner-id" => owner_id,
    };
}

impl InternetGateway {
    pub fn of(cx: &Snapshot, vpc: &Id<Vpc>) -> Option<Arc<Self>> {
        cx.linked(vpc).next()
    }
}

pub fn create_default(tx: &mut Tx, vpc: &Vpc) -> Result<Arc<InternetGateway>> {
    let id = tx.new_id()?;
    Ok(tx.put(InternetGateway { id, vpc: Some(vpc.id.clone()), is_default: true }))
}

pub fn create_internet_gateway(
    tx: &mut Tx,
    input: api::CreateInternetGatewayInput,
) -> Result<api::CreateInternetGatewayOutput> {
    let message = "The maximum number of internet gateways has been reached.";
    tx.admit_quota(
        quota::INTERNET_GATEWAYS,
        tx.count::<InternetGateway>() + 1,
        code::INTERNET_GATEWAY_LIMIT_EXCEEDED,
        message,
    )?;
    let tags = tags::requested::<InternetGateway>(tx, &input.tag_specifications)?;
    let id = tx.new_id()?;
    let gateway = tx.create(InternetGateway { id, vpc: None, is_default: false }, tags);
    Ok(api::CreateInternetGatewayOutput { internet_gateway: Some(gateway.describe(tx)) })
}

describe_action!(
    describe_internet_gateways: InternetGateway,
    DescribeInternetGatewaysInput.internet_gateway_ids => DescribeInternetGatewaysOutput.internet_gateways
);

pub fn attach_internet_gateway(tx: &mut Tx, input: api::AttachInternetGatewayInput) -> Result<()> {
    let mut gateway = tx.edit::<InternetGateway>(&input.internet_gateway_id)?;
    let vpc = tx.get::<Vpc>(&input.vpc_id)?;
    if let Some(other) = &gateway.vpc {
        refuse!(
            code::RESOURCE_ALREADY_ASSOCIATED,
            [InternetGatewayId],
            "resource {} is already attached to network {other}",
            gateway.id
        );
    }
    let is_free = InternetGateway::of(tx, &vpc.id).is_none();
    ensure!(
        is_free,
        code::INVALID_PARAMETER_VALUE,
        [VpcId],
        "Network {} already has an internet gateway attached",
        vpc.id
    );
    gateway.vpc = Some(vpc.id.clone());
    tx.put(gateway);
    Ok(())
}

pub fn detach_internet_gateway(tx: &mut Tx, input: api::DetachInternetGatewayInput) -> Result<()> {
    let mut gateway = tx.edit::<InternetGateway>(&input.internet_gateway_id)?;
    let was_attached = gateway.vpc.take().is_some_and(|vpc| vpc.as_str() == input.vpc_id);
    ensure!(
        was_attached,
        code::GATEWAY_NOT_ATTACHED,
        [InternetGatewayId, VpcId],
        "resource {} is not attached to network {}",
        gateway.id,
        input.vpc_id
    );
    let vpc = Id::<Vpc>::new(&input.vpc_id);
    let is_mapped = tx.count_linked::<Address, _>(&vpc) + tx.count_by(&interface::PUBLIC_IN_VPC, &vpc) > 0;
    ensure!(
        !is_mapped,
        code::DEPENDENCY_VIOLATION,
        [VpcId],
        "Network {vpc} has some mapped public address(es). Please unmap those public address(es) before detaching \
         the gateway."
    );
    tx.put(gateway);
    Ok(())
}

pub fn delete_internet_gateway(tx: &mut Tx, input: api::DeleteInternetGatewayInput) -> Result<()> {
    let gateway = tx.delete::<InternetGateway>(&input.internet_gateway_id)?;
    let is_detached = gateway.vpc.is_none();
    ensure!(
        is_detached,
        code::DEPENDENCY_VIOLATION,
        [InternetGatewayId],
        "The internetGateway '{}' has dependencies and cannot be deleted.",
        gateway.id
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::fixtures::{Aws, json};

    #[test]
    fn an_attached_gateway_holds_its_vpc() {
        let aws = Aws::start();
        let vpc = &aws.ok("CreateVpc", json!({"CidrBlock": "10.0.0.0/16"}))["Vpc"]["VpcId"];
        let gateway = &aws.ok("CreateInternetGateway", json!({}))["InternetGateway"]["InternetGatewayId"];
        let both = json!({"InternetGatewayId": gateway, "VpcId": vpc});
        aws.ok("AttachInternetGateway", both.clone());

        let found =
            aws.ok("DescribeInternetGateways", json!({"Filters": [{"Name": "attachment.vpc-id", "Values": [vpc]}]}));
        assert_eq!(found["InternetGateways"][0]["Attachments"], json!([{"VpcId": vpc, "State": "available"}]));
        aws.refused("DeleteVpc", json!({"VpcId": vpc}), "DependencyViolation");
        aws.refused("DeleteInternetGateway", json!({"InternetGatewayId": gateway}), "DependencyViolation");

        aws.ok("DetachInternetGateway", both.clone());
        aws.refused("DetachInternetGateway", both, "Gateway.NotAttached");
        aws.ok("DeleteVpc", json!({"VpcId": vpc}));
    }
}
