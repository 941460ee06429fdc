//! Events and their categories. Events are not stored: each is the creation of a database or a snapshot that exists.

use std::time::Duration;

use api::SourceType;

use super::cluster::DbCluster;
use super::instance::DbInstance;
use super::prelude::*;
use super::snapshot::DbSnapshot;

const DEFAULT_MINUTES: i32 = 60;

/// The categories of the source types for which all are known.
pub const CATEGORIES: [(&str, &[&str]); 2] = [
    (
        "db-cluster",
        &[
            "configuration change",
            "creation",
            "deletion",
            "failover",
            "failure",
            "global-failover",
            "maintenance",
            "migration",
            "notification",
            "read replica",
            "serverless",
        ],
    ),
    (
        "db-instance",
        &[
            "availability",
            "backtrack",
            "backup",
            "configuration change",
            "creation",
            "deletion",
            "failover",
            "failure",
            "low storage",
            "maintenance",
            "notification",
            "read replica",
            "recovery",
            "restoration",
            "security",
            "security patching",
        ],
    ),
];

/// The categories of other source types, which may have more.
const COMMON_CATEGORIES: [(&str, &[&str]); 5] = [
    ("db-cluster-snapshot", &["backup", "notification"]),
    ("db-parameter-group", &["configuration change"]),
    ("db-proxy", &["configuration change", "creation", "deletion", "failure"]),
    ("db-security-group", &["configuration change", "failure"]),
    ("db-snapshot", &["creation", "deletion", "notification", "restoration"]),
];

pub fn describe_event_categories(
    _: &Snapshot,
    input: api::DescribeEventCategoriesInput,
) -> Result<api::DescribeEventCategoriesOutput> {
    let wanted = CATEGORIES
        .into_iter()
        .chain(COMMON_CATEGORIES)
        .filter(|(kind, _)| input.source_type.iter().all(|it| it == kind));
    let shown = wanted.map(|(kind, categories)| api::EventCategoriesMap {
        source_type: Some(kind.into()),
        event_categories: categories.iter().map(|&it| it.into()).collect(),
    });
    Ok(api::DescribeEventCategoriesOutput { event_categories_map_list: shown.collect() })
}

fn creations<T: Resource>(
    cx: &Snapshot,
    kind: SourceType,
    category: &str,
    message: &str,
    time: fn(&T) -> Timestamp,
) -> Vec<api::Event> {
    let events = cx.all::<T>().map(|record| api::Event {
        source_identifier: record.id().shown(),
        source_arn: Some(names::arn(cx, record.id())),
        source_type: Some(kind.clone()),
        event_categories: vec![category.into()],
        message: Some(message.into()),
        date: Some(time(&record)),
    });
    events.collect()
}

pub fn describe_events(cx: &Snapshot, input: api::DescribeEventsInput) -> Result<api::DescribeEventsOutput> {
    let source = given(input.source_identifier).map(|name| name.to_lowercase());
    admit!(
        cx,
        rules::EVENTS,
        source.is_none() || input.source_type.is_some(),
        code::INVALID_PARAMETER_COMBINATION,
        "Cannot specify source identifier without source type"
    );
    let span = Duration::from_mins(input.duration.unwrap_or(DEFAULT_MINUTES).unsigned_abs().into());
    let end = input.end_time.unwrap_or(cx.now());
    let is_timely =
        |date: Timestamp| date <= end && input.start_time.map_or(end.since(date) <= span, |start| start <= date);
    let events = [
        creations(cx, SourceType::DbInstance, "creation", "DB instance created", |it: &DbInstance| it.db.created),
        creations(cx, SourceType::DbCluster, "creation", "DB cluster created", |it: &DbCluster| it.db.created),
        creations(cx, SourceType::DbSnapshot, "creation", "Snapshot created", |it: &DbSnapshot<DbInstance>| it.created),
        creations(
            cx,
            SourceType::DbClusterSnapshot,
            "backup",
            "Cluster snapshot created",
            |it: &DbSnapshot<DbCluster>| it.created,
        ),
    ];
    let wanted = events.into_iter().flatten().filter(|event| {
        event.date.is_some_and(is_timely)
            && (source.is_none() || event.source_identifier == source)
            && (input.source_type.is_none() || event.source_type == input.source_type)
            && (input.event_categories.is_empty()
                || event.event_categories.iter().any(|it| input.event_categories.contains(it)))
    });
    let events =
        paging::sorted(wanted, |it| format!("{:020} {:?}", it.date.map_or(0, Timestamp::millis), it.source_arn));
    let (events, marker) = Listing::new(cx, input.max_records, input.marker)?.0.by_key(events)?;
    Ok(api::DescribeEventsOutput { events, marker })
}
