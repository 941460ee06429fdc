//! Load balancers and endpoints, which take a connection and make another.

use std::collections::HashMap;

use mocklord_core::network::{Balancer, Forwarding, Host, Role, Target};

use crate::Ports;
use crate::addresses::V4;
use crate::analysis::{Analysis, Connection, Question};
use crate::ends::End;
use crate::flows::{Field, Flows, Set};
use crate::path::{Event, Hop, Obstacle, Path, Verdict};
use crate::{filter, legs};

/// One target of one listener.
#[derive(Debug)]
pub struct Backend<'a> {
    pub balancer: &'a Host,
    pub forwarding: &'a Forwarding,
    pub target: &'a Target,
    pub end: End<'a>,
}

#[derive(Default)]
pub struct Relays<'a> {
    backends: Vec<Backend<'a>>,
    /// The indexes of the backends at each interface.
    at_interface: HashMap<&'a str, Vec<usize>>,
    /// By the ARN of the load balancer behind them.
    endpoints: HashMap<&'a str, Vec<&'a Host>>,
}

impl<'a> Relays<'a> {
    pub fn new(analysis: &Analysis<'a>) -> Self {
        let mut relays = Self::default();
        let targets = analysis.targets();
        for host in &analysis.network.hosts {
            match &host.role {
                Role::Endpoint(arns) => arns.iter().for_each(|arn| relays.endpoints.entry(arn).or_default().push(host)),
                Role::Balancer(Balancer { forwardings, .. }) => {
                    for forwarding in forwardings {
                        for target in &forwarding.targets {
                            let ends = targets.named(&target.name, &host.component.scope);
                            ends.into_iter()
                                .for_each(|end| relays.add(Backend { balancer: host, forwarding, target, end }));
                        }
                    }
                }
                _ => {}
            }
        }
        relays
    }

    fn add(&mut self, backend: Backend<'a>) {
        for position in backend.end.positions() {
            self.at_interface.entry(&position.component().id).or_default().push(self.backends.len());
        }
        self.backends.push(backend);
    }

    pub fn backends_at(&self, end: &End<'a>) -> impl Iterator<Item = &Backend<'a>> {
        let indexes = end.positions().iter().filter_map(|position| self.at_interface.get(&*position.component().id));
        indexes.flatten().map(|&index| &self.backends[index])
    }
}

impl<'a> Analysis<'a> {
    pub fn backends(&self) -> &[Backend<'a>] {
        &self.relays.backends
    }

    /// Whether a load balancer's own connections get to a target on these ports, as its health checks have to.
    pub fn reach_backend(&self, backend: &Backend<'a>, ports: Ports) -> Connection<'a> {
        let question = Question::new(Some(ports));
        let nodes = self.ends_of_host(backend.balancer);
        let from_node = |node: &End<'a>| self.forward(node, backend, &question, None);
        Connection::among(nodes.iter().filter(|node| self.serves(node, backend)).flat_map(from_node).collect())
    }

    /// The paths through each load balancer of which the server is a target, and each endpoint that leads to it.
    pub(crate) fn relayed(&self, from: &End<'a>, to: &End<'a>, question: &Question) -> Vec<Path<'a>> {
        let mut paths = Vec::new();
        for backend in self.relays.backends_at(to) {
            let ports = question.ports().and(&backend.target.traffic.iter().collect());
            if ports.is_empty() || backend.end.addresses().is_disjoint(&to.addresses()) {
                continue;
            }
            if from.component() == Some(&backend.balancer.component) {
                continue;
            }
            for node in self.ends_of_host(backend.balancer).iter().filter(|node| self.serves(node, backend)) {
                // Only a network load balancer stands before another, and only endpoints before that.
                let listened = question.on(backend.forwarding.accepts.iter().collect());
                let firsts = match to.host() {
                    Some(Host { role: Role::Balancer(_), .. }) => {
                        [self.direct(from, node, &listened, None), self.by_endpoints(from, node, &listened)].concat()
                    }
                    _ => self.paths(from, node, &listened),
                };
                for first in Connection::among(firsts).paths {
                    paths.extend(self.through_balancer(first, node, backend, &question.on(ports.clone())));
                }
            }
        }
        paths.extend(self.by_endpoints(from, to, question));
        paths
    }

