//! Redshift, of which there are only the subnet groups that network stacks create.

mod actions;
mod subnet_group;

use super::common::registry::{Codes, Service};
use crate::api::redshift as api;

pub static SERVICE: Service = Service {
    model: &api::MODEL,
    actions: &actions::ACTIONS,
    codes: Codes { missing: "InvalidParameterValue", invalid: "InvalidParameterValue" },
    rules: &[],
    quotas: &[],
    furnish: None,
};
