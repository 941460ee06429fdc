//! ElastiCache, of which there are only the subnet groups that network stacks create.

mod actions;
#[rustfmt::skip]
mod api;
mod code;
mod subnet_group;

use mocklord_core::service::{Codes, Service};

pub static SERVICE: Service = Service {
    model: &api::MODEL,
    actions: &actions::ACTIONS,
    codes: Codes { missing: code::INVALID_PARAMETER_VALUE, invalid: code::INVALID_PARAMETER_VALUE },
    rules: &[],
    quotas: &[],
    slow_kinds: &[],
    views: &[],
    create_defaults: None,
};
