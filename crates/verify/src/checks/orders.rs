//! Applies the stack again with its calls in other orders, side by side.

use anyhow::Result;
use futures_util::future::try_join_all;

use super::repeat::{Reference, SIDE_BY_SIDE};
use crate::Settings;
use crate::report::{Finding, Report};
use crate::text::counted;
use crate::workspace::Stack;

pub async fn check(
    settings: &Settings,
    stack: &Stack,
    reference: &Reference<'_>,
    report: &mut Report,
) -> Result<Finding> {
    let mut seeds = (0..settings.orders).map(|number| settings.order_seed.wrapping_add(number)).peekable();
    while seeds.peek().is_some() {
        let apply = async |seed| {
            let mock = reference.fork(stack, Some(seed))?;
            let trace = reference.apply(stack, &mock, &format!("applying in the order of seed {seed}")).await?;
            anyhow::Ok((seed, mock, trace))
        };
        for (seed, mock, trace) in try_join_all(seeds.by_ref().take(SIDE_BY_SIDE).map(apply)).await? {
            let (diagnosis, Some(finding)) = reference.judge(stack, &mock, &trace)? else { continue };
            report.faults.extend(diagnosis.sorted_faults().cloned());
            let races = mock.sandbox().schedule.iter().flat_map(|schedule| schedule.races());
            let finding = finding.with(races.map(|race| format!("raced: {} went before {}", race.first, race.second)));
            let finding = finding.with([format!("to repeat this order: --orders 1 --order-seed {seed}")]);
            return Ok(Finding { summary: format!("in the order of seed {seed}: {}", finding.summary), ..finding });
        }
    }
    Ok(Finding::passed(format!("the same state in {}", counted(settings.orders as usize, "more order"))))
}
