//! Connect attachments and their peers. No BGP session comes up.

use std::net::IpAddr;

use api::{
    TransitGatewayAttachmentState as State, TransitGatewayConnect as Shown, TransitGatewayConnectPeerState as PeerState,
};
use ipnet::IpNet;

use super::TransitGateway;
use super::attachment::{Attached, Attachment};
use crate::cidr::{self, Family, v4};
use crate::prelude::*;

const LINK_LOCAL: IpNet = v4([169, 254, 0, 0], 16);
const ADDRESS: Alias<ConnectPeer> = Alias::new("connect-peer-gateway-address");

pub(super) fn shown(cx: &Snapshot, attachment: &Attachment) -> Option<Shown> {
    let Attached::Connect(transport) = &attachment.attached else { return None };
    Some(Shown {
        transit_gateway_attachment_id: attachment.id.shown(),
        transport_transit_gateway_attachment_id: transport.shown(),
        transit_gateway_id: attachment.gateway.shown(),
        state: cx.state_of(&attachment.id, attachment.state.clone()),
        creation_time: Some(attachment.created),
        options: Some(api::TransitGatewayConnectOptions { protocol: Some(api::ProtocolValue::Gre) }),
        tags: tags::shown(cx, &attachment.id),
    })
}

fn live(cx: &Snapshot, id: &str) -> Result<Attachment> {
    Some(Attachment::live(cx, id)?)
        .filter(|it| matches!(it.attached, Attached::Connect(_)))
        .ok_or_else(|| Attachment::KIND.not_found(id))
}

pub fn create_transit_gateway_connect(
    tx: &mut Tx,
    input: api::CreateTransitGatewayConnectInput,
) -> Result<api::CreateTransitGatewayConnectOutput> {
    let transport = Attachment::live(tx, &input.transport_transit_gateway_attachment_id)?;
    tx.admit_past(&transport.id, "pending", code::INCORRECT_STATE)?;
    ensure!(
        matches!(transport.attached, Attached::Vpc(_)),
        code::INVALID_PARAMETER_VALUE,
        [TransportTransitGatewayAttachmentId],
        "The transport attachment {} is not a VPC attachment.",
        transport.id
    );
    let tags = tags::requested::<Attachment>(tx, &input.tag_specifications)?;
    let attachment =
        Attachment::new(tx, &transport.gateway, Attached::Connect(transport.id.clone()))?.open(tx, tags)?;
    tx.begin(&attachment.id, State::Pending);
    Ok(api::CreateTransitGatewayConnectOutput { transit_gateway_connect: shown(tx, &attachment) })
}

pub fn describe_transit_gateway_connects(
    cx: &Snapshot,
    input: api::DescribeTransitGatewayConnectsInput,
) -> Result<api::DescribeTransitGatewayConnectsOutput> {
    const FILTERS: Filters<Shown> = filters! {
        tags: tags;
        "options.protocol" => options.protocol, "state" => state, "transit-gateway-attachment-id" => transit_gateway_attachment_id,
        "transit-gateway-id" => transit_gateway_id, "transport-transit-gateway-attachment-id" => transport_transit_gateway_attachment_id,
    };
    let paging = Paging::new(input.max_results, input.next_token);
    let all = Attachment::of_kind(cx, &input.transit_gateway_attachment_ids, &paging, shown)?;
    let (transit_gateway_connects, next_token) = FILTERS.page(cx, &input.filters, &paging, all)?;
    Ok(api::DescribeTransitGatewayConnectsOutput { transit_gateway_connects, next_token })
}

pub fn delete_transit_gateway_connect(
    tx: &mut Tx,
    input: api::DeleteTransitGatewayConnectInput,
) -> Result<api::DeleteTransitGatewayConnectOutput> {
    let attachment = live(tx, &input.transit_gateway_attachment_id)?;
    if let Some(peer) = tx.linked::<ConnectPeer, _>(&attachment.id).next() {
        refuse!(
            code::INCORRECT_STATE,
            [peer.id.conflict()],
            "{} has non-deleted Connect Peers: {}.",
            attachment.id,
            peer.id
        );
    }
    let attachment = attachment.close(tx);
    tx.begin(&attachment.id, State::Deleting);
    Ok(api::DeleteTransitGatewayConnectOutput { transit_gateway_connect: shown(tx, &attachment) })
}

#[derive(Debug, Clone)]
pub struct ConnectPeer {
    id: Id<Self>,
    attachment: Id<Attachment>,
    /// The gateway's ID and its end of the tunnel.
    gateway_address: String,
    shown: api::TransitGatewayConnectPeer,
}

impl Resource for ConnectPeer {
    const KIND: &Kind = &Kind::new(
        "ec2:transit-gateway-connect-peer",
        code::INVALID_TRANSIT_GATEWAY_CONNECT_PEER_ID_NOT_FOUND,
        "Transit Gateway Connect Peer {} was deleted or does not exist.",
    )
    .arn("ec2:{region}:{account}:transit-gateway-connect-peer/{id}")
    .terraform(&["aws_ec2_transit_gateway_connect_peer"])
    .holds_no_data()
    .takes_seconds(240)
    .prefix("tgw-connect-peer");

    kept_as_shown!(TransitGatewayConnectPeer, state);

    fn links(&self, links: &mut Links) {
        links.holds(&self.attachment);
        links.alias(&ADDRESS, &self.gateway_address);
    }
}

