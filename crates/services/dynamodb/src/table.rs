//! Tables.

use std::collections::{BTreeMap, BTreeSet};

use mocklord_core::assume::{Assumer, Assumption, Finds, LookUp, Wanted, WhenNamed, json};
use mocklord_core::policy::{Policy, PolicyKind};
use mocklord_core::prelude::*;
use mocklord_core::rules::{KMS_REFERENCE, NAME_FORMAT};
use mocklord_core::text::{given, is_made_of};

use super::api::{self, BillingMode, IndexStatus, TableStatus};
use super::backup::Recovery;
use super::definition::Definition;
use super::settings::{ResourcePolicy, TAGS};
use super::{code, quota, replica, rules};

#[derive(Debug, Clone)]
pub struct Table {
    pub name: Id<Self>,
    pub uuid: String,
    pub created: Timestamp,
    pub definition: Definition,
    pub class: Option<api::TableClass>,
    /// The ARN of its KMS key, unless DynamoDB's own encrypts it.
    pub key: Option<String>,
    pub is_protected: bool,
    pub stream: Option<Stream>,
    /// The other regions that have this table.
    pub replicas: BTreeSet<String>,
    pub replication: replica::Settings,
    pub restored: Option<api::RestoreSummary>,
    pub recovery: Option<Recovery>,
    /// The attribute that says when an item expires.
    pub time_to_live: Option<String>,
    /// By the ARN of the table or its stream.
    pub policies: BTreeMap<String, ResourcePolicy>,
    /// By the name of the index, which is empty for the table itself.
    pub insights: BTreeMap<String, api::ContributorInsightsMode>,
    pub destinations: Vec<api::KinesisDataStreamDestination>,
}

/// The latest stream, which stays on show when it is turned off.
#[derive(Debug, Clone)]
pub struct Stream {
    label: String,
    pub view: Option<api::StreamViewType>,
}

static ASSUMPTION: Assumption =
    Assumption::new(assume, WhenNamed::Refuse, &[LookUp::new("aws_dynamodb_table", "a table", Finds::ByName("name"))]);

fn assume(assumer: &mut dyn Assumer, name: &str, _: &Wanted) -> Result<()> {
    let table = json!({
        "TableName": name,
        "BillingMode": "PAY_PER_REQUEST",
        "KeySchema": [{"AttributeName": "id", "KeyType": "HASH"}],
        "AttributeDefinitions": [{"AttributeName": "id", "AttributeType": "S"}],
        "StreamSpecification": {"StreamEnabled": true, "StreamViewType": "NEW_AND_OLD_IMAGES"},
    });
    assumer.call("dynamodb:CreateTable", table)
}

fn unprotect(assumer: &mut dyn Assumer, name: &str) -> Result<()> {
    assumer.call("dynamodb:UpdateTable", json!({"TableName": name, "DeletionProtectionEnabled": false}))
}

impl Resource for Table {
    const KIND: &Kind = &Kind::known(
        known::TABLE,
        code::RESOURCE_NOT_FOUND_EXCEPTION,
        "Requested resource not found: Table: {} not found",
    )
    .terraform(&[
        "aws_dynamodb_table",
        "aws_dynamodb_table_replica",
        "aws_dynamodb_contributor_insights",
        "aws_dynamodb_global_secondary_index",
        "aws_dynamodb_kinesis_streaming_destination",
        "aws_dynamodb_resource_policy",
        "aws_dynamodb_tag",
    ])
    .holds_data()
    .takes_seconds(10)
    .assumed(&ASSUMPTION)
    .unprotected_by(unprotect);

    type Description = api::TableDescription;

    fn id(&self) -> &Id<Self> {
        &self.name
    }

