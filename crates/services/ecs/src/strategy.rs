//! Capacity provider strategies, which say where tasks run.

use mocklord_core::prelude::*;

use super::capacity_provider::{CapacityProvider, is_fargate};
use super::{api, code, repeated, rules, text};

pub type Strategy = Vec<api::CapacityProviderStrategyItem>;

pub fn providers(strategy: &Strategy) -> impl Iterator<Item = &str> {
    strategy.iter().map(|item| text(&item.capacity_provider))
}

pub fn admit_provider(cx: &Snapshot, name: &str) -> Result<()> {
    admit!(
        cx,
        rules::CAPACITY,
        CapacityProvider::named(cx, name).is_ok(),
        code::INVALID,
        [capacityProvider, capacityProviders, CapacityProvider::KIND.missing(name)],
        "The specified capacity provider '{name}' was not found. Specify a valid capacity provider and try again."
    );
    Ok(())
}

/// With its defaults.
pub fn admitted(cx: &Snapshot, mut strategy: Strategy) -> Result<Strategy> {
    for item in &mut strategy {
        admit_provider(cx, text(&item.capacity_provider))?;
        item.base.get_or_insert(0);
        item.weight.get_or_insert(0);
    }
    cx.admit(rules::CAPACITY, check(&strategy))?;
    Ok(strategy)
}

fn check(strategy: &Strategy) -> Result<()> {
    if let Some(name) = repeated(providers(strategy)) {
        refuse!(
            code::INVALID,
            [capacityProvider],
            "The specified capacity provider strategy contains {name} more than once."
        );
    }
    ensure!(
        strategy.iter().filter(|item| item.base > Some(0)).count() <= 1,
        code::INVALID,
        [base],
        "There are multiple capacity providers in the specified capacity provider strategy with a base value defined. Specify a base value for only one capacity provider and try again."
    );
    ensure!(
        providers(strategy).all(is_fargate) || !providers(strategy).any(is_fargate),
        code::INVALID,
        [capacityProvider],
        "A capacity provider strategy cannot contain a mix of capacity providers using Auto Scaling groups and Fargate providers. Specify one or the other and try again."
    );
    Ok(())
}
