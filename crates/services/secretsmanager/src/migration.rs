//! What calls did in the first release, for its recordings.

use std::sync::LazyLock;

use mocklord_core::migration::{Migration, Migrations, lacks_mark};
use mocklord_core::prelude::*;
use mocklord_core::store::Values;

use super::api;
use super::secret::{self, Secret};
use super::version::{self, PENDING};

pub static MIGRATIONS: Migrations = LazyLock::new(|| {
    let kept_label = |values: &mut Values| lacks_mark(values, "ends-pending", true);
    vec![Migration::new(put_secret_value, kept_label), Migration::new(update_secret, kept_label)]
});

/// A new version did not take the label from a finished rotation.
fn keeping_label<R>(tx: &mut Tx, secret: &str, change: impl FnOnce(&mut Tx) -> Result<R>) -> Result<R> {
    let before = Secret::live(tx, secret)?;
    let output = change(tx)?;
    if let Some(version) = before.finished_rotation() {
        tx.update::<Secret>(&before.name, |secret| {
            secret.stages.entry(PENDING.into()).or_insert_with(|| version.clone());
        })?;
    }
    Ok(output)
}

fn put_secret_value(tx: &mut Tx, input: api::PutSecretValueInput) -> Result<api::PutSecretValueOutput> {
    keeping_label(tx, &input.secret_id.clone(), |tx| version::put_secret_value(tx, input))
}

fn update_secret(tx: &mut Tx, input: api::UpdateSecretInput) -> Result<api::UpdateSecretOutput> {
    keeping_label(tx, &input.secret_id.clone(), |tx| secret::update_secret(tx, input))
}
