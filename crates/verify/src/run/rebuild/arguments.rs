//! From the attributes of a resource to a configuration that makes one like it.

use std::collections::BTreeSet;

use mocklord_terraform::plugin::schema::Block;
use mocklord_terraform::plugin::value::{self, Value, ValueExt};

use super::Node;
use crate::trace::Cause;
use crate::verdict::parameters::{Leaf, Resource};

/// A provider's schema has them as arguments, though no configuration sets them.
const NEVER_SET: &[&str] = &["id", "tags_all"];
/// What providers say of arguments that do not go together, or of one that needs another.
const OF_A_CONFLICT: &[&str] =
    &["conflicts with", "only one of", "cannot be specified when", "one (and only one) of", "` must be specified"];

/// The arguments that a provider keeps without their start.
const SHORTENED: &[(&str, &str, &str)] = &[("aws_iam_openid_connect_provider", "url", "https://")];

/// The types that upload a file of code, and can take an object of S3 in its place.
const WITH_CODE: &[&str] = &["aws_lambda_function", "aws_lambda_layer_version"];

/// What is left out of a configuration, by its path: an argument, or only its blank values.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Omission {
    Argument(Vec<String>),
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
    drop_unfilled(&mut config, schema);
    if state["tags_all"].is_given() {
        config.set("tags", state["tags_all"].clone());
    }
    NEVER_SET.iter().for_each(|name| config.set(name, Value::Nil));
    config
}

/// Puts back what a provider has cut off.
pub fn lengthen(type_name: &str, config: &mut Value) {
    for &(_, name, start) in SHORTENED.iter().filter(|(of, ..)| *of == type_name) {
        if let Some(whole) =
            config.text(name).filter(|text| !text.starts_with(start)).map(|text| format!("{start}{text}"))
        {
            config.set(name, whole);
        }
    }
}

/// The file of code that a state names is long gone. An object that is not there will do, since no rule has a say.
pub fn replace_code(type_name: &str, config: &mut Value) {
    if WITH_CODE.contains(&type_name) && config["filename"].is_given() {
        config.set("filename", Value::Nil);
        config.set("s3_bucket", "deployed");
        config.set("s3_key", "code.zip");
    }
}

/// A provider may show a block with nothing in it, though a configuration would have to fill it.
fn drop_unfilled(config: &mut Value, schema: &Block) {
    for (name, value) in config.members_mut() {
        let (Some(nested), Value::Array(items)) = (schema.blocks.iter().find(|it| it.name == name), value) else {
            continue;
        };
        let needs_values = nested.block.attributes.iter().any(|attribute| attribute.is_required);
        let needs_values = needs_values
            || nested.block.attributes.iter().all(|it| !it.is_argument()) && !nested.block.attributes.is_empty();
        items.retain(|item| !needs_values || item.members().any(|(_, member)| member.is_given()));
        items.iter_mut().for_each(|item| drop_unfilled(item, &nested.block));
    }
}

impl Omission {
    pub fn of(name: &str) -> Self {
        Self::Argument(vec![name.into()])
    }

    pub fn apply(&self, config: &mut Value, schema: &Block) {
        match self {
            Self::Argument(path) if matches!(&path[..], [name] if schema.has_block(name) && config[&**name].is_array()) =>
            {
                config.set(&path[0], Vec::<Value>::new());
            }
            Self::Argument(path) => clear(config, path, &|_| true),
            Self::Blank(path) => clear(config, path, &Value::is_blank),
        }
    }
}

/// What to leave out so that the provider's own checks pass. A state has zero for much that was never set, and may show one
/// setting in two arguments that exclude each other.
pub fn for_validation(node: &Node, config: &Value, schema: &Block, causes: &[Cause]) -> BTreeSet<Omission> {
    let json = value::to_json(config);
    let resource = Resource::new(&json);
    let blanks = BTreeSet::from_iter(causes.iter().flat_map(|cause| named(&resource, cause)).filter_map(as_blank));
    if !blanks.is_empty() {
        return blanks;
    }
    let mut conflicts = Vec::new();
    for cause in causes {
        let Cause::Rejected { text, path } = cause else { continue };
        if OF_A_CONFLICT.iter().any(|sign| text.contains(sign)) {
            // A conflict between top-level arguments is about the whole of a block.
            let depth = path.len().max(1);
            let paths = named(&resource, cause).into_iter().map(|leaf| leaf.path.into_iter().take(depth).collect());
            conflicts.extend(BTreeSet::<Vec<&str>>::from_iter(paths));
        }
    }
    // An instance's subnet follows from its network interface, which is made later.
    let wave = |path: &Vec<&str>| node.named_waves.get(path[0]);
    let earliest = conflicts.iter().map(wave).min().flatten();
    conflicts.retain(|path| wave(path) == earliest);
    least_needed(&conflicts, schema).into_iter().collect()
}

