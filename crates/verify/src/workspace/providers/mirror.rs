//! The providers that were downloaded, in the cache and in the layout that Terraform reads: `HOST/NAMESPACE/TYPE/VERSION/PLATFORM`.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use anyhow::{Context, Result};
use mocklord_terraform::cache::Cache;
use mocklord_terraform::packages::{self, Package};
use mocklord_terraform::program;
use mocklord_terraform::work_folder::link;
use walkdir::WalkDir;

const DEPTH: usize = 5;

pub struct Mirror(PathBuf);

impl Mirror {
    pub fn shared(cache: &Cache) -> Self {
        Self::apart(cache, b"")
    }

    /// Damaged packages are thrown out, and so are fetched again.
    pub fn apart(cache: &Cache, key: &[u8]) -> Self {
        let mirror = Self(cache.entry("mirrors", key).path().to_owned());
        for damaged in mirror.packages().filter(|package| !is_intact(package)) {
            let _ = fs::remove_dir_all(&damaged).or_else(|_| fs::remove_file(&damaged));
        }
        mirror
    }

    /// None if it has no package.
    pub fn folder(&self) -> Option<PathBuf> {
        self.packages().next().map(|_| self.0.clone())
    }

    /// Makes another folder hold the same packages.
    pub fn link_into(&self, other: &Path) -> Result<()> {
        for package in self.packages() {
            let place = other.join(package.strip_prefix(&self.0)?);
            fs::create_dir_all(place.parent().unwrap_or(other))?;
            link(&package, &place)?;
        }
        Ok(())
    }

    /// Takes in a package, whole or not at all, and returns its binary here.
    pub fn keep(&self, package: &Package, platform: &str) -> Result<PathBuf> {
        let version = self.0.join(&package.address).join(&package.version);
        let kept = version.join(platform);
        let take_in = || -> io::Result<()> {
            fs::create_dir_all(&version)?;
            fs::File::open(&package.binary)?.set_modified(kept_at())?;
            let downloaded = package.binary.parent().unwrap_or(&package.binary);
            fs::rename(downloaded, &kept).or_else(|_| {
                let staged = tempfile::tempdir_in(self.0.parent().unwrap_or(&self.0))?;
                copy_folder(downloaded, staged.path())?;
                fs::rename(staged.path(), &kept)
            })
        };
        // Another run may have been first.
        let result = if is_intact(&kept) { Ok(()) } else { take_in() };
        let binary = packages::binary_in(&kept).ok_or_else(|| result.err().unwrap_or(io::ErrorKind::NotFound.into()));
        binary.with_context(|| format!("cannot keep {} in {}", package.source(), kept.display()))
    }

    fn packages(&self) -> impl Iterator<Item = PathBuf> + use<> {
        WalkDir::new(&self.0).min_depth(DEPTH).max_depth(DEPTH).into_iter().flatten().map(walkdir::DirEntry::into_path)
    }
}

/// Each binary is given this time of change, which survives an archive of the cache. Any write to it sets another.
fn kept_at() -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000)
}

fn is_intact(package: &Path) -> bool {
    let is_unchanged = |binary: &Path| binary.metadata().and_then(|it| it.modified()).is_ok_and(|at| at == kept_at());
    packages::binary_in(package).is_some_and(|binary| is_unchanged(&binary) && program::is_executable(&binary))
}

fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    for entry in WalkDir::new(from).min_depth(1) {
        let entry = entry?;
        let copy = to.join(entry.path().strip_prefix(from).map_err(io::Error::other)?);
        if entry.file_type().is_dir() {
            fs::create_dir(copy)?;
        } else {
            fs::copy(entry.path(), &copy)?;
            fs::File::open(copy)?.set_modified(entry.metadata()?.modified()?)?;
        }
    }
    Ok(())
}
