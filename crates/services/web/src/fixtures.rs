//! The set-up that this crate's tests share.

use mocklord_core::service::Services;

use crate::{autoscaling, efs, elbv2};

static SERVICES: Services = Services::new(&[
    &mocklord_ec2::SERVICE,
    &elbv2::SERVICE,
    &autoscaling::SERVICE,
    &efs::SERVICE,
    &mocklord_s3::SERVICE,
]);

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
        let vpc = aws.ok("CreateVpc", json!({"CidrBlock": "10.0.0.0/16"}))["Vpc"]["VpcId"].take();
        let subnets = [("10.0.1.0/24", "us-east-1a"), ("10.0.2.0/24", "us-east-1b")].map(|(block, zone)| {
            aws.ok("CreateSubnet", json!({"VpcId": vpc, "CidrBlock": block, "AvailabilityZone": zone}))["Subnet"]["SubnetId"].take()
        });
        Self { aws, vpc, subnets }
    }

    pub fn balancer(&self) -> Json {
        let request = json!({"Name": "web", "Scheme": "internal", "Subnets": self.subnets});
        self.aws.ok("CreateLoadBalancer", request)["LoadBalancers"][0]["LoadBalancerArn"].take()
    }

    pub fn target_group(&self) -> Json {
        let request = json!({"Name": "web", "Protocol": "HTTP", "Port": 80, "VpcId": self.vpc});
        self.aws.ok("CreateTargetGroup", request)["TargetGroups"][0]["TargetGroupArn"].take()
    }
}
