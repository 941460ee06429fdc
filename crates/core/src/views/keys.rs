//! Views of keys, certificates and secrets.

use crate::arn::Arn;
use crate::ids::Entropy;
use crate::policy::{Agent, Decision, Policy};
use crate::store::Snapshot;

/// By its ID, an alias, or the ARN of either, in this region. One of another account is taken to exist.
#[derive(Debug, Clone)]
pub struct KmsKey {
    pub arn: String,
    /// Whether a service can encrypt with it: it is enabled, and symmetric.
    pub is_enabled: bool,
    /// Whether AWS manages it for one of its services.
    pub is_managed: bool,
    /// Its key policy, and its grants.
    pub policies: Vec<Policy>,
}

impl KmsKey {
    pub const MANAGED_ALIAS_PREFIX: &str = "alias/aws/";

    /// The ARN of the key that AWS manages for a service, such as `ebs` or `rds`.
    pub fn managed_arn(cx: &Snapshot, service: &str) -> String {
        Self::placeholder_arn(cx, &format!("{}{service}", Self::MANAGED_ALIAS_PREFIX))
    }

    /// What stands for a key that is not found.
    pub fn placeholder_arn(cx: &Snapshot, reference: &str) -> String {
        match Arn::parse(reference) {
            Some(arn) if !arn.resource.starts_with("alias/") => reference.into(),
            None if !reference.starts_with("alias/") => cx.scope().arn("kms", format!("key/{reference}")),
            _ => cx.scope().arn("kms", format!("key/{}", Self::id_behind(cx, reference))),
        }
    }

    /// The ID of a key that is not stored, and is known only by an alias.
    pub fn id_behind(cx: &Snapshot, alias: &str) -> String {
        Entropy::keyed(&[cx.scope().arn("kms", alias).as_bytes()]).uuid().to_string()
    }

    pub fn admits(&self, agent: &Agent, action: &str) -> Decision {
        agent.may(action, &self.arn, &self.policies)
    }
}

/// One of ACM's, by its ARN.
pub struct Certificate {
    pub is_issued: bool,
    /// Its domain, and its alternative names.
    pub names: Vec<String>,
}

impl Certificate {
    /// A wildcard stands for one label.
    pub fn covers(&self, domain: &str) -> bool {
        let wildcard = domain.split_once('.').map(|(_, parent)| format!("*.{parent}"));
        let is_for = |name: &str| self.names.iter().any(|own| own.eq_ignore_ascii_case(name));
        is_for(domain) || wildcard.as_deref().is_some_and(is_for)
    }
}

/// The value of the account's or a public SSM parameter, by its name or ARN and perhaps `:version`. That of a
/// SecureString is not given out, since callers show the value in replies and errors.
pub struct ParameterText(pub String);

/// The current value of a secret, if that is text.
pub struct SecretText(pub String);

/// The key that a secret names.
pub struct SecretKey(pub String);
