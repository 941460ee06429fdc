//! The error codes that no one service owns.

mocklord_wire::codes! {
    ACCESS_DENIED = "AccessDenied";
    ACCESS_DENIED_EXCEPTION = "AccessDeniedException";
    AUTH_FAILURE = "AuthFailure";
    DRY_RUN_OPERATION = "DryRunOperation";
    DRY_RUN_OPERATION_EXCEPTION = "DryRunOperationException";
    IDEMPOTENT_PARAMETER_MISMATCH = "IdempotentParameterMismatch";
    INVALID_ACTION = "InvalidAction";
    INVALID_CHECKPOINT_NAME = "InvalidCheckpointName";
    INVALID_ACCESS_KEY_ID = "InvalidAccessKeyId";
    INVALID_CLIENT_TOKEN_ID = "InvalidClientTokenId";
    INVALID_CONDITIONS = "InvalidConditions";
    INVALID_DURATION = "InvalidDuration";
    INVALID_RECORDED_VALUE = "InvalidRecordedValue";
    INVALID_RECORDING = "InvalidRecording";
    MISSING_ACTION = "MissingAction";
    NO_SUCH_CHECKPOINT = "NoSuchCheckpoint";
    RECORDING_LIMIT_EXCEEDED = "RecordingLimitExceeded";
    TOO_MANY_CHECKPOINTS = "TooManyCheckpoints";
    UNAUTHORIZED_OPERATION = "UnauthorizedOperation";
    UNRECOGNIZED_CLIENT_EXCEPTION = "UnrecognizedClientException";
}
