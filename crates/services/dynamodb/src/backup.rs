//! Backups and point-in-time recovery. They keep a table's definition, and none of its items.

use mocklord_core::prelude::*;

use super::api::{self, BackupStatus, PointInTimeRecoveryStatus};
use super::table::Table;
use super::{code, rules};

#[derive(Debug, Clone, Copy)]
pub struct Recovery {
    since: Timestamp,
    pub days: i32,
}

#[derive(Debug, Clone)]
pub struct Backup {
    id: Id<Self>,
    name: String,
    created: Timestamp,
    table: Arc<Table>,
}

impl Resource for Backup {
    const KIND: &Kind = &Kind::new("dynamodb:backup", code::BACKUP_NOT_FOUND_EXCEPTION, "Backup not found: {}")
        .arn("dynamodb:{region}:{account}:table/{id}")
        .terraform(&[])
        .holds_data()
        .takes_seconds(5);

    type Description = api::BackupDescription;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::BackupDescription {
        let definition = &self.table.definition;
        api::BackupDescription {
            backup_details: Some(api::BackupDetails {
                backup_arn: cx.arn(&self.id),
                backup_name: Some(self.name.clone()),
                backup_creation_date_time: Some(self.created),
                backup_size_bytes: Some(0),
                backup_status: cx.state_of(&self.id, BackupStatus::Available),
                backup_type: Some(api::BackupType::User),
                backup_expiry_date_time: None,
            }),
            source_table_details: Some(api::SourceTableDetails {
                table_name: self.table.name.shown(),
                table_arn: cx.arn(&self.table.name),
                table_id: Some(self.table.uuid.clone()),
                table_creation_date_time: Some(self.table.created),
                key_schema: definition.key.clone(),
                billing_mode: Some(definition.billing.clone()),
                provisioned_throughput: definition.provisioned.clone(),
                on_demand_throughput: definition.on_demand.clone(),
                ..Default::default()
            }),
            source_table_feature_details: None,
        }
    }
}

/// The ID of a backup, an export or an import.
pub fn new_part_id<T: Resource>(tx: &mut Tx, table: &Table) -> Result<Id<T>> {
    let (kind, millis) = (T::KIND.type_name(), tx.now().millis());
    let serial = tx.generate(kind, |entropy| format!("{millis:014}-{}", entropy.hex(8)))?;
    Ok(Id::new(format!("{}/{kind}/{serial}", table.name)))
}

/// These actions have a code of their own for a table that is not there.
pub fn source(cx: &Snapshot, reference: &str) -> Result<Arc<Table>> {
    Table::named(cx, reference).map_err(|error| error.with_code(code::TABLE_NOT_FOUND_EXCEPTION))
}

pub fn admit_recoverable(cx: &Snapshot, table: &Table) -> Result<()> {
    admit!(
        cx,
        rules::TABLE_STATE,
        table.recovery.is_some(),
        code::POINT_IN_TIME_RECOVERY_UNAVAILABLE_EXCEPTION,
        [table.name.conflict()],
        "Point in time recovery is not enabled for table '{}'",
        table.name
    );
    Ok(())
}

pub fn create_backup(tx: &mut Tx, input: api::CreateBackupInput) -> Result<api::CreateBackupOutput> {
    let table = source(tx, &input.table_name)?;
    let backup = Backup { id: new_part_id(tx, &table)?, name: input.backup_name, created: tx.now(), table };
    let backup = tx.put(backup);
    Ok(api::CreateBackupOutput { backup_details: tx.shown_as(&*backup, BackupStatus::Creating).backup_details })
}

pub fn describe_backup(cx: &Snapshot, input: api::DescribeBackupInput) -> Result<api::DescribeBackupOutput> {
    Ok(api::DescribeBackupOutput { backup_description: Some(cx.by_arn::<Backup>(&input.backup_arn)?.describe(cx)) })
}

pub fn delete_backup(tx: &mut Tx, input: api::DeleteBackupInput) -> Result<api::DeleteBackupOutput> {
    let backup = tx.by_arn::<Backup>(&input.backup_arn)?;
    tx.delete::<Backup>(&backup.id)?;
    Ok(api::DeleteBackupOutput { backup_description: Some(tx.shown_as(&*backup, BackupStatus::Deleted)) })
}

