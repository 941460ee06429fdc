//! Hands out a subnet's addresses and prefixes to interfaces.

use std::net::IpAddr;

use ipnet::IpNet;
use mocklord_core::ids::Entropy;

use super::Interface;
use crate::cidr::{self, Family};
use crate::prelude::*;
use crate::sharing::other_accounts;
use crate::subnet::Subnet;
use crate::subnet::reservation::Reservation;

/// A subnet, and an address or prefix that is held in it.
const HELD: Alias<Interface> = Alias::new("held-address");
/// A subnet, and a prefix of which an address is held, so that it cannot be handed out whole.
const BROKEN_PREFIX: Alias<Interface> = Alias::new("broken-prefix");

/// How many places in a subnet's upper half are tried before the lower half is used too.
const UPPER_ATTEMPTS: usize = 128;

/// The size in which addresses are handed out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct AddressUnit {
    family: Family,
    length: u8,
    /// What its values are called in a recording.
    name: &'static str,
}

impl AddressUnit {
    pub const IPV4_ADDRESS: Self = Self { family: Family::V4, length: 32, name: "private-address" };
    pub const IPV4_PREFIX: Self = Self { family: Family::V4, length: 28, name: "ipv4-prefix" };
    pub const IPV6_ADDRESS: Self = Self { family: Family::V6, length: 128, name: "ipv6-address" };
    pub const IPV6_PREFIX: Self = Self { family: Family::V6, length: 80, name: "ipv6-prefix" };

    pub fn has(self, block: IpNet) -> bool {
        self.family.has(block) && block.prefix_len() == self.length
    }

    pub fn parse(self, text: &str) -> Result<IpNet> {
        let block = text.parse::<IpAddr>().map(IpNet::from).or_else(|_| text.parse()).ok();
        let block = block.filter(|&block| self.has(block) && block == block.trunc());
        block.ok_or_else(|| {
            error!(
                code::INVALID_PARAMETER_VALUE,
                [About::parameter(self.name)],
                "invalid value for parameter {}: {text}",
                self.name
            )
        })
    }

    /// Every part of the block once, in a seeded order that starts in its upper half: people pin low addresses.
    fn candidates(self, block: IpNet, mut entropy: Entropy) -> impl Iterator<Item = IpNet> {
        let parts = 1_u64 << self.length.saturating_sub(block.prefix_len()).min(62);
        let (start, stride) = (entropy.below(parts), entropy.below(parts) | 1);
        // An odd stride visits every index below a power of two.
        let shuffled =
            move |count: u64| (0..count).map(move |step| start.wrapping_add(step.wrapping_mul(stride)) % count);
        let upper = shuffled(parts / 2).take(UPPER_ATTEMPTS).map(move |index| parts / 2 + index);
        upper.chain(shuffled(parts).take(1 << 16)).filter_map(move |index| cidr::part(block, self.length, index))
    }
}

/// What a request asks for in one unit: these blocks, and that many more.
#[derive(Debug, Clone)]
pub struct Wanted {
    unit: AddressUnit,
    named: Vec<IpNet>,
    more: usize,
}

