//! CloudWatch Logs: log groups, which hold no streams or events.

mod actions;
#[rustfmt::skip]
mod api;
mod code;
mod group;

use mocklord_core::service::{Codes, Service};

pub static SERVICE: Service = Service {
    model: &api::MODEL,
    actions: &actions::ACTIONS,
    codes: Codes { missing: code::INVALID_PARAMETER_EXCEPTION, invalid: code::INVALID_PARAMETER_EXCEPTION },
    rules: &[],
    quotas: &[],
    create_defaults: None,
};
