//! Narrows flows at each stop of a course.

use mocklord_core::network::{
    Direction, Gateway, GatewayKind, Interface, Network, Peer, PublicAccess, Subnet, Traffic,
};

use crate::addresses::{self, V4, V6};
use crate::ends::Position;
use crate::flows::{Field, Flows, Set, Way};
use crate::path::{Event, Hop, Obstacle, Path, Verdict};
use crate::{Ports, Protocol};

#[derive(Clone)]
pub enum Stop<'a> {
    /// What routing has already settled.
    Hop(Hop<'a>),
    Acl {
        subnet: &'a Subnet,
        direction: Direction,
        way: Way,
    },
    /// They keep state, so only a request meets them. `peer` is the other end, if a rule can name its groups.
    Groups {
        interface: &'a Interface,
        direction: Direction,
        peer: Option<&'a Interface>,
    },
    /// Where a request passes between a position and the internet.
    Border {
        gateway: &'a Gateway,
        direction: Direction,
        position: Position<'a>,
    },
}

pub fn pass<'a>(network: &'a Network, stops: &[Stop<'a>], flows: &Flows) -> Path<'a> {
    let path = Filter::run(network, stops, flows);
    // Again, so that the rules which are named are those that admit what gets all the way.
    if path.verdict() == Verdict::Open && path.flows != *flows {
        Filter::run(network, stops, &path.flows)
    } else {
        path
    }
}

struct Filter<'a> {
    network: &'a Network,
    path: Path<'a>,
}

