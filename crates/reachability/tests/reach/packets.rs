//! A second opinion: a plain model of a network, through which one packet at a time is followed.

use std::net::Ipv4Addr;
use std::ops::RangeInclusive;

use ipnet::Ipv4Net;

/// One from each range into which the rules of the random networks cut the clients' ports.
const CLIENT_PORTS: [u16; 2] = [33000, 60000];
const MOST_NATS: usize = 3;

#[derive(Debug, Default)]
pub struct Model {
    pub vpcs: Vec<Vpc>,
    pub subnets: Vec<Subnet>,
    pub groups: Vec<Vec<Rule>>,
    pub hosts: Vec<Host>,
    /// The transit gateway's. Each leads to a VPC, or is a blackhole.
    pub transit_routes: Vec<(Ipv4Net, Option<usize>)>,
}

#[derive(Debug)]
pub struct Vpc {
    pub block: Ipv4Net,
    /// The subnet through which it is attached to the transit gateway.
    pub attachment: usize,
}

#[derive(Debug)]
pub struct Subnet {
    pub vpc: usize,
    pub zone: usize,
    pub block: Ipv4Net,
    pub routes: Vec<(Ipv4Net, Target)>,
    /// In order, each with whether it allows.
    pub acl: Vec<(Rule, bool)>,
}

#[derive(Debug, Clone, Copy)]
pub enum Target {
    Local,
    Internet,
    Nat(usize),
    Peer(usize),
    Transit,
}

#[derive(Debug, Clone)]
pub struct Rule {
    pub is_outbound: bool,
    /// The protocol and the ports, unless it is for everything.
    pub traffic: Option<(&'static str, RangeInclusive<u16>)>,
    pub peer: Peer,
}

#[derive(Debug, Clone, Copy)]
pub enum Peer {
    Block(Ipv4Net),
    Group(usize),
}

/// An interface, or a NAT gateway, which has no group.
#[derive(Debug)]
pub struct Host {
    pub subnet: usize,
    pub address: Ipv4Addr,
    pub public: Option<Ipv4Addr>,
    pub group: Option<usize>,
}

#[derive(Debug, Clone, Copy)]
pub enum End {
    Host(usize),
    Internet(Ipv4Addr),
}

#[derive(Clone, Copy)]
struct Packet {
    protocol: &'static str,
    source: (Ipv4Addr, u16),
    destination: (Ipv4Addr, u16),
}

impl Packet {
    fn reply(self) -> Self {
        Self { source: self.destination, destination: self.source, ..self }
    }
}

#[derive(PartialEq)]
enum Arrival {
    Host(usize),
    Nat(usize),
    Internet,
}

impl Rule {
    fn matches(&self, packet: Packet, is_outbound: bool, peer_group: Option<usize>) -> bool {
        let other_end = if is_outbound { packet.destination.0 } else { packet.source.0 };
        let has_traffic = |(protocol, ports): &(&str, RangeInclusive<u16>)| {
            *protocol == packet.protocol && ports.contains(&packet.destination.1)
        };
        let has_peer = match self.peer {
            Peer::Block(block) => block.contains(&other_end),
            Peer::Group(group) => peer_group == Some(group),
        };
        self.is_outbound == is_outbound && self.traffic.as_ref().is_none_or(has_traffic) && has_peer
    }
}

fn longest<T: Copy>(routes: &[(Ipv4Net, T)], address: Ipv4Addr) -> Option<T> {
    let matching = routes.iter().filter(|(block, _)| block.contains(&address));
    matching.max_by_key(|(block, _)| block.prefix_len()).map(|(_, target)| *target)
}

impl Model {
    pub fn connects(&self, client: End, server: End, protocol: &'static str, port: u16) -> bool {
        let addresses = match server {
            End::Host(host) => [Some(self.hosts[host].address), self.hosts[host].public],
            End::Internet(address) => [Some(address), None],
        };
        addresses.into_iter().flatten().any(|address| match client {
            End::Host(host) => self.send(host, protocol, (address, port), 0),
            End::Internet(own) => CLIENT_PORTS.iter().any(|&own_port| {
                self.enter(Packet { protocol, source: (own, own_port), destination: (address, port) })
            }),
        })
    }

