//! The grammar of filter patterns: terms, conditions on JSON, and fields that spaces separate.

use mocklord_core::expression::Expression;
use mocklord_core::prelude::*;
use mocklord_core::rules::PARAMETER_VALUE;

use super::code;

/// A term has to be quoted to hold one of these.
const RESERVED: [char; 5] = [':', '=', '(', ')', '|'];

pub fn admit(cx: &Snapshot, pattern: &str) -> Result<()> {
    let refusal = |reason| error!(code::INVALID_PARAMETER_EXCEPTION, [filterPattern], "{reason}: {pattern}");
    cx.admit(PARAMETER_VALUE, fault(pattern.trim()).map(refusal).map_or(Ok(()), Err)).map(drop)
}

fn fault(pattern: &str) -> Option<&'static str> {
    let Some(expression) = Expression::parse(pattern, &['"', '%']).filter(Expression::is_balanced) else {
        return Some("Invalid filter pattern");
    };
    let has_group = expression.literals.iter().any(|(quote, text)| *quote == '%' && text.contains(['(', ')']));
    match pattern.chars().next() {
        _ if has_group => Some("Invalid character(s) in term"),
        Some('{') if !expression.code.contains('$') => Some("Invalid filter pattern, which selects no field"),
        Some('{' | '[') => None,
        _ => expression.code.contains(RESERVED).then_some("Invalid character(s) in term"),
    }
}

#[cfg(test)]
mod tests {
    use crate::fixtures::{Aws, json};

    #[test]
    fn a_pattern_is_of_one_of_the_three_forms() {
        let aws = Aws::start();
        aws.ok("CreateLogGroup", json!({"logGroupName": "app"}));
        let filter = |pattern: &str, value: &str| {
            let metric = json!({"metricName": "errors", "metricNamespace": "app", "metricValue": value});
            json!({"logGroupName": "app", "filterName": "errors", "filterPattern": pattern, "metricTransformations": [metric]})
        };
        for pattern in
            ["", "?ERROR -debug \"a: (b\"", "%a|b%", "{ ($.a = \"%\") || $.b[0] > 1 }", "[ip, ..., status = 4*]"]
        {
            aws.ok("PutMetricFilter", filter(pattern, "1"));
        }
        for pattern in ["ERROR: failed", "a|b", "%(a|b)%", "{ status = 401 }", "{ ($.a = 1 }", "\"open"] {
            aws.refused("PutMetricFilter", filter(pattern, "1"), "InvalidParameterException");
        }
        aws.ok("PutMetricFilter", filter("{ $.size > 0 }", "$.size"));
        aws.refused("PutMetricFilter", filter("ERROR", "one"), "InvalidParameterException");
    }
}
