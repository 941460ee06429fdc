//! Terraform or OpenTofu: which of them to run, and the commands that come before any provider runs.

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};
use mocklord_terraform::confinement::Confinement;
use mocklord_terraform::environment::{self, Environment};
use mocklord_terraform::hcl::{self, Dialect};
use mocklord_terraform::output::Output;
use mocklord_terraform::program::{self, Program};

use super::terragrunt::Unit;
use crate::{Progress, Settings};

/// Variables that could point Terraform at the user's own working data, state, log or providers.
const DROPPED: &[&str] = &[
    "TF_CLI_ARGS",
    "TF_CLOUD_",
    "TF_DATA_DIR",
    "TF_ENCRYPTION",
    "TF_LOG_PATH",
    "TF_REATTACH_PROVIDERS",
    "TF_TEMP_LOG_PATH",
    "TF_WORKSPACE",
];

#[derive(Clone)]
pub struct Terraform {
    pub program: Program,
    /// The user's own, which fetching a module or a provider may need.
    pub environment: Environment,
}

impl Terraform {
    /// The program for the stack in this folder of the user's.
    pub async fn choose(settings: &Settings, home: &Path, unit: Option<&Unit>) -> Result<Self> {
        let is_dropped =
            |name: &str| DROPPED.iter().any(|it| name.starts_with(it)) || environment::is_about_a_repository(name);
        let inherited = unit.map_or(&settings.environment, |unit| &unit.environment).clone().without_step_outputs();
        let environment = inherited.without(is_dropped).with([("TF_IN_AUTOMATION", "1"), ("CHECKPOINT_DISABLE", "1")]);
        let path = locate(settings, home, unit, &environment)?;
        Ok(Self { program: Program::ask(&path, home, &environment, settings.timeout).await?, environment })
    }

    /// Runs a command that may use the network, and starts no provider.
    pub async fn fetch(
        &self,
        settings: &Settings,
        step: &str,
        folder: &Path,
        arguments: &[OsString],
    ) -> Result<Output> {
        (settings.on_progress)(Progress::Step(step));
        let mut command = self.environment.command(&self.program.path);
        command.current_dir(folder).args(arguments).arg("-no-color");
        Output::of(command, &Confinement::none(), settings.timeout, |_| {}).await
    }
}

fn locate(settings: &Settings, home: &Path, unit: Option<&Unit>, environment: &Environment) -> Result<PathBuf> {
    let on_path = |name: &str| program::on_path(name, environment);
    match settings.program.as_deref().or(unit.and_then(Unit::program)) {
        Some(path) if path.components().count() > 1 => Ok(path::absolute(path)?),
        Some(name) => {
            program::on_path(name, environment).with_context(|| format!("{} is not on the PATH", name.display()))
        }
        None if hcl::files_in(home)?.iter().any(|file| Dialect::of(file) == Some(Dialect::OpenTofu)) => {
            on_path("tofu").context("the stack has .tofu files, and tofu is not on the PATH")
        }
        None => {
            let preferred = if unit.is_some() { ["tofu", "terraform"] } else { ["terraform", "tofu"] };
            let found = preferred.into_iter().find_map(on_path);
            found.context("neither terraform nor tofu is on the PATH; --binary names another place")
        }
    }
}
