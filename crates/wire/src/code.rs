//! The error codes that no one service owns.

crate::codes! {
    INVALID_ACTION = "InvalidAction";
    MALFORMED_QUERY_STRING = "MalformedQueryString";
    MALFORMED_XML = "MalformedXML";
    SERIALIZATION_EXCEPTION = "SerializationException";
    UNKNOWN_OPERATION_EXCEPTION = "UnknownOperationException";
}
