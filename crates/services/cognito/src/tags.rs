//! The tags of user pools.

use mocklord_core::prelude::*;
use mocklord_core::tagging::{TagRules, mapped};

use super::pool::Pool;
use super::{api, code};

pub const TAGS: TagRules = TagRules { invalid: code::INVALID, too_many: code::INVALID, is_restricted: false };

tag_actions! {
    TAGS, |cx, input| cx.by_arn::<Pool>(&input.resource_arn)?;
    tag tag_resource(TagResourceInput);
    untag untag_resource(UntagResourceInput);
    list list_tags_for_resource(ListTagsForResourceInput) => |tags| api::ListTagsForResourceOutput { tags: mapped(&tags) };
}
