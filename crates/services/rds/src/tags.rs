//! Tags on every kind of RDS resource, which are set by ARN.

use mocklord_core::arn::Arn;
use mocklord_core::store::{Location, Stored};
use mocklord_core::tag_shape;
use mocklord_core::tagging::{TagRules, listed};

use super::SERVICE;
use super::cluster::DbCluster;
use super::instance::DbInstance;
use super::option_group::OptionGroup;
use super::parameter_group::ParameterGroup;
use super::prelude::*;
use super::shard_group::ShardGroup;

pub const TAGS: TagRules =
    TagRules { invalid: code::INVALID_PARAMETER_VALUE, too_many: code::INVALID_PARAMETER_VALUE, is_restricted: true };

tag_shape!(api::Tag { key, value });

/// A resource's tags as a member of a reply.
pub fn shown<T: Resource>(cx: &Snapshot, id: &Id<T>) -> Vec<api::Tag> {
    listed(&cx.tags(id))
}

fn tagged(cx: &Snapshot, text: &str) -> Result<Location> {
    let invalid = || error!(code::INVALID_PARAMETER_VALUE, [ResourceName], "Invalid resource name: {text}");
    let arn = Arn::parse(text).filter(|arn| arn.service == "rds").ok_or_else(invalid)?;
    ensure!(
        arn.region.is_empty() || arn.region == cx.region(),
        code::INVALID_PARAMETER_VALUE,
        [ResourceName],
        "The specified resource name does not match an RDS resource in this region."
    );
    // A default group is there before it is stored, and a shard group's ARN does not hold its name.
    Ok(match arn.resource.split_once(':').ok_or_else(invalid)? {
        ("cluster-pg", name) if ParameterGroup::<DbCluster>::is_default(name) => {
            ParameterGroup::<DbCluster>::named(cx, name)?.location(cx)
        }
        ("pg", name) if ParameterGroup::<DbInstance>::is_default(name) => {
            ParameterGroup::<DbInstance>::named(cx, name)?.location(cx)
        }
        ("og", name) if OptionGroup::is_default(name) => OptionGroup::named(cx, name)?.location(cx),
        ("shard-group", id) => ShardGroup::with_resource_id(cx, id)?.location(cx),
        _ => cx.resolve(SERVICE.kinds, text, &invalid)?,
    })
}

tag_actions! {
    TAGS, |cx, input| tagged(cx, &input.resource_name)?;
    tag add_tags_to_resource(AddTagsToResourceInput);
    untag remove_tags_from_resource(RemoveTagsFromResourceInput);
    list list_tags_for_resource(ListTagsForResourceInput) => |tags| {
        api::ListTagsForResourceOutput { tag_list: listed(&tags) }
    };
}
