//! The set-up that this crate's tests share.

use mocklord_core::service::Services;

static SERVICES: Services = Services::new(&[
    &crate::SERVICE,
    &mocklord_ec2::SERVICE,
    &mocklord_elbv2::SERVICE,
    &mocklord_iam::SERVICE,
    &mocklord_route53::SERVICE,
    &mocklord_servicediscovery::SERVICE,
]);

mocklord_testing::fixtures!(SERVICES);

pub const ROLE: &str = "arn:aws:iam::123456789012:role/execution";

/// A definition for Fargate, with these changes to it and to its one container.
pub fn definition(of_task: Json, of_container: Json) -> Json {
    let container = json!({"name": "web", "image": "nginx", "portMappings": [{"containerPort": 80, "name": "http"}]});
    let task = json!({
        "family": "web", "networkMode": "awsvpc", "requiresCompatibilities": ["FARGATE"], "cpu": "256", "memory": "512",
        "containerDefinitions": [with(container, of_container)],
    });
    with(task, of_task)
}

/// A server with a network, the default cluster, and the definitions `web` for Fargate and `bridged` for instances.
pub struct Site {
    pub aws: Aws,
    pub vpc: Json,
    pub subnets: [Json; 2],
}

impl Site {
    pub fn start() -> Self {
        let aws = Aws::start();
        let (vpc, subnets) = aws.vpc_in_two_zones();
        aws.ok("CreateCluster", json!({}));
        aws.ok("RegisterTaskDefinition", definition(json!({}), json!({})));
        let bridged = json!({"family": "bridged", "networkMode": "bridge", "requiresCompatibilities": []});
        aws.ok("RegisterTaskDefinition", definition(bridged, json!({})));
        Self { aws, vpc, subnets }
    }

    /// The request for a service on Fargate with two tasks, with these changes.
    pub fn service(&self, changes: Json) -> Json {
        let network = json!({"awsvpcConfiguration": {"subnets": self.subnets}});
        let service = json!({"serviceName": "web", "taskDefinition": "web", "launchType": "FARGATE", "desiredCount": 2, "networkConfiguration": network});
        with(service, changes)
    }

    /// The ARN of a new target group, to which a listener forwards if it is to be used.
    pub fn target_group(&self, name: &str, target_type: &str, is_used: bool) -> Json {
        let request =
            json!({"Name": name, "VpcId": self.vpc, "Protocol": "HTTP", "Port": 80, "TargetType": target_type});
        let group = self.aws.ok("CreateTargetGroup", request)["TargetGroups"][0]["TargetGroupArn"].take();
        if is_used {
            let mut balancer =
                self.aws.ok("CreateLoadBalancer", json!({"Name": name, "Scheme": "internal", "Subnets": self.subnets}));
            let balancer = balancer["LoadBalancers"][0]["LoadBalancerArn"].take();
            let actions = json!([{"Type": "forward", "TargetGroupArn": group}]);
            self.aws.ok(
                "CreateListener",
                json!({"LoadBalancerArn": balancer, "Protocol": "HTTP", "Port": 80, "DefaultActions": actions}),
            );
        }
        group
    }

    /// The ARN of a new Cloud Map service with one type of record.
    pub fn registry(&self, record: &str) -> Json {
        let operation =
            self.aws.ok("CreatePrivateDnsNamespace", json!({"Name": format!("{record}.test"), "Vpc": self.vpc}));
        let namespace = self.aws.ok("GetOperation", operation)["Operation"]["Targets"]["NAMESPACE"].take();
        let request = json!({"Name": "web", "NamespaceId": namespace, "DnsConfig": {"DnsRecords": [{"Type": record, "TTL": 10}]}});
        self.aws.ok("servicediscovery:CreateService", request)["Service"]["Arn"].take()
    }
}
