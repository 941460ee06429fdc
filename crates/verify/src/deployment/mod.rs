//! What is deployed of one stack, as a state or a plan tells it.

mod read;
mod scopes;
mod shown;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use serde_json::{Map, Value as Json};

pub use self::scopes::Whereabouts;
use crate::Secrets;
use crate::configuration::Address;
use crate::state::{self, Instance};

pub struct Deployment {
    /// What reports call it.
    pub(crate) name: String,
    /// In the form of a state file.
    pub(crate) state: Json,
    /// Whether it comes from `terraform show`, which leaves out the types of values and the aliases of providers.
    pub(crate) is_shown: bool,
    /// Those that a plan was given. One that only took its default is left out, since the change may give it another.
    pub(crate) variables: Map<String, Json>,
    /// Where most of it lies.
    pub(crate) home: Whereabouts,
    /// Of each instance, in the order of the state.
    whereabouts: Vec<Whereabouts>,
    /// The values that the file marks as sensitive.
    secrets: Vec<Json>,
}

impl Deployment {
    pub(crate) fn instances(&self) -> impl Iterator<Item = (Instance<'_>, &Whereabouts)> {
        state::instances(&self.state).zip(&self.whereabouts)
    }

    pub(crate) fn types(&self) -> BTreeSet<&str> {
        state::instances(&self.state).map(|instance| instance.type_name).collect()
    }

    /// The `namespace/type` of each provider that manages something in it.
    pub(crate) fn providers(&self) -> BTreeSet<String> {
        let managed = state::instances(&self.state).filter(|instance| instance.is_managed);
        managed.filter_map(|instance| instance.provider_source()).collect()
    }

    /// What a `terraform_remote_state` has last read.
    pub(crate) fn remote_outputs(&self, address: &Address) -> Option<&Map<String, Json>> {
        let mut instances = state::instances(&self.state).filter(|instance| !instance.is_managed);
        let outputs = &instances.find(|it| Address::of_instance(&it.address) == *address)?.attributes["outputs"];
        if self.is_shown { outputs.as_object() } else { outputs["value"].as_object() }
    }

    pub(crate) fn output(&self, name: &str) -> Option<&Json> {
        self.state["outputs"][name].get("value")
    }

    pub(crate) fn hide(&self, secrets: &Secrets) {
        self.secrets.iter().for_each(|value| secrets.add_value(value));
    }
}
