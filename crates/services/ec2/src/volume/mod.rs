//! EBS volumes.

pub mod attachment;
pub mod disk;
pub mod encryption;

use self::attachment::Attachment;
use self::disk::Disk;
use super::instance::Instance;
use super::prelude::*;
use super::snapshot::EbsSnapshot;
use super::zone::Zone;

const MODIFICATION: &str = "modification";

#[derive(Debug, Clone)]
pub struct Volume {
    pub id: Id<Self>,
    zone: Zone,
    pub disk: Disk,
    /// The ARN of the key that it is encrypted with.
    pub key: Option<String>,
    snapshot: Option<Id<EbsSnapshot>>,
    initialization_rate: Option<i32>,
    pub attachments: Vec<Attachment>,
    created: Timestamp,
    /// When it was last modified, and what it was before.
    modified: Option<(Timestamp, Disk)>,
    /// When it was modified, in the 24 hours up to then.
    recent_modifications: Vec<Timestamp>,
}

impl Resource for Volume {
    const KIND: &Kind = &Kind::new("ec2:volume", code::INVALID_VOLUME_NOT_FOUND, "The volume '{}' does not exist.")
        .arn("ec2:{region}:{account}:volume/{id}")
        .terraform(&["aws_ebs_volume", "aws_volume_attachment"])
        .holds_data()
        .takes_seconds(10)
        .prefix("vol")
        .malformed(code::INVALID_VOLUME_ID_MALFORMED);

    id_and_description!(api::Volume);

    fn describe(&self, cx: &Snapshot) -> api::Volume {
        api::Volume {
            volume_id: self.id.shown(),
            availability_zone: text(&self.zone.name),
            availability_zone_id: text(&self.zone.id),
            volume_type: Some(self.disk.kind.clone()),
            size: Some(self.disk.size),
            iops: self.disk.iops,
            throughput: self.disk.throughput,
            multi_attach_enabled: Some(self.disk.is_multi_attach),
            encrypted: Some(self.key.is_some()),
            kms_key_id: self.key.clone(),
            snapshot_id: self.snapshot.as_ref().map_or_else(|| text(""), Id::shown),
            volume_initialization_rate: self.initialization_rate,
            state: cx.state_of(
                &self.id,
                if self.attachments.is_empty() { api::VolumeState::Available } else { api::VolumeState::InUse },
            ),
            attachments: self.attachments.iter().map(|it| it.shown(cx, &self.id)).collect(),
            create_time: Some(self.created),
            tags: tags::shown(cx, &self.id),
            ..Default::default()
        }
    }

    fn links(&self, links: &mut Links) {
        self.attachments.iter().for_each(|attachment| links.mentions(&attachment.instance));
    }

    fn ownership(&self) -> Ownership {
        provided_if(self.attachments.iter().any(|attachment| attachment.goes_with_instance))
    }
}

impl Filterable for Volume {
    const LINKS: &[(&str, &Kind)] = &[("attachment.instance-id", Instance::KIND)];
    const FILTERS: Filters<api::Volume> = filters! {
        tags: tags;
        "attachment.attach-time" => attachments.attach_time,
        "attachment.delete-on-termination" => attachments.delete_on_termination,
        "attachment.device" => attachments.device,
        "attachment.instance-id" => attachments.instance_id,
        "attachment.status" => attachments.state,
        "availability-zone" => availability_zone,
        "availability-zone-id" => availability_zone_id,
        "create-time" => create_time,
        "encrypted" => encrypted,
        "fast-restored" => fast_restored,
        "multi-attach-enabled" => multi_attach_enabled,
        "operator.managed" => operator.managed,
        "operator.principal" => operator.principal,
        "size" => size,
        "snapshot-id" => snapshot_id,
        "status" => state,
        "volume-id" => volume_id,
        "volume-type" => volume_type,
    };
}

