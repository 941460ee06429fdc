//! Aurora global databases: a primary cluster, and secondary ones in other regions.

use super::cluster::DbCluster;
use super::database::{DbReference, Engine, Settings};
use super::prelude::*;

const BY_RESOURCE_ID: Alias<GlobalCluster> = Alias::new("global-cluster-resource-id");

#[derive(Debug, Clone)]
pub struct GlobalCluster {
    name: Id<Self>,
    resource_id: String,
    pub engine: Engine,
    pub is_encrypted: bool,
    is_protected: bool,
    database: Option<String>,
    lifecycle_support: String,
    /// The primary comes first.
    members: Vec<DbReference>,
}

/// Whether the members of a global database can be of this class.
pub fn takes_class(class: &str) -> bool {
    !class.starts_with("db.t")
}

impl Resource for GlobalCluster {
    const KIND: &Kind =
        &Kind::new("rds:global-cluster", code::GLOBAL_CLUSTER_NOT_FOUND_FAULT, "Global cluster '{}' not found")
            .arn("rds::{account}:global-cluster:{id}")
            .terraform(&["aws_rds_global_cluster"])
            .holds_no_data()
            .unprotected_by(crate::assume::unprotect_global_cluster)
            .global()
            .ignoring_case();

    type Description = api::GlobalCluster;

    fn id(&self) -> &Id<Self> {
        &self.name
    }

    fn describe(&self, cx: &Snapshot) -> api::GlobalCluster {
        let member = |(position, place): (usize, &DbReference)| api::GlobalClusterMember {
            db_cluster_arn: place.arn::<DbCluster>(cx),
            readers: if position == 0 { self.secondary_arns(cx) } else { Vec::new() },
            is_writer: Some(position == 0),
            synchronization_status: Some(api::GlobalClusterMemberSynchronizationStatus::Connected),
            ..Default::default()
        };
        api::GlobalCluster {
            global_cluster_identifier: self.name.shown(),
            global_cluster_resource_id: Some(self.resource_id.clone()),
            global_cluster_arn: cx.arn(&self.name),
            status: Some("available".into()),
            engine: Some(self.engine.name.clone()),
            engine_version: Some(self.engine.version.clone()),
            engine_lifecycle_support: Some(self.lifecycle_support.clone()),
            database_name: self.database.clone(),
            storage_encrypted: Some(self.is_encrypted),
            deletion_protection: Some(self.is_protected),
            global_cluster_members: self.members.iter().enumerate().map(member).collect(),
            endpoint: Some(format!("{}.global-{}.global.rds.amazonaws.com", self.name, cx.scope().account)),
            tag_list: tags::shown(cx, &self.name),
            ..Default::default()
        }
    }

    fn links(&self, links: &mut Links) {
        links.alias(&BY_RESOURCE_ID, &self.resource_id);
    }
}

impl GlobalCluster {
    pub fn primary_arn(&self, cx: &Snapshot) -> Option<String> {
        self.members.first()?.arn::<DbCluster>(cx)
    }

    pub fn secondary_arns(&self, cx: &Snapshot) -> Vec<String> {
        self.members.iter().skip(1).filter_map(|member| member.arn::<DbCluster>(cx)).collect()
    }

