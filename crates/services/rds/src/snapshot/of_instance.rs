//! The actions on the snapshots of instances.

use mocklord_core::arn::Arn;

use super::{DbSnapshot, HasSnapshots, SHARING};
use crate::instance::DbInstance;
use crate::prelude::*;

type Own = DbSnapshot<DbInstance>;

const FILTERS: Filters<api::DBSnapshot> = filters! {
    "db-instance-id" => db_instance_identifier,
    "db-snapshot-id" => db_snapshot_identifier,
    "dbi-resource-id" => dbi_resource_id,
    "engine" => engine,
    "snapshot-type" => snapshot_type,
};

impl HasSnapshots for DbInstance {
    const SNAPSHOT_KIND: &Kind = &Kind::new("rds:snapshot", code::DB_SNAPSHOT_NOT_FOUND, "DBSnapshot {} not found.")
        .arn("rds:{region}:{account}:snapshot:{id}")
        .terraform(&["aws_db_snapshot", "aws_db_snapshot_copy"])
        .holds_data()
        .takes_seconds(120)
        .ignoring_case();
    const SNAPSHOT_PARAMETER: &str = "DBSnapshotIdentifier";
    const SNAPSHOT_EXISTS: Code = code::DB_SNAPSHOT_ALREADY_EXISTS;
    const SNAPSHOT_STATE: Code = code::INVALID_DB_SNAPSHOT_STATE;
    const AUTOMATED: &Alias<Own> = &Alias::new("automated-db-snapshot");

    type Shown = api::DBSnapshot;

    fn show_foreign(shown: api::DBSnapshot, kind: &str) -> api::DBSnapshot {
        api::DBSnapshot {
            db_snapshot_identifier: shown.db_snapshot_arn.clone(),
            snapshot_type: Some(kind.into()),
            tag_list: Vec::new(),
            ..shown
        }
    }

    fn show_snapshot(snapshot: &Own, cx: &Snapshot) -> api::DBSnapshot {
        let db = snapshot.source.db.clone();
        api::DBSnapshot {
            db_snapshot_identifier: snapshot.name.shown(),
            db_snapshot_arn: cx.arn(&snapshot.name),
            db_instance_identifier: snapshot.source.name.shown(),
            snapshot_create_time: Some(snapshot.created),
            original_snapshot_create_time: Some(snapshot.created),
            snapshot_type: snapshot.shown_type(),
            source_db_snapshot_identifier: snapshot.original.clone(),
            source_region: snapshot.original.as_deref().and_then(Arn::parse).map(|arn| arn.region.into()),
            status: cx.state_of(&snapshot.name, "available".into()),
            percent_progress: Some(if cx.transition(&snapshot.name).is_some() { 0 } else { 100 }),
            snapshot_target: Some("region".into()),
            availability_zone: snapshot.source.placement.zone(),
            tag_list: tags::shown(cx, &snapshot.name),
            engine: Some(db.engine.name),
            engine_version: Some(db.engine.version),
            license_model: db.license,
            allocated_storage: Some(db.storage.size),
            storage_type: Some(db.storage.kind),
            iops: db.storage.iops,
            storage_throughput: db.storage.throughput.or(Some(0)),
            port: Some(db.port),
            vpc_id: db.network.shown_vpc(),
            instance_create_time: Some(db.created),
            master_username: db.master.user,
            option_group_name: db.option_group.as_ref().and_then(Id::shown),
            encrypted: Some(db.key.is_some()),
            kms_key_id: db.key,
            timezone: db.timezone,
            iam_database_authentication_enabled: Some(db.has_iam_authentication),
            dbi_resource_id: db.resource_id,
            ..Default::default()
        }
    }
}

fn attributes(snapshot: &Own) -> Option<api::DBSnapshotAttributesResult> {
    let sharing = api::DBSnapshotAttribute {
        attribute_name: Some(SHARING.into()),
        attribute_values: snapshot.shared_with.iter().cloned().collect(),
    };
    Some(api::DBSnapshotAttributesResult {
        db_snapshot_identifier: snapshot.name.shown(),
        db_snapshot_attributes: vec![sharing],
    })
}

