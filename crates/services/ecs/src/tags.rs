//! The tags of all that ECS has.

use mocklord_core::prelude::*;
use mocklord_core::store::Location;
use mocklord_core::tagging::{TagRules, listed};

use super::capacity_provider::CapacityProvider;
use super::cluster::Cluster;
use super::definition::Definition;
use super::service::Service;
use super::task::Task;
use super::task_set::TaskSet;
use super::{api, code};

pub const TAGS: TagRules = TagRules { invalid: code::INVALID, too_many: code::INVALID, is_restricted: true };

mocklord_core::tag_shape!(api::Tag { key, value });

fn tagged(cx: &Snapshot, arn: &str) -> Result<Location> {
    ensure!(
        Service::KIND.id_in(arn).is_none_or(|id| id.contains('/')),
        code::INVALID,
        [resourceArn],
        "Long arn format must be used for tagging operations"
    );
    let kinds = [CapacityProvider::KIND, Cluster::KIND, Definition::KIND, Service::KIND, Task::KIND, TaskSet::KIND];
    let unfit = || error!(code::INVALID, [resourceArn], "The ARN {arn} is not that of a resource of ECS");
    cx.resolve(&kinds, arn, &unfit).map_err(|error| error.with_code(code::INVALID))
}

tag_actions! {
    TAGS, |cx, input| tagged(cx, &input.resource_arn)?;
    tag tag_resource(TagResourceInput);
    untag untag_resource(UntagResourceInput);
    list list_tags_for_resource(ListTagsForResourceInput) => |tags| api::ListTagsForResourceOutput { tags: listed(&tags) };
}
