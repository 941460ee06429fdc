//! A pool's users. A password is held to the pool's policy, and then forgotten.

use std::collections::{BTreeMap, BTreeSet};

use mocklord_core::prelude::*;

use super::api::UserStatusType as Status;
use super::group::Group;
use super::pool::Pool;
use super::schema::SUBJECT;
use super::{api, code, paging, pool_rules, rules};

/// The pool's ID, and a name by which the user is found there.
const LOGIN: Alias<User> = Alias::new("login");

#[derive(Debug, Clone)]
pub struct User {
    pub id: Id<Self>,
    pool: Id<Pool>,
    name: String,
    logins: Vec<String>,
    attributes: BTreeMap<String, String>,
    pub groups: BTreeSet<Id<Group>>,
    status: Status,
    is_enabled: bool,
    created: Timestamp,
    modified: Timestamp,
}

impl Resource for User {
    const KIND: &Kind = &Kind::new("cognito-idp:pool-user", code::USER_NOT_FOUND_EXCEPTION, "User does not exist: {}")
        .without_arn()
        .terraform(&["aws_cognito_user", "aws_cognito_user_in_group"])
        .holds_no_data()
        .named_by("Username");

    type Description = api::UserType;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, _: &Snapshot) -> api::UserType {
        let attribute = |(name, value)| api::AttributeType { name: Some(name), value: Some(value) };
        api::UserType {
            username: Some(self.name.clone()),
            attributes: self.attributes.clone().into_iter().map(attribute).collect(),
            enabled: Some(self.is_enabled),
            user_status: Some(self.status.clone()),
            user_create_date: Some(self.created),
            user_last_modified_date: Some(self.modified),
            mfa_options: Vec::new(),
        }
    }

    fn setup(&self, _: &Snapshot, setup: &mut Setup) {
        setup.list("Groups", &self.groups);
        setup.list("AttributeNames", self.attributes.keys());
    }

    fn links(&self, links: &mut Links) {
        links.part_of(&self.pool);
        self.groups.iter().for_each(|group| links.mentions(group));
        self.logins.iter().for_each(|login| links.alias(&LOGIN, login));
    }
}

fn has_form(attribute: &str, value: &str) -> bool {
    match attribute {
        "email" => value.split_once('@').is_some_and(|(name, host)| !name.is_empty() && !host.is_empty()),
        "phone_number" => value.strip_prefix('+').is_some_and(|digits| digits.parse::<u64>().is_ok()),
        _ => true,
    }
}

impl Pool {
    fn folded(&self, name: &str) -> String {
        let ignores_case =
            self.settings.username_configuration.as_ref().is_some_and(|it| it.case_sensitive == Some(false));
        if ignores_case { name.to_lowercase() } else { name.into() }
    }

    fn login(&self, name: &str) -> String {
        self.part::<User>(&self.folded(name)).to_string()
    }

    /// The attributes that stand in place of a user's name.
    fn naming_attributes(&self) -> Vec<String> {
        self.settings.username_attributes.iter().map(ToString::to_string).collect()
    }

    fn check_password(&self, password: &str) -> Result<()> {
        let Some(policy) = self.settings.policies.as_ref().and_then(|it| it.password_policy.as_ref()) else {
            return Ok(());
        };
        let lacks =
            |is_required, class: fn(&char) -> bool| is_required == Some(true) && !password.chars().any(|c| class(&c));
        let faults = [
            (i32::try_from(password.chars().count()).ok() < policy.minimum_length, "not long enough"),
            (lacks(policy.require_lowercase, char::is_ascii_lowercase), "must have lowercase characters"),
            (lacks(policy.require_uppercase, char::is_ascii_uppercase), "must have uppercase characters"),
            (lacks(policy.require_numbers, char::is_ascii_digit), "must have numeric characters"),
            (lacks(policy.require_symbols, |c| !c.is_alphanumeric()), "must have symbol characters"),
        ];
        if let Some((_, fault)) = faults.iter().find(|(is_at_fault, _)| *is_at_fault) {
            refuse!(
                code::INVALID_PASSWORD_EXCEPTION,
                [Password, TemporaryPassword, UserPoolId],
                "Password did not conform with password policy: Password {fault}"
            );
        }
        Ok(())
    }

    fn check_attribute(&self, name: &str, value: &str) -> Result<()> {
        let misformed = (!has_form(name, value)).then_some("Invalid format.");
        if let Some(fault) = self.schema.fault(name, value).or(misformed) {
            refuse!(
                code::INVALID,
                [UserAttributes, UserPoolId],
                "Attributes did not conform to the schema: {name}: {fault}"
            );
        }
        Ok(())
    }
}

