//! Roles.

use std::collections::{BTreeMap, BTreeSet};

use mocklord_core::policy::PolicyKind;
use mocklord_core::prelude::*;
use mocklord_core::tagging::{listed, paged, untag};

use super::entity::{Entity, encoded, paging};
use super::policy::{self, Policy};
use super::{TAGS, api, code};

#[derive(Debug, Clone)]
pub struct Role {
    pub name: Id<Self>,
    pub entity: Entity,
    pub trust: String,
    pub longest_session_seconds: i32,
    /// Documents by name.
    pub inline: BTreeMap<String, String>,
    /// The ARNs of managed policies.
    pub attached: BTreeSet<String>,
    pub boundary: Option<String>,
    description: Option<String>,
}

/// The roles that have a policy attached, by its ARN.
pub const ATTACHED: Alias<Role> = Alias::new("attached-policy");
/// The roles that have a policy as their boundary, by its ARN.
pub const BOUNDED: Alias<Role> = Alias::new("permissions-boundary");

impl Resource for Role {
    const KIND: &Kind = &Kind::new("iam:role", code::NO_SUCH_ENTITY, "The role with name {} cannot be found.")
        .in_use(code::DELETE_CONFLICT, "Cannot delete entity, must remove roles from instance profile first.")
        .global()
        .ignoring_case();

    type Description = api::Role;

    fn id(&self) -> &Id<Self> {
        &self.name
    }

    fn describe(&self, cx: &Snapshot) -> api::Role {
        api::Role {
            path: Some(self.entity.path.clone()),
            role_name: self.name.shown(),
            role_id: Some(self.entity.unique_id.clone()),
            arn: Some(self.entity.arn.clone()),
            create_date: Some(self.entity.created),
            assume_role_policy_document: encoded(&self.trust),
            description: self.description.clone(),
            max_session_duration: Some(self.longest_session_seconds),
            permissions_boundary: self.boundary.clone().map(|arn| api::AttachedPermissionsBoundary {
                permissions_boundary_type: Some("Policy".into()),
                permissions_boundary_arn: Some(arn),
            }),
            tags: listed(&cx.tags(&self.name)),
            role_last_used: Some(api::RoleLastUsed::default()),
            ..Default::default()
        }
    }

    fn links(&self, links: &mut Links) {
        self.attached.iter().for_each(|arn| links.alias(&ATTACHED, arn));
        self.boundary.iter().for_each(|arn| links.alias(&BOUNDED, arn));
        self.attached.iter().chain(&self.boundary).filter_map(|arn| Policy::id_in(arn)).for_each(|id| links.holds(&id));
    }
}

pub fn create_role(tx: &mut Tx, input: api::CreateRoleInput) -> Result<api::CreateRoleOutput> {
    let name = Id::new(&input.role_name);
    ensure!(tx.find::<Role>(&name).is_none(), code::ENTITY_ALREADY_EXISTS, "Role with name {name} already exists.");
    PolicyKind::Trust.admit(tx, &input.assume_role_policy_document, code::MALFORMED_POLICY_DOCUMENT)?;
    input.permissions_boundary.iter().try_for_each(|arn| policy::ensure_attachable(tx, arn))?;
    let role = Role {
        entity: Entity::new::<Role>(tx, name.as_str(), input.path, "AROA")?,
        name,
        trust: input.assume_role_policy_document,
        longest_session_seconds: input.max_session_duration.unwrap_or(3600),
        inline: BTreeMap::new(),
        attached: BTreeSet::new(),
        boundary: input.permissions_boundary,
        description: input.description,
    };
    let tags = TAGS.requested(tx, &input.tags)?;
    Ok(api::CreateRoleOutput { role: Some(tx.create(role, tags).describe(tx)) })
}

pub fn get_role(cx: &Snapshot, input: api::GetRoleInput) -> Result<api::GetRoleOutput> {
    Ok(api::GetRoleOutput { role: Some(cx.get::<Role>(&input.role_name)?.describe(cx)) })
}

pub fn list_roles(cx: &Snapshot, input: api::ListRolesInput) -> Result<api::ListRolesOutput> {
    let paging = paging(input.max_items, input.marker);
    let roles = paging.records::<Role>(cx).filter(|role| role.entity.is_under(input.path_prefix.as_deref()));
    let (roles, marker) = paging.described(cx, roles)?;
    Ok(api::ListRolesOutput { roles, is_truncated: Some(marker.is_some()), marker })
}

