//! Block device mappings, and the volumes that a launch makes of them.

use api::BlockDeviceMapping as Mapping;

use super::Instance;
use crate::prelude::*;
use crate::volume::Volume;
use crate::volume::attachment::{Attachment, device_letters};

/// An image's mappings, with those of a request laid over them.
pub fn overlay(cx: &Snapshot, mut mappings: Vec<Mapping>, changes: Vec<Mapping>) -> Result<Vec<Mapping>> {
    let mut seen = std::collections::BTreeSet::new();
    for mut change in changes {
        let device = required(given(&change.device_name), "deviceName")?.to_owned();
        ensure!(
            seen.insert(device.clone()),
            code::INVALID_BLOCK_DEVICE_MAPPING,
            [DeviceName],
            "The device '{device}' is used in more than one block-device mapping"
        );
        let earlier = mappings
            .iter()
            .position(|it| it.device_name == change.device_name)
            .map(|position| mappings.remove(position));
        admit!(
            cx,
            rules::DEVICE_NAME,
            earlier.is_some() || device_letters(&device).is_some(),
            code::INVALID_BLOCK_DEVICE_MAPPING,
            [DeviceName],
            "Invalid device name {device}"
        );
        if change.no_device.is_some() && change.ebs.is_none() {
            continue;
        }
        if let Some(base) = earlier.and_then(|it| it.ebs).filter(|_| change.virtual_name.is_none()) {
            change.ebs = Some(overlay_ebs(base, change.ebs.unwrap_or_default()));
        }
        ensure!(
            change.ebs.is_some() || change.virtual_name.is_some(),
            code::MISSING_PARAMETER,
            [Ebs],
            "The request must contain the parameter ebs"
        );
        mappings.push(change);
    }
    Ok(mappings)
}

fn overlay_ebs(base: api::EbsBlockDevice, change: api::EbsBlockDevice) -> api::EbsBlockDevice {
    let is_same_type = change.volume_type.is_none() || change.volume_type == base.volume_type;
    api::EbsBlockDevice {
        snapshot_id: change.snapshot_id.filter(|id| !id.is_empty()).or(base.snapshot_id),
        volume_type: change.volume_type.or(base.volume_type),
        volume_size: change.volume_size.or(base.volume_size),
        iops: change.iops.or(base.iops.filter(|_| is_same_type)),
        throughput: change.throughput.or(base.throughput.filter(|_| is_same_type)),
        encrypted: change.encrypted.or(base.encrypted),
        delete_on_termination: change.delete_on_termination.or(base.delete_on_termination),
        ..change
    }
}

pub(super) fn for_launch(cx: &Snapshot, instance: &Instance, requested: &[Mapping]) -> Result<Vec<Mapping>> {
    let mut mappings = overlay(cx, instance.source_image.block_device_mappings.clone(), requested.to_vec())?;
    mappings.retain(|mapping| mapping.ebs.is_some());
    Ok(mappings)
}

pub(super) fn create_volumes(tx: &mut Tx, instance: &Instance, mappings: &[Mapping], tags: &Tags) -> Result<()> {
    for (device, ebs) in mappings.iter().filter_map(|mapping| mapping.device_name.as_ref().zip(mapping.ebs.as_ref())) {
        let is_sized = ebs.volume_size.is_some() || ebs.snapshot_id.is_some();
        ensure!(
            is_sized,
            code::MISSING_PARAMETER,
            [VolumeSize, SnapshotId],
            "The request must contain the parameter size or snapshotId"
        );
        let mut volume = Volume::new(tx, &instance.zone, ebs, false, code::INVALID_BLOCK_DEVICE_MAPPING)?;
        if instance.is_root_device(device) {
            let kind = &volume.disk.kind;
            admit!(
                tx,
                rules::VOLUME_LIMITS,
                !matches!(kind, api::VolumeType::St1 | api::VolumeType::Sc1),
                code::INVALID_PARAMETER_COMBINATION,
                [VolumeType],
                "The volume type {kind} cannot be used for boot volumes."
            );
            admit!(
                tx,
                rules::INSTANCE_FEATURES,
                !instance.can_hibernate || volume.key.is_some(),
                code::UNSUPPORTED_HIBERNATION_CONFIGURATION,
                [Encrypted, HibernationOptions, ImageId],
                "For hibernation, the root device volume must be encrypted."
            );
        }
        let goes_with_instance = ebs.delete_on_termination != Some(false);
        volume.attachments.push(Attachment {
            instance: instance.id.clone(),
            device: device.clone(),
            goes_with_instance,
            time: tx.now(),
        });
        tx.create(volume, tags.clone());
    }
    Ok(())
}
