//! The live recording's file. Whatever fails, it holds whole lines only.

use std::fs::{self, File, Metadata, OpenOptions, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use super::torn::without_torn_line;
use super::{Event, Lines};
use crate::text;

/// How many bytes a temporary file is written at a time.
const BATCH: usize = 64 * 1024;

/// What to do with a named file that already holds something.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Existing {
    Refuse,
    /// Load it, and go on from there.
    Resume,
    /// Leave it unloaded, and write after it, as moto does.
    Append,
}

#[derive(Debug)]
pub struct Journal {
    file: File,
    /// Absent for a private temporary file, which has no name and goes with the process.
    path: Option<PathBuf>,
    /// The file as it was last left.
    mark: Mark,
    /// Lines that are not in the file yet. Only a temporary one has any, since nobody else can ever read it.
    pending: Vec<u8>,
}

/// Enough to notice that someone else has edited or replaced a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Mark {
    inode: u64,
    length: u64,
}

impl Mark {
    fn of(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(metadata);
        #[cfg(not(unix))]
        let inode = 0;
        Self { inode, length: metadata.len() }
    }
}

impl Journal {
    pub fn temporary() -> io::Result<Self> {
        Ok(Self { file: tempfile::tempfile()?, path: None, mark: Mark { inode: 0, length: 0 }, pending: Vec::new() })
    }

    /// Opens or creates a file, and keeps other servers out of it.
    pub fn named(path: &Path) -> io::Result<Self> {
        let file = open_locked(path)?;
        Ok(Self { mark: Mark::of(&file.metadata()?), file, path: Some(fs::canonicalize(path)?), pending: Vec::new() })
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn size(&self) -> u64 {
        self.mark.length + self.pending.len() as u64
    }

    /// The file as it is on disk, edits included, but for a last line that a crash has torn.
    pub fn read(&mut self) -> io::Result<Vec<u8>> {
        let mut bytes = self.content()?;
        bytes.truncate(without_torn_line(&bytes).len());
        Ok(bytes)
    }

    /// Makes the file one that lines can be added to.
    pub fn tidy(&mut self) -> io::Result<()> {
        let text = self.tidy_text()?;
        self.replace(text.as_bytes())
    }

    /// The file in UTF-8, and ending in a line break.
    fn tidy_text(&mut self) -> io::Result<String> {
        let bytes = self.read()?;
        let mut text = text::decode(&bytes).map_err(io::Error::other)?.into_owned();
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        Ok(text)
    }

    /// Goes on in a file that someone else has changed. If it has shrunk or gone, the state has changes that it lacks.
    fn take_over(&mut self) -> io::Result<()> {
        let text = self.tidy_text()?;
        if text.len() as u64 >= self.mark.length {
            return self.replace(text.as_bytes());
        }
        let mut added = if text.is_empty() { Lines::with_header() } else { Lines::default() };
        self.replace(&[text.as_bytes(), added.event(&Event::Gap {}).as_bytes()].concat())?;
        tracing::warn!("the recording was removed or shortened while in use; it goes on after a gap");
        Ok(())
    }

    /// Starts the file again with these lines. It needs no more room than the old ones took.
    pub fn erase(&mut self, lines: &Lines) -> io::Result<()> {
        self.follow_path()?;
        self.file.set_len(0)?;
        self.file.rewind()?;
        self.pending.clear();
        // If this fails, the mark still has the old length, so the next append notes a gap.
        self.file.write_all(lines.as_bytes())?;
        self.mark.length = lines.as_bytes().len() as u64;
        Ok(())
    }

    /// Adds lines. In a named file they survive the death of the process once this returns. A failure adds nothing.
    pub fn append(&mut self, lines: &Lines) -> io::Result<()> {
        let lines = lines.as_bytes();
        match &self.path {
            None if self.pending.len() + lines.len() <= BATCH => {
                self.pending.extend(lines);
                return Ok(());
            }
            Some(path) if !fs::metadata(path).is_ok_and(|metadata| Mark::of(&metadata) == self.mark) => {
                self.take_over()?;
            }
            _ => {}
        }
        if let Err(error) = self.file.write_all(&self.pending).and_then(|()| self.file.write_all(lines)) {
            self.truncate(self.mark.length)?;
            return Err(error);
        }
        self.mark.length = self.size() + lines.len() as u64;
        self.pending.clear();
        Ok(())
    }

    /// Gives the file other content, all at once or not at all.
    pub fn replace(&mut self, content: &[u8]) -> io::Result<()> {
        // Cutting it short needs no room on the disk.
        if self.content()?.starts_with(content) {
            let written = (content.len() as u64).min(self.file.metadata()?.len());
            self.truncate(written)?;
            self.pending.truncate(content.len() - written as usize);
            return Ok(());
        }
        let file = match &self.path {
            None => {
                let mut file = tempfile::tempfile()?;
                file.write_all(content)?;
                file
            }
            Some(path) => {
                let mut sibling = tempfile::Builder::new().append(true).tempfile_in(path.parent().unwrap_or(path))?;
                sibling.write_all(content)?;
                sibling.as_file().lock()?;
                sibling.persist(path)?
            }
        };
        (self.mark, self.file) = (Mark::of(&file.metadata()?), file);
        self.pending.clear();
        Ok(())
    }

    /// Copies the file to one beside it that did not exist, and returns that one's path.
    pub fn back_up(&self) -> io::Result<Option<PathBuf>> {
        let Some(path) = &self.path else { return Ok(None) };
        let mut names = (1..).map(|number| path.with_added_extension(format!("{number}.bak")));
        names.find(|name| !name.exists()).map(|name| fs::copy(path, &name).map(|_| name)).transpose()
    }

    fn content(&mut self) -> io::Result<Vec<u8>> {
        self.follow_path()?;
        let mut bytes = Vec::new();
        self.file.rewind()?;
        self.file.read_to_end(&mut bytes)?;
        bytes.extend(&self.pending);
        Ok(bytes)
    }

    fn truncate(&mut self, length: u64) -> io::Result<()> {
        self.file.set_len(length)?;
        self.file.seek(io::SeekFrom::End(0))?;
        self.mark.length = length;
        Ok(())
    }

    /// Editors save by putting a new file in the old one's place.
    fn follow_path(&mut self) -> io::Result<()> {
        if let Some(path) = &self.path
            && !fs::metadata(path).is_ok_and(|metadata| Mark::of(&metadata).inode == self.mark.inode)
        {
            self.file = open_locked(path)?;
            self.mark.inode = Mark::of(&self.file.metadata()?).inode;
        }
        Ok(())
    }
}

fn open_locked(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.read(true).append(true).create(true).open(path)?;
    if !file.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(io::Error::other("another server is using it")),
        Err(TryLockError::Error(error)) => Err(error),
    }
}
