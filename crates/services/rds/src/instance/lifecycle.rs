//! Modifies, reboots, stops, starts and deletes instances.

use super::DbInstance;
use super::member::cluster_setting;
use crate::automated_backup::AutomatedBackup;
use crate::cluster::DbCluster;
use crate::database::{Given, Settings, final_snapshot, modified, rename, settings};
use crate::event::Happening;
use crate::prelude::*;
use crate::snapshot::DbSnapshot;

pub fn modify_db_instance(tx: &mut Tx, input: api::ModifyDBInstanceInput) -> Result<api::ModifyDBInstanceOutput> {
    let mut instance = tx.edit::<DbInstance>(&input.db_instance_identifier)?;
    let mut settings = instance_settings!(input:
        backup_retention_period, cloudwatch_logs_export_configuration, database_insights_mode, disable_domain,
        enable_performance_insights, engine_lifecycle_support, license_model, manage_master_user_password,
        master_user_password, master_user_secret_kms_key_id, max_allocated_storage, monitoring_interval,
        monitoring_role_arn, new_identifier = new_db_instance_identifier, performance_insights_kms_key_id,
        performance_insights_retention_period, port = db_port_number, preferred_backup_window,
        preferred_maintenance_window, promotion_tier, replica_mode, rotate_master_user_password, db_security_groups,
    );
    if input.use_default_processor_features == Some(true) {
        settings.processor_features = Some(Vec::new());
    }
    let is_empty =
        settings == Settings::default() && input.engine_version.is_none() && input.apply_immediately != Some(true);
    admit!(
        tx,
        rules::SETTINGS,
        !is_empty,
        code::INVALID_PARAMETER_COMBINATION,
        [About::Request],
        "No modifications were requested"
    );
    settings.engine = instance.db.engine.upgraded(tx, input.engine_version, input.allow_major_version_upgrade)?;
    instance.admit_change(tx, &settings)?;

    let (parameter_group, had_secret) = (instance.db.parameter_group.clone(), instance.db.master.secret.is_some());
    let applied = modified(tx, &mut instance, settings, input.apply_immediately == Some(true))?;
    // An upgrade restarts the instance anyway.
    instance.awaits_reboot =
        applied.engine.is_none() && (instance.awaits_reboot || instance.db.parameter_group != parameter_group);
    let mut instance = instance.save(tx, &applied)?;
    if let Some(name) = &applied.new_identifier {
        instance = rename(tx, &instance.name, name, |_, _| {})?;
    }
    instance.db.master.begin_secret(tx, &instance.name, had_secret, applied.rotate_master_user_password);
    let db_instance = Some(instance.describe(tx));
    // Not before, since AWS's reply still says `available`.
    if input.apply_immediately == Some(true) {
        tx.begin(&instance.name, "modifying");
    }
    Ok(api::ModifyDBInstanceOutput { db_instance })
}