impl Filterable for ConnectPeer {
    const FILTERS: Filters<api::TransitGatewayConnectPeer> = filters! {
        tags: tags;
        "state" => state, "transit-gateway-attachment-id" => transit_gateway_attachment_id, "transit-gateway-connect-peer-id" => transit_gateway_connect_peer_id,
    };
}

fn nth_address(block: IpNet, index: u64) -> Option<IpAddr> {
    cidr::part(block, block.max_prefix_len(), index).map(|it| it.addr())
}

/// The address that was asked for, or else the first free one of the peer's family in the gateway's blocks.
fn gateway_address(cx: &Snapshot, gateway: &TransitGateway, asked: Option<&str>, peer: IpAddr) -> Result<IpAddr> {
    let blocks = gateway.options.transit_gateway_cidr_blocks.iter().filter_map(|text| text.parse::<IpNet>().ok());
    let mut blocks = blocks.filter(|block| block.addr().is_ipv4() == peer.is_ipv4());
    let is_free = |address: &IpAddr| cx.find_by(&ADDRESS, format_args!("{} {address}", gateway.id)).is_none();
    let address = match asked {
        Some(text) => text.parse().ok().filter(|address: &IpAddr| blocks.any(|block| block.contains(address))),
        None => blocks.flat_map(|block| (1..).map_while(move |index| nth_address(block, index))).find(is_free),
    };
    address.ok_or_else(|| {
        error!(
            code::INVALID_PARAMETER_VALUE,
            [TransitGatewayAddress, PeerAddress, TransitGatewayCidrBlocks, gateway.id.conflict()],
            "The transit gateway address must be in a CIDR block of {}, and of the peer's address family.",
            gateway.id
        )
    })
}

pub fn create_transit_gateway_connect_peer(
    tx: &mut Tx,
    input: api::CreateTransitGatewayConnectPeerInput,
) -> Result<api::CreateTransitGatewayConnectPeerOutput> {
    let attachment = live(tx, &input.transit_gateway_attachment_id)?;
    let gateway = tx.get::<TransitGateway>(&attachment.gateway)?;
    let tags = tags::requested::<ConnectPeer>(tx, &input.tag_specifications)?;
    let peer = input
        .peer_address
        .parse()
        .map_err(|_| invalid("PeerAddress", &input.peer_address, "It is not an IP address."))?;
    let address = gateway_address(tx, &gateway, given(&input.transit_gateway_address), peer)?;
    let mut bgp_configurations = Vec::new();
    for inside in &input.inside_cidr_blocks {
        let block = cidr::parse(inside, "InsideCidrBlocks")?;
        let is_allowed = if Family::V4.has(block) {
            block.prefix_len() == 29 && LINK_LOCAL.contains(&block)
        } else {
            block.prefix_len() == 125
        };
        admit!(
            tx,
            rules::CIDR_RANGE,
            is_allowed,
            code::INVALID_PARAMETER_VALUE,
            [InsideCidrBlocks],
            "The inside CIDR block {inside} must be a /29 in {LINK_LOCAL} or a /125 in fd00::/8."
        );
        bgp_configurations.extend([2, 3].map(|index| api::TransitGatewayAttachmentBgpConfiguration {
            transit_gateway_asn: gateway.options.amazon_side_asn,
            peer_asn: input.bgp_options.as_ref().and_then(|it| it.peer_asn).or(gateway.options.amazon_side_asn),
            peer_address: nth_address(block, 1).and_then(text),
            transit_gateway_address: nth_address(block, index).and_then(text),
            bgp_status: Some(api::BgpStatus::Down),
        }));
    }
    let id = tx.new_id()?;
    let configuration = api::TransitGatewayConnectPeerConfiguration {
        transit_gateway_address: text(address),
        peer_address: Some(input.peer_address),
        inside_cidr_blocks: input.inside_cidr_blocks,
        protocol: Some(api::ProtocolValue::Gre),
        bgp_configurations,
    };
    let shown = api::TransitGatewayConnectPeer {
        transit_gateway_attachment_id: attachment.id.shown(),
        transit_gateway_connect_peer_id: id.shown(),
        state: Some(PeerState::Available),
        creation_time: Some(tx.now()),
        connect_peer_configuration: Some(configuration),
        tags: Vec::new(),
    };
    let peer = tx.create(
        ConnectPeer { id, attachment: attachment.id, gateway_address: format!("{} {address}", gateway.id), shown },
        tags,
    );
    Ok(api::CreateTransitGatewayConnectPeerOutput { transit_gateway_connect_peer: Some(peer.describe(tx)) })
}

describe_action!(
    describe_transit_gateway_connect_peers: ConnectPeer,
    DescribeTransitGatewayConnectPeersInput.transit_gateway_connect_peer_ids
        => DescribeTransitGatewayConnectPeersOutput.transit_gateway_connect_peers
);

pub fn delete_transit_gateway_connect_peer(
    tx: &mut Tx,
    input: api::DeleteTransitGatewayConnectPeerInput,
) -> Result<api::DeleteTransitGatewayConnectPeerOutput> {
    let peer = tx.delete::<ConnectPeer>(&input.transit_gateway_connect_peer_id)?;
    let shown = tx.shown_as(&*peer, PeerState::Deleting);
    Ok(api::DeleteTransitGatewayConnectPeerOutput { transit_gateway_connect_peer: Some(shown) })
}
