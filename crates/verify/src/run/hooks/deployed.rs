//! What is deployed has got past AWS already, whatever AWS would say to it today.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use mocklord_core::assume::WhenNamed;
use mocklord_core::service::Services;
use mocklord_core::store::{Change, QUOTAS, Rule};
use mocklord_engine::cloud::Digest;
use mocklord_wire::error::Error;

use super::refusal;
use crate::run::rebuild::{Masks, Pins};
use crate::trace::Refusal;

/// What the calls to a sandbox are for.
#[derive(Default)]
pub enum Purpose {
    #[default]
    Judging,
    /// Applying the code of what is deployed. AWS had other things on offer then, and the account may have higher quotas.
    Deploying,
    /// Making the resources of a state, which no rule has a say in.
    Rebuilding(Pins),
}

/// What later runs in the same sandbox need to know of it.
#[derive(Clone, Default)]
pub struct Deployed {
    /// Each text in the states, in lower case. Whatever one of these names is there.
    pub named: Arc<HashSet<String>>,
    pub masks: Masks,
    /// The names of the states that have been rebuilt.
    pub states: BTreeSet<String>,
    /// The error codes of the quotas that it is over.
    pub raised_quotas: BTreeSet<String>,
}

/// The calls that were let through though AWS no longer offers what they ask for.
#[derive(Default)]
pub struct Outdated {
    waiting: BTreeMap<Digest, Refusal>,
    /// Each with the kind and the ID of what the call has made or changed.
    pub done: Vec<(Refusal, &'static str, String)>,
}

impl Deployed {
    /// Whether a rule's refusal is let through at once.
    pub fn waives(&mut self, purpose: &Purpose, services: Services, rule: Rule, error: &Error) -> bool {
        if rule.name == QUOTAS.name {
            let is_deployed = !matches!(purpose, Purpose::Judging);
            self.raised_quotas.extend(is_deployed.then(|| error.code().to_string()));
            return self.raised_quotas.contains(&error.code().to_string());
        }
        match purpose {
            Purpose::Judging => false,
            Purpose::Deploying => is_about_offers(services, rule),
            Purpose::Rebuilding(_) => true,
        }
    }
}

impl Outdated {
    pub fn note_waiver(&mut self, call: Digest, error: &Error) {
        self.waiting.entry(call).or_insert_with(|| refusal(error, error.to_string()));
    }

    pub fn note_changes(&mut self, call: Digest, changes: &[Change]) {
        let Some(refusal) = self.waiting.remove(&call) else { return };
        self.done.extend(changes.iter().map(|Change { key, .. }| (refusal.clone(), key.space, key.name.to_string())));
    }
}

/// Whether it judges by the catalog, and does not ask for something that the account has to hold.
pub fn is_about_offers(services: Services, rule: Rule) -> bool {
    let mut assumptions = services.kinds().filter_map(|kind| kind.assumption);
    rule.uses_catalog && !assumptions.any(|it| matches!(it.when_named, WhenNamed::Demand(own) if own.name == rule.name))
}
