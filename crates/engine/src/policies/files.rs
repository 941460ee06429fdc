//! Reads policies from files and folders.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use mocklord_policy::{Policies, Source};
use walkdir::WalkDir;

use crate::text::{self, OneLine};

/// In bytes.
const LARGEST_FILE: u64 = 1 << 20;

/// The policies in these files, and in the `.rego` files in and below these folders. No path gives none.
pub fn load(paths: &[PathBuf]) -> Result<Option<Arc<Policies>>> {
    if paths.is_empty() {
        return Ok(None);
    }
    let policies =
        compile(paths).map_err(|error| anyhow!("cannot use the policy: {}", OneLine(format!("{error:#}"))))?;
    Ok(Some(Arc::new(policies)))
}

fn compile(paths: &[PathBuf]) -> Result<Policies> {
    let mut files = BTreeMap::new();
    for path in paths {
        for file in files_in(path)? {
            files.insert(fs::canonicalize(&file)?, file);
        }
    }
    let sources: Vec<Source> = files.values().map(|file| read(file)).collect::<Result<_>>()?;
    Ok(Policies::compile(&sources)?)
}

/// Tests and hidden files in a folder are left out.
fn files_in(path: &Path) -> Result<Vec<PathBuf>> {
    let is_hidden = |entry: &walkdir::DirEntry| entry.depth() > 0 && entry.file_name().as_encoded_bytes()[0] == b'.';
    let mut files = Vec::new();
    for entry in WalkDir::new(path).follow_links(true).into_iter().filter_entry(|entry| !is_hidden(entry)) {
        let entry = entry.map_err(|error| anyhow!("{error}"))?;
        let name = entry.file_name().to_string_lossy();
        let is_policy = entry.depth() == 0 || (name.ends_with(".rego") && !name.ends_with("_test.rego"));
        if entry.file_type().is_file() && is_policy {
            files.push(entry.into_path());
        }
    }
    ensure!(!files.is_empty(), "{} holds no .rego file", path.display());
    Ok(files)
}

fn read(file: &Path) -> Result<Source> {
    let name = file.display().to_string();
    ensure!(fs::metadata(file)?.len() <= LARGEST_FILE, "{name} is over the limit of {LARGEST_FILE} bytes");
    let bytes = fs::read(file).with_context(|| format!("cannot read {name}"))?;
    let text = text::decode(&bytes).map_err(|error| anyhow!("{name}:{}: {error}", error.line))?.into_owned();
    Ok(Source { name, text })
}
