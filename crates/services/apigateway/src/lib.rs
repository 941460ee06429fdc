//! API Gateway: REST APIs, and in its second version HTTP and WebSocket APIs. No API answers a request.
//!
//! The two versions are one crate since they share domains, mappings, VPC links and the account's role for logging.

mod access;
mod backend;
mod code;
mod domain;
#[cfg(test)]
mod fixtures;
mod openapi;
mod prelude;
mod record;
mod rest;
mod rules;
mod stage;
mod tags;
mod v2;

pub use self::rest::SERVICE as REST;
pub use self::v2::SERVICE as V2;

/// Those of the first version start in lower case, and those of the second in upper case.
mod parameter_names {
    pub use crate::rest::api::parameter_names::*;
    pub use crate::v2::api::parameter_names::*;
}

const PRINCIPAL: &str = "apigateway.amazonaws.com";
