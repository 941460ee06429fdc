//! The error codes: those of AWS's model.

pub use super::api::code::{INVALID_PARAMETER_EXCEPTION as INVALID, RESOURCE_NOT_FOUND_EXCEPTION as NOT_FOUND, *};
