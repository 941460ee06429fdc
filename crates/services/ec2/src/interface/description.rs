//! How a network interface is shown and filtered.

use std::net::{IpAddr, Ipv4Addr};

use ipnet::IpNet;

use super::Interface;
use super::addresses::AddressUnit;
use crate::address::Address;
use crate::dhcp_options::internal_domain;
use crate::prelude::*;
use crate::security_group::SecurityGroup;
use crate::subnet::Subnet;
use crate::vpc::Vpc;

pub fn private_name(cx: &Snapshot, address: IpAddr) -> String {
    format!("ip-{}.{}", address.to_string().replace('.', "-"), internal_domain(cx))
}

fn public_name(cx: &Snapshot, address: Ipv4Addr) -> String {
    let domain = if cx.region() == "us-east-1" { "compute-1".into() } else { format!("{}.compute", cx.region()) };
    format!("ec2-{}.{domain}.amazonaws.com", address.to_string().replace('.', "-"))
}

/// The public address that a private one is mapped to.
fn association(
    cx: &Snapshot,
    interface: &Interface,
    private: IpAddr,
    has_names: bool,
) -> Option<api::NetworkInterfaceAssociation> {
    let elastic = Address::mapping(cx, &interface.id, private);
    let own = interface.public_address.filter(|_| interface.primary_address() == Some(private));
    let public = elastic.as_ref().map(|address| address.public).or(own)?;
    Some(api::NetworkInterfaceAssociation {
        public_ip: text(public),
        public_dns_name: Some(if has_names { public_name(cx, public) } else { String::new() }),
        ip_owner_id: if elastic.is_some() { cx.owner() } else { text("amazon") },
        allocation_id: elastic.as_ref().and_then(|address| address.id.shown()),
        association_id: elastic.and_then(|address| text(&address.association.as_ref()?.id)),
        ..Default::default()
    })
}

pub fn of(cx: &Snapshot, interface: &Interface) -> api::NetworkInterface {
    let has_names = Vpc::usable(cx, interface.vpc.as_str()).is_ok_and(|vpc| vpc.has_dns_hostnames);
    let private = |(position, block): (usize, IpNet)| api::NetworkInterfacePrivateIpAddress {
        private_ip_address: text(block.addr()),
        private_dns_name: has_names.then(|| private_name(cx, block.addr())),
        primary: Some(position == 0),
        association: association(cx, interface, block.addr(), has_names),
    };
    let ipv6 = |(position, block): (usize, IpNet)| api::NetworkInterfaceIpv6Address {
        ipv6_address: text(block.addr()),
        is_primary_ipv6: Some(position == 0 && interface.has_primary_ipv6),
        public_ipv6_dns_name: None,
    };
    let private_ip_addresses: Vec<_> = interface.held(AddressUnit::IPV4_ADDRESS).enumerate().map(private).collect();
    let primary = private_ip_addresses.first().cloned().unwrap_or_default();
    let attachment = attachment(cx, interface);
    api::NetworkInterface {
        network_interface_id: interface.id.shown(),
        subnet_id: interface.subnet.shown(),
        vpc_id: interface.vpc.shown(),
        availability_zone: text(&interface.zone.name),
        availability_zone_id: text(&interface.zone.id),
        description: text(&interface.description),
        interface_type: Some(interface.kind.clone()),
        mac_address: text(&interface.mac),
        groups: SecurityGroup::identifiers(cx, &interface.groups),
        ipv6_native: primary.private_ip_address.is_none().then_some(true),
        private_ip_address: primary.private_ip_address,
        private_dns_name: primary.private_dns_name,
        association: primary.association,
        private_ip_addresses,
        ipv6_address: interface
            .held(AddressUnit::IPV6_ADDRESS)
            .next()
            .filter(|_| interface.has_primary_ipv6)
            .and_then(|block| text(block.addr())),
        ipv6_addresses: interface.held(AddressUnit::IPV6_ADDRESS).enumerate().map(ipv6).collect(),
        ipv4_prefixes: interface
            .held(AddressUnit::IPV4_PREFIX)
            .map(|it| api::Ipv4PrefixSpecification { ipv4_prefix: text(it) })
            .collect(),
        ipv6_prefixes: interface
            .held(AddressUnit::IPV6_PREFIX)
            .map(|it| api::Ipv6PrefixSpecification { ipv6_prefix: text(it) })
            .collect(),
        source_dest_check: Some(interface.checks_source),
        connection_tracking_configuration: interface.tracking.clone(),
        status: Some(if attachment.is_some() {
            api::NetworkInterfaceStatus::InUse
        } else {
            api::NetworkInterfaceStatus::Available
        }),
        attachment,
        requester_managed: Some(interface.requester.is_some()),
        requester_id: interface
            .requester
            .and_then(text)
            .or_else(|| cx.owner().filter(|_| interface.ownership() == Ownership::Owned)),
        operator: unmanaged(),
        owner_id: cx.owner(),
        tag_set: tags::shown(cx, &interface.id),
        ..Default::default()
    }
}

fn attachment(cx: &Snapshot, interface: &Interface) -> Option<api::NetworkInterfaceAttachment> {
    if let Some(attachment) = &interface.attachment {
        return Some(attachment.shown(cx));
    }
    Some(api::NetworkInterfaceAttachment {
        instance_owner_id: text(interface.requester?),
        attachment_id: Some(interface.id.as_str().replacen("eni", "ela-attach", 1)),
        device_index: Some(1),
        delete_on_termination: Some(false),
        status: Some(api::AttachmentStatus::Attached),
        ..Default::default()
    })
}

impl Filterable for Interface {
    const LINKS: &[(&str, &Kind)] = &[("group-id", SecurityGroup::KIND), ("subnet-id", Subnet::KIND)];
    const FILTERS: Filters<api::NetworkInterface> = filters! {
        tags: tag_set;
        "addresses.association.owner-id" | "association.ip-owner-id" => private_ip_addresses.association.ip_owner_id,
        "addresses.association.public-ip" | "association.public-ip" => private_ip_addresses.association.public_ip,
        "addresses.primary" => private_ip_addresses.primary,
        "addresses.private-ip-address" | "private-ip-address" => private_ip_addresses.private_ip_address,
        "association.allocation-id" => private_ip_addresses.association.allocation_id,
        "association.association-id" => private_ip_addresses.association.association_id,
        "association.public-dns-name" => association.public_dns_name,
        "attachment.attach-time" => attachment.attach_time,
        "attachment.attachment-id" => attachment.attachment_id,
        "attachment.delete-on-termination" => attachment.delete_on_termination,
        "attachment.device-index" => attachment.device_index,
        "attachment.instance-id" => attachment.instance_id,
        "attachment.instance-owner-id" => attachment.instance_owner_id,
        "attachment.status" => attachment.status,
        "availability-zone" => availability_zone,
        "availability-zone-id" => availability_zone_id,
        "description" => description,
        "group-id" => groups.group_id,
        "group-name" => groups.group_name,
        "interface-type" => interface_type,
        "ipv6-addresses.ipv6-address" => ipv6_addresses.ipv6_address,
        "mac-address" => mac_address,
        "network-interface-id" => network_interface_id,
        "operator.managed" => operator.managed,
        "operator.principal" => operator.principal,
        "owner-id" => owner_id,
        "private-dns-name" => private_dns_name,
        "requester-id" => requester_id,
        "requester-managed" => requester_managed,
        "source-dest-check" => source_dest_check,
        "status" => status,
        "subnet-id" => subnet_id,
        "vpc-id" => vpc_id,
    };
}
