//! What the user has accepted in the settings.

use mocklord_core::glob;
use serde::Deserialize;

use crate::configuration::Address;
use crate::report::{Category, Entry, Fault, Place};

/// What stands between the subject of an entry and a reason that has to be accepted by itself.
pub const BECAUSE: &str = ": ";

/// The names of the report's entries that the user has accepted. A `*` stands for any text.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Accepted {
    pub exists: Vec<String>,
    pub guessed: Vec<String>,
    pub unjudged: Vec<String>,
    #[serde(rename = "known-fault")]
    pub faults: Vec<KnownFault>,
}

impl Accepted {
    /// The line that accepts an entry of this name. Among the unjudged, one that names no reason accepts only what was
    /// never tried, and so no refusal.
    pub fn line_for(&self, category: Category, name: &str) -> Option<&String> {
        let lines = match category {
            Category::Assumed => &self.exists,
            Category::Guessed => &self.guessed,
            Category::Unjudged => &self.unjudged,
        };
        let needs_reason = category == Category::Unjudged && name.contains(BECAUSE);
        lines.iter().find(|line| matches(line, name) && (!needs_reason || line.contains(BECAUSE)))
    }

    /// The entry, marked as accepted if a line accepts it.
    pub(crate) fn mark(&self, category: Category, mut entry: Entry) -> Entry {
        let by_public_name = || self.line_for(category, entry.public_name.as_ref()?);
        entry.accepted_by = self.line_for(category, &entry.name).or_else(by_public_name).cloned();
        entry.accepted |= entry.accepted_by.is_some();
        entry
    }
}

/// A fault that does not fail the run.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownFault {
    /// Of a resource or one of its instances. A `*` stands for any text.
    pub address: String,
    /// Its error code, its rule, or a part of its message.
    pub error: String,
    pub reason: String,
}

impl KnownFault {
    pub(crate) fn covers(&self, fault: &Fault, place: &Place) -> bool {
        let Some(instance) = &place.address else { return false };
        let names = [instance.clone(), Address::of_instance(instance).to_string()];
        let is_named = [&fault.code, &fault.rule].into_iter().flatten().any(|name| *name == self.error);
        names.iter().any(|name| matches(&self.address, name)) && (is_named || fault.message.contains(&self.error))
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    pattern == name || glob::matches_escaped(pattern, name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_accepts_one_reason() {
        let accepts = |line: &str, name: &str| {
            let accepted = Accepted { unjudged: vec![line.into()], ..Accepted::default() };
            accepted.line_for(Category::Unjudged, name).is_some()
        };
        let refusal = "aws_subnet.a: InvalidSubnet.Range over cidr_block";
        assert!(accepts("aws_subnet.*", "aws_subnet.a") && accepts(refusal, refusal) && accepts("*: *", refusal));
        assert!(!accepts("aws_subnet.a", refusal) && !accepts("*", refusal) && !accepts(refusal, "aws_subnet.a"));
        assert!(!accepts(refusal, "aws_subnet.a: InvalidParameterValue over availability_zone"));
    }
}
