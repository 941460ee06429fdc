//! The providers that `init` has installed.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::cache;
use crate::hcl::{Block, File};
use crate::program::Program;

pub const LOCK_FILE: &str = ".terraform.lock.hcl";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Package {
    /// `host/namespace/type`.
    pub address: String,
    pub version: String,
    pub binary: PathBuf,
}

impl Package {
    /// Those of a folder's lock file that are in Terraform's data folder, for the platform of the program.
    pub fn installed(folder: &Path, data_folder: &Path, program: &Program) -> Result<Vec<Self>> {
        let packages = locked(folder)?.into_iter().filter_map(|(address, version)| {
            let place = data_folder.join("providers").join(&address).join(&version);
            let binary = binary_in(&place.join(program.platform.as_ref()?))?;
            Some(Self { address, version, binary })
        });
        Ok(packages.collect())
    }

    /// `namespace/type`.
    pub fn source(&self) -> &str {
        self.address.split_once('/').map_or(&self.address, |(_, source)| source)
    }

    pub fn type_name(&self) -> &str {
        self.address.rsplit('/').next().unwrap_or_default()
    }

    /// Its type, if it is one of the providers that HashiCorp publishes.
    pub fn official_name(&self) -> Option<&str> {
        let (namespace, name) = self.source().split_once('/')?;
        ["hashicorp", "opentofu"].contains(&namespace).then_some(name)
    }

    pub fn identity(&self) -> Result<String> {
        cache::identity(&self.binary)
    }
}

/// The version of each provider in a folder's lock file, by its address.
pub fn locked(folder: &Path) -> Result<BTreeMap<String, String>> {
    let path = folder.join(LOCK_FILE);
    if !path.exists() {
        return Ok(BTreeMap::new());
    }
    let lock = File::read(&path).with_context(|| format!("cannot read {LOCK_FILE}"))?;
    let pinned = |block: &Block| Some((block.label(0).to_owned(), block.body.text("version")?.to_owned()));
    Ok(lock.body.blocks("provider").filter_map(pinned).collect())
}

/// The provider in the folder of a package.
pub fn binary_in(folder: &Path) -> Option<PathBuf> {
    let entries = fs::read_dir(folder).ok()?.flatten();
    let binaries = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("terraform-provider-"));
    fs::canonicalize(binaries.map(|entry| entry.path()).min()?).ok()
}
