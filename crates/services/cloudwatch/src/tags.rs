//! The tags of alarms and dashboards.

use mocklord_core::prelude::*;
use mocklord_core::tagging::{TagRules, listed, untag};

use super::alarm::Alarm;
use super::dashboard::Dashboard;
use super::{api, code};

pub const TAGS: TagRules =
    TagRules { invalid: code::INVALID_PARAMETER_VALUE, too_many: code::INVALID_PARAMETER_VALUE, is_restricted: false };

mocklord_core::tag_shape!(api::Tag { key, value });

enum Tagged {
    Alarm(Id<Alarm>),
    Dashboard(Id<Dashboard>),
}

fn tagged(cx: &Snapshot, arn: &str) -> Result<Tagged> {
    let alarm = arn.split_once(":alarm:").and_then(|(_, name)| cx.find::<Alarm>(name));
    let dashboard = arn.split_once(":dashboard/").and_then(|(_, name)| cx.find::<Dashboard>(name));
    let found =
        alarm.map(|it| Tagged::Alarm(it.id().clone())).or(dashboard.map(|it| Tagged::Dashboard(it.id().clone())));
    found.ok_or_else(|| error!(code::RESOURCE_NOT_FOUND_EXCEPTION, "The resource {arn} does not exist"))
}

pub fn tag_resource(tx: &mut Tx, input: api::TagResourceInput) -> Result<api::TagResourceOutput> {
    match tagged(tx, &input.resource_arn)? {
        Tagged::Alarm(id) => TAGS.tag(tx, &id, &input.tags)?,
        Tagged::Dashboard(id) => TAGS.tag(tx, &id, &input.tags)?,
    }
    Ok(api::TagResourceOutput::default())
}

pub fn untag_resource(tx: &mut Tx, input: api::UntagResourceInput) -> Result<api::UntagResourceOutput> {
    match tagged(tx, &input.resource_arn)? {
        Tagged::Alarm(id) => untag(tx, &id, &input.tag_keys),
        Tagged::Dashboard(id) => untag(tx, &id, &input.tag_keys),
    }
    Ok(api::UntagResourceOutput::default())
}

pub fn list_tags_for_resource(
    cx: &Snapshot,
    input: api::ListTagsForResourceInput,
) -> Result<api::ListTagsForResourceOutput> {
    let tags = match tagged(cx, &input.resource_arn)? {
        Tagged::Alarm(id) => cx.tags(&id),
        Tagged::Dashboard(id) => cx.tags(&id),
    };
    Ok(api::ListTagsForResourceOutput { tags: listed(&tags) })
}
