//! Grants on keys.

use mocklord_core::policy::{Policy, PolicyKind};
use mocklord_core::prelude::*;
use serde_json::json;

use super::key::Key;
use super::{api, code, paging};

#[derive(Debug, Clone)]
pub struct Grant {
    id: Id<Self>,
    key: Id<Key>,
    terms: api::GrantListEntry,
}

/// A token grants nothing here, so it need not be secret: it is the grant's ID behind this prefix.
const TOKEN_PREFIX: &str = "AQpA";

impl Resource for Grant {
    const KIND: &Kind = &Kind::new("kms:grant", code::NOT_FOUND_EXCEPTION, "Grant ID {} not found")
        .without_arn()
        .terraform(&["aws_kms_grant"])
        .holds_no_data();

    type Description = api::GrantListEntry;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, _: &Snapshot) -> api::GrantListEntry {
        self.terms.clone()
    }

    fn links(&self, links: &mut Links) {
        links.part_of(&self.key);
    }
}

impl Grant {
    /// What it allows, whatever its constraints.
    pub fn as_policy(&self) -> Policy {
        let api::GrantListEntry { grantee_principal, grantee_service_principal, operations, .. } = &self.terms;
        let grantee = grantee_principal.as_deref().or(grantee_service_principal.as_deref()).unwrap_or_default();
        let kind = if grantee.ends_with(".amazonaws.com") { "Service" } else { "AWS" };
        let actions = Vec::from_iter(operations.iter().map(|operation| format!("kms:{operation}")));
        let statement = json!({"Effect": "Allow", "Principal": {kind: grantee}, "Action": actions, "Resource": "*"});
        Policy::new(format!("grant {}", self.id), PolicyKind::Resource, &json!({"Statement": statement}).to_string())
    }
}

pub fn create_grant(tx: &mut Tx, input: api::CreateGrantInput) -> Result<api::CreateGrantOutput> {
    let key = Key::live(tx, &input.key_id)?;
    let id: Id<Grant> = tx.generate("grant", |entropy| Id::new(entropy.hex(64)))?;
    let terms = api::GrantListEntry {
        key_id: Some(key.arn(tx)),
        grant_id: id.shown(),
        name: Some(input.name.unwrap_or_default()),
        creation_date: Some(tx.now()),
        grantee_principal: input.grantee_principal,
        retiring_principal: input.retiring_principal,
        issuing_account: Some(tx.scope().global_arn("iam", "root")),
        operations: input.operations,
        constraints: input.constraints,
        grantee_service_principal: input.grantee_service_principal,
        retiring_service_principal: input.retiring_service_principal,
    };
    let grant = tx.put(Grant { id, key: key.id, terms });
    Ok(api::CreateGrantOutput { grant_token: Some(format!("{TOKEN_PREFIX}{}", grant.id)), grant_id: grant.id.shown() })
}

pub fn list_grants(cx: &Snapshot, input: api::ListGrantsInput) -> Result<api::ListGrantsOutput> {
    let paging = paging(input.limit, input.marker);
    let grants = paging
        .linked::<Grant, _>(cx, &Key::resolve(cx, &input.key_id)?.id)
        .map(|grant| (paging::key_of(&*grant), grant.describe(cx)))
        .filter(|(_, grant)| input.grant_id.is_none() || grant.grant_id == input.grant_id)
        .filter(|(_, grant)| input.grantee_principal.is_none() || grant.grantee_principal == input.grantee_principal);
    let (grants, next_marker) = paging.by_key(grants)?;
    Ok(api::ListGrantsOutput { grants, truncated: Some(next_marker.is_some()), next_marker })
}

pub fn revoke_grant(tx: &mut Tx, input: api::RevokeGrantInput) -> Result<()> {
    remove(tx, &input.key_id, &input.grant_id)
}

pub fn retire_grant(tx: &mut Tx, input: api::RetireGrantInput) -> Result<()> {
    match (input.grant_token, input.key_id, input.grant_id) {
        (Some(token), ..) => tx.delete::<Grant>(token.trim_start_matches(TOKEN_PREFIX)).map(drop),
        (None, Some(key), Some(grant)) => remove(tx, &key, &grant),
        _ => refuse!(
            code::VALIDATION_EXCEPTION,
            [GrantToken, KeyId, GrantId],
            "Either GrantToken, or both KeyId and GrantId, must be given"
        ),
    }
}

fn remove(tx: &mut Tx, key: &str, grant: &str) -> Result<()> {
    let key = Key::own(tx, key)?;
    if tx.delete::<Grant>(grant)?.key == key.id { Ok(()) } else { Err(Grant::KIND.not_found(grant)) }
}

#[cfg(test)]
mod tests {
    use crate::fixtures::{Aws, json};

    #[test]
    fn a_grant_is_listed_until_its_token_retires_it() {
        let aws = Aws::start();
        let key = aws.kms_key();
        let grant = aws.ok("CreateGrant", json!({"KeyId": key, "GranteePrincipal": "app", "Operations": ["Decrypt"]}));
        assert_eq!(aws.ok("ListGrants", json!({"KeyId": key}))["Grants"][0]["Operations"], json!(["Decrypt"]));
        aws.ok("RetireGrant", json!({"GrantToken": grant["GrantToken"]}));
        assert_eq!(aws.ok("ListGrants", json!({"KeyId": key}))["Grants"], json!([]));
    }
}
