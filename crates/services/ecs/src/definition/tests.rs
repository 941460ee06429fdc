use mocklord_core::network::Destination;

use super::Definition;
use crate::fixtures::*;

#[track_caller]
fn refuses(aws: &Aws, request: Json, reason: &str) {
    let message = aws.refused("RegisterTaskDefinition", request, "ClientException");
    assert!(message.contains(reason), "{message}");
}

fn awslogs(changes: Json) -> Json {
    let options = json!({"awslogs-group": "web", "awslogs-region": "us-east-1", "awslogs-stream-prefix": "web"});
    json!({"logConfiguration": {"logDriver": "awslogs", "options": with(options, changes)}})
}

#[test]
fn fargate_has_only_some_sizes() {
    let aws = Aws::start();
    let sized = |cpu, memory| definition(json!({"cpu": cpu, "memory": memory}), json!({}));
    for (cpu, memory) in
        [("256", "2048"), ("4096", "30720"), ("8192", "20480"), (".5 vCPU", "1GB"), ("16 vcpu", "120 GB")]
    {
        aws.ok("RegisterTaskDefinition", sized(cpu, memory));
    }
    let latest = aws.ok("DescribeTaskDefinition", json!({"taskDefinition": "web"}))["taskDefinition"].take();
    assert_eq!(
        [&latest["cpu"], &latest["memory"], &latest["revision"]],
        [&json!("16384"), &json!("122880"), &json!(5)]
    );
    for (cpu, memory) in [("256", "1536"), ("512", "512"), ("768", "2048"), ("8192", "17408"), ("4096", "32768")] {
        refuses(&aws, sized(cpu, memory), "No Fargate configuration");
    }
    aws.refused("RegisterTaskDefinition", sized("much", "512"), "InvalidParameterException");
}

#[test]
fn a_task_is_refused_for_its_own_settings() {
    let aws = Aws::start();
    let efs = |configuration| json!({"volumes": [{"name": "data", "efsVolumeConfiguration": with(json!({"fileSystemId": "fs-1"}), configuration)}]});
    for (changes, reason) in [
        (json!({"family": "a b"}), "Family contains"),
        (json!({"networkMode": "bridge"}), "only supports network mode"),
        (json!({"containerDefinitions": []}), "cannot be empty"),
        (json!({"taskRoleArn": "arn:aws:iam::123456789012:policy/web"}), "Role is not valid"),
        (json!({"placementConstraints": [{"type": "memberOf", "expression": "x"}]}), "placementConstraints"),
        (json!({"volumes": [{"name": "data", "host": {"sourcePath": "/data"}}]}), "sourcePath"),
        (json!({"volumes": [{"name": "data"}, {"name": "data"}]}), "Duplicate volume"),
        (json!({"runtimePlatform": {"operatingSystemFamily": "WINDOWS_SERVER_2022_CORE"}}), "Windows"),
        (efs(json!({"authorizationConfig": {"iam": "ENABLED"}})), "TransitEncryption"),
        (
            efs(
                json!({"transitEncryption": "ENABLED", "rootDirectory": "/a", "authorizationConfig": {"accessPointId": "fsap-1"}}),
            ),
            "root directory",
        ),
    ] {
        refuses(&aws, definition(changes, json!({})), reason);
    }
}

