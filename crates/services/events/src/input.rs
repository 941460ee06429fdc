//! What a target would get in place of the event: a constant, a part of it, or a filled template.

use mocklord_core::prelude::*;
use mocklord_core::text::is_made_of;
use serde_json::{Deserializer, Value as Json};

use super::bus::Bus;
use super::{api, code};

pub fn check(id: &str, target: &api::Target) -> Result<()> {
    let arn = target.arn.as_deref().unwrap_or_default();
    let given = [target.input.is_some(), target.input_path.is_some(), target.input_transformer.is_some()];
    let count = given.into_iter().filter(|&is_given| is_given).count();
    ensure!(
        count <= 1,
        code::VALIDATION_EXCEPTION,
        [Input, InputPath, InputTransformer],
        "Only one of Input, InputPath, or InputTransformer must be provided for target {id}."
    );
    ensure!(
        count == 0 || Bus::KIND.id_in(arn).is_none(),
        code::VALIDATION_EXCEPTION,
        [Arn, Input, InputPath, InputTransformer],
        "Modifying the input for target {id} is not supported."
    );
    ensure!(
        known::LOG_GROUP.id_in(arn).is_none() || (target.input.is_none() && target.input_path.is_none()),
        code::VALIDATION_EXCEPTION,
        [Arn, Input, InputPath],
        "Input and InputPath are not valid forms of input for target {id}. The only valid form of input is InputTransformer."
    );
    if let Some(reason) = target.input.as_deref().and_then(syntax_error) {
        refuse!(code::VALIDATION_EXCEPTION, [Input], "JSON syntax error in input for target {id}: {reason}");
    }
    let mapped = target.input_transformer.iter().flat_map(|transformer| transformer.input_paths_map.values());
    for path in mapped.chain(&target.input_path) {
        ensure!(
            path.starts_with('$'),
            code::VALIDATION_EXCEPTION,
            [InputPath, InputPathsMap, About::value(path)],
            "The path {path} for target {id} is invalid, since it does not start with $."
        );
    }
    target.input_transformer.as_ref().map_or(Ok(()), |transformer| check_template(id, transformer))
}

fn check_template(id: &str, transformer: &api::InputTransformer) -> Result<()> {
    let template = transformer.input_template.as_deref().unwrap_or_default();
    let mut filled = template.to_owned();
    for name in placeholders(template) {
        // Those with a dot are AWS's own, such as `aws.events.rule-name`, or else mere text.
        ensure!(
            name.contains('.') || transformer.input_paths_map.contains_key(name),
            code::VALIDATION_EXCEPTION,
            [InputTemplate, InputPathsMap],
            "InputTemplate for target {id} contains invalid placeholder {name}."
        );
        filled = filled.replace(&format!("<{name}>"), " null ");
    }
    match syntax_error(&filled) {
        Some(reason) => {
            refuse!(code::VALIDATION_EXCEPTION, [InputTemplate], "Invalid InputTemplate for target {id}: {reason}")
        }
        None => Ok(()),
    }
}

fn placeholders(template: &str) -> impl Iterator<Item = &str> {
    let names = template.split('<').skip(1).filter_map(|rest| Some(rest.split_once('>')?.0));
    names.filter(|name| !name.is_empty() && is_made_of(name, "_-."))
}

/// Several values may follow each other, as the quoted lines of a message do.
fn syntax_error(text: &str) -> Option<serde_json::Error> {
    Deserializer::from_str(text).into_iter::<Json>().find_map(Result::err)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(template: &str) -> Result<()> {
        let input_paths_map = [("id".into(), "$.id".into())].into();
        check_template("t", &api::InputTransformer { input_paths_map, input_template: Some(template.into()) })
    }

    #[test]
    fn a_template_is_json_once_it_is_filled() {
        for template in [
            "<id>",
            r#"{"id": <id>, "text": "of <id>", "event": <aws.events.event.json>}"#,
            "\"first <id>\"\n\"<!here> <https://example.com|second>\"",
        ] {
            assert!(check(template).is_ok(), "{template}");
        }
        for template in ["plain <id>", r#"{"id": <id>,}"#, r#""<other>""#] {
            assert!(check(template).is_err(), "{template}");
        }
    }
}