    /// Adds a cluster of the present region, and stores both.
    pub fn join(mut self, tx: &mut Tx, cluster: &DbCluster) -> Result<Arc<DbCluster>> {
        let (own, other) = (&self.engine, &cluster.db.engine);
        ensure!(
            cluster.global.is_none(),
            DbCluster::INVALID_STATE,
            [SourceDBClusterIdentifier],
            "The DB cluster {} is already a member of a global cluster.",
            cluster.name
        );
        admit!(
            tx,
            rules::CLUSTER,
            own.family() == other.family(),
            code::INVALID_PARAMETER_VALUE,
            [Engine, EngineVersion, GlobalClusterIdentifier],
            "Value for engine and engineVersion should match setting for global cluster {}",
            self.name
        );
        admit!(
            tx,
            rules::CLUSTER,
            self.is_encrypted == cluster.db.key.is_some(),
            code::INVALID_PARAMETER_VALUE,
            [StorageEncrypted, GlobalClusterIdentifier],
            "Value for storageEncrypted should match setting for global cluster {}",
            self.name
        );
        admit!(
            tx,
            rules::CLUSTER,
            cluster.aurora.backtrack_seconds.unwrap_or(0) == 0,
            code::INVALID_PARAMETER_COMBINATION,
            [BacktrackWindow],
            "Backtrack is not supported for global databases."
        );
        let is_alone = self.members.iter().all(|member| member.scope != *tx.scope());
        admit!(
            tx,
            rules::CLUSTER,
            is_alone,
            code::INVALID_PARAMETER_VALUE,
            [GlobalClusterIdentifier],
            "The global cluster {} already has a DB cluster in {}.",
            self.name,
            tx.region()
        );
        self.members.push(DbReference::of(tx, cluster));
        let global = tx.put(self).name.clone();
        tx.update::<DbCluster>(&cluster.name, |cluster| cluster.global = Some(global))
    }

    /// Takes out a cluster of the present region. The primary can only be the last to leave.
    pub fn remove_member(tx: &mut Tx, name: &Id<Self>, cluster: &DbCluster, code: Code) -> Result<()> {
        let (mut global, place) = (tx.edit::<Self>(name)?, DbReference::of(tx, cluster));
        ensure!(
            global.members.len() == 1 || global.members.first() != Some(&place),
            code,
            [DbClusterIdentifier],
            "Can't remove writer cluster when there are other clusters in global cluster {name}"
        );
        global.members.retain(|member| *member != place);
        place.update(tx, |cluster: &mut DbCluster| cluster.global = None);
        tx.put(global);
        Ok(())
    }

    fn promote(tx: &mut Tx, name: &str, target: &str) -> Result<Option<api::GlobalCluster>> {
        let mut global = tx.edit::<Self>(name)?;
        let (home, cluster) = names::anywhere::<DbCluster>(tx, target)?;
        let position = global
            .members
            .iter()
            .position(|member| *member == DbReference::of(&home, &*cluster))
            .filter(|&position| position > 0);
        global.members.swap(
            0,
            position.ok_or_else(|| {
                error!(
                    code::INVALID_PARAMETER_VALUE,
                    [TargetDbClusterIdentifier],
                    "{target} is not a secondary cluster of {name}."
                )
            })?,
        );
        Ok(Some(tx.put(global).describe(tx)))
    }

    fn free_name(cx: &Snapshot, name: &str) -> Result<Id<Self>> {
        let name = names::identifier(cx, "GlobalClusterIdentifier", name, names::HOST_LABEL)?;
        ensure!(
            cx.find::<Self>(&name).is_none(),
            code::GLOBAL_CLUSTER_ALREADY_EXISTS_FAULT,
            [GlobalClusterIdentifier, NewGlobalClusterIdentifier],
            "Global cluster '{name}' already exists"
        );
        Ok(name)
    }
}

