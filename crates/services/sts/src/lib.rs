//! The Security Token Service: who the caller is, and the roles that it assumes.

mod actions;
#[rustfmt::skip]
mod api;
mod code;
#[cfg(test)]
mod fixtures;
mod identity;
mod session;

use mocklord_core::service::{Codes, Service};

pub static SERVICE: Service = Service {
    model: &api::MODEL,
    actions: &actions::ACTIONS,
    codes: Codes { missing: code::VALIDATION_ERROR, invalid: code::VALIDATION_ERROR },
    rules: &[],
    quotas: &[],
    slow_kinds: &[],
    views: &[],
    create_defaults: None,
};
