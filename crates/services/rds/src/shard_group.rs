//! The shard groups of Aurora Limitless Database.

use super::cluster::DbCluster;
use super::prelude::*;

const BY_RESOURCE_ID: Alias<ShardGroup> = Alias::new("db-shard-group-resource-id");
const FILTERS: Filters<api::DBShardGroup> =
    filters! { "db-cluster-id" => db_cluster_identifier, "db-shard-group-id" => db_shard_group_identifier };

#[derive(Debug, Clone)]
pub struct ShardGroup {
    name: Id<Self>,
    pub cluster: Id<DbCluster>,
    resource_id: String,
    min_capacity: Option<f64>,
    max_capacity: f64,
    standbys: i32,
    is_public: bool,
}

impl Resource for ShardGroup {
    const KIND: &Kind = &Kind::new("rds:shard-group", code::DB_SHARD_GROUP_NOT_FOUND, "DBShardGroup {} not found.")
        .arn("rds:{region}:{account}:shard-group:*")
        .terraform(&["aws_rds_shard_group"])
        .holds_data()
        .takes_seconds(1800)
        .ignoring_case();

    type Description = api::DBShardGroup;

    fn id(&self) -> &Id<Self> {
        &self.name
    }

    fn describe(&self, cx: &Snapshot) -> api::DBShardGroup {
        api::DBShardGroup {
            db_shard_group_resource_id: Some(self.resource_id.clone()),
            db_shard_group_identifier: self.name.shown(),
            db_cluster_identifier: self.cluster.shown(),
            max_acu: Some(self.max_capacity),
            min_acu: self.min_capacity,
            compute_redundancy: Some(self.standbys),
            status: cx.state_of(&self.name, "available".into()),
            publicly_accessible: Some(self.is_public),
            endpoint: Some(names::host(cx, &self.cluster, "limitless-")),
            db_shard_group_arn: Some(cx.scope().arn("rds", format_args!("shard-group:{}", self.resource_id))),
            tag_list: tags::shown(cx, &self.name),
        }
    }

    fn links(&self, links: &mut Links) {
        links.holds(&self.cluster);
        links.alias(&BY_RESOURCE_ID, &self.resource_id);
    }
}

impl ShardGroup {
    pub fn with_resource_id(cx: &Snapshot, id: &str) -> Result<Arc<Self>> {
        cx.find_by(&BY_RESOURCE_ID, id).ok_or_else(|| Self::KIND.not_found(id))
    }

    fn save(self, tx: &mut Tx) -> Result<Arc<Self>> {
        admit!(
            tx,
            rules::CLUSTER,
            (0..=2).contains(&self.standbys),
            code::INVALID_PARAMETER_VALUE,
            [ComputeRedundancy],
            "Invalid ComputeRedundancy value: {}. Valid values are 0, 1 and 2.",
            self.standbys
        );
        admit!(
            tx,
            rules::CLUSTER,
            self.min_capacity.is_none_or(|min| min <= self.max_capacity),
            code::INVALID_PARAMETER_VALUE,
            [MinACU, MaxACU],
            "MinACU cannot be larger than MaxACU."
        );
        Ok(tx.put(self))
    }
}

