//! How an instance is shown and found.

use super::DbInstance;
use crate::activity_stream::ActivityStream;
use crate::database::Network;
use crate::prelude::*;
use crate::subnet_group::DbSubnetGroup;

const FILTERS: Filters<api::DBInstance> = filters! {
    "db-cluster-id" => db_cluster_identifier,
    "db-instance-id" => db_instance_identifier,
    "dbi-resource-id" => dbi_resource_id,
    "domain" => domain_memberships.domain,
    "engine" => engine,
};

pub fn describe_db_instances(
    cx: &Snapshot,
    mut input: api::DescribeDBInstancesInput,
) -> Result<api::DescribeDBInstancesOutput> {
    let name = listing::unless_filtered(input.db_instance_identifier, "db-instance-id", &mut input.filters);
    let listing = Listing::new(cx, input.max_records, input.marker)?;
    let instances = listing.databases::<DbInstance>(cx, name, &input.filters)?;
    let (db_instances, marker) = listing.described(cx, &FILTERS, &input.filters, instances)?;
    Ok(api::DescribeDBInstancesOutput { db_instances, marker })
}

pub fn instance(cx: &Snapshot, instance: &DbInstance) -> api::DBInstance {
    let db = instance.effective(cx);
    let of_cluster = instance.cluster.as_ref().and_then(|cluster| cx.transition(cluster));
    let of_cluster = of_cluster.filter(|state| ["starting", "stopping"].contains(state));
    let apply_status = if instance.awaits_reboot { "pending-reboot" } else { "in-sync" };
    let replication = |_| api::DBInstanceStatusInfo {
        status_type: Some("read replication".into()),
        normal: Some(true),
        status: Some("replicating".into()),
        message: None,
    };
    let backup_replica = |arn: &String| api::DBInstanceAutomatedBackupsReplication {
        db_instance_automated_backups_arn: Some(arn.clone()),
    };
    let host = names::host(cx, &instance.name, "");
    let endpoint =
        |address| api::Endpoint { address: Some(address), port: Some(db.port), hosted_zone_id: names::hosted_zone(cx) };
    // That of an Always On availability group.
    let has_listener = db.is_multi_az && matches!(db.engine.name.as_str(), "sqlserver-ee" | "sqlserver-se");
    api::DBInstance {
        db_instance_identifier: instance.name.shown(),
        db_instance_status: cx.state_of(&instance.name, of_cluster.map_or_else(|| db.state.name(), String::from)),
        db_instance_arn: cx.arn(&instance.name),
        db_cluster_identifier: instance.cluster.as_ref().and_then(Id::shown),
        listener_endpoint: has_listener.then(|| endpoint(format!("listener.{host}"))),
        endpoint: Some(endpoint(host)),
        availability_zone: instance.placement.zone(),
        secondary_availability_zone: instance.placement.standby_zone(),
        db_parameter_groups: vec![api::DBParameterGroupStatus {
            db_parameter_group_name: db.parameter_group.clone(),
            parameter_apply_status: Some(apply_status.into()),
        }],
        promotion_tier: instance.promotion_tier,
        read_replica_source_db_instance_identifier: instance
            .source
            .as_ref()
            .and_then(|source| source.shown::<DbInstance>(cx)),
        read_replica_db_instance_identifiers: instance
            .replicas
            .iter()
            .filter_map(|it| it.shown::<DbInstance>(cx))
            .collect(),
        replica_mode: instance.replica_mode.clone(),
        status_infos: instance.source.iter().map(replication).collect(),
        db_instance_automated_backups_replications: instance.backup_replicas.iter().map(backup_replica).collect(),
        tag_list: tags::shown(cx, &instance.name),
        ..database(cx, &instance.name, db)
    }
}

