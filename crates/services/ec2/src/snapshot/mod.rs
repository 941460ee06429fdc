//! EBS snapshots.

pub mod fast_restore;
pub mod tier;

use self::tier::Tiering;
use super::account::Settings;
use super::image::Image;
use super::instance::Instance;
use super::prelude::*;
use super::sharing::{self, Grantees, Shared};
use super::volume::{Volume, encryption};

/// What AWS shows as the volume of a snapshot that was not taken of one.
const NO_VOLUME: &str = "vol-ffffffff";

#[derive(Debug, Clone)]
pub struct EbsSnapshot {
    pub id: Id<Self>,
    volume: Id<Volume>,
    pub size: i32,
    /// The ARN of the key that it is encrypted with.
    pub key: Option<String>,
    description: String,
    started: Timestamp,
    owner: String,
    owner_alias: Option<String>,
    shared_with: Grantees,
    /// Absent until it is first archived.
    tiering: Option<Tiering>,
}

impl Resource for EbsSnapshot {
    const KIND: &Kind =
        &Kind::new("ec2:snapshot", code::INVALID_SNAPSHOT_NOT_FOUND, "The snapshot '{}' does not exist.")
            .arn("ec2:{region}::snapshot/{id}")
            .terraform(&["aws_ebs_snapshot", "aws_ebs_snapshot_copy", "aws_snapshot_create_volume_permission"])
            .holds_data()
            .takes_seconds(60)
            .prefix("snap")
            .malformed(code::INVALID_SNAPSHOT_ID_MALFORMED);

    id_and_description!(api::Snapshot);

    fn describe(&self, cx: &Snapshot) -> api::Snapshot {
        let is_done = cx.transition(&self.id).is_none();
        api::Snapshot {
            snapshot_id: self.id.shown(),
            volume_id: self.volume.shown(),
            volume_size: Some(self.size),
            encrypted: Some(self.key.is_some()),
            kms_key_id: self.key.clone(),
            description: text(&self.description),
            start_time: Some(self.started),
            completion_time: is_done.then_some(self.started),
            state: cx.state_of(&self.id, api::SnapshotState::Completed),
            progress: text(if is_done { "100%" } else { "" }),
            storage_tier: Some(self.tier(cx)),
            restore_expiry_time: self.restore_expiry(cx),
            transfer_type: Some(api::TransferType::Standard),
            owner_id: text(&self.owner),
            owner_alias: self.owner_alias.clone(),
            tags: super::lending::own_tags(cx, &self.id),
            ..Default::default()
        }
    }

    fn setup(&self, _: &Snapshot, setup: &mut Setup) {
        setup.show("CreateVolumePermissions", &Vec::from_iter(self.shared_with.permissions()));
    }

    fn links(&self, links: &mut Links) {
        links.mentions(&self.volume);
    }
}

impl Filterable for EbsSnapshot {
    const FILTERS: Filters<api::Snapshot> = filters! {
        tags: tags;
        "description" => description,
        "encrypted" => encrypted,
        "kms-key-id" => kms_key_id,
        "owner-alias" => owner_alias,
        "owner-id" => owner_id,
        "progress" => progress,
        "snapshot-id" => snapshot_id,
        "start-time" => start_time,
        "status" => state,
        "storage-tier" => storage_tier,
        "transfer-type" => transfer_type,
        "volume-id" => volume_id,
        "volume-size" => volume_size,
    };
}

impl Shared for EbsSnapshot {
    fn shared_with(&self) -> &Grantees {
        &self.shared_with
    }

    fn published(cx: &Snapshot, id: Option<&str>) -> Vec<Self> {
        let images = cx
            .catalog()
            .images(cx.region())
            .into_iter()
            .filter(|image| id.is_none_or(|id| image.root_snapshot.id == id));
        let snapshots = images.map(|image| Self {
            id: Id::new(image.root_snapshot.id),
            volume: Id::new(NO_VOLUME),
            size: image.root_snapshot.size_gib.try_into().unwrap_or(i32::MAX),
            key: None,
            description: image.name,
            started: image.creation_date.parse().unwrap_or(Timestamp::GENESIS),
            owner: image.owner_id,
            owner_alias: image.owner_alias,
            shared_with: Grantees::everyone(),
            tiering: None,
        });
        snapshots.collect()
    }
}

impl EbsSnapshot {
    pub fn new(tx: &mut Tx, size: i32, key: Option<String>, description: String) -> Result<Self> {
        let (owner, shared_with) = (tx.scope().account.to_string(), Grantees::default());
        Ok(Self {
            id: tx.new_id()?,
            volume: Id::new(NO_VOLUME),
            size,
            key,
            description,
            started: tx.now(),
            owner,
            owner_alias: None,
            shared_with,
            tiering: None,
        })
    }

