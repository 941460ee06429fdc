//! The check `destroys`.

use std::collections::BTreeSet;

use anyhow::Result;
use mocklord_engine::inventory::Item;
use mocklord_terraform::plan::{Action, Plan};

use super::{Checks, DESTROYS, coverage, judge};
use crate::report::{Finding, Verdict};
use crate::run::relay::Shared;
use crate::run::{self, Operation, Runner};
use crate::text::counted;
use crate::trace::{Cause, Origin, Trace};
use crate::verdict::remedy::Resources;
use crate::verdict::{DeployedFaults, Diagnosis, Touched};
use crate::workspace::Stack;

const STEP: &str = "destroying";

impl Checks<'_> {
    /// `plan` is that of the change, if this is one.
    pub(super) async fn destroys(&mut self, stack: &mut Stack, runner: &Runner<'_>, plan: Option<&Plan>) -> Result<()> {
        let mut kept = BTreeSet::from_iter(plan.into_iter().flat_map(Plan::forgotten_ids).map(str::to_owned));
        kept.extend(coverage::kept_on_purpose(&runner.state()));
        prepare(stack, runner)?;
        runner.attempt(stack, Operation::Destroy, STEP).await?;
        let mut diagnosis = judge(self.settings, stack);
        if plan.is_some() && diagnosis.has_faults() {
            let finding = self.blame_only(&brought_by_change(&stack.trace, &self.touched), &mut diagnosis);
            self.conclude(DESTROYS, diagnosis, finding);
            return Ok(());
        }
        let finding = match &leftovers(&runner.shared, kept)[..] {
            [] => Finding::passed("nothing is left behind"),
            left => {
                Finding::new(Verdict::Failed, format!("{} left behind", counted(left.len(), "resource"))).with(left)
            }
        };
        self.conclude(DESTROYS, diagnosis, finding);
        Ok(())
    }

    /// For where the rest could not be destroyed here, as when other stacks use it.
    pub(super) async fn destroys_what_is_new(&mut self, stack: &mut Stack, runner: &Runner<'_>) -> Result<()> {
        let created = stack.trace.start.steps.iter().filter(|(_, step)| step.action == Action::Create);
        let created = Vec::from_iter(created.map(|(address, _)| address.clone()));
        if created.is_empty() {
            self.add(DESTROYS, Finding::passed("the change creates nothing"));
            return Ok(());
        }
        prepare(stack, runner)?;
        runner.attempt_on(stack, Operation::Destroy, &created, STEP).await?;
        let mut diagnosis = judge(self.settings, stack);
        // Terraform destroys what depends on them too.
        let finding = self.blame_only(&created.iter().collect(), &mut diagnosis);
        self.conclude(DESTROYS, diagnosis, finding);
        Ok(())
    }

    /// The faults of any other instances become notes.
    fn blame_only(&mut self, blamed: &Touched, diagnosis: &mut Diagnosis) -> Finding {
        if diagnosis.has_faults() {
            diagnosis.stop = None;
        }
        diagnosis.entries.clear();
        self.report.known.extend(diagnosis.take_known());
        let mut all = DeployedFaults::default();
        all.add(diagnosis);
        diagnosis.spare(&all, blamed, "it would fail a destroy, which is not this change's doing");
        Finding::passed("nothing that the change brings stands in the way")
    }
}

fn prepare(stack: &mut Stack, runner: &Runner) -> Result<()> {
    run::lift_protection(&runner.shared.sandbox);
    stack.allow_destruction()
}

/// The instances that have failed, and that the change touches or that are held by one which it does. A replaced one may only
/// meet what is left of its predecessor, such as a final snapshot.
fn brought_by_change(trace: &Trace, touched: &Touched) -> Touched {
    let resources = Resources::new(trace);
    let is_brought = |address: &String, cause: &Cause| {
        let is_replaced = trace.start.steps.get(address).is_some_and(|step| step.action == Action::Replace);
        match cause {
            Cause::Refused(_, evidence) if evidence.resources.iter().any(|it| !it.owners.is_empty()) => resources
                .holder(evidence)
                .map_or(!is_replaced && touched.has(address), |it| touched.has(it) || touched.has(address)),
            _ => touched.has(address),
        }
    };
    trace
        .incidents()
        .filter_map(|it| it.place.address.as_ref().filter(|address| is_brought(address, &it.cause)))
        .collect()
}

/// What the stack has made in this sandbox, and has not destroyed. `kept` has the IDs of what is to stay.
fn leftovers(shared: &Shared, mut kept: BTreeSet<String>) -> Vec<Item> {
    let mut leftovers = shared.sandbox.owned();
    let ledger = shared.ledger();
    let is_excused = |id: &&String| [Origin::Assumed, Origin::Remains].iter().any(|it| ledger.provenance.has(id, *it));
    leftovers.retain(|item| ledger.created.contains(&(item.kind.clone(), item.id.clone())) || is_excused(&&item.id));
    kept.extend(leftovers.iter().map(|item| &item.id).filter(is_excused).cloned());
    let links = |item: &Item| Vec::from_iter(item.links.iter().map(|(_, id)| id.clone()));
    let held = BTreeSet::from_iter(leftovers.iter().filter(|item| kept.contains(&item.id)).flat_map(links));
    leftovers
        .retain(|it| !kept.contains(&it.id) && !held.contains(&it.id) && !links(it).iter().any(|id| kept.contains(id)));
    leftovers
}
