//! What a table has beside its definition: tags, a time to live, policies, insights and Kinesis destinations.

use mocklord_core::policy::PolicyKind;
use mocklord_core::prelude::*;
use mocklord_core::tagging::{TagRules, listed};

use super::api::{self, ContributorInsightsStatus, DestinationStatus, TimeToLiveStatus};
use super::table::Table;
use super::{code, replica, rules};

pub const TAGS: TagRules =
    TagRules { invalid: code::VALIDATION_EXCEPTION, too_many: code::VALIDATION_EXCEPTION, is_restricted: true };

mocklord_core::tag_shape!(api::Tag { key, value });

tag_actions! {
    TAGS, |cx, input| cx.by_arn::<Table>(&input.resource_arn)?.name.clone();
    tag tag_resource(TagResourceInput);
    untag untag_resource(UntagResourceInput);
    list list_tags_of_resource(ListTagsOfResourceInput) => |tags| {
        api::ListTagsOfResourceOutput { tags: listed(&tags), next_token: None }
    };
}

pub fn update_time_to_live(tx: &mut Tx, input: api::UpdateTimeToLiveInput) -> Result<api::UpdateTimeToLiveOutput> {
    let mut table = Table::edited(tx, &input.table_name)?;
    let wanted = input.time_to_live_specification;
    let is_enabled = wanted.enabled == Some(true);
    admit!(
        tx,
        rules::TABLE_STATE,
        table.time_to_live.is_none() || table.time_to_live == wanted.attribute_name,
        code::VALIDATION_EXCEPTION,
        [TableName, AttributeName],
        "TimeToLive is active on a different AttributeName: current AttributeName is {}",
        table.time_to_live.as_deref().unwrap_or_default()
    );
    admit!(
        tx,
        rules::TABLE_STATE,
        is_enabled != table.time_to_live.is_some(),
        code::VALIDATION_EXCEPTION,
        [TableName, Enabled],
        "TimeToLive is already {}",
        if is_enabled { "enabled" } else { "disabled" }
    );
    table.time_to_live = wanted.attribute_name.clone().filter(|_| is_enabled);
    replica::save(tx, table)?;
    Ok(api::UpdateTimeToLiveOutput { time_to_live_specification: Some(wanted) })
}

pub fn describe_time_to_live(
    cx: &Snapshot,
    input: api::DescribeTimeToLiveInput,
) -> Result<api::DescribeTimeToLiveOutput> {
    let attribute_name = Table::named(cx, &input.table_name)?.time_to_live.clone();
    let status = if attribute_name.is_some() { TimeToLiveStatus::Enabled } else { TimeToLiveStatus::Disabled };
    let description = api::TimeToLiveDescription { attribute_name, time_to_live_status: Some(status) };
    Ok(api::DescribeTimeToLiveOutput { time_to_live_description: Some(description) })
}

#[derive(Debug, Clone)]
pub struct ResourcePolicy {
    pub text: String,
    revision: String,
}

impl ResourcePolicy {
    pub fn new(tx: &mut Tx, text: String) -> Result<Self> {
        PolicyKind::Resource.admit_with_principals(tx, &text, code::VALIDATION_EXCEPTION)?;
        Ok(Self { text, revision: tx.generate("revision-id", |entropy| entropy.text("123456789", 13))? })
    }
}

/// The table that has this ARN, or whose stream has.
fn holder(cx: &Snapshot, arn: &str) -> Result<Table> {
    let table_arn = arn.split_once("/stream/").map_or(arn, |(table, _)| table);
    let table = cx.by_arn::<Table>(table_arn)?;
    ensure!(
        table_arn == arn || table.stream_arn(cx).as_deref() == Some(arn),
        code::RESOURCE_NOT_FOUND_EXCEPTION,
        [ResourceArn],
        "Requested resource not found: Stream: {arn} not found"
    );
    Ok(Arc::unwrap_or_clone(table))
}

fn no_policy(arn: &str) -> Error {
    error!(
        code::POLICY_NOT_FOUND_EXCEPTION,
        [ResourceArn, ExpectedRevisionId],
        "Resource-based policy not found for the provided ResourceArn and revision: {arn}"
    )
}

fn expect_revision(table: &Table, arn: &str, expected: Option<String>) -> Result<()> {
    let revision = table.policies.get(arn).map_or("NO_POLICY", |policy| &policy.revision);
    if expected.is_none_or(|expected| expected == revision) { Ok(()) } else { Err(no_policy(arn)) }
}

