//! The set-up that this crate's tests share.

use mocklord_core::service::Services;

static SERVICES: Services = Services::new(&[
    &mocklord_ec2::SERVICE,
    &mocklord_autoscaling::SERVICE,
    &crate::SERVICE,
    &mocklord_iam::SERVICE,
    &mocklord_kms::SERVICE,
]);

mocklord_testing::fixtures!(SERVICES);

pub const INVALID: &str = "InvalidParameterException";

/// A server with what a cluster needs.
pub struct Site {
    pub aws: Aws,
    pub vpc: Json,
    pub subnets: [Json; 2],
    /// The request for the cluster `main`, which has access entries.
    pub cluster: Json,
}

impl Site {
    pub fn start() -> Self {
        let aws = Aws::start();
        let (vpc, subnets) = aws.vpc_in_two_zones();
        let cluster = json!({
            "name": "main",
            "version": "1.34",
            "roleArn": aws.role("cluster", "eks.amazonaws.com"),
            "resourcesVpcConfig": {"subnetIds": subnets},
            "accessConfig": {"authenticationMode": "API"},
        });
        Self { aws, vpc, subnets, cluster }
    }

    pub fn with_cluster() -> Self {
        let site = Self::start();
        site.aws.ok("eks:CreateCluster", site.cluster.clone());
        site
    }

    /// The request for the node group `web`, with a new role.
    pub fn node_group(&self) -> Json {
        let role = self.aws.role("nodes", "ec2.amazonaws.com");
        json!({"clusterName": "main", "nodegroupName": "web", "nodeRole": role, "subnets": self.subnets})
    }

    /// Gives the VPC's main route table a route to the internet.
    pub fn make_public(&self) {
        let gateway = self.aws.ok("CreateInternetGateway", json!({}))["InternetGateway"]["InternetGatewayId"].clone();
        self.aws.ok("AttachInternetGateway", json!({"InternetGatewayId": gateway, "VpcId": self.vpc}));
        let tables = self.aws.ok("DescribeRouteTables", json!({"Filters": [{"Name": "vpc-id", "Values": [self.vpc]}]}));
        let table = &tables["RouteTables"][0]["RouteTableId"];
        self.aws.ok(
            "CreateRoute",
            json!({"RouteTableId": table, "DestinationCidrBlock": "0.0.0.0/0", "GatewayId": gateway}),
        );
    }
}
