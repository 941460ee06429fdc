//! RDS and Aurora.
//!
//! Instances and clusters share most of their settings and rules, which are in [`database`]. Snapshots, parameter
//! groups and the like are generic over the two.

mod actions;
mod activity_stream;
mod automated_backup;
mod cluster;
mod cluster_endpoint;
mod database;
mod event_subscription;
#[cfg(test)]
mod fixtures;
mod global_cluster;
mod instance;
mod listing;
mod names;
mod offerings;
mod option_group;
mod parameter_group;
mod prelude;
mod proxy;
mod roles;
mod rules;
mod shard_group;
mod snapshot;
mod subnet_group;
mod tags;

use super::common::registry::{Codes, Service};
use crate::api::rds as api;

pub static SERVICE: Service = Service {
    model: &api::MODEL,
    actions: &actions::ACTIONS,
    codes: Codes { missing: prelude::INVALID, invalid: prelude::INVALID },
    rules: rules::ALL,
    quotas: rules::quota::ALL,
    furnish: None,
};
