//! What RDS has on offer, from the catalog: versions, classes, options and certificates.

use std::time::Duration;

use mocklord_catalog::{DbEngine, DbOption, DbVersion, compare_versions};
use mocklord_core::ids::Entropy;

use super::database::{CERTIFICATES, DEFAULT_CERTIFICATE, Engine, MAGNETIC, supports_insights};
use super::global_cluster;
use super::prelude::*;

const VERSION_FILTERS: Filters<api::DBEngineVersion> = filters! {
    "db-parameter-group-family" => db_parameter_group_family,
    "engine" => engine,
    "engine-mode" => supported_engine_modes,
    "engine-version" => engine_version,
    "status" => status,
};

/// The versions that a database can be created with, and with `all` the retired ones too.
fn versions(cx: &Snapshot, engine: &DbEngine, wanted: Option<&String>, all: bool) -> Vec<DbVersion> {
    let mut versions = cx.catalog().db_versions(engine);
    versions.retain(|it| all || !it.retired || !cx.enforces(rules::RETIRED_VERSION));
    versions.retain(|it| {
        wanted.is_none_or(|wanted| it.version == *wanted || it.version.starts_with(&format!("{wanted}.")))
    });
    versions
}

fn texts<'a>(texts: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    texts.into_iter().map(String::from).collect()
}

pub fn describe_db_engine_versions(
    cx: &Snapshot,
    input: api::DescribeDBEngineVersionsInput,
) -> Result<api::DescribeDBEngineVersionsOutput> {
    let mut shown = Vec::new();
    for engine in cx.catalog().db_engines().iter().filter(|engine| input.engine.iter().all(|name| name == engine.name))
    {
        let mut found = versions(cx, engine, input.engine_version.as_ref(), input.include_all == Some(true));
        found.retain(|it| input.db_parameter_group_family.iter().all(|family| *family == it.family.name));
        if input.default_only == Some(true) && found.len() > 1 {
            let of_major = || cx.catalog().db_version(engine, &found.last()?.family.major);
            let default = cx.catalog().default_db_version(engine).filter(|it| found.contains(it)).or_else(of_major);
            found = default.into_iter().collect();
        }
        let current = versions(cx, engine, None, false);
        shown.extend(found.iter().map(|version| engine_version(engine, version, &current)));
    }
    let (db_engine_versions, marker) = Listing::new(cx, input.max_records, input.marker)?.filtered(
        cx,
        &VERSION_FILTERS,
        &input.filters,
        paging::numbered(shown),
    )?;
    Ok(api::DescribeDBEngineVersionsOutput { db_engine_versions, marker })
}

/// The commonest, with the default first.
fn character_sets(kind: EngineKind) -> &'static [&'static str] {
    match kind {
        EngineKind::Oracle => {
            &["AL32UTF8", "JA16SJIS", "US7ASCII", "UTF8", "WE8ISO8859P1", "WE8ISO8859P15", "WE8MSWIN1252", "ZHS16GBK"]
        }
        EngineKind::SqlServer => {
            &["SQL_Latin1_General_CP1_CI_AS", "Japanese_CI_AS", "Latin1_General_BIN", "Latin1_General_CI_AS"]
        }
        _ => &[],
    }
}

/// What a role can be associated with a database for.
pub fn features(kind: EngineKind) -> &'static [&'static str] {
    match kind.dialect() {
        EngineKind::Postgres if kind.is_aurora() => {
            &["Bedrock", "Comprehend", "Lambda", "s3Export", "s3Import", "SageMaker"]
        }
        EngineKind::Oracle => &["EFS_INTEGRATION", "S3_INTEGRATION"],
        EngineKind::SqlServer | EngineKind::Db2 => &["S3_INTEGRATION"],
        EngineKind::Postgres => &["Lambda", "s3Export", "s3Import"],
        _ => &[],
    }
}

