//! Elastic Load Balancing: application, network and gateway load balancers. No traffic flows, and no target is probed.

mod action;
mod actions;
#[rustfmt::skip]
mod api;
mod attributes;
mod balancer;
mod code;
mod condition;
#[cfg(test)]
mod fixtures;
mod forwarding;
mod hosted_zones;
mod listener;
mod node;
mod rule;
mod security_policy;
mod tags;
mod target;
mod target_group;
mod trust_store;

use mocklord_core::prelude::*;
use mocklord_core::service::{Codes, Service};
pub use target::{enlist, instance_group_vpc};

pub static SERVICE: Service = Service {
    model: &api::MODEL,
    actions: &actions::ACTIONS,
    codes: Codes { missing: code::VALIDATION_ERROR, invalid: code::VALIDATION_ERROR },
    rules: rules::ALL,
    quotas: quota::ALL,
    slow_kinds: &["elasticloadbalancing:loadbalancer"],
    views: &[],
    create_defaults: None,
};

mod rules {
    mocklord_core::rules! {
        ATTRIBUTE = "load-balancer-attribute": "An attribute of a load balancer or a target group suits its type, and has a value in range.";
        LISTENER = "listener": "A listener's protocol, certificates, conditions and actions suit each other, its load balancer and its target groups.";
        NETWORK = "load-balancer-network":
            "A load balancer has enough zones, room in its subnets, and if it is public, an internet gateway.";
        TARGET = "target-group": "A target group's health check suits its protocol, and its targets suit its type and its VPC.";
    }
}

mod quota {
    mocklord_core::quotas! {
        BALANCERS = "load-balancers-per-region": 50, "Load balancers of each type in a region.";
        CERTIFICATES = "certificates-per-listener": 25, "Certificates of a listener, beside its default one.";
        LISTENERS = "listeners-per-load-balancer": 50, "Listeners of a load balancer.";
        RULES = "rules-per-load-balancer": 100, "Rules of a load balancer, beside the default ones.";
        TARGETS = "targets-per-target-group": 1000, "Targets of a target group.";
        TARGET_GROUPS = "target-groups-per-region": 3000, "Target groups in a region.";
    }
}

/// Every kind's ID is what follows its type in its ARN.
fn arn<T: Resource>(cx: &Snapshot, id: &Id<T>) -> Option<String> {
    Some(cx.scope().arn("elasticloadbalancing", format!("{}/{id}", T::KIND.type_name())))
}

fn id_in<T: Resource>(arn: &str) -> Option<Id<T>> {
    let (kind, id) = mocklord_core::arn::Arn::parse(arn)?.resource.split_once('/')?;
    (kind == T::KIND.type_name()).then(|| Id::new(id))
}

fn by_arn<T: Resource>(cx: &Snapshot, text: &str) -> Result<Arc<T>> {
    let id = id_in::<T>(text)
        .ok_or_else(|| error!(code::VALIDATION_ERROR, "'{text}' is not a valid {} ARN", T::KIND.type_name()))?;
    cx.find(&id).filter(|_| arn(cx, &id).as_deref() == Some(text)).ok_or_else(|| T::KIND.not_found(text))
}

fn edit<T: Resource>(cx: &Snapshot, arn: &str) -> Result<T> {
    by_arn(cx, arn).map(Arc::unwrap_or_clone)
}

/// The resources with these ARNs and these names.
fn requested<T: Resource>(cx: &Snapshot, arns: &[String], alias: &Alias<T>, names: &[String]) -> Result<Vec<Arc<T>>> {
    let named = names.iter().map(|name| cx.find_by(alias, name).ok_or_else(|| T::KIND.not_found(name)));
    arns.iter().map(|arn| by_arn(cx, arn)).chain(named).collect()
}

/// A new ID under a name or a parent's ID.
fn new_id<T: Resource>(tx: &mut Tx, parent: impl std::fmt::Display) -> Result<Id<T>> {
    Ok(Id::new(format!("{parent}/{}", tx.generate(T::KIND.type_name(), |entropy| entropy.hex(16))?)))
}

fn admit_name(cx: &Snapshot, what: &str, name: &str) -> Result<()> {
    let is_valid = (1..=32).contains(&name.len())
        && mocklord_core::text::is_made_of(name, "-")
        && !name.starts_with('-')
        && !name.ends_with('-');
    admit!(
        cx,
        mocklord_core::rules::NAME_FORMAT,
        is_valid,
        code::VALIDATION_ERROR,
        "The {what} name '{name}' can have at most 32 alphanumeric characters and hyphens, and cannot begin or end with a hyphen"
    );
    Ok(())
}

fn paging(size: Option<i32>, marker: Option<String>) -> Paging {
    Paging::new(size, marker).default_size(400).refusing_with(code::VALIDATION_ERROR)
}
