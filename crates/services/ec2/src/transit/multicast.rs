//! Multicast domains, their subnets, and the members and sources of their groups.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use api::{
    TransitGatewayMulitcastDomainAssociationState as AssociationState, TransitGatewayMulticastDomainState as State,
};

use super::attachment::{Attached, Attachment};
use super::{DISABLE, ENABLE, TransitGateway};
use crate::interface::Interface;
use crate::prelude::*;
use crate::subnet::Subnet;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Member,
    Source,
}

#[derive(Debug, Clone)]
pub struct MulticastDomain {
    id: Id<Self>,
    gateway: Id<TransitGateway>,
    /// By subnet ID.
    associations: BTreeMap<String, Id<Attachment>>,
    /// Each is a group's address, an interface's ID and its role there.
    registrations: BTreeSet<(IpAddr, String, Role)>,
    shown: api::TransitGatewayMulticastDomain,
}

impl Resource for MulticastDomain {
    const KIND: &Kind = &Kind::new(
        "ec2:transit-gateway-multicast-domain",
        code::INVALID_TRANSIT_GATEWAY_MULTICAST_DOMAIN_ID_NOT_FOUND,
        "Transit Gateway Multicast Domain {} was deleted or does not exist.",
    )
    .arn("ec2:{region}:{account}:transit-gateway-multicast-domain/{id}")
    .terraform(&[
        "aws_ec2_transit_gateway_multicast_domain",
        "aws_ec2_transit_gateway_multicast_domain_association",
        "aws_ec2_transit_gateway_multicast_group_member",
        "aws_ec2_transit_gateway_multicast_group_source",
    ])
    .holds_no_data()
    .takes_seconds(60)
    .prefix("tgw-mcast-domain");

    kept_as_shown!(TransitGatewayMulticastDomain, state);

    fn setup(&self, _: &Snapshot, setup: &mut Setup) {
        setup.list("Subnets", self.associations.keys());
        for (name, role) in [("Members", Role::Member), ("Sources", Role::Source)] {
            let registered = self.registrations.iter().filter(|(.., of)| *of == role);
            setup.list(name, registered.map(|(group, interface, _)| format!("{interface} in {group}")));
        }
    }

    fn links(&self, links: &mut Links) {
        links.holds(&self.gateway);
    }
}

impl Filterable for MulticastDomain {
    const FILTERS: Filters<api::TransitGatewayMulticastDomain> = filters! {
        tags: tags;
        "state" => state, "transit-gateway-id" => transit_gateway_id, "transit-gateway-multicast-domain-id" => transit_gateway_multicast_domain_id,
    };
}

pub fn create_transit_gateway_multicast_domain(
    tx: &mut Tx,
    input: api::CreateTransitGatewayMulticastDomainInput,
) -> Result<api::CreateTransitGatewayMulticastDomainOutput> {
    let gateway = TransitGateway::live(tx, &input.transit_gateway_id)?;
    admit!(
        tx,
        rules::MULTICAST,
        gateway.options.multicast_support == Some(ENABLE.into()),
        code::INCORRECT_STATE,
        [TransitGatewayId, MulticastSupport],
        "{} does not have multicast support enabled.",
        gateway.id
    );
    let tags = tags::requested::<MulticastDomain>(tx, &input.tag_specifications)?;
    let asked = input.options.unwrap_or_default();
    admit!(
        tx,
        rules::MULTICAST,
        asked.igmpv2_support != Some(ENABLE.into()) || asked.static_sources_support != Some(ENABLE.into()),
        code::INVALID_PARAMETER_COMBINATION,
        [Igmpv2Support, StaticSourcesSupport],
        "Igmpv2Support and StaticSourcesSupport cannot both be enabled."
    );
    let options = api::TransitGatewayMulticastDomainOptions {
        igmpv2_support: asked.igmpv2_support.or(Some(DISABLE.into())),
        static_sources_support: asked.static_sources_support.or(Some(DISABLE.into())),
        auto_accept_shared_associations: asked.auto_accept_shared_associations.or(Some(DISABLE.into())),
    };
    let id = tx.new_id()?;
    let shown = api::TransitGatewayMulticastDomain {
        transit_gateway_multicast_domain_id: id.shown(),
        transit_gateway_multicast_domain_arn: tx.arn(&id),
        transit_gateway_id: gateway.id.shown(),
        owner_id: tx.owner(),
        options: Some(options),
        state: Some(State::Available),
        creation_time: Some(tx.now()),
        tags: Vec::new(),
    };
    let domain = MulticastDomain {
        id,
        gateway: gateway.id,
        associations: BTreeMap::new(),
        registrations: BTreeSet::new(),
        shown,
    };
    Ok(api::CreateTransitGatewayMulticastDomainOutput {
        transit_gateway_multicast_domain: Some(tx.create(domain, tags).describe(tx)),
    })
}

