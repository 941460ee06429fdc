//! Where deployments are kept between starts: a folder beside the server's recording.
//!
//! A deployment exists once `UUID.json` does, and that file is only ever replaced whole. It names the generation whose
//! `UUID.GENERATION.jsonl` is the sandbox's recording. So a process that dies leaves the old deployment or the new one.

use std::collections::BTreeSet;
use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::Builder;
use uuid::Uuid;

use super::record::Record;

/// How the name of a record starts until it is whole.
const DRAFT: &str = ".draft";

pub struct Folder(pub PathBuf);

impl Folder {
    /// It is created when it is first needed.
    pub fn beside(recording: &Path) -> io::Result<Self> {
        Ok(Self(std::path::absolute(recording)?.with_added_extension("deployments")))
    }

    pub fn records(&self) -> Result<Vec<Record>> {
        let read = |path: &PathBuf| anyhow::Ok(serde_json::from_slice(&fs::read(path)?)?);
        let files = self.files()?;
        let records = files.iter().filter(|path| path.extension().is_some_and(|extension| extension == "json"));
        records.map(|path| read(path).with_context(|| format!("cannot read {}", path.display()))).collect()
    }

    /// Removes what a process that died has left half done.
    pub fn tidy(&self, records: &[Record]) -> Result<()> {
        let current = BTreeSet::from_iter(records.iter().map(|record| self.recording(record)));
        for path in self.files()? {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_recording =
                name.ends_with(".jsonl") && name.split('.').next().is_some_and(|it| Uuid::try_parse(it).is_ok());
            if name.starts_with(DRAFT) || (is_recording && !current.contains(&path)) {
                discard(&path);
            }
        }
        Ok(())
    }

    pub fn create(&self) -> io::Result<()> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.0)
    }

    pub fn recording(&self, record: &Record) -> PathBuf {
        self.0.join(format!("{}.{}.jsonl", record.uuid, record.generation))
    }

    pub fn save(&self, record: &Record) -> io::Result<()> {
        self.create()?;
        let mut draft = Builder::new().prefix(DRAFT).tempfile_in(&self.0)?;
        draft.write_all(&serde_json::to_vec(record)?)?;
        draft.persist(self.record(record))?;
        Ok(())
    }

    pub fn remove(&self, record: &Record) -> io::Result<()> {
        match fs::remove_file(self.record(record)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => self.discard_recording(record),
        }
        Ok(())
    }

    pub fn discard_recording(&self, record: &Record) {
        discard(&self.recording(record));
    }

    fn record(&self, record: &Record) -> PathBuf {
        self.0.join(format!("{}.json", record.uuid))
    }

    fn files(&self) -> Result<Vec<PathBuf>> {
        let files = fs::read_dir(&self.0).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        match files {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            files => files.with_context(|| format!("cannot read {}", self.0.display())),
        }
    }
}

/// Removes a file that nothing refers to. If that fails, the next start tries again.
fn discard(path: &Path) {
    let _ = fs::remove_file(path);
}
