//! Reports as Markdown, for a job's summary or a comment on a pull request.

use std::path::Path;

use mocklord_engine::text::OneLine;

use super::annotation::{self, Annotation, Level};
use super::{Changed, Redacted, Report, text};

/// A comment on a pull request has room for only so many. What is disruptive is always listed.
const CHANGES_LISTED: usize = 100;

pub fn render(reports: &[Redacted], root: &Path) -> String {
    let row = |it: &Redacted| {
        format!("| {} | {} | {} |\n", text::word(it.verdict), code(&it.stack), code(&text::outcome(it)))
    };
    let stacks = table("| Verdict | Stack | Outcome |", reports.iter().map(row).collect());
    let findings =
        table("| Finding | Stack | Place | Message |", annotation::digest(reports, root).iter().map(finding).collect());
    let changes: String = reports.iter().filter_map(|report| change(report)).collect();
    format!("## Mocklord\n\n{}\n{stacks}{findings}{changes}", text::tally(reports))
}

fn change(report: &Report) -> Option<String> {
    let change = report.change.as_ref().filter(|change| !change.resources.is_empty())?;
    let row = |it: &Changed| {
        let action = if it.is_disruptive() { format!("**{}**", it.action.verb()) } else { it.action.verb().into() };
        let [arguments, remarks] =
            [&it.arguments, &it.remarks()].map(|all| Vec::from_iter(all.iter().map(|it| code(it))));
        format!("| {action} | {} | {} | {} |\n", code(it.address()), arguments.join(" "), remarks.join("<br>"))
    };
    let listed = CHANGES_LISTED.max(change.resources.iter().filter(|it| it.is_disruptive()).count());
    let resources =
        table("| Action | Resource | Arguments | Remarks |", change.resources.iter().take(listed).map(row).collect());
    let rest = change.resources.len().checked_sub(listed).filter(|&count| count > 0);
    let rest = rest.map(|count| format!("\nThe JSON report lists {count} more.\n")).unwrap_or_default();
    Some(format!("\n### The change to {}\n\nIt {}.\n{resources}{rest}", code(&report.stack), change.summary()))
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
