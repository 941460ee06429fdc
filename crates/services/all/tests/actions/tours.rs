//! Runs the files in `tours/`, which take resources through their lives and check what each step leaves.
//!
//! A step is a line: `NAME = Action {parameters} => {part of the reply} /pointer`. Only the action is required. The
//! pointer picks the text that later steps get as `$NAME`. A code in place of the reply expects a refusal, and a line
//! `in REGION` or `as ACCOUNT` moves the steps after it there.

use std::collections::BTreeMap;
use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use crate::fixtures::{Aws, Json, json};

struct Tour {
    aws: Aws,
    names: BTreeMap<String, String>,
}

impl Tour {
    fn step(&mut self, line: &str) {
        if let Some(region) = line.strip_prefix("in ") {
            self.aws = self.aws.in_region(region);
            return;
        }
        if let Some(account) = line.strip_prefix("as ") {
            self.aws = self.aws.signed_by(account);
            return;
        }
        // In reverse order, so that `$vpc2` goes before `$vpc`.
        let line = self.names.iter().rev().fold(line.to_owned(), |line, (name, text)| line.replace(name, text));
        let (name, call) = line.split_once(" = ").unwrap_or(("", &line));
        let (action, rest) = call.split_once(' ').unwrap_or((call, ""));
        let (parameters, rest) = leading_object(rest);
        let rest = rest.trim_start_matches("=> ");
        if rest.starts_with(char::is_alphabetic) {
            self.aws.refused(action, parameters, rest);
            return;
        }
        let (expected, pointer) = leading_object(rest);
        let reply = self.aws.ok(action, parameters);
        assert!(has(&reply, &expected), "{action} gave {reply}, which lacks {expected}");
        if !name.is_empty() {
            let text = reply.pointer(pointer).and_then(Json::as_str);
            self.names.insert(format!("${name}"), text.unwrap_or_else(|| panic!("{reply} lacks {pointer}")).into());
        }
    }
}

/// The JSON object that the text starts with, or an empty one, and the rest of the text.
fn leading_object(text: &str) -> (Json, &str) {
    if !text.starts_with('{') {
        return (json!({}), text);
    }
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    let object = values.next().unwrap().unwrap_or_else(|error| panic!("{error} in {text}"));
    (object, text[values.byte_offset()..].trim_start())
}

/// An expected list has some of the actual one's items, in any order. An empty list and `null` expect nothing there.
fn has(actual: &Json, expected: &Json) -> bool {
    match (actual, expected) {
        (Json::Object(_), Json::Object(members)) => members.iter().all(|(name, value)| has(&actual[name], value)),
        (_, Json::Array(none)) if none.is_empty() => actual.as_array().is_none_or(Vec::is_empty),
        (Json::Array(items), Json::Array(wanted)) => wanted.iter().all(|it| items.iter().any(|item| has(item, it))),
        _ => actual == expected,
    }
}

#[test]
fn a_reply_must_have_what_is_expected() {
    let reply = json!({"Items": [{"Name": "a"}, {"Name": "b"}]});
    assert!(has(&reply, &json!({"Items": [{"Name": "b"}], "Token": null})));
    for expected in
        [json!({"Items": []}), json!({"Items": [{"Name": "c"}]}), json!({"Items": null}), json!({"Token": "t"})]
    {
        assert!(!has(&reply, &expected), "{expected}");
    }
}

#[test]
fn every_tour_goes_as_written_and_replays() {
    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/actions/tours")).unwrap() {
        let path = file.unwrap().path();
        let mut tour = Tour { aws: Aws::start(), names: BTreeMap::new() };
        let needs = crate::permissions::Needs::of(&tour.aws);
        let text = fs::read_to_string(&path).unwrap();
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.is_empty() && !line.starts_with('#')) {
            let outcome = catch_unwind(AssertUnwindSafe(|| tour.step(line)));
            assert!(outcome.is_ok(), "the tour failed at {}:{number}", path.display());
        }
        needs.assert_aws_knows_them();
        crate::assert_replays(&tour.aws);
        crate::facts::assert_arns_fit(&tour.aws);
    }
}
