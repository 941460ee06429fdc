//! Runs one of Terraform's commands, and reads its machine-readable output as it comes.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Read, Seek};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;

use crate::confinement::Confinement;
use crate::process::Process;

#[derive(Debug, Default)]
pub struct Output {
    /// The exit status, unless the command was stopped.
    pub status: Option<i32>,
    pub has_timed_out: bool,
    pub diagnostics: Vec<Diagnostic>,
    /// The resources that it planned to create, change or destroy.
    pub planned: BTreeSet<String>,
    /// Whether it has summed up a plan, in which no resource and no output changes.
    is_empty_plan: bool,
    /// The resources that it had started on and not finished.
    pub unfinished: BTreeSet<String>,
    /// The addresses of the resources that it touched, by type and ID. A name can be the ID of one in each region.
    pub addresses: BTreeMap<(String, String), BTreeSet<String>>,
    /// Its lines that are no messages.
    pub stdout: String,
    /// Without what it quotes from files.
    pub stderr: String,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Diagnostic {
    severity: String,
    pub summary: String,
    #[serde(default)]
    pub detail: String,
    pub address: Option<String>,
    pub range: Option<SourceRange>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct SourceRange {
    pub filename: String,
    pub start: Position,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Position {
    pub line: usize,
}

#[derive(Deserialize)]
struct Message {
    #[serde(rename = "type")]
    kind: String,
    diagnostic: Option<Diagnostic>,
    #[serde(alias = "change")]
    hook: Option<Hook>,
    #[serde(default)]
    outputs: BTreeMap<String, Hook>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Hook {
    resource: Resource,
    action: String,
    id_value: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Resource {
    addr: String,
    resource_type: String,
}

impl Diagnostic {
    pub fn error(summary: &str, detail: &str, range: SourceRange) -> Self {
        let (summary, detail) = (summary.to_owned(), detail.to_owned());
        Self { severity: "error".into(), summary, detail, address: None, range: Some(range) }
    }

    pub fn is_error(&self) -> bool {
        self.severity == "error"
    }

    pub fn text(&self) -> String {
        one_line(&self.summary, &self.detail)
    }
}

/// A diagnostic's two parts as one line, without the SDK's account of the HTTP exchange.
pub fn one_line(summary: &str, detail: &str) -> String {
    let parts = [summary, detail].map(|part| part.split_whitespace().collect::<Vec<_>>().join(" "));
    let text = if detail.is_empty() { parts[0].clone() } else { parts.join(": ") };
    let of_new_sdk = text.split_once("https response error").and_then(|(before, rest)| {
        let (_, after) = rest.split_once("RequestID:")?.1.split_once(", ")?;
        let after = after.strip_prefix("HostID:").and_then(|rest| rest.split_once(", ")).map_or(after, |it| it.1);
        Some(before.replace("operation error ", "") + after.trim_start_matches("api error "))
    });
    let of_old_sdk = || Some(text.split_once(" status code: ").filter(|it| it.1.contains("request id:"))?.0.to_owned());
    of_new_sdk.or_else(of_old_sdk).unwrap_or(text)
}

/// The words of a provider's error that have the form of a request's ID.
pub fn request_ids(text: &str) -> impl Iterator<Item = &str> {
    const LENGTH: usize = "00000000-0000-0000-0000-000000000000".len();
    text.split(|c: char| !c.is_ascii_hexdigit() && c != '-').filter(|word| word.len() == LENGTH)
}

/// Whether a line of an error repeats a line of a file, or shows a value that is used there. Either may be secret.
fn is_quotation(line: &str) -> bool {
    // Terragrunt logs each line of an error by itself.
    let line = line.strip_prefix("error ").unwrap_or(line);
    let is_numbered = line.split_once(':').is_some_and(|(it, _)| it.len() >= 4 && it.trim().parse::<u32>().is_ok());
    let line = line.trim();
    let mut words = line.trim_start_matches("with ").split(' ');
    let shows_value = words.next().is_some_and(|name| name.contains('.')) && words.next() == Some("as");
    is_numbered || shows_value || matches!(line, "with" | ".") || line.starts_with(['│', '├'])
}

impl Output {
    /// Runs a command to its end, or stops it abruptly after `limit`. `on_done` is told each resource that it finishes.
    pub async fn of(
        mut command: Command,
        confinement: &Confinement,
        limit: Duration,
        mut on_done: impl FnMut(&str),
    ) -> Result<Self> {
        let mut stderr = tempfile::tempfile()?;
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(stderr.try_clone()?);
        let mut process = Process::spawn(&mut command, confinement)
            .with_context(|| format!("cannot run {}", command.as_std().get_program().display()))?;
        let mut lines = BufReader::new(process.child.stdout.take().context("the command has no output")?).split(b'\n');
        let mut output = Self::default();
        let to_the_end = async {
            while let Some(line) = lines.next_segment().await? {
                output.read(&String::from_utf8_lossy(&line), &mut on_done);
            }
            process.child.wait().await
        };
        match tokio::time::timeout(limit, to_the_end).await {
            Ok(status) => output.status = status?.code(),
            Err(_) => output.has_timed_out = true,
        }
        drop(process);
        let mut bytes = Vec::new();
        stderr.rewind()?;
        stderr.read_to_end(&mut bytes)?;
        output.stderr = String::from_utf8_lossy(&bytes).split_inclusive('\n').filter(|it| !is_quotation(it)).collect();
        Ok(output)
    }

    /// The errors in what `validate -json` has printed.
    pub fn validation_errors(&self) -> Vec<Diagnostic> {
        #[derive(Default, Deserialize)]
        struct Answer {
            diagnostics: Vec<Diagnostic>,
        }
        let Answer { diagnostics } = serde_json::from_str(&self.stdout).unwrap_or_default();
        diagnostics.into_iter().filter(Diagnostic::is_error).collect()
    }

    pub fn is_success(&self) -> bool {
        self.status == Some(0)
    }

    /// Whether a plan was made, and may change something. The exit status does not tell, since wrappers change it.
    pub fn has_planned_changes(&self) -> bool {
        self.is_success() && self.errors().next().is_none() && !self.is_empty_plan
    }

    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error())
    }

    /// What it wrote to standard error, without the empty lines.
    pub fn complaints(&self) -> impl Iterator<Item = &str> {
        self.stderr.lines().map(str::trim_end).filter(|line| !line.is_empty())
    }

    fn read(&mut self, line: &str, on_done: &mut impl FnMut(&str)) {
        let Ok(message) = serde_json::from_str::<Message>(line) else {
            self.stdout.extend([line, "\n"]);
            return;
        };
        self.diagnostics.extend(message.diagnostic);
        // A plan lists its resources, sums them up, and then lists its outputs.
        self.is_empty_plan |= message.kind == "change_summary" && self.planned.is_empty();
        self.is_empty_plan &= message.outputs.values().all(|output| output.action == "noop");
        let Some(Hook { resource, action, id_value }) = message.hook.filter(|hook| hook.action != "read") else {
            return;
        };
        match &*message.kind {
            "planned_change" if action != "noop" => self.planned.insert(resource.addr.clone()),
            "apply_start" => self.unfinished.insert(resource.addr.clone()),
            "apply_complete" | "apply_errored" => {
                on_done(&resource.addr);
                self.unfinished.remove(&resource.addr)
            }
            _ => false,
        };
        self.addresses.entry((resource.resource_type, id_value)).or_default().insert(resource.addr);
    }
}
