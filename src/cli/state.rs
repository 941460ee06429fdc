//! `mocklord state`, and the comparison of a state with an expected one.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};
use mocklord_core::store::Ownership;
use mocklord_engine::inventory::{Item, stable};
use mocklord_engine::sandbox::Sandbox;
use mocklord_engine::text;
use mocklord_server::Config;
use serde_json::Value as Json;

use super::client::Address;

/// Print what exists, in a running server or in a recording
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mocklord state
  mocklord state recording.jsonl --json > expected.json")]
pub struct State {
    /// A recording to read, in place of asking a server
    #[arg(value_name = "RECORDING")]
    file: Option<PathBuf>,
    /// The same, spelled as for the other commands
    #[arg(long, value_name = "FILE", conflicts_with = "file")]
    recording: Option<PathBuf>,
    /// Print JSON in which names replace generated IDs and times, so that it is the same in every run
    #[arg(long)]
    json: bool,
    /// Also list what an account starts with, and what is deleted but still shown
    #[arg(long, conflicts_with = "json")]
    all: bool,
    #[command(flatten)]
    address: Address,
}

impl State {
    pub fn run(self) -> Result<ExitCode> {
        super::logging::start(false);
        let load = |path: &PathBuf| {
            Sandbox::start(mocklord_services::SERVICES, &Config::default().seed(0).lenient().replay(path).sandbox)
        };
        let sandbox = self.file.as_ref().or(self.recording.as_ref()).map(load).transpose()?;
        if self.json {
            return super::print(pretty(&match sandbox {
                Some(sandbox) => sandbox.stable_state()?,
                None => serde_json::from_str(&self.address.get("state.json")?)?,
            }));
        }
        let mut items: Vec<Item> = match sandbox {
            Some(sandbox) => sandbox.inventory(),
            None => serde_json::from_str(&self.address.get("resources.json")?)?,
        };
        items.retain(|item| self.all || !(item.is_pristine || item.ownership == Ownership::Gone));
        let heading = ["ACCOUNT", "REGION", "TYPE", "ID", "NAME"].map(str::to_owned);
        let row = |item: &Item| {
            [&item.account, &item.region, &item.kind, &item.id, item.name.as_deref().unwrap_or("")].map(str::to_owned)
        };
        super::print(super::table(&[heading].into_iter().chain(items.iter().map(row)).collect::<Vec<_>>()))
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Expected state")]
pub struct Expectation {
    /// Compare the state with this file, as `mocklord state --json` writes it
    #[arg(long, value_name = "FILE")]
    pub expect: Option<PathBuf>,
    /// Write that file, in place of comparing
    #[arg(long, requires = "expect")]
    update: bool,
}

/// What comparing with the expected state came to.
pub enum Comparison {
    Written,
    /// The differences, if any.
    Compared(Vec<String>),
}

impl Expectation {
    /// Fails now, and not after a long run, if the file cannot be compared with.
    pub fn check(&self) -> Result<()> {
        self.expect.as_ref().filter(|_| !self.update).map_or(Ok(()), |path| read(path).map(drop))
    }

    pub fn compare(&self, sandbox: &Sandbox) -> Result<Option<Comparison>> {
        let Some(path) = &self.expect else { return Ok(None) };
        let actual = sandbox.stable_state()?;
        if self.update {
            fs::write(path, pretty(&actual)).with_context(|| format!("cannot write {}", path.display()))?;
            return Ok(Some(Comparison::Written));
        }
        Ok(Some(Comparison::Compared(stable::differences(&read(path)?, &actual))))
    }
}

fn read(path: &PathBuf) -> Result<Json> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}; --update writes it", path.display()))?;
    let parse = || {
        let json: Json =
            serde_json::from_str(&text::decode(&bytes).map_err(|error| anyhow!("line {}: {error}", error.line))?)?;
        ensure!(json.is_object(), "expected a JSON object");
        Ok(json)
    };
    parse().with_context(|| format!("{} is not an expected state", path.display()))
}

fn pretty(json: &Json) -> String {
    format!("{json:#}\n")
}
