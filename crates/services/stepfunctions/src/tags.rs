//! The tags of state machines and activities.

use mocklord_core::prelude::*;
use mocklord_core::store::Location;
use mocklord_core::tagging::{TagRules, listed};

use super::activity::Activity;
use super::machine::Machine;
use super::{api, code, invalid_arn};

pub const TAGS: TagRules =
    TagRules { invalid: code::VALIDATION_EXCEPTION, too_many: code::TOO_MANY_TAGS, is_restricted: true };

mocklord_core::tag_shape!(api::Tag { key, value });

fn tagged(cx: &Snapshot, arn: &str) -> Result<Location> {
    let (kind, id) = cx.identify(&[Machine::KIND, Activity::KIND], arn, &|| invalid_arn(arn))?;
    cx.location(kind, id).ok_or_else(|| kind.not_found(arn).with_code(code::RESOURCE_NOT_FOUND))
}

tag_actions! {
    TAGS, |cx, input| tagged(cx, &input.resource_arn)?;
    tag tag_resource(TagResourceInput);
    untag untag_resource(UntagResourceInput);
    list list_tags_for_resource(ListTagsForResourceInput) => |tags| api::ListTagsForResourceOutput { tags: listed(&tags) };
}
