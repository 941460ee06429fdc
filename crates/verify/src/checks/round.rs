//! A change is judged on top of what is deployed, and any other stack from nothing. Some changes need both.

use anyhow::Result;

use super::applied::Stage;
use super::layers::Layers;
use super::{APPLIES, Checks, DESTROYS, IDEMPOTENT, LAYERS, SET_UP, coverage, missing};
use crate::report::{Category, Entry, Finding, Place, Report, Verdict};
use crate::verdict::Diagnosis;
use crate::workspace::{Guess, Stack, Subject};

/// One run through the checks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Round {
    /// On top of what is deployed.
    Change,
    FromNothing,
    /// From nothing, for only those checks of a change that are about a new deployment.
    Afresh,
}

/// What is left to do after a run through the checks.
pub enum Next {
    Nothing,
    /// Start again, in this region.
    TryRegion(String),
    Another(Round),
}

impl Round {
    pub fn stage(self) -> Stage {
        if self == Self::Change { Stage::Change } else { Stage::FromNothing }
    }
}

impl<'a> Checks<'a> {
    pub(super) async fn run(&mut self) -> Result<()> {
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
            Next::Another(Round::Afresh) => self.afresh().await,
            Next::Another(round) => self.round(round).await.map(drop),
            Next::Nothing | Next::TryRegion(_) => Ok(()),
        }
    }

    async fn round(&mut self, round: Round) -> Result<Next> {
        let settings = self.settings;
        let stage = round.stage();
        let mut layers = Layers::default();
        if round == Round::Change && !self.deploy(&mut layers).await {
            return Ok(Next::Another(Round::FromNothing));
        }
        if !settings.layers.is_empty() {
            let finding = layers.apply(settings, stage, &mut self.report.notes).await;
            self.report.checks.retain(|check| check.name != LAYERS);
            if !self.conclude(LAYERS, Diagnosis::new(&settings.accepted), finding) {
                self.skip([APPLIES, IDEMPOTENT, DESTROYS], "a layer does not apply");
                return Ok(Next::Nothing);
            }
        }
        let mut stack = self.open(&layers, &layers.published(settings, stage)).await?;
        let result = self.run_on(&mut stack, &layers, round).await;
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

    async fn run_on(&mut self, stack: &mut Stack, layers: &Layers<'a>, round: Round) -> Result<Next> {
        stack.install(self.settings, &layers.published(self.settings, round.stage())).await?;
        let before = self.report.clone();
        let next = self.run_checks(stack, layers, round).await?;
        let Next::TryRegion(region) = next else { return Ok(next) };
        self.report = before;
        stack.start_again();
        stack.add_guess(Guess {
            subject: Subject::Region,
            value: region.into(),
            example: None,
            place: Place::default(),
        });
        self.run_checks(stack, layers, round).await
    }

    async fn afresh(&mut self) -> Result<()> {
        let mut other = Self {
            deployed_faults: self.deployed_faults.clone(),
            touched: self.touched.clone(),
            ..Self::new(self.settings)
        };
        let names = self.of_a_new_deployment();
        other.round(Round::Afresh).await?;
        let Report { checks, faults, notes, .. } = other.report;
        let (wanted, others): (Vec<_>, Vec<_>) = checks.into_iter().partition(|it| names.contains(&it.name));
        if others.iter().any(|check| check.finding.verdict != Verdict::Passed) {
            self.skip(names, "a new deployment of the stack does not apply");
            return Ok(());
        }
        self.report.checks.extend(wanted);
        self.report.faults.extend(faults);
        self.add_notes(notes);
        Ok(())
    }
}
