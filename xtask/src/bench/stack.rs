//! A stack in a folder of its own, and the pinned Terraform.

use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Result;
use tempfile::TempDir;

use super::contender::{isolated, output_of};
use super::measure::seconds;
use crate::files::root;

/// The major versions of the AWS provider.
pub const PROVIDERS: RangeInclusive<u8> = 3..=6;

/// The provider retries some failures for most of an hour.
const TIME_LIMIT: &str = "15m";

/// The folder of the pinned clients, which are installed if need be.
pub fn tools() -> Result<PathBuf> {
    Ok(output_of(Command::new(root().join("tests/real_clients/install")).stderr(Stdio::inherit()))?.trim().into())
}

/// Puts `mocklord run` in front of a command, with a recording that carries the state to the next.
pub fn under_run(command: &mut Command, mocklord: &Path, cache: &Path, flags: &[&str]) {
    command.env("MOCKLORD_CACHE_DIR", cache);
    command.arg(mocklord).args(["run", "--recording", "cloud.jsonl", "--resume"]).args(flags).arg("--");
}

pub struct Stack {
    pub folder: TempDir,
    terraform: PathBuf,
    config: PathBuf,
}

impl Stack {
    pub fn empty(tools: &Path) -> Result<Self> {
        Ok(Self { folder: TempDir::new()?, terraform: tools.join("bin/terraform"), config: tools.join("aws-6.tfrc") })
    }

    /// A copy of `examples/database`.
    pub fn example(tools: &Path) -> Result<Self> {
        let stack = Self::empty(tools)?;
        for entry in fs::read_dir(root().join("examples/database"))? {
            let entry = entry?;
            if entry.path().extension().is_some_and(|extension| extension == "tf") {
                fs::copy(entry.path(), stack.folder.path().join(entry.file_name()))?;
            }
        }
        Ok(stack)
    }

    /// With another major version of the AWS provider. Version 3 has another name for `db_name`, and does not know gp3.
    pub fn on_provider(mut self, major: u8) -> Result<Self> {
        self.config.set_file_name(format!("aws-{major}.tfrc"));
        for entry in fs::read_dir(self.folder.path())? {
            let file = entry?.path();
            let mut text = fs::read_to_string(&file)?.replace(">= 5.40", ">= 3");
            if major == 3 {
                text = text.replace("db_name ", "name ").replace(r#""gp3""#, r#""gp2""#);
            }
            fs::write(file, text)?;
        }
        Ok(self)
    }

    pub fn initialised(self) -> Result<Self> {
        self.terraform(|_| (), &["init"])?;
        Ok(self)
    }

    /// Seconds for an apply and a destroy.
    pub fn cycle(&self, wrap: impl Fn(&mut Command)) -> Result<f64> {
        let step = |verb| self.terraform(&wrap, &[verb, "-auto-approve"]);
        seconds(|| step("apply").and_then(|_| step("destroy")))
    }

    /// Runs Terraform. `wrap` may set its environment, or put another command in front of it.
    pub fn terraform(&self, wrap: impl Fn(&mut Command), arguments: &[&str]) -> Result<String> {
        let mut command = self.command();
        wrap(&mut command);
        output_of(command.arg(&self.terraform).args(arguments).arg("-no-color"))
    }

    pub fn verify(&self, mocklord: &Path, cache: &Path) -> Result<String> {
        output_of(&mut self.verification(mocklord, cache))
    }

    /// `verify` has a time limit of its own.
    pub fn verification(&self, mocklord: &Path, cache: &Path) -> Command {
        let mut command = isolated(mocklord, self.folder.path());
        command.env("TF_CLI_CONFIG_FILE", &self.config).env("MOCKLORD_CACHE_DIR", cache);
        command.args(["verify", "--binary"]).arg(&self.terraform);
        command
    }

    fn command(&self) -> Command {
        let mut command = isolated(Path::new("timeout"), self.folder.path());
        command.args(["--kill-after=10s", TIME_LIMIT]).env("TF_CLI_CONFIG_FILE", &self.config).env("TF_INPUT", "0");
        command
    }
}
