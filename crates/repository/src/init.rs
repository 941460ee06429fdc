//! `mocklord init`: finds a repository's stacks, and lists them in a new `mocklord.toml`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mocklord_terraform::hcl::{self, File};
use toml_edit::{Array, ArrayOfTables, DocumentMut, Table, value};
use walkdir::{DirEntry, WalkDir};

use super::tfvars::{self, Values};
use super::{file, name_of, sources};

const HEADING: &str = "# The stacks that `mocklord verify` checks. A stack's files are named from its `path`.\n\n";
/// Folders that hold other people's code.
const PASSED_OVER: &[&str] = &["node_modules", "target", "vendor"];

/// One root module in one environment.
struct Found<'a> {
    name: String,
    folder: &'a Path,
    files: &'a [File],
    /// Empty if it has only one.
    environment: String,
    variables: Vec<PathBuf>,
}

/// Returns how many stacks the new file lists.
pub fn write(folder: &Path) -> Result<usize> {
    let root = fs::canonicalize(folder).with_context(|| format!("cannot open {}", folder.display()))?;
    let path = folder.join(file::NAME);
    ensure!(path.symlink_metadata().is_err(), "{} exists already", path.display());
    let (folders, value_files) = walk(&root);
    let modules = modules(&folders);
    let roots = root_modules(&root, &folders, &modules);
    let values = Values::new(&value_files, &roots, &modules);
    let stacks = roots.iter().flat_map(|folder| environments(&root, folder, &folders[*folder], &values));
    let stacks: Vec<Found> = stacks.collect();
    ensure!(!stacks.is_empty(), "{} has no root module and no Terragrunt unit", folder.display());

    let mut document = DocumentMut::new();
    let tables: ArrayOfTables = stacks.iter().map(|stack| table(stack, &stacks, &root)).collect();
    document["stack"] = tables.into();
    let text = format!("{HEADING}{document}");
    let written = fs::File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes()));
    written.with_context(|| format!("cannot write {}", path.display()))?;
    Ok(stacks.len())
}

type Folders = BTreeMap<PathBuf, Vec<File>>;

/// Each of the repository's own folders with its Terraform files, and the `.tfvars` files.
fn walk(root: &Path) -> (Folders, Vec<PathBuf>) {
    let is_own = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !name.starts_with('.') && !PASSED_OVER.contains(&&*name)
    };
    let entries = WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_own).flatten();
    let (folders, files): (Vec<_>, Vec<_>) = entries.partition(|entry| entry.file_type().is_dir());
    let folders = folders.iter().map(|folder| (folder.path().to_owned(), sources::read(folder.path())));
    (folders.collect(), files.into_iter().map(DirEntry::into_path).filter(|file| tfvars::is_tfvars(file)).collect())
}

/// The folders that create something. One with a file that cannot be read may, and `verify` says what is wrong there.
fn modules(folders: &Folders) -> BTreeSet<&Path> {
    let is_module = |(folder, files): &(&PathBuf, &Vec<File>)| {
        let creates = ["resource", "module"].iter().any(|kind| sources::blocks(files, kind).next().is_some());
        creates || mocklord_verify::is_unit(folder) || hcl::files_in(folder).is_ok_and(|all| all.len() > files.len())
    };
    folders.iter().filter(is_module).map(|(folder, _)| folder.as_path()).collect()
}

fn root_modules<'a>(root: &Path, folders: &Folders, modules: &BTreeSet<&'a Path>) -> BTreeSet<&'a Path> {
    let called: BTreeSet<PathBuf> =
        folders.iter().flat_map(|(folder, files)| sources::modules(folder, files)).collect();
    let units: BTreeSet<&Path> = modules.iter().copied().filter(|folder| mocklord_verify::is_unit(folder)).collect();
    // One with others below it is only there to be included.
    let included: BTreeSet<&Path> = units.iter().flat_map(|unit| unit.ancestors().skip(1)).collect();
    let is_root = |folder: &&Path| {
        if units.contains(folder) {
            return !included.contains(folder);
        }
        let has_provider = sources::blocks(&folders[*folder], "provider").next().is_some();
        let is_in_a_library = !units.is_empty() || name_of(folder, root).split('/').any(|part| part == "modules");
        !called.contains(*folder) && (has_provider || !is_in_a_library)
    };
    modules.iter().copied().filter(is_root).collect()
}

/// A Terragrunt unit says by itself which files it reads.
fn environments<'a>(root: &Path, folder: &'a Path, files: &'a [File], values: &Values) -> Vec<Found<'a>> {
    let declared = sources::blocks(files, "variable").map(|block| block.label(0)).collect();
    let environments =
        if mocklord_verify::is_unit(folder) { [Default::default()].into() } else { values.of(folder, &declared) };
    let found = |(environment, variables): (String, Vec<PathBuf>)| {
        let suffix = if environment.is_empty() { String::new() } else { format!(":{environment}") };
        Found { name: name_of(folder, root) + &suffix, folder, files, environment, variables }
    };
    environments.into_iter().map(found).collect()
}

fn table(stack: &Found, all: &[Found], root: &Path) -> Table {
    let mut table = Table::new();
    table["name"] = value(&stack.name);
    table["path"] = value(name_of(stack.folder, root));
    if !stack.variables.is_empty() {
        table["var-file"] = value(Array::from_iter(stack.variables.iter().map(|file| name_of(file, stack.folder))));
    }
    let layers: BTreeSet<&str> = layers(stack, all).map(|layer| &*layer.name).collect();
    if !layers.is_empty() {
        table["builds-on"] = value(Array::from_iter(layers));
    }
    table
}

/// For each remote state, the stack beside this one that has its name and the same environment.
fn layers<'a>(stack: &'a Found, all: &'a [Found]) -> impl Iterator<Item = &'a Found<'a>> {
    let states = sources::blocks(stack.files, "data").filter(|block| block.label(0) == "terraform_remote_state");
    states.filter_map(move |state| {
        let is_meant = |other: &&Found| {
            let name = other.folder.file_name().unwrap_or_default().to_string_lossy();
            let is_beside = other.folder != stack.folder && other.folder.parent() == stack.folder.parent();
            let fits = other.environment.is_empty() || other.environment == stack.environment;
            is_beside && fits && name.replace('-', "_") == state.label(1).replace('-', "_")
        };
        all.iter().find(is_meant)
    })
}
