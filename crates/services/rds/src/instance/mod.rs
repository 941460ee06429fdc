//! DB instances: those that stand alone, read replicas, and the members of clusters.

/// The settings that every action on an instance has, and the named ones.
macro_rules! instance_settings {
    ($input:ident: $($more:tt)*) => {
        settings!($input:
            allocated_storage, auto_minor_version_upgrade, ca_certificate_identifier, copy_tags_to_snapshot,
            db_instance_class, db_parameter_group_name, db_subnet_group_name, dedicated_log_volume, deletion_protection,
            domain, domain_auth_secret_arn, domain_dns_ips, domain_fqdn, domain_iam_role_name, domain_ou,
            enable_iam_database_authentication, iops, multi_az, network_type, option_group_name, processor_features,
            publicly_accessible, storage_throughput, storage_type, vpc_security_group_ids, $($more)*
        )
    };
}

mod create;
mod describe;
mod lifecycle;
mod member;
mod placement;
mod replica;

pub use create::*;
pub use describe::describe_db_instances;
pub use lifecycle::*;
pub use replica::*;

use self::placement::Placement;
use super::cluster::DbCluster;
use super::database::{DbReference, Settings, State};
use super::prelude::*;
use super::snapshot::DbSnapshot;

#[derive(Debug, Clone)]
pub struct DbInstance {
    pub name: Id<Self>,
    /// For a member of a cluster, only what the cluster does not decide. See [`DbInstance::effective`].
    pub db: Database,
    pub placement: Placement,
    pub cluster: Option<Id<DbCluster>>,
    pub promotion_tier: Option<i32>,
    /// The instance that this one replicates.
    pub source: Option<DbReference>,
    pub replicas: Vec<DbReference>,
    pub replica_mode: Option<api::ReplicaMode>,
    /// The ARNs of its automated backups in other regions.
    pub backup_replicas: Vec<String>,
    /// Whether its parameter group has changes that only a reboot applies.
    pub awaits_reboot: bool,
}

impl Resource for DbInstance {
    const KIND: &Kind = &Kind::new("rds:db", code::DB_INSTANCE_NOT_FOUND, "DBInstance {} not found.")
        .arn("rds:{region}:{account}:db:{id}")
        .terraform(&[
            "aws_db_instance",
            "aws_db_instance_role_association",
            "aws_rds_cluster_instance",
            "aws_rds_instance_state",
        ])
        .holds_data()
        .unprotected_by(crate::assume::unprotect_instance)
        .ordered_by_arrival(crate::assume::forget_zone_in_cluster)
        .takes_seconds(300)
        .ignoring_case();

    type Description = api::DBInstance;

    fn id(&self) -> &Id<Self> {
        &self.name
    }

    fn describe(&self, cx: &Snapshot) -> api::DBInstance {
        describe::instance(cx, self)
    }

    fn links(&self, links: &mut Links) {
        self.db.links::<Self>(links);
        self.cluster.iter().for_each(|cluster| links.holds(cluster));
        self.placement.links(links);
    }

    fn jobs(&self, cx: &Snapshot) -> Vec<Job> {
        self.db.jobs(cx)
    }

    fn ownership(&self) -> Ownership {
        if self.is_part_of_cluster() { Ownership::Provided } else { Ownership::Owned }
    }

    fn due(&self, now: Timestamp) -> Option<Timestamp> {
        self.db.next_maintenance(now)
    }

    fn come_due(&self, tx: &mut Tx) -> Result<()> {
        let db_instance_identifier = self.name.to_string();
        modify_db_instance(
            tx,
            api::ModifyDBInstanceInput { db_instance_identifier, apply_immediately: Some(true), ..Default::default() },
        )?;
        Ok(())
    }

    fn add_to_network(&self, cx: &Snapshot, network: &mut view::Network) {
        let db = self.effective(cx);
        let cluster = self.cluster.as_ref().and_then(|id| cx.find::<DbCluster>(id));
        let is_dual_stack = cluster.as_ref().map_or(&db.network, |cluster| &cluster.db.network).is_dual_stack;
        for interface in self.placement.interfaces().filter(|_| db.network.is_public) {
            network.add_public_address(interface, view::PublicAddress { private: None, public: None });
        }
        network.hosts.push(view::Host {
            accepts: db.port.try_into().map(view::Traffic::tcp).into_iter().collect(),
            is_running: db.state != State::Stopped,
            is_internal: !db.network.is_public,
            ipv6: view::Ipv6::of_service(is_dual_stack),
            ..view::Host::new(view::Component::new(cx, &self.name), view::Role::Database, self.placement.interfaces())
        });
    }
}

