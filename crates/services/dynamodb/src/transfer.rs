//! Exports to S3 and imports from it. They complete at once, and move no items.

use mocklord_core::prelude::*;

use super::backup::{admit_recoverable, new_part_id, source};
use super::definition::Definition;
use super::table::Table;
use super::{api, code};

/// AWS keeps the record of a transfer, and nobody can delete it.
macro_rules! transfer {
    ($name:ident, $shown:ty, $kind:expr, $types:expr) => {
        #[derive(Debug, Clone)]
        pub struct $name {
            id: Id<Self>,
            shown: $shown,
        }

        impl Resource for $name {
            const KIND: &Kind = &$kind.arn("dynamodb:{region}:{account}:table/{id}").terraform($types).holds_no_data();

            type Description = $shown;

            fn id(&self) -> &Id<Self> {
                &self.id
            }

            fn describe(&self, _: &Snapshot) -> $shown {
                self.shown.clone()
            }

            fn ownership(&self) -> Ownership {
                Ownership::Provided
            }
        }
    };
}

transfer!(
    Export,
    api::ExportDescription,
    Kind::new("dynamodb:export", code::EXPORT_NOT_FOUND_EXCEPTION, "Export not found: {}"),
    &["aws_dynamodb_table_export"]
);
transfer!(
    Import,
    api::ImportTableDescription,
    Kind::new("dynamodb:import", code::IMPORT_NOT_FOUND_EXCEPTION, "Import not found: {}"),
    &[]
);

pub fn export_table_to_point_in_time(
    tx: &mut Tx,
    input: api::ExportTableToPointInTimeInput,
) -> Result<api::ExportTableToPointInTimeOutput> {
    let table = source(tx, &input.table_arn)?;
    admit_recoverable(tx, &table)?;
    let id: Id<Export> = new_part_id(tx, &table)?;
    let serial = id.as_str().rsplit('/').next().unwrap_or_default();
    let folder =
        input.s3_prefix.as_ref().map(|prefix| format!("{}/", prefix.trim_end_matches('/'))).unwrap_or_default();
    let shown = api::ExportDescription {
        export_arn: tx.arn(&id),
        export_status: Some(api::ExportStatus::Completed),
        export_manifest: Some(format!("{folder}AWSDynamoDB/{serial}/manifest-summary.json")),
        export_format: input.export_format.or(Some(api::ExportFormat::DynamodbJson)),
        export_type: input.export_type.or(Some(api::ExportType::FullExport)),
        export_time: input.export_time.or(Some(tx.now())),
        incremental_export_specification: input.incremental_export_specification,
        start_time: Some(tx.now()),
        end_time: Some(tx.now()),
        table_arn: tx.arn(&table.name),
        table_id: Some(table.uuid.clone()),
        s3_bucket: Some(input.s3_bucket),
        s3_bucket_owner: input.s3_bucket_owner,
        s3_prefix: input.s3_prefix,
        s3_sse_algorithm: input.s3_sse_algorithm.or(Some(api::S3SseAlgorithm::Aes256)),
        s3_sse_kms_key_id: input.s3_sse_kms_key_id,
        billed_size_bytes: Some(0),
        item_count: Some(0),
        ..Default::default()
    };
    Ok(api::ExportTableToPointInTimeOutput { export_description: Some(tx.put(Export { id, shown }).describe(tx)) })
}

pub fn describe_export(cx: &Snapshot, input: api::DescribeExportInput) -> Result<api::DescribeExportOutput> {
    Ok(api::DescribeExportOutput { export_description: Some(cx.by_arn::<Export>(&input.export_arn)?.describe(cx)) })
}

pub fn import_table(tx: &mut Tx, input: api::ImportTableInput) -> Result<api::ImportTableOutput> {
    let wanted = input.table_creation_parameters.clone();
    let definition = Definition {
        attributes: wanted.attribute_definitions,
        key: wanted.key_schema,
        global_indexes: wanted.global_secondary_indexes,
        local_indexes: Vec::new(),
        billing: wanted.billing_mode.unwrap_or(api::BillingMode::Provisioned),
        provisioned: wanted.provisioned_throughput,
        on_demand: wanted.on_demand_throughput,
        warm: None,
    };
    let mut table =
        Table::new(tx, &wanted.table_name.unwrap_or_default(), definition, code::RESOURCE_IN_USE_EXCEPTION)?;
    table.set_encryption(tx, wanted.sse_specification)?;
    let table = tx.put(table);
    let id: Id<Import> = new_part_id(tx, &table)?;
    let shown = api::ImportTableDescription {
        import_arn: tx.arn(&id),
        import_status: Some(api::ImportStatus::Completed),
        input_format: Some(input.input_format),
        input_format_options: input.input_format_options,
        input_compression_type: input.input_compression_type.or(Some(api::InputCompressionType::None)),
        s3_bucket_source: Some(input.s3_bucket_source),
        table_creation_parameters: Some(input.table_creation_parameters),
        table_arn: tx.arn(&table.name),
        table_id: Some(table.uuid.clone()),
        start_time: Some(tx.now()),
        end_time: Some(tx.now()),
        ..Default::default()
    };
    Ok(api::ImportTableOutput { import_table_description: Some(tx.put(Import { id, shown }).describe(tx)) })
}

pub fn describe_import(cx: &Snapshot, input: api::DescribeImportInput) -> Result<api::DescribeImportOutput> {
    Ok(api::DescribeImportOutput {
        import_table_description: Some(cx.by_arn::<Import>(&input.import_arn)?.describe(cx)),
    })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn an_import_makes_a_table_that_can_be_exported_once_it_has_recovery() {
        let aws = Aws::start();
        let import = json!({"InputFormat": "CSV", "S3BucketSource": {"S3Bucket": "data"}, "TableCreationParameters": table("orders")});
        let import = &aws.ok("ImportTable", import)["ImportTableDescription"];
        let shown = aws.ok("DescribeImport", json!({"ImportArn": import["ImportArn"]}));
        assert_eq!(shown["ImportTableDescription"]["ImportStatus"], "COMPLETED");

        let export = json!({"TableArn": import["TableArn"], "S3Bucket": "data"});
        aws.refused("ExportTableToPointInTime", export.clone(), "PointInTimeRecoveryUnavailableException");
        let recovery =
            json!({"TableName": "orders", "PointInTimeRecoverySpecification": {"PointInTimeRecoveryEnabled": true}});
        aws.ok("UpdateContinuousBackups", recovery);
        let arn = &aws.ok("ExportTableToPointInTime", export)["ExportDescription"]["ExportArn"];
        assert_eq!(
            aws.ok("DescribeExport", json!({"ExportArn": arn}))["ExportDescription"]["ExportStatus"],
            "COMPLETED"
        );
    }
}
