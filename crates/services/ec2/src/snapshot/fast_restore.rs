//! Fast snapshot restores, which are turned on for a snapshot in a zone.

use api::{DescribeFastSnapshotRestoreSuccessItem as Shown, FastSnapshotRestoreStateCode as State};

use super::EbsSnapshot;
use crate::prelude::*;
use crate::sharing::Shared;
use crate::zone::{self, Zone};

#[derive(Debug, Clone)]
pub struct FastRestore {
    id: Id<Self>,
    snapshot: Id<EbsSnapshot>,
    zone: Zone,
    enabled: Timestamp,
}

impl Resource for FastRestore {
    const KIND: &Kind = &Kind::new(
        "ec2:fast-snapshot-restore",
        code::INVALID_PARAMETER_VALUE,
        "Fast snapshot restore is not enabled for {}.",
    )
    .without_arn()
    .terraform(&["aws_ebs_fast_snapshot_restore"])
    .holds_no_data()
    .takes_seconds(300);

    id_and_description!(Shown);

    fn describe(&self, cx: &Snapshot) -> Shown {
        Shown {
            snapshot_id: self.snapshot.shown(),
            availability_zone: text(&self.zone.name),
            availability_zone_id: text(&self.zone.id),
            state: cx.state_of(&self.id, State::Enabled),
            state_transition_reason: text("Client.UserInitiated - Lifecycle state transition"),
            owner_id: cx.owner(),
            enabling_time: Some(self.enabled),
            optimizing_time: Some(self.enabled),
            enabled_time: Some(self.enabled),
            ..Default::default()
        }
    }

    fn links(&self, links: &mut Links) {
        links.part_of(&self.snapshot);
    }
}

impl Filterable for FastRestore {
    const FILTERS: Filters<Shown> = filters! {
        "availability-zone" => availability_zone,
        "availability-zone-id" => availability_zone_id,
        "owner-id" => owner_id,
        "snapshot-id" => snapshot_id,
        "state" => state,
    };
}

/// One for each of a request's snapshots in each of its zones.
fn requested(tx: &mut Tx, snapshots: &[String], names: &[String], ids: &[String]) -> Result<Vec<FastRestore>> {
    let mut zones = Vec::new();
    for (name, id) in names.iter().map(|name| (text(name), None)).chain(ids.iter().map(|id| (None, text(id)))) {
        zones.extend(Zone::requested(tx, &name, &id, zone::invalid_zone)?);
    }
    required(zones.first(), "AvailabilityZone")?;
    bounded((zones.len() * snapshots.len()).try_into().unwrap_or(i32::MAX), "SourceSnapshotId")?;
    let mut restores = Vec::new();
    for snapshot in snapshots {
        tx.admit(rules::SNAPSHOT, EbsSnapshot::visible(tx, snapshot))?;
        restores.extend(zones.iter().map(|zone| FastRestore {
            id: Id::new(format!("{snapshot}/{}", zone.name)),
            snapshot: Id::new(snapshot),
            zone: zone.clone(),
            enabled: tx.now(),
        }));
    }
    Ok(restores)
}

pub fn enable_fast_snapshot_restores(
    tx: &mut Tx,
    input: api::EnableFastSnapshotRestoresInput,
) -> Result<api::EnableFastSnapshotRestoresOutput> {
    let mut successful = Vec::new();
    for restore in requested(tx, &input.source_snapshot_ids, &input.availability_zones, &input.availability_zone_ids)? {
        let restore = tx.put(restore);
        successful.push(reshape(&tx.shown_as(&*restore, State::Enabling)));
    }
    let message = "The maximum number of fast snapshot restores has been reached.";
    tx.admit_quota(quota::FAST_RESTORES, tx.count::<FastRestore>(), code::RESOURCE_LIMIT_EXCEEDED, message)?;
    Ok(api::EnableFastSnapshotRestoresOutput { successful, unsuccessful: Vec::new() })
}

pub fn disable_fast_snapshot_restores(
    tx: &mut Tx,
    input: api::DisableFastSnapshotRestoresInput,
) -> Result<api::DisableFastSnapshotRestoresOutput> {
    let mut successful = Vec::new();
    for restore in requested(tx, &input.source_snapshot_ids, &input.availability_zones, &input.availability_zone_ids)? {
        let restore = tx.delete::<FastRestore>(&restore.id)?;
        successful.push(reshape(&tx.shown_as(&*restore, State::Disabling)));
    }
    Ok(api::DisableFastSnapshotRestoresOutput { successful, unsuccessful: Vec::new() })
}

pub fn describe_fast_snapshot_restores(
    cx: &Snapshot,
    input: api::DescribeFastSnapshotRestoresInput,
) -> Result<api::DescribeFastSnapshotRestoresOutput> {
    let paging = Paging::new(input.max_results, input.next_token);
    let (fast_snapshot_restores, next_token) = describe::<FastRestore>(cx, &[], &input.filters, paging)?;
    Ok(api::DescribeFastSnapshotRestoresOutput { fast_snapshot_restores, next_token })
}
