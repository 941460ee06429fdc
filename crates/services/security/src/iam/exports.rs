//! What other services may know of IAM. Callers word their own errors, under the rule `iam-reference`.

use mocklord_core::ids::Entropy;
use mocklord_core::policy::{Document, PolicyKind, Principal, admits_service};
use mocklord_core::prelude::*;
use mocklord_core::rules::IAM_REFERENCE;
use mocklord_core::scope::Scope;
use mocklord_core::text::UPPER_BASE32;

use super::entity::parse_arn;
use super::instance_profile::InstanceProfile;
use super::role::Role;
use super::server_certificate::ServerCertificate;
use super::user::{CALLER, User};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ProfileFacts {
    pub arn: String,
    pub id: String,
}

#[derive(Debug, Clone)]
pub struct RoleFacts {
    pub id: String,
    pub longest_session_seconds: i32,
    /// Absent for a role that we know nothing of.
    trust: Option<String>,
}

impl RoleFacts {
    /// Whether a service such as `monitoring.rds.amazonaws.com` may assume the role.
    pub fn trusts(&self, service: &str) -> bool {
        self.trust
            .as_ref()
            .is_none_or(|document| admits_service(PolicyKind::Trust, document, service, "sts:AssumeRole"))
    }
}

/// The instance profile with this name or ARN.
pub fn instance_profile(cx: &Snapshot, name_or_arn: &str) -> Option<ProfileFacts> {
    let profile = match parse_arn::<InstanceProfile>(name_or_arn) {
        Some((account, _)) if is_foreign(cx, account) => return Some(placeholder_profile(cx, name_or_arn)),
        Some((_, name)) => cx.find::<InstanceProfile>(name).filter(|profile| profile.entity.arn == name_or_arn)?,
        None => cx.find::<InstanceProfile>(name_or_arn)?,
    };
    Some(ProfileFacts { arn: profile.entity.arn.clone(), id: profile.entity.unique_id.clone() })
}

/// What stands for an instance profile that was not found, while the rule is off.
pub fn placeholder_profile(cx: &Snapshot, name_or_arn: &str) -> ProfileFacts {
    let own = || cx.scope().global_arn("iam", format!("instance-profile/{name_or_arn}"));
    let arn = if name_or_arn.starts_with("arn:") { name_or_arn.into() } else { own() };
    ProfileFacts { id: placeholder_id("AIPA", &arn), arn }
}

/// The role with this ARN. One of another account that is not found is taken to exist, as is a service-linked role,
/// which AWS makes when it is first needed.
pub fn role(cx: &Snapshot, arn: &str) -> Option<RoleFacts> {
    let (account, name) = parse_arn::<Role>(arn)?;
    match cx.at(Scope::new(account.parse().ok()?, cx.region())).find::<Role>(name) {
        Some(role) if role.entity.arn != arn => None,
        Some(role) => Some(RoleFacts {
            id: role.entity.unique_id.clone(),
            longest_session_seconds: role.longest_session_seconds,
            trust: Some(role.trust.clone()),
        }),
        None => (is_foreign(cx, account) || arn.contains(":role/aws-service-role/")).then(|| placeholder_role(arn)),
    }
}

/// What stands for a role that was not found, while the rule is off.
pub fn placeholder_role(arn: &str) -> RoleFacts {
    RoleFacts { id: placeholder_id("AROA", arn), longest_session_seconds: 43_200, trust: None }
}

/// Notes that a resource uses the role with this ARN.
pub fn mention_role(links: &mut Links, arn: &str) {
    if let Some((_, name)) = parse_arn::<Role>(arn) {
        links.mentions(&Id::<Role>::new(name));
    }
}

fn is_foreign(cx: &Snapshot, account: &str) -> bool {
    account.parse().is_ok_and(|account| cx.scope().account != account)
}

fn placeholder_id(prefix: &str, arn: &str) -> String {
    format!("{prefix}{}", Entropy::keyed(&[arn.as_bytes()]).text(UPPER_BASE32, 17))
}

/// Refuses a malformed policy of a role or a resource, or one that names a user or a role that the account lacks.
pub fn admit_policy(cx: &Snapshot, kind: PolicyKind, text: &str, code: Code) -> Result<Option<Document>> {
    let document = kind.admit(cx, text, code)?;
    for principal in document.iter().flat_map(Document::principals) {
        if let Principal::Aws(arn) = principal {
            admit!(
                cx,
                IAM_REFERENCE,
                could_be_principal(cx, arn),
                code,
                "Invalid principal in policy: \"AWS\":\"{arn}\""
            );
        }
    }
    Ok(document)
}

fn could_be_principal(cx: &Snapshot, arn: &str) -> bool {
    if let Some((account, name)) = parse_arn::<User>(arn) {
        let is_stored = cx.find::<User>(name).is_some_and(|user| user.entity.arn == arn);
        return is_stored || name == CALLER || account != cx.scope().account.to_string();
    }
    let is_named = |kind: &str| arn.contains(&format!(":{kind}/"));
    if is_named("role") {
        role(cx, arn).is_some()
    } else {
        !["group", "instance-profile", "policy"].into_iter().any(is_named)
    }
}

pub fn has_server_certificate(cx: &Snapshot, arn: &str) -> bool {
    let found = parse_arn::<ServerCertificate>(arn).and_then(|(_, name)| cx.find::<ServerCertificate>(name));
    found.is_some_and(|certificate| certificate.entity.arn == arn)
}

/// Keeps the server certificate with this ARN, if it is one, from being deleted.
pub fn hold_server_certificate(links: &mut Links, arn: &str) {
    if let Some((_, name)) = parse_arn::<ServerCertificate>(arn) {
        links.holds(&Id::<ServerCertificate>::new(name));
    }
}
