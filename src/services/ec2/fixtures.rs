//! The set-up that EC2's tests share.

pub use crate::testing::{Aws, Json, json};

/// A server with the VPC 10.0.0.0/16, and in it the subnet 10.0.1.0/24 in us-east-1a.
pub struct Network {
    pub aws: Aws,
    pub vpc: Json,
    pub subnet: Json,
}

impl Network {
    pub fn start() -> Self {
        Self::on(Aws::start(), "10.0", "us-east-1a")
    }

    /// A network on a running server, whose addresses start with these two bytes.
    pub fn on(aws: Aws, start: &str, zone: &str) -> Self {
        let vpc = aws.ok("CreateVpc", json!({"CidrBlock": format!("{start}.0.0/16")}))["Vpc"]["VpcId"].take();
        let mut network = Self { aws, vpc, subnet: Json::Null };
        network.subnet = network.add_subnet(&format!("{start}.1.0/24"), zone);
        network
    }

    pub fn add_subnet(&self, block: &str, zone: &str) -> Json {
        let request = json!({"VpcId": self.vpc, "CidrBlock": block, "AvailabilityZone": zone});
        self.aws.ok("CreateSubnet", request)["Subnet"]["SubnetId"].take()
    }

    pub fn route_table(&self) -> Json {
        self.aws.ok("CreateRouteTable", json!({"VpcId": self.vpc}))["RouteTable"]["RouteTableId"].take()
    }
}

/// One member of every item of a list.
pub fn each(list: &Json, member: &str) -> Vec<Json> {
    list.as_array().unwrap().iter().map(|item| item[member].clone()).collect()
}
