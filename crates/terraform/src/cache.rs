//! What is kept on disk between runs. Any of it may be deleted at any time.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use sha2::{Digest, Sha256};

use crate::environment::Environment;

#[derive(Debug, Clone)]
pub struct Cache(PathBuf);

impl Cache {
    /// The user's cache, or `otherwise` if there is none that can be written.
    pub fn open(environment: &Environment, otherwise: &Path) -> Self {
        let places = [("MOCKLORD_CACHE_DIR", ""), ("XDG_CACHE_HOME", "mocklord"), ("HOME", ".cache/mocklord")];
        let folder = places.into_iter().find_map(|(name, rest)| Some(Path::new(environment.get(name)?).join(rest)));
        let usable =
            folder.filter(|folder| fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder)).is_ok());
        Self(usable.and_then(|folder| std::path::absolute(folder).ok()).unwrap_or_else(|| otherwise.to_owned()))
    }

    /// The entry of a section for this key.
    pub fn entry(&self, section: &str, key: impl AsRef<[u8]>) -> Entry {
        Entry(self.0.join(section).join(format!("{:x}", Sha256::digest(key))))
    }
}

pub struct Entry(PathBuf);

impl Entry {
    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn read(&self) -> Option<Vec<u8>> {
        fs::read(&self.0).ok()
    }

    pub fn age(&self) -> Option<Duration> {
        fs::metadata(&self.0).ok()?.modified().ok()?.elapsed().ok()
    }

    /// Writes it whole or not at all. A failure only makes the next run slower.
    pub fn write(&self, content: &[u8]) {
        let write = |folder: &Path| -> io::Result<()> {
            fs::create_dir_all(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(content)?;
            file.persist(&self.0)?;
            Ok(())
        };
        let _ = self.0.parent().map(write);
    }
}