impl<'a> Filter<'a> {
    fn run(network: &'a Network, stops: &[Stop<'a>], flows: &Flows) -> Path<'a> {
        let mut filter = Self { network, path: Path { hops: Vec::new(), flows: flows.clone(), seen_as: None } };
        for stop in stops {
            match stop {
                Stop::Hop(hop) => filter.path.hops.push(hop.clone()),
                Stop::Acl { subnet, direction, way } => filter.acl(subnet, *direction, *way),
                Stop::Groups { interface, direction, peer } => filter.groups(interface, *direction, *peer),
                Stop::Border { gateway, direction, position } => filter.border(gateway, *direction, position),
            }
            if filter.path.hops.last().is_some_and(|hop| hop.verdict() == Verdict::Unknown) {
                break;
            }
        }
        filter.path
    }

    /// The first entry that matches a flow decides.
    fn acl(&mut self, subnet: &'a Subnet, direction: Direction, way: Way) {
        let Some(acl) = self.network.acls.get(&subnet.acl) else { return };
        let mut undecided = self.path.flows.clone();
        let mut allowed = Flows::default();
        let mut allowing = None;
        let mut denying = None;
        for entry in acl.entries.iter().filter(|entry| entry.direction == direction) {
            let matched = take(&mut undecided, &entry.traffic, way, direction, addresses::of_block(entry.block));
            if matched.is_empty() {
                continue;
            }
            if entry.allows {
                allowed.add(matched);
                allowing.get_or_insert(entry);
            } else {
                denying.get_or_insert(entry);
            }
        }
        let event = match allowing {
            Some(entry) => self.narrow(allowed, Event::AclEntry(entry)),
            None => self.blocks(Obstacle::Acl(direction, denying)),
        };
        self.path.hops.push(Hop { way, component: &acl.component, subnet: Some(subnet), event });
    }

    /// Any rule of any group will do.
    fn groups(&mut self, interface: &'a Interface, direction: Direction, peer: Option<&Interface>) {
        let network = self.network;
        let groups = || interface.groups.iter().filter_map(|id| network.groups.get(id));
        let Some(first) = groups().next() else { return };
        let mut undecided = self.path.flows.clone();
        let mut allowed = Flows::default();
        let mut allowing = None;
        for group in groups() {
            for rule in network.group_rules.get(&group.id).into_iter().flatten().filter(|it| it.direction == direction)
            {
                let peers = match &rule.peer {
                    Peer::Block(block) => addresses::of_block(*block),
                    Peer::PrefixList(_, blocks) => addresses::of_blocks(blocks.iter().copied()),
                    Peer::Group(id) if peer.is_some_and(|peer| peer.groups.contains(id)) => !Set::new(),
                    Peer::Group(_) => continue,
                };
                let matched = take(&mut undecided, &rule.traffic, Way::Request, direction, peers);
                if !matched.is_empty() {
                    allowed.add(matched);
                    allowing.get_or_insert((group, rule));
                }
            }
        }
        let hop = match allowing {
            Some((group, rule)) => Hop::of_request(group, None, self.narrow(allowed, Event::GroupRule(rule))),
            None => Hop::of_request(first, None, self.blocks(Obstacle::NoGroupRule(direction, interface))),
        };
        self.path.hops.push(hop);
    }

    fn border(&mut self, gateway: &'a Gateway, direction: Direction, position: &Position<'a>) {
        let own_field = if direction == Direction::Inbound { Field::Server } else { Field::Client };
        let is_turned_away = direction == Direction::Inbound && position.is_internal;
        let mut undecided = self.path.flows.clone();
        let mut public = Flows::default();
        for (own, known_as) in position.public_addresses(self.network).into_iter().filter(|_| !is_turned_away) {
            let is_translated = own != known_as && direction == Direction::Outbound;
            let matched = undecided.take(&[(own_field, own)]);
            if is_translated && !matched.is_empty() {
                self.path.seen_as.get_or_insert(known_as);
            }
            public.add(matched);
        }
        if public.is_empty() {
            let event = self.blocks(Obstacle::NoPublicAddress(direction));
            self.path.hops.push(Hop::of_request(position.component(), Some(position.subnet), event));
        } else {
            self.path.flows = public;
        }
        let is_allowed = match position.subnet.public_access {
            PublicAccess::Full => true,
            PublicAccess::Outbound => direction == Direction::Outbound && self.is_one_way(gateway, position),
            PublicAccess::None => false,
        };
        let event = if is_allowed { Event::Passes } else { self.blocks(Obstacle::PublicAccessBlocked) };
        self.path.hops.push(Hop::of_request(&gateway.component, None, event));
    }

    fn is_one_way(&self, gateway: &Gateway, position: &Position) -> bool {
        let is_there = |it: &Gateway| matches!(&it.kind, GatewayKind::Nat { interface, .. } if *interface == position.component().id);
        matches!(gateway.kind, GatewayKind::EgressOnly) || self.network.gateways.values().any(is_there)
    }

    fn narrow(&mut self, flows: Flows, event: Event<'a>) -> Event<'a> {
        self.path.flows = flows;
        event
    }

    fn blocks(&self, obstacle: Obstacle<'a>) -> Event<'a> {
        Event::Blocks(obstacle, self.path.flows.clone())
    }
}

/// Takes out the flows whose packets match a rule. A rule's ports are those of a packet's destination.
fn take(flows: &mut Flows, traffic: &Traffic, way: Way, direction: Direction, mut peers: Set) -> Flows {
    let mut pattern = Vec::new();
    match (traffic, way) {
        (Traffic::All, _) => {}
        (Traffic::Tcp(_) | Traffic::Udp(_), Way::Request) => pattern.push((Field::Port, Ports::from_iter([traffic]).0)),
        (Traffic::Tcp(ports) | Traffic::Udp(ports), Way::Reply) => {
            let protocol = if matches!(traffic, Traffic::Tcp(_)) { Protocol::Tcp } else { Protocol::Udp };
            pattern.push((Field::Port, Ports::all_of(protocol).0));
            pattern.push((Field::ClientPort, Set::from_iter([u128::from(*ports.start())..=u128::from(*ports.end())])));
        }
        (Traffic::Icmp { is_v6, kind, code }, _)
            if kind.is_none_or(|it| it == echo(*is_v6, way)) && code.unwrap_or(0) == 0 =>
        {
            pattern.push((Field::Port, Ports::all_of(Protocol::Icmp).0));
            peers = peers & if *is_v6 { &*V6 } else { &*V4 };
        }
        _ => return Flows::default(),
    }
    pattern.insert(0, (way.peer(direction), peers));
    flows.take(&pattern)
}

/// The ICMP type of a ping, or of its answer.
fn echo(is_v6: bool, way: Way) -> u8 {
    match (is_v6, way) {
        (false, Way::Request) => 8,
        (false, Way::Reply) => 0,
        (true, Way::Request) => 128,
        (true, Way::Reply) => 129,
    }
}
