//! Field-level encryption: profiles, and the configurations that choose among them.

use mocklord_core::ids::Entropy;
use mocklord_core::prelude::*;

use super::api::{self, FieldLevelEncryptionConfig, FieldLevelEncryptionProfileConfig};
use super::item::{Config, Item, item_actions};
use super::key::PublicKey;
use super::{code, given, revision};

type Profile = Item<FieldLevelEncryptionProfileConfig>;
pub type Encryption = Item<FieldLevelEncryptionConfig>;

fn keys(profile: &FieldLevelEncryptionProfileConfig) -> impl Iterator<Item = &str> {
    profile.encryption_entities.iter().flat_map(|it| &it.items).filter_map(|entity| given(&entity.public_key_id))
}

fn profiles(config: &FieldLevelEncryptionConfig) -> impl Iterator<Item = &str> {
    let by_type =
        config.content_type_profile_config.iter().flat_map(|it| &it.content_type_profiles).flat_map(|it| &it.items);
    let by_query =
        config.query_arg_profile_config.iter().flat_map(|it| &it.query_arg_profiles).flat_map(|it| &it.items);
    by_type.map(|it| &it.profile_id).chain(by_query.map(|it| &it.profile_id)).filter_map(given)
}

impl Config for FieldLevelEncryptionProfileConfig {
    const KIND: &Kind = &Kind::new(
        "cloudfront:field-level-encryption-profile",
        code::NO_SUCH_FIELD_LEVEL_ENCRYPTION_PROFILE,
        "The specified profile does not exist: {}",
    )
    .arn("cloudfront::{account}:field-level-encryption-profile/{id}")
    .terraform(&["aws_cloudfront_field_level_encryption_profile"])
    .holds_no_data()
    .global()
    .in_use(code::FIELD_LEVEL_ENCRYPTION_PROFILE_IN_USE, "The profile {} is in use, and cannot be deleted.");
    const EXISTS: Code = code::FIELD_LEVEL_ENCRYPTION_PROFILE_ALREADY_EXISTS;

    type Description = api::FieldLevelEncryptionProfile;

    fn describe(item: &Profile, _: &Snapshot) -> api::FieldLevelEncryptionProfile {
        let (id, last_modified_time) = (item.id.shown(), Some(item.revision.time));
        api::FieldLevelEncryptionProfile {
            id,
            last_modified_time,
            field_level_encryption_profile_config: Some(item.config.clone()),
        }
    }

    fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    fn new_id(entropy: &mut Entropy) -> String {
        revision::token(entropy, 'P')
    }

    fn admit(&self, cx: &Snapshot, _: Option<&Self>) -> Result<()> {
        for id in keys(self) {
            PublicKey::referred(cx, "PublicKeyId", id, code::NO_SUCH_PUBLIC_KEY)?;
        }
        Ok(())
    }

    fn links(&self, links: &mut Links) {
        keys(self).for_each(|id| PublicKey::hold(links, Some(id)));
    }
}

impl Config for FieldLevelEncryptionConfig {
    const KIND: &Kind = &Kind::new(
        "cloudfront:field-level-encryption-config",
        code::NO_SUCH_FIELD_LEVEL_ENCRYPTION_CONFIG,
        "The specified configuration does not exist: {}",
    )
    .arn("cloudfront::{account}:field-level-encryption-config/{id}")
    .terraform(&["aws_cloudfront_field_level_encryption_config"])
    .holds_no_data()
    .global()
    .in_use(code::FIELD_LEVEL_ENCRYPTION_CONFIG_IN_USE, "The configuration {} is in use, and cannot be deleted.");
    const EXISTS: Code = code::FIELD_LEVEL_ENCRYPTION_CONFIG_ALREADY_EXISTS;

    type Description = api::FieldLevelEncryption;

    fn describe(item: &Encryption, _: &Snapshot) -> api::FieldLevelEncryption {
        let (id, last_modified_time) = (item.id.shown(), Some(item.revision.time));
        api::FieldLevelEncryption { id, last_modified_time, field_level_encryption_config: Some(item.config.clone()) }
    }

    fn name(&self) -> Option<&str> {
        None
    }

    fn new_id(entropy: &mut Entropy) -> String {
        revision::token(entropy, 'C')
    }

    fn admit(&self, cx: &Snapshot, _: Option<&Self>) -> Result<()> {
        for id in profiles(self) {
            Profile::referred(cx, "ProfileId", id, code::NO_SUCH_FIELD_LEVEL_ENCRYPTION_PROFILE)?;
        }
        Ok(())
    }

    fn links(&self, links: &mut Links) {
        profiles(self).for_each(|id| Profile::hold(links, Some(id)));
    }
}

item_actions! {
    field_level_encryption_profile_config: FieldLevelEncryptionProfileConfig => field_level_encryption_profile;
    create_field_level_encryption_profile(CreateFieldLevelEncryptionProfileInput),
    update_field_level_encryption_profile(UpdateFieldLevelEncryptionProfileInput),
    delete_field_level_encryption_profile(DeleteFieldLevelEncryptionProfileInput),
    get_field_level_encryption_profile(GetFieldLevelEncryptionProfileInput)
}

item_actions! {
    field_level_encryption_config: FieldLevelEncryptionConfig => field_level_encryption;
    create_field_level_encryption_config(CreateFieldLevelEncryptionConfigInput),
    update_field_level_encryption_config(UpdateFieldLevelEncryptionConfigInput),
    delete_field_level_encryption_config(DeleteFieldLevelEncryptionConfigInput)
}

pub fn get_field_level_encryption_config(
    cx: &Snapshot,
    input: api::GetFieldLevelEncryptionConfigInput,
) -> Result<api::GetFieldLevelEncryptionConfigOutput> {
    let item = Encryption::named(cx, &input.id)?;
    Ok(api::GetFieldLevelEncryptionConfigOutput {
        e_tag: item.revision.etag(),
        field_level_encryption_config: Some(item.config.clone()),
    })
}
