//! The providers that `init` has installed.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::hcl::File;

pub const LOCK_FILE: &str = ".terraform.lock.hcl";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Package {
    /// `host/namespace/type`.
    pub address: String,
    pub version: String,
    /// The checksums of the lock file, which name its content.
    pub checksums: String,
    pub binary: PathBuf,
}

impl Package {
    /// Those of a folder's lock file that are in Terraform's data folder.
    pub fn installed(folder: &Path, data_folder: &Path) -> Result<Vec<Self>> {
        let path = folder.join(LOCK_FILE);
        if !path.exists() {
            return Ok(Vec::new());
        }
        let lock = File::read(&path).with_context(|| format!("cannot read {LOCK_FILE}"))?;
        let packages = lock.body.blocks("provider").filter_map(|block| {
            let address = block.label(0);
            let version = block.body.text("version")?;
            let checksums = block.body.value("hashes").and_then(|hashes| hashes.to_json()).unwrap_or_default();
            let binary = binary_in(&data_folder.join("providers").join(address).join(version).join(platform()))?;
            Some(Self { address: address.into(), version: version.into(), checksums: checksums.to_string(), binary })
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

    /// Changes whenever the binary does, and costs no reading of it.
    pub fn identity(&self) -> Result<String> {
        let metadata = fs::metadata(&self.binary).with_context(|| format!("cannot open {}", self.binary.display()))?;
        let modified = metadata.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default();
        Ok(format!("{} {} {modified:?}", self.binary.display(), metadata.len()))
    }
}

/// This machine, as Go names it.
fn platform() -> String {
    let system = std::env::consts::OS.replace("macos", "darwin");
    let architecture = std::env::consts::ARCH.replace("x86_64", "amd64").replace("aarch64", "arm64");
    format!("{system}_{architecture}")
}

fn binary_in(folder: &Path) -> Option<PathBuf> {
    let entries = fs::read_dir(folder).ok()?.flatten();
    let binaries = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("terraform-provider-"));
    fs::canonicalize(binaries.map(|entry| entry.path()).min()?).ok()
}
