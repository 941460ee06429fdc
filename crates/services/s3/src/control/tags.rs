//! The tags of a bucket, by its ARN.

use mocklord_core::prelude::*;
use mocklord_core::scope::Arn;
use mocklord_core::tagging::{listed, untag};

use super::api;
use crate::TAGS;
use crate::bucket::Bucket;

mocklord_core::tag_shape!(api::Tag { key, value });

fn bucket(cx: &Snapshot, text: &str) -> Result<Id<Bucket>> {
    let name = Arn::parse(text).map_or(text, |arn| arn.resource);
    Ok(cx.get::<Bucket>(name)?.name.clone())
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
