//! Where the sandbox has other values than AWS, such as a load balancer's DNS name, Terraform is shown AWS's.

use std::collections::HashMap;
use std::sync::Arc;

use mocklord_terraform::plugin::messages::DynamicValue;
use mocklord_terraform::plugin::value::{self, Value, ValueExt};

use crate::text::{is_distinctive, mentions};

/// By the type and the ID of a resource.
#[derive(Clone, Default)]
pub struct Masks(Arc<HashMap<(String, String), Vec<Mask>>>);

/// It holds for as long as the sandbox keeps the value that it was rebuilt with.
#[derive(Clone)]
struct Mask {
    attribute: String,
    rebuilt: Value,
    deployed: Value,
}

impl Masks {
    pub fn add(&mut self, type_name: &str, deployed: &Value, rebuilt: &Value) {
        let differing = deployed.members().filter(|(name, value)| !is_same(value, &rebuilt[*name]));
        let mask = |(name, value): (&str, &Value)| Mask {
            attribute: name.into(),
            rebuilt: rebuilt[name].clone(),
            deployed: value.clone(),
        };
        let masks = Vec::from_iter(differing.map(mask));
        if !masks.is_empty() {
            Arc::make_mut(&mut self.0).entry(key(type_name, deployed)).or_default().extend(masks);
        }
    }

    /// Takes them off the attributes that a change sets.
    pub fn lift(&mut self, type_name: &str, prior: &Value, planned: &Value) {
        let key = key(type_name, prior);
        if self.0.contains_key(&key) {
            let masks = Arc::make_mut(&mut self.0).entry(key).or_default();
            masks.retain(|Mask { attribute, .. }| {
                planned[&**attribute].is_unknown() || is_same(&prior[&**attribute], &planned[&**attribute])
            });
        }
    }

    /// Whether a text has a value in it that only the sandbox has.
    pub fn shows_in(&self, text: &str) -> bool {
        self.0.values().flatten().any(|Mask { rebuilt, deployed, .. }| {
            let mut own = rebuilt.texts().into_iter().filter(|it| is_distinctive(it) && !deployed.texts().contains(it));
            own.any(|value| mentions(text, value.trim_end_matches('.')))
        })
    }

    /// A state that the provider has read, as Terraform is to see it. None if that is as it is.
    pub fn cover(&self, type_name: &str, state: Option<&DynamicValue>) -> Option<Value> {
        let mut state = (!self.0.is_empty()).then(|| value::decode(state))?;
        for Mask { attribute, rebuilt, deployed } in self.0.get(&key(type_name, &state))? {
            if is_same(&state[&**attribute], rebuilt) {
                state.set(attribute, deployed.clone());
            }
        }
        Some(state)
    }
}

/// But for what is null in one and blank in the other, and for the order of items.
pub fn is_same(one: &Value, other: &Value) -> bool {
    one == other || one.is_part_of(other) && other.is_part_of(one) && one.is_blank() == other.is_blank()
}

fn key(type_name: &str, state: &Value) -> (String, String) {
    (type_name.into(), state.text("id").or(state.text("arn")).unwrap_or_default().into())
}
