//! Read replicas, in their source's region or in another.

use super::DbInstance;
use crate::database::{DbReference, Engine, Given, Settings, settings};
use crate::prelude::*;
use crate::rules::REPLICA;

pub fn create_db_instance_read_replica(
    tx: &mut Tx,
    input: api::CreateDBInstanceReadReplicaInput,
) -> Result<api::CreateDBInstanceReadReplicaOutput> {
    let settings = instance_settings!(input:
        availability_zone, database_insights_mode, enable_cloudwatch_logs_exports, enable_performance_insights,
        kms_key_id, max_allocated_storage, monitoring_interval, monitoring_role_arn, performance_insights_kms_key_id,
        performance_insights_retention_period, port, replica_mode,
    );
    let source_name = given(input.source_db_instance_identifier).ok_or_else(|| {
        error!(
            code::INVALID_PARAMETER_COMBINATION,
            [SourceDBInstanceIdentifier],
            "SourceDBInstanceIdentifier must be specified."
        )
    })?;
    let (home, source) = names::anywhere::<DbInstance>(tx, &source_name)?;
    let is_local = home.scope() == tx.scope();
    source.admit_replication(tx)?;
    admit!(
        tx,
        REPLICA,
        settings.db_parameter_group_name.is_none() || source.db.engine.kind() != Some(EngineKind::Postgres),
        code::INVALID_PARAMETER_COMBINATION,
        [DBParameterGroupName, Engine],
        "A parameter group can't be specified during Read Replica creation for the following DB engine: postgres"
    );
    admit!(
        tx,
        REPLICA,
        settings.replica_mode.is_none()
            || matches!(source.db.engine.kind(), Some(EngineKind::Oracle | EngineKind::Db2) | None),
        code::INVALID_PARAMETER_COMBINATION,
        [ReplicaMode, Engine],
        "The replica mode isn't supported for the engine {}.",
        source.db.engine.name
    );
    let may_move = settings.db_subnet_group_name.is_none() || source_name.starts_with("arn:");
    admit!(
        tx,
        REPLICA,
        may_move,
        code::DB_SUBNET_GROUP_NOT_ALLOWED_FAULT,
        [DBSubnetGroupName, SourceDBInstanceIdentifier],
        "DbSubnetGroupName should not be specified for read replicas that are created in the same region as the master"
    );
    let (is_encrypted, has_key) = (source.db.key.is_some(), settings.kms_key_id.is_some());
    admit!(
        tx,
        REPLICA,
        is_encrypted || !has_key,
        code::INVALID_PARAMETER_COMBINATION,
        [KmsKeyId, SourceDBInstanceIdentifier, StorageEncrypted],
        "Cannot create an encrypted read replica from an unencrypted source. Do not specify KmsKeyId."
    );
    admit!(
        tx,
        REPLICA,
        is_local || !is_encrypted || has_key,
        code::INVALID_PARAMETER_COMBINATION,
        [KmsKeyId, SourceDBInstanceIdentifier, StorageEncrypted],
        "Cannot create a cross region unencrypted read replica from encrypted source."
    );

    let mut db = Database { backup_days: 0, upgrades_itself: source.db.upgrades_itself, ..source.db.copy(tx) };
    if is_local {
        let shared = source.db.clone();
        (db.network, db.parameter_group, db.option_group) =
            (shared.network, shared.parameter_group, shared.option_group);
    }
    let replica = DbInstance {
        replica_mode: (db.engine.kind() == Some(EngineKind::Oracle)).then_some(api::ReplicaMode::OpenReadOnly),
        ..DbInstance::new(tx, &input.db_instance_identifier, db)?
    };
    let replica = replica.launch_replica(tx, DbReference::of(&home, &*source), &settings, &input.tags)?;
    Ok(api::CreateDBInstanceReadReplicaOutput { db_instance: replica.shown_after_change(tx, "creating") })
}

pub fn promote_read_replica(tx: &mut Tx, input: api::PromoteReadReplicaInput) -> Result<api::PromoteReadReplicaOutput> {
    let mut replica = tx.edit::<DbInstance>(&input.db_instance_identifier)?;
    ensure!(
        replica.source.is_some(),
        DbInstance::INVALID_STATE,
        [DBInstanceIdentifier],
        "DB Instance {} is not a read replica.",
        replica.name
    );
    replica.stop_replicating(tx);
    (replica.source, replica.replica_mode) = (None, None);
    let mut settings = settings!(input: backup_retention_period, preferred_backup_window);
    settings.backup_retention_period.get_or_insert(1);
    replica.db.apply::<DbInstance>(tx, &settings)?;
    Ok(api::PromoteReadReplicaOutput { db_instance: tx.put(replica).shown_after_change(tx, "modifying") })
}