impl Wanted {
    pub fn parse<'a>(
        unit: AddressUnit,
        named: impl IntoIterator<Item = &'a String>,
        count: Option<i32>,
    ) -> Result<Self> {
        let named: Vec<_> = named.into_iter().map(|text| unit.parse(text)).collect::<Result<_>>()?;
        bounded(named.len().try_into().unwrap_or(i32::MAX), unit.name)?;
        let more = bounded(count.unwrap_or(0), &format!("{}-count", unit.name))?;
        ensure!(
            named.is_empty() || more == 0,
            code::INVALID_PARAMETER_COMBINATION,
            [About::parameter(unit.name)],
            "A list and a count of {} values cannot both be specified.",
            unit.name
        );
        Ok(Self { unit, named, more })
    }

    fn is_empty(&self) -> bool {
        self.named.is_empty() && self.more == 0
    }

    /// Gives the interface what is wanted, and returns it.
    pub fn assign(&self, tx: &mut Tx, subnet: &Subnet, interface: &mut Interface) -> Result<Vec<IpNet>> {
        if self.is_empty() {
            return Ok(Vec::new());
        }
        let (unit, earlier) = (self.unit, interface.held.len());
        let Some(block) = subnet.cidr(unit.family) else {
            refuse!(
                code::INVALID_PARAMETER_VALUE,
                [SubnetId, About::parameter(unit.name)],
                "The subnet {} does not have an {} CIDR block",
                subnet.id,
                unit.family
            )
        };
        for &named in &self.named {
            let address =
                if named.prefix_len() < named.max_prefix_len() { named.to_string() } else { named.addr().to_string() };
            admit!(
                tx,
                rules::PRIVATE_ADDRESS,
                block.contains(&named),
                code::INVALID_PARAMETER_VALUE,
                [PrivateIpAddress, PrivateIpAddresses, Ipv6Addresses, SubnetId, CidrBlock],
                "Address {address} does not fall within the subnet's address range"
            );
            admit!(
                tx,
                rules::PRIVATE_ADDRESS,
                !is_reserved(block, named),
                code::INVALID_PARAMETER_VALUE,
                [PrivateIpAddress, PrivateIpAddresses, Ipv6Addresses, SubnetId, CidrBlock],
                "Address {address} is in subnet's reserved address range"
            );
            ensure!(
                is_free(tx, interface, named),
                code::INVALID_IP_ADDRESS_IN_USE,
                [PrivateIpAddress, PrivateIpAddresses, Ipv6Addresses],
                "Address {address} is in use."
            );
            interface.held.push(named);
        }
        for _ in 0..self.more {
            let is_usable = |cx: &Snapshot, &part: &IpNet| {
                let is_open = unit.has(part) && block.contains(&part) && !is_reserved(block, part);
                is_open && is_free(cx, interface, part) && !Reservation::reserves(cx, &subnet.id, part)
            };
            let generated = tx.generate_first(unit.name, |entropy| unit.candidates(block, entropy), is_usable)?;
            interface.held.push(generated.ok_or_else(|| exhausted(subnet, unit))?);
        }
        Ok(interface.held[earlier..].to_vec())
    }
}

fn exhausted(subnet: &Subnet, unit: AddressUnit) -> Error {
    let (code, what) = if unit == AddressUnit::IPV4_PREFIX {
        (code::INSUFFICIENT_CIDR_BLOCKS, "cidr blocks")
    } else {
        (code::INSUFFICIENT_FREE_ADDRESSES_IN_SUBNET, "addresses")
    };
    error!(
        code,
        [SubnetId, CidrBlock],
        "The specified subnet {} does not have enough free {what} to satisfy the request.",
        subnet.id
    )
}

/// AWS keeps a subnet's first four addresses and its last.
fn is_reserved(subnet: IpNet, part: IpNet) -> bool {
    let first_four = cidr::enclosing(subnet.network().into(), subnet.max_prefix_len() - 2);
    cidr::overlap(first_four, part) || part.contains(&subnet.broadcast())
}

fn prefix_of(block: IpNet) -> IpNet {
    let unit = if Family::V4.has(block) { AddressUnit::IPV4_PREFIX } else { AddressUnit::IPV6_PREFIX };
    cidr::enclosing(block, unit.length)
}

fn holder(cx: &Snapshot, alias: &Alias<Interface>, subnet: &Id<Subnet>, block: IpNet) -> Option<Arc<Interface>> {
    cx.find_by(alias, format_args!("{subnet}/{block}"))
}

