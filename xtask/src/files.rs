//! Writes generated files, or checks that the checked-in ones are current.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// The root of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies inside the repository")
}

/// What a generator does with its output.
#[derive(clap::Args, Clone, Copy)]
pub struct Output {
    /// Write nothing, and fail if a checked-in file is stale
    #[arg(long)]
    pub check: bool,
}

impl Output {
    /// Makes sure that the file at `path`, relative to the root, holds `text`.
    pub fn put(self, path: impl AsRef<Path>, text: &str) -> Result<()> {
        let (name, path) = (path.as_ref().display(), root().join(&path));
        if fs::read_to_string(&path).is_ok_and(|present| present == text) {
            return Ok(());
        }
        ensure!(!self.check, "{name} is stale: run this command without --check");
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder)?;
        }
        fs::write(&path, text).with_context(|| format!("cannot write {name}"))
    }

    /// Makes sure that the file at `path`, relative to the root, is gone.
    pub fn remove(self, path: impl AsRef<Path>) -> Result<()> {
        let name = path.as_ref().display();
        ensure!(!self.check, "{name} is no longer generated: run this command without --check");
        fs::remove_file(root().join(&path)).with_context(|| format!("cannot remove {name}"))
    }
}
