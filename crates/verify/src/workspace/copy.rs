//! A temporary copy of a stack, at the same depth as the original and among the same neighbours.
//!
//! The stack and the modules that it uses are real copies. Everything else around them is a symbolic link, and so is
//! bulk within them. So a relative path resolves as it does at home, and a large repository costs nothing.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use mocklord_terraform::treatment::Allowances;
use mocklord_terraform::work_folder::{WorkFolder, link, mirrored};
use walkdir::WalkDir;

use super::bulk::Names;

/// Folders that are large, and that no stack writes to.
const LINKED: &[&str] = &[".git", ".venv", "node_modules", "target"];
/// The endings of Terraform's working data, and of tests, whose modules `init` would fetch.
const LEFT_OUT: &[&str] = &[
    ".terraform",
    ".terragrunt-cache",
    ".tfquery.hcl",
    ".tfstate",
    ".tfstate.backup",
    ".tfstate.lock.info",
    ".tftest.hcl",
    ".tftest.json",
    ".tofutest.hcl",
    ".tofutest.json",
    "terraform.tfstate.d",
];

/// Terraform removes what it has failed to write, so a full disk has a little room again.
const SPARE_BYTES: usize = 1 << 20;

pub struct Copy {
    work: WorkFolder,
    /// The stack's own folder, which is never written to.
    pub original: PathBuf,
    pub folder: PathBuf,
}

impl Copy {
    pub fn of(original: PathBuf, allowances: &Allowances) -> Result<Self> {
        // What is allowed to act on the world may write anywhere, and would write through a link.
        let is_confined = !allowances.provisioners && allowances.providers.is_empty();
        let depth = if is_confined { Depth::WithoutBulk(Names::default()) } else { Depth::All };
        let work = WorkFolder::create().context("there is no folder for temporary files")?;
        let copy = Self { folder: mirrored(work.path(), &original), work, original };
        copy.fill(&depth).with_context(|| format!("cannot copy {}", copy.original.display()))?;
        Ok(copy)
    }

    /// The one folder in which Terraform and the providers may write. It holds the copy.
    pub fn work_folder(&self) -> &Path {
        self.work.path()
    }

