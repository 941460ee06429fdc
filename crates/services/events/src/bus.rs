//! Event buses. The default one is stored only once it has been changed.

use mocklord_core::arn::Arn;
use mocklord_core::assume::{Assumption, Finds, LookUp, WhenNamed, json};
use mocklord_core::policy::{Policy, PolicyKind, Statements};
use mocklord_core::prelude::*;
use mocklord_core::rules::{ARN, NAME_FORMAT};
use mocklord_core::text::given;
use mocklord_wire::model::reshape;

use super::rules::EVENT_SETTINGS;
use super::tags::TAGS;
use super::{TOO_MANY, admit_key, api, code, paging, quota, unused};

pub const DEFAULT: &str = "default";

static ASSUMPTION: Assumption = Assumption::new(
    |assumer, name, _| assumer.call("events:CreateEventBus", json!({"Name": name})),
    WhenNamed::Assume,
    &[LookUp::new("aws_cloudwatch_event_bus", "an event bus", Finds::ByName("name"))],
);

#[derive(Debug, Clone)]
pub struct Bus {
    pub name: Id<Self>,
    pub policy: Option<String>,
    settings: api::DescribeEventBusOutput,
}

impl Resource for Bus {
    const KIND: &Kind =
        &Kind::new("events:event-bus", code::RESOURCE_NOT_FOUND_EXCEPTION, "Event bus {} does not exist.")
            .arn("events:{region}:{account}:event-bus/{id}")
            .terraform(&[
                "aws_cloudwatch_event_bus",
                "aws_cloudwatch_event_bus_policy",
                "aws_cloudwatch_event_permission",
            ])
            .holds_no_data()
            .in_use(code::VALIDATION_EXCEPTION, "EventBus can't be deleted since it has rules: {}")
            .assumed(&ASSUMPTION);

    type Description = api::DescribeEventBusOutput;

    fn id(&self) -> &Id<Self> {
        &self.name
    }

    fn describe(&self, cx: &Snapshot) -> api::DescribeEventBusOutput {
        api::DescribeEventBusOutput { name: self.name.shown(), arn: cx.arn(&self.name), ..self.settings.clone() }
    }

    fn setup(&self, _: &Snapshot, setup: &mut Setup) {
        setup.list("Policy", Statements::of(self.policy.as_deref().unwrap_or_default()).iter());
    }

    fn ownership(&self) -> Ownership {
        if self.is_default() { Ownership::Provided } else { Ownership::Owned }
    }

    fn resource_policies(&self, _: &Snapshot) -> Vec<Policy> {
        let policy = |text| Policy::new(format!("the policy of event bus {}", self.name), PolicyKind::Resource, text);
        Vec::from_iter(self.policy.as_deref().map(policy))
    }
}

/// The name of the bus that a request means by a name, an ARN or nothing.
pub fn name_in<'a>(cx: &Snapshot, reference: &'a Option<String>) -> &'a str {
    reference.as_deref().map_or(DEFAULT, |reference| cx.id_or_arn(Bus::KIND, reference))
}

impl Bus {
    /// A copy of the one that a request means.
    pub fn at(cx: &Snapshot, reference: &Option<String>) -> Result<Self> {
        admit!(
            cx,
            ARN,
            reference.as_deref().and_then(Arn::parse).is_none_or(|arn| arn.region == cx.region()),
            code::VALIDATION_EXCEPTION,
            [EventBusName, EventSourceArn, About::Region],
            "Cross-region api call is not allowed."
        );
        match name_in(cx, reference) {
            DEFAULT => Ok(cx.find(DEFAULT).map_or_else(Self::untouched, Arc::unwrap_or_clone)),
            name => cx.get(name).map(Arc::unwrap_or_clone),
        }
    }

    fn untouched() -> Self {
        Self { name: Id::new(DEFAULT), policy: None, settings: Default::default() }
    }

    pub fn is_default(&self) -> bool {
        self.name.as_str() == DEFAULT
    }

    fn with_policy(&self, cx: &Snapshot) -> api::DescribeEventBusOutput {
        api::DescribeEventBusOutput { policy: self.policy.clone(), ..self.describe(cx) }
    }

