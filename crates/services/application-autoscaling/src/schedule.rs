//! The scheduled actions of a target. None is ever carried out.

use mocklord_core::prelude::*;
use mocklord_core::rules::SCALING_POLICY;
use mocklord_core::schedule::{Schedule, is_time_zone};

use super::target::{Target, part_arn, target_id};
use super::{api, code, paging, quota};

#[derive(Debug, Clone)]
pub struct ScheduledAction {
    id: Id<Self>,
    target: Id<Target>,
    settings: api::ScheduledAction,
}

impl Resource for ScheduledAction {
    const KIND: &Kind = &Kind::new(
        "application-autoscaling:scheduledAction",
        code::OBJECT_NOT_FOUND_EXCEPTION,
        "No scheduled action found for {}",
    )
    .arn("autoscaling:{region}:{account}:scheduledAction:*")
    .terraform(&["aws_appautoscaling_scheduled_action"])
    .holds_no_data();

    type Description = api::ScheduledAction;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, _: &Snapshot) -> api::ScheduledAction {
        self.settings.clone()
    }

    fn links(&self, links: &mut Links) {
        links.part_of(&self.target);
    }
}

/// A cron expression that starts with a field for seconds, or lacks the year, is given the benefit of the doubt.
fn is_schedule(text: &str) -> bool {
    let without_seconds = text.strip_prefix("cron(").and_then(|fields| fields.strip_suffix(')')?.split_once(' '));
    let others = without_seconds.into_iter().flat_map(|(_, rest)| [format!("cron({rest})"), format!("cron({rest} *)")]);
    let with_year = text.strip_suffix(')').map(|start| format!("{start} *)"));
    others.chain(with_year).chain([text.into()]).any(|text| Schedule::parse(&text).is_some())
}

fn check(action: &api::ScheduledAction) -> Result<()> {
    let schedule = action.schedule.as_deref().unwrap_or_default();
    ensure!(
        is_schedule(schedule),
        code::VALIDATION_EXCEPTION,
        [Schedule],
        "Invalid schedule expression '{schedule}'. Schedule expressions must have the following syntax: rate(<number>\\s?(minutes?|hours?|days?)), cron(<cron_expression>) or at(yyyy-MM-dd'T'HH:mm:ss)"
    );
    if let Some(zone) = action.timezone.as_deref().filter(|zone| !is_time_zone(zone)) {
        refuse!(code::VALIDATION_EXCEPTION, [Timezone], "The time zone '{zone}' is not valid");
    }
    let api::ScalableTargetAction { min_capacity: least, max_capacity: most } =
        action.scalable_target_action.clone().unwrap_or_default();
    ensure!(
        least.or(most).is_some(),
        code::VALIDATION_EXCEPTION,
        [ScalableTargetAction],
        "At least one of minimum capacity and maximum capacity should be provided"
    );
    ensure!(
        most.is_none() || least <= most,
        code::VALIDATION_EXCEPTION,
        [MinCapacity, MaxCapacity],
        "Maximum capacity cannot be less than minimum capacity"
    );
    ensure!(
        action.end_time.is_none() || action.start_time <= action.end_time,
        code::VALIDATION_EXCEPTION,
        [StartTime, EndTime],
        "The start time must be before the end time"
    );
    Ok(())
}

/// An update keeps what it leaves out, but for the start and the end.
pub fn put_scheduled_action(tx: &mut Tx, input: api::PutScheduledActionInput) -> Result<api::PutScheduledActionOutput> {
    let target =
        tx.get::<Target>(target_id(&input.service_namespace, &input.resource_id, &input.scalable_dimension))?;
    let id = Id::new(format!("{}/{}", target.id(), input.scheduled_action_name));
    let mut settings = match tx.find::<ScheduledAction>(&id) {
        Some(old) => old.settings.clone(),
        None => api::ScheduledAction {
            scheduled_action_arn: part_arn(
                tx,
                &target,
                "scheduledAction",
                format!("scheduledActionName/{}", input.scheduled_action_name),
            )?,
            scheduled_action_name: Some(input.scheduled_action_name),
            service_namespace: Some(input.service_namespace),
            resource_id: Some(input.resource_id),
            scalable_dimension: Some(input.scalable_dimension),
            creation_time: Some(tx.now()),
            ..Default::default()
        },
    };
    set_given!(settings, input: schedule timezone scalable_target_action);
    settings.start_time = input.start_time;
    settings.end_time = input.end_time;
    tx.admit(SCALING_POLICY, check(&settings))?;
    tx.put(ScheduledAction { id, target: target.id().clone(), settings });
    let total = tx.count_linked::<ScheduledAction, _>(target.id());
    tx.admit_quota(
        quota::SCHEDULED_ACTIONS,
        total,
        code::LIMIT_EXCEEDED_EXCEPTION,
        "The scalable target has too many scheduled actions",
    )?;
    Ok(api::PutScheduledActionOutput::default())
}

pub fn describe_scheduled_actions(
    cx: &Snapshot,
    input: api::DescribeScheduledActionsInput,
) -> Result<api::DescribeScheduledActionsOutput> {
    let names = input.scheduled_action_names;
    let paging = paging(input.max_results, input.next_token);
    let actions = paging
        .records::<ScheduledAction>(cx)
        .filter(|it| it.settings.service_namespace.as_ref() == Some(&input.service_namespace))
        .filter(|it| names.is_empty() || it.settings.scheduled_action_name.iter().any(|name| names.contains(name)))
        .filter(|it| input.resource_id.is_none() || it.settings.resource_id == input.resource_id)
        .filter(|it| input.scalable_dimension.is_none() || it.settings.scalable_dimension == input.scalable_dimension);
    let (scheduled_actions, next_token) = paging.described(cx, actions)?;
    Ok(api::DescribeScheduledActionsOutput { scheduled_actions, next_token })
}

pub fn delete_scheduled_action(
    tx: &mut Tx,
    input: api::DeleteScheduledActionInput,
) -> Result<api::DeleteScheduledActionOutput> {
    let target = target_id(&input.service_namespace, &input.resource_id, &input.scalable_dimension);
    tx.delete::<ScheduledAction>(format!("{target}/{}", input.scheduled_action_name))?;
    Ok(api::DeleteScheduledActionOutput::default())
}
