//! The error codes: those of AWS's model, and those that it lacks.

use mocklord_wire::error::Code;

pub use super::api::code::*;

/// Lambda's answer to nearly all that passes its model.
pub const INVALID: Code = INVALID_PARAMETER_VALUE_EXCEPTION;

mocklord_wire::codes! {
    ACCESS_DENIED_EXCEPTION = "AccessDeniedException";
    REQUEST_ENTITY_TOO_LARGE_EXCEPTION = "RequestEntityTooLargeException";
    VALIDATION_EXCEPTION = "ValidationException";
}
