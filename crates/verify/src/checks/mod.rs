//! The checks, in their order.

mod conditions;
mod coverage;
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
use mocklord_core::assume::WhenNamed;
use mocklord_core::network::Network;
use mocklord_engine::inventory::{self, Item};
use mocklord_terraform::plan::{Action, Plan, ResourceChange};
use serde_json::Value as Json;

use self::layers::Layers;
pub use self::layers::SharedLayers;
use self::network::Survey;
use self::repeat::Reference;
use crate::configuration::Configuration;
use crate::expected::Comparison;
use crate::policy::Review;
use crate::report::{Check, Entry, Fault, Finding, Place, Report, Verdict};
use crate::run::{self, Mock, Operation, Runner};
use crate::text::counted;
use crate::trace::{Failure, Origin, Trace};
use crate::verdict::{self, Diagnosis, drift};
use crate::workspace::{Guess, Invalid, Stack, Subject};
use crate::{Progress, Settings};

const SET_UP: &str = "set-up";
const LAYERS: &str = "layers-apply";
const UPGRADES: &str = "upgrades";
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
}

/// What is left to do after a run through the checks.
enum Next {
    Nothing,
    /// Start again, in this region.
    TryRegion(String),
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
        Self { settings, report, latest: Instant::now(), undeclared: Vec::new() }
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
        let mut layers = Layers::default();
        if !settings.layers.is_empty() {
            let finding = layers.apply(settings, &mut self.report.notes).await;
            if !self.conclude(LAYERS, Diagnosis::new(&settings.accepted), finding) {
                self.skip([APPLIES, IDEMPOTENT, DESTROYS], "a layer does not apply");
                return Ok(());
            }
        }
        let mut stack = Stack::open(settings, &settings.folder, &layers.published).await?;
        let result = self.run_on(&mut stack, &layers).await;
        coverage::describe(settings, &stack, &mut self.report);
        let Some(finding) = missing::finding(settings, &stack, &self.undeclared) else { return result };
        // The checks ran on guesses that nobody asked for, only to find all that is missing.
        let Report { stack, folder, home, versions, resources, .. } = std::mem::take(&mut self.report);
        self.report = Report { stack, folder, home, versions, ..Report::default() };
        self.report.resources.total = resources.total;
        self.add(SET_UP, finding);
        Ok(())
    }

    async fn run_on(&mut self, stack: &mut Stack, layers: &Layers<'a>) -> Result<()> {
        stack.install(self.settings, &layers.published).await?;
        let before = self.report.clone();
        if let Next::TryRegion(region) = self.run_checks(stack, layers).await? {
            self.report = before;
            stack.start_again();
            stack.add_guess(Guess {
                subject: Subject::Region,
                value: region.into(),
                example: None,
                place: Place::default(),
            });
            self.run_checks(stack, layers).await?;
        }
        Ok(())
    }

    async fn run_checks(&mut self, stack: &mut Stack, layers: &Layers<'a>) -> Result<Next> {
        let settings = self.settings;
        let mock = Mock::start(settings, stack, &layers.snapshot, None)?;
        let fixtures = mock.sandbox().owned();
        let review = Review::new(settings.sandbox.policies.as_ref(), || mock.sandbox().inventory());
        let repeats = Vec::from_iter(
            [(settings.orders > 0).then_some(ORDERS), (settings.rough > 0).then_some(ROUGH)].into_iter().flatten(),
        );
        let later = || [IDEMPOTENT, DESTROYS].into_iter().chain(repeats.iter().copied());

        let old_state = match &settings.old_folder {
            None => Json::Null,
            Some(folder) => match self.apply_old(folder, stack, layers, &mock).await? {
                Some(state) => state,
                None => return Ok(self.skip([APPLIES].into_iter().chain(later()), "the upgrade cannot be planned")),
            },
        };
        let old_network = settings.old_folder.as_ref().map(|_| mock.sandbox().network());
        let runner = Runner::start(settings, stack, &mock, &old_state).await?;
        runner.initialise(stack).await?;
        let mut kept = BTreeSet::new();
        if settings.old_folder.is_some() && !self.upgrades(stack, &runner, &mut kept).await? {
            return Ok(self.skip([APPLIES].into_iter().chain(later()), "the upgrade cannot be planned"));
        }

        let mut plan = None;
        if review.as_ref().is_some_and(Review::reads_plan)
            && runner.attempt(stack, Operation::Plan, "planning for the policies").await?.is_success()
        {
            plan = Some(runner.plan(stack).await?);
        }
        runner.attempt(stack, Operation::Apply, "applying").await?;
        (settings.on_progress)(Progress::Applied(&stack.trace));
        let mut diagnosis = judge(settings, stack);
        if let Some(region) = diagnosis.likely_region.clone().filter(|_| !stack.has_guessed_region()) {
            return Ok(Next::TryRegion(region));
        }
        let state = runner.state();
        coverage::add_what_is_left_out(settings, stack, &state, &mut diagnosis);
        conditions::note(settings, &mock, &mut self.report);
        if settings.keeps_recording {
            self.report.recording = Some(mock.snapshot(settings)?.recording.clone());
        }
        if !self.applies(diagnosis) || missing::finding(settings, stack, &[]).is_some() {
            return Ok(self.skip(later(), "the stack does not apply"));
        }
        if let Some(expectation) = &settings.expectation {
            self.add(EXPECTED, expected(expectation.compare(mock.sandbox())?));
        }
        {
            let below = layers.stacks().await;
            let below = below.iter().map(|(layer, state)| (&**layer, *state));
            let stacks = Vec::from_iter([(&*stack, &state)].into_iter().chain(below));
            self.connects(&mock.sandbox().network(), &stacks, old_network.as_ref().zip(Some(&old_state)));
        }
        if let Some(review) = &review {
            let (diagnosis, finding) = policies::check(settings, stack, &state, plan, &mock.shared, review).await;
            self.conclude(POLICIES, diagnosis, finding);
        }
        // An upgraded deployment need not be what a new one is.
        let is_reference = !repeats.is_empty() && settings.old_folder.is_none();
        let reached = is_reference.then(|| mock.sandbox().stable_state()).transpose()?;

        self.idempotent(stack, &runner).await?;
        self.destroys(stack, &runner, &fixtures, &kept).await?;
        drop(runner);
        if !settings.layers.is_empty() {
            let finding = layers.destroy(mock.snapshot(settings)?).await?;
            self.add(LAYERS_DESTROY, finding);
        }
        if repeats.is_empty() {
            return Ok(Next::Nothing);
        }
        let reference = Reference::new(settings, stack, &mock, &state, reached).await?;
        if settings.orders > 0 {
            let finding = orders::check(settings, stack, &reference, &mut self.report).await?;
            self.add(ORDERS, finding);
        }
        if settings.rough > 0 {
            let finding = rough::check(settings, stack, &reference, &mut self.report).await?;
            self.add(ROUGH, finding);
        }
        Ok(Next::Nothing)
    }

    /// Returns whether it passed.
    fn applies(&mut self, diagnosis: Diagnosis) -> bool {
        self.report.resources = diagnosis.coverage.unwrap_or_default();
        self.conclude(APPLIES, diagnosis, Finding::passed(counted(self.report.resources.total, "resource")))
    }

    /// The old version's state, unless it does not apply. The new version gets the providers that only it has.
    async fn apply_old(
        &mut self,
        folder: &std::path::Path,
        new: &mut Stack,
        layers: &Layers<'_>,
        mock: &Mock,
    ) -> Result<Option<Json>> {
        let settings = self.settings;
        let mut old = Stack::open(settings, folder, &layers.published).await?;
        old.install(settings, &layers.published).await?;
        let runner = Runner::start(settings, &old, mock, &Json::Null).await?;
        runner.initialise(&old).await?;
        // It was deployed when AWS had other things on offer.
        mock.shared.ledger().waived_rules = rules_about_offers(settings);
        runner.attempt(&mut old, Operation::Apply, "applying the old version").await?;
        let mut diagnosis = judge(settings, &mut old);
        mock.shared.ledger().waived_rules.clear();

        old.packages.retain(|package| new.packages.iter().all(|other| other.address != package.address));
        new.packages.append(&mut old.packages);
        let is_new_guess = |guess: &Guess| new.guesses.iter().all(|other| missing::name(other) != missing::name(guess));
        let only_old: Vec<Guess> = old.guesses.iter().filter(|guess| is_new_guess(guess)).cloned().collect();
        new.guesses.extend(only_old);
        diagnosis.take_known();
        let Some(finding) = diagnosis.failure() else {
            self.keep(diagnosis);
            return Ok(Some(runner.state()));
        };
        self.keep(diagnosis);
        self.add(
            UPGRADES,
            Finding { summary: format!("the old version does not apply: {}", finding.summary), ..finding },
        );
        Ok(None)
    }

    /// `kept` gets the IDs of what the upgrade stops managing.
    async fn upgrades(&mut self, stack: &mut Stack, runner: &Runner<'_>, kept: &mut BTreeSet<String>) -> Result<bool> {
        let output = runner.attempt(stack, Operation::Plan, "planning the upgrade").await?;
        let diagnosis = judge(self.settings, stack);
        if !output.has_planned_changes() {
            return Ok(self.conclude(UPGRADES, diagnosis, Finding::passed("nothing changes")));
        }
        let plan: Plan = runner.plan(stack).await?;
        kept.extend(plan.forgotten_ids().map(str::to_owned));
        let count = |action| plan.changes().filter(|change| change.action() == Some(action)).count();
        let [created, updated, replaced, destroyed] =
            [Action::Create, Action::Update, Action::Replace, Action::Destroy].map(count);
        let is_loss = |change: &&ResourceChange| matches!(change.action(), Some(Action::Replace | Action::Destroy));
        let summary = format!("creates {created}, updates {updated}, replaces {replaced}, destroys {destroyed}");
        Ok(self.conclude(UPGRADES, diagnosis, Finding::passed(summary).with(plan.changes().filter(is_loss))))
    }

    /// `old` is the network and the state from before an upgrade.
    fn connects(&mut self, network: &Network, stacks: &[(&Stack, &Json)], old: Option<(&Network, &Json)>) {
        let survey = Survey::new(network, stacks);
        if self.settings.has_requirements() {
            let (diagnosis, finding) = network::required::check(self.settings, &survey);
            self.conclude(CONNECTS, diagnosis, finding);
        }
        self.report.notes.extend(network::notes::all(&survey));
        if let Some((old_network, old_state)) = old {
            network::changes::add(&survey, old_network, old_state, &mut self.report);
        }
    }

    async fn idempotent(&mut self, stack: &mut Stack, runner: &Runner<'_>) -> Result<()> {
        let output = runner.attempt(stack, Operation::Plan, "planning").await?;
        let diagnosis = judge(self.settings, stack);
        let mut finding = Finding::passed("the next plan is empty");
        if output.has_planned_changes() {
            let plan = runner.plan(stack).await?;
            let unmodelled = Vec::from_iter(runner.shared.ledger().unmodelled.iter().map(|(_, name)| name.clone()));
            let mut changes = Diagnosis::new(&self.settings.accepted);
            drift::judge(&stack.trace, &stack.configuration, &plan, &unmodelled, &mut changes);
            self.report.known.extend(changes.take_known());
            finding = drift::finding(&changes);
            self.keep(changes);
        }
        self.conclude(IDEMPOTENT, diagnosis, finding);
        Ok(())
    }

    async fn destroys(
        &mut self,
        stack: &mut Stack,
        runner: &Runner<'_>,
        fixtures: &[Item],
        kept: &BTreeSet<String>,
    ) -> Result<()> {
        let shared = &runner.shared;
        let mut kept = kept.clone();
        kept.extend(coverage::kept_on_purpose(&runner.state()));
        stack.allow_destruction()?;
        run::lift_protection(&shared.sandbox);
        runner.attempt(stack, Operation::Destroy, "destroying").await?;
        let diagnosis = judge(self.settings, stack);

        let mut leftovers = inventory::without(shared.sandbox.owned(), fixtures);
        let is_excused =
            |id: &&String| [Origin::Assumed, Origin::Remains].iter().any(|it| shared.ledger().provenance.has(id, *it));
        kept.extend(leftovers.iter().map(|it| &it.id).filter(is_excused).cloned());
        let held: BTreeSet<String> = leftovers
            .iter()
            .filter(|it| kept.contains(&it.id))
            .flat_map(|it| &it.links)
            .map(|(_, id)| id.clone())
            .collect();
        leftovers.retain(|it| {
            !kept.contains(&it.id) && !held.contains(&it.id) && !it.links.iter().any(|(_, id)| kept.contains(id))
        });
        let finding = match &leftovers[..] {
            [] => Finding::passed("nothing is left behind"),
            _ => Finding::new(Verdict::Failed, format!("{} left behind", counted(leftovers.len(), "resource")))
                .with(&leftovers),
        };
        self.conclude(DESTROYS, diagnosis, finding);
        Ok(())
    }

    /// Adds a check: what went wrong, or else the given finding. Returns whether it passed.
    fn conclude(&mut self, name: &'static str, mut diagnosis: Diagnosis, otherwise: Finding) -> bool {
        self.report.known.extend(diagnosis.take_known());
        let finding = diagnosis.failure().unwrap_or(otherwise);
        let has_passed = finding.verdict == Verdict::Passed;
        self.keep(diagnosis);
        self.add(name, finding);
        has_passed
    }

    fn keep(&mut self, diagnosis: Diagnosis) {
        self.report.faults.extend(diagnosis.sorted_faults().cloned());
        self.undeclared.extend(diagnosis.undeclared);
        let is_new = |note: &String| !self.report.notes.contains(note);
        self.report.notes.extend(Vec::from_iter(diagnosis.notes.into_iter().filter(is_new)));
        diagnosis.entries.into_iter().for_each(|(category, entry)| self.report.add_entry(category, entry));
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

/// Those that judge by the catalog, but for the ones that ask for something which the account has to hold.
fn rules_about_offers(settings: &Settings) -> Vec<&'static str> {
    let assumptions = settings.services.kinds().filter_map(|kind| kind.assumption);
    let demands =
        assumptions.filter_map(|it| if let WhenNamed::Demand(rule) = it.when_named { Some(rule.name) } else { None });
    let demands = Vec::from_iter(demands);
    let by_catalog = settings.services.rules().into_iter().filter(|rule| rule.uses_catalog);
    by_catalog.map(|rule| rule.name).filter(|name| !demands.contains(name)).collect()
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
