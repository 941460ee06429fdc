//! `--enforce-iam`, and the policies that services ask about each other.

use mocklord_engine::sandbox::Settings;

use crate::fixtures::{Aws, Config, Json, json, with};

const ROOT: &str = "arn:aws:iam::123456789012:root";

fn policy(statements: Json) -> String {
    json!({"Version": "2012-10-17", "Statement": statements}).to_string()
}

fn allow(action: &str, resource: &str) -> Json {
    json!({"Effect": "Allow", "Action": action, "Resource": resource})
}

fn enforcing() -> Aws {
    Aws::with(Config::from(Settings { enforces_iam: true, ..Settings::default() }).seed(1))
}

fn user(aws: &Aws, statements: Json) -> Aws {
    aws.ok("CreateUser", json!({"UserName": "ada"}));
    aws.ok("PutUserPolicy", json!({"UserName": "ada", "PolicyName": "own", "PolicyDocument": policy(statements)}));
    aws.signed_by(aws.ok("CreateAccessKey", json!({"UserName": "ada"}))["AccessKey"]["AccessKeyId"].as_str().unwrap())
}

fn role(aws: &Aws, condition: Json, statements: Json) -> Json {
    let trust = json!({"Effect": "Allow", "Principal": {"AWS": ROOT}, "Action": "sts:*", "Condition": condition});
    let role = aws.ok("CreateRole", json!({"RoleName": "ci", "AssumeRolePolicyDocument": policy(trust)}));
    aws.ok("PutRolePolicy", json!({"RoleName": "ci", "PolicyName": "own", "PolicyDocument": policy(statements)}));
    json!({"RoleArn": role["Role"]["Arn"], "RoleSessionName": "run"})
}

fn assume(aws: &Aws, request: Json) -> Aws {
    aws.signed_by(aws.ok("AssumeRole", request)["Credentials"]["AccessKeyId"].as_str().unwrap())
}

#[test]
fn each_service_denies_with_its_own_code_and_changes_nothing() {
    let aws = enforcing();
    let ada = user(&aws, allow("ec2:Describe*", "*"));
    ada.ok("DescribeVpcs", json!({}));
    assert_eq!(ada.ok("GetCallerIdentity", json!({}))["Arn"], "arn:aws:iam::123456789012:user/ada");
    let before = aws.mark();
    for (action, parameters, code) in [
        ("CreateVpc", json!({"CidrBlock": "10.0.0.0/16"}), "UnauthorizedOperation"),
        ("CreateVpc", json!({"CidrBlock": "10.0.0.0/16", "DryRun": true}), "UnauthorizedOperation"),
        ("CreateBucket", json!({"Bucket": "site"}), "AccessDenied"),
        ("CreateTopic", json!({"Name": "news"}), "AuthorizationError"),
        ("CreateLogGroup", json!({"logGroupName": "app"}), "AccessDeniedException"),
        ("GetRole", json!({"RoleName": "missing"}), "AccessDenied"),
    ] {
        ada.refused(action, parameters, code);
    }
    assert!(aws.mark() == before);
    let expected = "User: arn:aws:iam::123456789012:user/ada is not authorized to perform: s3:CreateBucket on resource: \
                    arn:aws:s3:::site because no identity-based policy allows the s3:CreateBucket action";
    assert!(ada.refused("CreateBucket", json!({"Bucket": "site"}), "AccessDenied").starts_with(expected));
}

#[test]
fn nothing_is_enforced_unless_it_is_asked_for() {
    let aws = Aws::start();
    user(&aws, allow("ec2:Describe*", "*")).ok("CreateBucket", json!({"Bucket": "site"}));
}

#[test]
fn a_key_that_is_off_or_gone_signs_nothing() {
    let aws = enforcing();
    let ada = user(&aws, allow("*", "*"));
    let key = json!({"UserName": "ada", "AccessKeyId": aws.ok("ListAccessKeys", json!({"UserName": "ada"}))["AccessKeyMetadata"][0]["AccessKeyId"]});
    aws.ok("UpdateAccessKey", with(key.clone(), json!({"Status": "Inactive"})));
    ada.refused("ListUsers", json!({}), "InvalidClientTokenId");
    aws.ok("DeleteAccessKey", key);
    ada.refused("DescribeVpcs", json!({}), "AuthFailure");
    aws.signed_by("AKIAIOSFODNN7EXAMPLE").ok("DescribeVpcs", json!({}));
}

