//! Views of IAM and Cognito.

use super::View;
use crate::ids::Entropy;
use crate::policy::{Actor, Agent, Decision, Policy};
use crate::store::Snapshot;
use crate::text::UPPER_BASE32;

/// By its ARN. One of another account is taken to exist, as is a service-linked role, which AWS makes when it is first
/// needed.
#[derive(Debug, Clone)]
pub struct Role {
    pub arn: String,
    pub id: String,
    pub longest_session_seconds: i32,
    pub trust: Policy,
}

impl Role {
    /// What stands for a role that is not found.
    pub fn placeholder(arn: &str) -> Self {
        let trust = Policy::unknown("its trust policy");
        Self { arn: arn.into(), id: placeholder_id("AROA", arn), longest_session_seconds: 43_200, trust }
    }

    /// Whether a service such as `monitoring.rds.amazonaws.com` may assume the role with this ARN, if there is one.
    pub fn trusts(cx: &Snapshot, arn: &str, service: &str) -> Option<Decision> {
        Some(cx.view::<Self>(arn)?.admits(&Agent::new(cx, service)))
    }

    pub fn admits(&self, agent: &Agent) -> Decision {
        agent.may("sts:AssumeRole", &self.arn, std::slice::from_ref(&self.trust))
    }
}

/// That of one of the account's roles, by its name.
pub struct RoleArn(pub String);

/// The ARNs of the roles that a task definition names, by its ARN with or without a revision.
pub struct TaskRoles(pub Vec<String>);

/// A stored user or role with all of its policies, by its ARN. A role's session has no name yet.
pub struct Principal(pub Actor);

/// One of the account's or of AWS's, by its ARN.
pub struct ManagedPolicy(pub Policy);

/// Whose an access key of the account is, by the key's ID.
pub struct AccessKey {
    pub user_arn: String,
    pub user_id: String,
    pub is_active: bool,
}

/// A session of a role, by the ID of its access key.
pub struct Session(pub Actor);

/// By its name or ARN. One of another account is taken to exist.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct InstanceProfile {
    pub arn: String,
    pub id: String,
    /// The ARN of its role, if that is known.
    pub role: Option<String>,
}

impl InstanceProfile {
    /// What stands for a profile that is not found.
    pub fn placeholder(cx: &Snapshot, name_or_arn: &str) -> Self {
        let own = || cx.scope().global_arn("iam", format!("instance-profile/{name_or_arn}"));
        let arn = if name_or_arn.starts_with("arn:") { name_or_arn.into() } else { own() };
        Self { id: placeholder_id("AIPA", &arn), arn, role: None }
    }
}

/// What a policy can name as a principal, by an account's ID or an ARN.
pub struct Identity;

/// By its ARN.
pub struct ServerCertificate;

/// By its ARN, in any region.
pub struct UserPool {
    /// Its prefix domain and its custom one, as far as it has them.
    pub domains: Vec<String>,
}

/// By the ARN of its pool, and its ID.
pub struct UserPoolClient {
    pub has_secret: bool,
    pub uses_oauth: bool,
}

impl View for UserPoolClient {
    type Reference<'a> = (&'a str, &'a str);
}

fn placeholder_id(prefix: &str, arn: &str) -> String {
    format!("{prefix}{}", Entropy::keyed(&[arn.as_bytes()]).text(UPPER_BASE32, 17))
}
