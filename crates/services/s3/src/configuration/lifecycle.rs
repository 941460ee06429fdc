//! A bucket's lifecycle rules.

use std::collections::BTreeSet;

use super::{ensure_unique, identify, stored};
use crate::api::TransitionStorageClass::{self, OnezoneIa, StandardIa};
use crate::prelude::*;

fn check(rule: &api::LifecycleRule) -> Result<()> {
    ensure!(
        rule.prefix.is_some() != rule.filter.is_some(),
        code::MALFORMED_XML,
        [Filter, Prefix],
        "A lifecycle rule has either a Filter or a Prefix"
    );
    let filter = rule.filter.clone().unwrap_or_default();
    let sizes = [filter.object_size_greater_than, filter.object_size_less_than].map(|size| size.is_some());
    let parts = [filter.prefix.is_some(), filter.tag.is_some(), filter.and.is_some()].into_iter().chain(sizes);
    ensure!(
        parts.filter(|&is_given| is_given).count() <= 1,
        code::MALFORMED_XML,
        [Filter],
        "A Filter with several conditions has them in And"
    );
    let has_tags = filter.tag.is_some() || filter.and.is_some_and(|and| !and.tags.is_empty());
    let aborts = rule.abort_incomplete_multipart_upload.is_some();
    let acts = aborts
        || rule.expiration.is_some()
        || rule.noncurrent_version_expiration.is_some()
        || !(rule.transitions.is_empty() && rule.noncurrent_version_transitions.is_empty());
    ensure!(acts, code::INVALID_REQUEST, [Rules], "At least one action needs to be specified in a rule");
    ensure!(
        !(aborts && has_tags),
        code::INVALID_REQUEST,
        [AbortIncompleteMultipartUpload],
        "AbortIncompleteMultipartUpload cannot be specified with Tags."
    );

    let expiration = rule.expiration.clone().unwrap_or_default();
    let sweeps_markers = expiration.expired_object_delete_marker == Some(true);
    ensure!(
        !(sweeps_markers && has_tags),
        code::INVALID_REQUEST,
        [ExpiredObjectDeleteMarker],
        "ExpiredObjectDeleteMarker cannot be specified with Tags."
    );
    let triggers = [expiration.days.is_some(), expiration.date.is_some(), sweeps_markers];
    ensure!(
        triggers.into_iter().filter(|&is_given| is_given).count() <= 1,
        code::MALFORMED_XML,
        [Expiration],
        "An Expiration has one of Days, Date and ExpiredObjectDeleteMarker"
    );
    ensure!(
        expiration.days.is_none_or(|days| days > 0),
        code::INVALID_ARGUMENT,
        [Days],
        "'Days' for Expiration action must be a positive integer"
    );
    for date in rule.transitions.iter().filter_map(|transition| transition.date).chain(expiration.date) {
        ensure!(date.millis() % 86_400_000 == 0, code::INVALID_ARGUMENT, [Date], "'Date' must be at midnight GMT");
    }
    let current = rule.transitions.iter().map(|it| (it.days, &it.storage_class));
    check_transitions(current, expiration.days, "Days")?;
    let noncurrent = rule.noncurrent_version_transitions.iter().map(|it| (it.noncurrent_days, &it.storage_class));
    check_transitions(
        noncurrent,
        rule.noncurrent_version_expiration.as_ref().and_then(|it| it.noncurrent_days),
        "NoncurrentDays",
    )
}

fn check_transitions<'a>(
    transitions: impl Iterator<Item = (Option<i32>, &'a Option<TransitionStorageClass>)>,
    expiry: Option<i32>,
    member: &str,
) -> Result<()> {
    let mut classes = BTreeSet::new();
    for (days, class) in transitions.filter_map(|(days, class)| Some((days?, class.as_ref()?))) {
        ensure!(
            classes.insert(class.as_str()),
            code::INVALID_REQUEST,
            [StorageClass],
            "'StorageClass' must be different for 'Transition' actions in same 'Rule': {class}"
        );
        ensure!(
            days >= 30 || !matches!(class, StandardIa | OnezoneIa),
            code::INVALID_ARGUMENT,
            [About::parameter(member), StorageClass],
            "'{member}' in Transition action must be greater than or equal to 30 for storageClass '{class}'"
        );
        ensure!(
            expiry.is_none_or(|expiry| expiry > days),
            code::INVALID_ARGUMENT,
            [About::parameter(member)],
            "'{member}' in the Expiration action must be greater than '{member}' in the Transition action"
        );
    }
    Ok(())
}

pub fn put_bucket_lifecycle_configuration(
    tx: &mut Tx,
    input: api::PutBucketLifecycleConfigurationInput,
) -> Result<api::PutBucketLifecycleConfigurationOutput> {
    let mut bucket = tx.edit::<Bucket>(&input.bucket)?;
    let mut wanted = input.lifecycle_configuration.map(|it| it.rules).unwrap_or_default();
    ensure!(
        (1..=1000).contains(&wanted.len()),
        code::MALFORMED_XML,
        [Rules],
        "A lifecycle configuration has 1 to 1000 rules"
    );
    tx.admit(rules::CONFIGURATION, wanted.iter().try_for_each(check))?;
    tx.admit(rules::CONFIGURATION, ensure_unique(wanted.iter().map(|rule| &rule.id)))?;
    wanted.iter_mut().try_for_each(|rule| identify(tx, &mut rule.id))?;
    let minimum = input.transition_default_minimum_object_size.or(Some("all_storage_classes_128K".into()));
    bucket.lifecycle = Some(api::GetBucketLifecycleConfigurationOutput {
        rules: wanted,
        transition_default_minimum_object_size: minimum.clone(),
    });
    tx.put(bucket);
    Ok(api::PutBucketLifecycleConfigurationOutput { transition_default_minimum_object_size: minimum })
}

pub fn get_bucket_lifecycle_configuration(
    cx: &Snapshot,
    input: api::GetBucketLifecycleConfigurationInput,
) -> Result<api::GetBucketLifecycleConfigurationOutput> {
    stored(&cx.get::<Bucket>(&input.bucket)?.lifecycle, code::NO_SUCH_LIFECYCLE_CONFIGURATION, "lifecycle")
}

pub fn delete_bucket_lifecycle(tx: &mut Tx, input: api::DeleteBucketLifecycleInput) -> Result<()> {
    Bucket::set(tx, &input.bucket, |bucket| bucket.lifecycle = None)
}

#[cfg(test)]
mod tests {
    use crate::fixtures::{Aws, json, site};

    #[test]
    fn rules_read_back_once_their_days_are_in_order() {
        let aws = Aws::with_bucket();
        let rule = |days: i32| json!({"ID": "old", "Status": "Enabled", "Filter": {}, "Expiration": {"Days": 90}, "Transitions": [{"Days": days, "StorageClass": "STANDARD_IA"}]});
        let request = |days| site(json!({"LifecycleConfiguration": {"Rules": [rule(days)]}}));
        aws.refused("PutBucketLifecycleConfiguration", request(7), "InvalidArgument");
        aws.refused("PutBucketLifecycleConfiguration", request(90), "InvalidArgument");
        aws.ok("PutBucketLifecycleConfiguration", request(30));
        assert_eq!(aws.ok("GetBucketLifecycleConfiguration", site(json!({})))["Rules"], json!([rule(30)]));
    }
}
