//! A stack that has been applied for another's sake: a layer, or a part of what is deployed.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use anyhow::Result;
use futures_util::future::try_join;
use mocklord_terraform::packages::Package;
use serde_json::Value as Json;
use tokio::sync::Mutex;

use super::layers::Layers;
use super::{APPLIES, Checks, change, coverage, judge, missing};
use crate::Settings;
use crate::report::{Finding, Verdict};
use crate::run::rebuild::Rebuilt;
use crate::run::relay::MadeUpSoFar;
use crate::run::{self, Mock, Operation, Purpose, Runner, Snapshot};
use crate::trace::{End, Start};
use crate::verdict::{DeployedFaults, Diagnosis, Touched};
use crate::workspace::{Guess, Published, Stack};

/// What a stack is applied as.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// As it is deployed already, so that its faults stop nothing. If it has a state, that is rebuilt in its place.
    Deployed,
    /// On top of what is deployed of it.
    Change,
    FromNothing,
}

pub struct Applied {
    /// Each stack above destroys it in turn, in a sandbox of its own.
    pub stack: Mutex<Stack>,
    pub state: Json,
    pub snapshot: Rc<Snapshot>,
    pub published: Published,
    /// What it has rebuilt from states.
    pub start: Start,
    pub faults: DeployedFaults,
    /// The kind and the ID of each resource that it has made.
    pub created: BTreeSet<(String, String)>,
    guesses: Vec<Guess>,
    packages: Vec<Package>,
    made_up: MadeUpSoFar,
    /// An error in its files that a destroy has shown. The copy is then repaired, so the next destroy would not show it.
    lasting_failure: RefCell<Option<Finding>>,
}

/// A stack whose sandbox and state are those that it is to be applied to.
pub struct Ready<'a> {
    pub mock: Mock,
    pub runner: Runner<'a>,
    pub rebuilt: Rebuilt,
    /// What the states that were rebuilt for it add to its start.
    start: Start,
}

impl<'a> Checks<'a> {
    pub(super) async fn open(&self, layers: &Layers<'_>, published: &[Published]) -> Result<Stack> {
        let guesses = layers.older(self.settings).map(|(_, older)| older.guesses.clone());
        Stack::open(self.settings, published, guesses.unwrap_or_default()).await
    }

    pub(super) async fn get_ready(
        &mut self,
        stack: &mut Stack,
        layers: &Layers<'_>,
        stage: Stage,
    ) -> Result<Ready<'a>> {
        let settings = self.settings;
        let older = layers.older(settings).map(|(_, older)| older);
        let mock = Mock::start(settings, stack, &layers.snapshot, None)?;
        if let Some(older) = older {
            mock.shared.go_on_from(&older.made_up);
            self.deployed_faults = older.faults.clone();
            // Only its provider can destroy a resource.
            let is_dropped = |old: &&Package| stack.packages.iter().all(|package| package.address != old.address);
            stack.packages.extend(Vec::from_iter(older.packages.iter().filter(is_dropped).cloned()));
        }
        let runner = Runner::start(settings, stack, &mock, older.map_or(&Json::Null, |older| &older.state)).await?;
        let state = settings.state.as_deref().filter(|_| stage != Stage::FromNothing && older.is_none());
        let mut start = Start::default();
        let (rebuilt, ()) = try_join(runner.rebuild(state, &mut start), runner.initialise(stack)).await?;

        stack.trace.start = layers.start(settings);
        stack.trace.start.add(start.clone());
        let mut outdated = Diagnosis::new(&settings.accepted);
        change::add_outdated(&mock, stack, &runner.state(), &mut outdated);
        self.deployed_faults.add(&outdated);
        Ok(Ready { mock, runner, rebuilt, start })
    }
}

impl Applied {
    pub async fn new(checks: &mut Checks<'_>, layers: &Layers<'_>, stage: Stage) -> Result<Self> {
        let settings = checks.settings;
        let published = layers.published(settings, stage);
        let mut stack = checks.open(layers, &published).await?;
        stack.install(settings, &published).await?;
        let Ready { mock, runner, start, .. } = checks.get_ready(&mut stack, layers, stage).await?;
        if stage == Stage::Deployed && settings.state.is_none() {
            deploy(checks, &mut stack, &mock, &runner).await?;
        } else if stage != Stage::Deployed {
            apply(checks, &mut stack, &runner).await?;
        }
        if let Some(finding) = missing::finding(settings, &stack, &[]) {
            checks.report.checks.clear();
            checks.add(APPLIES, finding);
        }
        coverage::describe(settings, &stack, &mut checks.report);
        let state = runner.state();
        let created = mock.shared.ledger().created.clone();
        Ok(Self {
            snapshot: mock.snapshot(settings)?,
            published: stack.publish(settings, &state),
            start,
            faults: checks.deployed_faults.clone(),
            created,
            guesses: stack.guesses.clone(),
            packages: stack.packages.clone(),
            made_up: mock.shared.made_up_so_far(),
            lasting_failure: RefCell::default(),
            stack: stack.into(),
            state,
        })
    }

    /// The instances that this version keeps changing by itself. Two that undo each other take turns.
    pub async fn drift(&self, settings: &Settings) -> Result<BTreeSet<String>> {
        let stack = &*self.stack.lock().await;
        let mock = Mock::start(settings, stack, &self.snapshot, None)?;
        mock.shared.go_on_from(&self.made_up);
        let runner = Runner::start(settings, stack, &mock, &self.state).await?;
        let mut changed = BTreeSet::new();
        for operation in [Operation::Apply, Operation::Plan] {
            changed.extend(runner.execute(stack, operation, &[], "planning what is deployed").await?.planned);
        }
        Ok(changed)
    }

    /// Returns the sandbox that is left.
    pub async fn destroy(&self, settings: &Settings, snapshot: &Rc<Snapshot>) -> Result<Result<Rc<Snapshot>, Finding>> {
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

async fn apply(checks: &mut Checks<'_>, stack: &mut Stack, runner: &Runner<'_>) -> Result<()> {
    let settings = checks.settings;
    runner.attempt(stack, Operation::Apply, &format!("applying {}", settings.name)).await?;
    checks.touched = Touched::by(&stack.trace);
    let mut diagnosis = judge(settings, stack);
    coverage::add_what_is_left_out(settings, stack, &runner.state(), &checks.touched, &mut diagnosis);
    checks.conclude(APPLIES, diagnosis, Finding::passed(""));
    Ok(())
}

/// It fails only if Terraform does not reach the end.
async fn deploy(checks: &mut Checks<'_>, stack: &mut Stack, mock: &Mock, runner: &Runner<'_>) -> Result<()> {
    let settings = checks.settings;
    mock.shared.ledger().purpose = Purpose::Deploying;
    runner.attempt(stack, Operation::Apply, &format!("applying what is deployed of {}", settings.name)).await?;
    let has_ended = stack.trace.commands.last().is_some_and(|command| command.end == End::Succeeded);
    let mut diagnosis = judge(settings, stack);
    if has_ended && diagnosis.stop.is_none() {
        change::add_outdated(mock, stack, &runner.state(), &mut diagnosis);
        checks.deployed_faults.add(&diagnosis);
        diagnosis.entries.into_iter().for_each(|(category, entry)| checks.report.add_entry(category, entry));
    } else {
        checks.conclude(APPLIES, diagnosis, Finding::new(Verdict::CannotJudge, "it has stopped"));
    }
    Ok(())
}
