//! Adds, changes and removes the rules of security groups.

use std::collections::BTreeSet;
use std::mem::discriminant;

use super::SecurityGroup;
use super::permission::{self, Permission, Purpose};
use super::rule::{Direction, Peer, Rule};
use crate::cidr::{self, Family};
use crate::prelude::*;
use crate::vpc::Vpc;

/// The permissions of a request that may also state one rule in parameters of its own.
macro_rules! permissions_of {
    ($input:ident) => {{
        let name = $input.source_security_group_name;
        let is_flat = $input.ip_protocol.is_some() || name.is_some();
        let rule = api::SecurityGroupRuleRequest {
            ip_protocol: $input.ip_protocol.or_else(|| text(cidr::ALL_PROTOCOLS)),
            from_port: $input.from_port,
            to_port: $input.to_port,
            cidr_ipv4: $input.cidr_ip,
            ..Default::default()
        };
        Vec::from_iter($input.ip_permissions.into_iter().chain(is_flat.then(|| permission::flat(rule, name))))
    }};
}

/// The rules of one group in one direction.
struct Side {
    group: Arc<SecurityGroup>,
    direction: Direction,
}

impl Side {
    fn of(cx: &Snapshot, direction: Direction, id: &Option<String>, name: &Option<String>) -> Result<Self> {
        Ok(Self { group: SecurityGroup::requested(cx, id, name)?, direction })
    }

    fn find(&self, cx: &Snapshot, permission: &Permission) -> Option<Arc<Rule>> {
        Rule::find(cx, &self.group.id, self.direction, permission.traffic, &permission.peer)
    }

    fn get(&self, cx: &Snapshot, id: &str) -> Result<Arc<Rule>> {
        let rule = cx.get::<Rule>(id)?;
        let is_own = rule.group == self.group.id && rule.direction == self.direction;
        is_own.then_some(rule).ok_or_else(|| Rule::KIND.not_found(id))
    }

    fn put(&self, tx: &mut Tx, id: Id<Rule>, permission: Permission) -> Result<Arc<Rule>> {
        let is_new = self.find(tx, &permission).is_none_or(|same| same.id == id);
        ensure!(
            is_new,
            code::INVALID_PERMISSION_DUPLICATE,
            [IpPermissions, CidrIp],
            "the specified rule \"{permission}\" already exists"
        );
        let Permission { traffic, peer, description } = permission;
        Ok(tx.put(Rule { id, group: self.group.id.clone(), direction: self.direction, traffic, peer, description }))
    }

    /// Each address family has the quota to itself.
    fn admit_size(&self, cx: &Snapshot) -> Result<()> {
        [Family::V4, Family::V6].into_iter().try_for_each(|family| {
            let total = Rule::total_weight(cx, &self.group.id, self.direction, family);
            cx.admit_quota(
                quota::GROUP_RULES,
                total,
                code::RULES_PER_SECURITY_GROUP_LIMIT_EXCEEDED,
                "The maximum number of rules per security group has been reached.",
            )
        })
    }

    fn authorize(
        &self,
        tx: &mut Tx,
        given: &[api::IpPermission],
        tags: &[api::TagSpecification],
    ) -> Result<Vec<api::SecurityGroupRule>> {
        required(given.first(), "ipPermissions")?;
        let permissions = permission::parse(tx, &self.group, given, Purpose::Grant)?;
        let distinct: BTreeSet<_> = permissions.iter().map(|it| (it.traffic, &it.peer)).collect();
        ensure!(
            distinct.len() == permissions.len(),
            code::INVALID_PARAMETER_VALUE,
            [IpPermissions],
            "The same permission must not appear multiple times"
        );
        let tags = tags::requested::<Rule>(tx, tags)?;
        let mut made = Vec::new();
        for permission in permissions {
            let id = tx.new_id()?;
            let rule = self.put(tx, id, permission)?;
            tx.set_tags(&rule.id, tags.clone());
            made.push(rule.describe(tx));
        }
        self.admit_size(tx)?;
        Ok(made)
    }

