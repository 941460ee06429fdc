//! Attachments of VPCs, each with an interface in its subnets.

use api::{TransitGatewayAttachmentState as State, TransitGatewayVpcAttachment as Shown};

use mocklord_core::scope::Scope;

use super::attachment::{Attached, Attachment};
use super::{DISABLE, ENABLE, TransitGateway};
use crate::cidr::Family;
use crate::interface::Interface;
use crate::interface::addresses::AddressRequest;
use crate::prelude::*;
use crate::subnet::{self, Subnet};
use crate::vpc::Vpc;

#[derive(Debug, Clone)]
pub struct AttachedVpc {
    pub vpc: Id<Vpc>,
    subnets: Vec<(Id<Subnet>, Id<Interface>)>,
    options: api::TransitGatewayVpcAttachmentOptions,
    /// Absent if one account owns both.
    pub owners: Option<Owners>,
}

/// The accounts of a lent gateway and of the VPC. Each has a copy of the attachment, with tags of its own.
#[derive(Debug, Clone)]
pub struct Owners {
    pub gateway: Scope,
    pub vpc: Scope,
}

impl AttachedVpc {
    pub fn vpc_scope(&self, cx: &Snapshot) -> Scope {
        self.owners.as_ref().map_or(cx.scope(), |owners| &owners.vpc).clone()
    }

    pub fn link(&self, links: &mut Links) {
        links.holds(&self.vpc);
        self.subnets.iter().for_each(|(_, interface)| links.mentions(interface));
    }

    pub fn view(&self) -> view::Attached {
        view::Attached::Vpc {
            vpc: (&self.vpc).into(),
            subnets: self.subnets.iter().map(|(subnet, _)| subnet.into()).collect(),
            references_groups: self.options.security_group_referencing_support != Some(DISABLE.into()),
        }
    }

    /// Keeps an interface in each of these subnets, and in no other.
    fn set_subnets(&mut self, tx: &mut Tx, attachment: &Id<Attachment>, ids: &[String]) -> Result<()> {
        let wanted = subnet::one_in_each_zone(tx, &self.vpc, ids, code::INVALID_PARAMETER_VALUE)?;
        for (_, interface) in self.subnets.extract_if(.., |(id, _)| wanted.iter().all(|subnet| subnet.id != *id)) {
            Interface::remove(tx, &interface)?;
        }
        for subnet in wanted {
            let lacks_ipv6 = self.options.ipv6_support == Some(ENABLE.into()) && subnet.cidr(Family::V6).is_none();
            admit!(
                tx,
                rules::SUBNET_OPTIONS,
                !lacks_ipv6,
                code::INVALID_PARAMETER_COMBINATION,
                [SubnetIds, AddSubnetIds, Ipv6Support],
                "{} has no IPv6 CidrBlocks associated.",
                subnet.id
            );
            if self.subnets.iter().all(|(id, _)| *id != subnet.id) {
                let description = format!("Network Interface for Transit Gateway Attachment {attachment}");
                let mut interface =
                    Interface::managed(tx, &subnet, &AddressRequest::default(), "amazon-vpc", description)?;
                (interface.kind, interface.checks_source) = (api::NetworkInterfaceType::TransitGateway, false);
                self.subnets.push((subnet.id.clone(), interface.save(tx)?.id.clone()));
            }
        }
        Ok(())
    }
}

/// Whether a transit gateway lets the rules of one VPC name the security groups of another.
pub fn share_groups(cx: &Snapshot, a: &Id<Vpc>, b: &Id<Vpc>) -> bool {
    let gateways =
        cx.linked::<Attachment, _>(a).filter_map(|attachment| cx.find::<TransitGateway>(&attachment.gateway));
    let mut sharing =
        gateways.filter(|gateway| gateway.options.security_group_referencing_support == Some(ENABLE.into()));
    sharing.any(|gateway| cx.linked::<Attachment, _>(b).any(|attachment| attachment.gateway == gateway.id))
}

pub(super) fn shown(cx: &Snapshot, attachment: &Attachment) -> Option<Shown> {
    let Attached::Vpc(attached) = &attachment.attached else { return None };
    Some(Shown {
        transit_gateway_attachment_id: attachment.id.shown(),
        transit_gateway_id: attachment.gateway.shown(),
        vpc_id: attached.vpc.shown(),
        vpc_owner_id: text(attached.vpc_scope(cx).account),
        subnet_ids: attached.subnets.iter().map(|(subnet, _)| subnet.to_string()).collect(),
        options: Some(attached.options.clone()),
        state: cx.state_of(&attachment.id, attachment.state.clone()),
        creation_time: Some(attachment.created),
        tags: tags::shown(cx, &attachment.id),
    })
}

