//! What happens at a hop, in words that follow the component's name, and as the Reachability Analyzer's code.

use mocklord_core::network::{AclEntry, Direction, GroupRule, Origin, Peer, Route, Traffic};

use crate::flows::{Field, Flows, Set, Way};
use crate::path::{Doubt, Event, Hop, Obstacle};
use crate::{Ports, addresses, exposure};

/// How many blocks a sentence lists.
const BLOCKS_SHOWN: usize = 3;

impl Hop<'_> {
    /// Empty where packets merely pass.
    pub fn text(&self) -> String {
        match &self.event {
            Event::Passes => String::new(),
            Event::GroupRule(rule) => group_rule(rule),
            Event::AclEntry(entry) => format!("rule {} allows {}", entry.number, acl_entry(entry)),
            Event::Route(route) => format!("routes {}", self::route(route)),
            Event::Forwards(forwarding) => {
                let group = forwarding.group.names().last().unwrap_or(&forwarding.group.id);
                format!("forwards {} to the target group {group}", forwarding.accepts.iter().collect::<Ports>())
            }
            Event::Unknown(Doubt::Appliance) => "is an appliance, and what it does with packets is not known".into(),
            Event::Unknown(Doubt::OtherNetwork) => "leads to a network outside AWS, which is not known".into(),
            Event::Unknown(Doubt::LearnedRoutes) => "learns routes from outside AWS, which are not known".into(),
            Event::Unknown(Doubt::Nat64) => "may be reached through NAT64, which is not followed".into(),
            Event::Blocks(obstacle, flows) => self.obstacle(*obstacle, flows),
        }
    }

    fn obstacle(&self, obstacle: Obstacle, flows: &Flows) -> String {
        let ports = Ports(flows.values(Field::Port));
        let destination = blocks(&flows.values(self.way.destination()));
        let peer =
            |direction| format!("{} {}", preposition(direction), blocks(&flows.values(self.way.peer(direction))));
        let back = if self.way == Way::Reply { "back " } else { "" };
        match obstacle {
            Obstacle::NotRunning => "is not running".into(),
            Obstacle::NotListening => format!("does not listen on {ports}"),
            Obstacle::NoCommonFamily => "has no address in the other end's family".into(),
            Obstacle::NoGroupRule(direction, interface) => {
                let others = interface.groups.iter().skip(1).map(|id| format!(", nor has {id}")).collect::<String>();
                format!("has no {} rule for {ports} {}{others}", adjective(direction), peer(direction))
            }
            Obstacle::Acl(direction, entry) => {
                let packets = match self.way {
                    Way::Request => format!("{ports} {}", peer(direction)),
                    Way::Reply => format!("the replies {}{}", peer(direction), reply_ports(flows)),
                };
                match entry {
                    Some(entry) => format!("denies {packets}, by its {} rule {}", adjective(direction), entry.number),
                    None => format!("has no {} rule for {packets}", adjective(direction)),
                }
            }
            Obstacle::NoRoute => format!("has no route {back}to {destination}"),
            Obstacle::Blackhole(route) => {
                format!("has a blackhole for {}, on the way {back}to {destination}", route.block)
            }
            Obstacle::WrongRoute(route) => {
                format!("has no route {back}to {destination}: it routes {}", self::route(route))
            }
            Obstacle::Loop => format!("sends the packets for {destination} round in a circle"),
            Obstacle::NoInternetGateway => "has no internet gateway".into(),
            Obstacle::NoPublicAddress(_) => "has no public address".into(),
            Obstacle::PublicAccessBlocked => "is closed by Block Public Access".into(),
            Obstacle::NotTransitive => format!("joins only its own two VPCs, and is no way {back}to {destination}"),
            Obstacle::NoTransitTable => "is associated with no route table".into(),
            Obstacle::NoSubnetInZone => "has no subnet in the zone that the packets come from".into(),
            Obstacle::NoNodeInZone => "has no subnet in the target's zone".into(),
        }
    }

    /// Unless packets pass.
    pub fn code(&self) -> Option<&'static str> {
        let obstacle = match &self.event {
            Event::Blocks(obstacle, _) => obstacle,
            Event::Unknown(_) => return Some("UNKNOWN_DESTINATION"),
            _ => return None,
        };
        let is_transit = self.component.kind.type_name().starts_with("transit-gateway");
        let is_balancer = self.component.kind.type_name() == "loadbalancer";
        Some(match obstacle {
            Obstacle::NotRunning => "BAD_STATE",
            Obstacle::NotListening if is_balancer => "ELBV2_LISTENERS_MISMATCH",
            Obstacle::NotListening => "PROTOCOL_RESTRICTION",
            Obstacle::NoCommonFamily => "ENI_ADDRESS_RESTRICTION",
            Obstacle::NoGroupRule(..) => "ENI_SG_RULES_MISMATCH",
            Obstacle::Acl(..) => "SUBNET_ACL_RESTRICTION",
            Obstacle::NoRoute if is_transit => "TGW_RTB_NO_ROUTE_TO_TGW_ATTACHMENT",
            Obstacle::Blackhole(_) if is_transit => "TGW_RTB_BAD_STATE_ROUTE",
            Obstacle::WrongRoute(_) if is_transit => "TGW_RTB_CANNOT_ROUTE",
            Obstacle::NoRoute | Obstacle::WrongRoute(_) | Obstacle::NoInternetGateway => "NO_ROUTE_TO_DESTINATION",
            Obstacle::Blackhole(_) => "BAD_STATE_ROUTE",
            Obstacle::Loop => "NO_POSSIBLE_DESTINATION",
            Obstacle::NoPublicAddress(Direction::Inbound) => "IGW_PRIVATE_IP_ASSOCIATION_FOR_INGRESS",
            Obstacle::NoPublicAddress(Direction::Outbound) => "IGW_PUBLIC_IP_ASSOCIATION_FOR_EGRESS",
            Obstacle::PublicAccessBlocked => "VPC_BLOCK_PUBLIC_ACCESS_ENABLED",
            Obstacle::NotTransitive => "PCX_REQUIRES_ADDRESS_IN_VPC_CIDR",
            Obstacle::NoTransitTable => "TGW_ATTACH_MISSING_TGW_RTB_ASSOCIATION",
            Obstacle::NoSubnetInZone => "TGW_ROUTE_AZ_RESTRICTION",
            Obstacle::NoNodeInZone => "ELB_INSTALLED_AZ_RESTRICTION",
        })
    }
}

