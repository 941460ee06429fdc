//! The report for people. It has colour codes, which the stream that prints it strips where they are not wanted.

use anstyle::{AnsiColor, Style};
use mocklord_engine::text::OneLine;

use super::{Category, Check, Entry, Report, Verdict, counted};

pub fn render(report: &Report) -> String {
    let checks = report.checks.iter().map(check);
    let entries = report.all_entries().map(|(category, it)| entry(category, it));
    let notes = report.notes.iter().map(|note| format!("note  {}\n", OneLine(note)));
    let end = format!("\nMocklord {}.\n{}\n", OneLine(report.coverage()), conclusion(report));
    checks.chain(entries).chain(notes).chain([end]).collect()
}

fn check(Check { name, finding, .. }: &Check) -> String {
    let (word, colour) = match finding.verdict {
        Verdict::Skipped => ("skip", AnsiColor::BrightBlack),
        Verdict::Passed => ("pass", AnsiColor::Green),
        Verdict::CannotJudge => ("????", AnsiColor::Yellow),
        Verdict::CouldNotRun => ("stop", AnsiColor::Yellow),
        Verdict::Failed => ("FAIL", AnsiColor::Red),
    };
    let style = colour.on_default().bold();
    let details: String = finding.details.iter().map(|line| format!("      {}\n", OneLine(line))).collect();
    format!("{style}{word}{style:#}  {name:18} {}\n{details}", OneLine(&finding.summary))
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
    let open = report.all_entries().filter(|(_, entry)| !entry.accepted).count();
    let has_run_through = report.checks.iter().all(|check| check.finding.verdict == Verdict::Passed);
    match report.verdict {
        Verdict::Passed | Verdict::Skipped => "AWS would accept this stack, as far as Mocklord models it.".into(),
        Verdict::Failed => "The stack is wrong.".into(),
        Verdict::CannotJudge if has_run_through => format!(
            "No fault was found, but the verdict rests on {} above. Read them, and --accept writes them to mocklord.toml.",
            counted(open, "open point")
        ),
        Verdict::CannotJudge => "Mocklord cannot judge this stack.".into(),
        Verdict::CouldNotRun => "The checks could not run.".into(),
    }
}