pub fn create_db_snapshot(tx: &mut Tx, input: api::CreateDBSnapshotInput) -> Result<api::CreateDBSnapshotOutput> {
    let instance = tx.get::<DbInstance>(&input.db_instance_identifier)?;
    ensure!(
        instance.cluster.is_none(),
        code::INVALID_PARAMETER_VALUE,
        [DBInstanceIdentifier],
        "The specified instance is a member of a cluster and a snapshot cannot be created directly. Please use the CreateDBClusterSnapshot API instead."
    );
    let snapshot = Own::take(tx, &instance, &input.db_snapshot_identifier, &input.tags)?;
    Ok(api::CreateDBSnapshotOutput { db_snapshot: Some(tx.shown_as(&*snapshot, "creating")) })
}

pub fn copy_db_snapshot(tx: &mut Tx, input: api::CopyDBSnapshotInput) -> Result<api::CopyDBSnapshotOutput> {
    let copy = Own::copy(
        tx,
        &input.source_db_snapshot_identifier,
        &input.target_db_snapshot_identifier,
        input.kms_key_id,
        &input.tags,
        input.copy_tags,
    )?;
    Ok(api::CopyDBSnapshotOutput { db_snapshot: Some(tx.shown_as(&*copy, "creating")) })
}

pub fn delete_db_snapshot(tx: &mut Tx, input: api::DeleteDBSnapshotInput) -> Result<api::DeleteDBSnapshotOutput> {
    Ok(api::DeleteDBSnapshotOutput {
        db_snapshot: Some(api::DBSnapshot {
            status: Some("deleted".into()),
            ..Own::delete(tx, &input.db_snapshot_identifier)?
        }),
    })
}

pub fn describe_db_snapshots(
    cx: &Snapshot,
    mut input: api::DescribeDBSnapshotsInput,
) -> Result<api::DescribeDBSnapshotsOutput> {
    let name = listing::unless_filtered(input.db_snapshot_identifier, "db-snapshot-id", &mut input.filters);
    let listing = Listing::new(cx, input.max_records, input.marker)?;
    let included = super::Included { shared: input.include_shared, public: input.include_public };
    let picked = Own::picked(
        cx,
        &listing,
        name,
        [input.db_instance_identifier, input.dbi_resource_id],
        input.snapshot_type,
        included,
    )?;
    let (db_snapshots, marker) = listing.filtered(cx, &FILTERS, &input.filters, picked)?;
    Ok(api::DescribeDBSnapshotsOutput { db_snapshots, marker })
}

pub fn describe_db_snapshot_attributes(
    cx: &Snapshot,
    input: api::DescribeDBSnapshotAttributesInput,
) -> Result<api::DescribeDBSnapshotAttributesOutput> {
    Ok(api::DescribeDBSnapshotAttributesOutput {
        db_snapshot_attributes_result: attributes(&*cx.get(&input.db_snapshot_identifier)?),
    })
}

pub fn modify_db_snapshot_attribute(
    tx: &mut Tx,
    input: api::ModifyDBSnapshotAttributeInput,
) -> Result<api::ModifyDBSnapshotAttributeOutput> {
    let snapshot = Own::share(
        tx,
        &input.db_snapshot_identifier,
        &input.attribute_name,
        input.values_to_add,
        &input.values_to_remove,
    )?;
    Ok(api::ModifyDBSnapshotAttributeOutput { db_snapshot_attributes_result: attributes(&snapshot) })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn an_encrypted_snapshot_crosses_regions_only_with_a_key_from_there() {
        let aws = Aws::start();
        let far = aws.in_region("eu-west-1");
        aws.ok("CreateDBInstance", instance(json!({"StorageEncrypted": true})));
        let taken = aws.ok("CreateDBSnapshot", json!({"DBInstanceIdentifier": "app", "DBSnapshotIdentifier": "one"}));
        let mut copy = json!({"SourceDBSnapshotIdentifier": taken["DBSnapshot"]["DBSnapshotArn"], "TargetDBSnapshotIdentifier": "two"});
        far.refused("CopyDBSnapshot", copy.clone(), "InvalidParameterValue");
        copy["KmsKeyId"] = far.kms_key();
        far.ok("CopyDBSnapshot", copy.clone());
        far.ok("RestoreDBInstanceFromDBSnapshot", json!({"DBInstanceIdentifier": "b", "DBSnapshotIdentifier": "two"}));
        assert_eq!(far.db_instance("b")["KmsKeyId"], copy["KmsKeyId"]);
    }
}
