//! The three ways to make an image: of an instance, from snapshots, and as a copy.

use mocklord_catalog::Platform;

use super::{Image, NAME, bootable, source_image};
use crate::instance::{Instance, storage};
use crate::prelude::*;
use crate::sharing::{self, Grantees, Shared};
use crate::snapshot::EbsSnapshot;
use crate::volume::{self, encryption};

fn register(tx: &mut Tx, id: Id<Image>, name: String, details: api::Image, tags: Tags) -> Result<Option<String>> {
    let is_allowed =
        (3..=128).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || "()[] ./-'@_".contains(c));
    admit!(
        tx,
        general_rules::NAME_FORMAT,
        is_allowed,
        code::INVALID_AMI_NAME_MALFORMED,
        [Name],
        "AMI names must be between 3 and 128 characters long, and may contain letters, numbers, '(', ')', '.', '-', \
         '/' and '_' (got '{name}')"
    );
    let details = api::Image {
        image_location: details.image_location.or_else(|| Some(format!("{}/{name}", tx.scope().account))),
        name: Some(name),
        owner_id: tx.owner(),
        creation_date: text(tx.now()),
        deregistration_protection: text("disabled"),
        ..details
    };
    Ok(tx.create(Image { id, details, shared_with: Grantees::default() }, tags).id.shown())
}

/// Only a copy may have the name of another image.
fn admit_unique(cx: &Snapshot, name: &str) -> Result<()> {
    if let Some(other) = cx.find_by(&NAME, name) {
        admit!(
            cx,
            rules::IMAGE_NAME,
            false,
            code::INVALID_AMI_NAME_DUPLICATE,
            [Name, other.id.conflict()],
            "AMI name {name} is already in use by AMI {}",
            other.id
        );
    }
    Ok(())
}

/// The tags for an image, and those for its snapshots.
fn requested_tags(cx: &Snapshot, specifications: &[api::TagSpecification]) -> Result<(Tags, Tags)> {
    tags::admit_only(cx, specifications, &["image", "snapshot"])?;
    Ok((tags::requested_for(cx, specifications, "image")?, tags::requested_for(cx, specifications, "snapshot")?))
}

pub fn create_image(tx: &mut Tx, input: api::CreateImageInput) -> Result<api::CreateImageOutput> {
    let instance = Instance::live(tx, &input.instance_id)?;
    admit_unique(tx, &input.name)?;
    let (tags, snapshot_tags) = requested_tags(tx, &input.tag_specifications)?;
    let id = tx.new_id::<Image>()?;
    let volumes = instance.volumes(tx);
    let own = volumes.iter().map(|(volume, attachment)| volume.as_mapping(attachment)).collect();
    let mut mappings = storage::overlay(tx, own, input.block_device_mappings)?;
    for (volume, attachment) in &volumes {
        let mapping = mappings.iter_mut().find(|mapping| mapping.device_name.as_ref() == Some(&attachment.device));
        if let Some(ebs) = mapping.and_then(|mapping| mapping.ebs.as_mut()) {
            let description = format!("Created by CreateImage({}) for {id}", instance.id);
            ebs.snapshot_id = EbsSnapshot::take(tx, volume, description, snapshot_tags.clone())?.id.shown();
        }
    }
    let details = api::Image {
        description: input.description,
        block_device_mappings: mappings,
        source_instance_id: instance.id.shown(),
        source_image_id: instance.image.shown(),
        source_image_region: text(tx.region()),
        ..source_image(&instance.source_image)
    };
    tx.admit_past(&instance.id, "pending", code::INVALID_PARAMETER_VALUE)?;
    tx.begin(&id, api::ImageState::Pending);
    Ok(api::CreateImageOutput { image_id: register(tx, id, input.name, details, tags)? })
}

pub fn register_image(tx: &mut Tx, input: api::RegisterImageInput) -> Result<api::RegisterImageOutput> {
    admit_unique(tx, &input.name)?;
    let tags = tags::requested::<Image>(tx, &input.tag_specifications)?;
    let mut mappings = storage::overlay(tx, Vec::new(), input.block_device_mappings)?;
    for ebs in mappings.iter_mut().filter_map(|mapping| mapping.ebs.as_mut()) {
        complete(tx, ebs)?;
    }
    let is_on_ebs = given(&input.image_location).is_none();
    let root = input.root_device_name.as_deref().unwrap_or_default();
    let has_root = mappings.iter().any(|it| {
        it.device_name.as_deref() == Some(root) && it.ebs.as_ref().is_some_and(|ebs| ebs.snapshot_id.is_some())
    });
    admit!(
        tx,
        rules::DEVICE_NAME,
        has_root || !is_on_ebs,
        code::INVALID_BLOCK_DEVICE_MAPPING,
        [RootDeviceName, DeviceName, SnapshotId],
        "No root snapshot specified in device mapping for '{root}'"
    );
    let details = api::Image {
        description: input.description,
        architecture: input.architecture.or(Some(api::ArchitectureValues::I386)),
        virtualization_type: Some(given(&input.virtualization_type).unwrap_or("paravirtual").into()),
        root_device_type: Some(if is_on_ebs { api::DeviceType::Ebs } else { api::DeviceType::InstanceStore }),
        image_location: input.image_location,
        block_device_mappings: mappings,
        boot_mode: input.boot_mode,
        ena_support: input.ena_support,
        imds_support: input.imds_support,
        tpm_support: input.tpm_support,
        sriov_net_support: input.sriov_net_support,
        kernel_id: input.kernel_id,
        ramdisk_id: input.ramdisk_id,
        ..bootable(Platform::Linux, root, Default::default())
    };
    let id = tx.new_id()?;
    Ok(api::RegisterImageOutput { image_id: register(tx, id, input.name, details, tags)? })
}

