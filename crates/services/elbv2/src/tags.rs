//! Tags, by ARN.

use mocklord_core::prelude::*;
use mocklord_core::store::Location;
use mocklord_core::tagging::{TagRules, listed, untag};

use super::{SERVICE, api, code};

pub const TAGS: TagRules =
    TagRules { invalid: code::VALIDATION_ERROR, too_many: code::TOO_MANY_TAGS, is_restricted: true };

mocklord_core::tag_shape!(api::Tag { key, value });

fn tagged(cx: &Snapshot, arn: &str) -> Result<Location> {
    cx.resolve(SERVICE.kinds, arn, &|| error!(code::VALIDATION_ERROR, [ResourceArns], "'{arn}' must be in ARN format"))
}

pub fn add_tags(tx: &mut Tx, input: api::AddTagsInput) -> Result<api::AddTagsOutput> {
    for arn in &input.resource_arns {
        TAGS.tag(tx, &tagged(tx, arn)?, &input.tags)?;
    }
    Ok(api::AddTagsOutput::default())
}

pub fn remove_tags(tx: &mut Tx, input: api::RemoveTagsInput) -> Result<api::RemoveTagsOutput> {
    for arn in &input.resource_arns {
        untag(tx, &tagged(tx, arn)?, &input.tag_keys);
    }
    Ok(api::RemoveTagsOutput::default())
}

pub fn describe_tags(cx: &Snapshot, input: api::DescribeTagsInput) -> Result<api::DescribeTagsOutput> {
    let describe =
        |arn: String| Ok(api::TagDescription { tags: listed(&cx.tags(&tagged(cx, &arn)?)), resource_arn: Some(arn) });
    Ok(api::DescribeTagsOutput {
        tag_descriptions: input.resource_arns.into_iter().map(describe).collect::<Result<_>>()?,
    })
}
