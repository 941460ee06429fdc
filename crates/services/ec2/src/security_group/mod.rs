//! Security groups.

pub mod authorize;
mod permission;
pub mod rule;

use self::rule::{Direction, Peer, Rule, Traffic};
use super::cidr::Family;
use super::prelude::*;
use super::vpc::Vpc;

/// A group's VPC and its name in lower case.
const NAME: Alias<SecurityGroup> = Alias::new("security-group-name");
const DEFAULT_NAME: &str = "default";
const PUNCTUATION: &str = ". _-:/()#,@[]+=&;{}!$*";

#[derive(Debug, Clone)]
pub struct SecurityGroup {
    pub id: Id<Self>,
    pub vpc: Id<Vpc>,
    pub name: String,
    description: String,
}

impl Resource for SecurityGroup {
    const KIND: &Kind =
        &Kind::known(known::SECURITY_GROUP, code::INVALID_GROUP_NOT_FOUND, "The security group '{}' does not exist")
            .terraform(&["aws_security_group", "aws_default_security_group"])
            .holds_no_data()
            .assumed(&crate::assume::SECURITY_GROUP)
            .prefix("sg")
            .named_by("GroupName")
            .malformed(code::INVALID_GROUP_ID_MALFORMED)
            .in_use(code::DEPENDENCY_VIOLATION, "resource {} has a dependent object");

    id_and_description!(api::SecurityGroup);

    fn describe(&self, cx: &Snapshot) -> api::SecurityGroup {
        api::SecurityGroup {
            group_id: self.id.shown(),
            security_group_arn: cx.arn(&self.id),
            group_name: text(&self.name),
            description: text(&self.description),
            vpc_id: self.vpc.shown(),
            ip_permissions: rule::permissions(cx, &self.id, Direction::Ingress),
            ip_permissions_egress: rule::permissions(cx, &self.id, Direction::Egress),
            owner_id: cx.owner(),
            tags: tags::shown(cx, &self.id),
            ..Default::default()
        }
    }

    fn links(&self, links: &mut Links) {
        links.to(&self.vpc, if self.is_default() { Relation::PartOf } else { Relation::Holds });
        links.alias(&NAME, name_key(&self.vpc, &self.name));
    }

    fn ownership(&self) -> Ownership {
        provided_if(self.is_default())
    }

    fn add_to_network(&self, cx: &Snapshot, network: &mut view::Network) {
        network.groups.insert((&self.id).into(), view::Component::new(cx, &self.id).named(&self.name));
    }
}

impl Filterable for SecurityGroup {
    const LINKS: &[(&str, &Kind)] = &[("vpc-id", Vpc::KIND)];
    const FILTERS: Filters<api::SecurityGroup> = filters! {
        tags: tags;
        "description" => description,
        "egress.ip-permission.cidr" => ip_permissions_egress.ip_ranges.cidr_ip,
        "egress.ip-permission.from-port" => ip_permissions_egress.from_port,
        "egress.ip-permission.group-id" => ip_permissions_egress.user_id_group_pairs.group_id,
        "egress.ip-permission.group-name" => ip_permissions_egress.user_id_group_pairs.group_name,
        "egress.ip-permission.ipv6-cidr" => ip_permissions_egress.ipv6_ranges.cidr_ipv6,
        "egress.ip-permission.prefix-list-id" => ip_permissions_egress.prefix_list_ids.prefix_list_id,
        "egress.ip-permission.protocol" => ip_permissions_egress.ip_protocol,
        "egress.ip-permission.to-port" => ip_permissions_egress.to_port,
        "egress.ip-permission.user-id" => ip_permissions_egress.user_id_group_pairs.user_id,
        "group-id" => group_id,
        "group-name" => group_name,
        "ip-permission.cidr" => ip_permissions.ip_ranges.cidr_ip,
        "ip-permission.from-port" => ip_permissions.from_port,
        "ip-permission.group-id" => ip_permissions.user_id_group_pairs.group_id,
        "ip-permission.group-name" => ip_permissions.user_id_group_pairs.group_name,
        "ip-permission.ipv6-cidr" => ip_permissions.ipv6_ranges.cidr_ipv6,
        "ip-permission.prefix-list-id" => ip_permissions.prefix_list_ids.prefix_list_id,
        "ip-permission.protocol" => ip_permissions.ip_protocol,
        "ip-permission.to-port" => ip_permissions.to_port,
        "ip-permission.user-id" => ip_permissions.user_id_group_pairs.user_id,
        "owner-id" => owner_id,
        "vpc-id" => vpc_id,
    };
}

