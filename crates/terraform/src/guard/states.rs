//! Tells a state that was made against a mock from one that may be real.
//!
//! What a state holds proves nothing: a mock can be given the real account, and a key or a password has no account. So
//! the states and plans that Terraform writes under the guard are remembered, by a digest in the cache.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::cache::{Cache, Entry};
use crate::environment::Environment;

pub struct States(Cache);

impl States {
    pub fn open(environment: &Environment) -> Self {
        Self(Cache::open(environment, &env::temp_dir().join("mocklord")))
    }

    /// Fails unless the file is absent, holds nothing, or is as Terraform left it under the guard.
    pub fn check(&self, file: &Path) -> Result<()> {
        let shown: PathBuf = file.components().filter(|part| part.as_os_str() != ".").collect();
        let shown = shown.display();
        let bytes = match fs::read(file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
            bytes => bytes.with_context(|| format!("{shown} cannot be read, so it may be a real state"))?,
        };
        ensure!(
            holds_nothing(&bytes) || self.knows(&bytes),
            "{shown} was not written under Mocklord's guard, so it may be a real state, and the command would overwrite it"
        );
        Ok(())
    }

    /// A saved plan has its own backend in it.
    pub fn check_plan(&self, file: &Path) -> Result<()> {
        let is_known = fs::read(file).is_ok_and(|plan| self.knows(&plan));
        ensure!(
            is_known || !file.is_file(),
            "the plan {} was not made under Mocklord's guard, so its state may be real",
            file.display()
        );
        Ok(())
    }

    pub fn remember(&self, file: &Path) {
        if let Ok(bytes) = fs::read(file) {
            self.entry(&bytes).write(b"");
        }
    }

    fn knows(&self, bytes: &[u8]) -> bool {
        self.entry(bytes).read().is_some()
    }

    fn entry(&self, bytes: &[u8]) -> Entry {
        self.0.entry("written", bytes)
    }
}

/// As a new workspace's state, or a destroyed one's. An encrypted state and one of an old format lack these members.
fn holds_nothing(bytes: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct State {
        resources: Vec<IgnoredAny>,
        outputs: std::collections::BTreeMap<String, IgnoredAny>,
    }
    let is_empty = |state: State| state.resources.is_empty() && state.outputs.is_empty();
    bytes.trim_ascii().is_empty() || serde_json::from_slice(bytes).is_ok_and(is_empty)
}
