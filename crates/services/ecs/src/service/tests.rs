use crate::fixtures::*;

#[track_caller]
fn refuses(site: &Site, changes: Json, reason: &str) {
    let message = site.aws.refused("CreateService", site.service(changes), "InvalidParameterException");
    assert!(message.contains(reason), "{message}");
}

fn behind(group: &Json, container: &str, port: u16) -> Json {
    json!({"loadBalancers": [{"targetGroupArn": group, "containerName": container, "containerPort": port}]})
}

fn tasks(aws: &Aws) -> Json {
    aws.ok("ListTasks", json!({}))["taskArns"].take()
}

#[test]
fn tasks_hold_their_subnets_and_groups_until_they_stop() {
    let site = Site::start();
    let Site { aws, vpc, subnets } = &site;
    let group =
        aws.ok("CreateSecurityGroup", json!({"VpcId": vpc, "GroupName": "web", "Description": "web"}))["GroupId"]
            .take();
    let network = json!({"awsvpcConfiguration": {"subnets": subnets, "securityGroups": [group]}});
    aws.ok("CreateService", site.service(json!({"networkConfiguration": network})));
    aws.refused("DeleteSecurityGroup", json!({"GroupId": group}), "DependencyViolation");
    subnets.iter().for_each(|id| drop(aws.refused("DeleteSubnet", json!({"SubnetId": id}), "DependencyViolation")));
    aws.refused("DeleteService", json!({"service": "web"}), "InvalidParameterException");
    aws.refused("DeleteCluster", json!({"cluster": "default"}), "ClusterContainsServicesException");
    aws.ok("UpdateService", json!({"service": "web", "desiredCount": 0}));
    aws.ok("DeleteSecurityGroup", json!({"GroupId": group}));
    aws.ok("DeleteSubnet", json!({"SubnetId": subnets[0]}));
    aws.ok("DeleteService", json!({"service": "web"}));
    let status = || aws.ok("DescribeServices", json!({"services": ["web"]}))["services"][0]["status"].clone();
    assert_eq!(status(), "INACTIVE");
    aws.advance_clock("2h");
    assert_eq!(status(), Json::Null);
}

#[test]
fn tasks_are_registered_where_clients_look_for_them() {
    let site = Site::start();
    let (aws, group, registry) = (&site.aws, site.target_group("web", "ip", true), site.registry("A"));
    aws.ok(
        "CreateService",
        site.service(with(behind(&group, "web", 80), json!({"serviceRegistries": [{"registryArn": registry}]}))),
    );
    let counts = || {
        let targets =
            aws.ok("DescribeTargetHealth", json!({"TargetGroupArn": group}))["TargetHealthDescriptions"].take();
        let instances = aws.ok("ListInstances", json!({"ServiceId": registry}))["Instances"].take();
        [targets, instances].map(|list| list.as_array().map_or(0, Vec::len))
    };
    assert_eq!(counts(), [2, 2]);
    aws.refused("servicediscovery:DeleteService", json!({"Id": registry}), "ResourceInUse");
    aws.ok("UpdateService", json!({"service": "web", "desiredCount": 3, "loadBalancers": []}));
    assert_eq!(counts(), [0, 3]);
    aws.ok("DeleteService", json!({"service": "web", "force": true}));
    assert_eq!(counts(), [0, 0]);
}

#[test]
fn only_a_deployment_or_a_stop_replaces_a_task() {
    let site = Site::start();
    let aws = &site.aws;
    aws.ok("CreateService", site.service(json!({"desiredCount": 1})));
    let first = tasks(aws);
    aws.ok("UpdateService", json!({"service": "web", "taskDefinition": "web:1", "propagateTags": "SERVICE"}));
    assert_eq!(tasks(aws), first);
    aws.ok("UpdateService", json!({"service": "web", "forceNewDeployment": true}));
    let second = tasks(aws);
    aws.ok("StopTask", json!({"task": second[0]}));
    let third = tasks(aws);
    assert!(first != second && second != third && third.as_array().unwrap().len() == 1);
    assert_eq!(
        aws.ok("ListServiceDeployments", json!({"service": "web"}))["serviceDeployments"].as_array().unwrap().len(),
        2
    );
}

#[test]
fn no_task_starts_in_a_subnet_that_is_full() {
    let site = Site::start();
    let subnet =
        site.aws.ok("CreateSubnet", json!({"VpcId": site.vpc, "CidrBlock": "10.0.200.0/28"}))["Subnet"]["SubnetId"]
            .take();
    let changes = json!({"desiredCount": 20, "networkConfiguration": {"awsvpcConfiguration": {"subnets": [subnet]}}});
    assert_eq!(site.aws.ok("CreateService", site.service(changes))["service"]["runningCount"], 11);
}

