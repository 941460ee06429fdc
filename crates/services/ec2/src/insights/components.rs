//! Hops in the Reachability Analyzer's shapes.

use std::ops::RangeInclusive;

use ipnet::IpNet;
use mocklord_core::network::{AclEntry, Component, Direction, GroupRule, Network, Origin, Peer, Route, Traffic};
use mocklord_reachability::{Event, Hop, Obstacle, Path, Way};

use crate::prelude::*;

pub struct Describer<'a> {
    pub network: &'a Network,
}

impl Describer<'_> {
    /// Whether packets pass the resource with this ARN.
    pub fn is_on(&self, path: &Path, arn: &str) -> bool {
        let places = |hop: &Hop<'_>| {
            [Some(hop.component), hop.subnet.map(|it| &it.component), self.vpc(hop)]
                .into_iter()
                .flatten()
                .any(|it| it.has_arn(arn))
        };
        path.hops.iter().any(places)
    }

    pub fn forward(&self, path: &Path) -> Vec<api::PathComponent> {
        let hops: Vec<&Hop> = path.hops.iter().filter(|hop| hop.way == Way::Request).collect();
        self.sequence(hops, header(path))
    }

    /// A reply's hops leave out the two ends, which are those of the request.
    pub fn back(&self, path: &Path) -> Vec<api::PathComponent> {
        let on = |way| path.hops.iter().filter(move |hop| hop.way == way);
        let is_end = |hop: &&Hop| hop.subnet.is_some() && matches!(hop.event, Event::Passes);
        let mut source: Vec<&Hop> = on(Way::Request).take_while(is_end).collect();
        source.reverse();
        let destination = on(Way::Request).rev().take_while(is_end);
        let request = header(path);
        let reply = api::AnalysisPacketHeader {
            source_addresses: request.destination_addresses,
            source_port_ranges: request.destination_port_ranges,
            destination_addresses: request.source_addresses,
            destination_port_ranges: request.source_port_ranges,
            protocol: request.protocol,
        };
        self.sequence(destination.chain(on(Way::Reply)).chain(source).collect(), reply)
    }

    fn sequence(&self, mut hops: Vec<&Hop>, header: api::AnalysisPacketHeader) -> Vec<api::PathComponent> {
        hops.dedup_by(|next, last| next.component == last.component && matches!(next.event, Event::Passes));
        let mut components: Vec<_> = (1..).zip(hops).map(|(number, hop)| self.component(number, hop)).collect();
        if let [first, .., last] = &mut components[..] {
            first.outbound_header = Some(header.clone());
            last.inbound_header = Some(header);
        }
        components
    }

    fn component(&self, number: i32, hop: &Hop) -> api::PathComponent {
        let mut described = api::PathComponent {
            sequence_number: Some(number),
            component: Some(shown(hop.component)),
            ..Default::default()
        };
        match hop.event {
            Event::GroupRule(rule) => described.security_group_rule = Some(group_rule(rule)),
            Event::AclEntry(entry) => described.acl_rule = Some(acl_rule(entry)),
            Event::Route(route) if is_transit(hop) => {
                described.transit_gateway_route_table_route = Some(transit_route(route));
            }
            Event::Route(route) => described.route_table_route = Some(vpc_route(route)),
            Event::Forwards(forwarding) => described.elastic_load_balancer_listener = Some(shown(&forwarding.listener)),
            _ => {
                described.attached_to = self.host_at(hop.component).map(shown);
                described.subnet = hop.subnet.map(|subnet| shown(&subnet.component));
                described.vpc = self.vpc(hop).map(shown);
            }
        }
        described
    }

    pub fn explanation(&self, hop: &Hop) -> api::Explanation {
        let component = Some(shown(hop.component));
        let mut explanation = api::Explanation {
            explanation_code: hop.code().map(str::to_owned),
            component_account: text(hop.component.scope.account),
            component_region: text(&hop.component.scope.region),
            subnet: hop.subnet.map(|subnet| shown(&subnet.component)),
            vpc: self.vpc(hop).map(shown),
            ..Default::default()
        };
        let member = match hop.component.kind.type_name() {
            "internet-gateway" => &mut explanation.internet_gateway,
            "network-acl" => &mut explanation.acl,
            "network-interface" => &mut explanation.network_interface,
            "route-table" => &mut explanation.route_table,
            "security-group" => &mut explanation.security_group,
            "transit-gateway-attachment" => &mut explanation.transit_gateway_attachment,
            "transit-gateway-route-table" => &mut explanation.transit_gateway_route_table,
            "vpc" => &mut explanation.vpc,
            "vpc-peering-connection" => &mut explanation.vpc_peering_connection,
            _ => &mut explanation.component,
        };
        *member = component;
        if let Event::Blocks(obstacle, _) = hop.event {
            self.add_obstacle(&mut explanation, hop, obstacle);
        }
        explanation
    }

    fn add_obstacle(&self, explanation: &mut api::Explanation, hop: &Hop, obstacle: Obstacle) {
        match obstacle {
            Obstacle::NoGroupRule(direction, interface) => {
                let groups = interface.groups.iter().filter_map(|id| self.network.groups.get(id));
                let subnet = self.network.subnets.get(&interface.subnet);
                explanation.direction = word(direction);
                explanation.security_groups = groups.map(shown).collect();
                explanation.network_interface = Some(shown(&interface.component));
                explanation.subnet = subnet.map(|subnet| shown(&subnet.component));
                explanation.vpc = subnet.and_then(|it| self.network.vpcs.get(&it.vpc)).map(|it| shown(&it.component));
            }
            Obstacle::Acl(direction, entry) => {
                explanation.direction = word(direction);
                explanation.acl_rule = entry.map(acl_rule);
            }
            Obstacle::Blackhole(route) | Obstacle::WrongRoute(route) if is_transit(hop) => {
                explanation.transit_gateway_route_table_route = Some(transit_route(route));
            }
            Obstacle::Blackhole(route) | Obstacle::WrongRoute(route) => {
                explanation.route_table_route = Some(vpc_route(route));
            }
            Obstacle::NoPublicAddress(direction) => explanation.direction = word(direction),
            Obstacle::NotRunning => explanation.state = text("stopped"),
            _ => {}
        }
    }

    fn vpc(&self, hop: &Hop) -> Option<&Component> {
        Some(&self.network.vpcs.get(&hop.subnet?.vpc)?.component)
    }

    fn host_at(&self, interface: &Component) -> Option<&Component> {
        self.network.hosts.iter().find(|host| host.interfaces.contains(&interface.id)).map(|host| &host.component)
    }
}