fn shown_as(tx: &mut Tx, attachment: &Attachment, state: State) -> Option<Shown> {
    tx.begin(&attachment.id, state);
    shown(tx, attachment)
}

/// Changes the VPC's side of an attachment that is not stored yet.
fn change(
    tx: &mut Tx,
    mut attachment: Attachment,
    work: impl FnOnce(&mut Tx, &mut AttachedVpc, &Id<Attachment>) -> Result<()>,
) -> Result<Attachment> {
    let Attached::Vpc(attached) = &mut attachment.attached else {
        return Err(Attachment::KIND.not_found(attachment.id.as_str()));
    };
    tx.within(attached.vpc_scope(tx), |tx| work(tx, attached, &attachment.id))?;
    Ok(attachment)
}

/// Brings the other account's copy, if there is one, in line with a stored attachment.
fn mirror(tx: &mut Tx, attachment: &Attachment) {
    let Attached::Vpc(AttachedVpc { owners: Some(owners), .. }) = &attachment.attached else { return };
    let other = if owners.vpc == *tx.scope() { &owners.gateway } else { &owners.vpc };
    tx.within(other.clone(), |tx| {
        let own = tx.find::<Attachment>(&attachment.id).filter(|_| attachment.is_live());
        let (association, propagations) =
            own.map(|own| (own.association.clone(), own.propagations.clone())).unwrap_or_default();
        tx.put(Attachment { association, propagations, ..attachment.clone() });
    });
}

/// Does the gateway owner's part for a pending attachment.
fn accept(tx: &mut Tx, id: &str) -> Result<Arc<Attachment>> {
    let tags = tx.tags(&Id::<Attachment>::new(id));
    let attachment = pending(tx, id)?.open(tx, tags)?;
    mirror(tx, &attachment);
    Ok(attachment)
}

fn pending(cx: &Snapshot, id: &str) -> Result<Attachment> {
    let attachment = Attachment::live(cx, id)?;
    cx.get::<TransitGateway>(&attachment.gateway)?;
    let is_pending = matches!(attachment.attached, Attached::Vpc(_)) && !attachment.is_available();
    ensure!(is_pending, code::INCORRECT_STATE, [TransitGatewayAttachmentId], "{id} is in invalid state");
    Ok(attachment)
}

pub fn create_transit_gateway_vpc_attachment(
    tx: &mut Tx,
    input: api::CreateTransitGatewayVpcAttachmentInput,
) -> Result<api::CreateTransitGatewayVpcAttachmentOutput> {
    let lender = TransitGateway::lender(tx, &input.transit_gateway_id);
    let home = TransitGateway::home(tx, &input.transit_gateway_id);
    let TransitGateway { id: gateway, options, .. } = TransitGateway::live(&home, &input.transit_gateway_id)?;
    let vpc = tx.get::<Vpc>(&input.vpc_id)?.id.clone();
    required(input.subnet_ids.first(), "SubnetIds")?;
    ensure!(
        tx.linked::<Attachment, _>(&vpc).all(|other| other.gateway != gateway),
        code::DUPLICATE_TRANSIT_GATEWAY_ATTACHMENT,
        [TransitGatewayId, VpcId],
        "{gateway} has non-deleted Transit Gateway Attachments with same VPC ID."
    );
    let tags = tags::requested::<Attachment>(tx, &input.tag_specifications)?;
    let defaults = api::TransitGatewayVpcAttachmentOptions {
        appliance_mode_support: Some(DISABLE.into()),
        dns_support: Some(ENABLE.into()),
        ipv6_support: Some(DISABLE.into()),
        security_group_referencing_support: Some(ENABLE.into()),
    };
    let owners = lender.clone().map(|gateway| Owners { gateway, vpc: tx.scope().clone() });
    let attached = AttachedVpc { vpc, subnets: Vec::new(), options: layered(&[&defaults, &input.options]), owners };
    let attachment = Attachment::new(tx, &gateway, Attached::Vpc(attached))?;
    let attachment = change(tx, attachment, |tx, attached, id| attached.set_subnets(tx, id, &input.subnet_ids))?;
    let attachment = if lender.is_some() { tx.create(attachment, tags) } else { attachment.open(tx, tags)? };
    mirror(tx, &attachment);
    if let Some(lender) = lender.filter(|_| options.auto_accept_shared_attachments == Some(ENABLE.into())) {
        tx.within(lender, |tx| accept(tx, attachment.id.as_str()))?;
    }
    Ok(api::CreateTransitGatewayVpcAttachmentOutput {
        transit_gateway_vpc_attachment: shown_as(tx, &attachment, State::Pending),
    })
}

