//! The IAM roles through which a database reaches other services.

use super::cluster::DbCluster;
use super::instance::DbInstance;
use super::offerings::features;
use super::prelude::*;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RoleAssociation {
    pub arn: String,
    feature: Option<String>,
}

impl RoleAssociation {
    pub fn job(&self, cx: &Snapshot) -> Option<Job> {
        let (purpose, action) = match self.feature.as_deref()? {
            "s3Import" => ("import from S3", "s3:GetObject"),
            "s3Export" => ("export to S3", "s3:PutObject"),
            _ => return None,
        };
        let some_object = format!("arn:{}:s3:::{UNKNOWN}/{UNKNOWN}", cx.scope().partition());
        Some(Job::new(&self.arn, access::RDS, purpose, vec![Need::new(action).on(some_object)]))
    }
}

impl From<RoleAssociation> for api::DBInstanceRole {
    fn from(role: RoleAssociation) -> Self {
        Self { role_arn: Some(role.arn), feature_name: role.feature, status: Some("ACTIVE".into()) }
    }
}

impl From<RoleAssociation> for api::DBClusterRole {
    fn from(role: RoleAssociation) -> Self {
        Self { role_arn: Some(role.arn), feature_name: role.feature, status: Some("ACTIVE".into()) }
    }
}

fn add<T: Db>(tx: &mut Tx, name: &str, arn: String, feature: Option<String>) -> Result<()> {
    let mut record = tx.edit::<T>(name)?;
    Database::ensure_available(tx, &record)?;
    permit!(
        tx,
        IAM_REFERENCE,
        views::Role::trusts(tx, &arn, access::RDS),
        code::INVALID_PARAMETER_VALUE,
        [RoleArn, known::ROLE.missing(&arn)],
        "IAM role ARN value is invalid or does not include the required permissions for: AWS_ROLE_INTEGRATION"
    );
    let db = record.db_mut();
    let is_named = feature.is_some() || db.engine.dialect() != Some(EngineKind::Postgres);
    admit!(
        tx,
        rules::SETTINGS,
        is_named,
        code::INVALID_PARAMETER_VALUE,
        [FeatureName, Engine],
        "The feature-name parameter must be provided with the current operation for the {} engine.",
        db.engine.name
    );
    if let (Some(feature), Some(kind)) = (&feature, db.engine.kind()) {
        // A name that no engine is known to have may be a new one.
        let has_it = |kind| features(kind).contains(&feature.as_str());
        admit!(
            tx,
            rules::SETTINGS,
            has_it(kind) || ![EngineKind::Oracle, EngineKind::Postgres].into_iter().any(has_it),
            code::INVALID_PARAMETER_VALUE,
            [FeatureName, Engine],
            "The feature name {feature} is not valid for the {} engine.",
            db.engine.name
        );
    }
    let is_free = db.roles.iter().all(|role| role.arn != arn && (feature.is_none() || role.feature != feature));
    let code = if T::IS_CLUSTER { code::DB_CLUSTER_ROLE_ALREADY_EXISTS } else { code::DB_INSTANCE_ROLE_ALREADY_EXISTS };
    ensure!(
        is_free,
        code,
        [RoleArn, FeatureName],
        "The role {arn}, or its feature, is already associated with the DB {} {name}.",
        T::NOUN
    );
    db.roles.push(RoleAssociation { arn, feature });
    tx.put(record);
    Ok(())
}

fn remove<T: Db>(tx: &mut Tx, name: &str, arn: &str, feature: Option<String>) -> Result<()> {
    let mut record = tx.edit::<T>(name)?;
    let removed = record
        .db_mut()
        .roles
        .extract_if(.., |role| role.arn == arn && (feature.is_none() || role.feature == feature))
        .count();
    let code = if T::IS_CLUSTER { code::DB_CLUSTER_ROLE_NOT_FOUND } else { code::DB_INSTANCE_ROLE_NOT_FOUND };
    ensure!(removed > 0, code, [RoleArn], "Role ARN {arn} cannot be found for DB {}: {name}.", T::NOUN);
    tx.put(record);
    Ok(())
}

pub fn add_role_to_db_instance(tx: &mut Tx, input: api::AddRoleToDBInstanceInput) -> Result<()> {
    add::<DbInstance>(tx, &input.db_instance_identifier, input.role_arn, Some(input.feature_name))
}

pub fn remove_role_from_db_instance(tx: &mut Tx, input: api::RemoveRoleFromDBInstanceInput) -> Result<()> {
    remove::<DbInstance>(tx, &input.db_instance_identifier, &input.role_arn, Some(input.feature_name))
}

pub fn add_role_to_db_cluster(tx: &mut Tx, input: api::AddRoleToDBClusterInput) -> Result<()> {
    add::<DbCluster>(tx, &input.db_cluster_identifier, input.role_arn, given(input.feature_name))
}

pub fn remove_role_from_db_cluster(tx: &mut Tx, input: api::RemoveRoleFromDBClusterInput) -> Result<()> {
    remove::<DbCluster>(tx, &input.db_cluster_identifier, &input.role_arn, given(input.feature_name))
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_role_trusts_rds_and_is_associated_once() {
        let aws = Aws::start();
        aws.ok("CreateDBCluster", cluster(json!({})));
        let request = |role: &Json, feature: &str| json!({"DBClusterIdentifier": "main", "RoleArn": role, "FeatureName": feature});
        let (role, foreign) = (aws.role("import", "rds.amazonaws.com"), aws.role("web", "ec2.amazonaws.com"));
        aws.refused("AddRoleToDBCluster", request(&foreign, "s3Import"), "InvalidParameterValue");
        assert!(
            aws.refused("AddRoleToDBCluster", request(&role, ""), "InvalidParameterValue").contains("feature-name")
        );
        aws.ok("AddRoleToDBCluster", request(&role, "s3Import"));
        aws.refused("AddRoleToDBCluster", request(&role, "s3Import"), "DBClusterRoleAlreadyExists");
        assert_eq!(
            aws.db_cluster("main")["AssociatedRoles"],
            json!([{"RoleArn": role, "FeatureName": "s3Import", "Status": "ACTIVE"}])
        );
        aws.ok("RemoveRoleFromDBCluster", request(&role, "s3Import"));
        aws.refused("RemoveRoleFromDBCluster", request(&role, "s3Import"), "DBClusterRoleNotFound");
    }
}
