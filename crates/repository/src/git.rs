//! What Git is asked. Nothing here changes a repository.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use mocklord_terraform::environment::is_about_a_repository;

/// The mode of a tree's entry that is a submodule.
const SUBMODULE: &str = "160000";

/// A repository, by the top of its working tree.
#[derive(Clone, Copy)]
pub struct Git<'a>(pub &'a Path);

pub struct Entry {
    pub path: PathBuf,
    /// The commit, if it is a submodule.
    pub submodule: Option<String>,
}

impl Git<'_> {
    pub fn commit(self, reference: &str) -> Result<String> {
        self.line(&["rev-parse", "--verify", "--end-of-options", &format!("{reference}^{{commit}}")])
    }

    /// The commit at which the working tree branched off a reference. None before the first commit.
    pub fn branch_point(self, reference: &str) -> Result<Option<String>> {
        if reference == "HEAD" && self.commit(reference).is_err() {
            return Ok(None);
        }
        self.line(&["merge-base", "--end-of-options", reference, "HEAD"]).map(Some)
    }

    /// The files of the working tree that differ from a commit, new ones included.
    pub fn changed_since(self, commit: Option<&str>) -> Result<Vec<PathBuf>> {
        let tracked = match commit {
            Some(commit) => self.run(self.command(&["diff", "--name-only", "--no-renames", "-z", commit, "--"]))?,
            None => self.run(self.command(&["ls-files", "-z"]))?,
        };
        let untracked = self.run(self.command(&["ls-files", "--others", "--exclude-standard", "-z"]))?;
        Ok((tracked + &untracked).split_terminator('\0').map(|name| self.0.join(name)).collect())
    }

    /// All files of a commit.
    pub fn entries(self, commit: &str) -> Result<Vec<Entry>> {
        let entry = |line: &str| {
            let (about, name) = line.split_once('\t')?;
            let submodule = about.rsplit(' ').next().filter(|_| about.starts_with(SUBMODULE));
            Some(Entry { path: self.0.join(name), submodule: submodule.map(str::to_owned) })
        };
        Ok(self.run(self.command(&["ls-tree", "-r", "-z", commit]))?.split_terminator('\0').filter_map(entry).collect())
    }

    /// Writes files as a commit has them into another folder, through the filters that a checkout would use.
    pub fn check_out<'a>(self, commit: &str, files: impl Iterator<Item = &'a Path>, into: &Path) -> Result<()> {
        let folder = tempfile::tempdir()?;
        let with_own_index = |arguments: &[&str]| {
            let mut command = self.command(&[&["-c", "core.splitIndex=false"], arguments].concat());
            command.env("GIT_INDEX_FILE", folder.path().join("index"));
            command
        };
        self.run(with_own_index(&["read-tree", commit]))?;
        let mut names = tempfile::tempfile()?;
        for file in files {
            names.write_all(&[file.strip_prefix(self.0)?.as_os_str().as_encoded_bytes(), b"\0"].concat())?;
        }
        names.rewind()?;
        let mut command = with_own_index(&["checkout-index", "--force", "-z", "--stdin"]);
        command.arg("--prefix").arg(into.join("")).stdin(names);
        self.run(command).map(drop)
    }

    fn line(self, arguments: &[&str]) -> Result<String> {
        Ok(self.run(self.command(arguments))?.trim().to_owned())
    }

    fn command(self, arguments: &[&str]) -> Command {
        let variables = std::env::vars_os().filter(|(name, _)| !is_about_a_repository(&name.to_string_lossy()));
        let mut command = Command::new("git");
        command.args(arguments).current_dir(self.0).env_clear().envs(variables);
        command
    }

    fn run(self, mut command: Command) -> Result<String> {
        let output = command.output().context("a Git reference needs git")?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        let complaint = complaint.lines().next().unwrap_or("there is no common commit; a shallow clone may lack it");
        ensure!(output.status.success(), "git cannot tell what has changed: {complaint}");
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
