//! A repository's stacks as an older version of its files has them.

use std::path::Path;

use mocklord_terraform::hcl;

use crate::file::{self, SettingsFile};
use crate::{OldTree, Repository, Stack};

impl Repository {
    /// A stack keeps its name. None of them is chosen.
    pub fn older(&self, tree: &OldTree) -> Self {
        let is_listed = self.stacks.iter().any(|stack| stack.settings.path.is_some());
        // A list that cannot be read was never used.
        let listed = tree.find(&self.folder).filter(|_| is_listed).and_then(|folder| Self::listed_in(&folder).ok());
        if let Some(mut old) = listed.filter(|old| !old.stacks.is_empty()) {
            for stack in &mut old.stacks {
                let new = self.stacks.iter().find(|new| new.name == stack.name);
                stack.settings = new.map_or(stack.settings.clone(), |new| new.settings.with_inputs_of(&stack.settings));
            }
            return old;
        }
        let kept =
            Vec::from_iter(self.stacks.iter().enumerate().filter_map(|(index, it)| Some((index, it.older(tree)?))));
        let indexes = Vec::from_iter(kept.iter().map(|(index, _)| *index));
        let link = |(index, stack): (usize, Stack)| {
            let layers =
                self.stacks[index].builds_on.iter().filter_map(|layer| indexes.iter().position(|it| it == layer));
            // A unit's own file says what it has depended on.
            let builds_on = layers.filter(|_| !mocklord_verify::is_unit(&stack.folder)).collect();
            Stack { builds_on, ..stack }
        };
        let folder = tree.find(&self.folder).unwrap_or(self.folder.clone());
        Self { folder, stacks: kept.into_iter().map(link).collect() }
    }

    /// Those that build on a stack, directly or not.
    pub fn above(&self, index: usize) -> impl Iterator<Item = usize> {
        (0..self.stacks.len()).filter(move |&other| self.layers_of(other).is_ok_and(|layers| layers.contains(&index)))
    }
}

impl Stack {
    fn older(&self, tree: &OldTree) -> Option<Self> {
        let folder = tree.find(&self.folder).filter(|folder| is_stack(folder))?;
        let has_settings = folder.join(file::NAME).is_file() && self.settings.path.is_none();
        let settings = match SettingsFile::read(&folder).ok().filter(|_| has_settings) {
            Some(old) => self.settings.with_inputs_of(&old),
            None => {
                let var_file = self.settings.var_file.iter().map(|file| tree.find(file).unwrap_or(file.clone()));
                SettingsFile { var_file: var_file.collect(), ..self.settings.clone() }
            }
        };
        Some(Self::new(self.name.clone(), folder, settings))
    }
}

pub fn is_stack(folder: &Path) -> bool {
    mocklord_verify::is_unit(folder) || hcl::files_in(folder).is_ok_and(|files| !files.is_empty())
}
