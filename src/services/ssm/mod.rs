//! Systems Manager's Parameter Store: the account's parameters, and the public ones that name images.

mod actions;
mod parameter;
mod reading;

use super::common::registry::{Codes, Service};
use super::common::tagging::{TagRules, tag_shape};
use crate::api::ssm as api;
use crate::store::Snapshot;

pub static SERVICE: Service = Service {
    model: &api::MODEL,
    actions: &actions::ACTIONS,
    codes: Codes { missing: INVALID, invalid: INVALID },
    rules: &[],
    quotas: &[],
    furnish: None,
};

const INVALID: &str = "ValidationException";
const TAGS: TagRules = TagRules { invalid: INVALID, too_many: "TooManyTagsError", is_restricted: true };

tag_shape!(api::Tag { key, value });

/// The value of the account's or a public parameter, named by its name or ARN and perhaps `:version`.
pub fn parameter_value(cx: &Snapshot, name: &str) -> Option<String> {
    reading::read(cx, name, true).ok()?.value
}
