//! Keys and their states.

use std::time::Duration;

use mocklord_core::arn::Arn;
use mocklord_core::ids::Entropy;
use mocklord_core::policy::{Policy, PolicyKind};
use mocklord_core::prelude::*;
use mocklord_core::rules::PARAMETER_VALUE;
use mocklord_core::tagging::TagRules;
use serde_json::json;

use super::alias::KeyAlias;
use super::api::{KeySpec, KeyState, KeyUsageType, OriginType};
use super::grant::Grant;
use super::{TAGS, api, code, managed, paging, settings};

#[derive(Debug, Clone)]
pub struct Key {
    pub id: Id<Self>,
    pub description: String,
    pub created: Timestamp,
    pub state: KeyState,
    pub spec: KeySpec,
    pub usage: KeyUsageType,
    pub origin: OriginType,
    pub policy: String,
    pub rotation_days: Option<i32>,
    pub deletion: Option<Timestamp>,
    pub is_multi_region: bool,
    pub is_managed: bool,
}

impl Resource for Key {
    const KIND: &Kind = &Kind::known(known::KEY, code::NOT_FOUND_EXCEPTION, "Key '{}' does not exist")
        .terraform(&["aws_kms_key", "aws_kms_key_policy"])
        .holds_data()
        .labelled("kms-key")
        .assumed(&crate::assume::KEY);

    type Description = api::KeyMetadata;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::KeyMetadata {
        let is_symmetric = self.spec == KeySpec::SymmetricDefault;
        api::KeyMetadata {
            aws_account_id: cx.owner(),
            key_id: self.id.shown(),
            current_key_material_id: (is_symmetric && self.origin == OriginType::AwsKms)
                .then(|| Entropy::keyed(&[self.id.as_str().as_bytes()]).hex(64)),
            arn: Some(self.arn(cx)),
            creation_date: Some(self.created),
            enabled: Some(self.state == KeyState::Enabled),
            description: Some(self.description.clone()),
            key_usage: Some(self.usage.clone()),
            key_state: Some(self.state.clone()),
            deletion_date: self.deletion,
            origin: Some(self.origin.clone()),
            key_manager: Some(if self.is_managed { api::KeyManagerType::Aws } else { api::KeyManagerType::Customer }),
            customer_master_key_spec: Some(self.spec.as_str().into()),
            key_spec: Some(self.spec.clone()),
            encryption_algorithms: is_symmetric
                .then_some(api::EncryptionAlgorithmSpec::SymmetricDefault)
                .into_iter()
                .collect(),
            multi_region: Some(self.is_multi_region),
            multi_region_configuration: self.is_multi_region.then(|| api::MultiRegionConfiguration {
                multi_region_key_type: Some(api::MultiRegionKeyType::Primary),
                primary_key: Some(api::MultiRegionKey { arn: Some(self.arn(cx)), region: Some(cx.region().into()) }),
                replica_keys: Vec::new(),
            }),
            ..Default::default()
        }
    }

    fn setup(&self, _: &Snapshot, setup: &mut Setup) {
        setup.show("Policy", &self.policy);
        setup.show("RotationPeriodInDays", &self.rotation_days);
    }

    fn resource_policies(&self, cx: &Snapshot) -> Vec<Policy> {
        let own = Policy::new(format!("the policy of key {}", self.id), PolicyKind::Resource, &self.policy);
        [own].into_iter().chain(cx.linked::<Grant, _>(&self.id).map(|grant| grant.as_policy())).collect()
    }

    fn ownership(&self) -> Ownership {
        if self.deletion.is_some() { Ownership::Gone } else { Ownership::Owned }
    }

    fn due(&self, _: Timestamp) -> Option<Timestamp> {
        self.deletion
    }

    fn come_due(&self, tx: &mut Tx) -> Result<()> {
        tx.delete::<Self>(&self.id)?;
        Ok(())
    }
}

impl Key {
    /// A symmetric key with the default policy.
    pub fn new(cx: &Snapshot, id: Id<Self>, description: String, created: Timestamp) -> Self {
        let root = cx.scope().global_arn("iam", "root");
        let statement = json!({"Sid": "Enable IAM User Permissions", "Effect": "Allow", "Principal": {"AWS": root}, "Action": "kms:*", "Resource": "*"});
        Self {
            id,
            description,
            created,
            state: KeyState::Enabled,
            spec: KeySpec::SymmetricDefault,
            usage: KeyUsageType::EncryptDecrypt,
            origin: OriginType::AwsKms,
            policy: json!({"Version": "2012-10-17", "Id": "key-default-1", "Statement": [statement]}).to_string(),
            rotation_days: None,
            deletion: None,
            is_multi_region: false,
            is_managed: false,
        }
    }

