//! The error codes that no one service owns.

crate::codes! {
    INVALID_ACTION = "InvalidAction";
    MALFORMED_QUERY_STRING = "MalformedQueryString";
    SERIALIZATION_EXCEPTION = "SerializationException";
    UNKNOWN_OPERATION_EXCEPTION = "UnknownOperationException";
}
