//! Which stacks count as deployed when a change starts at older code, and with which settings.

use std::rc::Rc;

use anyhow::Result;
use mocklord_repository::Repository;
use mocklord_verify::{Deployment, Settings};

use super::Verify;
use super::start::{OldCode, Starts};

pub struct Deployed<'a, 'b> {
    pub verify: &'a Verify,
    pub repository: &'a Repository,
    pub old: &'a OldCode,
    pub starts: &'a mut Starts<'b>,
}

impl Deployed<'_, '_> {
    /// A stack, its layers and the stacks above it, each after its own layers.
    pub fn around(mut self, index: usize) -> Result<Vec<Settings>> {
        let mut all = if self.old.is_of_one_stack { self.on_present_layers(index)? } else { self.in_old_tree(index)? };
        // What is deployed has got past the policies of its time.
        all.iter_mut().for_each(|settings| settings.sandbox.policies = None);
        Ok(all)
    }

    fn on_present_layers(&mut self, index: usize) -> Result<Vec<Settings>> {
        let stack = &self.repository.stacks[index];
        let layers = self.repository.layers_of(index)?.into_iter().map(|layer| self.as_it_is(layer));
        let mut all = layers.collect::<Result<Vec<_>>>()?;
        let builds_on = all.iter().map(|layer| layer.name.clone()).collect();
        let old = self.old.repository.position(&stack.name).map(|old| self.as_it_was(old)).transpose()?;
        all.extend(old.map(|old| Settings { builds_on, outline: stack.outline.clone(), ..old }));
        Ok(all)
    }

    fn in_old_tree(&mut self, index: usize) -> Result<Vec<Settings>> {
        let (repository, old) = (self.repository, &self.old.repository);
        let in_old = |present: usize| old.position(&repository.stacks[present].name);
        let own = in_old(index);
        let mut wanted = Vec::from_iter(repository.layers_of(index)?.into_iter().filter_map(in_old).chain(own));
        for above in own.into_iter().flat_map(|own| old.above(own)) {
            // One that has a state is rebuilt beside the stack.
            wanted.extend(self.state_of_old(above)?.is_none().then_some(above));
        }
        let mut order = Vec::new();
        for stack in wanted {
            let needed = old.layers_of(stack)?.into_iter().chain([stack]);
            order.extend(Vec::from_iter(needed.filter(|it| !order.contains(it))));
        }
        let settings = |stack: usize| {
            let has_state = self.state_of_old(stack)?.is_some();
            let present = repository.position(&old.stacks[stack].name).filter(|&present| present != index);
            match present.filter(|&present| has_state || !self.old.touched[present]) {
                Some(present) => self.as_it_is(present),
                None => self.as_it_was(stack),
            }
        };
        order.into_iter().map(settings).collect()
    }

    /// The one that its present version names.
    fn state_of_old(&mut self, index: usize) -> Result<Option<Rc<Deployment>>> {
        let present = self.repository.position(&self.old.repository.stacks[index].name);
        present.map_or(Ok(None), |present| self.starts.state_of(present))
    }

    fn as_it_is(&mut self, index: usize) -> Result<Settings> {
        Ok(Settings { state: self.starts.state_of(index)?, ..self.verify.settings_of_another(self.repository, index)? })
    }

    /// Of a stack of the old repository. A file on the command line is taken from there too, if that has it.
    fn as_it_was(&self, index: usize) -> Result<Settings> {
        let stack = &self.old.repository.stacks[index];
        let present = self.repository.position(&stack.name).map_or(stack, |it| &self.repository.stacks[it]);
        let given = self.verify.variable_files.iter();
        let given =
            given.filter_map(|file| [file.clone(), present.folder.join(file)].into_iter().find(|it| it.is_file()));
        let given = given.map(|file| self.old.tree.find(&file).unwrap_or(file));
        let variable_files = stack.settings.var_file.iter().cloned().chain(given).collect();
        Ok(Settings {
            may_guess: true,
            variable_files,
            ..self.verify.settings_of_another(&self.old.repository, index)?
        })
    }
}
