//! The shards of a replication group, and the nodes in them.

use mocklord_core::prelude::*;

use super::cluster::Cluster;
use super::code::{self, INVALID_PARAMETER_VALUE as INVALID};
use super::group::ReplicationGroup;
use super::{api, quota, rules};

const SLOTS: usize = 16_384;
const MOST_REPLICAS: usize = 5;
const MOST_SHARDS: usize = 500;

#[derive(Debug, Clone)]
pub struct Shard {
    pub id: String,
    /// The primary comes first.
    pub members: Vec<Id<Cluster>>,
}

/// The keys that one of several shards has, as they are spread evenly.
pub fn slots(position: usize, count: usize) -> String {
    format!("{}-{}", (position * SLOTS).div_ceil(count), ((position + 1) * SLOTS).div_ceil(count) - 1)
}

pub fn replica_count(number: i32) -> Result<usize> {
    usize::try_from(number).ok().filter(|&count| count <= MOST_REPLICAS).ok_or_else(|| {
        error!(
            INVALID,
            [NumCacheClusters, ReplicasPerNodeGroup, NewReplicaCount, ReplicaCount],
            "The number of replicas per node group must be within 0 and {MOST_REPLICAS}."
        )
    })
}

pub fn shard_count(number: i32) -> Result<usize> {
    usize::try_from(number).ok().filter(|count| (1..=MOST_SHARDS).contains(count)).ok_or_else(|| {
        error!(
            INVALID,
            [NumNodeGroups, NodeGroupCount],
            "The number of node groups must be within 1 and {MOST_SHARDS}."
        )
    })
}

impl ReplicationGroup {
    pub fn members(&self) -> impl Iterator<Item = &Id<Cluster>> {
        self.shards.iter().flat_map(|shard| &shard.members)
    }

    /// The fewest that any shard has.
    pub fn replicas(&self) -> usize {
        self.shards.iter().map(|shard| shard.members.len().saturating_sub(1)).min().unwrap_or_default()
    }

    /// `zones` are those of the primary and then of the replicas, as far as they are asked for.
    pub fn add_shard(&mut self, tx: &mut Tx, id: Option<String>, replicas: usize, zones: &[String]) -> Result<()> {
        let is_free = |id: &String| self.shards.iter().all(|shard| shard.id != *id);
        let id = id.or_else(|| (1..).map(|number| format!("{number:04}")).find(is_free)).unwrap_or_default();
        ensure!(is_free(&id), INVALID, [NodeGroupId], "The node group ID {id} is given twice.");
        self.shards.push(Shard { id, members: Vec::new() });
        self.fill(tx, self.shards.len() - 1, replicas, zones)
    }

    /// Adds nodes to a shard until it has this many replicas.
    fn fill(&mut self, tx: &mut Tx, position: usize, replicas: usize, zones: &[String]) -> Result<()> {
        let shard = &self.shards[position];
        let stem = if self.is_clustered() { format!("{}-{}", self.id, shard.id) } else { self.id.to_string() };
        for turn in shard.members.len()..=replicas {
            let full = "The replication group would have more nodes than its quota allows.";
            tx.admit_quota(quota::NODES, self.members().count() + 1, code::NODE_QUOTA_FOR_CLUSTER_EXCEEDED, full)?;
            let mut names = (1..).map(|number| format!("{stem}-{number:03}"));
            let id = Id::new(names.find(|name| tx.find::<Cluster>(name).is_none()).unwrap_or_default());
            let member = Cluster::create_member(tx, id, self, zones.get(turn), position + turn)?;
            self.shards[position].members.push(member.id.clone());
        }
        Ok(())
    }

