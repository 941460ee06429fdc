//! Where a public zone's queries would be logged.

use mocklord_core::arn::Arn;
use mocklord_core::prelude::*;
use mocklord_core::rules::LOGS_REFERENCE;
use mocklord_core::scope::Scope;

use super::zone::Zone;
use super::{api, bare, code, location, paging};

#[derive(Debug, Clone)]
pub struct QueryLog {
    id: Id<Self>,
    zone: Id<Zone>,
    group: String,
}

impl Resource for QueryLog {
    const KIND: &Kind = &Kind::new(
        "route53:queryloggingconfig",
        code::NO_SUCH_QUERY_LOGGING_CONFIG,
        "The query logging configuration {} does not exist",
    )
    .arn("route53:::queryloggingconfig/{id}")
    .terraform(&["aws_route53_query_log"])
    .holds_no_data()
    .global();

    type Description = api::QueryLoggingConfig;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, _: &Snapshot) -> api::QueryLoggingConfig {
        api::QueryLoggingConfig {
            id: self.id.shown(),
            hosted_zone_id: self.zone.shown(),
            cloud_watch_logs_log_group_arn: Some(self.group.clone()),
        }
    }

    fn links(&self, links: &mut Links) {
        links.part_of(&self.zone);
    }
}

pub fn create_query_logging_config(
    tx: &mut Tx,
    input: api::CreateQueryLoggingConfigInput,
) -> Result<api::CreateQueryLoggingConfigOutput> {
    let zone = Zone::requested(tx, &input.hosted_zone_id)?;
    let group = input.cloud_watch_logs_log_group_arn;
    ensure!(!zone.is_private(), code::INVALID_INPUT, [HostedZoneId], "Query logging is only for public hosted zones");
    ensure!(
        tx.count_linked::<QueryLog, _>(&zone.id) == 0,
        code::QUERY_LOGGING_CONFIG_ALREADY_EXISTS,
        [HostedZoneId],
        "A query logging configuration already exists for this hosted zone"
    );
    let is_in_virginia = Arn::parse(&group).is_some_and(|arn| arn.region == Scope::DEFAULT_REGION);
    ensure!(
        is_in_virginia,
        code::INVALID_INPUT,
        [CloudWatchLogsLogGroupArn],
        "The ARN {group} for the CloudWatch Logs log group is invalid. It must be in us-east-1."
    );
    let home = tx.at(Scope::new(tx.scope().account, Scope::DEFAULT_REGION));
    admit!(
        tx,
        LOGS_REFERENCE,
        home.view::<views::LogGroup>(&group).is_some(),
        code::NO_SUCH_CLOUD_WATCH_LOGS_LOG_GROUP,
        [CloudWatchLogsLogGroupArn, known::LOG_GROUP.missing(&group)],
        "The CloudWatch Logs log group {group} doesn't exist."
    );
    let route53 = Agent::new(tx, "route53.amazonaws.com").serving(&tx.arn(&zone.id).unwrap_or_default());
    permit!(
        tx,
        LOGS_REFERENCE,
        home.view::<views::LogGroup>(&group).map(|group| group.admits(&route53)),
        code::INSUFFICIENT_CLOUD_WATCH_LOGS_RESOURCE_POLICY,
        [CloudWatchLogsLogGroupArn, About::Account],
        "The resource policy that you're using for Route 53 query logging doesn't grant Route 53 sufficient permission to create log streams in the specified log group."
    );
    let id = Id::new(tx.generate("queryloggingconfig", |entropy| entropy.uuid())?.to_string());
    let log = tx.put(QueryLog { id, zone: zone.id, group });
    Ok(api::CreateQueryLoggingConfigOutput {
        location: location(format!("queryloggingconfig/{}", log.id)),
        query_logging_config: Some(log.describe(tx)),
    })
}

pub fn get_query_logging_config(
    cx: &Snapshot,
    input: api::GetQueryLoggingConfigInput,
) -> Result<api::GetQueryLoggingConfigOutput> {
    Ok(api::GetQueryLoggingConfigOutput { query_logging_config: Some(cx.get::<QueryLog>(&input.id)?.describe(cx)) })
}

pub fn list_query_logging_configs(
    cx: &Snapshot,
    input: api::ListQueryLoggingConfigsInput,
) -> Result<api::ListQueryLoggingConfigsOutput> {
    let paging = paging(input.max_results.as_deref(), input.next_token)?;
    let logs = paging
        .records::<QueryLog>(cx)
        .filter(|log| input.hosted_zone_id.as_ref().is_none_or(|id| bare(id) == log.zone.as_str()));
    let (query_logging_configs, next_token) = paging.described(cx, logs)?;
    Ok(api::ListQueryLoggingConfigsOutput { query_logging_configs, next_token })
}

pub fn delete_query_logging_config(
    tx: &mut Tx,
    input: api::DeleteQueryLoggingConfigInput,
) -> Result<api::DeleteQueryLoggingConfigOutput> {
    tx.delete::<QueryLog>(&input.id)?;
    Ok(api::DeleteQueryLoggingConfigOutput::default())
}
