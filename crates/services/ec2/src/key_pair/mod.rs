//! Key pairs.

mod material;

use self::material::PublicKey;
use super::prelude::*;

const NAME: Alias<KeyPair> = Alias::new("key-pair-name");

#[derive(Debug, Clone)]
pub struct KeyPair {
    id: Id<Self>,
    name: String,
    pub key: PublicKey,
    created: Timestamp,
}

impl Resource for KeyPair {
    const KIND: &Kind =
        &Kind::new("ec2:key-pair", code::INVALID_KEY_PAIR_NOT_FOUND, "The key pair '{}' does not exist")
            .arn("ec2:{region}:{account}:key-pair/*")
            .terraform(&["aws_key_pair"])
            .holds_no_data()
            .called_by_name()
            .assumed(&crate::assume::KEY_PAIR)
            .prefix("key")
            .named_by("KeyName");

    id_and_description!(api::KeyPairInfo);

    fn describe(&self, cx: &Snapshot) -> api::KeyPairInfo {
        api::KeyPairInfo {
            key_pair_id: self.id.shown(),
            key_name: text(&self.name),
            key_type: Some(self.key.kind()),
            key_fingerprint: text(&self.key.fingerprint),
            public_key: Some(format!("{} {}\n", self.key.openssh, self.name)),
            create_time: Some(self.created),
            tags: tags::shown(cx, &self.id),
        }
    }

    fn links(&self, links: &mut Links) {
        links.alias(&NAME, &self.name);
    }

    fn arn_in_policies(&self, cx: &Snapshot) -> Option<String> {
        Some(cx.scope().arn("ec2", format_args!("key-pair/{}", self.name)))
    }
}

impl Filterable for KeyPair {
    const FILTERS: Filters<api::KeyPairInfo> = filters! {
        tags: tags;
        "fingerprint" => key_fingerprint,
        "key-name" => key_name,
        "key-pair-id" => key_pair_id,
        "key-type" => key_type,
    };
}

impl KeyPair {
    pub fn named(cx: &Snapshot, name: &str) -> Result<Arc<Self>> {
        cx.find_by(&NAME, name).ok_or_else(|| Self::KIND.not_found(name))
    }

    pub fn is_ed25519(&self) -> bool {
        self.key.kind() == api::KeyType::Ed25519
    }

    /// The key comes last, since making one takes a while.
    fn create(
        tx: &mut Tx,
        name: String,
        tags: &[api::TagSpecification],
        key: impl FnOnce(&mut Tx) -> Result<PublicKey>,
    ) -> Result<api::KeyPairInfo> {
        required(name.chars().next(), "KeyName")?;
        admit!(
            tx,
            general_rules::NAME_FORMAT,
            name.is_ascii() && name.len() <= 255,
            code::INVALID_PARAMETER_VALUE,
            [KeyName],
            "Value ({name}) for parameter KeyName is invalid. It must have at most 255 ASCII characters."
        );
        admit!(
            tx,
            general_rules::NAME_FORMAT,
            name.trim() == name,
            code::INVALID_PARAMETER_VALUE,
            [KeyName],
            "Invalid value '{name}' for keyName. It should be trimmed"
        );
        ensure!(
            Self::named(tx, &name).is_err(),
            code::INVALID_KEY_PAIR_DUPLICATE,
            [KeyName],
            "The keypair '{name}' already exists."
        );
        tx.admit_quota(
            quota::KEY_PAIRS,
            tx.count::<Self>() + 1,
            code::KEY_PAIR_LIMIT_EXCEEDED,
            "The maximum number of key pairs has been reached.",
        )?;
        let tags = tags::requested::<Self>(tx, tags)?;
        let pair = Self { id: tx.new_id()?, name, key: key(tx)?, created: tx.now() };
        Ok(tx.create(pair, tags).describe(tx))
    }
}

