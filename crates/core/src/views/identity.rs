//! Views of IAM.

use crate::ids::Entropy;
use crate::policy::{PolicyKind, admits_service};
use crate::store::Snapshot;
use crate::text::UPPER_BASE32;

/// By its ARN. One of another account is taken to exist, as is a service-linked role, which AWS makes when it is first
/// needed.
#[derive(Debug, Clone)]
pub struct Role {
    pub id: String,
    pub longest_session_seconds: i32,
    /// Absent for a role that we know nothing of.
    pub trust: Option<String>,
}

impl Role {
    /// What stands for a role that is not found.
    pub fn placeholder(arn: &str) -> Self {
        Self { id: placeholder_id("AROA", arn), longest_session_seconds: 43_200, trust: None }
    }

    /// Whether a service such as `monitoring.rds.amazonaws.com` may assume it.
    pub fn trusts(&self, service: &str) -> bool {
        self.trust.as_ref().is_none_or(|text| admits_service(PolicyKind::Trust, text, service, "sts:AssumeRole"))
    }
}

/// By its name or ARN. One of another account is taken to exist.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct InstanceProfile {
    pub arn: String,
    pub id: String,
}

impl InstanceProfile {
    /// What stands for a profile that is not found.
    pub fn placeholder(cx: &Snapshot, name_or_arn: &str) -> Self {
        let own = || cx.scope().global_arn("iam", format!("instance-profile/{name_or_arn}"));
        let arn = if name_or_arn.starts_with("arn:") { name_or_arn.into() } else { own() };
        Self { id: placeholder_id("AIPA", &arn), arn }
    }
}

/// What a policy can name as a principal, by an account's ID or an ARN.
pub struct Identity;

/// By its ARN.
pub struct ServerCertificate;

fn placeholder_id(prefix: &str, arn: &str) -> String {
    format!("{prefix}{}", Entropy::keyed(&[arn.as_bytes()]).text(UPPER_BASE32, 17))
}
