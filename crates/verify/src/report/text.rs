//! The report for people. It has colour codes, which the stream that prints it strips where they are not wanted.

use std::collections::BTreeMap;
use std::fs;

use anstyle::{AnsiColor, Style};
use mocklord_engine::text::OneLine;

use super::{Category, Check, Entry, Known, Report, Verdict, counted};

/// How much of a source line is shown.
const SOURCE_WIDTH: usize = 160;

/// Source lines are for terminals only, since a log may be public and a line may hold a secret.
pub fn render(report: &Report, shows_source: bool) -> String {
    let sources = if shows_source { source_lines(report) } else { BTreeMap::new() };
    let checks = report.checks.iter().map(|it| check(it, &sources));
    let entries = report.all_entries().map(|(category, it)| entry(category, it));
    let notes = report.notes.iter().map(|note| format!("note  {}\n", OneLine(note)));
    let end = format!("\nMocklord {}.\n{}\n", OneLine(report.coverage()), conclusion(report));
    checks.chain(report.known.iter().map(known)).chain(entries).chain(notes).chain([end]).collect()
}

/// The report of each stack that has something to say, and then a line for every stack.
pub fn render_all(reports: &[Report], shows_source: bool) -> String {
    let bold = Style::new().bold();
    let is_plain = |it: &Report| it.verdict == Verdict::Passed && it.notes.is_empty() && it.known.is_empty();
    let whole = |it: &Report| format!("{bold}{}{bold:#}\n{}\n", OneLine(&it.stack), render(it, shows_source));
    let width = reports.iter().map(|it| it.stack.chars().count()).max().unwrap_or_default();
    let line = |it: &Report| {
        format!("{}  {:width$}  {}\n", label(it.verdict), OneLine(&it.stack).to_string(), OneLine(outcome(it)))
    };
    let wholes = reports.iter().filter(|it| !is_plain(it)).map(whole);
    wholes.chain(reports.iter().map(line)).chain([format!("\n{}\n", tally(reports))]).collect()
}

/// What one line can say of a stack.
pub(super) fn outcome(report: &Report) -> String {
    let open = report.open_entries().count();
    match report.checks.iter().find(|check| check.finding.verdict > Verdict::Passed) {
        Some(check) => format!("{}: {}", check.name, check.finding.summary),
        None if report.is_skipped() => "not verified".into(),
        None if open > 0 => format!("{}, {}", report.resources, counted(open, "open point")),
        None => report.resources.to_string(),
    }
}

pub(super) fn tally(reports: &[Report]) -> String {
    let passed = reports.iter().filter(|report| report.verdict == Verdict::Passed).count();
    if reports.is_empty() {
        return "No stack is touched.".into();
    }
    format!("{passed} of {} passed.", counted(reports.len(), "stack"))
}

pub(super) fn word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Skipped => "skip",
        Verdict::Passed => "pass",
        Verdict::CannotJudge => "????",
        Verdict::CouldNotRun => "stop",
        Verdict::Failed => "FAIL",
    }
}

fn label(verdict: Verdict) -> String {
    let colour = match verdict {
        Verdict::Skipped => AnsiColor::BrightBlack,
        Verdict::Passed => AnsiColor::Green,
        Verdict::CannotJudge | Verdict::CouldNotRun => AnsiColor::Yellow,
        Verdict::Failed => AnsiColor::Red,
    };
    let style = colour.on_default().bold();
    format!("{style}{}{style:#}", word(verdict))
}

/// The line of the source at each fault's place, by how the details name that place.
fn source_lines(report: &Report) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    let mut lines = BTreeMap::new();
    for place in report.faults.iter().flat_map(|fault| &fault.places) {
        let (Some(file), Some(number)) = (&place.file, place.line) else { continue };
        let read = || String::from_utf8_lossy(&fs::read(report.folder.join(file)).unwrap_or_default()).into_owned();
        if let Some(line) = files.entry(file).or_insert_with(read).lines().nth(number.saturating_sub(1)) {
            lines.insert(place.to_string(), format!("{number} | {:.SOURCE_WIDTH$}", line.trim()));
        }
    }
    lines
}

fn check(Check { name, finding, .. }: &Check, sources: &BTreeMap<String, String>) -> String {
    let dimmed = Style::new().dimmed();
    let detail = |line: &String| match sources.get(line) {
        Some(source) => format!("      {}\n        {dimmed}{}{dimmed:#}\n", OneLine(line), OneLine(source)),
        None => format!("      {}\n", OneLine(line)),
    };
    let details: String = finding.details.iter().map(detail).collect();
    format!("{}  {name:18} {}\n{details}", label(finding.verdict), OneLine(&finding.summary))
}

fn known(Known { fault, reason }: &Known) -> String {
    let places: Vec<String> = fault.places.iter().map(ToString::to_string).collect();
    format!("known     {}\n", OneLine(format!("{} ({reason}): {}", places.join(", "), fault.message)))
}

fn entry(category: Category, entry: &Entry) -> String {
    let style = if entry.accepted { Style::new().dimmed() } else { AnsiColor::Yellow.on_default().bold() };
    format!("{style}{:8}{style:#}  {}\n", category.as_str(), OneLine(describe(entry)))
}

/// `aws_sqs_queue.jobs (main.tf:3): Mocklord lacks sqs:CreateQueue`.
pub(super) fn describe(entry: &Entry) -> String {
    let position = entry.places.iter().find_map(|place| place.position());
    let remarks: Vec<String> = position.into_iter().chain(entry.accepted.then(|| "accepted".into())).collect();
    let remarks = if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join(", ")) };
    format!("{}{remarks}: {}", entry.name, entry.reason)
}

fn conclusion(report: &Report) -> String {
    let open = report.open_entries().count();
    match report.verdict {
        Verdict::Passed if report.is_skipped() => "Nothing was verified.".into(),
        Verdict::Passed if !report.known.is_empty() => "There is no fault but the known ones.".into(),
        Verdict::Passed | Verdict::Skipped => "AWS would accept this stack, as far as Mocklord models it.".into(),
        Verdict::Failed => "The stack is wrong.".into(),
        Verdict::CannotJudge if report.is_complete() => format!(
            "No fault was found, but the verdict rests on {} above. Read them, and --accept writes them to mocklord.toml.",
            counted(open, "open point")
        ),
        Verdict::CannotJudge => "Mocklord cannot judge this stack.".into(),
        Verdict::CouldNotRun => "The checks could not run.".into(),
    }
}