#[test]
fn a_task_is_refused_for_a_container() {
    let aws = Aws::start();
    let secret = json!({"name": "KEY", "valueFrom": "/web/key"});
    for (changes, reason) in [
        (json!({"image": "nginx latest"}), "invalid characters"),
        (json!({"essential": false}), "essential"),
        (json!({"cpu": 512}), "sum of all container 'cpu'"),
        (json!({"memory": 1024}), "greater than for the task"),
        (json!({"memory": 128, "memoryReservation": 256}), "'memoryReservation'"),
        (json!({"portMappings": [{"containerPort": 80, "hostPort": 8080}]}), "must match"),
        (json!({"portMappings": [{"containerPort": 80, "name": "HTTP"}]}), "port mapping name"),
        (json!({"hostname": "web"}), "hostname"),
        (json!({"privileged": true}), "privileged"),
        (json!({"stopTimeout": 300}), "stop timeout"),
        (json!({"linuxParameters": {"capabilities": {"add": ["NET_ADMIN"]}}}), "NET_ADMIN"),
        (json!({"mountPoints": [{"sourceVolume": "data"}]}), "Unknown volume"),
        (json!({"dependsOn": [{"containerName": "web", "condition": "START"}]}), "cycle"),
        (json!({"healthCheck": {"command": ["CMD", "true"], "retries": 11}}), "retries"),
        (json!({"secrets": [secret], "environment": [{"name": "KEY", "value": "x"}]}), "not shared"),
        (json!({"secrets": [secret, secret]}), "Duplicate secret"),
        (json!({"logConfiguration": {"logDriver": "awslogs"}}), "awslogs-region, awslogs-group"),
        (json!({"logConfiguration": {"logDriver": "json-file"}}), "json-file"),
        (json!({"logConfiguration": {"logDriver": "awsfirelens"}}), "firelens configuration"),
        (awslogs(json!({"awslogs-create-group": "false"})), "awslogs-create-group"),
        (awslogs(json!({"awslogs-stream": "web"})), "disallows"),
    ] {
        refuses(&aws, definition(json!({"executionRoleArn": ROLE}), changes), reason);
    }
}

#[test]
fn what_ecs_fetches_takes_an_execution_role() {
    let aws = Aws::start();
    let image = json!({"image": "123456789012.dkr.ecr.us-east-1.amazonaws.com/web:1"});
    for changes in [image, awslogs(json!({})), json!({"secrets": [{"name": "KEY", "valueFrom": "key"}]})] {
        refuses(&aws, definition(json!({}), changes.clone()), "execution");
        aws.ok("RegisterTaskDefinition", definition(json!({"executionRoleArn": ROLE}), changes));
    }
}

#[test]
fn an_empty_list_within_a_container_reads_back() {
    let changes = json!({"linuxParameters": {"capabilities": {"add": [], "drop": ["ALL"]}}, "dockerLabels": {}});
    let reply = Aws::start().ok("RegisterTaskDefinition", definition(json!({}), changes.clone()));
    let container = &reply["taskDefinition"]["containerDefinitions"][0];
    assert_eq!([&container["linuxParameters"], &container["dockerLabels"]], [&changes["linuxParameters"], &json!({})]);
}

#[test]
fn revisions_are_listed_by_number_and_never_reused() {
    let aws = Aws::start();
    let register = || {
        aws.ok("RegisterTaskDefinition", definition(json!({}), json!({})))["taskDefinition"]["taskDefinitionArn"].take()
    };
    let mut arns = Vec::from_iter((0..11).map(|_| register()));
    assert_eq!(aws.ok("ListTaskDefinitions", json!({}))["taskDefinitionArns"], json!(arns));
    arns.reverse();
    assert_eq!(
        aws.ok("ListTaskDefinitions", json!({"sort": "DESC", "maxResults": 3}))["taskDefinitionArns"],
        json!(arns[..3])
    );
    aws.ok("DeregisterTaskDefinition", json!({"taskDefinition": "web:11"}));
    aws.ok("DeleteTaskDefinitions", json!({"taskDefinitions": ["web:11"]}));
    assert!(register().as_str().unwrap().ends_with("web:12"));
}

#[test]
fn a_task_needs_its_registry_its_logs_and_its_secrets() {
    let aws = Aws::start();
    let secret = "arn:aws:secretsmanager:us-east-1:123456789012:secret:key-AbC123";
    let changes = json!({"image": "123456789012.dkr.ecr.us-east-1.amazonaws.com/web:1", "secrets": [{"name": "KEY", "valueFrom": format!("{secret}:key::")}]});
    aws.ok("RegisterTaskDefinition", definition(json!({"executionRoleArn": ROLE}), with(awslogs(json!({})), changes)));
    let sandbox = aws.sandbox();
    let state = sandbox.state();
    let cx = sandbox.cloud.snapshot(&state, state.scopes().next().unwrap().clone(), sandbox.clock.now());
    let task = &Definition::named(&cx, "web").unwrap().settings;
    let services = Vec::from_iter(task.destinations().into_iter().filter_map(|Destination { service, .. }| service));
    assert_eq!(services, ["logs", "ecr.api", "ecr.dkr", "s3", "secretsmanager"]);
    let needs = &super::needs::jobs(&cx, task)[0].needs;
    assert_eq!(needs.len(), 6);
    assert_eq!(needs[5].arns, [secret]);
}
