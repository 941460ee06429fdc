//! The rules of security groups. Each has one peer, and an ID of its own.

use std::fmt;

use ipnet::IpNet;
use mocklord_core::scope::AccountId;

use super::SecurityGroup;
use crate::cidr::{self, Family};
use crate::prefix_list::PrefixList;
use crate::prelude::*;

/// A rule's group and direction. Links to the group would also bring the rules that have it as their peer.
const SIDE: Alias<Rule> = Alias::new("security-group-side");
/// Its side, and the sort of its peer, by which it counts against the quota.
const PEER_SORT: Alias<Rule> = Alias::new("security-group-peer-sort");
/// All that makes it a duplicate of another.
const PERMISSION: Alias<Rule> = Alias::new("security-group-permission");

#[derive(Debug, Clone)]
pub struct Rule {
    pub id: Id<Self>,
    pub group: Id<SecurityGroup>,
    pub direction: Direction,
    pub traffic: Traffic,
    pub peer: Peer,
    pub description: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Ingress,
    Egress,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Traffic {
    pub protocol: i32,
    /// For ICMP, the type and the code. Other protocols than it, TCP and UDP have none.
    pub ports: Option<(i32, i32)>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Peer {
    Cidr(IpNet),
    Group(Id<SecurityGroup>),
    /// A group of a connected VPC, which may be deleted and leave the rule stale.
    RemoteGroup(Id<SecurityGroup>, AccountId),
    PrefixList(Id<PrefixList>),
}

impl Direction {
    fn of(self, group: &Id<SecurityGroup>) -> String {
        [group.as_str(), if self == Self::Ingress { "<" } else { ">" }].concat()
    }
}

impl Traffic {
    pub const ALL: Self = Self { protocol: cidr::ALL_PROTOCOLS, ports: None };

    pub fn protocol_name(self) -> String {
        let named = cidr::PROTOCOL_NAMES.iter().find(|(number, _)| *number == self.protocol);
        named.map_or_else(|| self.protocol.to_string(), |(_, name)| (*name).into())
    }

    pub fn permission(self) -> api::IpPermission {
        let (from_port, to_port) = self.ports.unzip();
        api::IpPermission { ip_protocol: Some(self.protocol_name()), from_port, to_port, ..Default::default() }
    }
}

impl fmt::Display for Peer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cidr(cidr) => cidr.fmt(f),
            Self::Group(id) | Self::RemoteGroup(id, _) => id.fmt(f),
            Self::PrefixList(id) => id.fmt(f),
        }
    }
}

impl Peer {
    const GROUP: &str = "group";
    const LIST: &str = "list";

    fn block_sort(family: Family) -> &'static str {
        if family == Family::V4 { "ipv4" } else { "ipv6" }
    }

    fn sort(&self) -> &'static str {
        match self {
            Self::Cidr(block) => Self::block_sort(Family::of(*block)),
            Self::Group(_) | Self::RemoteGroup(..) => Self::GROUP,
            Self::PrefixList(_) => Self::LIST,
        }
    }

    /// Adds the peer to those of a permission.
    pub fn add_to(&self, cx: &Snapshot, permission: &mut api::IpPermission, description: Option<String>) {
        let pair = |id: &Id<SecurityGroup>, user_id, description| api::UserIdGroupPair {
            group_id: id.shown(),
            user_id,
            description,
            ..Default::default()
        };
        match self {
            Self::Cidr(block @ IpNet::V4(_)) => {
                permission.ip_ranges.push(api::IpRange { cidr_ip: Some(cidr::shown(*block)), description });
            }
            Self::Cidr(IpNet::V6(cidr)) => {
                permission.ipv6_ranges.push(api::Ipv6Range { cidr_ipv6: text(cidr), description });
            }
            Self::Group(id) => permission.user_id_group_pairs.push(pair(id, cx.owner(), description)),
            Self::RemoteGroup(id, owner) => permission.user_id_group_pairs.push(pair(id, text(owner), description)),
            Self::PrefixList(id) => {
                permission.prefix_list_ids.push(api::PrefixListId { prefix_list_id: id.shown(), description });
            }
        }
    }
}