    /// Whether a request of a host, from any of its ports, is answered.
    fn send(&self, client: usize, protocol: &'static str, destination: (Ipv4Addr, u16), nats: usize) -> bool {
        let Host { subnet, address, public, .. } = self.hosts[client];
        CLIENT_PORTS.iter().any(|&port| {
            let packet = Packet { protocol, source: (address, port), destination };
            let is_answered_from =
                |host: usize| self.travel(self.hosts[host].subnet, packet.reply()) == Some(Arrival::Host(client));
            match self.travel(subnet, packet) {
                None => false,
                Some(Arrival::Host(server)) => {
                    self.groups_allow(client, packet, true, Some(server))
                        && self.groups_allow(server, packet, false, Some(client))
                        && is_answered_from(server)
                }
                Some(Arrival::Nat(nat)) => {
                    self.groups_allow(client, packet, true, None)
                        && is_answered_from(nat)
                        && nat != client
                        && nats < MOST_NATS
                        && self.send(nat, protocol, destination, nats + 1)
                }
                Some(Arrival::Internet) => {
                    self.groups_allow(client, packet, true, None)
                        && self.acl_allows(subnet, packet.reply(), false)
                        && public.is_some_and(|public| {
                            let is_ours = self.hosts.iter().any(|host| host.public == Some(destination.0));
                            !is_ours || self.enter(Packet { source: (public, port), ..packet })
                        })
                }
            }
        })
    }

    /// From the internet.
    fn enter(&self, packet: Packet) -> bool {
        let Some(server) = self.hosts.iter().position(|host| host.public == Some(packet.destination.0)) else {
            return false;
        };
        let Host { subnet, address, .. } = self.hosts[server];
        let packet = Packet { destination: (address, packet.destination.1), ..packet };
        self.acl_allows(subnet, packet, false)
            && self.groups_allow(server, packet, false, None)
            && self.travel(subnet, packet.reply()) == Some(Arrival::Internet)
    }

    fn travel(&self, start: usize, packet: Packet) -> Option<Arrival> {
        let goal = packet.destination.0;
        let host = self.hosts.iter().position(|host| host.address == goal);
        let deliver = |vpc: usize| {
            let subnet = self.hosts[host?].subnet;
            (self.subnets[subnet].vpc == vpc && self.acl_allows(subnet, packet, false)).then_some(Arrival::Host(host?))
        };
        let mut at = start;
        for _ in 0..20 {
            let subnet = &self.subnets[at];
            if subnet.block.contains(&goal) {
                return host.map(Arrival::Host);
            }
            let is_at_home = subnet.vpc == self.subnets[start].vpc;
            match longest(&subnet.routes, goal).filter(|_| self.acl_allows(at, packet, true))? {
                Target::Local => return deliver(subnet.vpc),
                Target::Peer(vpc) => return deliver(vpc).filter(|_| is_at_home),
                Target::Internet => return (is_at_home && !goal.is_private()).then_some(Arrival::Internet),
                Target::Nat(nat) => {
                    return self.acl_allows(self.hosts[nat].subnet, packet, false).then_some(Arrival::Nat(nat));
                }
                Target::Transit => {
                    let entrance = self.vpcs[subnet.vpc].attachment;
                    let enters = self.subnets[entrance].zone == subnet.zone && self.acl_allows(entrance, packet, false);
                    at = self.vpcs[longest(&self.transit_routes, goal).filter(|_| enters)??].attachment;
                }
            }
        }
        None
    }

    fn acl_allows(&self, subnet: usize, packet: Packet, is_outbound: bool) -> bool {
        let mut entries = self.subnets[subnet].acl.iter();
        entries.find(|(rule, _)| rule.matches(packet, is_outbound, None)).is_some_and(|(_, allows)| *allows)
    }

    fn groups_allow(&self, host: usize, packet: Packet, is_outbound: bool, peer: Option<usize>) -> bool {
        let peer_group = peer.and_then(|peer| self.hosts[peer].group);
        self.hosts[host]
            .group
            .is_none_or(|group| self.groups[group].iter().any(|rule| rule.matches(packet, is_outbound, peer_group)))
    }
}
