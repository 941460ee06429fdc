//! The routes that are not the recorder's.

use mocklord_engine::inventory::stable::differences;

use crate::fixtures::{Aws, Config, Json, each, json};

fn network(aws: &Aws, order: [u8; 2]) {
    let name = json!([{"ResourceType": "vpc", "Tags": [{"Key": "Name", "Value": "main"}]}]);
    let vpc = &aws.ok("CreateVpc", json!({"CidrBlock": "10.0.0.0/16", "TagSpecifications": name}))["Vpc"]["VpcId"];
    for index in order {
        let input = json!({"VpcId": vpc, "CidrBlock": format!("10.0.{index}.0/24"), "AvailabilityZone": "us-east-1a"});
        let subnet = &aws.ok("CreateSubnet", input)["Subnet"]["SubnetId"];
        aws.ok("CreateNetworkInterface", json!({"SubnetId": subnet}));
        let table = &aws.ok("CreateRouteTable", json!({"VpcId": vpc}))["RouteTable"]["RouteTableId"];
        aws.ok("AssociateRouteTable", json!({"RouteTableId": table, "SubnetId": subnet}));
    }
}

#[test]
fn seed_and_reset_repeat_the_same_ids() {
    let aws = Aws::with(Config::default());
    let run = || {
        assert_eq!([aws.control("reset", "").status, aws.control("seed?a=123", "").status], [200, 200]);
        aws.ok("CreateInternetGateway", json!({}))
    };
    assert_eq!(run(), run());
}

#[test]
fn bad_requests_name_their_cause() {
    let aws = Aws::start();
    for (method, route, status, cause) in [
        ("GET", "reset", 400, "POST"),
        ("POST", "seed", 400, "parameter a"),
        ("POST", "seed?a=-1", 400, "from 0"),
        ("POST", "config", 404, "/moto-api/config"),
        ("POST", "seed?a=x", 400, "whole number"),
        ("POST", "checkpoints/a%20b", 400, "letters, digits"),
        ("GET", "checkpoints/a/restore", 405, "POST"),
        ("POST", "recorder/rewind", 404, "/moto-api/recorder/rewind"),
    ] {
        let reply = aws.http(method, &format!("/moto-api/{route}"), &[], b"");
        assert!(reply.status == status && reply.body.contains(cause), "{route} gave {reply:?}");
    }
}

#[test]
fn the_stable_state_owes_nothing_to_seed_or_order() {
    let state = |seed, order| -> Json {
        let aws = Aws::with(Config::default().seed(seed));
        network(&aws, order);
        aws.control("state.json", "").json()
    };
    let first = state(1, [1, 2]);
    for seed in 2..6 {
        assert_eq!(differences(&first, &state(seed, [2, 1])), [""; 0]);
    }
    let region = &first["123456789012/us-east-1"];
    assert_eq!(region["ec2:subnet"]["10.0.1.0/24"]["VpcId"], "<vpc:main>");
    assert_eq!(region["ec2:vpc"].as_object().unwrap().keys().collect::<Vec<_>>(), ["main"]);
}

#[test]
fn data_json_has_motos_layout() {
    let aws = Aws::start();
    network(&aws, [1, 2]);
    let interfaces = &aws.http("GET", "/moto-api/data.json", &[], b"").json()["ec2"]["network-interface"];
    assert_eq!((interfaces.as_array().unwrap().len(), &interfaces[0]["id"]), (2, &interfaces[0]["NetworkInterfaceId"]));
}

#[test]
fn the_call_list_says_what_happened_and_is_bounded() {
    let aws = Aws::start();
    let gateway = &aws.ok("CreateInternetGateway", json!({}))["InternetGateway"]["InternetGatewayId"];
    aws.refused("CreateTags", json!({"Resources": [gateway], "Tags": [{"Key": "aws:a"}]}), "InvalidParameterValue");
    let calls = &aws.control("calls.json", "").json()["calls"];
    assert_eq!(calls[0]["changes"], json!([{"verb": "created", "kind": "ec2:internet-gateway", "id": gateway}]));
    assert!(calls[1]["error"]["hint"].as_str().unwrap().contains("--skip-rule"));

    (0..1005).for_each(|_| drop(aws.ok("GetCallerIdentity", json!({}))));
    assert_eq!(aws.control("calls.json", "").json()["calls"].as_array().unwrap().len(), 1000);
    assert_eq!(aws.control("calls.json?after=1006", "").json()["calls"][0]["number"], 1007);
}

