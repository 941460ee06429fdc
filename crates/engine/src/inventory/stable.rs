//! The state as JSON that stays the same from run to run, so that it can be committed and compared.

use std::collections::{BTreeMap, HashMap};

use mocklord_core::store::Ownership;
use serde_json::{Map, Value as Json};

use super::Item;
use super::masks::Masks;

/// How many steps along references may tell two unnamed resources apart.
const ROUNDS: usize = 4;

/// `{"account/region": {"service:type": {"name": details}}}`, of what a user made and of the parts that came with it.
/// `generated` are the values that calls made up.
pub fn document(items: &[Item], generated: Vec<String>) -> Json {
    let items: Vec<&Item> = items.iter().filter(|item| item.ownership != Ownership::Gone).collect();
    let masks = Masks::new(generated);
    let names = Names::new(&items, &masks);
    let mut document: BTreeMap<String, BTreeMap<&str, Map<String, Json>>> = BTreeMap::new();
    for (index, item) in items.iter().enumerate().filter(|(_, item)| !item.is_pristine) {
        let mut details = names.masked(&item.details, &masks);
        if let (Json::Object(members), false) = (&mut details, item.tags.is_empty()) {
            members.retain(|name, _| !["Tags", "TagList", "TagSet"].contains(&&**name));
            members.insert("Tags".into(), names.masked(&serde_json::json!(item.tags), &masks));
        }
        let of_scope = document.entry(format!("{}/{}", item.account, item.region)).or_default();
        of_scope.entry(&item.kind).or_default().insert(names.own[index].clone(), details);
    }
    serde_json::json!(document)
}

/// A name for each resource that owes nothing to its ID.
struct Names<'a> {
    own: Vec<String>,
    /// For each generated ID, its resource's index and type.
    by_id: HashMap<&'a str, (usize, &'a str)>,
    /// `type:name`, by index.
    references: Vec<String>,
}

