//! Reads the structure of a configuration file, in native or JSON syntax, with the place of everything in it.
//!
//! Only Terraform decides whether a file is right. So this reader accepts more than Terraform does, takes bytes in any
//! encoding, and keeps of an expression only its literals, calls and references.

mod expression;
mod json;
mod native;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fs, io};

pub use expression::{Expression, Form};

/// A range of bytes in a file.
pub type Span = Range<usize>;

/// How deep blocks and expressions may nest.
const DEEPEST: usize = 100;

#[derive(Debug, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct SyntaxError {
    pub line: usize,
    pub cause: String,
}

#[derive(Debug, Default)]
pub struct Body {
    pub attributes: Vec<Attribute>,
    pub blocks: Vec<Block>,
}

#[derive(Debug)]
pub struct Attribute {
    pub name: String,
    pub value: Expression,
    pub span: Span,
}

#[derive(Debug)]
pub struct Block {
    pub kind: String,
    pub labels: Vec<String>,
    pub body: Body,
    /// What has to go for the block to go. In JSON that is the property that holds all blocks of its kind.
    pub span: Span,
    /// Where this very block is written.
    pub own_span: Span,
}

impl Body {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    pub fn value(&self, name: &str) -> Option<&Expression> {
        self.attribute(name).map(|attribute| &attribute.value)
    }

    /// An attribute's value, if it is plain text.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.value(name)?.as_text()
    }

    pub fn blocks<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Block> {
        self.blocks.iter().filter(move |block| block.kind == kind)
    }

    /// The blocks at any depth, outer ones first.
    pub fn all_blocks(&self) -> Vec<&Block> {
        self.blocks.iter().flat_map(|block| [block].into_iter().chain(block.body.all_blocks())).collect()
    }

    /// The attributes at any depth.
    pub fn all_attributes(&self) -> impl Iterator<Item = &Attribute> {
        self.attributes.iter().chain(self.all_blocks().into_iter().flat_map(|block| &block.body.attributes))
    }
}

impl Block {
    /// A label, or empty text if the block lacks it.
    pub fn label(&self, index: usize) -> &str {
        self.labels.get(index).map_or("", String::as_str)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Native,
    Json,
}

#[derive(Debug)]
pub struct File {
    pub syntax: Syntax,
    pub body: Body,
    source: Vec<u8>,
    line_starts: Vec<usize>,
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Syntax(#[from] SyntaxError),
}

impl File {
    pub fn read(path: &Path) -> Result<Self, ReadError> {
        let is_json = path.extension().is_some_and(|extension| extension == "json");
        Ok(Self::parse(fs::read(path)?, if is_json { Syntax::Json } else { Syntax::Native })?)
    }

    pub fn parse(mut source: Vec<u8>, syntax: Syntax) -> Result<Self, SyntaxError> {
        if source.starts_with("\u{feff}".as_bytes()) {
            source.drain(..3);
        }
        let body = match syntax {
            Syntax::Native => native::parse(&source)?,
            Syntax::Json => json::parse(&source)?,
        };
        let after_breaks = source.iter().enumerate().filter(|(_, byte)| **byte == b'\n').map(|(at, _)| at + 1);
        let line_starts = [0].into_iter().chain(after_breaks).collect();
        Ok(Self { syntax, body, source, line_starts })
    }

    /// The number of the line that holds this byte.
    pub fn line(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    pub fn covers_line(&self, span: &Span, line: usize) -> bool {
        (self.line(span.start)..=self.line(span.end.saturating_sub(1))).contains(&line)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.source
    }

    pub fn source(&self, span: &Span) -> &[u8] {
        self.source.get(span.clone()).unwrap_or_default()
    }

    /// The edit that leaves out a block or an attribute.
    pub fn removal(&self, span: &Span) -> Edit {
        let text = match self.syntax {
            Syntax::Native => "",
            Syntax::Json => r#""//": """#,
        };
        Edit { span: span.clone(), text: text.into() }
    }

    /// The file with these edits, and every other line at its old number. Of overlapping edits, the outer one is made.
    pub fn edited(&self, edits: &[Edit]) -> Vec<u8> {
        let mut edits: Vec<&Edit> = edits.iter().rev().collect();
        edits.sort_by_key(|edit| (edit.span.start, std::cmp::Reverse(edit.span.end)));
        let mut result = Vec::with_capacity(self.source.len());
        let mut done = 0;
        for Edit { span, text } in edits {
            if span.start >= done {
                result.extend(&self.source[done..span.start]);
                result.extend(text.as_bytes());
                result.extend(self.source(span).iter().filter(|byte| **byte == b'\n').skip(text.matches('\n').count()));
                done = span.end;
            }
        }
        result.extend(&self.source[done..]);
        result
    }
}

/// Other text for a part of a file, on no more lines than that has.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

/// Whose files to read: OpenTofu takes `x.tofu` in place of `x.tf`, and Terraform does not see it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Terraform,
    OpenTofu,
}

/// The configuration files of a module in either dialect, with overrides last.
pub fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.retain(|path| name_parts(path).is_some() && path.is_file());
    files.sort_by_key(|path| (is_override(path), path.clone()));
    Ok(files)
}

impl Dialect {
    /// The dialect that a configuration file's name asks for.
    pub fn of(file: &Path) -> Option<Self> {
        name_parts(file).map(|(_, dialect, _)| dialect)
    }

    /// The configuration files that this dialect reads.
    pub fn files_in(self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let all = files_in(folder)?;
        let is_read = |file: &&PathBuf| match (self, name_parts(file)) {
            (Self::OpenTofu, Some((stem, Self::Terraform, json))) => {
                !folder.join(format!("{stem}.tofu{json}")).is_file()
            }
            (Self::Terraform, Some((_, Self::OpenTofu, _))) => false,
            _ => true,
        };
        Ok(all.iter().filter(is_read).cloned().collect())
    }
}

fn is_override(file: &Path) -> bool {
    name_parts(file).is_some_and(|(stem, ..)| stem == "override" || stem.ends_with("_override"))
}

/// The stem, the dialect, and `.json` if the name ends so.
fn name_parts(file: &Path) -> Option<(String, Dialect, &'static str)> {
    let name = file.file_name()?.to_string_lossy();
    let (name, json) = name.strip_suffix(".json").map_or((&*name, ""), |name| (name, ".json"));
    let (stem, dialect) = match name.rsplit_once('.')? {
        (stem, "tf") => (stem, Dialect::Terraform),
        (stem, "tofu") => (stem, Dialect::OpenTofu),
        _ => return None,
    };
    (!name.starts_with('.')).then(|| (stem.to_owned(), dialect, json))
}
