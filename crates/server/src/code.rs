//! The error codes that no one service owns.

mocklord_wire::codes! {
    FORBIDDEN = "Forbidden";
    INCOMPLETE_BODY = "IncompleteBody";
    INVALID_REQUEST = "InvalidRequest";
    INVALID_SEED = "InvalidSeed";
    METHOD_NOT_ALLOWED = "MethodNotAllowed";
    NOT_FOUND = "NotFound";
    REQUEST_ENTITY_TOO_LARGE = "RequestEntityTooLarge";
    REQUEST_HEADER_TOO_LARGE = "RequestHeaderTooLarge";
}
