//! The types of event source, and what each asks of a mapping and its function.

use mocklord_core::access::Need;
use mocklord_core::arn::Arn;
use mocklord_core::event_pattern;
use mocklord_core::policy::Policy;
use mocklord_core::prelude::*;
use mocklord_core::rules::SQS_REFERENCE;

use super::api::{EventSourceMappingConfiguration as Settings, EventSourcePosition};
use super::rules::{EVENT_SOURCE, STREAM_REFERENCE};
use super::version::Version;
use super::{api, code, invocation, quota, role};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    DocumentDb,
    DynamoDb,
    Kinesis,
    ManagedKafka,
    Mq,
    OwnKafka,
    Sqs,
}

use Source::*;

impl Source {
    pub fn of(input: &api::CreateEventSourceMappingInput) -> Result<Self> {
        let arn = input.event_source_arn.as_deref().and_then(Arn::parse);
        Ok(match arn.map(|arn| (arn.service, arn.resource)) {
            Some(("dynamodb", resource)) if resource.contains("/stream/") => DynamoDb,
            Some(("kafka", _)) => ManagedKafka,
            Some(("kinesis", _)) => Kinesis,
            Some(("mq", _)) => Mq,
            Some(("rds", _)) => DocumentDb,
            Some(("sqs", _)) => Sqs,
            None if input.self_managed_event_source.is_some() => OwnKafka,
            _ => refuse!(
                code::INVALID,
                [EventSourceArn],
                "Unrecognized event source, must be a queue of SQS, a stream of Kinesis or DynamoDB, or of Kafka, MQ or DocumentDB."
            ),
        })
    }

    fn has_shards(self) -> bool {
        matches!(self, DynamoDb | Kinesis)
    }

    fn is_kafka(self) -> bool {
        matches!(self, ManagedKafka | OwnKafka)
    }

    pub fn defaults(self) -> Settings {
        let of_shards = |value| self.has_shards().then_some(value);
        Settings {
            batch_size: Some(if self == Sqs { 10 } else { 100 }),
            maximum_batching_window_in_seconds: (self == Sqs || self.has_shards()).then_some(0),
            last_processing_result: (self != Sqs).then(|| "No records processed".into()),
            bisect_batch_on_function_error: self.has_shards().then_some(false),
            maximum_record_age_in_seconds: of_shards(-1),
            maximum_retry_attempts: of_shards(-1),
            parallelization_factor: of_shards(1),
            tumbling_window_in_seconds: of_shards(0),
            ..Default::default()
        }
    }

    pub fn consumer_group(settings: &Settings) -> Option<&str> {
        let managed = settings.amazon_managed_kafka_event_source_config.as_ref().map(|it| &it.consumer_group_id);
        let own = settings.self_managed_kafka_event_source_config.as_ref().map(|it| &it.consumer_group_id);
        managed.or(own)?.as_deref()
    }

    /// Gives a mapping of Kafka this consumer group, unless it has one.
    pub fn name_consumer_group(self, settings: &mut Settings, name: &str) {
        let group = match self {
            ManagedKafka => {
                &mut settings.amazon_managed_kafka_event_source_config.get_or_insert_default().consumer_group_id
            }
            OwnKafka => &mut settings.self_managed_kafka_event_source_config.get_or_insert_default().consumer_group_id,
            _ => return,
        };
        group.get_or_insert_with(|| name.into());
    }

    /// What a function's role needs to read it.
    pub fn needs(self, cx: &Snapshot, settings: &Settings) -> Vec<Need> {
        let arn = settings.event_source_arn.as_deref().unwrap_or_default();
        let is_consumer = arn.contains("/consumer/");
        let actions: &[&str] = match self {
            Sqs => &["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"],
            DynamoDb => &["dynamodb:GetRecords", "dynamodb:GetShardIterator", "dynamodb:DescribeStream"],
            Kinesis if !is_consumer => &["kinesis:GetRecords", "kinesis:GetShardIterator"],
            _ => &[],
        };
        let is_foreign = Arn::parse(arn).is_some_and(|arn| arn.account != cx.scope().account.to_string());
        let policies = match cx.view::<views::Queue>(arn) {
            Some(queue) => queue.policies,
            None => Vec::from_iter(is_foreign.then(|| Policy::unknown("the event source's policy"))),
        };
        actions.iter().map(|&action| Need { policies: policies.clone(), ..Need::new(action).on(arn) }).collect()
    }

