//! What calls did in the first release, for its recordings.

use std::sync::LazyLock;

use mocklord_core::migration::{Migration, Migrations, lacks_mark};
use mocklord_core::store::Values;

use super::cluster::{self, DbCluster};
use super::event_subscription::{self, Subscription};
use super::instance::{self, DbInstance};
use super::parameter_group::{self, HasParameters, ParameterGroup};
use super::prelude::*;
use super::snapshot::DbSnapshot;

pub static MIGRATIONS: Migrations = LazyLock::new(|| {
    let took_backup = |values: &mut Values| lacks_mark(values, "first-backup", false);
    let changed_method = |values: &mut Values| lacks_mark(values, "keeps-method", true);
    vec![
        Migration::new(create_db_cluster, took_backup),
        Migration::new(create_db_instance, |values| lacks_mark(values, "default-gp2", true)),
        Migration::new(create_event_subscription, |values| lacks_mark(values, "spaced-time", true)),
        Migration::new(modify_db_cluster_parameter_group, changed_method),
        Migration::new(modify_db_parameter_group, changed_method),
        Migration::new(restore_db_cluster_from_snapshot, took_backup),
        Migration::new(restore_db_cluster_to_point_in_time, took_backup),
    ]
});

/// The default type of storage was gp3.
fn create_db_instance(tx: &mut Tx, mut input: api::CreateDBInstanceInput) -> Result<api::CreateDBInstanceOutput> {
    let is_tuned = [input.iops, input.storage_throughput].iter().flatten().any(|&it| it != 0);
    if !is_tuned && given(input.db_cluster_identifier.clone()).is_none() {
        input.storage_type = given(input.storage_type).or(Some("gp3".into()));
    }
    instance::create_db_instance(tx, input)
}

/// The time of creation was shown as in ISO 8601.
fn create_event_subscription(
    tx: &mut Tx,
    input: api::CreateEventSubscriptionInput,
) -> Result<api::CreateEventSubscriptionOutput> {
    let (name, now) = (input.subscription_name.clone(), tx.now());
    let output = event_subscription::create_event_subscription(tx, input)?;
    tx.update::<Subscription>(name, |subscription| subscription.created = now.to_string())?;
    Ok(output)
}

/// A change of a parameter's apply method alone took effect, as it does today for a parameter that is not set.
fn unset<T: HasParameters>(tx: &mut Tx, group: &str, changes: &[api::Parameter]) -> Result<()> {
    tx.update::<ParameterGroup<T>>(group, |group| {
        for name in changes.iter().flat_map(|change| &change.parameter_name) {
            group.values.remove(name);
        }
    })?;
    Ok(())
}

fn modify_db_parameter_group(
    tx: &mut Tx,
    input: api::ModifyDBParameterGroupInput,
) -> Result<api::ModifyDBParameterGroupOutput> {
    unset::<DbInstance>(tx, &input.db_parameter_group_name, &input.parameters)?;
    parameter_group::modify_db_parameter_group(tx, input)
}

fn modify_db_cluster_parameter_group(
    tx: &mut Tx,
    input: api::ModifyDBClusterParameterGroupInput,
) -> Result<api::ModifyDBClusterParameterGroupOutput> {
    unset::<DbCluster>(tx, &input.db_cluster_parameter_group_name, &input.parameters)?;
    parameter_group::modify_db_cluster_parameter_group(tx, input)
}

/// Aurora's first backup did not wait for an instance.
fn back_up(tx: &mut Tx, shown: Option<&api::DBCluster>) -> Result<()> {
    let cluster = tx.get::<DbCluster>(shown.and_then(|it| it.db_cluster_identifier.as_deref()).unwrap_or_default())?;
    if cluster.db.engine.is_aurora() {
        DbSnapshot::take_automated(tx, &*cluster);
    }
    Ok(())
}

fn create_db_cluster(tx: &mut Tx, input: api::CreateDBClusterInput) -> Result<api::CreateDBClusterOutput> {
    let output = cluster::create_db_cluster(tx, input)?;
    back_up(tx, output.db_cluster.as_ref())?;
    Ok(output)
}

fn restore_db_cluster_from_snapshot(
    tx: &mut Tx,
    input: api::RestoreDBClusterFromSnapshotInput,
) -> Result<api::RestoreDBClusterFromSnapshotOutput> {
    let output = cluster::restore_db_cluster_from_snapshot(tx, input)?;
    back_up(tx, output.db_cluster.as_ref())?;
    Ok(output)
}

fn restore_db_cluster_to_point_in_time(
    tx: &mut Tx,
    input: api::RestoreDBClusterToPointInTimeInput,
) -> Result<api::RestoreDBClusterToPointInTimeOutput> {
    let output = cluster::restore_db_cluster_to_point_in_time(tx, input)?;
    back_up(tx, output.db_cluster.as_ref())?;
    Ok(output)
}
