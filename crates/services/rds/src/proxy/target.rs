//! A proxy's one target group, and the database that it points to.

use super::Proxy;
use crate::cluster::DbCluster;
use crate::database::DbReference;
use crate::instance::DbInstance;
use crate::prelude::*;

const NAME: &str = "default";

#[derive(Debug, Clone)]
pub struct TargetGroup {
    id: Id<Self>,
    proxy: Id<Proxy>,
    pool: api::ConnectionPoolConfigurationInfo,
    /// An instance or a cluster.
    target: Option<DbReference>,
    created: Timestamp,
}

impl Resource for TargetGroup {
    const KIND: &Kind =
        &Kind::new("rds:target-group", code::DB_PROXY_TARGET_GROUP_NOT_FOUND_FAULT, "Target group {} not found.")
            .arn("rds:{region}:{account}:target-group:{id}")
            .terraform(&["aws_db_proxy_default_target_group", "aws_db_proxy_target"])
            .holds_no_data()
            .prefix("prx-tg");

    type Description = api::DBProxyTargetGroup;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::DBProxyTargetGroup {
        api::DBProxyTargetGroup {
            db_proxy_name: cx.find::<Proxy>(&self.proxy).map(|proxy| proxy.name.clone()),
            target_group_name: Some(NAME.into()),
            target_group_arn: cx.arn(&self.id),
            is_default: Some(true),
            status: Some("available".into()),
            connection_pool_config: Some(self.pool.clone()),
            created_date: Some(self.created),
            updated_date: Some(self.created),
        }
    }

    fn setup(&self, cx: &Snapshot, setup: &mut Setup) {
        setup.show("Targets", &self.targets(cx));
    }

    fn links(&self, links: &mut Links) {
        links.part_of(&self.proxy);
    }

    fn ownership(&self) -> Ownership {
        Ownership::Provided
    }
}

impl TargetGroup {
    pub(super) fn create(tx: &mut Tx, proxy: &Id<Proxy>) -> Result<()> {
        let pool = api::ConnectionPoolConfigurationInfo {
            max_connections_percent: Some(100),
            max_idle_connections_percent: Some(50),
            connection_borrow_timeout: Some(120),
            ..Default::default()
        };
        let id = tx.new_id()?;
        tx.put(Self { id, proxy: proxy.clone(), pool, target: None, created: tx.now() });
        Ok(())
    }

    fn of(cx: &Snapshot, proxy: &str, name: Option<String>) -> Result<Self> {
        let name = name.as_deref().unwrap_or(NAME);
        let group = cx.linked(&Proxy::named(cx, proxy)?.id).next().filter(|_| name == NAME);
        group.map(Arc::unwrap_or_clone).ok_or_else(|| Self::KIND.not_found(name))
    }

    /// The instance, or the cluster and its members.
    fn targets(&self, cx: &Snapshot) -> Vec<api::DBProxyTarget> {
        let Some(place) = &self.target else { return Vec::new() };
        let cluster = place.find::<DbCluster>(cx);
        let instances = cluster.iter().flat_map(|cluster| cluster.members(cx)).chain(place.find::<DbInstance>(cx));
        let instances = instances.map(|instance| api::DBProxyTarget {
            target_arn: cx.arn(&instance.name),
            endpoint: Some(names::host(cx, &instance.name, "")),
            tracked_cluster_id: instance.cluster.as_ref().and_then(Id::shown),
            rds_resource_id: instance.name.shown(),
            port: Some(instance.effective(cx).port),
            r#type: Some(api::TargetType::RdsInstance),
            target_health: Some(api::TargetHealth { state: Some(api::TargetState::Available), ..Default::default() }),
            ..Default::default()
        });
        let tracked = cluster.iter().map(|cluster| api::DBProxyTarget {
            rds_resource_id: cluster.name.shown(),
            port: Some(cluster.db.port),
            r#type: Some(api::TargetType::TrackedCluster),
            ..Default::default()
        });
        tracked.chain(instances).collect()
    }
}

/// The one database that a request names.
fn requested(cx: &Snapshot, instances: &[String], clusters: &[String]) -> Result<DbReference> {
    match (instances, clusters) {
        ([name], []) => Ok(DbReference::of(cx, &*cx.get::<DbInstance>(name)?)),
        ([], [name]) => Ok(DbReference::of(cx, &*cx.get::<DbCluster>(name)?)),
        _ => refuse!(
            code::INVALID_PARAMETER_VALUE,
            [DBInstanceIdentifiers, DBClusterIdentifiers],
            "Specify exactly one DB instance or DB cluster."
        ),
    }
}

fn admit_engine(cx: &Snapshot, proxy: &Proxy, target: &DbReference) -> Result<()> {
    let of_instance = target.find::<DbInstance>(cx).map(|instance| instance.db.engine.clone());
    let of_cluster = target.find::<DbCluster>(cx).map(|cluster| cluster.db.engine.clone());
    let engine = of_instance.or(of_cluster).unwrap_or_default();
    let family = proxy.shown.engine_family.as_deref().unwrap_or_default();
    let fits = match engine.dialect() {
        Some(EngineKind::Mysql | EngineKind::Mariadb) => family == "MYSQL",
        Some(EngineKind::Postgres) => family == "POSTGRESQL",
        Some(EngineKind::SqlServer) => family == "SQLSERVER",
        other => other.is_none(),
    };
    admit!(
        cx,
        rules::PROXY,
        fits,
        code::INVALID_PARAMETER_VALUE,
        [DBInstanceIdentifiers, DBClusterIdentifiers, Engine, EngineFamily],
        "The database engine {} is not supported by a proxy of the engine family {family}.",
        engine.name
    );
    Ok(())
}