    /// Keeps the members that `keeps` takes, and the shards that still have some.
    fn keep(&mut self, tx: &mut Tx, keeps: impl Fn(&Shard, usize) -> bool) -> Result<()> {
        for shard in &mut self.shards {
            let (kept, lost): (Vec<_>, Vec<_>) =
                (0..).zip(shard.members.clone()).partition(|(turn, _)| keeps(shard, *turn));
            lost.iter().try_for_each(|(_, member)| Cluster::delete(tx, member))?;
            shard.members = kept.into_iter().map(|(_, member)| member).collect();
        }
        self.shards.retain(|shard| !shard.members.is_empty());
        Ok(())
    }

    /// Adds shards like the others, or keeps only those that `keeps` takes by their IDs.
    pub fn reshard(&mut self, tx: &mut Tx, count: i32, keeps: impl Fn(&str) -> bool) -> Result<()> {
        let (count, replicas) = (shard_count(count)?, self.replicas());
        ensure!(
            self.is_clustered(),
            code::INVALID_PARAMETER_COMBINATION,
            [NodeGroupCount, ClusterMode],
            "Operation is only applicable for cluster mode enabled replication groups."
        );
        while self.shards.len() < count {
            self.add_shard(tx, None, replicas, &[])?;
        }
        if self.shards.len() > count {
            self.keep(tx, |shard, _| keeps(&shard.id))?;
        }
        ensure!(
            self.shards.len() == count,
            INVALID,
            [NodeGroupCount, NodeGroupsToRemove, NodeGroupsToRetain],
            "The node groups to remove or retain do not leave {count} node groups."
        );
        Ok(())
    }

    /// Adds a node that its user has named.
    pub fn add_replica(tx: &mut Tx, group: &str, id: Id<Cluster>, zone: Option<&String>) -> Result<Arc<Cluster>> {
        let mut group = tx.edit::<Self>(group)?;
        ensure!(
            !group.is_clustered(),
            INVALID,
            [ReplicationGroupId, ClusterMode],
            "A cache cluster cannot be added to a replication group with cluster mode enabled."
        );
        let turn = group.members().count();
        replica_count(turn.try_into().unwrap_or(i32::MAX))?;
        let member = Cluster::create_member(tx, id, &group, zone, turn)?;
        group.shards.iter_mut().for_each(|shard| shard.members.push(member.id.clone()));
        tx.put(group);
        Ok(member)
    }

    pub fn remove_replica(tx: &mut Tx, group: &Id<Self>, id: &Id<Cluster>) -> Result<()> {
        let mut group = tx.edit::<Self>(group)?;
        ensure!(
            group.shards.iter().all(|shard| shard.members.first() != Some(id)),
            code::INVALID_CACHE_CLUSTER_STATE,
            [CacheClusterId, group.id.conflict()],
            "Cache cluster {id} is serving as primary for replication group {} and cannot be deleted.",
            group.id
        );
        group.shards.iter_mut().for_each(|shard| shard.members.retain(|member| member != id));
        group.save(tx)?;
        Ok(())
    }

    /// How many replicas a request wants in each shard.
    fn wanted_replicas(&self, all: Option<i32>, each: &[api::ConfigureShard]) -> Result<Vec<usize>> {
        let wanted = |shard: &Shard| {
            let own = each.iter().find(|it| it.node_group_id == shard.id).map(|it| it.new_replica_count);
            own.or(all).map_or(Ok(shard.members.len() - 1), replica_count)
        };
        self.shards.iter().map(wanted).collect()
    }

    fn save_resized(self, tx: &mut Tx, before: usize) -> Result<Option<api::ReplicationGroup>> {
        admit!(
            tx,
            rules::CHANGE,
            self.members().count() != before,
            code::NO_OPERATION_FAULT,
            [NewReplicaCount, ReplicaConfiguration, ReplicasToRemove],
            "The requested new replica count leaves the replication group as it is."
        );
        let group = self.save(tx)?;
        Ok(Some(tx.shown_as(&*group, "modifying")))
    }
}

