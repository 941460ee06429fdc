//! API keys.

use mocklord_core::text::ALPHANUMERIC;

use super::patch::Paths;
use super::{Key, Stage, api, paging};
use crate::prelude::*;

const VALUE: Alias<Key> = Alias::new("value");

impl Settings for api::ApiKey {
    const KIND: &Kind = &Kind::new("apigateway:apikey", code::NOT_FOUND, "Invalid API Key identifier specified: {}")
        .arn("apigateway:{region}::/apikeys/{id}")
        .terraform(&["aws_api_gateway_api_key"])
        .holds_no_data()
        .named_by("name");
    const ID_LENGTH: usize = 10;

    type Owner = ();

    fn admit(key: &Key, cx: &Snapshot) -> Result<()> {
        let length = key.value.or_empty().len();
        require!(cx, SETTINGS, length >= 20, [value], "API Key value should be at least 20 characters");
        require!(cx, SETTINGS, length <= 128, [value], "API Key value exceeds maximum size of 128 characters");
        require!(
            cx,
            SETTINGS,
            key.name.or_empty().len() <= 1024,
            [name],
            "Invalid API Key name, can be at most 1024 characters."
        );
        require!(
            cx,
            SETTINGS,
            key.description.or_empty().len() <= 125_000,
            [description],
            "Invalid API Key description specified."
        );
        if let Some(other) = cx.find_by(&VALUE, key.fingerprint()).filter(|other| other.id != key.id) {
            refuse!(code::CONFLICT, [value, other.id.conflict()], "API Key already exists");
        }
        Ok(())
    }

    fn tags(&mut self) -> Option<&mut TagMap> {
        Some(&mut self.tags)
    }

    fn show(key: &mut Key, _: &Snapshot) {
        key.settings.id = key.id.shown();
        key.value = None;
    }

    fn links(key: &Key, links: &mut Links) {
        links.alias(&VALUE, key.fingerprint());
    }
}

impl Key {
    /// What stands for its value in the index, which is no place for a secret.
    fn fingerprint(&self) -> String {
        mocklord_core::ids::Entropy::keyed(&[self.value.or_empty().as_bytes()]).hex(32)
    }

    fn revealed(&self, cx: &Snapshot, with_value: Option<bool>) -> api::ApiKey {
        api::ApiKey { value: self.value.clone().filter(|_| with_value == Some(true)), ..self.describe(cx) }
    }
}

pub fn create_api_key(tx: &mut Tx, input: api::CreateApiKeyInput) -> Result<api::ApiKey> {
    let now = Some(tx.now());
    let mut key = Key::new(
        tx,
        (),
        api::ApiKey { created_date: now, last_updated_date: now, stage_keys: Vec::new(), ..reshape(&input) },
    )?;
    key.enabled.get_or_insert(false);
    if key.value.given().is_none() {
        key.value = Some(tx.generate("value", |entropy| entropy.text(ALPHANUMERIC, 40))?);
    }
    for api::StageKey { rest_api_id, stage_name } in &input.stage_keys {
        let (api, name) = (rest_api_id.or_empty(), stage_name.or_empty());
        tx.admit(PARTS, Stage::called(tx, api, name))?;
        key.stage_keys.push(format!("{api}/{name}"));
    }
    let value = key.value.clone();
    Ok(api::ApiKey { value, ..key.save(tx)? })
}

pub fn get_api_key(cx: &Snapshot, input: api::GetApiKeyInput) -> Result<api::ApiKey> {
    Ok(cx.get::<Key>(&input.api_key)?.revealed(cx, input.include_value))
}

pub fn get_api_keys(cx: &Snapshot, input: api::GetApiKeysInput) -> Result<api::GetApiKeysOutput> {
    let paging = paging(input.limit, input.position);
    let keys = paging.records::<Key>(cx).filter(|key| key.name.or_empty().starts_with(input.name_query.or_empty()));
    let (keys, position) =
        paging.by_id(keys.filter(|key| input.customer_id.is_none() || input.customer_id == key.customer_id))?;
    let items = keys.iter().map(|key| key.revealed(cx, input.include_values)).collect();
    Ok(api::GetApiKeysOutput { items, position, warnings: Vec::new() })
}

pub fn update_api_key(tx: &mut Tx, input: api::UpdateApiKeyInput) -> Result<api::ApiKey> {
    let mut key = tx.edit::<Key>(&input.api_key)?;
    key.last_updated_date = Some(tx.now());
    key.patch(tx, &Paths::replacing("customerId description enabled name"), &input.patch_operations)
}

pub fn delete_api_key(tx: &mut Tx, input: api::DeleteApiKeyInput) -> Result<()> {
    tx.get::<Key>(&input.api_key)?.delete(tx)
}
