//! The error codes: those of AWS's model, and those that it lacks.

pub use super::api::code::*;

mocklord_wire::codes! {
    ACCESS_DENIED = "AccessDenied";
    UNSUPPORTED_CERTIFICATE = "UnsupportedCertificate";
    VALIDATION_ERROR = "ValidationError";
}
