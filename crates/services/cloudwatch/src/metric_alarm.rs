//! Alarms on a metric, or on an expression over several.

use std::collections::BTreeSet;

use mocklord_core::prelude::*;
use mocklord_core::text::{given, is_made_of};

use super::alarm::Alarm;
use super::rules::ALARM;
use super::{api, code, math};

const WEEK: i64 = 7 * 86_400;

pub fn put_metric_alarm(tx: &mut Tx, input: api::PutMetricAlarmInput) -> Result<()> {
    let shown = api::MetricAlarm {
        alarm_description: input.alarm_description,
        actions_enabled: input.actions_enabled,
        ok_actions: input.ok_actions,
        alarm_actions: input.alarm_actions,
        insufficient_data_actions: input.insufficient_data_actions,
        metric_name: input.metric_name,
        namespace: input.namespace,
        statistic: input.statistic,
        extended_statistic: given(input.extended_statistic),
        dimensions: input.dimensions,
        period: input.period,
        unit: input.unit,
        evaluation_periods: input.evaluation_periods,
        datapoints_to_alarm: input.datapoints_to_alarm,
        threshold: input.threshold,
        comparison_operator: input.comparison_operator,
        treat_missing_data: input.treat_missing_data,
        evaluate_low_sample_count_percentile: input.evaluate_low_sample_count_percentile,
        metrics: input
            .metrics
            .into_iter()
            .map(|query| api::MetricDataQuery { return_data: query.return_data.or(Some(true)), ..query })
            .collect(),
        threshold_metric_id: input.threshold_metric_id,
        evaluation_window: input.evaluation_window,
        warm_up_configuration: input.warm_up_configuration,
        evaluation_criteria: input.evaluation_criteria,
        evaluation_interval: input.evaluation_interval,
        action_configuration: input.action_configuration,
        ..Default::default()
    };
    if shown.evaluation_criteria.is_none() {
        tx.admit(ALARM, check(tx, &shown))?;
    }
    Alarm::put(tx, input.alarm_name, shown, None, &input.tags)
}

fn check(cx: &Snapshot, alarm: &api::MetricAlarm) -> Result<()> {
    let invalid = code::VALIDATION_ERROR;
    let Some(periods) = alarm.evaluation_periods else {
        refuse!(invalid, [EvaluationPeriods], "EvaluationPeriods must not be null")
    };
    ensure!(alarm.comparison_operator.is_some(), invalid, [ComparisonOperator], "ComparisonOperator must not be null");
    ensure!(
        alarm.threshold.is_some() || alarm.threshold_metric_id.is_some(),
        invalid,
        [Threshold, ThresholdMetricId],
        "PutMetricAlarm request should have valid Threshold parameter"
    );
    ensure!(
        alarm.datapoints_to_alarm.is_none_or(|count| count <= periods),
        invalid,
        [DatapointsToAlarm, EvaluationPeriods],
        "DatapointsToAlarm must be less than or equal to EvaluationPeriods"
    );
    if let Some(treatment) = &alarm.treat_missing_data {
        let is_known = ["breaching", "notBreaching", "ignore", "missing"]
            .iter()
            .any(|known| known.eq_ignore_ascii_case(treatment));
        ensure!(
            is_known,
            invalid,
            [TreatMissingData],
            "The value {treatment} is not supported for TreatMissingData parameter. Supported values are [breaching, notBreaching, ignore, missing]."
        );
    }
    for period in
        alarm.period.into_iter().chain(alarm.metrics.iter().filter_map(|query| query.metric_stat.as_ref()?.period))
    {
        ensure!(
            [10, 20, 30].contains(&period) || period % 60 == 0,
            invalid,
            [Period],
            "Period must be 10, 20, 30 or a multiple of 60"
        );
        let span = i64::from(period) * i64::from(periods);
        ensure!(
            span <= WEEK,
            invalid,
            [Period, EvaluationPeriods],
            "Metrics cannot be checked across more than a week (EvaluationPeriods * Period must be <= 604800)"
        );
        ensure!(
            period >= 3600 || span <= 86_400,
            invalid,
            [Period, EvaluationPeriods],
            "Metrics cannot be checked across more than a day (EvaluationPeriods * Period must be <= 86400) for alarms using period < 3600"
        );
    }
    if alarm.metrics.is_empty() {
        ensure!(
            alarm.metric_name.is_some() && alarm.namespace.is_some(),
            invalid,
            [MetricName, Namespace],
            "Exactly one element of the metrics list, or a MetricName with its Namespace, should be set"
        );
        ensure!(alarm.period.is_some(), invalid, [Period], "Period must not be null");
        ensure!(
            alarm.statistic.is_some() != alarm.extended_statistic.is_some(),
            invalid,
            [Statistic, ExtendedStatistic],
            "Exactly one of Statistic and ExtendedStatistic must be set"
        );
        return alarm.extended_statistic.as_deref().map_or(Ok(()), math::check_statistic);
    }
    check_queries(cx, alarm)
}

fn check_queries(cx: &Snapshot, alarm: &api::MetricAlarm) -> Result<()> {
    let invalid = code::VALIDATION_ERROR;
    ensure!(
        alarm.metric_name.is_none() && alarm.dimensions.is_empty(),
        invalid,
        [MetricName, Dimensions],
        "MetricName and Dimensions should not be set if list of Metrics is set"
    );
    let mut ids = BTreeSet::new();
    for query in &alarm.metrics {
        let id = query.id.as_deref().unwrap_or_default();
        ensure!(
            id.starts_with(char::is_lowercase) && is_made_of(id, "_"),
            invalid,
            [Id],
            "Invalid metrics list: the id '{id}' must match ^[a-z][a-zA-Z0-9_]*"
        );
        ensure!(ids.insert(id), invalid, [Id], "Invalid metrics list: the id '{id}' is not unique");
        ensure!(
            query.expression.is_some() != query.metric_stat.is_some(),
            invalid,
            [Expression, MetricStat],
            "The parameters Expression and MetricStat of '{id}' are mutually exclusive, and one is required"
        );
    }
    for query in &alarm.metrics {
        query.metric_stat.iter().flat_map(|it| &it.stat).try_for_each(|it| math::check_statistic(it))?;
        let id = query.id.as_deref().unwrap_or_default();
        query.expression.iter().try_for_each(|it| math::check_expression(cx, id, it, &ids))?;
    }
    let band = alarm.threshold_metric_id.as_deref().filter(|id| !id.is_empty());
    ensure!(
        band.is_none_or(|id| ids.contains(id)),
        invalid,
        [ThresholdMetricId, Id],
        "Metrics list must contain exactly one metric matching the ThresholdMetricId parameter"
    );
    let (wanted, in_words) = if band.is_some() { (2, "two elements") } else { (1, "one element") };
    ensure!(
        alarm.metrics.iter().filter(|query| query.return_data == Some(true)).count() == wanted,
        invalid,
        [ReturnData, ThresholdMetricId],
        "Exactly {in_words} of the metrics list should return data."
    );
    Ok(())
}
