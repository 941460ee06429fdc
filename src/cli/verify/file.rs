//! `mocklord.toml`. It comes with the code under test, so nothing in it can run a program or allow anything.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, anyhow};
use mocklord_engine::text;
use serde::Deserialize;
use serde_json::{Map, Value as Json};

pub const NAME: &str = "mocklord.toml";

/// Paths in it are from its folder.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct SettingsFile {
    pub account: Option<String>,
    pub binary: Option<Binary>,
    pub catalog: Vec<PathBuf>,
    pub exists: Vec<String>,
    pub expect: Option<PathBuf>,
    pub from: Option<PathBuf>,
    pub guess: bool,
    pub guessed: Vec<String>,
    pub lenient: bool,
    pub order_seed: Option<u64>,
    pub orders: Option<u64>,
    pub patience: Option<u64>,
    pub quota: BTreeMap<String, usize>,
    pub real_waits: bool,
    pub region: Option<String>,
    pub remote_state: BTreeMap<String, Map<String, Json>>,
    pub replay: Option<PathBuf>,
    pub seed: Option<u64>,
    pub skip_rule: Vec<String>,
    pub timeout: Option<u64>,
    pub unjudged: Vec<String>,
    pub var_file: Vec<PathBuf>,
    pub variables: Map<String, Json>,
    pub workspace: Option<String>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Binary {
    Terraform,
    Tofu,
}

impl Binary {
    pub fn name(self) -> &'static str {
        match self {
            Self::Terraform => "terraform",
            Self::Tofu => "tofu",
        }
    }
}

impl SettingsFile {
    /// The one in this folder, or else an empty one.
    pub fn read(folder: &Path) -> Result<Self> {
        let text = read_text(folder)?;
        toml_edit::de::from_str(&text).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            anyhow!(
                "{}:{}: {}",
                folder.join(NAME).display(),
                before.matches('\n').count() + 1,
                explain(error.message())
            )
        })
    }
}

pub fn read_text(folder: &Path) -> Result<String> {
    let path = folder.join(NAME);
    match fs::read(&path) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            Ok(String::new())
        }
        bytes => {
            let bytes = bytes.with_context(|| format!("cannot read {}", path.display()))?;
            Ok(text::decode(&bytes)
                .map_err(|error| anyhow!("{}:{}: {error}", path.display(), error.line))?
                .into_owned())
        }
    }
}

/// For an unknown key, serde lists all the right ones. The nearest says more.
fn explain(message: &str) -> String {
    let Some(rest) = message.strip_prefix("unknown field `") else { return message.trim().to_owned() };
    let (key, known) = rest.rsplit_once("`, expected one of").unwrap_or((rest, ""));
    if key.starts_with("allow") {
        return format!(
            "`{key}` can only be given on the command line, since this file comes with the code under test"
        );
    }
    let nearest = known.split('`').skip(1).step_by(2).min_by_key(|known| strsim::damerau_levenshtein(key, known));
    format!("there is no key `{key}`; the nearest is `{}`", nearest.unwrap_or_default())
}
