//! Resources that the tests of several services need.

use super::{Client, Json, json};

impl Client {
    /// The IDs of a new VPC 10.0.0.0/16, and of a subnet in each of two zones.
    pub fn vpc_in_two_zones(&self) -> (Json, [Json; 2]) {
        let vpc = self.ok("CreateVpc", json!({"CidrBlock": "10.0.0.0/16"}))["Vpc"]["VpcId"].take();
        let subnets = [("10.0.1.0/24", "us-east-1a"), ("10.0.2.0/24", "us-east-1b")].map(|(block, zone)| {
            let request = json!({"VpcId": vpc, "CidrBlock": block, "AvailabilityZone": zone});
            self.ok("CreateSubnet", request)["Subnet"]["SubnetId"].take()
        });
        (vpc, subnets)
    }

    /// The ARN of a new role that the service may assume.
    pub fn role(&self, name: &str, service: &str) -> Json {
        let trust =
            json!({"Statement": {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": service}}});
        self.ok("CreateRole", json!({"RoleName": name, "AssumeRolePolicyDocument": trust.to_string()}))["Role"]["Arn"]
            .take()
    }

    /// The ARN of a new KMS key.
    pub fn kms_key(&self) -> Json {
        self.ok("CreateKey", json!({}))["KeyMetadata"]["Arn"].take()
    }
}
