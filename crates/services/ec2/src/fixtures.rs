//! The set-up that EC2's tests share.

use mocklord_core::service::Services;

static SERVICES: Services =
    Services::new(&[&crate::SERVICE, &mocklord_iam::SERVICE, &mocklord_kms::SERVICE, &mocklord_ssm::SERVICE]);

mocklord_testing::fixtures!(SERVICES);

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

    pub fn group(&self, name: &str) -> Json {
        self.aws.ok(
            "CreateSecurityGroup",
            json!({
                "VpcId": self.vpc, "GroupName": name, "Description": name
            }),
        )["GroupId"]
            .take()
    }

    /// An attached internet gateway.
    pub fn gateway(&self) -> Json {
        let gateway = self.aws.ok("CreateInternetGateway", json!({}))["InternetGateway"]["InternetGatewayId"].take();
        self.aws.ok("AttachInternetGateway", json!({"InternetGatewayId": gateway, "VpcId": self.vpc}));
        gateway
    }

    pub fn address(&self) -> Json {
        self.aws.ok("AllocateAddress", json!({}))["AllocationId"].take()
    }

    /// A request for one t3.micro with Amazon Linux in the subnet, with these parameters changed.
    pub fn launch(&self, changes: Json) -> Json {
        let name = json!({"Filters": [{"Name": "name", "Values": ["al2023-ami-2023*-x86_64"]}]});
        let image = &self.aws.ok("DescribeImages", name)["Images"][0]["ImageId"];
        with(
            json!({
                "ImageId": image, "InstanceType": "t3.micro", "MinCount": 1, "MaxCount": 1, "SubnetId": self.subnet
            }),
            changes,
        )
    }

    pub fn instance(&self, changes: Json) -> Json {
        self.aws.ok("RunInstances", self.launch(changes))["Instances"][0]["InstanceId"].take()
    }

    pub fn shown(&self, instance: &Json) -> Json {
        self.aws.ok("DescribeInstances", json!({"InstanceIds": [instance]}))["Reservations"][0]["Instances"][0].take()
    }

    /// The snapshot of a new volume of 8 GiB, which has these parameters changed.
    pub fn snapshot(&self, changes: Json) -> Json {
        let volume = self.aws.ok("CreateVolume", with(json!({"AvailabilityZone": "us-east-1a", "Size": 8}), changes));
        self.aws.ok("CreateSnapshot", json!({"VolumeId": volume["VolumeId"]}))["SnapshotId"].take()
    }

    pub fn route_table(&self) -> Json {
        self.aws.ok("CreateRouteTable", json!({"VpcId": self.vpc}))["RouteTable"]["RouteTableId"].take()
    }
}
