//! Systems Manager's Parameter Store: the account's parameters, and the public ones that name images.

mod actions;
#[rustfmt::skip]
mod api;
mod code;
mod parameter;
mod reading;

use mocklord_core::service::{Codes, Service};
use mocklord_core::store::Snapshot;
use mocklord_core::tag_shape;
use mocklord_core::tagging::TagRules;

pub static SERVICE: Service = Service {
    model: &api::MODEL,
    actions: &actions::ACTIONS,
    codes: Codes { missing: code::VALIDATION_EXCEPTION, invalid: code::VALIDATION_EXCEPTION },
    rules: &[],
    quotas: &[],
    slow_kinds: &[],
    create_defaults: None,
};

const TAGS: TagRules =
    TagRules { invalid: code::VALIDATION_EXCEPTION, too_many: code::TOO_MANY_TAGS_ERROR, is_restricted: true };

tag_shape!(api::Tag { key, value });

/// The value of the account's or a public parameter, named by its name or ARN and perhaps `:version`. That of a
/// SecureString is not given out, since callers show the value in replies and errors.
pub fn parameter_value(cx: &Snapshot, name: &str) -> Option<String> {
    reading::read(cx, name, false).ok().filter(|it| it.r#type != Some(api::ParameterType::SecureString))?.value
}
