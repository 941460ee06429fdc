//! The error codes, which both versions share.

pub use crate::rest::api::code::{
    BAD_REQUEST_EXCEPTION as BAD_REQUEST, CONFLICT_EXCEPTION as CONFLICT, LIMIT_EXCEEDED_EXCEPTION as LIMIT_EXCEEDED,
    NOT_FOUND_EXCEPTION as NOT_FOUND,
};

mocklord_wire::codes! {
    VALIDATION = "ValidationException";
}