/// The interface may hold more than the store knows of yet.
fn is_free(cx: &Snapshot, interface: &Interface, block: IpNet) -> bool {
    let is_shared = cx.view::<views::Share>(interface.subnet.as_str()).is_some();
    let is_known = |alias, block| {
        let is_held_in = |cx: &Snapshot| holder(cx, alias, &interface.subnet, block).is_some();
        is_held_in(cx) || (is_shared && other_accounts(cx).any(|other| is_held_in(&other)))
    };
    !(is_known(&HELD, block)
        || is_known(&HELD, prefix_of(block))
        || is_known(&BROKEN_PREFIX, block)
        || interface.held.iter().any(|&own| cidr::overlap(own, block)))
}

pub(super) fn link(interface: &Interface, links: &mut Links) {
    for &block in &interface.held {
        links.alias(&HELD, format_args!("{}/{block}", interface.subnet));
        links.alias(&BROKEN_PREFIX, format_args!("{}/{}", interface.subnet, prefix_of(block)));
    }
}

/// The addresses that a new interface asks for. What it leaves open, its subnet decides.
#[derive(Debug, Clone, Default)]
pub struct AddressRequest {
    primary: Option<IpNet>,
    others: Vec<Wanted>,
    /// Whether the request gives a number of IPv6 addresses, even zero.
    decides_ipv6: bool,
}

impl AddressRequest {
    /// A request for this primary IPv4 address, if one is given.
    pub fn for_primary(address: &Option<String>) -> Result<Self> {
        Ok(Self {
            primary: given(address).map(|text| AddressUnit::IPV4_ADDRESS.parse(text)).transpose()?,
            ..Self::default()
        })
    }

    pub fn parse(spec: &api::InstanceNetworkInterfaceSpecification) -> Result<Self> {
        let marked = spec.private_ip_addresses.iter().filter(|it| it.primary == Some(true));
        let mut primaries: Vec<_> =
            marked.filter_map(|it| given(&it.private_ip_address)).chain(given(&spec.private_ip_address)).collect();
        primaries.dedup();
        ensure!(
            primaries.len() <= 1,
            code::INVALID_PARAMETER_VALUE,
            [Primary],
            "Only one primary private IP address can be specified."
        );
        let listed = spec.private_ip_addresses.iter().filter_map(|it| it.private_ip_address.as_ref());
        let secondary = listed.filter(|address| !primaries.contains(&address.as_str()));
        let others = vec![
            Wanted::parse(AddressUnit::IPV4_ADDRESS, secondary, spec.secondary_private_ip_address_count)?,
            Wanted::parse(
                AddressUnit::IPV4_PREFIX,
                spec.ipv4_prefixes.iter().flat_map(|it| &it.ipv4_prefix),
                spec.ipv4_prefix_count,
            )?,
            Wanted::parse(
                AddressUnit::IPV6_ADDRESS,
                spec.ipv6_addresses.iter().flat_map(|it| &it.ipv6_address),
                spec.ipv6_address_count,
            )?,
            Wanted::parse(
                AddressUnit::IPV6_PREFIX,
                spec.ipv6_prefixes.iter().flat_map(|it| &it.ipv6_prefix),
                spec.ipv6_prefix_count,
            )?,
        ];
        let primary = primaries.first().map(|text| AddressUnit::IPV4_ADDRESS.parse(text)).transpose()?;
        Ok(Self { primary, others, decides_ipv6: spec.ipv6_address_count.is_some() || !spec.ipv6_addresses.is_empty() })
    }

    pub(super) fn fulfil(&self, tx: &mut Tx, subnet: &Subnet, interface: &mut Interface) -> Result<()> {
        let one_if = |unit, is_wanted: bool| Wanted { unit, named: Vec::new(), more: is_wanted.into() };
        let is_drawn = self.primary.is_none() && subnet.cidr(Family::V4).is_some();
        let primary =
            Wanted { named: self.primary.into_iter().collect(), ..one_if(AddressUnit::IPV4_ADDRESS, is_drawn) };
        let ipv6 = one_if(AddressUnit::IPV6_ADDRESS, subnet.assigns_ipv6 && !self.decides_ipv6);
        // A generated primary address must not take one that is named as a secondary.
        let (named, counted): (Vec<_>, Vec<_>) = self.others.iter().partition(|wanted| wanted.more == 0);
        for wanted in named {
            wanted.assign(tx, subnet, interface)?;
        }
        let primaries = primary.assign(tx, subnet, interface)?;
        interface.held.rotate_right(primaries.len());
        counted.into_iter().chain([&ipv6]).try_for_each(|wanted| wanted.assign(tx, subnet, interface).map(drop))
    }
}

