//! Exports of snapshots and clusters to S3. Each is complete at once, and writes no file.

use super::cluster::DbCluster;
use super::database::usable_key;
use super::instance::DbInstance;
use super::prelude::*;
use super::snapshot::DbSnapshot;

const LONGEST_NAME: usize = 60;

const FILTERS: Filters<api::ExportTask> = filters! {
    "export-task-identifier" => export_task_identifier,
    "s3-bucket" => s3_bucket,
    "source-arn" => source_arn,
    "status" => status,
};

#[derive(Debug, Clone)]
pub struct ExportTask {
    name: Id<Self>,
    shown: api::ExportTask,
}

impl Resource for ExportTask {
    const KIND: &Kind = &Kind::new("rds:export-task", code::EXPORT_TASK_NOT_FOUND, "Export task {} not found.")
        .without_arn()
        .terraform(&["aws_rds_export_task"])
        .holds_no_data()
        .takes_seconds(900)
        .ignoring_case();

    type Description = api::ExportTask;

    fn id(&self) -> &Id<Self> {
        &self.name
    }

    fn describe(&self, cx: &Snapshot) -> api::ExportTask {
        let done = self.shown.clone();
        match cx.transition(&self.name) {
            Some(status) => {
                api::ExportTask { status: Some(status.into()), percent_progress: Some(0), task_end_time: None, ..done }
            }
            None => done,
        }
    }

    /// A task cannot be deleted.
    fn ownership(&self) -> Ownership {
        Ownership::Provided
    }

    fn jobs(&self, cx: &Snapshot) -> Vec<Job> {
        let api::ExportTask { iam_role_arn: Some(role), s3_bucket: Some(bucket), .. } = &self.shown else {
            return Vec::new();
        };
        let bucket = format!("arn:{}:s3:::{bucket}", cx.scope().partition());
        let on_bucket = ["s3:ListBucket", "s3:GetBucketLocation"].map(|action| Need::new(action).on(&bucket));
        let on_objects = ["s3:PutObject", "s3:GetObject", "s3:DeleteObject"]
            .map(|action| Need::new(action).on(format!("{bucket}/{UNKNOWN}")));
        vec![Job::new(role, access::EXPORT, "export a snapshot", on_bucket.into_iter().chain(on_objects).collect())]
    }
}

/// The type of what an ARN names, and the time of its data.
fn source(cx: &Snapshot, arn: &str) -> Result<(api::ExportSourceType, Timestamp)> {
    use api::ExportSourceType as Type;
    Ok(match arn.split(':').nth(5) {
        Some("snapshot") => (Type::Snapshot, DbSnapshot::<DbInstance>::restorable(cx, arn)?.created),
        Some("cluster-snapshot") => (Type::Snapshot, DbSnapshot::<DbCluster>::restorable(cx, arn)?.created),
        Some("cluster") => {
            cx.get::<DbCluster>(cx.id_or_arn(DbCluster::KIND, arn))?;
            (Type::Cluster, cx.now())
        }
        _ => refuse!(code::INVALID_PARAMETER_VALUE, [SourceArn], "{arn} is not the ARN of a snapshot or a DB cluster."),
    })
}

pub fn start_export_task(tx: &mut Tx, input: api::StartExportTaskInput) -> Result<api::ExportTask> {
    let name = names::identifier(tx, "ExportTaskIdentifier", &input.export_task_identifier, LONGEST_NAME)?;
    ensure!(
        tx.find::<ExportTask>(&name).is_none(),
        code::EXPORT_TASK_ALREADY_EXISTS,
        [ExportTaskIdentifier],
        "The export task {name} already exists."
    );
    let (source_type, snapshot_time) = source(tx, &input.source_arn)?;
    let bucket = input.s3_bucket_name;
    admit!(
        tx,
        mocklord_core::rules::S3_REFERENCE,
        tx.has(known::BUCKET, &bucket),
        code::INVALID_S3_BUCKET_FAULT,
        [S3BucketName, known::BUCKET.missing(&bucket)],
        "The S3 bucket {bucket} doesn't exist."
    );
    let role = input.iam_role_arn;
    permit!(
        tx,
        IAM_REFERENCE,
        views::Role::trusts(tx, &role, access::EXPORT),
        code::IAM_ROLE_NOT_FOUND,
        [IamRoleArn, known::ROLE.missing(&role)],
        "The principal export.rds.amazonaws.com isn't allowed to assume the IAM role {role}, or the role doesn't exist."
    );
    let shown = api::ExportTask {
        export_task_identifier: Some(input.export_task_identifier),
        source_arn: Some(input.source_arn),
        source_type: Some(source_type),
        export_only: input.export_only,
        s3_bucket: Some(bucket),
        s3_prefix: Some(input.s3_prefix.unwrap_or_default()),
        iam_role_arn: Some(role),
        kms_key_id: Some(usable_key(tx, &input.kms_key_id)?),
        snapshot_time: Some(snapshot_time),
        task_start_time: Some(tx.now()),
        task_end_time: Some(tx.now()),
        status: Some("COMPLETE".into()),
        percent_progress: Some(100),
        total_extracted_data_in_gb: Some(0),
        ..Default::default()
    };
    let task = tx.put(ExportTask { name, shown });
    Ok(tx.shown_as(&*task, "STARTING"))
}

pub fn cancel_export_task(tx: &mut Tx, input: api::CancelExportTaskInput) -> Result<api::ExportTask> {
    let task = tx.get::<ExportTask>(&input.export_task_identifier)?;
    refuse!(
        code::INVALID_EXPORT_TASK_STATE_FAULT,
        [ExportTaskIdentifier],
        "The export task {} is complete, and can't be canceled.",
        task.name
    )
}

pub fn describe_export_tasks(
    cx: &Snapshot,
    input: api::DescribeExportTasksInput,
) -> Result<api::DescribeExportTasksOutput> {
    let listing = Listing::new(cx, input.max_records, input.marker)?;
    let tasks = listing.named::<ExportTask>(cx, input.export_task_identifier)?.filter(|task| {
        (input.source_arn.is_none() || task.shown.source_arn == input.source_arn)
            && (input.source_type.is_none() || task.shown.source_type == input.source_type)
    });
    let (export_tasks, marker) = listing.described(cx, &FILTERS, &input.filters, tasks)?;
    Ok(api::DescribeExportTasksOutput { export_tasks, marker })
}
