//! Archiving and restoring snapshots.

use std::time::Duration;

use api::{StorageTier, TieringOperationStatus as Operation};

use super::EbsSnapshot;
use crate::prelude::*;

const LONGEST_RESTORE_DAYS: u64 = 180;

const FILTERS: Filters<api::SnapshotTierStatus> = filters! {
    "last-tiering-operation" => last_tiering_operation_status,
    "snapshot-id" => snapshot_id,
    "volume-id" => volume_id,
};

/// The last move between tiers that was asked for.
#[derive(Debug, Clone, Copy)]
pub struct Tiering {
    step: Step,
    started: Timestamp,
    archived: Timestamp,
}

#[derive(Debug, Clone, Copy)]
enum Step {
    Archived,
    RestoredUntil(Timestamp),
    Restored,
}

impl Tiering {
    fn archival(time: Timestamp) -> Self {
        Self { step: Step::Archived, started: time, archived: time }
    }
}

impl EbsSnapshot {
    /// A temporary restore that has run out counts as an archival.
    fn tiering(&self, cx: &Snapshot) -> Option<Tiering> {
        self.tiering.map(|tiering| match tiering.step {
            Step::RestoredUntil(expiry) if expiry <= cx.now() => Tiering::archival(expiry),
            _ => tiering,
        })
    }

    pub(super) fn tier(&self, cx: &Snapshot) -> StorageTier {
        match self.tiering(cx).map(|tiering| tiering.step) {
            Some(Step::Archived) => StorageTier::Archive,
            _ => StorageTier::Standard,
        }
    }

    pub(super) fn restore_expiry(&self, cx: &Snapshot) -> Option<Timestamp> {
        match self.tiering(cx)?.step {
            Step::RestoredUntil(expiry) => Some(expiry),
            _ => None,
        }
    }

    fn tier_status(&self, cx: &Snapshot) -> api::SnapshotTierStatus {
        let (shown, tiering) = (self.describe(cx), self.tiering(cx));
        api::SnapshotTierStatus {
            snapshot_id: shown.snapshot_id,
            volume_id: shown.volume_id,
            status: shown.state,
            owner_id: shown.owner_id,
            tags: shown.tags,
            storage_tier: shown.storage_tier,
            restore_expiry_time: shown.restore_expiry_time,
            last_tiering_start_time: tiering.map(|tiering| tiering.started),
            last_tiering_progress: tiering.map(|_| 100),
            last_tiering_operation_status: tiering.map(|tiering| match tiering.step {
                Step::Archived => Operation::ArchivalCompleted,
                Step::RestoredUntil(_) => Operation::TemporaryRestoreCompleted,
                Step::Restored => Operation::PermanentRestoreCompleted,
            }),
            last_tiering_operation_status_detail: None,
            archival_complete_time: tiering.map(|tiering| tiering.archived),
        }
    }
}

pub fn describe_snapshot_tier_status(
    cx: &Snapshot,
    input: api::DescribeSnapshotTierStatusInput,
) -> Result<api::DescribeSnapshotTierStatusOutput> {
    let paging = Paging::new(input.max_results, input.next_token);
    let all = paging.records::<EbsSnapshot>(cx).map(|snapshot| (paging::key_of(&*snapshot), snapshot.tier_status(cx)));
    let (snapshot_tier_statuses, next_token) = FILTERS.page(cx, &input.filters, &paging, all)?;
    Ok(api::DescribeSnapshotTierStatusOutput { snapshot_tier_statuses, next_token })
}

pub fn modify_snapshot_tier(tx: &mut Tx, input: api::ModifySnapshotTierInput) -> Result<api::ModifySnapshotTierOutput> {
    if let Some(api::TargetStorageTier::Unlisted(tier)) = &input.storage_tier {
        return Err(invalid("storageTier", tier, "The only valid value is archive."));
    }
    let now = tx.now();
    let snapshot =
        tx.update::<EbsSnapshot>(&input.snapshot_id, |snapshot| snapshot.tiering = Some(Tiering::archival(now)))?;
    Ok(api::ModifySnapshotTierOutput { snapshot_id: snapshot.id.shown(), tiering_start_time: Some(now) })
}

/// A temporary restore can be given another period, or be made permanent. One that names no period lasts a day.
pub fn restore_snapshot_tier(
    tx: &mut Tx,
    input: api::RestoreSnapshotTierInput,
) -> Result<api::RestoreSnapshotTierOutput> {
    let snapshot = tx.edit::<EbsSnapshot>(&input.snapshot_id)?;
    let Some(last) = snapshot.tiering(tx).filter(|tiering| !matches!(tiering.step, Step::Restored)) else {
        refuse!(code::INCORRECT_STATE, [SnapshotId], "The snapshot {} is not archived.", snapshot.id)
    };
    let days = (input.permanent_restore != Some(true)).then(|| input.temporary_restore_days.unwrap_or(1));
    let step = match days {
        Some(days) => Step::RestoredUntil(tx.now() + period(days)?),
        None => Step::Restored,
    };
    let tiering = Some(Tiering { step, started: tx.now(), ..last });
    Ok(api::RestoreSnapshotTierOutput {
        snapshot_id: tx.put(EbsSnapshot { tiering, ..snapshot }).id.shown(),
        is_permanent_restore: Some(days.is_none()),
        restore_duration: days,
        restore_start_time: Some(tx.now()),
    })
}

fn period(days: i32) -> Result<Duration> {
    let valid = u64::try_from(days).ok().filter(|days| (1..=LONGEST_RESTORE_DAYS).contains(days));
    valid
        .map(|days| Duration::from_hours(days * 24))
        .ok_or_else(|| invalid("temporaryRestoreDays", days, &format!("It must be from 1 to {LONGEST_RESTORE_DAYS}.")))
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn an_archived_snapshot_is_restored_for_a_while_and_then_for_good() {
        let network = Network::start();
        let (aws, id) = (&network.aws, network.snapshot(json!({})));
        let request = |more| with(json!({"SnapshotId": id}), more);
        let status = || {
            let filters = json!({"Filters": [{"Name": "snapshot-id", "Values": [id]}]});
            aws.ok("DescribeSnapshotTierStatus", filters)["SnapshotTierStatuses"][0].take()
        };
        aws.refused("RestoreSnapshotTier", request(json!({"PermanentRestore": true})), "IncorrectState");
        aws.ok("ModifySnapshotTier", request(json!({"StorageTier": "archive"})));
        assert_eq!(status()["StorageTier"], "archive");
        aws.refused("CreateVolume", request(json!({"AvailabilityZone": "us-east-1a"})), "IncorrectState");

        aws.refused("RestoreSnapshotTier", request(json!({"TemporaryRestoreDays": 181})), "InvalidParameterValue");
        aws.ok("RestoreSnapshotTier", request(json!({"TemporaryRestoreDays": 2})));
        let shown = status();
        assert_eq!(
            [&shown["StorageTier"], &shown["LastTieringOperationStatus"]],
            ["standard", "temporary-restore-completed"]
        );
        let millis =
            |name: &str| shown[name].as_str().unwrap().parse::<mocklord_wire::time::Timestamp>().unwrap().millis();
        assert_eq!(millis("RestoreExpiryTime") - millis("LastTieringStartTime"), 2 * 86_400_000);

        aws.ok("RestoreSnapshotTier", request(json!({"PermanentRestore": true})));
        assert_eq!(status()["LastTieringOperationStatus"], "permanent-restore-completed");
        assert_eq!(status()["RestoreExpiryTime"], Json::Null);
    }
}
