//! The error codes. AWS's model has none of these.

mocklord_wire::codes! {
    ACCESS_DENIED = "AccessDenied";
    INVALID_CLIENT_TOKEN_ID = "InvalidClientTokenId";
    INVALID_PARAMETER_VALUE = "InvalidParameterValue";
    MALFORMED_POLICY_DOCUMENT = "MalformedPolicyDocument";
    VALIDATION_ERROR = "ValidationError";
}