    fn describe(&self, cx: &Snapshot) -> api::TableDescription {
        let definition = &self.definition;
        let warm = warm(&definition.warm, &definition.provisioned);
        let view = self.stream_view().cloned();
        api::TableDescription {
            table_name: self.name.shown(),
            table_arn: cx.arn(&self.name),
            table_id: Some(self.uuid.clone()),
            table_status: cx.state_of(&self.name, TableStatus::Active),
            creation_date_time: Some(self.created),
            item_count: Some(0),
            table_size_bytes: Some(0),
            attribute_definitions: definition.attributes.clone(),
            key_schema: definition.key.clone(),
            global_secondary_indexes: definition.global_indexes.iter().map(|it| self.global_index(cx, it)).collect(),
            local_secondary_indexes: definition.local_indexes.iter().map(|it| self.local_index(cx, it)).collect(),
            billing_mode_summary: Some(api::BillingModeSummary {
                billing_mode: Some(definition.billing.clone()),
                last_update_to_pay_per_request_date_time: definition.is_on_demand().then_some(self.created),
            }),
            provisioned_throughput: Some(shown_capacity(&definition.provisioned)),
            on_demand_throughput: definition.on_demand.clone(),
            warm_throughput: Some(api::TableWarmThroughputDescription {
                read_units_per_second: warm.read_units_per_second,
                write_units_per_second: warm.write_units_per_second,
                status: Some(TableStatus::Active),
            }),
            table_class_summary: self.class_summary(),
            sse_description: self.key.clone().map(|key| api::SSEDescription {
                kms_master_key_arn: Some(key),
                sse_type: Some(api::SSEType::Kms),
                status: Some(api::SSEStatus::Enabled),
                inaccessible_encryption_date_time: None,
            }),
            deletion_protection_enabled: Some(self.is_protected),
            stream_specification: view
                .map(|view| api::StreamSpecification { stream_enabled: Some(true), stream_view_type: Some(view) }),
            latest_stream_arn: self.stream_arn(cx),
            latest_stream_label: self.stream.as_ref().map(|stream| stream.label.clone()),
            restore_summary: self.restored.clone(),
            ..replica::shown(cx, self)
        }
    }

    fn setup(&self, _: &Snapshot, setup: &mut Setup) {
        setup.show("TimeToLiveAttribute", &self.time_to_live);
        setup.show("RecoveryPeriodInDays", &self.recovery.map(|recovery| recovery.days));
        setup.map("ResourcePolicies", self.policies.iter().map(|(arn, policy)| (arn, &policy.text)));
        setup.map("ContributorInsights", &self.insights);
        setup.show("KinesisDataStreamDestinations", &self.destinations);
    }

    fn links(&self, links: &mut Links) {
        self.key.iter().for_each(|key| links.mentions_arn(known::KEY, key));
    }

    fn resource_policies(&self, _: &Snapshot) -> Vec<Policy> {
        let name = format!("the policy of table {}", self.name);
        self.policies.values().map(|policy| Policy::new(name.clone(), PolicyKind::Resource, &policy.text)).collect()
    }
}

fn shown_capacity(capacity: &Option<api::ProvisionedThroughput>) -> api::ProvisionedThroughputDescription {
    let capacity = capacity.clone().unwrap_or_default();
    api::ProvisionedThroughputDescription {
        read_capacity_units: capacity.read_capacity_units.or(Some(0)),
        write_capacity_units: capacity.write_capacity_units.or(Some(0)),
        number_of_decreases_today: Some(0),
        ..Default::default()
    }
}

/// What was asked for, or else what a new table starts with.
fn warm(wanted: &Option<api::WarmThroughput>, capacity: &Option<api::ProvisionedThroughput>) -> api::WarmThroughput {
    let (wanted, capacity) = (wanted.clone().unwrap_or_default(), capacity.clone().unwrap_or_default());
    api::WarmThroughput {
        read_units_per_second: wanted.read_units_per_second.or(capacity.read_capacity_units).or(Some(12_000)),
        write_units_per_second: wanted.write_units_per_second.or(capacity.write_capacity_units).or(Some(4_000)),
    }
}