/// Fills in what a registered mapping leaves to its snapshot and to the defaults.
fn complete(cx: &Snapshot, ebs: &mut api::EbsBlockDevice) -> Result<()> {
    let snapshot = given(&ebs.snapshot_id).map(|id| EbsSnapshot::admit_source(cx, id));
    if let Some(snapshot) = snapshot.transpose()?.flatten() {
        let size = *ebs.volume_size.get_or_insert(snapshot.size);
        admit!(
            cx,
            rules::VOLUME_LIMITS,
            size >= snapshot.size,
            code::INVALID_BLOCK_DEVICE_MAPPING,
            [VolumeSize, SnapshotId],
            "Volume of size {size}GB is smaller than snapshot '{}'",
            snapshot.id
        );
        ebs.encrypted = Some(snapshot.key.is_some());
    }
    ebs.encrypted.get_or_insert(false);
    ebs.delete_on_termination.get_or_insert(true);
    ebs.volume_type.get_or_insert(api::VolumeType::Gp2);
    Ok(())
}

pub fn copy_image(tx: &mut Tx, input: api::CopyImageInput) -> Result<api::CopyImageOutput> {
    let there = sharing::source_region(tx, &input.source_region)?;
    let Recorded(mut details) = tx.recorded_choice("source-image", |_| {
        Ok(Recorded(source_image(&Image::visible(&there, &input.source_image_id)?.details)))
    })?;
    let (mut tags, snapshot_tags) = requested_tags(tx, &input.tag_specifications)?;
    if input.copy_image_tags == Some(true) {
        there.tags(&Id::<Image>::new(&input.source_image_id)).iter().for_each(|(key, value)| tags.insert(key, value));
    }
    let id = tx.new_id::<Image>()?;
    for ebs in details.block_device_mappings.iter_mut().filter_map(|mapping| mapping.ebs.as_mut()) {
        let Some(source) = ebs.snapshot_id.take() else { continue };
        let inherited = there.find::<EbsSnapshot>(&source).and_then(|snapshot| snapshot.key.clone());
        let key = encryption::key_for(tx, input.encrypted, &input.kms_key_id, inherited.as_deref())?;
        let description = format!(
            "Copied for DestinationAmi {id} from SourceAmi {} for SourceSnapshot {source}",
            input.source_image_id
        );
        let copy = EbsSnapshot::new(tx, ebs.volume_size.unwrap_or(volume::PLACEHOLDER_SIZE), key, description)?;
        (ebs.snapshot_id, ebs.encrypted) = (copy.id.shown(), Some(copy.key.is_some()));
        tx.create(copy, snapshot_tags.clone());
    }
    let details = api::Image {
        description: input.description,
        source_image_id: Some(input.source_image_id),
        source_image_region: Some(input.source_region),
        ..details
    };
    tx.begin(&id, api::ImageState::Pending);
    Ok(api::CopyImageOutput { image_id: register(tx, id, input.name, details, tags)? })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn an_image_is_copied_across_regions_and_shared_across_accounts() {
        let network = Network::start();
        let (aws, instance) = (&network.aws, network.instance(json!({})));
        aws.refused("CreateImage", json!({"InstanceId": instance, "Name": "at 12:00"}), "InvalidAMIName.Malformed");
        let image = &aws.ok("CreateImage", json!({"InstanceId": instance, "Name": "golden"}))["ImageId"];

        let west = aws.in_region("us-west-2");
        west.ok(
            "CopyImage",
            json!({"SourceImageId": image, "SourceRegion": "us-east-1", "Name": "copy", "Encrypted": true}),
        );
        assert_eq!(
            each(&west.ok("DescribeSnapshots", json!({"OwnerIds": ["self"]}))["Snapshots"], "Encrypted"),
            [true]
        );

        let other = aws.signed_by("111122223333");
        other.refused("DescribeImages", json!({"ImageIds": [image]}), "InvalidAMIID.NotFound");
        aws.ok(
            "ModifyImageAttribute",
            json!({"ImageId": image, "LaunchPermission": {"Add": [{"UserId": "111122223333"}]}}),
        );
        assert_eq!(
            each(&other.ok("DescribeImages", json!({"ExecutableUsers": ["self"]}))["Images"], "Name"),
            ["golden"]
        );
        other.refused("DeregisterImage", json!({"ImageId": image}), "AuthFailure");
    }
}
