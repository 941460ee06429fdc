//! Events and their categories. Events follow from the databases and snapshots that exist, and go with them.

use std::time::Duration;

use api::SourceType;

use super::cluster::DbCluster;
use super::database::Settings;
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

#[derive(Debug, Clone, Copy)]
pub enum Happening {
    Stopped,
    Started,
    Restarted,
    FailedOver,
    Upgraded,
    ClassChanged,
    StorageChanged,
    PasswordReset,
    Renamed,
}

impl Happening {
    fn category(self) -> &'static str {
        match self {
            Self::Stopped | Self::Started | Self::Renamed => "notification",
            Self::Restarted => "availability",
            Self::FailedOver => "failover",
            Self::Upgraded => "maintenance",
            Self::ClassChanged | Self::StorageChanged | Self::PasswordReset => "configuration change",
        }
    }

    fn message(self, noun: &str) -> String {
        match self {
            Self::Stopped => format!("DB {noun} stopped"),
            Self::Started => format!("DB {noun} started"),
            Self::Restarted => format!("DB {noun} restarted"),
            Self::FailedOver => format!("DB {noun} failover completed"),
            Self::Upgraded => format!("Database {noun} upgraded"),
            Self::Renamed => format!("DB {noun} renamed"),
            Self::ClassChanged => "Finished applying modification to DB instance class".into(),
            Self::StorageChanged => "Finished applying modification to allocated storage".into(),
            Self::PasswordReset => "Reset master credentials".into(),
        }
    }
}

/// The latest things that have happened to a database, oldest first.
#[derive(Debug, Clone, Default)]
pub struct History(Vec<(Timestamp, Happening)>);

impl History {
    const LONGEST: usize = 50;

    pub fn note(&mut self, cx: &Snapshot, happening: Happening) {
        self.0.push((cx.now(), happening));
        self.0.drain(..self.0.len().saturating_sub(Self::LONGEST));
    }

    /// Notes the settings that a modification has applied.
    pub fn note_changes(&mut self, cx: &Snapshot, applied: &Settings) {
        for (happening, has_happened) in [
            (Happening::Upgraded, applied.engine.is_some()),
            (Happening::ClassChanged, applied.db_instance_class.is_some()),
            (Happening::StorageChanged, applied.allocated_storage.is_some()),
            (Happening::PasswordReset, applied.master_user_password.is_some()),
            (Happening::Renamed, applied.new_identifier.is_some()),
        ] {
            if has_happened {
                self.note(cx, happening);
            }
        }
    }
}

fn happenings<T: Db>(cx: &Snapshot, kind: &SourceType) -> Vec<api::Event> {
    let mut events = Vec::new();
    for record in cx.all::<T>() {
        events.extend(record.db().history.0.iter().map(|&(time, happening)| api::Event {
            source_identifier: record.id().shown(),
            source_arn: cx.arn(record.id()),
            source_type: Some(kind.clone()),
            event_categories: vec![happening.category().into()],
            message: Some(happening.message(&T::NOUN.to_lowercase())),
            date: Some(time),
        }));
    }
    events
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
        source_arn: cx.arn(record.id()),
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
        [SourceIdentifier, SourceType],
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
        happenings::<DbInstance>(cx, &SourceType::DbInstance),
        happenings::<DbCluster>(cx, &SourceType::DbCluster),
    ];
    let wanted = events.into_iter().flatten().filter(|event| {
        event.date.is_some_and(is_timely)
            && (source.is_none() || event.source_identifier == source)
            && (input.source_type.is_none() || event.source_type == input.source_type)
            && (input.event_categories.is_empty()
                || event.event_categories.iter().any(|it| input.event_categories.contains(it)))
    });
    let events = paging::sorted(wanted, |it| {
        format!("{:020} {:?} {:?}", it.date.map_or(0, Timestamp::millis), it.source_arn, it.message)
    });
    let (events, marker) = Listing::new(cx, input.max_records, input.marker)?.0.by_key(events)?;
    Ok(api::DescribeEventsOutput { events, marker })
}
