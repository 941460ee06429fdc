//! The variables that a child process gets.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use tokio::process::Command;

#[derive(Debug, Clone, Default)]
pub struct Environment(BTreeMap<OsString, OsString>);

impl<N: Into<OsString>, V: Into<OsString>> FromIterator<(N, V)> for Environment {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(variables: I) -> Self {
        Self::default().with(variables)
    }
}

impl Environment {
    pub fn of_this_process() -> Self {
        std::env::vars_os().collect()
    }

    /// A variable's value, unless it is unset or empty.
    pub fn get(&self, name: &str) -> Option<&OsStr> {
        self.0.get(OsStr::new(name)).map(OsString::as_os_str).filter(|value| !value.is_empty())
    }

    /// Whether it is set, if only to nothing.
    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(OsStr::new(name))
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.to_str()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().filter_map(|name| name.to_str())
    }

    #[must_use]
    pub fn with<N: Into<OsString>, V: Into<OsString>>(mut self, variables: impl IntoIterator<Item = (N, V)>) -> Self {
        self.0.extend(variables.into_iter().map(|(name, value)| (name.into(), value.into())));
        self
    }

    #[must_use]
    pub fn without(mut self, is_dropped: impl Fn(&str) -> bool) -> Self {
        self.0.retain(|name, _| !is_dropped(&name.to_string_lossy()));
        self
    }

    /// The variables that differ from those in `before`, with no value for one that is gone.
    pub fn changes_since<'a>(&'a self, before: &'a Self) -> impl Iterator<Item = (&'a OsStr, Option<&'a OsStr>)> {
        let gone = before.0.keys().filter(|name| !self.0.contains_key(*name)).map(|name| (&**name, None));
        let set = self.0.iter().filter(|(name, value)| before.0.get(*name) != Some(value));
        gone.chain(set.map(|(name, value)| (&**name, Some(&**value))))
    }

    /// The folders of the `PATH`.
    pub fn search_path(&self) -> impl Iterator<Item = PathBuf> {
        self.get("PATH").into_iter().flat_map(std::env::split_paths)
    }

    /// For a call of Terraform that is Mocklord's own. The wrappers of GitHub's setup actions would make what it prints an
    /// output of the job's step.
    #[must_use]
    pub fn without_step_outputs(self) -> Self {
        let nowhere = self.has("GITHUB_OUTPUT").then_some(if cfg!(windows) { "NUL" } else { "/dev/null" });
        self.with(nowhere.map(|file| ("GITHUB_OUTPUT", file)))
    }

    /// A command that has these variables and no others.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.0);
        command
    }
}

/// Whether a variable could lead an AWS client to a real account, or change how the AWS provider waits.
pub fn is_about_aws(name: &str) -> bool {
    name.starts_with("AWS_") || name.starts_with("TF_AWS_") || is_sleep_switch(name)
}

/// Whether a variable is part of the AWS provider's switch that turns its sleeps off.
pub fn is_sleep_switch(name: &str) -> bool {
    ["VCR_MODE", "VCR_PATH"].contains(&name)
}

/// Whether a variable ties Git to one repository. Git sets these for a hook, and a `git clone` that inherits them writes
/// to that repository. Those that carry settings, such as credentials for a private module, are not among them.
pub fn is_about_a_repository(name: &str) -> bool {
    const LOCAL: &[&str] = &[
        "ALTERNATE_OBJECT_DIRECTORIES",
        "COMMON_DIR",
        "CONFIG",
        "DIR",
        "GRAFT_FILE",
        "IMPLICIT_WORK_TREE",
        "INDEX_FILE",
        "INTERNAL_SUPER_PREFIX",
        "NAMESPACE",
        "NO_REPLACE_OBJECTS",
        "OBJECT_DIRECTORY",
        "PREFIX",
        "QUARANTINE_PATH",
        "REPLACE_REF_BASE",
        "SHALLOW_FILE",
        "WORK_TREE",
    ];
    name.strip_prefix("GIT_").is_some_and(|rest| LOCAL.contains(&rest))
}