impl Table {
    /// A table that is not stored yet.
    pub fn new(tx: &mut Tx, name: &str, definition: Definition, exists: Code) -> Result<Self> {
        admit!(
            tx,
            NAME_FORMAT,
            (3..=255).contains(&name.len()) && is_made_of(name, "_.-"),
            code::VALIDATION_EXCEPTION,
            [TableName, TargetTableName],
            "Invalid table name {name}. Names must be between 3 and 255 characters long, and may contain only the characters a-z, A-Z, 0-9, '_', '-', and '.'"
        );
        ensure!(
            tx.find::<Self>(name).is_none(),
            exists,
            [TableName, TargetTableName, Self::KIND.conflict(name)],
            "Table already exists: {name}"
        );
        let too_many = "Subscriber limit exceeded: the account has as many tables as it may";
        tx.admit_quota(quota::TABLES, tx.count::<Self>() + 1, code::LIMIT_EXCEEDED_EXCEPTION, too_many)?;
        admit_definition(tx, &definition)?;
        Ok(Self {
            name: Id::new(name),
            uuid: tx.generate("table-id", |entropy| entropy.uuid().to_string())?,
            created: tx.now(),
            definition,
            class: None,
            key: None,
            is_protected: false,
            stream: None,
            replicas: BTreeSet::new(),
            replication: replica::Settings::default(),
            restored: None,
            recovery: None,
            time_to_live: None,
            policies: BTreeMap::new(),
            insights: BTreeMap::new(),
            destinations: Vec::new(),
        })
    }

    /// By its name or its ARN.
    pub fn named(cx: &Snapshot, reference: &str) -> Result<Arc<Self>> {
        cx.get(cx.id_or_arn(Self::KIND, reference))
    }

    pub fn edited(cx: &Snapshot, reference: &str) -> Result<Self> {
        Self::named(cx, reference).map(Arc::unwrap_or_clone)
    }

    /// The ARN of an index, a stream, a backup or another part.
    pub fn part_arn(&self, cx: &Snapshot, kind: &str, name: &str) -> Option<String> {
        cx.arn(&self.name).map(|arn| format!("{arn}/{kind}/{name}"))
    }

    pub fn stream_arn(&self, cx: &Snapshot) -> Option<String> {
        self.part_arn(cx, "stream", &self.stream.as_ref()?.label)
    }

    pub fn stream_view(&self) -> Option<&api::StreamViewType> {
        self.stream.as_ref()?.view.as_ref()
    }

    pub fn class_summary(&self) -> Option<api::TableClassSummary> {
        self.class.clone().map(|class| api::TableClassSummary { table_class: Some(class), last_update_date_time: None })
    }

    pub fn start_stream(&mut self, tx: &mut Tx, view: api::StreamViewType) -> Result<()> {
        let now = tx.now().to_string();
        let seconds = now.get(..19).unwrap_or_default();
        let label = tx.generate("stream-label", |entropy| format!("{seconds}.{:03}", entropy.below(1000)))?;
        self.stream = Some(Stream { label, view: Some(view) });
        Ok(())
    }

    pub fn set_stream(&mut self, tx: &mut Tx, wanted: Option<api::StreamSpecification>) -> Result<()> {
        let Some(wanted) = wanted else { return Ok(()) };
        if wanted.stream_enabled != Some(true) {
            admit!(
                tx,
                rules::TABLE_STATE,
                self.replicas.is_empty() || self.replication.is_strong,
                code::VALIDATION_EXCEPTION,
                [StreamEnabled, TableName],
                "One or more parameter values were invalid: Disabling Stream is not allowed for a Global Table replica."
            );
            self.stream.iter_mut().for_each(|stream| stream.view = None);
            return Ok(());
        }
        admit!(
            tx,
            rules::TABLE_STATE,
            self.stream_view().is_none(),
            code::VALIDATION_EXCEPTION,
            [StreamEnabled, TableName],
            "Table already has an enabled stream: TableName: {}",
            self.name
        );
        let Some(view) = wanted.stream_view_type else {
            refuse!(
                code::VALIDATION_EXCEPTION,
                [StreamViewType],
                "One or more parameter values were invalid: If stream is being enabled, then UpdateViewType is required."
            );
        };
        self.start_stream(tx, view)
    }