pub fn create_global_cluster(
    tx: &mut Tx,
    input: api::CreateGlobalClusterInput,
) -> Result<api::CreateGlobalClusterOutput> {
    let source =
        given(input.source_db_cluster_identifier).map(|arn| names::anywhere::<DbCluster>(tx, &arn)).transpose()?;
    let db = source.as_ref().map(|(_, cluster)| &cluster.db);
    let engine = match (db, given(input.engine)) {
        (Some(db), None) => db.engine.clone(),
        (None, Some(engine)) => Engine::requested(tx, &engine, input.engine_version)?,
        (Some(_), Some(_)) => refuse!(
            code::INVALID_PARAMETER_COMBINATION,
            [Engine, SourceDBClusterIdentifier],
            "When creating global cluster from existing db cluster, value for engineName should not be specified since it will be inherited from source cluster"
        ),
        (None, None) => {
            refuse!(
                code::INVALID_PARAMETER_VALUE,
                [Engine],
                "When creating standalone global cluster, value for engineName should be specified"
            )
        }
    };
    admit!(
        tx,
        rules::CLUSTER,
        engine.is_aurora(),
        code::INVALID_PARAMETER_VALUE,
        [Engine],
        "The engine {} doesn't support global databases.",
        engine.name
    );
    let global = GlobalCluster {
        name: GlobalCluster::free_name(tx, &input.global_cluster_identifier)?,
        resource_id: names::resource_id(tx, "cluster", |cx, id| cx.find_by(&BY_RESOURCE_ID, id).is_none())?,
        engine,
        is_encrypted: db.map_or(input.storage_encrypted == Some(true), |db| db.key.is_some()),
        is_protected: input.deletion_protection == Some(true),
        database: db.map_or(given(input.database_name), |db| db.name.clone()),
        lifecycle_support: given(input.engine_lifecycle_support)
            .unwrap_or_else(|| "open-source-rds-extended-support".into()),
        members: Vec::new(),
    };
    let name = tx.put(global.clone()).name.clone();
    TAGS.tag(tx, &name, &input.tags)?;
    if let Some((home, cluster)) = source {
        ensure!(
            home.scope().account == tx.scope().account,
            code::INVALID_PARAMETER_VALUE,
            [SourceDBClusterIdentifier],
            "The source DB cluster belongs to another account."
        );
        tx.within(home.scope().clone(), |tx| global.join(tx, &cluster))?;
    }
    Ok(api::CreateGlobalClusterOutput { global_cluster: Some(tx.get::<GlobalCluster>(name)?.describe(tx)) })
}

pub fn describe_global_clusters(
    cx: &Snapshot,
    input: api::DescribeGlobalClustersInput,
) -> Result<api::DescribeGlobalClustersOutput> {
    let listing = Listing::new(cx, input.max_records, input.marker)?;
    let has_member = |global: &GlobalCluster, arns: &[String]| {
        global.members.iter().filter_map(|it| it.arn::<DbCluster>(cx)).any(|arn| arns.contains(&arn))
    };
    let all = listing.named::<GlobalCluster>(cx, input.global_cluster_identifier)?.filter(|global| {
        input.filters.iter().filter(|it| it.name == "db-cluster-id").all(|filter| has_member(global, &filter.values))
    });
    let (global_clusters, marker) = listing.0.described(cx, all)?;
    Ok(api::DescribeGlobalClustersOutput { global_clusters, marker })
}

pub fn modify_global_cluster(
    tx: &mut Tx,
    input: api::ModifyGlobalClusterInput,
) -> Result<api::ModifyGlobalClusterOutput> {
    let tags = tx.tags(&Id::<GlobalCluster>::new(&input.global_cluster_identifier));
    let mut global = Arc::unwrap_or_clone(tx.delete::<GlobalCluster>(&input.global_cluster_identifier)?);
    global.name = GlobalCluster::free_name(
        tx,
        given(input.new_global_cluster_identifier).as_deref().unwrap_or(global.name.as_str()),
    )?;
    let engine = global.engine.upgraded(tx, input.engine_version, input.allow_major_version_upgrade)?;
    set(&mut global.engine, engine.clone());
    set(&mut global.is_protected, input.deletion_protection);
    for member in &global.members {
        member.update(tx, |cluster: &mut DbCluster| cluster.global = Some(global.name.clone()));
        if let Some(mut cluster) = member.find::<DbCluster>(tx).filter(|_| engine.is_some()).map(Arc::unwrap_or_clone) {
            tx.within(member.scope.clone(), |tx| {
                cluster.modify(tx, Settings { engine: engine.clone(), ..Settings::default() }, true, None)
            })?;
        }
    }
    Ok(api::ModifyGlobalClusterOutput { global_cluster: Some(tx.create(global, tags).describe(tx)) })
}

pub fn delete_global_cluster(
    tx: &mut Tx,
    input: api::DeleteGlobalClusterInput,
) -> Result<api::DeleteGlobalClusterOutput> {
    let global = tx.delete::<GlobalCluster>(&input.global_cluster_identifier)?;
    ensure!(
        !global.is_protected,
        code::INVALID_PARAMETER_COMBINATION,
        [DeletionProtection],
        "Cannot delete protected Global Cluster, please disable deletion protection and try again."
    );
    ensure!(
        global.members.is_empty(),
        code::INVALID_GLOBAL_CLUSTER_STATE_FAULT,
        [GlobalClusterIdentifier],
        "Global Cluster {} is not empty",
        names::arn(tx, &global.name)
    );
    Ok(api::DeleteGlobalClusterOutput { global_cluster: Some(global.describe(tx)) })
}