pub fn delete_role(tx: &mut Tx, input: api::DeleteRoleInput) -> Result<()> {
    let role = tx.delete::<Role>(&input.role_name)?;
    ensure!(role.attached.is_empty(), code::DELETE_CONFLICT, "Cannot delete entity, must detach all policies first.");
    ensure!(role.inline.is_empty(), code::DELETE_CONFLICT, "Cannot delete entity, must delete policies first.");
    Ok(())
}

pub fn update_role(tx: &mut Tx, input: api::UpdateRoleInput) -> Result<api::UpdateRoleOutput> {
    tx.update::<Role>(&input.role_name, |role| {
        role.description = input.description.or(role.description.take());
        role.longest_session_seconds = input.max_session_duration.unwrap_or(role.longest_session_seconds);
    })?;
    Ok(api::UpdateRoleOutput {})
}

pub fn update_role_description(
    tx: &mut Tx,
    input: api::UpdateRoleDescriptionInput,
) -> Result<api::UpdateRoleDescriptionOutput> {
    let role = tx.update::<Role>(&input.role_name, |role| role.description = Some(input.description))?;
    Ok(api::UpdateRoleDescriptionOutput { role: Some(role.describe(tx)) })
}

pub fn update_assume_role_policy(tx: &mut Tx, input: api::UpdateAssumeRolePolicyInput) -> Result<()> {
    PolicyKind::Trust.admit(tx, &input.policy_document, code::MALFORMED_POLICY_DOCUMENT)?;
    tx.update::<Role>(&input.role_name, |role| role.trust = input.policy_document)?;
    Ok(())
}

pub fn put_role_permissions_boundary(tx: &mut Tx, input: api::PutRolePermissionsBoundaryInput) -> Result<()> {
    policy::ensure_attachable(tx, &input.permissions_boundary)?;
    tx.update::<Role>(&input.role_name, |role| role.boundary = Some(input.permissions_boundary))?;
    Ok(())
}

pub fn delete_role_permissions_boundary(tx: &mut Tx, input: api::DeleteRolePermissionsBoundaryInput) -> Result<()> {
    tx.update::<Role>(&input.role_name, |role| role.boundary = None)?;
    Ok(())
}

pub fn tag_role(tx: &mut Tx, input: api::TagRoleInput) -> Result<()> {
    let role = tx.get::<Role>(&input.role_name)?;
    TAGS.tag(tx, &role.name, &input.tags)
}

pub fn untag_role(tx: &mut Tx, input: api::UntagRoleInput) -> Result<()> {
    tx.get::<Role>(&input.role_name).map(|role| untag(tx, &role.name, &input.tag_keys))
}

pub fn list_role_tags(cx: &Snapshot, input: api::ListRoleTagsInput) -> Result<api::ListRoleTagsOutput> {
    let paging = paging(input.max_items, input.marker);
    let tags = cx.tags(&cx.get::<Role>(&input.role_name)?.name);
    let (tags, marker) = paged(&tags, &paging)?;
    Ok(api::ListRoleTagsOutput { tags, is_truncated: Some(marker.is_some()), marker })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::{Aws, json};

    #[test]
    fn a_role_is_global_and_found_in_any_case() {
        let aws = Aws::start();
        assert_eq!(aws.role("Web", "ec2.amazonaws.com"), "arn:aws:iam::123456789012:role/Web");
        let role = &aws.in_region("eu-west-1").ok("GetRole", json!({"RoleName": "web"}))["Role"];
        assert_eq!((&role["RoleName"], &role["MaxSessionDuration"]), (&json!("Web"), &json!(3600)));
        assert!(role["AssumeRolePolicyDocument"].as_str().unwrap().starts_with("%7B%22"));
        aws.refused("CreateRole", json!({"RoleName": "WEB", "AssumeRolePolicyDocument": "{}"}), "EntityAlreadyExists");
        aws.refused(
            "CreateRole",
            json!({"RoleName": "b", "AssumeRolePolicyDocument": "{}"}),
            "MalformedPolicyDocument",
        );
    }
}