    /// The rules that were revoked, and the permissions that matched none, which only the default VPC tolerates.
    fn revoke(
        &self,
        tx: &mut Tx,
        ids: &[String],
        given: &[api::IpPermission],
    ) -> Result<(Vec<api::RevokedSecurityGroupRule>, Vec<api::IpPermission>)> {
        ensure!(
            !ids.is_empty() || !given.is_empty(),
            code::MISSING_PARAMETER,
            [IpPermissions, SecurityGroupRuleIds],
            "Either 'ipPermissions' or 'securityGroupRuleIds' should be provided."
        );
        let mut rules: Vec<_> = ids.iter().map(|id| self.get(tx, id)).collect::<Result<_>>()?;
        let mut unknown = Vec::new();
        for permission in permission::parse(tx, &self.group, given, Purpose::Find)? {
            if let Some(rule) = self.find(tx, &permission) {
                rules.push(rule);
                continue;
            }
            if tx.find::<Vpc>(&self.group.vpc).is_none_or(|vpc| !vpc.is_default) {
                return Err(no_such_rule());
            }
            let mut shown = permission.traffic.permission();
            permission.peer.add_to(tx, &mut shown, permission.description);
            unknown.push(shown);
        }
        let mut revoked = Vec::new();
        for id in BTreeSet::from_iter(rules.iter().map(|rule| &rule.id)) {
            let shown = tx.delete::<Rule>(id)?.describe(tx);
            let rule = reshape(&shown);
            revoked.push(api::RevokedSecurityGroupRule {
                referenced_group_id: shown.referenced_group_info.and_then(|group| group.group_id),
                ..rule
            });
        }
        Ok((revoked, unknown))
    }

    fn redescribe(
        &self,
        tx: &mut Tx,
        by_id: &[api::SecurityGroupRuleDescription],
        given: &[api::IpPermission],
    ) -> Result<Option<bool>> {
        ensure!(
            !by_id.is_empty() || !given.is_empty(),
            code::MISSING_PARAMETER,
            [IpPermissions, SecurityGroupRuleDescriptions],
            "Either 'ipPermissions' or 'securityGroupRuleDescriptions' should be provided."
        );
        for change in by_id {
            let rule = self.get(tx, change.security_group_rule_id.as_deref().unwrap_or_default())?;
            let description = permission::description(tx, &change.description)?;
            tx.update::<Rule>(&rule.id, |rule| rule.description = description)?;
        }
        for permission in permission::parse(tx, &self.group, given, Purpose::Find)? {
            let rule = self.find(tx, &permission).ok_or_else(no_such_rule)?;
            self.put(tx, rule.id.clone(), permission)?;
        }
        Ok(Some(true))
    }
}

fn no_such_rule() -> Error {
    error!(
        code::INVALID_PERMISSION_NOT_FOUND,
        [IpPermissions, GroupId],
        "The specified rule does not exist in this security group."
    )
}

