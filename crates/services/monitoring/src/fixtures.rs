//! The set-up that this crate's tests share.

use mocklord_core::service::Services;
use mocklord_security::kms;

static SERVICES: Services =
    Services::new(&[&kms::SERVICE, &crate::logs::SERVICE, &crate::sns::SERVICE, &crate::cloudwatch::SERVICE]);

mocklord_testing::fixtures!(SERVICES);
