//! The inputs that a stack needs and was not given.

use std::collections::BTreeSet;

use crate::Settings;
use crate::report::{Category, Entry, Finding, Verdict};
use crate::text::counted;
use crate::workspace::{Guess, Stack, Subject};

/// What the report and the settings call a guess.
pub fn name(guess: &Guess) -> String {
    match &guess.subject {
        Subject::Variable(name) => format!("var.{name}"),
        Subject::Output { state, name } => format!("{state}.outputs.{name}"),
        Subject::File(argument) => format!("file of {argument}"),
        Subject::Region => "region".into(),
    }
}

/// All that is missing and how to give it, unless everything that was guessed may be.
pub fn finding(settings: &Settings, stack: &Stack, undeclared: &[Entry]) -> Option<Finding> {
    let is_missing =
        |guess: &&Guess| !settings.may_guess && settings.accepted.line_for(Category::Guessed, &name(guess)).is_none();
    let mut lines: Vec<String> = stack.guesses.iter().filter(is_missing).map(advice).collect();
    if lines.is_empty() {
        return None;
    }
    let names: BTreeSet<&String> = undeclared.iter().map(|entry| &entry.name).collect();
    lines.extend(
        names.iter().map(|name| {
            format!("{name}: the account must hold it; if it does, add exists = [{name:?}] to mocklord.toml")
        }),
    );
    let summary = format!("{} missing; --guess makes up what is missing", counted(lines.len(), "input"));
    Some(Finding::new(Verdict::CouldNotRun, summary).with(lines))
}

fn advice(guess: &Guess) -> String {
    let how = match &guess.subject {
        Subject::Variable(name) => format!(
            "No value for required variable; give it with --var {name}=VALUE, or under [variables] in mocklord.toml"
        ),
        Subject::Output { state, name } => {
            let table = state.name.rsplit('.').next().unwrap_or_default();
            format!("give it as `{name} = VALUE` under [remote-state.{table}] in mocklord.toml")
        }
        Subject::File(_) => "it does not exist; create or build it first".into(),
        Subject::Region => format!(
            "the stack names none, and has a zone of {}; give it with --region",
            guess.value.as_str().unwrap_or_default()
        ),
    };
    let position = guess.place.position().map(|position| position + " ").unwrap_or_default();
    format!("{position}{}: {how}", name(guess))
}
