//! The result of one verification. Its JSON form is this very structure; [`text`] and [`junit`] are the other two.

pub mod junit;
#[cfg(test)]
mod tests;
pub mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;

/// The gravest comes last. A fault that is certain outweighs a doubt.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Skipped,
    #[default]
    Passed,
    CannotJudge,
    CouldNotRun,
    Failed,
}

impl Verdict {
    pub fn exit_status(self) -> u8 {
        match self {
            Self::Passed | Self::Skipped => 0,
            Self::Failed => 1,
            Self::CouldNotRun => 2,
            Self::CannotJudge => 3,
        }
    }
}

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub stack: String,
    pub verdict: Verdict,
    pub checks: Vec<Check>,
    pub notes: Vec<String>,
    pub faults: Vec<Fault>,
    /// What the stack looks up or names, and does not create.
    pub assumed: Vec<Entry>,
    /// The inputs that were made up.
    pub guessed: Vec<Entry>,
    pub unjudged: Vec<Entry>,
    pub resources: Coverage,
    /// Of Terraform or OpenTofu, and of each provider.
    pub versions: BTreeMap<String, String>,
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub name: &'static str,
    #[serde(flatten)]
    pub finding: Finding,
    pub seconds: f64,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub verdict: Verdict,
    pub summary: String,
    pub details: Vec<String>,
}

impl Finding {
    pub fn new(verdict: Verdict, summary: impl Into<String>) -> Self {
        Self { verdict, summary: summary.into(), details: Vec::new() }
    }

    pub fn passed(summary: impl Into<String>) -> Self {
        Self::new(Verdict::Passed, summary)
    }

    #[must_use]
    pub fn with(mut self, details: impl IntoIterator<Item: ToString>) -> Self {
        self.details.extend(details.into_iter().map(|line| line.to_string()));
        self
    }
}

/// One cause of failure, with every place where it shows.
#[derive(Debug, Clone, Serialize)]
pub struct Fault {
    pub message: String,
    /// AWS's error code, unless Terraform or a provider is the one that refuses.
    pub code: Option<&'static str>,
    /// The admission rule.
    pub rule: Option<&'static str>,
    pub hint: Option<String>,
    pub places: BTreeSet<Place>,
}

impl Fault {
    /// The places, the message and the advice.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        let places = self.places.iter().map(ToString::to_string).filter(|place| !place.is_empty());
        places.chain([format!("  {}", self.message)]).chain(self.hint.iter().map(|hint| format!("  ({hint})")))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Place {
    /// From the stack's folder.
    pub file: Option<String>,
    pub line: Option<usize>,
    pub address: Option<String>,
}

impl Place {
    /// `main.tf:12`, if that is known.
    pub fn position(&self) -> Option<String> {
        Some(format!("{}:{}", self.file.as_ref()?, self.line?))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.position().into_iter().chain(self.address.clone()).collect::<Vec<_>>().join(" "))
    }
}

/// Something that a verdict rests on, or does not cover.
#[derive(Debug, Clone, Serialize)]
pub struct Entry {
    /// What accepts it in the settings.
    pub name: String,
    pub reason: String,
    pub accepted: bool,
    /// Whether its name holds a value that may be secret, so that it is not to be written down.
    #[serde(skip)]
    pub is_secret: bool,
    pub places: BTreeSet<Place>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Category {
    Assumed,
    Guessed,
    Unjudged,
}

impl Category {
    pub const ALL: [Self; 3] = [Self::Assumed, Self::Guessed, Self::Unjudged];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Assumed => "assumed",
            Self::Guessed => "guessed",
            Self::Unjudged => "unjudged",
        }
    }
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Coverage {
    pub judged: usize,
    pub total: usize,
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "judged {} of {}", self.judged, counted(self.total, "resource"))
    }
}

impl Report {
    pub fn entries(&self, category: Category) -> &[Entry] {
        match category {
            Category::Assumed => &self.assumed,
            Category::Guessed => &self.guessed,
            Category::Unjudged => &self.unjudged,
        }
    }

    pub fn all_entries(&self) -> impl Iterator<Item = (Category, &Entry)> {
        Category::ALL.into_iter().flat_map(|category| self.entries(category).iter().map(move |entry| (category, entry)))
    }

    /// Adds an entry, or its places to the one of that name.
    pub(crate) fn add_entry(&mut self, category: Category, entry: Entry) {
        let entries = match category {
            Category::Assumed => &mut self.assumed,
            Category::Guessed => &mut self.guessed,
            Category::Unjudged => &mut self.unjudged,
        };
        match entries.binary_search_by(|other| other.name.cmp(&entry.name)) {
            Ok(index) => entries[index].places.extend(entry.places),
            Err(index) => entries.insert(index, entry),
        }
    }

    /// Sets the verdict from the checks and the entries.
    pub fn conclude(&mut self) {
        let has_doubts = self.all_entries().any(|(_, entry)| !entry.accepted);
        let of_entries = if has_doubts { Verdict::CannotJudge } else { Verdict::Passed };
        self.verdict = self.checks.iter().map(|check| check.finding.verdict).fold(of_entries, Verdict::max);
    }

    /// `judged 50 of 53 resources, with Terraform 1.15.5 and hashicorp/aws 6.46.0`.
    pub fn coverage(&self) -> String {
        let versions: Vec<String> = self.versions.iter().map(|(name, version)| format!("{name} {version}")).collect();
        match &versions[..] {
            [] => self.resources.to_string(),
            [only] => format!("{}, with {only}", self.resources),
            [first @ .., last] => format!("{}, with {} and {last}", self.resources, first.join(", ")),
        }
    }
}

/// `1 call`, `2 calls`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
