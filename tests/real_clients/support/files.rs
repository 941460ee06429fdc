//! Finds the repository's files.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

/// The root of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The last component of a path.
pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// What a folder holds, in order of name.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing = fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?;
    let mut paths = listing.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// The folders directly under `folder`, relative to the root, that have a `main.tf`.
pub fn stacks_in(folder: &str) -> Result<Vec<PathBuf>> {
    let mut stacks = entries(&root().join(folder))?;
    stacks.retain(|path| path.join("main.tf").is_file());
    ensure!(!stacks.is_empty(), "{folder} has no stacks");
    Ok(stacks)
}

/// Copies a stack, without what an earlier Terraform run left in it.
pub fn copy_stack(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for path in entries(from)? {
        let name = name_of(&path);
        if name.starts_with(".terraform") || name.contains(".tfstate") {
            continue;
        }
        if path.is_dir() {
            copy_stack(&path, &to.join(name))?;
        } else {
            fs::copy(&path, to.join(name))?;
        }
    }
    Ok(())
}
