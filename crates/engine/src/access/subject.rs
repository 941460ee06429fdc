//! A resource as policies see it.

use mocklord_core::arn::Arn;
use mocklord_core::policy::{Policy, UNKNOWN};
use mocklord_core::scope::{AccountId, Scope};
use mocklord_core::service::Services;
use mocklord_core::store::{Entry, Kind, Location, Snapshot, Tags};
use mocklord_wire::model::json::{self, Style};

#[derive(Debug, Clone, Default)]
pub struct Subject {
    pub arn: String,
    /// The account that has it, if it is here.
    pub owner: Option<AccountId>,
    /// Absent unless it is here.
    pub tags: Option<Tags>,
    pub policies: Vec<Policy>,
    /// Whether the call creates it.
    pub is_new: bool,
}

impl Subject {
    /// One of which only the ARN is known.
    pub fn bare(arn: impl Into<String>) -> Self {
        Self { arn: arn.into(), ..Self::default() }
    }

    /// Whatever has this ARN. A bucket's policy and account are also those of its objects.
    pub fn of_arn(services: Services, cx: &Snapshot, arn: &str) -> Self {
        let find = |text: &str| {
            let parsed = Arn::parse(text)?;
            let account = parsed.account.parse().unwrap_or(cx.scope().account);
            let home = cx.at(parsed.scope().unwrap_or_else(|| Scope::new(account, cx.region())));
            let location = services.kinds().find_map(|kind| home.location(kind, kind.arn?.id_in(&parsed)?))?;
            Self::at(cx, &location)
        };
        let holder = arn.split_once('/').and_then(|(holder, _)| find(holder)).map(|it| Self { tags: None, ..it });
        Self { arn: arn.into(), ..holder.or_else(|| find(arn)).unwrap_or_default() }
    }

    /// None if nothing is there, or it has no ARN.
    pub fn at(cx: &Snapshot, location: &Location) -> Option<Self> {
        let (home, entry) = at_home(cx, location)?;
        let policies = entry.record.own_policies(&home);
        let (owner, tags) = (Some(home.scope().account), Some(entry.tags.clone()));
        Some(Self { arn: arn_of(&home, &entry)?, owner, tags, policies, is_new: false })
    }

    /// What a resource would be that is not there.
    pub fn missing(cx: &Snapshot, kind: &Kind, id: &str) -> Option<Self> {
        let template = kind.arn?.0.replace('*', UNKNOWN).replace("{id}", id);
        let (region, account) = (cx.region(), cx.scope().account.to_string());
        let rest = template.replacen("{region}", region, 1).replacen("{account}", &account, 1);
        Some(Self::bare(format!("arn:{}:{rest}", cx.scope().partition())))
    }
}

/// A resource, with the cloud as seen from where it was created.
pub(super) fn at_home(cx: &Snapshot, location: &Location) -> Option<(Snapshot, Entry)> {
    let near = cx.at(location.home.scope_near(cx.scope()));
    let entry = near.entry_at(location)?.clone();
    Some((entry.origin.as_deref().map_or_else(|| near.clone(), |origin| cx.at(origin.clone())), entry))
}

/// `cx` is the scope in which the resource was created.
pub fn arn_of(cx: &Snapshot, entry: &Entry) -> Option<String> {
    let (record, template) = (&entry.record, entry.record.kind().arn?);
    let described = || {
        let description = json::to_value(&*record.description(cx), Style::Masked);
        let mut texts = description.as_object()?.values().filter_map(|value| value.as_str());
        texts.find(|text| Arn::parse(text).is_some_and(|arn| template.fits(&arn))).map(str::to_owned)
    };
    record.own_arn_in_policies(cx).or_else(|| template.fill(cx.scope(), &record.key().name)).or_else(described)
}
