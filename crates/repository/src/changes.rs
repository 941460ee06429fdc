//! The stacks that a change touches. In doubt, a stack is touched.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use mocklord_terraform::environment::is_about_a_repository;

use super::{Repository, Stack, file, sources};

/// The files that differ from where the working tree branched off `reference`, new ones included.
pub fn since(root: &Path, reference: &str) -> Result<Vec<PathBuf>> {
    let is_first_commit = reference == "HEAD" && git(root, &["rev-parse", "--verify", "HEAD"]).is_err();
    let mut changed = if is_first_commit {
        git(root, &["ls-files", "-z"])?
    } else {
        git(root, &["diff", "--name-only", "--no-renames", "-z", "--merge-base", "--end-of-options", reference, "--"])?
    };
    changed.extend(git(root, &["ls-files", "--others", "--exclude-standard", "-z"])?);
    Ok(changed)
}

/// Leaves chosen only the stacks that these files touch, or whose layers they do.
pub fn narrow(repository: &mut Repository, changed: &[PathBuf]) -> Result<()> {
    let listed = repository.stacks.iter().flat_map(|stack| files_of(repository, stack)).collect();
    let touched: Vec<bool> =
        repository.stacks.iter().map(|stack| is_touched(repository, stack, &listed, changed)).collect();
    for index in 0..repository.stacks.len() {
        let is_touched = touched[index] || repository.layers_of(index)?.into_iter().any(|layer| touched[layer]);
        repository.stacks[index].is_chosen &= is_touched;
    }
    Ok(())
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
        is_within(&own) || is_within(&reach) && !is_for_another || is_unit && is_nobodys(path)
    })
}

fn git(root: &Path, arguments: &[&str]) -> Result<Vec<PathBuf>> {
    let variables = std::env::vars_os().filter(|(name, _)| !is_about_a_repository(&name.to_string_lossy()));
    let output = Command::new("git").args(arguments).current_dir(root).env_clear().envs(variables).output();
    let output = output.context("--changed-since needs git")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "git cannot tell what has changed: {}",
        complaint.lines().next().unwrap_or_default()
    );
    Ok(String::from_utf8_lossy(&output.stdout).split_terminator('\0').map(|name| root.join(name)).collect())
}
