//! Runs the tests, and then checks that each action that is built has succeeded in one of them.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use crate::files::root;

/// The actions that cannot succeed, each with its reason.
const EXEMPTIONS: &str = "tests/never-succeed.txt";

#[derive(clap::Args)]
pub struct Test {
    /// Check only this service's actions, by its name in a signature
    #[arg(long = "service", value_name = "NAME")]
    services: Vec<String>,
    /// Arguments for `cargo test`
    #[arg(last = true, default_value = "--workspace")]
    arguments: Vec<String>,
}

impl Test {
    pub fn run(self) -> Result<()> {
        let log = NamedTempFile::new()?;
        let mut tests = Command::new(env!("CARGO"));
        tests.arg("test").args(&self.arguments).env("MOCKLORD_ACTION_LOG", log.path()).current_dir(root());
        ensure!(tests.status().context("cannot run cargo")?.success(), "a test failed");

        let log = fs::read_to_string(log.path())?;
        let exemptions = fs::read_to_string(root().join(EXEMPTIONS))?;
        let built = self.checked(log.lines().filter_map(|line| line.strip_prefix("built ")));
        let succeeded = self.checked(log.lines().filter_map(|line| line.strip_prefix("succeeded ")));
        let entries = exemptions.lines().filter(|line| !line.starts_with('#'));
        let exempt = self.checked(entries.filter_map(|line| Some(line.split_once(' ')?.0)));
        ensure!(!built.is_empty(), "no test has called an action");

        let untested = &built - &succeeded;
        let missing = Vec::from_iter(&untested - &exempt);
        ensure!(missing.is_empty(), "no test has `aws.ok` of these {} actions:\n{}", missing.len(), missing.join("\n"));
        let stale = Vec::from_iter(&exempt - &untested);
        ensure!(stale.is_empty(), "{EXEMPTIONS} need not list {}", stale.join(", "));
        println!("{} of {} actions succeeded, and the rest are in {EXEMPTIONS}", succeeded.len(), built.len());
        Ok(())
    }

    fn checked<'a>(&self, actions: impl Iterator<Item = &'a str>) -> BTreeSet<&'a str> {
        let is_of = |action: &str, service: &str| action.split(':').next() == Some(service);
        actions.filter(|action| self.services.is_empty() || self.services.iter().any(|it| is_of(action, it))).collect()
    }
}
