//! One call of Terraform or OpenTofu, as it will understand its arguments and its environment.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::environment::Environment;
use crate::program;

pub fn is_terraform(program: impl AsRef<Path>) -> bool {
    program.as_ref().file_stem().is_some_and(|stem| program::NAMES.iter().any(|name| stem == *name))
}

pub struct Invocation {
    /// Where it works, after `-chdir`.
    pub folder: PathBuf,
    /// Such as `apply` or `state rm`, or empty if it has none.
    pub subcommand: String,
    /// What follows the subcommand, with what `TF_CLI_ARGS` and its kin add.
    words: Vec<String>,
    pub environment: Environment,
}

impl Invocation {
    pub fn new(folder: &Path, arguments: &[String], environment: Environment) -> Result<Self> {
        let (options, rest) = arguments.split_at(arguments.iter().take_while(|word| word.starts_with('-')).count());
        let has_two_words = matches!(rest, [group, action, ..] if ["env", "state", "workspace"].contains(&&**group) && !action.starts_with('-'));
        let (subcommand, own) = rest.split_at(rest.len().min(1 + usize::from(has_two_words)));
        let mut words = Vec::new();
        for name in [format!("TF_CLI_ARGS_{}", subcommand.join("_").replace('-', "_")), "TF_CLI_ARGS".into()] {
            let text = environment.get(&name).unwrap_or_default().to_string_lossy();
            words.extend(shlex::split(&text).with_context(|| format!("{name} cannot be read"))?);
        }
        words.extend_from_slice(own);
        let folder = folder.join(values(options, "chdir").last().unwrap_or(&"."));
        Ok(Self { folder, subcommand: subcommand.join(" "), words, environment })
    }

    /// Every value of `-name=value` or `-name value`. The last one counts.
    pub fn values(&self, name: &str) -> Vec<&str> {
        values(&self.words, name)
    }

    pub fn has_flag(&self, name: &str) -> bool {
        self.words.iter().any(|word| word.starts_with('-') && word.trim_start_matches('-') == name)
    }

    pub fn asks_for_help(&self) -> bool {
        self.has_flag("help") || self.has_flag("h")
    }

    /// Whether providers get their settings, and are asked to read or change something.
    pub fn configures_providers(&self) -> bool {
        const PLANNING: &[&str] = &["apply", "destroy", "import", "plan", "query", "refresh", "test"];
        let is_planning_console = self.subcommand == "console" && self.has_flag("plan");
        is_planning_console || PLANNING.contains(&&*self.subcommand)
    }

    /// The file of `plan -out`.
    pub fn saved_plan(&self) -> Option<PathBuf> {
        self.values("out").last().filter(|_| self.subcommand == "plan").map(|file| self.folder.join(file))
    }

    /// The last word, if it is neither a flag nor the value of one.
    pub fn operand(&self) -> Option<&str> {
        const WITH_VALUES: &[&str] = &["backup", "replace", "state", "state-out", "target", "var", "var-file"];
        let (last, before) = self.words.split_last()?;
        let is_value = before.last().is_some_and(|flag| WITH_VALUES.contains(&flag.trim_start_matches('-')));
        (!last.starts_with('-') && !is_value).then_some(last)
    }

    pub fn data_folder(&self) -> PathBuf {
        self.folder.join(self.environment.get("TF_DATA_DIR").unwrap_or(".terraform".as_ref()))
    }

    /// The selected workspace, unless it is the default one.
    pub fn workspace(&self) -> Option<String> {
        let selected = || fs::read_to_string(self.data_folder().join("environment")).ok();
        let name = self.environment.text("TF_WORKSPACE").map(str::to_owned).or_else(selected)?;
        Some(name.trim().to_owned()).filter(|name| !name.is_empty() && name != "default")
    }
}

fn values<'a>(words: &'a [String], name: &str) -> Vec<&'a str> {
    let value = |(index, word): (usize, &'a String)| {
        let rest = word.strip_prefix('-')?.trim_start_matches('-').strip_prefix(name)?;
        if rest.is_empty() { words.get(index + 1).map(String::as_str) } else { rest.strip_prefix('=') }
    };
    words.iter().enumerate().filter_map(value).collect()
}
