//! The error codes, which are all in AWS's model.

pub use super::api::code::*;
