//! What Terragrunt can tell of a unit before its dependencies are applied.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

use super::command::Terragrunt;
use crate::Settings;
use crate::workspace::copy::Copy;

/// The actions of an `exclude` block that cover an apply.
const APPLYING: &[&str] = &["all", "all_except_output", "apply"];

#[derive(Debug, Clone, Default)]
pub struct Outline {
    /// Each is a unit's folder, or its file.
    dependencies: Vec<PathBuf>,
    /// Whether its `exclude` block keeps it from being applied.
    pub is_excluded: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Found {
    path: PathBuf,
    dependencies: Vec<PathBuf>,
    exclude: Option<Exclude>,
}

#[derive(Deserialize)]
struct Exclude {
    r#if: bool,
    actions: Option<Vec<String>>,
}

impl Outline {
    pub async fn of(settings: &Settings) -> Result<Self> {
        let copy = Copy::of(fs::canonicalize(&settings.folder)?, &settings.allowances)?;
        let terragrunt = Terragrunt::new(settings, &copy).await?;
        let found: Vec<Found> = terragrunt.json(&["find", "--dependencies", "--exclude", "--json"]).await?;
        let own = found.into_iter().find(|unit| unit.path == Path::new(".")).unwrap_or_default();
        let locate = |path: &PathBuf| {
            let real = fs::canonicalize(copy.folder.join(path));
            real.map(|real| copy.at_home(&real)).with_context(|| format!("there is no unit {}", path.display()))
        };
        Ok(Self {
            dependencies: own.dependencies.iter().map(locate).collect::<Result<_>>()?,
            is_excluded: own.exclude.is_some_and(|exclude| exclude.covers_an_apply()),
        })
    }

    /// The folders of the units that it depends on.
    pub fn layers(&self) -> impl Iterator<Item = &Path> {
        self.dependencies.iter().map(|path| path.parent().filter(|_| path.is_file()).unwrap_or(path))
    }

    pub(super) fn names_file(&self, file: &Path) -> bool {
        self.dependencies.iter().any(|path| path == file)
    }
}

impl Exclude {
    fn covers_an_apply(&self) -> bool {
        self.r#if && self.actions.iter().flatten().any(|action| APPLYING.contains(&&*action.to_lowercase()))
    }
}
