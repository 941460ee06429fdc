//! Tells bulk, such as a `venv` or a folder of data, from what belongs to a stack. Terraform can read bulk through a link.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use walkdir::WalkDir;

const MOST_ENTRIES: usize = 256;
const MOST_BYTES: u64 = 8 << 20;
/// The endings of the files that can tell a provider where to write.
const SOURCES: &[&str] = &[".hcl", ".tf", ".tf.json", ".tfvars", ".tfvars.json", ".tofu", ".tofu.json"];

/// The parts of the paths that a stack's files have. The stack may write to what they name.
#[derive(Clone, Default)]
pub struct Names(Rc<BTreeSet<String>>);

impl Names {
    /// These, and the ones in the files of a folder.
    pub fn with_those_in(&self, entries: &[PathBuf]) -> Self {
        let sources = entries.iter().filter(|entry| is_source(entry));
        let mut names = self.clone();
        for bytes in sources.flat_map(fs::read) {
            let text = String::from_utf8_lossy(&bytes);
            Rc::make_mut(&mut names.0).extend(text.split(['"', '/', '}']).map(str::to_owned));
        }
        names
    }

    /// Whether a file or a folder is large, and has neither its name nor its extension among these.
    pub fn is_bulk(&self, entry: &Path) -> bool {
        let name = entry.file_name().unwrap_or_default().to_string_lossy();
        let extension = name.rfind('.').map(|dot| &name[dot..]);
        let is_named = [&*name].into_iter().chain(extension).any(|part| self.0.contains(part));
        !is_named && !is_source(entry) && is_large(entry)
    }
}

fn is_source(entry: &Path) -> bool {
    SOURCES.iter().any(|end| entry.to_string_lossy().ends_with(end)) && entry.is_file()
}

fn is_large(entry: &Path) -> bool {
    let size = |entry: walkdir::DirEntry| entry.metadata().map_or(0, |metadata| metadata.len());
    let sizes = Vec::from_iter(WalkDir::new(entry).into_iter().flatten().take(MOST_ENTRIES + 1).map(size));
    sizes.len() > MOST_ENTRIES || sizes.iter().sum::<u64>() > MOST_BYTES
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bulk_is_large_and_unnamed() {
        let stack = tempfile::tempdir().unwrap();
        let path = |name: &str| stack.path().join(name);
        fs::write(path("main.tf"), r#"data "a" "b" { x = "${path.module}/build/a", y = "${var.name}.zip" }"#).unwrap();
        for (name, size) in [("data/a", 9), ("build/a", 9), ("docs/a", 1), ("dump.sql", 9), ("code.zip", 9)] {
            fs::create_dir_all(path(name).parent().unwrap()).unwrap();
            fs::File::create(path(name)).unwrap().set_len(size << 20).unwrap();
        }
        let names = Names::default().with_those_in(&[path("main.tf")]);
        let entries = ["data", "build", "docs", "dump.sql", "code.zip"].into_iter();
        assert_eq!(Vec::from_iter(entries.filter(|name| names.is_bulk(&path(name)))), ["data", "dump.sql"]);
    }
}
