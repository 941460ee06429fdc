//! Schedules.

use std::time::Duration;

use mocklord_core::access::Job;
use mocklord_core::prelude::*;
use mocklord_core::rules::{KMS_REFERENCE, SCHEDULE_EXPRESSION};
use mocklord_core::schedule::{Schedule as Expression, is_time_zone};
use mocklord_core::text::given;
use mocklord_wire::model::reshape;

use super::api::{FlexibleTimeWindowMode, GetScheduleOutput as Settings};
use super::group::{self, Group};
use super::rules::SCHEDULE;
use super::{api, code, paging, target};

/// How long ago a start may lie.
const GRACE: Duration = Duration::from_secs(5 * 60);

#[derive(Debug, Clone)]
pub struct Schedule {
    /// Its group's name, a slash and its own.
    id: Id<Self>,
    group: Id<Group>,
    settings: Settings,
}

impl Resource for Schedule {
    const KIND: &Kind =
        &Kind::new("scheduler:schedule", code::RESOURCE_NOT_FOUND_EXCEPTION, "Schedule {} does not exist.")
            .arn("scheduler:{region}:{account}:schedule/{id}")
            .terraform(&["aws_scheduler_schedule"])
            .holds_no_data();

    type Description = Settings;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> Settings {
        Settings { arn: cx.arn(&self.id), group_name: self.group.shown(), ..self.settings.clone() }
    }

    fn links(&self, links: &mut Links) {
        if self.group.as_str() != group::DEFAULT {
            links.part_of(&self.group);
        }
    }

    fn jobs(&self, cx: &Snapshot) -> Vec<Job> {
        Vec::from_iter(self.settings.target.as_ref().and_then(|it| target::job(cx, it)))
    }
}

impl Schedule {
    pub fn id_for(group: &Option<String>, name: &str) -> Id<Self> {
        Id::new(format!("{}/{name}", group.as_deref().unwrap_or(group::DEFAULT)))
    }

    /// One that is yet to be judged, with defaults for what a request leaves out.
    fn new(cx: &Snapshot, mut settings: Settings) -> Result<Self> {
        let group = Group::named(cx, settings.group_name.as_deref().unwrap_or(group::DEFAULT))?.name.clone();
        let id = Self::id_for(&settings.group_name, settings.name.as_deref().unwrap_or_default());
        settings.description = given(settings.description);
        settings.action_after_completion.get_or_insert(api::ActionAfterCompletion::None);
        settings.schedule_expression_timezone.get_or_insert_with(|| "UTC".into());
        settings.state.get_or_insert(api::ScheduleState::Enabled);
        settings.target.iter_mut().for_each(target::complete);
        (settings.creation_date, settings.last_modification_date) = (Some(cx.now()), Some(cx.now()));
        Ok(Self { id, group, settings })
    }

    /// Gives its ARN.
    fn save(self, tx: &mut Tx) -> Result<Option<String>> {
        let settings = &self.settings;
        let expression = tx.admit(SCHEDULE_EXPRESSION, expression(settings))?;
        if expression != Some(Expression::At) {
            tx.admit(SCHEDULE, check_dates(tx, settings))?;
        }
        tx.admit(SCHEDULE, settings.flexible_time_window.as_ref().map_or(Ok(()), check_window))?;
        if let Some(key) = &settings.kms_key_arn {
            admit!(
                tx,
                KMS_REFERENCE,
                tx.view::<views::KmsKey>(key).is_some_and(|key| key.is_enabled),
                code::VALIDATION_EXCEPTION,
                [KmsKeyArn, known::KEY.missing(key)],
                "The KMS key {key} does not exist or cannot be used."
            );
        }
        let group = tx.arn(&self.group).unwrap_or_default();
        settings.target.iter().try_for_each(|it| target::admit(tx, it, &group))?;
        let schedule = tx.put(self);
        Ok(tx.arn(&schedule.id))
    }
}

