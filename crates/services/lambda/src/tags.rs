//! The tags of functions, event source mappings and code signing configurations.

use mocklord_core::prelude::*;
use mocklord_core::store::Location;
use mocklord_core::tagging::{TagRules, mapped};

use super::function::Function;
use super::mapping::Mapping;
use super::signing::SigningConfig;
use super::{api, code};

pub const TAGS: TagRules = TagRules { invalid: code::INVALID, too_many: code::INVALID, is_restricted: true };

fn tagged(cx: &Snapshot, arn: &str) -> Result<Location> {
    ensure!(
        Function::KIND.id_in(arn).is_none_or(|name| !name.contains(':')),
        code::INVALID,
        [Resource],
        "Tags on function aliases and versions are not supported. Please specify a function ARN."
    );
    let unfit = || error!(code::INVALID, [Resource], "Unsupported resource type for tagging or invalid arn: {arn}");
    cx.resolve(&[Function::KIND, Mapping::KIND, SigningConfig::KIND], arn, &unfit)
}

tag_actions! {
    TAGS, |cx, input| tagged(cx, &input.resource)?;
    tag tag_resource(TagResourceInput);
    untag untag_resource(UntagResourceInput);
    list list_tags(ListTagsInput) => |tags| api::ListTagsOutput { tags: mapped(&tags) };
}
