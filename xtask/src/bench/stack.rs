//! A stack in a folder of its own, and the pinned Terraform.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Result;
use tempfile::TempDir;

use super::contender::{isolated, output_of};
use super::measure::seconds;
use crate::files::root;

/// The provider retries some failures for most of an hour.
const TIME_LIMIT: &str = "15m";

/// The folder of the pinned clients, which are installed if need be.
pub fn tools() -> Result<PathBuf> {
    Ok(output_of(Command::new(root().join("tests/real_clients/install")).stderr(Stdio::inherit()))?.trim().into())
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
        output_of(command.arg(&self.terraform).args(arguments).args(["-input=false", "-no-color"]))
    }

    pub fn verify(&self, mocklord: &Path, cache: &Path) -> Result<String> {
        output_of(
            self.command()
                .env("MOCKLORD_CACHE_DIR", cache)
                .arg(mocklord)
                .args(["verify", "--binary"])
                .arg(&self.terraform),
        )
    }

    fn command(&self) -> Command {
        let mut command = isolated(Path::new("timeout"), self.folder.path());
        command.args(["--kill-after=10s", TIME_LIMIT]).env("TF_CLI_CONFIG_FILE", &self.config);
        command
    }
}
