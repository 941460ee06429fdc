//! Creates an instance: empty, in a cluster, from a snapshot or a backup in S3, or as another was at a point in time.

use super::DbInstance;
use crate::automated_backup::AutomatedBackup;
use crate::cluster::DbCluster;
use crate::database::{Engine, Given, Settings, import, settings};
use crate::prelude::*;
use crate::rules::RESTORE;
use crate::snapshot::DbSnapshot;

macro_rules! creation_settings {
    ($input:ident: $($more:tt)*) => {
        instance_settings!($input:
            availability_zone, backup_retention_period, db_name, enable_cloudwatch_logs_exports,
            engine_lifecycle_support, kms_key_id, license_model, manage_master_user_password,
            master_user_secret_kms_key_id, port, preferred_backup_window, $($more)*
        )
    };
}

pub fn create_db_instance(tx: &mut Tx, input: api::CreateDBInstanceInput) -> Result<api::CreateDBInstanceOutput> {
    let settings = creation_settings!(input:
        character_set_name, database_insights_mode, enable_performance_insights, master_user_password, master_username,
        max_allocated_storage, monitoring_interval, monitoring_role_arn, nchar_character_set_name,
        performance_insights_kms_key_id, performance_insights_retention_period, preferred_maintenance_window,
        db_security_groups, promotion_tier, storage_encrypted, timezone,
    );
    let name = &input.db_instance_identifier;
    let instance = if let Some(cluster) = given(input.db_cluster_identifier) {
        let cluster = tx.get::<DbCluster>(&cluster)?;
        cluster.admit_member(tx, &input.engine, given(input.engine_version).as_deref(), &settings)?;
        DbInstance::join(tx, name, &cluster, &settings, &input.tags)?
    } else {
        let engine = Engine::requested(tx, &input.engine, input.engine_version)?;
        standalone(tx, name, engine, settings, &input.tags)?
    };
    Ok(api::CreateDBInstanceOutput { db_instance: instance.shown_after_change(tx, "creating") })
}

/// Launches an instance outside any cluster, with a user of its own.
fn standalone(
    tx: &mut Tx,
    name: &str,
    engine: Engine,
    mut settings: Settings,
    tags: &[api::Tag],
) -> Result<Arc<DbInstance>> {
    admit!(
        tx,
        rules::CLUSTER,
        !engine.is_aurora(),
        code::INVALID_PARAMETER_COMBINATION,
        [Engine, DBClusterIdentifier],
        "A DB instance with engine {} must be a member of a DB cluster. Specify DBClusterIdentifier.",
        engine.name
    );
    let mut instance = DbInstance::new(tx, name, Database::new(tx, engine))?;
    instance.db.initialise::<DbInstance>(tx, &settings)?;
    settings.storage_encrypted.get_or_insert(false);
    let is_tuned = [settings.iops, settings.storage_throughput].iter().flatten().any(|&it| it != 0);
    if settings.storage_type.is_none() && !is_tuned {
        settings.storage_type = Some("gp2".into());
    }
    instance.launch(tx, &settings, tags)
}

pub fn restore_db_instance_from_s3(
    tx: &mut Tx,
    input: api::RestoreDBInstanceFromS3Input,
) -> Result<api::RestoreDBInstanceFromS3Output> {
    let settings = settings!(input:
        allocated_storage, auto_minor_version_upgrade, availability_zone, backup_retention_period,
        ca_certificate_identifier, copy_tags_to_snapshot, database_insights_mode, db_instance_class, db_name,
        db_parameter_group_name, db_security_groups, db_subnet_group_name, dedicated_log_volume, deletion_protection,
        enable_cloudwatch_logs_exports, enable_iam_database_authentication, enable_performance_insights,
        engine_lifecycle_support, iops, kms_key_id, license_model, manage_master_user_password, master_user_password,
        master_user_secret_kms_key_id, master_username, max_allocated_storage, monitoring_interval, monitoring_role_arn,
        multi_az, network_type, option_group_name, performance_insights_kms_key_id,
        performance_insights_retention_period, port, preferred_backup_window, preferred_maintenance_window,
        processor_features, publicly_accessible, storage_encrypted, storage_throughput, storage_type,
        vpc_security_group_ids,
    );
    let engine = Engine::requested(tx, &input.engine, input.engine_version)?;
    import!(input).admit(tx, &engine)?;
    let instance = standalone(tx, &input.db_instance_identifier, engine, settings, &input.tags)?;
    Ok(api::RestoreDBInstanceFromS3Output { db_instance: instance.shown_after_change(tx, "creating") })
}

pub fn restore_db_instance_from_db_snapshot(
    tx: &mut Tx,
    input: api::RestoreDBInstanceFromDBSnapshotInput,
) -> Result<api::RestoreDBInstanceFromDBSnapshotOutput> {
    let settings = creation_settings!(input:);
    let snapshot = given(input.db_snapshot_identifier).ok_or_else(|| {
        error!(code::INVALID_PARAMETER_COMBINATION, [DBSnapshotIdentifier], "DBSnapshotIdentifier must be specified.")
    })?;
    let snapshot = DbSnapshot::<DbInstance>::restorable(tx, &snapshot)?;
    let instance = restored(tx, &input.db_instance_identifier, &snapshot.source.db, given(input.engine), &settings)?;
    let tags = if input.tags.is_empty() { tags::shown(tx, &snapshot.name) } else { input.tags };
    let instance = instance.launch(tx, &settings, &tags)?;
    Ok(api::RestoreDBInstanceFromDBSnapshotOutput { db_instance: instance.shown_after_change(tx, "creating") })
}

