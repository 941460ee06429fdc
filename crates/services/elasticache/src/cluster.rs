//! Clusters: a Memcached cache, a single node of Redis, or one node of a replication group.

use mocklord_core::prelude::*;
use mocklord_core::text::given;
use mocklord_wire::model::reshape;

use super::api::{self, AZMode};
use super::code::{self, INVALID_PARAMETER_COMBINATION as COMBINATION};
use super::engine::Engine;
use super::group::ReplicationGroup;
use super::network::{self, Node};
use super::settings::{Settings, Wanted};
use super::subnet_group::Group;
use super::tags::TAGS;
use super::{assume, named_or_all, new_id, page, rules};

const MOST_NODES: i32 = 60;

#[derive(Debug, Clone)]
pub struct Cluster {
    pub id: Id<Self>,
    pub group: Option<Id<ReplicationGroup>>,
    /// A member has a copy of its group's.
    pub settings: Settings,
    pub nodes: Vec<Node>,
    /// Whether its group has made it.
    is_provided: bool,
    created: Timestamp,
}

impl Resource for Cluster {
    const KIND: &Kind = &Kind::new("elasticache:cluster", code::CACHE_CLUSTER_NOT_FOUND, "CacheCluster not found: {}")
        .arn("elasticache:{region}:{account}:cluster:{id}")
        .terraform(&["aws_elasticache_cluster"])
        .holds_data()
        .takes_seconds(360)
        .ignoring_case()
        .labelled("cache-cluster")
        .assumed(&assume::CLUSTER);

    type Description = api::CacheCluster;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::CacheCluster {
        let settings = &self.settings;
        let is_memcached = settings.release.engine == Engine::Memcached;
        let is_in_one_zone = self.nodes.windows(2).all(|pair| pair[0].zone == pair[1].zone);
        let membership = |id: &String| api::SecurityGroupMembership {
            security_group_id: Some(id.clone()),
            status: Some("active".into()),
        };
        api::CacheCluster {
            cache_cluster_id: self.id.shown(),
            arn: cx.arn(&self.id),
            cache_cluster_status: cx.state_of(&self.id, "available".to_owned()),
            cache_cluster_create_time: Some(self.created),
            replication_group_id: self.group.as_ref().and_then(Id::shown),
            engine: settings.release.engine.shown(),
            engine_version: Some(settings.release.version.clone()),
            cache_node_type: Some(settings.node_type.clone()),
            num_cache_nodes: self.nodes.len().try_into().ok(),
            cache_nodes: (1..).zip(&self.nodes).map(|(number, node)| self.node(cx, number, node)).collect(),
            preferred_availability_zone: if is_in_one_zone { self.zone() } else { Some("Multiple".into()) },
            configuration_endpoint: network::endpoint(cx, self.id.as_str(), "cfg", settings.port)
                .filter(|_| is_memcached),
            cache_parameter_group: Some(api::CacheParameterGroupStatus {
                cache_parameter_group_name: settings.parameter_group.shown(),
                parameter_apply_status: Some("in-sync".into()),
                cache_node_ids_to_reboot: Vec::new(),
            }),
            cache_subnet_group_name: settings.subnet_group.shown(),
            security_groups: settings.security_groups.iter().map(membership).collect(),
            network_type: Some(settings.network_type.clone()),
            ip_discovery: Some(settings.ip_discovery.clone()),
            preferred_maintenance_window: settings.maintenance_window(),
            snapshot_window: settings.snapshot_window().filter(|_| !is_memcached),
            snapshot_retention_limit: (!is_memcached).then_some(settings.retention),
            notification_configuration: settings.topic.clone().map(|arn| api::NotificationConfiguration {
                topic_arn: Some(arn),
                topic_status: Some("active".into()),
            }),
            auto_minor_version_upgrade: Some(settings.upgrades_minor),
            log_delivery_configurations: if self.group.is_some() { Vec::new() } else { settings.logs.clone() },
            replication_group_log_delivery_enabled: Some(self.group.is_some() && !settings.logs.is_empty()),
            transit_encryption_enabled: Some(settings.transit.is_some()),
            transit_encryption_mode: settings.transit.clone(),
            at_rest_encryption_enabled: Some(settings.is_encrypted_at_rest),
            auth_token_enabled: Some(settings.has_token),
            pending_modified_values: Some(api::PendingModifiedValues::default()),
            ..Default::default()
        }
    }

