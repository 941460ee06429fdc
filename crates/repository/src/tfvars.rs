//! Which `.tfvars` files belong to which stack, and to which of its environments.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use mocklord_terraform::hcl::File;

use super::name_of;

/// Words that mark a file as one to copy, or as a backend's settings.
const NO_ENVIRONMENT: &[&str] = &["backend", "example", "sample", "template"];
/// The names of shared files that are for every stack.
const COMMON: &[&str] = &["all", "common", "default", "defaults", "global", "globals", "shared", "terraform"];
/// How many parts the path from a stack to one of its own files may have.
const DEEPEST: usize = 3;

/// The files of each environment, with the one that wins last. A stack's only environment may have no name.
pub type Environments = BTreeMap<String, Vec<PathBuf>>;

pub struct Values<'a> {
    /// By the folder of the stack or module that they lie in.
    own: BTreeMap<&'a Path, Vec<&'a Path>>,
    shared: Vec<Shared<'a>>,
}

/// A file that lies in no stack, such as `variables/staging/network.tfvars`.
struct Shared<'a> {
    path: &'a Path,
    /// The nearest folder above it that has stacks. It is for none but those.
    scope: &'a Path,
    /// The name of a stack's folder, if its path has one.
    stack: Option<String>,
    /// Empty if it is for all.
    environment: String,
    is_common: bool,
    variables: BTreeSet<String>,
}

impl<'a> Values<'a> {
    /// `modules` has the folders of the stacks too.
    pub fn new(files: &'a [PathBuf], stacks: &BTreeSet<&'a Path>, modules: &BTreeSet<&'a Path>) -> Self {
        let with_stacks: BTreeSet<&Path> = stacks.iter().flat_map(|stack| stack.ancestors()).collect();
        let mut own: BTreeMap<&Path, Vec<&Path>> = BTreeMap::new();
        // By their scope, and the folder in it that they lie under.
        let mut groups: BTreeMap<(&Path, Option<&Path>), Vec<&Path>> = BTreeMap::new();
        for file in files {
            if let Some(module) = file.ancestors().find_map(|above| modules.get(above)) {
                own.entry(module).or_default().push(file);
            } else if let Some(scope) = file.ancestors().find(|above| with_stacks.contains(above)) {
                let under = file.ancestors().skip(1).find(|above| above.parent() == Some(scope));
                groups.entry((scope, under)).or_default().push(file);
            }
        }
        let names: BTreeSet<String> = stacks.iter().map(|stack| folder_name(stack)).collect();
        let shared = groups.into_iter().flat_map(|((scope, _), files)| Shared::read_all(&files, scope, &names));
        Self { shared: shared.collect(), own }
    }

    /// `declared` has the names of the stack's variables.
    pub fn of(&self, stack: &Path, declared: &BTreeSet<&str>) -> Environments {
        let name = Some(folder_name(stack));
        let nearby = || self.shared.iter().filter(|file| stack.starts_with(file.scope));
        let named = nearby().filter(|file| file.stack == name).map(|file| (file.environment.clone(), file.path));
        let own = self.own.get(stack).into_iter().flatten();
        let own = own.filter_map(|&file| Some((own_environment(file, stack)?, file)));
        let specific: Vec<(String, &Path)> = named.chain(own).collect();
        let sets_a_variable = |file: &&Shared| file.variables.iter().any(|name| declared.contains(&**name));
        let mut general: Vec<&Shared> = nearby().filter(|file| file.stack.is_none()).filter(sets_a_variable).collect();
        general.sort_by_key(|file| !file.is_common);
        let general: Vec<(String, &Path)> = general.iter().map(|file| (file.environment.clone(), file.path)).collect();

        // Files for this very stack say which environments it has.
        let names_in = |files: &[(String, &Path)]| -> BTreeSet<String> {
            files.iter().map(|(name, _)| name.clone()).filter(|name| !name.is_empty()).collect()
        };
        let names = [names_in(&specific), names_in(&general)].into_iter().find(|names| !names.is_empty());
        let files_of = |name: &str| {
            let mut files: Vec<_> =
                general.iter().chain(&specific).filter(|(it, _)| it.is_empty() || it == name).collect();
            files.sort_by_key(|(it, _)| !it.is_empty());
            files.into_iter().map(|(_, file)| file.to_path_buf()).collect()
        };
        let names = names.unwrap_or_else(|| [String::new()].into());
        names.into_iter().map(|name| (name.clone(), files_of(&name))).collect()
    }
}

