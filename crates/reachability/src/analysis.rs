//! Asks whether one end can connect to another.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::RangeInclusive;

use mocklord_core::network::{Component, Host, Interface, Network, Role};

use crate::Ports;
use crate::addresses::{self, V4};
use crate::ends::{End, Exit, Inside, Outside, Position};
use crate::flows::{Field, Flows, Set};
use crate::legs::Legs;
use crate::path::{Doubt, Event, Hop, Obstacle, Path, Verdict};
use crate::relays::Relays;
use crate::router::Goal;

#[derive(Debug, Clone)]
pub struct Question {
    /// The server's. None stands for any.
    pub ports: Option<Ports>,
    /// One of these is enough.
    pub client_ports: RangeInclusive<u16>,
    /// Whether paths through load balancers and endpoint services are left out.
    pub is_direct: bool,
}

impl Question {
    /// The client's ports are those that Linux and Windows pick from. With all above 1023, an ACL that lets out a
    /// server's own port in place of these would seem to let replies through.
    pub fn new(ports: Option<Ports>) -> Self {
        Self { ports, client_ports: 32768..=u16::MAX, is_direct: false }
    }

    pub(crate) fn on(&self, ports: Ports) -> Self {
        Self { ports: Some(ports), ..self.clone() }
    }

    pub(crate) fn ports(&self) -> Ports {
        self.ports.clone().unwrap_or_else(Ports::all)
    }

    pub(crate) fn client_ports(&self) -> Set {
        Set::from_iter([u128::from(*self.client_ports.start())..=u128::from(*self.client_ports.end())])
    }
}

#[derive(Debug)]
pub struct Connection<'a> {
    pub verdict: Verdict,
    /// All that have that verdict. The shortest comes first, or else the one that is nearest to being open.
    pub paths: Vec<Path<'a>>,
}

impl<'a> Connection<'a> {
    pub(crate) fn among(mut paths: Vec<Path<'a>>) -> Self {
        let verdict = paths.iter().map(Path::verdict).min().unwrap_or(Verdict::Unknown);
        paths.retain(|path| path.verdict() == verdict);
        paths.sort_by_cached_key(|path| {
            let addresses = path.flows.values(Field::Client) | path.flows.values(Field::Server);
            let breadth = (addresses::share_of_internet(&(addresses & &*V4)) * 1e6) as u32;
            (path.gaps(), path.obstacles().count(), Reverse(breadth), path.hops.len())
        });
        Self { verdict, paths }
    }

    /// Those that the verdict is about.
    pub fn ports(&self) -> Ports {
        let count = if self.verdict == Verdict::Blocked { 1 } else { self.paths.len() };
        self.paths.iter().take(count).map(Path::ports).collect()
    }
}

pub struct Analysis<'a> {
    pub(crate) network: &'a Network,
    /// By the ID of each of its interfaces.
    pub(crate) host_of: HashMap<&'a str, &'a Host>,
    pub(crate) hosts_by_id: HashMap<&'a str, Vec<&'a Host>>,
    pub(crate) relays: Relays<'a>,
}

impl<'a> Analysis<'a> {
    pub fn new(network: &'a Network) -> Self {
        let mut analysis =
            Self { network, host_of: HashMap::new(), hosts_by_id: HashMap::new(), relays: Relays::default() };
        for host in &network.hosts {
            analysis.host_of.extend(host.interfaces.iter().map(|id| (&**id, host)));
            analysis.hosts_by_id.entry(&host.component.id).or_default().push(host);
        }
        analysis.relays = Relays::new(&analysis);
        analysis
    }

    /// The host that an interface belongs to, or else the interface.
    pub fn owner_of<'b>(&'b self, interface: &'b Interface) -> &'b Component {
        self.host_of.get(&*interface.component.id).map_or(&interface.component, |host| &host.component)
    }