    fn links(&self, links: &mut Links) {
        self.settings.links(links);
        self.group.iter().for_each(|group| links.part_of(group));
        self.nodes.iter().filter_map(|node| node.interface.as_ref()).for_each(|interface| links.holds(interface));
    }

    fn ownership(&self) -> Ownership {
        if self.is_provided { Ownership::Provided } else { Ownership::Owned }
    }

    fn add_to_network(&self, cx: &Snapshot, network: &mut view::Network) {
        let (component, settings) = (view::Component::new(cx, &self.id), &self.settings);
        network.hosts.push(network::host(component, &self.nodes, &[settings.port], Some(&settings.network_type)));
    }
}

impl Cluster {
    /// Creates a node of a replication group, which is the `turn`th of its shard.
    pub fn create_member(
        tx: &mut Tx,
        id: Id<Self>,
        group: &ReplicationGroup,
        zone: Option<&String>,
        turn: usize,
    ) -> Result<Arc<Self>> {
        let nodes = vec![Node::in_group(tx, id.as_str(), group.settings.placement(), zone, turn)?];
        let (settings, created) = (group.settings.clone(), tx.now());
        Ok(tx.put(Self { id, group: Some(group.id.clone()), settings, nodes, is_provided: true, created }))
    }

    pub fn zone(&self) -> Option<String> {
        self.nodes.first().map(|node| node.zone.clone())
    }

    fn node(&self, cx: &Snapshot, number: u32, node: &Node) -> api::CacheNode {
        let id = format!("{number:04}");
        api::CacheNode {
            endpoint: network::endpoint(cx, self.id.as_str(), &id, self.settings.port),
            cache_node_id: Some(id),
            cache_node_status: Some("available".into()),
            cache_node_create_time: Some(self.created),
            customer_availability_zone: Some(node.zone.clone()),
            parameter_group_status: Some("in-sync".into()),
            ..Default::default()
        }
    }

    pub fn take_settings(&mut self, tx: &mut Tx, settings: Settings) -> Result<()> {
        if settings.security_groups != self.settings.security_groups {
            let group = tx.get::<Group>(&settings.subnet_group)?;
            let cause = Group::KIND.missing(&group.name);
            for (node, subnet) in self.nodes.iter().zip(group.subnets.iter().cycle()) {
                node.regroup(tx, subnet, &settings.security_groups, &cause)?;
            }
        }
        self.settings = settings;
        Ok(())
    }

    /// Adds nodes up to `count`, in these zones. Without zones, they are spread only on request.
    fn grow(&mut self, tx: &mut Tx, count: i32, zones: &[String], mode: Option<AZMode>) -> Result<()> {
        let is_memcached = self.settings.release.engine == Engine::Memcached;
        ensure!(
            (1..=MOST_NODES).contains(&count),
            code::INVALID_PARAMETER_VALUE,
            [NumCacheNodes],
            "The number of cache nodes must be between 1 and {MOST_NODES}."
        );
        admit!(
            tx,
            rules::CACHE,
            is_memcached || count == 1,
            code::INVALID_PARAMETER_VALUE,
            [NumCacheNodes, Engine],
            "Cannot create a Redis cluster with a NumCacheNodes parameter greater than 1."
        );
        let added = self.nodes.len()..count.unsigned_abs() as usize;
        admit!(
            tx,
            rules::CACHE,
            zones.is_empty() || zones.len() == added.len(),
            COMBINATION,
            [NumCacheNodes, PreferredAvailabilityZones, NewAvailabilityZones],
            "Must specify the same number of preferred availability zones as requested number of nodes."
        );
        let is_spread = mode == Some(AZMode::CrossAz);
        for (position, turn) in added.enumerate() {
            let first = self.zone().filter(|_| !is_spread);
            let zone = zones.get(position).or(first.as_ref());
            self.nodes.push(Node::in_group(tx, self.id.as_str(), self.settings.placement(), zone, turn)?);
        }
        Ok(())
    }

