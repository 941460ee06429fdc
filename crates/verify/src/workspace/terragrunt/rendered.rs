//! What `terragrunt render --json` prints.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value as Json};

#[derive(Deserialize)]
pub struct Rendered {
    #[serde(default, deserialize_with = "or_empty")]
    pub inputs: Map<String, Json>,
    #[serde(default, deserialize_with = "or_empty")]
    pub locals: Map<String, Json>,
    #[serde(default, deserialize_with = "or_empty")]
    pub generate: BTreeMap<String, Generate>,
    #[serde(default, deserialize_with = "or_empty")]
    pub terraform: TerraformBlock,
    pub terraform_binary: String,
}

#[derive(Deserialize)]
pub struct Generate {
    pub path: PathBuf,
    pub contents: String,
    pub if_exists: IfExists,
    pub disable: bool,
    pub if_disabled: IfDisabled,
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum IfExists {
    Skip,
    #[serde(other)]
    Overwrite,
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum IfDisabled {
    Remove,
    /// It goes only if Terragrunt wrote it, and otherwise Terragrunt stops.
    RemoveTerragrunt,
    #[serde(other)]
    Skip,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct TerraformBlock {
    pub source: Option<String>,
    #[serde(deserialize_with = "or_empty")]
    pub include_in_copy: Vec<String>,
    #[serde(deserialize_with = "or_empty")]
    pub exclude_from_copy: Vec<String>,
    #[serde(deserialize_with = "or_empty")]
    pub extra_arguments: BTreeMap<String, ExtraArguments>,
    #[serde(deserialize_with = "or_empty")]
    pub before_hook: Map<String, Json>,
    #[serde(deserialize_with = "or_empty")]
    pub after_hook: Map<String, Json>,
    #[serde(deserialize_with = "or_empty")]
    pub error_hook: Map<String, Json>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ExtraArguments {
    pub name: String,
    #[serde(deserialize_with = "or_empty")]
    pub commands: Vec<String>,
    #[serde(deserialize_with = "or_empty")]
    pub arguments: Vec<String>,
    #[serde(deserialize_with = "or_empty")]
    pub env_vars: BTreeMap<String, String>,
    #[serde(deserialize_with = "or_empty")]
    pub required_var_files: Vec<PathBuf>,
    #[serde(deserialize_with = "or_empty")]
    pub optional_var_files: Vec<PathBuf>,
}

/// Terragrunt prints null for what is not set.
fn or_empty<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(deserializer: D) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}
