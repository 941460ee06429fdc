//! Tags.

use mocklord_core::tagging::{mapped, untag};

use super::api;
use crate::prelude::*;
use crate::tags::{TAGS, tagged};

pub fn tag_resource(tx: &mut Tx, input: api::TagResourceInput) -> Result<()> {
    let resource = tagged(tx, &input.resource_arn)?;
    TAGS.tag(tx, &resource, &input.tags)
}

pub fn untag_resource(tx: &mut Tx, input: api::UntagResourceInput) -> Result<()> {
    let resource = tagged(tx, &input.resource_arn)?;
    untag(tx, &resource, &input.tag_keys);
    Ok(())
}

pub fn get_tags(cx: &Snapshot, input: api::GetTagsInput) -> Result<api::GetTagsOutput> {
    Ok(api::GetTagsOutput { tags: mapped(&cx.tags(&tagged(cx, &input.resource_arn)?)) })
}
