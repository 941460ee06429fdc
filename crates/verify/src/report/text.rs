//! The report for people. It has colour codes, which the stream that prints it strips where they are not wanted.

use anstyle::{AnsiColor, Style};
use mocklord_engine::text::OneLine;

use super::digest::Group;
use super::{Category, Check, Known, Redacted, Report, UPGRADES, Verdict, counted};

/// How much of a source line is shown.
const SOURCE_WIDTH: usize = 160;
/// How many lines each sort of finding gets, unless all are asked for.
const MOST_LINES: usize = 20;

#[derive(Clone, Copy, Default)]
pub struct Detail {
    /// For terminals only, since a log may be public.
    pub shows_source: bool,
    /// Whether nothing is only counted.
    pub lists_all: bool,
}

/// The verdict, the faults, and then what the verdict rests on.
pub fn render(report: &Redacted, detail: Detail) -> String {
    let bold = Style::new().bold();
    let headline = Vec::from_iter([conclusion(report)].into_iter().chain(caveat(report))).join(" ");
    let mut text = format!("{bold}{headline}{bold:#}\nMocklord {}.\n\n", OneLine(report.coverage()));
    let (grave, others): (Vec<_>, Vec<_>) = report.checks.iter().partition(|it| it.finding.verdict > Verdict::Passed);
    text.extend(grave.into_iter().chain(others).map(|it| check(it, report, detail)));

    let groups = Group::all(report, detail.lists_all);
    let (accepted, open): (Vec<_>, Vec<_>) = groups.iter().partition(|it| it.is_accepted && !detail.lists_all);
    let mut is_abridged = !accepted.is_empty() || open.iter().any(|group| group.is_abridged());
    let mut add = |lines: Vec<String>| {
        let shown = if detail.lists_all { lines.len() } else { lines.len().min(MOST_LINES) };
        text.extend(lines[..shown].iter().map(String::as_str));
        text.extend((shown < lines.len()).then(|| format!("{:10}and {} more\n", "", lines.len() - shown)));
        is_abridged |= shown < lines.len();
    };
    for category in Category::ALL {
        add(open.iter().filter(|group| group.category == category).map(|group| entries(group)).collect());
    }
    add(report.known.iter().map(known).collect());
    add(Vec::from_iter(tally_of_accepted(&accepted)));
    add(report.notes.iter().map(|it| note(it)).collect());
    text + if is_abridged { "\nWith -v, everything is listed.\n" } else { "" }
}

/// The report of one of several stacks under its name, if it has something to say.
pub fn render_one_of_several(report: &Redacted, detail: Detail) -> Option<String> {
    let bold = Style::new().bold();
    let changes_nothing = report.change.iter().all(|change| change.resources.is_empty());
    let is_plain =
        report.verdict == Verdict::Passed && report.notes.is_empty() && report.known.is_empty() && changes_nothing;
    (!is_plain || detail.lists_all)
        .then(|| format!("{bold}{}{bold:#}\n{}\n", OneLine(&report.stack), render(report, detail)))
}

/// A line for every stack.
pub fn summary(reports: &[Redacted]) -> String {
    let width = reports.iter().map(|it| it.stack.chars().count()).max().unwrap_or_default();
    let line = |it: &Redacted| {
        format!("{}  {:width$}  {}\n", label(it.verdict), OneLine(&it.stack).to_string(), OneLine(outcome(it)))
    };
    reports.iter().map(line).chain([format!("\n{}\n", tally(reports))]).collect()
}

pub fn note(note: &str) -> String {
    format!("note      {}\n", OneLine(note))
}

/// What one line can say of a stack.
pub(super) fn outcome(report: &Report) -> String {
    let open = report.open_entries().count();
    let change = report.change.as_ref().map(|change| format!("{}; ", change.summary())).unwrap_or_default();
    let outcome = match report.checks.iter().find(|check| check.finding.verdict > Verdict::Passed) {
        Some(check) => format!("{}: {}", check.name, check.finding.summary),
        None if report.is_skipped() => "not verified".into(),
        None if open > 0 => format!("{change}{}, {} to review", report.resources, counted(open, "item")),
        None => format!("{change}{}", report.resources),
    };
    Vec::from_iter([outcome].into_iter().chain(caveat(report))).join(". ")
}