impl SecurityGroup {
    pub fn default_of(cx: &Snapshot, vpc: &Id<Vpc>) -> Result<Arc<Self>> {
        Self::named(cx, vpc, DEFAULT_NAME)
    }

    pub fn named(cx: &Snapshot, vpc: &Id<Vpc>, name: &str) -> Result<Arc<Self>> {
        let group = cx.find_by(&NAME, name_key(vpc, name));
        group.ok_or_else(|| {
            error!(
                code::INVALID_GROUP_NOT_FOUND,
                [GroupName, GroupNames, SecurityGroups, Self::KIND.missing(name)],
                "The security group '{name}' does not exist in VPC '{vpc}'"
            )
        })
    }

    /// A name without a VPC is looked for in the default VPC.
    pub fn named_in_default_vpc(cx: &Snapshot, name: &str) -> Result<Arc<Self>> {
        let vpc = &Vpc::default_or_refuse(cx)?.id;
        Self::named(cx, vpc, name).map_err(|_| {
            error!(
                code::INVALID_GROUP_NOT_FOUND,
                [GroupName, GroupNames, SecurityGroups, Self::KIND.missing(name)],
                "The security group '{name}' does not exist in default VPC '{vpc}'"
            )
        })
    }

    fn requested(cx: &Snapshot, id: &Option<String>, name: &Option<String>) -> Result<Arc<Self>> {
        match given(id) {
            Some(id) => cx.get(id),
            None => Self::named_in_default_vpc(cx, required(given(name), "groupName or groupId")?),
        }
    }

    pub fn identifiers(cx: &Snapshot, ids: &[Id<Self>]) -> Vec<api::GroupIdentifier> {
        let groups = ids.iter().filter_map(|id| cx.find::<Self>(id));
        groups.map(|group| api::GroupIdentifier { group_id: group.id.shown(), group_name: text(&group.name) }).collect()
    }

    fn is_default(&self) -> bool {
        self.name == DEFAULT_NAME
    }

    /// Stores a new group, which lets all traffic out.
    fn create(tx: &mut Tx, vpc: &Vpc, name: &str, description: &str, tags: Tags) -> Result<Arc<Self>> {
        let id = tx.new_id()?;
        let group =
            tx.create(Self { id, vpc: vpc.id.clone(), name: name.into(), description: description.into() }, tags);
        for family in vpc.families() {
            group.allow_all(tx, Direction::Egress, Peer::Cidr(family.everywhere()))?;
        }
        Ok(group)
    }

    pub fn create_open_to_itself(
        tx: &mut Tx,
        vpc: &Vpc,
        name: &str,
        description: &str,
        tags: Tags,
    ) -> Result<Id<Self>> {
        let group = Self::create(tx, vpc, name, description, tags)?;
        group.allow_all(tx, Direction::Ingress, Peer::Group(group.id.clone()))?;
        Ok(group.id.clone())
    }

    fn allow_all(&self, tx: &mut Tx, direction: Direction, peer: Peer) -> Result<()> {
        let id = tx.new_id()?;
        tx.put(Rule { id, group: self.id.clone(), direction, traffic: Traffic::ALL, peer, description: None });
        Ok(())
    }
}

fn name_key(vpc: &Id<Vpc>, name: &str) -> String {
    format!("{vpc}/{}", name.to_lowercase())
}

/// Checks a name or a description. `what` names it in the refusal.
fn admit_text(cx: &Snapshot, what: &str, text: &str) -> Result<()> {
    let is_allowed = text.len() < 256 && text.chars().all(|c| c.is_ascii_alphanumeric() || PUNCTUATION.contains(c));
    admit!(
        cx,
        rules::SECURITY_GROUP_TEXT,
        is_allowed,
        code::INVALID_PARAMETER_VALUE,
        [GroupName, Description],
        "Invalid {what}. Valid values are strings less than 256 characters from the following set:  \
         a-zA-Z0-9{PUNCTUATION} (got '{text}')"
    );
    Ok(())
}

pub fn create_default(tx: &mut Tx, vpc: &Vpc) -> Result<()> {
    SecurityGroup::create_open_to_itself(tx, vpc, DEFAULT_NAME, "default VPC security group", Tags::default())?;
    Ok(())
}

/// When a VPC gets its first IPv6 block, a default group that still lets all IPv4 out does so for IPv6 too.
pub fn open_default_to_ipv6(tx: &mut Tx, vpc: &Vpc) -> Result<()> {
    let group = SecurityGroup::default_of(tx, &vpc.id)?;
    let lets_out = |family: Family| {
        Rule::find(tx, &group.id, Direction::Egress, Traffic::ALL, &Peer::Cidr(family.everywhere())).is_some()
    };
    if lets_out(Family::V4) && !lets_out(Family::V6) {
        group.allow_all(tx, Direction::Egress, Peer::Cidr(Family::V6.everywhere()))?;
    }
    Ok(())
}

