//! The tags of buses and rules.

use mocklord_core::prelude::*;
use mocklord_core::store::Location;
use mocklord_core::tagging::{TagRules, listed, untag};

use super::bus::{self, Bus};
use super::rule::Rule;
use super::{api, code};

pub const TAGS: TagRules =
    TagRules { invalid: code::VALIDATION_EXCEPTION, too_many: code::VALIDATION_EXCEPTION, is_restricted: true };

mocklord_core::tag_shape!(api::Tag { key, value });

/// None for the default bus while it is not stored.
fn tagged(cx: &Snapshot, arn: &str) -> Result<Option<Location>> {
    if cx.local_id(Bus::KIND, arn) == Some(bus::DEFAULT) {
        return Ok(cx.location(Bus::KIND, bus::DEFAULT));
    }
    let unfit = || error!(code::VALIDATION_EXCEPTION, [ResourceARN], "{arn} is not the ARN of a rule or an event bus.");
    cx.resolve(&[Bus::KIND, Rule::KIND], arn, &unfit).map(Some)
}

pub fn tag_resource(tx: &mut Tx, input: api::TagResourceInput) -> Result<api::TagResourceOutput> {
    match tagged(tx, &input.resource_arn)? {
        Some(resource) => TAGS.tag(tx, &resource, &input.tags)?,
        None => drop(tx.create(Bus::at(tx, &None)?, TAGS.requested(tx, &input.tags)?)),
    }
    Ok(api::TagResourceOutput {})
}

pub fn untag_resource(tx: &mut Tx, input: api::UntagResourceInput) -> Result<api::UntagResourceOutput> {
    if let Some(resource) = tagged(tx, &input.resource_arn)? {
        untag(tx, &resource, &input.tag_keys);
    }
    Ok(api::UntagResourceOutput {})
}

pub fn list_tags_for_resource(
    cx: &Snapshot,
    input: api::ListTagsForResourceInput,
) -> Result<api::ListTagsForResourceOutput> {
    let tags = tagged(cx, &input.resource_arn)?.map(|resource| cx.tags(&resource)).unwrap_or_default();
    Ok(api::ListTagsForResourceOutput { tags: listed(&tags) })
}
