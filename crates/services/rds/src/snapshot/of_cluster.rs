//! The actions on the snapshots of clusters.

use super::{DbSnapshot, HasSnapshots, SHARING};
use crate::cluster::DbCluster;
use crate::prelude::*;

type Own = DbSnapshot<DbCluster>;

const FILTERS: Filters<api::DBClusterSnapshot> = filters! {
    "db-cluster-id" => db_cluster_identifier,
    "db-cluster-snapshot-id" => db_cluster_snapshot_identifier,
    "engine" => engine,
    "snapshot-type" => snapshot_type,
};

impl HasSnapshots for DbCluster {
    const SNAPSHOT_KIND: &Kind = &Kind::new(
        "rds:cluster-snapshot",
        code::DB_CLUSTER_SNAPSHOT_NOT_FOUND_FAULT,
        "DBClusterSnapshot {} not found.",
    )
    .arn("rds:{region}:{account}:cluster-snapshot:{id}")
    .terraform(&["aws_db_cluster_snapshot", "aws_rds_cluster_snapshot_copy"])
    .holds_data()
    .takes_seconds(120)
    .ignoring_case();
    const SNAPSHOT_PARAMETER: &str = "DBClusterSnapshotIdentifier";
    const SNAPSHOT_EXISTS: Code = code::DB_CLUSTER_SNAPSHOT_ALREADY_EXISTS_FAULT;
    const SNAPSHOT_STATE: Code = code::INVALID_DB_CLUSTER_SNAPSHOT_STATE_FAULT;
    const AUTOMATED: &Alias<Own> = &Alias::new("automated-db-cluster-snapshot");

    type Shown = api::DBClusterSnapshot;

    fn show_foreign(shown: api::DBClusterSnapshot, kind: &str) -> api::DBClusterSnapshot {
        api::DBClusterSnapshot {
            db_cluster_snapshot_identifier: shown.db_cluster_snapshot_arn.clone(),
            snapshot_type: Some(kind.into()),
            tag_list: Vec::new(),
            ..shown
        }
    }

    fn show_snapshot(snapshot: &Own, cx: &Snapshot) -> api::DBClusterSnapshot {
        let DbCluster { name, db, aurora, zones, .. } = snapshot.source.clone();
        api::DBClusterSnapshot {
            db_cluster_snapshot_identifier: snapshot.name.shown(),
            db_cluster_snapshot_arn: cx.arn(&snapshot.name),
            db_cluster_identifier: name.shown(),
            db_cluster_resource_id: db.resource_id,
            source_db_cluster_snapshot_arn: snapshot.original.clone(),
            snapshot_create_time: Some(snapshot.created),
            cluster_create_time: Some(db.created),
            snapshot_type: snapshot.shown_type(),
            status: cx.state_of(&snapshot.name, "available".into()),
            percent_progress: Some(if cx.transition(&snapshot.name).is_some() { 0 } else { 100 }),
            availability_zones: zones,
            vpc_id: db.network.shown_vpc(),
            port: Some(if db.engine.is_aurora() { 0 } else { db.port }),
            engine: Some(db.engine.name),
            engine_mode: Some(aurora.mode().into()),
            engine_version: Some(db.engine.version),
            license_model: db.license,
            master_username: db.master.user,
            allocated_storage: Some(db.storage.size),
            storage_type: Some(db.storage.kind),
            storage_encrypted: Some(db.key.is_some()),
            kms_key_id: db.key,
            iam_database_authentication_enabled: Some(db.has_iam_authentication),
            tag_list: tags::shown(cx, &snapshot.name),
            ..Default::default()
        }
    }
}

fn attributes(snapshot: &Own) -> Option<api::DBClusterSnapshotAttributesResult> {
    let sharing = api::DBClusterSnapshotAttribute {
        attribute_name: Some(SHARING.into()),
        attribute_values: snapshot.shared_with.iter().cloned().collect(),
    };
    Some(api::DBClusterSnapshotAttributesResult {
        db_cluster_snapshot_identifier: snapshot.name.shown(),
        db_cluster_snapshot_attributes: vec![sharing],
    })
}

pub fn create_db_cluster_snapshot(
    tx: &mut Tx,
    input: api::CreateDBClusterSnapshotInput,
) -> Result<api::CreateDBClusterSnapshotOutput> {
    let cluster = tx.get::<DbCluster>(&input.db_cluster_identifier)?;
    let snapshot = Own::take(tx, &cluster, &input.db_cluster_snapshot_identifier, &input.tags)?;
    Ok(api::CreateDBClusterSnapshotOutput { db_cluster_snapshot: Some(tx.shown_as(&*snapshot, "creating")) })
}

pub fn copy_db_cluster_snapshot(
    tx: &mut Tx,
    input: api::CopyDBClusterSnapshotInput,
) -> Result<api::CopyDBClusterSnapshotOutput> {
    let copy = Own::copy(
        tx,
        &input.source_db_cluster_snapshot_identifier,
        &input.target_db_cluster_snapshot_identifier,
        input.kms_key_id,
        &input.tags,
        input.copy_tags,
    )?;
    Ok(api::CopyDBClusterSnapshotOutput { db_cluster_snapshot: Some(tx.shown_as(&*copy, "copying")) })
}

pub fn delete_db_cluster_snapshot(
    tx: &mut Tx,
    input: api::DeleteDBClusterSnapshotInput,
) -> Result<api::DeleteDBClusterSnapshotOutput> {
    Ok(api::DeleteDBClusterSnapshotOutput {
        db_cluster_snapshot: Some(Own::delete(tx, &input.db_cluster_snapshot_identifier)?),
    })
}

pub fn describe_db_cluster_snapshots(
    cx: &Snapshot,
    input: api::DescribeDBClusterSnapshotsInput,
) -> Result<api::DescribeDBClusterSnapshotsOutput> {
    let listing = Listing::new(cx, input.max_records, input.marker)?;
    let included = super::Included { shared: input.include_shared, public: input.include_public };
    let picked = Own::picked(
        cx,
        &listing,
        input.db_cluster_snapshot_identifier,
        [input.db_cluster_identifier, input.db_cluster_resource_id],
        input.snapshot_type,
        included,
    )?;
    let (db_cluster_snapshots, marker) = listing.filtered(cx, &FILTERS, &input.filters, picked)?;
    Ok(api::DescribeDBClusterSnapshotsOutput { db_cluster_snapshots, marker })
}

pub fn describe_db_cluster_snapshot_attributes(
    cx: &Snapshot,
    input: api::DescribeDBClusterSnapshotAttributesInput,
) -> Result<api::DescribeDBClusterSnapshotAttributesOutput> {
    Ok(api::DescribeDBClusterSnapshotAttributesOutput {
        db_cluster_snapshot_attributes_result: attributes(&*cx.get(&input.db_cluster_snapshot_identifier)?),
    })
}

pub fn modify_db_cluster_snapshot_attribute(
    tx: &mut Tx,
    input: api::ModifyDBClusterSnapshotAttributeInput,
) -> Result<api::ModifyDBClusterSnapshotAttributeOutput> {
    let snapshot = Own::share(
        tx,
        &input.db_cluster_snapshot_identifier,
        &input.attribute_name,
        input.values_to_add,
        &input.values_to_remove,
    )?;
    Ok(api::ModifyDBClusterSnapshotAttributeOutput { db_cluster_snapshot_attributes_result: attributes(&snapshot) })
}
