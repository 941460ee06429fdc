//! Lists what exists, for the dashboard, `mocklord state`, and the search for leftovers.

mod masks;
pub mod stable;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::clock::Timestamp;
use crate::cloud::{Cloud, State};
use crate::model::json::{self, Style};
use crate::scope::Scope;
use crate::store::{Entry, Relation, Snapshot, Standing};

/// A resource of any kind, with its sensitive values hidden.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Item {
    pub account: String,
    pub region: String,
    /// `service:type`.
    pub kind: String,
    pub id: String,
    pub standing: Standing,
    /// Whether the account started with it.
    pub is_default: bool,
    /// Whether it is also just as it was then.
    pub is_pristine: bool,
    pub tags: BTreeMap<String, String>,
    /// The kinds and IDs of what it refers to.
    pub links: Vec<(String, String)>,
    /// As its Describe action shows it.
    pub details: serde_json::Value,
}

impl Item {
    fn new(cx: &Snapshot, entry: &Entry) -> Self {
        let (key, links) = (entry.record.key(), entry.record.all_links());
        let references = links.iter().filter(|(_, relation)| *relation != Relation::Alias);
        Self {
            account: cx.scope().account.to_string(),
            region: cx.region().to_owned(),
            kind: key.space.to_owned(),
            id: key.name.to_string(),
            standing: entry.record.current_standing(),
            is_default: false,
            is_pristine: false,
            tags: entry.tags.iter().map(|(key, value)| (key.to_owned(), value.to_owned())).collect(),
            links: references.map(|(target, _)| (target.space.to_owned(), target.name.to_string())).collect(),
            details: json::to_value(&*entry.record.description(cx), Style::Masked),
        }
    }

    /// What a person would call it, if it has more than an ID.
    pub fn name(&self) -> Option<&str> {
        let member = |name| self.details.get(name)?.as_str();
        let own = match &*self.kind {
            "ec2:security-group" | "ec2:placement-group" => member("GroupName"),
            "ec2:key-pair" => member("KeyName"),
            "ec2:launch-template" => member("LaunchTemplateName"),
            "ec2:prefix-list" => member("PrefixListName"),
            _ => member("Name"),
        };
        self.tags.get("Name").map(String::as_str).or(own).filter(|name| !name.is_empty() && *name != self.id)
    }
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.name().map(|name| format!(" \"{name}\"")).unwrap_or_default();
        write!(f, "{} ({}{name} in {})", self.id, self.kind, self.region)
    }
}

/// Every resource of every account and region in which something has changed, or else of the default one.
pub fn list(cloud: &Cloud, state: &State) -> Vec<Item> {
    let mut scopes: Vec<Scope> = state.scopes().cloned().collect();
    if scopes.is_empty() {
        scopes.push(Scope::new(cloud.default_account, Scope::DEFAULT_REGION));
    }
    let now = Timestamp::now();
    let of_scope = |scope: Scope| {
        let (cx, start) = (cloud.snapshot(state, scope.clone(), now), cloud.snapshot(&State::default(), scope, now));
        let item = |entry: &Entry| {
            let item = Item::new(&cx, entry);
            let at_first = start.entry(&entry.record.key()).map(|entry| Item::new(&start, entry));
            let is_pristine =
                at_first.as_ref().is_some_and(|first| first.details == item.details && item.tags.is_empty());
            Item { is_default: at_first.is_some(), is_pristine, ..item }
        };
        cx.entries().map(item).collect::<Vec<_>>()
    };
    scopes.into_iter().flat_map(of_scope).collect()
}

/// What a user made and has not deleted.
pub fn owned(cloud: &Cloud, state: &State) -> Vec<Item> {
    list(cloud, state).into_iter().filter(|item| item.standing == Standing::Owned && !item.is_pristine).collect()
}

/// The items that are not among the others.
pub fn without(mut items: Vec<Item>, others: &[Item]) -> Vec<Item> {
    let identity = |item: &Item| [&item.account, &item.region, &item.kind, &item.id].map(String::clone);
    let others: BTreeSet<_> = others.iter().map(identity).collect();
    items.retain(|item| !others.contains(&identity(item)));
    items
}