impl User {
    pub fn named(cx: &Snapshot, pool: &str, name: &str) -> Result<Arc<Self>> {
        cx.find_by(&LOGIN, cx.get::<Pool>(pool)?.login(name)).ok_or_else(|| Self::KIND.not_found(name))
    }

    /// An empty value takes the attribute away.
    fn set_attributes(&mut self, cx: &Snapshot, pool: &Pool, attributes: Vec<api::AttributeType>) -> Result<()> {
        for attribute in attributes {
            let (name, value) = (attribute.name.unwrap_or_default(), attribute.value.unwrap_or_default());
            ensure!(
                name != SUBJECT,
                code::INVALID,
                [UserAttributes],
                "Cannot modify the non-mutable attribute {SUBJECT}"
            );
            if value.is_empty() {
                self.attributes.remove(&name);
            } else {
                cx.admit(rules::FIT, pool.check_attribute(&name, &value))?;
                self.attributes.insert(name, value);
            }
        }
        Ok(())
    }

    fn save(mut self, tx: &mut Tx, pool: &Pool) -> Result<Arc<Self>> {
        let naming = pool.naming_attributes();
        let names = naming.iter().map(String::as_str).chain([SUBJECT]).filter_map(|name| self.attributes.get(name));
        self.logins = names.chain([&self.name]).map(|name| pool.login(name)).collect();
        self.logins.dedup();
        if let Some(other) =
            self.logins.iter().filter_map(|login| tx.find_by(&LOGIN, login)).find(|it| it.id != self.id)
        {
            refuse!(code::USERNAME_EXISTS_EXCEPTION, [Username, other.id.conflict()], "User account already exists");
        }
        self.modified = tx.now();
        Ok(tx.put(self))
    }
}

fn change(
    tx: &mut Tx,
    pool: &str,
    name: &str,
    change: impl FnOnce(&Snapshot, &Pool, &mut User) -> Result<()>,
) -> Result<()> {
    let mut user = Arc::unwrap_or_clone(User::named(tx, pool, name)?);
    let pool = tx.get::<Pool>(pool)?;
    change(tx, &pool, &mut user)?;
    user.save(tx, &pool)?;
    Ok(())
}

pub fn admin_create_user(tx: &mut Tx, input: api::AdminCreateUserInput) -> Result<api::AdminCreateUserOutput> {
    let pool = tx.get::<Pool>(&input.user_pool_id)?;
    let password = mocklord_core::text::given(input.temporary_password);
    if let Some(password) = &password {
        tx.admit(rules::FIT, pool.check_password(password))?;
    }
    if input.message_action == Some(api::MessageActionType::Resend) {
        let user = User::named(tx, &input.user_pool_id, &input.username)?;
        return Ok(api::AdminCreateUserOutput { user: Some(user.describe(tx)) });
    }
    let naming = pool.naming_attributes();
    let named_by = naming.iter().find(|attribute| has_form(attribute, &input.username));
    admit!(
        tx,
        rules::FIT,
        naming.is_empty() || named_by.is_some(),
        code::INVALID,
        [Username, UserPoolId],
        "Username should be an {}.",
        naming.join(" or a ")
    );
    let is_free = |cx: &Snapshot, subject: &String| cx.find::<User>(pool.part::<User>(subject)).is_none();
    let subject = tx.generate_unused(SUBJECT, |entropy| entropy.uuid().to_string(), is_free)?;
    let needs_password = password.is_some() || !pool_rules::is_passwordless(&pool);
    let mut user = User {
        id: pool.part(&subject),
        pool: pool.id.clone(),
        name: if named_by.is_some() { subject.clone() } else { pool.folded(&input.username) },
        logins: Vec::new(),
        attributes: BTreeMap::from([(SUBJECT.into(), subject)]),
        groups: BTreeSet::new(),
        status: if needs_password { Status::ForceChangePassword } else { Status::Confirmed },
        is_enabled: true,
        created: tx.now(),
        modified: tx.now(),
    };
    user.set_attributes(tx, &pool, input.user_attributes)?;
    user.attributes.extend(named_by.map(|attribute| (attribute.clone(), input.username)));
    Ok(api::AdminCreateUserOutput { user: Some(user.save(tx, &pool)?.describe(tx)) })
}

