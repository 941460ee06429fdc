//! The check `upgrades`: what the change does to what is deployed.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use futures_util::future::OptionFuture;
use mocklord_terraform::plan::{Action, Plan};
use serde_json::Value as Json;

use super::sequence::Site;
use super::{Checks, judge};
use crate::configuration::Address;
use crate::report::{Category, Change, Entry, Fault, Finding, Inexact, Rebuilt, UPGRADES, Verdict};
use crate::run::rebuild::{self, Fidelity};
use crate::run::{Mock, Operation};
use crate::stand_in::Mark;
use crate::state::{self, Index};
use crate::verdict::change::{self, Losses, Version};
use crate::verdict::{Diagnosis, Touched};
use crate::workspace::Stack;

/// A change that has been planned.
pub struct Planned<'a> {
    pub plan: Plan,
    /// Whether nothing changes, not even an output.
    pub is_empty: bool,
    losses: Diagnosis<'a>,
    /// Whether it updates something that the old version has failed to create.
    pub mends_a_failure: bool,
}

impl<'a> Checks<'a> {
    /// None if there is no plan, and then the check has been added.
    pub(super) async fn plan_change(
        &mut self,
        site: &mut Site<'_, '_>,
        old_state: &Json,
        rebuilt: &rebuild::Rebuilt,
    ) -> Result<Option<Planned<'a>>> {
        let Site { stack, runner, layers, .. } = site;
        let old_instances = Vec::from_iter(state::instances(old_state).filter(|instance| instance.is_managed));
        stack.trace.instances.extend(old_instances.iter().map(|it| (it.address.clone(), it.attributes.clone())));
        let output = runner.attempt(stack, Operation::Plan, "planning the change").await?;
        if !output.is_success() {
            let diagnosis = judge(self.settings, stack);
            self.conclude(UPGRADES, diagnosis, Finding::new(Verdict::CannotJudge, "the change cannot be planned"));
            return Ok(None);
        }
        if !stack.stages.is_empty() {
            self.report.add_gap("what the apply with -target, which had to come before the plan, replaces or destroys");
        }
        self.touched = Touched::by(&stack.trace);
        let is_empty = !output.has_planned_changes();
        let plan = if is_empty { Plan::default() } else { runner.plan(stack).await? };
        let resources = change::list(&plan, &stack.configuration);
        let mut change = Change { resources, rebuilt: self.describe_rebuilt(rebuilt) };

        let old_stack = OptionFuture::from(layers.older(self.settings).map(|(_, older)| older.stack.lock())).await;
        let old = old_stack.as_deref().map(version);
        stack.trace.start.steps = change::steps(&plan, version(stack), old);
        let mut losses = Diagnosis::new(&self.settings.accepted);
        let (services, deployed_faults) = (self.settings.services, &self.deployed_faults);
        Losses { services, new: version(stack), old, deployed_faults }.judge(&plan, &mut losses);

        let marks: HashMap<_, _> =
            old_instances.iter().filter_map(|it| Some((&*it.address, Mark::in_entry(it.entry)?))).collect();
        let mut mends_a_failure = false;
        for changed in &mut change.resources {
            let Some(mark) = marks.get(changed.address()) else { continue };
            mends_a_failure |= mark.has_failed() && changed.action == Action::Update;
            changed.judged = mark.has_failed();
            let reason = mark.reason.as_deref().unwrap_or("it could not be rebuilt from the state");
            let entry = Entry::new(Address::of_instance(changed.address()), reason, changed.place.clone());
            if !changed.judged {
                losses.add_entry(Category::Unjudged, entry);
            }
        }
        self.report.change = Some(change);
        Ok(Some(Planned { plan, is_empty, losses, mends_a_failure }))
    }

    /// `applied` is what the apply has shown, without the known faults, if it has run.
    pub(super) fn upgrades(&mut self, planned: &mut Planned<'a>, applied: Option<&Diagnosis>) {
        let mut losses = std::mem::replace(&mut planned.losses, Diagnosis::new(&self.settings.accepted));
        self.report.known.extend(losses.take_known());
        let Some(change) = &mut self.report.change else { return };
        // What only follows from a fault is judged once that is mended.
        let entries = applied.into_iter().flat_map(|diagnosis| &diagnosis.entries);
        let unjudged = entries.filter(|(category, entry)| *category == Category::Unjudged && entry.group.is_none());
        let unjudged =
            HashSet::<_>::from_iter(unjudged.flat_map(|(_, it)| &it.places).flat_map(|it| it.address.as_deref()));
        change.resources.iter_mut().for_each(|changed| changed.judged &= !unjudged.contains(changed.address()));
        let failure = applied.and_then(Diagnosis::failure).map(|finding| finding.verdict);
        let (verdict, but) = match failure {
            _ if losses.has_faults() => (Verdict::Failed, ", and loses data"),
            Some(Verdict::Failed) => (Verdict::Failed, ", and does not apply"),
            Some(verdict) => (verdict, ", and was not applied to its end"),
            None => (Verdict::Passed, ""),
        };
        let finding = Finding::new(verdict, change.summary() + but).with(losses.sorted_faults().flat_map(Fault::lines));
        let finding = finding.with(change.caveat()).with(&change.resources);
        self.keep(losses);
        self.add(UPGRADES, finding);
    }

    fn describe_rebuilt(&mut self, rebuilt: &rebuild::Rebuilt) -> Option<Rebuilt> {
        self.settings.state.as_ref()?;
        let mut described = Rebuilt::default();
        for (address, fidelity) in rebuilt {
            let reason = match fidelity {
                Fidelity::NotModelled(_) => continue,
                Fidelity::Exact => None,
                Fidelity::Inexact(arguments) => {
                    Some(format!("it differs in {}", Vec::from_iter(arguments.iter().cloned()).join(", ")))
                }
                Fidelity::Missing(reason) => Some(format!("it has a stand-in: {reason}")),
            };
            described.modelled += 1;
            described.exact += usize::from(reason.is_none());
            self.report
                .notes
                .extend(reason.iter().map(|reason| format!("{address} was not rebuilt exactly: {reason}")));
            described.inexact.extend(reason.map(|reason| Inexact { address: address.clone(), reason }));
        }
        Some(described)
    }
}

/// A fault for each resource that was deployed with something that AWS no longer offers.
pub fn add_outdated(mock: &Mock, stack: &Stack, state: &Json, diagnosis: &mut Diagnosis) {
    let outdated = std::mem::take(&mut mock.shared.ledger().outdated.done);
    if outdated.is_empty() {
        return;
    }
    let index = Index::new([state]);
    let makers: HashMap<_, _> = mock
        .sandbox()
        .owned()
        .into_iter()
        .filter_map(|it| Some(((it.kind.clone(), it.id.clone()), index.of_item(&it)?)))
        .collect();
    for (refusal, kind, id) in outdated {
        let Some(instance) = makers.get(&(kind.to_owned(), id)) else { continue };
        diagnosis.add_fault(
            refusal.cause.clone(),
            Fault::from(&refusal),
            stack.configuration.place_of(&instance.address),
        );
    }
}

fn version(stack: &Stack) -> Version<'_> {
    Version { trace: &stack.trace, configuration: &stack.configuration }
}
