//! The error codes: those of AWS's model.

pub use super::api::code::{CLIENT_EXCEPTION as CLIENT, INVALID_PARAMETER_EXCEPTION as INVALID, *};