    /// Judges a mapping's own settings, and whether its source is there.
    pub fn admit(self, cx: &Snapshot, settings: &Settings) -> Result<()> {
        cx.admit(EVENT_SOURCE, self.check_parameters(settings))?;
        cx.admit(EVENT_SOURCE, self.check_position(cx, settings))?;
        cx.admit(EVENT_SOURCE, self.check_batch(settings))?;
        admit_filters(cx, settings)?;
        let Some(arn) = &settings.event_source_arn else { return Ok(()) };
        admit!(
            cx,
            EVENT_SOURCE,
            Arn::parse(arn).is_none_or(|arn| arn.region == cx.region()),
            code::INVALID,
            [EventSourceArn, About::Region],
            "Event source region must match Lambda region {}",
            cx.region()
        );
        match self {
            Sqs => admit!(
                cx,
                SQS_REFERENCE,
                cx.view::<views::Queue>(arn).is_some(),
                code::INVALID,
                [EventSourceArn, known::QUEUE.missing(arn)],
                "Error occurred while ReceiveMessage. SQS Error Code: AWS.SimpleQueueService.NonExistentQueue. SQS Error Message: The specified queue does not exist."
            ),
            DynamoDb => admit_table(cx, arn)?,
            _ => cx.note_gap(format_args!("whether the event source {arn} exists and can be reached")),
        }
        Ok(())
    }

    /// Judges the function that would get the events.
    pub fn admit_reader(self, cx: &Snapshot, settings: &Settings, function: &Version) -> Result<()> {
        role::admit(cx, function.role(), &self.needs(cx, settings), "EventSourceArn")?;
        let destinations = settings.destination_config.iter().flat_map(invocation::destinations);
        for arn in destinations.filter(|it| !(self.is_kafka() && it.starts_with("kafka://"))) {
            invocation::admit_destination(cx, arn, &["s3", "sns", "sqs"], function.role())?;
        }
        let queue = settings.event_source_arn.as_ref().and_then(|arn| cx.view::<views::Queue>(arn));
        if let Some((hidden, timeout)) = queue.and_then(|queue| queue.visibility_timeout).zip(function.settings.timeout)
        {
            admit!(
                cx,
                EVENT_SOURCE,
                hidden >= timeout,
                code::INVALID,
                [EventSourceArn, FunctionName, Timeout, About::parameter("VisibilityTimeout")],
                "Queue visibility timeout: {hidden} seconds is less than Function timeout: {timeout} seconds"
            );
        }
        Ok(())
    }

    fn check_parameters(self, settings: &Settings) -> Result<()> {
        let is_stream = self.has_shards() || self.is_kafka();
        let has_window = settings.tumbling_window_in_seconds.is_some_and(|seconds| seconds > 0);
        let on_success = settings.destination_config.as_ref().and_then(invocation::on_success);
        for (parameter, is_given, is_supported) in [
            ("BisectBatchOnFunctionError", settings.bisect_batch_on_function_error == Some(true), is_stream),
            ("DestinationConfig", settings.destination_config.is_some(), is_stream),
            ("MaximumRecordAgeInSeconds", settings.maximum_record_age_in_seconds.is_some(), is_stream),
            ("MaximumRetryAttempts", settings.maximum_retry_attempts.is_some(), is_stream),
            ("OnSuccess", on_success.is_some(), false),
            ("ParallelizationFactor", settings.parallelization_factor.is_some(), self.has_shards()),
            ("Queues", !settings.queues.is_empty(), self == Mq),
            ("ScalingConfig", settings.scaling_config.is_some(), self == Sqs),
            ("StartingPosition", settings.starting_position.is_some(), !matches!(self, Mq | Sqs)),
            ("Topics", !settings.topics.is_empty(), self.is_kafka()),
            ("TumblingWindowInSeconds", has_window, self.has_shards()),
        ] {
            ensure!(
                is_supported || !is_given,
                code::INVALID,
                [EventSourceArn, About::parameter(parameter)],
                "Unsupported {parameter} parameter for given event source mapping type."
            );
        }
        let needs_access = matches!(self, DocumentDb | Mq | OwnKafka);
        for (parameter, is_given, is_required) in [
            ("Queues", !settings.queues.is_empty(), self == Mq),
            ("SourceAccessConfigurations", !settings.source_access_configurations.is_empty(), needs_access),
            ("StartingPosition", settings.starting_position.is_some(), self.has_shards()),
            ("Topics", !settings.topics.is_empty(), self.is_kafka()),
        ] {
            ensure!(
                is_given || !is_required,
                code::INVALID,
                [EventSourceArn, About::parameter(parameter)],
                "Required '{parameter}' parameter is missing."
            );
        }
        Ok(())
    }

