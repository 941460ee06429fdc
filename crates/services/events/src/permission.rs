//! A bus's policy, which is put whole or one statement at a time.

use mocklord_core::policy::{PolicyKind, Statements, aws_principal};
use mocklord_core::prelude::*;
use mocklord_core::rules::POLICY_DOCUMENT;
use serde_json::json;

use super::bus::Bus;
use super::{api, code};

const LONGEST_POLICY: usize = 10_240;

pub fn put_permission(tx: &mut Tx, input: api::PutPermissionInput) -> Result<()> {
    let mut bus = Bus::at(tx, &input.event_bus_name)?;
    let statements = match (input.policy, input.statement_id, input.action, input.principal) {
        (Some(policy), None, None, None) => {
            PolicyKind::Resource.admit_with_principals(tx, &policy, code::VALIDATION_EXCEPTION)?;
            bus.policy = Some(policy);
            Statements::of(bus.policy.as_deref().unwrap_or_default())
        }
        (None, Some(id), Some(action), Some(principal)) => {
            let principal = aws_principal(tx.scope().partition(), &principal);
            let mut statement = json!({"Sid": id, "Effect": "Allow", "Principal": principal, "Action": action, "Resource": tx.arn(&bus.name)});
            if let Some(condition) = input.condition {
                statement["Condition"] = json!({condition.r#type: {condition.key: condition.value}});
            }
            let mut statements = Statements::of(bus.policy.as_deref().unwrap_or_default());
            statements.remove(&id);
            statements.push(statement);
            bus.policy = statements.document(None);
            statements
        }
        _ => refuse!(
            code::VALIDATION_EXCEPTION,
            [Policy, StatementId, Action, Principal],
            "Either Policy, or all of StatementId, Action and Principal must be specified."
        ),
    };
    admit!(
        tx,
        POLICY_DOCUMENT,
        statements.document(None).is_none_or(|compact| compact.len() <= LONGEST_POLICY),
        code::POLICY_LENGTH_EXCEEDED_EXCEPTION,
        [Policy, StatementId],
        "Policy size would be larger than the maximum allowed, which is {LONGEST_POLICY} characters."
    );
    tx.put(bus);
    Ok(())
}

pub fn remove_permission(tx: &mut Tx, input: api::RemovePermissionInput) -> Result<()> {
    let mut bus = Bus::at(tx, &input.event_bus_name)?;
    let mut statements = Statements::of(&bus.policy.take().unwrap_or_default());
    if input.remove_all_permissions != Some(true) {
        ensure!(
            input.statement_id.is_some_and(|id| statements.remove(&id)),
            code::RESOURCE_NOT_FOUND_EXCEPTION,
            [StatementId],
            "Statement with the provided id does not exist."
        );
        bus.policy = statements.document(None);
    }
    tx.put(bus);
    Ok(())
}
