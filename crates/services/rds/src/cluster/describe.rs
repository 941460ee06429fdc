//! How a cluster is shown and found.

use super::DbCluster;
use crate::activity_stream::ActivityStream;
use crate::cluster_endpoint::CustomEndpoint;
use crate::database::Network;
use crate::global_cluster::GlobalCluster;
use crate::instance::DbInstance;
use crate::prelude::*;

const FILTERS: Filters<api::DBCluster> = filters! {
    "clone-group-id" => clone_group_id,
    "db-cluster-id" => db_cluster_identifier,
    "db-cluster-resource-id" => db_cluster_resource_id,
    "domain" => domain_memberships.domain,
    "engine" => engine,
};

pub fn describe_db_clusters(
    cx: &Snapshot,
    mut input: api::DescribeDBClustersInput,
) -> Result<api::DescribeDBClustersOutput> {
    let name = listing::unless_filtered(input.db_cluster_identifier, "db-cluster-id", &mut input.filters);
    let listing = Listing::new(cx, input.max_records, input.marker)?;
    let clusters = listing.databases::<DbCluster>(cx, name, &input.filters)?;
    let (db_clusters, marker) = listing.described(cx, &FILTERS, &input.filters, clusters)?;
    Ok(api::DescribeDBClustersOutput { db_clusters, marker })
}

pub fn cluster(cx: &Snapshot, cluster: &DbCluster) -> api::DBCluster {
    let (members, aurora, arn) = (cluster.members(cx), &cluster.aurora, names::arn(cx, &cluster.name));
    let member = |member: &Arc<DbInstance>| api::DBClusterMember {
        db_instance_identifier: member.name.shown(),
        is_cluster_writer: Some(cluster.is_writer(member)),
        db_cluster_parameter_group_status: Some("in-sync".into()),
        promotion_tier: member.promotion_tier,
    };
    let global = cluster.global.as_ref().and_then(|id| cx.find::<GlobalCluster>(id));
    let primary = global.as_ref().and_then(|global| global.primary_arn(cx));
    let status = |is_on| if is_on { "enabled" } else { "disabled" };
    api::DBCluster {
        db_cluster_identifier: cluster.name.shown(),
        status: shown_status(cx, cluster),
        endpoint: Some(names::host(cx, &cluster.name, "cluster-")),
        reader_endpoint: Some(names::host(cx, &cluster.name, "cluster-ro-")),
        custom_endpoints: cx
            .linked::<CustomEndpoint, _>(&cluster.name)
            .filter_map(|it| it.describe(cx).endpoint)
            .collect(),
        hosted_zone_id: names::hosted_zone(cx),
        availability_zones: cluster.zones.clone(),
        multi_az: Some(members.windows(2).any(|pair| pair[0].placement.zone() != pair[1].placement.zone())),
        db_cluster_members: members.iter().map(member).collect(),
        global_cluster_identifier: cluster.global.as_ref().and_then(Id::shown),
        read_replica_identifiers: global
            .filter(|_| primary.as_ref() == Some(&arn))
            .map(|it| it.secondary_arns(cx))
            .unwrap_or_default(),
        replication_source_identifier: primary.filter(|primary| *primary != arn).or(cluster.source.clone()),
        db_cluster_arn: Some(arn),
        engine_mode: Some(aurora.mode().into()),
        scaling_configuration_info: aurora.shown_scaling(),
        serverless_v2_scaling_configuration: aurora.capacity.clone(),
        backtrack_window: aurora.backtrack_seconds,
        http_endpoint_enabled: Some(aurora.has_http_endpoint),
        global_write_forwarding_requested: Some(aurora.forwards_globally),
        global_write_forwarding_status: cluster.global.as_ref().map(|_| status(aurora.forwards_globally).into()),
        local_write_forwarding_status: Some(status(aurora.forwards_locally).into()),
        cluster_scalability_type: aurora.is_limitless.then_some(api::ClusterScalabilityType::Limitless),
        cross_account_clone: Some(false),
        tag_list: tags::shown(cx, &cluster.name),
        ..database(cx, &cluster.name, cluster.db.clone())
    }
}

