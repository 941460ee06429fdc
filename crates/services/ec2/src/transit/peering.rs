//! Peerings of transit gateways. Each gateway has an attachment of its own, with the same ID unless they share a scope.

use api::{TransitGatewayAttachmentState as State, TransitGatewayPeeringAttachment as Shown};
use mocklord_core::scope::Scope;

use super::TransitGateway;
use super::attachment::{Attached, Attachment};
use crate::peering::peer_scope;
use crate::prelude::*;

/// The other side of a peering.
#[derive(Debug, Clone)]
pub struct Peer {
    pub scope: Scope,
    pub gateway: Id<TransitGateway>,
    pub attachment: Id<Attachment>,
    is_requester: bool,
}

pub(super) fn shown(cx: &Snapshot, attachment: &Attachment) -> Option<Shown> {
    let Attached::Peer(peer) = &attachment.attached else { return None };
    let side = |scope: &Scope, gateway: &Id<TransitGateway>| {
        Some(api::PeeringTgwInfo {
            transit_gateway_id: gateway.shown(),
            owner_id: text(scope.account),
            region: text(&scope.region),
            core_network_id: None,
        })
    };
    let (own, other) = (side(cx.scope(), &attachment.gateway), side(&peer.scope, &peer.gateway));
    let (requester_tgw_info, accepter_tgw_info) = if peer.is_requester { (other, own) } else { (own, other) };
    Some(Shown {
        transit_gateway_attachment_id: attachment.id.shown(),
        accepter_transit_gateway_attachment_id: (peer.attachment != attachment.id && !peer.is_requester)
            .then(|| peer.attachment.to_string()),
        requester_tgw_info,
        accepter_tgw_info,
        state: cx.state_of(&attachment.id, attachment.state.clone()),
        status: Some(api::PeeringAttachmentStatus { code: text(&attachment.state), message: None }),
        creation_time: Some(attachment.created),
        tags: tags::shown(cx, &attachment.id),
        options: None,
    })
}

/// Does the same to both attachments of a peering, and shows the one that is named.
fn on_both_sides(
    tx: &mut Tx,
    id: &str,
    work: impl Fn(&mut Tx, Attachment) -> Result<Arc<Attachment>>,
) -> Result<Option<Shown>> {
    let attachment = Attachment::live(tx, id)?;
    let Attached::Peer(peer) = attachment.attached.clone() else { return Err(Attachment::KIND.not_found(id)) };
    tx.within(peer.scope, |tx| work(tx, tx.edit(&peer.attachment)?))?;
    let attachment = work(tx, attachment)?;
    Ok(shown(tx, &attachment))
}

fn ensure_answerable(cx: &Snapshot, id: &str) -> Result<()> {
    let attachment = Attachment::live(cx, id)?;
    ensure!(
        attachment.state == State::PendingAcceptance,
        code::INCORRECT_STATE,
        [TransitGatewayAttachmentId],
        "{id} is in invalid state"
    );
    let is_accepter =
        matches!(&attachment.attached, Attached::Peer(peer) if peer.is_requester || peer.scope == *cx.scope());
    ensure!(
        is_accepter,
        code::INVALID_PARAMETER_VALUE,
        [TransitGatewayAttachmentId, PeerAccountId, PeerRegion],
        "Cannot accept or reject {id} as the source of the peering request."
    );
    Ok(())
}

pub fn create_transit_gateway_peering_attachment(
    tx: &mut Tx,
    input: api::CreateTransitGatewayPeeringAttachmentInput,
) -> Result<api::CreateTransitGatewayPeeringAttachmentOutput> {
    let (gateway, home) = (TransitGateway::live(tx, &input.transit_gateway_id)?.id, tx.scope().clone());
    let scope = peer_scope(tx, Some(&input.peer_account_id), Some(&input.peer_region))?;
    let other = TransitGateway::live(&tx.at(scope.clone()), &input.peer_transit_gateway_id)?.id;
    let is_new = gateway != other && tx.linked::<Attachment, _>(&gateway).all(|it| it.resource().1 != other.shown());
    ensure!(
        is_new,
        code::DUPLICATE_TRANSIT_GATEWAY_ATTACHMENT,
        [TransitGatewayId, PeerTransitGatewayId],
        "{gateway} is already peered with {other}."
    );
    let tags = tags::requested::<Attachment>(tx, &input.tag_specifications)?;

    let peer = Peer { scope: scope.clone(), gateway: other.clone(), attachment: tx.new_id()?, is_requester: false };
    let mut own = Attachment::new(tx, &gateway, Attached::Peer(peer.clone()))?;
    if scope != home {
        own.id = peer.attachment.clone();
    }
    let back = Peer { scope: home, gateway, attachment: own.id.clone(), is_requester: true };
    tx.within(scope, |tx| {
        tx.put(Attachment { id: peer.attachment, gateway: other, attached: Attached::Peer(back), ..own.clone() })
    });
    let own = tx.create(own, tags);
    tx.begin(&own.id, State::InitiatingRequest);
    Ok(api::CreateTransitGatewayPeeringAttachmentOutput { transit_gateway_peering_attachment: shown(tx, &own) })
}

