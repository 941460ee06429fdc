//! `mocklord init`: finds a repository's stacks, and lists them in a new `mocklord.toml`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use mocklord_terraform::hcl::File;
use mocklord_verify::report::counted;
use toml_edit::{Array, ArrayOfTables, DocumentMut, Table, value};
use walkdir::{DirEntry, WalkDir};

use super::{file, name_of, sources};
use crate::cli::print;

const HEADING: &str = "# The stacks that `mocklord verify` checks. A stack's files are named from its `path`.\n\n";
/// Folders that hold other people's code.
const PASSED_OVER: &[&str] = &["node_modules", "target", "vendor"];
/// Words that mark a file of values as one to copy, and not an environment.
const EXAMPLES: &[&str] = &["example", "sample", "template"];

/// Find the root modules and Terragrunt units of a repository, and list them in a mocklord.toml
#[derive(clap::Args)]
pub struct Init {
    /// The top of the repository
    #[arg(default_value = ".")]
    dir: PathBuf,
}

/// One root module in one environment.
struct Found<'a> {
    name: String,
    folder: &'a Path,
    files: &'a [File],
    variables: Option<PathBuf>,
}

impl Init {
    pub fn run(self) -> Result<ExitCode> {
        let root = fs::canonicalize(&self.dir).with_context(|| format!("cannot open {}", self.dir.display()))?;
        let path = self.dir.join(file::NAME);
        ensure!(path.symlink_metadata().is_err(), "{} exists already", path.display());
        let roots = root_modules(&root);
        let stacks: Vec<Found> = roots.iter().flat_map(|(folder, files)| environments(&root, folder, files)).collect();
        ensure!(!stacks.is_empty(), "{} has no root module and no Terragrunt unit", self.dir.display());

        let mut document = DocumentMut::new();
        let tables: ArrayOfTables = stacks.iter().map(|stack| table(stack, &stacks, &root)).collect();
        document["stack"] = tables.into();
        let text = format!("{HEADING}{document}");
        let written = fs::File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes()));
        written.with_context(|| format!("cannot write {}", path.display()))?;
        print(format!(
            "{} lists {}. Read it, and then run: mocklord verify\n",
            path.display(),
            counted(stacks.len(), "stack")
        ))
    }
}

fn root_modules(root: &Path) -> BTreeMap<PathBuf, Vec<File>> {
    let is_own = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || entry.file_type().is_dir() && !name.starts_with('.') && !PASSED_OVER.contains(&&*name)
    };
    let folders = WalkDir::new(root).into_iter().filter_entry(is_own).flatten().map(DirEntry::into_path);
    let mut found: BTreeMap<PathBuf, Vec<File>> =
        folders.map(|folder| (folder.clone(), sources::read(&folder))).collect();
    let called: BTreeSet<PathBuf> = found.iter().flat_map(|(folder, files)| sources::modules(folder, files)).collect();
    let units: BTreeSet<PathBuf> = found.keys().filter(|folder| mocklord_verify::is_unit(folder)).cloned().collect();
    found.retain(|folder, files| {
        if units.contains(folder) {
            // One with others below it is only there to be included.
            return !units.iter().any(|other| other != folder && other.starts_with(folder));
        }
        let has_provider = sources::blocks(files, "provider").next().is_some();
        let is_in_a_library = !units.is_empty() || name_of(folder, root).split('/').any(|part| part == "modules");
        !files.is_empty() && !called.contains(folder) && (has_provider || !is_in_a_library)
    });
    found
}

/// A stack for each file of values that Terraform does not load by itself, or else a single one.
fn environments<'a>(root: &Path, folder: &'a Path, files: &'a [File]) -> Vec<Found<'a>> {
    let is_environment = |path: &PathBuf| {
        let name = name_of(path, folder);
        let Some(stem) = name.trim_end_matches(".json").strip_suffix(".tfvars") else { return false };
        let is_of_another = path.parent().is_some_and(|parent| parent != folder && !sources::read(parent).is_empty());
        let is_special =
            stem == "terraform" || stem.ends_with(".auto") || stem.contains("backend") || stem.starts_with('.');
        !is_special && !is_of_another && !EXAMPLES.iter().any(|word| stem.contains(word))
    };
    let nearby = WalkDir::new(folder).max_depth(3).sort_by_file_name().into_iter().flatten().map(DirEntry::into_path);
    let mut variables: Vec<Option<PathBuf>> = nearby.filter(is_environment).map(Some).collect();
    if variables.is_empty() || mocklord_verify::is_unit(folder) {
        variables = vec![None];
    }
    let found = |variables: Option<PathBuf>| {
        let suffix = variables.as_ref().map(|file| format!(":{}", environment(file, folder))).unwrap_or_default();
        Found { name: name_of(folder, root) + &suffix, folder, files, variables }
    };
    variables.into_iter().map(found).collect()
}

/// `staging` for `staging.tfvars`, and `env/staging` for `env/staging.tfvars.json`.
fn environment(file: &Path, folder: &Path) -> String {
    name_of(file, folder).trim_end_matches(".json").trim_end_matches(".tfvars").into()
}

fn table(stack: &Found, all: &[Found], root: &Path) -> Table {
    let mut table = Table::new();
    table["name"] = value(&stack.name);
    table["path"] = value(name_of(stack.folder, root));
    if let Some(file) = &stack.variables {
        table["var-file"] = value(Array::from_iter([name_of(file, stack.folder)]));
    }
    let layers: BTreeSet<&str> = layers(stack, all).map(|layer| &*layer.name).collect();
    if !layers.is_empty() {
        table["builds-on"] = value(Array::from_iter(layers));
    }
    table
}

/// For each remote state, the stack beside this one that has its name and the same environment.
fn layers<'a>(stack: &'a Found, all: &'a [Found]) -> impl Iterator<Item = &'a Found<'a>> {
    let environment_of = |it: &Found| it.variables.as_ref().map(|file| environment(file, it.folder));
    let states = sources::blocks(stack.files, "data").filter(|block| block.label(0) == "terraform_remote_state");
    states.filter_map(move |state| {
        let is_meant = |other: &&Found| {
            let name = other.folder.file_name().unwrap_or_default().to_string_lossy();
            let is_beside = other.folder != stack.folder && other.folder.parent() == stack.folder.parent();
            let fits = other.variables.is_none() || environment_of(other) == environment_of(stack);
            is_beside && fits && name.replace('-', "_") == state.label(1).replace('-', "_")
        };
        all.iter().find(is_meant)
    })
}