    /// Whether not even a small file can be written there any more.
    pub fn is_out_of_space(&self) -> bool {
        let written =
            tempfile::tempfile_in(self.work.path()).and_then(|mut file| file.write_all(&vec![0; SPARE_BYTES]));
        written.is_err_and(|error| matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded))
    }

    /// Gives a file of the copy other content. It fails for one whose folder is only linked to.
    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Result<()> {
        let file = self.folder.join(&name);
        let folder = fs::canonicalize(file.parent().unwrap_or(&file))?;
        ensure!(folder.starts_with(self.work.path()), "{} lies outside the copy", name.as_ref().display());
        // The file itself may be a link, or read-only.
        if file.symlink_metadata().is_ok() {
            fs::remove_file(&file)?;
        }
        Ok(fs::write(file, content)?)
    }

    /// Makes the folders above a file real ones in the copy, and returns its path from the stack's folder.
    pub fn make_room_for(&self, name: &Path) -> io::Result<PathBuf> {
        let at_home = path_clean::clean(self.original.join(name));
        self.open_up(at_home.parent().unwrap_or(&at_home))?;
        pathdiff::diff_paths(&at_home, &self.original).ok_or(io::ErrorKind::InvalidInput.into())
    }

    /// Adds the wanted files of another copy's folder, and of those below it, in place of any that have their names.
    pub fn lay_over(&self, other: &Self, is_wanted: impl Fn(&Path) -> bool) -> Result<()> {
        for entry in WalkDir::new(&other.folder).min_depth(1) {
            let entry = entry?;
            let name = entry.path().strip_prefix(&other.folder)?;
            if entry.file_type().is_dir() || !is_wanted(name) {
                continue;
            }
            let place = self.folder.join(self.make_room_for(name)?);
            if place.is_dir() && !place.is_symlink() {
                continue;
            } else if place.symlink_metadata().is_ok() {
                fs::remove_file(&place)?;
            }
            if entry.file_type().is_file() {
                fs::copy(entry.path(), place)?;
            } else if let Ok(target) = fs::canonicalize(other.original.join(name)) {
                link(&target, &place)?;
            }
        }
        Ok(())
    }

    /// Makes sure that a module's folder is a real one in the copy, and returns its path from the stack's folder.
    pub fn adopt(&self, module: &Path) -> io::Result<PathBuf> {
        let mut real = fs::canonicalize(self.folder.join(module))?;
        if !real.starts_with(self.work.path()) {
            self.open_up(&real)?;
            self.copy_entries(&real, &Depth::Files)?;
            real = self.mirrored(&real);
        } else if self.original.starts_with(self.at_home(&real)) {
            // It is a folder above the stack, which so far holds links.
            self.copy_entries(&self.at_home(&real), &Depth::Files)?;
        }
        Ok(pathdiff::diff_paths(&real, &self.folder).unwrap_or(real))
    }

    /// Where the copy has what is at this place at home.
    pub fn mirrored(&self, original: &Path) -> PathBuf {
        mirrored(self.work.path(), original)
    }

    /// The original of what is at this place, if that is in the copy.
    pub fn at_home(&self, place: &Path) -> PathBuf {
        Path::new("/").join(place.strip_prefix(self.mirrored(Path::new("/"))).unwrap_or(place))
    }

    fn fill(&self, depth: &Depth) -> io::Result<()> {
        fs::create_dir(self.work.path().join("tmp"))?;
        self.open_up(&self.original)?;
        self.copy_entries(&self.original, depth)?;
        let installed = self.original.join(".terraform/modules");
        if installed.is_dir() {
            fs::create_dir_all(self.mirrored(&installed))?;
            self.copy_entries(&installed, &Depth::All)?;
        }
        Ok(())
    }

    /// Makes a folder and those above it real ones, with links to what they hold.
    fn open_up(&self, original: &Path) -> io::Result<()> {
        for folder in original.ancestors().collect::<Vec<_>>().into_iter().rev() {
            let mirrored = self.mirrored(folder);
            if mirrored.is_symlink() {
                fs::remove_file(&mirrored)?;
            } else if mirrored.exists() {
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

    /// Puts copies in place of links. What cannot be read stays a link, and fails only if the stack uses it.
    fn copy_entries(&self, folder: &Path, depth: &Depth) -> io::Result<()> {
        let entries = self.entries(folder)?;
        let depth = depth.among(&entries);
        for entry in entries {
            let mirrored = self.mirrored(&entry);
            if mirrored.is_symlink() {
                fs::remove_file(&mirrored)?;
            } else if mirrored.exists() {
                continue;
            }
            let is_wanted = depth.takes(&entry);
            if is_wanted && entry.is_file() && fs::File::open(&entry).is_ok() {
                fs::copy(&entry, &mirrored)?;
            } else if is_wanted && !entry.is_symlink() && fs::read_dir(&entry).is_ok() {
                fs::create_dir(&mirrored)?;
                self.copy_entries(&entry, &depth)?;
            } else {
                link(&entry, &mirrored)?;
            }
        }
        Ok(())
    }

    /// What a folder holds, without what the stack's copy leaves out and without this copy.
    fn entries(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let mut entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        let is_left_out = |entry: &Path| LEFT_OUT.iter().any(|end| entry.to_string_lossy().ends_with(end));
        entries
            .retain(|entry| entry != self.work.path() && !(folder.starts_with(&self.original) && is_left_out(entry)));
        Ok(entries)
    }
}

#[derive(Clone)]
enum Depth {
    Files,
    WithoutBulk(Names),
    All,
}

impl Depth {
    /// For the entries of one folder, and what lies below them.
    fn among(&self, entries: &[PathBuf]) -> Self {
        match self {
            Self::WithoutBulk(names) => Self::WithoutBulk(names.with_those_in(entries)),
            other => other.clone(),
        }
    }

    fn takes(&self, entry: &Path) -> bool {
        match self {
            _ if entry.is_dir() && LINKED.iter().any(|name| entry.ends_with(name)) => false,
            Self::Files => entry.is_file(),
            Self::WithoutBulk(names) => !names.is_bulk(entry),
            Self::All => true,
        }
    }
}
