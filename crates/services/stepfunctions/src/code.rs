//! The error codes: those of AWS's model, and one more.

pub use super::api::code::*;

mocklord_wire::codes! {
    ACCESS_DENIED_EXCEPTION = "AccessDeniedException";
}
