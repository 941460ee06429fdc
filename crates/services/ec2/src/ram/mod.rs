//! Resource Access Manager. Any ARN can be shared; what a share lets other accounts do is in [`crate::lending`].

mod actions;
#[rustfmt::skip]
mod api;
mod association;
mod code;
mod invitation;
mod share;

use mocklord_core::service::{Codes, Service};
pub(crate) use share::{is_shared, owner_of, shared_with_caller};

pub static SERVICE: Service = Service {
    model: &api::MODEL,
    actions: &actions::ACTIONS,
    codes: Codes { missing: code::INVALID_PARAMETER_EXCEPTION, invalid: code::INVALID_PARAMETER_EXCEPTION },
    rules: &[],
    quotas: &[],
    slow_kinds: &["ram:resource-share"],
    create_defaults: None,
};
