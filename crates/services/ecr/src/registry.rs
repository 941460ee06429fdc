//! The settings of an account's registry in one region. Nothing is scanned or replicated.

use std::collections::BTreeMap;
use std::time::Duration;

use data_encoding::BASE64;
use mocklord_core::ids::Entropy;
use mocklord_core::prelude::*;

use super::api::{ScanFrequency, ScanType};
use super::repository::admit_policy;
use super::{api, code, host, rules};

/// Each with its values, of which the first is the default.
const SETTINGS: [(&str, &[&str]); 3] = [
    ("BASIC_SCAN_TYPE_VERSION", &["AWS_NATIVE", "CLAIR"]),
    ("BLOB_MOUNTING", &["DISABLED", "ENABLED"]),
    ("REGISTRY_POLICY_SCOPE", &["V2", "V1"]),
];

#[derive(Debug, Clone)]
pub struct Registry {
    id: Id<Self>,
    policy: Option<String>,
    replication: api::ReplicationConfiguration,
    scanning: api::RegistryScanningConfiguration,
    /// Those that were set.
    settings: BTreeMap<String, String>,
}

impl Resource for Registry {
    const KIND: &Kind = &Kind::new("ecr:registry", code::INVALID, "The registry '{}' does not exist")
        .without_arn()
        .terraform(&[
            "aws_ecr_account_setting",
            "aws_ecr_registry_policy",
            "aws_ecr_registry_scanning_configuration",
            "aws_ecr_replication_configuration",
        ])
        .holds_no_data();

    type Description = api::DescribeRegistryOutput;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, _: &Snapshot) -> api::DescribeRegistryOutput {
        api::DescribeRegistryOutput {
            registry_id: self.id.shown(),
            replication_configuration: Some(self.replication.clone()),
        }
    }

    fn setup(&self, _: &Snapshot, setup: &mut Setup) {
        setup.show("policyText", &self.policy);
        setup.show("scanningConfiguration", &self.scanning);
        setup.show("settings", &self.settings);
    }

    fn ownership(&self) -> Ownership {
        Ownership::Provided
    }
}

impl Registry {
    /// It is stored once it has been changed.
    fn of(cx: &Snapshot) -> Self {
        let id = Id::new(cx.scope().account.to_string());
        cx.find(&id).map(Arc::unwrap_or_clone).unwrap_or_else(|| Self {
            id,
            policy: None,
            replication: Default::default(),
            scanning: api::RegistryScanningConfiguration { scan_type: Some(ScanType::Basic), rules: Vec::new() },
            settings: BTreeMap::new(),
        })
    }
}

fn no_policy() -> Error {
    error!(
        code::REGISTRY_POLICY_NOT_FOUND_EXCEPTION,
        [About::Account],
        "Registry policy does not exist in the registry"
    )
}

fn values_of(name: &str) -> Result<&'static [&'static str]> {
    let values = SETTINGS.iter().find(|(own, _)| *own == name).map(|(_, values)| *values);
    values.ok_or_else(|| error!(code::VALIDATION_EXCEPTION, [name], "There is no account setting '{name}'"))
}

pub fn describe_registry(cx: &Snapshot, _: api::DescribeRegistryInput) -> Result<api::DescribeRegistryOutput> {
    Ok(Registry::of(cx).describe(cx))
}

/// The token opens nothing, since no registry is served.
pub fn get_authorization_token(
    cx: &Snapshot,
    _: api::GetAuthorizationTokenInput,
) -> Result<api::GetAuthorizationTokenOutput> {
    let password = Entropy::keyed(&[host(cx).as_bytes()]).hex(64);
    let data = api::AuthorizationData {
        authorization_token: Some(BASE64.encode(format!("AWS:{password}").as_bytes())),
        expires_at: Some(cx.now() + Duration::from_hours(12)),
        proxy_endpoint: Some(format!("https://{}", host(cx))),
    };
    Ok(api::GetAuthorizationTokenOutput { authorization_data: vec![data] })
}

pub fn put_registry_policy(tx: &mut Tx, input: api::PutRegistryPolicyInput) -> Result<api::PutRegistryPolicyOutput> {
    admit_policy(tx, &input.policy_text)?;
    let registry = tx.put(Registry { policy: Some(input.policy_text), ..Registry::of(tx) });
    Ok(api::PutRegistryPolicyOutput { policy_text: registry.policy.clone(), registry_id: tx.owner() })
}

