//! What kinds state about themselves fits together.

use std::collections::BTreeSet;

use mocklord_core::known;
use mocklord_services::SERVICES;

use crate::fixtures::Aws;

#[test]
fn every_known_kind_is_built_and_no_name_is_taken_twice() {
    let mut names = BTreeSet::new();
    SERVICES.kinds().for_each(|kind| assert!(names.insert(kind.name), "{} is listed twice", kind.name));
    known::ALL.iter().for_each(|known| assert!(names.contains(known.name), "{} is not listed", known.name));
}

/// Each resource that shows its ARN shows one that its kind's template gives.
pub fn assert_arns_fit(aws: &Aws) {
    for item in aws.resources().as_array().unwrap() {
        let kind = SERVICES.kind(item["kind"].as_str().unwrap()).unwrap();
        let members = item["details"].as_object().into_iter().flatten();
        let own = members.filter(|(name, _)| ["arn", "Arn", "ARN"].contains(&name.as_str()));
        for arn in own.filter_map(|(_, arn)| arn.as_str()) {
            assert!(kind.id_in(arn).is_some(), "{arn} does not fit the template of {}", kind.name);
        }
    }
}
