//! The set-up that this crate's tests share.

use mocklord_core::service::Services;

static SERVICES: Services = Services::new(&[
    &crate::SERVICE,
    &mocklord_s3control::SERVICE,
    &mocklord_sns::SERVICE,
    &mocklord_iam::SERVICE,
    &mocklord_kms::SERVICE,
]);

mocklord_testing::fixtures!(SERVICES);

impl Aws {
    /// A server with the bucket `site`.
    pub fn with_bucket() -> Self {
        let aws = Self::start();
        aws.ok("CreateBucket", site(json!({})));
        aws
    }
}

/// A request about the bucket `site`.
pub fn site(rest: Json) -> Json {
    with(json!({"Bucket": "site"}), rest)
}
