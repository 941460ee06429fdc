//! The set-up that this crate's tests share.

use mocklord_core::service::Services;

static SERVICES: Services = Services::new(&[&crate::SERVICE, &mocklord_logs::SERVICE, &mocklord_s3::SERVICE]);

mocklord_testing::fixtures!(SERVICES);

pub const INVALID: &str = "WAFInvalidParameterException";

/// A request for something regional with the name `main`.
pub fn main(parameters: Json) -> Json {
    with(json!({"Name": "main", "Scope": "REGIONAL"}), parameters)
}

/// A request that changes or deletes what a call has just created.
pub fn locked(created: &Json, parameters: Json) -> Json {
    with(main(json!({"Id": created["Summary"]["Id"], "LockToken": created["Summary"]["LockToken"]})), parameters)
}

pub fn visibility() -> Json {
    json!({"SampledRequestsEnabled": false, "CloudWatchMetricsEnabled": false, "MetricName": "main"})
}

/// A rule that blocks.
pub fn rule(priority: u8, statement: Json) -> Json {
    let name = format!("rule-{priority}");
    json!({"Name": name, "Priority": priority, "Statement": statement, "Action": {"Block": {}}, "VisibilityConfig": visibility()})
}

pub fn web_acl(rules: Json) -> Json {
    main(json!({"DefaultAction": {"Allow": {}}, "VisibilityConfig": visibility(), "Rules": rules}))
}
