//! The tags of file systems and access points.

use mocklord_core::prelude::*;
use mocklord_core::store::Key;
use mocklord_core::tagging::{TagRules, TagShape, paged};

use super::access_point::AccessPoint;
use super::file_system::FileSystem;
use super::{api, bare, code, paging};

pub const TAGS: TagRules = TagRules { invalid: code::BAD_REQUEST, too_many: code::BAD_REQUEST, is_restricted: true };

mocklord_core::tag_shape!(api::Tag { key, value });

fn tagged(cx: &Snapshot, id: &str) -> Result<(Key, Tags)> {
    let kind = if bare(id).starts_with("fsap-") { AccessPoint::KIND } else { FileSystem::KIND };
    let key = Key::new(kind, bare(id));
    let tags = cx.entry(&key).ok_or_else(|| kind.not_found(id))?.tags.clone();
    Ok((key, tags))
}

pub fn tag_resource(tx: &mut Tx, input: api::TagResourceInput) -> Result<()> {
    let (key, tags) = tagged(tx, &input.resource_id)?;
    let tags = TAGS.add(tx, tags, input.tags.iter().map(TagShape::pair))?;
    tx.set_tags_of_any(key, tags);
    Ok(())
}

pub fn untag_resource(tx: &mut Tx, input: api::UntagResourceInput) -> Result<()> {
    let (key, mut tags) = tagged(tx, &input.resource_id)?;
    input.tag_keys.iter().for_each(|key| tags.remove(key));
    tx.set_tags_of_any(key, tags);
    Ok(())
}

pub fn list_tags_for_resource(
    cx: &Snapshot,
    input: api::ListTagsForResourceInput,
) -> Result<api::ListTagsForResourceOutput> {
    let (tags, next_token) = paged(&tagged(cx, &input.resource_id)?.1, &paging(input.max_results, input.next_token))?;
    Ok(api::ListTagsForResourceOutput { tags, next_token })
}
