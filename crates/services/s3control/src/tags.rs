//! The tags of a bucket, by its ARN.

use mocklord_core::arn::Arn;
use mocklord_core::prelude::*;
use mocklord_core::store::Location;
use mocklord_core::tagging::{TagRules, listed, untag};

use super::{api, code};

const TAGS: TagRules =
    TagRules { invalid: code::INVALID_TAG, too_many: code::TOO_MANY_BUCKET_TAGS, is_restricted: true };

mocklord_core::tag_shape!(api::Tag { key, value });

fn bucket(cx: &Snapshot, text: &str) -> Result<Location> {
    let name = Arn::parse(text).map_or(text, |arn| arn.resource);
    let missing = || error!(code::NO_SUCH_BUCKET, "The specified bucket does not exist: {name}");
    cx.find_known(known::BUCKET, name).ok_or_else(missing)
}

pub fn tag_resource(tx: &mut Tx, input: api::TagResourceInput) -> Result<api::TagResourceOutput> {
    let bucket = bucket(tx, &input.resource_arn)?;
    TAGS.tag(tx, &bucket, &input.tags)?;
    Ok(api::TagResourceOutput::default())
}

pub fn untag_resource(tx: &mut Tx, input: api::UntagResourceInput) -> Result<api::UntagResourceOutput> {
    let bucket = bucket(tx, &input.resource_arn)?;
    untag(tx, &bucket, &input.tag_keys);
    Ok(api::UntagResourceOutput::default())
}

pub fn list_tags_for_resource(
    cx: &Snapshot,
    input: api::ListTagsForResourceInput,
) -> Result<api::ListTagsForResourceOutput> {
    Ok(api::ListTagsForResourceOutput { tags: listed(&cx.tags(&bucket(cx, &input.resource_arn)?)) })
}
