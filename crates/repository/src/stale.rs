//! Accepted lines that accept nothing any more.

use std::collections::BTreeSet;

use mocklord_verify::{DATA_LOSS, KnownFault, Redacted, Report};

use crate::Repository;
use crate::file::{self, SettingsFile};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Line<'a> {
    Pattern { key: &'static str, pattern: &'a String },
    Fault(&'a KnownFault),
}

/// Adds a note for each. Several stacks can share a line, so it is stale only if all of them ran and none needs it.
/// Returns those notes.
pub fn note(repository: &Repository, reports: &mut [Redacted]) -> Vec<String> {
    let mut notes = Vec::new();
    let mut spared = BTreeSet::new();
    for stack in &repository.stacks {
        let report = reports.iter().find(|report| report.stack == stack.name && report.is_complete());
        spared.extend(
            lines(&stack.settings).filter(|line| report.is_none_or(|it| !line.shows_in(it) || line.is_used_in(it))),
        );
    }
    for (index, report) in repository.chosen().zip(reports) {
        for line in lines(&repository.stacks[index].settings) {
            let note = format!("{} in {} matches nothing any more, and can go", line.text(), file::NAME);
            if spared.insert(line) {
                notes.push(report.add_note(&note));
            }
        }
    }
    notes
}

fn lines(settings: &SettingsFile) -> impl Iterator<Item = Line<'_>> {
    let lists = [("exists", &settings.exists), ("guessed", &settings.guessed), ("unjudged", &settings.unjudged)];
    let patterns =
        lists.into_iter().flat_map(|(key, list)| list.iter().map(move |pattern| Line::Pattern { key, pattern }));
    patterns.chain(settings.known_fault.iter().map(Line::Fault))
}

impl Line<'_> {
    /// Only a change can lose data, and it does not meet what the other lines accept of the resources that it leaves alone.
    fn shows_in(&self, report: &Report) -> bool {
        let is_about_a_change = match self {
            Self::Pattern { pattern, .. } => pattern.ends_with(DATA_LOSS),
            Self::Fault(known) => known.error == DATA_LOSS,
        };
        is_about_a_change == report.change.is_some()
    }

    fn is_used_in(&self, report: &Report) -> bool {
        match *self {
            Self::Pattern { pattern, .. } => {
                report.all_entries().any(|(_, it)| it.accepted_by.as_ref() == Some(pattern))
            }
            Self::Fault(known) => report.known.iter().any(|it| it.accepted_by == *known),
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Pattern { key, pattern } => format!("{pattern:?} under `{key}`"),
            Self::Fault(known) => format!("the known fault {:?} of {}", known.error, known.address),
        }
    }
}