    pub fn arn(&self, cx: &Snapshot) -> String {
        cx.arn(&self.id).unwrap_or_default()
    }

    pub fn can_encrypt(&self) -> bool {
        self.state == KeyState::Enabled && self.spec == KeySpec::SymmetricDefault
    }

    /// The key that an ID, an alias or the ARN of either names.
    pub fn resolve(cx: &Snapshot, reference: &str) -> Result<Self> {
        let name = match Arn::parse(reference) {
            Some(arn) if arn.scope().as_ref() == Some(cx.scope()) => arn.resource.trim_start_matches("key/"),
            Some(arn) => refuse!(code::NOT_FOUND_EXCEPTION, [KeyId, TargetKeyId], "Invalid arn {}", arn.region),
            None => reference,
        };
        if let Some(service) = name.strip_prefix(managed::ALIAS_PREFIX).filter(|it| managed::SERVICES.contains(it)) {
            return Ok(managed::key(cx, service));
        }
        let id = if name.starts_with("alias/") { cx.get::<KeyAlias>(name)?.key.clone() } else { Id::new(name) };
        let key = cx.find::<Self>(&id).map(Arc::unwrap_or_clone).or_else(|| managed::keys(cx).find(|key| key.id == id));
        key.ok_or_else(|| Self::KIND.not_found(&cx.scope().arn("kms", format!("key/{id}"))))
    }

    /// A key that the account may change.
    pub fn own(cx: &Snapshot, reference: &str) -> Result<Self> {
        let is_alias = reference.contains("alias/");
        ensure!(
            !is_alias,
            code::INVALID_ARN_EXCEPTION,
            [KeyId, TargetKeyId],
            "Key Aliases are not supported for this operation: {reference}"
        );
        let key = Self::resolve(cx, reference)?;
        ensure!(
            !key.is_managed,
            code::ACCESS_DENIED_EXCEPTION,
            [KeyId, TargetKeyId],
            "{} is managed by AWS and cannot be changed",
            key.arn(cx)
        );
        Ok(key)
    }

    /// A key that the account may change, and that is not pending deletion.
    pub fn live(cx: &Snapshot, reference: &str) -> Result<Self> {
        let key = Self::own(cx, reference)?;
        ensure!(
            key.deletion.is_none(),
            code::KMS_INVALID_STATE_EXCEPTION,
            [KeyId, TargetKeyId],
            "{} is pending deletion.",
            key.arn(cx)
        );
        Ok(key)
    }

    pub fn change(tx: &mut Tx, reference: &str, change: impl FnOnce(&mut Self)) -> Result<()> {
        tx.update(Self::live(tx, reference)?.id, change)?;
        Ok(())
    }
}

pub fn days(count: i32) -> Duration {
    Duration::from_hours(24 * u64::from(count.unsigned_abs()))
}

pub fn create_key(tx: &mut Tx, input: api::CreateKeyInput) -> Result<api::CreateKeyOutput> {
    let is_multi_region = input.multi_region == Some(true);
    let id = tx.generate_unused(
        "key",
        |entropy| {
            Id::new(if is_multi_region { format!("mrk-{}", entropy.hex(32)) } else { entropy.uuid().to_string() })
        },
        |cx, id| cx.find::<Key>(id).is_none(),
    )?;
    let mut key = Key { is_multi_region, ..Key::new(tx, id, input.description.unwrap_or_default(), tx.now()) };
    key.spec = input.key_spec.or(input.customer_master_key_spec.map(|spec| spec.as_str().into())).unwrap_or(key.spec);
    key.usage = input.key_usage.unwrap_or(key.usage);
    key.origin = input.origin.unwrap_or(key.origin);
    let (spec, usage) = (&key.spec, &key.usage);
    admit!(
        tx,
        PARAMETER_VALUE,
        suits(spec, usage),
        code::VALIDATION_EXCEPTION,
        [KeyUsage, KeySpec],
        "KeyUsage {usage} is not compatible with KeySpec {spec}."
    );
    if key.origin == OriginType::External {
        key.state = KeyState::PendingImport;
    }
    if let Some(policy) = input.policy {
        settings::admit_policy(tx, &policy, input.bypass_policy_lockout_safety_check)?;
        key.policy = policy;
    }
    let tags = TagRules { too_many: code::TAG_EXCEPTION, ..TAGS }.requested(tx, &input.tags)?;
    Ok(api::CreateKeyOutput { key_metadata: Some(tx.create(key, tags).describe(tx)) })
}

