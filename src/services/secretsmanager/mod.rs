//! Secrets Manager: secrets, their versions, and their rotation settings. No rotation function is ever run.

mod actions;
mod exports;
mod secret;
mod settings;
mod version;

pub use exports::*;

use super::common::registry::{Codes, Service};
use super::common::tagging::{TagRules, tag_shape};
use crate::api::secretsmanager as api;

pub static SERVICE: Service = Service {
    model: &api::MODEL,
    actions: &actions::ACTIONS,
    codes: Codes { missing: "ValidationException", invalid: "ValidationException" },
    rules: &[],
    quotas: &[],
    furnish: None,
};

const INVALID_PARAMETER: &str = "InvalidParameterException";
const INVALID_REQUEST: &str = "InvalidRequestException";
const TAGS: TagRules = TagRules { invalid: INVALID_REQUEST, too_many: INVALID_REQUEST, is_restricted: false };

tag_shape!(api::Tag { key, value });