#[test]
fn a_parameter_is_reported_if_it_is_not_modelled_and_could_matter() {
    let aws = Aws::start();
    aws.ok("AllocateAddress", json!({"Domain": "vpc", "CustomerOwnedIpv4Pool": "ipv4pool-coip-0abc"}));
    assert_eq!(aws.control("calls.json", "").json()["calls"][0]["unmodelled"], json!(["CustomerOwnedIpv4Pool"]));
}

#[test]
fn secrets_are_shown_nowhere() {
    let aws = Aws::start();
    aws.ok("CreateSecret", json!({"Name": "a", "SecretString": "hunter2-hunter2"}));
    aws.ok("PutParameter", json!({"Name": "b", "Type": "SecureString", "Value": "hunter2-hunter2"}));
    for route in ["resources.json", "state.json", "data.json", "calls.json"] {
        assert!(!aws.control(route, "").body.contains("hunter2"), "{route}");
    }
}

#[test]
fn a_secure_string_cannot_name_an_image() {
    for aws in [Aws::start(), Aws::with(Config::default().lenient())] {
        aws.ok("PutParameter", json!({"Name": "b", "Type": "SecureString", "Value": "hunter2-hunter2"}));
        let launched = aws.call("RunInstances", json!({"ImageId": "resolve:ssm:b", "MinCount": 1, "MaxCount": 1}));
        let shown = [format!("{launched:?}"), aws.control("calls.json", "").body, aws.control("data.json", "").body];
        assert!(!shown.concat().contains("hunter2"), "{launched:?}");
    }
}

#[test]
fn reads_do_not_push_refusals_off_the_call_list() {
    let aws = Aws::start();
    aws.refused("DeleteVpc", json!({"VpcId": "vpc-0abc"}), "InvalidVpcID.NotFound");
    for _ in 0..1005 {
        aws.ok("GetCallerIdentity", json!({}));
    }
    let calls = &aws.control("calls.json", "").json()["calls"];
    assert_eq!([&calls[0]["name"], &calls[1]["number"]], [&json!("ec2:DeleteVpc"), &json!(8)]);
}

#[test]
fn a_parameter_that_a_launch_would_drop_is_reported_wherever_it_is_given() {
    let aws = Aws::start();
    let data = json!({"KernelId": "aki-0abc", "InstanceType": "t3.micro", "Placement": {"Affinity": "host", "Tenancy": "default"}});
    aws.ok("CreateLaunchTemplate", json!({"LaunchTemplateName": "web", "LaunchTemplateData": data}));
    let image = "resolve:ssm:/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64";
    let spot = json!({"KernelId": "aki-0abc", "InstanceType": "t3.micro", "ImageId": image});
    aws.ok("RequestSpotInstances", json!({"LaunchSpecification": spot}));
    let unmodelled = each(&aws.control("calls.json", "").json()["calls"], "unmodelled");
    assert_eq!(unmodelled, [json!(["Affinity", "KernelId"]), json!(["KernelId"])]);
}

#[test]
fn a_whole_number_may_be_written_with_a_point() {
    let aws = Aws::start();
    aws.replay(r#"{"action": "CreateVolume", "parameters": {"AvailabilityZone": "us-east-1a", "Size": 1200.0}}"#);
    assert_eq!(aws.ok("DescribeVolumes", json!({}))["Volumes"][0]["Size"], 1200);
    assert_eq!(differences(&json!({"a": [{"Size": 4}]}), &json!({"a": [{"Size": 4.0}]})), [""; 0]);
    assert_eq!(differences(&json!({"Size": 4}), &json!({"Size": 4.5})), ["~ Size: 4 -> 4.5"]);
}
