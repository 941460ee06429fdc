//! Runs Terraform, reads its machine-readable output as it comes, and stops it when there is reason to.

use std::fmt;
use std::io::{self, IsTerminal, Read, Seek, Write};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result};
use mocklord_engine::text::OneLine;
use serde::Deserialize;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;
use tokio::runtime::Runtime;
use tokio::time::{Instant, interval};

use crate::cli::signals::{self, Signal, Signals};

/// How often a running command is asked whether it should be stopped.
const WATCH: Duration = Duration::from_millis(250);

/// The user asked to stop.
#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Interrupted(pub Signal);

#[derive(Debug, Default)]
pub struct Outcome {
    /// The exit status, unless the command was stopped.
    pub status: Option<i32>,
    pub stopped: Option<Stop>,
    pub errors: Vec<Diagnostic>,
    /// How many resources it finished creating, changing or destroying.
    pub completed: usize,
    /// The resources that it had started on and not finished.
    pub unfinished: Vec<String>,
    /// Its lines that are no progress messages.
    pub stdout: String,
    pub stderr: String,
}

#[derive(Debug)]
pub enum Stop {
    TimedOut,
    /// With the refusal that it kept retrying.
    Stuck(String),
}

#[derive(Debug, Deserialize)]
pub struct Diagnostic {
    severity: String,
    pub summary: String,
    #[serde(default)]
    pub detail: String,
    address: Option<String>,
    range: Option<SourceRange>,
}

#[derive(Debug, Deserialize)]
struct SourceRange {
    filename: String,
    start: Position,
}

#[derive(Debug, Deserialize)]
struct Position {
    line: usize,
}

#[derive(Deserialize)]
struct Message {
    #[serde(rename = "type")]
    kind: String,
    diagnostic: Option<Diagnostic>,
    #[serde(default)]
    hook: serde_json::Value,
}

impl Diagnostic {
    /// `main.tf:12 aws_vpc.main`, as far as it is known.
    pub fn place(&self) -> String {
        let line = self.range.as_ref().map(|range| format!("{}:{}", range.filename, range.start.line));
        line.iter().chain(&self.address).map(String::as_str).collect::<Vec<_>>().join(" ")
    }
}

/// Without the SDK's account of the HTTP exchange.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = [&*self.summary, &*self.detail].map(|part| part.split_whitespace().collect::<Vec<_>>().join(" "));
        let text = if text[1].is_empty() { text[0].clone() } else { text.join(": ") };
        let exchange = text.split_once("https response error").and_then(|(before, rest)| {
            let (_, after) = rest.split_once("RequestID:")?.1.split_once(", ")?;
            Some((before.replace("operation error ", ""), after.trim_start_matches("api error ")))
        });
        match exchange {
            Some((before, after)) => write!(f, "{before}{after}"),
            None => f.write_str(&text),
        }
    }
}

impl Outcome {
    pub fn is_success(&self) -> bool {
        self.status == Some(0)
    }

    fn read(&mut self, line: &str, progress: &Progress) {
        let Ok(message) = serde_json::from_str::<Message>(line) else {
            self.stdout.extend([line, "\n"]);
            return;
        };
        self.errors.extend(message.diagnostic.filter(|diagnostic| diagnostic.severity == "error"));
        let address = message.hook["resource"]["addr"].as_str().unwrap_or_default();
        match &*message.kind {
            "apply_start" => self.unfinished.push(address.to_owned()),
            "apply_complete" | "apply_errored" => {
                self.unfinished.retain(|other| other != address);
                self.completed += usize::from(message.kind == "apply_complete" && message.hook["action"] != "read");
                progress.show(format_args!("{} done, {}", self.completed, OneLine(address)));
            }
            _ => {}
        }
    }
}

/// A line on standard error. On a terminal it is kept up to date, and erased at the end.
struct Progress<'a> {
    step: &'a str,
    is_live: bool,
}

impl<'a> Progress<'a> {
    const WIDTH: usize = 78;

    fn start(step: &'a str) -> Self {
        let progress = Self { step, is_live: io::stderr().is_terminal() };
        if progress.is_live {
            progress.show("");
        } else {
            crate::cli::note(format_args!("{step}..."));
        }
        progress
    }

    fn show(&self, detail: impl fmt::Display) {
        self.overwrite(&format!("{}... {detail}", self.step));
    }

    fn overwrite(&self, text: &str) {
        if self.is_live {
            let _ = write!(io::stderr(), "\r\x1b[K{text:.*}", Self::WIDTH);
        }
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.overwrite("");
    }
}

pub struct Runner {
    runtime: Runtime,
    signals: Signals,
    timeout: Duration,
}

impl Runner {
    pub fn new(timeout: Duration) -> Result<Self> {
        let runtime = signals::runtime()?;
        let signals = runtime.block_on(async { Signals::catch()?.with_hangup() })?;
        Ok(Self { runtime, signals, timeout })
    }

    /// Runs a command to its end, or until `stuck` names a refusal. Stopping it is abrupt: its state is a throwaway.
    pub fn run(&mut self, step: &str, mut command: Command, stuck: impl Fn() -> Option<String>) -> Result<Outcome> {
        let (progress, mut stderr) = (Progress::start(step), tempfile::tempfile()?);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(stderr.try_clone()?).kill_on_drop(true);
        #[cfg(unix)]
        command.process_group(0);
        let mut outcome = self.runtime.block_on(async {
            let mut child = command.spawn().with_context(|| format!("cannot run {}", command.as_std().get_program().display()))?;
            let mut lines = BufReader::new(child.stdout.take().context("the command has no output")?).split(b'\n');
            let (mut outcome, mut watch, start) = (Outcome::default(), interval(WATCH), Instant::now());
            while outcome.stopped.is_none() {
                tokio::select! {
                    line = lines.next_segment() => match line? {
                        Some(line) => outcome.read(&String::from_utf8_lossy(&line), &progress),
                        None => return Ok(Outcome { status: child.wait().await?.code(), ..outcome }),
                    },
                    _ = watch.tick() => {
                        outcome.stopped = stuck().map(Stop::Stuck).or((start.elapsed() > self.timeout).then_some(Stop::TimedOut));
                    }
                    signal = self.signals.next() => {
                        signals::kill_group(&mut child);
                        child.wait().await?;
                        return Err(anyhow::Error::new(Interrupted(signal)));
                    }
                }
            }
            signals::kill_group(&mut child);
            child.wait().await?;
            Ok(outcome)
        })?;
        let mut bytes = Vec::new();
        stderr.rewind()?;
        stderr.read_to_end(&mut bytes)?;
        outcome.stderr = String::from_utf8_lossy(&bytes).into_owned();
        Ok(outcome)
    }
}
