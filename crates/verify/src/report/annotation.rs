//! Reports as a flat list of remarks on lines, which is what code hosts show.

use std::path::{Path, PathBuf};

use super::{Category, Fault, Place, Report, Verdict};

pub struct Annotation<'a> {
    pub stack: &'a str,
    pub level: Level,
    pub kind: Kind,
    pub message: String,
    /// From the repository's root, with `/` between its parts.
    pub path: Option<String>,
    pub line: Option<usize>,
    /// The reason for which it is accepted.
    pub accepted: Option<&'a str>,
}

/// What a code host files an annotation under.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// An admission rule, or the user's policies.
    Rule(&'static str),
    /// An error of AWS that no rule can turn off.
    Code(&'static str),
    /// An error of Terraform or of a provider.
    Configuration,
    Check(&'static str),
    Entry(Category),
    Note,
}

impl Kind {
    pub fn id(self) -> &'static str {
        match self {
            Self::Rule(name) | Self::Code(name) | Self::Check(name) => name,
            Self::Configuration => "configuration",
            Self::Entry(category) => category.as_str(),
            Self::Note => "note",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Error,
    Warning,
    Note,
}

pub fn all<'a>(reports: &'a [Report], root: &Path) -> Vec<Annotation<'a>> {
    reports.iter().flat_map(|report| of_stack(report, root)).collect()
}

/// For GitHub, which shows only so many and cannot be told that one is accepted. The gravest come first.
pub fn open<'a>(reports: &'a [Report], root: &Path) -> Vec<Annotation<'a>> {
    let mut open = all(reports, root);
    open.retain(|annotation| annotation.accepted.is_none());
    open.sort_by_key(|annotation| annotation.level);
    open
}

fn of_stack<'a>(report: &'a Report, root: &Path) -> Vec<Annotation<'a>> {
    let first_file = first_file(&report.home).and_then(|file| from_root(&file, root));
    let at = |place: &Place, level, kind, text: &str| {
        // What lies in a downloaded module has no line in the repository.
        let path = place.file.as_ref().filter(|file| !file.contains(".terraform/"));
        let path = path.and_then(|file| from_root(&report.folder.join(file), root));
        let subject = if path.is_some() { place.address.clone().unwrap_or_default() } else { place.to_string() };
        Annotation {
            stack: &report.stack,
            level,
            kind,
            message: if subject.is_empty() || text.starts_with(&subject) {
                text.into()
            } else {
                format!("{subject}: {text}")
            },
            line: place.line.filter(|_| path.is_some()),
            path: path.or_else(|| first_file.clone()),
            accepted: None,
        }
    };
    let of_fault = |fault: &'a Fault| {
        let text = fault.hint.as_ref().map_or(fault.message.clone(), |hint| format!("{} ({hint})", fault.message));
        let kind = fault.rule.map(Kind::Rule).or(fault.code.map(Kind::Code)).unwrap_or(Kind::Configuration);
        fault.places.iter().map(move |place| at(place, Level::Error, kind, &text))
    };
    let nowhere = Place::default();

    let mut found: Vec<Annotation> = report.faults.iter().flat_map(of_fault).collect();
    for known in &report.known {
        found.extend(of_fault(&known.fault).map(|it| Annotation { accepted: Some(&known.reason), ..it }));
    }
    for check in report.checks.iter().filter(|check| check.finding.verdict > Verdict::Passed) {
        let is_failed = check.finding.verdict == Verdict::Failed;
        let is_told = |fault: &Fault| check.finding.details.iter().any(|line| fault.message.ends_with(line.trim()));
        if !is_failed || !report.faults.iter().any(is_told) {
            let lines: Vec<&str> =
                [&check.finding.summary].into_iter().chain(&check.finding.details).map(|it| &**it).collect();
            found.push(at(
                &nowhere,
                if is_failed { Level::Error } else { Level::Warning },
                Kind::Check(check.name),
                &lines.join("\n"),
            ));
        }
    }
    for (category, entry) in report.open_entries() {
        let name = entry.public_name();
        let place = Place { address: None, ..entry.places.first().cloned().unwrap_or_default() };
        found.push(at(&place, Level::Warning, Kind::Entry(category), &format!("{name}: {}", entry.reason)));
    }
    found.extend(report.notes.iter().map(|note| at(&nowhere, Level::Note, Kind::Note, note)));
    found
}

/// Where to put what concerns the stack as a whole.
fn first_file(folder: &Path) -> Option<PathBuf> {
    let usual = ["terragrunt.hcl", "main.tf"].map(|name| folder.join(name)).into_iter().find(|file| file.is_file());
    usual.or_else(|| mocklord_terraform::hcl::files_in(folder).ok()?.into_iter().min())
}

fn from_root(file: &Path, root: &Path) -> Option<String> {
    let file = std::fs::canonicalize(file).ok()?;
    let parts: Vec<_> = file.strip_prefix(root).ok()?.iter().map(|part| part.to_string_lossy()).collect();
    Some(parts.join("/"))
}