pub fn create_security_group(
    tx: &mut Tx,
    input: api::CreateSecurityGroupInput,
) -> Result<api::CreateSecurityGroupOutput> {
    let (name, description) = (input.group_name.trim(), &input.description);
    required(name.chars().next(), "GroupName")?;
    required(description.chars().next(), "GroupDescription")?;
    let vpc = given(&input.vpc_id).map_or_else(|| Vpc::default_or_refuse(tx), |id| Vpc::usable(tx, id))?;
    admit_text(tx, "security group name", name)?;
    admit_text(tx, "security group description", description)?;
    admit!(
        tx,
        rules::SECURITY_GROUP_TEXT,
        !name.starts_with("sg-"),
        code::INVALID_PARAMETER_VALUE,
        [GroupName],
        "Value ({name}) for parameter GroupName is invalid. Group names may not be in the format sg-*."
    );
    ensure!(
        !name.eq_ignore_ascii_case(DEFAULT_NAME),
        code::INVALID_PARAMETER_VALUE,
        [GroupName],
        "Cannot use reserved security group name: {name}"
    );
    ensure!(
        SecurityGroup::named(tx, &vpc.id, name).is_err(),
        code::INVALID_GROUP_DUPLICATE,
        [GroupName],
        "The security group '{name}' already exists for VPC '{}'",
        vpc.id
    );
    let total = tx.count::<SecurityGroup>() + 1;
    tx.admit_quota(
        quota::SECURITY_GROUPS,
        total,
        code::SECURITY_GROUP_LIMIT_EXCEEDED,
        "The maximum number of security groups has been reached.",
    )?;
    let tags = tags::requested::<SecurityGroup>(tx, &input.tag_specifications)?;
    let id = &SecurityGroup::create(tx, &vpc, name, description, tags)?.id;
    Ok(api::CreateSecurityGroupOutput {
        group_id: id.shown(),
        security_group_arn: tx.arn(id),
        tags: tags::shown(tx, id),
        max_rules: None,
    })
}

pub fn describe_security_groups(
    cx: &Snapshot,
    input: api::DescribeSecurityGroupsInput,
) -> Result<api::DescribeSecurityGroupsOutput> {
    let ids = with_named(input.group_ids, &input.group_names, |name| SecurityGroup::named_in_default_vpc(cx, name))?;
    let paging = Paging::new(input.max_results, input.next_token);
    let (security_groups, next_token) = describe::<SecurityGroup>(cx, &ids, &input.filters, paging)?;
    Ok(api::DescribeSecurityGroupsOutput { security_groups, next_token })
}

pub fn delete_security_group(
    tx: &mut Tx,
    input: api::DeleteSecurityGroupInput,
) -> Result<api::DeleteSecurityGroupOutput> {
    let group = SecurityGroup::requested(tx, &input.group_id, &input.group_name)?;
    ensure!(
        !group.is_default(),
        code::CANNOT_DELETE,
        [GroupId],
        "the specified group: \"{}\" name: \"default\" cannot be deleted by a user",
        group.id
    );
    tx.delete::<SecurityGroup>(&group.id)?;
    Ok(api::DeleteSecurityGroupOutput { group_id: group.id.shown(), r#return: Some(true) })
}

pub fn get_security_groups_for_vpc(
    cx: &Snapshot,
    input: api::GetSecurityGroupsForVpcInput,
) -> Result<api::GetSecurityGroupsForVpcOutput> {
    const FILTERS: Filters<api::SecurityGroupForVpc> = filters! {
        tags: tags;
        "description" => description, "group-id" => group_id, "group-name" => group_name, "owner-id" => owner_id, "primary-vpc-id" => primary_vpc_id,
    };
    let vpc = Vpc::usable(cx, &input.vpc_id)?;
    let paging = Paging::new(input.max_results, input.next_token);
    let groups = paging.linked::<SecurityGroup, _>(cx, &vpc.id).map(|group| {
        (
            group.id.to_string(),
            api::SecurityGroupForVpc { primary_vpc_id: vpc.id.shown(), ..reshape(&group.describe(cx)) },
        )
    });
    let (security_group_for_vpcs, next_token) = FILTERS.page(cx, &input.filters, &paging, groups)?;
    Ok(api::GetSecurityGroupsForVpcOutput { security_group_for_vpcs, next_token })
}
