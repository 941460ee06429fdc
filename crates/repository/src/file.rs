//! `mocklord.toml`. It comes with the code under test, so nothing in it can run a program or allow anything.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, anyhow, ensure};
use mocklord_engine::text;
use mocklord_verify::{KnownFault, Requirement};
use serde::Deserialize;
use serde_json::{Map, Value as Json};

pub const NAME: &str = "mocklord.toml";

/// Declares the settings, so that each of them is merged as its type says.
macro_rules! settings {
    ($(pub $key:ident: $type:ty,)*) => {
        /// The top of a file, or one of its `[[stack]]` tables.
        #[derive(Debug, Clone, Default, Deserialize)]
        #[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
        pub struct SettingsFile {
            pub stack: Vec<SettingsFile>,
            pub name: Option<String>,
            pub path: Option<PathBuf>,
            pub builds_on: Vec<String>,
            $(pub $key: $type,)*
        }

        impl SettingsFile {
            /// These settings win over those of `base`.
            pub fn over(self, base: Self) -> Self {
                Self { $($key: self.$key.over(base.$key),)* ..self }
            }
        }
    };
}

settings! {
    pub account: Option<String>,
    pub r#as: Vec<PathOrName>,
    pub beside: Vec<PathBuf>,
    pub binary: Option<Binary>,
    pub boundary: Option<PathOrName>,
    pub catalog: Vec<PathBuf>,
    pub exists: Vec<String>,
    pub expect: Option<PathBuf>,
    pub from: Option<PathOrName>,
    pub guess: Option<bool>,
    pub guessed: Vec<String>,
    pub known_fault: Vec<KnownFault>,
    pub lenient: Option<bool>,
    pub must_connect: Vec<Requirement>,
    pub must_not_connect: Vec<Requirement>,
    pub order_seed: Option<u64>,
    pub orders: Option<u64>,
    pub rough: Option<u64>,
    pub patience: Option<u64>,
    pub policy: Vec<PathBuf>,
    pub quota: BTreeMap<String, usize>,
    pub real_waits: Option<bool>,
    pub region: Option<String>,
    pub remote_state: BTreeMap<String, Map<String, Json>>,
    pub replay: Option<PathBuf>,
    pub scp: Vec<PathBuf>,
    pub seed: Option<u64>,
    pub skip_rule: Vec<String>,
    pub timeout: Option<u64>,
    pub unjudged: Vec<String>,
    pub var_file: Vec<PathBuf>,
    pub variables: BTreeMap<String, Json>,
    pub workspace: Option<String>,
}

/// A single value replaces that of `base`, and lists and tables are joined.
trait Merge {
    fn over(self, base: Self) -> Self;
}

impl<T> Merge for Option<T> {
    fn over(self, base: Self) -> Self {
        self.or(base)
    }
}

impl<T> Merge for Vec<T> {
    fn over(self, base: Self) -> Self {
        base.into_iter().chain(self).collect()
    }
}

impl<T> Merge for BTreeMap<String, T> {
    fn over(self, base: Self) -> Self {
        base.into_iter().chain(self).collect()
    }
}

/// A file or a folder, or else the name of something such as a Git reference or a role.
#[derive(Debug, Clone, Deserialize)]
#[serde(from = "PathBuf")]
pub struct PathOrName {
    pub written: PathBuf,
    pub path: PathBuf,
}

impl From<PathBuf> for PathOrName {
    fn from(written: PathBuf) -> Self {
        Self { path: written.clone(), written }
    }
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
    /// The one in this folder, or else an empty one. Its own paths then start with that folder.
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(NAME);
        let text = read_text(folder)?;
        let file: Self = toml_edit::de::from_str(&text).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            anyhow!("{}:{}: {}", path.display(), before.matches('\n').count() + 1, explain(error.message()))
        })?;
        file.check().with_context(|| path.display().to_string())?;
        Ok(file.within(folder))
    }

    fn check(&self) -> Result<()> {
        let is_stack = self.name.is_some() || self.path.is_some() || !self.builds_on.is_empty();
        ensure!(!is_stack, "`name`, `path` and `builds-on` belong in a [[stack]]");
        ensure!(self.stack.iter().all(|stack| stack.stack.is_empty()), "a [[stack]] cannot hold another");
        for known in self.stack.iter().chain([self]).flat_map(|settings| &settings.known_fault) {
            let is_filled = [&known.error, &known.reason].iter().all(|text| !text.trim().is_empty());
            ensure!(is_filled, "the known fault of {} needs an `error` and a `reason`", known.address);
        }
        Ok(())
    }

    /// With its paths taken to be from this folder.
    pub fn within(mut self, folder: &Path) -> Self {
        let named = self.from.iter_mut().chain(&mut self.boundary).chain(&mut self.r#as).map(|it| &mut it.path);
        let lists = [&mut self.beside, &mut self.catalog, &mut self.policy, &mut self.scp, &mut self.var_file];
        for path in named.chain(&mut self.expect).chain(&mut self.replay).chain(lists.into_iter().flatten()) {
            *path = folder.join(&path);
        }
        self
    }

    /// The files that it has a stack read.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        let named = self.from.iter().chain(&self.boundary).chain(&self.r#as).map(|it| &it.path);
        let lists = [&self.beside, &self.catalog, &self.policy, &self.scp, &self.var_file];
        named.chain(&self.expect).chain(&self.replay).chain(lists.into_iter().flatten())
    }

    /// With what an older version has given to Terraform. How Mocklord judges stays as it is now.
    #[must_use]
    pub fn with_inputs_of(&self, old: &Self) -> Self {
        let Self { region, remote_state, var_file, variables, workspace, .. } = old.clone();
        Self { region, remote_state, var_file, variables, workspace, ..self.clone() }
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