/// What to leave out after a create has failed.
pub fn for_failure(config: &Value, schema: &Block, causes: &[Cause]) -> Option<Omission> {
    let json = value::to_json(config);
    let resource = Resource::new(&json);
    let leaves = Vec::from_iter(causes.iter().flat_map(|cause| named(&resource, cause)));
    let paths = BTreeSet::from_iter(leaves.iter().map(|leaf| leaf.path.clone()));
    let subject = causes.iter().find_map(|cause| subject_of(cause, &resource, schema));
    subject.or_else(|| leaves.into_iter().find_map(as_blank)).or_else(|| least_needed(&Vec::from_iter(paths), schema))
}

/// The computed argument that a provider's own error names first, as in `iops is not supported with volume_type gp2`.
fn subject_of(cause: &Cause, resource: &Resource, schema: &Block) -> Option<Omission> {
    let Cause::Rejected { text, .. } = cause else { return None };
    let is_computed = |leaf: &&Leaf| schema.attribute_at(&leaf.path).is_some_and(|(_, it)| it.is_computed);
    let computed = Vec::from_iter(resource.leaves().iter().filter(|leaf| leaf.value.is_some()).filter(is_computed));
    let leaf = text.split(' ').find_map(|word| computed.iter().find(|leaf| leaf.path.last() == Some(&word)))?;
    Some(Omission::Argument(leaf.path.iter().map(|&name| name.into()).collect()))
}

/// The values that a cause is about, and none if it tells nothing.
fn named<'a>(resource: &Resource<'a>, cause: &Cause) -> Vec<Leaf<'a>> {
    let leaves = match cause {
        Cause::Rejected { text, path } => resource.named_in(text, path),
        Cause::Unjudged(text) => resource.named_in(text, &[]),
        _ => resource.at_issue(cause),
    };
    leaves.into_iter().filter(|leaf| leaf.value.is_some() && !leaf.path.is_empty()).collect()
}

fn as_blank(leaf: Leaf) -> Option<Omission> {
    leaf.is_blank().then(|| Omission::Blank(leaf.path.into_iter().map(str::to_owned).collect()))
}

/// The one that is named most often, or else is likeliest to follow from the others. Of `name` and `name_prefix`, that is the
/// later.
fn least_needed(paths: &[Vec<&str>], schema: &Block) -> Option<Omission> {
    let rank = |path: &Vec<&str>| {
        let (depth, attribute) = schema.attribute_at(path).unzip();
        let count = paths.iter().filter(|other| *other == path).count();
        let path = Vec::from_iter(path.iter().take(depth.unwrap_or(1)).map(|&name| name.to_owned()));
        let is_prefix = path.last().is_some_and(|name| name.ends_with("_prefix"));
        let traits =
            (attribute.is_some_and(|it| it.is_deprecated), attribute.is_none_or(|it| it.is_computed), is_prefix);
        attribute.is_none_or(|it| !it.is_required).then_some((count, traits, path))
    };
    paths.iter().filter_map(rank).max().map(|(.., path)| Omission::Argument(path))
}

fn clear(value: &mut Value, path: &[String], is_meant: &dyn Fn(&Value) -> bool) {
    match (value, path) {
        (Value::Array(items), [_, ..]) => items.iter_mut().for_each(|item| clear(item, path, is_meant)),
        (value, [first, rest @ ..]) => {
            value.members_mut().filter(|(name, _)| name == first).for_each(|(_, member)| clear(member, rest, is_meant));
        }
        (value, []) if is_meant(value) => *value = Value::Nil,
        (_, []) => {}
    }
}
