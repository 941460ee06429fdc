//! Tags.

use mocklord_core::prelude::*;
use mocklord_core::tagging::{TagRules, mapped};

use super::{KINDS, api, code};

pub const TAGS: TagRules = TagRules {
    invalid: code::INVALID_PARAMETER_EXCEPTION,
    too_many: code::INVALID_PARAMETER_EXCEPTION,
    is_restricted: true,
};

fn malformed() -> Error {
    error!(code::BAD_REQUEST_EXCEPTION, [resourceArn], "The ARN does not name a resource of Amazon EKS.")
}

tag_actions! {
    TAGS, |cx, input| cx.resolve(KINDS, &input.resource_arn, &malformed)?;
    tag tag_resource(TagResourceInput);
    untag untag_resource(UntagResourceInput);
    list list_tags_for_resource(ListTagsForResourceInput) => |tags| api::ListTagsForResourceOutput { tags: mapped(&tags) };
}