fn caveat(report: &Report) -> Option<String> {
    report.change.as_ref()?.caveat()
}

pub(super) fn tally(reports: &[Redacted]) -> String {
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
        Verdict::CannotJudge => "warn",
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

fn check(Check { name, finding, .. }: &Check, report: &Report, detail: Detail) -> String {
    let dimmed = Style::new().dimmed();
    // The details of a change end with its resources, of which the mildest are only counted.
    let changed = report.change.iter().filter(|_| *name == UPGRADES && !detail.lists_all).flat_map(|it| &it.resources);
    let unlisted = changed.skip(MOST_LINES).filter(|changed| !changed.is_disruptive()).count();
    let listed = finding.details.iter().take(finding.details.len().saturating_sub(unlisted));
    let rest = (unlisted > 0).then(|| format!("and {unlisted} more, which -v lists"));
    let detail = |line: &String| match report.sources.get(line).filter(|_| detail.shows_source) {
        Some(source) => {
            format!(
                "      {}\n        {dimmed}{:.SOURCE_WIDTH$}{dimmed:#}\n",
                OneLine(line),
                OneLine(source).to_string()
            )
        }
        None => format!("      {}\n", OneLine(line)),
    };
    let details: String = listed.chain(&rest).map(detail).collect();
    format!("{}  {name:18} {}\n{details}", label(finding.verdict), OneLine(&finding.summary))
}

fn known(Known { fault, reason, .. }: &Known) -> String {
    let places: Vec<String> = fault.places.iter().map(ToString::to_string).collect();
    format!("known     {}\n", OneLine(format!("{} ({reason}): {}", places.join(", "), fault.message)))
}

fn entries(group: &Group) -> String {
    let style = if group.is_accepted { Style::new().dimmed() } else { AnsiColor::Yellow.on_default().bold() };
    format!("{style}{:8}{style:#}  {}\n", group.category.as_str(), OneLine(group.text()))
}

/// `accepted  2 assumed, 14 unjudged`.
fn tally_of_accepted(groups: &[&Group]) -> Option<String> {
    let count = |category: Category| {
        let count: usize = groups.iter().filter(|it| it.category == category).map(|it| it.entries.len()).sum();
        (count > 0).then(|| format!("{count} {}", category.as_str()))
    };
    let counts = Vec::from_iter(Category::ALL.into_iter().filter_map(count));
    (!counts.is_empty()).then(|| format!("accepted  {}, as mocklord.toml lists them\n", counts.join(", ")))
}

fn conclusion(report: &Report) -> String {
    let is_whole = report.all_entries().next().is_none() && !report.has_gaps;
    match report.verdict {
        Verdict::Passed if report.is_skipped() => "Nothing was verified.".into(),
        Verdict::Passed if !report.known.is_empty() => "Passed: there is no fault but the known ones.".into(),
        Verdict::Passed if is_whole => {
            let subject = if report.change.is_some() { "change" } else { "stack" };
            format!("Passed: AWS would accept this {subject}, as far as Mocklord models it.")
        }
        Verdict::Passed | Verdict::Skipped => "Passed: no fault was found in what was checked.".into(),
        Verdict::Failed if report.faults.is_empty() => "Failed: a check did not pass.".into(),
        Verdict::Failed => format!("Failed: {} found.", counted(report.faults.len(), "fault")),
        Verdict::CannotJudge if report.is_complete() => format!(
            "No fault was found, with {} to review below. If all is as you expect, --accept records that in mocklord.toml.",
            counted(report.open_entries().count(), "item")
        ),
        Verdict::CannotJudge => "No verdict: the run did not reach its end.".into(),
        Verdict::CouldNotRun => "No verdict: the checks could not run.".into(),
    }
}