pub fn authorize_security_group_ingress(
    tx: &mut Tx,
    input: api::AuthorizeSecurityGroupIngressInput,
) -> Result<api::AuthorizeSecurityGroupIngressOutput> {
    let side = Side::of(tx, Direction::Ingress, &input.group_id, &input.group_name)?;
    let security_group_rules = side.authorize(tx, &permissions_of!(input), &input.tag_specifications)?;
    Ok(api::AuthorizeSecurityGroupIngressOutput { r#return: Some(true), security_group_rules })
}

pub fn authorize_security_group_egress(
    tx: &mut Tx,
    input: api::AuthorizeSecurityGroupEgressInput,
) -> Result<api::AuthorizeSecurityGroupEgressOutput> {
    let side = Side { group: tx.get(&input.group_id)?, direction: Direction::Egress };
    let security_group_rules = side.authorize(tx, &permissions_of!(input), &input.tag_specifications)?;
    Ok(api::AuthorizeSecurityGroupEgressOutput { r#return: Some(true), security_group_rules })
}

pub fn revoke_security_group_ingress(
    tx: &mut Tx,
    input: api::RevokeSecurityGroupIngressInput,
) -> Result<api::RevokeSecurityGroupIngressOutput> {
    let side = Side::of(tx, Direction::Ingress, &input.group_id, &input.group_name)?;
    let (revoked_security_group_rules, unknown_ip_permissions) =
        side.revoke(tx, &input.security_group_rule_ids, &permissions_of!(input))?;
    Ok(api::RevokeSecurityGroupIngressOutput {
        r#return: Some(true),
        revoked_security_group_rules,
        unknown_ip_permissions,
    })
}

pub fn revoke_security_group_egress(
    tx: &mut Tx,
    input: api::RevokeSecurityGroupEgressInput,
) -> Result<api::RevokeSecurityGroupEgressOutput> {
    let side = Side { group: tx.get(&input.group_id)?, direction: Direction::Egress };
    let (revoked_security_group_rules, unknown_ip_permissions) =
        side.revoke(tx, &input.security_group_rule_ids, &permissions_of!(input))?;
    Ok(api::RevokeSecurityGroupEgressOutput {
        r#return: Some(true),
        revoked_security_group_rules,
        unknown_ip_permissions,
    })
}

pub fn update_security_group_rule_descriptions_ingress(
    tx: &mut Tx,
    input: api::UpdateSecurityGroupRuleDescriptionsIngressInput,
) -> Result<api::UpdateSecurityGroupRuleDescriptionsIngressOutput> {
    let side = Side::of(tx, Direction::Ingress, &input.group_id, &input.group_name)?;
    let r#return = side.redescribe(tx, &input.security_group_rule_descriptions, &input.ip_permissions)?;
    Ok(api::UpdateSecurityGroupRuleDescriptionsIngressOutput { r#return })
}

pub fn update_security_group_rule_descriptions_egress(
    tx: &mut Tx,
    input: api::UpdateSecurityGroupRuleDescriptionsEgressInput,
) -> Result<api::UpdateSecurityGroupRuleDescriptionsEgressOutput> {
    let side = Side::of(tx, Direction::Egress, &input.group_id, &input.group_name)?;
    let r#return = side.redescribe(tx, &input.security_group_rule_descriptions, &input.ip_permissions)?;
    Ok(api::UpdateSecurityGroupRuleDescriptionsEgressOutput { r#return })
}

pub fn modify_security_group_rules(
    tx: &mut Tx,
    input: api::ModifySecurityGroupRulesInput,
) -> Result<api::ModifySecurityGroupRulesOutput> {
    let group = tx.get::<SecurityGroup>(&input.group_id)?;
    for update in input.security_group_rules {
        let id = &update.security_group_rule_id;
        let side = Side { group: group.clone(), direction: tx.get::<Rule>(id)?.direction };
        let old = side.get(tx, id)?;
        let given = permission::flat(required(update.security_group_rule, "securityGroupRule")?, None);
        let has_ports = [given.from_port, given.to_port].into_iter().flatten().any(|port| port > 0);
        let Ok([new]) = <[_; 1]>::try_from(permission::parse(tx, &group, &[given], Purpose::Grant)?) else {
            refuse!(
                code::INVALID_PARAMETER_VALUE,
                [CidrIpv4, CidrIpv6, PrefixListId, ReferencedGroupId],
                "Exactly one of CidrIpv4, CidrIpv6, PrefixListId and ReferencedGroupId must be specified for rule {id}"
            )
        };
        admit!(
            tx,
            rules::SECURITY_GROUP_RULE,
            new.traffic.protocol != cidr::ALL_PROTOCOLS || !has_ports,
            code::INVALID_PARAMETER_VALUE,
            [IpProtocol, FromPort, ToPort],
            "You may not specify all protocols and specific ports. Please specify each protocol and port range \
             individually, or all protocols and no port range."
        );
        admit!(
            tx,
            rules::SECURITY_GROUP_RULE,
            is_same_kind(&old.peer, &new.peer),
            code::INVALID_PARAMETER_VALUE,
            [SecurityGroupRuleId],
            "Invalid rule type for security group rule '{id}'. You may not change the type of its source or \
             destination."
        );
        side.put(tx, old.id.clone(), new)?;
        side.admit_size(tx)?;
    }
    Ok(api::ModifySecurityGroupRulesOutput { r#return: Some(true) })
}

fn is_same_kind(a: &Peer, b: &Peer) -> bool {
    match (a, b) {
        (Peer::Cidr(a), Peer::Cidr(b)) => Family::of(*a).has(*b),
        (Peer::Group(_) | Peer::RemoteGroup(..), Peer::Group(_) | Peer::RemoteGroup(..)) => true,
        _ => discriminant(a) == discriminant(b),
    }
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_referenced_group_stays_until_the_rule_is_revoked() {
        let network = Network::start();
        let (aws, web, lb) = (&network.aws, network.group("web"), network.group("lb"));
        let rule = |from: i32, to: i32| {
            json!({"GroupId": web, "IpPermissions": [
            {"IpProtocol": "6", "FromPort": from, "ToPort": to, "UserIdGroupPairs": [{"GroupId": lb}]}]})
        };
        aws.refused("AuthorizeSecurityGroupIngress", rule(443, 80), "InvalidParameterValue");
        aws.refused("AuthorizeSecurityGroupIngress", rule(0, 65536), "InvalidParameterValue");
        assert_eq!(aws.ok("AuthorizeSecurityGroupIngress", rule(80, 80))["SecurityGroupRules"][0]["IpProtocol"], "tcp");
        aws.refused("DeleteSecurityGroup", json!({"GroupId": lb}), "DependencyViolation");
        aws.refused("RevokeSecurityGroupIngress", rule(81, 81), "InvalidPermission.NotFound");
        aws.refused("RevokeSecurityGroupEgress", rule(80, 80), "InvalidPermission.NotFound");
        assert_eq!(
            aws.ok("RevokeSecurityGroupIngress", rule(80, 80))["RevokedSecurityGroupRules"][0]["ReferencedGroupId"],
            lb
        );
        aws.ok("DeleteSecurityGroup", json!({"GroupId": lb}));
    }
}