    pub fn delete(tx: &mut Tx, id: &Id<Self>) -> Result<()> {
        tx.delete::<Self>(id)?.nodes.iter().try_for_each(|node| node.delete(tx))
    }
}

fn admit_alone(cx: &Snapshot, settings: &Settings) -> Result<()> {
    admit!(
        cx,
        rules::CACHE,
        settings.release.engine != Engine::Valkey,
        code::INVALID_PARAMETER_VALUE,
        [Engine],
        "This API doesn't support Valkey engine. Please use CreateReplicationGroup API for Valkey cluster creation."
    );
    admit!(
        cx,
        rules::CACHE,
        settings.release.engine == Engine::Memcached || settings.transit.is_none(),
        COMBINATION,
        [Engine, TransitEncryptionEnabled],
        "Encryption feature is not supported for engine REDIS."
    );
    admit!(
        cx,
        rules::FIT,
        !settings.parameters(cx)?.is_clustered(),
        COMBINATION,
        [CacheParameterGroupName],
        "A parameter group with cluster-enabled cannot be used for a cache cluster. Use a replication group."
    );
    settings.admit(cx)
}

pub fn create_cache_cluster(tx: &mut Tx, input: api::CreateCacheClusterInput) -> Result<api::CreateCacheClusterOutput> {
    let name = input.cache_cluster_id.as_deref().unwrap_or_default();
    let id = new_id::<Cluster>(tx, "CacheClusterId", name, 50, code::CACHE_CLUSTER_ALREADY_EXISTS)?;
    let zone = given(input.preferred_availability_zone.clone());
    let cluster = if let Some(group) = given(input.replication_group_id.clone()) {
        let member = ReplicationGroup::add_replica(tx, &group, id, zone.as_ref())?;
        Cluster { is_provided: false, ..Arc::unwrap_or_clone(member) }
    } else {
        let engine = input.engine.as_deref().unwrap_or_default().parse()?;
        let settings = Settings::new(tx, engine, &reshape::<Wanted>(&input), false)?;
        admit_alone(tx, &settings)?;
        let mut cluster =
            Cluster { id, group: None, settings, nodes: Vec::new(), is_provided: false, created: tx.now() };
        if let Some(zone) = zone {
            cluster.grow(tx, 1, &[zone], None)?;
        }
        cluster.grow(tx, input.num_cache_nodes.unwrap_or(1), &input.preferred_availability_zones, input.az_mode)?;
        cluster
    };
    let tags = TAGS.requested(tx, &input.tags)?;
    let cluster = tx.create(cluster, tags);
    Ok(api::CreateCacheClusterOutput { cache_cluster: Some(tx.shown_as(&*cluster, "creating")) })
}

pub fn describe_cache_clusters(
    cx: &Snapshot,
    input: api::DescribeCacheClustersInput,
) -> Result<api::DescribeCacheClustersOutput> {
    let paging = page(input.max_records, input.marker);
    let is_alone_only = input.show_cache_clusters_not_in_replication_groups == Some(true);
    let clusters = named_or_all::<Cluster>(cx, input.cache_cluster_id, &paging)?;
    let (mut cache_clusters, marker) =
        paging.described(cx, clusters.filter(|it| !is_alone_only || it.group.is_none()))?;
    if input.show_cache_node_info != Some(true) {
        cache_clusters.iter_mut().for_each(|cluster| cluster.cache_nodes.clear());
    }
    Ok(api::DescribeCacheClustersOutput { cache_clusters, marker })
}