describe_action!(
    describe_transit_gateway_multicast_domains: MulticastDomain,
    DescribeTransitGatewayMulticastDomainsInput.transit_gateway_multicast_domain_ids
        => DescribeTransitGatewayMulticastDomainsOutput.transit_gateway_multicast_domains
);

pub fn delete_transit_gateway_multicast_domain(
    tx: &mut Tx,
    input: api::DeleteTransitGatewayMulticastDomainInput,
) -> Result<api::DeleteTransitGatewayMulticastDomainOutput> {
    let domain = tx.delete::<MulticastDomain>(&input.transit_gateway_multicast_domain_id)?;
    ensure!(
        domain.associations.is_empty(),
        code::INCORRECT_STATE,
        [TransitGatewayMulticastDomainId],
        "{} has associated subnets.",
        domain.id
    );
    let shown = tx.shown_as(&*domain, State::Deleting);
    Ok(api::DeleteTransitGatewayMulticastDomainOutput { transit_gateway_multicast_domain: Some(shown) })
}

/// Starts or ends the associations of subnets, as the state says.
fn associate(
    tx: &mut Tx,
    domain: &str,
    attachment: &str,
    subnets: &[String],
    state: AssociationState,
) -> Result<Option<api::TransitGatewayMulticastDomainAssociations>> {
    let mut domain = tx.edit::<MulticastDomain>(domain)?;
    let attachment = tx.get::<Attachment>(attachment)?;
    for id in subnets {
        if state == AssociationState::Associating {
            let vpc = &tx.get::<Subnet>(id)?.vpc;
            let fits = attachment.is_live()
                && attachment.gateway == domain.gateway
                && matches!(&attachment.attached, Attached::Vpc(it) if it.vpc == *vpc);
            ensure!(
                fits,
                code::INVALID_PARAMETER_VALUE,
                [SubnetIds, TransitGatewayAttachmentId],
                "{} does not attach the VPC of {id} to {}.",
                attachment.id,
                domain.gateway
            );
            domain.associations.insert(id.clone(), attachment.id.clone());
            tx.begin_part(&domain.id, id, &state);
        } else {
            ensure!(
                domain.associations.remove(id).is_some(),
                code::INVALID_PARAMETER_VALUE,
                [SubnetIds],
                "{id} is not associated with {}.",
                domain.id
            );
            tx.begin_removal(&domain.id, id, &state);
        }
    }
    let (resource_type, resource_id) = attachment.resource();
    let subnets =
        subnets.iter().map(|id| api::SubnetAssociation { subnet_id: text(id), state: Some(state.clone()) }).collect();
    Ok(Some(api::TransitGatewayMulticastDomainAssociations {
        transit_gateway_multicast_domain_id: tx.put(domain).id.shown(),
        transit_gateway_attachment_id: attachment.id.shown(),
        resource_owner_id: tx.owner(),
        resource_type,
        resource_id,
        subnets,
    }))
}

pub fn associate_transit_gateway_multicast_domain(
    tx: &mut Tx,
    input: api::AssociateTransitGatewayMulticastDomainInput,
) -> Result<api::AssociateTransitGatewayMulticastDomainOutput> {
    let associations = associate(
        tx,
        &input.transit_gateway_multicast_domain_id,
        &input.transit_gateway_attachment_id,
        &input.subnet_ids,
        AssociationState::Associating,
    )?;
    Ok(api::AssociateTransitGatewayMulticastDomainOutput { associations })
}

pub fn disassociate_transit_gateway_multicast_domain(
    tx: &mut Tx,
    input: api::DisassociateTransitGatewayMulticastDomainInput,
) -> Result<api::DisassociateTransitGatewayMulticastDomainOutput> {
    let associations = associate(
        tx,
        &input.transit_gateway_multicast_domain_id,
        &input.transit_gateway_attachment_id,
        &input.subnet_ids,
        AssociationState::Disassociating,
    )?;
    Ok(api::DisassociateTransitGatewayMulticastDomainOutput { associations })
}