    pub fn set_encryption(&mut self, cx: &Snapshot, wanted: Option<api::SSESpecification>) -> Result<()> {
        let Some(wanted) = wanted else { return Ok(()) };
        let is_enabled = wanted.enabled == Some(true);
        admit!(
            cx,
            rules::TABLE,
            is_enabled || wanted.sse_type.is_none(),
            code::VALIDATION_EXCEPTION,
            [SSEType, Enabled],
            "One or more parameter values were invalid: SSEType can not be specified if Enabled is false"
        );
        self.key = is_enabled.then(|| key_arn(cx, wanted.kms_master_key_id)).transpose()?;
        Ok(())
    }

    fn global_index(&self, cx: &Snapshot, index: &api::GlobalSecondaryIndex) -> api::GlobalSecondaryIndexDescription {
        let warm = warm(&index.warm_throughput, &index.provisioned_throughput);
        api::GlobalSecondaryIndexDescription {
            index_name: index.index_name.clone(),
            index_arn: index.index_name.as_ref().and_then(|name| self.part_arn(cx, "index", name)),
            index_status: Some(IndexStatus::Active),
            index_size_bytes: Some(0),
            item_count: Some(0),
            key_schema: index.key_schema.clone(),
            projection: index.projection.clone(),
            provisioned_throughput: Some(shown_capacity(&index.provisioned_throughput)),
            on_demand_throughput: index.on_demand_throughput.clone(),
            warm_throughput: Some(api::GlobalSecondaryIndexWarmThroughputDescription {
                read_units_per_second: warm.read_units_per_second,
                write_units_per_second: warm.write_units_per_second,
                status: Some(IndexStatus::Active),
            }),
            backfilling: None,
        }
    }

    fn local_index(&self, cx: &Snapshot, index: &api::LocalSecondaryIndex) -> api::LocalSecondaryIndexDescription {
        api::LocalSecondaryIndexDescription {
            index_name: Some(index.index_name.clone()),
            index_arn: self.part_arn(cx, "index", &index.index_name),
            index_size_bytes: Some(0),
            item_count: Some(0),
            key_schema: index.key_schema.clone(),
            projection: Some(index.projection.clone()),
        }
    }
}

pub fn view(cx: &Snapshot, name: &str) -> Option<views::Table> {
    let table = cx.find::<Table>(name)?;
    Some(views::Table {
        is_on_demand: table.definition.is_on_demand(),
        indexes: table.definition.global_indexes.iter().filter_map(|index| index.index_name.clone()).collect(),
        stream: table.stream_view().and(table.stream_arn(cx)),
    })
}

pub fn admit_definition(cx: &Snapshot, definition: &Definition) -> Result<()> {
    cx.admit(rules::TABLE, definition.check())?;
    let too_many = "One or more parameter values were invalid: GlobalSecondaryIndex count exceeds the per-table limit";
    cx.admit_quota(quota::INDEXES, definition.global_indexes.len(), code::VALIDATION_EXCEPTION, too_many)
}

/// That of the key which is named, or else of the one that AWS manages.
pub fn key_arn(cx: &Snapshot, reference: Option<String>) -> Result<String> {
    let Some(reference) = given(reference) else { return Ok(views::KmsKey::managed_arn(cx, "dynamodb")) };
    let key = cx.view::<views::KmsKey>(&reference).filter(|key| key.is_enabled);
    admit!(
        cx,
        KMS_REFERENCE,
        key.is_some(),
        code::VALIDATION_EXCEPTION,
        [KMSMasterKeyId, known::KEY.missing(&reference)],
        "KMS validation error: Key '{reference}' does not exist in {}, or is not enabled",
        cx.region()
    );
    Ok(key.map_or_else(|| views::KmsKey::placeholder_arn(cx, &reference), |key| key.arn))
}

