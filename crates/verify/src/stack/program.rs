//! Terraform or OpenTofu: which of them to run, and the commands that come before any provider runs.

use std::env;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mocklord_terraform::confinement::Confinement;
use mocklord_terraform::environment::Environment;
use mocklord_terraform::hcl::{self, Dialect};
use mocklord_terraform::output::Output;

use crate::{Progress, Settings};

/// Variables that could point Terraform at the user's own working data, state, log or providers.
const DROPPED: &[&str] = &[
    "TF_CLI_ARGS",
    "TF_CLOUD_",
    "TF_DATA_DIR",
    "TF_ENCRYPTION",
    "TF_LOG_PATH",
    "TF_REATTACH_PROVIDERS",
    "TF_WORKSPACE",
];

pub struct Program {
    pub path: PathBuf,
    pub dialect: Dialect,
    pub version: String,
    /// The user's own, which fetching a module or a provider may need.
    pub environment: Environment,
}

impl Program {
    /// The program for the stack in this folder. It runs there, since a version manager may go by the folder.
    pub async fn choose(settings: &Settings, folder: &Path) -> Result<Self> {
        let environment = settings.environment.clone().without(|name| DROPPED.iter().any(|it| name.starts_with(it)));
        let environment = environment.with([("TF_IN_AUTOMATION", "1"), ("CHECKPOINT_DISABLE", "1")]);
        let path = match &settings.program {
            Some(path) if path.components().count() > 1 => path::absolute(path)?,
            Some(name) => {
                on_path(name, &environment).with_context(|| format!("{} is not on the PATH", name.display()))?
            }
            None if hcl::files_in(folder)?.iter().any(|file| Dialect::of(file) == Some(Dialect::OpenTofu)) => {
                on_path("tofu", &environment).context("the stack has .tofu files, and tofu is not on the PATH")?
            }
            None => (on_path("terraform", &environment).or_else(|| on_path("tofu", &environment)))
                .context("neither terraform nor tofu is on the PATH; --binary names another place")?,
        };
        let mut command = environment.command(&path);
        command.arg("version").current_dir(folder);
        let output = Output::of(command, &Confinement::none(), settings.timeout, |_| {}).await?;
        let complaints = output.complaints().collect::<Vec<_>>().join("\n");
        ensure!(output.is_success(), "{} does not run:\n{complaints}", path.display());
        let line = output.stdout.lines().find(|line| line.starts_with("Terraform v") || line.starts_with("OpenTofu v"));
        let (name, version) =
            line.and_then(|line| line.split_once(" v")).unwrap_or(("Terraform", "of an unknown version"));
        let dialect = if name == "OpenTofu" { Dialect::OpenTofu } else { Dialect::Terraform };
        Ok(Self { path, dialect, version: version.trim().into(), environment })
    }

    pub fn name(&self) -> &'static str {
        match self.dialect {
            Dialect::Terraform => "Terraform",
            Dialect::OpenTofu => "OpenTofu",
        }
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
        let mut command = self.environment.command(&self.path);
        command.current_dir(folder).args(arguments).arg("-no-color");
        Output::of(command, &Confinement::none(), settings.timeout, |_| {}).await
    }
}

pub fn on_path(name: impl AsRef<Path>, environment: &Environment) -> Option<PathBuf> {
    let mut file = name.as_ref().as_os_str().to_owned();
    file.push(env::consts::EXE_SUFFIX);
    let found = env::split_paths(environment.get("PATH")?).map(|folder| folder.join(&file)).find(|path| path.is_file());
    path::absolute(found?).ok()
}
