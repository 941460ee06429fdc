//! Which users are in which groups.

use mocklord_core::prelude::*;

use super::group::Group;
use super::user::User;
use super::{api, paging};

pub fn admin_add_user_to_group(tx: &mut Tx, input: api::AdminAddUserToGroupInput) -> Result<()> {
    let group = Group::named(tx, &input.user_pool_id, &input.group_name)?;
    let user = User::named(tx, &input.user_pool_id, &input.username)?;
    tx.update::<User>(&user.id, |user| _ = user.groups.insert(group.id.clone()))?;
    Ok(())
}

pub fn admin_remove_user_from_group(tx: &mut Tx, input: api::AdminRemoveUserFromGroupInput) -> Result<()> {
    let group = Group::named(tx, &input.user_pool_id, &input.group_name)?;
    let user = User::named(tx, &input.user_pool_id, &input.username)?;
    tx.update::<User>(&user.id, |user| _ = user.groups.remove(&group.id))?;
    Ok(())
}

pub fn admin_list_groups_for_user(
    cx: &Snapshot,
    input: api::AdminListGroupsForUserInput,
) -> Result<api::AdminListGroupsForUserOutput> {
    let user = User::named(cx, &input.user_pool_id, &input.username)?;
    let groups = paging::in_order(user.groups.iter().filter_map(|id| cx.find::<Group>(id)));
    let (groups, next_token) = paging(input.limit, input.next_token).described(cx, groups)?;
    Ok(api::AdminListGroupsForUserOutput { groups, next_token })
}

pub fn list_users_in_group(cx: &Snapshot, input: api::ListUsersInGroupInput) -> Result<api::ListUsersInGroupOutput> {
    let group = Group::named(cx, &input.user_pool_id, &input.group_name)?;
    let paging = paging(input.limit, input.next_token);
    let (users, next_token) = paging.described(cx, paging.linked::<User, _>(cx, &group.id))?;
    Ok(api::ListUsersInGroupOutput { users, next_token })
}
