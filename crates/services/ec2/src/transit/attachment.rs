//! What all attachments of a transit gateway have in common.

use api::{TransitGatewayAttachmentResourceType as Type, TransitGatewayAttachmentState as State};

use super::TransitGateway;
use super::peering::Peer;
use super::policy_table::PolicyTable;
use super::route_table::TransitTable;
use super::vpc_attachment::AttachedVpc;
use crate::prelude::*;
use crate::vpn::connection::VpnConnection;

#[derive(Debug, Clone)]
pub struct Attachment {
    pub id: Id<Self>,
    pub gateway: Id<TransitGateway>,
    pub(super) attached: Attached,
    pub(super) state: State,
    pub(super) created: Timestamp,
    /// The table that routes its traffic, and those that learn its routes.
    pub(super) association: Option<Id<TransitTable>>,
    pub(super) propagations: Vec<Id<TransitTable>>,
    /// What routes its traffic in place of a route table.
    pub(super) policy_table: Option<Id<PolicyTable>>,
}

#[derive(Debug, Clone)]
pub enum Attached {
    Vpc(AttachedVpc),
    Vpn(Id<VpnConnection>),
    Peer(Peer),
    /// With the attachment that carries it.
    Connect(Id<Attachment>),
}

impl Resource for Attachment {
    const KIND: &Kind = &Kind::new(
        "ec2:transit-gateway-attachment",
        code::INVALID_TRANSIT_GATEWAY_ATTACHMENT_ID_NOT_FOUND,
        "Transit Gateway Attachment {} was deleted or does not exist.",
    )
    .arn("ec2:{region}:{account}:transit-gateway-attachment/{id}")
    .terraform(&[
        "aws_ec2_transit_gateway_vpc_attachment",
        "aws_ec2_transit_gateway_vpc_attachment_accepter",
        "aws_ec2_transit_gateway_connect",
        "aws_ec2_transit_gateway_peering_attachment",
        "aws_ec2_transit_gateway_peering_attachment_accepter",
    ])
    .holds_no_data()
    .takes_seconds(60)
    .prefix("tgw-attach")
    .malformed(code::INVALID_TRANSIT_GATEWAY_ATTACHMENT_ID_MALFORMED);

    id_and_description!(api::TransitGatewayAttachment);

    fn describe(&self, cx: &Snapshot) -> api::TransitGatewayAttachment {
        let (resource_type, resource_id) = self.resource();
        let table = self.association.as_ref().map(Id::as_str).or(self.policy_table.as_ref().map(Id::as_str));
        let association = table.map(|table| api::TransitGatewayAttachmentAssociation {
            transit_gateway_route_table_id: self.association.as_ref().and_then(Id::shown),
            transit_gateway_policy_table_id: self.policy_table.as_ref().and_then(Id::shown),
            state: Some(cx.state_of_part(&self.id, table, api::TransitGatewayAssociationState::Associated)),
        });
        let (gateway_owner, resource_owner_id) = match &self.attached {
            Attached::Peer(peer) => (cx.owner(), text(peer.scope.account)),
            Attached::Vpc(AttachedVpc { owners: Some(owners), .. }) => {
                (text(owners.gateway.account), text(owners.vpc.account))
            }
            _ => (cx.owner(), cx.owner()),
        };
        api::TransitGatewayAttachment {
            transit_gateway_attachment_id: self.id.shown(),
            transit_gateway_id: self.gateway.shown(),
            transit_gateway_owner_id: gateway_owner,
            resource_owner_id,
            resource_type,
            resource_id,
            association,
            state: cx.state_of(&self.id, self.state.clone()),
            creation_time: Some(self.created),
            tags: tags::shown(cx, &self.id),
            nat_gateway_support: None,
        }
    }

    fn setup(&self, cx: &Snapshot, setup: &mut Setup) {
        setup.show("VpcAttachment", &super::vpc_attachment::shown(cx, self));
        setup.show("PeeringAttachment", &super::peering::shown(cx, self));
        setup.show("Connect", &super::connect::shown(cx, self));
        setup.show("PolicyTableId", &self.policy_table.as_ref().and_then(Id::shown));
        setup.list("PropagatesTo", &self.propagations);
    }

    fn links(&self, links: &mut Links) {
        if !self.is_live() {
            return;
        }
        links.holds(&self.gateway);
        self.association.iter().for_each(|table| links.holds(table));
        self.policy_table.iter().for_each(|table| links.holds(table));
        self.propagations.iter().for_each(|table| links.mentions(table));
        match &self.attached {
            Attached::Vpc(vpc) => vpc.link(links),
            Attached::Vpn(connection) => links.mentions(connection),
            Attached::Connect(transport) => links.holds(transport),
            Attached::Peer(_) => {}
        }
    }

    fn ownership(&self) -> Ownership {
        if self.is_live() { provided_if(matches!(self.attached, Attached::Vpn(_))) } else { Ownership::Gone }
    }

