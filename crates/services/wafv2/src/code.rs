//! The error codes: those of AWS's model, and one that it leaves out.

pub use super::api::code::*;

mocklord_wire::codes! {
    VALIDATION_EXCEPTION = "ValidationException";
}
