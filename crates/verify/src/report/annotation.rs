//! Reports as a flat list of remarks on lines, which is what code hosts show.

use std::path::{Path, PathBuf};

use super::digest::Group;
use super::{Category, Check, Fault, Place, Redacted, Report, UPGRADES, Verdict};

/// How many of the resources that a change only creates or updates are named in its one remark.
const CHANGES_LISTED: usize = 200;

pub struct Annotation<'a> {
    pub stack: &'a str,
    pub level: Level,
    pub kind: Kind<'a>,
    pub message: String,
    /// From the repository's root, with `/` between its parts.
    pub path: Option<String>,
    pub line: Option<usize>,
    /// The reason for which it is accepted.
    pub accepted: Option<&'a str>,
}

/// What a code host files an annotation under.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind<'a> {
    /// An admission rule, or the user's policies.
    Rule(&'a str),
    /// An error of AWS that no rule can turn off.
    Code(&'a str),
    /// An error of Terraform or of a provider.
    Configuration,
    Check(&'static str),
    Entry(Category),
    /// What a change does.
    Change,
    Note,
}

impl<'a> Kind<'a> {
    pub fn id(self) -> &'a str {
        match self {
            Self::Rule(name) | Self::Code(name) | Self::Check(name) => name,
            Self::Configuration => "configuration",
            Self::Entry(category) => category.as_str(),
            Self::Change => "change",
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

/// For a summary, in which the entries that share a reason share a remark, and a change has a table of its own. The
/// gravest come first.
pub fn digest<'a>(reports: &'a [Redacted], root: &Path) -> Vec<Annotation<'a>> {
    let mut all = Vec::from_iter(reports.iter().flat_map(|report| of_stack(report, root, false)));
    all.retain(|annotation| annotation.kind != Kind::Change);
    all.sort_by_key(|annotation| (annotation.accepted.is_some(), annotation.level));
    all
}

/// For GitHub, which shows only so many and cannot be told that one is accepted. The gravest come first.
pub fn open<'a>(reports: &'a [Redacted], root: &Path) -> Vec<Annotation<'a>> {
    let mut open = Vec::from_iter(reports.iter().flat_map(|report| of_stack(report, root, true)));
    open.retain(|annotation| annotation.accepted.is_none());
    open.sort_by_key(|annotation| annotation.level);
    open
}

/// What only follows from something else is counted even where `marks_each_entry`.
fn of_stack<'a>(report: &'a Report, root: &Path, marks_each_entry: bool) -> Vec<Annotation<'a>> {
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
        let (advice, code) = fault.hint_and_code();
        let first = advice.map_or(fault.message.clone(), |advice| format!("{} ({advice})", fault.message));
        let text = Vec::from_iter([first].into_iter().chain(code)).join("\n");
        let kind = fault
            .rule
            .as_deref()
            .map(Kind::Rule)
            .or(fault.code.as_deref().map(Kind::Code))
            .unwrap_or(Kind::Configuration);
        fault.places.iter().map(move |place| at(place, Level::Error, kind, &text))
    };
    let nowhere = Place::default();

    let mut found: Vec<Annotation> = report.faults.iter().flat_map(of_fault).collect();
    for known in &report.known {
        found.extend(of_fault(&known.fault).map(|it| Annotation { accepted: Some(&known.reason), ..it }));
    }
    if let Some(change) = &report.change {
        let (disruptive, others): (Vec<_>, Vec<_>) = change.resources.iter().partition(|it| it.is_disruptive());
        found.extend(change.caveat().map(|caveat| at(&nowhere, Level::Warning, Kind::Change, &caveat)));
        found.extend(disruptive.iter().map(|it| at(&it.place, Level::Warning, Kind::Change, &it.to_string())));
        let rest = (others.len() > CHANGES_LISTED).then(|| format!("and {} more", others.len() - CHANGES_LISTED));
        let listed = others.iter().take(CHANGES_LISTED).map(ToString::to_string).chain(rest);
        let lines = Vec::from_iter([format!("This change {}.", change.summary())].into_iter().chain(listed));
        found
            .extend((!change.resources.is_empty()).then(|| at(&nowhere, Level::Note, Kind::Change, &lines.join("\n"))));
    }
    let is_the_change = |check: &&Check| check.name == UPGRADES && report.change.is_some();
    for check in report.checks.iter().filter(|check| check.finding.verdict > Verdict::Passed && !is_the_change(check)) {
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
    for group in Group::all(report, false).iter().filter(|group| !group.is_accepted) {
        let is_split = marks_each_entry && group.entries[0].group.is_none();
        for entries in group.entries.chunks(if is_split { 1 } else { usize::MAX }) {
            let place = Place { address: None, ..entries[0].places.first().cloned().unwrap_or_default() };
            let text = match entries {
                [entry] => format!("{}: {}", entry.subject(), entry.reason),
                _ => group.text(),
            };
            found.push(at(&place, Level::Warning, Kind::Entry(group.category), &text));
        }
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