impl Volume {
    /// A volume as a block device mapping asks for it. `too_small` is the code for a size below its snapshot's.
    pub fn new(
        tx: &mut Tx,
        zone: &Zone,
        wanted: &api::EbsBlockDevice,
        is_multi_attach: bool,
        too_small: Code,
    ) -> Result<Self> {
        let snapshot = given(&wanted.snapshot_id);
        let source = snapshot.map(|id| EbsSnapshot::admit_source(tx, id)).transpose()?.flatten();
        let size =
            wanted.volume_size.or(source.as_ref().map(|source| source.size)).or(snapshot.map(|_| PLACEHOLDER_SIZE));
        let size = required(size, "size/snapshot")?;
        if let Some(source) = &source {
            admit!(
                tx,
                rules::VOLUME_LIMITS,
                size >= source.size,
                too_small,
                [Size, VolumeSize, SnapshotId, ImageId],
                "Volume of size {size}GB is smaller than snapshot '{}', expect size >= {}GB",
                source.id,
                source.size
            );
        }
        admit_range(
            tx,
            "volumeInitializationRate",
            wanted.volume_initialization_rate.filter(|&rate| rate != 0),
            100..=300,
        )?;
        let kind = wanted.volume_type.clone().unwrap_or(api::VolumeType::Gp2);
        Ok(Self {
            disk: Disk { kind, size, iops: wanted.iops, throughput: wanted.throughput, is_multi_attach }
                .admitted(tx)?,
            key: encryption::key_for(
                tx,
                wanted.encrypted,
                &wanted.kms_key_id,
                source.as_ref().and_then(|it| it.key.as_deref()),
            )?,
            id: tx.new_id()?,
            zone: zone.clone(),
            snapshot: snapshot.map(Id::new),
            initialization_rate: wanted.volume_initialization_rate,
            attachments: Vec::new(),
            created: tx.now(),
            modified: None,
            recent_modifications: Vec::new(),
        })
    }

    /// The mapping that would make a volume like it.
    pub fn as_mapping(&self, attachment: &Attachment) -> api::BlockDeviceMapping {
        let ebs = api::EbsBlockDevice {
            snapshot_id: self.snapshot.as_ref().and_then(Id::shown),
            volume_type: Some(self.disk.kind.clone()),
            volume_size: Some(self.disk.size),
            iops: self.disk.provisioned_iops(),
            throughput: self.disk.throughput,
            encrypted: Some(self.key.is_some()),
            delete_on_termination: Some(attachment.goes_with_instance),
            ..Default::default()
        };
        api::BlockDeviceMapping { device_name: text(&attachment.device), ebs: Some(ebs), ..Default::default() }
    }

    fn modification(&self, cx: &Snapshot) -> Option<api::VolumeModification> {
        let ((time, old), new) = (self.modified.as_ref()?, &self.disk);
        let state = cx.state_of_part(&self.id, MODIFICATION, api::VolumeModificationState::Completed);
        let is_done = state == api::VolumeModificationState::Completed;
        Some(api::VolumeModification {
            volume_id: self.id.shown(),
            modification_state: Some(state),
            progress: Some(if is_done { 100 } else { 0 }),
            start_time: Some(*time),
            end_time: is_done.then_some(*time),
            original_volume_type: Some(old.kind.clone()),
            original_size: Some(old.size),
            original_iops: old.iops,
            original_throughput: old.throughput,
            original_multi_attach_enabled: Some(old.is_multi_attach),
            target_volume_type: Some(new.kind.clone()),
            target_size: Some(new.size),
            target_iops: new.iops,
            target_throughput: new.throughput,
            target_multi_attach_enabled: Some(new.is_multi_attach),
            ..Default::default()
        })
    }
}

/// The size in GiB of a snapshot that is not known.
pub const PLACEHOLDER_SIZE: i32 = 8;

pub fn create_volume(tx: &mut Tx, input: api::CreateVolumeInput) -> Result<api::Volume> {
    let unknown = |_: &Snapshot, _: &str, zone: &str| {
        error!(
            code::INVALID_ZONE_NOT_FOUND,
            [AvailabilityZone, AvailabilityZoneId],
            "The zone '{zone}' does not exist."
        )
    };
    let zone = required(Zone::requested(tx, &input.availability_zone, &input.availability_zone_id, unknown)?, "zone")?;
    let tags = tags::requested::<Volume>(tx, &input.tag_specifications)?;
    let wanted = api::EbsBlockDevice {
        snapshot_id: input.snapshot_id,
        volume_type: input.volume_type,
        volume_size: input.size,
        iops: input.iops,
        throughput: input.throughput,
        encrypted: input.encrypted,
        kms_key_id: input.kms_key_id,
        volume_initialization_rate: input.volume_initialization_rate,
        ..Default::default()
    };
    let volume =
        Volume::new(tx, &zone, &wanted, input.multi_attach_enabled == Some(true), code::INVALID_PARAMETER_VALUE)?;
    tx.ensure_capacity(&zone.name, || {
        error!(
            code::INSUFFICIENT_VOLUME_CAPACITY,
            [AvailabilityZone],
            "There is not enough capacity in {} for this volume.",
            zone.name
        )
        .with_status(500)
    })?;
    let volume = tx.create(volume, tags);
    Ok(tx.shown_as(&*volume, api::VolumeState::Creating))
}