/// Gives an interface more, as far as its instance's type allows, and returns what is new.
fn extend(
    tx: &mut Tx,
    mut interface: Interface,
    addresses: &Wanted,
    prefixes: &Wanted,
) -> Result<(Vec<IpNet>, Vec<IpNet>)> {
    ensure!(
        !addresses.is_empty() || !prefixes.is_empty(),
        code::MISSING_PARAMETER,
        [PrivateIpAddresses, Ipv6Addresses],
        "The request must contain addresses, prefixes, or a count of them"
    );
    let subnet = Subnet::usable(tx, interface.subnet.as_str())?;
    let new = (addresses.assign(tx, &subnet, &mut interface)?, prefixes.assign(tx, &subnet, &mut interface)?);
    super::attachment::admit_addresses(tx, &interface)?;
    interface.save(tx)?;
    Ok(new)
}

impl Interface {
    pub fn release_address(&mut self, block: IpNet) -> Result<()> {
        let (id, address) = (&self.id, block.addr());
        ensure!(
            self.held.contains(&block),
            code::INVALID_PARAMETER_VALUE,
            [PrivateIpAddresses, Ipv6Addresses],
            "Some of the specified addresses are not assigned to interface {id}"
        );
        ensure!(
            self.primary_address() != Some(address),
            code::INVALID_PARAMETER_VALUE,
            [PrivateIpAddresses],
            "The primary address {address} of interface {id} cannot be unassigned"
        );
        self.held.retain(|&own| own != block);
        Ok(())
    }
}

fn release(tx: &mut Tx, id: &str, blocks: impl IntoIterator<Item = IpNet>) -> Result<()> {
    let mut interface = Interface::edit_own(tx, id)?;
    blocks.into_iter().try_for_each(|block| interface.release_address(block))?;
    interface.save(tx)?;
    Ok(())
}

pub fn assign_private_ip_addresses(
    tx: &mut Tx,
    input: api::AssignPrivateIpAddressesInput,
) -> Result<api::AssignPrivateIpAddressesOutput> {
    let id = &input.network_interface_id;
    let addresses = Wanted::parse(
        AddressUnit::IPV4_ADDRESS,
        &input.private_ip_addresses,
        input.secondary_private_ip_address_count,
    )?;
    let prefixes = Wanted::parse(AddressUnit::IPV4_PREFIX, &input.ipv4_prefixes, input.ipv4_prefix_count)?;
    let subnet = Interface::edit_own(tx, id)?.subnet;
    for &address in &addresses.named {
        if let Some(holder) = holder(tx, &HELD, &subnet, address) {
            ensure!(
                input.allow_reassignment == Some(true),
                code::INVALID_PARAMETER_VALUE,
                [PrivateIpAddresses, AllowReassignment],
                "[{}] assigned, but move is not allowed.",
                address.addr()
            );
            release(tx, holder.id.as_str(), [address])?;
        }
    }
    let (addresses, prefixes) = extend(tx, tx.edit(id)?, &addresses, &prefixes)?;
    Ok(api::AssignPrivateIpAddressesOutput {
        network_interface_id: text(id),
        assigned_private_ip_addresses: addresses
            .iter()
            .map(|it| api::AssignedPrivateIpAddress { private_ip_address: text(it.addr()) })
            .collect(),
        assigned_ipv4_prefixes: prefixes
            .iter()
            .map(|it| api::Ipv4PrefixSpecification { ipv4_prefix: text(it) })
            .collect(),
    })
}