impl Resource for Rule {
    const KIND: &Kind = &Kind::new(
        "ec2:security-group-rule",
        code::INVALID_SECURITY_GROUP_RULE_ID_NOT_FOUND,
        "The security group rule ID '{}' does not exist",
    )
    .arn("ec2:{region}:{account}:security-group-rule/{id}")
    .terraform(&[
        "aws_security_group_rule",
        "aws_vpc_security_group_egress_rule",
        "aws_vpc_security_group_ingress_rule",
    ])
    .holds_no_data()
    .prefix("sgr")
    .malformed(code::INVALID_SECURITY_GROUP_RULE_ID_MALFORMED);

    id_and_description!(api::SecurityGroupRule);

    fn describe(&self, cx: &Snapshot) -> api::SecurityGroupRule {
        let (from, to) = self.traffic.ports.unwrap_or((-1, -1));
        let mut shown = api::SecurityGroupRule {
            security_group_rule_id: self.id.shown(),
            security_group_rule_arn: cx.arn(&self.id),
            group_id: self.group.shown(),
            group_owner_id: cx.owner(),
            is_egress: Some(self.direction == Direction::Egress),
            ip_protocol: Some(self.traffic.protocol_name()),
            from_port: Some(from),
            to_port: Some(to),
            description: self.description.clone(),
            tags: tags::shown(cx, &self.id),
            ..Default::default()
        };
        let referenced = |id: &Id<SecurityGroup>, user_id| {
            Some(api::ReferencedSecurityGroup { group_id: id.shown(), user_id, ..Default::default() })
        };
        match &self.peer {
            Peer::Cidr(cidr) => (shown.cidr_ipv4, shown.cidr_ipv6) = (Family::V4.shown(*cidr), Family::V6.shown(*cidr)),
            Peer::Group(id) => shown.referenced_group_info = referenced(id, cx.owner()),
            Peer::RemoteGroup(id, owner) => shown.referenced_group_info = referenced(id, text(owner)),
            Peer::PrefixList(id) => shown.prefix_list_id = id.shown(),
        }
        shown
    }

    fn links(&self, links: &mut Links) {
        links.part_of(&self.group);
        links.alias(&SIDE, self.direction.of(&self.group));
        links.alias(&PEER_SORT, self.direction.of(&self.group) + self.peer.sort());
        links.alias(&PERMISSION, permission_key(&self.group, self.direction, self.traffic, &self.peer));
        match &self.peer {
            Peer::Cidr(_) | Peer::RemoteGroup(..) => {}
            Peer::PrefixList(id) => links.holds(id),
            Peer::Group(id) => links.holds(id),
        }
    }

    fn ownership(&self) -> Ownership {
        Ownership::Provided
    }

    fn add_to_network(&self, cx: &Snapshot, network: &mut view::Network) {
        let (first, second) = self.traffic.ports.unwrap_or((-1, -1));
        let rule = view::GroupRule {
            id: (&self.id).into(),
            direction: match self.direction {
                Direction::Ingress => view::Direction::Inbound,
                Direction::Egress => view::Direction::Outbound,
            },
            traffic: view::Traffic::new(self.traffic.protocol, first, second),
            peer: match &self.peer {
                Peer::Cidr(block) => view::Peer::Block(*block),
                Peer::Group(id) | Peer::RemoteGroup(id, _) => view::Peer::Group(id.into()),
                Peer::PrefixList(id) => view::Peer::PrefixList(id.into(), PrefixList::blocks_of(cx, id)),
            },
        };
        network.group_rules.entry((&self.group).into()).or_default().push(rule);
    }
}

impl Filterable for Rule {
    const LINKS: &[(&str, &Kind)] = &[("group-id", SecurityGroup::KIND)];
    const FILTERS: Filters<api::SecurityGroupRule> =
        filters! { tags: tags; "group-id" => group_id, "security-group-rule-id" => security_group_rule_id };
}

