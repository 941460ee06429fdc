//! Groups of users, by which a cache admits them.

use std::collections::BTreeSet;

use mocklord_core::prelude::*;

use super::engine::Engine;
use super::group::ReplicationGroup;
use super::serverless::ServerlessCache;
use super::tags::TAGS;
use super::user::{self, DEFAULT, User};
use super::{api, code, named_or_all, new_id, page, rules};

#[derive(Debug, Clone)]
pub struct UserGroup {
    pub id: Id<Self>,
    pub engine: Engine,
    pub users: BTreeSet<Id<User>>,
}

impl Resource for UserGroup {
    const KIND: &Kind = &Kind::new("elasticache:usergroup", code::USER_GROUP_NOT_FOUND, "User group {} not found.")
        .arn("elasticache:{region}:{account}:usergroup:{id}")
        .terraform(&["aws_elasticache_user_group", "aws_elasticache_user_group_association"])
        .holds_no_data()
        .ignoring_case()
        .in_use(code::INVALID_USER_GROUP_STATE, "User group {} is in use by a cache and cannot be deleted.");

    type Description = api::UserGroup;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::UserGroup {
        api::UserGroup {
            user_group_id: self.id.shown(),
            arn: cx.arn(&self.id),
            status: Some("active".into()),
            engine: self.engine.shown(),
            minimum_engine_version: user::minimum_version(self.engine),
            user_ids: self.users.iter().map(Id::to_string).collect(),
            replication_groups: cx.linked::<ReplicationGroup, _>(&self.id).map(|group| group.id.to_string()).collect(),
            serverless_caches: cx.linked::<ServerlessCache, _>(&self.id).map(|cache| cache.name.to_string()).collect(),
            pending_changes: None,
        }
    }

    fn links(&self, links: &mut Links) {
        self.users.iter().for_each(|user| links.mentions(user));
    }
}

impl UserGroup {
    /// A cache of Valkey takes the groups of both engines, and one of Redis only its own.
    pub fn admit_cache(&self, cx: &Snapshot, engine: Engine) -> Result<()> {
        admit!(
            cx,
            rules::FIT,
            engine == self.engine || engine == Engine::Valkey,
            code::INVALID_PARAMETER_COMBINATION,
            [Engine, UserGroupId, UserGroupIds, UserGroupIdsToAdd],
            "The user group {} of the engine {} cannot be used with {engine}.",
            self.id,
            self.engine
        );
        Ok(())
    }

    fn check(&self, cx: &Snapshot) -> Result<()> {
        let mut names = BTreeSet::new();
        for id in &self.users {
            let user = User::named(cx, id.as_str())?;
            ensure!(
                names.insert(user.name.clone()),
                code::DUPLICATE_USER_NAME,
                [UserIds, UserIdsToAdd, UserName],
                "Duplicate user name {} is not allowed in a user group.",
                user.name
            );
            ensure!(
                user.engine == self.engine || self.engine == Engine::Valkey,
                code::INVALID_PARAMETER_COMBINATION,
                [UserIds, UserIdsToAdd, Engine],
                "The user {id} of the engine {} cannot be in a user group of {}.",
                user.engine,
                self.engine
            );
        }
        ensure!(
            self.engine == Engine::Valkey || names.contains(DEFAULT),
            code::DEFAULT_USER_REQUIRED,
            [UserIds, UserIdsToRemove, UserName],
            "User group needs to contain a user with the user name default."
        );
        Ok(())
    }

    fn save(mut self, tx: &mut Tx, added: &[String]) -> Result<api::UserGroup> {
        for id in added {
            self.users.insert(User::named(tx, id)?.id.clone());
        }
        tx.admit(rules::USER, self.check(tx))?;
        Ok(tx.put(self).describe(tx))
    }
}

pub fn create_user_group(tx: &mut Tx, input: api::CreateUserGroupInput) -> Result<api::CreateUserGroupOutput> {
    let id = new_id(tx, "UserGroupId", &input.user_group_id, 40, code::USER_GROUP_ALREADY_EXISTS)?;
    let group = UserGroup { id: id.clone(), engine: user::engine(&input.engine)?, users: BTreeSet::new() };
    let shown = group.save(tx, &input.user_ids)?;
    TAGS.tag(tx, &id, &input.tags)?;
    Ok(shown)
}

pub fn describe_user_groups(
    cx: &Snapshot,
    input: api::DescribeUserGroupsInput,
) -> Result<api::DescribeUserGroupsOutput> {
    let paging = page(input.max_records, input.marker);
    let (user_groups, marker) = paging.described(cx, named_or_all::<UserGroup>(cx, input.user_group_id, &paging)?)?;
    Ok(api::DescribeUserGroupsOutput { user_groups, marker })
}

pub fn modify_user_group(tx: &mut Tx, input: api::ModifyUserGroupInput) -> Result<api::ModifyUserGroupOutput> {
    let mut group = tx.edit::<UserGroup>(&input.user_group_id)?;
    set(&mut group.engine, input.engine.as_deref().map(user::engine).transpose()?);
    for id in &input.user_ids_to_remove {
        ensure!(
            group.users.remove(&Id::new(id.to_lowercase())),
            code::INVALID_PARAMETER_VALUE,
            [UserIdsToRemove],
            "User {id} is not a member of user group {}.",
            group.id
        );
    }
    group.save(tx, &input.user_ids_to_add)
}

pub fn delete_user_group(tx: &mut Tx, input: api::DeleteUserGroupInput) -> Result<api::DeleteUserGroupOutput> {
    let group = tx.delete::<UserGroup>(&input.user_group_id)?;
    Ok(api::UserGroup { status: Some("deleting".into()), ..group.describe(tx) })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_group_has_exactly_one_default_user() {
        let aws = Aws::start();
        let (own, staff) = (json!({"UserId": "own"}), json!({"UserGroupId": "staff"}));
        let create = |password: &str| {
            with(
                own.clone(),
                json!({"UserName": "default", "Engine": "REDIS", "AccessString": "off", "Passwords": [password]}),
            )
        };
        aws.refused("elasticache:CreateUser", create("short"), INVALID);
        aws.ok("elasticache:CreateUser", create("a-long-enough-password"));
        assert_eq!(
            aws.ok("ModifyUser", with(own.clone(), json!({"AppendAccessString": "-@all"})))["AccessString"],
            "off -@all"
        );
        assert!(!aws.resources().to_string().contains("a-long-enough-password"));

        aws.ok("CreateUserGroup", with(staff.clone(), json!({"Engine": "redis", "UserIds": ["default"]})));
        let add = with(staff.clone(), json!({"UserIdsToAdd": ["own"]}));
        aws.refused("ModifyUserGroup", add.clone(), "DuplicateUserName");
        aws.ok("ModifyUserGroup", with(add, json!({"UserIdsToRemove": ["default"]})));
        assert_eq!(aws.ok("DescribeUserGroups", json!({}))["UserGroups"][0]["UserIds"], json!(["own"]));
        assert_eq!(aws.ok("DescribeUsers", own.clone())["Users"][0]["UserGroupIds"], json!(["staff"]));
        aws.refused("elasticache:DeleteUser", own.clone(), "DefaultUserAssociatedToUserGroup");
        aws.ok("DeleteUserGroup", staff);
        aws.ok("elasticache:DeleteUser", own);
    }
}
