//! Flags and `mocklord.toml` become plain settings. A flag wins, and where several values can be given, both count.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use mocklord_repository::{Repository, Stack, file};
use mocklord_terraform::environment::Environment;
use mocklord_terraform::guard::shims;
use mocklord_verify::{Accepted, Settings};

use super::Verify;
use super::start::{OldCode, Start, Starts};

impl Verify {
    /// Those of a chosen stack, with its layers and with what is deployed.
    pub(super) async fn settings(
        &self,
        repository: &Repository,
        index: usize,
        starts: &mut Starts<'_>,
    ) -> Result<Settings> {
        let stack = &repository.stacks[index];
        let start = starts.of(index).await?;
        let mut layers = Vec::new();
        for layer in repository.layers_of(index)? {
            let state = if start.is_some() { starts.state_of(layer)? } else { None };
            layers.push(Settings { is_change: start.is_some(), state, ..self.settings_of_another(repository, layer)? });
        }
        let mut beside = self
            .beside
            .iter()
            .chain(&stack.settings.beside)
            .map(|file| starts.state(file))
            .collect::<Result<Vec<_>>>()?;
        if start.is_some() {
            for above in repository.above(index) {
                beside.extend(starts.state_of(above)?);
            }
        }
        let mut settings = Settings {
            shares_assignments: repository.chosen().count() + layers.len() > 1,
            is_change: start.is_some(),
            builds_on: layers.iter().map(|layer| layer.name.clone()).collect(),
            layers,
            expectation: self.expect.expectation(stack.settings.expect.clone())?,
            keeps_recording: self.keep,
            ..self.settings_alone(stack)?
        };
        match start {
            Some(Start::State(state)) => settings.start_from(state)?,
            Some(Start::Code(old)) => settings.deployed = self.deployed(repository, index, &old, starts)?,
            None => {}
        }
        settings.put_beside(beside);
        Ok(settings)
    }

    /// The old versions of a stack, of its layers and of the stacks above it, each after its own layers.
    fn deployed(
        &self,
        repository: &Repository,
        index: usize,
        old: &OldCode,
        starts: &mut Starts,
    ) -> Result<Vec<Settings>> {
        let own = &repository.stacks[index].name;
        let layers = repository.layers_of(index)?;
        let mut deployed = Vec::new();
        if old.is_of_one_stack {
            for &layer in &layers {
                deployed
                    .push(Settings { state: starts.state_of(layer)?, ..self.settings_of_another(repository, layer)? });
            }
        }
        let named = layers.iter().map(|&layer| &repository.stacks[layer].name).filter(|_| !old.is_of_one_stack);
        let below = Vec::from_iter(named.chain([own]).filter_map(|name| old.repository.position(name)));
        let above = old.repository.position(own).into_iter().flat_map(|it| old.repository.above(it));
        let mut order = Vec::new();
        for wanted in below.iter().copied().chain(above.filter(|_| !old.is_of_one_stack)) {
            let present = repository.position(&old.repository.stacks[wanted].name);
            let is_beside =
                !below.contains(&wanted) && present.map(|it| starts.state_of(it)).transpose()?.flatten().is_some();
            let needed = old.repository.layers_of(wanted)?.into_iter().chain([wanted]);
            order.extend(Vec::from_iter(needed.filter(|it| !is_beside && !order.contains(it))));
        }
        for old_index in order {
            let name = &old.repository.stacks[old_index].name;
            let present = repository.position(name).filter(|_| name != own);
            let state = present.map(|it| starts.state_of(it)).transpose()?.flatten();
            deployed.push(match present.filter(|&it| state.is_some() || !old.touched[it]) {
                Some(present) => Settings { state, ..self.settings_of_another(repository, present)? },
                None => self.settings_of_old(repository, old, old_index)?,
            });
        }
        for settings in &mut deployed {
            // What is deployed has got past the policies of its time.
            settings.sandbox.policies = None;
        }
        Ok(deployed)
    }

