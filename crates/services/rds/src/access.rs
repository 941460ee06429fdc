//! What calls need of their caller.

use mocklord_core::access::{Access, Need, Needs};
use mocklord_core::policy::UNKNOWN;

pub const ACCESS: Access = Access::new(needs);

pub const RDS: &str = "rds.amazonaws.com";
pub const EXPORT: &str = "export.rds.amazonaws.com";
pub const MONITORING: &str = "monitoring.rds.amazonaws.com";

fn needs(needs: &mut Needs) {
    // Tags that RDS copies on its own take no permission.
    if !needs.tags().is_empty() {
        needs.tags_with("AddTagsToResource");
    }
    for parameter in ["MonitoringRoleArn", "RoleArn", "IamRoleArn", "S3IngestionRoleArn", "DomainIAMRoleName"] {
        if !needs.operation.starts_with("Remove") {
            needs.passes(parameter, UNKNOWN);
        }
    }
    needs.uses_key("KmsKeyId", &["kms:DescribeKey", "kms:CreateGrant"]);
    if needs.is_on("ManageMasterUserPassword") {
        manages_password(needs);
    }
    let scope = needs.cx.scope();
    match needs.operation {
        "CreateDBInstance" | "CreateDBCluster" => creates_database(needs),
        "DescribeDBInstances" if needs.text("DBInstanceIdentifier").is_none() => {
            needs.amend(|own| own.on(scope.arn("rds", "db:*")));
        }
        _ => {}
    }
}

fn creates_database(needs: &mut Needs) {
    needs.linked_role = Some(RDS);
    needs.key("rds:DatabaseClass", "DBInstanceClass");
    needs.key("rds:DatabaseEngine", "Engine");
    needs.key("rds:MultiAz", "MultiAZ");
    needs.key("rds:PubliclyAccessible", "PubliclyAccessible");
    needs.key("rds:StorageEncrypted", "StorageEncrypted");
    needs.key("rds:StorageSize", "AllocatedStorage");
    let defaults =
        ["og", "pg", "subgrp"].map(|kind| needs.cx.scope().arn("rds", format_args!("{kind}:default{UNKNOWN}")));
    needs.implied.extend(defaults);
}

/// RDS makes the secret in the caller's name.
fn manages_password(needs: &mut Needs) {
    let scope = needs.cx.scope();
    let secret = scope.arn("secretsmanager", format_args!("secret:rds!{UNKNOWN}"));
    needs
        .others
        .extend(["secretsmanager:CreateSecret", "secretsmanager:TagResource"].map(|it| Need::new(it).on(&secret)));
    needs.others.push(Need::new("kms:DescribeKey").on(scope.arn("kms", format_args!("key/{UNKNOWN}"))));
    if let Some(key) = needs.text("MasterUserSecretKmsKeyId") {
        let uses = Need::of_key(needs.cx, UNKNOWN, &key, &["kms:Decrypt", "kms:GenerateDataKey", "kms:CreateGrant"]);
        needs.others.extend(uses);
    }
}
