//! Application Auto Scaling: scalable targets and their policies. Nothing is ever scaled.

mod actions;
#[rustfmt::skip]
mod api;
mod code;
mod policy;
mod target;

use mocklord_core::access::Access;
use mocklord_core::prelude::*;
use mocklord_core::service::{Codes, Service};

use self::api::parameter_names;

pub static SERVICE: Service = Service {
    model: &api::MODEL,
    actions: &actions::ACTIONS,
    codes: Codes { missing: code::VALIDATION_EXCEPTION, invalid: code::VALIDATION_EXCEPTION },
    access: Access::new(|needs| needs.tags_with("TagResource")),
    rules: &[],
    quotas: &[],
    kinds: &[policy::Policy::KIND, target::Target::KIND],
    views: &[],
    migrations: None,
    create_defaults: None,
    is_eventually_consistent: false,
};

fn paging(size: Option<i32>, token: Option<String>) -> Paging {
    Paging::new(size, token).default_size(50).refusing_with(code::INVALID_NEXT_TOKEN_EXCEPTION)
}
