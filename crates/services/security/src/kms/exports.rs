//! What other services may know of KMS. Callers word their own errors, under the rule `kms-reference`.

use mocklord_core::policy::{self, PolicyKind};
use mocklord_core::prelude::*;
use mocklord_core::scope::Arn;

use super::key::Key;
use super::managed;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct KeyFacts {
    pub arn: String,
    /// Whether a service can encrypt with it: it is enabled, and symmetric.
    pub is_enabled: bool,
}

/// The key that an ID, an alias or the ARN of either names in this region. One of another account is taken to exist.
pub fn key(cx: &Snapshot, reference: &str) -> Option<KeyFacts> {
    let scope = Arn::parse(reference).filter(|arn| arn.service == "kms").and_then(|arn| arn.scope());
    if scope.is_some_and(|scope| scope.account != cx.scope().account && scope.region == cx.region()) {
        return Some(KeyFacts { arn: placeholder_key_arn(cx, reference), is_enabled: true });
    }
    let key = Key::resolve(cx, reference).ok()?;
    Some(KeyFacts { arn: key.arn(cx), is_enabled: key.can_encrypt() })
}

/// The ARN of the key that AWS manages for a service, such as `ebs` or `rds`.
pub fn default_key_arn(cx: &Snapshot, service: &str) -> String {
    managed::key(cx, service).arn(cx)
}

/// What stands for a key that was not found, while the rule is off.
pub fn placeholder_key_arn(cx: &Snapshot, reference: &str) -> String {
    match Arn::parse(reference) {
        Some(arn) if !arn.resource.starts_with("alias/") => reference.into(),
        None if !reference.starts_with("alias/") => cx.scope().arn("kms", format!("key/{reference}")),
        _ => cx.scope().arn("kms", format!("key/{}", managed::key_id(cx, reference))),
    }
}

/// Notes that a resource uses the key with this ARN.
pub fn mention_key(links: &mut Links, arn: &str) {
    if let Some((_, id)) = arn.rsplit_once(":key/") {
        links.mentions(&Id::<Key>::new(id));
    }
}

/// Whether the key's policy might let a service such as `logs.amazonaws.com` encrypt. That of an unknown key does.
pub fn admits_service(cx: &Snapshot, reference: &str, service: &str) -> bool {
    let might_allow = |key: &Key, action| policy::admits_service(PolicyKind::Resource, &key.policy, service, action);
    let actions = ["kms:Encrypt", "kms:GenerateDataKey", "kms:Sign"];
    Key::resolve(cx, reference).ok().is_none_or(|key| actions.into_iter().any(|action| might_allow(&key, action)))
}