    fn settings_of_old(&self, repository: &Repository, old: &OldCode, index: usize) -> Result<Settings> {
        let stack = &old.repository.stacks[index];
        let present = repository.position(&stack.name);
        let mut settings = self.settings_of_another(&old.repository, index)?;
        if let Some(present) = present.filter(|_| old.is_of_one_stack) {
            settings.builds_on = self.settings_of_another(repository, present)?.builds_on;
            settings.outline = repository.stacks[present].outline.clone();
        }
        let folder = present.map_or(&stack.folder, |present| &repository.stacks[present].folder);
        let given = self
            .variable_files
            .iter()
            .filter_map(|file| [file.clone(), folder.join(file)].into_iter().find(|it| it.is_file()));
        let given = given.map(|file| old.tree.find(&file).unwrap_or(file));
        settings.variable_files = stack.settings.var_file.iter().cloned().chain(given).collect();
        Ok(Settings { may_guess: true, ..settings })
    }

    /// Those of a stack that is applied for another's sake.
    fn settings_of_another(&self, repository: &Repository, index: usize) -> Result<Settings> {
        let stack = &repository.stacks[index];
        let mut settings = self.settings_alone(stack)?;
        let is_there = |file: &PathBuf| file.is_file() || stack.folder.join(file).is_file();
        settings.variable_files.retain(|file| is_there(file) || !self.variable_files.contains(file));
        let builds_on = repository.layers_of(index)?.into_iter().map(|layer| repository.stacks[layer].name.clone());
        Ok(Settings { shares_assignments: true, builds_on: builds_on.collect(), ..settings })
    }

    pub(super) fn settings_alone(&self, stack: &Stack) -> Result<Settings> {
        let file = stack.settings.clone();
        let environment = shims::uninstall(Environment::of_this_process())?;
        let usual = Settings::new(stack.folder.clone(), mocklord_services::SERVICES, environment);
        let mut sandbox = self.behaviour.settings_with(&file.policy)?;
        sandbox.seed = sandbox.seed.or(file.seed);
        sandbox.is_lenient |= file.lenient == Some(true);
        sandbox.skipped_rules.extend(file.skip_rule);
        sandbox.quotas.splice(..0, file.quota);
        sandbox.catalogs.splice(..0, file.catalog);
        sandbox.replay = sandbox.replay.or(file.replay);
        if let Some(account) = file.account.filter(|_| sandbox.account == Default::default()) {
            sandbox.account =
                account.parse().with_context(|| format!("the account in {} is '{account}'", file::NAME))?;
        }
        Ok(Settings {
            name: stack.name.clone(),
            outline: stack.outline.clone(),
            program: self.binary.clone().or(file.binary.map(|binary| binary.name().into())),
            sandbox,
            variables: file.variables.into_iter().collect(),
            variable_files: file.var_file.into_iter().chain(self.variable_files.clone()).collect(),
            assignments: self.variables.clone(),
            remote_states: file.remote_state,
            workspace: file.workspace.filter(|_| usual.environment.get("TF_WORKSPACE").is_none()),
            region: self.clients.region.clone().or(file.region),
            has_real_waits: self.clients.real_waits || file.real_waits == Some(true),
            may_guess: self.guess || file.guess == Some(true),
            accepted: Accepted {
                exists: file.exists,
                guessed: file.guessed,
                unjudged: file.unjudged,
                faults: file.known_fault,
            },
            must_connect: file.must_connect,
            must_not_connect: file.must_not_connect,
            allowances: self.allow.allowances(),
            rough: self.rough.or(file.rough).unwrap_or(usual.rough),
            orders: self.orders.or(file.orders).unwrap_or(usual.orders),
            order_seed: self.order_seed.or(file.order_seed).unwrap_or(usual.order_seed),
            patience: self.patience.or(file.patience).map_or(usual.patience, Duration::from_secs),
            timeout: self.timeout.or(file.timeout).map_or(usual.timeout, Duration::from_secs),
            ..usual
        })
    }
}
