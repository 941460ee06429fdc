//! Terraform or OpenTofu on this machine: where it is, and what it says of itself.

use std::path::{self, Path, PathBuf};
use std::time::Duration;
use std::{env, fmt};

use anyhow::{Result, ensure};

use crate::confinement::Confinement;
use crate::environment::Environment;
use crate::guard::shims;
use crate::hcl::Dialect;
use crate::output::Output;

pub const NAMES: [&str; 2] = ["terraform", "tofu"];
/// They name the program that Terragrunt runs. Without them it takes one from the `PATH`.
pub const TERRAGRUNT_VARIABLES: [&str; 2] = ["TG_TF_PATH", "TERRAGRUNT_TFPATH"];

#[derive(Debug, Clone)]
pub struct Program {
    /// The binary itself, if a wrapper or a version manager has led to it.
    pub path: PathBuf,
    pub dialect: Dialect,
    /// As it prints it.
    pub version: String,
    /// That of its providers, such as `linux_amd64`. An emulated program has another than this machine.
    pub platform: Option<String>,
}

/// The first two numbers of a version.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release(pub u32, pub u32);

impl Release {
    pub fn of(version: &str) -> Option<Self> {
        let mut numbers = version.split('.').map(str::parse);
        Some(Self(numbers.next()?.ok()?, numbers.next()?.ok()?))
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

/// Fails for a version before the oldest one that the tests run. One that cannot be read is taken to be new.
pub fn ensure_recent(name: &str, version: &str, oldest: Release) -> Result<()> {
    let is_recent = Release::of(version).is_none_or(|release| release >= oldest);
    ensure!(is_recent, "{name} {version} is too old: Mocklord needs {name} {oldest} or later");
    Ok(())
}

impl Program {
    /// Asks in the user's own folder, since a version manager goes by that.
    pub async fn ask(path: &Path, folder: &Path, environment: &Environment, limit: Duration) -> Result<Self> {
        let environment = environment.clone().without(|name| name.starts_with("TF_LOG")).without_step_outputs();
        let mut command = environment.with([("TF_LOG", "info"), ("CHECKPOINT_DISABLE", "1")]).command(path);
        command.arg("version").current_dir(folder);
        let output = Output::of(command, &Confinement::none(), limit, |_| {}).await?;
        let complaints = || output.complaints().collect::<Vec<_>>().join("\n");
        ensure!(output.is_success(), "{} does not run:\n{}", path.display(), complaints());

        let after = |start: &str| output.stdout.lines().find_map(|line| Some(line.strip_prefix(start)?.trim().into()));
        let (dialect, version) = match after("OpenTofu v") {
            Some(version) => (Dialect::OpenTofu, version),
            None => (Dialect::Terraform, after("Terraform v").unwrap_or_else(|| "of an unknown version".into())),
        };
        let path = started_as(&output.stderr).unwrap_or_else(|| path.to_owned());
        let program = Self { path, dialect, version, platform: after("on ") };
        let oldest = match dialect {
            Dialect::Terraform => Release(1, 3),
            Dialect::OpenTofu => Release(1, 9),
        };
        ensure_recent(program.name(), &program.version, oldest)?;
        Ok(program)
    }

    pub fn name(&self) -> &'static str {
        match self.dialect {
            Dialect::Terraform => "Terraform",
            Dialect::OpenTofu => "OpenTofu",
        }
    }

    /// Whether `get`, `init`, `show` and `validate` take variables, for the sources of modules.
    pub fn takes_variables_early(&self) -> bool {
        self.dialect == Dialect::OpenTofu || Release::of(&self.version) >= Some(Release(1, 15))
    }
}

/// The path in the log's line `CLI args: []string{"/opt/terraform", "version"}`.
fn started_as(log: &str) -> Option<PathBuf> {
    let (_, arguments) = log.split_once("CLI args: []string{")?;
    let path: PathBuf = serde_json::Deserializer::from_str(arguments).into_iter().next()?.ok()?;
    (path.is_absolute() && is_executable(&path)).then_some(path)
}

/// The one of `NAMES` that a path suggests, as `/opt/tofu-1.9` does.
pub fn usual_name(path: &Path) -> Option<&'static str> {
    let is_tofu = path.file_name()?.to_string_lossy().contains("tofu");
    Some(if is_tofu { "tofu" } else { "terraform" })
}

/// The programs of this name on the `PATH`, without Mocklord's shims.
pub fn all_on_path(name: impl AsRef<Path>, environment: &Environment) -> impl Iterator<Item = PathBuf> {
    let mut file = name.as_ref().as_os_str().to_owned();
    file.push(env::consts::EXE_SUFFIX);
    let folders = environment.search_path().filter(|folder| !shims::are_in(folder));
    folders.map(move |folder| folder.join(&file)).filter(|path| is_executable(path)).flat_map(path::absolute)
}

pub fn on_path(name: impl AsRef<Path>, environment: &Environment) -> Option<PathBuf> {
    all_on_path(name, environment).next()
}

pub fn is_executable(path: &Path) -> bool {
    #[cfg(unix)]
    let may_run = rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok();
    #[cfg(not(unix))]
    let may_run = true;
    may_run && path.is_file()
}