pub fn describe_volumes(cx: &Snapshot, input: api::DescribeVolumesInput) -> Result<api::DescribeVolumesOutput> {
    let paging = paging_without_ids(cx, "volumeSet", &input.volume_ids, input.max_results, input.next_token)?;
    let (volumes, next_token) = describe::<Volume>(cx, &input.volume_ids, &input.filters, paging)?;
    Ok(api::DescribeVolumesOutput { volumes, next_token })
}

pub fn modify_volume(tx: &mut Tx, input: api::ModifyVolumeInput) -> Result<api::ModifyVolumeOutput> {
    let mut volume = tx.edit::<Volume>(&input.volume_id)?;
    tx.admit_settled(&volume.id, code::INCORRECT_STATE)?;
    let old = volume.disk;
    let (kind, size) = (input.volume_type.unwrap_or(old.kind.clone()), input.size.unwrap_or(old.size));
    ensure!(size >= old.size, code::INVALID_PARAMETER_VALUE, [Size], "New size cannot be smaller than existing size");
    let keeps_iops = kind == old.kind || (kind != api::VolumeType::Gp3 && disk::takes_iops(&kind));
    let iops = input.iops.or(old.provisioned_iops().filter(|_| keeps_iops));
    let throughput = input.throughput.or(old.throughput.filter(|_| kind == old.kind));
    let is_multi_attach = input.multi_attach_enabled.unwrap_or(old.is_multi_attach);
    volume.disk = Disk { kind, size, iops, throughput, is_multi_attach }.admitted(tx)?;
    volume.modified = Some((tx.now(), old));
    volume.recent_modifications.retain(|&time| time + std::time::Duration::from_hours(24) > tx.now());
    volume.recent_modifications.push(tx.now());
    tx.admit_quota(
        quota::VOLUME_MODIFICATIONS,
        volume.recent_modifications.len(),
        code::VOLUME_MODIFICATION_RATE_EXCEEDED,
        "You've reached the maximum modification rate per volume limit.",
    )?;
    tx.begin_part(&volume.id, MODIFICATION, api::VolumeModificationState::Modifying);
    Ok(api::ModifyVolumeOutput { volume_modification: tx.put(volume).modification(tx) })
}

const MODIFICATION_FILTERS: Filters<api::VolumeModification> = filters! {
    "modification-state" => modification_state,
    "original-iops" => original_iops,
    "original-multi-attach-enabled" => original_multi_attach_enabled,
    "original-size" => original_size,
    "original-volume-type" => original_volume_type,
    "start-time" => start_time,
    "target-iops" => target_iops,
    "target-multi-attach-enabled" => target_multi_attach_enabled,
    "target-size" => target_size,
    "target-volume-type" => target_volume_type,
    "volume-id" => volume_id,
};

pub fn describe_volumes_modifications(
    cx: &Snapshot,
    input: api::DescribeVolumesModificationsInput,
) -> Result<api::DescribeVolumesModificationsOutput> {
    for id in &input.volume_ids {
        ensure!(
            cx.get::<Volume>(id)?.modified.is_some(),
            code::INVALID_VOLUME_MODIFICATION_NOT_FOUND,
            [VolumeIds],
            "Modification for volume '{id}' does not exist."
        );
    }
    let paging = Paging::new(input.max_results, input.next_token);
    let volumes = named_or_all::<Volume>(cx, &input.volume_ids, &paging)?;
    let all = volumes.filter_map(|volume| Some((paging::key_of(&*volume), volume.modification(cx)?)));
    let (volumes_modifications, next_token) = MODIFICATION_FILTERS.page(cx, &input.filters, &paging, all)?;
    Ok(api::DescribeVolumesModificationsOutput { volumes_modifications, next_token })
}

pub fn delete_volume(tx: &mut Tx, input: api::DeleteVolumeInput) -> Result<()> {
    let volume = tx.delete::<Volume>(&input.volume_id)?;
    if let Some(attachment) = volume.attachments.first() {
        refuse!(
            code::VOLUME_IN_USE,
            [attachment.instance.conflict()],
            "Volume {} is currently attached to {}",
            volume.id,
            attachment.instance
        );
    }
    tx.admit_settled(&volume.id, code::INCORRECT_STATE)?;
    tx.begin(&volume.id, api::VolumeState::Deleting);
    Ok(())
}
