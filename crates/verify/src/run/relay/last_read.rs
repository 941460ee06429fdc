//! What the stack's look-ups have last found on AWS, as its state has it.

use std::collections::HashMap;

use mocklord_core::scope::Scope;
use mocklord_terraform::plugin::schema::Mode;
use mocklord_terraform::plugin::value::{Value, ValueExt};
use serde_json::Value as Json;

use crate::Settings;
use crate::deployment::Whereabouts;
use crate::stand_in::{Subject, overlaid};

/// It only works out a text from its arguments.
const POLICY_DOCUMENT: &str = "aws_iam_policy_document";

/// By type. That of another provider than AWS's has no whereabouts.
#[derive(Default)]
pub struct LastRead(HashMap<String, Vec<(Option<Whereabouts>, Json)>>);

impl LastRead {
    pub fn of(settings: &Settings) -> Self {
        let mut by_type: HashMap<_, Vec<_>> = HashMap::new();
        let instances = settings.state.iter().flat_map(|state| state.instances());
        for (instance, whereabouts) in instances.filter(|(it, _)| !it.is_managed && it.type_name != POLICY_DOCUMENT) {
            let found = (instance.is_of_aws().then(|| whereabouts.clone()), instance.attributes.clone());
            by_type.entry(instance.type_name.to_owned()).or_default().push(found);
        }
        Self(by_type)
    }

    /// The result of a look-up with the same arguments, in the same place.
    pub fn answer(&self, subject: &Subject) -> Option<Value> {
        let candidates = self.0.get(subject.type_name).filter(|_| subject.mode == Mode::Data)?;
        let (schema, scope) = (subject.schema(), subject.scope());
        let is_in = |whereabouts: &Whereabouts, scope: &Scope| whereabouts.within(scope) == *scope;
        let here = candidates.iter().filter(|(whereabouts, _)| whereabouts.as_ref().is_none_or(|it| is_in(it, &scope)));
        let found = here.map(|(_, found)| schema.conform(found)).find(|found| subject.values.is_part_of(found))?;
        Some(overlaid(found, &subject.values))
    }
}
