//! The automated backups of instances: live, retained after a deletion, or replicated from another region.

use super::database::{DbReference, usable_key};
use super::instance::DbInstance;
use super::prelude::*;
use super::snapshot::DbSnapshot;

const FILTERS: Filters<api::DBInstanceAutomatedBackup> =
    filters! { "db-instance-id" => db_instance_identifier, "dbi-resource-id" => dbi_resource_id, "status" => status };

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Status {
    /// A live instance's backup is not stored, but derived from the instance.
    Active,
    Replicating,
    Retained,
}

#[derive(Debug, Clone)]
pub struct AutomatedBackup {
    id: Id<Self>,
    /// The instance as it was, with the backup's own key and retention.
    pub source: DbInstance,
    source_arn: String,
    place: DbReference,
    status: Status,
}

impl Resource for AutomatedBackup {
    const KIND: &Kind =
        &Kind::new("rds:auto-backup", code::DB_INSTANCE_AUTOMATED_BACKUP_NOT_FOUND, "Automated backup {} not found.")
            .arn("rds:{region}:{account}:auto-backup:{id}")
            .terraform(&["aws_db_instance_automated_backups_replication"])
            .holds_no_data();

    type Description = api::DBInstanceAutomatedBackup;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::DBInstanceAutomatedBackup {
        let db = self.source.db.clone();
        api::DBInstanceAutomatedBackup {
            db_instance_automated_backups_arn: cx.arn(&self.id),
            db_instance_arn: Some(self.source_arn.clone()),
            db_instance_identifier: self.source.name.shown(),
            dbi_resource_id: db.resource_id,
            region: Some(self.place.scope.region.to_string()),
            status: Some(format!("{:?}", self.status).to_lowercase()),
            restore_window: Some(api::RestoreWindow { earliest_time: Some(db.created), latest_time: Some(db.created) }),
            backup_retention_period: Some(db.backup_days),
            engine: Some(db.engine.name),
            engine_version: Some(db.engine.version),
            master_username: db.master.user,
            port: Some(db.port),
            allocated_storage: Some(db.storage.size),
            storage_type: Some(db.storage.kind),
            encrypted: Some(db.key.is_some()),
            kms_key_id: db.key,
            tag_list: tags::shown(cx, &self.id),
            ..Default::default()
        }
    }

    fn ownership(&self) -> Ownership {
        if self.status == Status::Replicating { Ownership::Owned } else { Ownership::Provided }
    }
}

impl AutomatedBackup {
    /// A region has at most one backup of an instance, so its ID follows from the instance's.
    fn id_for(resource_id: &str) -> Id<Self> {
        Id::new(resource_id.to_lowercase().replacen("db-", "ab-", 1))
    }

    fn of(home: &Snapshot, instance: &DbInstance, status: Status) -> Self {
        Self {
            id: Self::id_for(instance.db.stored_id()),
            source: instance.clone(),
            source_arn: names::arn(home, &instance.name),
            place: DbReference::of(home, instance),
            status,
        }
    }

    pub fn retain(tx: &mut Tx, instance: &DbInstance) {
        if instance.db.backup_days > 0 {
            tx.put(Self::of(tx, instance, Status::Retained));
        }
    }

    /// The backup with this ARN, or of the instance with this resource ID.
    pub fn identified(cx: &Snapshot, text: &str) -> Result<Arc<Self>> {
        let id = Self::id_for(cx.id_or_arn(Self::KIND, text));
        let resource_id = id.as_str().to_uppercase().replacen("AB-", "db-", 1);
        let live = cx
            .find_by(DbInstance::BY_RESOURCE_ID, resource_id)
            .map(|instance| Arc::new(Self::of(cx, &instance, Status::Active)));
        live.or(cx.find(id)).ok_or_else(|| Self::KIND.not_found(text))
    }
}

pub fn describe_db_instance_automated_backups(
    cx: &Snapshot,
    input: api::DescribeDBInstanceAutomatedBackupsInput,
) -> Result<api::DescribeDBInstanceAutomatedBackupsOutput> {
    let listing = Listing::new(cx, input.max_records, input.marker)?;
    let is_wanted = |name: &str| input.db_instance_identifier.iter().all(|it| it.eq_ignore_ascii_case(name));
    let named = given(input.db_instance_automated_backups_arn).or(given(input.dbi_resource_id));
    let backups: Box<dyn Iterator<Item = (String, Arc<AutomatedBackup>)>> = match named {
        Some(text) => Box::new([(text.clone(), AutomatedBackup::identified(cx, &text)?)].into_iter()),
        // Those of live instances come first, under their instances' keys.
        None => {
            let live = listing.0.records::<DbInstance>(cx).filter(|it| it.db.backup_days > 0 && it.cluster.is_none());
            let live =
                live.map(|it| (paging::key_of(&*it).into(), Arc::new(AutomatedBackup::of(cx, &it, Status::Active))));
            let kept = cx.all_after(listing.0.after().and_then(|key| key.strip_prefix(char::MAX)));
            Box::new(live.chain(kept.map(|it| (format!("{}{}", char::MAX, paging::key_of(&*it)), it))))
        }
    };
    let shown = backups.filter(|(_, it)| is_wanted(it.source.name.as_str())).map(|(key, it)| (key, it.describe(cx)));
    let (db_instance_automated_backups, marker) = listing.filtered(cx, &FILTERS, &input.filters, shown)?;
    Ok(api::DescribeDBInstanceAutomatedBackupsOutput { db_instance_automated_backups, marker })
}

