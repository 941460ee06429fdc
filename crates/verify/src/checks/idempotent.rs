//! The check `idempotent`.

use std::collections::BTreeSet;

use anyhow::Result;
use mocklord_terraform::plan::Plan;

use super::change::Planned;
use super::sequence::Site;
use super::{Checks, IDEMPOTENT, judge};
use crate::report::Finding;
use crate::run::Operation;
use crate::verdict::{Diagnosis, drift};

impl Checks<'_> {
    /// A change whose own plan is empty needs no other, but to show what the deployer has to read.
    pub(super) async fn idempotent(&mut self, site: &mut Site<'_, '_>, change: Option<&Planned<'_>>) -> Result<()> {
        let Site { stack, runner, layers, .. } = site;
        if change.is_some_and(|change| change.is_empty) && runner.shared.audit.get().is_some() {
            runner.expect_drift();
            runner.attempt(stack, Operation::Plan, "reading what is deployed").await?;
        }
        let has_changes = change.is_none_or(|change| !change.is_empty)
            && runner.attempt(stack, Operation::Plan, "planning").await?.has_planned_changes();
        let diagnosis = judge(self.settings, stack);
        let mut finding = Finding::passed("the next plan is empty");
        if has_changes {
            let plan: Plan = runner.plan(stack).await?;
            let deployed = match (layers.older(self.settings), change) {
                (Some((settings, older)), _) if plan.changes().next().is_some() => older.drift(settings).await?,
                (None, Some(change)) => drift::repeated(&change.plan, &plan),
                _ => BTreeSet::new(),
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
}
