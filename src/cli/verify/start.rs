//! Where each stack's change starts: at older code, or at a state.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use mocklord_repository::git::Git;
use mocklord_repository::{OldTree, Repository, changes, file, is_stack};
use mocklord_verify::Deployment;

use super::Verify;

#[derive(Clone)]
pub enum Start {
    Code(Rc<OldCode>),
    State(Rc<Deployment>),
}

pub struct OldCode {
    pub tree: OldTree,
    pub repository: Repository,
    /// For each present stack, whether it or one of its layers may differ here.
    pub touched: Vec<bool>,
    /// Whether the tree is that of one stack alone, whose layers are deployed as they are now.
    pub is_of_one_stack: bool,
}

/// Reads each file and each commit once, however many stacks start from it. A pipe could not be read twice.
pub struct Starts<'a> {
    verify: &'a Verify,
    repository: &'a Repository,
    /// Where `--changed-since` has found the working tree to branch off, with the stacks that have changed since.
    implied: Option<(String, Vec<bool>)>,
    states: BTreeMap<PathBuf, Rc<Deployment>>,
    commits: BTreeMap<String, Rc<OldCode>>,
}

impl<'a> Starts<'a> {
    pub fn new(verify: &'a Verify, repository: &'a Repository, implied: Option<(String, Vec<bool>)>) -> Self {
        Self { verify, repository, implied, states: BTreeMap::new(), commits: BTreeMap::new() }
    }

    /// Of a stack that gets a verdict.
    pub async fn of(&mut self, index: usize) -> Result<Option<Start>> {
        if self.verify.from_nothing {
            return Ok(None);
        }
        let stack = &self.repository.stacks[index];
        let Some(from) = self.verify.from.clone().map(file::PathOrName::from).or(stack.settings.from.clone()) else {
            let implied = self.implied.as_ref().filter(|(_, touched)| touched[index]);
            let Some(commit) = implied.map(|(commit, _)| commit.clone()) else { return Ok(None) };
            return self.commit(commit).await.map(Some);
        };
        if from.path.is_dir() {
            return self.folder(index, &from.path).await.map(Some);
        }
        if from.path.exists() {
            return Ok(Some(Start::State(self.state(&from.path)?)));
        }
        let commit = Git(self.repository.root()).commit(&from.written.to_string_lossy());
        let written = from.written.display();
        let commit = commit
            .ok()
            .with_context(|| format!("cannot start from {written}: there is no such folder, file or Git reference"))?;
        self.commit(commit).await.map(Some)
    }

    /// The state that the settings of a layer, or of a stack above, name. A reference on the command line is for all.
    pub fn state_of(&mut self, index: usize) -> Result<Option<Rc<Deployment>>> {
        let is_overruled = self.verify.from.as_ref().is_some_and(|from| !from.exists());
        let from = self.repository.stacks[index].settings.from.as_ref().filter(|_| !is_overruled);
        from.filter(|from| from.path.is_file()).map(|from| self.state(&from.path)).transpose()
    }

    pub fn state(&mut self, path: &Path) -> Result<Rc<Deployment>> {
        let key = std::fs::canonicalize(path).unwrap_or(path.to_owned());
        if !self.states.contains_key(&key) {
            let here = std::env::current_dir().unwrap_or_default();
            let shown = path_clean::clean(path.strip_prefix(here).unwrap_or(path));
            // Behind a symbolic link, `..` leads elsewhere than the text says.
            let is_same = std::fs::canonicalize(&shown).is_ok_and(|file| file == key);
            self.states.insert(key.clone(), Deployment::read(if is_same { &shown } else { path })?.into());
        }
        Ok(Rc::clone(&self.states[&key]))
    }

    /// The names of the stacks that an older version lists, and this one does not.
    pub fn dropped(&self) -> impl Iterator<Item = &str> {
        let old = self.commits.values().flat_map(|code| &code.repository.stacks);
        let listed = old.filter(|stack| stack.settings.path.is_some()).map(|stack| &*stack.name);
        listed.filter(|name| self.repository.position(name).is_none())
    }

    async fn commit(&mut self, commit: String) -> Result<Start> {
        if !self.commits.contains_key(&commit) {
            let code = self.old_code(OldTree::of_commit(self.repository.root(), &commit)?, false).await?;
            self.commits.insert(commit.clone(), code);
        }
        Ok(Start::Code(Rc::clone(&self.commits[&commit])))
    }

    /// It is an older version of the stack, or of the folder that lists the stacks.
    async fn folder(&self, index: usize, old: &Path) -> Result<Start> {
        let (stack, is_of_one_stack) = (&self.repository.stacks[index], is_stack(old));
        let tree = OldTree::in_folder(if is_of_one_stack { &stack.folder } else { &self.repository.folder }, old)?;
        let code = self.old_code(tree, is_of_one_stack).await?;
        ensure!(!code.repository.stacks.is_empty(), "cannot start from {}: it has no .tf files", old.display());
        Ok(Start::Code(code))
    }

    async fn old_code(&self, tree: OldTree, is_of_one_stack: bool) -> Result<Rc<OldCode>> {
        let mut repository = self.repository.older(&tree);
        let touched = match &tree.changed {
            Some(changed) => changes::touched(self.repository, changed)?,
            None => vec![true; self.repository.stacks.len()],
        };
        let is_needed = |name: &str| {
            self.repository
                .position(name)
                .is_some_and(|index| touched[index] || self.repository.stacks[index].is_chosen)
        };
        repository.stacks.iter_mut().for_each(|stack| stack.is_chosen = is_needed(&stack.name) && !is_of_one_stack);
        // A unit that cannot be read fails again when it is applied, and is then reported.
        let _ = self.verify.add_dependencies(&mut repository).await;
        Ok(Rc::new(OldCode { tree, repository, touched, is_of_one_stack }))
    }
}
