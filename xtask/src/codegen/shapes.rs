//! The structures of a service, read back from its generated code.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use anyhow::Result;

#[derive(Default)]
pub struct Shapes {
    by_name: BTreeMap<String, Shape>,
    /// The shape and the member that each line declares, by file name and line number.
    lines: BTreeMap<(OsString, usize), (String, String)>,
    inputs: Vec<String>,
}

struct Shape {
    is_encoded: bool,
    /// Each member's name, and its type without any `Option`, list or map around it.
    members: Vec<(String, String)>,
}

impl Shapes {
    pub fn read(folder: &Path) -> Result<Self> {
        let mut shapes = Self::default();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            shapes.add_file(&entry.file_name(), &fs::read_to_string(entry.path())?);
        }
        Ok(shapes)
    }

    fn add_file(&mut self, file: &OsString, source: &str) {
        let mut current = "";
        for (number, line) in (1..).zip(source.lines()) {
            if let Some(operation) = line.strip_prefix("operation!(") {
                self.inputs.extend(operation.split(' ').nth(1).map(str::to_owned));
            } else if let Some((codecs, rest)) = line.split_once(" => pub struct ") {
                current = rest.trim_end_matches([' ', '{']);
                self.by_name
                    .insert(current.into(), Shape { is_encoded: codecs.ends_with("Encode"), members: Vec::new() });
            } else if let Some((field, rest)) = line.split_once(" = member(\"")
                && let Some(shape) = self.by_name.get_mut(current)
            {
                let name = rest.split('"').next().unwrap_or_default();
                let inner = field.trim_end_matches('>').rsplit(['<', ' ']).next().unwrap_or_default();
                shape.members.push((name.into(), inner.into()));
                self.lines.insert((file.clone(), number), (current.into(), name.into()));
            }
        }
    }

    pub fn at(&self, file: &Path, line: usize) -> Option<(String, String)> {
        self.lines.get(&(file.file_name()?.to_owned(), line)).cloned()
    }

    pub fn has(&self, shape: &str) -> bool {
        self.by_name.contains_key(shape)
    }

    pub fn is_encoded(&self, shape: &str) -> bool {
        self.by_name.get(shape).is_some_and(|shape| shape.is_encoded)
    }

    /// The name and the innermost type of each member. A type that is no structure has none.
    pub fn members(&self, shape: &str) -> impl Iterator<Item = (&str, &str)> {
        self.by_name.get(shape).into_iter().flat_map(|shape| &shape.members).map(|(name, ty)| (&**name, &**ty))
    }

    /// The types that a request can hold.
    pub fn in_requests(&self) -> BTreeSet<&str> {
        let mut found = BTreeSet::new();
        let mut unvisited: Vec<&str> = self.inputs.iter().map(String::as_str).collect();
        while let Some(shape) = unvisited.pop() {
            if found.insert(shape) {
                unvisited.extend(self.members(shape).map(|(_, ty)| ty));
            }
        }
        found
    }
}
