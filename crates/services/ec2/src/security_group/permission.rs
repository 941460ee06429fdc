//! Reads the permissions of a request as rules with one peer each.

use std::fmt;

use super::rule::{Peer, Traffic};
use super::{SecurityGroup, admit_text};
use crate::cidr::{self, Family};
use crate::peering::Peering;
use crate::prefix_list::PrefixList;
use crate::prelude::*;
use crate::transit::vpc_attachment;

/// A rule as a request states it.
#[derive(Debug)]
pub struct Permission {
    pub traffic: Traffic,
    pub peer: Peer,
    pub description: Option<String>,
}

/// As AWS quotes a rule in a refusal.
impl fmt::Display for Permission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "peer: {}, {}", self.peer, self.traffic.protocol_name().to_uppercase().replace("-1", "ALL"))?;
        if let Some((from, to)) = self.traffic.ports {
            write!(f, ", from port: {from}, to port: {to}")?;
        }
        f.write_str(", ALLOW")
    }
}

/// Whether the peers of a request have to be reachable. Those of a rule that is taken away may be gone.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Grant,
    Find,
}

fn traffic(cx: &Snapshot, permission: &api::IpPermission) -> Result<Traffic> {
    let Some(name) = &permission.ip_protocol else {
        refuse!(
            code::INVALID_PARAMETER_VALUE,
            [IpProtocol],
            "Invalid value 'null' for protocol. VPC security group rules must specify protocols explicitly."
        )
    };
    let Some(protocol) = cidr::protocol_number(name) else {
        refuse!(
            code::INVALID_PARAMETER_VALUE,
            [IpProtocol],
            "Invalid value '{name}' for IP protocol. Unknown protocol."
        )
    };
    let ports = permission.from_port.zip(permission.to_port);
    let rule = rules::SECURITY_GROUP_RULE;
    let ports = match protocol {
        cidr::TCP | cidr::UDP => {
            admit!(
                cx,
                rule,
                ports.is_some(),
                code::INVALID_PARAMETER_VALUE,
                [FromPort, ToPort, IpProtocol],
                "Invalid value for portRange. Must specify both from and to ports with TCP/UDP."
            );
            let (from, to) = ports.unwrap_or((0, 65535));
            for port in [from, to] {
                admit!(
                    cx,
                    rule,
                    (0..=65535).contains(&port),
                    code::INVALID_PARAMETER_VALUE,
                    [FromPort, ToPort, IpProtocol],
                    "TCP/UDP port ({port}) out of range"
                );
            }
            admit!(
                cx,
                rule,
                from <= to,
                code::INVALID_PARAMETER_VALUE,
                [FromPort, ToPort, IpProtocol],
                "Invalid TCP/UDP port range({from}:{to})"
            );
            Some((from, to))
        }
        cidr::ICMP | cidr::ICMPV6 => {
            admit!(
                cx,
                rule,
                ports.is_some() || protocol == cidr::ICMPV6,
                code::INVALID_PARAMETER_VALUE,
                [FromPort, ToPort, IpProtocol],
                "Invalid value for portRange. Must specify both from and to ports with ICMP."
            );
            let (kind, code) = ports.unwrap_or((-1, -1));
            for (what, value) in [("type", kind), ("code", code)] {
                admit!(
                    cx,
                    rule,
                    (-1..=255).contains(&value),
                    code::INVALID_PARAMETER_VALUE,
                    [FromPort, ToPort, IpProtocol],
                    "ICMP {what} ({value}) out of range"
                );
            }
            admit!(
                cx,
                rule,
                kind != -1 || code == -1,
                code::INVALID_PARAMETER_VALUE,
                [FromPort, ToPort, IpProtocol],
                "ICMP code ({code}) must be -1 when all ICMP types are specified"
            );
            Some((kind, code))
        }
        _ => None,
    };
    Ok(Traffic { protocol, ports })
}

fn cidr_peer(family: Family, text: &Option<String>) -> Result<Peer> {
    let text = text.as_deref().unwrap_or_default();
    family.parse(text, "cidr").map(Peer::Cidr).map_err(|_| {
        error!(code::INVALID_PARAMETER_VALUE, [CidrIp, CidrIpv6, CidrIpv4], "CIDR block {text} is malformed")
    })
}

