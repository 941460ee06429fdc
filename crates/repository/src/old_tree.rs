//! An older version of a repository's files.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use mocklord_terraform::work_folder::{WorkFolder, link, mirrored};

use crate::git::Git;

/// The endings of the files that can lead to others by a relative path.
const CONFIGURATION: &[&str] = &[".hcl", ".tf", ".tf.json", ".tofu", ".tofu.json", crate::file::NAME];

pub struct OldTree {
    /// The folder that it is an older version of.
    new: PathBuf,
    old: PathBuf,
    /// The files that differ, if that is known.
    pub changed: Option<Vec<PathBuf>>,
    _work: Option<WorkFolder>,
}

impl OldTree {
    pub fn in_folder(new: &Path, old: &Path) -> Result<Self> {
        let old = fs::canonicalize(old).with_context(|| format!("cannot open {}", old.display()))?;
        Ok(Self { new: new.to_owned(), old, changed: None, _work: None })
    }

    /// The working tree, with each file that differs as a commit has it. All else is linked to, so a large repository costs
    /// little, and what Git ignores is there: a file of secret values, or an archive that was built.
    pub fn of_commit(root: &Path, commit: &str) -> Result<Self> {
        let work = WorkFolder::create().context("there is no folder for temporary files")?;
        let changed = lay_out(Git(root), commit, work.path()).context("cannot check out the old version")?;
        Ok(Self { new: root.to_owned(), old: mirrored(work.path(), root), changed: Some(changed), _work: Some(work) })
    }

    /// Where the older version has what is at this place now, if it has that.
    pub fn find(&self, path: &Path) -> Option<PathBuf> {
        let path = crate::sources::resolve(&std::env::current_dir().ok()?, path);
        Some(self.old.join(path.strip_prefix(&self.new).ok()?)).filter(|old| old.exists())
    }
}

/// Returns the files that differ.
fn lay_out(git: Git, commit: &str, work: &Path) -> Result<Vec<PathBuf>> {
    let changed = git.changed_since(Some(commit))?;
    let is_changed = BTreeSet::from_iter(changed.iter().map(PathBuf::as_path));
    let entries = git.entries(commit)?;
    // Through a link to its folder, a module's `../other` would be the new version of that.
    let is_configuration = |path: &&Path| CONFIGURATION.iter().any(|end| path.to_string_lossy().ends_with(end));
    let files = entries.iter().map(|entry| &*entry.path).filter(is_configuration).chain(is_changed.iter().copied());
    let folders = BTreeSet::from_iter(files.flat_map(|file| file.ancestors().skip(1)).chain(git.0.ancestors()));
    for folder in folders.iter().filter(|folder| !mirrored(work, folder).exists()).collect::<Vec<_>>() {
        fs::create_dir_all(mirrored(work, folder))?;
        let present = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        for path in present.filter(|path| !folders.contains(&**path) && !is_changed.contains(&**path) && path != work) {
            link(&path, &mirrored(work, &path))?;
        }
    }
    let (submodules, files): (Vec<_>, Vec<_>) =
        entries.iter().filter(|entry| is_changed.contains(&*entry.path)).partition(|entry| entry.submodule.is_some());
    git.check_out(commit, files.iter().map(|entry| &*entry.path), &mirrored(work, git.0))?;
    for entry in submodules.into_iter().filter(|entry| entry.path.join(".git").exists()) {
        lay_out(Git(&entry.path), entry.submodule.as_deref().unwrap_or_default(), work)?;
    }
    Ok(changed)
}