pub fn modify_cache_cluster(tx: &mut Tx, input: api::ModifyCacheClusterInput) -> Result<api::ModifyCacheClusterOutput> {
    let mut cluster = tx.edit::<Cluster>(input.cache_cluster_id.as_deref().unwrap_or_default())?;
    tx.admit_settled(&cluster.id, code::INVALID_CACHE_CLUSTER_STATE)?;
    let mut settings = cluster.settings.clone();
    settings.change(tx, &reshape::<Wanted>(&input))?;
    settings.topic.take_if(|_| input.notification_topic_status.as_deref() == Some("inactive"));
    if cluster.group.is_none() {
        admit_alone(tx, &settings)?;
    }
    cluster.take_settings(tx, settings)?;
    let mut removed = Vec::new();
    if let Some(count) = input.num_cache_nodes {
        cluster.grow(tx, count, &input.new_availability_zones, input.az_mode)?;
        removed = cluster.nodes.split_off(count.unsigned_abs() as usize);
        admit!(
            tx,
            rules::CACHE,
            removed.len() == input.cache_node_ids_to_remove.len(),
            code::INVALID_PARAMETER_VALUE,
            [NumCacheNodes, CacheNodeIdsToRemove],
            "The number of cache node IDs to remove must be {}.",
            removed.len()
        );
    }
    let cluster = tx.put(cluster);
    removed.iter().try_for_each(|node| node.delete(tx))?;
    Ok(api::ModifyCacheClusterOutput { cache_cluster: Some(tx.shown_as(&*cluster, "modifying")) })
}

pub fn delete_cache_cluster(tx: &mut Tx, input: api::DeleteCacheClusterInput) -> Result<api::DeleteCacheClusterOutput> {
    let cluster = tx.get::<Cluster>(&input.cache_cluster_id)?;
    tx.admit_settled(&cluster.id, code::INVALID_CACHE_CLUSTER_STATE)?;
    if let Some(group) = &cluster.group {
        ReplicationGroup::remove_replica(tx, group, &cluster.id)?;
    }
    let shown = tx.shown_as(&*cluster, "deleting");
    Cluster::delete(tx, &cluster.id)?;
    Ok(api::DeleteCacheClusterOutput { cache_cluster: Some(shown) })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn only_memcached_has_several_nodes() {
        let aws = Aws::start();
        let named = json!({"CacheClusterId": "sessions"});
        let request = |engine: &str| {
            with(named.clone(), json!({"Engine": engine, "CacheNodeType": "cache.t4g.micro", "NumCacheNodes": 3}))
        };
        aws.refused("CreateCacheCluster", request("redis"), INVALID);
        assert!(aws.refused("CreateCacheCluster", request("valkey"), INVALID).contains("CreateReplicationGroup"));
        aws.ok("CreateCacheCluster", request("memcached"));
        aws.refused("ModifyCacheCluster", with(named.clone(), json!({"NumCacheNodes": 2})), INVALID);
        let smaller = aws.ok(
            "ModifyCacheCluster",
            with(named.clone(), json!({"NumCacheNodes": 2, "CacheNodeIdsToRemove": ["0003"]})),
        );
        assert_eq!(each(&smaller["CacheCluster"]["CacheNodes"], "CacheNodeId"), ["0001", "0002"]);
        aws.ok("DeleteCacheCluster", named);
        assert_eq!(aws.ok("DescribeNetworkInterfaces", json!({}))["NetworkInterfaces"], json!([]));
    }

    #[test]
    fn a_replica_can_leave_its_group_and_the_primary_cannot() {
        let aws = Aws::start();
        aws.ok("CreateReplicationGroup", new_group(json!({})));
        aws.ok("CreateCacheCluster", about_group(json!({"CacheClusterId": "reader"})));
        assert_eq!(shown_group(&aws)["MemberClusters"], json!(["cache-001", "reader"]));
        aws.refused("DeleteCacheCluster", json!({"CacheClusterId": "cache-001"}), "InvalidCacheClusterState");
        aws.ok("DeleteCacheCluster", json!({"CacheClusterId": "reader"}));
    }
}