pub fn describe_db_proxy_target_groups(
    cx: &Snapshot,
    input: api::DescribeDBProxyTargetGroupsInput,
) -> Result<api::DescribeDBProxyTargetGroupsOutput> {
    Ok(api::DescribeDBProxyTargetGroupsOutput {
        target_groups: vec![TargetGroup::of(cx, &input.db_proxy_name, input.target_group_name)?.describe(cx)],
        marker: None,
    })
}

pub fn modify_db_proxy_target_group(
    tx: &mut Tx,
    input: api::ModifyDBProxyTargetGroupInput,
) -> Result<api::ModifyDBProxyTargetGroupOutput> {
    let mut group = TargetGroup::of(tx, &input.db_proxy_name, Some(input.target_group_name))?;
    if let (Some(wanted), pool) = (input.connection_pool_config, &mut group.pool) {
        set_some(&mut pool.max_connections_percent, wanted.max_connections_percent);
        let half = wanted.max_connections_percent.map(|percent| percent / 2);
        set_some(&mut pool.max_idle_connections_percent, wanted.max_idle_connections_percent.or(half));
        set_some(&mut pool.connection_borrow_timeout, wanted.connection_borrow_timeout);
        set_some(&mut pool.init_query, wanted.init_query);
        pool.session_pinning_filters = wanted.session_pinning_filters;
        let most = pool.max_connections_percent.unwrap_or_default();
        admit!(
            tx,
            rules::PROXY,
            (1..=100).contains(&most),
            code::INVALID_PARAMETER_VALUE,
            [MaxConnectionsPercent],
            "MaxConnectionsPercent {most} is beyond supported range 1-100"
        );
        let idle = pool.max_idle_connections_percent.unwrap_or_default();
        admit!(
            tx,
            rules::PROXY,
            (0..=most).contains(&idle),
            code::INVALID_PARAMETER_VALUE,
            [MaxIdleConnectionsPercent, MaxConnectionsPercent],
            "MaxIdleConnectionsPercent {idle} is beyond supported range 0-{most}"
        );
    }
    Ok(api::ModifyDBProxyTargetGroupOutput { db_proxy_target_group: Some(tx.put(group).describe(tx)) })
}

pub fn register_db_proxy_targets(
    tx: &mut Tx,
    input: api::RegisterDBProxyTargetsInput,
) -> Result<api::RegisterDBProxyTargetsOutput> {
    let mut group = TargetGroup::of(tx, &input.db_proxy_name, input.target_group_name)?;
    ensure!(
        group.targets(tx).is_empty(),
        code::DB_PROXY_TARGET_ALREADY_REGISTERED_FAULT,
        [DBProxyName],
        "The proxy {} already has a target.",
        input.db_proxy_name
    );
    let target = requested(tx, &input.db_instance_identifiers, &input.db_cluster_identifiers)?;
    admit_engine(tx, &*tx.get(&group.proxy)?, &target)?;
    group.target = Some(target);
    Ok(api::RegisterDBProxyTargetsOutput { db_proxy_targets: tx.put(group).targets(tx) })
}

pub fn deregister_db_proxy_targets(
    tx: &mut Tx,
    input: api::DeregisterDBProxyTargetsInput,
) -> Result<api::DeregisterDBProxyTargetsOutput> {
    let mut group = TargetGroup::of(tx, &input.db_proxy_name, input.target_group_name)?;
    let wanted = requested(tx, &input.db_instance_identifiers, &input.db_cluster_identifiers).ok();
    ensure!(
        wanted.is_some() && group.target.take() == wanted,
        code::DB_PROXY_TARGET_NOT_FOUND_FAULT,
        [DBInstanceIdentifiers, DBClusterIdentifiers],
        "The proxy {} has no such target.",
        input.db_proxy_name
    );
    tx.put(group);
    Ok(api::DeregisterDBProxyTargetsOutput {})
}

pub fn describe_db_proxy_targets(
    cx: &Snapshot,
    input: api::DescribeDBProxyTargetsInput,
) -> Result<api::DescribeDBProxyTargetsOutput> {
    Ok(api::DescribeDBProxyTargetsOutput {
        targets: TargetGroup::of(cx, &input.db_proxy_name, input.target_group_name)?.targets(cx),
        marker: None,
    })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_proxy_has_one_target() {
        let aws = Aws::start();
        aws.ok("CreateDBInstance", instance(json!({})));
        aws.ok("CreateDBProxy", aws.proxy_request());
        let target = json!({"DBProxyName": "pool", "DBInstanceIdentifiers": ["app"]});
        assert_eq!(aws.ok("RegisterDBProxyTargets", target.clone())["DBProxyTargets"][0]["Port"], 5432);
        aws.refused("RegisterDBProxyTargets", target, "DBProxyTargetAlreadyRegisteredFault");
    }

    #[test]
    fn a_pool_has_no_more_idle_connections_than_connections() {
        let aws = Aws::start();
        aws.ok("CreateDBProxy", aws.proxy_request());
        let change = |pool| json!({"DBProxyName": "pool", "TargetGroupName": "default", "ConnectionPoolConfig": pool});
        for pool in
            [json!({"MaxConnectionsPercent": 0}), json!({"MaxConnectionsPercent": 30, "MaxIdleConnectionsPercent": 50})]
        {
            aws.refused("ModifyDBProxyTargetGroup", change(pool), "InvalidParameterValue");
        }
        let group =
            &aws.ok("ModifyDBProxyTargetGroup", change(json!({"MaxConnectionsPercent": 30})))["DBProxyTargetGroup"];
        assert_eq!(group["ConnectionPoolConfig"]["MaxIdleConnectionsPercent"], 15);
    }
}
