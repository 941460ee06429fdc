//! The bucket, key, topic and log group of a trail. CloudTrail tries each before it takes it.

use mocklord_core::access::{Delivery, Need};
use mocklord_core::arn::Arn;
use mocklord_core::policy::UNKNOWN;
use mocklord_core::prelude::*;
use mocklord_core::rules::{IAM_REFERENCE, KMS_REFERENCE, LOGS_REFERENCE, S3_REFERENCE, SNS_REFERENCE};
use mocklord_core::scope::Scope;

use super::{PRINCIPAL, api, code, rules};

/// The account as seen from the region of an ARN. Any other reference is of the caller's region.
fn near(cx: &Snapshot, reference: &str) -> Snapshot {
    let scope = Arn::parse(reference).and_then(|arn| arn.scope());
    cx.at(Scope::new(cx.scope().account, scope.as_ref().map_or(cx.region(), |scope| &scope.region)))
}

/// The ARN of the key that a reference names.
pub fn key_arn(cx: &Snapshot, reference: &str) -> String {
    let home = near(cx, reference);
    home.view::<views::KmsKey>(reference)
        .map_or_else(|| views::KmsKey::placeholder_arn(&home, reference), |key| key.arn)
}

pub fn admit(cx: &Snapshot, arn: &str, trail: &api::Trail) -> Result<()> {
    admit_bucket(cx, arn, trail)?;
    trail.kms_key_id.iter().try_for_each(|key| admit_key(cx, arn, key))?;
    if let Some(topic) = &trail.sns_topic_arn {
        permit!(
            cx,
            SNS_REFERENCE,
            Delivery::new(PRINCIPAL, arn, topic).decide(cx),
            code::INSUFFICIENT_SNS_TOPIC_POLICY_EXCEPTION,
            [SnsTopicName, known::TOPIC.missing(topic)],
            "SNS Topic does not exist or the topic policy is incorrect!"
        );
    }
    match (&trail.cloud_watch_logs_log_group_arn, &trail.cloud_watch_logs_role_arn) {
        (Some(group), Some(role)) => admit_log_group(cx, arn, group, role),
        (group, role) => cx.admit(rules::TRAIL, check_unpaired(group.is_some(), role.is_some())).map(drop),
    }
}

fn admit_bucket(cx: &Snapshot, arn: &str, trail: &api::Trail) -> Result<()> {
    let name = trail.s3_bucket_name.as_deref().unwrap_or_default();
    let bucket = cx.view::<views::Bucket>(name).ok_or_else(|| {
        error!(
            code::S3_BUCKET_DOES_NOT_EXIST_EXCEPTION,
            [S3BucketName, known::BUCKET.missing(name)],
            "S3 bucket {name} does not exist!"
        )
    });
    let Some(bucket) = cx.admit(S3_REFERENCE, bucket)? else { return Ok(()) };
    let prefix = trail.s3_key_prefix.as_ref().map(|prefix| format!("{prefix}/")).unwrap_or_default();
    let owner =
        if trail.is_organization_trail == Some(true) { UNKNOWN.to_string() } else { cx.scope().account.to_string() };
    let agent = Agent::new(cx, PRINCIPAL).serving(arn).with("s3:x-amz-acl", "bucket-owner-full-control");
    let reading = agent.may("s3:GetBucketAcl", &bucket.arn, &bucket.policies);
    let writing = bucket.admits_writer(&agent, &format!("{prefix}AWSLogs/{owner}/CloudTrail/{UNKNOWN}"));
    for decision in [reading, writing] {
        permit!(
            cx,
            S3_REFERENCE,
            Some(decision),
            code::INSUFFICIENT_S3_BUCKET_POLICY_EXCEPTION,
            [S3BucketName, S3KeyPrefix, known::BUCKET.missing(name)],
            "Incorrect S3 bucket policy is detected for bucket: {name}"
        );
    }
    Ok(())
}

/// `arn` is that of the trail or the data store.
pub fn admit_key(cx: &Snapshot, arn: &str, reference: &str) -> Result<()> {
    let key = near(cx, reference).view::<views::KmsKey>(reference);
    admit!(
        cx,
        KMS_REFERENCE,
        key.is_some(),
        code::KMS_KEY_NOT_FOUND_EXCEPTION,
        [KmsKeyId, known::KEY.missing(reference)],
        "KMS key ID {reference} does not exist."
    );
    let agent = Agent::new(cx, PRINCIPAL).serving(arn).with("kms:EncryptionContext:aws:cloudtrail:arn", arn);
    permit!(
        cx,
        KMS_REFERENCE,
        key.filter(|key| key.is_enabled).map(|key| key.admits(&agent, "kms:GenerateDataKey")),
        code::INSUFFICIENT_ENCRYPTION_POLICY_EXCEPTION,
        [KmsKeyId, known::KEY.missing(reference)],
        "Insufficient permissions to access the S3 bucket or KMS key {reference}."
    );
    Ok(())
}

fn check_unpaired(has_group: bool, has_role: bool) -> Result<()> {
    ensure!(
        !has_group,
        code::INVALID_CLOUD_WATCH_LOGS_ROLE_ARN_EXCEPTION,
        [CloudWatchLogsLogGroupArn, CloudWatchLogsRoleArn],
        "You must specify a role ARN as well as a log group."
    );
    ensure!(
        !has_role,
        code::INVALID_CLOUD_WATCH_LOGS_LOG_GROUP_ARN_EXCEPTION,
        [CloudWatchLogsLogGroupArn, CloudWatchLogsRoleArn],
        "You must specify a log group as well as a role ARN."
    );
    Ok(())
}

fn admit_log_group(cx: &Snapshot, arn: &str, group: &str, role: &str) -> Result<()> {
    const UNFIT: &str = "Check the log group ARN: CloudTrail can't validate it.";
    const CODE: Code = code::INVALID_CLOUD_WATCH_LOGS_LOG_GROUP_ARN_EXCEPTION;
    admit!(cx, rules::TRAIL, group.ends_with(":*"), CODE, [CloudWatchLogsLogGroupArn], "{UNFIT}");
    let group = group.trim_end_matches(":*");
    admit!(
        cx,
        LOGS_REFERENCE,
        cx.view::<views::LogGroup>(group).is_some(),
        CODE,
        [CloudWatchLogsLogGroupArn, known::LOG_GROUP.missing(group)],
        "{UNFIT}"
    );
    permit!(
        cx,
        IAM_REFERENCE,
        cx.view::<views::Role>(role).map(|role| role.admits(&Agent::new(cx, PRINCIPAL).serving(arn))),
        code::INVALID_CLOUD_WATCH_LOGS_ROLE_ARN_EXCEPTION,
        [CloudWatchLogsRoleArn, known::ROLE.missing(role)],
        "Access denied. Check the trust relationships for your role."
    );
    for decision in Need::to_log_to(group).iter().filter_map(|need| need.decide(cx, role)) {
        permit!(
            cx,
            IAM_REFERENCE,
            Some(decision),
            CODE,
            [CloudWatchLogsLogGroupArn, CloudWatchLogsRoleArn, known::ROLE.missing(role)],
            "Access denied. Check the permissions for your role."
        );
    }
    Ok(())
}