#[test]
fn conditions_see_the_tags_of_requests_and_of_resources() {
    let aws = enforcing();
    let when = |action, key: &str| with(allow(action, "*"), json!({"Condition": {"StringEquals": {key: "a"}}}));
    let on_create = json!({"Condition": {"StringEquals": {"ec2:CreateAction": "CreateVpc"}}});
    let statements = [
        when("ec2:CreateVpc", "aws:RequestTag/Team"),
        when("ec2:DeleteVpc", "ec2:ResourceTag/Team"),
        with(allow("ec2:CreateTags", "*"), on_create),
    ];
    let ada = user(&aws, json!(statements));
    let tags = |team| json!([{"Key": "Team", "Value": team}]);
    let vpc =
        |team| json!({"CidrBlock": "10.0.0.0/16", "TagSpecifications": [{"ResourceType": "vpc", "Tags": tags(team)}]});
    ada.refused("CreateVpc", vpc("b"), "UnauthorizedOperation");
    let [own, other] =
        [ada.ok("CreateVpc", vpc("a")), aws.ok("CreateVpc", vpc("b"))].map(|it| it["Vpc"]["VpcId"].clone());
    ada.refused("CreateTags", json!({"Resources": [other], "Tags": tags("a")}), "UnauthorizedOperation");
    ada.refused("DeleteVpc", json!({"VpcId": other}), "UnauthorizedOperation");
    ada.ok("DeleteVpc", json!({"VpcId": own}));
}

#[test]
fn a_session_needs_trust_and_stays_within_its_own_policy() {
    let aws = enforcing();
    let ada = user(&aws, allow("sts:AssumeRole", "*"));
    let request = role(
        &aws,
        json!({"StringEquals": {"sts:ExternalId": "shared"}}),
        json!([allow("sns:*", "*"), allow("logs:*", "*")]),
    );
    ada.refused("AssumeRole", request.clone(), "AccessDenied");
    let request = with(request, json!({"ExternalId": "shared"}));
    assert!(
        ada.refused("AssumeRole", with(request.clone(), json!({"Tags": [{"Key": "a", "Value": "b"}]})), "AccessDenied")
            .contains("sts:TagSession")
    );
    let session = assume(&ada, with(request, json!({"Policy": policy(allow("sns:*", "*"))})));
    session.ok("CreateTopic", json!({"Name": "news"}));
    let said = session.refused("CreateLogGroup", json!({"logGroupName": "app"}), "AccessDeniedException");
    assert!(said.contains("assumed-role/ci/run") && said.contains("no session policy allows"), "{said}");
}

#[test]
fn a_resources_policy_grants_and_denies() {
    let aws = enforcing();
    let session = assume(&aws, role(&aws, json!({}), json!([allow("s3:PutObject", "*"), allow("kms:*", "*")])));
    let to = |principal: &str, effect, action, resource| json!({"Effect": effect, "Principal": {"AWS": principal}, "Action": action, "Resource": resource});
    let ci = "arn:aws:iam::123456789012:role/ci";
    aws.ok("CreateBucket", json!({"Bucket": "site"}));
    let statements = json!([
        to(ci, "Allow", "s3:ListBucket", "arn:aws:s3:::site"),
        to("*", "Deny", "s3:PutObject", "arn:aws:s3:::site/locked/*")
    ]);
    aws.ok("PutBucketPolicy", json!({"Bucket": "site", "Policy": policy(statements)}));
    session.ok("ListObjectsV2", json!({"Bucket": "site"}));
    session.ok("PutObject", json!({"Bucket": "site", "Key": "open/a"}));
    let said = session.refused("PutObject", json!({"Bucket": "site", "Key": "locked/a"}), "AccessDenied");
    assert!(said.contains("with an explicit deny in a resource-based policy"), "{said}");

    let key = json!({"KeyId": aws.kms_key()});
    session.ok("DescribeKey", key.clone());
    let only_the_caller = policy(to("arn:aws:iam::123456789012:user/mocklord", "Allow", "kms:*", "*"));
    aws.ok("PutKeyPolicy", with(key.clone(), json!({"Policy": only_the_caller})));
    session.refused("DescribeKey", key, "AccessDeniedException");
}

