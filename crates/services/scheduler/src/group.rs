//! Schedule groups. The default one is stored only once it has been tagged.

use mocklord_core::assume::{Assumption, WhenNamed, json};
use mocklord_core::prelude::*;
use mocklord_core::tagging::{TagRules, listed, untag};
use mocklord_wire::model::reshape;

use super::{api, code, paging, quota};

pub const DEFAULT: &str = "default";

const TAGS: TagRules =
    TagRules { invalid: code::VALIDATION_EXCEPTION, too_many: code::VALIDATION_EXCEPTION, is_restricted: true };

mocklord_core::tag_shape!(api::Tag { key, value });

static ASSUMPTION: Assumption = Assumption::new(
    |assumer, name, _| assumer.call("scheduler:CreateScheduleGroup", json!({"Name": name})),
    WhenNamed::Assume,
    &[],
);

#[derive(Debug, Clone)]
pub struct Group {
    pub name: Id<Self>,
    created: Option<Timestamp>,
}

impl Resource for Group {
    const KIND: &Kind =
        &Kind::new("scheduler:schedule-group", code::RESOURCE_NOT_FOUND_EXCEPTION, "Schedule group {} does not exist.")
            .arn("scheduler:{region}:{account}:schedule-group/{id}")
            .terraform(&["aws_scheduler_schedule_group"])
            .holds_no_data()
            .assumed(&ASSUMPTION);

    type Description = api::ScheduleGroupSummary;

    fn id(&self) -> &Id<Self> {
        &self.name
    }

    fn describe(&self, cx: &Snapshot) -> api::ScheduleGroupSummary {
        api::ScheduleGroupSummary {
            arn: cx.arn(&self.name),
            name: self.name.shown(),
            state: Some(api::ScheduleGroupState::Active),
            creation_date: self.created,
            last_modification_date: self.created,
        }
    }

    fn ownership(&self) -> Ownership {
        if self.name.as_str() == DEFAULT { Ownership::Provided } else { Ownership::Owned }
    }
}

impl Group {
    pub fn named(cx: &Snapshot, name: &str) -> Result<Arc<Self>> {
        if name == DEFAULT { Ok(Arc::new(Self { name: Id::new(name), created: None })) } else { cx.get(name) }
    }

    fn by_arn(cx: &Snapshot, arn: &str) -> Result<Arc<Self>> {
        Self::named(cx, cx.id_or_arn(Self::KIND, arn))
    }
}

pub fn create_schedule_group(
    tx: &mut Tx,
    input: api::CreateScheduleGroupInput,
) -> Result<api::CreateScheduleGroupOutput> {
    let name = Id::new(&input.name);
    ensure!(
        Group::named(tx, &input.name).is_err(),
        code::CONFLICT_EXCEPTION,
        [Name, name.conflict()],
        "Schedule group {name} already exists."
    );
    let message = "The account has reached its quota of schedule groups.";
    tx.admit_quota(quota::GROUPS, tx.count::<Group>() + 1, code::SERVICE_QUOTA_EXCEEDED_EXCEPTION, message)?;
    let tags = TAGS.requested(tx, &input.tags)?;
    let group = tx.create(Group { name, created: Some(tx.now()) }, tags);
    Ok(api::CreateScheduleGroupOutput { schedule_group_arn: tx.arn(&group.name) })
}

pub fn get_schedule_group(cx: &Snapshot, input: api::GetScheduleGroupInput) -> Result<api::GetScheduleGroupOutput> {
    Ok(reshape(&Group::named(cx, &input.name)?.describe(cx)))
}

pub fn list_schedule_groups(
    cx: &Snapshot,
    input: api::ListScheduleGroupsInput,
) -> Result<api::ListScheduleGroupsOutput> {
    let (paging, prefix) = (paging(input.max_results, input.next_token), input.name_prefix.unwrap_or_default());
    let groups = paging::in_order(cx.all::<Group>().chain([Group::named(cx, DEFAULT)?]));
    let (schedule_groups, next_token) =
        paging.described(cx, groups.filter(|it| it.name.as_str().starts_with(&prefix)))?;
    Ok(api::ListScheduleGroupsOutput { schedule_groups, next_token })
}

pub fn delete_schedule_group(
    tx: &mut Tx,
    input: api::DeleteScheduleGroupInput,
) -> Result<api::DeleteScheduleGroupOutput> {
    ensure!(input.name != DEFAULT, code::VALIDATION_EXCEPTION, [Name], "The default schedule group cannot be deleted.");
    tx.delete::<Group>(&input.name)?;
    Ok(api::DeleteScheduleGroupOutput {})
}

pub fn tag_resource(tx: &mut Tx, input: api::TagResourceInput) -> Result<api::TagResourceOutput> {
    let group = tx.put(Arc::unwrap_or_clone(Group::by_arn(tx, &input.resource_arn)?));
    TAGS.tag(tx, &group, &input.tags)?;
    Ok(api::TagResourceOutput {})
}

pub fn untag_resource(tx: &mut Tx, input: api::UntagResourceInput) -> Result<api::UntagResourceOutput> {
    let group = tx.put(Arc::unwrap_or_clone(Group::by_arn(tx, &input.resource_arn)?));
    untag(tx, &group, &input.tag_keys);
    Ok(api::UntagResourceOutput {})
}

pub fn list_tags_for_resource(
    cx: &Snapshot,
    input: api::ListTagsForResourceInput,
) -> Result<api::ListTagsForResourceOutput> {
    Ok(api::ListTagsForResourceOutput { tags: listed(&cx.tags(&Group::by_arn(cx, &input.resource_arn)?)) })
}