/// The catalog has no upgrade paths, so every later version that is current is a target.
fn engine_version(engine: &DbEngine, version: &DbVersion, current: &[DbVersion]) -> api::DBEngineVersion {
    let target = |target: &DbVersion| api::UpgradeTarget {
        engine: Some(engine.name.into()),
        engine_version: Some(target.version.clone()),
        auto_upgrade: Some(false),
        is_major_version_upgrade: Some(target.family != version.family),
        ..Default::default()
    };
    let is_aurora = engine.kind.is_aurora();
    let character_set =
        |&name: &&str| api::CharacterSet { character_set_name: Some(name.into()), character_set_description: None };
    let character_sets = Vec::from_iter(character_sets(engine.kind).iter().map(character_set));
    api::DBEngineVersion {
        engine: Some(engine.name.into()),
        engine_version: Some(version.version.clone()),
        major_engine_version: Some(version.family.major.clone()),
        db_parameter_group_family: Some(version.family.name.clone()),
        db_engine_description: Some(engine.name.into()),
        db_engine_version_description: Some(format!("{} {}", engine.name, version.version)),
        status: Some(if version.retired { "deprecated" } else { "available" }.into()),
        valid_upgrade_target: current
            .iter()
            .filter(|it| compare_versions(&it.version, &version.version).is_gt())
            .map(target)
            .collect(),
        exportable_log_types: texts(engine.log_types.iter().copied()),
        supports_log_exports_to_cloudwatch_logs: Some(true),
        supports_read_replica: Some(!is_aurora),
        supports_global_databases: Some(is_aurora),
        supports_parallel_query: Some(engine.name == "aurora-mysql"),
        default_character_set: character_sets.first().cloned(),
        supported_character_sets: character_sets,
        supported_feature_names: texts(features(engine.kind).iter().copied()),
        supports_limitless_database: Some(version.version.ends_with("-limitless")),
        supported_engine_modes: texts(is_aurora.then_some("provisioned")),
        supported_ca_certificate_identifiers: texts(CERTIFICATES.map(|(name, _)| name)),
        ..Default::default()
    }
}

pub fn describe_orderable_db_instance_options(
    cx: &Snapshot,
    input: api::DescribeOrderableDBInstanceOptionsInput,
) -> Result<api::DescribeOrderableDBInstanceOptionsOutput> {
    let Some(engine) = Engine::listed(cx, &input.engine)? else { return Ok(Default::default()) };
    let licenses: Vec<_> =
        engine.license_models.iter().filter(|license| input.license_model.iter().all(|it| it == *license)).collect();
    let mut kinds = cx.catalog().db_storage_types(engine.kind);
    kinds.retain(|kind| *kind != MAGNETIC || !cx.enforces(rules::RETIRED_VERSION));
    let variants = Vec::from_iter(licenses.iter().flat_map(|license| kinds.iter().map(move |kind| (**license, *kind))));
    // A key starts with the position of a version, so that a page skips the earlier versions whole.
    let paging = Paging::new(input.max_records, input.marker).default_size(1000);
    let resumed = paging.after().and_then(|key| key.split_once(' ')?.0.parse().ok()).unwrap_or(0);
    let mut versions = versions(cx, &engine, input.engine_version.as_ref(), false);
    if let Some(version) = input.engine_version.as_ref().filter(|version| !version.is_empty()) {
        admit!(
            cx,
            rules::ENGINE,
            !versions.is_empty() || engine.kind == EngineKind::Oracle,
            code::INVALID_PARAMETER_COMBINATION,
            [Engine, EngineVersion],
            "Cannot find version {version} for {}",
            engine.name
        );
    }
    // Even where they are let in, retired versions would make the whole list several times as long as AWS's.
    versions.retain(|version| !version.retired || input.engine_version.is_some());
    let offers = versions.iter().enumerate().skip(resumed).flat_map(|(position, version)| {
        let mut classes = cx.catalog().db_classes(cx.region(), version);
        classes.retain(|class| input.db_instance_class.iter().all(|it| it == class));
        let offers = classes.into_iter().flat_map(|class| variants.iter().map(move |variant| (class.clone(), variant)));
        paging::numbered(offers).map(move |(number, offer)| (format!("{position:06} {number}"), (version, offer)))
    });
    let (page, marker) = paging.by_key(offers)?;
    let zones = cx.catalog().region(cx.region()).into_iter().flat_map(|region| region.zones);
    let zones = Vec::from_iter(zones.map(|zone| api::AvailabilityZone { name: Some(zone.name) }));
    let cluster_classes = cx.catalog().db_cluster_classes(cx.region(), engine.name);
    let shown = page.into_iter().map(|(version, (class, (license, kind)))| api::OrderableDBInstanceOption {
        engine_version: Some(version.version.clone()),
        license_model: Some((*license).into()),
        availability_zones: zones.clone(),
        supports_clusters: Some(engine.kind.is_aurora() || cluster_classes.contains(&class)),
        ..orderable(cx, &engine, class, kind)
    });
    Ok(api::DescribeOrderableDBInstanceOptionsOutput { orderable_db_instance_options: shown.collect(), marker })
}

