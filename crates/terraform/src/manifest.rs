//! Terraform's list of the modules that it has installed.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

/// Within Terraform's data folder.
pub const FILE: &str = "modules/modules.json";

/// Each module's record, by its key: the names of the calls that lead to it, with dots between them.
#[derive(Default, Clone, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct Manifest(pub BTreeMap<String, Record>);

#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    #[serde(rename = "Key")]
    key: String,
    /// From the root module's folder.
    #[serde(rename = "Dir")]
    pub folder: PathBuf,
    #[serde(flatten)]
    rest: Map<String, Json>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    #[serde(rename = "Modules")]
    modules: Vec<Record>,
}

impl Manifest {
    /// One that is absent or damaged is empty. Terraform then installs the modules anew, or refuses to go on.
    pub fn read(data_folder: &Path) -> Self {
        serde_json::from_slice(&fs::read(data_folder.join(FILE)).unwrap_or_default()).unwrap_or_default()
    }
}

impl Record {
    /// Whether a test calls it, and not the stack.
    pub fn is_of_a_test(&self) -> bool {
        self.key.starts_with("test.")
    }
}

impl From<Stored> for Manifest {
    fn from(stored: Stored) -> Self {
        Self(stored.modules.into_iter().map(|record| (record.key.clone(), record)).collect())
    }
}

impl From<Manifest> for Stored {
    fn from(manifest: Manifest) -> Self {
        Self { modules: manifest.0.into_values().collect() }
    }
}
