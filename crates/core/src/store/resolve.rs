//! From a resource to its ARN and back, by its kind's template.

use std::collections::BTreeSet;
use std::sync::Arc;

use mocklord_wire::error::{Error, Result};

use super::{Key, Kind, Location, Relation, Resource, Snapshot, Stored};
use crate::arn::Arn;
use crate::ids::Id;
use crate::known::Known;
use crate::rules::ARN;

impl Kind {
    /// The ID in an ARN of this kind, in whichever account and region it lies.
    pub fn id_in<'a>(&self, arn: &'a str) -> Option<&'a str> {
        self.arn?.id_in(&Arn::parse(arn)?)
    }
}

impl Snapshot {
    /// A resource's ARN as a member of a reply. None if its ID is not all that the ARN takes.
    pub fn arn<T: Resource>(&self, id: &Id<T>) -> Option<String> {
        T::KIND.arn?.fill(self.scope(), id.as_str())
    }

    /// Whether another service has the resource with this ARN, in the ARN's region. One of another account is taken to exist.
    pub fn has_arn(&self, kind: &Known, arn: &str) -> bool {
        let located = kind.id_in(arn).zip(Arn::parse(arn).and_then(|arn| arn.scope()));
        located.is_some_and(|(id, scope)| scope.account != self.scope().account || self.at(scope).has(kind, id))
    }

    /// The ARNs of what holds a resource, where their IDs are all that those take. A whole stands for its parts.
    pub fn holder_arns(&self, resource: &impl Stored) -> Vec<String> {
        let arn = |holder: Location| {
            let template = self.entry_at(&holder)?.record.kind().arn?;
            template.fill(&holder.home.scope_near(self.scope()), &holder.key.name)
        };
        let location = resource.location(self);
        let holders = self.referrers(&location).filter(|(_, relation)| *relation == Relation::Holds);
        let whole = |part: Location| {
            let links = self.entry_at(&part).map(|entry| entry.links(&part.home)).unwrap_or_default();
            links.into_iter().find(|link| link.relation == Relation::PartOf).map_or(part, |link| link.target)
        };
        BTreeSet::from_iter(holders.filter_map(|(holder, _)| arn(whole(holder)))).into_iter().collect()
    }

    /// The ID in an ARN of this kind, if it lies in the caller's account and region.
    pub fn local_id<'a>(&self, kind: &Kind, text: &'a str) -> Option<&'a str> {
        let (template, arn) = (kind.arn?, Arn::parse(text)?);
        template.id_in(&arn).filter(|_| template.lies_in(&arn, self.scope()))
    }

    /// For a parameter that takes an ID or an ARN: the ID in a local ARN of this kind, or else the text itself.
    pub fn id_or_arn<'a>(&self, kind: &Kind, text: &'a str) -> &'a str {
        self.local_id(kind, text).unwrap_or(text)
    }

    /// The caller's resource with this ARN, or the kind's refusal.
    pub fn by_arn<T: Resource>(&self, arn: &str) -> Result<Arc<T>> {
        self.local_id(T::KIND, arn).and_then(|id| self.find(id)).ok_or_else(|| T::KIND.not_found(arn))
    }

    /// The kind and the ID of what an ARN names here, be it there or not. `unfit` refuses a text of none of the kinds.
    pub fn identify<'a>(
        &self,
        kinds: &[&'static Kind],
        arn: &'a str,
        unfit: &dyn Fn() -> Error,
    ) -> Result<(&'static Kind, &'a str)> {
        if let Some(local) = kinds.iter().find_map(|&kind| Some((kind, self.local_id(kind, arn)?))) {
            return Ok(local);
        }
        let refusal =
            kinds.iter().find(|kind| kind.id_in(arn).is_some()).map_or_else(unfit, |kind| kind.not_found(arn));
        let mut likely = kinds.iter().filter_map(|&kind| Some((kind, kind.arn?.likely_id_in(arn)?)));
        match likely.find(|(kind, id)| self.record(kind, id).is_some()) {
            Some(_) if self.enforces(ARN) => Err(ARN.refusal(refusal)),
            Some(likely) => Ok(likely),
            None => Err(refusal),
        }
    }

    /// Like [`identify`](Self::identify), for a resource that has to be there.
    pub fn resolve(&self, kinds: &[&'static Kind], arn: &str, unfit: &dyn Fn() -> Error) -> Result<Location> {
        let (kind, id) = self.identify(kinds, arn, unfit)?;
        self.location(kind, id).ok_or_else(|| kind.not_found(id))
    }

    /// Where the resource of this kind and ID is, if there is one.
    pub fn location(&self, kind: &Kind, id: &str) -> Option<Location> {
        self.record(kind, id).map(|_| self.locate(kind, Key::new(kind, id)))
    }
}
