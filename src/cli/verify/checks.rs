//! The checks, in their order.

use std::path::Path;

use anyhow::Result;
use mocklord_engine::inventory::{self, Item, stable};
use mocklord_server::{Config, Server};
use serde_json::Value as Json;

use super::diagnosis;
use super::report::{Finding, Report, Verdict};
use super::stack::{Session, Stack};
use crate::cli::counted;
use crate::cli::state::Comparison;
use crate::cli::terraform::plan::{Action, ResourceChange};
use crate::cli::terraform::process::Outcome;

const UPGRADES: &str = "upgrades";
const APPLIES: &str = "applies";
const EXPECTED: &str = "as-expected";
const IDEMPOTENT: &str = "idempotent";
const DESTROYS: &str = "destroys";
const ORDERS: &str = "order-independent";

/// How many differences between two states are listed.
const DIFFERENCES_SHOWN: usize = 40;

pub fn run(session: &mut Session, report: &mut Report) -> Result<()> {
    let verify = session.verify;
    let mut config = Config::from(verify.behaviour.settings()?);
    config.sandbox.seed.get_or_insert(0);
    let server = Server::start(mocklord_services::SERVICES, &config)?;
    let fixtures = server.sandbox().owned();
    let mut stack = Stack::prepare(session, &verify.dir)?;
    report.note(std::mem::take(&mut stack.notes));

    let later = [IDEMPOTENT, DESTROYS].into_iter().chain((verify.orders > 0).then_some(ORDERS));
    if let Some(old) = &verify.from
        && !report.add(UPGRADES, upgrade(session, &server, old, &stack)?)
    {
        report.skip([APPLIES].into_iter().chain(later), "the upgrade cannot be planned");
        return Ok(());
    }
    let applied = stack.apply(session, &server, "applying")?;
    if !report.add(APPLIES, judge(&applied, &server, || Finding::passed(counted(applied.completed, "resource")))) {
        report.skip(later, "the stack does not apply");
        return Ok(());
    }
    if let Some(comparison) = verify.expectation.compare(server.sandbox())? {
        report.add(EXPECTED, expected(comparison));
    }
    // An upgraded deployment need not be what a new one is.
    let reached =
        if verify.orders > 0 && verify.from.is_none() { Some(server.sandbox().stable_state()?) } else { None };
    let made_up = stack.made_up_values();

    report.add(IDEMPOTENT, idempotent(session, &server, &stack)?);
    report.add(DESTROYS, destroys(session, &server, &stack, &fixtures)?);
    if verify.orders > 0 {
        report.add(ORDERS, orders(session, &config, &stack, &made_up, reached)?);
    }
    let tally = server.sandbox().activity.tally();
    report.note(
        tally
            .unmodelled
            .iter()
            .map(|(action, parameter)| format!("not checked: {parameter} of {action}, which is not modelled")),
    );
    Ok(())
}

fn judge(outcome: &Outcome, server: &Server, on_success: impl FnOnce() -> Finding) -> Finding {
    if outcome.is_success() { on_success() } else { failure(outcome, server) }
}

fn failure(outcome: &Outcome, server: &Server) -> Finding {
    diagnosis::failure(outcome, &server.sandbox().activity.tally())
}

fn upgrade(session: &mut Session, server: &Server, old: &Path, new: &Stack) -> Result<Finding> {
    let old = Stack::prepare(session, old)?.without_unknown_variables()?;
    let applied = old.apply(session, server, "applying the old version")?;
    if !applied.is_success() {
        let finding = failure(&applied, server);
        return Ok(Finding { summary: format!("the old version does not apply: {}", finding.summary), ..finding });
    }
    new.set_state(&old.state())?;
    let plan = match new.plan(session, server)? {
        Ok(Some(plan)) => plan,
        Ok(None) => return Ok(Finding::passed("nothing changes")),
        Err(outcome) => return Ok(failure(&outcome, server)),
    };
    let count = |action| plan.changes().filter(|change| change.action() == Some(action)).count();
    let [created, updated, replaced, destroyed] =
        [Action::Create, Action::Update, Action::Replace, Action::Destroy].map(count);
    let is_loss = |change: &&ResourceChange| matches!(change.action(), Some(Action::Replace | Action::Destroy));
    let summary = format!("creates {created}, updates {updated}, replaces {replaced}, destroys {destroyed}");
    Ok(Finding::new(Verdict::Passed, summary, plan.changes().filter(is_loss)))
}

fn expected(comparison: Comparison) -> Finding {
    match comparison {
        Comparison::Written => Finding::passed("wrote the expected state"),
        Comparison::Compared(differences) if differences.is_empty() => Finding::passed("the state is as expected"),
        Comparison::Compared(differences) => {
            Finding::new(Verdict::Failed, "the state differs; --update accepts it", differences)
        }
    }
}

fn idempotent(session: &mut Session, server: &Server, stack: &Stack) -> Result<Finding> {
    Ok(match stack.plan(session, server)? {
        Ok(None) => Finding::passed("the next plan is empty"),
        Ok(Some(plan)) => diagnosis::drift(&plan, &server.sandbox().activity.tally()),
        Err(outcome) => failure(&outcome, server),
    })
}

fn destroys(session: &mut Session, server: &Server, stack: &Stack, fixtures: &[Item]) -> Result<Finding> {
    Ok(judge(&stack.destroy(session, server)?, server, || {
        match &inventory::without(server.sandbox().owned(), fixtures)[..] {
            [] => Finding::passed("nothing is left behind"),
            leftovers => Finding::new(
                Verdict::Failed,
                format!("{} left behind", counted(leftovers.len(), "resource")),
                leftovers,
            ),
        }
    }))
}

fn orders(
    session: &mut Session,
    config: &Config,
    stack: &Stack,
    made_up: &Json,
    mut reached: Option<Json>,
) -> Result<Finding> {
    let (count, first) = (session.verify.orders, session.verify.order_seed);
    for number in 0..count {
        let seed = first.wrapping_add(number);
        let mut config = config.clone();
        config.sandbox.schedule = Some(seed);
        let server = Server::start(mocklord_services::SERVICES, &config)?;
        stack.set_state(made_up)?;
        let applied = stack.apply(session, &server, &format!("applying in order {} of {count}", number + 1))?;
        let state = server.sandbox().stable_state()?;
        let mut finding =
            judge(&applied, &server, || match stable::differences(reached.as_ref().unwrap_or(&state), &state) {
                differences if differences.is_empty() => Finding::passed(""),
                differences => Finding::new(
                    Verdict::Failed,
                    "it reaches another state",
                    differences.iter().take(DIFFERENCES_SHOWN),
                ),
            });
        if finding.verdict != Verdict::Passed {
            let races = server.sandbox().schedule.iter().flat_map(|schedule| schedule.races());
            finding.details.extend(races.map(|race| format!("raced: {} went before {}", race.first, race.second)));
            finding.details.push(format!("to repeat this order: --orders 1 --order-seed {seed}"));
            return Ok(Finding { summary: format!("in the order of seed {seed}: {}", finding.summary), ..finding });
        }
        reached.get_or_insert(state);
    }
    Ok(Finding::passed(format!("the same state in {}", counted(count as usize, "more order"))))
}