    fn by_endpoints(&self, from: &End<'a>, to: &End<'a>, question: &Question) -> Vec<Path<'a>> {
        let mut paths = Vec::new();
        if let Some(host @ Host { role: Role::Balancer(balancer), .. }) = to.host() {
            let heard = question.ports().and(&host.accepts.iter().collect());
            let endpoints = self.relays.endpoints.get(&*host.component.arn()).filter(|_| !heard.is_empty());
            for endpoint in endpoints.into_iter().flatten().flat_map(|endpoint| self.ends_of_host(endpoint)) {
                let firsts = Connection::among(self.direct(from, &endpoint, &question.on(heard.clone()), None)).paths;
                paths.extend(firsts.into_iter().map(|first| self.through_endpoint(first, to, balancer)));
            }
        }
        paths
    }

    fn through_balancer(
        &self,
        first: Path<'a>,
        node: &End<'a>,
        backend: &Backend<'a>,
        question: &Question,
    ) -> Vec<Path<'a>> {
        let at_target =
            |flows: &Flows| flows.with(Field::Server, &backend.end.addresses()).with(Field::Port, &question.ports().0);
        if !first.is_followed_to_its_end() {
            return vec![Path { flows: at_target(&first.flows), ..first }];
        }
        let clients = Some(first.seen_clients() & &*V4).filter(|it| backend.forwarding.keeps_client && !it.is_empty());
        let shared: &[Field] = if clients.is_some() && first.seen_as.is_none() { &[Field::Client] } else { &[] };
        let join = |second: &Path<'a>| {
            let path = first.then(second, shared);
            Path { flows: at_target(&path.flows).with(Field::Port, &second.ports().0), ..path }
        };
        let seconds = self.forward(node, backend, question, clients.as_ref());
        seconds.iter().map(join).filter(|path| !path.flows.is_empty()).collect()
    }

    /// From a node of a load balancer to a target.
    fn forward(
        &self,
        node: &End<'a>,
        backend: &Backend<'a>,
        question: &Question,
        clients: Option<&Set>,
    ) -> Vec<Path<'a>> {
        let mut paths = self.direct(node, &backend.end, question, clients);
        for path in &mut paths {
            let event = match self.zone_of_target(backend) {
                Some(zone) if !self.has_node_in(backend.balancer, zone) => {
                    Event::Blocks(Obstacle::NoNodeInZone, path.flows.clone())
                }
                _ => Event::Forwards(backend.forwarding),
            };
            if let Some(own) = path.hops.first_mut().filter(|hop| hop.verdict() == Verdict::Open) {
                own.event = event;
            }
        }
        paths
    }

    /// The load balancer never learns the client's address, but its security groups do.
    fn through_endpoint(&self, first: Path<'a>, node: &End<'a>, balancer: &Balancer) -> Path<'a> {
        let (Some(position), Some(component), true) =
            (node.positions().first(), node.component(), first.is_followed_to_its_end())
        else {
            return first;
        };
        let mut stops = legs::arrival(position, None);
        stops.retain(|stop| balancer.filters_endpoints || !matches!(stop, filter::Stop::Groups { .. }));
        stops.push(filter::Stop::Hop(Hop::of_request(component, Some(position.subnet), Event::Passes)));
        let second = filter::pass(self.network, &stops, &first.flows.with(Field::Client, &first.seen_clients()));
        Path { seen_as: Some(Set::new()), ..first.then(&second, &[Field::Port]) }
    }

    /// Whether a node sends to a target. All do, in vain, if none is in the target's zone.
    fn serves(&self, node: &End, backend: &Backend<'a>) -> bool {
        let zone = self.zone_of_target(backend).filter(|zone| self.has_node_in(backend.balancer, zone));
        backend.forwarding.crosses_zones
            || zone.is_none_or(|zone| node.positions().iter().any(|it| it.subnet.zone == zone))
    }

    /// A target outside the load balancer's VPC belongs to no zone.
    fn zone_of_target(&self, backend: &Backend<'a>) -> Option<&'a str> {
        let subnet = backend.end.positions().first()?.subnet;
        let is_near = self.positions_of(backend.balancer).any(|node| node.subnet.vpc == subnet.vpc);
        is_near.then_some(&subnet.zone)
    }

    fn has_node_in(&self, balancer: &'a Host, zone: &str) -> bool {
        self.positions_of(balancer).any(|node| node.subnet.zone == zone)
    }
}