impl Db for DbInstance {
    const IS_CLUSTER: bool = false;
    const NOUN: &str = "Instance";
    const EXISTS: Code = code::DB_INSTANCE_ALREADY_EXISTS;
    const INVALID_STATE: Code = code::INVALID_DB_INSTANCE_STATE;
    const BY_RESOURCE_ID: &Alias<Self> = &Alias::new("dbi-resource-id");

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

impl DbInstance {
    fn new(cx: &Snapshot, name: &str, db: Database) -> Result<Self> {
        Ok(Self {
            name: Database::free_name(cx, name)?,
            db,
            placement: Placement::default(),
            cluster: None,
            promotion_tier: None,
            source: None,
            replicas: Vec::new(),
            replica_mode: None,
            backup_replicas: Vec::new(),
            awaits_reboot: false,
        })
    }

    /// Applies the settings to a new instance, and stores it.
    fn launch(mut self, tx: &mut Tx, settings: &Settings, tags: &[api::Tag]) -> Result<Arc<Self>> {
        let message = "The request would result in the user exceeding the allowed number of DB instances.";
        tx.admit_quota(quota::INSTANCES, tx.count::<Self>() + 1, code::INSTANCE_QUOTA_EXCEEDED, message)?;
        self.db.apply::<Self>(tx, settings)?;
        let instance = self.save(tx, settings)?;
        TAGS.tag(tx, &instance.name, tags)?;
        if instance.cluster.is_none() {
            DbSnapshot::take_automated(tx, &*instance);
        }
        Ok(instance)
    }

    /// Launches a replica of `source` with this one's data, settings and tags, and changes it as a modification would.
    pub fn duplicate(&self, tx: &mut Tx, name: &str, source: DbReference, changes: &Settings) -> Result<Arc<Self>> {
        let tags = tags::shown(tx, &self.name);
        let copy =
            Self::new(tx, name, self.db.duplicate(tx))?.launch_replica(tx, source, &Settings::default(), &tags)?;
        let mut copy = Arc::unwrap_or_clone(copy);
        copy.db.apply::<Self>(tx, changes)?;
        copy.save(tx, changes)
    }

    /// Stores an instance whose database has taken the settings.
    fn save(mut self, tx: &mut Tx, settings: &Settings) -> Result<Arc<Self>> {
        if let Some(tier) = settings.promotion_tier {
            admit!(
                tx,
                rules::CLUSTER,
                self.cluster.is_some(),
                code::INVALID_PARAMETER_COMBINATION,
                [PromotionTier],
                "You cannot set the promotion tier for a DB instance that is not part of an DB Cluster."
            );
            admit!(
                tx,
                rules::SETTINGS,
                (0..=15).contains(&tier),
                code::INVALID_PARAMETER_VALUE,
                [PromotionTier],
                "Invalid promotion tier {tier}. It must be between 0 and 15."
            );
        }
        set_some(&mut self.promotion_tier, settings.promotion_tier);
        set_some(&mut self.replica_mode, settings.replica_mode.clone());
        let turn = self.cluster.as_ref().map_or(0, |cluster| tx.count_linked::<Self, _>(cluster));
        self.placement.update_hosts(tx, &self.db, settings.availability_zone.as_deref(), turn)?;
        Database::save(tx, self, settings)
    }

    /// Deletes an instance, whatever protects it. Its replicas carry on by themselves.
    pub fn remove(&self, tx: &mut Tx, retains_backups: bool) -> Result<()> {
        self.stop_replicating(tx);
        self.replicas.iter().for_each(|replica| replica.update(tx, |replica: &mut Self| replica.source = None));
        Database::remove(tx, &self.name, retains_backups)?;
        self.placement.remove_hosts(tx)?;
        self.cluster.iter().try_for_each(|cluster| DbCluster::elect_writer(tx, cluster))
    }

    /// Begins a transition, and shows it as the reply to a change does.
    fn shown_after_change(&self, tx: &mut Tx, status: &str) -> Option<api::DBInstance> {
        self.db.master.begin_secret(tx, &self.name, status != "creating", None);
        Some(tx.shown_as(self, status))
    }
}
