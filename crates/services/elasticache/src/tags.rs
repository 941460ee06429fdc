//! Tags.

use mocklord_core::prelude::*;
use mocklord_core::store::Location;
use mocklord_core::tag_shape;
use mocklord_core::tagging::{TagRules, listed};

use super::{KINDS, api, code};

pub const TAGS: TagRules = TagRules {
    invalid: code::INVALID_PARAMETER_VALUE,
    too_many: code::TAG_QUOTA_PER_RESOURCE_EXCEEDED,
    is_restricted: true,
};

tag_shape!(api::Tag { key, value });

fn tagged(cx: &Snapshot, arn: &str) -> Result<Location> {
    let unfit = || error!(code::INVALID_ARN, [ResourceName], "{arn} is not the ARN of a resource of ElastiCache");
    cx.resolve(KINDS, arn, &unfit)
}

tag_actions! {
    TAGS, |cx, input| tagged(cx, &input.resource_name)?;
    tag add_tags_to_resource(AddTagsToResourceInput) => |tags| api::AddTagsToResourceOutput { tag_list: listed(&tags) };
    untag remove_tags_from_resource(RemoveTagsFromResourceInput) => |tags| {
        api::RemoveTagsFromResourceOutput { tag_list: listed(&tags) }
    };
    list list_tags_for_resource(ListTagsForResourceInput) => |tags| {
        api::ListTagsForResourceOutput { tag_list: listed(&tags) }
    };
}
