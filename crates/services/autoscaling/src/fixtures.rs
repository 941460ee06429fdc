//! The set-up that this crate's tests share.

use mocklord_core::service::Services;

static SERVICES: Services =
    Services::new(&[&mocklord_ec2::SERVICE, &crate::SERVICE, &mocklord_elbv2::SERVICE, &mocklord_iam::SERVICE]);

mocklord_testing::fixtures!(SERVICES);

/// A server with a VPC that has a subnet in each of two zones.
pub struct Network {
    pub aws: Aws,
    pub vpc: Json,
    pub subnets: [Json; 2],
}

impl Network {
    pub fn start() -> Self {
        let aws = Aws::start();
        let (vpc, subnets) = aws.vpc_in_two_zones();
        Self { aws, vpc, subnets }
    }

    pub fn target_group(&self) -> Json {
        let request = json!({"Name": "web", "Protocol": "HTTP", "Port": 80, "VpcId": self.vpc});
        self.aws.ok("CreateTargetGroup", request)["TargetGroups"][0]["TargetGroupArn"].take()
    }
}
