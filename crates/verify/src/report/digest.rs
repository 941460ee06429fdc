//! A report's entries for a reader: each reason once, with how many it holds for.

use std::collections::{BTreeMap, BTreeSet};

use super::{Category, Entry, Report};

/// How many of those that share a reason are named. So few get a line each.
const NAMED: usize = 3;

/// Entries with one reason.
pub struct Group<'a> {
    pub category: Category,
    pub is_accepted: bool,
    pub entries: Vec<&'a Entry>,
}

impl Group<'_> {
    /// The open ones come first. With `lists_all`, each entry is a group of its own.
    pub fn all(report: &Report, lists_all: bool) -> Vec<Group<'_>> {
        let mut groups: BTreeMap<_, Vec<&Entry>> = BTreeMap::new();
        for (category, entry) in report.all_entries() {
            let reason = entry.group.unwrap_or(&entry.reason);
            let key = if lists_all { &entry.name } else { reason };
            groups.entry((entry.accepted, category, entry.group.is_some(), key)).or_default().push(entry);
        }
        let mut all = Vec::new();
        for ((is_accepted, category, is_consequence, _), entries) in groups {
            let size = if is_consequence || entries.len() > NAMED { entries.len() } else { 1 };
            all.extend(entries.chunks(size).map(|entries| Group { category, is_accepted, entries: entries.into() }));
        }
        all
    }

    /// `aws_athena_workgroup.jobs (main.tf:3): Mocklord lacks athena:CreateWorkGroup`, or `a, b, c and 2 more: …`.
    pub fn text(&self) -> String {
        let [first, others @ ..] = &self.entries[..] else { return String::new() };
        if others.is_empty() {
            let position = first.places.iter().find_map(|place| place.position());
            let remarks: Vec<String> = position.into_iter().chain(first.accepted.then(|| "accepted".into())).collect();
            let remarks = if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join(", ")) };
            return format!("{}{remarks}: {}", first.subject(), first.reason);
        }
        let subjects = BTreeSet::from_iter(self.entries.iter().map(|entry| entry.subject()));
        let more = subjects.len().saturating_sub(NAMED);
        let names = Vec::from_iter(subjects.into_iter().take(NAMED)).join(", ");
        let more = if more > 0 { format!(" and {more} more") } else { String::new() };
        format!("{names}{more}: {}", first.group.unwrap_or(&first.reason))
    }

    /// Whether its text leaves out a name or a reason.
    pub fn is_abridged(&self) -> bool {
        self.entries.len() > 1
    }
}
