//! What a change does to a resource on AWS, by its Terraform type: whether data is lost with it, and what interrupts it.

use mocklord_core::assume::Json;

/// Those that hold data, beside the types of the kinds that say so themselves. Most are on cfn-lint's list of stateful types.
const STATEFUL: &[&str] = &[
    "aws_backup_vault",
    "aws_cloudformation_stack",
    "aws_codeartifact_repository",
    "aws_codecommit_repository",
    "aws_cognito_user_pool",
    "aws_docdb_cluster",
    "aws_docdbelastic_cluster",
    "aws_dsql_cluster",
    "aws_dynamodb_global_table",
    "aws_ecr_repository",
    "aws_elasticsearch_domain",
    "aws_emr_cluster",
    "aws_fsx_lustre_file_system",
    "aws_fsx_ontap_file_system",
    "aws_fsx_ontap_volume",
    "aws_fsx_openzfs_file_system",
    "aws_fsx_openzfs_volume",
    "aws_fsx_windows_file_system",
    "aws_glacier_vault",
    "aws_keyspaces_table",
    "aws_kinesis_stream",
    "aws_kms_external_key",
    "aws_memorydb_cluster",
    "aws_mq_broker",
    "aws_msk_cluster",
    "aws_msk_serverless_cluster",
    "aws_neptune_cluster",
    "aws_opensearch_domain",
    "aws_opensearchserverless_collection",
    "aws_organizations_account",
    "aws_qldb_ledger",
    "aws_redshift_cluster",
    "aws_redshiftserverless_namespace",
    "aws_s3_directory_bucket",
    "aws_s3tables_table",
    "aws_simpledb_domain",
    "aws_timestreamwrite_table",
];

/// With one of these attributes, a resource is a copy of another's data.
const OF_A_REPLICA: &[(&str, &str)] = &[
    ("aws_db_instance", "replicate_source_db"),
    ("aws_elasticache_cluster", "replication_group_id"),
    ("aws_rds_cluster", "replication_source_identifier"),
];

const RESTARTS: &str = "it restarts";
const NEW_CLASS: &str = "it is down while it moves to the new class";
const STOPPED: &str = "it is stopped and started";
/// The updates that AWS's guides name as interrupting a resource, by its type and the argument.
const OUTAGES: &[(&str, &str, &str)] = &[
    ("aws_db_instance", "db_subnet_group_name", "it is down while it moves to the new subnets"),
    ("aws_db_instance", "identifier", "it restarts, and gets another endpoint"),
    ("aws_db_instance", "instance_class", NEW_CLASS),
    ("aws_db_instance", "license_model", RESTARTS),
    ("aws_db_instance", "port", RESTARTS),
    ("aws_docdb_cluster_instance", "instance_class", NEW_CLASS),
    ("aws_elasticache_cluster", "node_type", "its nodes are replaced"),
    ("aws_instance", "instance_type", STOPPED),
    ("aws_instance", "user_data", STOPPED),
    ("aws_instance", "user_data_base64", STOPPED),
    ("aws_mq_broker", "host_instance_type", RESTARTS),
    ("aws_neptune_cluster_instance", "instance_class", NEW_CLASS),
    ("aws_rds_cluster", "db_cluster_instance_class", NEW_CLASS),
    ("aws_rds_cluster", "port", RESTARTS),
    ("aws_rds_cluster_instance", "instance_class", NEW_CLASS),
    ("aws_redshift_cluster", "node_type", "it is read-only or down while it is resized"),
    ("aws_redshift_cluster", "number_of_nodes", "it is read-only or down while it is resized"),
    ("aws_vpn_connection", "customer_gateway_id", "its tunnels are down for some minutes"),
    ("aws_vpn_connection", "transit_gateway_id", "its tunnels are down for some minutes"),
    ("aws_vpn_connection", "vpn_gateway_id", "its tunnels are down for some minutes"),
];
/// Those that are down while their `engine_version` changes.
const WITH_AN_ENGINE: &[&str] =
    &["aws_db_instance", "aws_docdb_cluster", "aws_mq_broker", "aws_neptune_cluster", "aws_rds_cluster"];

pub fn is_stateful(type_name: &str) -> bool {
    STATEFUL.contains(&type_name)
}

/// Whether the data of a stateful resource with these attributes is still there once Terraform has destroyed it.
pub fn keeps_its_data(type_name: &str, attributes: &Json) -> bool {
    let is_replica = OF_A_REPLICA.iter().any(|&(of, name)| of == type_name && is_given(&attributes[name]));
    is_replica || attributes["skip_destroy"] == true
}

