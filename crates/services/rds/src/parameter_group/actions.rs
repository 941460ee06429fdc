//! The two sets of actions on parameter groups, which differ only in their names.

use mocklord_catalog::ParameterLevel;

use super::{HasParameters, ParameterGroup};
use crate::cluster::DbCluster;
use crate::instance::DbInstance;
use crate::prelude::*;

type OfInstance = ParameterGroup<DbInstance>;
type OfCluster = ParameterGroup<DbCluster>;

const fn kind(name: &'static str, arn: &'static str, types: &'static [&'static str], missing: &'static str) -> Kind {
    let in_use =
        "One or more database instances are still members of this parameter group {}, so the group cannot be deleted";
    Kind::new(name, code::DB_PARAMETER_GROUP_NOT_FOUND, missing)
        .arn(arn)
        .terraform(types)
        .holds_no_data()
        .in_use(code::INVALID_DB_PARAMETER_GROUP_STATE, in_use)
        .ignoring_case()
}

impl HasParameters for DbInstance {
    const GROUP_KIND: &Kind = &kind(
        "rds:pg",
        "rds:{region}:{account}:pg:{id}",
        &["aws_db_parameter_group"],
        "DBParameterGroup not found: {}",
    );
    const LEVEL: ParameterLevel = ParameterLevel::Instance;

    type Group = api::DBParameterGroup;

    fn show_group(name: String, family: String, description: String, arn: String) -> Self::Group {
        api::DBParameterGroup {
            db_parameter_group_name: Some(name),
            db_parameter_group_family: Some(family),
            description: Some(description),
            db_parameter_group_arn: Some(arn),
        }
    }
}

impl HasParameters for DbCluster {
    const GROUP_KIND: &Kind = &kind(
        "rds:cluster-pg",
        "rds:{region}:{account}:cluster-pg:{id}",
        &["aws_rds_cluster_parameter_group"],
        "DBClusterParameterGroup not found: {}",
    );
    const LEVEL: ParameterLevel = ParameterLevel::Cluster;

    type Group = api::DBClusterParameterGroup;

    fn show_group(name: String, family: String, description: String, arn: String) -> Self::Group {
        api::DBClusterParameterGroup {
            db_cluster_parameter_group_name: Some(name),
            db_parameter_group_family: Some(family),
            description: Some(description),
            db_cluster_parameter_group_arn: Some(arn),
        }
    }
}

pub fn create_db_parameter_group(
    tx: &mut Tx,
    input: api::CreateDBParameterGroupInput,
) -> Result<api::CreateDBParameterGroupOutput> {
    let blank = OfInstance::of_family(tx, &input.db_parameter_group_family)?;
    Ok(api::CreateDBParameterGroupOutput {
        db_parameter_group: blank.create(tx, &input.db_parameter_group_name, input.description, &input.tags)?,
    })
}

pub fn create_db_cluster_parameter_group(
    tx: &mut Tx,
    input: api::CreateDBClusterParameterGroupInput,
) -> Result<api::CreateDBClusterParameterGroupOutput> {
    let blank = OfCluster::of_family(tx, &input.db_parameter_group_family)?;
    Ok(api::CreateDBClusterParameterGroupOutput {
        db_cluster_parameter_group: blank.create(
            tx,
            &input.db_cluster_parameter_group_name,
            input.description,
            &input.tags,
        )?,
    })
}

pub fn copy_db_parameter_group(
    tx: &mut Tx,
    input: api::CopyDBParameterGroupInput,
) -> Result<api::CopyDBParameterGroupOutput> {
    let (_, source) = names::anywhere::<OfInstance>(tx, &input.source_db_parameter_group_identifier)?;
    Ok(api::CopyDBParameterGroupOutput {
        db_parameter_group: source.create(
            tx,
            &input.target_db_parameter_group_identifier,
            input.target_db_parameter_group_description,
            &input.tags,
        )?,
    })
}

pub fn copy_db_cluster_parameter_group(
    tx: &mut Tx,
    input: api::CopyDBClusterParameterGroupInput,
) -> Result<api::CopyDBClusterParameterGroupOutput> {
    let (_, source) = names::anywhere::<OfCluster>(tx, &input.source_db_cluster_parameter_group_identifier)?;
    Ok(api::CopyDBClusterParameterGroupOutput {
        db_cluster_parameter_group: source.create(
            tx,
            &input.target_db_cluster_parameter_group_identifier,
            input.target_db_cluster_parameter_group_description,
            &input.tags,
        )?,
    })
}

pub fn modify_db_parameter_group(
    tx: &mut Tx,
    input: api::ModifyDBParameterGroupInput,
) -> Result<api::ModifyDBParameterGroupOutput> {
    if input.parameters.iter().any(|change| change.apply_method == Some(api::ApplyMethod::PendingReboot)) {
        for instance in
            tx.linked::<DbInstance, OfInstance>(&Id::new(&input.db_parameter_group_name)).collect::<Vec<_>>()
        {
            tx.update::<DbInstance>(&instance.name, |instance| instance.awaits_reboot = true)?;
        }
    }
    Ok(api::ModifyDBParameterGroupOutput {
        db_parameter_group_name: OfInstance::modify(tx, &input.db_parameter_group_name, input.parameters)?,
    })
}