pub fn get_registry_policy(cx: &Snapshot, _: api::GetRegistryPolicyInput) -> Result<api::GetRegistryPolicyOutput> {
    Ok(api::GetRegistryPolicyOutput {
        policy_text: Some(Registry::of(cx).policy.ok_or_else(no_policy)?),
        registry_id: cx.owner(),
    })
}

pub fn delete_registry_policy(
    tx: &mut Tx,
    _: api::DeleteRegistryPolicyInput,
) -> Result<api::DeleteRegistryPolicyOutput> {
    let mut registry = Registry::of(tx);
    let policy_text = Some(registry.policy.take().ok_or_else(no_policy)?);
    tx.put(registry);
    Ok(api::DeleteRegistryPolicyOutput { policy_text, registry_id: tx.owner() })
}

pub fn put_replication_configuration(
    tx: &mut Tx,
    input: api::PutReplicationConfigurationInput,
) -> Result<api::PutReplicationConfigurationOutput> {
    let replication = input.replication_configuration;
    let mut destinations = replication.rules.iter().flat_map(|rule| &rule.destinations);
    admit!(
        tx,
        rules::REGISTRY,
        destinations.all(|it| it.region.as_deref() != Some(tx.region()) || it.registry_id != tx.owner()),
        code::INVALID,
        [region, registryId, About::Region, About::Account],
        "Invalid parameter at 'replicationConfiguration' failed to satisfy constraint: 'Replication destination cannot be the same as the source registry'"
    );
    tx.put(Registry { replication: replication.clone(), ..Registry::of(tx) });
    Ok(api::PutReplicationConfigurationOutput { replication_configuration: Some(replication) })
}

pub fn put_registry_scanning_configuration(
    tx: &mut Tx,
    input: api::PutRegistryScanningConfigurationInput,
) -> Result<api::PutRegistryScanningConfigurationOutput> {
    let scan_type = input.scan_type.unwrap_or(ScanType::Basic);
    admit!(
        tx,
        rules::REGISTRY,
        scan_type != ScanType::Basic
            || input.rules.iter().all(|it| it.scan_frequency != Some(ScanFrequency::ContinuousScan)),
        code::VALIDATION_EXCEPTION,
        [scanType, scanFrequency],
        "The scan frequency CONTINUOUS_SCAN takes the scan type ENHANCED"
    );
    let scanning = api::RegistryScanningConfiguration { scan_type: Some(scan_type), rules: input.rules };
    tx.put(Registry { scanning: scanning.clone(), ..Registry::of(tx) });
    Ok(api::PutRegistryScanningConfigurationOutput { registry_scanning_configuration: Some(scanning) })
}

pub fn get_registry_scanning_configuration(
    cx: &Snapshot,
    _: api::GetRegistryScanningConfigurationInput,
) -> Result<api::GetRegistryScanningConfigurationOutput> {
    Ok(api::GetRegistryScanningConfigurationOutput {
        registry_id: cx.owner(),
        scanning_configuration: Some(Registry::of(cx).scanning),
    })
}

pub fn put_account_setting(tx: &mut Tx, input: api::PutAccountSettingInput) -> Result<api::PutAccountSettingOutput> {
    let api::PutAccountSettingInput { name, value } = input;
    let is_listed = values_of(&name)?.contains(&&*value);
    admit!(
        tx,
        rules::REGISTRY,
        is_listed,
        code::VALIDATION_EXCEPTION,
        [name, value],
        "'{value}' is not a value of {name}"
    );
    let mut registry = Registry::of(tx);
    registry.settings.insert(name.clone(), value.clone());
    tx.put(registry);
    Ok(api::PutAccountSettingOutput { name: Some(name), value: Some(value) })
}

pub fn get_account_setting(cx: &Snapshot, input: api::GetAccountSettingInput) -> Result<api::GetAccountSettingOutput> {
    let default = values_of(&input.name)?.first().map(|value| value.to_string());
    Ok(api::GetAccountSettingOutput {
        value: Registry::of(cx).settings.remove(&input.name).or(default),
        name: Some(input.name),
    })
}
