//! Views of the places that services send notices and logs to.

use crate::policy::{Agent, Decision, Policy, UNKNOWN};

/// By its ARN, in this region. One of another account is taken to exist.
pub struct Topic {
    pub arn: String,
    pub policies: Vec<Policy>,
    /// The KMS key that encrypts it, by any reference.
    pub key: Option<String>,
}

impl Topic {
    /// Whether a service may publish.
    pub fn admits(&self, agent: &Agent) -> Decision {
        agent.may("sns:Publish", &self.arn, &self.policies)
    }
}

/// By its ARN, in any region. One of another account is taken to exist.
pub struct Queue {
    pub policies: Vec<Policy>,
    /// The KMS key that encrypts it, by any reference.
    pub key: Option<String>,
    /// In seconds, if it is known.
    pub visibility_timeout: Option<i32>,
}

/// A function, a version or an alias by its ARN, in any region. One of another account is taken to exist.
#[derive(Default)]
pub struct Function {
    pub policies: Vec<Policy>,
    /// The ARN of its role, if that is known.
    pub role: Option<String>,
    pub has_variables: bool,
    pub is_on_arm: bool,
    pub is_in_vpc: bool,
}

/// By its name or ARN.
pub struct LogGroup {
    pub arn: String,
    /// The resource policies of its region.
    pub policies: Vec<Policy>,
}

impl LogGroup {
    /// Whether a service may write.
    pub fn admits(&self, agent: &Agent) -> Decision {
        let arns = [format!("{}:log-stream:{UNKNOWN}", self.arn), self.arn.clone()];
        Decision::best(arns.iter().map(|arn| agent.may("logs:PutLogEvents", arn, &self.policies)))
    }
}
