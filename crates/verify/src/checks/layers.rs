//! What is in the account before a stack is applied: what is deployed, and then the stacks that it builds on. Each goes on
//! from the sandbox as the one before left it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;
use serde_json::Value as Json;
use tokio::sync::{MutexGuard, OnceCell};

use super::Checks;
use super::applied::{Applied, Stage};
use crate::report::{Finding, Report, Verdict};
use crate::run::Snapshot;
use crate::state;
use crate::text::counted;
use crate::trace::Start;
use crate::workspace::{Published, Stack};
use crate::{Secrets, Settings};

/// What has been applied, for all stacks that have a clone of this. Each step is known by itself and by those before it.
#[derive(Clone, Default)]
pub struct SharedLayers(Rc<RefCell<BTreeMap<Vec<String>, Slot>>>);

type Slot = Rc<OnceCell<Outcome>>;

/// Those of one stack.
#[derive(Default)]
pub struct Layers<'a> {
    /// The sandbox with all of them applied.
    pub snapshot: Rc<Snapshot>,
    steps: Vec<String>,
    deployed: Vec<(&'a Settings, Rc<Applied>)>,
    applied: Vec<(&'a Settings, Rc<Applied>)>,
}

struct Outcome {
    notes: Vec<String>,
    secrets: Secrets,
    applied: Result<Rc<Applied>, Finding>,
}

impl<'a> Layers<'a> {
    /// Applies what is deployed. A stack above this one that does not apply is left out, with a note.
    pub async fn deploy(&mut self, settings: &'a Settings, report: &mut Report) -> Result<(), Finding> {
        for old in &settings.deployed {
            let is_needed = old.name == settings.name || settings.builds_on.contains(&old.name);
            let is_a_layer = settings.layers.iter().any(|layer| is_unchanged(layer, old));
            let notes = if is_a_layer { &mut report.notes } else { &mut Vec::new() };
            match self.step(settings, old, Stage::Deployed, notes).await {
                Ok(applied) => self.deployed.push((old, applied)),
                Err(finding) if is_needed => return Err(finding),
                Err(finding) => report.add_gap(&format!(
                    "what the change does to {}, which does not apply: {}",
                    old.name, finding.summary
                )),
            }
        }
        Ok(())
    }

    /// A layer's faults are its own, so they only keep the stack above from being judged.
    pub async fn apply(&mut self, settings: &'a Settings, stage: Stage, notes: &mut Vec<String>) -> Finding {
        for layer in &settings.layers {
            let applied = match self.deployed.iter().find(|(old, _)| is_unchanged(layer, old)) {
                Some((_, unchanged)) => Ok(Rc::clone(unchanged)),
                None => self.step(settings, layer, stage, notes).await,
            };
            match applied {
                Ok(applied) => self.applied.push((layer, applied)),
                Err(finding) => return of_layer(layer, "does not apply", finding),
            }
        }
        Finding::passed(Vec::from_iter(settings.layers.iter().map(|layer| &*layer.name)).join(", "))
    }

    async fn step(
        &mut self,
        top: &Settings,
        layer: &Settings,
        stage: Stage,
        notes: &mut Vec<String>,
    ) -> Result<Rc<Applied>, Finding> {
        let states = Vec::from_iter(layer.states().map(|state| &state.name));
        let step = format!("{:?}", (stage, &layer.name, &layer.folder, layer.sandbox.account, states));
        let steps = [&self.steps[..], &[step]].concat();
        let slot = Rc::clone(top.shared_layers.0.borrow_mut().entry(steps.clone()).or_default());
        let outcome = slot.get_or_init(|| self.outcome_of(layer, stage)).await;
        notes.extend(outcome.notes.iter().cloned());
        top.secrets.add_all(&outcome.secrets);
        let applied = outcome.applied.clone()?;
        (self.snapshot, self.steps) = (Rc::clone(&applied.snapshot), steps);
        Ok(applied)
    }

    async fn outcome_of(&self, layer: &Settings, stage: Stage) -> Outcome {
        let mut checks = Checks::new(layer);
        let applied = Applied::new(&mut checks, self, stage).await.inspect_err(|error| checks.stop(error)).ok();
        let open = checks.report.open_entries();
        let notes =
            open.map(|(category, it)| format!("in {}, {} {}", layer.name, category.as_str(), it.name)).collect();
        let has_faults = !checks.report.faults.is_empty();
        let mut findings = checks.report.checks.into_iter().map(|check| check.finding);
        let applied = match (findings.find(|finding| finding.verdict != Verdict::Passed), applied) {
            (None, Some(applied)) => Ok(Rc::new(applied)),
            (Some(finding), _) if has_faults && stage == Stage::Deployed => {
                Err(Finding { verdict: Verdict::Failed, ..finding })
            }
            (finding, _) => Err(finding.unwrap_or_else(|| Finding::new(Verdict::CouldNotRun, "it has stopped"))),
        };
        // A clone would go on to gain the secrets of the stack that happened to apply the layer.
        let secrets = Secrets::default();
        secrets.add_all(&layer.secrets);
        Outcome { notes, secrets, applied }
    }

    /// What the layers of a stack offer to it, in their order.
    pub fn published(&self, to: &Settings, stage: Stage) -> Vec<Published> {
        let all = if stage == Stage::Deployed { &self.deployed } else { &self.applied };
        let own = all.iter().filter(|(layer, _)| to.builds_on.contains(&layer.name));
        own.map(|(_, applied)| applied.published.clone()).collect()
    }

    /// The version of a stack that is deployed, with its settings.
    pub fn older(&self, stack: &Settings) -> Option<(&'a Settings, &Applied)> {
        self.deployed.iter().find(|(old, _)| old.name == stack.name).map(|(old, applied)| (*old, &**applied))
    }

    /// Whether a stack that builds on this one is deployed.
    pub fn has_any_above(&self, stack: &Settings) -> bool {
        self.deployed.iter().any(|(old, _)| old.builds_on.contains(&stack.name))
    }

    /// What a stack finds in the sandbox.
    pub fn start(&self, stack: &Settings) -> Start {
        let mut start = Start::default();
        for (other, applied) in self.deployed.iter().chain(&self.applied) {
            let is_own = other.name == stack.name;
            let label = |address: &String| match is_own || applied.start.neighbours.contains_key(address) {
                true => address.clone(),
                false => format!("{address} of {}", other.name),
            };
            let instances = state::instances(&applied.state).filter(|instance| instance.is_managed && !is_own);
            start.neighbours.extend(instances.map(|it| (label(&it.address), it.attributes.clone())));
            start.neighbours.extend(applied.start.neighbours.clone());
            start.inexact.extend(applied.start.inexact.iter().map(|(address, names)| (label(address), names.clone())));
            start.has_state |= is_own && applied.start.has_state;
        }
        start
    }

    /// Each with its state, from the top down.
    pub async fn stacks(&self) -> Vec<(MutexGuard<'_, Stack>, &Json)> {
        let mut stacks = Vec::new();
        for (_, layer) in self.applied.iter().rev() {
            stacks.push((layer.stack.lock().await, &layer.state));
        }
        stacks
    }

    /// Destroys them in reverse, once the stack above is gone.
    pub async fn destroy(&self, mut snapshot: Rc<Snapshot>) -> Result<Finding> {
        for (settings, layer) in self.applied.iter().rev() {
            match layer.destroy(settings, &snapshot).await? {
                Ok(rest) => snapshot = rest,
                Err(finding) => return Ok(of_layer(settings, "is not destroyed", finding)),
            }
        }
        Ok(Finding::passed(format!("{}, in reverse", counted(self.applied.len(), "layer"))))
    }
}

/// Whether the very code of a layer is what is deployed of it.
fn is_unchanged(layer: &Settings, old: &Settings) -> bool {
    old.name == layer.name && old.folder == layer.folder && old.state.is_none()
}

fn of_layer(layer: &Settings, what: &str, finding: Finding) -> Finding {
    let verdict = if finding.verdict == Verdict::Failed { Verdict::CannotJudge } else { finding.verdict };
    Finding { verdict, summary: format!("{} {what}: {}", layer.name, finding.summary), ..finding }
}