    fn check_position(self, cx: &Snapshot, settings: &Settings) -> Result<()> {
        if settings.starting_position != Some(EventSourcePosition::AtTimestamp) {
            return Ok(());
        }
        ensure!(
            self != DynamoDb,
            code::INVALID,
            [StartingPosition, EventSourceArn],
            "Unsupported starting position for arn type: {}",
            settings.event_source_arn.as_deref().unwrap_or_default()
        );
        ensure!(
            settings.starting_position_timestamp.is_some_and(|time| time <= cx.now()),
            code::INVALID,
            [StartingPosition, StartingPositionTimestamp],
            "AT_TIMESTAMP needs a StartingPositionTimestamp, which cannot be in the future."
        );
        Ok(())
    }

    fn check_batch(self, settings: &Settings) -> Result<()> {
        if self != Sqs {
            return Ok(());
        }
        let is_large = settings.batch_size > Some(10);
        let has_window = settings.maximum_batching_window_in_seconds > Some(0);
        let is_fifo = settings.event_source_arn.as_ref().is_some_and(|arn| arn.ends_with(".fifo"));
        let fault = match (is_fifo, is_large, has_window) {
            (true, true, _) => "Batch size cannot be greater than 10 for FIFO queues",
            (true, _, true) => "Batching window is not supported for FIFO queues",
            (false, true, false) => {
                "Maximum batch window in seconds must be greater than 0 if maximum batch size is greater than 10"
            }
            _ => return Ok(()),
        };
        refuse!(code::INVALID, [BatchSize, MaximumBatchingWindowInSeconds, EventSourceArn], "{fault}")
    }
}

fn admit_filters(cx: &Snapshot, settings: &Settings) -> Result<()> {
    let filters = settings.filter_criteria.as_ref().map_or(&[][..], |criteria| &criteria.filters);
    for pattern in filters.iter().filter_map(|filter| filter.pattern.as_deref()) {
        // Unlike a rule's, a filter's pattern may be empty, and then matches everything.
        let checked =
            if pattern.split_whitespace().collect::<String>() == "{}" { Ok(()) } else { event_pattern::check(pattern) };
        let refusal = |reason| error!(code::INVALID, [Pattern], "Invalid filter pattern definition. {reason}");
        cx.admit(EVENT_SOURCE, checked.map_err(refusal))?;
    }
    let message = "The event source mapping has more filters than the account's quota allows.";
    cx.admit_quota(quota::FILTERS, filters.len(), code::INVALID, message)
}

/// A stream's ARN is that of its table, and its label.
fn admit_table(cx: &Snapshot, stream: &str) -> Result<()> {
    let table = stream.split_once("/stream/").map_or(stream, |(table, _)| table);
    let found = known::TABLE.id_in(table).and_then(|name| cx.view::<views::Table>(name));
    let is_own = Arn::parse(table).and_then(|arn| arn.scope()).as_ref() == Some(cx.scope());
    admit!(
        cx,
        STREAM_REFERENCE,
        !is_own || found.is_some_and(|table| table.stream.as_deref() == Some(stream)),
        code::INVALID,
        [EventSourceArn, known::TABLE.missing(table)],
        "Stream not found: {stream}"
    );
    Ok(())
}
