//! Joins volumes to instances.

use super::Volume;
use crate::instance::{Instance, State};
use crate::prelude::*;

#[derive(Debug, Clone)]
pub struct Attachment {
    pub instance: Id<Instance>,
    pub device: String,
    pub goes_with_instance: bool,
    pub time: Timestamp,
}

impl Attachment {
    pub fn state<S: for<'a> From<&'a str>>(&self, cx: &Snapshot, volume: &Id<Volume>) -> Option<S> {
        Some(cx.state_of_part(volume, self.instance.as_str(), "attached".into()))
    }

    pub(super) fn shown(&self, cx: &Snapshot, volume: &Id<Volume>) -> api::VolumeAttachment {
        api::VolumeAttachment {
            volume_id: volume.shown(),
            instance_id: self.instance.shown(),
            device: text(&self.device),
            state: self.state(cx, volume),
            attach_time: Some(self.time),
            delete_on_termination: Some(self.goes_with_instance),
            ..Default::default()
        }
    }
}

/// What tells devices apart: `/dev/sdf` and `xvdf` are both `f`. Names such as `/dev/nvme1n1` are not EC2's to give.
pub fn device_letters(device: &str) -> Option<&str> {
    let name = device.strip_prefix("/dev/").unwrap_or(device);
    let suffix = ["sd", "xvd", "hd"].iter().find_map(|stem| name.strip_prefix(stem))?;
    let letters = suffix.trim_end_matches(|c: char| c.is_ascii_digit());
    ((1..=2).contains(&letters.len()) && letters.bytes().all(|byte| byte.is_ascii_lowercase())).then_some(suffix)
}

pub fn attach_volume(tx: &mut Tx, input: api::AttachVolumeInput) -> Result<api::VolumeAttachment> {
    let (mut volume, instance) = (tx.edit::<Volume>(&input.volume_id)?, tx.get::<Instance>(&input.instance_id)?);
    let (id, device) = (&instance.id, input.device);
    ensure!(
        instance.state != State::Terminated,
        code::INCORRECT_STATE,
        [InstanceId],
        "Instance '{id}' is not 'running'."
    );
    tx.admit_settled(id, code::INCORRECT_STATE)?;
    tx.admit_settled(&volume.id, code::INCORRECT_STATE)?;
    let is_free = volume.attachments.iter().all(|other| volume.disk.is_multi_attach && other.instance != *id);
    ensure!(
        is_free,
        code::VOLUME_IN_USE,
        [VolumeId, MultiAttachEnabled],
        "{} is already attached to an instance",
        volume.id
    );
    admit!(
        tx,
        rules::SAME_NETWORK,
        volume.zone.name == instance.zone.name,
        code::INVALID_VOLUME_ZONE_MISMATCH,
        [VolumeId, InstanceId, AvailabilityZone, SubnetId],
        "The volume '{}' is not in the same availability zone as instance '{id}'",
        volume.id
    );
    let letters = device_letters(&device);
    admit!(
        tx,
        rules::DEVICE_NAME,
        letters.is_some(),
        code::INVALID_PARAMETER_VALUE,
        [Device],
        "Value ({device}) for parameter device is invalid. {device} is not a valid EBS device name."
    );
    let is_taken = |other: &str| other == device || (letters.is_some() && device_letters(other) == letters);
    ensure!(
        !instance.volumes(tx).iter().any(|(_, other)| is_taken(&other.device)),
        code::INVALID_PARAMETER_VALUE,
        [Device, InstanceId],
        "Invalid value '{device}' for unixDevice. Attachment point {device} is already in use"
    );
    let attachment = Attachment { instance: id.clone(), device, goes_with_instance: false, time: tx.now() };
    tx.begin_part(&volume.id, id.as_str(), api::VolumeAttachmentState::Attaching);
    let shown = attachment.shown(tx, &volume.id);
    volume.attachments.push(attachment);
    tx.put(volume);
    Ok(shown)
}

pub fn detach_volume(tx: &mut Tx, input: api::DetachVolumeInput) -> Result<api::VolumeAttachment> {
    let mut volume = tx.edit::<Volume>(&input.volume_id)?;
    let (id, instance, device) = (&input.volume_id, given(&input.instance_id), given(&input.device));
    instance.map(|instance| tx.get::<Instance>(instance)).transpose()?;
    ensure!(
        !volume.attachments.is_empty(),
        code::INCORRECT_STATE,
        [VolumeId],
        "Volume '{id}' is in the 'available' state."
    );
    let is_meant = |it: &Attachment| {
        instance.is_none_or(|id| id == it.instance.as_str()) && device.is_none_or(|name| name == it.device)
    };
    let Some(position) = volume.attachments.iter().position(is_meant) else {
        refuse!(
            code::INVALID_ATTACHMENT_NOT_FOUND,
            [VolumeId, InstanceId, Device],
            "The volume {id} is not attached to instance {} as device {}",
            instance.unwrap_or("(any)"),
            device.unwrap_or("(any)")
        )
    };
    let attachment = volume.attachments.remove(position);
    let instance = tx.get::<Instance>(&attachment.instance)?;
    admit!(
        tx,
        rules::INSTANCE_STATE,
        instance.state != State::Running || !instance.is_root_device(&attachment.device),
        code::INCORRECT_STATE,
        [VolumeId, Device],
        "Unable to detach root volume '{id}' from instance '{}'",
        instance.id
    );
    let volume = tx.put(volume);
    tx.begin_removal(&volume.id, instance.id.as_str(), api::VolumeAttachmentState::Detaching);
    Ok(attachment.shown(tx, &volume.id))
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn an_attached_volume_outlives_its_instance_and_the_root_volume_does_not() {
        let network = Network::start();
        let (aws, instance) = (&network.aws, network.instance(json!({})));
        let volume =
            |zone: &str| aws.ok("CreateVolume", json!({"AvailabilityZone": zone, "Size": 1}))["VolumeId"].take();
        let attach =
            |volume: &Json, device: &str| json!({"VolumeId": volume, "InstanceId": instance, "Device": device});
        let (near, far) = (volume("us-east-1a"), volume("us-east-1b"));
        aws.refused("AttachVolume", attach(&far, "/dev/sdf"), "InvalidVolume.ZoneMismatch");
        aws.refused("AttachVolume", attach(&near, "/dev/nvme1n1"), "InvalidParameterValue");
        aws.ok("AttachVolume", attach(&near, "/dev/sdf"));
        let root = &network.shown(&instance)["BlockDeviceMappings"][0]["Ebs"]["VolumeId"];
        aws.refused("DetachVolume", json!({"VolumeId": root}), "IncorrectState");

        aws.ok("TerminateInstances", json!({"InstanceIds": [instance]}));
        assert_eq!(each(&aws.ok("DescribeVolumes", json!({}))["Volumes"], "State"), ["available"; 2]);
    }
}
