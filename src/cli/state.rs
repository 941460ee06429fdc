//! `mocklord state`, and the comparison of a state with an expected one.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use mocklord_core::store::Ownership;
use mocklord_engine::inventory::Item;
use mocklord_engine::sandbox::Sandbox;
use mocklord_server::Config;
use mocklord_verify::expected::Expectation;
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
        let sandbox = self.file.as_deref().map(open).transpose()?;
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

/// A sandbox with a recording's state.
pub fn open(recording: &Path) -> Result<Sandbox> {
    let config = Config::default().seed(0).lenient().replay(recording);
    Sandbox::start(mocklord_services::SERVICES, &config.sandbox)
}

#[derive(clap::Args)]
#[command(next_help_heading = "Expected state")]
pub struct Expect {
    /// Compare the state with this file, as `mocklord state --json` writes it
    #[arg(long, value_name = "FILE")]
    expect: Option<PathBuf>,
    /// Write that file, in place of comparing
    #[arg(long)]
    update: bool,
}

impl Expect {
    pub fn names_a_file(&self) -> bool {
        self.expect.is_some()
    }

    /// `otherwise` is the file if the flags name none.
    pub fn expectation(&self, otherwise: Option<PathBuf>) -> Result<Option<Expectation>> {
        let file = self.expect.clone().or(otherwise);
        ensure!(file.is_some() || !self.update, "--update needs --expect FILE, to know what to write");
        Ok(file.map(|file| Expectation { file, is_update: self.update }))
    }
}

fn pretty(json: &Json) -> String {
    format!("{json:#}\n")
}
