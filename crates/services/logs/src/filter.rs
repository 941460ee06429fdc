//! Metric and subscription filters. No event ever passes through one.

use mocklord_core::access::{Job, Need};
use mocklord_core::arn::Arn;
use mocklord_core::policy::Decision;
use mocklord_core::prelude::*;
use mocklord_core::rules::{IAM_REFERENCE, LAMBDA_REFERENCE, PARAMETER_VALUE};
use mocklord_core::text::given;

use super::group::{LogGroup, identified};
use super::{PRINCIPAL, api, code, paging, part_id, pattern, quota};

#[derive(Debug, Clone)]
pub struct MetricFilter {
    id: Id<Self>,
    group: Id<LogGroup>,
    settings: api::MetricFilter,
}

impl Resource for MetricFilter {
    const KIND: &Kind = &Kind::new(
        "logs:metric-filter",
        code::RESOURCE_NOT_FOUND_EXCEPTION,
        "The specified metric filter does not exist.",
    )
    .without_arn()
    .terraform(&["aws_cloudwatch_log_metric_filter"])
    .holds_no_data();

    type Description = api::MetricFilter;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, _: &Snapshot) -> api::MetricFilter {
        self.settings.clone()
    }

    fn links(&self, links: &mut Links) {
        links.part_of(&self.group);
    }
}

#[derive(Debug, Clone)]
pub struct SubscriptionFilter {
    id: Id<Self>,
    group: Id<LogGroup>,
    settings: api::SubscriptionFilter,
}

impl Resource for SubscriptionFilter {
    const KIND: &Kind = &Kind::new(
        "logs:subscription-filter",
        code::RESOURCE_NOT_FOUND_EXCEPTION,
        "The specified subscription filter does not exist.",
    )
    .without_arn()
    .terraform(&["aws_cloudwatch_log_subscription_filter"])
    .holds_no_data();

    type Description = api::SubscriptionFilter;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, _: &Snapshot) -> api::SubscriptionFilter {
        self.settings.clone()
    }

    fn links(&self, links: &mut Links) {
        links.part_of(&self.group);
    }

    fn jobs(&self, _: &Snapshot) -> Vec<Job> {
        let api::SubscriptionFilter { role_arn: Some(role), destination_arn: Some(destination), .. } = &self.settings
        else {
            return Vec::new();
        };
        let need = match Arn::parse(destination).map(|arn| arn.service) {
            Some("kinesis") => Need::new("kinesis:PutRecord").or("kinesis:PutRecords"),
            Some("firehose") => Need::new("firehose:PutRecord").or("firehose:PutRecordBatch"),
            _ => return Vec::new(),
        };
        vec![Job::new(role, PRINCIPAL, "forward log events", vec![need.on(destination)])]
    }
}

fn starts_with(name: Option<&String>, prefix: Option<&String>) -> bool {
    name.zip(prefix).is_none_or(|(name, prefix)| name.starts_with(prefix))
}

