//! Reports as SARIF 2.1.0, for code scanning.

use std::collections::BTreeSet;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value as Json, json};

use super::annotation::{self, Annotation, Level};
use super::{Report, Verdict};

const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn render(reports: &[Report], root: &Path) -> String {
    let annotations = annotation::all(reports, root);
    let rules: BTreeSet<&str> = annotations.iter().map(|it| it.rule).collect();
    let rules: Json = rules.into_iter().map(|id| json!({"id": id})).collect();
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

fn result(annotation: &Annotation) -> Json {
    let level = match annotation.level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "note",
    };
    let location = |path: &String| {
        let uri = utf8_percent_encode(path, NOT_IN_A_PATH).to_string();
        json!({"physicalLocation": {
            "artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"},
            "region": {"startLine": annotation.line.unwrap_or(1)},
        }})
    };
    let suppression = |reason| json!({"kind": "external", "justification": reason});
    // Square brackets would make a link.
    let text = format!("{} (in {})", annotation.message, annotation.stack).replace("](", "\\](");
    json!({
        "ruleId": annotation.rule,
        "level": level,
        "message": {"text": text},
        "locations": annotation.path.iter().map(location).collect::<Json>(),
        "suppressions": annotation.accepted.iter().map(suppression).collect::<Json>(),
    })
}
