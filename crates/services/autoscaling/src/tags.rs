//! A group's tags, of which its instances may get copies.

use mocklord_core::paging::sorted;
use mocklord_core::prelude::*;
use mocklord_core::tagging::{TagRules, untag};

use super::group::Group;
use super::{api, code, is_among, paging};

const TAGS: TagRules =
    TagRules { invalid: code::VALIDATION_ERROR, too_many: code::LIMIT_EXCEEDED, is_restricted: false };

pub fn shown(cx: &Snapshot, group: &Group) -> Vec<api::TagDescription> {
    let describe = |(key, value): (&str, &str)| api::TagDescription {
        resource_id: group.name.shown(),
        resource_type: Some("auto-scaling-group".into()),
        key: Some(key.into()),
        value: Some(value.into()),
        propagate_at_launch: Some(group.propagated.contains(key)),
    };
    cx.tags(&group.name).iter().map(describe).collect()
}

pub fn put(tx: &mut Tx, group: &mut Group, tag: &api::Tag) -> Result<()> {
    let tags = TAGS.add(tx, tx.tags(&group.name), [(&*tag.key, tag.value.as_deref().unwrap_or_default())])?;
    tx.set_tags(&group.name, tags);
    if tag.propagate_at_launch == Some(false) {
        group.propagated.remove(&tag.key)
    } else {
        group.propagated.insert(tag.key.clone())
    };
    Ok(())
}

pub fn fits(filter: &api::Filter, tag: &api::TagDescription) -> bool {
    match filter.name.as_deref().unwrap_or_default() {
        "auto-scaling-group" => is_among(&filter.values, &tag.resource_id),
        "key" | "tag-key" => is_among(&filter.values, &tag.key),
        "value" | "tag-value" => is_among(&filter.values, &tag.value),
        "propagate-at-launch" => is_among(&filter.values, &tag.propagate_at_launch.map(|flag| flag.to_string())),
        name => name.strip_prefix("tag:") == tag.key.as_deref() && is_among(&filter.values, &tag.value),
    }
}

pub fn create_or_update_tags(tx: &mut Tx, input: api::CreateOrUpdateTagsInput) -> Result<()> {
    for tag in &input.tags {
        let mut group = tx.edit::<Group>(tag.resource_id.as_deref().unwrap_or_default())?;
        put(tx, &mut group, tag)?;
        tx.put(group);
    }
    Ok(())
}

pub fn delete_tags(tx: &mut Tx, input: api::DeleteTagsInput) -> Result<()> {
    for tag in input.tags {
        let group = tx.update::<Group>(tag.resource_id.unwrap_or_default(), |group| {
            group.propagated.retain(|key| *key != tag.key);
        })?;
        untag(tx, &group.name, &[tag.key]);
    }
    Ok(())
}

pub fn describe_tags(cx: &Snapshot, input: api::DescribeTagsInput) -> Result<api::DescribeTagsOutput> {
    let tags = cx
        .all::<Group>()
        .flat_map(|group| shown(cx, &group))
        .filter(|tag| input.filters.iter().all(|filter| fits(filter, tag)));
    let tags =
        sorted(tags, |tag| [&tag.resource_id, &tag.key].map(|part| part.as_deref().unwrap_or_default()).join(":"));
    let (tags, next_token) = paging(input.max_records, input.next_token).by_key(tags)?;
    Ok(api::DescribeTagsOutput { tags, next_token })
}