/// AWS takes a moment to show a stop. Ansible's module relies on that: after a stop, it waits for `available`.
fn shown_status(cx: &Snapshot, cluster: &DbCluster) -> Option<String> {
    match cx.transition(&cluster.name) {
        Some("stopping") if cx.is_first_to_see(&cluster.name) => Some("available".into()),
        transition => Some(transition.map_or_else(|| cluster.db.state.name(), String::from)),
    }
}

fn database(cx: &Snapshot, name: &Id<DbCluster>, db: Database) -> api::DBCluster {
    let (stream, is_aurora) = (db.stream.as_ref(), db.engine.is_aurora());
    api::DBCluster {
        pending_modified_values: pending(&db),
        certificate_details: (!is_aurora).then(|| db.shown_certificate()),
        cluster_create_time: Some(db.created),
        earliest_restorable_time: Some(db.created),
        latest_restorable_time: Some(db.created),
        backup_retention_period: Some(db.backup_days),
        preferred_backup_window: db.windows.backup(),
        preferred_maintenance_window: db.windows.maintenance(),
        port: Some(db.port),
        db_subnet_group: Some(db.network.group_name().into()),
        vpc_security_groups: Network::shown_groups(&db.network.groups),
        publicly_accessible: (!is_aurora).then_some(db.network.is_public),
        network_type: db.network.shown_type(),
        associated_roles: db.roles.into_iter().map(Into::into).collect(),
        auto_minor_version_upgrade: Some(db.upgrades_itself),
        copy_tags_to_snapshot: Some(db.copies_tags),
        deletion_protection: Some(db.is_protected),
        iam_database_authentication_enabled: Some(db.has_iam_authentication),
        monitoring_interval: db.monitoring.as_ref().map(|monitoring| monitoring.seconds),
        monitoring_role_arn: db.monitoring.and_then(|monitoring| monitoring.role),
        database_insights_mode: db.insights.mode(),
        performance_insights_enabled: Some(db.insights.is_on),
        performance_insights_kms_key_id: db.insights.key(),
        performance_insights_retention_period: db.insights.days(),
        activity_stream_status: ActivityStream::status(cx, name, stream),
        activity_stream_mode: stream.map(|stream| stream.mode.clone()),
        activity_stream_kms_key_id: stream.map(|stream| stream.key.clone()),
        activity_stream_kinesis_stream_name: stream.map(|stream| stream.name.clone()),
        master_user_secret: db.master.shown_secret(cx, name),
        master_username: db.master.user,
        db_cluster_resource_id: db.resource_id,
        db_cluster_instance_class: db.class,
        db_cluster_parameter_group: db.parameter_group,
        database_name: db.name,
        engine: Some(db.engine.name),
        engine_version: Some(db.engine.version),
        engine_lifecycle_support: db.lifecycle_support,
        allocated_storage: Some(db.storage.size),
        iops: db.storage.iops,
        storage_throughput: db.storage.throughput,
        storage_type: Some(db.storage.kind).filter(|kind| kind != "aurora"),
        storage_encrypted: Some(db.key.is_some()),
        kms_key_id: db.key,
        domain_memberships: db.domain.into_iter().collect(),
        enabled_cloudwatch_logs_exports: db.logs.into_iter().collect(),
        ..Default::default()
    }
}

/// Absent when nothing is pending, which is what Terraform's provider waits for.
fn pending(db: &Database) -> Option<api::ClusterPendingModifiedValues> {
    let pending = db.pending.clone();
    let shown = api::ClusterPendingModifiedValues {
        db_cluster_identifier: pending.new_identifier,
        engine_version: pending.engine.map(|engine| engine.version),
        storage_type: pending.storage_type,
        allocated_storage: pending.allocated_storage,
        iops: pending.iops,
        ..Default::default()
    };
    (shown != Default::default()).then_some(shown)
}
