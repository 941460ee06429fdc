//! Terraform's own errors, and the ways in which a command ends early.

use mocklord_terraform::hcl::Expression;

use super::{Diagnosis, Doubts};
use crate::configuration::{Configuration, Flow, Site};
use crate::report::{Category, Entry, Fault, Finding, Place, Verdict};
use crate::text::counted;
use crate::trace::{Command, End, Failure, Repair, Trace};

/// The starts of errors that are about how Terraform was called.
const ABOUT_THE_CALL: &[&str] = &[
    "Failed to load plugin schemas",
    "Failed to read variables file",
    "Inconsistent dependency lock file",
    "Invalid -var option",
    "No value for required variable",
    "Value for undeclared variable",
];
/// Of those about a provider's conduct, which may come from the mock or the relay.
const ABOUT_A_PROVIDER: &[&str] = &["Plugin ", "Provider produced", "Provider returned", "Request cancelled"];

/// Whose doing an error is.
pub enum Blame<'a> {
    Stack,
    /// It may be that of a made-up value, which reaches this site.
    MadeUp(Site<'a>),
    /// It is not the stack's, and ends the run with this verdict.
    Other(Verdict),
}

pub fn blame<'a>(error: &Failure, configuration: &'a Configuration, doubts: &Flow) -> Blame<'a> {
    let starts_with = |starts: &[&str]| starts.iter().any(|start| error.summary.starts_with(start));
    if starts_with(ABOUT_THE_CALL) {
        return Blame::Other(Verdict::CouldNotRun);
    }
    if starts_with(ABOUT_A_PROVIDER) {
        return Blame::Other(Verdict::CannotJudge);
    }
    let is_in_doubt = |site: &Site| {
        let expressions = site.expressions();
        !expressions.iter().any(|it| lacks_attribute_in_schema(error, it))
            && expressions.iter().any(|it| doubts.of_expression(&site.block(), it).is_some())
    };
    let site = sites(error, configuration).into_iter().filter(|_| !error.is_static).find(is_in_doubt);
    site.map_or(Blame::Stack, Blame::MadeUp)
}

/// For a variable that is not valid, those are the places of the rule.
pub fn sites<'a>(error: &Failure, configuration: &'a Configuration) -> Vec<Site<'a>> {
    let of_rule = error.detail.split_once("validation rule at ").and_then(|(_, rest)| {
        let (file, line) = rest.rsplit_once(',')?.0.rsplit_once(':')?;
        Some((file, line.parse().ok()?))
    });
    let position = of_rule.or(error.place.file.as_deref().zip(error.place.line));
    position.map(|(file, line)| configuration.sites(file, line)).unwrap_or_default()
}

/// The name of the attribute that an object does not have.
pub fn missing_attribute(error: &Failure) -> Option<&str> {
    let (_, rest) =
        error.detail.split_once("attribute named \"").filter(|_| error.summary == "Unsupported attribute")?;
    rest.split('"').next()
}

/// Whether the missing attribute is read right from a resource or a module, whose attributes no value changes.
fn lacks_attribute_in_schema(error: &Failure, expression: &Expression) -> bool {
    let Some(missing) = missing_attribute(error) else { return false };
    expression.references().any(|path| match path {
        [kind, _, _, attribute, ..] if kind == "data" => attribute == missing,
        [kind, _, attribute, ..] => (kind == "module" || kind.contains('_')) && attribute == missing,
        _ => false,
    })
}

pub(super) fn judge(trace: &Trace, configuration: &Configuration, doubts: &Doubts, diagnosis: &mut Diagnosis) {
    let mut stoppers = Vec::new();
    for command in trace.latest() {
        stoppers.clear();
        for error in command.errors.iter().filter(|_| command.end != End::OutOfSpace) {
            let place = place_of(error, configuration);
            match (&error.repair, blame(error, configuration, doubts)) {
                (Some(Repair::Input), _) => {}
                (Some(Repair::LeftOut(address)), _) => {
                    let reason = format!("it was left out, since it failed on a made-up value: {}", error.summary);
                    diagnosis.unjudged.extend(error.place.address.clone());
                    diagnosis.add_entry(Category::Unjudged, Entry::new(address, reason, place));
                }
                (Some(Repair::Staged), Blame::MadeUp(site)) => {
                    let reason = "it is known only after an apply, perhaps because of a made-up value";
                    diagnosis.add_entry(Category::Unjudged, Entry::new(site.argument(), reason, place));
                }
                (Some(Repair::Staged), _) => {
                    let hint = "the rest was judged after an apply with -target; if the stack was first applied in \
                                that way, accept this as a [[known-fault]] in mocklord.toml";
                    diagnosis.add_fault(
                        error.text(),
                        Fault { hint: Some(hint.into()), ..Fault::new(error.text()) },
                        place,
                    );
                }
                (None, Blame::Stack) => diagnosis.add_fault(error.text(), Fault::new(error.text()), place),
                (None, Blame::MadeUp(_)) => stoppers.push((Verdict::CannotJudge, error)),
                (None, Blame::Other(verdict)) => stoppers.push((verdict, error)),
            }
        }
        let is_real = |it: &&Failure| matches!(blame(it, configuration, doubts), Blame::Stack);
        let warning = |it: &Failure| format!("{}: Terraform would warn: {}", it.place, it.text());
        diagnosis.notes.extend(command.failed_assertions.iter().filter(is_real).map(warning));
    }
    let stop = trace.latest().last().and_then(|command| stop(command, &stoppers));
    diagnosis.stop = diagnosis.stop.take().or(stop);
}

/// Terraform gives most of its own errors no address, and a known fault needs one.
fn place_of(error: &Failure, configuration: &Configuration) -> Place {
    let written = error.place.file.as_deref().zip(error.place.line).map(|(file, line)| configuration.sites(file, line));
    let of_block = || Some(written.as_ref()?.first()?.block().to_string());
    Place { address: error.place.address.clone().or_else(of_block), ..error.place.clone() }
}

fn stop(command: &Command, stoppers: &[(Verdict, &Failure)]) -> Option<Finding> {
    let complaints = match &command.end {
        End::Succeeded if command.errors.is_empty() => return None,
        End::Succeeded => &[][..],
        End::Failed(complaints) => complaints,
        End::OutOfSpace => {
            return Some(Finding::new(
                Verdict::CouldNotRun,
                "the folder for temporary files is full; TMPDIR names another",
            ));
        }
        End::TimedOut(unfinished) => {
            let unfinished = unfinished.iter().map(|address| format!("{address} did not finish"));
            return Some(Finding::new(Verdict::CannotJudge, "stopped: it took longer than --timeout").with(unfinished));
        }
    };
    let lines = |error: &Failure| [error.place.to_string(), format!("  {}", error.text())];
    let finding = match stoppers.iter().map(|(verdict, _)| *verdict).max() {
        Some(verdict) => {
            let summary = format!("stopped by {} that may not be the stack's fault", counted(stoppers.len(), "error"));
            let lines = stoppers.iter().flat_map(|(_, error)| lines(error));
            Finding::new(verdict, summary).with(lines.filter(|line| !line.is_empty()))
        }
        None if command.errors.is_empty() => Finding::new(Verdict::CouldNotRun, "Terraform failed").with(complaints),
        None => Finding::new(Verdict::CannotJudge, "stopped: Terraform does not get past an error")
            .with(command.errors.iter().flat_map(lines)),
    };
    Some(finding)
}
