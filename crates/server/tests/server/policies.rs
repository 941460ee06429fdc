//! Policies about calls, with the examples among them.

use std::path::Path;

use mocklord_engine::policies::{self, Policies, Source};

use crate::fixtures::*;

const DENIED: &str = "UnauthorizedOperation";

fn under_example(name: &str, mut config: Config) -> Aws {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/policies").join(name);
    config.sandbox.policies = policies::load(&[file]).unwrap();
    Aws::with(config)
}

fn under(rules: &str) -> Aws {
    let source = Source { name: "test.rego".into(), text: format!("package admission\n{rules}") };
    let mut config = Config::default();
    config.sandbox.policies = Some(Policies::compile(&[source]).unwrap().into());
    Aws::with(config)
}

fn vpc() -> Json {
    json!({"CidrBlock": "10.0.0.0/16"})
}

#[test]
fn a_denied_call_changes_nothing_and_has_its_service_s_code() {
    let aws = under_example("allowed_regions.rego", Config::default());
    let before = aws.mark();
    let message = aws.refused("CreateVpc", vpc(), DENIED);
    assert!(message.ends_with(
        "ec2:CreateVpc with an explicit deny in a service control policy: the region us-east-1 is not allowed"
    ));
    aws.refused("CreateDBInstance", database(json!({})), "AccessDenied");
    aws.refused("CreateLogGroup", json!({"logGroupName": "app"}), "AccessDeniedException");
    aws.refused("CreateVpc", with(vpc(), json!({"DryRun": true})), DENIED);
    assert!(aws.mark() == before);
    aws.ok("DescribeVpcs", json!({}));
    aws.role("app", "ec2.amazonaws.com");
    aws.in_region("eu-west-1").ok("CreateVpc", vpc());
}

#[test]
fn a_replay_is_not_asked() {
    let free = Aws::start();
    let id = free.ok("CreateVpc", vpc())["Vpc"]["VpcId"].take();
    let aws = under_example("allowed_regions.rego", Config::default());
    assert_eq!(aws.replay(free.recording()).status, 200);
    aws.ok("DescribeVpcs", json!({"VpcIds": [id]}));
}

#[test]
fn a_policy_sees_what_a_call_leads_to() {
    let aws = under_example("allowed_types.rego", Config::default());
    let template = json!({"LaunchTemplateName": "large", "LaunchTemplateData": {"InstanceType": "c5.large"}});
    aws.ok("CreateLaunchTemplate", template);
    let by_template = json!({"InstanceType": null, "LaunchTemplate": {"LaunchTemplateName": "large"}});
    assert!(aws.refused("RunInstances", launch(by_template), DENIED).ends_with("the type c5.large is not allowed"));
    let id = aws.new_instance(json!({}));
    aws.ok("StopInstances", json!({"InstanceIds": [id]}));
    aws.refused("ModifyInstanceAttribute", json!({"InstanceId": id, "InstanceType": {"Value": "c5.large"}}), DENIED);
    aws.refused("CreateDBInstance", database(json!({"DBInstanceClass": "db.r6g.large"})), "AccessDenied");
}

#[test]
fn a_policy_compares_before_and_after_and_holds_when_rules_are_off() {
    let aws = under_example("no_engine_downgrade.rego", Config::default().lenient());
    aws.ok("CreateDBInstance", database(json!({"EngineVersion": "16.9"})));
    let to = |version: &str| json!({"DBInstanceIdentifier": "app", "EngineVersion": version, "ApplyImmediately": true});
    aws.ok("ModifyDBInstance", to("16.10"));
    assert!(
        aws.refused("ModifyDBInstance", to("16.9"), "AccessDenied").ends_with("app would go back from 16.10 to 16.9")
    );
}

#[test]
fn a_policy_sees_parameters_and_no_secret() {
    let aws = under("deny contains sprintf(\"%v\", [input.parameters]) if input.action == \"CreateDBInstance\"");
    let message = aws.refused("CreateDBInstance", database(json!({})), "AccessDenied");
    assert!(message.contains("db.t3.micro") && !message.contains("long-enough"), "{message}");
}

#[test]
fn a_warning_refuses_nothing_and_a_policy_that_fails_refuses() {
    under("warn contains \"careful\" if true").ok("CreateVpc", vpc());
    let aws = under("limit := 1 if input.service\nlimit := 2 if input.service\ndeny contains \"x\" if limit == 3");
    assert!(aws.refused("CreateVpc", vpc(), DENIED).contains("The policy has failed: test.rego:"));
}

#[test]
fn a_policy_that_cannot_be_evaluated_refuses_the_call_and_the_server_goes_on() {
    let doubling: String = (0..60).map(|n| format!("a{} := [a{n}, a{n}]; ", n + 1)).collect();
    let doubling = format!("a0 := [1]; {doubling} a60 == a59");
    for (statements, reason) in [
        ("count(net.cidr_expand(\"0.0.0.0/0\")) > 0", "the policy needs more than the limit of 128 MiB"),
        (&doubling, "the policy needs more than the limit of 128 MiB"),
        ("not regex.match(\"(\", input.region)", "the regex `(` is not valid"),
        ("r := numbers.range(1, 9999); r[_] + r[_] + r[_] < 0", "the policy ran past the limit of 1 s"),
    ] {
        let aws = under(&format!("deny contains \"x\" if {{ input.action == \"CreateVpc\"; {statements} }}"));
        let before = aws.mark();
        let message = aws.refused("CreateVpc", vpc(), DENIED);
        assert!(message.contains(&format!("The policy has failed: test.rego:2: {reason}")), "{message}");
        assert!(aws.mark() == before);
        aws.ok("CreateLogGroup", json!({"logGroupName": "app"}));
    }
}

#[test]
fn a_regex_and_a_padded_message_deny() {
    let aws = under(
        r#"deny contains sprintf("%-12s|", [c]) if { c := input.parameters.CidrBlock; regex.match(`^\d+\.0`, c) }"#,
    );
    assert!(aws.refused("CreateVpc", vpc(), DENIED).ends_with("10.0.0.0/16 |"));
    aws.ok("CreateVpc", json!({"CidrBlock": "10.1.0.0/16"}));
}