    pub fn take(tx: &mut Tx, volume: &Volume, description: String, tags: Tags) -> Result<Arc<Self>> {
        let snapshot =
            Self { volume: volume.id.clone(), ..Self::new(tx, volume.disk.size, volume.key.clone(), description)? };
        tx.admit_past(&volume.id, "creating", code::INCORRECT_STATE)?;
        tx.begin(&snapshot.id, api::SnapshotState::Pending);
        Ok(tx.create(snapshot, tags))
    }

    /// A snapshot that a volume or an image can be made from, or none if it is unknown and the rule is off.
    pub fn admit_source(cx: &Snapshot, id: &str) -> Result<Option<Arc<Self>>> {
        let snapshot = cx.admit(rules::SNAPSHOT, Self::visible(cx, id))?;
        cx.admit_settled(&Id::<Self>::new(id), code::INCORRECT_STATE)?;
        let is_archived = snapshot.as_ref().is_some_and(|snapshot| snapshot.tier(cx) == api::StorageTier::Archive);
        admit!(
            cx,
            rules::SNAPSHOT,
            !is_archived,
            code::INCORRECT_STATE,
            [SnapshotId],
            "The snapshot {id} is archived. Restore it before using it."
        );
        Ok(snapshot)
    }
}

pub fn create_snapshot(tx: &mut Tx, input: api::CreateSnapshotInput) -> Result<api::Snapshot> {
    let volume = tx.get::<Volume>(&input.volume_id)?;
    let tags = tags::requested::<EbsSnapshot>(tx, &input.tag_specifications)?;
    Ok(EbsSnapshot::take(tx, &volume, input.description.unwrap_or_default(), tags)?.describe(tx))
}

pub fn create_snapshots(tx: &mut Tx, input: api::CreateSnapshotsInput) -> Result<api::CreateSnapshotsOutput> {
    let wanted = input.instance_specification;
    let instance = Instance::live(tx, &wanted.instance_id)?;
    let requested = tags::requested::<EbsSnapshot>(tx, &input.tag_specifications)?;
    let mut snapshots = Vec::new();
    for (volume, attachment) in instance.volumes(tx) {
        let is_left_out = wanted.exclude_data_volume_ids.iter().any(|id| id == volume.id.as_str())
            || (wanted.exclude_boot_volume == Some(true) && instance.is_root_device(&attachment.device));
        if !is_left_out {
            let mut tags = if input.copy_tags_from_source.is_some() { tx.tags(&volume.id) } else { Tags::default() };
            requested.iter().for_each(|(key, value)| tags.insert(key, value));
            let snapshot = EbsSnapshot::take(tx, &volume, input.description.clone().unwrap_or_default(), tags)?;
            snapshots.push(reshape(&snapshot.describe(tx)));
        }
    }
    Ok(api::CreateSnapshotsOutput { snapshots })
}

pub fn copy_snapshot(tx: &mut Tx, input: api::CopySnapshotInput) -> Result<api::CopySnapshotOutput> {
    let source = EbsSnapshot::visible(&sharing::source_region(tx, &input.source_region)?, &input.source_snapshot_id)?;
    let key = encryption::key_for(tx, input.encrypted, &input.kms_key_id, source.key.as_deref())?;
    let tags = tags::requested::<EbsSnapshot>(tx, &input.tag_specifications)?;
    let copy = EbsSnapshot::new(tx, source.size, key, input.description.unwrap_or_default())?;
    tx.begin(&copy.id, api::SnapshotState::Pending);
    let id = &tx.create(copy, tags).id;
    Ok(api::CopySnapshotOutput { snapshot_id: id.shown(), tags: tags::shown(tx, id) })
}

pub fn describe_snapshots(cx: &Snapshot, input: api::DescribeSnapshotsInput) -> Result<api::DescribeSnapshotsOutput> {
    let paging = paging_without_ids(cx, "snapshotSet", &input.snapshot_ids, input.max_results, input.next_token)?;
    let (owners, users) = (&input.owner_ids, &input.restorable_by_user_ids);
    let snapshots = EbsSnapshot::all_visible(cx, &input.snapshot_ids, &paging)?.filter(|snapshot| {
        let is_owner =
            |name: &String| sharing::account(cx, name) == snapshot.owner || snapshot.owner_alias.as_ref() == Some(name);
        (owners.is_empty() || owners.iter().any(is_owner))
            && (users.is_empty() || users.iter().any(|user| is_owner(user) || snapshot.shared_with.has(cx, user)))
    });
    let (snapshots, next_token) = describe_these(cx, Box::new(snapshots), &input.filters, paging)?;
    Ok(api::DescribeSnapshotsOutput { snapshots, next_token })
}

pub fn delete_snapshot(tx: &mut Tx, input: api::DeleteSnapshotInput) -> Result<()> {
    let id = &tx.get::<EbsSnapshot>(&input.snapshot_id)?.id;
    if let Some(image) = tx.linked::<Image, _>(id).next() {
        refuse!(
            code::INVALID_SNAPSHOT_IN_USE,
            [SnapshotId, image.id.conflict()],
            "The snapshot {id} is currently in use by {}",
            image.id
        );
    }
    tx.delete::<EbsSnapshot>(id)?;
    Ok(())
}