pub fn list_backups(cx: &Snapshot, input: api::ListBackupsInput) -> Result<api::ListBackupsOutput> {
    let table = input.table_name.as_ref().map(|name| cx.id_or_arn(Table::KIND, name));
    let wants_users =
        matches!(input.backup_type, None | Some(api::BackupTypeFilter::User | api::BackupTypeFilter::All));
    let is_wanted = |backup: &Arc<Backup>| {
        wants_users
            && table.is_none_or(|name| name == backup.table.name.as_str())
            && input.time_range_lower_bound.is_none_or(|time| backup.created >= time)
            && input.time_range_upper_bound.is_none_or(|time| backup.created < time)
    };
    let summary = |backup: Arc<Backup>| api::BackupSummary {
        backup_arn: cx.arn(&backup.id),
        backup_name: Some(backup.name.clone()),
        backup_creation_date_time: Some(backup.created),
        backup_size_bytes: Some(0),
        backup_status: cx.state_of(&backup.id, BackupStatus::Available),
        backup_type: Some(api::BackupType::User),
        backup_expiry_date_time: None,
        table_name: backup.table.name.shown(),
        table_arn: cx.arn(&backup.table.name),
        table_id: Some(backup.table.uuid.clone()),
    };
    let start = input.exclusive_start_backup_arn.as_ref().map(|arn| cx.id_or_arn(Backup::KIND, arn));
    let mut backups = cx.all_after::<Backup>(start).filter(is_wanted);
    let size = input.limit.unwrap_or(100).unsigned_abs() as usize;
    let backup_summaries: Vec<_> = backups.by_ref().take(size).map(summary).collect();
    let last_evaluated_backup_arn =
        backups.next().and(backup_summaries.last()).and_then(|last| last.backup_arn.clone());
    Ok(api::ListBackupsOutput { backup_summaries, last_evaluated_backup_arn })
}

fn continuous_backups(cx: &Snapshot, table: &Table) -> Option<api::ContinuousBackupsDescription> {
    let status =
        if table.recovery.is_some() { PointInTimeRecoveryStatus::Enabled } else { PointInTimeRecoveryStatus::Disabled };
    Some(api::ContinuousBackupsDescription {
        continuous_backups_status: Some(api::ContinuousBackupsStatus::Enabled),
        point_in_time_recovery_description: Some(api::PointInTimeRecoveryDescription {
            point_in_time_recovery_status: Some(status),
            recovery_period_in_days: table.recovery.map(|recovery| recovery.days),
            earliest_restorable_date_time: table.recovery.map(|recovery| recovery.since),
            latest_restorable_date_time: table.recovery.map(|_| cx.now()),
        }),
    })
}

pub fn update_continuous_backups(
    tx: &mut Tx,
    input: api::UpdateContinuousBackupsInput,
) -> Result<api::UpdateContinuousBackupsOutput> {
    let mut table = Arc::unwrap_or_clone(source(tx, &input.table_name)?);
    let wanted = input.point_in_time_recovery_specification;
    let since = table.recovery.map_or(tx.now(), |recovery| recovery.since);
    let days = wanted.recovery_period_in_days.unwrap_or(35);
    table.recovery = wanted.point_in_time_recovery_enabled.then_some(Recovery { since, days });
    let table = tx.put(table);
    Ok(api::UpdateContinuousBackupsOutput { continuous_backups_description: continuous_backups(tx, &table) })
}

pub fn describe_continuous_backups(
    cx: &Snapshot,
    input: api::DescribeContinuousBackupsInput,
) -> Result<api::DescribeContinuousBackupsOutput> {
    let table = source(cx, &input.table_name)?;
    Ok(api::DescribeContinuousBackupsOutput { continuous_backups_description: continuous_backups(cx, &table) })
}

/// Creates a table like `$source`, with the overrides that both ways of restoring have.
macro_rules! restore {
    ($tx:ident, $input:ident, $source:expr, $summary:expr) => {{
        let mut definition = $source.definition.clone();
        set(&mut definition.global_indexes, Some($input.global_secondary_index_override).filter(|it| !it.is_empty()));
        set(&mut definition.local_indexes, Some($input.local_secondary_index_override).filter(|it| !it.is_empty()));
        set_some(&mut definition.provisioned, $input.provisioned_throughput_override);
        set_some(&mut definition.on_demand, $input.on_demand_throughput_override);
        definition.switch_billing($input.billing_mode_override.unwrap_or(definition.billing.clone()));
        definition.forget_unused_attributes();
        let mut table = Table::new($tx, &$input.target_table_name, definition, code::TABLE_ALREADY_EXISTS_EXCEPTION)?;
        table.key = $source.key.clone();
        table.set_encryption($tx, $input.sse_specification_override)?;
        table.restored = Some(api::RestoreSummary { restore_in_progress: Some(false), ..$summary });
        let table = $tx.put(table);
        Some($tx.shown_as(&*table, api::TableStatus::Creating))
    }};
}

