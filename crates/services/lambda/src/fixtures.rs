//! The set-up that this crate's tests share.

use mocklord_core::service::Services;

static SERVICES: Services = Services::new(&[&crate::SERVICE, &mocklord_ec2::SERVICE, &mocklord_iam::SERVICE]);

mocklord_testing::fixtures!(SERVICES);

/// An archive with one file of one byte, in Base64.
pub const ZIP: &str = "UEsDBBQAAAAAAAAAIQC379yDAQAAAAEAAAABAAAAYTFQSwECFAMUAAAAAAAAACEAt+/cgwEAAAABAAAAAQAAAAAAAAAAAAAAgAEAAAAAYVBLBQYAAAAAAQABAC8AAAAgAAAAAAA=";
