//! The set-up that this crate's tests share.

use mocklord_core::service::Services;

static SERVICES: Services = Services::new(&[&mocklord_ec2::SERVICE, &crate::SERVICE]);

mocklord_testing::fixtures!(SERVICES);

pub const COMBINATION: &str = "InvalidParameterCombination";
pub const INVALID: &str = "InvalidParameterValue";

/// A request about the replication group `cache`.
pub fn about_group(parameters: Json) -> Json {
    with(json!({"ReplicationGroupId": "cache"}), parameters)
}

/// The request that creates it.
pub fn new_group(parameters: Json) -> Json {
    with(about_group(json!({"ReplicationGroupDescription": "cache", "CacheNodeType": "cache.m7g.large"})), parameters)
}

pub fn shown_group(aws: &Aws) -> Json {
    aws.ok("DescribeReplicationGroups", about_group(json!({})))["ReplicationGroups"][0].clone()
}
