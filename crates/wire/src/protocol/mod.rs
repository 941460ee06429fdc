//! AWS's wire protocols: ec2Query, awsQuery and awsJson. This module knows no service.

mod credential;
mod envelope;
mod query;
mod xml;

pub use credential::Credential;
pub use envelope::{Envelope, Response};
pub use query::Query;
