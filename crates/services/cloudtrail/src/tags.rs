//! The tags of trails and event data stores.

use mocklord_core::prelude::*;
use mocklord_core::store::Location;
use mocklord_core::tagging::{TagRules, listed, untag};

use super::data_store::DataStore;
use super::trail::Trail;
use super::{api, code};

pub const TAGS: TagRules = TagRules {
    invalid: code::INVALID_TAG_PARAMETER_EXCEPTION,
    too_many: code::TAGS_LIMIT_EXCEEDED_EXCEPTION,
    is_restricted: true,
};

mocklord_core::tag_shape!(api::Tag { key, value });

fn tagged(cx: &Snapshot, arn: &str) -> Result<Location> {
    let unfit = || error!(code::CLOUD_TRAIL_ARN_INVALID_EXCEPTION, [About::value(arn)], "{arn} is not a valid ARN.");
    let (kind, id) = cx.identify(&[Trail::KIND, DataStore::KIND], arn, &unfit)?;
    cx.location(kind, id).ok_or_else(|| kind.not_found(arn).with_code(code::RESOURCE_NOT_FOUND_EXCEPTION))
}

pub fn add_tags(tx: &mut Tx, input: api::AddTagsInput) -> Result<api::AddTagsOutput> {
    TAGS.tag(tx, &tagged(tx, &input.resource_id)?, &input.tags_list)?;
    Ok(api::AddTagsOutput {})
}

pub fn remove_tags(tx: &mut Tx, input: api::RemoveTagsInput) -> Result<api::RemoveTagsOutput> {
    let keys: Vec<String> = input.tags_list.into_iter().filter_map(|tag| tag.key).collect();
    untag(tx, &tagged(tx, &input.resource_id)?, &keys);
    Ok(api::RemoveTagsOutput {})
}

pub fn list_tags(cx: &Snapshot, input: api::ListTagsInput) -> Result<api::ListTagsOutput> {
    let of =
        |arn: String| Ok(api::ResourceTag { tags_list: listed(&cx.tags(&tagged(cx, &arn)?)), resource_id: Some(arn) });
    let resource_tag_list = input.resource_id_list.into_iter().map(of).collect::<Result<_>>()?;
    Ok(api::ListTagsOutput { resource_tag_list, next_token: None })
}
