//! Runs a command again for as long as that gets it further.

use std::collections::BTreeSet;

use anyhow::Result;
use mocklord_terraform::output::Output;

use super::{Operation, Runner, repair};
use crate::configuration::{Address, Flow};
use crate::text::{is_distinctive, scalars};
use crate::trace::{Cause, End, Failure, Repair};
use crate::verdict::Doubts;
use crate::verdict::errors::{self, Blame};
use crate::workspace::Stack;

/// How often one command is tried, each time with more of the copy repaired.
const MOST_TRIES: usize = 25;

impl Runner<'_> {
    /// The output of the last try. All tries are in the stack's trace.
    pub async fn attempt(&self, stack: &mut Stack, operation: Operation, step: &str) -> Result<Output> {
        self.attempt_on(stack, operation, &[], step).await
    }

    /// `targets` are the addresses to which it is limited, if any.
    pub async fn attempt_on(
        &self,
        stack: &mut Stack,
        operation: Operation,
        targets: &[String],
        step: &str,
    ) -> Result<Output> {
        for _ in 1..MOST_TRIES {
            let output = self.try_once(stack, operation, targets, step).await?;
            if !self.get_further(stack, operation).await? {
                return Ok(output);
            }
        }
        self.try_once(stack, operation, targets, step).await
    }

    async fn try_once(
        &self,
        stack: &mut Stack,
        operation: Operation,
        targets: &[String],
        step: &str,
    ) -> Result<Output> {
        let guessed = Vec::from_iter(stack.guesses.iter().flat_map(|guess| scalars(&guess.value)));
        let made_up = guessed.iter().chain(&stack.replacements).filter(|text| is_distinctive(text));
        made_up.for_each(|text| self.shared.ledger().provenance.note_made_up(text));
        self.shared.memory().guessed.extend(guessed);

        let output = self.execute(stack, operation, targets, step).await?;
        let state = (operation == Operation::Apply).then(|| self.state());
        let mut trace = std::mem::take(&mut stack.trace);
        self.shared.record(stack, &mut trace, &output, state.as_ref());
        stack.trace = trace;
        Ok(output)
    }

    /// Does something about the latest command's errors, and returns whether another try would get further.
    async fn get_further(&self, stack: &mut Stack, operation: Operation) -> Result<bool> {
        let index = stack.trace.commands.len() - 1;
        if !matches!(stack.trace.commands[index].end, End::Failed(_)) {
            return Ok(false);
        }
        if self.repair_latest(stack).await? {
            return Ok(true);
        }
        let command = &stack.trace.commands[index];
        let mut candidates = stages(stack, &command.errors, &command.planned).into_iter();
        let Some(targets) = candidates.find(|it| !it.is_empty() && !stack.stages.contains(it)) else {
            return Ok(false);
        };
        if operation == Operation::Destroy {
            return Ok(false);
        }
        let errors = stack.trace.commands[index].errors.iter_mut();
        errors.filter(|error| error.needs_earlier_apply()).for_each(|error| error.repair = Some(Repair::Staged));
        self.try_once(stack, Operation::Apply, &targets, "applying what a count needs").await?;
        if !self.repair_latest(stack).await? {
            stack.stages.push(targets);
        }
        Ok(true)
    }

    /// Returns whether it has changed the copy or its inputs.
    async fn repair_latest(&self, stack: &mut Stack) -> Result<bool> {
        let index = stack.trace.commands.len() - 1;
        let mut errors = std::mem::take(&mut stack.trace.commands[index].errors);
        self.mark_static(stack, &mut errors).await?;
        let has_new_guess =
            stack.trace.commands[index].incidents.iter().any(|it| matches!(it.cause, Cause::Unsuitable { .. }));
        if has_new_guess {
            repair::improve_guesses(stack)?;
        }
        repair::errors(stack, &mut errors)?;
        let is_repaired = has_new_guess || errors.iter().any(|error| error.repair.is_some());
        stack.trace.commands[index].errors = errors;
        Ok(is_repaired)
    }

    /// Before a made-up value gets the blame for an error, `validate` is asked whether it is there without any values.
    async fn mark_static(&self, stack: &mut Stack, errors: &mut [Failure]) -> Result<()> {
        let is_in_doubt = {
            let doubts = Doubts::new(&stack.trace, &stack.configuration);
            errors.iter().any(|error| matches!(errors::blame(error, &stack.configuration, &doubts), Blame::MadeUp(_)))
        };
        if is_in_doubt && stack.static_errors.is_none() {
            let found = self.validate(stack).await?.validation_errors();
            self.shared.memory().incidents.clear();
            stack.static_errors = Some(found.iter().map(Failure::from).collect());
        }
        for error in errors {
            let is_same = |it: &Failure| it.summary == error.summary && it.place.position() == error.place.position();
            error.is_static = stack.static_errors.iter().flatten().any(is_same);
        }
        Ok(())
    }
}

/// What to apply first, so that the `count` or `for_each` of these errors is known: the resources that it reads, or else
/// all that could be planned.
fn stages(stack: &Stack, errors: &[Failure], planned: &BTreeSet<String>) -> Vec<Vec<String>> {
    let early = Vec::from_iter(errors.iter().filter(|error| error.needs_earlier_apply()));
    if early.is_empty() {
        return Vec::new();
    }
    let configuration = &stack.configuration;
    let sites = early.into_iter().flat_map(|error| errors::sites(error, configuration));
    let mut needed = BTreeSet::new();
    for site in sites {
        needed.extend(site.expressions().into_iter().flat_map(|it| Flow::upstream(configuration, &site.block(), it)));
    }
    needed.retain(|address| !address.is_data_source() && !configuration.declarations(address).is_empty());
    let instances = planned.iter().filter(|instance| needed.contains(&Address::of_instance(instance)));
    // An old Terraform does not tell what it has planned before an error.
    let read =
        if planned.is_empty() { needed.iter().map(Address::to_string).collect() } else { instances.cloned().collect() };
    vec![read, planned.iter().cloned().collect()]
}
