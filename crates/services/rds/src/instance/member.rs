//! Instances that are members of a cluster.

use super::DbInstance;
use crate::cluster::DbCluster;
use crate::database::Settings;
use crate::prelude::*;
use crate::snapshot::{DbSnapshot, HasSnapshots};

impl DbInstance {
    /// Launches a new member. It starts with its cluster's monitoring, and has a class and groups of its own.
    pub fn join(
        tx: &mut Tx,
        name: &str,
        cluster: &DbCluster,
        settings: &Settings,
        tags: &[api::Tag],
    ) -> Result<Arc<Self>> {
        if let Some(setting) = cluster_setting(settings) {
            admit!(
                tx,
                rules::CLUSTER,
                false,
                code::INVALID_PARAMETER_COMBINATION,
                [About::parameter(setting)],
                "The requested DB Instance will be a member of a DB Cluster. Set {setting} for the DB Cluster."
            );
        }
        let Database { engine, storage, network, monitoring, insights, certificate, .. } = cluster.db.clone();
        let db = Database { storage, network, monitoring, insights, certificate, ..Database::new(tx, engine) };
        let member = Self { cluster: Some(cluster.name.clone()), promotion_tier: Some(1), ..Self::new(tx, name, db)? };
        let member = member.launch(tx, &Settings { manage_master_user_password: None, ..settings.clone() }, tags)?;
        DbCluster::elect_writer(tx, &cluster.name)?;
        if tx.find_by(DbCluster::AUTOMATED, cluster.db.stored_id()).is_none() {
            DbSnapshot::take_automated(tx, cluster);
        }
        Ok(member)
    }

    /// Brings a member in line with its cluster's version and security groups. An instance of a Multi-AZ DB cluster also gets its class.
    pub fn follow(mut self, tx: &mut Tx, cluster: &DbCluster, parameter_group: Option<String>) -> Result<()> {
        let engine = (self.db.engine != cluster.db.engine).then(|| cluster.db.engine.clone());
        let settings = Settings { engine, db_parameter_group_name: parameter_group, ..Settings::default() };
        self.db.apply::<Self>(tx, &settings)?;
        self.db.network.groups.clone_from(&cluster.db.network.groups);
        self.db.class = cluster.db.class.clone().or(self.db.class);
        self.save(tx, &settings)?;
        Ok(())
    }

    /// The instances of a Multi-AZ DB cluster come and go with it.
    pub fn is_part_of_cluster(&self) -> bool {
        self.cluster.is_some() && !self.db.engine.is_aurora()
    }

    /// The database as the instance shows it: for a member, with what its cluster decides.
    pub fn effective(&self, cx: &Snapshot) -> Database {
        let mut own = self.db.clone();
        let Some(cluster) = self.cluster.as_ref().and_then(|id| cx.find::<DbCluster>(id)) else { return own };
        let Database {
            state,
            storage,
            key,
            master,
            name,
            port,
            backup_days,
            windows,
            logs,
            has_iam_authentication,
            ..
        } = cluster.db.clone();
        (own.master.user, own.windows) = (master.user, own.windows.with_backup_of(windows));
        Database { state, storage, key, name, port, backup_days, logs, has_iam_authentication, ..own }
    }
}

/// The first of the settings that only a cluster may be given, as AWS calls it.
pub fn cluster_setting(settings: &Settings) -> Option<&'static str> {
    let named = [
        (
            "master user password",
            settings.master_user_password.is_some() || settings.manage_master_user_password == Some(true),
        ),
        ("master user name", settings.master_username.is_some()),
        ("database name", settings.db_name.is_some()),
        ("vpc security group", settings.vpc_security_group_ids.is_some()),
        ("database endpoint port number", settings.port.is_some()),
        ("backup retention", settings.backup_retention_period.is_some()),
        ("backup window", settings.preferred_backup_window.is_some()),
        ("storage", settings.allocated_storage.is_some() || settings.max_allocated_storage.is_some()),
        (
            "CloudWatch Logs exports",
            settings.enable_cloudwatch_logs_exports.is_some()
                || settings.cloudwatch_logs_export_configuration.is_some(),
        ),
        ("IAM database authentication", settings.enable_iam_database_authentication == Some(true)),
        ("deletion protection", settings.deletion_protection == Some(true)),
        ("the DB engine version", settings.engine.is_some()),
    ];
    named.into_iter().find_map(|(name, is_given)| is_given.then_some(name))
}
