//! Which key a volume or a snapshot is encrypted with, and the account's defaults for that.

use mocklord_core::arn::Arn;

use crate::account::Settings;
use crate::prelude::*;

const AWS_KEY: &str = "alias/aws/ebs";

fn key_arn(cx: &Snapshot, key: &str) -> Result<String> {
    let found = cx.view::<views::KmsKey>(key).filter(|facts| facts.is_enabled);
    let found = found.ok_or_else(|| {
        error!(
            code::INVALID_KMS_KEY_INVALID_STATE,
            [KmsKeyId, known::KEY.missing(key)],
            "The KMS key '{key}' does not exist in this region, or cannot be used."
        )
    });
    Ok(cx
        .admit(general_rules::KMS_REFERENCE, found)?
        .map_or_else(|| views::KmsKey::placeholder_arn(cx, key), |facts| facts.arn))
}

pub fn is_aws_key(cx: &Snapshot, arn: &str) -> bool {
    views::KmsKey::managed_arn(cx, "ebs") == arn
}

fn default_key(cx: &Snapshot) -> String {
    Settings::of(cx).volume_key.clone().unwrap_or_else(|| views::KmsKey::managed_arn(cx, "ebs"))
}

/// The ARN of the key for something new, if it is to be encrypted. `inherited` is the key of what it is made from.
pub fn key_for(
    cx: &Snapshot,
    encrypted: Option<bool>,
    key: &Option<String>,
    inherited: Option<&str>,
) -> Result<Option<String>> {
    let is_encrypted = encrypted == Some(true) || inherited.is_some() || Settings::of(cx).encrypts_volumes;
    if let Some(key) = given(key) {
        ensure!(
            is_encrypted,
            code::INVALID_PARAMETER_DEPENDENCY,
            [KmsKeyId, Encrypted],
            "The parameter [KmsKeyId] requires the parameter Encrypted to be set."
        );
        return key_arn(cx, key).map(Some);
    }
    match inherited.filter(|key| Arn::parse(key).and_then(|arn| arn.scope()).as_ref() == Some(cx.scope())) {
        Some(key) => Ok(text(key)),
        None => Ok(is_encrypted.then(|| default_key(cx))),
    }
}

pub fn get_ebs_encryption_by_default(
    cx: &Snapshot,
    _: api::GetEbsEncryptionByDefaultInput,
) -> Result<api::GetEbsEncryptionByDefaultOutput> {
    Ok(Settings::of(cx).describe(cx))
}

pub fn enable_ebs_encryption_by_default(
    tx: &mut Tx,
    _: api::EnableEbsEncryptionByDefaultInput,
) -> Result<api::EnableEbsEncryptionByDefaultOutput> {
    let settings = Settings::change(tx, |settings| settings.encrypts_volumes = true);
    Ok(api::EnableEbsEncryptionByDefaultOutput { ebs_encryption_by_default: Some(settings.encrypts_volumes) })
}

pub fn disable_ebs_encryption_by_default(
    tx: &mut Tx,
    _: api::DisableEbsEncryptionByDefaultInput,
) -> Result<api::DisableEbsEncryptionByDefaultOutput> {
    let settings = Settings::change(tx, |settings| settings.encrypts_volumes = false);
    Ok(api::DisableEbsEncryptionByDefaultOutput { ebs_encryption_by_default: Some(settings.encrypts_volumes) })
}

pub fn get_ebs_default_kms_key_id(
    cx: &Snapshot,
    _: api::GetEbsDefaultKmsKeyIdInput,
) -> Result<api::GetEbsDefaultKmsKeyIdOutput> {
    Ok(api::GetEbsDefaultKmsKeyIdOutput { kms_key_id: Settings::of(cx).volume_key.clone().or_else(|| text(AWS_KEY)) })
}

pub fn modify_ebs_default_kms_key_id(
    tx: &mut Tx,
    input: api::ModifyEbsDefaultKmsKeyIdInput,
) -> Result<api::ModifyEbsDefaultKmsKeyIdOutput> {
    let key = key_arn(tx, &input.kms_key_id)?;
    let settings = Settings::change(tx, |settings| settings.volume_key = Some(key));
    Ok(api::ModifyEbsDefaultKmsKeyIdOutput { kms_key_id: settings.volume_key.clone() })
}

pub fn reset_ebs_default_kms_key_id(
    tx: &mut Tx,
    _: api::ResetEbsDefaultKmsKeyIdInput,
) -> Result<api::ResetEbsDefaultKmsKeyIdOutput> {
    Settings::change(tx, |settings| settings.volume_key = None);
    Ok(api::ResetEbsDefaultKmsKeyIdOutput { kms_key_id: Some(default_key(tx)) })
}