    fn add_to_network(&self, cx: &Snapshot, network: &mut view::Network) {
        // Only the copy of the gateway's owner knows the route table.
        if !self.is_available() || cx.find::<TransitGateway>(&self.gateway).is_none() {
            return;
        }
        let attachment = view::Attachment {
            component: view::Component::new(cx, &self.id),
            gateway: (&self.gateway).into(),
            table: self.association.as_ref().map(Into::into),
            attached: match &self.attached {
                _ if self.policy_table.is_some() => view::Attached::Appliance,
                Attached::Vpc(attached) => attached.view(),
                Attached::Vpn(_) => view::Attached::Vpn,
                Attached::Peer(peer) => {
                    view::Attached::Peer { gateway: (&peer.gateway).into(), attachment: (&peer.attachment).into() }
                }
                Attached::Connect(_) => view::Attached::Appliance,
            },
        };
        network.attachments.entry((&self.gateway).into()).or_default().insert((&self.id).into(), attachment);
    }
}

impl Filterable for Attachment {
    const FILTERS: Filters<api::TransitGatewayAttachment> = filters! {
        tags: tags;
        "association.state" => association.state,
        "association.transit-gateway-route-table-id" => association.transit_gateway_route_table_id,
        "resource-id" => resource_id,
        "resource-owner-id" => resource_owner_id,
        "resource-type" => resource_type,
        "state" => state,
        "transit-gateway-attachment-id" => transit_gateway_attachment_id,
        "transit-gateway-id" => transit_gateway_id,
        "transit-gateway-owner-id" => transit_gateway_owner_id,
    };
}

impl Attachment {
    pub fn new(tx: &mut Tx, gateway: &Id<TransitGateway>, attached: Attached) -> Result<Self> {
        let (id, state) = (tx.new_id()?, State::PendingAcceptance);
        Ok(Self {
            id,
            gateway: gateway.clone(),
            attached,
            state,
            created: tx.now(),
            association: None,
            propagations: Vec::new(),
            policy_table: None,
        })
    }

    /// Makes it available, joined to its gateway's default route tables.
    pub fn open(mut self, tx: &mut Tx, tags: Tags) -> Result<Arc<Self>> {
        let options = TransitGateway::live(tx, self.gateway.as_str())?.options;
        self.association = options.association_default_route_table_id.map(Id::new);
        self.propagations =
            Vec::from_iter(options.propagation_default_route_table_id.filter(|_| self.can_propagate()).map(Id::new));
        Ok(tx.create(Self { state: State::Available, ..self }, tags))
    }

    pub fn close(self, tx: &mut Tx) -> Arc<Self> {
        tx.put(Self { state: State::Deleted, association: None, propagations: Vec::new(), ..self })
    }

    pub(super) fn is_live(&self) -> bool {
        matches!(self.state, State::Available | State::PendingAcceptance)
    }

    pub(super) fn is_available(&self) -> bool {
        self.state == State::Available
    }

    pub(super) fn can_propagate(&self) -> bool {
        !matches!(self.attached, Attached::Peer(_))
    }

    pub(super) fn live(cx: &Snapshot, id: &str) -> Result<Self> {
        cx.find::<Self>(id).filter(|it| it.is_live()).map(Arc::unwrap_or_clone).ok_or_else(|| Self::KIND.not_found(id))
    }

    /// An attachment that a route table can be joined to.
    pub(super) fn usable(cx: &Snapshot, id: &str, table: &TransitTable) -> Result<Self> {
        let attachment = Self::live(cx, id)?;
        cx.admit_past(&attachment.id, "pending", code::INCORRECT_STATE)?;
        admit!(
            cx,
            rules::SAME_NETWORK,
            attachment.gateway == table.gateway,
            code::INVALID_PARAMETER_VALUE,
            [TransitGatewayAttachmentId, TransitGatewayRouteTableId, TransitGatewayId],
            "{id} and {} belong to different transit gateways",
            table.id
        );
        ensure!(
            attachment.is_available(),
            code::INCORRECT_STATE,
            [TransitGatewayAttachmentId],
            "{id} is in invalid state"
        );
        Ok(attachment)
    }

    /// The type and ID of what is attached, as members of a reply.
    pub(super) fn resource(&self) -> (Option<Type>, Option<String>) {
        match &self.attached {
            Attached::Vpc(attached) => (Some(Type::Vpc), attached.vpc.shown()),
            Attached::Vpn(connection) => (Some(Type::Vpn), connection.shown()),
            Attached::Connect(transport) => (Some(Type::Connect), transport.shown()),
            Attached::Peer(peer) => (Some(Type::Peering), peer.gateway.shown()),
        }
    }

    /// The attachments that `show` has a description for, with their keys: those with these IDs, or else all.
    pub(super) fn of_kind<'a, D>(
        cx: &'a Snapshot,
        ids: &[String],
        paging: &Paging,
        show: fn(&Snapshot, &Self) -> Option<D>,
    ) -> Result<impl Iterator<Item = (String, D)> + use<'a, D>> {
        for id in ids {
            show(cx, &*cx.get::<Self>(id)?).ok_or_else(|| Self::KIND.not_found(id))?;
        }
        Ok(named_or_all::<Self>(cx, ids, paging)?.filter_map(move |it| Some((it.id.to_string(), show(cx, &it)?))))
    }
}

describe_action!(
    describe_transit_gateway_attachments: Attachment,
    DescribeTransitGatewayAttachmentsInput.transit_gateway_attachment_ids
        => DescribeTransitGatewayAttachmentsOutput.transit_gateway_attachments
);
