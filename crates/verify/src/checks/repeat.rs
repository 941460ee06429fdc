//! What the checks share that apply the stack again from nothing, and expect the same state.

use anyhow::Result;
use mocklord_core::service::Services;
use mocklord_engine::inventory::stable;
use serde_json::Value as Json;

use crate::Settings;
use crate::report::{Finding, Verdict};
use crate::run::{Mock, Operation, Runner};
use crate::trace::Trace;
use crate::verdict::{self, Diagnosis};
use crate::workspace::Stack;

/// How many run at once. They spend most of their time waiting, but each has providers of its own.
pub const SIDE_BY_SIDE: usize = 4;
/// How many differences between two states are listed.
const DIFFERENCES_SHOWN: usize = 40;
/// Types whose values are made up, and have to stay the same for two applies to be comparable.
const RANDOM: &[&str] = &["random_", "time_offset", "time_rotating", "time_static", "tls_"];

/// The first apply, as later ones are held to it.
pub struct Reference<'a> {
    settings: &'a Settings,
    first: &'a Mock,
    /// The state of Terraform's that each starts from.
    start: Json,
    /// The sandbox's state that each has to reach.
    reached: Json,
}

impl<'a> Reference<'a> {
    /// `state` is Terraform's after the first apply, and `reached` the sandbox's.
    pub fn new(settings: &'a Settings, first: &'a Mock, state: &Json, reached: Json) -> Self {
        let start = only_random_values(state.clone());
        Self { settings, first, start, reached: without_order(reached, settings.services) }
    }

    /// A sandbox for one more apply.
    pub fn fork(&self, stack: &Stack, schedule: Option<u64>) -> Result<Mock> {
        self.first.fork(self.settings, stack, schedule)
    }

    pub async fn apply(&self, stack: &Stack, mock: &Mock, step: &str) -> Result<Trace> {
        let runner = Runner::start(self.settings, stack, mock, &self.start).await?;
        let mut trace = stack.trace.clone();
        for targets in stack.stages.iter().map(Vec::as_slice).chain([&[][..]]) {
            let output = runner.execute(stack, Operation::Apply, targets, step).await?;
            mock.shared.record(stack, &mut trace, &output, Some(&runner.state()));
        }
        Ok(trace)
    }

    /// What went wrong in an apply, with the finding if it has failed or reached another state.
    pub fn judge(&self, stack: &Stack, mock: &Mock, trace: &Trace) -> Result<(Diagnosis<'a>, Option<Finding>)> {
        let mut diagnosis = verdict::judge(trace, &stack.configuration, &self.settings.accepted);
        diagnosis.take_known();
        let reached = without_order(mock.sandbox().stable_state()?, self.settings.services);
        let differences = stable::differences(&self.reached, &reached);
        let another_state =
            Finding::new(Verdict::Failed, "it reaches another state").with(differences.iter().take(DIFFERENCES_SHOWN));
        let finding = diagnosis.failure().or((!differences.is_empty()).then_some(another_state));
        Ok((diagnosis, finding))
    }
}

fn only_random_values(mut state: Json) -> Json {
    if let Some(resources) = state.get_mut("resources").and_then(Json::as_array_mut) {
        resources
            .retain(|it| it["type"].as_str().is_some_and(|kind| RANDOM.iter().any(|start| kind.starts_with(start))));
    }
    state
}

/// What follows from the order in which calls arrive is no fault of a stack that makes them side by side.
fn without_order(mut state: Json, services: Services) -> Json {
    for (kind, forget_order) in services.kinds().filter_map(|kind| Some((kind.name, kind.forget_order?))) {
        values(&mut state).flat_map(|scope| scope.get_mut(kind)).flat_map(values).for_each(forget_order);
    }
    state
}

fn values(object: &mut Json) -> impl Iterator<Item = &mut Json> {
    object.as_object_mut().into_iter().flat_map(|members| members.values_mut())
}