fn group_peer(cx: &Snapshot, group: &SecurityGroup, pair: &api::UserIdGroupPair, purpose: Purpose) -> Result<Peer> {
    let Some(id) = given(&pair.group_id) else {
        let name = required(given(&pair.group_name), "source group ID or name")?;
        return Ok(Peer::Group(SecurityGroup::named(cx, &group.vpc, name)?.id.clone()));
    };
    let here = cx.find::<SecurityGroup>(id);
    if here.as_ref().is_some_and(|other| other.vpc == group.vpc) {
        return Ok(Peer::Group(Id::new(id)));
    }
    let account = given(&pair.user_id).and_then(|owner| owner.parse().ok()).unwrap_or(cx.scope().account);
    if purpose == Purpose::Grant {
        let other = cx.at(mocklord_core::scope::Scope::new(account, cx.region())).get::<SecurityGroup>(id)?;
        admit!(
            cx,
            rules::SAME_NETWORK,
            are_connected(cx, group, &other),
            code::INVALID_GROUP_NOT_FOUND,
            [GroupId, VpcId],
            "You have specified two resources that belong to different networks: {} and {id}",
            group.id
        );
    }
    Ok(Peer::RemoteGroup(Id::new(id), account))
}

fn are_connected(cx: &Snapshot, group: &SecurityGroup, other: &SecurityGroup) -> bool {
    Peering::between(cx, &group.vpc, &other.vpc).is_some() || vpc_attachment::share_groups(cx, &group.vpc, &other.vpc)
}

pub fn parse(
    cx: &Snapshot,
    group: &SecurityGroup,
    given: &[api::IpPermission],
    purpose: Purpose,
) -> Result<Vec<Permission>> {
    let mut permissions = Vec::new();
    for permission in given {
        let traffic = traffic(cx, permission)?;
        let list_peer = |id: &Option<String>| {
            let id = id.as_deref().unwrap_or_default();
            PrefixList::visible(cx, id).map(|list| Peer::PrefixList(list.id.clone()))
        };
        let ipv4 = permission.ip_ranges.iter().map(|it| (cidr_peer(Family::V4, &it.cidr_ip), &it.description));
        let ipv6 = permission.ipv6_ranges.iter().map(|it| (cidr_peer(Family::V6, &it.cidr_ipv6), &it.description));
        let lists = permission.prefix_list_ids.iter().map(|it| (list_peer(&it.prefix_list_id), &it.description));
        let groups =
            permission.user_id_group_pairs.iter().map(|it| (group_peer(cx, group, it, purpose), &it.description));
        for (peer, description) in ipv4.chain(ipv6).chain(lists).chain(groups) {
            permissions.push(Permission { traffic, peer: peer?, description: self::description(cx, description)? });
        }
    }
    bounded(permissions.len().try_into().unwrap_or(i32::MAX), "ipPermissions")?;
    Ok(permissions)
}

pub fn description(cx: &Snapshot, text: &Option<String>) -> Result<Option<String>> {
    given(text).map(|text| admit_text(cx, "rule description", text).map(|()| text.to_owned())).transpose()
}

/// A rule that is given as separate parameters, with at most one peer of each kind.
pub fn flat(rule: api::SecurityGroupRuleRequest, group_name: Option<String>) -> api::IpPermission {
    let description = || rule.description.clone();
    let has_group = rule.referenced_group_id.is_some() || group_name.is_some();
    let pair = api::UserIdGroupPair {
        group_id: rule.referenced_group_id,
        group_name,
        description: description(),
        ..Default::default()
    };
    api::IpPermission {
        ip_ranges: Vec::from_iter(
            rule.cidr_ipv4.map(|cidr| api::IpRange { cidr_ip: Some(cidr), description: description() }),
        ),
        ipv6_ranges: Vec::from_iter(
            rule.cidr_ipv6.map(|cidr| api::Ipv6Range { cidr_ipv6: Some(cidr), description: description() }),
        ),
        prefix_list_ids: Vec::from_iter(
            rule.prefix_list_id.map(|id| api::PrefixListId { prefix_list_id: Some(id), description: description() }),
        ),
        user_id_group_pairs: Vec::from_iter(has_group.then_some(pair)),
        ip_protocol: rule.ip_protocol,
        from_port: rule.from_port,
        to_port: rule.to_port,
    }
}
