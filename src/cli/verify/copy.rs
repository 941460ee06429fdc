//! A temporary copy of a stack, at the same depth as the original and among the same neighbours.
//!
//! The stack and the local modules that it uses are real copies. Everything else around them is a symbolic link, so a
//! relative path resolves as it does at home, and a large repository costs nothing.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::cli::terraform::source::{self, Verdict};

/// Folders that are large, and that no stack writes to.
const LINKED: &[&str] = &[".git", ".venv", "node_modules", "target"];

pub struct Copy {
    root: TempDir,
    /// The stack's own folder, which is never written to.
    pub original: PathBuf,
    pub folder: PathBuf,
}

impl Copy {
    pub fn of(stack: &Path) -> Result<Self> {
        let original = fs::canonicalize(stack).with_context(|| format!("cannot open {}", stack.display()))?;
        let files = source::files_in(&original).with_context(|| format!("cannot list {}", stack.display()))?;
        ensure!(!files.is_empty(), "{} has no .tf files", stack.display());
        let base = fs::canonicalize(std::env::temp_dir()).context("there is no folder for temporary files")?;
        let root = tempfile::Builder::new().prefix("mocklord-").tempdir_in(base)?;
        let mut copy = Self { root, original, folder: PathBuf::new() };
        copy.folder = copy.mirrored(&copy.original);
        copy.fill().with_context(|| format!("cannot copy {}", stack.display()))?;
        Ok(copy)
    }

    /// Gives a file of the copy other text. It fails for one that is only linked to.
    pub fn write(&self, file: &Path, text: &str) -> Result<()> {
        let folder = fs::canonicalize(file.parent().unwrap_or(file))?;
        ensure!(
            folder.starts_with(self.root.path()),
            "{} would have to be changed, and lies outside the copy",
            file.display()
        );
        // The file itself may be a link, or read-only.
        fs::remove_file(file)
            .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })?;
        Ok(fs::write(file, text)?)
    }

    fn mirrored(&self, original: &Path) -> PathBuf {
        self.root
            .path()
            .join(original.components().filter(|part| matches!(part, Component::Normal(_))).collect::<PathBuf>())
    }

    fn fill(&self) -> io::Result<()> {
        self.open_up(&self.original)?;
        self.copy_entries(&self.original, true)?;
        let installed = self.original.join(".terraform/modules");
        if installed.is_dir() {
            fs::create_dir_all(self.mirrored(&installed))?;
            self.copy_entries(&installed, true)?;
        }
        let (mut seen, mut modules) = (BTreeSet::from([self.original.clone()]), local_modules(&self.original));
        while let Some(module) = modules.pop() {
            if seen.insert(module.clone()) {
                self.open_up(&module)?;
                self.copy_entries(&module, false)?;
                modules.extend(local_modules(&module));
            }
        }
        Ok(())
    }

    /// Makes a folder and those above it real ones, with links to what they hold.
    fn open_up(&self, original: &Path) -> io::Result<()> {
        for folder in original.ancestors().collect::<Vec<_>>().into_iter().rev() {
            let mirrored = self.mirrored(folder);
            if mirrored.is_symlink() {
                fs::remove_file(&mirrored)?;
            } else if fs::read_dir(&mirrored).is_ok_and(|mut entries| entries.next().is_some()) {
                continue;
            }
            fs::create_dir_all(&mirrored)?;
            // A folder above the stack may well be one that can be entered and not listed.
            for entry in self.entries(folder).unwrap_or_default() {
                link(&entry, &self.mirrored(&entry))?;
            }
        }
        Ok(())
    }

    /// Puts copies in place of links: of a folder's files, and if `is_deep`, of its folders too.
    fn copy_entries(&self, folder: &Path, is_deep: bool) -> io::Result<()> {
        for entry in self.entries(folder)? {
            let (mirrored, kind) = (self.mirrored(&entry), entry.symlink_metadata()?.file_type());
            let is_copied =
                kind.is_file() || (kind.is_dir() && is_deep && !LINKED.iter().any(|name| entry.ends_with(name)));
            if mirrored.is_symlink() {
                fs::remove_file(&mirrored)?;
            } else if mirrored.exists() {
                continue;
            }
            if !is_copied {
                link(&entry, &mirrored)?;
            } else if kind.is_dir() {
                fs::create_dir(&mirrored)?;
                self.copy_entries(&entry, true)?;
            } else {
                fs::copy(&entry, &mirrored)?;
            }
        }
        Ok(())
    }

    /// What a folder holds, without Terraform's working data and without this copy.
    fn entries(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let mut entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        let is_state = |entry: &Path| entry.file_name().is_some_and(|name| name.to_string_lossy().contains(".tfstate"));
        entries.retain(|entry| {
            !(entry.ends_with(".terraform")
                || entry == self.root.path()
                || (folder == self.original && is_state(entry)))
        });
        Ok(entries)
    }
}

/// The folders that a module's relative `source`s name. Terraform reports those that are missing or unreadable.
fn local_modules(folder: &Path) -> Vec<PathBuf> {
    let mut modules = Vec::new();
    for file in source::files_in(folder).unwrap_or_default() {
        let _ = source::visit(&file, &mut |place| {
            if let (["module", _, "source"], Some(path)) = (place.path, place.text.filter(|text| text.starts_with('.')))
            {
                modules.extend(fs::canonicalize(folder.join(path)).ok().filter(|module| module.is_dir()));
            }
            Verdict::Keep
        });
    }
    modules
}

/// A link that is one at home keeps its target, so that a relative one stays within the copy.
fn link(original: &Path, at: &Path) -> io::Result<()> {
    let target = fs::read_link(original).unwrap_or_else(|_| original.to_owned());
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, at);
    #[cfg(windows)]
    return if original.is_dir() {
        std::os::windows::fs::symlink_dir(target, at)
    } else {
        std::os::windows::fs::symlink_file(target, at)
    };
}