pub fn put_resource_policy(tx: &mut Tx, input: api::PutResourcePolicyInput) -> Result<api::PutResourcePolicyOutput> {
    let mut table = holder(tx, &input.resource_arn)?;
    expect_revision(&table, &input.resource_arn, input.expected_revision_id)?;
    let policy = ResourcePolicy::new(tx, input.policy)?;
    let revision_id = Some(policy.revision.clone());
    table.policies.insert(input.resource_arn, policy);
    tx.put(table);
    Ok(api::PutResourcePolicyOutput { revision_id })
}

pub fn get_resource_policy(cx: &Snapshot, input: api::GetResourcePolicyInput) -> Result<api::GetResourcePolicyOutput> {
    let arn = &input.resource_arn;
    let policy = holder(cx, arn)?.policies.remove(arn).ok_or_else(|| no_policy(arn))?;
    Ok(api::GetResourcePolicyOutput { policy: Some(policy.text), revision_id: Some(policy.revision) })
}

pub fn delete_resource_policy(
    tx: &mut Tx,
    input: api::DeleteResourcePolicyInput,
) -> Result<api::DeleteResourcePolicyOutput> {
    let mut table = holder(tx, &input.resource_arn)?;
    expect_revision(&table, &input.resource_arn, input.expected_revision_id)?;
    let revision_id = table.policies.remove(&input.resource_arn).map(|policy| policy.revision);
    tx.put(table);
    Ok(api::DeleteResourcePolicyOutput { revision_id })
}

/// The key of the table's insights, or of an index's.
fn insights_key(table: &Table, index: &Option<String>) -> Result<String> {
    ensure!(
        index.is_none() || table.definition.global_indexes.iter().any(|it| it.index_name == *index),
        code::RESOURCE_NOT_FOUND_EXCEPTION,
        [IndexName, TableName],
        "Requested resource not found: Index: {} not found for table: {}",
        index.as_deref().unwrap_or_default(),
        table.name
    );
    Ok(index.clone().unwrap_or_default())
}

pub fn update_contributor_insights(
    tx: &mut Tx,
    input: api::UpdateContributorInsightsInput,
) -> Result<api::UpdateContributorInsightsOutput> {
    let mut table = Table::edited(tx, &input.table_name)?;
    let key = insights_key(&table, &input.index_name)?;
    let mode = input.contributor_insights_mode.unwrap_or(api::ContributorInsightsMode::AccessedAndThrottledKeys);
    let status = if input.contributor_insights_action == api::ContributorInsightsAction::Enable {
        table.insights.insert(key, mode.clone());
        ContributorInsightsStatus::Enabling
    } else {
        table.insights.remove(&key);
        ContributorInsightsStatus::Disabling
    };
    Ok(api::UpdateContributorInsightsOutput {
        table_name: tx.put(table).name.shown(),
        index_name: input.index_name,
        contributor_insights_mode: Some(mode),
        contributor_insights_status: Some(status),
    })
}

pub fn describe_contributor_insights(
    cx: &Snapshot,
    input: api::DescribeContributorInsightsInput,
) -> Result<api::DescribeContributorInsightsOutput> {
    let table = Table::named(cx, &input.table_name)?;
    let mode = table.insights.get(&insights_key(&table, &input.index_name)?).cloned();
    let status = if mode.is_some() { ContributorInsightsStatus::Enabled } else { ContributorInsightsStatus::Disabled };
    Ok(api::DescribeContributorInsightsOutput {
        table_name: table.name.shown(),
        index_name: input.index_name,
        contributor_insights_mode: mode,
        contributor_insights_status: Some(status),
        ..Default::default()
    })
}

pub fn enable_kinesis_streaming_destination(
    tx: &mut Tx,
    input: api::EnableKinesisStreamingDestinationInput,
) -> Result<api::EnableKinesisStreamingDestinationOutput> {
    let mut table = Table::edited(tx, &input.table_name)?;
    admit!(
        tx,
        rules::TABLE_STATE,
        table.destinations.iter().all(|it| it.destination_status != Some(DestinationStatus::Active)),
        code::VALIDATION_EXCEPTION,
        [TableName],
        "Table is not in a valid state to enable Kinesis Streaming Destination: it streams to one already."
    );
    let configuration = input.enable_kinesis_streaming_configuration;
    table.destinations = vec![api::KinesisDataStreamDestination {
        stream_arn: Some(input.stream_arn.clone()),
        destination_status: Some(DestinationStatus::Active),
        approximate_creation_date_time_precision: configuration
            .clone()
            .and_then(|it| it.approximate_creation_date_time_precision),
        destination_status_description: None,
    }];
    Ok(api::EnableKinesisStreamingDestinationOutput {
        table_name: tx.put(table).name.shown(),
        stream_arn: Some(input.stream_arn),
        destination_status: Some(DestinationStatus::Enabling),
        enable_kinesis_streaming_configuration: configuration,
    })
}