impl DbInstance {
    /// Refuses what its cluster, its source or its replicas rule out.
    fn admit_change(&self, cx: &Snapshot, settings: &Settings) -> Result<()> {
        if let Some(cluster) = &self.cluster {
            if let Some(setting) = cluster_setting(settings) {
                admit!(
                    cx,
                    rules::CLUSTER,
                    false,
                    code::INVALID_PARAMETER_COMBINATION,
                    [About::parameter(setting)],
                    "The specified DB Instance is a member of a cluster. Modify {setting} for the DB Cluster using the ModifyDbCluster API"
                );
            }
            cx.get::<DbCluster>(cluster)?.admit_member_class(cx, settings)?;
        }
        settings.engine.iter().try_for_each(|engine| self.admit_upgrade(cx, engine))?;
        let storage = &self.db.storage;
        let is_provisioned = matches!(settings.storage_type.as_ref().unwrap_or(&storage.kind).as_str(), "io1" | "io2");
        let is_resized = settings.allocated_storage.is_some_and(|size| size != storage.size);
        admit!(
            cx,
            rules::STORAGE,
            !is_provisioned || !is_resized || settings.iops.is_some(),
            code::INVALID_PARAMETER_COMBINATION,
            [AllocatedStorage, Iops, StorageType],
            "You must specify both the storage size and iops when modifying the storage size or iops on a DB instance that has iops."
        );
        let keeps_backups = settings.backup_retention_period != Some(0) || self.replicas.is_empty();
        admit!(
            cx,
            rules::REPLICA,
            keeps_backups,
            code::INVALID_PARAMETER_COMBINATION,
            [BackupRetentionPeriod],
            "Cannot disable automated backups of {}, which is the source of read replicas.",
            self.name
        );
        admit!(
            cx,
            rules::REPLICA,
            settings.master_user_password.is_none()
                || self.source.is_none()
                || self.db.engine.kind() != Some(EngineKind::Postgres),
            code::INVALID_PARAMETER_COMBINATION,
            [MasterUserPassword, Engine],
            "Cannot change master user password on an RDS postgres Read Replica because it uses physical replication and therefore cannot differ from its parent."
        );
        Ok(())
    }

    fn standalone(tx: &Tx, name: &str) -> Result<Self> {
        let instance = tx.edit::<Self>(name)?;
        ensure!(
            instance.cluster.is_none(),
            code::INVALID_PARAMETER_COMBINATION,
            [DBInstanceIdentifier],
            "{} DB instances are not eligible for stopping and starting.",
            instance.db.engine.name
        );
        Ok(instance)
    }
}

pub fn reboot_db_instance(tx: &mut Tx, input: api::RebootDBInstanceInput) -> Result<api::RebootDBInstanceOutput> {
    let mut instance = tx.edit::<DbInstance>(&input.db_instance_identifier)?;
    Database::ensure_available(tx, &instance)?;
    if input.force_failover == Some(true) {
        admit!(
            tx,
            rules::SETTINGS,
            instance.db.is_multi_az,
            code::INVALID_PARAMETER_COMBINATION,
            [ForceFailover, MultiAZ],
            "ForceFailover cannot be specified since the instance is not configured for either MultiAZ or High Availability"
        );
        instance.placement.fail_over();
        instance.db.history.note(tx, Happening::FailedOver);
    }
    instance.db.history.note(tx, Happening::Restarted);
    instance.awaits_reboot = false;
    Ok(api::RebootDBInstanceOutput { db_instance: tx.put(instance).shown_after_change(tx, "rebooting") })
}

pub fn stop_db_instance(tx: &mut Tx, input: api::StopDBInstanceInput) -> Result<api::StopDBInstanceOutput> {
    let mut instance = DbInstance::standalone(tx, &input.db_instance_identifier)?;
    let replicates = instance.source.is_some() || !instance.replicas.is_empty();
    admit!(
        tx,
        rules::REPLICA,
        !replicates,
        DbInstance::INVALID_STATE,
        [DBInstanceIdentifier],
        "Cannot stop or start a Read-Replica instance, or an instance that has read replicas: {}",
        instance.name
    );
    let is_mirrored = instance.db.is_multi_az && instance.db.engine.kind() == Some(EngineKind::SqlServer);
    admit!(
        tx,
        rules::SETTINGS,
        !is_mirrored,
        code::INVALID_PARAMETER_COMBINATION,
        [DBInstanceIdentifier],
        "Cannot stop or start a SQLServer MultiAz database instance"
    );
    if let Some(name) = given(input.db_snapshot_identifier) {
        DbSnapshot::take(tx, &instance, &name, &[])?;
    }
    Database::stop(tx, &mut instance)?;
    Ok(api::StopDBInstanceOutput { db_instance: tx.put(instance).shown_after_change(tx, "stopping") })
}

