//! What a folder's Terraform files say of the other files that they use.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use mocklord_terraform::hcl::{self, Block, File};

/// One that cannot be read is left out. `verify` says what is wrong with it.
pub fn read(folder: &Path) -> Vec<File> {
    hcl::files_in(folder).unwrap_or_default().iter().filter_map(|path| File::read(path).ok()).collect()
}

pub fn blocks<'a>(files: &'a [File], kind: &'a str) -> impl Iterator<Item = &'a Block> {
    files.iter().flat_map(move |file| file.body.blocks(kind))
}

/// The folders of the local modules that these files call.
pub fn modules(folder: &Path, files: &[File]) -> Vec<PathBuf> {
    let sources = blocks(files, "module").filter_map(|block| block.body.text("source"));
    sources.filter(|source| source.starts_with('.')).map(|source| resolve(folder, source)).collect()
}

/// A stack's folder, its local modules and theirs, and whatever they link to or name by a path that leads upwards.
pub fn reach(stack: &Path) -> BTreeSet<PathBuf> {
    let mut folders = BTreeSet::new();
    let mut others = BTreeSet::new();
    let mut waiting = vec![stack.to_owned()];
    while let Some(folder) = waiting.pop() {
        if !folders.insert(folder.clone()) {
            continue;
        }
        let files = read(&folder);
        waiting.extend(modules(&folder, &files));
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        others.extend(
            entries.filter_map(|entry| fs::canonicalize(entry.path()).ok()).filter(|it| !it.starts_with(&folder)),
        );
        for file in &files {
            let text = String::from_utf8_lossy(file.bytes());
            others.extend(upward_paths(&text).flat_map(|path| [resolve(&folder, path), resolve(stack, path)]));
        }
    }
    folders.into_iter().chain(others).collect()
}

/// Each `../` path in a text, as far as it is plain.
fn upward_paths(text: &str) -> impl Iterator<Item = &str> {
    text.split('"').filter_map(|literal| {
        let path = &literal[literal.find("../")?..];
        match path.split_once(['$', '*', '\n']) {
            Some((plain, _)) => Some(plain.rsplit_once('/')?.0),
            None => Some(path),
        }
    })
}

/// Where a path leads, even if nothing is there any more.
pub fn resolve(folder: &Path, path: impl AsRef<Path>) -> PathBuf {
    let joined = folder.join(path);
    fs::canonicalize(&joined).unwrap_or_else(|_| path_clean::clean(joined))
}
