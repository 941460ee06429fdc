//! The set-up that this crate's tests share.

use mocklord_core::service::Services;

static SERVICES: Services = Services::new(&[&crate::SERVICE, &mocklord_route53::SERVICE]);

mocklord_testing::fixtures!(SERVICES);

impl Aws {
    /// The ID of a new public zone for `site.org`.
    pub fn zone(&self) -> Json {
        self.ok("CreateHostedZone", json!({"Name": "site.org", "CallerReference": "one"}))["HostedZone"]["Id"].take()
    }
}

/// A request with one change, to a record with one value.
pub fn change(zone: &Json, action: &str, name: &str, kind: &str, value: &str) -> Json {
    let set = json!({"Name": name, "Type": kind, "TTL": 60, "ResourceRecords": [{"Value": value}]});
    json!({"HostedZoneId": zone, "ChangeBatch": {"Changes": [{"Action": action, "ResourceRecordSet": set}]}})
}
