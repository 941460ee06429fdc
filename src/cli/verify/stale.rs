//! Accepted lines that accept nothing any more.

use std::collections::BTreeSet;
use std::slice;

use mocklord_verify::report::Category;
use mocklord_verify::{KnownFault, Report, is_among};

use crate::cli::repository::Repository;
use crate::cli::repository::file::{self, SettingsFile};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Line<'a> {
    Pattern { key: &'static str, pattern: &'a String },
    Fault(&'a KnownFault),
}

/// Adds a note for each. Several stacks can share a line, so it is stale only if all of them ran and none needs it.
pub fn note(repository: &Repository, reports: &mut [Report]) {
    let mut spared = BTreeSet::new();
    for stack in &repository.stacks {
        let report = reports.iter().find(|report| report.stack == stack.name && report.is_complete());
        spared.extend(lines(&stack.settings).filter(|line| report.is_none_or(|report| line.is_used_in(report))));
    }
    for (index, report) in repository.chosen().zip(reports) {
        for line in lines(&repository.stacks[index].settings) {
            let note = format!("{} in {} matches nothing any more, and can go", line.text(), file::NAME);
            if spared.insert(line) {
                report.notes.push(note);
            }
        }
    }
}

fn lines(settings: &SettingsFile) -> impl Iterator<Item = Line<'_>> {
    let lists = [("exists", &settings.exists), ("guessed", &settings.guessed), ("unjudged", &settings.unjudged)];
    let patterns =
        lists.into_iter().flat_map(|(key, list)| list.iter().map(move |pattern| Line::Pattern { key, pattern }));
    patterns.chain(settings.known_fault.iter().map(Line::Fault))
}

impl Line<'_> {
    fn is_used_in(&self, report: &Report) -> bool {
        match *self {
            Self::Pattern { key, pattern } => {
                let category = if key == "exists" { Category::Assumed.as_str() } else { key };
                let mut entries = report.all_entries().filter(|(it, _)| it.as_str() == category);
                entries.any(|(_, entry)| is_among(&entry.name, slice::from_ref(pattern)))
            }
            Self::Fault(known) => {
                report.known.iter().any(|it| it.fault.places.iter().any(|place| known.covers(&it.fault, place)))
            }
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Pattern { key, pattern } => format!("{pattern:?} under `{key}`"),
            Self::Fault(known) => format!("the known fault {:?} of {}", known.error, known.address),
        }
    }
}