pub fn describe_transit_gateway_peering_attachments(
    cx: &Snapshot,
    input: api::DescribeTransitGatewayPeeringAttachmentsInput,
) -> Result<api::DescribeTransitGatewayPeeringAttachmentsOutput> {
    const FILTERS: Filters<Shown> = filters! {
        tags: tags;
        "local-owner-id" => requester_tgw_info.owner_id,
        "remote-owner-id" => accepter_tgw_info.owner_id,
        "state" => state,
        "transit-gateway-attachment-id" => transit_gateway_attachment_id,
        "transit-gateway-id" =>
            (|it| Vec::from_iter(it.requester_tgw_info.iter().chain(&it.accepter_tgw_info).map(|side| side.transit_gateway_id.clone()))),
    };
    let paging = Paging::new(input.max_results, input.next_token);
    let all = Attachment::of_kind(cx, &input.transit_gateway_attachment_ids, &paging, shown)?;
    let (transit_gateway_peering_attachments, next_token) = FILTERS.page(cx, &input.filters, &paging, all)?;
    Ok(api::DescribeTransitGatewayPeeringAttachmentsOutput { transit_gateway_peering_attachments, next_token })
}

pub fn accept_transit_gateway_peering_attachment(
    tx: &mut Tx,
    input: api::AcceptTransitGatewayPeeringAttachmentInput,
) -> Result<api::AcceptTransitGatewayPeeringAttachmentOutput> {
    ensure_answerable(tx, &input.transit_gateway_attachment_id)?;
    let transit_gateway_peering_attachment =
        on_both_sides(tx, &input.transit_gateway_attachment_id, |tx, attachment| {
            let tags = tx.tags(&attachment.id);
            attachment.open(tx, tags)
        })?;
    Ok(api::AcceptTransitGatewayPeeringAttachmentOutput { transit_gateway_peering_attachment })
}

pub fn reject_transit_gateway_peering_attachment(
    tx: &mut Tx,
    input: api::RejectTransitGatewayPeeringAttachmentInput,
) -> Result<api::RejectTransitGatewayPeeringAttachmentOutput> {
    ensure_answerable(tx, &input.transit_gateway_attachment_id)?;
    let transit_gateway_peering_attachment =
        on_both_sides(tx, &input.transit_gateway_attachment_id, |tx, attachment| {
            Ok(tx.put(Attachment { state: State::Rejected, ..attachment }))
        })?;
    Ok(api::RejectTransitGatewayPeeringAttachmentOutput { transit_gateway_peering_attachment })
}

pub fn delete_transit_gateway_peering_attachment(
    tx: &mut Tx,
    input: api::DeleteTransitGatewayPeeringAttachmentInput,
) -> Result<api::DeleteTransitGatewayPeeringAttachmentOutput> {
    let transit_gateway_peering_attachment =
        on_both_sides(tx, &input.transit_gateway_attachment_id, |tx, attachment| Ok(attachment.close(tx)))?;
    Ok(api::DeleteTransitGatewayPeeringAttachmentOutput { transit_gateway_peering_attachment })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_peering_is_accepted_in_the_other_region() {
        let (east, request) = (Aws::start(), json!({}));
        let west = east.in_region("us-west-2");
        let [here, there] = [&east, &west]
            .map(|aws| aws.ok("CreateTransitGateway", request.clone())["TransitGateway"]["TransitGatewayId"].take());
        let made = east.ok(
            "CreateTransitGatewayPeeringAttachment",
            json!({
                "TransitGatewayId": here, "PeerTransitGatewayId": there, "PeerAccountId": "123456789012",
                "PeerRegion": "us-west-2"
            }),
        );
        let id = json!({
            "TransitGatewayAttachmentId": made["TransitGatewayPeeringAttachment"]["TransitGatewayAttachmentId"]
        });
        east.refused("AcceptTransitGatewayPeeringAttachment", id.clone(), "InvalidParameterValue");
        west.ok("AcceptTransitGatewayPeeringAttachment", id);
        assert_eq!(
            each(&east.ok("DescribeTransitGatewayAttachments", request)["TransitGatewayAttachments"], "State"),
            ["available"]
        );
        west.refused("DeleteTransitGateway", json!({"TransitGatewayId": there}), "IncorrectState");
    }
}
