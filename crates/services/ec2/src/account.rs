//! What EC2 says of the account as a whole.

use std::collections::{BTreeMap, BTreeSet};

use super::instance::credits::Credits;
use super::prelude::*;
use super::vpc::Vpc;

/// What an account has chosen for a region. It is stored once something is changed.
#[derive(Debug, Clone)]
pub struct Settings {
    id: Id<Self>,
    pub encrypts_volumes: bool,
    has_serial_console: bool,
    /// The groups of Local and Wavelength Zones that it has opted in to.
    pub zone_groups: BTreeSet<String>,
    pub volume_key: Option<String>,
    pub blocks_public_images: bool,
    pub snapshot_access: api::SnapshotBlockPublicAccessState,
    /// The mode of VPC Block Public Access, and when it was set.
    pub public_access: Option<(api::InternetGatewayBlockMode, Timestamp)>,
    pub metadata: api::InstanceMetadataDefaultsResponse,
    /// By instance family.
    pub cpu_credits: BTreeMap<String, Credits>,
}

impl Resource for Settings {
    const KIND: &Kind = &Kind::new("ec2:settings", code::INVALID_ID, "The ID '{}' is not valid")
        .without_arn()
        .terraform(&[
            "aws_ebs_default_kms_key",
            "aws_ebs_encryption_by_default",
            "aws_ebs_snapshot_block_public_access",
            "aws_ec2_availability_zone_group",
            "aws_ec2_image_block_public_access",
            "aws_ec2_instance_metadata_defaults",
            "aws_ec2_serial_console_access",
            "aws_vpc_block_public_access_options",
        ])
        .holds_no_data()
        .takes_seconds(10);

    id_and_description!(api::GetEbsEncryptionByDefaultOutput);

    fn describe(&self, _: &Snapshot) -> Self::Description {
        api::GetEbsEncryptionByDefaultOutput { ebs_encryption_by_default: Some(self.encrypts_volumes), sse_type: None }
    }

    fn setup(&self, _: &Snapshot, setup: &mut Setup) {
        setup.show("SerialConsoleAccessEnabled", &self.has_serial_console);
        setup.list("OptedInZoneGroups", &self.zone_groups);
        setup.show("EbsDefaultKmsKeyId", &self.volume_key);
        setup.show("BlocksPublicImages", &self.blocks_public_images);
        setup.show("SnapshotBlockPublicAccessState", &self.snapshot_access);
        setup.show("InternetGatewayBlockMode", &self.public_access.as_ref().map(|(mode, _)| mode.clone()));
        setup.show("InstanceMetadataDefaults", &self.metadata);
        setup.map("DefaultCpuCredits", self.cpu_credits.iter().map(|(family, credits)| (family, credits.as_str())));
    }

    fn ownership(&self) -> Ownership {
        Ownership::Provided
    }
}

impl Settings {
    pub fn of(cx: &Snapshot) -> Arc<Self> {
        cx.find(cx.region()).unwrap_or_else(|| {
            Arc::new(Self {
                id: Id::new(cx.region()),
                encrypts_volumes: false,
                has_serial_console: false,
                zone_groups: BTreeSet::new(),
                volume_key: None,
                blocks_public_images: false,
                snapshot_access: api::SnapshotBlockPublicAccessState::Unblocked,
                public_access: None,
                metadata: Default::default(),
                cpu_credits: BTreeMap::new(),
            })
        })
    }

    pub fn change(tx: &mut Tx, change: impl FnOnce(&mut Self)) -> Arc<Self> {
        let mut settings = Arc::unwrap_or_clone(Self::of(tx));
        change(&mut settings);
        tx.put(settings)
    }
}

pub fn describe_account_attributes(
    cx: &Snapshot,
    input: api::DescribeAccountAttributesInput,
) -> Result<api::DescribeAccountAttributesOutput> {
    let attributes = [
        ("supported-platforms", "VPC".to_owned()),
        ("vpc-max-security-groups-per-interface", cx.limit(quota::GROUPS_PER_INTERFACE).to_string()),
        ("max-elastic-ips", cx.limit(quota::ADDRESSES).to_string()),
        ("vpc-max-elastic-ips", cx.limit(quota::ADDRESSES).to_string()),
        // AWS still shows this one, though it no longer limits anything.
        ("max-instances", "20".to_owned()),
        ("default-vpc", Vpc::default_of(cx).map_or_else(|| "none".into(), |vpc| vpc.id.to_string())),
    ];
    let names = &input.attribute_names;
    let wanted =
        attributes.into_iter().filter(|(name, _)| names.is_empty() || names.iter().any(|it| it.as_str() == *name));
    let shown = wanted.map(|(name, value)| api::AccountAttribute {
        attribute_name: text(name),
        attribute_values: vec![api::AccountAttributeValue { attribute_value: Some(value) }],
    });
    Ok(api::DescribeAccountAttributesOutput { account_attributes: shown.collect() })
}

