//! The error codes: those of AWS's model, and those that it lacks.

pub use super::api::code::*;

mocklord_wire::codes! {
    ACCESS_DENIED_EXCEPTION = "AccessDeniedException";
    VALIDATION_EXCEPTION = "ValidationException";
}
