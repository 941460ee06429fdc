//! What a single field may hold: numbers, paths, calls of intrinsic functions, expressions and templates.

use serde_json::Value as Json;

use super::grammar::{self, Form, Language};
use super::{SCHEMA, Walk};

const FUNCTIONS: [&str; 18] = [
    "Array",
    "ArrayContains",
    "ArrayGetItem",
    "ArrayLength",
    "ArrayPartition",
    "ArrayRange",
    "ArrayUnique",
    "Base64Decode",
    "Base64Encode",
    "Format",
    "Hash",
    "JsonMerge",
    "JsonToString",
    "MathAdd",
    "MathRandom",
    "StringSplit",
    "StringToJson",
    "UUID",
];

fn is_path(text: &str) -> bool {
    let text = text.trim();
    let has_quotes = text.contains(['\'', '"', '\\']);
    let is_closed = has_quotes || text.matches('[').count() == text.matches(']').count();
    text.starts_with('$') && !text.ends_with('.') && is_closed
}

/// Whether a path can only lead to one node of the state's own data.
fn is_reference(text: &str) -> bool {
    let has_quotes = text.contains(['\'', '"', '\\']);
    let fans_out = ["[*]", ".*", "..", "[?"].iter().any(|operator| text.contains(operator));
    is_path(text) && !text.starts_with("$$") && (has_quotes || !fans_out)
}

fn is_path_or_call(text: &str) -> bool {
    let call = text.trim().strip_prefix("States.").and_then(|call| call.strip_suffix(')')?.split_once('('));
    is_path(text) || call.is_some_and(|(function, _)| FUNCTIONS.contains(&function.trim()))
}

impl Walk {
    pub(super) fn value(&mut self, value: &Json, form: Form, at: &str) {
        let takes_expression = matches!(form, Form::Text | Form::Flag | Form::Between(..));
        if takes_expression && self.expression(value, at) {
            return;
        }
        let text = value.as_str();
        match form {
            Form::Anything => {}
            Form::Text => self.require(value.is_string(), at, "Expected value of type [STRING]"),
            Form::Flag => self.require(value.is_boolean(), at, "Expected value of type [BOOLEAN]"),
            Form::Numeric => self.require(value.is_number(), at, "Expected value of type [INTEGER, FLOAT]"),
            Form::States => self.require(value.is_object(), at, "Expected value of type [OBJECT]"),
            Form::Between(least, greatest) => self.number(value, least, greatest, at),
            Form::OneOf(values) => self.require(
                text.is_some_and(|text| values.contains(&text)),
                at,
                format_args!("Value should be one of the following: [{}]", values.join(", ")),
            ),
            Form::Path => self.require(text.is_some_and(is_path), at, "Value must be a valid JSONPath."),
            Form::Reference => self.require(text.is_some_and(is_reference), at, "Value is not a Reference Path"),
            Form::PathOrCall => self.require(
                text.is_some_and(is_path_or_call),
                at,
                "The value must be a valid JSONPath or a valid intrinsic function call",
            ),
            Form::Template => self.template(value, at),
            Form::Variables => self.variables(value, at),
            Form::Transition => match text {
                Some(target) => self.transitions.push((target.into(), at.into())),
                None => self.fault(SCHEMA, at, "Expected value of type [STRING]"),
            },
            Form::ErrorNames => self.each(value, at, |walk, name, at| walk.value(name, Form::Text, at)),
            Form::Nested(object) => self.object(value, object, at),
            Form::Handlers(object) => self.handlers(value, object, at),
            Form::Choices => self.each(value, at, |walk, rule, at| walk.choice_rule(rule, true, at)),
            Form::Rules => self.each(value, at, |walk, rule, at| walk.choice_rule(rule, false, at)),
            Form::Rule => self.choice_rule(value, false, at),
            Form::Branches => self.each(value, at, |walk, branch, at| walk.flow(branch, &grammar::BRANCH, at)),
            Form::Processor => self.processor(value, at),
        }
    }

    /// Checks the items of an array that cannot be empty.
    fn each(&mut self, value: &Json, at: &str, check: fn(&mut Self, &Json, &str)) {
        self.require(!value.as_array().is_some_and(Vec::is_empty), at, "Value cannot be empty");
        self.items(value, at).into_iter().for_each(|(item, at)| check(self, item, &at));
    }

    fn number(&mut self, value: &Json, least: u32, greatest: u32, at: &str) {
        let Some(number) = value.as_f64() else { return self.fault(SCHEMA, at, "Expected value of type Integer") };
        self.require(number >= least.into(), at, format_args!("Minimum value is {least}"));
        self.require(number <= greatest.into(), at, format_args!("Maximum value is {greatest}"));
    }

    /// Whether the value is meant as JSONata.
    fn expression(&mut self, value: &Json, at: &str) -> bool {
        let expression = value.as_str().filter(|text| self.language == Language::Jsonata && text.starts_with("{%"));
        if let Some(text) = expression {
            self.review.has_expressions = true;
            self.require(text.trim_end().ends_with("%}"), at, "JSONata string must start with {% and end with %}");
        }
        expression.is_some()
    }

    fn template(&mut self, value: &Json, at: &str) {
        match value {
            Json::Object(fields) => {
                for (name, value) in fields {
                    let is_dynamic = self.language == Language::Path && name.ends_with(".$");
                    let form = if is_dynamic { Form::PathOrCall } else { Form::Template };
                    self.value(value, form, &super::place(at, name));
                }
            }
            Json::Array(_) => self.items(value, at).into_iter().for_each(|(item, at)| self.template(item, &at)),
            _ => _ = self.expression(value, at),
        }
    }

    fn variables(&mut self, value: &Json, at: &str) {
        for name in value.as_object().into_iter().flat_map(|variables| variables.keys()) {
            let name = name.strip_suffix(".$").unwrap_or(name);
            let is_foreign = |c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && c != '_';
            if name == "states" {
                self.fault("RESERVED_VARIABLE_NAME", at, "Cannot assign to reserved variable '$states'.");
            } else if name.contains(is_foreign) || name.starts_with(|c: char| c.is_ascii_digit()) {
                self.fault("INVALID_VARIABLE_NAME", at, format_args!("Invalid variable name '{name}'"));
            }
        }
        self.template(value, at);
    }
}