pub fn modify_db_cluster_parameter_group(
    tx: &mut Tx,
    input: api::ModifyDBClusterParameterGroupInput,
) -> Result<api::ModifyDBClusterParameterGroupOutput> {
    Ok(api::ModifyDBClusterParameterGroupOutput {
        db_cluster_parameter_group_name: OfCluster::modify(
            tx,
            &input.db_cluster_parameter_group_name,
            input.parameters,
        )?,
    })
}

pub fn reset_db_parameter_group(
    tx: &mut Tx,
    input: api::ResetDBParameterGroupInput,
) -> Result<api::ResetDBParameterGroupOutput> {
    Ok(api::ResetDBParameterGroupOutput {
        db_parameter_group_name: OfInstance::reset(
            tx,
            &input.db_parameter_group_name,
            input.reset_all_parameters,
            &input.parameters,
        )?,
    })
}

pub fn reset_db_cluster_parameter_group(
    tx: &mut Tx,
    input: api::ResetDBClusterParameterGroupInput,
) -> Result<api::ResetDBClusterParameterGroupOutput> {
    Ok(api::ResetDBClusterParameterGroupOutput {
        db_cluster_parameter_group_name: OfCluster::reset(
            tx,
            &input.db_cluster_parameter_group_name,
            input.reset_all_parameters,
            &input.parameters,
        )?,
    })
}

pub fn delete_db_parameter_group(tx: &mut Tx, input: api::DeleteDBParameterGroupInput) -> Result<()> {
    OfInstance::delete(tx, &input.db_parameter_group_name)
}

pub fn delete_db_cluster_parameter_group(tx: &mut Tx, input: api::DeleteDBClusterParameterGroupInput) -> Result<()> {
    OfCluster::delete(tx, &input.db_cluster_parameter_group_name)
}

pub fn describe_db_parameter_groups(
    cx: &Snapshot,
    input: api::DescribeDBParameterGroupsInput,
) -> Result<api::DescribeDBParameterGroupsOutput> {
    let (db_parameter_groups, marker) =
        OfInstance::listed(cx, input.db_parameter_group_name, Listing::new(cx, input.max_records, input.marker)?)?;
    Ok(api::DescribeDBParameterGroupsOutput { db_parameter_groups, marker })
}

pub fn describe_db_cluster_parameter_groups(
    cx: &Snapshot,
    input: api::DescribeDBClusterParameterGroupsInput,
) -> Result<api::DescribeDBClusterParameterGroupsOutput> {
    let (db_cluster_parameter_groups, marker) = OfCluster::listed(
        cx,
        input.db_cluster_parameter_group_name,
        Listing::new(cx, input.max_records, input.marker)?,
    )?;
    Ok(api::DescribeDBClusterParameterGroupsOutput { db_cluster_parameter_groups, marker })
}

pub fn describe_db_parameters(
    cx: &Snapshot,
    input: api::DescribeDBParametersInput,
) -> Result<api::DescribeDBParametersOutput> {
    let (parameters, marker) = OfInstance::named(cx, &input.db_parameter_group_name)?.parameters(
        cx,
        input.source,
        &input.filters,
        Listing::new(cx, input.max_records, input.marker)?,
    )?;
    Ok(api::DescribeDBParametersOutput { parameters, marker })
}

pub fn describe_db_cluster_parameters(
    cx: &Snapshot,
    input: api::DescribeDBClusterParametersInput,
) -> Result<api::DescribeDBClusterParametersOutput> {
    let (parameters, marker) = OfCluster::named(cx, &input.db_cluster_parameter_group_name)?.parameters(
        cx,
        input.source,
        &input.filters,
        Listing::new(cx, input.max_records, input.marker)?,
    )?;
    Ok(api::DescribeDBClusterParametersOutput { parameters, marker })
}

fn engine_defaults<T: HasParameters>(
    cx: &Snapshot,
    family: String,
    listing: Listing,
) -> Result<Option<api::EngineDefaults>> {
    let (parameters, marker) = ParameterGroup::<T>::of_family(cx, &family)?.parameters(cx, None, &[], listing)?;
    Ok(Some(api::EngineDefaults { db_parameter_group_family: Some(family), marker, parameters }))
}

pub fn describe_engine_default_parameters(
    cx: &Snapshot,
    input: api::DescribeEngineDefaultParametersInput,
) -> Result<api::DescribeEngineDefaultParametersOutput> {
    Ok(api::DescribeEngineDefaultParametersOutput {
        engine_defaults: engine_defaults::<DbInstance>(
            cx,
            input.db_parameter_group_family,
            Listing::new(cx, input.max_records, input.marker)?,
        )?,
    })
}

pub fn describe_engine_default_cluster_parameters(
    cx: &Snapshot,
    input: api::DescribeEngineDefaultClusterParametersInput,
) -> Result<api::DescribeEngineDefaultClusterParametersOutput> {
    Ok(api::DescribeEngineDefaultClusterParametersOutput {
        engine_defaults: engine_defaults::<DbCluster>(
            cx,
            input.db_parameter_group_family,
            Listing::new(cx, input.max_records, input.marker)?,
        )?,
    })
}
