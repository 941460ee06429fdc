//! Makes and removes the green side of a deployment.

use super::{LOWER_CASE, Pair};
use crate::cluster::DbCluster;
use crate::database::{DbReference, Settings};
use crate::instance::DbInstance;
use crate::parameter_group::ParameterGroup;
use crate::prelude::*;

#[derive(Debug, Clone)]
pub(super) struct Sides {
    pub cluster: Option<Pair<DbCluster>>,
    /// The cluster's members, or else the source and then its replicas in the region.
    pub instances: Vec<Pair<DbInstance>>,
}

impl Sides {
    pub fn of_instance(tx: &mut Tx, input: api::CreateBlueGreenDeploymentInput) -> Result<Self> {
        let blue = tx.get::<DbInstance>(tx.id_or_arn(DbInstance::KIND, &input.source))?;
        admit_instance(tx, &blue)?;
        let settings = Settings {
            engine: blue.db.engine.upgraded(tx, input.target_engine_version, Some(true))?,
            db_parameter_group_name: given(input.target_db_parameter_group_name),
            db_instance_class: given(input.target_db_instance_class),
            storage_type: given(input.target_storage_type),
            allocated_storage: input.target_allocated_storage,
            iops: input.target_iops,
            storage_throughput: input.target_storage_throughput,
            ..Settings::default()
        };
        let local = blue.replicas.iter().filter(|replica| replica.scope == *tx.scope());
        let replicas: Vec<Arc<DbInstance>> = local.filter_map(|replica| replica.find(tx)).collect();
        let primary = copy_instance(tx, &blue, DbReference::of(tx, &*blue), &settings)?;
        let source = DbReference::of(tx, &*tx.get::<DbInstance>(&primary.green)?);
        let mut instances = vec![primary];
        for replica in replicas {
            instances.push(copy_instance(tx, &replica, source.clone(), &settings)?);
        }
        Ok(Self { cluster: None, instances })
    }

    pub fn of_cluster(tx: &mut Tx, input: api::CreateBlueGreenDeploymentInput) -> Result<Self> {
        let blue = tx.get::<DbCluster>(tx.id_or_arn(DbCluster::KIND, &input.source))?;
        admit_cluster(tx, &blue)?;
        let settings = Settings {
            engine: blue.db.engine.upgraded(tx, input.target_engine_version, Some(true))?,
            db_parameter_group_name: given(input.target_db_cluster_parameter_group_name),
            ..Settings::default()
        };
        let name = green_name(tx, &blue.name)?;
        let green = blue.duplicate(tx, &name, &settings)?;
        let (class, group) = (given(input.target_db_instance_class), given(input.target_db_parameter_group_name));
        let mut members = blue.members(tx);
        // The first to join becomes the writer.
        members.sort_by_key(|member| !blue.is_writer(member));
        let mut instances = Vec::new();
        for member in members {
            let own_group = member.db.parameter_group.clone();
            let own_group = own_group.filter(|name| !ParameterGroup::<DbInstance>::is_default(name));
            let settings = Settings {
                db_instance_class: class.clone().or(member.db.class.clone()),
                db_parameter_group_name: group.clone().or(own_group),
                promotion_tier: member.promotion_tier,
                ..Settings::default()
            };
            let (name, tags) = (green_name(tx, &member.name)?, tags::shown(tx, &member.name));
            let copy = DbInstance::join(tx, &name, &green, &settings, &tags)?;
            instances.push(Pair { blue: member.name.clone(), green: copy.name.clone() });
        }
        Ok(Self { cluster: Some(Pair { blue: blue.name.clone(), green: green.name.clone() }), instances })
    }

    /// Deletes what is left of the green side.
    pub fn remove_green(&self, tx: &mut Tx) -> Result<()> {
        for pair in &self.instances {
            if let Some(green) = tx.find::<DbInstance>(&pair.green) {
                green.remove(tx, false)?;
            }
        }
        match self.cluster.as_ref().and_then(|pair| tx.find::<DbCluster>(&pair.green)) {
            Some(green) => Database::remove(tx, &green.name, false),
            None => Ok(()),
        }
    }
}

fn green_name<T>(tx: &mut Tx, blue: &Id<T>) -> Result<String> {
    let letters: String = tx.generate("green", |entropy| entropy.text(LOWER_CASE, 6))?;
    Ok(names::suffixed(blue, &format!("green-{letters}")))
}

fn copy_instance(tx: &mut Tx, blue: &DbInstance, source: DbReference, changes: &Settings) -> Result<Pair<DbInstance>> {
    let name = green_name(tx, &blue.name)?;
    let green = blue.duplicate(tx, &name, source, changes)?;
    Ok(Pair { blue: blue.name.clone(), green: green.name.clone() })
}

fn admit_instance(cx: &Snapshot, blue: &DbInstance) -> Result<()> {
    let (code, name, engine) = (code::SOURCE_DATABASE_NOT_SUPPORTED_FAULT, &blue.name, &blue.db.engine);
    Database::ensure_available(cx, blue)?;
    ensure!(blue.cluster.is_none(), code, [Source], "{name} is a member of a DB cluster.");
    let is_supported = !matches!(engine.kind(), Some(EngineKind::Oracle | EngineKind::SqlServer | EngineKind::Db2));
    admit!(
        cx,
        rules::REPLICA,
        is_supported,
        code,
        [Source, Engine],
        "Blue/green deployments do not support the engine {}.",
        engine.name
    );
    admit!(
        cx,
        rules::REPLICA,
        blue.db.backup_days > 0,
        code,
        [Source, BackupRetentionPeriod],
        "Blue/green deployments require automated backups, which {name} does not have."
    );
    Ok(())
}

fn admit_cluster(cx: &Snapshot, blue: &DbCluster) -> Result<()> {
    let (code, name) = (code::SOURCE_CLUSTER_NOT_SUPPORTED_FAULT, &blue.name);
    Database::ensure_available(cx, blue)?;
    ensure!(
        blue.db.engine.is_aurora(),
        code,
        [Source, Engine],
        "Blue/green deployments do not support Multi-AZ DB clusters."
    );
    let log =
        if blue.db.engine.dialect() == Some(EngineKind::Mysql) { "binary logging" } else { "logical replication" };
    admit!(
        cx,
        rules::REPLICA,
        blue.db.parameter_group.as_ref().is_some_and(|group| !ParameterGroup::<DbCluster>::is_default(group)),
        code,
        [Source, DBClusterParameterGroupName],
        "Blue/green deployments require a DB cluster with {log} enabled. Associate {name} with a custom DB cluster parameter group that enables it."
    );
    Ok(())
}
