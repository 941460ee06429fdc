//! Applies the stack again with its calls in other orders, side by side.

use anyhow::Result;
use futures_util::future::try_join_all;
use mocklord_engine::inventory::stable;
use mocklord_terraform::output::Output;
use serde_json::Value as Json;

use crate::Settings;
use crate::diagnosis::Diagnosis;
use crate::report::{Finding, Report, Verdict, counted};
use crate::runner::{Mock, Operation, Runner};
use crate::stack::Stack;

/// How many run at once. They spend most of their time waiting, but each has providers of its own.
const SIDE_BY_SIDE: usize = 4;
/// How many differences between two states are listed.
const DIFFERENCES_SHOWN: usize = 40;
/// Types whose values are made up, and have to stay the same for two applies to be comparable.
const RANDOM: &[&str] = &["random_", "time_offset", "time_rotating", "time_static", "tls_"];

/// `state` is Terraform's after the first apply, and `reached` the sandbox's, if that apply started from nothing.
pub async fn check(
    settings: &Settings,
    stack: &mut Stack,
    first: &Mock,
    state: &Json,
    reached: Option<Json>,
    report: &mut Report,
) -> Result<Finding> {
    let start = only_random_values(state.clone());
    let reached = match reached {
        Some(reached) => reached,
        None => apply(settings, stack, first, &start, None).await?.0.sandbox().stable_state()?,
    };
    let mut seeds = (0..settings.orders).map(|number| settings.order_seed.wrapping_add(number)).peekable();
    while seeds.peek().is_some() {
        let batch: Vec<u64> = seeds.by_ref().take(SIDE_BY_SIDE).collect();
        let runs = try_join_all(batch.iter().map(|&seed| apply(settings, stack, first, &start, Some(seed)))).await?;
        for (seed, (mock, output)) in batch.into_iter().zip(runs) {
            let mut diagnosis = Diagnosis::default();
            diagnosis.add(settings, stack, &mock.court, &output, 0)?;
            diagnosis.take_known(settings);
            let differences = stable::differences(&reached, &mock.sandbox().stable_state()?);
            let another_state = Finding::new(Verdict::Failed, "it reaches another state")
                .with(differences.iter().take(DIFFERENCES_SHOWN));
            let Some(finding) = diagnosis.failure().or((!differences.is_empty()).then_some(another_state)) else {
                continue;
            };
            report.faults.extend(diagnosis.sorted_faults().cloned());
            let races = mock.sandbox().schedule.iter().flat_map(|schedule| schedule.races());
            let finding = finding.with(races.map(|race| format!("raced: {} went before {}", race.first, race.second)));
            let finding = finding.with([format!("to repeat this order: --orders 1 --order-seed {seed}")]);
            return Ok(Finding { summary: format!("in the order of seed {seed}: {}", finding.summary), ..finding });
        }
    }
    Ok(Finding::passed(format!("the same state in {}", counted(settings.orders as usize, "more order"))))
}

async fn apply(
    settings: &Settings,
    stack: &Stack,
    first: &Mock,
    start: &Json,
    seed: Option<u64>,
) -> Result<(Mock, Output)> {
    let mock = first.fork(settings, seed)?;
    let step = seed.map_or("applying from nothing".into(), |seed| format!("applying in the order of seed {seed}"));
    let output = Runner::start(settings, stack, &mock, start).await?.execute(stack, Operation::Apply, &step).await?;
    Ok((mock, output))
}

fn only_random_values(mut state: Json) -> Json {
    if let Some(resources) = state.get_mut("resources").and_then(Json::as_array_mut) {
        resources
            .retain(|it| it["type"].as_str().is_some_and(|kind| RANDOM.iter().any(|start| kind.starts_with(start))));
    }
    state
}
