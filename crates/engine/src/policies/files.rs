//! Reads policies and their data from files and folders.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use mocklord_policy::{DataFile, Format, Policies, Source};
use walkdir::{DirEntry, WalkDir};

use crate::text::{self, OneLine};

/// In bytes.
const LARGEST_POLICY: u64 = 1 << 20;
const LARGEST_DATA_FILE: u64 = 64 << 20;

struct Found {
    path: PathBuf,
    /// None for a policy.
    format: Option<Format>,
    /// Those between the folder that was named and the file.
    folders: Vec<String>,
}

/// The policies and data in these files, and in and below these folders. No path gives none.
pub fn load(paths: &[PathBuf]) -> Result<Option<Arc<Policies>>> {
    if paths.is_empty() {
        return Ok(None);
    }
    let policies =
        compile(paths).map_err(|error| anyhow!("cannot use the policy: {}", OneLine(format!("{error:#}"))))?;
    Ok(Some(Arc::new(policies)))
}

fn compile(paths: &[PathBuf]) -> Result<Policies> {
    let (mut sources, mut data) = (BTreeMap::new(), BTreeMap::new());
    for path in paths {
        for Found { path, format, folders } in files_in(path)? {
            let real = fs::canonicalize(&path)?;
            if let Some(format) = format {
                data.insert((real, folders), (path, format));
            } else {
                sources.insert(real, read(&path, LARGEST_POLICY)?);
            }
        }
    }
    let policies = Policies::compile(&Vec::from_iter(sources.into_values()))?;
    let wanted = data.into_iter().filter(|((_, folders), _)| policies.reads_data_in(folders));
    let read = |((_, folders), (path, format)): (_, (PathBuf, _))| {
        Ok(DataFile { folders, format, source: read(&path, LARGEST_DATA_FILE)? })
    };
    let files: Vec<DataFile> = wanted.map(read).collect::<Result<_>>()?;
    Ok(policies.with_data(&files)?)
}

/// Tests and hidden files in a folder are left out.
fn files_in(path: &Path) -> Result<Vec<Found>> {
    let is_hidden = |entry: &DirEntry| entry.depth() > 0 && entry.file_name().as_encoded_bytes()[0] == b'.';
    let mut files = Vec::new();
    for entry in WalkDir::new(path).follow_links(true).into_iter().filter_entry(|entry| !is_hidden(entry)) {
        let entry = entry.map_err(|error| anyhow!("{error}"))?;
        let name = entry.file_name().to_string_lossy();
        let is_policy = entry.depth() == 0 || (name.ends_with(".rego") && !name.ends_with("_test.rego"));
        let format = format_of(entry.path());
        if entry.file_type().is_file() && (is_policy || format.is_some()) {
            let folders = entry.path().strip_prefix(path)?.parent().into_iter().flatten();
            let folders = folders.map(|folder| folder.to_string_lossy().into()).collect();
            files.push(Found { path: entry.into_path(), format, folders });
        }
    }
    ensure!(!files.is_empty(), "{} holds no .rego file and no data file", path.display());
    Ok(files)
}

fn format_of(file: &Path) -> Option<Format> {
    match file.extension()?.to_ascii_lowercase().to_str()? {
        "json" => Some(Format::Json),
        "yaml" | "yml" => Some(Format::Yaml),
        _ => None,
    }
}

fn read(file: &Path, largest: u64) -> Result<Source> {
    let name = file.display().to_string();
    ensure!(fs::metadata(file)?.len() <= largest, "{name} is over the limit of {largest} bytes");
    let bytes = fs::read(file).with_context(|| format!("cannot read {name}"))?;
    let text = text::decode(&bytes).map_err(|error| anyhow!("{name}:{}: {error}", error.line))?.into_owned();
    Ok(Source { name, text })
}

#[cfg(test)]
mod tests;
