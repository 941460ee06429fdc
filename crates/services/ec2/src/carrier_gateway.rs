//! Carrier gateways.

use super::prelude::*;
use super::route_table::target::RouteTarget;
use super::vpc::Vpc;

#[derive(Debug, Clone)]
pub struct CarrierGateway {
    id: Id<Self>,
    vpc: Id<Vpc>,
}

impl Resource for CarrierGateway {
    const KIND: &Kind = &Kind::new(
        "ec2:carrier-gateway",
        code::INVALID_CARRIER_GATEWAY_ID_NOT_FOUND,
        "The CarrierGateway ID '{}' does not exist",
    )
    .arn("ec2:{region}:{account}:carrier-gateway/{id}")
    .terraform(&["aws_ec2_carrier_gateway"])
    .holds_no_data()
    .takes_seconds(5)
    .prefix("cagw");

    id_and_description!(api::CarrierGateway);

    fn describe(&self, cx: &Snapshot) -> api::CarrierGateway {
        api::CarrierGateway {
            carrier_gateway_id: self.id.shown(),
            vpc_id: self.vpc.shown(),
            state: cx.state_of(&self.id, api::CarrierGatewayState::Available),
            owner_id: cx.owner(),
            tags: tags::shown(cx, &self.id),
        }
    }

    fn links(&self, links: &mut Links) {
        links.holds(&self.vpc);
    }

    fn add_to_network(&self, cx: &Snapshot, network: &mut view::Network) {
        network.add_gateway(cx, &self.id, view::GatewayKind::Appliance);
    }
}

impl Filterable for CarrierGateway {
    const FILTERS: Filters<api::CarrierGateway> = filters! {
        tags: tags;
        "carrier-gateway-id" => carrier_gateway_id,
        "owner-id" => owner_id,
        "state" => state,
        "vpc-id" => vpc_id,
    };
}

impl RouteTarget for CarrierGateway {
    fn serves(&self, _: &Snapshot, vpc: &Id<Vpc>) -> bool {
        self.vpc == *vpc
    }
}

pub fn create_carrier_gateway(
    tx: &mut Tx,
    input: api::CreateCarrierGatewayInput,
) -> Result<api::CreateCarrierGatewayOutput> {
    let vpc = tx.get::<Vpc>(&input.vpc_id)?.id.clone();
    admit!(
        tx,
        rules::GATEWAY_PER_VPC,
        tx.count_linked::<CarrierGateway, _>(&vpc) == 0,
        code::CARRIER_GATEWAY_LIMIT_EXCEEDED,
        [VpcId],
        "Network {vpc} already has a carrier gateway attached"
    );
    let (tags, id) = (tags::requested::<CarrierGateway>(tx, &input.tag_specifications)?, tx.new_id()?);
    let gateway = tx.create(CarrierGateway { id, vpc }, tags);
    Ok(api::CreateCarrierGatewayOutput {
        carrier_gateway: Some(tx.shown_as(&*gateway, api::CarrierGatewayState::Pending)),
    })
}

describe_action!(
    describe_carrier_gateways: CarrierGateway,
    DescribeCarrierGatewaysInput.carrier_gateway_ids => DescribeCarrierGatewaysOutput.carrier_gateways
);

pub fn delete_carrier_gateway(
    tx: &mut Tx,
    input: api::DeleteCarrierGatewayInput,
) -> Result<api::DeleteCarrierGatewayOutput> {
    let gateway = tx.delete::<CarrierGateway>(&input.carrier_gateway_id)?;
    Ok(api::DeleteCarrierGatewayOutput {
        carrier_gateway: Some(tx.shown_as(&*gateway, api::CarrierGatewayState::Deleting)),
    })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_vpc_has_one_carrier_gateway_and_routes_to_it_end_with_it() {
        let network = Network::start();
        let (aws, table, vpc) = (&network.aws, network.route_table(), json!({"VpcId": network.vpc}));
        let gateway = json!({"CarrierGatewayId": aws.ok("CreateCarrierGateway", vpc.clone())["CarrierGateway"]["CarrierGatewayId"]});
        aws.refused("CreateCarrierGateway", vpc, "CarrierGatewayLimitExceeded");
        aws.ok(
            "CreateRoute",
            with(json!({"RouteTableId": table, "DestinationCidrBlock": "0.0.0.0/0"}), gateway.clone()),
        );
        assert_eq!(aws.ok("DeleteCarrierGateway", gateway)["CarrierGateway"]["State"], "deleting");
        let shown = aws.ok("DescribeRouteTables", json!({"RouteTableIds": [table]}));
        assert_eq!(each(&shown["RouteTables"][0]["Routes"], "State"), ["active", "blackhole"]);
    }
}
