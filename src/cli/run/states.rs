//! Tells a state that a mock has made from one that may be real.
//!
//! An account proves nothing, since a mock can be given the real one. So the states and plans that Terraform writes under
//! `mocklord run` are remembered, by a digest in the cache. A state that has been used elsewhere since has other IDs.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs, io};

use anyhow::{Context, Result, bail, ensure};
use mocklord_core::scope::{AccountId, Arn};
use mocklord_terraform::cache::{Cache, Entry};
use mocklord_terraform::environment::Environment;
use serde_json::Value as Json;

/// The starts of the types that exist only in a state.
const HARMLESS: &[&str] = &["archive_", "local_", "null_", "random_", "terraform_data", "time_", "tls_"];

pub struct States(Cache);

impl States {
    pub fn open(environment: &Environment) -> Self {
        Self(Cache::open(environment, &env::temp_dir().join("mocklord")))
    }

    /// Fails unless the file is absent, or holds nothing real.
    pub fn check(&self, file: &Path) -> Result<()> {
        let shown = file.components().filter(|part| part.as_os_str() != ".").collect::<std::path::PathBuf>();
        let shown = shown.display();
        let Some(state) = read(file).with_context(|| format!("{shown} cannot be read, so it may be a real state"))?
        else {
            return Ok(());
        };
        if self.entry_of(&state).path().exists() {
            return Ok(());
        }
        ensure!(state["version"].as_u64().is_none_or(|version| version >= 4), "{shown} is a state of an old format");
        ensure!(
            state.get("encrypted_data").is_none(),
            "{shown} is encrypted, so it may be the state of a real account"
        );
        let mut real = instances(&state);
        real.retain(|(kind, _)| !HARMLESS.iter().any(|start| kind.starts_with(start)));
        let owners: BTreeSet<AccountId> = real.iter().filter_map(|(_, attributes)| owner(attributes)).collect();
        // The default is the account of AWS's documentation, which nobody has.
        if let Some(owner) = owners.iter().find(|owner| **owner != AccountId::default()) {
            bail!("{shown} is the state of account {owner}, no mock has made it, and the command would overwrite it");
        }
        ensure!(
            real.is_empty() || !owners.is_empty(),
            "{shown} holds resources that may be real, and the command would overwrite it"
        );
        Ok(())
    }

    pub fn remember(&self, file: &Path) {
        if let Ok(Some(state)) = read(file) {
            self.entry_of(&state).write(b"");
        }
    }

    /// A saved plan has its own backend in it.
    pub fn check_plan(&self, file: &Path) -> Result<()> {
        let is_known = fs::read(file).is_ok_and(|plan| self.0.entry("plans", plan).path().exists());
        ensure!(
            is_known || !file.is_file(),
            "the plan {} was not made under `mocklord run`, so its state may be real",
            file.display()
        );
        Ok(())
    }

    pub fn remember_plan(&self, file: &Path) {
        if let Ok(plan) = fs::read(file) {
            self.0.entry("plans", plan).write(b"");
        }
    }

    fn entry_of(&self, state: &Json) -> Entry {
        let identity =
            |(kind, attributes): (&str, &Json)| format!("{kind} {} {}\n", attributes["id"], attributes["arn"]);
        let resources: String = instances(state).into_iter().map(identity).collect();
        self.0.entry("states", format!("{} {}\n{resources}", state["lineage"], state["encrypted_data"]))
    }
}

fn read(file: &Path) -> Result<Option<Json>> {
    match fs::read(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Ok(bytes) if bytes.trim_ascii().is_empty() => Ok(None),
        bytes => Ok(Some(serde_json::from_slice(&bytes?)?)),
    }
}

/// The type and the attributes of each managed resource.
fn instances(state: &Json) -> Vec<(&str, &Json)> {
    let managed = state["resources"].as_array().into_iter().flatten().filter(|resource| resource["mode"] == "managed");
    let all = managed.flat_map(|resource| {
        let kind = resource["type"].as_str().unwrap_or_default();
        resource["instances"].as_array().into_iter().flatten().map(move |instance| (kind, &instance["attributes"]))
    });
    all.collect()
}

fn owner(attributes: &Json) -> Option<AccountId> {
    let in_arn = attributes["arn"].as_str().and_then(Arn::parse).and_then(|arn| arn.account.parse().ok());
    in_arn.or_else(|| attributes["owner_id"].as_str()?.parse().ok())
}
