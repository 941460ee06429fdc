//! The keys that AWS manages. They are not stored: each is a function of account, region and service.

use mocklord_core::prelude::*;

use super::key::Key;

pub const ALIAS_PREFIX: &str = views::KmsKey::MANAGED_ALIAS_PREFIX;

pub const SERVICES: &[&str] = &[
    "backup",
    "dynamodb",
    "ebs",
    "elasticache",
    "elasticfilesystem",
    "es",
    "kinesis",
    "lambda",
    "rds",
    "redshift",
    "s3",
    "secretsmanager",
    "sns",
    "sqs",
    "ssm",
];

pub fn key(cx: &Snapshot, service: &str) -> Key {
    let description = format!("Default key that protects my {service} data when no other key is defined");
    let id = Id::new(views::KmsKey::id_behind(cx, &format!("{ALIAS_PREFIX}{service}")));
    Key { is_managed: true, rotation_days: Some(365), ..Key::new(cx, id, description, Timestamp::GENESIS) }
}

pub fn keys(cx: &Snapshot) -> impl Iterator<Item = Key> {
    SERVICES.iter().map(|service| key(cx, service))
}
