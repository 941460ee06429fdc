//! What a database that starts from a backup in S3 needs. The backup's files are not read.

use mocklord_core::rules::S3_REFERENCE;

use super::Engine;
use crate::prelude::*;

pub struct Import<'a> {
    pub engine: &'a str,
    pub version: &'a str,
    pub bucket: &'a str,
    pub role: &'a str,
}

impl Import<'_> {
    pub fn admit(&self, cx: &Snapshot, target: &Engine) -> Result<()> {
        let Self { engine, version, bucket, role } = self;
        admit!(
            cx,
            rules::RESTORE,
            engine.eq_ignore_ascii_case("mysql") && target.dialect() == Some(EngineKind::Mysql),
            code::INVALID_PARAMETER_COMBINATION,
            [SourceEngine, Engine],
            "A backup of {engine} {version} cannot be restored to {}. Only MySQL can be restored from Amazon S3.",
            target.name
        );
        admit!(
            cx,
            S3_REFERENCE,
            cx.has(known::BUCKET, bucket),
            code::INVALID_S3_BUCKET_FAULT,
            [S3BucketName, known::BUCKET.missing(bucket)],
            "The S3 bucket {bucket} doesn't exist."
        );
        permit!(
            cx,
            IAM_REFERENCE,
            views::Role::trusts(cx, role, access::RDS),
            code::INVALID_PARAMETER_VALUE,
            [S3IngestionRoleArn, known::ROLE.missing(role)],
            "IAM role ARN value is invalid or does not include the required permissions for: S3_SNAPSHOT_INGESTION"
        );
        Ok(())
    }
}

/// Gathers the members that the actions for instances and for clusters both have.
macro_rules! import {
    ($input:ident) => {
        $crate::database::Import {
            engine: &$input.source_engine,
            version: &$input.source_engine_version,
            bucket: &$input.s3_bucket_name,
            role: &$input.s3_ingestion_role_arn,
        }
    };
}

pub(crate) use import;
