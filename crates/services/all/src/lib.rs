//! The list of services.

#[cfg(any(fuzzing, test))]
pub mod fuzzing;

use mocklord_core::service::Services;

/// A new service goes last: a recording's line that names no service means the first one that fits.
pub static SERVICES: Services = Services::new(&[
    &mocklord_ec2::SERVICE,
    &mocklord_rds::SERVICE,
    &mocklord_security::iam::SERVICE,
    &mocklord_security::sts::SERVICE,
    &mocklord_security::kms::SERVICE,
    &mocklord_monitoring::logs::SERVICE,
    &mocklord_security::secretsmanager::SERVICE,
    &mocklord_security::ssm::SERVICE,
    &mocklord_rds::elasticache::SERVICE,
    &mocklord_rds::redshift::SERVICE,
]);