pub fn get_transit_gateway_multicast_domain_associations(
    cx: &Snapshot,
    input: api::GetTransitGatewayMulticastDomainAssociationsInput,
) -> Result<api::GetTransitGatewayMulticastDomainAssociationsOutput> {
    const FILTERS: Filters<api::TransitGatewayMulticastDomainAssociation> = filters! {
        "resource-id" => resource_id, "resource-type" => resource_type, "state" => subnet.state, "subnet-id" => subnet.subnet_id,
        "transit-gateway-attachment-id" => transit_gateway_attachment_id,
    };
    let domain = cx.get::<MulticastDomain>(&input.transit_gateway_multicast_domain_id)?;
    let shown = domain.associations.iter().filter_map(|(id, attachment)| {
        let (resource_type, resource_id) = cx.find::<Attachment>(attachment)?.resource();
        let state = cx.state_of_part(&domain.id, id, AssociationState::Associated);
        let subnet = Some(api::SubnetAssociation { subnet_id: text(id), state: Some(state) });
        Some((
            id,
            api::TransitGatewayMulticastDomainAssociation {
                transit_gateway_attachment_id: attachment.shown(),
                resource_owner_id: cx.owner(),
                resource_type,
                resource_id,
                subnet,
            },
        ))
    });
    let (multicast_domain_associations, next_token) =
        FILTERS.page(cx, &input.filters, &Paging::new(input.max_results, input.next_token), shown)?;
    Ok(api::GetTransitGatewayMulticastDomainAssociationsOutput { multicast_domain_associations, next_token })
}

fn group_address(text: &Option<String>) -> Result<IpAddr> {
    let text = required(given(text), "GroupIpAddress")?;
    text.parse()
        .ok()
        .filter(IpAddr::is_multicast)
        .ok_or_else(|| invalid("GroupIpAddress", text, "It is not a multicast address."))
}

fn register(tx: &mut Tx, domain: &str, group: &Option<String>, interfaces: &[String], role: Role) -> Result<()> {
    let mut domain = tx.edit::<MulticastDomain>(domain)?;
    let has_static_sources =
        domain.shown.options.as_ref().is_some_and(|it| it.static_sources_support == Some(ENABLE.into()));
    admit!(
        tx,
        rules::MULTICAST,
        role == Role::Member || has_static_sources,
        code::INVALID_PARAMETER_VALUE,
        [StaticSourcesSupport],
        "{} does not have static sources support enabled.",
        domain.id
    );
    for id in interfaces {
        let subnet = &tx.get::<Interface>(id)?.subnet;
        admit!(
            tx,
            rules::MULTICAST,
            domain.associations.contains_key(subnet.as_str()),
            code::INVALID_PARAMETER_VALUE,
            [NetworkInterfaceIds],
            "The subnet {subnet} of {id} is not associated with {}.",
            domain.id
        );
        domain.registrations.insert((group_address(group)?, id.clone(), role));
    }
    tx.put(domain);
    Ok(())
}

fn deregister(tx: &mut Tx, domain: &str, group: &Option<String>, interfaces: &[String], role: Role) -> Result<()> {
    let mut domain = tx.edit::<MulticastDomain>(domain)?;
    for id in interfaces {
        domain.registrations.remove(&(group_address(group)?, id.clone(), role));
    }
    tx.put(domain);
    Ok(())
}

pub fn register_transit_gateway_multicast_group_members(
    tx: &mut Tx,
    input: api::RegisterTransitGatewayMulticastGroupMembersInput,
) -> Result<api::RegisterTransitGatewayMulticastGroupMembersOutput> {
    let domain = input.transit_gateway_multicast_domain_id;
    register(tx, &domain, &input.group_ip_address, &input.network_interface_ids, Role::Member)?;
    let done = api::TransitGatewayMulticastRegisteredGroupMembers {
        transit_gateway_multicast_domain_id: Some(domain),
        group_ip_address: input.group_ip_address,
        registered_network_interface_ids: input.network_interface_ids,
    };
    Ok(api::RegisterTransitGatewayMulticastGroupMembersOutput { registered_multicast_group_members: Some(done) })
}

