//! The admission rules and the quotas of both versions.

mocklord_core::rules! {
    SETTINGS = "api-settings" on Values: "An API and each of its parts has the settings that its type and protocol need, and no others.";
    DEFINITION = "api-definition" on Values: "An OpenAPI definition gives no warning, if the request says to fail on one.";
    MAPPING = "api-parameter-mapping" on Relation: "An integration maps only parameters that are declared, and to places that it may write to.";
    PARTS = "api-parts" on Relation: "What a part of an API names exists, and is not deleted while it is named. A deployed API has methods or routes, with integrations.";
    DOMAIN = "api-domain" on Relation: "A custom domain has a certificate that suits its name and its type of endpoint, and maps only APIs that it can serve.";
    LOGGING = "api-logging" on Relation: "A stage's access log has a format of one line with the request's ID, and a destination that its API can write to.";
    LOGGING_ROLE = "api-logging-role" on Reference: "The account has a role for API Gateway's logs before a REST or WebSocket stage writes any.";
}

pub mod quotas {
    mocklord_core::quotas! {
        RESOURCES = "resources-per-api": 300, "Resources of a REST API, or routes of an HTTP or WebSocket API.";
        STAGES = "stages-per-api": 10, "Stages of an API.";
        AUTHORIZERS = "authorizers-per-api": 10, "Authorizers of an API.";
        TIMEOUT = "integration-timeout": 29_000, "Milliseconds for which a REST API waits for an integration.";
    }
}