pub fn create_key_pair(tx: &mut Tx, input: api::CreateKeyPairInput) -> Result<api::CreateKeyPairOutput> {
    ensure!(
        input.key_format != Some(api::KeyFormat::Ppk),
        Code::NOT_IMPLEMENTED,
        [About::LackingFeature],
        "Mocklord does not make keys in the ppk format"
    );
    let mut key_material = None;
    let pair = KeyPair::create(tx, input.key_name, &input.tag_specifications, |tx| {
        let entropy = tx.secret_entropy("private-key");
        // Only the public half is recorded, since a replay sends no reply.
        tx.recorded_choice("public-key", |_| {
            let (public, private) = material::generate(&input.key_type.unwrap_or(api::KeyType::Rsa), entropy)?;
            key_material = Some(private);
            Ok(public)
        })
    })?;
    Ok(api::CreateKeyPairOutput {
        key_material,
        key_fingerprint: pair.key_fingerprint,
        key_name: pair.key_name,
        key_pair_id: pair.key_pair_id,
        tags: pair.tags,
    })
}

pub fn import_key_pair(tx: &mut Tx, input: api::ImportKeyPairInput) -> Result<api::ImportKeyPairOutput> {
    let key = |_: &mut Tx| {
        material::import(&input.public_key_material.0).ok_or_else(|| {
            error!(code::INVALID_KEY_FORMAT, [PublicKeyMaterial], "Key is not in valid OpenSSH public key format")
        })
    };
    let api::KeyPairInfo { key_fingerprint, key_name, key_pair_id, tags, .. } =
        KeyPair::create(tx, input.key_name, &input.tag_specifications, key)?;
    Ok(api::ImportKeyPairOutput { key_fingerprint, key_name, key_pair_id, tags })
}

pub fn describe_key_pairs(cx: &Snapshot, input: api::DescribeKeyPairsInput) -> Result<api::DescribeKeyPairsOutput> {
    let ids = with_named(input.key_pair_ids, &input.key_names, |name| KeyPair::named(cx, name))?;
    let (mut key_pairs, _) = describe::<KeyPair>(cx, &ids, &input.filters, Paging::none())?;
    if input.include_public_key != Some(true) {
        key_pairs.iter_mut().for_each(|pair| pair.public_key = None);
    }
    Ok(api::DescribeKeyPairsOutput { key_pairs })
}

/// AWS answers with success for a key pair that does not exist.
pub fn delete_key_pair(tx: &mut Tx, input: api::DeleteKeyPairInput) -> Result<api::DeleteKeyPairOutput> {
    let pair = match given(&input.key_pair_id) {
        Some(id) => tx.find::<KeyPair>(id),
        None => tx.find_by(&NAME, required(given(&input.key_name), "KeyName")?),
    };
    let pair = pair.map(|pair| tx.delete::<KeyPair>(&pair.id)).transpose()?;
    Ok(api::DeleteKeyPairOutput { key_pair_id: pair.and_then(|pair| pair.id.shown()), r#return: Some(true) })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_made_key_is_real_and_its_public_half_can_be_imported() {
        let aws = Aws::start();
        for (kind, armour, fingerprint_length) in
            [("rsa", "RSA PRIVATE KEY", 59), ("ed25519", "OPENSSH PRIVATE KEY", 44)]
        {
            let made = aws.ok("CreateKeyPair", json!({"KeyName": kind, "KeyType": kind}));
            assert!(made["KeyMaterial"].as_str().unwrap().starts_with(&format!("-----BEGIN {armour}-----")));
            assert_eq!(made["KeyFingerprint"].as_str().unwrap().len(), fingerprint_length);

            let shown =
                &aws.ok("DescribeKeyPairs", json!({"KeyNames": [kind], "IncludePublicKey": true}))["KeyPairs"][0];
            let material = aws_smithy_types::base64::encode(shown["PublicKey"].as_str().unwrap());
            let copy =
                aws.ok("ImportKeyPair", json!({"KeyName": format!("{kind}-copy"), "PublicKeyMaterial": material}));
            // AWS hashes the private half of an RSA key that it made, and the public half of any other key.
            assert_eq!(copy["KeyFingerprint"] == made["KeyFingerprint"], kind == "ed25519");
        }
    }

    #[test]
    fn a_name_has_no_space_around_it() {
        let message = Aws::start().refused("CreateKeyPair", json!({"KeyName": "deploy "}), "InvalidParameterValue");
        assert_eq!(message, "Invalid value 'deploy ' for keyName. It should be trimmed");
    }
}
