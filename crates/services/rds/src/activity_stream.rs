//! Database activity streams. Their Kinesis streams are only names.

use super::api::ActivityStreamStatus;
use super::cluster::DbCluster;
use super::database::usable_key;
use super::instance::DbInstance;
use super::prelude::*;

const STREAM: &str = "activity-stream";

#[derive(Debug, Clone)]
pub struct ActivityStream {
    pub name: String,
    pub mode: api::ActivityStreamMode,
    /// As it was given.
    pub key: String,
    pub has_native_fields: bool,
}

impl ActivityStream {
    pub fn status<T: Db>(cx: &Snapshot, database: &Id<T>, stream: Option<&Self>) -> Option<ActivityStreamStatus> {
        let settled = if stream.is_some() { ActivityStreamStatus::Started } else { ActivityStreamStatus::Stopped };
        Some(cx.state_of_part(database, STREAM, settled))
    }
}

/// Starts or stops the stream of the database with this ARN, and gives that stream and its state.
fn set_stream(
    tx: &mut Tx,
    arn: &str,
    stream: Option<ActivityStream>,
) -> Result<(ActivityStream, ActivityStreamStatus)> {
    if arn.contains(":db:") {
        set_stream_of::<DbInstance>(tx, arn, stream)
    } else {
        set_stream_of::<DbCluster>(tx, arn, stream)
    }
}

fn set_stream_of<T: Db>(
    tx: &mut Tx,
    arn: &str,
    stream: Option<ActivityStream>,
) -> Result<(ActivityStream, ActivityStreamStatus)> {
    let mut record = tx.edit::<T>(tx.id_or_arn(T::KIND, arn))?;
    let db = record.db_mut();
    let is_supported = if T::IS_CLUSTER {
        db.engine.is_aurora()
    } else {
        matches!(db.engine.kind(), Some(EngineKind::Oracle | EngineKind::SqlServer))
    };
    admit!(
        tx,
        rules::SETTINGS,
        is_supported,
        code::INVALID_PARAMETER_COMBINATION,
        [ResourceArn, Engine],
        "Activity Streams are not supported for engine {}.",
        db.engine.name
    );
    let name = format!("aws-rds-das-{}", db.stored_id());
    let stream = match (stream, db.stream.take()) {
        (Some(new), None) => db.stream.insert(ActivityStream { name, ..new }).clone(),
        (None, Some(old)) => old,
        (Some(_), Some(_)) => refuse!(
            code::INVALID_PARAMETER_COMBINATION,
            [ResourceArn],
            "Activity Streams feature expected to be stopped, but is started"
        ),
        (None, None) => refuse!(
            code::INVALID_PARAMETER_COMBINATION,
            [ResourceArn],
            "Activity Streams feature expected to be started, but is stopped"
        ),
    };
    let state = if db.stream.is_some() { ActivityStreamStatus::Starting } else { ActivityStreamStatus::Stopping };
    let state = tx.begin_part(record.id(), STREAM, state);
    tx.put(record);
    Ok((stream, state))
}

pub fn start_activity_stream(
    tx: &mut Tx,
    input: api::StartActivityStreamInput,
) -> Result<api::StartActivityStreamOutput> {
    usable_key(tx, &input.kms_key_id)?;
    let wanted = ActivityStream {
        name: String::new(),
        mode: input.mode,
        key: input.kms_key_id,
        has_native_fields: input.engine_native_audit_fields_included == Some(true),
    };
    let (stream, state) = set_stream(tx, &input.resource_arn, Some(wanted))?;
    Ok(api::StartActivityStreamOutput {
        kms_key_id: Some(stream.key),
        kinesis_stream_name: Some(stream.name),
        status: Some(state),
        mode: Some(stream.mode),
        engine_native_audit_fields_included: Some(stream.has_native_fields),
        apply_immediately: input.apply_immediately,
    })
}

pub fn stop_activity_stream(tx: &mut Tx, input: api::StopActivityStreamInput) -> Result<api::StopActivityStreamOutput> {
    let (stream, state) = set_stream(tx, &input.resource_arn, None)?;
    Ok(api::StopActivityStreamOutput {
        kms_key_id: Some(stream.key),
        kinesis_stream_name: Some(stream.name),
        status: Some(state),
    })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn the_stream_of_a_cluster_starts_and_stops_once() {
        let aws = Aws::start();
        let resource =
            json!({"ResourceArn": aws.ok("CreateDBCluster", cluster(json!({})))["DBCluster"]["DBClusterArn"]});
        let start = with(resource.clone(), json!({"Mode": "async", "KmsKeyId": aws.kms_key()}));
        let started = aws.ok("StartActivityStream", start.clone());
        assert_eq!(aws.db_cluster("main")["ActivityStreamKinesisStreamName"], started["KinesisStreamName"]);
        assert_eq!(aws.db_cluster("main")["ActivityStreamStatus"], "started");
        aws.refused("StartActivityStream", start, "InvalidParameterCombination");
        aws.ok("StopActivityStream", resource.clone());
        assert_eq!(aws.db_cluster("main")["ActivityStreamStatus"], "stopped");
        aws.refused("StopActivityStream", resource, "InvalidParameterCombination");
    }
}
