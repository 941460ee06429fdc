//! Reports as Markdown, for a job's summary or a comment on a pull request.

use std::path::Path;

use mocklord_engine::text::OneLine;

use super::annotation::{self, Annotation, Level};
use super::{Redacted, text};

pub fn render(reports: &[Redacted], root: &Path) -> String {
    let row = |it: &Redacted| {
        format!("| {} | {} | {} |\n", text::word(it.verdict), code(&it.stack), code(&text::outcome(it)))
    };
    let stacks = table("| Verdict | Stack | Outcome |", reports.iter().map(row).collect());
    let findings =
        table("| Finding | Stack | Place | Message |", annotation::digest(reports, root).iter().map(finding).collect());
    format!("## Mocklord\n\n{}\n{stacks}{findings}", text::tally(reports))
}

fn table(heading: &str, rows: String) -> String {
    let rule = "|---".repeat(heading.matches('|').count() - 1);
    if rows.is_empty() { rows } else { format!("\n{heading}\n{rule}|\n{rows}") }
}

fn finding(annotation: &Annotation) -> String {
    let kind = match (annotation.accepted, annotation.level) {
        (Some(reason), _) => format!("known: {}", code(reason)),
        (None, Level::Error) => "**fault**".into(),
        (None, _) => annotation.kind.id().into(),
    };
    let line = annotation.line.map(|line| format!(":{line}")).unwrap_or_default();
    let place = annotation.path.as_ref().map(|path| code(&format!("{path}{line}"))).unwrap_or_default();
    let message: Vec<String> = annotation.message.lines().map(code).collect();
    format!("| {kind} | {} | {place} | {} |\n", code(annotation.stack), message.join("<br>"))
}

/// In a code span, users' text makes no link, mention or markup.
fn code(text: &str) -> String {
    let text = OneLine(text).to_string().replace('|', "\\|");
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest_run + 1);
    format!("{fence} {text} {fence}")
}
