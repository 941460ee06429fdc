//! Views of the places that services send notices and logs to.

use crate::policy::{PolicyKind, admits_service};

/// By its ARN, in this region. One of another account is taken to exist.
pub struct Topic {
    /// Absent for a topic that we know nothing of, or that has the default one.
    pub policy: Option<String>,
}

impl Topic {
    /// Whether its policy might let a service such as `s3.amazonaws.com` publish.
    pub fn admits(&self, service: &str) -> bool {
        self.policy.as_ref().is_none_or(|text| admits_service(PolicyKind::Resource, text, service, "sns:Publish"))
    }
}

/// By its name or ARN.
pub struct LogGroup {
    /// The resource policies of its region.
    pub policies: Vec<String>,
}

impl LogGroup {
    /// Whether any policy might let a service such as `route53.amazonaws.com` write.
    pub fn admits(&self, service: &str) -> bool {
        self.policies.iter().any(|text| admits_service(PolicyKind::Resource, text, service, "logs:PutLogEvents"))
    }
}
