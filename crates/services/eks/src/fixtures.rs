//! The set-up that this crate's tests share.

use mocklord_core::service::Services;

static SERVICES: Services = Services::new(&[
    &mocklord_ec2::SERVICE,
    &mocklord_autoscaling::SERVICE,
    &crate::SERVICE,
    &mocklord_iam::SERVICE,
    &mocklord_kms::SERVICE,
]);

mocklord_testing::fixtures!(SERVICES);