pub fn put_metric_filter(tx: &mut Tx, input: api::PutMetricFilterInput) -> Result<()> {
    let group = identified(tx, &input.log_group_name)?;
    pattern::admit(tx, &input.filter_pattern)?;
    for value in input.metric_transformations.iter().flat_map(|metric| &metric.metric_value) {
        admit!(
            tx,
            PARAMETER_VALUE,
            value.starts_with('$') || value.trim().parse::<f64>().is_ok(),
            code::INVALID_PARAMETER_EXCEPTION,
            [metricValue],
            "Invalid metric transformation: metric value {value} must be valid number"
        );
    }
    for metric in input.metric_transformations.iter().filter(|metric| !metric.dimensions.is_empty()) {
        let invalid = code::INVALID_PARAMETER_EXCEPTION;
        admit!(
            tx,
            PARAMETER_VALUE,
            metric.default_value.is_none(),
            invalid,
            [dimensions, defaultValue],
            "Invalid metric transformation: dimensions and default value are mutually exclusive properties"
        );
        admit!(
            tx,
            PARAMETER_VALUE,
            input.filter_pattern.trim().starts_with(['{', '[']),
            invalid,
            [filterPattern, dimensions],
            "The specified filter pattern does not support dimensions"
        );
    }
    let id = part_id(&group, &input.filter_name);
    let settings = api::MetricFilter {
        filter_name: Some(input.filter_name),
        filter_pattern: Some(input.filter_pattern),
        metric_transformations: input.metric_transformations,
        creation_time: Some(tx.now().millis()),
        log_group_name: group.shown(),
        apply_on_transformed_logs: input.apply_on_transformed_logs.or(Some(false)),
        field_selection_criteria: input.field_selection_criteria,
        emit_system_field_dimensions: input.emit_system_field_dimensions,
    };
    let filter = tx.put(MetricFilter { id, group, settings });
    tx.admit_quota(
        quota::METRIC_FILTERS,
        tx.count_linked::<MetricFilter, _>(&filter.group),
        code::LIMIT_EXCEEDED_EXCEPTION,
        "Resource limit exceeded.",
    )
}

pub fn describe_metric_filters(
    cx: &Snapshot,
    input: api::DescribeMetricFiltersInput,
) -> Result<api::DescribeMetricFiltersOutput> {
    let paging = paging(input.limit, input.next_token);
    let filters = match &input.log_group_name {
        Some(name) => paging.linked::<MetricFilter, _>(cx, &identified(cx, name)?),
        None => paging.records(cx),
    };
    let is_wanted = |metric: &api::MetricTransformation| {
        input.metric_name.is_none()
            || (metric.metric_name == input.metric_name && metric.metric_namespace == input.metric_namespace)
    };
    let filters = filters
        .filter(|filter| starts_with(filter.settings.filter_name.as_ref(), input.filter_name_prefix.as_ref()))
        .filter(|filter| filter.settings.metric_transformations.iter().all(is_wanted));
    let (metric_filters, next_token) = paging.described(cx, filters)?;
    Ok(api::DescribeMetricFiltersOutput { metric_filters, next_token })
}

pub fn delete_metric_filter(tx: &mut Tx, input: api::DeleteMetricFilterInput) -> Result<()> {
    tx.delete::<MetricFilter>(part_id(&identified(tx, &input.log_group_name)?, &input.filter_name))?;
    Ok(())
}

/// A function may name the service with its region or without.
fn admit_function(cx: &Snapshot, group: &str, arn: &str) -> Result<()> {
    let source = cx.scope().arn("logs", format_args!("log-group:{group}:*"));
    let regional = format!("logs.{}.amazonaws.com", cx.region());
    let decide = |function: views::Function| {
        let agents = [PRINCIPAL, &regional].map(|service| Agent::new(cx, service).serving(&source));
        Decision::best(agents.iter().map(|agent| agent.may("lambda:InvokeFunction", arn, &function.policies)))
    };
    permit!(
        cx,
        LAMBDA_REFERENCE,
        cx.view(arn).map(decide),
        code::INVALID_PARAMETER_EXCEPTION,
        [destinationArn, known::FUNCTION.missing(arn)],
        "Could not execute the lambda function. Make sure you have given CloudWatch Logs permission to execute your function."
    );
    Ok(())
}

