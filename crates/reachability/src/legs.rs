//! Connections that no load balancer or endpoint takes part in: each request's course, with that of its reply.

use mocklord_core::network::{Direction, Gateway, GatewayKind, Network};

use crate::addresses::{PUBLIC, V4};
use crate::ends::{Exit, Position};
use crate::filter::{self, Stop};
use crate::flows::{Field, Flows, Set, Way};
use crate::path::{Event, Hop, Obstacle, Path};
use crate::router::{Course, Ending, Entry, Goal, References, Router};

/// How many NAT gateways may follow each other.
const MOST_NATS: usize = 3;

#[derive(Clone, Copy)]
pub struct Legs<'a, 'b> {
    network: &'a Network,
    /// What the packets carry in place of the client's address, as a network load balancer's do.
    disguise: Option<&'b Set>,
    /// The ports that a NAT gateway sends from.
    client_ports: &'b Set,
    nats: usize,
}

impl<'a, 'b> Legs<'a, 'b> {
    pub fn new(network: &'a Network, client_ports: &'b Set) -> Self {
        Self { network, disguise: None, client_ports, nats: 0 }
    }

    pub fn disguised(self, disguise: Option<&'b Set>) -> Self {
        Self { disguise, ..self }
    }

    /// From a position in a VPC.
    pub fn send(self, client: &Position<'a>, goal: Goal<'a, '_>, flows: Flows) -> Vec<Path<'a>> {
        let server = goal.position();
        let requests = Router::new(self.network, Way::Request, Some(client), goal);
        let mut paths = Vec::new();
        for (request, ending) in requests.route(Entry::Subnet(client.subnet), flows) {
            paths.extend(match ending {
                Ending::Arrived(back) => self.answer(client, server, &request, Some(back)),
                Ending::Nat(gateway) => self.translate(client, goal, request, gateway),
                Ending::Blocked => self.answer_blocked(client, server, request),
                Ending::Unknown => self.answer(client, server, &request.trusting_references(), None),
            });
        }
        paths
    }

    /// From outside. A request is taken to enter where its reply leaves.
    pub fn receive(self, exit: Exit<'a>, server: &Position<'a>, flows: Flows) -> Vec<Path<'a>> {
        let replies = Router::new(self.network, Way::Reply, Some(server), Goal::Outside(exit));
        let mut paths = Vec::new();
        for (reply, ending) in replies.route(Entry::Subnet(server.subnet), flows) {
            let requests = match (ending, self.usual_entry(exit, server, &reply.flows)) {
                (Ending::Arrived(entry), _) | (_, Ok(Some(entry))) => {
                    let requests = Router::new(self.network, Way::Request, None, Goal::Position(server));
                    requests.route(entry, reply.flows.clone()).into_iter().map(|(it, _)| (it.stops, it.flows)).collect()
                }
                (_, missing) => {
                    let acl = Stop::Acl { subnet: server.subnet, direction: Direction::Inbound, way: Way::Request };
                    vec![(missing.err().map(Stop::Hop).into_iter().chain([acl]).collect(), reply.flows.clone())]
                }
            };
            for (mut stops, flows) in requests {
                stops.extend(arrival(server, None));
                stops.extend(reply.stops.iter().cloned());
                paths.push(filter::pass(self.network, &stops, &flows));
            }
        }
        paths
    }

