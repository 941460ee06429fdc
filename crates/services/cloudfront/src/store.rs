//! Key value stores, which hold no keys.

use mocklord_core::prelude::*;

use super::revision::Revision;
use super::{api, code, tags};

const NAME: Alias<Store> = Alias::new("name");

#[derive(Debug, Clone)]
pub struct Store {
    id: Id<Self>,
    name: String,
    comment: Option<String>,
    revision: Revision,
}

impl Resource for Store {
    const KIND: &Kind = &Kind::new(
        "cloudfront:key-value-store",
        code::ENTITY_NOT_FOUND,
        "The specified key value store does not exist: {}",
    )
    .arn("cloudfront::{account}:key-value-store/{id}")
    .terraform(&["aws_cloudfront_key_value_store"])
    .holds_data()
    .global()
    .in_use(code::CANNOT_DELETE_ENTITY_WHILE_IN_USE, "The key value store {} is in use, and cannot be deleted.")
    .called_by_name();

    type Description = api::KeyValueStore;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::KeyValueStore {
        api::KeyValueStore {
            id: self.id.shown(),
            arn: cx.arn(&self.id),
            name: Some(self.name.clone()),
            comment: self.comment.clone(),
            status: Some("READY".into()),
            last_modified_time: Some(self.revision.time),
        }
    }

    fn links(&self, links: &mut Links) {
        links.alias(&NAME, &self.name);
    }
}

fn named(cx: &Snapshot, name: &str) -> Result<Arc<Store>> {
    cx.find_by(&NAME, name).ok_or_else(|| Store::KIND.not_found(name))
}

pub fn create_key_value_store(
    tx: &mut Tx,
    input: api::CreateKeyValueStoreInput,
) -> Result<api::CreateKeyValueStoreOutput> {
    if let Some(other) = tx.find_by(&NAME, &input.name) {
        refuse!(
            code::ENTITY_ALREADY_EXISTS,
            [Name, other.id.conflict()],
            "The key value store {} already exists.",
            other.name
        );
    }
    let id = Id::new(tx.generate("key-value-store", |entropy| entropy.uuid())?.to_string());
    let store = Store { id, name: input.name, comment: input.comment, revision: Revision::first(tx.now()) };
    let store = tx.put(store);
    tags::add(tx, &store, input.tags)?;
    Ok(api::CreateKeyValueStoreOutput {
        key_value_store: Some(store.describe(tx)),
        e_tag: store.revision.etag(),
        location: None,
    })
}

pub fn describe_key_value_store(
    cx: &Snapshot,
    input: api::DescribeKeyValueStoreInput,
) -> Result<api::DescribeKeyValueStoreOutput> {
    let store = named(cx, &input.name)?;
    Ok(api::DescribeKeyValueStoreOutput { key_value_store: Some(store.describe(cx)), e_tag: store.revision.etag() })
}

pub fn update_key_value_store(
    tx: &mut Tx,
    input: api::UpdateKeyValueStoreInput,
) -> Result<api::UpdateKeyValueStoreOutput> {
    let mut store = Store { comment: Some(input.comment), ..Arc::unwrap_or_clone(named(tx, &input.name)?) };
    store.revision.advance(tx, Some(&input.if_match))?;
    let store = tx.put(store);
    Ok(api::UpdateKeyValueStoreOutput { key_value_store: Some(store.describe(tx)), e_tag: store.revision.etag() })
}

pub fn delete_key_value_store(tx: &mut Tx, input: api::DeleteKeyValueStoreInput) -> Result<()> {
    let store = named(tx, &input.name)?;
    store.revision.expect(Some(&input.if_match))?;
    tx.delete::<Store>(&store.id)?;
    Ok(())
}