pub fn remove_from_global_cluster(
    tx: &mut Tx,
    input: api::RemoveFromGlobalClusterInput,
) -> Result<api::RemoveFromGlobalClusterOutput> {
    let name = tx.get::<GlobalCluster>(&input.global_cluster_identifier)?.name.clone();
    let (home, cluster) = names::anywhere::<DbCluster>(tx, &input.db_cluster_identifier)?;
    ensure!(
        cluster.global.as_ref() == Some(&name),
        code::INVALID_PARAMETER_VALUE,
        [DbClusterIdentifier, GlobalClusterIdentifier],
        "The DB cluster {} is not found in global cluster {name}",
        cluster.name
    );
    tx.within(home.scope().clone(), |tx| {
        GlobalCluster::remove_member(tx, &name, &cluster, code::INVALID_PARAMETER_VALUE)
    })?;
    Ok(api::RemoveFromGlobalClusterOutput { global_cluster: Some(tx.get::<GlobalCluster>(name)?.describe(tx)) })
}

pub fn failover_global_cluster(
    tx: &mut Tx,
    input: api::FailoverGlobalClusterInput,
) -> Result<api::FailoverGlobalClusterOutput> {
    Ok(api::FailoverGlobalClusterOutput {
        global_cluster: GlobalCluster::promote(
            tx,
            &input.global_cluster_identifier,
            &input.target_db_cluster_identifier,
        )?,
    })
}

pub fn switchover_global_cluster(
    tx: &mut Tx,
    input: api::SwitchoverGlobalClusterInput,
) -> Result<api::SwitchoverGlobalClusterOutput> {
    Ok(api::SwitchoverGlobalClusterOutput {
        global_cluster: GlobalCluster::promote(
            tx,
            &input.global_cluster_identifier,
            &input.target_db_cluster_identifier,
        )?,
    })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_secondary_takes_its_user_from_the_primary_which_leaves_last() {
        let aws = Aws::start();
        let far = aws.in_region("eu-west-1");
        aws.ok("CreateGlobalCluster", json!({"GlobalClusterIdentifier": "world", "Engine": "aurora-postgresql"}));
        let joining = cluster(json!({"GlobalClusterIdentifier": "world"}));
        let primary = &aws.ok("CreateDBCluster", joining.clone())["DBCluster"]["DBClusterArn"];
        far.refused("CreateDBCluster", joining, "InvalidParameterCombination");
        far.ok(
            "CreateDBCluster",
            cluster(json!({"GlobalClusterIdentifier": "world", "MasterUsername": "", "MasterUserPassword": ""})),
        );
        assert_eq!(far.db_cluster("main")["MasterUsername"], "app");
        aws.refused(
            "RemoveFromGlobalCluster",
            json!({"GlobalClusterIdentifier": "world", "DbClusterIdentifier": primary}),
            "InvalidParameterValue",
        );
    }

    #[test]
    fn a_member_has_neither_backtrack_nor_a_burstable_class() {
        let aws = Aws::start();
        let global = json!({"GlobalClusterIdentifier": "world", "Engine": "aurora-mysql"});
        aws.ok("CreateGlobalCluster", global.clone());
        let backtracked = with(cluster(global.clone()), json!({"BacktrackWindow": 3600}));
        assert!(
            aws.refused("CreateDBCluster", backtracked, "InvalidParameterCombination").contains("global databases")
        );
        aws.ok("CreateDBCluster", cluster(global));
        let member = |class: &str| json!({"DBInstanceIdentifier": "a", "DBClusterIdentifier": "main", "Engine": "aurora-mysql", "DBInstanceClass": class});
        let message = aws.refused("CreateDBInstance", member("db.t4g.medium"), "InvalidParameterCombination");
        assert!(message.ends_with("global databases: db.t4g.medium"), "{message}");
        aws.ok("CreateDBInstance", member("db.r6g.large"));
    }
}