pub fn create_table(tx: &mut Tx, input: api::CreateTableInput) -> Result<api::CreateTableOutput> {
    let definition = Definition {
        attributes: input.attribute_definitions,
        key: input.key_schema,
        global_indexes: input.global_secondary_indexes,
        local_indexes: input.local_secondary_indexes,
        billing: input.billing_mode.unwrap_or(BillingMode::Provisioned),
        provisioned: input.provisioned_throughput,
        on_demand: input.on_demand_throughput,
        warm: input.warm_throughput,
    };
    let name = tx.id_or_arn(Table::KIND, &input.table_name);
    let mut table = Table::new(tx, name, definition, code::RESOURCE_IN_USE_EXCEPTION)?;
    table.class = input.table_class;
    table.is_protected = input.deletion_protection_enabled == Some(true);
    table.set_stream(tx, input.stream_specification)?;
    table.set_encryption(tx, input.sse_specification)?;
    if let Some((arn, text)) = tx.arn(&table.name).zip(input.resource_policy) {
        table.policies.insert(arn, ResourcePolicy::new(tx, text)?);
    }
    let tags = TAGS.requested(tx, &input.tags)?;
    let table = tx.create(table, tags);
    Ok(api::CreateTableOutput { table_description: Some(tx.shown_as(&*table, TableStatus::Creating)) })
}

pub fn describe_table(cx: &Snapshot, input: api::DescribeTableInput) -> Result<api::DescribeTableOutput> {
    Ok(api::DescribeTableOutput { table: Some(Table::named(cx, &input.table_name)?.describe(cx)) })
}

pub fn list_tables(cx: &Snapshot, input: api::ListTablesInput) -> Result<api::ListTablesOutput> {
    let size = input.limit.unwrap_or(100).unsigned_abs() as usize;
    let mut names = cx.all_after::<Table>(input.exclusive_start_table_name.as_deref()).map(|it| it.name.to_string());
    let table_names: Vec<String> = names.by_ref().take(size).collect();
    let last_evaluated_table_name = names.next().and(table_names.last().cloned());
    Ok(api::ListTablesOutput { table_names, last_evaluated_table_name })
}

/// Deletes the table in this region alone.
pub fn delete(tx: &mut Tx, reference: &str) -> Result<api::TableDescription> {
    let table = Table::named(tx, reference)?;
    admit!(
        tx,
        rules::TABLE_STATE,
        !table.is_protected,
        code::VALIDATION_EXCEPTION,
        [TableName, DeletionProtectionEnabled, table.name.conflict()],
        "Resource cannot be deleted as it is currently protected against deletion. Disable deletion protection first."
    );
    tx.admit_settled(&table.name, code::RESOURCE_IN_USE_EXCEPTION)?;
    replica::leave(tx, &table)?;
    tx.delete::<Table>(&table.name)?;
    Ok(tx.shown_as(&*table, TableStatus::Deleting))
}

pub fn delete_table(tx: &mut Tx, input: api::DeleteTableInput) -> Result<api::DeleteTableOutput> {
    Ok(api::DeleteTableOutput { table_description: Some(delete(tx, &input.table_name)?) })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_table_has_one_name_and_may_be_protected() {
        let (aws, arn) = with_orders();
        aws.refused("CreateTable", table("orders"), "ResourceInUseException");
        aws.refused("CreateTable", table("no"), "ValidationException");
        let encrypted =
            json!({"SSESpecification": {"Enabled": true, "SSEType": "KMS", "KMSMasterKeyId": "alias/none"}});
        aws.refused("CreateTable", with(table("users"), encrypted), "ValidationException");
        aws.ok("CreateTable", with(table("users"), json!({"DeletionProtectionEnabled": true})));
        let first = aws.ok("ListTables", json!({"Limit": 1}));
        assert_eq!(first, json!({"TableNames": ["orders"], "LastEvaluatedTableName": "orders"}));
        aws.refused("DeleteTable", json!({"TableName": "users"}), "ValidationException");
        assert_eq!(aws.ok("DeleteTable", json!({"TableName": arn}))["TableDescription"]["TableStatus"], "DELETING");
        aws.refused("DescribeTable", json!({"TableName": "orders"}), "ResourceNotFoundException");
    }
}
