//! Egress-only internet gateways.

use super::prelude::*;
use super::route_table::target::RouteTarget;
use super::vpc::Vpc;

#[derive(Debug, Clone)]
pub struct EgressGateway {
    id: Id<Self>,
    vpc: Id<Vpc>,
}

impl Resource for EgressGateway {
    const KIND: &Kind = &Kind::new(
        "ec2:egress-only-internet-gateway",
        code::INVALID_GATEWAY_ID_NOT_FOUND,
        "The eigw ID '{}' does not exist",
    )
    .arn("ec2:{region}:{account}:egress-only-internet-gateway/{id}")
    .terraform(&["aws_egress_only_internet_gateway"])
    .holds_no_data()
    .prefix("eigw")
    .malformed(code::INVALID_EGRESS_ONLY_INTERNET_GATEWAY_ID_MALFORMED);

    id_and_description!(api::EgressOnlyInternetGateway);

    fn describe(&self, cx: &Snapshot) -> api::EgressOnlyInternetGateway {
        api::EgressOnlyInternetGateway {
            egress_only_internet_gateway_id: self.id.shown(),
            attachments: vec![api::InternetGatewayAttachment {
                vpc_id: self.vpc.shown(),
                state: Some(api::AttachmentStatus::Attached),
            }],
            tags: tags::shown(cx, &self.id),
        }
    }

    fn links(&self, links: &mut Links) {
        links.holds(&self.vpc);
    }

    fn add_to_network(&self, cx: &Snapshot, network: &mut view::Network) {
        network.add_gateway(cx, &self.id, view::GatewayKind::EgressOnly);
    }
}

impl Filterable for EgressGateway {
    const FILTERS: Filters<api::EgressOnlyInternetGateway> =
        filters! { tags: tags; "attachment.state" => attachments.state, "attachment.vpc-id" => attachments.vpc_id };
}

impl RouteTarget for EgressGateway {
    fn serves(&self, _: &Snapshot, vpc: &Id<Vpc>) -> bool {
        self.vpc == *vpc
    }
}

pub fn create_egress_only_internet_gateway(
    tx: &mut Tx,
    input: api::CreateEgressOnlyInternetGatewayInput,
) -> Result<api::CreateEgressOnlyInternetGatewayOutput> {
    let vpc = tx.get::<Vpc>(&input.vpc_id)?.id.clone();
    admit!(
        tx,
        rules::GATEWAY_PER_VPC,
        tx.count_linked::<EgressGateway, _>(&vpc) == 0,
        code::EGRESS_ONLY_INTERNET_GATEWAY_LIMIT_EXCEEDED,
        [VpcId],
        "Network {vpc} already has an egress-only internet gateway attached"
    );
    let (tags, id) = (tags::requested::<EgressGateway>(tx, &input.tag_specifications)?, tx.new_id()?);
    let egress_only_internet_gateway = Some(tx.create(EgressGateway { id, vpc }, tags).describe(tx));
    Ok(api::CreateEgressOnlyInternetGatewayOutput { egress_only_internet_gateway, client_token: input.client_token })
}

/// Unlike other Describe actions, it passes over IDs that name nothing, and Terraform waits for that after a delete.
pub fn describe_egress_only_internet_gateways(
    cx: &Snapshot,
    input: api::DescribeEgressOnlyInternetGatewaysInput,
) -> Result<api::DescribeEgressOnlyInternetGatewaysOutput> {
    let (egress_only_internet_gateways, next_token) = describe_existing::<EgressGateway>(
        cx,
        &input.egress_only_internet_gateway_ids,
        &input.filters,
        Paging::new(input.max_results, input.next_token),
    )?;
    Ok(api::DescribeEgressOnlyInternetGatewaysOutput { egress_only_internet_gateways, next_token })
}

pub fn delete_egress_only_internet_gateway(
    tx: &mut Tx,
    input: api::DeleteEgressOnlyInternetGatewayInput,
) -> Result<api::DeleteEgressOnlyInternetGatewayOutput> {
    tx.delete::<EgressGateway>(&input.egress_only_internet_gateway_id)?;
    Ok(api::DeleteEgressOnlyInternetGatewayOutput { return_code: Some(true) })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn it_takes_only_ipv6_routes() {
        let network = Network::start();
        let made = network.aws.ok("CreateEgressOnlyInternetGateway", json!({"VpcId": network.vpc}));
        let route = json!({
            "RouteTableId": network.route_table(),
            "EgressOnlyInternetGatewayId": made["EgressOnlyInternetGateway"]["EgressOnlyInternetGatewayId"]
        });
        network.aws.refused(
            "CreateRoute",
            with(route.clone(), json!({"DestinationCidrBlock": "0.0.0.0/0"})),
            "InvalidParameterValue",
        );
        network.aws.ok("CreateRoute", with(route, json!({"DestinationIpv6CidrBlock": "::/0"})));
    }
}
