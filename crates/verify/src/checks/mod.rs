//! The checks, in their order.

mod applied;
mod change;
mod conditions;
mod coverage;
mod destroy;
mod layers;
mod missing;
mod network;
mod orders;
mod policies;
mod repeat;
mod rough;

use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::Result;
use mocklord_core::network::Network;
use mocklord_terraform::plan::Plan;
use serde_json::Value as Json;

use self::applied::{Ready, Stage};
use self::layers::Layers;
pub use self::layers::SharedLayers;
use self::network::Survey;
use self::repeat::Reference;
use crate::configuration::Configuration;
use crate::expected::Comparison;
use crate::policy::Review;
use crate::report::{Category, Check, Entry, Fault, Finding, Place, Report, Verdict};
use crate::run::{Mock, Operation, Runner};
use crate::text::counted;
use crate::trace::{Failure, Trace};
use crate::verdict::{self, DeployedFaults, Diagnosis, Touched, drift};
use crate::workspace::{Guess, Invalid, Stack, Subject};
use crate::{Progress, Settings};

const SET_UP: &str = "set-up";
const LAYERS: &str = "layers-apply";
const APPLIES: &str = "applies";
const EXPECTED: &str = "as-expected";
const CONNECTS: &str = "connects";
const POLICIES: &str = "policies";
const IDEMPOTENT: &str = "idempotent";
const DESTROYS: &str = "destroys";
const LAYERS_DESTROY: &str = "layers-destroy";
const ORDERS: &str = "order-independent";
const ROUGH: &str = "rough";

pub async fn run(settings: &Settings) -> Report {
    let mut checks = Checks::new(settings);
    if let Err(error) = checks.run().await {
        checks.stop(&error);
    }
    checks.report.conclude();
    checks.report
}

/// The check `applies` of an apply that has been saved.
pub fn judge_saved(trace: &Trace, settings: &Settings) -> Result<Report> {
    let configuration = Configuration::of_local_modules(&settings.folder)?;
    let diagnosis = verdict::judge(trace, &configuration, &settings.accepted);
    let mut checks = Checks::new(settings);
    checks.applies(diagnosis);
    checks.report.conclude();
    Ok(checks.report)
}

struct Checks<'a> {
    settings: &'a Settings,
    report: Report,
    /// When the latest check ended.
    latest: Instant,
    /// The key pairs and images that the account would have to hold.
    undeclared: Vec<Entry>,
    deployed_faults: DeployedFaults,
    touched: Touched,
}

/// One run through the checks.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Round {
    /// On top of what is deployed.
    Change,
    FromNothing,
    /// From nothing, and only as far as the checks need it that apply the stack again and again.
    Repeats,
}

/// What is left to do after a run through the checks.
enum Next {
    Nothing,
    /// Start again, in this region.
    TryRegion(String),
    Another(Round),
}

/// What the commands since the latest verdict have shown.
fn judge<'a>(settings: &'a Settings, stack: &mut Stack) -> Diagnosis<'a> {
    let diagnosis = verdict::judge(&stack.trace, &stack.configuration, &settings.accepted);
    stack.trace.begin_check();
    diagnosis
}

impl<'a> Checks<'a> {
    fn new(settings: &'a Settings) -> Self {
        let report = Report::new(&settings.name, &settings.folder);
        Self {
            settings,
            report,
            latest: Instant::now(),
            undeclared: Vec::new(),
            deployed_faults: DeployedFaults::default(),
            touched: Touched::default(),
        }
    }

    async fn run(&mut self) -> Result<()> {
        let settings = self.settings;
        settings.expectation.iter().try_for_each(|expectation| expectation.check())?;
        if settings.outline.is_excluded {
            self.report
                .notes
                .push("its `exclude` block keeps Terragrunt from applying it, so it was not verified".into());
            self.skip([APPLIES, IDEMPOTENT, DESTROYS], "the unit is excluded");
            return Ok(());
        }
        match self.round(if settings.is_change { Round::Change } else { Round::FromNothing }).await? {
            Next::Another(Round::Repeats) => self.repeat_from_nothing().await,
            Next::Another(round) => self.round(round).await.map(drop),
            Next::Nothing | Next::TryRegion(_) => Ok(()),
        }
    }

