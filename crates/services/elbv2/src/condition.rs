//! Which requests a rule is for.

use std::collections::BTreeSet;

use mocklord_core::prelude::*;

use super::{api, code};

const MOST_VALUES: usize = 5;

/// Hosts and paths may be given in two places, and are shown in both.
pub fn complete(condition: &mut api::RuleCondition) {
    let nested = match condition.field.as_deref() {
        Some("host-header") => &mut condition.host_header_config.get_or_insert_default().values,
        Some("path-pattern") => &mut condition.path_pattern_config.get_or_insert_default().values,
        _ => return,
    };
    if nested.is_empty() {
        nested.clone_from(&condition.values);
    } else {
        condition.values.clone_from(nested);
    }
}

/// A request gives the values of a condition in one place.
pub fn check_spelling(conditions: &[api::RuleCondition]) -> Result<()> {
    for condition in conditions.iter().filter(|condition| !condition.values.is_empty()) {
        ensure!(
            condition.host_header_config.is_none() && condition.path_pattern_config.is_none(),
            code::VALIDATION_ERROR,
            [Values, HostHeaderConfig, PathPatternConfig],
            "You cannot provide both Values and a config for a condition of type {}",
            condition.field.as_deref().unwrap_or_default()
        );
    }
    Ok(())
}

fn count_values(condition: &api::RuleCondition) -> Result<usize> {
    let count = match condition.field.as_deref().unwrap_or_default() {
        "host-header" => condition.host_header_config.as_ref().map(|it| it.values.len() + it.regex_values.len()),
        "path-pattern" => condition.path_pattern_config.as_ref().map(|it| it.values.len() + it.regex_values.len()),
        "http-header" => condition.http_header_config.as_ref().map(|it| it.values.len() + it.regex_values.len()),
        "http-request-method" => condition.http_request_method_config.as_ref().map(|it| it.values.len()),
        "query-string" => condition.query_string_config.as_ref().map(|it| it.values.len()),
        "source-ip" => {
            condition.source_ip_config.as_ref().map(|it| it.values.len().max(it.ip_address_type.iter().len()))
        }
        other => refuse!(
            code::VALIDATION_ERROR,
            [Field],
            "Condition field '{other}' must be one of 'http-header, http-request-method, host-header, query-string, source-ip, path-pattern'"
        ),
    };
    let count = count.unwrap_or(0).max(condition.regex_values.len());
    ensure!(count > 0, code::VALIDATION_ERROR, [Conditions], "A condition value must be specified");
    Ok(count)
}

pub fn check(conditions: &[api::RuleCondition]) -> Result<()> {
    ensure!(!conditions.is_empty(), code::VALIDATION_ERROR, [Conditions], "A condition must be specified");
    let total: usize = conditions.iter().map(count_values).sum::<Result<_>>()?;
    ensure!(
        total <= MOST_VALUES,
        code::VALIDATION_ERROR,
        [Conditions],
        "A rule can only have '{MOST_VALUES}' condition values and regex values"
    );
    let mut seen = BTreeSet::new();
    for condition in conditions {
        let field = condition.field.as_deref().unwrap_or_default();
        ensure!(
            seen.insert(field) || matches!(field, "http-header" | "query-string"),
            code::VALIDATION_ERROR,
            [Field],
            "A rule can only have one '{field}' condition"
        );
        for value in &condition.values {
            ensure!(
                (1..=128).contains(&value.len()),
                code::VALIDATION_ERROR,
                [Values],
                "Condition value '{value}' must have 1 to 128 characters"
            );
        }
        for block in condition.source_ip_config.iter().flat_map(|config| &config.values) {
            ensure!(
                block.parse::<ipnet::IpNet>().is_ok(),
                code::VALIDATION_ERROR,
                [Values],
                "The specified value '{block}' is not a valid CIDR block"
            );
        }
    }
    Ok(())
}