fn is_transit(hop: &Hop) -> bool {
    hop.component.kind.type_name() == "transit-gateway-route-table"
}

fn shown(component: &Component) -> api::AnalysisComponent {
    let name = component.tags.get("Name").map(str::to_owned);
    api::AnalysisComponent { id: text(&component.id), arn: Some(component.arn()), name }
}

fn word(direction: Direction) -> Option<String> {
    text(if direction == Direction::Inbound { "ingress" } else { "egress" })
}

fn port_range(ports: RangeInclusive<u16>) -> api::PortRange {
    api::PortRange { from: Some((*ports.start()).into()), to: Some((*ports.end()).into()) }
}

fn header(path: &Path) -> api::AnalysisPacketHeader {
    let texts = |blocks: Vec<IpNet>| blocks.iter().map(IpNet::to_string).collect();
    let ports = path.ports();
    let protocol = ports.ranges().next().map(|(protocol, _)| protocol.as_str());
    api::AnalysisPacketHeader {
        source_addresses: texts(path.clients()),
        source_port_ranges: path.client_ports().map(port_range).collect(),
        destination_addresses: texts(path.servers()),
        destination_port_ranges: ports.ranges().map(|(_, ports)| port_range(ports)).collect(),
        protocol: text(if protocol == Some("udp") { "17" } else { "6" }),
    }
}

/// Only a rule for TCP, for UDP or for everything can match.
fn protocol_and_ports(traffic: &Traffic) -> (Option<String>, Option<api::PortRange>) {
    match traffic {
        Traffic::Tcp(ports) => (text("tcp"), Some(port_range(ports.clone()))),
        Traffic::Udp(ports) => (text("udp"), Some(port_range(ports.clone()))),
        _ => (text("all"), None),
    }
}

fn group_rule(rule: &GroupRule) -> api::AnalysisSecurityGroupRule {
    let (protocol, port_range) = protocol_and_ports(&rule.traffic);
    let mut shown =
        api::AnalysisSecurityGroupRule { direction: word(rule.direction), protocol, port_range, ..Default::default() };
    match &rule.peer {
        Peer::Block(block) => shown.cidr = text(block),
        Peer::Group(id) => shown.security_group_id = text(id),
        Peer::PrefixList(id, _) => shown.prefix_list_id = text(id),
    }
    shown
}

fn acl_rule(entry: &AclEntry) -> api::AnalysisAclRule {
    let (protocol, port_range) = protocol_and_ports(&entry.traffic);
    api::AnalysisAclRule {
        cidr: text(entry.block),
        egress: Some(entry.direction == Direction::Outbound),
        port_range,
        protocol,
        rule_action: text(if entry.allows { "allow" } else { "deny" }),
        rule_number: Some(entry.number),
    }
}

fn state(route: &Route) -> Option<String> {
    text(if route.is_blackhole { "blackhole" } else { "active" })
}

fn prefix_list(route: &Route) -> Option<String> {
    if let Origin::PrefixList(id) = &route.origin { text(id) } else { None }
}

fn vpc_route(route: &Route) -> api::AnalysisRouteTableRoute {
    let target = route.target.as_deref().unwrap_or("local");
    let origin = match route.origin {
        Origin::Propagated => "enablevgwroutepropagation",
        _ if route.target.is_none() => "createroutetable",
        _ => "createroute",
    };
    let mut shown = api::AnalysisRouteTableRoute {
        destination_cidr: text(route.block),
        destination_prefix_list_id: prefix_list(route),
        origin: text(origin),
        state: state(route),
        ..Default::default()
    };
    let member = match target.split('-').next() {
        Some("cagw") => &mut shown.carrier_gateway_id,
        Some("eigw") => &mut shown.egress_only_internet_gateway_id,
        Some("eni") => &mut shown.network_interface_id,
        Some("nat") => &mut shown.nat_gateway_id,
        Some("pcx") => &mut shown.vpc_peering_connection_id,
        Some("tgw") => &mut shown.transit_gateway_id,
        _ => &mut shown.gateway_id,
    };
    *member = text(target);
    shown
}

fn transit_route(route: &Route) -> api::TransitGatewayRouteTableRoute {
    api::TransitGatewayRouteTableRoute {
        attachment_id: route.target.as_ref().and_then(text),
        destination_cidr: text(route.block),
        prefix_list_id: prefix_list(route),
        route_origin: text(if route.origin == Origin::Propagated { "propagated" } else { "static" }),
        state: state(route),
        ..Default::default()
    }
}
