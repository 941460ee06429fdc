//! Tags on every kind of EC2 resource.

use std::collections::{BTreeMap, BTreeSet};

use mocklord_core::store::{Entry, Key};
use mocklord_core::tagging::{TagList, TagRules, listed, untag};

use super::instance::{self, Instance};
use super::prelude::*;
use super::route_table::association::Association;

const RULES: TagRules =
    TagRules { invalid: code::INVALID_PARAMETER_VALUE, too_many: code::TAG_LIMIT_EXCEEDED, is_restricted: false };

mocklord_core::tag_shape!(api::Tag { key, value });

const FILTERS: Filters<api::TagDescription> = Filters {
    tags: Some(|tag, test| test(tag.key.as_deref().unwrap_or(""), tag.value.as_deref().unwrap_or(""))),
    ..filters! { "key" => key, "resource-id" => resource_id, "resource-type" => resource_type, "value" => value }
};

/// The tags that a request gives to the one resource that it creates.
pub fn requested<T: Resource>(cx: &Snapshot, specifications: &[api::TagSpecification]) -> Result<Tags> {
    admit_only(cx, specifications, &[T::KIND.type_name()])?;
    admit_distinct(cx, specifications)?;
    RULES.add(cx, Tags::default(), specifications.iter().flat_map(|specification| specification.tags.pairs()))
}

/// Refuses tags for a type of resource that the action does not create.
pub fn admit_only(cx: &Snapshot, specifications: &[api::TagSpecification], types: &[&str]) -> Result<()> {
    for specification in specifications {
        let Some(name) = given(&specification.resource_type) else {
            refuse!(code::INVALID_PARAMETER_VALUE, [ResourceType], "Tag specification resource type must have a value")
        };
        admit!(
            cx,
            general_rules::TAG_FORMAT,
            types.contains(&name),
            code::INVALID_PARAMETER_VALUE,
            [ResourceType],
            "'{name}' is not a valid taggable resource type for this operation."
        );
        ensure!(
            !specification.tags.is_empty(),
            code::INVALID_PARAMETER_VALUE,
            [Tags],
            "Tag specification must have at least one tag"
        );
    }
    Ok(())
}

/// Refuses a type of resource, or a key for one type, that a request names twice.
pub fn admit_distinct(cx: &Snapshot, specifications: &[api::TagSpecification]) -> Result<()> {
    let mut types = BTreeSet::new();
    for specification in specifications {
        admit!(
            cx,
            general_rules::TAG_FORMAT,
            types.insert(&specification.resource_type),
            code::INVALID_PARAMETER_VALUE,
            [ResourceType],
            "The same resource type may not be specified more than once in tag specifications"
        );
        let mut keys = BTreeSet::new();
        for (key, _) in specification.tags.pairs() {
            admit!(
                cx,
                general_rules::TAG_FORMAT,
                keys.insert(key),
                code::INVALID_PARAMETER_VALUE,
                [Key],
                "Duplicate tag key '{key}' specified."
            );
        }
    }
    Ok(())
}

/// The tags that a request gives to one of the types of resource that it creates.
pub fn requested_for(cx: &Snapshot, specifications: &[api::TagSpecification], type_name: &str) -> Result<Tags> {
    let own = specifications.iter().filter(|it| it.resource_type.as_deref().is_none_or(|name| name == type_name));
    RULES.add(cx, Tags::default(), own.flat_map(|specification| specification.tags.pairs()))
}

/// A resource's tags as a member of a reply.
pub fn shown<T: Resource>(cx: &Snapshot, id: &Id<T>) -> Vec<api::Tag> {
    listed(&cx.tags(id))
}

pub fn create_tags(tx: &mut Tx, input: api::CreateTagsInput) -> Result<()> {
    required(input.resources.first(), "resourceIdSet")?;
    for id in &input.resources {
        let entry = any_resource(tx, id)?;
        RULES.tag(tx, &entry, &input.tags)?;
        if let Some(instance) = tx.find::<Instance>(id) {
            instance::metadata::admit_tag_keys(tx, &instance)?;
        }
    }
    Ok(())
}

