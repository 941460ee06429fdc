//! The error codes: those of AWS's model, and those that it lacks.

pub use super::api::code::*;

mocklord_wire::codes! {
    DELETED_RECENTLY = "AWS.SimpleQueueService.QueueDeletedRecently";
    INVALID_PARAMETER_VALUE = "InvalidParameterValue";
    MISSING_PARAMETER = "MissingParameter";
    NON_EXISTENT_QUEUE = "AWS.SimpleQueueService.NonExistentQueue";
    QUEUE_ALREADY_EXISTS = "QueueAlreadyExists";
}