pub fn restore_table_from_backup(
    tx: &mut Tx,
    input: api::RestoreTableFromBackupInput,
) -> Result<api::RestoreTableFromBackupOutput> {
    let backup = tx.by_arn::<Backup>(&input.backup_arn)?;
    let summary = api::RestoreSummary {
        source_backup_arn: tx.arn(&backup.id),
        source_table_arn: tx.arn(&backup.table.name),
        restore_date_time: Some(backup.created),
        ..Default::default()
    };
    Ok(api::RestoreTableFromBackupOutput { table_description: restore!(tx, input, backup.table, summary) })
}

pub fn restore_table_to_point_in_time(
    tx: &mut Tx,
    input: api::RestoreTableToPointInTimeInput,
) -> Result<api::RestoreTableToPointInTimeOutput> {
    let reference = input.source_table_arn.or(input.source_table_name).unwrap_or_default();
    let home = mocklord_core::arn::Arn::parse(&reference).and_then(|arn| arn.scope());
    let home = tx.at(home.unwrap_or_else(|| tx.scope().clone()));
    let table = source(&home, &reference)?;
    admit_recoverable(tx, &table)?;
    admit!(
        tx,
        rules::TABLE,
        input.restore_date_time.is_some() != (input.use_latest_restorable_time == Some(true)),
        code::VALIDATION_EXCEPTION,
        [RestoreDateTime, UseLatestRestorableTime],
        "Invalid Request: Exactly one of RestoreDateTime and UseLatestRestorableTime must be specified"
    );
    let summary = api::RestoreSummary {
        source_table_arn: home.arn(&table.name),
        restore_date_time: input.restore_date_time.or(Some(tx.now())),
        ..Default::default()
    };
    Ok(api::RestoreTableToPointInTimeOutput { table_description: restore!(tx, input, table, summary) })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_backup_outlives_its_table_and_brings_it_back() {
        let (aws, _) = with_orders();
        let made = aws.ok("CreateBackup", json!({"TableName": "orders", "BackupName": "nightly"}));
        let backup = json!({"BackupArn": made["BackupDetails"]["BackupArn"]});
        let restore = with(backup.clone(), json!({"TargetTableName": "orders"}));
        aws.refused("RestoreTableFromBackup", restore.clone(), "TableAlreadyExistsException");
        aws.ok("DeleteTable", json!({"TableName": "orders"}));
        assert_eq!(
            aws.ok("RestoreTableFromBackup", restore)["TableDescription"]["KeySchema"][0]["AttributeName"],
            "id"
        );
        assert_eq!(
            each(&aws.ok("ListBackups", json!({"TableName": "orders"}))["BackupSummaries"], "BackupName"),
            ["nightly"]
        );
        aws.ok("DescribeBackup", backup.clone());
        aws.ok("DeleteBackup", backup.clone());
        aws.refused("DescribeBackup", backup, "BackupNotFoundException");
    }

    #[test]
    fn a_point_in_time_needs_recovery() {
        let (aws, _) = with_orders();
        let restore = json!({"SourceTableName": "orders", "TargetTableName": "copy", "UseLatestRestorableTime": true});
        aws.refused("RestoreTableToPointInTime", restore.clone(), "PointInTimeRecoveryUnavailableException");
        let recovery =
            json!({"TableName": "orders", "PointInTimeRecoverySpecification": {"PointInTimeRecoveryEnabled": true}});
        aws.ok("UpdateContinuousBackups", recovery);
        let shown = aws.ok("DescribeContinuousBackups", json!({"TableName": "orders"}));
        assert_eq!(shown["ContinuousBackupsDescription"]["PointInTimeRecoveryDescription"]["RecoveryPeriodInDays"], 35);
        aws.ok("RestoreTableToPointInTime", restore);
    }
}
