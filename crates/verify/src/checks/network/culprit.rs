//! The resource to change, to open a connection or to close it.

use mocklord_core::network::{AclEntry, Direction, GroupRule, Peer, Route, Traffic};
use mocklord_reachability::{Event, Hop, Obstacle, Path};

use super::Survey;
use crate::report::Place;
use crate::state::Instance;

impl<'a> Survey<'a> {
    /// The hop at which a path is best closed: the last rule that lets it in.
    pub(super) fn opening<'b>(&self, path: &'b Path<'a>) -> Option<&'b Hop<'a>> {
        let is_rule = |hop: &&Hop| matches!(hop.event, Event::GroupRule(_));
        path.hops.iter().rfind(is_rule).or_else(|| path.hops.iter().find(|hop| matches!(hop.event, Event::Route(_))))
    }

    /// A rule or a route that is a resource of its own, or else what holds it. What the stacks do not manage, such as a
    /// main route table, is put down to the subnet that uses it.
    pub(super) fn culprit(&self, hop: &Hop) -> Place {
        self.culprit_instance(hop).map(|instance| self.place(instance)).unwrap_or_default()
    }

    /// The instance in doubt through which a hop lets traffic in, if there is one. A group's rules only ever allow, so
    /// the others beside the one that does are no matter.
    pub(super) fn doubt_about_opening(&self, hop: &Hop) -> Option<&Instance<'a>> {
        match hop.event {
            Event::GroupRule(_) => self.culprit_instance(hop).filter(|instance| self.is_in_doubt(instance)),
            _ => self.doubt_about_hop(hop),
        }
    }

    fn culprit_instance(&self, hop: &Hop) -> Option<&Instance<'a>> {
        let is_the_part = |part: &&Instance| match hop.event {
            Event::GroupRule(rule) => is_rule(part, rule),
            Event::Blocks(Obstacle::Acl(_, Some(entry)), _) => is_entry(part, entry),
            Event::Route(route) | Event::Blocks(Obstacle::Blackhole(route), _) => is_route(part, route),
            _ => false,
        };
        let user = || match hop.event {
            Event::Blocks(Obstacle::NoGroupRule(_, interface), _) => self.maker(self.analysis.owner_of(interface)),
            _ => self.maker(&hop.subnet?.component),
        };
        let owner = || self.maker(self.analysis.owner_of(self.network.interfaces.get(&hop.component.id)?));
        let part = self.index.parts_of(&hop.component.id).find(is_the_part);
        part.or_else(|| self.maker(hop.component)).or_else(owner).or_else(user)
    }
}

/// An `aws_security_group_rule` with several blocks has no ID of AWS's.
fn is_rule(instance: &Instance, rule: &GroupRule) -> bool {
    let attributes = instance.attributes;
    let lists = |name: &str, text: String| attributes[name].as_array().is_some_and(|list| list.contains(&text.into()));
    let has_peer = match &rule.peer {
        Peer::Block(block) => lists("cidr_blocks", block.to_string()) || lists("ipv6_cidr_blocks", block.to_string()),
        Peer::PrefixList(id, _) => lists("prefix_list_ids", id.to_string()),
        Peer::Group(id) => instance.text("source_security_group_id") == Some(id),
    };
    let has_ports = match &rule.traffic {
        Traffic::Tcp(ports) | Traffic::Udp(ports) => attributes["from_port"] == *ports.start(),
        _ => !matches!(instance.text("protocol"), Some("tcp" | "udp")),
    };
    let direction = if rule.direction == Direction::Inbound { "ingress" } else { "egress" };
    instance.text("security_group_rule_id") == Some(&rule.id)
        || (instance.text("type") == Some(direction) && has_peer && has_ports)
}

fn is_entry(instance: &Instance, entry: &AclEntry) -> bool {
    let is_outbound = instance.attributes["egress"] == true;
    instance.attributes["rule_number"] == entry.number && is_outbound == (entry.direction == Direction::Outbound)
}

fn is_route(instance: &Instance, route: &Route) -> bool {
    let block = route.block.to_string();
    ["destination_cidr_block", "destination_ipv6_cidr_block"].iter().any(|name| instance.text(name) == Some(&block))
}
