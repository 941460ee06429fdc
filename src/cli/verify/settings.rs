//! Flags and `mocklord.toml` become plain settings. A flag wins, and where several values can be given, both count.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use mocklord_repository::{Repository, Stack, file};
use mocklord_terraform::environment::Environment;
use mocklord_terraform::guard::shims;
use mocklord_verify::{Accepted, Settings};

use super::Verify;
use super::deployed::Deployed;
use super::start::{Start, Starts};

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
            deployer: self.permissions.deployer(&stack.settings)?,
            writes_policy: self.permissions.write_policy.is_some(),
            ..self.settings_alone(stack)?
        };
        match start {
            Some(Start::State(state)) => settings.start_from(state)?,
            Some(Start::Code(old)) => {
                settings.deployed = Deployed { verify: self, repository, old: &old, starts }.around(index)?;
                settings.expects_upgraded_state = old.is_of_one_stack;
            }
            None => {}
        }
        settings.put_beside(beside);
        Ok(settings)
    }

    /// Those of a stack that is applied for another's sake.
    pub(super) fn settings_of_another(&self, repository: &Repository, index: usize) -> Result<Settings> {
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
