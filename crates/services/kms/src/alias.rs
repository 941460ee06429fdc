//! Aliases of keys.

use mocklord_core::prelude::*;
use mocklord_core::text::is_made_of;

use super::key::Key;
use super::{api, code, managed, paging};

#[derive(Debug, Clone)]
pub struct KeyAlias {
    /// With its `alias/`.
    name: Id<Self>,
    pub key: Id<Key>,
    created: Timestamp,
    updated: Timestamp,
}

impl Resource for KeyAlias {
    const KIND: &Kind = &Kind::new("kms:alias", code::NOT_FOUND_EXCEPTION, "Alias {} is not found.")
        .arn("kms:{region}:{account}:{id}")
        .terraform(&["aws_kms_alias"])
        .holds_no_data();

    type Description = api::AliasListEntry;

    fn id(&self) -> &Id<Self> {
        &self.name
    }

    fn describe(&self, cx: &Snapshot) -> api::AliasListEntry {
        api::AliasListEntry {
            alias_name: self.name.shown(),
            alias_arn: cx.arn(&self.name),
            target_key_id: self.key.shown(),
            creation_date: Some(self.created),
            last_updated_date: Some(self.updated),
        }
    }

    fn links(&self, links: &mut Links) {
        links.part_of(&self.key);
    }
}

impl KeyAlias {
    fn new(name: &str, key: Id<Key>, created: Timestamp) -> Self {
        Self { name: Id::new(name), key, created, updated: created }
    }
}

pub fn create_alias(tx: &mut Tx, input: api::CreateAliasInput) -> Result<()> {
    let name = &input.alias_name;
    let is_prefixed = name.starts_with("alias/");
    ensure!(
        is_prefixed,
        code::VALIDATION_EXCEPTION,
        [AliasName],
        "Alias '{name}' must start with the prefix \"alias/\""
    );
    admit!(
        tx,
        mocklord_core::rules::NAME_FORMAT,
        is_made_of(name, "/_-"),
        code::VALIDATION_EXCEPTION,
        [AliasName],
        "Alias '{name}' must satisfy the pattern ^[a-zA-Z0-9/_-]+$"
    );
    ensure!(
        !name.starts_with(managed::ALIAS_PREFIX),
        code::NOT_AUTHORIZED_EXCEPTION,
        [AliasName],
        "The prefix of {name} is reserved for AWS"
    );
    let is_free = tx.find::<KeyAlias>(name).is_none();
    ensure!(
        is_free,
        code::ALREADY_EXISTS_EXCEPTION,
        [AliasName],
        "An alias with the name {} already exists",
        tx.scope().arn("kms", name)
    );
    tx.put(KeyAlias::new(name, Key::live(tx, &input.target_key_id)?.id, tx.now()));
    Ok(())
}

pub fn update_alias(tx: &mut Tx, input: api::UpdateAliasInput) -> Result<()> {
    let target = (Key::live(tx, &input.target_key_id)?.id, tx.now());
    tx.update::<KeyAlias>(&input.alias_name, |alias| (alias.key, alias.updated) = target)?;
    Ok(())
}

pub fn delete_alias(tx: &mut Tx, input: api::DeleteAliasInput) -> Result<()> {
    tx.delete::<KeyAlias>(&input.alias_name)?;
    Ok(())
}

pub fn list_aliases(cx: &Snapshot, input: api::ListAliasesInput) -> Result<api::ListAliasesOutput> {
    let key = input.key_id.map(|key| Key::resolve(cx, &key)).transpose()?;
    let of_aws = managed::SERVICES.iter().map(|service| format!("{}{service}", managed::ALIAS_PREFIX));
    let key_behind = |name: &str| Id::new(views::KmsKey::id_behind(cx, name));
    let of_aws = of_aws.map(|name| Arc::new(KeyAlias::new(&name, key_behind(&name), Timestamp::GENESIS)));
    let paging = paging(input.limit, input.marker);
    let aliases = paging.records_with(cx, of_aws).filter(|alias| key.as_ref().is_none_or(|key| key.id == alias.key));
    let (aliases, next_marker) = paging.described(cx, aliases)?;
    Ok(api::ListAliasesOutput { aliases, truncated: Some(next_marker.is_some()), next_marker })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::{Aws, json};

    #[test]
    fn an_alias_names_one_key() {
        let aws = Aws::start();
        let key = aws.kms_key();
        let alias = |name| json!({"AliasName": name, "TargetKeyId": key});
        aws.ok("CreateAlias", alias("alias/data"));
        assert_eq!(aws.ok("DescribeKey", json!({"KeyId": "alias/data"}))["KeyMetadata"]["Arn"], key);
        aws.refused("CreateAlias", alias("alias/data"), "AlreadyExistsException");
        aws.refused("CreateAlias", alias("alias/aws/data"), "NotAuthorizedException");
        aws.refused("CreateAlias", alias("data"), "ValidationException");
    }
}
