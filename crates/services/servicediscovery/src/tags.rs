//! The tags of namespaces and services.

use mocklord_core::prelude::*;
use mocklord_core::store::Location;
use mocklord_core::tagging::{TagRules, listed};

use super::namespace::Namespace;
use super::service::Service;
use super::{api, code};

pub const TAGS: TagRules =
    TagRules { invalid: code::INVALID_INPUT, too_many: code::TOO_MANY_TAGS_EXCEPTION, is_restricted: true };

mocklord_core::tag_shape!(api::Tag { key, value });

fn tagged(cx: &Snapshot, arn: &str) -> Result<Location> {
    let unfit = || error!(code::INVALID_INPUT, [ResourceARN], "'{arn}' is not the ARN of a namespace or a service");
    cx.resolve(&[Namespace::KIND, Service::KIND], arn, &unfit)
        .map_err(|error| error.with_code(code::RESOURCE_NOT_FOUND_EXCEPTION))
}

tag_actions! {
    TAGS, |cx, input| tagged(cx, &input.resource_arn)?;
    tag tag_resource(TagResourceInput);
    untag untag_resource(UntagResourceInput);
    list list_tags_for_resource(ListTagsForResourceInput) => |tags| api::ListTagsForResourceOutput { tags: listed(&tags) };
}