impl DbInstance {
    pub(super) fn launch_replica(
        self,
        tx: &mut Tx,
        source: DbReference,
        settings: &Settings,
        tags: &[api::Tag],
    ) -> Result<Arc<Self>> {
        let replica = Self { source: Some(source.clone()), ..self }.launch(tx, settings, tags)?;
        let place = DbReference::of(tx, &*replica);
        source.update(tx, |source: &mut Self| source.replicas.push(place));
        Ok(replica)
    }

    /// Refuses to give this instance one more replica.
    fn admit_replication(&self, cx: &Snapshot) -> Result<()> {
        let engine = &self.db.engine.name;
        Database::ensure_available(cx, self)?;
        ensure!(
            self.cluster.is_none(),
            code::INVALID_PARAMETER_VALUE,
            [SourceDBInstanceIdentifier],
            "The DB instance {} is a member of a cluster. Add a reader with CreateDBInstance.",
            self.name
        );
        admit!(
            cx,
            REPLICA,
            self.db.backup_days > 0,
            Self::INVALID_STATE,
            [SourceDBInstanceIdentifier, BackupRetentionPeriod],
            "Automated backups are not enabled for this database instance. To enable automated backups, use ModifyDBInstance to set the backup retention period to a non-zero value."
        );
        admit!(
            cx,
            REPLICA,
            !matches!(engine.as_str(), "sqlserver-ex" | "sqlserver-web"),
            code::INVALID_PARAMETER_COMBINATION,
            [SourceDBInstanceIdentifier, Engine],
            "Read replicas are not supported for engine {engine}."
        );
        let shares_password = self.db.master.secret.is_none()
            || matches!(self.db.engine.kind(), Some(EngineKind::SqlServer | EngineKind::Db2));
        admit!(
            cx,
            REPLICA,
            shares_password,
            code::INVALID_PARAMETER_VALUE,
            [SourceDBInstanceIdentifier, ManageMasterUserPassword, Engine],
            "Creating read replicas for source instance with engine {engine} where ManageMasterUserPassword is enabled is not supported."
        );
        cx.admit_quota(
            quota::REPLICAS,
            self.replicas.len() + 1,
            code::INSTANCE_QUOTA_EXCEEDED,
            "The source DB instance has the maximum number of read replicas.",
        )
    }

    /// Replicas are upgraded before their source, unless the engine upgrades them with it.
    pub(super) fn admit_upgrade(&self, cx: &Snapshot, target: &Engine) -> Result<()> {
        let go_first = match target.kind() {
            Some(EngineKind::Mysql | EngineKind::Mariadb) => true,
            Some(EngineKind::Postgres) => target.major() == self.db.engine.major(),
            _ => false,
        };
        let replicas = self.replicas.iter().filter_map(|replica| replica.find::<Self>(cx));
        let behind = replicas.filter(|it| it.db.pending.engine.as_ref().unwrap_or(&it.db.engine).is_before(target));
        let behind: Vec<_> = behind.map(|replica| replica.name.to_string()).collect();
        admit!(
            cx,
            REPLICA,
            !go_first || behind.is_empty(),
            code::DB_UPGRADE_DEPENDENCY_FAILURE,
            [EngineVersion],
            "One or more of the DB Instance's read replicas need to be upgraded: {}",
            behind.join(", ")
        );
        Ok(())
    }

    /// Takes a replica off its source's list.
    pub fn stop_replicating(&self, tx: &mut Tx) {
        let place = DbReference::of(tx, self);
        if let Some(source) = &self.source {
            source.update(tx, |source: &mut Self| source.replicas.retain(|replica| *replica != place));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_replica_in_another_region_needs_a_key_there_and_can_be_promoted() {
        let east = Aws::start();
        let west = east.in_region("us-west-2");
        let source =
            &east.ok("CreateDBInstance", instance(json!({"StorageEncrypted": true})))["DBInstance"]["DBInstanceArn"];
        let request = json!({"DBInstanceIdentifier": "copy", "SourceDBInstanceIdentifier": source});
        west.refused("CreateDBInstanceReadReplica", request.clone(), "InvalidParameterCombination");
        west.ok("CreateDBInstanceReadReplica", with(request, json!({"KmsKeyId": west.kms_key()})));
        let replica = west.db_instance("copy");
        assert_eq!(replica["ReadReplicaSourceDBInstanceIdentifier"], *source);
        assert_eq!(east.db_instance("app")["ReadReplicaDBInstanceIdentifiers"], json!([replica["DBInstanceArn"]]));
        east.refused("StopDBInstance", json!({"DBInstanceIdentifier": "app"}), "InvalidDBInstanceState");

        west.ok("PromoteReadReplica", json!({"DBInstanceIdentifier": "copy"}));
        assert_eq!(west.db_instance("copy")["BackupRetentionPeriod"], 1);
        assert_eq!(east.db_instance("app")["ReadReplicaDBInstanceIdentifiers"], json!([]));
    }
}
