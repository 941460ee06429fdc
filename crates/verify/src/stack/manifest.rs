//! Terraform's list of the modules that it has installed.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value as Json, json};

use super::copy::Copy;

const FILE: &str = ".terraform/modules/modules.json";

/// Each module's record, by its key.
pub struct Manifest(BTreeMap<String, Json>);

impl Manifest {
    pub fn read(copy: &Copy) -> Self {
        Self::in_folder(&copy.folder)
    }

    /// Where a module of this root module is installed.
    pub fn folder_of(root: &Path, key: &str) -> Option<PathBuf> {
        Some(root.join(Self::in_folder(root).0.get(key)?["Dir"].as_str()?))
    }

    fn in_folder(root: &Path) -> Self {
        let json: Json = serde_json::from_slice(&fs::read(root.join(FILE)).unwrap_or_default()).unwrap_or_default();
        let records = json["Modules"].as_array().into_iter().flatten();
        Self(records.filter_map(|record| Some((record["Key"].as_str()?.to_owned(), record.clone()))).collect())
    }

    pub fn keys(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    /// Brings a module into the copy, wherever links have led Terraform, and returns its folder there.
    pub fn adopt(&mut self, key: &str, copy: &Copy) -> Result<Option<PathBuf>> {
        let Some(Json::String(folder)) = self.0.get_mut(key).and_then(|record| record.get_mut("Dir")) else {
            return Ok(None);
        };
        let adopted = copy.adopt(Path::new(folder)).with_context(|| format!("cannot copy the module in {folder}"))?;
        *folder = adopted.display().to_string();
        Ok(Some(adopted))
    }

    /// Saves the records that are wanted. Terraform installs a module anew if it misses its record.
    pub fn save(mut self, copy: &Copy, is_wanted: impl Fn(&str, &Json) -> bool) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        self.0.retain(|key, record| is_wanted(key, record));
        copy.write(FILE, json!({"Modules": Vec::from_iter(self.0.into_values())}).to_string())
    }
}
