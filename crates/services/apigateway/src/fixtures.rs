//! The set-up that this crate's tests share.

use mocklord_core::service::Services;

static SERVICES: Services = Services::new(&[&crate::REST, &crate::V2]);

mocklord_testing::fixtures!(SERVICES);