pub fn restore_db_instance_to_point_in_time(
    tx: &mut Tx,
    input: api::RestoreDBInstanceToPointInTimeInput,
) -> Result<api::RestoreDBInstanceToPointInTimeOutput> {
    let settings = creation_settings!(input: max_allocated_storage);
    let backup = given(input.source_db_instance_automated_backups_arn).or(given(input.source_dbi_resource_id));
    let source = match (given(input.source_db_instance_identifier), backup) {
        (Some(name), _) => tx.get::<DbInstance>(tx.id_or_arn(DbInstance::KIND, &name))?.db.clone(),
        (None, Some(backup)) => AutomatedBackup::identified(tx, &backup)?.source.db.clone(),
        (None, None) => refuse!(
            code::INVALID_PARAMETER_COMBINATION,
            [SourceDBInstanceIdentifier, SourceDbiResourceId, SourceDBInstanceAutomatedBackupsArn],
            "One of SourceDBInstanceIdentifier, SourceDbiResourceId and SourceDBInstanceAutomatedBackupsArn must be specified."
        ),
    };
    admit!(
        tx,
        RESTORE,
        source.backup_days > 0,
        code::POINT_IN_TIME_RESTORE_NOT_ENABLED,
        [SourceDBInstanceIdentifier, BackupRetentionPeriod],
        "Point-in-time restore is not enabled: the source has a backup retention period of 0."
    );
    admit_restore_time(tx, &source, input.restore_time, input.use_latest_restorable_time)?;
    let instance = restored(tx, &input.target_db_instance_identifier, &source, given(input.engine), &settings)?;
    let instance = instance.launch(tx, &settings, &input.tags)?;
    Ok(api::RestoreDBInstanceToPointInTimeOutput { db_instance: instance.shown_after_change(tx, "creating") })
}

/// A restore names either a time within the source's life, or the latest.
pub fn admit_restore_time(
    cx: &Snapshot,
    source: &Database,
    time: Option<Timestamp>,
    latest: Option<bool>,
) -> Result<()> {
    admit!(
        cx,
        RESTORE,
        time.is_some() != (latest == Some(true)),
        code::INVALID_PARAMETER_COMBINATION,
        [RestoreTime, RestoreToTime, UseLatestRestorableTime],
        "Specify either a restore time or UseLatestRestorableTime, and not both."
    );
    if let Some(time) = time {
        // Clients send whole seconds.
        let is_covered = source.created.millis() / 1000 <= time.millis() / 1000 && time <= cx.now();
        admit!(
            cx,
            RESTORE,
            is_covered,
            code::INVALID_PARAMETER_VALUE,
            [RestoreTime, RestoreToTime],
            "The source cannot be restored to {time}, which is outside of its restorable window."
        );
    }
    Ok(())
}

fn restored(
    cx: &Snapshot,
    name: &str,
    source: &Database,
    engine: Option<String>,
    settings: &Settings,
) -> Result<DbInstance> {
    let mut db = source.copy(cx);
    let own = &db.engine.name;
    admit!(
        cx,
        RESTORE,
        !db.engine.is_aurora(),
        code::INVALID_PARAMETER_VALUE,
        [DBSnapshotIdentifier, SourceDBInstanceIdentifier, Engine],
        "A DB instance of engine {own} is restored with its cluster."
    );
    if let Some(engine) = engine {
        let is_compatible =
            cx.catalog().db_engine(&engine.to_lowercase()).known().map(|it| it.kind) == db.engine.kind();
        admit!(
            cx,
            RESTORE,
            is_compatible,
            code::INVALID_PARAMETER_COMBINATION,
            [Engine, DBSnapshotIdentifier, SourceDBInstanceIdentifier],
            "The engine {engine} is not compatible with the source's engine {own}."
        );
    }
    if let Some(name) = &settings.db_name {
        admit!(
            cx,
            RESTORE,
            matches!(db.engine.kind(), Some(EngineKind::Oracle) | None),
            code::INVALID_PARAMETER_VALUE,
            [DBName, Engine],
            "DBName must be null when Restoring for this Engine."
        );
        db.name = Some(name.to_uppercase());
    }
    DbInstance::new(cx, name, db)
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn what_aws_refuses_is_refused_with_its_code() {
        let aws = Aws::start();
        let (value, combination) = ("InvalidParameterValue", "InvalidParameterCombination");
        let role = aws.role("web", "ec2.amazonaws.com");
        for (more, code, words) in [
            (json!({"MasterUsername": "admin"}), value, "reserved word"),
            (json!({"MasterUserPassword": "long@enough"}), value, "printable"),
            (json!({"BackupRetentionPeriod": 36}), value, "retention"),
            (json!({"MonitoringInterval": 60, "MonitoringRoleArn": role}), value, "ENHANCED_MONITORING"),
            (json!({"EngineVersion": "17.99"}), combination, "Cannot find version"),
            (json!({"StorageType": "io1", "AllocatedStorage": 100}), combination, "requires iops"),
            (json!({"MultiAZ": true, "AvailabilityZone": "us-east-1a"}), combination, "Multi-AZ"),
            (json!({"DBSecurityGroups": ["web"]}), combination, "DB Security Groups"),
            (json!({"PromotionTier": 1}), combination, "promotion tier"),
            (json!({"ProcessorFeatures": [{"Name": "coreCount", "Value": "1"}]}), combination, "coreCount"),
            (json!({"StorageType": "standard"}), combination, "magnetic"),
            (json!({"StorageEncrypted": true, "KmsKeyId": "alias/none"}), "KMSKeyNotAccessibleFault", "alias/none"),
        ] {
            let message = aws.refused("CreateDBInstance", instance(more), code);
            assert!(message.contains(words), "{message}");
        }
    }
}
