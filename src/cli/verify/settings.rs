//! Flags and `mocklord.toml` become plain settings. A flag wins, and where several values can be given, both count.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result};
use mocklord_repository::{Repository, Stack, file};
use mocklord_terraform::environment::Environment;
use mocklord_terraform::guard::shims;
use mocklord_verify::{Accepted, Progress, Settings};

use super::Verify;

impl Verify {
    /// Those of a chosen stack, with its layers.
    pub(super) fn settings(
        &self,
        repository: &Repository,
        index: usize,
        on_progress: Rc<dyn Fn(Progress)>,
    ) -> Result<Settings> {
        let layer = |index: usize| {
            let stack = &repository.stacks[index];
            let mut layer = self.settings_alone(stack)?;
            let is_there = |file: &PathBuf| file.is_file() || stack.folder.join(file).is_file();
            layer.variable_files.retain(|file| is_there(file) || !self.variable_files.contains(file));
            Ok(Settings { old_folder: None, shares_assignments: true, on_progress: Rc::clone(&on_progress), ..layer })
        };
        let layers: Vec<Settings> = repository.layers_of(index)?.into_iter().map(layer).collect::<Result<_>>()?;
        let stack = &repository.stacks[index];
        Ok(Settings {
            shares_assignments: repository.chosen().count() + layers.len() > 1,
            layers,
            expectation: self.expect.expectation(stack.settings.expect.clone())?,
            keeps_recording: self.keep,
            on_progress,
            ..self.settings_alone(stack)?
        })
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
            old_folder: self.from.clone().or(file.from),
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