pub fn delete_db_instance_automated_backup(
    tx: &mut Tx,
    input: api::DeleteDBInstanceAutomatedBackupInput,
) -> Result<api::DeleteDBInstanceAutomatedBackupOutput> {
    let backup = AutomatedBackup::identified(
        tx,
        &input.db_instance_automated_backups_arn.or(input.dbi_resource_id).unwrap_or_default(),
    )?;
    ensure!(
        backup.status == Status::Retained,
        code::INVALID_DB_INSTANCE_AUTOMATED_BACKUP_STATE,
        [DbiResourceId, DBInstanceAutomatedBackupsArn],
        "Only a retained automated backup can be deleted."
    );
    DbSnapshot::<DbInstance>::delete_automated(tx, backup.source.db.stored_id())?;
    Ok(api::DeleteDBInstanceAutomatedBackupOutput {
        db_instance_automated_backup: Some(tx.delete::<AutomatedBackup>(&backup.id)?.describe(tx)),
    })
}

pub fn start_db_instance_automated_backups_replication(
    tx: &mut Tx,
    input: api::StartDBInstanceAutomatedBackupsReplicationInput,
) -> Result<api::StartDBInstanceAutomatedBackupsReplicationOutput> {
    let (home, instance) = names::anywhere::<DbInstance>(tx, &input.source_db_instance_arn)?;
    ensure!(
        home.region() != tx.region(),
        code::INVALID_PARAMETER_VALUE,
        [SourceDBInstanceArn],
        "The source DB instance must be in another region."
    );
    admit!(
        tx,
        rules::REPLICA,
        instance.db.backup_days > 0,
        DbInstance::INVALID_STATE,
        [SourceDBInstanceArn, BackupRetentionPeriod],
        "Automated backups are not enabled for {}.",
        instance.name
    );
    let (mut backup, key) = (AutomatedBackup::of(&home, &instance, Status::Replicating), given(input.kms_key_id));
    admit!(
        tx,
        rules::REPLICA,
        instance.db.key.is_none() || key.is_some(),
        code::INVALID_PARAMETER_VALUE,
        [KmsKeyId, SourceDBInstanceArn],
        "Encrypted instances require a valid KMS key in the destination region."
    );
    backup.source.db.key = key.map(|key| usable_key(tx, &key)).transpose()?;
    backup.source.db.backup_days = input.backup_retention_period.unwrap_or(7);
    let arn = names::arn(tx, &backup.id);
    ensure!(
        !instance.backup_replicas.contains(&arn),
        DbInstance::INVALID_STATE,
        [SourceDBInstanceArn],
        "The automated backups of {} are already replicated to this region.",
        instance.name
    );
    backup.place.update(tx, |instance: &mut DbInstance| instance.backup_replicas.push(arn));
    let tags = TAGS.requested(tx, &input.tags)?;
    Ok(api::StartDBInstanceAutomatedBackupsReplicationOutput {
        db_instance_automated_backup: Some(tx.create(backup, tags).describe(tx)),
    })
}

pub fn stop_db_instance_automated_backups_replication(
    tx: &mut Tx,
    input: api::StopDBInstanceAutomatedBackupsReplicationInput,
) -> Result<api::StopDBInstanceAutomatedBackupsReplicationOutput> {
    let (_, instance) = names::anywhere::<DbInstance>(tx, &input.source_db_instance_arn)?;
    let id = AutomatedBackup::id_for(instance.db.stored_id());
    let arn = names::arn(tx, &id);
    ensure!(
        instance.backup_replicas.contains(&arn),
        DbInstance::INVALID_STATE,
        [SourceDBInstanceArn],
        "DB Instance {} is not replicating to the current region.",
        instance.name
    );
    let backup = tx.update::<AutomatedBackup>(id, |backup| backup.status = Status::Retained)?;
    backup.place.update(tx, |instance: &mut DbInstance| instance.backup_replicas.retain(|other| *other != arn));
    Ok(api::StopDBInstanceAutomatedBackupsReplicationOutput { db_instance_automated_backup: Some(backup.describe(tx)) })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn replicated_backups_are_restored_in_the_other_region_and_retained_when_stopped() {
        let east = Aws::start();
        let west = east.in_region("us-west-2");
        let source = json!({"SourceDBInstanceArn": east.ok("CreateDBInstance", instance(json!({})))["DBInstance"]["DBInstanceArn"]});
        east.refused("StartDBInstanceAutomatedBackupsReplication", source.clone(), "InvalidParameterValue");
        let started = west.ok("StartDBInstanceAutomatedBackupsReplication", source.clone());
        let arn = &started["DBInstanceAutomatedBackup"]["DBInstanceAutomatedBackupsArn"];
        let backup = json!({"DBInstanceAutomatedBackupsArn": arn});
        assert_eq!(east.db_instance("app")["DBInstanceAutomatedBackupsReplications"], json!([backup]));
        west.refused("DeleteDBInstanceAutomatedBackup", backup.clone(), "InvalidDBInstanceAutomatedBackupState");

        let restore = json!({"TargetDBInstanceIdentifier": "copy", "UseLatestRestorableTime": true});
        west.ok("RestoreDBInstanceToPointInTime", with(restore, json!({"SourceDBInstanceAutomatedBackupsArn": arn})));
        assert_eq!(west.db_instance("copy")["MasterUsername"], "app");
        let stopped = west.ok("StopDBInstanceAutomatedBackupsReplication", source);
        assert_eq!(stopped["DBInstanceAutomatedBackup"]["Status"], "retained");
        west.ok("DeleteDBInstanceAutomatedBackup", backup.clone());
        west.refused("DescribeDBInstanceAutomatedBackups", backup, "DBInstanceAutomatedBackupNotFound");
    }
}