pub fn start_db_instance(tx: &mut Tx, input: api::StartDBInstanceInput) -> Result<api::StartDBInstanceOutput> {
    let mut instance = DbInstance::standalone(tx, &input.db_instance_identifier)?;
    Database::start(tx, &mut instance)?;
    instance.awaits_reboot = false;
    Ok(api::StartDBInstanceOutput { db_instance: tx.put(instance).shown_after_change(tx, "starting") })
}

pub fn delete_db_instance(tx: &mut Tx, input: api::DeleteDBInstanceInput) -> Result<api::DeleteDBInstanceOutput> {
    let instance = tx.get::<DbInstance>(&input.db_instance_identifier)?;
    admit!(
        tx,
        rules::CLUSTER,
        !instance.is_part_of_cluster(),
        code::INVALID_PARAMETER_COMBINATION,
        [DBInstanceIdentifier],
        "The DB instance {} is part of a Multi-AZ DB cluster. Delete the DB cluster instead.",
        instance.name
    );
    let snapshot = given(input.final_db_snapshot_identifier);
    if let Some(role) = instance.cluster.as_ref().map(|_| "cluster").or(instance.source.as_ref().map(|_| "replica")) {
        admit!(
            tx,
            rules::FINAL_SNAPSHOT,
            snapshot.is_none(),
            code::INVALID_PARAMETER_COMBINATION,
            [FinalDBSnapshotIdentifier],
            "FinalDBSnapshotIdentifier can not be specified when deleting a {role} instance"
        );
    }
    let skip = if instance.cluster.is_some() { Some(true) } else { input.skip_final_snapshot };
    final_snapshot(tx, &*instance, skip, snapshot)?;

    let db_instance = instance.shown_after_change(tx, "deleting");
    let retains_backups = input.delete_automated_backups == Some(false) && instance.cluster.is_none();
    if retains_backups {
        AutomatedBackup::retain(tx, &instance);
    }
    instance.remove(tx, retains_backups)?;
    Ok(api::DeleteDBInstanceOutput { db_instance })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_change_that_interrupts_waits_for_apply_immediately() {
        let aws = Aws::start();
        aws.ok("CreateDBInstance", instance(json!({})));
        aws.ok(
            "ModifyDBInstance",
            json!({"DBInstanceIdentifier": "app", "AllocatedStorage": 50, "BackupRetentionPeriod": 7}),
        );
        let shown = aws.db_instance("app");
        assert_eq!([&shown["AllocatedStorage"], &shown["BackupRetentionPeriod"]], [20, 7]);
        assert_eq!(shown["PendingModifiedValues"], json!({"AllocatedStorage": 50}));
        aws.ok(
            "ModifyDBInstance",
            json!({"DBInstanceIdentifier": "app", "NewDBInstanceIdentifier": "new", "ApplyImmediately": true}),
        );
        assert_eq!(aws.db_instance("new")["AllocatedStorage"], 50);
    }

    #[test]
    fn interfaces_and_the_managed_secret_go_with_the_instance() {
        let aws = Aws::start();
        let interfaces =
            || aws.ok("DescribeNetworkInterfaces", json!({}))["NetworkInterfaces"].as_array().unwrap().len();
        aws.ok(
            "CreateDBInstance",
            instance(json!({"MultiAZ": true, "MasterUserPassword": "", "ManageMasterUserPassword": true})),
        );
        let secret = json!({"SecretId": aws.db_instance("app")["MasterUserSecret"]["SecretArn"]});
        assert!(
            aws.ok("GetSecretValue", secret.clone())["SecretString"].as_str().unwrap().contains(r#""username":"app""#)
        );
        assert_eq!(interfaces(), 2);
        aws.refused(
            "CreateDBInstanceReadReplica",
            json!({"DBInstanceIdentifier": "b", "SourceDBInstanceIdentifier": "app"}),
            "InvalidParameterValue",
        );
        aws.ok("DeleteDBInstance", json!({"DBInstanceIdentifier": "app", "SkipFinalSnapshot": true}));
        aws.refused("DescribeSecret", secret, "ResourceNotFoundException");
        assert_eq!(interfaces(), 0);
    }
}
