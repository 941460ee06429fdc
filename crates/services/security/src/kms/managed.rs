//! The keys that AWS manages. They are not stored: each is a function of account, region and service.

use mocklord_core::ids::Entropy;
use mocklord_core::prelude::*;

use super::key::Key;

pub const ALIAS_PREFIX: &str = "alias/aws/";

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

pub fn key_id(cx: &Snapshot, alias: &str) -> Id<Key> {
    Id::new(Entropy::keyed(&[cx.scope().arn("kms", alias).as_bytes()]).uuid().to_string())
}

pub fn key(cx: &Snapshot, service: &str) -> Key {
    let description = format!("Default key that protects my {service} data when no other key is defined");
    let id = key_id(cx, &format!("{ALIAS_PREFIX}{service}"));
    Key { is_managed: true, rotation_days: Some(365), ..Key::new(cx, id, description, Timestamp::GENESIS) }
}

pub fn keys(cx: &Snapshot) -> impl Iterator<Item = Key> {
    SERVICES.iter().map(|service| key(cx, service))
}