impl Rule {
    pub fn all_of(cx: &Snapshot, group: &Id<SecurityGroup>, direction: Direction) -> Vec<Arc<Self>> {
        cx.all_by(&SIDE, &direction.of(group)).collect()
    }

    pub fn find(
        cx: &Snapshot,
        group: &Id<SecurityGroup>,
        direction: Direction,
        traffic: Traffic,
        peer: &Peer,
    ) -> Option<Arc<Self>> {
        cx.all_by(&PERMISSION, &permission_key(group, direction, traffic, peer)).find(|rule| rule.peer == *peer)
    }

    /// How much of the quota a side's rules take. A group counts in both families, and a prefix list as its largest size.
    pub fn total_weight(cx: &Snapshot, group: &Id<SecurityGroup>, direction: Direction, family: Family) -> usize {
        let key = |sort: &str| direction.of(group) + sort;
        let lists = cx.all_by(&PEER_SORT, &key(Peer::LIST)).filter_map(|rule| match &rule.peer {
            Peer::PrefixList(id) => PrefixList::visible(cx, id.as_str()).ok(),
            _ => None,
        });
        let of_lists: usize = lists.filter(|list| list.family == family).map(|list| list.weight).sum();
        of_lists + cx.count_by(&PEER_SORT, key(Peer::GROUP)) + cx.count_by(&PEER_SORT, key(Peer::block_sort(family)))
    }
}

fn permission_key(group: &Id<SecurityGroup>, direction: Direction, traffic: Traffic, peer: &Peer) -> String {
    format!("{}{} {:?} {peer}", direction.of(group), traffic.protocol, traffic.ports)
}

/// A group's rules as DescribeSecurityGroups shows them: those for the same traffic together.
pub fn permissions(cx: &Snapshot, group: &Id<SecurityGroup>, direction: Direction) -> Vec<api::IpPermission> {
    let mut rules = Rule::all_of(cx, group, direction);
    rules.sort_by(|a, b| (a.traffic, &a.peer).cmp(&(b.traffic, &b.peer)));
    let merged = rules.chunk_by(|a, b| a.traffic == b.traffic).map(|alike| {
        let mut permission = alike[0].traffic.permission();
        alike.iter().for_each(|rule| rule.peer.add_to(cx, &mut permission, rule.description.clone()));
        permission
    });
    merged.collect()
}

describe_action!(
    describe_security_group_rules: Rule,
    DescribeSecurityGroupRulesInput.security_group_rule_ids => DescribeSecurityGroupRulesOutput.security_group_rules
);

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_groups_id_finds_the_rules_that_a_pattern_does_a_page_at_a_time() {
        let net = Network::start();
        let (web, other) = (net.group("web"), net.group("other"));
        for (group, source) in [(&web, &other), (&other, &web)] {
            let from_source = json!({"IpProtocol": "tcp", "UserIdGroupPairs": [{"GroupId": source}]});
            let permission = |port| with(from_source.clone(), json!({"FromPort": port, "ToPort": port}));
            let permissions = Vec::from_iter((1..=7).map(permission));
            net.aws.ok("AuthorizeSecurityGroupIngress", json!({"GroupId": group, "IpPermissions": permissions}));
        }
        let rules = |value: &str| {
            let request = json!({"Filters": [{"Name": "group-id", "Values": [value]}], "MaxResults": 5});
            let first = net.aws.ok("DescribeSecurityGroupRules", request.clone());
            let rest =
                net.aws.ok("DescribeSecurityGroupRules", with(request, json!({"NextToken": first["NextToken"]})));
            [first, rest].map(|page| each(&page["SecurityGroupRules"], "SecurityGroupRuleId"))
        };

        let id = web.as_str().unwrap();
        assert_eq!(rules(id).map(|page| page.len()), [5, 3]);
        assert_eq!(rules(id), rules(&format!("{id}*")));
    }
}
