//! What calls need of their caller.

use std::sync::{Arc, Mutex};

use mocklord_catalog::IamAction;
use mocklord_core::policy::shown;
use mocklord_engine::access::{Permission, Run, Warden};
use mocklord_engine::cloud::Call;
use mocklord_wire::error::Result;

use crate::fixtures::{Aws, Json, json};

#[derive(Debug, Default)]
pub struct Needs(Mutex<Vec<Permission>>);

impl Warden for Needs {
    fn watches(&self, _: &Call) -> bool {
        true
    }

    fn review(&self, run: &Run) -> Result<()> {
        self.0.lock().unwrap().extend(run.permissions().all);
        Ok(())
    }
}

impl Needs {
    pub fn of(aws: &Aws) -> Arc<Self> {
        let needs = Arc::new(Self::default());
        aws.sandbox().warden.set(needs.clone()).unwrap();
        needs
    }

    pub fn assert_aws_knows_them(&self) {
        for request in self.0.lock().unwrap().iter().flat_map(|permission| &permission.requests) {
            assert!(IamAction::find(&request.action).is_some(), "no policy can name {}", request.action);
        }
    }

    /// What one call certainly needs, without the starts of the ARNs.
    fn of_call(&self, aws: &Aws, action: &str, parameters: Json) -> Vec<String> {
        self.0.lock().unwrap().clear();
        aws.ok(action, parameters);
        let all = self.0.lock().unwrap();
        let requests = all.iter().filter(|permission| permission.is_certain).map(Permission::request);
        let resource = |arn: &str| shown(arn.splitn(6, ':').last().unwrap());
        let without_id =
            |name: String| name.split_once('/').filter(|(_, id)| id.len() > 18).map(|it| it.0.into()).unwrap_or(name);
        let mut lines =
            Vec::from_iter(requests.map(|it| format!("{} {}", it.action, without_id(resource(&it.resource)))));
        lines.sort();
        lines
    }
}

#[test]
fn a_launch_needs_its_parts_its_role_and_its_tags() {
    let aws = Aws::start();
    let needs = Needs::of(&aws);
    let (_, [subnet, _]) = aws.vpc_in_two_zones();
    aws.role("app", "ec2.amazonaws.com");
    aws.ok("CreateInstanceProfile", json!({"InstanceProfileName": "app"}));
    let adding =
        needs.of_call(&aws, "AddRoleToInstanceProfile", json!({"InstanceProfileName": "app", "RoleName": "app"}));
    assert_eq!(adding, ["iam:AddRoleToInstanceProfile instance-profile/app", "iam:PassRole role/app"]);

    let image = &aws.ok(
        "DescribeImages",
        json!({"Owners": ["amazon"], "Filters": [{"Name": "name", "Values": ["al2023-ami-2023*x86_64"]}]}),
    )["Images"][0];
    let data = json!({"ImageId": image["ImageId"], "InstanceType": "t3.micro", "IamInstanceProfile": {"Name": "app"}});
    let template =
        needs.of_call(&aws, "CreateLaunchTemplate", json!({"LaunchTemplateName": "web", "LaunchTemplateData": data}));
    assert_eq!(template, ["ec2:CreateLaunchTemplate launch-template"]);
    let tags = json!([{"ResourceType": "instance", "Tags": [{"Key": "Team", "Value": "a"}]}]);
    let launch = json!({"LaunchTemplate": {"LaunchTemplateName": "web"}, "SubnetId": subnet, "MinCount": 1, "MaxCount": 1, "TagSpecifications": tags});
    let expected = [
        "ec2:CreateTags instance",
        "ec2:RunInstances instance",
        "ec2:RunInstances launch-template",
        "ec2:RunInstances network-interface",
        "ec2:RunInstances security-group",
        "ec2:RunInstances subnet",
        "iam:PassRole role/app",
    ];
    assert_eq!(needs.of_call(&aws, "RunInstances", launch), expected);
}

#[test]
fn policies_know_some_calls_by_other_names_and_arns() {
    let aws = Aws::start();
    let needs = Needs::of(&aws);
    let key = aws.kms_key();
    aws.ok("CreateBucket", json!({"Bucket": "site"}));
    let tags = json!([{"Key": "Team", "Value": "a"}]);
    for (action, parameters, expected) in [
        ("HeadBucket", json!({"Bucket": "site"}), &["s3:ListBucket site"][..]),
        ("DeleteBucketCors", json!({"Bucket": "site"}), &["s3:PutBucketCORS site"]),
        (
            "PutObject",
            json!({"Bucket": "site", "Key": "a", "Tagging": "a=b"}),
            &["s3:PutObject site/a", "s3:PutObjectTagging site/a"],
        ),
        (
            "DeleteObject",
            json!({"Bucket": "site", "Key": "a", "VersionId": "null"}),
            &["s3:DeleteObjectVersion site/a"],
        ),
        ("CreateLogGroup", json!({"logGroupName": "app"}), &["logs:CreateLogGroup log-group:app:log-stream:"]),
        ("CreateTopic", json!({"Name": "news", "Tags": tags}), &["sns:CreateTopic news", "sns:TagResource news"]),
        ("CreateUser", json!({"UserName": "ada", "Path": "/ops/"}), &["iam:CreateUser user/ops/ada"]),
        ("DescribeVpcs", json!({}), &["ec2:DescribeVpcs *"]),
        ("DescribeDBInstances", json!({}), &["rds:DescribeDBInstances db:*"]),
        (
            "PutParameter",
            json!({"Name": "/a/b", "Value": "c", "Type": "SecureString", "KeyId": key, "Tags": tags}),
            &["kms:Encrypt key", "ssm:AddTagsToResource parameter/a/b", "ssm:PutParameter parameter/a/b"],
        ),
        ("GetCallerIdentity", json!({}), &[]),
    ] {
        assert_eq!(needs.of_call(&aws, action, parameters), expected, "{action}");
    }
}