pub fn assign_ipv6_addresses(
    tx: &mut Tx,
    input: api::AssignIpv6AddressesInput,
) -> Result<api::AssignIpv6AddressesOutput> {
    let addresses = Wanted::parse(AddressUnit::IPV6_ADDRESS, &input.ipv6_addresses, input.ipv6_address_count)?;
    let prefixes = Wanted::parse(AddressUnit::IPV6_PREFIX, &input.ipv6_prefixes, input.ipv6_prefix_count)?;
    let (addresses, prefixes) =
        extend(tx, Interface::edit_own(tx, &input.network_interface_id)?, &addresses, &prefixes)?;
    Ok(api::AssignIpv6AddressesOutput {
        network_interface_id: Some(input.network_interface_id),
        assigned_ipv6_addresses: addresses.iter().map(|it| it.addr().to_string()).collect(),
        assigned_ipv6_prefixes: prefixes.iter().map(IpNet::to_string).collect(),
    })
}

pub fn unassign_private_ip_addresses(tx: &mut Tx, input: api::UnassignPrivateIpAddressesInput) -> Result<()> {
    let addresses = Wanted::parse(AddressUnit::IPV4_ADDRESS, &input.private_ip_addresses, None)?;
    let prefixes = Wanted::parse(AddressUnit::IPV4_PREFIX, &input.ipv4_prefixes, None)?;
    release(tx, &input.network_interface_id, [addresses.named, prefixes.named].concat())
}

pub fn unassign_ipv6_addresses(
    tx: &mut Tx,
    input: api::UnassignIpv6AddressesInput,
) -> Result<api::UnassignIpv6AddressesOutput> {
    let addresses = Wanted::parse(AddressUnit::IPV6_ADDRESS, &input.ipv6_addresses, None)?;
    let prefixes = Wanted::parse(AddressUnit::IPV6_PREFIX, &input.ipv6_prefixes, None)?;
    release(tx, &input.network_interface_id, [addresses.named, prefixes.named].concat())?;
    Ok(api::UnassignIpv6AddressesOutput {
        network_interface_id: Some(input.network_interface_id),
        unassigned_ipv6_addresses: input.ipv6_addresses,
        unassigned_ipv6_prefixes: input.ipv6_prefixes,
    })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn drawn_addresses_leave_the_lower_half_to_pinned_ones() {
        let Network { aws, subnet, .. } = Network::start();
        let made = aws.ok("CreateNetworkInterface", json!({"SubnetId": subnet, "SecondaryPrivateIpAddressCount": 40}));
        for address in each(&made["NetworkInterface"]["PrivateIpAddresses"], "PrivateIpAddress") {
            let last: u8 = address.as_str().unwrap().strip_prefix("10.0.1.").unwrap().parse().unwrap();
            assert!((128..255).contains(&last), "{address}");
        }
        let free = || {
            aws.ok("DescribeSubnets", json!({"SubnetIds": [subnet]}))["Subnets"][0]["AvailableIpAddressCount"].clone()
        };
        assert_eq!(free(), 210);
        aws.ok("DeleteNetworkInterface", json!({"NetworkInterfaceId": made["NetworkInterface"]["NetworkInterfaceId"]}));
        assert_eq!(free(), 251);
    }

    #[test]
    fn prefixes_and_addresses_exclude_each_other() {
        let Network { aws, subnet, .. } = Network::start();
        let prefix = |prefix: &str| json!({"SubnetId": subnet, "Ipv4Prefixes": [{"Ipv4Prefix": prefix}]});
        aws.ok("CreateNetworkInterface", json!({"SubnetId": subnet, "PrivateIpAddress": "10.0.1.20"}));
        aws.refused("CreateNetworkInterface", prefix("10.0.1.16/28"), "InvalidIPAddress.InUse");
        aws.ok("CreateNetworkInterface", prefix("10.0.1.32/28"));
        aws.refused(
            "CreateNetworkInterface",
            json!({"SubnetId": subnet, "PrivateIpAddress": "10.0.1.40"}),
            "InvalidIPAddress.InUse",
        );
    }
}
