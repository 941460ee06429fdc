//! IAM: roles, policies and instance profiles. Policies are stored and checked for form, but not enforced.

mod actions;
mod attachment;
mod entity;
mod exports;
mod instance_profile;
mod policy;
mod role;
mod rules;

pub use exports::*;

use super::common::registry::{Codes, Service};
use super::common::tagging::{TagRules, tag_shape};
use crate::api::iam as api;

pub static SERVICE: Service = Service {
    model: &api::MODEL,
    actions: &actions::ACTIONS,
    codes: Codes { missing: "ValidationError", invalid: "ValidationError" },
    rules: rules::ALL,
    quotas: rules::quota::ALL,
    furnish: None,
};

const TAGS: TagRules = TagRules { invalid: "ValidationError", too_many: "LimitExceeded", is_restricted: true };
const MALFORMED: &str = "MalformedPolicyDocument";

tag_shape!(api::Tag { key, value });
