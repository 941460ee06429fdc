//! Private temporary folders. One that a killed run has left is removed by the next run.

use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Once;

use tempfile::{NamedTempFile, TempDir};

const PREFIX: &str = "mocklord-";
/// A file in each folder. It is locked for as long as the folder's maker runs.
const IN_USE: &str = "mocklord-work-folder.lock";
/// A socket's whole path may have about a hundred bytes.
const LONGEST_BASE: usize = 60;

pub struct WorkFolder {
    folder: TempDir,
    _lock: File,
}

impl WorkFolder {
    pub fn create() -> io::Result<Self> {
        static SWEEP: Once = Once::new();
        let mut base = fs::canonicalize(std::env::temp_dir())?;
        if cfg!(unix) && base.as_os_str().len() > LONGEST_BASE {
            base = fs::canonicalize("/tmp")?;
        }
        let created = Self::create_in(&base)?;
        SWEEP.call_once(|| created.remove_abandoned(&base));
        Ok(created)
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    fn create_in(base: &Path) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(PREFIX).tempdir_in(base)?;
        // It gets its name only once it is locked. Where nothing can be locked, no folder is ever taken for abandoned.
        let lock = NamedTempFile::new_in(&folder)?;
        let _ = lock.as_file().lock();
        Ok(Self { _lock: lock.persist(folder.path().join(IN_USE))?, folder })
    }

    /// What cannot be removed stays for the system to clean.
    fn remove_abandoned(&self, base: &Path) {
        let entries = fs::read_dir(base).into_iter().flatten().flatten();
        let named = entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes()));
        for folder in named.map(|entry| entry.path()).filter(|folder| self.is_alike(folder)) {
            if File::open(folder.join(IN_USE)).is_ok_and(|lock| lock.try_lock().is_ok()) {
                let _ = fs::remove_dir_all(folder);
            }
        }
    }

    /// Whether it is another real folder of this user.
    fn is_alike(&self, other: &Path) -> bool {
        let [Ok(own), Ok(metadata)] = [self.path(), other].map(fs::symlink_metadata) else { return false };
        #[cfg(unix)]
        let owner = std::os::unix::fs::MetadataExt::uid;
        #[cfg(not(unix))]
        let owner = |_: &fs::Metadata| ();
        other != self.path() && metadata.is_dir() && owner(&metadata) == owner(&own)
    }
}

/// Where a work folder has its copy of what is at an absolute path. It lies at the same depth, so that relative paths hold.
pub fn mirrored(work: &Path, original: &Path) -> PathBuf {
    let parts = original.components().filter(|part| matches!(part, Component::Normal(_)));
    work.join("copy").join(parts.collect::<PathBuf>())
}

/// A link that is one at home keeps its target, so that a relative one stays within the copy.
pub fn link(original: &Path, at: &Path) -> io::Result<()> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_abandoned_folder_is_removed() -> io::Result<()> {
        let base = tempfile::tempdir()?;
        let [abandoned, users] = ["mocklord-abandoned", "mocklord-notes"].map(|name| base.path().join(name));
        fs::create_dir(&users)?;
        fs::create_dir(&abandoned)?;
        fs::write(abandoned.join(IN_USE), "")?;
        let running = WorkFolder::create_in(base.path())?;
        let own = WorkFolder::create_in(base.path())?;

        own.remove_abandoned(base.path());
        assert_eq!([&abandoned, &users, running.path(), own.path()].map(Path::exists), [false, true, true, true]);
        Ok(())
    }
}
