//! Systems Manager's Parameter Store: the account's parameters, and the public ones that name images.

mod access;
mod actions;
#[rustfmt::skip]
mod api;
mod assume;
mod code;
#[cfg(test)]
mod fixtures;
mod parameter;
mod reading;

use mocklord_core::service::{Codes, Service};
use mocklord_core::store::Resource;
use mocklord_core::store::Snapshot;
use mocklord_core::tag_shape;
use mocklord_core::tagging::TagRules;
use mocklord_core::views::{self, Source};

use self::api::parameter_names;

pub static SERVICE: Service = Service {
    model: &api::MODEL,
    actions: &actions::ACTIONS,
    codes: Codes { missing: code::VALIDATION_EXCEPTION, invalid: code::VALIDATION_EXCEPTION },
    access: access::ACCESS,
    rules: &[],
    quotas: &[],
    kinds: &[parameter::Parameter::KIND],
    views: &[&Source::<views::ParameterText>(view)],
    migrations: None,
    create_defaults: None,
    is_eventually_consistent: false,
};

const TAGS: TagRules =
    TagRules { invalid: code::VALIDATION_EXCEPTION, too_many: code::TOO_MANY_TAGS_ERROR, is_restricted: true };

tag_shape!(api::Tag { key, value });

fn view(cx: &Snapshot, name: &str) -> Option<views::ParameterText> {
    let parameter = reading::read(cx, name, false).ok()?;
    parameter.value.filter(|_| parameter.r#type != Some(api::ParameterType::SecureString)).map(views::ParameterText)
}
