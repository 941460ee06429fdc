//! Network ACLs.

use ipnet::IpNet;

use super::cidr::{self, Family};
use super::prelude::*;
use super::subnet::Subnet;
use super::vpc::{self, Vpc};

/// A subnet always has exactly one ACL, so the association lives in the subnet.
pub const ASSOCIATION: Alias<Subnet> = Alias::new("network-acl-association");
const DEFAULT_OF_VPC: Alias<Acl> = Alias::new("default-network-acl");

#[derive(Debug, Clone)]
pub struct Acl {
    pub id: Id<Self>,
    vpc: Id<Vpc>,
    /// Without the final rules that deny everything, which cannot be changed.
    entries: Vec<Entry>,
    is_default: bool,
}

#[derive(Debug, Clone)]
struct Entry {
    is_egress: bool,
    number: i32,
    action: api::RuleAction,
    protocol: i32,
    cidr: IpNet,
    ports: Option<api::PortRange>,
    icmp: Option<api::IcmpTypeCode>,
}

impl Entry {
    /// A rule for all traffic of a family in each direction. That for IPv6 has the number after that for IPv4.
    fn all_traffic(ipv4_number: i32, action: api::RuleAction, family: Family) -> [Self; 2] {
        [true, false].map(|is_egress| Self {
            is_egress,
            number: ipv4_number + i32::from(family == Family::V6),
            action: action.clone(),
            protocol: cidr::ALL_PROTOCOLS,
            cidr: family.everywhere(),
            ports: None,
            icmp: None,
        })
    }

    fn allow_all(family: Family) -> [Self; 2] {
        Self::all_traffic(100, api::RuleAction::Allow, family)
    }

    fn shown(&self) -> api::NetworkAclEntry {
        api::NetworkAclEntry {
            egress: Some(self.is_egress),
            rule_number: Some(self.number),
            rule_action: Some(self.action.clone()),
            protocol: text(self.protocol),
            cidr_block: Family::V4.shown(self.cidr),
            ipv6_cidr_block: Family::V6.shown(self.cidr),
            port_range: self.ports.clone(),
            icmp_type_code: self.icmp.clone(),
        }
    }