pub fn delete_tags(tx: &mut Tx, input: api::DeleteTagsInput) -> Result<()> {
    required(input.resources.first(), "resourceIdSet")?;
    for id in &input.resources {
        let entry = any_resource(tx, id)?;
        let is_named = |key: &str, value: &str| {
            let names =
                |tag: &api::Tag| tag.key.as_deref() == Some(key) && tag.value.as_deref().is_none_or(|it| it == value);
            if input.tags.is_empty() { !key.starts_with("aws:") } else { input.tags.iter().any(names) }
        };
        let named = entry.tags.iter().filter(|(key, value)| is_named(key, value));
        untag(tx, &entry, &Vec::from_iter(named.map(|(key, _)| key.to_owned())));
    }
    Ok(())
}

/// A tag's key in the listing is its resource's kind and ID, and its own key.
pub fn describe_tags(cx: &Snapshot, input: api::DescribeTagsInput) -> Result<api::DescribeTagsOutput> {
    let paging = Paging::new(input.max_results, input.next_token);
    let entries: Box<dyn Iterator<Item = &Entry>> = match named_in(&input.filters) {
        Some(ids) => {
            let named = ids.iter().filter_map(|id| cx.find_any("ec2", id));
            let named: BTreeMap<_, _> =
                named.map(|entry| ((entry.record.kind().name, entry.record.key()), entry)).collect();
            Box::new(named.into_values())
        }
        None => {
            let mut last = paging.after().unwrap_or("ec2:").split(' ');
            let (kind, id) = (last.next().unwrap_or_default(), last.next().unwrap_or_default());
            Box::new(cx.entries_from(kind, id).take_while(|entry| entry.record.kind().name.starts_with("ec2:")))
        }
    };
    let tags = entries.flat_map(|entry| {
        let resource = entry.record.key();
        let kind = super::lending::is_loan(entry).then(|| kind_of(&resource.name)).flatten();
        let kind = kind.unwrap_or(entry.record.kind());
        entry.tags.iter().map(move |(key, value)| {
            let tag = api::TagDescription {
                key: text(key),
                value: text(value),
                resource_id: text(&resource.name),
                resource_type: text(kind.type_name()),
            };
            ([resource.space, &resource.name, key].join(" "), tag)
        })
    });
    let (tags, next_token) = FILTERS.page(cx, &input.filters, &paging, tags)?;
    Ok(api::DescribeTagsOutput { tags, next_token })
}

/// The IDs to which the filters confine a listing, if they do so without wildcards.
fn named_in(filters: &[api::Filter]) -> Option<&[String]> {
    let ids = &filters.iter().find(|filter| filter.name.as_deref() == Some("resource-id"))?.values;
    ids.iter().all(|id| !id.contains(['*', '?', '\\'])).then_some(ids)
}

/// The kinds whose IDs have a prefix can be tagged, but for these.
const UNTAGGED: [&Kind; 2] = [super::endpoint::notification::Notification::KIND, Association::KIND];

fn kind_of(id: &str) -> Option<&'static Kind> {
    let (prefix, _) = id.rsplit_once('-')?;
    let is_tagged = |kind: &Kind| UNTAGGED.iter().all(|other| other.name != kind.name);
    let mut kinds = super::SERVICE.kinds.iter().copied().filter(|kind| kind.prefix == Some(prefix));
    kinds.find(|kind| is_tagged(kind) && kind.is_well_formed(id))
}

fn any_resource(tx: &mut Tx, id: &str) -> Result<Entry> {
    let Some(kind) = kind_of(id) else { refuse!(code::INVALID_ID, [Resources], "The ID '{id}' is not valid") };
    let own = tx.entry(&Key::new(kind, id)).cloned();
    let own = own.or_else(|| super::endpoint::permission::tag_holder(tx, id));
    own.or_else(|| super::lending::tag_holder(tx, id)).ok_or_else(|| kind.not_found(id))
}