pub fn disable_kinesis_streaming_destination(
    tx: &mut Tx,
    input: api::DisableKinesisStreamingDestinationInput,
) -> Result<api::DisableKinesisStreamingDestinationOutput> {
    let mut table = Table::edited(tx, &input.table_name)?;
    let Some(destination) = table.destinations.iter_mut().find(|it| it.stream_arn.as_ref() == Some(&input.stream_arn))
    else {
        refuse!(
            code::VALIDATION_EXCEPTION,
            [TableName, StreamArn],
            "The table does not stream to {}.",
            input.stream_arn
        );
    };
    destination.destination_status = Some(DestinationStatus::Disabled);
    Ok(api::DisableKinesisStreamingDestinationOutput {
        table_name: tx.put(table).name.shown(),
        stream_arn: Some(input.stream_arn),
        destination_status: Some(DestinationStatus::Disabling),
        enable_kinesis_streaming_configuration: input.enable_kinesis_streaming_configuration,
    })
}

pub fn describe_kinesis_streaming_destination(
    cx: &Snapshot,
    input: api::DescribeKinesisStreamingDestinationInput,
) -> Result<api::DescribeKinesisStreamingDestinationOutput> {
    let table = Table::named(cx, &input.table_name)?;
    Ok(api::DescribeKinesisStreamingDestinationOutput {
        table_name: table.name.shown(),
        kinesis_data_stream_destinations: table.destinations.clone(),
    })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_time_to_live_is_turned_off_before_it_moves() {
        let (aws, _) = with_orders();
        let set = |name: &str, is_on: bool| json!({"TableName": "orders", "TimeToLiveSpecification": {"AttributeName": name, "Enabled": is_on}});
        aws.refused("UpdateTimeToLive", set("expires", false), "ValidationException");
        aws.ok("UpdateTimeToLive", set("expires", true));
        aws.refused("UpdateTimeToLive", set("ends", true), "ValidationException");
        let shown = aws.ok("DescribeTimeToLive", json!({"TableName": "orders"}));
        assert_eq!(shown["TimeToLiveDescription"]["AttributeName"], "expires");
    }

    #[test]
    fn a_policy_changes_only_from_the_expected_revision() {
        let (aws, arn) = with_orders();
        let policy = json!({"Statement": [{"Effect": "Allow", "Principal": "*", "Action": "dynamodb:GetItem", "Resource": arn}]});
        let table = json!({"ResourceArn": arn});
        let put = with(table.clone(), json!({"Policy": policy.to_string(), "ExpectedRevisionId": "NO_POLICY"}));
        let revision = aws.ok("dynamodb:PutResourcePolicy", put.clone())["RevisionId"].clone();
        aws.refused("dynamodb:PutResourcePolicy", put, "PolicyNotFoundException");
        assert_eq!(aws.ok("dynamodb:GetResourcePolicy", table.clone())["RevisionId"], revision);
        aws.ok("dynamodb:DeleteResourcePolicy", table.clone());
        aws.refused("dynamodb:GetResourcePolicy", table, "PolicyNotFoundException");
    }

    #[test]
    fn tags_insights_and_destinations_read_back() {
        let (aws, arn) = with_orders();
        let orders = json!({"TableName": "orders"});
        aws.ok(
            "dynamodb:TagResource",
            json!({"ResourceArn": arn, "Tags": [{"Key": "a", "Value": "1"}, {"Key": "b", "Value": "2"}]}),
        );
        aws.ok("dynamodb:UntagResource", json!({"ResourceArn": arn, "TagKeys": ["a"]}));
        assert_eq!(each(&aws.ok("ListTagsOfResource", json!({"ResourceArn": arn}))["Tags"], "Key"), ["b"]);

        aws.ok("UpdateContributorInsights", with(orders.clone(), json!({"ContributorInsightsAction": "ENABLE"})));
        assert_eq!(aws.ok("DescribeContributorInsights", orders.clone())["ContributorInsightsStatus"], "ENABLED");

        let stream =
            with(orders.clone(), json!({"StreamArn": "arn:aws:kinesis:us-east-1:123456789012:stream/changes"}));
        aws.ok("EnableKinesisStreamingDestination", stream.clone());
        aws.refused("EnableKinesisStreamingDestination", stream.clone(), "ValidationException");
        aws.ok("DisableKinesisStreamingDestination", stream);
        let shown = aws.ok("DescribeKinesisStreamingDestination", orders);
        assert_eq!(each(&shown["KinesisDataStreamDestinations"], "DestinationStatus"), ["DISABLED"]);
    }
}
