//! DB clusters: Aurora's, and the Multi-AZ clusters of MySQL and PostgreSQL.

/// The settings that every action on a cluster has, and the named ones.
macro_rules! cluster_settings {
    ($input:ident: $($more:tt)*) => {
        settings!($input:
            backtrack_window, backup_retention_period, copy_tags_to_snapshot,
            db_instance_class = db_cluster_instance_class, db_parameter_group_name = db_cluster_parameter_group_name,
            db_subnet_group_name, deletion_protection, domain, domain_iam_role_name, enable_iam_database_authentication,
            enable_performance_insights, engine_lifecycle_support, iops, monitoring_interval, monitoring_role_arn,
            network_type, performance_insights_kms_key_id, performance_insights_retention_period, port,
            preferred_backup_window, scaling_configuration, serverless_v2_scaling_configuration, storage_type,
            vpc_security_group_ids, $($more)*
        )
    };
}

mod aurora;
mod create;
mod describe;
mod lifecycle;

pub use create::*;
pub use describe::describe_db_clusters;
pub use lifecycle::*;

use self::aurora::Aurora;
use super::database::{Settings, State};
use super::global_cluster::GlobalCluster;
use super::instance::DbInstance;
use super::prelude::*;

#[derive(Debug, Clone)]
pub struct DbCluster {
    pub name: Id<Self>,
    pub db: Database,
    pub aurora: Aurora,
    pub zones: Vec<String>,
    pub global: Option<Id<GlobalCluster>>,
    /// The ARN of what it replicates.
    pub source: Option<String>,
    /// The writer's resource ID.
    writer: Option<String>,
}

impl Resource for DbCluster {
    const KIND: &Kind = &Kind::known(known::DB_CLUSTER, code::DB_CLUSTER_NOT_FOUND_FAULT, "DBCluster {} not found.")
        .terraform(&["aws_rds_cluster", "aws_rds_cluster_activity_stream", "aws_rds_cluster_role_association"])
        .holds_data()
        .unprotected_by(crate::assume::unprotect_cluster)
        .ordered_by_arrival(crate::assume::forget_writer)
        .takes_seconds(60)
        .in_use(
            Self::INVALID_STATE,
            "Cluster cannot be deleted, it still contains DB instances in non-deleting state.",
        );

    type Description = api::DBCluster;

    fn id(&self) -> &Id<Self> {
        &self.name
    }

    fn describe(&self, cx: &Snapshot) -> api::DBCluster {
        describe::cluster(cx, self)
    }

    fn links(&self, links: &mut Links) {
        self.db.links::<Self>(links);
        self.global.iter().for_each(|global| links.mentions(global));
    }

    fn jobs(&self, cx: &Snapshot) -> Vec<Job> {
        self.db.jobs(cx)
    }

    fn due(&self, now: Timestamp) -> Option<Timestamp> {
        self.db.next_maintenance(now)
    }

    fn come_due(&self, tx: &mut Tx) -> Result<()> {
        let db_cluster_identifier = self.name.to_string();
        modify_db_cluster(
            tx,
            api::ModifyDBClusterInput { db_cluster_identifier, apply_immediately: Some(true), ..Default::default() },
        )?;
        Ok(())
    }

    fn add_to_network(&self, cx: &Snapshot, network: &mut view::Network) {
        let members = self.members(cx).iter().map(|member| (&member.name).into()).collect();
        network.collections.push(view::Collection { component: view::Component::new(cx, &self.name), members });
    }
}

impl Db for DbCluster {
    const IS_CLUSTER: bool = true;
    const NOUN: &str = "Cluster";
    const EXISTS: Code = code::DB_CLUSTER_ALREADY_EXISTS_FAULT;
    const INVALID_STATE: Code = code::INVALID_DB_CLUSTER_STATE_FAULT;
    const BY_RESOURCE_ID: &Alias<Self> = &Alias::new("db-cluster-resource-id");

    fn db(&self) -> &Database {
        &self.db
    }

    fn db_mut(&mut self) -> &mut Database {
        &mut self.db
    }

    fn id_mut(&mut self) -> &mut Id<Self> {
        &mut self.name
    }
}

impl DbCluster {
    pub fn members(&self, cx: &Snapshot) -> Vec<Arc<DbInstance>> {
        cx.linked(&self.name).collect()
    }

    pub fn is_writer(&self, member: &DbInstance) -> bool {
        self.writer.is_some() && self.writer == member.db.resource_id
    }