fn expression(settings: &Settings) -> Result<Expression> {
    let zone = settings.schedule_expression_timezone.as_deref().unwrap_or_default();
    ensure!(is_time_zone(zone), code::VALIDATION_EXCEPTION, [ScheduleExpressionTimezone], "Invalid timezone {zone}.");
    let text = settings.schedule_expression.as_deref().unwrap_or_default();
    Expression::parse(text)
        .ok_or_else(|| error!(code::VALIDATION_EXCEPTION, [ScheduleExpression], "Invalid Schedule Expression {text}."))
}

fn check_dates(cx: &Snapshot, settings: &Settings) -> Result<()> {
    let Some(start) = settings.start_date else { return Ok(()) };
    ensure!(
        start + GRACE >= cx.now(),
        code::VALIDATION_EXCEPTION,
        [StartDate],
        "The StartDate you specify cannot be earlier than 5 minutes ago."
    );
    ensure!(
        settings.end_date.is_none_or(|end| start <= end),
        code::VALIDATION_EXCEPTION,
        [StartDate, EndDate],
        "The StartDate you specify must come before the EndDate."
    );
    Ok(())
}

fn check_window(window: &api::FlexibleTimeWindow) -> Result<()> {
    let is_flexible = window.mode == Some(FlexibleTimeWindowMode::Flexible);
    ensure!(
        is_flexible == window.maximum_window_in_minutes.is_some(),
        code::VALIDATION_EXCEPTION,
        [Mode, MaximumWindowInMinutes],
        "MaximumWindowInMinutes must be provided when FlexibleTimeWindow mode is FLEXIBLE, and only then."
    );
    Ok(())
}

pub fn create_schedule(tx: &mut Tx, input: api::CreateScheduleInput) -> Result<api::CreateScheduleOutput> {
    let schedule = Schedule::new(tx, reshape(&input))?;
    ensure!(
        tx.find::<Schedule>(&schedule.id).is_none(),
        code::CONFLICT_EXCEPTION,
        [Name, GroupName, schedule.id.conflict()],
        "Schedule {} already exists.",
        schedule.id
    );
    Ok(api::CreateScheduleOutput { schedule_arn: schedule.save(tx)? })
}

/// What the request leaves out goes back to its default.
pub fn update_schedule(tx: &mut Tx, input: api::UpdateScheduleInput) -> Result<api::UpdateScheduleOutput> {
    let mut schedule = Schedule::new(tx, reshape(&input))?;
    schedule.settings.creation_date = tx.get::<Schedule>(&schedule.id)?.settings.creation_date;
    Ok(api::UpdateScheduleOutput { schedule_arn: schedule.save(tx)? })
}

pub fn get_schedule(cx: &Snapshot, input: api::GetScheduleInput) -> Result<Settings> {
    Ok(cx.get(Schedule::id_for(&input.group_name, &input.name))?.describe(cx))
}

pub fn list_schedules(cx: &Snapshot, input: api::ListSchedulesInput) -> Result<api::ListSchedulesOutput> {
    let group = input.group_name.as_ref().map(|name| Group::named(cx, name)).transpose()?;
    let (paging, prefix) = (paging(input.max_results, input.next_token), input.name_prefix.unwrap_or_default());
    let schedules = paging.records::<Schedule>(cx).filter(|schedule| {
        group.iter().all(|group| group.name == schedule.group)
            && schedule.settings.name.iter().all(|name| name.starts_with(&prefix))
            && (input.state.is_none() || input.state == schedule.settings.state)
    });
    let (schedules, next_token) = paging.described(cx, schedules)?;
    Ok(api::ListSchedulesOutput { schedules: schedules.iter().map(|it| reshape(it)).collect(), next_token })
}

pub fn delete_schedule(tx: &mut Tx, input: api::DeleteScheduleInput) -> Result<api::DeleteScheduleOutput> {
    tx.delete(Schedule::id_for(&input.group_name, &input.name))?;
    Ok(api::DeleteScheduleOutput {})
}
