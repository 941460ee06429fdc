//! The policies of a role: managed ones that are attached, and inline ones.

use mocklord_core::policy::PolicyKind;
use mocklord_core::prelude::*;

use super::entity::{admit_name, encoded, paging, size};
use super::policy::{self, Policy};
use super::role::{ATTACHED, BOUNDED, Role};
use super::rules::quota;
use super::{api, code};

pub fn attach_role_policy(tx: &mut Tx, input: api::AttachRolePolicyInput) -> Result<()> {
    policy::ensure_attachable(tx, &input.policy_arn)?;
    let role = tx.update::<Role>(&input.role_name, |role| role.attached.extend([input.policy_arn]))?;
    let message = format!("Cannot exceed quota for PoliciesPerRole: {}", tx.limit(quota::POLICIES_PER_ROLE));
    tx.admit_quota(quota::POLICIES_PER_ROLE, role.attached.len(), code::LIMIT_EXCEEDED, &message)
}

pub fn detach_role_policy(tx: &mut Tx, input: api::DetachRolePolicyInput) -> Result<()> {
    let mut role = tx.edit::<Role>(&input.role_name)?;
    ensure!(
        role.attached.remove(&input.policy_arn),
        code::NO_SUCH_ENTITY,
        "Policy {} was not found.",
        input.policy_arn
    );
    tx.put(role);
    Ok(())
}

pub fn list_attached_role_policies(
    cx: &Snapshot,
    input: api::ListAttachedRolePoliciesInput,
) -> Result<api::ListAttachedRolePoliciesOutput> {
    let paging = paging(input.max_items, input.marker);
    let role = cx.get::<Role>(&input.role_name)?;
    let prefix = format!(":policy{}", input.path_prefix.unwrap_or_default());
    let policies = role.attached.iter().filter(|arn| arn.contains(&prefix)).map(|arn| api::AttachedPolicy {
        policy_name: arn.rsplit('/').next().map(String::from),
        policy_arn: Some(arn.clone()),
    });
    let policies = paging::sorted(policies, |it| it.policy_arn.clone().unwrap_or_default());
    let (attached_policies, marker) = paging.by_key(policies)?;
    Ok(api::ListAttachedRolePoliciesOutput { attached_policies, is_truncated: Some(marker.is_some()), marker })
}

pub fn list_entities_for_policy(
    cx: &Snapshot,
    input: api::ListEntitiesForPolicyInput,
) -> Result<api::ListEntitiesForPolicyOutput> {
    let paging = paging(input.max_items, input.marker);
    Policy::any(cx, &input.policy_arn)?;
    let is_boundary = input.policy_usage_filter == Some(api::PolicyUsageType::PermissionsBoundary);
    let wants_roles = input.entity_filter.is_none_or(|kind| kind == api::EntityType::Role);
    let shown =
        |role: &Role| api::PolicyRole { role_name: role.name.shown(), role_id: Some(role.entity.unique_id.clone()) };
    let roles = paging
        .all_by(cx, if is_boundary { &BOUNDED } else { &ATTACHED }, &input.policy_arn)
        .filter(|role| wants_roles && role.entity.is_under(input.path_prefix.as_deref()))
        .map(|role| (paging::key_of(&*role), shown(&role)));
    let (policy_roles, marker) = paging.by_key(roles)?;
    Ok(api::ListEntitiesForPolicyOutput {
        policy_roles,
        is_truncated: Some(marker.is_some()),
        marker,
        ..Default::default()
    })
}

pub fn put_role_policy(tx: &mut Tx, input: api::PutRolePolicyInput) -> Result<()> {
    admit_name(tx, &input.policy_name)?;
    PolicyKind::Identity.admit(tx, &input.policy_document, code::MALFORMED_POLICY_DOCUMENT)?;
    let role =
        tx.update::<Role>(&input.role_name, |role| role.inline.extend([(input.policy_name, input.policy_document)]))?;
    let message =
        format!("Maximum policy size of {} bytes exceeded for role {}", tx.limit(quota::INLINE_POLICY_SIZE), role.name);
    tx.admit_quota(
        quota::INLINE_POLICY_SIZE,
        role.inline.values().map(|it| size(it)).sum(),
        code::LIMIT_EXCEEDED,
        &message,
    )
}

pub fn get_role_policy(cx: &Snapshot, input: api::GetRolePolicyInput) -> Result<api::GetRolePolicyOutput> {
    let role = cx.get::<Role>(&input.role_name)?;
    let document = role.inline.get(&input.policy_name).ok_or_else(|| no_such_policy(&input.policy_name))?;
    Ok(api::GetRolePolicyOutput {
        role_name: role.name.shown(),
        policy_name: Some(input.policy_name),
        policy_document: encoded(document),
    })
}

pub fn delete_role_policy(tx: &mut Tx, input: api::DeleteRolePolicyInput) -> Result<()> {
    let mut role = tx.edit::<Role>(&input.role_name)?;
    role.inline.remove(&input.policy_name).ok_or_else(|| no_such_policy(&input.policy_name))?;
    tx.put(role);
    Ok(())
}

pub fn list_role_policies(cx: &Snapshot, input: api::ListRolePoliciesInput) -> Result<api::ListRolePoliciesOutput> {
    let paging = paging(input.max_items, input.marker);
    let role = cx.get::<Role>(&input.role_name)?;
    let (policy_names, marker) = paging.by_key(role.inline.keys().map(|name| (name, name.clone())))?;
    Ok(api::ListRolePoliciesOutput { policy_names, is_truncated: Some(marker.is_some()), marker })
}

fn no_such_policy(name: &str) -> Error {
    error!(code::NO_SUCH_ENTITY, "The role policy with name {name} cannot be found.")
}

#[cfg(test)]
mod tests {
    use crate::fixtures::{Aws, json};

    #[test]
    fn an_aws_policy_is_attached_by_its_full_path() {
        let aws = Aws::start();
        aws.role("watch", "monitoring.rds.amazonaws.com");
        let both = |path| json!({"RoleName": "watch", "PolicyArn": format!("arn:aws:iam::aws:policy{path}AmazonRDSEnhancedMonitoringRole")});
        aws.refused("AttachRolePolicy", both("/"), "NoSuchEntity");
        aws.ok("AttachRolePolicy", both("/service-role/"));
        let listed = aws.ok("ListAttachedRolePolicies", json!({"RoleName": "watch"}));
        assert_eq!(listed["AttachedPolicies"][0]["PolicyName"], "AmazonRDSEnhancedMonitoringRole");
        aws.refused("DeleteRole", json!({"RoleName": "watch"}), "DeleteConflict");
        aws.ok("DetachRolePolicy", both("/service-role/"));
        aws.ok("DeleteRole", json!({"RoleName": "watch"}));
    }
}