#[test]
fn a_service_has_to_suit_its_task_definition() {
    let site = Site::start();
    let percents =
        |least, most| json!({"deploymentConfiguration": {"minimumHealthyPercent": least, "maximumPercent": most}});
    for (changes, reason) in [
        (json!({"serviceName": "a/b"}), "must match"),
        (json!({"taskDefinition": "bridged"}), "does not support launch_type FARGATE"),
        (json!({"taskDefinition": "bridged", "launchType": "EC2"}), "not valid for the given networkMode"),
        (json!({"networkConfiguration": {}}), "must be provided"),
        (json!({"networkConfiguration": {"awsvpcConfiguration": {"subnets": ["subnet-0123"]}}}), "subnet-0123"),
        (json!({"launchType": "EC2", "platformVersion": "LATEST"}), "must be null"),
        (json!({"capacityProviderStrategy": [{"capacityProvider": "FARGATE"}]}), "both a launch type"),
        (json!({"placementStrategy": [{"type": "random"}]}), "not supported with FARGATE"),
        (json!({"schedulingStrategy": "DAEMON"}), "daemon"),
        (json!({"enableExecuteCommand": true}), "taskRoleArn"),
        (json!({"deploymentController": {"type": "CODE_DEPLOY"}}), "load balancer"),
        (json!({"serviceConnectConfiguration": {"enabled": true}}), "Namespace is missing"),
        (json!({"volumeConfigurations": [{"name": "data"}]}), "configuredAtLaunch"),
        (percents(100, 100), "block deployments"),
        (with(percents(50, 100), json!({"availabilityZoneRebalancing": "ENABLED"})), "Rebalancing"),
    ] {
        refuses(&site, changes, reason);
    }
}

#[test]
fn a_strategy_names_only_the_clusters_capacity_providers() {
    let site = Site::start();
    site.aws.ok("CreateCluster", json!({"clusterName": "other"}));
    let template = json!({"ec2InstanceProfileArn": "arn:aws:iam::210987654321:instance-profile/hosts", "networkConfiguration": {"subnets": site.subnets}});
    let instances =
        json!({"infrastructureRoleArn": "arn:aws:iam::210987654321:role/hosts", "instanceLaunchTemplate": template});
    site.aws.ok(
        "CreateCapacityProvider",
        json!({"name": "hosts", "cluster": "other", "managedInstancesProvider": instances}),
    );
    let service = json!({"serviceName": "web", "taskDefinition": "bridged", "capacityProviderStrategy": [{"capacityProvider": "hosts", "weight": 1}]});
    assert!(site.aws.refused("CreateService", service, "InvalidParameterException").contains("not associated"));
}

#[test]
fn target_groups_and_registries_have_to_suit_the_tasks() {
    let site = Site::start();
    let used = site.target_group("used", "ip", true);
    let registry = |arn, more| json!({"serviceRegistries": [with(json!({"registryArn": arn}), more)]});
    for (changes, reason) in [
        (behind(&used, "app", 80), "The container app does not exist"),
        (behind(&used, "web", 8080), "container port 8080"),
        (behind(&site.target_group("unused", "ip", false), "web", 80), "associated load balancer"),
        (behind(&site.target_group("machines", "instance", true), "web", 80), "target type instance"),
        (
            behind(&json!("arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/a/1"), "web", 80),
            "validate the specified",
        ),
        (with(behind(&used, "web", 80), json!({"role": "ecs"})), "service linked role"),
        (registry(site.registry("A"), json!({"port": 80})), "do not require"),
        (registry(site.registry("SRV"), json!({})), "either 'port'"),
        (
            registry(json!("arn:aws:servicediscovery:us-east-1:123456789012:service/srv-1"), json!({})),
            "could not be found",
        ),
    ] {
        refuses(&site, changes, reason);
    }
}

#[test]
fn an_update_is_held_to_the_rules_of_a_create() {
    let site = Site::start();
    let aws = &site.aws;
    aws.ok("CreateService", site.service(behind(&site.target_group("web", "ip", true), "web", 80)));
    aws.ok("RegisterTaskDefinition", definition(json!({}), json!({"name": "renamed"})));
    let message =
        aws.refused("UpdateService", json!({"service": "web", "taskDefinition": "web:2"}), "InvalidParameterException");
    assert!(message.contains("The container web does not exist"), "{message}");
    aws.ok("DeregisterTaskDefinition", json!({"taskDefinition": "web:1"}));
    aws.refused("UpdateService", json!({"service": "web", "taskDefinition": "web:1"}), "ClientException");
    aws.ok("UpdateService", json!({"service": "web", "desiredCount": 0}));
}

#[test]
fn code_deploy_keeps_the_task_definition_to_itself() {
    let site = Site::start();
    let changes = with(
        behind(&site.target_group("web", "ip", true), "web", 80),
        json!({"deploymentController": {"type": "CODE_DEPLOY"}}),
    );
    site.aws.ok("CreateService", site.service(changes));
    site.aws.ok("RegisterTaskDefinition", definition(json!({}), json!({})));
    let message = site.aws.refused(
        "UpdateService",
        json!({"service": "web", "taskDefinition": "web:2"}),
        "InvalidParameterException",
    );
    assert!(message.contains("CODE_DEPLOY"), "{message}");
}
