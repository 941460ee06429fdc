//! How ends are named, and what is wrong with a question.

use crate::fixtures::*;

#[test]
fn an_end_goes_by_many_names() {
    let aws = Aws::start();
    let client = aws.site(1);
    let server = aws.site_in(&client.vpc, "10.1.1.0/24");
    let tags = json!([{"Key": "Name", "Value": "the app"}, {"Key": "Tier", "Value": "web"}]);
    aws.ok("CreateTags", json!({"Resources": [server.machine], "Tags": tags}));
    let pointer = "/Reservations/0/Instances/0/PrivateIpAddress";
    let address = aws.make("DescribeInstances", json!({"InstanceIds": [server.machine]}), pointer);
    let arn = format!("arn:aws:ec2:us-east-1:123456789012:instance/{}", server.machine);
    for name in
        ["the+app", "Tier%3Dweb", "tag:Tier%3Dweb", "10.1.1.0/24", &address, &arn, &server.group, &server.subnet]
    {
        assert_eq!(
            aws.assert_open(&client.machine, name, "443")["to"],
            format!("{} \"the app\"", server.machine),
            "{name}"
        );
    }
    let all = aws.ask(&format!("from={0}&to={0}", client.vpc)).json();
    assert_eq!(all["connections"].as_array().unwrap().len(), 2);
}

#[test]
fn a_member_of_two_groups_that_are_meant_is_one_end() {
    let aws = Aws::start();
    let client = aws.site(1);
    let server = aws.site_in(&client.vpc, "10.1.1.0/24");
    let groups = [server.group, aws.group(&client.vpc, "second")];
    aws.ok("ModifyInstanceAttribute", json!({"InstanceId": server.machine, "Groups": groups}));
    aws.ok("CreateTags", json!({"Resources": groups, "Tags": [{"Key": "Tier", "Value": "web"}]}));
    let answer = aws.ask(&format!("from={}&to=Tier%3Dweb", client.machine)).json();
    assert_eq!(answer["connections"].as_array().unwrap().len(), 1);
}

#[test]
fn an_empty_subnet_stands_for_what_could_run_in_it() {
    let aws = Aws::start();
    let server = aws.site(1);
    let subnet = aws.subnet(&server.vpc, "10.1.1.0/24", ZONE);
    aws.assert_open(&subnet, &server.machine, "443");
    aws.close(&server.group);
    aws.assert_blocked(&subnet, &server.machine, "443", &server.group, "ENI_SG_RULES_MISMATCH");
}

#[test]
fn a_bad_question_is_told_why() {
    let aws = Aws::start();
    let site = aws.site(1);
    let empty = aws.group(&site.vpc, "empty");
    let machine = &site.machine;
    for (query, status, part) in [
        (String::new(), 400, "name where to connect from"),
        (format!("from={machine}"), 400, "name where to connect to"),
        (format!("from={machine}&to={machine}"), 400, "the same"),
        ("from=internet&to=8.8.8.8".into(), 400, "neither is in a VPC"),
        (format!("from={machine}&to=nothing"), 404, "'nothing': nothing on the network"),
        (format!("from={machine}&to={empty}"), 404, "has no member"),
        (format!("from=internet&to={machine}&port=65536"), 400, "'65536' is not a port"),
        (format!("from=internet&to={machine}&port=90-80"), 400, "'90-80' is not a port"),
    ] {
        let reply = aws.ask(&query);
        assert!(reply.status == status && reply.body.contains(part), "{query}: {reply:?}");
    }
}