fn suits(spec: &KeySpec, usage: &KeyUsageType) -> bool {
    match spec.as_str().split('_').next() {
        Some("SYMMETRIC") => *usage == KeyUsageType::EncryptDecrypt,
        Some("HMAC") => *usage == KeyUsageType::GenerateVerifyMac,
        Some("ECC") => matches!(usage, KeyUsageType::SignVerify | KeyUsageType::KeyAgreement),
        _ => *usage != KeyUsageType::GenerateVerifyMac,
    }
}

pub fn describe_key(cx: &Snapshot, input: api::DescribeKeyInput) -> Result<api::DescribeKeyOutput> {
    Ok(api::DescribeKeyOutput { key_metadata: Some(Key::resolve(cx, &input.key_id)?.describe(cx)) })
}

pub fn list_keys(cx: &Snapshot, input: api::ListKeysInput) -> Result<api::ListKeysOutput> {
    let paging = paging(input.limit.or(Some(100)), input.marker);
    let (keys, next_marker) = paging.by_id(paging.records_with(cx, managed::keys(cx).map(Arc::new)))?;
    let keys =
        keys.iter().map(|key| api::KeyListEntry { key_id: key.id.shown(), key_arn: Some(key.arn(cx)) }).collect();
    Ok(api::ListKeysOutput { keys, truncated: Some(next_marker.is_some()), next_marker })
}

pub fn enable_key(tx: &mut Tx, input: api::EnableKeyInput) -> Result<()> {
    Key::change(tx, &input.key_id, |key| key.state = KeyState::Enabled)
}

pub fn disable_key(tx: &mut Tx, input: api::DisableKeyInput) -> Result<()> {
    Key::change(tx, &input.key_id, |key| key.state = KeyState::Disabled)
}

pub fn update_key_description(tx: &mut Tx, input: api::UpdateKeyDescriptionInput) -> Result<()> {
    Key::change(tx, &input.key_id, |key| key.description = input.description)
}

pub fn schedule_key_deletion(
    tx: &mut Tx,
    input: api::ScheduleKeyDeletionInput,
) -> Result<api::ScheduleKeyDeletionOutput> {
    let window = input.pending_window_in_days.unwrap_or(30);
    admit!(
        tx,
        PARAMETER_VALUE,
        (7..=30).contains(&window),
        code::VALIDATION_EXCEPTION,
        [PendingWindowInDays],
        "PendingWindowInDays must be between 7 and 30"
    );
    let key = Key {
        state: KeyState::PendingDeletion,
        deletion: Some(tx.now() + days(window)),
        ..Key::live(tx, &input.key_id)?
    };
    let key = tx.put(key);
    Ok(api::ScheduleKeyDeletionOutput {
        key_id: Some(key.arn(tx)),
        deletion_date: key.deletion,
        key_state: Some(key.state.clone()),
        pending_window_in_days: Some(window),
    })
}

pub fn cancel_key_deletion(tx: &mut Tx, input: api::CancelKeyDeletionInput) -> Result<api::CancelKeyDeletionOutput> {
    let key = Key::own(tx, &input.key_id)?;
    ensure!(
        key.deletion.is_some(),
        code::KMS_INVALID_STATE_EXCEPTION,
        [KeyId],
        "{} is not pending deletion.",
        key.arn(tx)
    );
    let key = tx.put(Key { state: KeyState::Disabled, deletion: None, ..key });
    Ok(api::CancelKeyDeletionOutput { key_id: Some(key.arn(tx)) })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::{Aws, json};

    #[test]
    fn a_key_pending_deletion_is_shown_and_comes_back_disabled() {
        let aws = Aws::start();
        let key = json!({"KeyId": aws.kms_key()});
        let state = || aws.ok("DescribeKey", key.clone())["KeyMetadata"]["KeyState"].take();
        assert_eq!(aws.ok("ScheduleKeyDeletion", key.clone())["PendingWindowInDays"], 30);
        assert_eq!(state(), "PendingDeletion");
        aws.refused("EnableKeyRotation", key.clone(), "KMSInvalidStateException");
        aws.ok("CancelKeyDeletion", key.clone());
        assert_eq!(state(), "Disabled");
        aws.in_region("eu-west-1").refused("DescribeKey", key, "NotFoundException");
    }

    #[test]
    fn an_aws_managed_key_is_the_same_on_every_server_and_cannot_be_changed() {
        let described = |aws: &Aws| aws.ok("DescribeKey", json!({"KeyId": "alias/aws/rds"}))["KeyMetadata"].take();
        let (aws, key) = (Aws::start(), described(&Aws::with(crate::fixtures::Config::default().seed(2))));
        assert_eq!((&described(&aws), &key["KeyManager"]), (&key, &json!("AWS")));
        aws.refused("DisableKey", json!({"KeyId": key["Arn"]}), "AccessDeniedException");
    }
}
