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
    &mocklord_monitoring::sns::SERVICE,
    &mocklord_monitoring::cloudwatch::SERVICE,
    &mocklord_s3::SERVICE,
    &mocklord_s3::control::SERVICE,
    &mocklord_dns::route53::SERVICE,
    &mocklord_dns::acm::SERVICE,
    &mocklord_web::elbv2::SERVICE,
    &mocklord_web::efs::SERVICE,
    &mocklord_web::autoscaling::SERVICE,
    &mocklord_web::application_autoscaling::SERVICE,
    &mocklord_ec2::ram::SERVICE,
]);
