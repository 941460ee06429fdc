//! Groups of users.

use mocklord_core::prelude::*;
use mocklord_core::store::Quota;

use super::attachment::{Identity, Policies};
use super::entity::{Entity, paging};
use super::rules::quota;
use super::user::User;
use super::{api, code};

#[derive(Debug, Clone)]
pub struct Group {
    name: Id<Self>,
    entity: Entity,
    policies: Policies,
}

impl Resource for Group {
    const KIND: &Kind = &Kind::new("iam:group", code::NO_SUCH_ENTITY, "The group with name {} cannot be found.")
        .arn("iam::{account}:group*/{id}")
        .terraform(&["aws_iam_group", "aws_iam_group_policy", "aws_iam_group_policy_attachment"])
        .holds_no_data()
        .in_use(code::DELETE_CONFLICT, "Cannot delete entity, must remove users from group first.")
        .global()
        .ignoring_case();

    type Description = api::Group;

    fn id(&self) -> &Id<Self> {
        &self.name
    }

    fn describe(&self, _: &Snapshot) -> api::Group {
        api::Group {
            path: Some(self.entity.path.clone()),
            group_name: self.name.shown(),
            group_id: Some(self.entity.unique_id.clone()),
            arn: Some(self.entity.arn.clone()),
            create_date: Some(self.entity.created),
        }
    }

    fn setup(&self, _: &Snapshot, setup: &mut Setup) {
        self.policies.show(setup);
    }

    fn links(&self, links: &mut Links) {
        self.policies.link::<Self>(links);
    }
}

impl Identity for Group {
    const MOST_ATTACHED: Quota = quota::POLICIES_PER_GROUP;
    const INLINE_SIZE: Quota = quota::GROUP_POLICY_SIZE;

    fn entity(&self) -> &Entity {
        &self.entity
    }

    fn policies(&self) -> &Policies {
        &self.policies
    }

    fn policies_mut(&mut self) -> &mut Policies {
        &mut self.policies
    }
}

pub fn create_group(tx: &mut Tx, input: api::CreateGroupInput) -> Result<api::CreateGroupOutput> {
    let name = Id::new(&input.group_name);
    ensure!(
        tx.find::<Group>(&name).is_none(),
        code::ENTITY_ALREADY_EXISTS,
        [GroupName],
        "Group with name {name} already exists."
    );
    tx.admit_quota(
        quota::GROUPS,
        tx.count::<Group>() + 1,
        code::LIMIT_EXCEEDED,
        "Cannot exceed quota for GroupsPerAccount",
    )?;
    let entity = Entity::new::<Group>(tx, name.as_str(), input.path, "AGPA")?;
    Ok(api::CreateGroupOutput {
        group: Some(tx.put(Group { name, entity, policies: Policies::default() }).describe(tx)),
    })
}

pub fn get_group(cx: &Snapshot, input: api::GetGroupInput) -> Result<api::GetGroupOutput> {
    let group = cx.get::<Group>(&input.group_name)?;
    let paging = paging(input.max_items, input.marker);
    let (users, marker) = paging.described(cx, paging.linked::<User, _>(cx, &group.name))?;
    Ok(api::GetGroupOutput { group: Some(group.describe(cx)), users, is_truncated: Some(marker.is_some()), marker })
}

pub fn list_groups(cx: &Snapshot, input: api::ListGroupsInput) -> Result<api::ListGroupsOutput> {
    let paging = paging(input.max_items, input.marker);
    let groups = paging.records::<Group>(cx).filter(|group| group.entity.is_under(input.path_prefix.as_deref()));
    let (groups, marker) = paging.described(cx, groups)?;
    Ok(api::ListGroupsOutput { groups, is_truncated: Some(marker.is_some()), marker })
}

pub fn list_groups_for_user(cx: &Snapshot, input: api::ListGroupsForUserInput) -> Result<api::ListGroupsForUserOutput> {
    let user = cx.get::<User>(&input.user_name)?;
    let groups = mocklord_core::paging::in_order(user.groups.iter().filter_map(|id| cx.find::<Group>(id)));
    let (groups, marker) = paging(input.max_items, input.marker).described(cx, groups)?;
    Ok(api::ListGroupsForUserOutput { groups, is_truncated: Some(marker.is_some()), marker })
}

pub fn update_group(tx: &mut Tx, input: api::UpdateGroupInput) -> Result<()> {
    let mut group = tx.edit::<Group>(&input.group_name)?;
    let members: Vec<Id<User>> = tx.linked::<User, _>(&group.name).map(|user| user.name.clone()).collect();
    for member in &members {
        tx.update(member, |user: &mut User| user.groups.retain(|id| *id != group.name))?;
    }
    tx.delete(&group.name)?;
    set(&mut group.name, input.new_group_name.map(Id::new));
    group.entity.rename(tx, &group.name, input.new_path)?;
    let group = tx.put(group);
    for member in &members {
        tx.update(member, |user: &mut User| user.groups.extend([group.name.clone()]))?;
    }
    Ok(())
}

pub fn delete_group(tx: &mut Tx, input: api::DeleteGroupInput) -> Result<()> {
    tx.delete::<Group>(&input.group_name)?.policies.ensure_none()
}

pub fn add_user_to_group(tx: &mut Tx, input: api::AddUserToGroupInput) -> Result<()> {
    let group = tx.get::<Group>(&input.group_name)?;
    let user = tx.update::<User>(&input.user_name, |user| user.groups.extend([group.name.clone()]))?;
    tx.admit_quota(
        quota::GROUPS_PER_USER,
        user.groups.len(),
        code::LIMIT_EXCEEDED,
        "Cannot exceed quota for GroupsPerUser",
    )
}

pub fn remove_user_from_group(tx: &mut Tx, input: api::RemoveUserFromGroupInput) -> Result<()> {
    let group = tx.get::<Group>(&input.group_name)?;
    tx.update::<User>(&input.user_name, |user| user.groups.retain(|id| *id != group.name))?;
    Ok(())
}
