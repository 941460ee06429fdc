//! Tags.

use mocklord_core::prelude::*;
use mocklord_core::store::{Location, Stored};
use mocklord_core::tagging::{TagRules, listed, untag};

use super::{KINDS, api, code};

const TAGS: TagRules =
    TagRules { invalid: code::INVALID_TAGGING, too_many: code::INVALID_TAGGING, is_restricted: true };

mocklord_core::tag_shape!(api::Tag { key, value });

pub fn add(tx: &mut Tx, resource: &impl Stored, tags: Option<api::Tags>) -> Result<()> {
    TAGS.tag(tx, resource, &tags.unwrap_or_default().items)
}

fn tagged(cx: &Snapshot, arn: &str) -> Result<Location> {
    let unfit = || error!(code::INVALID_ARGUMENT, [Resource], "The ARN does not name a resource of CloudFront: {arn}");
    let (kind, id) = cx.identify(KINDS, arn, &unfit)?;
    cx.location(kind, id).ok_or_else(|| kind.not_found(id).with_code(code::NO_SUCH_RESOURCE))
}

pub fn tag_resource(tx: &mut Tx, input: api::TagResourceInput) -> Result<()> {
    let resource = tagged(tx, &input.resource)?;
    add(tx, &resource, Some(input.tags))
}

pub fn untag_resource(tx: &mut Tx, input: api::UntagResourceInput) -> Result<()> {
    let resource = tagged(tx, &input.resource)?;
    untag(tx, &resource, &input.tag_keys.items);
    Ok(())
}

pub fn list_tags_for_resource(
    cx: &Snapshot,
    input: api::ListTagsForResourceInput,
) -> Result<api::ListTagsForResourceOutput> {
    let items = listed(&cx.tags(&tagged(cx, &input.resource)?));
    Ok(api::ListTagsForResourceOutput { tags: Some(api::Tags { items }) })
}
