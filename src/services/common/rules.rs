//! The admission rules that apply in every service.

crate::store::rules! {
    FILTER_NAME = "filter-name": "A filter is one that the action has.";
    PARAMETER_VALUE = "parameter-value": "A parameter is within the bounds, or among the values, that AWS's API model gives it.";
    REGION = "region": "The region exists." using catalog;
    TAG_FORMAT = "tag-format": "Tags keep to the service's limits on number, length and characters, and no key starts with `aws:`.";
    UNKNOWN_PARAMETER = "unknown-parameter": "An EC2 request has only parameters of its action. Other services ignore the rest, as on AWS.";
}
