//! A report's entries for a reader: each reason once, with how many it holds for.

use std::collections::BTreeMap;

use super::{Category, Entry, Report};

/// How many of those that share a reason are named.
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
        groups
            .into_iter()
            .map(|((is_accepted, category, ..), entries)| Group { category, is_accepted, entries })
            .collect()
    }

    /// `aws_sqs_queue.jobs (main.tf:3): Mocklord lacks sqs:CreateQueue`, or `a, b, c and 2 more: …`.
    pub fn text(&self) -> String {
        let [first, others @ ..] = &self.entries[..] else { return String::new() };
        if others.is_empty() {
            let position = first.places.iter().find_map(|place| place.position());
            let remarks: Vec<String> = position.into_iter().chain(first.accepted.then(|| "accepted".into())).collect();
            let remarks = if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join(", ")) };
            return format!("{}{remarks}: {}", first.subject(), first.reason);
        }
        let names = Vec::from_iter(self.entries.iter().take(NAMED).map(|entry| entry.subject())).join(", ");
        let more = self.entries.len().saturating_sub(NAMED);
        let more = if more > 0 { format!(" and {more} more") } else { String::new() };
        format!("{names}{more}: {}", first.group.unwrap_or(&first.reason))
    }

    /// Whether its text leaves out a name or a reason.
    pub fn is_abridged(&self) -> bool {
        self.entries.len() > if self.entries[0].group.is_some() { 1 } else { NAMED }
    }
}
