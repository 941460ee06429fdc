//! RDS and Aurora.
//!
//! Instances and clusters share most of their settings and rules, which are in [`database`]. Snapshots, parameter
//! groups and the like are generic over the two.

mod actions;
#[rustfmt::skip]
mod api;
mod activity_stream;
mod automated_backup;
mod blue_green;
mod cluster;
mod cluster_endpoint;
mod code;
mod database;
mod event;
mod event_subscription;
mod export_task;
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

use mocklord_core::service::{Codes, Service};

pub static SERVICE: Service = Service {
    model: &api::MODEL,
    actions: &actions::ACTIONS,
    codes: Codes { missing: code::INVALID_PARAMETER_VALUE, invalid: code::INVALID_PARAMETER_VALUE },
    rules: rules::ALL,
    quotas: rules::quota::ALL,
    slow_kinds: &[
        "rds:cluster",
        "rds:cluster-endpoint",
        "rds:cluster-snapshot",
        "rds:db",
        "rds:db-proxy",
        "rds:deployment",
        "rds:export-task",
        "rds:shard-group",
        "rds:snapshot",
    ],
    views: &[],
    create_defaults: None,
};
