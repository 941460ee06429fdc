//! A zone's key-signing keys. Their public halves are made up, and nothing is signed.

use aws_smithy_types::base64;
use mocklord_core::ids::Entropy;
use mocklord_core::prelude::*;
use mocklord_core::rules::KMS_REFERENCE;
use mocklord_core::scope::Scope;

use super::zone::Zone;
use super::{api, change_info, code, location};

const ACTIVE: &str = "ACTIVE";

fn is_active(key: &api::KeySigningKey) -> bool {
    key.status.as_deref() == Some(ACTIVE)
}

fn position(zone: &Zone, name: &str) -> Result<usize> {
    let found = zone.keys.iter().position(|key| key.name.as_deref() == Some(name));
    found.ok_or_else(|| error!(code::NO_SUCH_KEY_SIGNING_KEY, [Name], "The key-signing key {name} does not exist"))
}

fn set_status(tx: &mut Tx, zone: &str, name: &str, status: &str) -> Result<Option<api::ChangeInfo>> {
    let mut zone = Zone::requested(tx, zone)?;
    let position = position(&zone, name)?;
    zone.keys[position].status = Some(status.into());
    ensure!(
        !zone.is_signed || zone.keys.iter().any(is_active),
        code::KEY_SIGNING_KEY_IN_USE,
        [Name],
        "The key-signing key {name} is the only active one of a signed zone"
    );
    tx.put(zone);
    Ok(change_info(tx, None))
}

pub fn create_key_signing_key(
    tx: &mut Tx,
    input: api::CreateKeySigningKeyInput,
) -> Result<api::CreateKeySigningKeyOutput> {
    let mut zone = Zone::requested(tx, &input.hosted_zone_id)?;
    let arn = input.key_management_service_arn;
    ensure!(
        !zone.is_private(),
        code::INVALID_ARGUMENT,
        [HostedZoneId],
        "DNSSEC signing is not supported for private hosted zones"
    );
    ensure!(
        position(&zone, &input.name).is_err(),
        code::KEY_SIGNING_KEY_ALREADY_EXISTS,
        [Name],
        "The key-signing key {} already exists",
        input.name
    );
    ensure!(
        zone.keys.len() < 2,
        code::TOO_MANY_KEY_SIGNING_KEYS,
        [HostedZoneId],
        "A hosted zone has at most two key-signing keys"
    );
    let home = tx.at(Scope::new(tx.scope().account, Scope::DEFAULT_REGION));
    let signer = Agent::new(tx, "dnssec-route53.amazonaws.com").serving(&tx.arn(&zone.id).unwrap_or_default());
    permit!(
        tx,
        KMS_REFERENCE,
        home.view::<views::KmsKey>(&arn).map(|key| key.admits(&signer, "kms:Sign")),
        code::INVALID_KMS_ARN,
        [KeyManagementServiceArn, About::parameter("Policy"), known::KEY.missing(&arn)],
        "The key {arn} is not in us-east-1, or does not admit dnssec-route53.amazonaws.com"
    );
    let mut entropy = Entropy::keyed(&[arn.as_bytes()]);
    let public_key = base64::encode(entropy.bytes::<64>());
    let digest = entropy.hex(64).to_uppercase();
    let tag = i32::from(u16::from_le_bytes(entropy.bytes()));
    let key = api::KeySigningKey {
        name: Some(input.name.clone()),
        kms_arn: Some(arn),
        flag: Some(257),
        signing_algorithm_mnemonic: Some("ECDSAP256SHA256".into()),
        signing_algorithm_type: Some(13),
        digest_algorithm_mnemonic: Some("SHA-256".into()),
        digest_algorithm_type: Some(2),
        key_tag: Some(tag),
        ds_record: Some(format!("{tag} 13 2 {digest}")),
        dnskey_record: Some(format!("257 3 13 {public_key}")),
        digest_value: Some(digest),
        public_key: Some(public_key),
        status: Some(input.status),
        status_message: None,
        created_date: Some(tx.now()),
        last_modified_date: Some(tx.now()),
    };
    zone.keys.push(key.clone());
    let zone = tx.put(zone);
    Ok(api::CreateKeySigningKeyOutput {
        change_info: change_info(tx, None),
        key_signing_key: Some(key),
        location: location(format!("keysigningkey/{}/{}", zone.id, input.name)),
    })
}

pub fn activate_key_signing_key(
    tx: &mut Tx,
    input: api::ActivateKeySigningKeyInput,
) -> Result<api::ActivateKeySigningKeyOutput> {
    Ok(api::ActivateKeySigningKeyOutput { change_info: set_status(tx, &input.hosted_zone_id, &input.name, ACTIVE)? })
}

pub fn deactivate_key_signing_key(
    tx: &mut Tx,
    input: api::DeactivateKeySigningKeyInput,
) -> Result<api::DeactivateKeySigningKeyOutput> {
    Ok(api::DeactivateKeySigningKeyOutput {
        change_info: set_status(tx, &input.hosted_zone_id, &input.name, "INACTIVE")?,
    })
}

pub fn delete_key_signing_key(
    tx: &mut Tx,
    input: api::DeleteKeySigningKeyInput,
) -> Result<api::DeleteKeySigningKeyOutput> {
    let mut zone = Zone::requested(tx, &input.hosted_zone_id)?;
    let key = zone.keys.remove(position(&zone, &input.name)?);
    ensure!(
        !is_active(&key),
        code::INVALID_KEY_SIGNING_KEY_STATUS,
        [Name],
        "The key-signing key {} must be deactivated first",
        input.name
    );
    tx.put(zone);
    Ok(api::DeleteKeySigningKeyOutput { change_info: change_info(tx, None) })
}

pub fn enable_hosted_zone_dnssec(
    tx: &mut Tx,
    input: api::EnableHostedZoneDNSSECInput,
) -> Result<api::EnableHostedZoneDNSSECOutput> {
    let zone = Zone::requested(tx, &input.hosted_zone_id)?;
    ensure!(
        zone.keys.iter().any(is_active),
        code::KEY_SIGNING_KEY_WITH_ACTIVE_STATUS_NOT_FOUND,
        [HostedZoneId],
        "The hosted zone {} has no active key-signing key",
        zone.id
    );
    tx.update(&zone.id, |zone: &mut Zone| zone.is_signed = true)?;
    Ok(api::EnableHostedZoneDNSSECOutput { change_info: change_info(tx, None) })
}

pub fn disable_hosted_zone_dnssec(
    tx: &mut Tx,
    input: api::DisableHostedZoneDNSSECInput,
) -> Result<api::DisableHostedZoneDNSSECOutput> {
    tx.update::<Zone>(super::bare(&input.hosted_zone_id), |zone| zone.is_signed = false)?;
    Ok(api::DisableHostedZoneDNSSECOutput { change_info: change_info(tx, None) })
}

pub fn get_dnssec(cx: &Snapshot, input: api::GetDNSSECInput) -> Result<api::GetDNSSECOutput> {
    let zone = Zone::requested(cx, &input.hosted_zone_id)?;
    ensure!(
        !zone.is_private(),
        code::INVALID_ARGUMENT,
        [HostedZoneId],
        "Operation is unsupported for private hosted zones."
    );
    let status = api::DNSSECStatus {
        serve_signature: Some(if zone.is_signed { "SIGNING" } else { "NOT_SIGNING" }.into()),
        status_message: None,
    };
    Ok(api::GetDNSSECOutput { status: Some(status), key_signing_keys: zone.keys })
}