    /// Out to the internet and back in, to the server's public addresses.
    pub fn round_trip(self, client: &Position<'a>, server: &Position<'a>, ports: &Set) -> Vec<Path<'a>> {
        let mut paths = Vec::new();
        for (own, public) in server.public_addresses(self.network) {
            let flows = Flows::new(&client.addresses, &public, self.client_ports, ports);
            for out in self.send(client, Goal::Outside(Exit::Internet), flows) {
                if out.gaps() > 0 || !out.is_followed_to_its_end() {
                    paths.push(out);
                    continue;
                }
                let flows = out.flows.with(Field::Client, &out.seen_clients()).with(Field::Server, &own);
                let joined = |back: &Path<'a>| out.then(back, &[Field::Port, Field::ClientPort]);
                paths.extend(self.receive(Exit::Internet, server, flows).iter().map(joined));
            }
        }
        paths
    }

    /// Where public addresses would enter, though their replies do not get there.
    fn usual_entry(self, exit: Exit, server: &Position<'a>, flows: &Flows) -> Result<Option<Entry<'a>>, Hop<'a>> {
        let is_public = flows.values(Field::Client).is_subset(&PUBLIC);
        let Some(vpc) = self.network.vpcs.get(&server.subnet.vpc).filter(|_| is_public) else { return Ok(None) };
        match (vpc.internet_gateway.as_ref().and_then(|id| self.network.gateways.get(id)), exit) {
            (Some(gateway), Exit::Through(wanted)) if gateway.component != *wanted => Ok(None),
            (Some(gateway), _) => Ok(Some(Entry::Gateway(gateway, &server.subnet.vpc))),
            (None, Exit::Internet) => {
                Err(Hop::of_request(&vpc.component, None, Event::Blocks(Obstacle::NoInternetGateway, flows.clone())))
            }
            (None, _) => Ok(None),
        }
    }

    /// Adds the security groups at both ends, and the courses of the reply if it starts anywhere.
    fn answer(
        self,
        client: &Position<'a>,
        server: Option<&Position<'a>>,
        request: &Course<'a>,
        back: Option<Entry<'a>>,
    ) -> Vec<Path<'a>> {
        let mut stops = departure(client, server.filter(|_| request.references == References::Both));
        stops.extend(request.stops.iter().cloned());
        let peer = Some(client).filter(|_| request.references >= References::Inbound);
        stops.extend(server.into_iter().flat_map(|server| arrival(server, peer)));
        let pass = |stops: &[Stop<'a>], flows: &Flows| match self.disguise {
            Some(clients) => filter::pass(self.network, stops, &flows.with(Field::Client, clients)),
            None => filter::pass(self.network, stops, flows),
        };
        let Some(back) = back else { return vec![pass(&stops, &request.flows)] };
        let replies = Router::new(self.network, Way::Reply, server, Goal::Position(client));
        let whole = |(reply, ending): (Course<'a>, _)| {
            let reply = reply.ending_at(Some(client).filter(|_| matches!(ending, Ending::Blocked)), Way::Reply);
            pass(&[&stops[..], &reply.stops].concat(), &reply.flows)
        };
        replies.route(back, request.flows.clone()).into_iter().map(whole).collect()
    }

    /// Nothing is known of the route that would mend it, so a rule that names a group is not held against it.
    fn answer_blocked(
        self,
        client: &Position<'a>,
        server: Option<&Position<'a>>,
        request: Course<'a>,
    ) -> Vec<Path<'a>> {
        let request = request.ending_at(server, Way::Request);
        let back = server.map(|server| Entry::Subnet(server.subnet));
        self.answer(client, server, &request.trusting_references(), back)
    }

    /// Up to a NAT gateway, and on from there with its address.
    fn translate(
        self,
        client: &Position<'a>,
        goal: Goal<'a, '_>,
        mut request: Course<'a>,
        gateway: &'a Gateway,
    ) -> Vec<Path<'a>> {
        let GatewayKind::Nat { interface, is_public } = &gateway.kind else { return Vec::new() };
        let nat = self.network.interfaces.get(interface).and_then(|it| Position::of(self.network, it, None));
        // The usual default route is no way to a private address, and it is that table which lacks a route.
        let is_astray = *is_public && request.flows.values(Field::Server).is_disjoint(&PUBLIC);
        let mut paths = Vec::new();
        if let Some(nat) = nat.filter(|_| self.nats < MOST_NATS) {
            let onward = Self { nats: self.nats + 1, disguise: None, ..self };
            for first in self.answer(client, Some(&nat), &request, Some(Entry::Subnet(nat.subnet))) {
                let servers = first.flows.with(Field::ClientPort, self.client_ports);
                let seconds = onward.send(&nat, goal, servers.with(Field::Client, &(&nat.addresses & &*V4)));
                let seconds = seconds.iter().filter(|second| !is_astray || second.gaps() == 0);
                paths.extend(seconds.map(|second| first.then(second, &[Field::Server, Field::Port])));
            }
        }
        if !paths.is_empty() {
            return paths;
        }
        request.blame_last_route();
        self.answer_blocked(client, goal.position(), request)
    }
}

fn departure<'a>(client: &Position<'a>, peer: Option<&Position<'a>>) -> Vec<Stop<'a>> {
    let here = Stop::Hop(Hop::of_request(client.component(), Some(client.subnet), Event::Passes));
    [here].into_iter().chain(groups(client, Direction::Outbound, peer)).collect()
}

pub fn arrival<'a>(server: &Position<'a>, peer: Option<&Position<'a>>) -> Vec<Stop<'a>> {
    let here = Stop::Hop(Hop::of_request(server.component(), Some(server.subnet), Event::Passes));
    groups(server, Direction::Inbound, peer).into_iter().chain([here]).collect()
}

fn groups<'a>(position: &Position<'a>, direction: Direction, peer: Option<&Position<'a>>) -> Option<Stop<'a>> {
    Some(Stop::Groups { interface: position.interface?, direction, peer: peer.and_then(|peer| peer.interface) })
}