pub fn register_transit_gateway_multicast_group_sources(
    tx: &mut Tx,
    input: api::RegisterTransitGatewayMulticastGroupSourcesInput,
) -> Result<api::RegisterTransitGatewayMulticastGroupSourcesOutput> {
    let domain = input.transit_gateway_multicast_domain_id;
    register(tx, &domain, &input.group_ip_address, &input.network_interface_ids, Role::Source)?;
    let done = api::TransitGatewayMulticastRegisteredGroupSources {
        transit_gateway_multicast_domain_id: Some(domain),
        group_ip_address: input.group_ip_address,
        registered_network_interface_ids: input.network_interface_ids,
    };
    Ok(api::RegisterTransitGatewayMulticastGroupSourcesOutput { registered_multicast_group_sources: Some(done) })
}

pub fn deregister_transit_gateway_multicast_group_members(
    tx: &mut Tx,
    input: api::DeregisterTransitGatewayMulticastGroupMembersInput,
) -> Result<api::DeregisterTransitGatewayMulticastGroupMembersOutput> {
    let domain = required(input.transit_gateway_multicast_domain_id, "TransitGatewayMulticastDomainId")?;
    deregister(tx, &domain, &input.group_ip_address, &input.network_interface_ids, Role::Member)?;
    let done = api::TransitGatewayMulticastDeregisteredGroupMembers {
        transit_gateway_multicast_domain_id: Some(domain),
        group_ip_address: input.group_ip_address,
        deregistered_network_interface_ids: input.network_interface_ids,
    };
    Ok(api::DeregisterTransitGatewayMulticastGroupMembersOutput { deregistered_multicast_group_members: Some(done) })
}

pub fn deregister_transit_gateway_multicast_group_sources(
    tx: &mut Tx,
    input: api::DeregisterTransitGatewayMulticastGroupSourcesInput,
) -> Result<api::DeregisterTransitGatewayMulticastGroupSourcesOutput> {
    let domain = required(input.transit_gateway_multicast_domain_id, "TransitGatewayMulticastDomainId")?;
    deregister(tx, &domain, &input.group_ip_address, &input.network_interface_ids, Role::Source)?;
    let done = api::TransitGatewayMulticastDeregisteredGroupSources {
        transit_gateway_multicast_domain_id: Some(domain),
        group_ip_address: input.group_ip_address,
        deregistered_network_interface_ids: input.network_interface_ids,
    };
    Ok(api::DeregisterTransitGatewayMulticastGroupSourcesOutput { deregistered_multicast_group_sources: Some(done) })
}

pub fn search_transit_gateway_multicast_groups(
    cx: &Snapshot,
    input: api::SearchTransitGatewayMulticastGroupsInput,
) -> Result<api::SearchTransitGatewayMulticastGroupsOutput> {
    const FILTERS: Filters<api::TransitGatewayMulticastGroup> = filters! {
        "group-ip-address" => group_ip_address, "is-group-member" => group_member, "is-group-source" => group_source, "member-type" => member_type,
        "resource-id" => resource_id, "resource-type" => resource_type, "source-type" => source_type, "subnet-id" => subnet_id,
        "transit-gateway-attachment-id" => transit_gateway_attachment_id,
    };
    let domain = cx.get::<MulticastDomain>(&input.transit_gateway_multicast_domain_id)?;
    let shown = domain.registrations.iter().filter_map(|(group, id, role)| {
        let interface = cx.find::<Interface>(id)?;
        Some(api::TransitGatewayMulticastGroup {
            group_ip_address: text(group),
            network_interface_id: text(id),
            subnet_id: interface.subnet.shown(),
            transit_gateway_attachment_id: domain.associations.get(interface.subnet.as_str())?.shown(),
            resource_id: interface.vpc.shown(),
            resource_type: Some(api::TransitGatewayAttachmentResourceType::Vpc),
            resource_owner_id: cx.owner(),
            group_member: Some(*role == Role::Member),
            group_source: Some(*role == Role::Source),
            member_type: (*role == Role::Member).then_some(api::MembershipType::Static),
            source_type: (*role == Role::Source).then_some(api::MembershipType::Static),
        })
    });
    let shown = paging::sorted(shown, |it| {
        format!("{:?} {:?} {:?}", it.group_ip_address, it.network_interface_id, it.group_source)
    });
    let (multicast_groups, next_token) =
        FILTERS.page(cx, &input.filters, &Paging::new(input.max_results, input.next_token), shown)?;
    Ok(api::SearchTransitGatewayMulticastGroupsOutput { multicast_groups, next_token })
}