    async fn round(&mut self, round: Round) -> Result<Next> {
        let settings = self.settings;
        let stage = if round == Round::Change { Stage::Change } else { Stage::FromNothing };
        let mut layers = Layers::default();
        if round == Round::Change && !self.deploy(&mut layers).await {
            return Ok(Next::Another(Round::FromNothing));
        }
        if !settings.layers.is_empty() {
            let finding = layers.apply(settings, stage, &mut self.report.notes).await;
            self.report.checks.retain(|check| check.name != LAYERS);
            if !self.conclude(LAYERS, Diagnosis::new(&settings.accepted), finding) {
                return Ok(self.skip([APPLIES, IDEMPOTENT, DESTROYS], "a layer does not apply"));
            }
        }
        let mut stack = self.open(&layers, &layers.published(settings, stage)).await?;
        let result = self.run_on(&mut stack, &layers, round, stage).await;
        coverage::describe(settings, &stack, &mut self.report);
        let Some(finding) = missing::finding(settings, &stack, &self.undeclared) else { return result };
        // The checks ran on guesses that nobody asked for, only to find all that is missing.
        let Report { stack, folder, home, versions, resources, .. } = std::mem::take(&mut self.report);
        self.report = Report { stack, folder, home, versions, ..Report::default() };
        self.report.resources.total = resources.total;
        self.add(SET_UP, finding);
        Ok(Next::Nothing)
    }

    /// Returns whether what is deployed has been applied. A version with a fault that stops Terraform never was deployed.
    async fn deploy(&mut self, layers: &mut Layers<'a>) -> bool {
        let result = layers.deploy(self.settings, &mut self.report).await;
        let Err(Finding { verdict, summary, details }) = result else { return true };
        let why = Vec::from_iter([&summary].into_iter().chain(details.iter().take(2)).map(|it| it.trim())).join(": ");
        let reason = format!("the old version does not apply, so the new one is judged from nothing: {why}");
        if verdict == Verdict::Failed {
            self.report.add_gap(&format!("what the change replaces or destroys, since {reason}"));
        } else {
            let entry =
                self.settings.accepted.mark(Category::Unjudged, Entry::new("the change", reason, Place::default()));
            self.report.add_entry(Category::Unjudged, entry);
        }
        false
    }

    async fn run_on(&mut self, stack: &mut Stack, layers: &Layers<'a>, round: Round, stage: Stage) -> Result<Next> {
        stack.install(self.settings, &layers.published(self.settings, stage)).await?;
        let before = self.report.clone();
        let ready = self.get_ready(stack, layers, stage).await?;
        let next = self.run_checks(stack, layers, ready, round).await?;
        let Next::TryRegion(region) = next else { return Ok(next) };
        self.report = before;
        stack.start_again();
        stack.add_guess(Guess {
            subject: Subject::Region,
            value: region.into(),
            example: None,
            place: Place::default(),
        });
        let ready = self.get_ready(stack, layers, stage).await?;
        self.run_checks(stack, layers, ready, round).await
    }

