//! AWS's behaviour. Each service has a file for each resource, with its record, rules, actions, filters and tests.
//!
//! A service keeps its records to itself. Another service reaches it only through what its `mod.rs` exports.

mod common;
mod ec2;
mod elasticache;
#[cfg(test)]
mod fixtures;
mod iam;
mod kms;
mod logs;
mod prelude;
mod rds;
mod redshift;
mod secretsmanager;
mod ssm;
mod sts;
mod subnet_groups;

pub use common::registry::{Action, Handler, Output, Service};
pub use common::rules as general_rules;

use crate::error::Result;
use crate::store::{Quota, Rule, Tx};

/// A new service goes last: a recording's line that names no service means the first one that fits.
pub static SERVICES: &[&Service] = &[
    &ec2::SERVICE,
    &rds::SERVICE,
    &iam::SERVICE,
    &sts::SERVICE,
    &kms::SERVICE,
    &logs::SERVICE,
    &secretsmanager::SERVICE,
    &ssm::SERVICE,
    &elasticache::SERVICE,
    &redshift::SERVICE,
];

pub fn find(name: &str) -> Option<&'static Service> {
    SERVICES.iter().copied().find(|service| service.model.name == name)
}

/// Every admission rule, once.
pub fn all_rules() -> Vec<Rule> {
    let own = SERVICES.iter().flat_map(|service| service.rules);
    let mut rules: Vec<Rule> = general_rules::ALL.iter().chain([&crate::store::QUOTAS]).chain(own).copied().collect();
    rules.sort_by_key(|rule| rule.name);
    rules
}

pub fn all_quotas() -> impl Iterator<Item = Quota> {
    SERVICES.iter().flat_map(|service| service.quotas).copied()
}

/// Creates what a new account has in a region.
pub fn furnish(tx: &mut Tx) -> Result<()> {
    SERVICES.iter().filter_map(|service| service.furnish).try_for_each(|furnish| furnish(tx))
}