fn database(cx: &Snapshot, name: &Id<DbInstance>, db: Database) -> api::DBInstance {
    let (certificate, stream) = (db.shown_certificate(), db.stream.as_ref());
    let monitoring = db.monitoring.as_ref().filter(|monitoring| monitoring.is_on());
    let metrics = monitoring.map(|_| format!("log-group:RDSOSMetrics:log-stream:{}", db.stored_id()));
    api::DBInstance {
        pending_modified_values: Some(pending(&db)),
        instance_create_time: Some(db.created),
        latest_restorable_time: (db.backup_days > 0).then_some(db.created),
        backup_retention_period: Some(db.backup_days),
        backup_target: Some("region".into()),
        preferred_backup_window: db.windows.backup(),
        preferred_maintenance_window: db.windows.maintenance(),
        db_subnet_group: cx.find::<DbSubnetGroup>(db.network.group_name()).map(|group| group.describe(cx)),
        vpc_security_groups: Network::shown_groups(&db.network.groups),
        publicly_accessible: Some(db.network.is_public),
        network_type: db.network.shown_type(),
        db_instance_port: Some(0),
        customer_owned_ip_enabled: Some(false),
        option_group_memberships: db
            .option_group
            .iter()
            .map(|name| api::OptionGroupMembership { option_group_name: name.shown(), status: Some("in-sync".into()) })
            .collect(),
        associated_roles: db.roles.into_iter().map(Into::into).collect(),
        multi_az: Some(db.is_multi_az),
        auto_minor_version_upgrade: Some(db.upgrades_itself),
        copy_tags_to_snapshot: Some(db.copies_tags),
        deletion_protection: Some(db.is_protected),
        dedicated_log_volume: Some(db.has_log_volume),
        iam_database_authentication_enabled: Some(db.has_iam_authentication),
        monitoring_interval: Some(db.monitoring.as_ref().map_or(0, |monitoring| monitoring.seconds)),
        enhanced_monitoring_resource_arn: metrics.map(|stream| cx.scope().arn("logs", stream)),
        database_insights_mode: db.insights.mode(),
        performance_insights_enabled: Some(db.insights.is_on),
        performance_insights_kms_key_id: db.insights.key(),
        performance_insights_retention_period: db.insights.days(),
        activity_stream_status: ActivityStream::status(cx, name, stream),
        activity_stream_mode: stream.map(|stream| stream.mode.clone()),
        activity_stream_kms_key_id: stream.map(|stream| stream.key.clone()),
        activity_stream_kinesis_stream_name: stream.map(|stream| stream.name.clone()),
        activity_stream_engine_native_audit_fields_included: stream.map(|stream| stream.has_native_fields),
        ca_certificate_identifier: certificate.ca_identifier.clone(),
        certificate_details: Some(certificate),
        master_user_secret: db.master.shown_secret(cx, name),
        master_username: db.master.user,
        monitoring_role_arn: db.monitoring.and_then(|monitoring| monitoring.role),
        dbi_resource_id: db.resource_id,
        db_instance_class: db.class,
        db_name: db.name,
        engine: Some(db.engine.name),
        engine_version: Some(db.engine.version),
        engine_lifecycle_support: db.lifecycle_support,
        license_model: db.license,
        allocated_storage: Some(db.storage.size),
        max_allocated_storage: db.storage.ceiling,
        iops: db.storage.iops,
        storage_throughput: Some(db.storage.throughput.unwrap_or(0)),
        storage_type: Some(db.storage.kind),
        storage_encrypted: Some(db.key.is_some()),
        kms_key_id: db.key,
        character_set_name: db.character_set,
        nchar_character_set_name: db.national_character_set,
        timezone: db.timezone,
        domain_memberships: db.domain.into_iter().collect(),
        enabled_cloudwatch_logs_exports: db.logs.into_iter().collect(),
        processor_features: db.processor,
        ..Default::default()
    }
}

/// What is pending, and differs from what is there.
fn pending(db: &Database) -> api::PendingModifiedValues {
    let pending = db.pending.clone();
    api::PendingModifiedValues {
        db_instance_identifier: pending.new_identifier.map(|name| name.to_lowercase()),
        db_instance_class: pending.db_instance_class.filter(|class| Some(class) != db.class.as_ref()),
        engine_version: pending.engine.map(|engine| engine.version),
        license_model: pending.license_model.filter(|license| Some(license) != db.license.as_ref()),
        allocated_storage: pending.allocated_storage.filter(|&size| size != db.storage.size),
        storage_type: pending.storage_type.filter(|kind| *kind != db.storage.kind),
        iops: pending.iops.filter(|&iops| iops != db.storage.iops.unwrap_or(0)),
        storage_throughput: pending.storage_throughput.filter(|&rate| rate != db.storage.throughput.unwrap_or(0)),
        dedicated_log_volume: pending.dedicated_log_volume.filter(|&is_on| is_on != db.has_log_volume),
        multi_az: pending.multi_az.filter(|&is_on| is_on != db.is_multi_az),
        backup_retention_period: pending.backup_retention_period,
        db_subnet_group_name: pending.db_subnet_group_name.filter(|name| name != db.network.group_name()),
        processor_features: pending.processor_features.unwrap_or_default(),
        ..Default::default()
    }
}
