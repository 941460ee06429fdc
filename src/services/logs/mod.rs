//! CloudWatch Logs: log groups, which hold no streams or events.

mod actions;
mod group;

use super::common::registry::{Codes, Service};
use crate::api::logs as api;

pub static SERVICE: Service = Service {
    model: &api::MODEL,
    actions: &actions::ACTIONS,
    codes: Codes { missing: INVALID, invalid: INVALID },
    rules: &[],
    quotas: &[],
    furnish: None,
};

const INVALID: &str = "InvalidParameterException";
