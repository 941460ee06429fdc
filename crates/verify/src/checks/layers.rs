//! The stacks that a stack builds on. Each goes on from the sandbox as the one before left it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;
use serde_json::Value as Json;
use tokio::sync::{Mutex, MutexGuard, OnceCell};

use super::{APPLIES, Checks, coverage, judge, missing};
use crate::report::{Finding, Verdict};
use crate::run::{self, Mock, Operation, Runner, Snapshot};
use crate::text::counted;
use crate::workspace::{Published, Stack};
use crate::{Secrets, Settings};

/// The layers that have been applied, for all stacks that have a clone of this. Each is known by its name and by the names
/// of those below it.
#[derive(Clone, Default)]
pub struct SharedLayers(Rc<RefCell<BTreeMap<Vec<String>, Slot>>>);

type Slot = Rc<OnceCell<Outcome>>;

/// The layers of one stack.
#[derive(Default)]
pub struct Layers<'a> {
    /// The sandbox with all of them applied.
    pub snapshot: Rc<Snapshot>,
    pub published: Vec<Published>,
    applied: Vec<(&'a Settings, Rc<Applied>)>,
}

struct Outcome {
    notes: Vec<String>,
    secrets: Secrets,
    applied: Result<Rc<Applied>, Finding>,
}

struct Applied {
    /// Each stack above destroys it in turn, in a sandbox of its own.
    stack: Mutex<Stack>,
    state: Json,
    snapshot: Rc<Snapshot>,
    published: Published,
    /// An error in its files that a destroy has shown. The copy is then repaired, so the next destroy would not show it.
    lasting_failure: RefCell<Option<Finding>>,
}

impl<'a> Layers<'a> {
    /// A layer's faults are its own, so they only keep the stack above from being judged.
    pub async fn apply(&mut self, settings: &'a Settings, notes: &mut Vec<String>) -> Finding {
        let mut names = Vec::new();
        for layer in &settings.layers {
            names.push(layer.name.clone());
            let slot = Rc::clone(settings.shared_layers.0.borrow_mut().entry(names.clone()).or_default());
            let outcome = slot.get_or_init(|| self.outcome_of(layer)).await;
            notes.extend(outcome.notes.iter().cloned());
            settings.secrets.add_all(&outcome.secrets);
            let applied = match &outcome.applied {
                Ok(applied) => applied,
                Err(finding) => return of_layer(layer, "does not apply", finding.clone()),
            };
            self.snapshot = Rc::clone(&applied.snapshot);
            self.published.push(applied.published.clone());
            self.applied.push((layer, Rc::clone(applied)));
        }
        Finding::passed(names.join(", "))
    }

    async fn outcome_of(&self, layer: &Settings) -> Outcome {
        let mut checks = Checks::new(layer);
        let applied = self.apply_one(&mut checks).await.inspect_err(|error| checks.stop(error)).ok();
        let open = checks.report.open_entries();
        let notes =
            open.map(|(category, it)| format!("in {}, {} {}", layer.name, category.as_str(), it.name)).collect();
        let mut findings = checks.report.checks.into_iter().map(|check| check.finding);
        let applied = match (findings.find(|finding| finding.verdict != Verdict::Passed), applied) {
            (None, Some(applied)) => Ok(Rc::new(applied)),
            (finding, _) => Err(finding.unwrap_or_else(|| Finding::new(Verdict::CouldNotRun, "it has stopped"))),
        };
        // A clone would go on to gain the secrets of the stack that happened to apply the layer.
        let secrets = Secrets::default();
        secrets.add_all(&layer.secrets);
        Outcome { notes, secrets, applied }
    }

    async fn apply_one(&self, checks: &mut Checks<'_>) -> Result<Applied> {
        let settings = checks.settings;
        let mut stack = Stack::open(settings, &settings.folder, &self.published).await?;
        stack.install(settings, &self.published).await?;
        let mock = Mock::start(settings, &stack, &self.snapshot, None)?;
        let runner = Runner::start(settings, &stack, &mock, &Json::Null).await?;
        runner.initialise(&stack).await?;
        let step = format!("applying {}", settings.name);
        runner.attempt(&mut stack, Operation::Apply, &step).await?;
        let mut diagnosis = judge(settings, &mut stack);
        let state = runner.state();
        coverage::add_what_is_left_out(settings, &stack, &state, &mut diagnosis);
        if let Some(finding) = missing::finding(settings, &stack, &[]) {
            checks.add(APPLIES, finding);
        }
        checks.conclude(APPLIES, diagnosis, Finding::passed(""));
        coverage::describe(settings, &stack, &mut checks.report);
        let (snapshot, published) = (mock.snapshot(settings)?, stack.publish(settings, &state));
        Ok(Applied { stack: stack.into(), state, snapshot, published, lasting_failure: RefCell::default() })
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

impl Applied {
    /// Returns the sandbox that is left.
    async fn destroy(&self, settings: &Settings, snapshot: &Rc<Snapshot>) -> Result<Result<Rc<Snapshot>, Finding>> {
        let stack = &mut *self.stack.lock().await;
        if let Some(finding) = self.lasting_failure.borrow().clone() {
            return Ok(Err(finding));
        }
        let mock = Mock::start(settings, stack, snapshot, None)?;
        let runner = Runner::start(settings, stack, &mock, &self.state).await?;
        stack.allow_destruction()?;
        run::lift_protection(mock.sandbox());
        let repairs = stack.replacements.len();
        runner.attempt(stack, Operation::Destroy, &format!("destroying {}", settings.name)).await?;
        let mut diagnosis = judge(settings, stack);
        diagnosis.take_known();
        let Some(finding) = diagnosis.failure() else { return mock.snapshot(settings).map(Ok) };
        if stack.replacements.len() > repairs {
            self.lasting_failure.replace(Some(finding.clone()));
        }
        Ok(Err(finding))
    }
}

fn of_layer(layer: &Settings, what: &str, finding: Finding) -> Finding {
    let verdict = if finding.verdict == Verdict::Failed { Verdict::CannotJudge } else { finding.verdict };
    Finding { verdict, summary: format!("{} {what}: {}", layer.name, finding.summary), ..finding }
}
