//! Where each resource and each made-up value comes from.

use std::collections::HashMap;

use crate::text::names_in;
use crate::trace::Origin;

/// The kind under which a value stands that is no resource's name.
const NO_KIND: &str = "";

/// By ID or name in lower case, and then by kind.
#[derive(Clone, Default)]
pub struct Provenance(HashMap<String, Vec<(&'static str, Origin)>>);

impl Provenance {
    pub fn set(&mut self, kind: &'static str, id: &str, origin: Origin) {
        let kinds = self.0.entry(id.to_lowercase()).or_default();
        kinds.retain(|(other, _)| *other != kind);
        kinds.push((kind, origin));
    }

    pub fn of(&self, kind: &str, id: &str) -> Option<Origin> {
        self.kinds(id).find(|(other, _)| *other == kind).map(|(_, origin)| origin)
    }

    pub fn note_made_up(&mut self, value: &str) {
        if self.of(NO_KIND, value).is_none() {
            self.set(NO_KIND, value, Origin::MadeUp);
        }
    }

    pub fn is_made_up(&self, value: &str) -> bool {
        self.of(NO_KIND, value).is_some()
    }

    /// Notes that the sandbox keeps a resource of the stack's that Terraform no longer manages.
    pub fn note_remains(&mut self, kinds: &[&'static str], name: &str) {
        let known = self.0.get_mut(&name.to_lowercase()).into_iter().flatten();
        let own = known.filter(|(kind, origin)| *origin == Origin::Own && kinds.contains(kind));
        own.for_each(|(_, origin)| *origin = Origin::Remains);
    }

    /// Whether any resource with this ID has this origin.
    pub fn has(&self, id: &str, origin: Origin) -> bool {
        self.kinds(id).any(|(_, own)| own == origin)
    }

    /// The origin of what a name or an ARN stands for, if that is not real. Of the values that are made up for this very
    /// stack, its references tell more than their text.
    pub fn unreal(&self, text: &str) -> Option<Origin> {
        let origins = Vec::from_iter(names_in(text).iter().flat_map(|name| self.kinds(name).map(|(_, origin)| origin)));
        let is_own = origins.contains(&Origin::Own);
        origins.into_iter().find(|origin| match origin {
            Origin::Inherited => true,
            Origin::Assumed | Origin::StandIn | Origin::Remains => !is_own,
            Origin::Own | Origin::Known | Origin::MadeUp => false,
        })
    }

    /// For a stack that is applied on top of this one.
    #[must_use]
    pub fn inherited(&self) -> Self {
        let mut inherited = self.clone();
        let origins = inherited.0.values_mut().flatten().map(|(_, origin)| origin);
        origins.filter(|origin| **origin == Origin::MadeUp).for_each(|origin| *origin = Origin::Inherited);
        inherited
    }

    /// For a run that starts again: without what the stack itself has made.
    #[must_use]
    pub fn for_another_run(&self, at_start: &Self) -> Self {
        let mut kept = at_start.clone();
        for (id, kinds) in &self.0 {
            let supplied = kinds.iter().filter(|(_, origin)| matches!(origin, Origin::Assumed | Origin::MadeUp));
            supplied.for_each(|&(kind, origin)| kept.set(kind, id, origin));
        }
        kept
    }

    fn kinds(&self, id: &str) -> impl Iterator<Item = (&'static str, Origin)> + use<'_> {
        self.0.get(&id.to_lowercase()).into_iter().flatten().copied()
    }
}