    async fn run_checks(
        &mut self,
        stack: &mut Stack,
        layers: &Layers<'a>,
        ready: Ready<'a>,
        round: Round,
    ) -> Result<Next> {
        let settings = self.settings;
        let Ready { mut mock, runner, rebuilt, .. } = ready;
        let older = layers.older(settings);
        let repeats = Vec::from_iter(self.repeats());
        let later = || [IDEMPOTENT, DESTROYS].into_iter().chain(repeats.iter().copied());
        if round != Round::Change && !repeats.is_empty() && !settings.beside.is_empty() {
            mock.start_here(settings)?;
        }
        let review = Review::new(settings.sandbox.policies.as_ref(), || {
            let is_own = |kind: &String, id: &String| {
                older.is_some_and(|(_, it)| it.created.contains(&(kind.clone(), id.clone())))
            };
            mock.sandbox().inventory().into_iter().filter(|item| !is_own(&item.kind, &item.id)).collect()
        });

        let old_state = runner.state();
        let mut planned = None;
        if round == Round::Change {
            planned = self.plan_change(stack, &runner, older.map(|(_, older)| older), &rebuilt).await?;
            let Some(planned) = &mut planned else {
                return Ok(self.skip([APPLIES].into_iter().chain(later()), "the change cannot be planned"));
            };
            if planned.mends_a_failure {
                self.upgrades(planned, None);
                self.report.notes.push(
                    "the change mends what the old version fails to create, so it is applied from nothing".into(),
                );
                return Ok(Next::Another(Round::FromNothing));
            }
        }
        let mut plan = None;
        if review.as_ref().is_some_and(Review::reads_plan)
            && (planned.is_some()
                || runner.attempt(stack, Operation::Plan, "planning for the policies").await?.is_success())
        {
            plan = Some(runner.plan(stack).await?);
        }
        let mut old_network = None;
        let faults_of_apply = self.deployed_faults.clone();
        if let Some(planned) = &planned {
            self.find_deployed_faults(stack, layers, &mock, &old_state, review.as_ref().map(|it| (it, plan.clone())))
                .await;
            old_network = planned.plan.as_ref().map(|_| mock.sandbox().network());
            self.report.connections = old_network.is_none().then(Default::default);
        }

        runner.attempt(stack, Operation::Apply, "applying").await?;
        (settings.on_progress)(Progress::Applied(&stack.trace));
        let mut applied = Touched::default();
        applied.add(stack.trace.latest().iter().flat_map(|command| &command.planned));
        let mut diagnosis = judge(settings, stack);
        if let Some(region) = diagnosis.likely_region.clone().filter(|_| !stack.has_guessed_region()) {
            return Ok(Next::TryRegion(region));
        }
        let state = runner.state();
        coverage::add_what_is_left_out(settings, stack, &state, &applied, &mut diagnosis);
        conditions::note(settings, &mock, &mut self.report);
        if settings.keeps_recording {
            self.report.recording = Some(mock.snapshot(settings)?.recording.clone());
        }
        if let Some(planned) = &mut planned {
            diagnosis.add_deployed(&faults_of_apply, &self.touched, |address| stack.configuration.place_of(address));
            self.excuse(&mut diagnosis);
            self.upgrades(planned, Some(&diagnosis));
        }
        if !self.applies(diagnosis) || missing::finding(settings, stack, &[]).is_some() {
            return Ok(self.skip(later(), "the stack does not apply"));
        }
        let is_reference = !repeats.is_empty() && round != Round::Change;
        let reached = is_reference.then(|| mock.sandbox().stable_state()).transpose()?;

        if round != Round::Repeats {
            if let Some(expectation) = &settings.expectation {
                self.add(EXPECTED, expected(expectation.compare(mock.sandbox())?));
            }
            self.connects(stack, layers, &mock, &state, old_network.as_ref().zip(Some(&old_state))).await;
            if let Some(review) = &review {
                let (diagnosis, finding) = policies::check(settings, stack, &state, plan, &mock.shared, review).await;
                self.conclude(POLICIES, diagnosis, finding);
            }
            let change = planned.map(|planned| planned.plan);
            self.idempotent(stack, &runner, layers, change.as_ref().map(Option::as_ref)).await?;
            let is_shared =
                stack.trace.start.has_state || !settings.beside.is_empty() || layers.has_any_above(settings);
            match change {
                Some(_) if is_shared => self.destroys_what_is_new(stack, &runner).await?,
                change => self.destroys(stack, &runner, change.flatten().as_ref()).await?,
            }
        }
        drop(runner);
        if round == Round::FromNothing && !settings.layers.is_empty() {
            let finding = layers.destroy(mock.snapshot(settings)?).await?;
            self.add(LAYERS_DESTROY, finding);
        }
        match reached {
            Some(reached) => self.repeat(stack, &Reference::new(settings, &mock, &state, reached)).await?,
            // An upgraded deployment need not be what a new one is.
            None if !repeats.is_empty() => return Ok(Next::Another(Round::Repeats)),
            None => {}
        }
        Ok(Next::Nothing)
    }

