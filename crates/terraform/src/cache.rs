//! What is kept on disk between runs. Any of it may be deleted at any time, and what is damaged counts as absent.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

use crate::environment::Environment;

#[derive(Debug, Clone)]
pub struct Cache(PathBuf);

impl Cache {
    /// The user's cache, or `otherwise` if there is none that can be written.
    pub fn open(environment: &Environment, otherwise: &Path) -> Self {
        Self::of_user(environment).unwrap_or_else(|| Self(otherwise.to_owned()))
    }

    pub fn of_user(environment: &Environment) -> Option<Self> {
        let places = [("MOCKLORD_CACHE_DIR", ""), ("XDG_CACHE_HOME", "mocklord"), ("HOME", ".cache/mocklord")];
        let folder = places.into_iter().find_map(|(name, rest)| Some(Path::new(environment.get(name)?).join(rest)))?;
        fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder)).ok()?;
        std::path::absolute(folder).ok().map(Self)
    }

    /// The entry of a section for this key.
    pub fn entry(&self, section: &str, key: impl AsRef<[u8]>) -> Entry {
        Entry(self.0.join(section).join(digest(key)))
    }
}

/// A key that changes whenever a file does, and costs no reading of it.
pub fn identity(file: &Path) -> Result<String> {
    let metadata = fs::metadata(file).with_context(|| format!("cannot open {}", file.display()))?;
    let modified = metadata.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default();
    Ok(format!("{} {} {modified:?}", file.display(), metadata.len()))
}

/// A name for a file, which differs for each key.
pub fn digest(key: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(key))
}

pub struct Entry(PathBuf);

impl Entry {
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The file is the content, followed by its checksum.
    pub fn read(&self) -> Option<Vec<u8>> {
        let mut bytes = fs::read(&self.0).ok()?;
        let (content, stored) = bytes.split_last_chunk()?;
        let length = (checksum(content) == *stored).then_some(content.len())?;
        bytes.truncate(length);
        Some(bytes)
    }

    pub fn age(&self) -> Option<Duration> {
        fs::metadata(&self.0).ok()?.modified().ok()?.elapsed().ok()
    }

    /// Waits until no other task or process has its turn. Where nothing can be locked, everybody has.
    pub async fn lock(&self) -> Option<fs::File> {
        fs::create_dir_all(self.0.parent()?).ok()?;
        let lock = fs::File::create(self.0.with_extension("lock")).ok()?;
        while let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        Some(lock)
    }

    /// Writes it whole or not at all. A failure only makes the next run slower.
    pub fn write(&self, content: &[u8]) {
        let write = |folder: &Path| -> io::Result<()> {
            fs::create_dir_all(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(content)?;
            file.write_all(&checksum(content))?;
            file.persist(&self.0)?;
            Ok(())
        };
        let _ = self.0.parent().map(write);
    }
}

/// Inverted, so that four bytes of zeros are not an entry.
fn checksum(content: &[u8]) -> [u8; 4] {
    (!crc32fast::hash(content)).to_be_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_entry_is_absent() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        let entry = Cache(folder.path().into()).entry("section", "key");
        entry.write(b"content");
        assert_eq!(entry.read().as_deref(), Some(&b"content"[..]));
        let whole = fs::read(entry.path())?;
        for damaged in [&[][..], &[0; 4], &whole[..7], &[b"C", &whole[1..]].concat()] {
            fs::write(entry.path(), damaged)?;
            assert_eq!(entry.read(), None);
        }
        Ok(())
    }
}