fn group_rule(rule: &GroupRule) -> String {
    let peer = match &rule.peer {
        Peer::Block(block) => block.to_string(),
        Peer::PrefixList(id, _) | Peer::Group(id) => id.to_string(),
    };
    format!("allows {} {} {peer}", traffic(&rule.traffic), preposition(rule.direction))
}

fn acl_entry(entry: &AclEntry) -> String {
    format!("{} {} {}", traffic(&entry.traffic), preposition(entry.direction), entry.block)
}

fn route(route: &Route) -> String {
    let list = if let Origin::PrefixList(id) = &route.origin { format!(" of {id}") } else { String::new() };
    let target = route.target.as_ref().map_or("within the VPC".into(), |target| format!("to {target}"));
    format!("{}{list} {target}", route.block)
}

fn traffic(traffic: &Traffic) -> String {
    if *traffic == Traffic::All { "everything".into() } else { Ports::from_iter([traffic]).to_string() }
}

fn reply_ports(flows: &Flows) -> String {
    let ports = flows.values(Field::ClientPort);
    ports.first().zip(ports.last()).map(|(first, last)| format!(" on ports {first}-{last}")).unwrap_or_default()
}

fn blocks(set: &Set) -> String {
    if addresses::share_of_internet(set) > 0.5 && set.is_subset(&addresses::PUBLIC) {
        return "the internet".into();
    }
    let (blocks, _) = exposure::summary(set, set);
    let shown: Vec<String> = blocks.iter().take(BLOCKS_SHOWN).copied().map(addresses::shown).collect();
    shown.join(", ") + if blocks.len() > BLOCKS_SHOWN { " and more" } else { "" }
}

fn preposition(direction: Direction) -> &'static str {
    if direction == Direction::Inbound { "from" } else { "to" }
}

fn adjective(direction: Direction) -> &'static str {
    if direction == Direction::Inbound { "inbound" } else { "outbound" }
}