    /// It is open if any of the flows gets through and is answered.
    pub fn connect(&self, from: &End<'a>, to: &End<'a>, question: &Question) -> Connection<'a> {
        Connection::among(self.paths(from, to, question))
    }

    /// The best answer for any of these clients with its server.
    pub fn connect_any(&self, pairs: &[(&End<'a>, &End<'a>)], question: &Question) -> Connection<'a> {
        Connection::among(pairs.iter().flat_map(|(from, to)| self.paths(from, to, question)).collect())
    }

    /// Like [`connect`](Self::connect), but for every port that is named and every address of an outside block. Unless
    /// all are open, the answer is about some that are not.
    pub fn connect_all(&self, from: &End<'a>, to: &End<'a>, question: &Question) -> Connection<'a> {
        let connection = self.connect(from, to, question);
        if connection.verdict != Verdict::Open {
            return connection;
        }
        let is_block = |end: &End| matches!(end, End::Outside(Outside { exit: Exit::Any, .. }));
        let needed =
            [(Field::Client, is_block(from)), (Field::Server, is_block(to)), (Field::Port, question.ports.is_some())];
        let fields: Vec<Field> =
            needed.into_iter().filter(|(_, is_needed)| *is_needed).map(|(field, _)| field).collect();
        let mut missing = self.flows(from, to, question, &question.ports());
        for path in &connection.paths {
            missing.take_like(&path.flows, &fields);
        }
        let Some(missing) = missing.first_product() else { return connection };
        let narrowed = |end: &End<'a>, field| {
            if is_block(end) { end.clone().narrowed(&missing.values(field)) } else { end.clone() }
        };
        self.connect(
            &narrowed(from, Field::Client),
            &narrowed(to, Field::Server),
            &question.on(Ports(missing.values(Field::Port))),
        )
    }

    pub(crate) fn paths(&self, from: &End<'a>, to: &End<'a>, question: &Question) -> Vec<Path<'a>> {
        let mut paths = self.direct(from, to, question, None);
        if !question.is_direct {
            paths.extend(self.relayed(from, to, question));
        }
        paths
    }

    /// `disguise` is what the packets carry in place of the client's address.
    pub(crate) fn direct(
        &self,
        from: &End<'a>,
        to: &End<'a>,
        question: &Question,
        disguise: Option<&Set>,
    ) -> Vec<Path<'a>> {
        let asked = question.ports();
        let heard = to.host().map_or(asked.clone(), |host| asked.and(&host.accepts.iter().collect()));
        let is_heard = !heard.is_empty();
        let ports = if is_heard { heard } else { asked };
        let client_ports = question.client_ports();
        let legs = Legs::new(self.network, &client_ports).disguised(disguise);
        let flows = self.flows(from, to, question, &ports);
        let of = |position: &Position, field| flows.clone().take(&[(field, position.addresses.clone())]);
        let mut paths = Vec::new();
        match (from, to) {
            (End::Inside(clients), End::Inside(servers)) => {
                for client in &clients.positions {
                    for server in &servers.positions {
                        let flows = of(client, Field::Client).take(&[(Field::Server, server.addresses.clone())]);
                        let private = legs.send(client, Goal::Position(server), flows);
                        let public =
                            if disguise.is_none() { legs.round_trip(client, server, &ports.0) } else { Vec::new() };
                        paths.extend(choose(private, public, clients, servers));
                    }
                }
            }
            (End::Inside(clients), End::Outside(outside)) => {
                for client in &clients.positions {
                    paths.extend(legs.send(client, Goal::Outside(outside.exit), of(client, Field::Client)));
                }
            }
            (End::Outside(outside), End::Inside(servers)) => {
                for server in &servers.positions {
                    paths.extend(legs.receive(outside.exit, server, of(server, Field::Server)));
                }
            }
            (End::Outside(_), End::Outside(_)) => {}
        }
        paths.retain(|path| !path.flows.is_empty());
        if paths.is_empty() {
            paths.extend(self.without_common_family(from, to, &ports));
        }
        for path in &mut paths {
            path.hops.splice(..0, host_hop(from, true, &path.flows));
            if path.is_followed_to_its_end() {
                let arrived = path.hops.iter().take_while(|hop| hop.way == crate::Way::Request).count();
                path.hops.splice(arrived..arrived, host_hop(to, is_heard, &path.flows));
            }
        }
        paths
    }

    fn flows(&self, from: &End<'a>, to: &End<'a>, question: &Question, ports: &Ports) -> Flows {
        let clients = from.addresses_for(to, self.network);
        let servers = to.addresses_for(from, self.network);
        Flows::new(&clients, &servers, &question.client_ports(), &ports.0)
    }

    /// A NAT gateway may join the families, for a client that has a route to one for IPv6.
    fn without_common_family(&self, from: &End<'a>, to: &End<'a>, ports: &Ports) -> Option<Path<'a>> {
        let network = self.network;
        let component = to.component().or(from.component())?;
        let everywhere = !Set::new();
        let flows = Flows::new(&everywhere, &everywhere, &everywhere, &ports.0);
        let tables = from.positions().iter().filter_map(|Position { subnet, .. }| {
            network.route_tables.get(network.table_of.get(&subnet.component.id).or(network.table_of.get(&subnet.vpc))?)
        });
        let translates = tables.flat_map(|table| &table.routes).any(|route| route.block.to_string() == "64:ff9b::/96");
        let event = if translates {
            Event::Unknown(Doubt::Nat64)
        } else {
            Event::Blocks(Obstacle::NoCommonFamily, flows.clone())
        };
        Some(Path { hops: vec![Hop::of_request(component, None, event)], flows, seen_as: None })
    }
}

/// The name of a load balancer that faces the internet leads to its public addresses. Others are tried only as a last
/// resort, so what blocks them is of no interest.
fn choose<'a>(mut private: Vec<Path<'a>>, public: Vec<Path<'a>>, clients: &Inside, servers: &Inside) -> Vec<Path<'a>> {
    let is_balancer = |inside: &Inside| inside.host.is_some_and(|host| matches!(host.role, Role::Balancer(_)));
    if is_balancer(clients) {
        return private;
    }
    if is_balancer(servers) && servers.host.is_some_and(|host| !host.is_internal) && !public.is_empty() {
        return public;
    }
    private.extend(public.into_iter().filter(|path| path.verdict() != Verdict::Blocked));
    private
}

fn host_hop<'a>(end: &End<'a>, is_heard: bool, flows: &Flows) -> Option<Hop<'a>> {
    let host = end.host()?;
    let event = match (host.is_running, is_heard) {
        (false, _) => Event::Blocks(Obstacle::NotRunning, flows.clone()),
        (true, false) => Event::Blocks(Obstacle::NotListening, flows.clone()),
        (true, true) => Event::Passes,
    };
    Some(Hop::of_request(&host.component, end.positions().first().map(|position| position.subnet), event))
}
