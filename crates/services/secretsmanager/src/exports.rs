//! The secrets in which RDS keeps the master passwords that it manages.

use mocklord_core::ids::Entropy;
use mocklord_core::prelude::*;
use mocklord_core::text::ALPHANUMERIC;
use serde_json::json;

use super::api;
use super::secret::Secret;
use super::version::Content;

pub type SecretId = Id<Secret>;

/// A secret that a service wants for one user's password.
#[derive(Debug)]
pub struct ManagedSecret<'a> {
    pub service: &'static str,
    pub name: String,
    pub description: String,
    pub user: &'a str,
    pub key: &'a str,
    /// The tag that names the resource whose secret it is.
    pub owner_tag: (&'static str, &'a str),
}

/// Creates a secret that users can read and schedule, but neither change nor delete. Gives its ID and ARN.
pub fn create_managed_secret(tx: &mut Tx, wanted: ManagedSecret) -> Result<(SecretId, String)> {
    let mut secret = Secret::new(tx, &wanted.name)?;
    secret.description = Some(wanted.description);
    secret.key = Some(wanted.key.into());
    secret.owner = Some(wanted.service);
    secret.is_rotating = Some(true);
    secret.rotation = Some(api::RotationRulesType { automatically_after_days: Some(7), ..Default::default() });
    secret.user = Some(wanted.user.into());
    secret.renew_password(tx)?;
    let mut tags = Tags::default();
    tags.insert("aws:secretsmanager:owningService", wanted.service);
    tags.insert(wanted.owner_tag.0, wanted.owner_tag.1);
    let secret = tx.create(secret, tags);
    Ok((secret.name.clone(), secret.arn.clone()))
}

pub fn rotate_managed_secret(tx: &mut Tx, id: &SecretId) -> Result<()> {
    let mut secret = tx.edit::<Secret>(id)?;
    secret.renew_password(tx)?;
    tx.put(secret);
    Ok(())
}

pub fn delete_managed_secret(tx: &mut Tx, id: &SecretId) -> Result<()> {
    tx.delete::<Secret>(id)?;
    Ok(())
}

impl Secret {
    /// The password opens nothing. It follows from the version's ID, so that a replay gives the same one although no
    /// recording holds it.
    pub(super) fn renew_password(&mut self, tx: &mut Tx) -> Result<String> {
        let id = tx.generate("secret-version", Entropy::uuid)?.to_string();
        let password = Entropy::keyed(&[id.as_bytes()]).text(ALPHANUMERIC, 28);
        let content = Content::Text(json!({"username": self.user, "password": password}).to_string());
        self.rotated = Some(tx.now());
        self.add_version(tx, Some(id), content, &[])
    }
}