    fn admit(&mut self, cx: &Snapshot) -> Result<()> {
        let settings = &mut self.settings;
        settings.last_modified_time = Some(cx.now());
        settings.kms_key_identifier = given(settings.kms_key_identifier.take());
        settings.dead_letter_config.take_if(|config| config.arn.is_none());
        cx.admit(EVENT_SETTINGS, check_dead_letters(cx, &settings.dead_letter_config))?;
        admit_key(cx, &settings.kms_key_identifier)
    }
}

pub fn check_dead_letters(cx: &Snapshot, config: &Option<api::DeadLetterConfig>) -> Result<()> {
    let Some(queue) = config.as_ref().and_then(|config| config.arn.as_deref()) else { return Ok(()) };
    ensure!(
        Arn::parse(queue).is_some_and(|arn| arn.service == "sqs" && arn.region == cx.region())
            && !queue.ends_with(".fifo"),
        code::VALIDATION_EXCEPTION,
        [DeadLetterConfig, About::value(queue)],
        "Parameter DeadLetterConfig is not valid. Reason: {queue} is not a standard SQS queue of this region."
    );
    Ok(())
}

pub fn create_event_bus(tx: &mut Tx, input: api::CreateEventBusInput) -> Result<api::CreateEventBusOutput> {
    let name = unused::<Bus>(tx, &input.name)?;
    ensure!(
        name.as_str() != DEFAULT,
        code::RESOURCE_ALREADY_EXISTS_EXCEPTION,
        [Name],
        "Event bus default already exists."
    );
    match &input.event_source_name {
        Some(source) => tx.note_gap(format_args!("whether the partner's event source {source} exists")),
        None => admit!(
            tx,
            NAME_FORMAT,
            !name.as_str().contains('/'),
            code::VALIDATION_EXCEPTION,
            [Name, EventSourceName],
            "Event bus name must not contain '/'."
        ),
    }
    let settings = api::DescribeEventBusOutput { creation_time: Some(tx.now()), ..reshape(&input) };
    let mut bus = Bus { name, policy: None, settings };
    bus.admit(tx)?;
    let others = tx.count::<Bus>() - usize::from(tx.find::<Bus>(DEFAULT).is_some());
    tx.admit_quota(quota::BUSES, others + 1, code::LIMIT_EXCEEDED_EXCEPTION, TOO_MANY)?;
    let tags = TAGS.requested(tx, &input.tags)?;
    let bus = tx.create(bus, tags);
    Ok(api::CreateEventBusOutput { event_bus_arn: tx.arn(&bus.name), ..reshape(&bus.settings) })
}

/// A key or a dead-letter queue that the request leaves out is taken off.
pub fn update_event_bus(tx: &mut Tx, input: api::UpdateEventBusInput) -> Result<api::UpdateEventBusOutput> {
    let mut bus = Bus::at(tx, &input.name)?;
    set_given!(bus.settings, input: description log_config);
    bus.settings.kms_key_identifier = input.kms_key_identifier;
    bus.settings.dead_letter_config = input.dead_letter_config;
    bus.admit(tx)?;
    Ok(reshape(&tx.put(bus).describe(tx)))
}

pub fn describe_event_bus(cx: &Snapshot, input: api::DescribeEventBusInput) -> Result<api::DescribeEventBusOutput> {
    Ok(Bus::at(cx, &input.name)?.with_policy(cx))
}

pub fn list_event_buses(cx: &Snapshot, input: api::ListEventBusesInput) -> Result<api::ListEventBusesOutput> {
    let (paging, prefix) = (paging(input.limit, input.next_token), input.name_prefix.unwrap_or_default());
    let buses = paging::in_order(cx.all::<Bus>().chain([Arc::new(Bus::at(cx, &None)?)]));
    let (buses, next_token) = paging.by_id(buses.filter(|bus| bus.name.as_str().starts_with(&prefix)))?;
    let event_buses = buses.iter().map(|bus| reshape(&bus.with_policy(cx))).collect();
    Ok(api::ListEventBusesOutput { event_buses, next_token })
}

pub fn delete_event_bus(tx: &mut Tx, input: api::DeleteEventBusInput) -> Result<()> {
    ensure!(input.name != DEFAULT, code::VALIDATION_EXCEPTION, [Name], "Cannot delete event bus default.");
    tx.find::<Bus>(&input.name).map_or(Ok(()), |bus| tx.delete(&bus.name).map(drop))
}