fn orderable(cx: &Snapshot, engine: &DbEngine, class: String, kind: &str) -> api::OrderableDBInstanceOption {
    let (limits, is_aurora) = (cx.catalog().db_storage(engine.kind, kind), engine.kind.is_aurora());
    let (size, iops) = (limits.as_ref().map(|it| &it.size_gib), limits.as_ref().and_then(|it| it.iops.as_ref()));
    api::OrderableDBInstanceOption {
        engine: Some(engine.name.into()),
        storage_type: Some(kind.into()),
        min_storage_size: size.and_then(|it| (*it.start()).try_into().ok()),
        max_storage_size: size.and_then(|it| (*it.end()).try_into().ok()),
        min_iops_per_db_instance: iops.and_then(|it| (*it.start()).try_into().ok()),
        max_iops_per_db_instance: iops.and_then(|it| (*it.end()).try_into().ok()),
        supports_iops: Some(iops.is_some()),
        multi_az_capable: Some(!is_aurora && engine.name != "sqlserver-ex"),
        read_replica_capable: Some(!is_aurora),
        supports_storage_autoscaling: Some(!is_aurora),
        supports_global_databases: Some(is_aurora && global_cluster::takes_class(&class)),
        supported_engine_modes: texts(is_aurora.then_some("provisioned")),
        supported_network_types: texts(["IPV4", "DUAL"]),
        vpc: Some(true),
        supports_storage_encryption: Some(true),
        supports_enhanced_monitoring: Some(true),
        supports_iam_database_authentication: Some(matches!(
            engine.kind.dialect(),
            EngineKind::Mysql | EngineKind::Postgres
        )),
        supports_performance_insights: Some(supports_insights(Some(engine.kind), &class)),
        supports_kerberos_authentication: Some(engine.name != "mariadb"),
        db_instance_class: Some(class),
        ..Default::default()
    }
}

pub fn describe_option_group_options(
    cx: &Snapshot,
    input: api::DescribeOptionGroupOptionsInput,
) -> Result<api::DescribeOptionGroupOptionsOutput> {
    let families = match &input.major_engine_version {
        Some(major) => super::option_group::family(cx, &input.engine_name, major)?.into_iter().collect(),
        None => {
            Engine::listed(cx, &input.engine_name)?.map(|engine| cx.catalog().db_families(&engine)).unwrap_or_default()
        }
    };
    let options = families.iter().flat_map(|family| {
        let shown = cx.catalog().db_options(family).into_iter().map(option);
        shown.map(|shown| api::OptionGroupOption {
            engine_name: Some(family.engine.into()),
            major_engine_version: Some(family.major.clone()),
            ..shown
        })
    });
    let (option_group_options, marker) = Listing::new(cx, input.max_records, input.marker)?.0.by_position(options)?;
    Ok(api::DescribeOptionGroupOptionsOutput { option_group_options, marker })
}

