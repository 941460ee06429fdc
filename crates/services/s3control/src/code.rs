//! The error codes: those of AWS's model, and those that it lacks.

pub use super::api::code::*;

mocklord_wire::codes! {
    INVALID_REQUEST = "InvalidRequest";
    INVALID_TAG = "InvalidTag";
    NO_SUCH_BUCKET = "NoSuchBucket";
    TOO_MANY_BUCKET_TAGS = "BadRequest";
}
