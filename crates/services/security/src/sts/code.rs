//! The error codes. AWS's model has none of these.

mocklord_wire::codes! {
    ACCESS_DENIED = "AccessDenied";
    INVALID_CLIENT_TOKEN_ID = "InvalidClientTokenId";
    VALIDATION_ERROR = "ValidationError";
}