pub fn put_subscription_filter(tx: &mut Tx, input: api::PutSubscriptionFilterInput) -> Result<()> {
    let group = identified(tx, &input.log_group_name)?;
    pattern::admit(tx, &input.filter_pattern)?;
    let invalid = code::INVALID_PARAMETER_EXCEPTION;
    let role = given(input.role_arn);
    let vendor = input.destination_arn.as_deref().and_then(Arn::parse).map(|arn| arn.service);
    match (vendor, &role) {
        (Some("kinesis" | "firehose"), Some(role)) => {
            permit!(
                tx,
                IAM_REFERENCE,
                views::Role::trusts(tx, role, PRINCIPAL),
                invalid,
                [roleArn, known::ROLE.missing(role)],
                "Could not deliver test message to specified destination. Check if the role {role} can be assumed."
            );
        }
        (Some(vendor @ ("kinesis" | "firehose")), None) => admit!(
            tx,
            PARAMETER_VALUE,
            false,
            invalid,
            [destinationArn, roleArn],
            "destinationArn for vendor {vendor} cannot be used without roleArn"
        ),
        (Some("lambda"), _) => {
            admit!(
                tx,
                PARAMETER_VALUE,
                role.is_none(),
                invalid,
                [destinationArn, roleArn],
                "destinationArn for vendor lambda cannot be used with roleArn"
            );
            admit_function(tx, group.as_str(), input.destination_arn.as_deref().unwrap_or_default())?;
        }
        _ => admit!(
            tx,
            PARAMETER_VALUE,
            vendor == Some("logs") || input.destination_arn.is_none(),
            invalid,
            [destinationArn],
            "PutSubscriptionFilter operation cannot work with this destinationArn"
        ),
    }
    let id = part_id(&group, &input.filter_name);
    let settings = api::SubscriptionFilter {
        filter_name: Some(input.filter_name),
        log_group_name: group.shown(),
        filter_pattern: Some(input.filter_pattern),
        destination_arn: input.destination_arn,
        role_arn: role,
        distribution: input.distribution.or(Some(api::Distribution::ByLogStream)),
        apply_on_transformed_logs: input.apply_on_transformed_logs.or(Some(false)),
        creation_time: Some(tx.now().millis()),
        field_selection_criteria: input.field_selection_criteria,
        emit_system_fields: input.emit_system_fields,
        otlp_destination: input.otlp_destination,
    };
    let filter = tx.put(SubscriptionFilter { id, group, settings });
    tx.admit_quota(
        quota::SUBSCRIPTION_FILTERS,
        tx.count_linked::<SubscriptionFilter, _>(&filter.group),
        code::LIMIT_EXCEEDED_EXCEPTION,
        "Resource limit exceeded.",
    )
}

pub fn describe_subscription_filters(
    cx: &Snapshot,
    input: api::DescribeSubscriptionFiltersInput,
) -> Result<api::DescribeSubscriptionFiltersOutput> {
    let paging = paging(input.limit, input.next_token);
    let filters = paging.linked::<SubscriptionFilter, _>(cx, &identified(cx, &input.log_group_name)?);
    let filters =
        filters.filter(|filter| starts_with(filter.settings.filter_name.as_ref(), input.filter_name_prefix.as_ref()));
    let (subscription_filters, next_token) = paging.described(cx, filters)?;
    Ok(api::DescribeSubscriptionFiltersOutput { subscription_filters, next_token })
}

pub fn delete_subscription_filter(tx: &mut Tx, input: api::DeleteSubscriptionFilterInput) -> Result<()> {
    tx.delete::<SubscriptionFilter>(part_id(&identified(tx, &input.log_group_name)?, &input.filter_name))?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::fixtures::{Aws, json};

    #[test]
    fn a_filter_needs_its_group_and_goes_with_it() {
        let aws = Aws::start();
        let metric = json!({"metricName": "errors", "metricNamespace": "app", "metricValue": "1"});
        let filter = json!({"logGroupName": "app", "filterName": "errors", "filterPattern": "ERROR", "metricTransformations": [metric]});
        aws.refused("PutMetricFilter", filter.clone(), "ResourceNotFoundException");
        aws.ok("CreateLogGroup", json!({"logGroupName": "app"}));
        aws.ok("PutMetricFilter", filter);
        assert_eq!(aws.ok("DescribeLogGroups", json!({}))["logGroups"][0]["metricFilterCount"], 1);
        aws.ok("DeleteLogGroup", json!({"logGroupName": "app"}));
        assert_eq!(aws.ok("DescribeMetricFilters", json!({}))["metricFilters"], json!([]));
    }
}
