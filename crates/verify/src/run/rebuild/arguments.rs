//! From the attributes of a resource to a configuration that makes one like it.

use std::collections::BTreeSet;

use mocklord_terraform::plugin::schema::Block;
use mocklord_terraform::plugin::value::{self, Value, ValueExt};

use crate::trace::Cause;
use crate::verdict::parameters::{Leaf, Resource};

/// A provider's schema has them as arguments, though no configuration sets them.
const NEVER_SET: &[&str] = &["id", "tags_all"];
/// What providers say of arguments that do not go together.
const OF_A_CONFLICT: &[&str] = &["conflicts with", "only one of", "cannot be specified when", "one (and only one) of"];

/// What is left out of a configuration: an argument, or the blank values at a path.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Omission {
    Argument(String),
    Blank(Vec<String>),
}

/// All that can be set, and is not empty.
pub fn of(state: &Value, schema: &Block) -> Value {
    let mut config = state.clone();
    schema.for_each_attribute(&mut config, &mut |attribute, value| {
        if !attribute.is_argument() || (!value.is_given() && !attribute.is_required) {
            *value = Value::Nil;
        }
    });
    if state["tags_all"].is_given() {
        config.set("tags", state["tags_all"].clone());
    }
    NEVER_SET.iter().for_each(|name| config.set(name, Value::Nil));
    config
}

impl Omission {
    pub fn apply(&self, config: &mut Value, schema: &Block) {
        match self {
            Self::Argument(name) if schema.has_block(name) && config[&**name].is_array() => {
                config.set(name, Vec::<Value>::new());
            }
            Self::Argument(name) => config.set(name, Value::Nil),
            Self::Blank(path) => clear_blanks(config, path),
        }
    }
}

/// What to leave out so that the provider's own checks pass. A state has zero for much that was never set, and may show one
/// setting in two arguments that exclude each other.
pub fn for_validation(config: &Value, schema: &Block, causes: &[Cause]) -> BTreeSet<Omission> {
    let json = value::to_json(config);
    let resource = Resource::new(&json);
    let blanks = BTreeSet::from_iter(causes.iter().flat_map(|cause| named(&resource, cause)).filter_map(as_blank));
    if !blanks.is_empty() {
        return blanks;
    }
    let is_conflict = |cause: &&Cause| matches!(cause, Cause::Rejected { text, .. } if OF_A_CONFLICT.iter().any(|it| text.contains(it)));
    let conflicts = causes.iter().filter(is_conflict).flat_map(|cause| named(&resource, cause));
    least_needed(conflicts, schema).into_iter().collect()
}

/// What to leave out after a create has failed.
pub fn for_failure(config: &Value, schema: &Block, causes: &[Cause]) -> Option<Omission> {
    let json = value::to_json(config);
    let resource = Resource::new(&json);
    let at_issue = |cause: &Cause| match cause {
        Cause::Unjudged(text) => named(&resource, &Cause::Rejected { text: text.clone(), path: Vec::new() }),
        _ => named(&resource, cause),
    };
    let leaves = Vec::from_iter(causes.iter().flat_map(at_issue));
    leaves.iter().cloned().find_map(as_blank).or_else(|| least_needed(leaves.into_iter(), schema))
}

/// The values that a cause is about, and none if it tells nothing.
fn named<'a>(resource: &Resource<'a>, cause: &Cause) -> Vec<Leaf<'a>> {
    let leaves = match cause {
        Cause::Rejected { text, path } => resource.named_in(text, path),
        _ => resource.at_issue(cause),
    };
    leaves.into_iter().filter(|leaf| leaf.value.is_some() && !leaf.path.is_empty()).collect()
}

fn as_blank(leaf: Leaf) -> Option<Omission> {
    leaf.is_blank().then(|| Omission::Blank(leaf.path.into_iter().map(str::to_owned).collect()))
}

/// The one that is likeliest to follow from the others. Of `name` and `name_prefix`, that is the later.
fn least_needed<'a>(leaves: impl Iterator<Item = Leaf<'a>>, schema: &Block) -> Option<Omission> {
    let rank = |name: &&str| {
        let attribute = schema.attribute(name);
        let is_computed = attribute.is_none_or(|it| it.is_computed);
        (attribute.is_some_and(|it| it.is_deprecated), is_computed, name.ends_with("_prefix"), name.to_string())
    };
    let names = leaves.map(|leaf| leaf.path[0]).filter(|name| schema.attribute(name).is_none_or(|it| !it.is_required));
    names.max_by_key(rank).map(|name| Omission::Argument(name.into()))
}

fn clear_blanks(value: &mut Value, path: &[String]) {
    match (value, path) {
        (Value::Array(items), [_, ..]) => items.iter_mut().for_each(|item| clear_blanks(item, path)),
        (value, [first, rest @ ..]) => {
            value.members_mut().filter(|(name, _)| name == first).for_each(|(_, member)| clear_blanks(member, rest));
        }
        (value, []) if value.is_blank() => *value = Value::Nil,
        (_, []) => {}
    }
}
