//! Groups of a pool's users.

use mocklord_core::prelude::*;

use super::pool::Pool;
use super::user::User;
use super::{api, code, paging};

#[derive(Debug, Clone)]
pub struct Group {
    pub id: Id<Self>,
    pool: Id<Pool>,
    settings: api::GroupType,
}

impl Resource for Group {
    const KIND: &Kind = &Kind::new("cognito-idp:user-group", code::NOT_FOUND, "Group not found: {}")
        .without_arn()
        .terraform(&["aws_cognito_user_group"])
        .holds_no_data()
        .named_by("GroupName");

    type Description = api::GroupType;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, _: &Snapshot) -> api::GroupType {
        api::GroupType { user_pool_id: self.pool.shown(), ..self.settings.clone() }
    }

    fn links(&self, links: &mut Links) {
        links.part_of(&self.pool);
        self.settings.role_arn.iter().for_each(|role| links.mentions_arn(known::ROLE, role));
    }
}

impl Group {
    pub fn named(cx: &Snapshot, pool: &str, name: &str) -> Result<Arc<Self>> {
        cx.get(cx.get::<Pool>(pool)?.part::<Self>(name))
    }
}

pub fn create_group(tx: &mut Tx, input: api::CreateGroupInput) -> Result<api::CreateGroupOutput> {
    let pool = tx.get::<Pool>(&input.user_pool_id)?;
    let id = pool.part::<Group>(&input.group_name);
    ensure!(
        tx.find::<Group>(&id).is_none(),
        code::GROUP_EXISTS_EXCEPTION,
        [GroupName, id.conflict()],
        "A group with the name {} already exists.",
        input.group_name
    );
    let settings = api::GroupType {
        group_name: Some(input.group_name),
        description: input.description,
        precedence: input.precedence,
        role_arn: input.role_arn,
        creation_date: Some(tx.now()),
        last_modified_date: Some(tx.now()),
        user_pool_id: None,
    };
    Ok(api::CreateGroupOutput { group: Some(tx.put(Group { id, pool: pool.id.clone(), settings }).describe(tx)) })
}

pub fn update_group(tx: &mut Tx, input: api::UpdateGroupInput) -> Result<api::UpdateGroupOutput> {
    let mut group = Arc::unwrap_or_clone(Group::named(tx, &input.user_pool_id, &input.group_name)?);
    set_given!(group.settings, input: description precedence role_arn);
    group.settings.last_modified_date = Some(tx.now());
    Ok(api::UpdateGroupOutput { group: Some(tx.put(group).describe(tx)) })
}

pub fn get_group(cx: &Snapshot, input: api::GetGroupInput) -> Result<api::GetGroupOutput> {
    Ok(api::GetGroupOutput { group: Some(Group::named(cx, &input.user_pool_id, &input.group_name)?.describe(cx)) })
}

pub fn list_groups(cx: &Snapshot, input: api::ListGroupsInput) -> Result<api::ListGroupsOutput> {
    let pool = cx.get::<Pool>(&input.user_pool_id)?;
    let paging = paging(input.limit, input.next_token);
    let (groups, next_token) = paging.described(cx, paging.linked::<Group, _>(cx, &pool.id))?;
    Ok(api::ListGroupsOutput { groups, next_token })
}

pub fn delete_group(tx: &mut Tx, input: api::DeleteGroupInput) -> Result<()> {
    let group = Group::named(tx, &input.user_pool_id, &input.group_name)?;
    for member in tx.linked::<User, _>(&group.id).collect::<Vec<_>>() {
        tx.update::<User>(&member.id, |user| _ = user.groups.remove(&group.id))?;
    }
    tx.delete::<Group>(&group.id)?;
    Ok(())
}
