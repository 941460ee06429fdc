//! The tags of zones and health checks.

use mocklord_core::prelude::*;
use mocklord_core::store::Location;
use mocklord_core::tagging::{TagRules, listed, untag};

use super::api::TagResourceType;
use super::health_check::HealthCheck;
use super::zone::Zone;
use super::{api, bare, code};

const TAGS: TagRules = TagRules { invalid: code::INVALID_INPUT, too_many: code::INVALID_INPUT, is_restricted: false };

mocklord_core::tag_shape!(api::Tag { key, value });

fn tagged(cx: &Snapshot, kind: &TagResourceType, id: &str) -> Result<Location> {
    let kind = if *kind == TagResourceType::Hostedzone { Zone::KIND } else { HealthCheck::KIND };
    cx.location(kind, bare(id)).ok_or_else(|| kind.not_found(bare(id)))
}

pub fn change_tags_for_resource(
    tx: &mut Tx,
    input: api::ChangeTagsForResourceInput,
) -> Result<api::ChangeTagsForResourceOutput> {
    let resource = tagged(tx, &input.resource_type, &input.resource_id)?;
    untag(tx, &resource, &input.remove_tag_keys);
    TAGS.tag(tx, &resource, &input.add_tags)?;
    Ok(api::ChangeTagsForResourceOutput::default())
}

fn tag_set(cx: &Snapshot, kind: &TagResourceType, id: &str) -> Result<api::ResourceTagSet> {
    let tags = listed(&cx.tags(&tagged(cx, kind, id)?));
    Ok(api::ResourceTagSet { resource_type: Some(kind.clone()), resource_id: Some(bare(id).into()), tags })
}

pub fn list_tags_for_resource(
    cx: &Snapshot,
    input: api::ListTagsForResourceInput,
) -> Result<api::ListTagsForResourceOutput> {
    Ok(api::ListTagsForResourceOutput {
        resource_tag_set: Some(tag_set(cx, &input.resource_type, &input.resource_id)?),
    })
}

pub fn list_tags_for_resources(
    cx: &Snapshot,
    input: api::ListTagsForResourcesInput,
) -> Result<api::ListTagsForResourcesOutput> {
    Ok(api::ListTagsForResourcesOutput {
        resource_tag_sets: input
            .resource_ids
            .iter()
            .map(|id| tag_set(cx, &input.resource_type, id))
            .collect::<Result<_>>()?,
    })
}
