//! Operations, by which a client learns how a change has ended.

use mocklord_core::prelude::*;

use super::api::{OperationStatus, OperationType};
use super::{api, code, new_id};

#[derive(Debug, Clone)]
pub struct Operation {
    id: Id<Self>,
    outcome: api::Operation,
}

impl Resource for Operation {
    const KIND: &Kind =
        &Kind::new("servicediscovery:operation", code::OPERATION_NOT_FOUND, "No operation found with ID {}")
            .without_arn()
            .terraform(&[])
            .holds_no_data();

    type Description = api::Operation;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, _: &Snapshot) -> api::Operation {
        self.outcome.clone()
    }

    fn ownership(&self) -> Ownership {
        Ownership::Provided
    }
}

/// Stores an operation on these targets that has succeeded, and gives its ID.
pub fn succeeded(tx: &mut Tx, kind: OperationType, targets: &[(&str, &str)]) -> Result<Option<String>> {
    let targets = targets.iter().map(|&(kind, id)| (kind.into(), id.into())).collect();
    store(
        tx,
        api::Operation { r#type: Some(kind), status: Some(OperationStatus::Success), targets, ..Default::default() },
    )
}

pub fn failed(tx: &mut Tx, kind: OperationType, code: &str, cause: &Error) -> Result<Option<String>> {
    let outcome = api::Operation {
        r#type: Some(kind),
        status: Some(OperationStatus::Fail),
        error_code: Some(code.into()),
        error_message: Some(format!("{} (Error Code: {})", cause.message(), cause.code().as_str())),
        ..Default::default()
    };
    store(tx, outcome)
}

fn store(tx: &mut Tx, outcome: api::Operation) -> Result<Option<String>> {
    let id = new_id(tx, "op")?;
    let now = Some(tx.now());
    let outcome =
        api::Operation { id: id.shown(), owner_account: tx.owner(), create_date: now, update_date: now, ..outcome };
    Ok(tx.put(Operation { id, outcome }).id.shown())
}

pub fn get_operation(cx: &Snapshot, input: api::GetOperationInput) -> Result<api::GetOperationOutput> {
    Ok(api::GetOperationOutput { operation: Some(cx.get::<Operation>(&input.operation_id)?.describe(cx)) })
}
