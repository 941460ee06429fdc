//! KMS: keys, with their aliases, policies and grants. Keys hold no material, and encrypt nothing.

mod actions;
mod alias;
mod exports;
mod grant;
mod key;
mod managed;
mod settings;

pub use exports::*;

use super::common::paging::Paging;
use super::common::registry::{Codes, Service};
use super::common::tagging::{TagRules, tag_shape};
use crate::api::kms as api;

pub static SERVICE: Service = Service {
    model: &api::MODEL,
    actions: &actions::ACTIONS,
    codes: Codes { missing: "ValidationException", invalid: "ValidationException" },
    rules: &[],
    quotas: &[],
    furnish: None,
};

const TAGS: TagRules = TagRules { invalid: "TagException", too_many: "LimitExceededException", is_restricted: true };

tag_shape!(api::Tag { tag_key, tag_value });

fn paging(limit: Option<i32>, marker: Option<String>) -> Paging {
    Paging::new(limit, marker).refusing_with("InvalidMarkerException")
}