pub fn enable_serial_console_access(
    tx: &mut Tx,
    _: api::EnableSerialConsoleAccessInput,
) -> Result<api::EnableSerialConsoleAccessOutput> {
    Settings::change(tx, |settings| settings.has_serial_console = true);
    Ok(api::EnableSerialConsoleAccessOutput { serial_console_access_enabled: Some(true) })
}

pub fn disable_serial_console_access(
    tx: &mut Tx,
    _: api::DisableSerialConsoleAccessInput,
) -> Result<api::DisableSerialConsoleAccessOutput> {
    Settings::change(tx, |settings| settings.has_serial_console = false);
    Ok(api::DisableSerialConsoleAccessOutput { serial_console_access_enabled: Some(false) })
}

pub fn get_serial_console_access_status(
    cx: &Snapshot,
    _: api::GetSerialConsoleAccessStatusInput,
) -> Result<api::GetSerialConsoleAccessStatusOutput> {
    Ok(api::GetSerialConsoleAccessStatusOutput {
        serial_console_access_enabled: Some(Settings::of(cx).has_serial_console),
        managed_by: Some(api::ManagedBy::Account),
    })
}

pub fn enable_image_block_public_access(
    tx: &mut Tx,
    input: api::EnableImageBlockPublicAccessInput,
) -> Result<api::EnableImageBlockPublicAccessOutput> {
    Settings::change(tx, |settings| settings.blocks_public_images = true);
    Ok(api::EnableImageBlockPublicAccessOutput {
        image_block_public_access_state: Some(input.image_block_public_access_state),
    })
}

pub fn disable_image_block_public_access(
    tx: &mut Tx,
    _: api::DisableImageBlockPublicAccessInput,
) -> Result<api::DisableImageBlockPublicAccessOutput> {
    Settings::change(tx, |settings| settings.blocks_public_images = false);
    Ok(api::DisableImageBlockPublicAccessOutput {
        image_block_public_access_state: Some(api::ImageBlockPublicAccessDisabledState::Unblocked),
    })
}

pub fn get_image_block_public_access_state(
    cx: &Snapshot,
    _: api::GetImageBlockPublicAccessStateInput,
) -> Result<api::GetImageBlockPublicAccessStateOutput> {
    let state = if Settings::of(cx).blocks_public_images { "block-new-sharing" } else { "unblocked" };
    Ok(api::GetImageBlockPublicAccessStateOutput {
        image_block_public_access_state: text(state),
        managed_by: Some(api::ManagedBy::Account),
    })
}

pub fn enable_snapshot_block_public_access(
    tx: &mut Tx,
    input: api::EnableSnapshotBlockPublicAccessInput,
) -> Result<api::EnableSnapshotBlockPublicAccessOutput> {
    ensure!(
        input.state != api::SnapshotBlockPublicAccessState::Unblocked,
        code::INVALID_PARAMETER_VALUE,
        [State],
        "The state must be block-all-sharing or block-new-sharing."
    );
    let settings = Settings::change(tx, |settings| settings.snapshot_access = input.state);
    Ok(api::EnableSnapshotBlockPublicAccessOutput { state: Some(settings.snapshot_access.clone()) })
}

pub fn disable_snapshot_block_public_access(
    tx: &mut Tx,
    _: api::DisableSnapshotBlockPublicAccessInput,
) -> Result<api::DisableSnapshotBlockPublicAccessOutput> {
    let settings =
        Settings::change(tx, |settings| settings.snapshot_access = api::SnapshotBlockPublicAccessState::Unblocked);
    Ok(api::DisableSnapshotBlockPublicAccessOutput { state: Some(settings.snapshot_access.clone()) })
}

pub fn get_snapshot_block_public_access_state(
    cx: &Snapshot,
    _: api::GetSnapshotBlockPublicAccessStateInput,
) -> Result<api::GetSnapshotBlockPublicAccessStateOutput> {
    Ok(api::GetSnapshotBlockPublicAccessStateOutput {
        state: Some(Settings::of(cx).snapshot_access.clone()),
        managed_by: Some(api::ManagedBy::Account),
    })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn the_attributes_show_the_quotas() {
        let aws = Aws::start();
        let all = &aws.ok("DescribeAccountAttributes", json!({}))["AccountAttributes"];
        let value = |name: &str| {
            &all.as_array().unwrap().iter().find(|it| it["AttributeName"] == name).unwrap()["AttributeValues"][0]["AttributeValue"]
        };
        assert_eq!(["max-elastic-ips", "vpc-max-elastic-ips", "max-instances"].map(value), ["5", "5", "20"]);
        let one = aws.ok("DescribeAccountAttributes", json!({"AttributeNames": ["default-vpc"]}));
        assert_eq!(each(&one["AccountAttributes"], "AttributeName"), ["default-vpc"]);
    }
}