    /// The names of the checks that apply the stack again and again.
    fn repeats(&self) -> impl Iterator<Item = &'static str> + use<> {
        [(self.settings.orders > 0).then_some(ORDERS), (self.settings.rough > 0).then_some(ROUGH)].into_iter().flatten()
    }

    async fn repeat(&mut self, stack: &Stack, reference: &Reference<'_>) -> Result<()> {
        if self.settings.orders > 0 {
            let finding = orders::check(self.settings, stack, reference, &mut self.report).await?;
            self.add(ORDERS, finding);
        }
        if self.settings.rough > 0 {
            let finding = rough::check(self.settings, stack, reference, &mut self.report).await?;
            self.add(ROUGH, finding);
        }
        Ok(())
    }

    async fn repeat_from_nothing(&mut self) -> Result<()> {
        let mut other = Self {
            deployed_faults: self.deployed_faults.clone(),
            touched: self.touched.clone(),
            ..Self::new(self.settings)
        };
        other.round(Round::Repeats).await?;
        let Report { checks, faults, notes, .. } = other.report;
        let (repeats, others): (Vec<_>, Vec<_>) =
            checks.into_iter().partition(|it| self.repeats().any(|name| name == it.name));
        if others.iter().any(|check| check.finding.verdict != Verdict::Passed) {
            self.skip(self.repeats(), "a new deployment of the stack does not apply");
            return Ok(());
        }
        self.report.checks.extend(repeats);
        self.report.faults.extend(faults);
        self.add_notes(notes);
        Ok(())
    }

    /// Returns whether it passed.
    fn applies(&mut self, diagnosis: Diagnosis) -> bool {
        self.report.resources = diagnosis.coverage.unwrap_or_default();
        self.conclude(APPLIES, diagnosis, Finding::passed(counted(self.report.resources.total, "resource")))
    }

    /// What the requirements and the policies find before the change.
    async fn find_deployed_faults(
        &mut self,
        stack: &Stack,
        layers: &Layers<'_>,
        mock: &Mock,
        state: &Json,
        review: Option<(&Review, Option<Json>)>,
    ) {
        if self.settings.has_requirements() {
            let find = |survey: &Survey| network::required::check(self.settings, survey).0;
            let diagnosis = survey(stack, layers, &mock.sandbox().network(), state, find).await;
            self.deployed_faults.add(&diagnosis);
        }
        if let Some((review, plan)) = review {
            self.deployed_faults.add(&policies::check(self.settings, stack, state, plan, &mock.shared, review).await.0);
        }
    }

    /// `old` is the network and the state from before a change.
    async fn connects(
        &mut self,
        stack: &Stack,
        layers: &Layers<'_>,
        mock: &Mock,
        state: &Json,
        old: Option<(&Network, &Json)>,
    ) {
        let check = |survey: &Survey| {
            if self.settings.has_requirements() {
                let (diagnosis, finding) = network::required::check(self.settings, survey);
                self.conclude(CONNECTS, diagnosis, finding);
            }
            self.report.notes.extend(network::notes::all(survey));
            if let Some((old_network, old_state)) = old {
                network::changes::add(survey, old_network, old_state, &mut self.report);
            }
        };
        survey(stack, layers, &mock.sandbox().network(), state, check).await;
    }

    /// `change` is the plan of the change, if this is one. An empty one needs no other.
    async fn idempotent(
        &mut self,
        stack: &mut Stack,
        runner: &Runner<'_>,
        layers: &Layers<'_>,
        change: Option<Option<&Plan>>,
    ) -> Result<()> {
        let mut finding = Finding::passed("the next plan is empty");
        let has_changes = !matches!(change, Some(None))
            && runner.attempt(stack, Operation::Plan, "planning").await?.has_planned_changes();
        let diagnosis = judge(self.settings, stack);
        if has_changes {
            let plan: Plan = runner.plan(stack).await?;
            let deployed = match (layers.older(self.settings), change.flatten()) {
                _ if plan.changes().next().is_none() => BTreeSet::new(),
                (Some((settings, older)), _) => older.drift(settings).await?,
                (None, first) => first.map(|first| drift::repeated(first, &plan)).unwrap_or_default(),
            };
            let unmodelled = Vec::from_iter(runner.shared.ledger().unmodelled.iter().map(|(_, name)| name.clone()));
            let mut changes = Diagnosis::new(&self.settings.accepted);
            drift::judge(&stack.trace, &stack.configuration, &plan, &unmodelled, &deployed, &mut changes);
            self.report.known.extend(changes.take_known());
            finding = drift::finding(&changes);
            self.keep(changes);
        }
        self.conclude(IDEMPOTENT, diagnosis, finding);
        Ok(())
    }

    /// Takes out the faults that are known, and those that are deployed already.
    fn excuse(&mut self, diagnosis: &mut Diagnosis) {
        self.report.known.extend(diagnosis.take_known());
        diagnosis.spare(&self.deployed_faults, &self.touched, "deployed already, and left alone");
    }

    /// Adds a check: what went wrong, or else the given finding. Returns whether it passed.
    fn conclude(&mut self, name: &'static str, mut diagnosis: Diagnosis, otherwise: Finding) -> bool {
        self.excuse(&mut diagnosis);
        let finding = diagnosis.failure().unwrap_or(otherwise);
        let has_passed = finding.verdict == Verdict::Passed;
        self.keep(diagnosis);
        self.add(name, finding);
        has_passed
    }

    fn keep(&mut self, diagnosis: Diagnosis) {
        self.report.faults.extend(diagnosis.sorted_faults().cloned());
        self.undeclared.extend(diagnosis.undeclared);
        self.add_notes(diagnosis.notes);
        diagnosis.entries.into_iter().for_each(|(category, entry)| self.report.add_entry(category, entry));
    }

    fn add_notes(&mut self, notes: impl IntoIterator<Item = String>) {
        let known = BTreeSet::from_iter(self.report.notes.iter().cloned());
        self.report.notes.extend(notes.into_iter().filter(|note| !known.contains(note)));
    }

    fn add(&mut self, name: &'static str, finding: Finding) {
        let seconds = std::mem::replace(&mut self.latest, Instant::now()).elapsed().as_millis() as f64 / 1000.0;
        self.report.checks.push(Check { name, finding, seconds });
    }

    fn skip(&mut self, names: impl IntoIterator<Item = &'static str>, why: &str) -> Next {
        names.into_iter().for_each(|name| self.add(name, Finding::new(Verdict::Skipped, why)));
        Next::Nothing
    }

    fn stop(&mut self, error: &anyhow::Error) {
        let mut diagnosis = Diagnosis::new(&self.settings.accepted);
        for error in error.downcast_ref().into_iter().flat_map(|Invalid(errors)| errors).map(Failure::from) {
            diagnosis.add_fault(error.text(), Fault::new(error.text()), error.place);
        }
        let text = format!("{error:#}");
        let mut lines = text.lines();
        self.conclude(
            SET_UP,
            diagnosis,
            Finding::new(Verdict::CouldNotRun, lines.next().unwrap_or_default()).with(lines),
        );
    }
}

/// Asks something of the network of a stack and its layers.
async fn survey<R>(
    stack: &Stack,
    layers: &Layers<'_>,
    network: &Network,
    state: &Json,
    ask: impl FnOnce(&Survey) -> R,
) -> R {
    let below = layers.stacks().await;
    let below = below.iter().map(|(layer, state)| (&**layer, *state));
    ask(&Survey::new(network, &Vec::from_iter([(stack, state)].into_iter().chain(below))))
}

fn expected(comparison: Comparison) -> Finding {
    match comparison {
        Comparison::Written => Finding::passed("wrote the expected state"),
        Comparison::Compared(differences) if differences.is_empty() => Finding::passed("the state is as expected"),
        Comparison::Compared(differences) => {
            Finding::new(Verdict::Failed, "the state differs; --update accepts it").with(differences)
        }
    }
}