impl<'a> Shared<'a> {
    /// What tells the files of one group apart is their stacks and their environments.
    fn read_all(files: &[&'a Path], scope: &'a Path, stacks: &BTreeSet<String>) -> Vec<Self> {
        let holds_all = |folder: &&Path| files.iter().all(|file| file.starts_with(folder));
        let top = files.first().and_then(|file| file.ancestors().skip(1).find(holds_all)).unwrap_or(scope);
        let mut read: Vec<Self> = files.iter().filter_map(|file| Self::read(file, top, scope, stacks)).collect();
        // Among files that have the names of stacks, one with another name is that of a stack which is gone.
        let is_named = |file: &&Self| file.stack == stem(file.path, file.path.parent().unwrap_or(top));
        let by_stack: BTreeSet<_> = read.iter().filter(is_named).map(|file| file.path.parent()).collect();
        read.retain(|file| file.stack.is_some() || file.is_common || !by_stack.contains(&file.path.parent()));
        read
    }

    fn read(path: &'a Path, top: &Path, scope: &'a Path, stacks: &BTreeSet<String>) -> Option<Self> {
        let stem = stem(path, top)?;
        let mut parts: Vec<&str> = stem.trim_end_matches(".auto").split('/').collect();
        let is_common = parts.pop_if(|last| COMMON.contains(last)).is_some();
        let named = parts.iter_mut().rev().find_map(|part| take_name(part, stacks));
        let stack = named.or_else(|| stacks.get(&folder_name(top))).cloned();
        parts.retain(|part| !part.is_empty());
        let environment = Some(parts.join("/")).filter(|name| is_environment(name))?;
        let attributes = File::read(path).map(|file| file.body.attributes).unwrap_or_default();
        let variables = attributes.into_iter().map(|attribute| attribute.name).collect();
        Some(Self { path, scope, stack, environment, is_common, variables })
    }
}

pub fn is_tfvars(file: &Path) -> bool {
    stem(file, file.parent().unwrap_or(file)).is_some()
}

/// `env/staging` for `env/staging.tfvars.json`.
fn stem(file: &Path, folder: &Path) -> Option<String> {
    name_of(file, folder).trim_end_matches(".json").strip_suffix(".tfvars").map(str::to_owned)
}

/// None for a file that Terraform loads by itself.
fn own_environment(file: &Path, stack: &Path) -> Option<String> {
    let is_loaded_anyway = |stem: &str| stem == "terraform" || stem.ends_with(".auto");
    stem(file, stack).filter(|it| it.split('/').count() <= DEEPEST && !is_loaded_anyway(it) && is_environment(it))
}

fn is_environment(name: &str) -> bool {
    !name.starts_with('.') && !NO_ENVIRONMENT.iter().any(|word| name.contains(word))
}

/// Leaves `staging` of `network-staging` and of `staging.network`, and nothing of `network`. The longest name counts.
fn take_name<'a>(part: &mut &str, names: &'a BTreeSet<String>) -> Option<&'a String> {
    let cuts = part.match_indices(['-', '_', '.']).map(|(at, _)| (&part[..at], &part[at + 1..]));
    let readings = cuts.flat_map(|(start, end)| [(start, end), (end, start)]).chain([(*part, "")]);
    let known = readings.filter_map(|(name, rest)| Some((names.get(name)?, rest)));
    let (name, rest) = known.max_by_key(|(name, _)| name.len())?;
    *part = rest;
    Some(name)
}

fn folder_name(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
