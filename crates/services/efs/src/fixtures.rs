//! The set-up that this crate's tests share.

use mocklord_core::service::Services;

static SERVICES: Services =
    Services::new(&[&mocklord_ec2::SERVICE, &crate::SERVICE, &mocklord_iam::SERVICE, &mocklord_kms::SERVICE]);

mocklord_testing::fixtures!(SERVICES);

/// A server with a VPC that has a subnet in each of two zones.
pub struct Network {
    pub aws: Aws,
    pub subnets: [Json; 2],
}

impl Network {
    pub fn start() -> Self {
        let aws = Aws::start();
        let (_, subnets) = aws.vpc_in_two_zones();
        Self { aws, subnets }
    }
}