impl<'a> Names<'a> {
    fn new(items: &[&'a Item], masks: &Masks) -> Self {
        let type_of = |item: &'a Item| item.kind.rsplit(':').next().unwrap_or_default();
        let generated = items.iter().enumerate().filter(|(_, item)| masks.is_generated(&item.id));
        let by_id: HashMap<_, _> = generated.map(|(index, item)| (&*item.id, (index, type_of(item)))).collect();
        let stems: Vec<String> = items.iter().map(|item| masks.apply(stem(item, items, &by_id), &|_| None)).collect();
        let mut referrers = vec![Vec::new(); items.len()];
        for (index, item) in items.iter().enumerate() {
            item.links
                .iter()
                .filter_map(|(_, id)| by_id.get(&**id))
                .for_each(|&(target, _)| referrers[target].push(index));
        }

        let mut names = Self { own: Vec::new(), by_id, references: Vec::new() };
        names.set(items, stems.clone());
        for round in 1..=ROUNDS {
            // Resources of one stem are numbered by how they look. In the last round, true twins are told apart too.
            let look = |index: usize| {
                let mut around: Vec<&String> =
                    referrers[index].iter().map(|&referrer| &names.references[referrer]).collect();
                around.sort();
                (names.masked(&items[index].details, masks).to_string(), format!("{around:?}"))
            };
            let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
            for (index, item) in items.iter().enumerate() {
                groups.entry((&item.account, &item.region, &item.kind, &stems[index])).or_default().push(index);
            }
            let mut own = stems.clone();
            for group in groups.values().filter(|group| group.len() > 1) {
                let mut looks: Vec<_> = group.iter().map(|&index| (look(index), index)).collect();
                looks.sort();
                for (position, (look, index)) in looks.iter().enumerate() {
                    let first_alike = looks.partition_point(|(other, _)| other < look);
                    own[*index] += &format!("#{}", 1 + if round == ROUNDS { position } else { first_alike });
                }
            }
            names.set(items, own);
        }
        names
    }

    fn set(&mut self, items: &[&Item], own: Vec<String>) {
        let type_of = |item: &Item| self.by_id.get(&*item.id).map_or("", |&(_, type_name)| type_name);
        self.references = items.iter().zip(&own).map(|(item, name)| format!("{}:{name}", type_of(item))).collect();
        self.own = own;
    }

    /// Lists are sorted, since their order follows from IDs or from the order of calls.
    fn masked(&self, json: &Json, masks: &Masks) -> Json {
        match json {
            Json::String(text) => {
                masks.apply(text, &|id| self.by_id.get(id).map(|&(index, _)| &*self.references[index])).into()
            }
            Json::Array(items) => {
                let mut items: Vec<Json> = items.iter().map(|item| self.masked(item, masks)).collect();
                items.sort_by_cached_key(Json::to_string);
                items.into()
            }
            Json::Object(members) => {
                let is_compared = |name: &str, value: &Json| {
                    name != "ClientToken" && value.as_array().is_none_or(|list| !list.is_empty())
                };
                let members = members.iter().filter(|(name, value)| is_compared(name, value));
                members.map(|(name, value)| (name.clone(), self.masked(value, masks))).collect::<Map<_, _>>().into()
            }
            scalar => scalar.clone(),
        }
    }
}

/// What to call a resource: by its own name, by its block, or else after the nearest thing that it belongs to.
fn stem<'a>(item: &'a Item, items: &[&'a Item], by_id: &HashMap<&str, (usize, &str)>) -> &'a str {
    let own = |item: &'a Item| match by_id.get(&*item.id) {
        None => Some(&*item.id),
        Some(_) => item.name.as_deref().or(item.is_default.then_some("default")).or(item.details["CidrBlock"].as_str()),
    };
    let owners = item.links.iter().filter_map(|(_, id)| own(items[by_id.get(&**id)?.0]));
    own(item).or(owners.min()).unwrap_or("unnamed")
}

/// One line for each place where two documents differ.
pub fn differences(expected: &Json, actual: &Json) -> Vec<String> {
    let mut lines = Vec::new();
    compare(&mut Vec::new(), Some(expected), Some(actual), &mut lines);
    lines
}

/// How deep a resource lies in a document.
const RESOURCE_DEPTH: usize = 3;

fn compare<'a>(path: &mut Vec<&'a str>, expected: Option<&'a Json>, actual: Option<&'a Json>, lines: &mut Vec<String>) {
    let is_object = |side: Option<&Json>| side.map_or(path.len() < RESOURCE_DEPTH, Json::is_object);
    if expected == actual {
    } else if is_object(expected) && is_object(actual) {
        let mut names: Vec<&String> =
            [expected, actual].into_iter().flatten().filter_map(Json::as_object).flat_map(Map::keys).collect();
        names.sort();
        names.dedup();
        for name in names {
            path.push(name);
            compare(path, expected.and_then(|side| side.get(name)), actual.and_then(|side| side.get(name)), lines);
            path.pop();
        }
    } else {
        let place = path.join(" ");
        match (expected, actual) {
            (Some(Json::Array(old)), Some(Json::Array(new))) => {
                lines.extend(old.iter().filter(|item| !new.contains(item)).map(|item| format!("- {place}: {item}")));
                lines.extend(new.iter().filter(|item| !old.contains(item)).map(|item| format!("+ {place}: {item}")));
                if old.len() != new.len()
                    && old.iter().all(|item| new.contains(item))
                    && new.iter().all(|item| old.contains(item))
                {
                    lines.push(format!("~ {place}: {} items -> {}", old.len(), new.len()));
                }
            }
            (Some(old), Some(new)) => lines.push(format!("~ {place}: {old} -> {new}")),
            (old, new) => {
                let sign = if old.is_some() { '-' } else { '+' };
                let value = old.or(new).filter(|_| path.len() > RESOURCE_DEPTH).map(|value| format!(": {value}"));
                lines.push(format!("{sign} {place}{}", value.unwrap_or_default()));
            }
        }
    }
}
