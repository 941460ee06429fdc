//! The Security Token Service: who the caller is, and the roles that it assumes.

mod actions;
mod identity;
mod session;

use super::common::registry::{Codes, Service};
use crate::api::sts as api;

pub static SERVICE: Service = Service {
    model: &api::MODEL,
    actions: &actions::ACTIONS,
    codes: Codes { missing: "ValidationError", invalid: "ValidationError" },
    rules: &[],
    quotas: &[],
    furnish: None,
};
