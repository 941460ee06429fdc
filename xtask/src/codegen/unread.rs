//! Lists the parameters that no handler reads, so that the server can report them when a request has one.
//!
//! Nobody keeps this list by hand: it is what the compiler's dead-code analysis says of the generated inputs.
//! Writing a shape into a reply does not count as reading it, unless the service's settings say that it is `echoed`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::HEADER;
use super::settings::Settings;
use super::shapes::Shapes;
use crate::files::{Output, root};

pub const FILE: &str = "unread.rs";

/// The dispatcher reads these for every action.
const READ_BY_DISPATCH: &[&str] = &["ClientToken", "DryRun"];

/// A shape's name, and one of its members'.
type Member = (String, String);

#[derive(Deserialize)]
struct CargoMessage {
    message: Diagnostic,
}

#[derive(Deserialize)]
struct Diagnostic {
    message: String,
    spans: Vec<Span>,
}

#[derive(Deserialize)]
struct Span {
    file_name: PathBuf,
    line_start: usize,
    is_primary: bool,
}

pub fn update(services: &BTreeMap<String, Settings>, output: Output) -> Result<()> {
    let spans = unread_fields()?;
    ensure!(!spans.is_empty(), "the compiler reports no unread member at all, so its analysis no longer sees them");
    for settings in services.values() {
        let folder = settings.api_folder();
        let shapes = Shapes::read(&root().join(&folder))?;
        let own = spans.iter().filter(|span| span.file_name.starts_with(&folder));
        let mut members: BTreeSet<Member> =
            own.filter_map(|span| shapes.at(&span.file_name, span.line_start)).collect();
        members.retain(|(shape, name)| {
            !READ_BY_DISPATCH.contains(&&**name)
                && !settings.inert.contains(shape, name)
                && !settings.echoed.contains(shape, name)
        });
        for (from, to) in &settings.copied {
            ensure!(shapes.has(from) && shapes.has(to), "`copied` names {from} and {to}, which are not both shapes");
            follow_copy(&shapes, from, to, &mut members);
        }
        let requested = shapes.in_requests();
        members.retain(|(shape, _)| requested.contains(shape.as_str()));
        note_new_echoes(&shapes, &members, &fs::read_to_string(root().join(&folder).join(FILE))?);
        output.put(folder.join(FILE), &render(&Vec::from_iter(members)))?;
    }
    Ok(())
}

/// Takes the members of `from` off the unread ones if their namesakes in `to` are read, at any depth.
fn follow_copy(shapes: &Shapes, from: &str, to: &str, unread: &mut BTreeSet<Member>) {
    for (name, own_type) in shapes.members(from) {
        let namesake = shapes.members(to).find(|(other, _)| other.eq_ignore_ascii_case(name));
        let Some((other, other_type)) = namesake else { continue };
        if !unread.contains(&(to.to_owned(), other.to_owned())) {
            unread.remove(&(from.to_owned(), name.to_owned()));
        }
        if own_type != other_type {
            follow_copy(shapes, own_type, other_type, unread);
        }
    }
}

/// Points out the shapes that may only need an entry in `echoed`.
fn note_new_echoes(shapes: &Shapes, unread: &BTreeSet<Member>, listed: &str) {
    let new = unread.iter().filter(|member| shapes.is_encoded(&member.0) && !listed.contains(&format!("{member:?}")));
    let names = BTreeSet::from_iter(new.map(|(shape, _)| format!("\"{shape}.*\"")));
    if !names.is_empty() {
        let names = Vec::from_iter(names).join(", ");
        eprintln!(
            "These have members that now count as not modelled. Add those that read back whole to `echoed`: {names}"
        );
    }
}

pub fn render(members: &[Member]) -> String {
    let rows: String = members.iter().map(|member| format!("    {member:?},\n")).collect();
    format!(
        "{HEADER}\n/// The parameters that are accepted and not modelled.\npub const MEMBERS: &[(&str, &str)] = &[\n{rows}];\n"
    )
}

fn unread_fields() -> Result<Vec<Span>> {
    let compiled = Command::new(env!("CARGO"))
        .args(["check", "--quiet", "--message-format=json"])
        .args(["--package=mocklord-services", "--features=mocklord-wire/report-unread"])
        .current_dir(root())
        .stderr(Stdio::null())
        .output()
        .context("cannot run cargo")?;
    ensure!(
        compiled.status.success(),
        "the types are written, but the services do not compile: run this again once they do"
    );
    let messages = String::from_utf8(compiled.stdout)?;
    let diagnostics = messages.lines().filter_map(|line| serde_json::from_str::<CargoMessage>(line).ok());
    let unread = diagnostics.map(|line| line.message).filter(|diagnostic| diagnostic.message.ends_with("never read"));
    Ok(unread.flat_map(|diagnostic| diagnostic.spans).filter(|span| span.is_primary).collect())
}
