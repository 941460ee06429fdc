//! Reports as SARIF 2.1.0, for code scanning.

use std::collections::BTreeMap;
use std::path::Path;

use mocklord_core::store::Rule;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value as Json, json};

use super::annotation::{self, Annotation, Kind, Level};
use super::{Category, Redacted, Verdict};
use crate::DATA_LOSS;

const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
/// What has no file at all is put on this one, since GitHub rejects the whole report if one result has no place.
const SETTINGS: &str = "mocklord.toml";

pub fn render(reports: &[Redacted], root: &Path, rules: &[Rule]) -> String {
    let annotations = annotation::open(reports, root);
    let kinds: BTreeMap<&str, Kind> = annotations.iter().map(|it| (it.kind.id(), it.kind)).collect();
    let rules: Json = kinds.into_values().map(|kind| descriptor(kind, rules)).collect();
    let has_run = reports.iter().all(|report| report.verdict != Verdict::CouldNotRun);
    let run = json!({
        "tool": {"driver": {"name": "Mocklord", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
        "invocations": [{"executionSuccessful": has_run}],
        "results": annotations.iter().map(result).collect::<Json>(),
    });
    format!(
        "{:#}\n",
        json!({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})
    )
}

/// GitHub requires all three texts.
fn descriptor(kind: Kind, rules: &[Rule]) -> Json {
    const KNOWN: &str = "Fix it, or accept it as a [[known-fault]] in mocklord.toml, with a reason.";
    const ACCEPT: &str = "Read it. If you agree, `mocklord verify --accept` writes it to mocklord.toml.";
    let (description, help) = match kind {
        Kind::Rule(DATA_LOSS) => ("The change destroys or replaces something that holds data.".into(), KNOWN),
        Kind::Rule(name) => match rules.iter().find(|rule| rule.name == name) {
            Some(rule) => (rule.summary.to_owned(), KNOWN),
            None => (format!("The stack breaks the rule `{name}`."), KNOWN),
        },
        Kind::Code(code) => (format!("AWS would refuse a call with {code}."), KNOWN),
        Kind::Configuration => ("Terraform or a provider refuses the configuration.".into(), KNOWN),
        Kind::Check(name) => (format!("The check `{name}` did not pass."), "The message says why."),
        Kind::Entry(Category::Assumed) => ("The stack uses something that it does not create.".into(), ACCEPT),
        Kind::Entry(Category::Guessed) => ("A missing input was made up.".into(), ACCEPT),
        Kind::Entry(Category::Unjudged) => ("A part of the stack was not judged.".into(), ACCEPT),
        Kind::Change => ("What the change does to what is deployed.".into(), "Check that it is meant."),
        Kind::Note => ("A remark that does not change the verdict.".into(), "Nothing has to be done."),
    };
    let description = json!({"text": description});
    json!({"id": kind.id(), "shortDescription": description, "fullDescription": description, "help": {"text": help}})
}

fn result(annotation: &Annotation) -> Json {
    let level = match annotation.level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "note",
    };
    let uri = utf8_percent_encode(annotation.path.as_deref().unwrap_or(SETTINGS), NOT_IN_A_PATH).to_string();
    let location = json!({"physicalLocation": {
        "artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": annotation.line.unwrap_or(1)},
    }});
    // Square brackets would make a link.
    let text = format!("{} (in {})", annotation.message, annotation.stack).replace("](", "\\](");
    json!({
        "ruleId": annotation.kind.id(),
        "level": level,
        "message": {"text": text},
        "locations": [location],
    })
}
