//! Dead-letter queues, and the sources that they allow.

use mocklord_core::arn::Arn;
use mocklord_core::prelude::*;
use mocklord_core::rules::SQS_REFERENCE;
use serde_json::Value as Json;

use super::attributes::Attributes;
use super::queue::Queue;
use super::rules::{DEAD_LETTER_QUEUE, QUEUE_ATTRIBUTE};
use super::{api, code, paging};

const REDRIVE: &str = "RedrivePolicy";
const ALLOWANCE: &str = "RedriveAllowPolicy";
const MOST_SOURCES: usize = 10;

impl Queue {
    pub fn dead_letter_queue(&self) -> Option<String> {
        self.json(REDRIVE)["deadLetterTargetArn"].as_str().map(str::to_owned)
    }

    fn json(&self, attribute: &str) -> Json {
        serde_json::from_str(self.attributes.get(attribute).unwrap_or_default()).unwrap_or_default()
    }

    fn allows_source(&self, arn: &str) -> bool {
        let policy = self.json(ALLOWANCE);
        match policy["redrivePermission"].as_str() {
            Some("denyAll") => false,
            Some("byQueue") => policy["sourceQueueArns"].as_array().into_iter().flatten().any(|source| source == arn),
            _ => true,
        }
    }

    fn invalid(&self, attribute: &str, reason: &str) -> Error {
        let value = self.attributes.get(attribute).unwrap_or_default();
        error!(
            code::INVALID_PARAMETER_VALUE,
            [About::parameter(attribute)],
            "Value {value} for parameter {attribute} is invalid. Reason: {reason}."
        )
    }
}

/// Judges the two policies of a queue, if they are among its changes.
pub fn admit(cx: &Snapshot, queue: &Queue, changes: &Attributes) -> Result<()> {
    let is_new = |attribute| changes.get(attribute).is_some_and(|value| !value.is_empty());
    if is_new(ALLOWANCE) {
        cx.admit(QUEUE_ATTRIBUTE, check_allowance(queue))?;
    }
    if is_new(REDRIVE) {
        cx.admit(QUEUE_ATTRIBUTE, check_redrive(queue))?;
        queue.dead_letter_queue().map_or(Ok(()), |arn| admit_target(cx, queue, &arn))?;
    }
    Ok(())
}

fn check_allowance(queue: &Queue) -> Result<()> {
    let policy = queue.json(ALLOWANCE);
    let sources = policy["sourceQueueArns"].as_array().map_or(0, Vec::len);
    let reason = match (policy["redrivePermission"].as_str(), sources) {
        (Some("allowAll" | "denyAll"), 0) | (Some("byQueue"), 1..=MOST_SOURCES) => return Ok(()),
        (Some("allowAll" | "denyAll"), _) => "sourceQueueArns can be given only when redrivePermission is byQueue",
        (Some("byQueue"), _) => "byQueue takes 1 to 10 sourceQueueArns",
        _ => "redrivePermission is one of allowAll, denyAll and byQueue",
    };
    Err(queue.invalid(ALLOWANCE, reason))
}

fn check_redrive(queue: &Queue) -> Result<()> {
    let policy = queue.json(REDRIVE);
    let count = &policy["maxReceiveCount"];
    let count = count.as_i64().or_else(|| count.as_str()?.parse().ok());
    let reason = match (queue.dead_letter_queue(), count) {
        (Some(_), Some(1..=1000)) => return Ok(()),
        (Some(_), _) => "Invalid value for maxReceiveCount, valid values are from 1 to 1000 both inclusive",
        (None, _) => "Redrive policy does not contain mandatory attribute: deadLetterTargetArn",
    };
    Err(queue.invalid(REDRIVE, reason))
}

fn admit_target(cx: &Snapshot, queue: &Queue, arn: &str) -> Result<()> {
    let require = |rule, holds: bool, reason: &str, fact: About| {
        cx.admit(rule, if holds { Ok(()) } else { Err(queue.invalid(REDRIVE, reason).also_about(fact)) })
    };
    let is_near = Arn::parse(arn).is_some_and(|arn| arn.service == "sqs" && arn.region == cx.region());
    require(DEAD_LETTER_QUEUE, is_near, "Dead-letter target must be a queue in the same region", About::value(arn))?;
    let is_alike = arn.ends_with(".fifo") == queue.is_fifo();
    let reason = "Dead-letter queue must be same type of queue as the source";
    require(DEAD_LETTER_QUEUE, is_alike, reason, About::parameter("FifoQueue"))?;
    let target = cx.by_arn::<Queue>(arn).ok();
    require(SQS_REFERENCE, target.is_some(), "Dead letter target does not exist", known::QUEUE.missing(arn))?;
    if let Some(target) = target {
        let reason = "The RedriveAllowPolicy of the dead-letter queue does not allow this queue as a source";
        require(DEAD_LETTER_QUEUE, target.allows_source(&queue.arn(cx)), reason, target.name.conflict())?;
    }
    Ok(())
}

pub fn list_dead_letter_source_queues(
    cx: &Snapshot,
    input: api::ListDeadLetterSourceQueuesInput,
) -> Result<api::ListDeadLetterSourceQueuesOutput> {
    let target = Queue::at(cx, &input.queue_url)?;
    let paging = paging(input.max_results, input.next_token);
    let (sources, next_token) = paging.by_id(paging.linked::<Queue, _>(cx, &target.name))?;
    let queue_urls = sources.iter().map(|queue| queue.url(cx)).collect();
    Ok(api::ListDeadLetterSourceQueuesOutput { queue_urls, next_token })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_dead_letter_queue_exists_is_of_the_same_type_and_allows_its_source() {
        let aws = Aws::start();
        let arn = |name: &str| format!("arn:aws:sqs:us-east-1:123456789012:{name}");
        let source = |name: &str, target: &str, count: u32| {
            let policy = json!({"deadLetterTargetArn": arn(target), "maxReceiveCount": count}).to_string();
            let is_fifo = name.ends_with(".fifo").to_string();
            json!({"QueueName": name, "Attributes": {"RedrivePolicy": policy, "FifoQueue": is_fifo}})
        };
        let allowance = json!({"redrivePermission": "byQueue", "sourceQueueArns": [arn("jobs")]}).to_string();
        let dead = aws.ok("CreateQueue", json!({"QueueName": "dead", "Attributes": {"RedriveAllowPolicy": allowance}}));
        for (request, reason) in [
            (source("jobs.fifo", "dead", 3), "same type"),
            (source("jobs", "absent", 3), "does not exist"),
            (source("jobs", "dead", 0), "maxReceiveCount"),
            (source("other", "dead", 3), "does not allow"),
        ] {
            assert!(aws.refused("CreateQueue", request, "InvalidParameterValue").contains(reason), "{reason}");
        }
        let jobs = aws.ok("CreateQueue", source("jobs", "dead", 3));
        assert_eq!(aws.ok("ListDeadLetterSourceQueues", dead)["queueUrls"], json!([jobs["QueueUrl"]]));
    }
}