#[test]
fn a_control_policy_limits_an_administrator() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let elsewhere = json!({"StringNotEquals": {"aws:RequestedRegion": "eu-west-1"}});
    std::fs::write(
        &file,
        policy(json!({"Effect": "Deny", "NotAction": "iam:*", "Resource": "*", "Condition": elsewhere})),
    )
    .unwrap();
    let aws = Aws::with(Config::from(Settings {
        enforces_iam: true,
        control_policies: vec![file.path().into()],
        ..Settings::default()
    }));
    let ada = user(&aws, allow("*", "*"));
    ada.in_region("eu-west-1").ok("DescribeVpcs", json!({}));
    ada.ok("ListUsers", json!({}));
    assert!(ada.refused("DescribeVpcs", json!({}), "UnauthorizedOperation").contains("service control policy"));
}

#[test]
fn a_service_is_held_to_conditions_and_to_denials() {
    let aws = Aws::start();
    aws.ok("CreateBucket", json!({"Bucket": "site"}));
    let topic = aws.ok("CreateTopic", json!({"Name": "news"}))["TopicArn"].clone();
    let notify = |statements: Json| {
        aws.ok(
            "SetTopicAttributes",
            json!({"TopicArn": topic, "AttributeName": "Policy", "AttributeValue": policy(statements)}),
        );
        let configuration = json!({"TopicConfigurations": [{"TopicArn": topic, "Events": ["s3:ObjectCreated:*"]}]});
        aws.call(
            "PutBucketNotificationConfiguration",
            json!({"Bucket": "site", "NotificationConfiguration": configuration}),
        )
        .is_ok()
    };
    let statement = |effect, condition: Json| json!({"Effect": effect, "Principal": {"Service": "s3.amazonaws.com"}, "Action": "sns:Publish", "Resource": topic, "Condition": condition});
    let from = |bucket| json!({"ArnLike": {"aws:SourceArn": format!("arn:aws:s3:::{bucket}")}});
    assert!(notify(statement("Allow", from("site"))));
    assert!(!notify(statement("Allow", from("other"))));
    assert!(!notify(json!([statement("Allow", json!({})), statement("Deny", from("si*"))])));
    assert!(notify(json!([
        statement("Allow", json!({})),
        statement("Deny", json!({"Bool": {"aws:SecureTransport": "false"}}))
    ])));
    assert!(notify(statement("Allow", json!({"StringEquals": {"aws:SourceOrgID": "o-unknown"}}))));
}

#[test]
fn a_key_admits_only_the_log_groups_that_it_names() {
    let aws = Aws::start();
    let context = json!({"ArnLike": {"kms:EncryptionContext:aws:logs:arn": "arn:aws:logs:*:*:log-group:app-*"}});
    let statements = json!([
        {"Effect": "Allow", "Principal": {"AWS": ROOT}, "Action": "kms:*", "Resource": "*"},
        {"Effect": "Allow", "Principal": {"Service": "logs.us-east-1.amazonaws.com"}, "Action": "kms:*", "Resource": "*", "Condition": context},
    ]);
    let key = aws.ok("CreateKey", json!({"Policy": policy(statements)}))["KeyMetadata"]["Arn"].clone();
    aws.ok("CreateLogGroup", json!({"logGroupName": "app-web", "kmsKeyId": key}));
    aws.refused("CreateLogGroup", json!({"logGroupName": "other", "kmsKeyId": key}), "AccessDeniedException");
}

#[test]
fn a_key_policy_for_services_alone_locks_the_caller_out() {
    let aws = Aws::start();
    let to = |principal: Json| json!({"Policy": policy(json!({"Effect": "Allow", "Principal": principal, "Action": "kms:*", "Resource": "*"}))});
    aws.refused("CreateKey", to(json!({"Service": "logs.amazonaws.com"})), "MalformedPolicyDocumentException");
    // The user's real account may be this one.
    aws.ok("CreateKey", to(json!({"AWS": "arn:aws:iam::111122223333:root"})));
}
