//! The set-up that this crate's tests share.

use mocklord_core::service::Services;

static SERVICES: Services =
    Services::new(&[&crate::SERVICE, &mocklord_acm::SERVICE, &mocklord_s3::SERVICE, &mocklord_wafv2::SERVICE]);

mocklord_testing::fixtures!(SERVICES);

pub const INVALID: &str = "InvalidArgument";
pub const CACHING_OPTIMIZED: &str = "658327ea-f89d-4fab-a63d-7e88639e58f6";

/// One of CloudFront's lists.
pub fn list(items: Json) -> Json {
    json!({"Quantity": items.as_array().map(Vec::len), "Items": items})
}

/// The request for a disabled distribution before a bucket, with changes to it, its origin and its behaviour.
pub fn distribution(own: Json, origin: Json, behavior: Json) -> Json {
    let bucket =
        json!({"Id": "site", "DomainName": "site.s3.amazonaws.com", "S3OriginConfig": {"OriginAccessIdentity": ""}});
    let cached =
        json!({"TargetOriginId": "site", "ViewerProtocolPolicy": "https-only", "CachePolicyId": CACHING_OPTIMIZED});
    let config = json!({
        "CallerReference": "site",
        "Comment": "",
        "Enabled": false,
        "Origins": list(json!([with(bucket, origin)])),
        "DefaultCacheBehavior": with(cached, behavior),
    });
    json!({"DistributionConfig": with(config, own)})
}

/// Creates, changes and reads something by its ID, and gives the parameters that delete it.
pub fn create_and_change(aws: &Aws, noun: &str, member: &str, config: Json, change: Json) -> Json {
    let key = if noun.ends_with("Config") { noun.to_owned() } else { format!("{noun}Config") };
    let created = aws.ok(&format!("Create{noun}"), json!({&key: config}));
    let id = json!({"Id": created[member]["Id"]});
    let update = with(id.clone(), json!({"IfMatch": created["ETag"], &key: with(config, change)}));
    let updated = aws.ok(&format!("Update{noun}"), update.clone());
    aws.refused(&format!("Update{noun}"), update, "PreconditionFailed");
    assert_eq!(aws.ok(&format!("Get{noun}"), id.clone())["ETag"], updated["ETag"]);
    with(id, json!({"IfMatch": updated["ETag"]}))
}