pub fn accept_transit_gateway_vpc_attachment(
    tx: &mut Tx,
    input: api::AcceptTransitGatewayVpcAttachmentInput,
) -> Result<api::AcceptTransitGatewayVpcAttachmentOutput> {
    let attachment = accept(tx, &input.transit_gateway_attachment_id)?;
    Ok(api::AcceptTransitGatewayVpcAttachmentOutput {
        transit_gateway_vpc_attachment: shown_as(tx, &attachment, State::Pending),
    })
}

pub fn reject_transit_gateway_vpc_attachment(
    tx: &mut Tx,
    input: api::RejectTransitGatewayVpcAttachmentInput,
) -> Result<api::RejectTransitGatewayVpcAttachmentOutput> {
    let attachment = pending(tx, &input.transit_gateway_attachment_id)?;
    let attachment = change(tx, attachment, |tx, attached, id| attached.set_subnets(tx, id, &[]))?;
    let attachment = tx.put(Attachment { state: State::Rejected, ..attachment });
    mirror(tx, &attachment);
    Ok(api::RejectTransitGatewayVpcAttachmentOutput { transit_gateway_vpc_attachment: shown(tx, &attachment) })
}

pub fn describe_transit_gateway_vpc_attachments(
    cx: &Snapshot,
    input: api::DescribeTransitGatewayVpcAttachmentsInput,
) -> Result<api::DescribeTransitGatewayVpcAttachmentsOutput> {
    const FILTERS: Filters<Shown> = filters! {
        tags: tags;
        "state" => state,
        "transit-gateway-attachment-id" => transit_gateway_attachment_id,
        "transit-gateway-id" => transit_gateway_id,
        "vpc-id" => vpc_id,
        "vpc-owner-id" => vpc_owner_id,
    };
    let paging = Paging::new(input.max_results, input.next_token);
    let all = Attachment::of_kind(cx, &input.transit_gateway_attachment_ids, &paging, shown)?;
    let (transit_gateway_vpc_attachments, next_token) = FILTERS.page(cx, &input.filters, &paging, all)?;
    Ok(api::DescribeTransitGatewayVpcAttachmentsOutput { transit_gateway_vpc_attachments, next_token })
}

pub fn modify_transit_gateway_vpc_attachment(
    tx: &mut Tx,
    input: api::ModifyTransitGatewayVpcAttachmentInput,
) -> Result<api::ModifyTransitGatewayVpcAttachmentOutput> {
    let attachment = change(tx, Attachment::live(tx, &input.transit_gateway_attachment_id)?, |tx, attached, id| {
        let mut subnets = attached.subnets.iter().map(|(subnet, _)| subnet.to_string()).collect();
        amend(&mut subnets, input.add_subnet_ids, &input.remove_subnet_ids);
        ensure!(
            !subnets.is_empty(),
            code::INSUFFICIENT_SUBNETS_EXCEPTION,
            [RemoveSubnetIds],
            "The attachment {id} must keep at least one subnet."
        );
        attached.options = layered(&[&attached.options, &input.options]);
        attached.set_subnets(tx, id, &subnets)
    })?;
    tx.admit_settled(&attachment.id, code::INCORRECT_STATE)?;
    let attachment = tx.put(attachment);
    mirror(tx, &attachment);
    Ok(api::ModifyTransitGatewayVpcAttachmentOutput {
        transit_gateway_vpc_attachment: shown_as(tx, &attachment, State::Modifying),
    })
}

pub fn delete_transit_gateway_vpc_attachment(
    tx: &mut Tx,
    input: api::DeleteTransitGatewayVpcAttachmentInput,
) -> Result<api::DeleteTransitGatewayVpcAttachmentOutput> {
    let attachment = Attachment::live(tx, &input.transit_gateway_attachment_id)?;
    tx.admit_settled(&attachment.id, code::INCORRECT_STATE)?;
    if let Some(connect) = tx.linked::<Attachment, _>(&attachment.id).next() {
        refuse!(
            code::INCORRECT_STATE,
            [connect.id.conflict()],
            "{} has non-deleted Connect attachments: {}.",
            attachment.id,
            connect.id
        );
    }
    let attachment = change(tx, attachment, |tx, attached, id| attached.set_subnets(tx, id, &[]))?.close(tx);
    mirror(tx, &attachment);
    Ok(api::DeleteTransitGatewayVpcAttachmentOutput {
        transit_gateway_vpc_attachment: shown_as(tx, &attachment, State::Deleting),
    })
}