fn admit_mutable(cx: &Snapshot, pool: &Pool, name: &str) -> Result<()> {
    admit!(
        cx,
        rules::FIT,
        !pool.schema.is_immutable(name),
        code::INVALID,
        [UserAttributes, UserAttributeNames, UserPoolId],
        "Invalid user attributes: {name}: Attribute cannot be updated."
    );
    Ok(())
}

pub fn admin_update_user_attributes(
    tx: &mut Tx,
    input: api::AdminUpdateUserAttributesInput,
) -> Result<api::AdminUpdateUserAttributesOutput> {
    change(tx, &input.user_pool_id, &input.username, |cx, pool, user| {
        input.user_attributes.iter().flat_map(|it| &it.name).try_for_each(|name| admit_mutable(cx, pool, name))?;
        user.set_attributes(cx, pool, input.user_attributes)
    })?;
    Ok(api::AdminUpdateUserAttributesOutput {})
}

pub fn admin_delete_user_attributes(
    tx: &mut Tx,
    input: api::AdminDeleteUserAttributesInput,
) -> Result<api::AdminDeleteUserAttributesOutput> {
    change(tx, &input.user_pool_id, &input.username, |cx, pool, user| {
        for name in &input.user_attribute_names {
            admit_mutable(cx, pool, name)?;
            user.attributes.remove(name);
        }
        Ok(())
    })?;
    Ok(api::AdminDeleteUserAttributesOutput {})
}

pub fn admin_set_user_password(
    tx: &mut Tx,
    input: api::AdminSetUserPasswordInput,
) -> Result<api::AdminSetUserPasswordOutput> {
    change(tx, &input.user_pool_id, &input.username, |cx, pool, user| {
        cx.admit(rules::FIT, pool.check_password(&input.password))?;
        user.status = if input.permanent == Some(true) { Status::Confirmed } else { Status::ForceChangePassword };
        Ok(())
    })?;
    Ok(api::AdminSetUserPasswordOutput {})
}

fn set_enabled(tx: &mut Tx, pool: &str, name: &str, is_enabled: bool) -> Result<()> {
    change(tx, pool, name, |_, _, user| {
        user.is_enabled = is_enabled;
        Ok(())
    })
}

pub fn admin_enable_user(tx: &mut Tx, input: api::AdminEnableUserInput) -> Result<api::AdminEnableUserOutput> {
    set_enabled(tx, &input.user_pool_id, &input.username, true)?;
    Ok(api::AdminEnableUserOutput {})
}

pub fn admin_disable_user(tx: &mut Tx, input: api::AdminDisableUserInput) -> Result<api::AdminDisableUserOutput> {
    set_enabled(tx, &input.user_pool_id, &input.username, false)?;
    Ok(api::AdminDisableUserOutput {})
}

pub fn admin_get_user(cx: &Snapshot, input: api::AdminGetUserInput) -> Result<api::AdminGetUserOutput> {
    let user = User::named(cx, &input.user_pool_id, &input.username)?.describe(cx);
    Ok(api::AdminGetUserOutput {
        username: user.username,
        user_attributes: user.attributes,
        enabled: user.enabled,
        user_status: user.user_status,
        user_create_date: user.user_create_date,
        user_last_modified_date: user.user_last_modified_date,
        ..Default::default()
    })
}

pub fn list_users(cx: &Snapshot, input: api::ListUsersInput) -> Result<api::ListUsersOutput> {
    let pool = cx.get::<Pool>(&input.user_pool_id)?;
    ensure!(
        input.filter.is_none_or(|filter| filter.is_empty()),
        code::INVALID,
        [Filter, About::LackingFeature],
        "Mocklord cannot filter a pool's users"
    );
    let paging = paging(input.limit, input.pagination_token);
    let (mut users, pagination_token) = paging.described(cx, paging.linked::<User, _>(cx, &pool.id))?;
    let wanted = &input.attributes_to_get;
    let is_wanted =
        |it: &api::AttributeType| wanted.is_empty() || it.name.as_ref().is_some_and(|name| wanted.contains(name));
    users.iter_mut().for_each(|user| user.attributes.retain(is_wanted));
    Ok(api::ListUsersOutput { users, pagination_token })
}

pub fn admin_delete_user(tx: &mut Tx, input: api::AdminDeleteUserInput) -> Result<()> {
    let user = User::named(tx, &input.user_pool_id, &input.username)?;
    tx.delete::<User>(&user.id)?;
    Ok(())
}
