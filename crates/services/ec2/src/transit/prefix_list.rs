//! References to prefix lists, which give a transit gateway's route table a route for each of their blocks.

use api::{TransitGatewayPrefixListReference as Shown, TransitGatewayPrefixListReferenceState as State};
use ipnet::IpNet;

use super::attachment::Attachment;
use super::route::next_hop;
use super::route_table::TransitTable;
use crate::prefix_list::PrefixList;
use crate::prelude::*;

#[derive(Debug, Clone)]
pub struct Reference {
    id: Id<Self>,
    table: Id<TransitTable>,
    pub list: Id<PrefixList>,
    /// Absent for a blackhole.
    attachment: Option<Id<Attachment>>,
}

impl Resource for Reference {
    const KIND: &Kind = &Kind::new(
        "ec2:transit-gateway-prefix-list-reference",
        code::INVALID_PREFIX_LIST_ID_NOT_FOUND,
        "The prefix list reference {} does not exist.",
    )
    .without_arn()
    .terraform(&["aws_ec2_transit_gateway_prefix_list_reference"])
    .holds_no_data()
    .takes_seconds(5);

    id_and_description!(Shown);

    fn describe(&self, cx: &Snapshot) -> Shown {
        let hop = self.attachment(cx).map(|attachment| {
            let (resource_type, resource_id) = attachment.resource();
            api::TransitGatewayPrefixListAttachment {
                resource_type,
                resource_id,
                transit_gateway_attachment_id: attachment.id.shown(),
            }
        });
        let list = PrefixList::visible(cx, self.list.as_str()).ok();
        Shown {
            transit_gateway_route_table_id: self.table.shown(),
            prefix_list_id: self.list.shown(),
            prefix_list_owner_id: list.and_then(|list| crate::lending::shown(cx, &*list).owner_id),
            state: cx.state_of(&self.id, State::Available),
            blackhole: Some(hop.is_none()),
            transit_gateway_attachment: hop,
        }
    }

    fn links(&self, links: &mut Links) {
        links.part_of(&self.table);
        links.holds(&self.list);
    }
}

impl Filterable for Reference {
    const FILTERS: Filters<Shown> = filters! {
        "attachment.resource-id" => transit_gateway_attachment.resource_id,
        "attachment.resource-type" => transit_gateway_attachment.resource_type,
        "attachment.transit-gateway-attachment-id" => transit_gateway_attachment.transit_gateway_attachment_id,
        "is-blackhole" => blackhole,
        "prefix-list-id" => prefix_list_id,
        "prefix-list-owner-id" => prefix_list_owner_id,
        "state" => state,
    };
}

impl Reference {
    fn id_of(table: &str, list: &str) -> Id<Self> {
        Id::new(format!("{table}/{list}"))
    }

    pub fn attachment(&self, cx: &Snapshot) -> Option<Attachment> {
        Attachment::live(cx, self.attachment.as_ref()?.as_str()).ok()
    }

    pub fn blocks(&self, cx: &Snapshot) -> Vec<IpNet> {
        PrefixList::blocks_of(cx, &self.list)
    }
}

pub fn create_transit_gateway_prefix_list_reference(
    tx: &mut Tx,
    input: api::CreateTransitGatewayPrefixListReferenceInput,
) -> Result<api::CreateTransitGatewayPrefixListReferenceOutput> {
    let table = tx.get::<TransitTable>(&input.transit_gateway_route_table_id)?;
    let list = PrefixList::visible(tx, &input.prefix_list_id)?.id.clone();
    let id = Reference::id_of(table.id.as_str(), list.as_str());
    ensure!(
        tx.find::<Reference>(&id).is_none(),
        code::ROUTE_ALREADY_EXISTS,
        [PrefixListId],
        "{} already has a reference to {list}.",
        table.id
    );
    let attachment = next_hop(tx, &table, &input.transit_gateway_attachment_id, input.blackhole)?;
    let reference = tx.put(Reference { id, table: table.id.clone(), list, attachment });
    Ok(api::CreateTransitGatewayPrefixListReferenceOutput {
        transit_gateway_prefix_list_reference: Some(reference.describe(tx)),
    })
}

pub fn modify_transit_gateway_prefix_list_reference(
    tx: &mut Tx,
    input: api::ModifyTransitGatewayPrefixListReferenceInput,
) -> Result<api::ModifyTransitGatewayPrefixListReferenceOutput> {
    let table = tx.get::<TransitTable>(&input.transit_gateway_route_table_id)?;
    let attachment = next_hop(tx, &table, &input.transit_gateway_attachment_id, input.blackhole)?;
    let id = Reference::id_of(table.id.as_str(), &input.prefix_list_id);
    let reference = tx.update::<Reference>(&id, |reference| reference.attachment = attachment)?;
    Ok(api::ModifyTransitGatewayPrefixListReferenceOutput {
        transit_gateway_prefix_list_reference: Some(reference.describe(tx)),
    })
}

pub fn delete_transit_gateway_prefix_list_reference(
    tx: &mut Tx,
    input: api::DeleteTransitGatewayPrefixListReferenceInput,
) -> Result<api::DeleteTransitGatewayPrefixListReferenceOutput> {
    let table = tx.get::<TransitTable>(&input.transit_gateway_route_table_id)?;
    let reference = tx.delete::<Reference>(&Reference::id_of(table.id.as_str(), &input.prefix_list_id))?;
    let shown = tx.shown_as(&*reference, State::Deleting);
    Ok(api::DeleteTransitGatewayPrefixListReferenceOutput { transit_gateway_prefix_list_reference: Some(shown) })
}

pub fn get_transit_gateway_prefix_list_references(
    cx: &Snapshot,
    input: api::GetTransitGatewayPrefixListReferencesInput,
) -> Result<api::GetTransitGatewayPrefixListReferencesOutput> {
    let table = cx.get::<TransitTable>(&input.transit_gateway_route_table_id)?;
    let paging = Paging::new(input.max_results, input.next_token);
    let references = paging.linked::<Reference, _>(cx, &table.id);
    let (transit_gateway_prefix_list_references, next_token) = describe_these(cx, references, &input.filters, paging)?;
    Ok(api::GetTransitGatewayPrefixListReferencesOutput { transit_gateway_prefix_list_references, next_token })
}
