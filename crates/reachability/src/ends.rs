//! The two ends of a connection.

use std::fmt;

use ipnet::IpNet;
use mocklord_core::network::{Component, Host, Interface, Ipv6, Network, Subnet};

use crate::addresses::{self, PUBLIC, V4, V6};
use crate::flows::Set;

#[derive(Debug, Clone)]
pub enum End<'a> {
    Inside(Inside<'a>),
    Outside(Outside<'a>),
}

/// Something in a VPC, which connects if any of its positions does.
#[derive(Debug, Clone)]
pub struct Inside<'a> {
    pub component: &'a Component,
    pub host: Option<&'a Host>,
    pub positions: Vec<Position<'a>>,
}

#[derive(Debug, Clone)]
pub struct Position<'a> {
    pub subnet: &'a Subnet,
    /// Without one, it is a host that could be put there: with a public address, and with no security group.
    pub interface: Option<&'a Interface>,
    pub addresses: Set,
    pub is_internal: bool,
}

#[derive(Debug, Clone)]
pub struct Outside<'a> {
    pub addresses: Set,
    pub exit: Exit<'a>,
}

/// Where packets have to leave to count as having arrived.
#[derive(Debug, Clone, Copy)]
pub enum Exit<'a> {
    Internet,
    Any,
    Through(&'a Component),
}

impl<'a> End<'a> {
    pub fn internet() -> Self {
        Self::Outside(Outside { addresses: PUBLIC.clone(), exit: Exit::Internet })
    }

    /// A host that could be put in the subnet.
    pub fn anywhere_in(subnet: &'a Subnet) -> Self {
        Self::Inside(Inside {
            component: &subnet.component,
            host: None,
            positions: vec![Position::anywhere_in(subnet)],
        })
    }

    /// None stands for the internet or a block.
    pub fn component(&self) -> Option<&'a Component> {
        match self {
            Self::Inside(Inside { component, .. }) | Self::Outside(Outside { exit: Exit::Through(component), .. }) => {
                Some(component)
            }
            Self::Outside(_) => None,
        }
    }

    pub fn host(&self) -> Option<&'a Host> {
        if let Self::Inside(inside) = self { inside.host } else { None }
    }

    /// The interfaces that it has, if it is in a VPC.
    pub fn interfaces(&self) -> impl Iterator<Item = &'a Interface> {
        self.positions().iter().filter_map(|position| position.interface)
    }

    /// The same, with only its addresses in this block.
    #[must_use]
    pub fn within(self, block: IpNet) -> Self {
        self.narrowed(&addresses::of_block(block))
    }

    pub(crate) fn narrowed(mut self, to: &Set) -> Self {
        match &mut self {
            Self::Inside(inside) => inside.positions.iter_mut().for_each(|it| it.addresses = &it.addresses & to),
            Self::Outside(outside) => outside.addresses = &outside.addresses & to,
        }
        self
    }

    pub(crate) fn positions(&self) -> &[Position<'a>] {
        if let Self::Inside(inside) = self { &inside.positions } else { &[] }
    }

    pub(crate) fn addresses(&self) -> Set {
        match self {
            Self::Inside(inside) => inside.positions.iter().flat_map(|position| position.addresses.ranges()).collect(),
            Self::Outside(outside) => outside.addresses.clone(),
        }
    }

    /// Its addresses, less those that mean a neighbour to the other end.
    pub(crate) fn addresses_for(&self, other: &Self, network: &Network) -> Set {
        match self {
            Self::Inside(_) => self.addresses(),
            Self::Outside(outside) => {
                let vpcs = other.positions().iter().filter_map(|position| network.vpcs.get(&position.subnet.vpc));
                &outside.addresses - addresses::of_blocks(vpcs.flat_map(|vpc| vpc.blocks.iter().copied()))
            }
        }
    }
}

/// Its ID, `internet`, or its block.
impl fmt::Display for End<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.component(), self) {
            (Some(component), _) => f.write_str(&component.id),
            (None, Self::Outside(Outside { exit: Exit::Internet, .. })) => f.write_str("internet"),
            _ => {
                f.write_str(&addresses::blocks(&self.addresses()).map(addresses::shown).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

impl<'a> Position<'a> {
    pub fn of(network: &'a Network, interface: &'a Interface, host: Option<&Host>) -> Option<Self> {
        let subnet = network.subnets.get(&interface.subnet)?;
        let own = addresses::of_blocks(interface.addresses.iter().copied());
        let addresses = match host.map(|host| host.ipv6) {
            Some(Ipv6::Never) => own & &*V4,
            Some(Ipv6::Always) if own.is_disjoint(&V6) => own | (Self::anywhere_in(subnet).addresses & &*V6),
            _ => own,
        };
        Some(Self { subnet, interface: Some(interface), addresses, is_internal: host.is_some_and(|it| it.is_internal) })
    }

    pub fn anywhere_in(subnet: &'a Subnet) -> Self {
        let addresses = addresses::of_blocks(subnet.blocks.iter().copied());
        Self { subnet, interface: None, addresses, is_internal: false }
    }

    pub fn component(&self) -> &'a Component {
        self.interface.map_or(&self.subnet.component, |interface| &interface.component)
    }

    /// Its addresses that the internet can send to, each with the address that the internet knows it by.
    pub fn public_addresses(&self, network: &Network) -> Vec<(Set, Set)> {
        // What only a service's DNS knows is some address that no rule singles out.
        let unknown = || addresses::of_address([192, 0, 2, 1].into());
        let mut pairs = Vec::new();
        match self.interface {
            None => pairs.push((V4.clone(), unknown())),
            Some(interface) => {
                let primary = interface.addresses.iter().map(IpNet::addr).find(|address| address.is_ipv4());
                for mapping in network.public_addresses.get(&interface.component.id).into_iter().flatten() {
                    let public = mapping.public.map_or_else(unknown, |address| addresses::of_address(address.into()));
                    pairs.extend(mapping.private.or(primary).map(|private| (addresses::of_address(private), public)));
                }
            }
        }
        let global = &self.addresses & &*V6 & &*PUBLIC;
        pairs.push((global.clone(), global));
        pairs
            .into_iter()
            .map(|(own, public)| (own & &self.addresses, public))
            .filter(|(own, _)| !own.is_empty())
            .collect()
    }
}
