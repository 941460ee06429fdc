//! What a stack may take from outside, and how each is made for it.

use mocklord_core::assume::{Assumption, Finds, LookUp, WhenNamed, json};

const TRUSTS_ANYONE: &str =
    r#"{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"sts:AssumeRole","Principal":{"AWS":"*"}}]}"#;

pub static ROLE: Assumption = Assumption::new(
    |assumer, name, _| {
        assumer.call("iam:CreateRole", json!({"RoleName": name, "AssumeRolePolicyDocument": TRUSTS_ANYONE}))
    },
    WhenNamed::Assume,
    &[LookUp::new("aws_iam_role", "a role", Finds::ByName("name"))],
);

pub static INSTANCE_PROFILE: Assumption = Assumption::new(
    |assumer, name, _| assumer.call("iam:CreateInstanceProfile", json!({"InstanceProfileName": name})),
    WhenNamed::Refuse,
    &[LookUp::new("aws_iam_instance_profile", "an instance profile", Finds::ByName("name"))],
);