fn option(option: DbOption) -> api::OptionGroupOption {
    let settings = option.settings.into_iter().map(|setting| api::OptionGroupOptionSetting {
        setting_name: Some(setting.name),
        setting_description: Some(setting.description),
        default_value: setting.default_value,
        apply_type: Some(setting.apply_type.as_str().to_uppercase()),
        allowed_values: setting.allowed_values.map(|allowed| allowed.0),
        is_modifiable: Some(setting.is_modifiable),
        is_required: Some(setting.is_required),
        ..Default::default()
    });
    let versions = option
        .versions
        .into_iter()
        .map(|it| api::OptionVersion { version: Some(it.version), is_default: Some(it.is_default) });
    api::OptionGroupOption {
        name: Some(option.name),
        description: Some(option.description),
        minimum_required_minor_engine_version: Some(option.minimum_required_minor_engine_version),
        port_required: Some(option.port_required),
        default_port: option.default_port.map(i32::from),
        options_depended_on: option.depends_on,
        options_conflicts_with: option.conflicts_with,
        persistent: Some(option.persistent),
        permanent: Some(option.permanent),
        requires_auto_minor_engine_version_upgrade: Some(option.requires_auto_minor_engine_version_upgrade),
        vpc_only: Some(option.vpc_only),
        supports_option_version_downgrade: option.supports_option_version_downgrade,
        copyable_cross_account: Some(option.copyable_cross_account),
        option_group_option_settings: settings.collect(),
        option_group_option_versions: versions.collect(),
        ..Default::default()
    }
}

pub fn describe_certificates(
    cx: &Snapshot,
    input: api::DescribeCertificatesInput,
) -> Result<api::DescribeCertificatesOutput> {
    let wanted = CERTIFICATES.into_iter().filter(|(name, _)| input.certificate_identifier.iter().all(|it| it == name));
    let certificate = |(name, years): (&str, u64)| api::Certificate {
        certificate_identifier: Some(name.into()),
        certificate_type: Some("CA".into()),
        certificate_arn: Some(format!("arn:{}:rds:{}::cert:{name}", cx.scope().partition(), cx.region())),
        valid_from: Some(Timestamp::GENESIS),
        valid_till: Some(Timestamp::GENESIS + Duration::from_hours(years * 365 * 24)),
        thumbprint: Some(Entropy::keyed(&[cx.region().as_bytes(), name.as_bytes()]).hex(40)),
        customer_override: Some(false),
        ..Default::default()
    };
    let certificates: Vec<_> = wanted.map(certificate).collect();
    ensure!(
        !certificates.is_empty(),
        code::CERTIFICATE_NOT_FOUND,
        [CertificateIdentifier],
        "Certificate not found: {}",
        input.certificate_identifier.unwrap_or_default()
    );
    Ok(api::DescribeCertificatesOutput {
        default_certificate_for_new_launches: Some(DEFAULT_CERTIFICATE.into()),
        certificates,
        marker: None,
    })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn what_is_on_offer_can_be_created() {
        let aws = Aws::start();
        let default = aws.ok("DescribeDBEngineVersions", json!({"Engine": "postgres", "DefaultOnly": true}));
        let [version] = &each(&default["DBEngineVersions"], "EngineVersion")[..] else { panic!("{default}") };
        assert_eq!(aws.ok("CreateDBInstance", instance(json!({})))["DBInstance"]["EngineVersion"], *version);

        let wanted = json!({"Engine": "postgres", "EngineVersion": version, "DBInstanceClass": "db.t3.micro"});
        let kinds =
            each(&aws.ok("DescribeOrderableDBInstanceOptions", wanted)["OrderableDBInstanceOptions"], "StorageType");
        assert!(kinds.contains(&json!("gp3")) && !kinds.contains(&json!("standard")), "{kinds:?}");
        aws.refused("DescribeCertificates", json!({"CertificateIdentifier": "rds-ca-2019"}), "CertificateNotFound");
    }
}
