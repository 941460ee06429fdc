//! What the checks share that apply the stack again from nothing, and expect the same state.

use anyhow::Result;
use mocklord_engine::inventory::stable;
use mocklord_terraform::output::Output;
use serde_json::Value as Json;

use crate::Settings;
use crate::diagnosis::Diagnosis;
use crate::report::{Finding, Verdict};
use crate::runner::{Mock, Operation, Runner};
use crate::stack::Stack;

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
    /// `state` is Terraform's after the first apply, and `reached` the sandbox's, if that apply started from nothing.
    pub async fn new(
        settings: &'a Settings,
        stack: &Stack,
        first: &'a Mock,
        state: &Json,
        reached: Option<Json>,
    ) -> Result<Self> {
        let start = only_random_values(state.clone());
        let reached = match reached {
            Some(reached) => reached,
            None => {
                let mock = first.fork(settings, None)?;
                apply(settings, stack, &mock, &start, "applying from nothing").await?;
                mock.sandbox().stable_state()?
            }
        };
        Ok(Self { settings, first, start, reached: without_places_in_clusters(reached) })
    }

    /// A sandbox for one more apply.
    pub fn fork(&self, schedule: Option<u64>) -> Result<Mock> {
        self.first.fork(self.settings, schedule)
    }

    pub async fn apply(&self, stack: &Stack, mock: &Mock, step: &str) -> Result<Output> {
        apply(self.settings, stack, mock, &self.start, step).await
    }

    /// What went wrong in an apply, with the finding if it has failed or reached another state.
    pub fn judge(&self, stack: &mut Stack, mock: &Mock, output: &Output) -> Result<(Diagnosis, Option<Finding>)> {
        let mut diagnosis = Diagnosis::default();
        diagnosis.add(self.settings, stack, &mock.court, output, 0)?;
        diagnosis.take_known(self.settings);
        let reached = without_places_in_clusters(mock.sandbox().stable_state()?);
        let differences = stable::differences(&self.reached, &reached);
        let another_state =
            Finding::new(Verdict::Failed, "it reaches another state").with(differences.iter().take(DIFFERENCES_SHOWN));
        let finding = diagnosis.failure().or((!differences.is_empty()).then_some(another_state));
        Ok((diagnosis, finding))
    }
}

async fn apply(settings: &Settings, stack: &Stack, mock: &Mock, start: &Json, step: &str) -> Result<Output> {
    Runner::start(settings, stack, mock, start).await?.execute(stack, Operation::Apply, step).await
}

fn only_random_values(mut state: Json) -> Json {
    if let Some(resources) = state.get_mut("resources").and_then(Json::as_array_mut) {
        resources
            .retain(|it| it["type"].as_str().is_some_and(|kind| RANDOM.iter().any(|start| kind.starts_with(start))));
    }
    state
}

/// Which instance of a cluster is its writer, and which zone each gets, follows from the order in which they arrive. That
/// is no fault of a stack that creates them side by side.
fn without_places_in_clusters(mut state: Json) -> Json {
    for scope in values(&mut state) {
        for instance in scope.get_mut("rds:db").into_iter().flat_map(values) {
            if instance.get("DBClusterIdentifier").is_some() {
                instance["AvailabilityZone"] = Json::Null;
            }
        }
        let clusters = scope.get_mut("rds:cluster").into_iter().flat_map(values);
        for members in clusters.filter_map(|cluster| cluster.get_mut("DBClusterMembers")?.as_array_mut()) {
            members.iter_mut().for_each(|member| member["IsClusterWriter"] = Json::Null);
        }
    }
    state
}

fn values(object: &mut Json) -> impl Iterator<Item = &mut Json> {
    object.as_object_mut().into_iter().flat_map(|members| members.values_mut())
}
