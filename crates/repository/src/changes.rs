//! The stacks that a change touches. In doubt, a stack is touched.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Repository, Stack, file, sources};

/// For each stack, whether these files touch it or one of its layers.
pub fn touched(repository: &Repository, changed: &[PathBuf]) -> Result<Vec<bool>> {
    let listed = repository.stacks.iter().flat_map(|stack| files_of(repository, stack)).collect();
    let directly =
        Vec::from_iter(repository.stacks.iter().map(|stack| is_touched(repository, stack, &listed, changed)));
    let with_layers =
        |index: usize| Ok(directly[index] || repository.layers_of(index)?.into_iter().any(|it| directly[it]));
    (0..repository.stacks.len()).map(with_layers).collect()
}

fn files_of(repository: &Repository, stack: &Stack) -> BTreeSet<PathBuf> {
    stack.settings.files().map(|file| sources::resolve(&repository.folder, file)).collect()
}

/// `listed` has the files that the settings of any stack name.
fn is_touched(repository: &Repository, stack: &Stack, listed: &BTreeSet<PathBuf>, changed: &[PathBuf]) -> bool {
    let mut own = files_of(repository, stack);
    own.insert(repository.folder.join(file::NAME));
    let reach = sources::reach(&stack.folder);
    // A unit's source and includes may be computed, so it may use any file that is not another stack's.
    let is_unit = mocklord_verify::is_unit(&stack.folder);
    let is_nobodys = |path: &Path| !repository.stacks.iter().any(|other| path.starts_with(&other.folder));
    changed.iter().any(|path| {
        let is_within = |places: &BTreeSet<PathBuf>| path.ancestors().any(|above| places.contains(above));
        let is_loaded_anyway = path.ends_with("terraform.tfvars") || path.to_string_lossy().contains(".auto.tfvars");
        let is_for_another = listed.contains(path) && !is_loaded_anyway;
        // A submodule is named as a whole.
        let is_above = path.is_dir() && reach.iter().any(|place| place.starts_with(path));
        is_above || is_within(&own) || is_within(&reach) && !is_for_another || is_unit && is_nobodys(path)
    })
}
