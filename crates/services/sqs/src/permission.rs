//! Statements that are added to a queue's policy by their label.

use mocklord_core::policy::Statements;
use mocklord_core::prelude::*;
use serde_json::{Value as Json, json};

use super::attributes::POLICY;
use super::queue::Queue;
use super::{api, code};

fn edit(tx: &mut Tx, url: &str, change: impl FnOnce(&mut Statements, &str) -> Result<()>) -> Result<()> {
    let mut queue = Queue::at(tx, url)?;
    let arn = queue.arn(tx);
    let mut statements = Statements::of(queue.attributes.get(POLICY).unwrap_or_default());
    change(&mut statements, &arn)?;
    match statements.document(Some(&format!("{arn}/SQSDefaultPolicy"))) {
        Some(policy) => queue.attributes.0.insert(POLICY.into(), policy),
        None => queue.attributes.0.remove(POLICY),
    };
    tx.put(queue);
    Ok(())
}

fn one_or_many(texts: impl Iterator<Item = String>) -> Json {
    match &Vec::from_iter(texts)[..] {
        [one] => json!(one),
        many => json!(many),
    }
}

pub fn add_permission(tx: &mut Tx, input: api::AddPermissionInput) -> Result<()> {
    let (label, partition) = (&input.label, tx.scope().partition());
    let accounts = one_or_many(input.aws_account_ids.iter().map(|id| format!("arn:{partition}:iam::{id}:root")));
    let actions = one_or_many(input.actions.iter().map(|action| format!("SQS:{action}")));
    edit(tx, &input.queue_url, |statements, arn| {
        ensure!(
            !statements.has(label),
            code::INVALID_PARAMETER_VALUE,
            [Label],
            "Value {label} for parameter Label is invalid. Reason: Already exists."
        );
        statements.push(
            json!({"Sid": label, "Effect": "Allow", "Principal": {"AWS": accounts}, "Action": actions, "Resource": arn}),
        );
        Ok(())
    })
}

pub fn remove_permission(tx: &mut Tx, input: api::RemovePermissionInput) -> Result<()> {
    let label = &input.label;
    edit(tx, &input.queue_url, |statements, _| {
        ensure!(
            statements.remove(label),
            code::INVALID_PARAMETER_VALUE,
            [Label],
            "Value {label} for parameter Label is invalid. Reason: can't find label."
        );
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_label_is_added_once_and_removed_once() {
        let aws = Aws::start();
        let queue = aws.ok("CreateQueue", json!({"QueueName": "jobs"}));
        let label = with(queue.clone(), json!({"Label": "peer"}));
        let grant = with(label.clone(), json!({"AWSAccountIds": ["111122223333"], "Actions": ["SendMessage"]}));
        aws.ok("AddPermission", grant.clone());
        aws.refused("AddPermission", grant, "InvalidParameterValue");
        let shown = aws.ok("GetQueueAttributes", with(queue, json!({"AttributeNames": ["Policy"]})));
        assert!(shown["Attributes"]["Policy"].as_str().unwrap().contains("SQS:SendMessage"));
        aws.ok("RemovePermission", label.clone());
        aws.refused("RemovePermission", label, "InvalidParameterValue");
    }
}
