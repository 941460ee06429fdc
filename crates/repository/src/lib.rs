//! The stacks of a repository, as its `mocklord.toml` lists them.

pub mod accept;
pub mod changes;
pub mod file;
pub mod git;
pub mod init;
mod old_tree;
mod older;
mod sources;
pub mod stale;
mod tfvars;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use mocklord_verify::Outline;

use self::file::SettingsFile;
pub use self::old_tree::OldTree;
pub use self::older::is_stack;

pub struct Repository {
    /// The folder of the file that lists the stacks, or else that of the only one.
    pub folder: PathBuf,
    pub stacks: Vec<Stack>,
}

pub struct Stack {
    pub name: String,
    pub folder: PathBuf,
    pub settings: SettingsFile,
    /// Of a Terragrunt unit, once it is known to be needed.
    pub outline: Outline,
    /// The indexes of the stacks that it builds on directly.
    pub builds_on: Vec<usize>,
    /// Whether it gets a verdict of its own, and is not only a layer of another.
    pub is_chosen: bool,
}

impl Repository {
    /// The listed stacks in and below a folder are the chosen ones. If there are none, it is a stack by itself.
    pub fn around(folder: &Path) -> Result<Self> {
        let asked = fs::canonicalize(folder).with_context(|| format!("cannot open {}", folder.display()))?;
        let own = SettingsFile::read(folder)?;
        let root = root_of(&asked);
        for above in
            asked.ancestors().take_while(|above| root.is_some_and(|root| above.starts_with(root)) || *above == asked)
        {
            let mut repository = Self::listed_in(above)?;
            for stack in &mut repository.stacks {
                stack.is_chosen = above == asked || stack.folder.starts_with(&asked);
            }
            if repository.chosen().next().is_some() {
                return Ok(repository);
            }
        }
        let only = Stack { is_chosen: true, ..Stack::new(folder.display().to_string(), asked.clone(), own) };
        Ok(Self { folder: asked, stacks: vec![only] })
    }

    fn listed_in(folder: &Path) -> Result<Self> {
        let mut defaults = SettingsFile::read(folder)?;
        let tables = std::mem::take(&mut defaults.stack);
        let in_file = || folder.join(file::NAME).display().to_string();
        let stacks = tables.into_iter().map(|table| Stack::listed(table, &defaults, folder));
        let stacks = stacks.collect::<Result<_>>().with_context(in_file)?;
        let mut repository = Self { folder: folder.to_owned(), stacks };
        repository.link().with_context(in_file)?;
        Ok(repository)
    }

    fn link(&mut self) -> Result<()> {
        for index in 0..self.stacks.len() {
            let Stack { name, settings, .. } = &self.stacks[index];
            ensure!(self.find(name)? == index, "two stacks are called '{name}'; give each a `name` of its own");
            self.stacks[index].builds_on =
                settings.builds_on.iter().map(|name| self.find(name)).collect::<Result<_>>()?;
        }
        (0..self.stacks.len()).try_for_each(|index| self.layers_of(index).map(drop))
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.stacks.iter().position(|stack| stack.name == name)
    }

    fn find(&self, name: &str) -> Result<usize> {
        self.position(name).with_context(|| {
            let nearest =
                self.stacks.iter().map(|stack| &*stack.name).min_by_key(|it| strsim::damerau_levenshtein(name, it));
            format!("there is no stack '{name}'; the nearest is '{}'", nearest.unwrap_or_default())
        })
    }

    pub fn chosen(&self) -> impl Iterator<Item = usize> {
        (0..self.stacks.len()).filter(|&index| self.stacks[index].is_chosen)
    }

    pub fn choose(&mut self, names: &[String]) -> Result<()> {
        let named: BTreeSet<usize> = names.iter().map(|name| self.find(name)).collect::<Result<_>>()?;
        self.stacks.iter_mut().enumerate().for_each(|(index, stack)| stack.is_chosen = named.contains(&index));
        Ok(())
    }

    /// Makes the stack in a folder a layer of this one, whether it is listed or not.
    pub fn add_layer(&mut self, index: usize, folder: PathBuf) -> Result<()> {
        if self.stacks[index].builds_on.iter().any(|&layer| self.stacks[layer].folder == folder) {
            return Ok(());
        }
        let layer = self.stacks.iter().position(|stack| stack.folder == folder).unwrap_or(self.stacks.len());
        if layer == self.stacks.len() {
            let settings = SettingsFile::read(&folder)?;
            self.stacks.push(Stack::new(name_of(&folder, &self.folder), folder, settings));
        }
        self.stacks[index].builds_on.push(layer);
        Ok(())
    }

    /// All that a stack builds on, each after those that it builds on itself.
    pub fn layers_of(&self, index: usize) -> Result<Vec<usize>> {
        let mut order = Vec::new();
        self.visit(index, &mut Vec::new(), &mut order)?;
        order.pop();
        Ok(order)
    }

    fn visit(&self, index: usize, path: &mut Vec<usize>, order: &mut Vec<usize>) -> Result<()> {
        if let Some(start) = path.iter().position(|&above| above == index) {
            let circle: Vec<&str> = path[start..].iter().chain([&index]).map(|&it| &*self.stacks[it].name).collect();
            bail!("stacks build on each other in a circle: {}", circle.join(", "));
        }
        if !order.contains(&index) {
            path.push(index);
            self.stacks[index].builds_on.iter().try_for_each(|&layer| self.visit(layer, path, order))?;
            path.pop();
            order.push(index);
        }
        Ok(())
    }

    /// The folder that paths in reports are from.
    pub fn root(&self) -> &Path {
        root_of(&self.folder).unwrap_or(&self.folder)
    }
}

impl Stack {
    fn new(name: String, folder: PathBuf, settings: SettingsFile) -> Self {
        Self { name, folder, settings, outline: Outline::default(), builds_on: Vec::new(), is_chosen: false }
    }

    /// Its table wins over the file in its folder, and that over the top of the file that lists it.
    fn listed(table: SettingsFile, defaults: &SettingsFile, root: &Path) -> Result<Self> {
        let path = table.path.as_ref().context("a [[stack]] has no `path`")?;
        let folder = fs::canonicalize(root.join(path)).with_context(|| format!("cannot open {}", path.display()))?;
        let own = if folder == root { SettingsFile::default() } else { SettingsFile::read(&folder)? };
        let name = table.name.clone().unwrap_or_else(|| name_of(&folder, root));
        let settings = table.within(&folder).over(own.over(defaults.clone()));
        Ok(Self::new(name, folder, settings))
    }
}

/// The folder that paths in reports are from, when the stacks in this one are not known.
pub fn root_around(folder: &Path) -> PathBuf {
    let folder = fs::canonicalize(folder).or_else(|_| std::path::absolute(folder)).unwrap_or_default();
    root_of(&folder).unwrap_or(&folder).to_owned()
}

/// The top of the Git repository that a folder is in.
fn root_of(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|above| above.join(".git").exists())
}

/// `live/network`, or `.` for the root itself.
fn name_of(path: &Path, root: &Path) -> String {
    let path = pathdiff::diff_paths(path, root).unwrap_or_else(|| path.to_owned());
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    if parts.is_empty() { ".".into() } else { parts.join("/") }
}