    fn view(&self) -> view::AclEntry {
        let ports = self.ports.as_ref().map(|ports| (ports.from, ports.to));
        let (first, second) = ports.or(self.icmp.as_ref().map(|icmp| (icmp.r#type, icmp.code))).unwrap_or_default();
        view::AclEntry {
            number: self.number,
            direction: if self.is_egress { view::Direction::Outbound } else { view::Direction::Inbound },
            allows: self.action == api::RuleAction::Allow,
            traffic: view::Traffic::new(self.protocol, first.unwrap_or(-1), second.unwrap_or(-1)),
            block: self.cidr,
        }
    }

    fn parse(cx: &Snapshot, input: api::CreateNetworkAclEntryInput) -> Result<Self> {
        let number = input.rule_number;
        admit!(
            cx,
            rules::ACL_ENTRY,
            (1..=32766).contains(&number),
            code::INVALID_PARAMETER_VALUE,
            [RuleNumber],
            "Invalid value '{number}' for ruleNumber. It must be from 1 to 32766."
        );
        let protocol = cidr::protocol_number(&input.protocol)
            .ok_or_else(|| invalid("protocol", &input.protocol, "Unknown protocol."))?;
        admit!(
            cx,
            rules::ACL_ENTRY,
            input.protocol.parse::<i32>().is_ok(),
            code::INVALID_PARAMETER_VALUE,
            [Protocol],
            "Invalid value '{}' for IP protocol. Unknown protocol.",
            input.protocol
        );
        let cidr = match (given(&input.cidr_block), given(&input.ipv6_cidr_block)) {
            (Some(block), ipv6) => {
                admit!(
                    cx,
                    rules::COMBINATION,
                    ipv6.is_none(),
                    code::INVALID_PARAMETER_COMBINATION,
                    [CidrBlock, Ipv6CidrBlock],
                    "Only one of cidrBlock and ipv6CidrBlock can be specified."
                );
                Family::V4.parse(block, "cidrBlock")?
            }
            (None, Some(block)) => Family::V6.parse(block, "ipv6CidrBlock")?,
            (None, None) => {
                refuse!(
                    code::MISSING_PARAMETER,
                    [CidrBlock, Ipv6CidrBlock],
                    "Either 'cidrBlock' or 'ipv6CidrBlock' should be provided."
                )
            }
        };
        let (has_ports, is_icmp) =
            (matches!(protocol, cidr::TCP | cidr::UDP), matches!(protocol, cidr::ICMP | cidr::ICMPV6));
        let (ports, icmp) = (input.port_range.filter(|_| has_ports), input.icmp_type_code.filter(|_| is_icmp));
        admit!(
            cx,
            rules::ACL_ENTRY,
            !has_ports || ports.is_some(),
            code::MISSING_PARAMETER,
            [PortRange, Protocol],
            "The request must contain the parameter portRange"
        );
        admit!(
            cx,
            rules::ACL_ENTRY,
            !(protocol == cidr::ICMP || (is_icmp && Family::V6.has(cidr))) || icmp.is_some(),
            code::MISSING_PARAMETER,
            [IcmpTypeCode, Protocol],
            "The request must contain the parameter icmpTypeCode"
        );
        if let Some(api::PortRange { from: Some(from), to: Some(to) }) = ports {
            admit!(
                cx,
                rules::ACL_ENTRY,
                0 <= from && from <= to && to <= 65535,
                code::INVALID_PARAMETER_VALUE,
                [PortRange],
                "Invalid TCP/UDP port range ({from}:{to})"
            );
        }
        for value in icmp.iter().flat_map(|icmp| [icmp.r#type, icmp.code]).flatten() {
            admit!(
                cx,
                rules::ACL_ENTRY,
                (-1..=255).contains(&value),
                code::INVALID_PARAMETER_VALUE,
                [IcmpTypeCode],
                "ICMP type or code ({value}) out of range"
            );
        }
        Ok(Self { is_egress: input.egress, number, action: input.rule_action, protocol, cidr, ports, icmp })
    }
}

impl Resource for Acl {
    const KIND: &Kind =
        &Kind::new("ec2:network-acl", code::INVALID_NETWORK_ACL_ID_NOT_FOUND, "The networkAcl ID '{}' does not exist")
            .arn("ec2:{region}:{account}:network-acl/{id}")
            .terraform(&[
                "aws_network_acl",
                "aws_network_acl_association",
                "aws_network_acl_rule",
                "aws_default_network_acl",
            ])
            .holds_no_data()
            .prefix("acl")
            .malformed(code::INVALID_NETWORK_ACL_ID_MALFORMED)
            .in_use(code::DEPENDENCY_VIOLATION, "The networkAcl '{}' has dependencies and cannot be deleted.");

    id_and_description!(api::NetworkAcl);

    fn describe(&self, cx: &Snapshot) -> api::NetworkAcl {
        let mut entries = self.entries.clone();
        if let Some(vpc) = cx.find::<Vpc>(&self.vpc) {
            entries.extend(vpc.families().flat_map(|family| Entry::all_traffic(32767, api::RuleAction::Deny, family)));
        }
        entries.sort_by_key(|entry| (!entry.is_egress, entry.number));
        let association = |subnet: Arc<Subnet>| api::NetworkAclAssociation {
            network_acl_association_id: text(&subnet.acl_association),
            network_acl_id: self.id.shown(),
            subnet_id: subnet.id.shown(),
        };
        api::NetworkAcl {
            network_acl_id: self.id.shown(),
            vpc_id: self.vpc.shown(),
            is_default: Some(self.is_default),
            entries: entries.iter().map(Entry::shown).collect(),
            associations: cx.linked(&self.id).map(association).collect(),
            owner_id: cx.owner(),
            tags: tags::shown(cx, &self.id),
        }
    }

    fn links(&self, links: &mut Links) {
        if self.is_default {
            links.part_of(&self.vpc);
            links.alias(&DEFAULT_OF_VPC, &self.vpc);
        } else {
            links.holds(&self.vpc);
        }
    }

    fn ownership(&self) -> Ownership {
        provided_if(self.is_default)
    }

    fn add_to_network(&self, cx: &Snapshot, network: &mut view::Network) {
        let mut entries: Vec<_> = self.entries.iter().map(Entry::view).collect();
        entries.sort_by_key(|entry| entry.number);
        network.acls.insert((&self.id).into(), view::Acl { component: view::Component::new(cx, &self.id), entries });
    }
}

impl Filterable for Acl {
    const LINKS: &[(&str, &Kind)] = &[("vpc-id", Vpc::KIND)];
    const FILTERS: Filters<api::NetworkAcl> = filters! {
        tags: tags;
        "association.association-id" | "association.network-acl-association-id" =>
            associations.network_acl_association_id,
        "association.network-acl-id" => associations.network_acl_id,
        "association.subnet-id" => associations.subnet_id,
        "default" => is_default,
        "entry.cidr" => entries.cidr_block,
        "entry.egress" => entries.egress,
        "entry.icmp.code" => entries.icmp_type_code.code,
        "entry.icmp.type" => entries.icmp_type_code.r#type,
        "entry.ipv6-cidr" => entries.ipv6_cidr_block,
        "entry.port-range.from" => entries.port_range.from,
        "entry.port-range.to" => entries.port_range.to,
        "entry.protocol" => entries.protocol,
        "entry.rule-action" => entries.rule_action,
        "entry.rule-number" => entries.rule_number,
        "network-acl-id" => network_acl_id,
        "owner-id" => owner_id,
        "vpc-id" => vpc_id,
    };
}

impl Acl {
    pub fn default_of(cx: &Snapshot, vpc: &Id<Vpc>) -> Result<Arc<Self>> {
        cx.find_by(&DEFAULT_OF_VPC, vpc).ok_or_else(|| Vpc::KIND.not_found(vpc.as_str()))
    }

    fn position(&self, is_egress: bool, number: i32) -> Option<usize> {
        self.entries.iter().position(|entry| (entry.is_egress, entry.number) == (is_egress, number))
    }
}

pub fn new_association(tx: &mut Tx) -> Result<String> {
    tx.new_alias_id(&ASSOCIATION, "aclassoc")
}

pub fn create_default(tx: &mut Tx, vpc: &Vpc) -> Result<Arc<Acl>> {
    let (id, entries) = (tx.new_id()?, vpc.families().flat_map(Entry::allow_all).collect());
    Ok(tx.put(Acl { id, vpc: vpc.id.clone(), entries, is_default: true }))
}

/// When a VPC gets its first IPv6 block, a default ACL that nobody has changed lets that traffic through too.
pub fn open_default_to_ipv6(tx: &mut Tx, vpc: &Vpc) {
    let is_untouched = |acl: &Arc<Acl>| acl.entries.len() == 2 && acl.entries.iter().all(|entry| entry.number == 100);
    if let Some(mut acl) = tx.find_by(&DEFAULT_OF_VPC, &vpc.id).filter(is_untouched).map(Arc::unwrap_or_clone) {
        acl.entries.extend(Entry::allow_all(Family::V6));
        tx.put(acl);
    }
}

pub fn create_network_acl(tx: &mut Tx, input: api::CreateNetworkAclInput) -> Result<api::CreateNetworkAclOutput> {
    let vpc = tx.get::<Vpc>(&input.vpc_id)?.id.clone();
    let total = tx.count_linked::<Acl, _>(&vpc) + 1;
    tx.admit_quota(
        quota::ACLS,
        total,
        code::NETWORK_ACL_LIMIT_EXCEEDED,
        "The maximum number of network ACLs has been reached.",
    )?;
    let (tags, id) = (tags::requested::<Acl>(tx, &input.tag_specifications)?, tx.new_id()?);
    let acl = tx.create(Acl { id, vpc, entries: Vec::new(), is_default: false }, tags);
    Ok(api::CreateNetworkAclOutput { network_acl: Some(acl.describe(tx)), client_token: input.client_token })
}

describe_action!(
    describe_network_acls: Acl,
    DescribeNetworkAclsInput.network_acl_ids => DescribeNetworkAclsOutput.network_acls
);

pub fn delete_network_acl(tx: &mut Tx, input: api::DeleteNetworkAclInput) -> Result<()> {
    let acl = tx.get::<Acl>(&input.network_acl_id)?;
    ensure!(
        !acl.is_default,
        code::INVALID_PARAMETER_VALUE,
        [NetworkAclId],
        "cannot delete default network ACL {}",
        acl.id
    );
    tx.delete::<Acl>(&acl.id)?;
    Ok(())
}

pub fn create_network_acl_entry(tx: &mut Tx, input: api::CreateNetworkAclEntryInput) -> Result<()> {
    let mut acl = tx.edit::<Acl>(&input.network_acl_id)?;
    let entry = Entry::parse(tx, input)?;
    ensure!(
        acl.position(entry.is_egress, entry.number).is_none(),
        code::NETWORK_ACL_ENTRY_ALREADY_EXISTS,
        [RuleNumber, Egress, NetworkAclId],
        "The network acl entry identified by {} already exists.",
        entry.number
    );
    let is_alike = |other: &&Entry| other.is_egress == entry.is_egress && Family::of(other.cidr).has(entry.cidr);
    let total = acl.entries.iter().filter(is_alike).count() + 1;
    tx.admit_quota(
        quota::ACL_ENTRIES,
        total,
        code::NETWORK_ACL_ENTRY_LIMIT_EXCEEDED,
        "The maximum number of network acl entries has been reached.",
    )?;
    acl.entries.push(entry);
    tx.put(acl);
    Ok(())
}

pub fn replace_network_acl_entry(tx: &mut Tx, input: api::ReplaceNetworkAclEntryInput) -> Result<()> {
    let api::ReplaceNetworkAclEntryInput { network_acl_id, egress, rule_number, rule_action, protocol, .. } = input;
    remove_entry(tx, &network_acl_id, egress, rule_number)?;
    create_network_acl_entry(
        tx,
        api::CreateNetworkAclEntryInput {
            network_acl_id,
            egress,
            rule_number,
            rule_action,
            protocol,
            cidr_block: input.cidr_block,
            ipv6_cidr_block: input.ipv6_cidr_block,
            port_range: input.port_range,
            icmp_type_code: input.icmp_type_code,
            dry_run: None,
        },
    )
}

pub fn delete_network_acl_entry(tx: &mut Tx, input: api::DeleteNetworkAclEntryInput) -> Result<()> {
    remove_entry(tx, &input.network_acl_id, input.egress, input.rule_number)
}

fn remove_entry(tx: &mut Tx, acl: &str, is_egress: bool, number: i32) -> Result<()> {
    let mut acl = tx.edit::<Acl>(acl)?;
    let Some(position) = acl.position(is_egress, number) else {
        ensure!(
            number < 32767,
            code::INVALID_PARAMETER_VALUE,
            [RuleNumber],
            "Invalid value '{number}' for ruleNumber. The default rule cannot be changed."
        );
        refuse!(
            code::INVALID_NETWORK_ACL_ENTRY_NOT_FOUND,
            [RuleNumber, NetworkAclId],
            "The network acl entry identified by {number} does not exist in {}",
            acl.id
        )
    };
    acl.entries.remove(position);
    tx.put(acl);
    Ok(())
}

pub fn replace_network_acl_association(
    tx: &mut Tx,
    input: api::ReplaceNetworkAclAssociationInput,
) -> Result<api::ReplaceNetworkAclAssociationOutput> {
    let Some(mut subnet) = tx.find_by(&ASSOCIATION, &input.association_id).map(Arc::unwrap_or_clone) else {
        refuse!(
            code::INVALID_ASSOCIATION_ID_NOT_FOUND,
            [AssociationId],
            "The association ID '{}' does not exist",
            input.association_id
        )
    };
    let acl = tx.get::<Acl>(&input.network_acl_id)?;
    vpc::admit_same(tx, code::INVALID_PARAMETER_VALUE, (&acl.id, &acl.vpc), (&subnet.id, &subnet.vpc))?;
    (subnet.acl, subnet.acl_association) = (acl.id.clone(), new_association(tx)?);
    Ok(api::ReplaceNetworkAclAssociationOutput { new_association_id: text(&tx.put(subnet).acl_association) })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn entries_are_checked_counted_and_replaced() {
        let Network { aws, vpc, .. } = Network::start();
        let acl = &aws.ok("CreateNetworkAcl", json!({"VpcId": vpc}))["NetworkAcl"]["NetworkAclId"];
        let entry = |number: i32, action: &str| {
            json!({
                "NetworkAclId": acl, "RuleNumber": number, "Egress": false, "Protocol": "-1", "RuleAction": action,
                "CidrBlock": "0.0.0.0/0"
            })
        };
        aws.refused("CreateNetworkAclEntry", entry(32767, "allow"), "InvalidParameterValue");
        aws.refused("ReplaceNetworkAclEntry", entry(1, "deny"), "InvalidNetworkAclEntry.NotFound");
        for number in 1..=20 {
            aws.ok("CreateNetworkAclEntry", entry(number, "allow"));
        }
        aws.refused("CreateNetworkAclEntry", entry(21, "allow"), "NetworkAclEntryLimitExceeded");
        aws.ok("ReplaceNetworkAclEntry", entry(1, "deny"));
        let first = &aws.ok("DescribeNetworkAcls", json!({"NetworkAclIds": [acl]}))["NetworkAcls"][0]["Entries"][1];
        assert_eq!((&first["RuleNumber"], &first["RuleAction"]), (&json!(1), &json!("deny")));
    }
}
