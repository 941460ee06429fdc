//! Tags.

use mocklord_core::prelude::*;
use mocklord_core::tagging::{TagRules, listed};

use super::{KINDS, api, code};

pub const TAGS: TagRules = TagRules {
    invalid: code::WAF_TAG_OPERATION_EXCEPTION,
    too_many: code::WAF_LIMITS_EXCEEDED_EXCEPTION,
    is_restricted: true,
};

mocklord_core::tag_shape!(api::Tag { key, value });

fn malformed() -> Error {
    error!(
        code::WAF_INVALID_PARAMETER_EXCEPTION,
        [ResourceARN],
        "Error reason: The ARN isn't valid., field: RESOURCE_ARN"
    )
}

tag_actions! {
    TAGS, |cx, input| cx.resolve(KINDS, &input.resource_arn, &malformed)?;
    tag tag_resource(TagResourceInput);
    untag untag_resource(UntagResourceInput);
    list list_tags_for_resource(ListTagsForResourceInput) => |tags| {
        let info = api::TagInfoForResource { tag_list: listed(&tags), resource_arn: Some(input.resource_arn) };
        api::ListTagsForResourceOutput { tag_info_for_resource: Some(info), next_marker: None }
    };
}
