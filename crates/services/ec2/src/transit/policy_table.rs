//! Policy tables, and the peerings that they route. Cloud WAN writes their entries, so they stay empty here.

use api::{TransitGatewayAssociationState as Stage, TransitGatewayPolicyTableState as State};

use super::TransitGateway;
use super::attachment::Attachment;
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
    .arn("ec2:{region}:{account}:transit-gateway-policy-table/{id}")
    .terraform(&["aws_ec2_transit_gateway_policy_table", "aws_ec2_transit_gateway_policy_table_association"])
    .holds_no_data()
    .takes_seconds(30)
    .prefix("tgw-ptb")
    .in_use(code::INCORRECT_STATE, "{} has non-deleted associations.");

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

fn association(
    cx: &Snapshot,
    table: &PolicyTable,
    attachment: &Attachment,
) -> api::TransitGatewayPolicyTableAssociation {
    let (resource_type, resource_id) = attachment.resource();
    api::TransitGatewayPolicyTableAssociation {
        transit_gateway_policy_table_id: table.id.shown(),
        transit_gateway_attachment_id: attachment.id.shown(),
        resource_type,
        resource_id,
        state: Some(cx.state_of_part(&attachment.id, table.id.as_str(), Stage::Associated)),
    }
}

pub fn associate_transit_gateway_policy_table(
    tx: &mut Tx,
    input: api::AssociateTransitGatewayPolicyTableInput,
) -> Result<api::AssociateTransitGatewayPolicyTableOutput> {
    let table = tx.get::<PolicyTable>(&input.transit_gateway_policy_table_id)?;
    let mut attachment = Attachment::live(tx, &input.transit_gateway_attachment_id)?;
    let id = &input.transit_gateway_attachment_id;
    admit!(
        tx,
        rules::SAME_NETWORK,
        attachment.gateway == table.gateway,
        code::INVALID_PARAMETER_VALUE,
        [TransitGatewayAttachmentId, TransitGatewayPolicyTableId, TransitGatewayId],
        "{id} and {} belong to different transit gateways",
        table.id
    );
    let is_free = attachment.policy_table.replace(table.id.clone()).is_none() && attachment.association.is_none();
    ensure!(
        is_free,
        code::RESOURCE_ALREADY_ASSOCIATED,
        [TransitGatewayAttachmentId, DefaultRouteTableAssociation, attachment.gateway.conflict()],
        "Transit Gateway Attachment {id} is already associated to a table."
    );
    let attachment = tx.put(attachment);
    tx.begin_part(&attachment.id, table.id.as_str(), Stage::Associating);
    Ok(api::AssociateTransitGatewayPolicyTableOutput { association: Some(association(tx, &table, &attachment)) })
}

pub fn disassociate_transit_gateway_policy_table(
    tx: &mut Tx,
    input: api::DisassociateTransitGatewayPolicyTableInput,
) -> Result<api::DisassociateTransitGatewayPolicyTableOutput> {
    let table = tx.get::<PolicyTable>(&input.transit_gateway_policy_table_id)?;
    let mut attachment = Attachment::live(tx, &input.transit_gateway_attachment_id)?;
    let was_associated = attachment.policy_table.take().as_ref() == Some(&table.id);
    ensure!(
        was_associated,
        code::INVALID_ASSOCIATION_NOT_FOUND,
        [TransitGatewayAttachmentId],
        "{} is not associated with {}.",
        attachment.id,
        table.id
    );
    let attachment = tx.put(attachment);
    tx.begin_removal(&attachment.id, table.id.as_str(), Stage::Disassociating);
    Ok(api::DisassociateTransitGatewayPolicyTableOutput { association: Some(association(tx, &table, &attachment)) })
}

pub fn get_transit_gateway_policy_table_associations(
    cx: &Snapshot,
    input: api::GetTransitGatewayPolicyTableAssociationsInput,
) -> Result<api::GetTransitGatewayPolicyTableAssociationsOutput> {
    const FILTERS: Filters<api::TransitGatewayPolicyTableAssociation> = filters! {
        "resource-id" => resource_id,
        "resource-type" => resource_type,
        "transit-gateway-attachment-id" => transit_gateway_attachment_id,
    };
    let table = cx.get::<PolicyTable>(&input.transit_gateway_policy_table_id)?;
    let paging = Paging::new(input.max_results, input.next_token);
    let attachments = paging.linked::<Attachment, _>(cx, &table.id);
    let all = attachments.map(|it| (paging::key_of(&*it), association(cx, &table, &it)));
    let (associations, next_token) = FILTERS.page(cx, &input.filters, &paging, all)?;
    Ok(api::GetTransitGatewayPolicyTableAssociationsOutput { associations, next_token })
}
