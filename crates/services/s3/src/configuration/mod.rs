//! The configurations of a bucket.

pub mod lifecycle;
pub mod notification;
pub mod replication;
pub mod reports;
pub mod settings;
pub mod web;

use crate::prelude::*;

/// A configuration that the bucket may lack, with S3's answer if it does.
fn stored<T: Clone>(configuration: &Option<T>, code: Code, what: &str) -> Result<T> {
    configuration.clone().ok_or_else(|| error!(code, [Bucket], "The {what} configuration does not exist"))
}

/// Gives a rule an ID, as S3 does, unless it has one.
fn identify(tx: &mut Tx, id: &mut Option<String>) -> Result<()> {
    if id.as_ref().is_none_or(String::is_empty) {
        *id = Some(tx.generate("rule-id", |entropy| entropy.text(mocklord_core::text::ALPHANUMERIC, 48))?);
    }
    Ok(())
}

fn ensure_unique<'a>(ids: impl Iterator<Item = &'a Option<String>>) -> Result<()> {
    let mut seen = std::collections::BTreeSet::new();
    for id in ids.flatten() {
        ensure!(
            seen.insert(id),
            code::INVALID_ARGUMENT,
            [ID],
            "Rule ID must be unique. Found same ID for more than one rule: {id}"
        );
        ensure!(id.len() <= 255, code::INVALID_ARGUMENT, [ID], "ID length should not exceed allowed limit of 255");
    }
    Ok(())
}
