//! Lists the parameters that no handler reads, so that the server can report them when a request has one.
//!
//! Nobody keeps this list by hand: it is what the compiler's dead-code analysis says of the generated inputs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::HEADER;
use super::settings::Settings;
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
    for settings in services.values() {
        let folder = settings.api_folder();
        let mut members = BTreeSet::new();
        for span in spans.iter().filter(|span| span.file_name.starts_with(&folder)) {
            members.extend(member_at(&fs::read_to_string(root().join(&span.file_name))?, span.line_start));
        }
        members.retain(|(shape, name)| !READ_BY_DISPATCH.contains(&&**name) && !settings.inert.contains(shape, name));
        output.put(folder.join(FILE), &render(&Vec::from_iter(members)))?;
    }
    Ok(())
}

pub fn render(members: &[Member]) -> String {
    let rows: String = members.iter().map(|member| format!("    {member:?},\n")).collect();
    format!(
        "{HEADER}\n/// The parameters that are accepted and not modelled.\npub const MEMBERS: &[(&str, &str)] = &[\n{rows}];\n"
    )
}

fn unread_fields() -> Result<Vec<Span>> {
    let compiled = Command::new(env!("CARGO"))
        .args(["check", "--quiet", "--package=mocklord-services", "--features=report-unread", "--message-format=json"])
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

/// The member that a line of generated code declares.
fn member_at(source: &str, line: usize) -> Option<Member> {
    let lines: Vec<&str> = source.lines().take(line).collect();
    let member = lines.last()?.split('"').nth(1)?;
    let shape = lines.iter().rev().find_map(|line| line.split_once("pub struct "))?.1.split(' ').next()?;
    Some((shape.to_owned(), member.to_owned()))
}