pub fn describe_snapshot_attribute(
    cx: &Snapshot,
    input: api::DescribeSnapshotAttributeInput,
) -> Result<api::DescribeSnapshotAttributeOutput> {
    let snapshot = cx.get::<EbsSnapshot>(&input.snapshot_id)?;
    let permissions = snapshot
        .shared_with
        .permissions()
        .filter(|_| input.attribute == api::SnapshotAttributeName::CreateVolumePermission);
    Ok(api::DescribeSnapshotAttributeOutput {
        snapshot_id: snapshot.id.shown(),
        create_volume_permissions: permissions
            .map(|it| api::CreateVolumePermission { group: it.group, user_id: it.user_id })
            .collect(),
        product_codes: Vec::new(),
    })
}

pub fn modify_snapshot_attribute(tx: &mut Tx, input: api::ModifySnapshotAttributeInput) -> Result<()> {
    let mut snapshot = EbsSnapshot::edit_own(tx, &input.snapshot_id)?;
    ensure!(
        input.attribute != Some(api::SnapshotAttributeName::ProductCodes),
        code::INVALID_PARAMETER_COMBINATION,
        [Attribute],
        "The attribute productCodes cannot be modified."
    );
    let was_public = snapshot.shared_with.is_public();
    let widen = |list: Vec<api::CreateVolumePermission>| {
        Vec::from_iter(list.into_iter().map(|it| api::LaunchPermission {
            group: it.group,
            user_id: it.user_id,
            ..Default::default()
        }))
    };
    let changes = input
        .create_volume_permission
        .map(|it| api::LaunchPermissionModifications { add: widen(it.add), remove: widen(it.remove) });
    snapshot.shared_with.change(
        changes.unwrap_or_default(),
        input.operation_type,
        input.user_ids,
        &input.group_names,
    )?;
    let is_blocked = Settings::of(tx).snapshot_access != api::SnapshotBlockPublicAccessState::Unblocked;
    admit!(
        tx,
        rules::PUBLIC_SHARING,
        !is_blocked || was_public || !snapshot.shared_with.is_public(),
        code::OPERATION_NOT_PERMITTED,
        [CreateVolumePermission, About::Account],
        "You can't publicly share this snapshot because block public access for snapshots is enabled for this account."
    );
    if let Some(key) = snapshot.key.as_ref().filter(|_| snapshot.shared_with.permissions().next().is_some()) {
        admit!(
            tx,
            rules::EBS_ENCRYPTION,
            !encryption::is_aws_key(tx, key),
            code::OPERATION_NOT_PERMITTED,
            [SnapshotId, KmsKeyId],
            "Encrypted snapshots with EBS default key cannot be shared"
        );
        admit!(
            tx,
            rules::EBS_ENCRYPTION,
            !snapshot.shared_with.is_public(),
            code::OPERATION_NOT_PERMITTED,
            [SnapshotId, Encrypted],
            "Encrypted snapshots cannot be made public"
        );
    }
    tx.put(snapshot);
    Ok(())
}

pub fn reset_snapshot_attribute(tx: &mut Tx, input: api::ResetSnapshotAttributeInput) -> Result<()> {
    ensure!(
        input.attribute == api::SnapshotAttributeName::CreateVolumePermission,
        code::INVALID_PARAMETER_VALUE,
        [Attribute],
        "The attribute {} cannot be reset.",
        input.attribute
    );
    tx.update::<EbsSnapshot>(&input.snapshot_id, |snapshot| snapshot.shared_with = Grantees::default())?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_snapshot_is_shared_and_copied() {
        let network = Network::start();
        let (aws, id) = (&network.aws, network.snapshot(json!({})));
        let (other, named) = (aws.signed_by("222222222222"), json!({"SnapshotIds": [id]}));
        let share =
            |id: &Json| json!({"SnapshotId": id, "CreateVolumePermission": {"Add": [{"UserId": "222222222222"}]}});
        other.refused("DescribeSnapshots", named.clone(), "InvalidSnapshot.NotFound");
        aws.ok("ModifySnapshotAttribute", share(&id));
        assert_eq!(other.ok("DescribeSnapshots", named.clone())["Snapshots"][0]["VolumeSize"], 8);
        aws.refused(
            "ModifySnapshotAttribute",
            share(&network.snapshot(json!({"Encrypted": true}))),
            "OperationNotPermitted",
        );

        let west = aws.in_region("us-west-2");
        let copy =
            west.ok("CopySnapshot", json!({"SourceRegion": "us-east-1", "SourceSnapshotId": id, "Encrypted": true}));
        aws.ok("DeleteSnapshot", json!({"SnapshotId": id}));
        aws.refused("DescribeSnapshots", named, "InvalidSnapshot.NotFound");
        assert_eq!(
            west.ok("DescribeSnapshots", json!({"SnapshotIds": [copy["SnapshotId"]]}))["Snapshots"][0]["Encrypted"],
            true
        );
    }
}
