//! Compares a sandbox's state with a file.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use mocklord_engine::inventory::stable;
use mocklord_engine::sandbox::Sandbox;
use mocklord_engine::text;
use serde_json::Value as Json;

#[derive(Debug, Clone)]
pub struct Expectation {
    pub file: PathBuf,
    /// Whether to write the file, in place of comparing.
    pub is_update: bool,
}

pub enum Comparison {
    Written,
    /// The differences, if any.
    Compared(Vec<String>),
}

impl Expectation {
    /// Fails now, and not after a long run, if the file cannot be compared with.
    pub fn check(&self) -> Result<()> {
        if !self.is_update {
            self.read()?;
        }
        Ok(())
    }

    pub fn compare(&self, sandbox: &Sandbox) -> Result<Comparison> {
        let actual = sandbox.stable_state()?;
        if !self.is_update {
            return Ok(Comparison::Compared(stable::differences(&self.read()?, &actual)));
        }
        fs::write(&self.file, format!("{actual:#}\n"))
            .with_context(|| format!("cannot write {}", self.file.display()))?;
        Ok(Comparison::Written)
    }

    fn read(&self) -> Result<Json> {
        let name = self.file.display();
        let bytes = fs::read(&self.file).with_context(|| format!("cannot read {name}; --update writes it"))?;
        let parse = || {
            let text = text::decode(&bytes).map_err(|error| anyhow!("line {}: {error}", error.line))?;
            let json: Json = serde_json::from_str(&text)?;
            ensure!(json.is_object(), "expected a JSON object");
            Ok(json)
        };
        parse().with_context(|| format!("{name} is not an expected state"))
    }
}
