//! The account and the region of each instance. A state does not record its providers' settings, so its values have to tell.

use std::collections::{BTreeMap, HashMap};

use mocklord_core::arn::Arn;
use mocklord_core::scope::{AccountId, Scope};
use serde_json::Value as Json;

use crate::state::{self, Instance};
use crate::workspace::region;

/// As much of a scope as is known.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Whereabouts {
    pub account: Option<AccountId>,
    pub region: Option<String>,
}

impl Whereabouts {
    pub fn within(&self, usual: &Scope) -> Scope {
        Scope::new(self.account.unwrap_or(usual.account), self.region.as_deref().unwrap_or(&usual.region))
    }

    fn or(self, other: &Self) -> Self {
        Self { account: self.account.or(other.account), region: self.region.or_else(|| other.region.clone()) }
    }

    fn told_by(instance: &Instance) -> Self {
        if !instance.is_of_aws() {
            return Self::default();
        }
        // What a data source finds may be anybody's.
        let arn = instance.text("arn").and_then(Arn::parse);
        let owner = if instance.is_managed { arn.as_ref().map(|arn| arn.account) } else { instance.text("account_id") };
        let of_zone = instance.text("availability_zone").and_then(region::of_zone);
        let regions = [instance.text("region"), arn.map(|arn| arn.region), of_zone];
        let of_id = instance.text("id").filter(|_| !instance.is_managed);
        let region = regions.into_iter().chain([of_id]).flatten().find(|name| region::is_one(name));
        Self { account: owner.and_then(|owner| owner.parse().ok()), region: region.map(str::to_owned) }
    }

    fn most_common<'a>(all: impl Iterator<Item = &'a Self> + Clone) -> Self {
        Self {
            account: most_common(all.clone().filter_map(|it| it.account)),
            region: most_common(all.filter_map(|it| it.region.as_ref())).cloned(),
        }
    }
}

/// Those of the default provider, and of each instance.
pub fn of(state: &Json, is_shown: bool) -> (Whereabouts, Vec<Whereabouts>) {
    let told = Vec::from_iter(state::instances(state).map(|instance| (Whereabouts::told_by(&instance), instance)));
    let mut by_provider: HashMap<&str, Vec<&Whereabouts>> = HashMap::new();
    told.iter().for_each(|(own, instance)| by_provider.entry(instance.provider).or_default().push(own));
    let of_provider: HashMap<_, _> =
        by_provider.into_iter().map(|(name, all)| (name, Whereabouts::most_common(all.into_iter()))).collect();
    let of_default = told.iter().filter(|(_, instance)| instance.provider.ends_with(']')).map(|(own, _)| own);
    let home = Whereabouts::most_common(of_default).or(&Whereabouts::most_common(told.iter().map(|(own, _)| own)));

    // Without aliases, a route is known only by its table.
    let located = told.iter().filter(|(own, instance)| is_shown && instance.is_managed && own.region.is_some());
    let by_id: HashMap<_, _> = located.filter_map(|(own, instance)| Some((instance.text("id")?, own))).collect();
    let complete = |(own, instance): &(Whereabouts, Instance)| {
        let named = instance.top_level_texts().filter(|_| instance.is_managed).filter_map(|text| by_id.get(text));
        named.fold(own.clone(), |own, other| own.or(other)).or(&of_provider[instance.provider]).or(&home)
    };
    let all = told.iter().map(complete).collect();
    (home, all)
}

fn most_common<T: Ord>(values: impl Iterator<Item = T>) -> Option<T> {
    let mut counts: BTreeMap<T, usize> = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    counts.into_iter().max_by_key(|(_, count)| *count).map(|(value, _)| value)
}