/// What is left of a stateful resource with these attributes once it is destroyed.
pub fn what_is_left(attributes: &Json) -> String {
    let first = |names: &[&str]| names.iter().map(|&name| &attributes[name]).find(|value| !value.is_null());
    let name = first(&["final_snapshot_identifier", "final_snapshot_name"]).filter(|name| is_given(name));
    let is_kept = match first(&["skip_final_snapshot", "skip_final_backup"]) {
        Some(skips) => *skips == false,
        None => name.is_some() || attributes["final_snapshot"] == true,
    };
    let could_have_snapshot = attributes.as_object().is_some_and(|all| all.keys().any(|name| name.contains("final_")));
    let days = first(&["recovery_window_in_days", "deletion_window_in_days"]).and_then(Json::as_u64);
    match (is_kept, name.and_then(Json::as_str), days) {
        (true, Some(name), _) => format!("the final snapshot {name} is kept"),
        (true, None, _) => "a final snapshot is kept".into(),
        (false, _, Some(days @ 1..)) => format!("it can be restored for {days} days"),
        (false, ..) if could_have_snapshot => "no final snapshot is kept".into(),
        (false, ..) => "no copy is kept".into(),
    }
}

/// How updating an argument interrupts a resource, and when.
pub fn outage(type_name: &str, argument: &str, before: &Json, after: &Json) -> Option<String> {
    let is_on = |attributes: &Json| attributes[argument].as_u64().is_some_and(|days| days > 0);
    let what = match argument {
        _ if after["blue_green_update"][0]["enabled"] == true => return None,
        "engine_version" if WITH_AN_ENGINE.contains(&type_name) => upgrade(before, after)?,
        "backup_retention_period" if type_name == "aws_db_instance" && is_on(before) != is_on(after) => RESTARTS,
        _ => OUTAGES.iter().find(|&&(of, name, _)| of == type_name && name == argument)?.2,
    };
    let waits = waits_for_maintenance(after) && argument != "port";
    Some(format!("{what}{}", if waits { ", in its next maintenance window" } else { "" }))
}

/// Whether AWS keeps most updates of a resource with these attributes pending.
pub fn waits_for_maintenance(attributes: &Json) -> bool {
    attributes.get("apply_immediately").is_some_and(|now| *now != true)
}

/// None if the new version only says less exactly what runs already.
fn upgrade(before: &Json, after: &Json) -> Option<&'static str> {
    let running = ["engine_version_actual", "engine_version"].iter().find_map(|&name| before[name].as_str())?;
    let Some(wanted) = after["engine_version"].as_str() else { return Some("it is down during the upgrade") };
    let counts_two =
        ["mysql", "mariadb"].iter().any(|name| before["engine"].as_str().is_some_and(|it| it.contains(name)));
    let length = if counts_two { 2 } else { 1 };
    let is_major = !running.split('.').take(length).eq(wanted.split('.').take(length));
    let is_running = running.split('.').take(wanted.split('.').count()).eq(wanted.split('.'));
    (!is_running).then_some(if is_major {
        "it is down during a major upgrade"
    } else {
        "it is down during a minor upgrade"
    })
}

fn is_given(value: &Json) -> bool {
    value.as_str().is_some_and(|text| !text.is_empty())
}

#[cfg(test)]
mod tests {
    use mocklord_core::assume::json;

    use super::*;

    #[test]
    fn an_upgrade_is_major_by_its_engine() {
        let upgrade = |engine: &str, old: &str, new: &str| {
            let (before, after) =
                (json!({"engine": engine, "engine_version_actual": old}), json!({"engine_version": new}));
            outage("aws_db_instance", "engine_version", &before, &after)
        };
        assert_eq!(upgrade("mysql", "8.0.40", "8.4").unwrap(), "it is down during a major upgrade");
        assert_eq!(upgrade("postgres", "15.3", "15.7").unwrap(), "it is down during a minor upgrade");
        assert_eq!(upgrade("postgres", "15.3", "15"), None);
    }

    #[test]
    fn a_final_snapshot_is_kept_only_if_it_is_asked_for() {
        let skipped = json!({"skip_final_snapshot": true, "final_snapshot_identifier": "last"});
        assert_eq!(what_is_left(&skipped), "no final snapshot is kept");
        assert_eq!(what_is_left(&json!({"final_snapshot_identifier": "last"})), "the final snapshot last is kept");
        assert_eq!(what_is_left(&json!({"name": "jobs"})), "no copy is kept");
        assert_eq!(what_is_left(&json!({"recovery_window_in_days": 7})), "it can be restored for 7 days");
    }
}
