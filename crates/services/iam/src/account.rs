//! The account's alias and password policy.

use mocklord_core::prelude::*;
use mocklord_core::rules::PARAMETER_VALUE;

use super::{api, code};

#[derive(Debug, Clone)]
pub struct AccountAlias {
    name: Id<Self>,
}

impl Resource for AccountAlias {
    const KIND: &Kind = &Kind::new("iam:account-alias", code::NO_SUCH_ENTITY, "The account alias {} cannot be found.")
        .without_arn()
        .terraform(&["aws_iam_account_alias"])
        .holds_no_data()
        .global();

    type Description = api::ListAccountAliasesOutput;

    fn id(&self) -> &Id<Self> {
        &self.name
    }

    fn describe(&self, _: &Snapshot) -> api::ListAccountAliasesOutput {
        api::ListAccountAliasesOutput { account_aliases: vec![self.name.to_string()], ..Default::default() }
    }
}

pub fn create_account_alias(tx: &mut Tx, input: api::CreateAccountAliasInput) -> Result<()> {
    let earlier = tx.all::<AccountAlias>().next();
    if let Some(earlier) = earlier {
        ensure!(
            earlier.name.as_str() != input.account_alias,
            code::ENTITY_ALREADY_EXISTS,
            [AccountAlias],
            "The account alias {} already exists.",
            earlier.name
        );
        tx.delete(&earlier.name)?;
    }
    tx.put(AccountAlias { name: Id::new(input.account_alias) });
    Ok(())
}

pub fn list_account_aliases(cx: &Snapshot, _: api::ListAccountAliasesInput) -> Result<api::ListAccountAliasesOutput> {
    let account_aliases = cx.all::<AccountAlias>().map(|alias| alias.name.to_string()).collect();
    Ok(api::ListAccountAliasesOutput { account_aliases, is_truncated: Some(false), marker: None })
}

pub fn delete_account_alias(tx: &mut Tx, input: api::DeleteAccountAliasInput) -> Result<()> {
    tx.delete::<AccountAlias>(&input.account_alias)?;
    Ok(())
}

#[derive(Debug, Clone)]
pub struct PasswordPolicy {
    id: Id<Self>,
    settings: api::PasswordPolicy,
}

const POLICY_ID: &str = "default";

impl Resource for PasswordPolicy {
    const KIND: &Kind =
        &Kind::new("iam:password-policy", code::NO_SUCH_ENTITY, "The Password Policy of the account cannot be found.")
            .without_arn()
            .terraform(&["aws_iam_account_password_policy"])
            .holds_no_data()
            .global();

    type Description = api::PasswordPolicy;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, _: &Snapshot) -> api::PasswordPolicy {
        self.settings.clone()
    }
}

pub fn admit_password(cx: &Snapshot, password: Option<&str>) -> Result<()> {
    let Some(password) = password else { return Ok(()) };
    let policy = cx.find::<PasswordPolicy>(POLICY_ID).map(|policy| policy.settings.clone()).unwrap_or_default();
    let has = |is_required: Option<bool>, class: fn(&u8) -> bool| {
        is_required != Some(true) || password.as_bytes().iter().any(class)
    };
    let conforms = password.chars().count() as i64 >= policy.minimum_password_length.unwrap_or(8).into()
        && has(policy.require_symbols, u8::is_ascii_punctuation)
        && has(policy.require_numbers, u8::is_ascii_digit)
        && has(policy.require_uppercase_characters, u8::is_ascii_uppercase)
        && has(policy.require_lowercase_characters, u8::is_ascii_lowercase);
    admit!(
        cx,
        PARAMETER_VALUE,
        conforms,
        code::PASSWORD_POLICY_VIOLATION,
        [Password, About::Account],
        "Password does not conform to the account password policy."
    );
    Ok(())
}

pub fn update_account_password_policy(tx: &mut Tx, input: api::UpdateAccountPasswordPolicyInput) -> Result<()> {
    let flag = |given: Option<bool>| given.or(Some(false));
    let settings = api::PasswordPolicy {
        minimum_password_length: input.minimum_password_length.or(Some(6)),
        require_symbols: flag(input.require_symbols),
        require_numbers: flag(input.require_numbers),
        require_uppercase_characters: flag(input.require_uppercase_characters),
        require_lowercase_characters: flag(input.require_lowercase_characters),
        allow_users_to_change_password: flag(input.allow_users_to_change_password),
        expire_passwords: Some(input.max_password_age.is_some_and(|days| days > 0)),
        max_password_age: input.max_password_age,
        password_reuse_prevention: input.password_reuse_prevention,
        hard_expiry: input.hard_expiry,
    };
    tx.put(PasswordPolicy { id: Id::new(POLICY_ID), settings });
    Ok(())
}

pub fn get_account_password_policy(
    cx: &Snapshot,
    _: api::GetAccountPasswordPolicyInput,
) -> Result<api::GetAccountPasswordPolicyOutput> {
    Ok(api::GetAccountPasswordPolicyOutput { password_policy: Some(cx.get::<PasswordPolicy>(POLICY_ID)?.describe(cx)) })
}

pub fn delete_account_password_policy(tx: &mut Tx, _: api::DeleteAccountPasswordPolicyInput) -> Result<()> {
    tx.delete::<PasswordPolicy>(POLICY_ID)?;
    Ok(())
}
