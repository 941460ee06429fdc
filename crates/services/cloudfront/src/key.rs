//! Public keys, and the groups of them that sign URLs and cookies.

use mocklord_core::ids::Entropy;
use mocklord_core::prelude::*;

use super::api::{self, KeyGroupConfig, PublicKeyConfig};
use super::cache_policy::check_name;
use super::item::{Config, Item, item_actions};
use super::{code, revision, rules};

pub type PublicKey = Item<PublicKeyConfig>;
pub type KeyGroup = Item<KeyGroupConfig>;

impl Config for PublicKeyConfig {
    const KIND: &Kind =
        &Kind::new("cloudfront:public-key", code::NO_SUCH_PUBLIC_KEY, "The specified public key does not exist: {}")
            .without_arn()
            .terraform(&["aws_cloudfront_public_key"])
            .holds_no_data()
            .global()
            .in_use(code::PUBLIC_KEY_IN_USE, "The public key {} is in use, and cannot be deleted.");
    const EXISTS: Code = code::PUBLIC_KEY_ALREADY_EXISTS;

    type Description = api::PublicKey;

    fn describe(item: &PublicKey, _: &Snapshot) -> api::PublicKey {
        api::PublicKey {
            id: item.id.shown(),
            created_time: Some(item.created),
            public_key_config: Some(item.config.clone()),
        }
    }

    fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    fn new_id(entropy: &mut Entropy) -> String {
        revision::token(entropy, 'K')
    }

    fn admit(&self, cx: &Snapshot, before: Option<&Self>) -> Result<()> {
        cx.admit(rules::POLICY, check_name(&self.name, &self.comment))?;
        admit!(
            cx,
            rules::POLICY,
            self.encoded_key.as_ref().is_some_and(|key| key.contains("-----BEGIN PUBLIC KEY-----")),
            code::INVALID_ARGUMENT,
            [EncodedKey],
            "Your request contains empty/invalid/out of limits RSA Encoded Key"
        );
        ensure!(
            before.is_none_or(|before| before.name == self.name && before.encoded_key == self.encoded_key),
            code::CANNOT_CHANGE_IMMUTABLE_PUBLIC_KEY_FIELDS,
            [Name, EncodedKey],
            "You cannot modify the name or the encoded material of a public key."
        );
        Ok(())
    }
}

impl Config for KeyGroupConfig {
    const KIND: &Kind =
        &Kind::new("cloudfront:key-group", code::NO_SUCH_RESOURCE, "The specified key group does not exist: {}")
            .without_arn()
            .terraform(&["aws_cloudfront_key_group"])
            .holds_no_data()
            .global()
            .in_use(code::RESOURCE_IN_USE, "The key group {} is in use, and cannot be deleted.");
    const EXISTS: Code = code::KEY_GROUP_ALREADY_EXISTS;

    type Description = api::KeyGroup;

    fn describe(item: &KeyGroup, _: &Snapshot) -> api::KeyGroup {
        let (id, last_modified_time) = (item.id.shown(), Some(item.revision.time));
        api::KeyGroup { id, last_modified_time, key_group_config: Some(item.config.clone()) }
    }

    fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    fn admit(&self, cx: &Snapshot, _: Option<&Self>) -> Result<()> {
        cx.admit(rules::POLICY, check_name(&self.name, &self.comment))?;
        admit!(
            cx,
            rules::POLICY,
            self.items.len() <= 5,
            code::TOO_MANY_PUBLIC_KEYS_IN_KEY_GROUP,
            [Items],
            "A key group has at most 5 public keys."
        );
        for id in &self.items {
            PublicKey::referred(cx, "Items", id, code::INVALID_ARGUMENT)?;
        }
        Ok(())
    }

    fn links(&self, links: &mut Links) {
        self.items.iter().for_each(|id| PublicKey::hold(links, Some(id)));
    }
}

item_actions! {
    public_key_config: PublicKeyConfig => public_key;
    create_public_key(CreatePublicKeyInput),
    update_public_key(UpdatePublicKeyInput),
    delete_public_key(DeletePublicKeyInput),
    get_public_key(GetPublicKeyInput)
}

item_actions! {
    key_group_config: KeyGroupConfig => key_group;
    create_key_group(CreateKeyGroupInput),
    update_key_group(UpdateKeyGroupInput),
    delete_key_group(DeleteKeyGroupInput),
    get_key_group(GetKeyGroupInput)
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_key_is_held_by_its_group_and_by_a_profile() {
        let aws = Aws::start();
        let comment = || json!({"Comment": "new"});
        let config = json!({"CallerReference": "key", "Name": "key", "EncodedKey": "-----BEGIN PUBLIC KEY-----\nAA==\n-----END PUBLIC KEY-----\n"});
        let key = create_and_change(&aws, "PublicKey", "PublicKey", config, comment());
        let group = create_and_change(
            &aws,
            "KeyGroup",
            "KeyGroup",
            json!({"Name": "signers", "Items": [key["Id"]]}),
            comment(),
        );
        let entity = json!({"PublicKeyId": key["Id"], "ProviderId": "shop", "FieldPatterns": list(json!(["card"]))});
        let config = json!({"CallerReference": "cards", "Name": "cards", "EncryptionEntities": list(json!([entity]))});
        let profile =
            create_and_change(&aws, "FieldLevelEncryptionProfile", "FieldLevelEncryptionProfile", config, comment());
        let config = create_and_change(
            &aws,
            "FieldLevelEncryptionConfig",
            "FieldLevelEncryption",
            json!({"CallerReference": "forms"}),
            comment(),
        );
        aws.ok("DeleteFieldLevelEncryptionConfig", config);
        for (action, holder) in [("DeleteKeyGroup", group), ("DeleteFieldLevelEncryptionProfile", profile)] {
            aws.refused("DeletePublicKey", key.clone(), "PublicKeyInUse");
            aws.ok(action, holder);
        }
        aws.ok("DeletePublicKey", key);
    }
}