pub fn increase_replica_count(
    tx: &mut Tx,
    input: api::IncreaseReplicaCountInput,
) -> Result<api::IncreaseReplicaCountOutput> {
    let mut group = ReplicationGroup::edit(tx, &input.replication_group_id)?;
    let before = group.members().count();
    for (position, replicas) in
        group.wanted_replicas(input.new_replica_count, &input.replica_configuration)?.into_iter().enumerate()
    {
        let own = input.replica_configuration.iter().find(|it| it.node_group_id == group.shards[position].id);
        group.fill(tx, position, replicas, own.map_or(&[], |it| &it.preferred_availability_zones))?;
    }
    Ok(api::IncreaseReplicaCountOutput { replication_group: group.save_resized(tx, before)? })
}

pub fn decrease_replica_count(
    tx: &mut Tx,
    input: api::DecreaseReplicaCountInput,
) -> Result<api::DecreaseReplicaCountOutput> {
    let mut group = ReplicationGroup::edit(tx, &input.replication_group_id)?;
    let before = group.members().count();
    let wanted = group.wanted_replicas(input.new_replica_count, &input.replica_configuration)?;
    let wanted: Vec<_> = group.shards.iter().map(|shard| shard.id.clone()).zip(wanted).collect();
    group.keep(tx, |shard, turn| {
        let is_named = input.replicas_to_remove.iter().any(|name| name == shard.members[turn].as_str());
        turn == 0 || (!is_named && wanted.iter().any(|(id, replicas)| *id == shard.id && turn <= *replicas))
    })?;
    Ok(api::DecreaseReplicaCountOutput { replication_group: group.save_resized(tx, before)? })
}

/// Whether a shard stays, given those that a request retains or removes.
pub fn is_kept(id: &str, retained: &[String], removed: &[String]) -> bool {
    let is_in = |ids: &[String]| ids.iter().any(|it| it.rsplit('-').next() == Some(id));
    if retained.is_empty() { !is_in(removed) } else { is_in(retained) }
}

pub fn modify_replication_group_shard_configuration(
    tx: &mut Tx,
    input: api::ModifyReplicationGroupShardConfigurationInput,
) -> Result<api::ModifyReplicationGroupShardConfigurationOutput> {
    let mut group = ReplicationGroup::edit(tx, &input.replication_group_id)?;
    group.admit_own_change(tx, "NodeGroupCount")?;
    let keeps = |id: &str| is_kept(id, &input.node_groups_to_retain, &input.node_groups_to_remove);
    group.reshard(tx, input.node_group_count, keeps)?;
    let group = group.save(tx)?;
    Ok(api::ModifyReplicationGroupShardConfigurationOutput {
        replication_group: Some(tx.shown_as(&*group, "modifying")),
    })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn shards_and_replicas_come_and_go() {
        let aws = Aws::start();
        aws.ok("CreateReplicationGroup", new_group(json!({"NumNodeGroups": 2, "AutomaticFailoverEnabled": true})));
        let change = |change: Json| about_group(with(change, json!({"ApplyImmediately": true})));
        aws.ok("IncreaseReplicaCount", change(json!({"NewReplicaCount": 2})));
        aws.ok("DecreaseReplicaCount", change(json!({"NewReplicaCount": 1})));
        aws.refused("DecreaseReplicaCount", change(json!({"NewReplicaCount": 1})), "NoOperationFault");
        aws.ok("ModifyReplicationGroupShardConfiguration", change(json!({"NodeGroupCount": 3})));
        assert_eq!(each(&shown_group(&aws)["NodeGroups"], "Slots"), ["0-5461", "5462-10922", "10923-16383"]);
        aws.refused(
            "ModifyReplicationGroupShardConfiguration",
            change(json!({"NodeGroupCount": 46})),
            "NodeQuotaForClusterExceeded",
        );
        aws.ok(
            "ModifyReplicationGroupShardConfiguration",
            change(json!({"NodeGroupCount": 1, "NodeGroupsToRetain": ["0002"]})),
        );
        assert_eq!(shown_group(&aws)["MemberClusters"], json!(["cache-0002-001", "cache-0002-002"]));
    }
}