pub fn create_db_shard_group(tx: &mut Tx, input: api::CreateDBShardGroupInput) -> Result<api::DBShardGroup> {
    let name = names::identifier(tx, "DBShardGroupIdentifier", &input.db_shard_group_identifier, names::HOST_LABEL)?;
    ensure!(
        tx.find::<ShardGroup>(&name).is_none(),
        code::DB_SHARD_GROUP_ALREADY_EXISTS,
        [DBShardGroupIdentifier],
        "DB Shard Group {name} already exists."
    );
    let cluster = tx.get::<DbCluster>(&input.db_cluster_identifier)?;
    admit!(
        tx,
        rules::CLUSTER,
        cluster.aurora.is_limitless,
        DbCluster::INVALID_STATE,
        [DBClusterIdentifier, ClusterScalabilityType],
        "The DB cluster {} is not an Aurora Limitless Database cluster.",
        cluster.name
    );
    admit!(
        tx,
        rules::CLUSTER,
        tx.count_linked::<ShardGroup, _>(&cluster.name) == 0,
        code::MAX_DB_SHARD_GROUP_LIMIT_REACHED,
        [DBClusterIdentifier],
        "The DB cluster {} already has a DB shard group.",
        cluster.name
    );
    let group = ShardGroup {
        name,
        cluster: cluster.name.clone(),
        resource_id: names::resource_id(tx, "shardgroup", |cx, id| {
            cx.find_by(&BY_RESOURCE_ID, id.to_lowercase()).is_none()
        })?
        .to_lowercase(),
        min_capacity: input.min_acu,
        max_capacity: input.max_acu,
        standbys: input.compute_redundancy.unwrap_or(0),
        is_public: input.publicly_accessible == Some(true),
    };
    let group = group.save(tx)?;
    TAGS.tag(tx, &group.name, &input.tags)?;
    Ok(tx.shown_as(&*group, "creating"))
}

pub fn modify_db_shard_group(tx: &mut Tx, input: api::ModifyDBShardGroupInput) -> Result<api::DBShardGroup> {
    let mut group = tx.edit::<ShardGroup>(&input.db_shard_group_identifier)?;
    set(&mut group.max_capacity, input.max_acu);
    set(&mut group.standbys, input.compute_redundancy);
    set_some(&mut group.min_capacity, input.min_acu);
    Ok(group.save(tx)?.describe(tx))
}

pub fn delete_db_shard_group(tx: &mut Tx, input: api::DeleteDBShardGroupInput) -> Result<api::DBShardGroup> {
    let group = tx.delete::<ShardGroup>(&input.db_shard_group_identifier)?;
    Ok(tx.shown_as(&*group, "deleting"))
}

pub fn describe_db_shard_groups(
    cx: &Snapshot,
    input: api::DescribeDBShardGroupsInput,
) -> Result<api::DescribeDBShardGroupsOutput> {
    let listing = Listing::new(cx, input.max_records, input.marker)?;
    let groups = listing.named::<ShardGroup>(cx, input.db_shard_group_identifier)?;
    let (db_shard_groups, marker) = listing.described(cx, &FILTERS, &input.filters, groups)?;
    Ok(api::DescribeDBShardGroupsOutput { db_shard_groups, marker })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_limitless_cluster_has_one_shard_group_which_holds_it() {
        let aws = Aws::start();
        let role = aws.role("monitor", "monitoring.rds.amazonaws.com");
        let limitless = json!({
            "ClusterScalabilityType": "limitless", "EngineVersion": "16.13-limitless", "StorageType": "aurora-iopt1",
            "MonitoringInterval": 5, "MonitoringRoleArn": role, "EnablePerformanceInsights": true
        });
        aws.ok("CreateDBCluster", cluster(limitless));
        let group = |name: &str| json!({"DBShardGroupIdentifier": name, "DBClusterIdentifier": "main", "MaxACU": 32});
        aws.ok("CreateDBShardGroup", group("a"));
        aws.refused("CreateDBShardGroup", group("b"), "MaxDBShardGroupLimitReached");
        let named = |more| with(json!({"DBShardGroupIdentifier": "a"}), more);
        aws.refused("ModifyDBShardGroup", named(json!({"MinACU": 64})), "InvalidParameterValue");
        assert_eq!(aws.ok("ModifyDBShardGroup", named(json!({"ComputeRedundancy": 2})))["ComputeRedundancy"], 2);

        let delete = json!({"DBClusterIdentifier": "main", "SkipFinalSnapshot": true});
        aws.refused("DeleteDBCluster", delete.clone(), "InvalidDBClusterStateFault");
        aws.ok("DeleteDBShardGroup", named(json!({})));
        aws.ok("DeleteDBCluster", delete);
    }
}
