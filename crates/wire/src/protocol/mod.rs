//! AWS's wire protocols: ec2Query, awsQuery, awsJson, rpcv2Cbor, restXml and restJson1. This module knows no service.

pub mod cbor;
mod credential;
mod envelope;
mod query;
pub mod rest;
mod xml;

pub use credential::Credential;
pub use envelope::{Envelope, Response};
pub use query::Query;
