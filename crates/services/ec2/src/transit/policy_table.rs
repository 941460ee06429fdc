//! Policy tables. Only a peering with Cloud WAN can use one, so they stay empty here.

use api::TransitGatewayPolicyTableState as State;

use super::TransitGateway;
use crate::prelude::*;

#[derive(Debug, Clone)]
pub struct PolicyTable {
    id: Id<Self>,
    gateway: Id<TransitGateway>,
    shown: api::TransitGatewayPolicyTable,
}

impl Resource for PolicyTable {
    const KIND: &Kind = &Kind::new(
        "ec2:transit-gateway-policy-table",
        code::INVALID_TRANSIT_GATEWAY_POLICY_TABLE_ID_NOT_FOUND,
        "Transit Gateway Policy Table {} was deleted or does not exist.",
    )
    .prefix("tgw-ptb");

    kept_as_shown!(TransitGatewayPolicyTable, state);

    fn links(&self, links: &mut Links) {
        links.holds(&self.gateway);
    }
}

impl Filterable for PolicyTable {
    const FILTERS: Filters<api::TransitGatewayPolicyTable> = filters! {
        tags: tags;
        "state" => state, "transit-gateway-id" => transit_gateway_id, "transit-gateway-policy-table-id" => transit_gateway_policy_table_id,
    };
}

pub fn create_transit_gateway_policy_table(
    tx: &mut Tx,
    input: api::CreateTransitGatewayPolicyTableInput,
) -> Result<api::CreateTransitGatewayPolicyTableOutput> {
    let gateway = TransitGateway::live(tx, &input.transit_gateway_id)?.id;
    let tags = tags::requested::<PolicyTable>(tx, &input.tag_specifications)?;
    let id = tx.new_id()?;
    let shown = api::TransitGatewayPolicyTable {
        transit_gateway_policy_table_id: id.shown(),
        transit_gateway_id: gateway.shown(),
        state: Some(State::Available),
        creation_time: Some(tx.now()),
        tags: Vec::new(),
    };
    let table = tx.create(PolicyTable { id, gateway, shown }, tags);
    Ok(api::CreateTransitGatewayPolicyTableOutput { transit_gateway_policy_table: Some(table.describe(tx)) })
}

describe_action!(
    describe_transit_gateway_policy_tables: PolicyTable,
    DescribeTransitGatewayPolicyTablesInput.transit_gateway_policy_table_ids
        => DescribeTransitGatewayPolicyTablesOutput.transit_gateway_policy_tables
);

pub fn delete_transit_gateway_policy_table(
    tx: &mut Tx,
    input: api::DeleteTransitGatewayPolicyTableInput,
) -> Result<api::DeleteTransitGatewayPolicyTableOutput> {
    let table = tx.delete::<PolicyTable>(&input.transit_gateway_policy_table_id)?;
    let shown = tx.shown_as(&*table, State::Deleting);
    Ok(api::DeleteTransitGatewayPolicyTableOutput { transit_gateway_policy_table: Some(shown) })
}
