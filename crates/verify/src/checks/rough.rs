//! Applies the stack again under throttling, slowness and lag.
//!
//! The provider does not ride out all of it for every type of resource, and that is not the stack's doing. An apply in
//! which it gives up is repeated under milder conditions, and the report says so.

use std::time::Duration;

use anyhow::Result;
use futures_util::future::try_join_all;
use mocklord_engine::conditions::{Conditions, Fault, FaultKind, Lag, Slow, Span};

use super::repeat::{Reference, SIDE_BY_SIDE};
use crate::Settings;
use crate::report::{Finding, Report, Verdict};
use crate::run::{Mock, pace};
use crate::text::counted;
use crate::trace::Trace;
use crate::verdict::Diagnosis;
use crate::workspace::Stack;

const THROTTLED_SHARE: f64 = 0.05;
/// How long each transition takes, and for how long something new is not found, where those times are real.
const SHORT_SLOWNESS: Duration = Duration::from_millis(500);
const SHORT_LAG: Duration = Duration::from_millis(300);
const LAG: Duration = Duration::from_secs(5);

/// Each has all that the next one has.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Severity {
    Lag,
    Slowness,
    Throttling,
}

impl Severity {
    fn name(self) -> &'static str {
        match self {
            Self::Lag => "lag",
            Self::Slowness => "slowness",
            Self::Throttling => "throttling",
        }
    }

    fn milder(self) -> Option<Self> {
        match self {
            Self::Lag => Some(Self::Slowness),
            Self::Slowness => Some(Self::Throttling),
            Self::Throttling => None,
        }
    }

    fn conditions(self, settings: &Settings, run: u64) -> Conditions {
        let throttle = Fault { share: Some(THROTTLED_SHARE), seed: Some(run), ..Fault::of(FaultKind::Throttle) };
        let (slow, lag) = if pace::skips_waits(settings) {
            (pace::slow(settings), LAG)
        } else {
            (Slow::by_kind(settings.services, |_| SHORT_SLOWNESS), SHORT_LAG)
        };
        let lagging = settings.services.iter().filter(|service| service.is_eventually_consistent && self == Self::Lag);
        Conditions {
            faults: vec![throttle],
            slow: if self == Self::Throttling { Slow::default() } else { slow },
            lag: Lag(lagging.map(|service| (service.model.name.to_owned(), Span(lag))).collect()),
        }
    }
}

pub async fn check(
    settings: &Settings,
    stack: &Stack,
    reference: &Reference<'_>,
    report: &mut Report,
) -> Result<Finding> {
    let mut severity = Severity::Lag;
    let mut done = 0;
    'batches: while done < settings.rough {
        let apply = async |run| {
            let mock = reference.fork(stack, None)?;
            mock.sandbox().set_conditions(severity.conditions(settings, run))?;
            let trace = reference.apply(stack, &mock, &format!("applying on bad day {run}")).await?;
            anyhow::Ok((mock, trace))
        };
        for (mock, trace) in try_join_all((done + 1..=settings.rough).take(SIDE_BY_SIDE).map(apply)).await? {
            if let (diagnosis, Some(finding)) = reference.judge(stack, &mock, &trace)? {
                let Some(cause) = why_the_provider_gave_up(&mock, &trace, &diagnosis) else {
                    report.faults.extend(diagnosis.sorted_faults().cloned());
                    return Ok(Finding { summary: format!("on bad day {}: {}", done + 1, finding.summary), ..finding });
                };
                let summary = format!("under {} the provider gives up {cause}", severity.name());
                let Some(milder) = severity.milder() else {
                    return Ok(Finding { verdict: Verdict::CannotJudge, summary, ..finding });
                };
                report.notes.push(format!("{summary}, so the stack was applied again without that"));
                severity = milder;
                continue 'batches;
            }
            done += 1;
        }
    }
    Ok(Finding::passed(format!("the same state on {}", counted(settings.rough as usize, "bad day"))))
}

/// Only a refusal that AWS would make on any day, or another state after an apply without errors, is the stack's.
fn why_the_provider_gave_up(mock: &Mock, trace: &Trace, diagnosis: &Diagnosis) -> Option<String> {
    let types = mock.shared.ledger().struck.clone();
    if !types.is_empty() {
        return Some(format!("on {}", Vec::from_iter(types).join(", ")));
    }
    let own_error = diagnosis.sorted_faults().find(|fault| fault.code.is_none()).map(|fault| fault.message.clone());
    let error =
        own_error.or_else(|| trace.latest().iter().flat_map(|it| &it.errors).next().map(|error| error.text()))?;
    Some(format!("with \"{}\"", error.lines().next().unwrap_or_default()))
}