    /// Elects a writer, if the cluster has members and none of them is the writer.
    pub fn elect_writer(tx: &mut Tx, id: &Id<Self>) -> Result<()> {
        let cluster = tx.edit::<Self>(id)?;
        if !cluster.members(tx).iter().any(|member| cluster.is_writer(member)) {
            tx.put(Self { writer: cluster.next_writer(tx), ..cluster });
        }
        Ok(())
    }

    /// The reader with the lowest promotion tier.
    fn next_writer(&self, cx: &Snapshot) -> Option<String> {
        let readers = self.members(cx).into_iter().filter(|member| !self.is_writer(member));
        readers.min_by_key(|member| member.promotion_tier).and_then(|member| member.db.resource_id.clone())
    }

    /// Refuses an instance that a request wants to add.
    pub fn admit_member(&self, cx: &Snapshot, engine: &str, version: Option<&str>, settings: &Settings) -> Result<()> {
        let (own, name) = (&self.db.engine, &self.name);
        ensure!(
            self.db.state == State::Available,
            Self::INVALID_STATE,
            [DBClusterIdentifier],
            "DbCluster {name} is in stopped state"
        );
        ensure!(
            engine.eq_ignore_ascii_case(&own.name),
            code::INVALID_PARAMETER_COMBINATION,
            [Engine, DBClusterIdentifier],
            "The engine name requested for your DB instance ({engine}) doesn't match the engine name of your DB cluster ({}).",
            own.name
        );
        if let Some(version) = version {
            admit!(
                cx,
                rules::CLUSTER,
                own.is_version(version),
                code::INVALID_PARAMETER_COMBINATION,
                [EngineVersion, DBClusterIdentifier],
                "The engine version that you requested for your DB instance ({version}) does not match the engine version of your DB cluster ({}).",
                own.version
            );
        }
        admit!(
            cx,
            rules::CLUSTER,
            own.is_aurora() && self.aurora.takes_instances(),
            code::INVALID_PARAMETER_VALUE,
            [DBClusterIdentifier, Engine, EngineMode],
            "Instances cannot be added to the DB cluster {name}."
        );
        admit!(
            cx,
            rules::CLUSTER,
            settings.storage_encrypted != Some(true) || self.db.key.is_some(),
            code::INVALID_PARAMETER_COMBINATION,
            [StorageEncrypted, DBClusterIdentifier],
            "If you specify storageEncrypted for instance that will be part of cluster it should match cluster setting; requested: true, cluster: false"
        );
        let subnets = self.db.network.group_name();
        let is_same = settings.db_subnet_group_name.as_ref().is_none_or(|group| group.eq_ignore_ascii_case(subnets));
        admit!(
            cx,
            rules::CLUSTER,
            is_same,
            code::INVALID_PARAMETER_COMBINATION,
            [DBSubnetGroupName, DBClusterIdentifier],
            "The DB instance and its DB cluster must use the same DB subnet group, {subnets}."
        );
        cx.admit_quota(
            quota::REPLICAS,
            cx.count_linked::<DbInstance, _>(name),
            code::INSTANCE_QUOTA_EXCEEDED,
            "The DB cluster has the maximum number of readers.",
        )?;
        self.admit_member_class(cx, settings)
    }

    pub fn admit_member_class(&self, cx: &Snapshot, settings: &Settings) -> Result<()> {
        let Some(class) = &settings.db_instance_class else { return Ok(()) };
        admit!(
            cx,
            rules::CLUSTER,
            self.global.is_none() || crate::global_cluster::takes_class(class),
            code::INVALID_PARAMETER_COMBINATION,
            [DBInstanceClass],
            "The requested instance class is not supported by global databases: {class}"
        );
        self.aurora.admit_http_endpoint(cx, class)?;
        let can_scale = class != "db.serverless" || self.aurora.capacity.is_some();
        admit!(
            cx,
            rules::CLUSTER,
            can_scale,
            Self::INVALID_STATE,
            [DBInstanceClass, DBClusterIdentifier, ServerlessV2ScalingConfiguration],
            "Set the Serverless v2 scaling configuration on the parent DB cluster before creating a Serverless v2 DB instance."
        );
        Ok(())
    }

    /// Begins a transition, and shows it as the reply to a change does.
    fn shown_after_change(&self, tx: &mut Tx, status: &str) -> Option<api::DBCluster> {
        self.db.master.begin_secret(tx, &self.name, status != "creating", None);
        Some(tx.shown_as(self, status))
    }
}
