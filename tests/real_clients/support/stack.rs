//! Terraform's commands on a temporary copy of a stack.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use super::files::copy_stack;
use super::{Engine, Outcome, Run, Sandbox, Server, root};

/// An initialised copy of a stack. Each command names its server, since a state may outlive one.
pub struct Stack {
    /// Holds the copy, and runs other programs in it.
    pub sandbox: Sandbox,
    engine: Engine,
}

impl Stack {
    /// Copies `examples/NAME` for Terraform with the current provider.
    pub fn example(name: &str) -> Result<Self> {
        Self::new(&root().join("examples").join(name), Engine::TERRAFORM)
    }

    pub fn new(folder: &Path, engine: Engine) -> Result<Self> {
        let sandbox = Sandbox::new(engine)?;
        copy_stack(folder, sandbox.path())?;
        sandbox.command(engine.program)?.args(["init", "-no-color"]).run()?.succeeds()?;
        Ok(Self { sandbox, engine })
    }

    /// Runs any subcommand, and leaves the verdict to the caller.
    pub fn run(&self, server: &Server, arguments: &[&str]) -> Result<Outcome> {
        self.sandbox.client(self.engine.program, server)?.args(arguments).arg("-no-color").run()
    }

    pub fn apply(&self, server: &Server) -> Result<Outcome> {
        self.run(server, &["apply", "-auto-approve", "-parallelism=10"])
    }

    /// Exits with 0 when the plan is empty, and with 2 when it is not.
    pub fn plan(&self, server: &Server) -> Result<Outcome> {
        self.run(server, &["plan", "-detailed-exitcode"])
    }

    pub fn destroy(&self, server: &Server) -> Result<Outcome> {
        self.run(server, &["destroy", "-auto-approve"])
    }

    pub fn state_file(&self) -> PathBuf {
        self.sandbox.path().join("terraform.tfstate")
    }

    pub fn state(&self) -> Result<Value> {
        Ok(serde_json::from_str(&fs::read_to_string(self.state_file()).context("there is no state file")?)?)
    }
}
