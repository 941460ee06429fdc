//! The stacks that a stack builds on. Each goes on from the sandbox as the one before left it.

use std::rc::Rc;

use anyhow::Result;
use serde_json::Value as Json;

use super::{APPLIES, Checks, coverage, judge, missing};
use crate::Settings;
use crate::report::{Finding, Verdict};
use crate::run::{self, Mock, Operation, Runner, Snapshot};
use crate::text::counted;
use crate::workspace::{Published, Stack};

#[derive(Default)]
pub struct Layers<'a> {
    /// The sandbox with all of them applied.
    pub snapshot: Rc<Snapshot>,
    pub published: Vec<Published>,
    applied: Vec<Applied<'a>>,
}

struct Applied<'a> {
    settings: &'a Settings,
    stack: Stack,
    state: Json,
}

impl<'a> Layers<'a> {
    /// A layer's faults are its own, so they only keep the stack above from being judged.
    pub async fn apply(&mut self, settings: &'a Settings, notes: &mut Vec<String>) -> Finding {
        for layer in &settings.layers {
            let mut checks = Checks::new(layer);
            if let Err(error) = self.apply_one(&mut checks).await {
                checks.stop(&error);
            }
            let open = checks.report.open_entries();
            notes.extend(open.map(|(category, it)| format!("in {}, {} {}", layer.name, category.as_str(), it.name)));
            if let Some(check) = checks.report.checks.into_iter().find(|it| it.finding.verdict != Verdict::Passed) {
                return of_layer(layer, "does not apply", check.finding);
            }
        }
        Finding::passed(settings.layers.iter().map(|layer| &*layer.name).collect::<Vec<_>>().join(", "))
    }

    async fn apply_one(&mut self, checks: &mut Checks<'a>) -> Result<()> {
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
        self.snapshot = mock.snapshot(settings)?;
        self.published.push(stack.publish(settings, &state));
        self.applied.push(Applied { settings, stack, state });
        Ok(())
    }

    /// Each with its state, from the top down.
    pub fn stacks(&self) -> impl Iterator<Item = (&Stack, &Json)> {
        self.applied.iter().rev().map(|layer| (&layer.stack, &layer.state))
    }

    /// Destroys them in reverse, once the stack above is gone.
    pub async fn destroy(&mut self, mut snapshot: Rc<Snapshot>) -> Result<Finding> {
        let count = counted(self.applied.len(), "layer");
        while let Some(Applied { settings, mut stack, state }) = self.applied.pop() {
            let mock = Mock::start(settings, &stack, &snapshot, None)?;
            let runner = Runner::start(settings, &stack, &mock, &state).await?;
            stack.allow_destruction()?;
            run::lift_protection(mock.sandbox());
            let step = format!("destroying {}", settings.name);
            runner.attempt(&mut stack, Operation::Destroy, &step).await?;
            let mut diagnosis = judge(settings, &mut stack);
            diagnosis.take_known();
            if let Some(finding) = diagnosis.failure() {
                return Ok(of_layer(settings, "is not destroyed", finding));
            }
            snapshot = mock.snapshot(settings)?;
        }
        Ok(Finding::passed(format!("{count}, in reverse")))
    }
}

fn of_layer(layer: &Settings, what: &str, finding: Finding) -> Finding {
    let verdict = if finding.verdict == Verdict::Failed { Verdict::CannotJudge } else { finding.verdict };
    Finding { verdict, summary: format!("{} {what}: {}", layer.name, finding.summary), ..finding }
}
