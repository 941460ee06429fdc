//! What holds for the rules of a web ACL and of a rule group alike.

use std::collections::{BTreeMap, BTreeSet};

use mocklord_core::prelude::*;

use super::api::{self, Rule, Scope};
use super::reason::{Reason, exactly_one};
use super::{capacity, rules};

/// The bodies of custom responses, by key.
pub type Bodies = BTreeMap<String, api::CustomResponseBody>;

const RESERVED_METRICS: [&str; 2] = ["All", "Default_Action"];

pub fn links(all: &[Rule], links: &mut Links) {
    all.iter().flat_map(|rule| &rule.statement).for_each(|statement| statement.links(links));
}

pub fn admit(cx: &Snapshot, scope: &Scope, all: &[Rule], bodies: &Bodies, most_capacity: i64) -> Result<()> {
    let (mut names, mut priorities) = (BTreeSet::new(), BTreeSet::new());
    for rule in all {
        let (name, priority) = (rule.name.as_deref().unwrap_or_default(), rule.priority.unwrap_or_default());
        cx.admit(rules::RULES, Reason::Duplicate.unless(names.insert(name), "Name", name))?;
        cx.admit(rules::RULES, Reason::Duplicate.unless(priorities.insert(priority), "Priority", priority))?;
        rule.statement.iter().try_for_each(|statement| statement.admit(cx, scope))?;
        cx.admit(rules::RULES, check(rule, bodies))?;
    }
    let needed = capacity::of(cx, all);
    let shortfall = format_args!("{needed} units of {most_capacity}");
    cx.admit(rules::CAPACITY, Reason::OverCapacity.unless(needed <= most_capacity, "Capacity", shortfall))?;
    Ok(())
}

fn check(rule: &Rule, bodies: &Bodies) -> Result<()> {
    let name = rule.name.as_deref().unwrap_or_default();
    let statement = rule.statement.clone().unwrap_or_default();
    // A rule that names a group overrides that group's actions, and any other has an action of its own.
    let has_right_action = rule.override_action.is_some() == statement.names_a_group()
        && rule.action.is_some() != statement.names_a_group();
    Reason::Reference.unless(
        has_right_action,
        if statement.names_a_group() { "OverrideAction" } else { "Action" },
        name,
    )?;
    if let Some(action) = &rule.override_action {
        exactly_one("OverrideAction", [action.count.is_some(), action.none.is_some()])?;
    }
    let of_managed = statement.managed_rule_group_statement.iter().flat_map(|it| &it.rule_action_overrides);
    let overrides =
        of_managed.chain(statement.rule_group_reference_statement.iter().flat_map(|it| &it.rule_action_overrides));
    for action in overrides.flat_map(|it| &it.action_to_use).chain(&rule.action) {
        let api::RuleAction { allow, block, captcha, challenge, count, monetize } = action;
        let kinds = [
            allow.is_some(),
            block.is_some(),
            captcha.is_some(),
            challenge.is_some(),
            count.is_some(),
            monetize.is_some(),
        ];
        exactly_one("Action", kinds)?;
        check_block(block.as_ref(), bodies)?;
    }
    check_visibility(rule.visibility_config.as_ref())
}

pub fn check_block(block: Option<&api::BlockAction>, bodies: &Bodies) -> Result<()> {
    let Some(response) = block.and_then(|block| block.custom_response.as_ref()) else { return Ok(()) };
    for name in response.response_headers.iter().flat_map(|header| &header.name) {
        Reason::Format.unless(!name.eq_ignore_ascii_case("content-type"), "ResponseHeaders", name)?;
    }
    let key = response.custom_response_body_key.as_ref();
    key.into_iter().try_for_each(|key| Reason::Reference.unless(bodies.contains_key(key), "CustomResponseBodyKey", key))
}

pub fn check_visibility(config: Option<&api::VisibilityConfig>) -> Result<()> {
    let name = config.and_then(|config| config.metric_name.as_deref()).unwrap_or_default();
    Reason::Format.unless(!RESERVED_METRICS.contains(&name), "MetricName", name)
}
