use crate::fixtures::{Aws, Json, json, with};

fn policy(statements: Json) -> String {
    json!({"Version": "2012-10-17", "Statement": statements}).to_string()
}

fn decisions(reply: &Json) -> Vec<&str> {
    reply["EvaluationResults"].as_array().unwrap().iter().map(|it| it["EvalDecision"].as_str().unwrap()).collect()
}

#[test]
fn a_custom_policy_is_judged_by_the_keys_that_are_given() {
    let aws = Aws::start();
    let text = "{\"Statement\": [\n  {\"Effect\": \"Allow\", \"Action\": \"s3:Get*\", \"Resource\": \"*\",\n   \
                \"Condition\": {\"IpAddress\": {\"aws:SourceIp\": \"10.0.0.0/8\"}}}]}";
    let question = json!({"PolicyInputList": [text], "ActionNames": ["s3:GetObject", "s3:PutObject"]});
    let reply = aws.ok("SimulateCustomPolicy", question.clone());
    assert_eq!(decisions(&reply), ["implicitDeny", "implicitDeny"]);
    assert_eq!(reply["EvaluationResults"][0]["MissingContextValues"], json!(["aws:SourceIp"]));

    let address = json!([{"ContextKeyName": "aws:SourceIp", "ContextKeyType": "ip", "ContextKeyValues": ["10.1.2.3"]}]);
    let reply = aws.ok("SimulateCustomPolicy", with(question, json!({"ContextEntries": address})));
    assert_eq!(decisions(&reply), ["allowed", "implicitDeny"]);
    let matched = json!([{
        "SourcePolicyId": "PolicyInputList.1",
        "SourcePolicyType": "none",
        "StartPosition": {"Line": 2, "Column": 4},
        "EndPosition": {"Line": 3, "Column": 63},
    }]);
    assert_eq!(reply["EvaluationResults"][0]["MatchedStatements"], matched);
    let keys = aws.ok("GetContextKeysForCustomPolicy", json!({"PolicyInputList": [text, text]}));
    assert_eq!(keys["ContextKeyNames"], json!(["aws:SourceIp"]));
}

#[test]
fn the_most_restrictive_resource_decides() {
    let aws = Aws::start();
    let text = policy(json!([
        {"Effect": "Allow", "Action": "s3:*", "Resource": "*"},
        {"Effect": "Deny", "Action": "s3:*", "Resource": "arn:aws:s3:::vault/*"},
    ]));
    let resources = ["arn:aws:s3:::site/a", "arn:aws:s3:::vault/a"];
    let question = json!({"PolicyInputList": [text], "ActionNames": ["s3:GetObject"], "ResourceArns": resources});
    let reply = aws.ok("SimulateCustomPolicy", question);
    assert_eq!(decisions(&reply), ["explicitDeny"]);
    let each = &reply["EvaluationResults"][0]["ResourceSpecificResults"];
    assert_eq!([&each[0]["EvalResourceDecision"], &each[1]["EvalResourceDecision"]], ["allowed", "explicitDeny"]);
}

#[test]
fn another_accounts_resource_has_to_admit_the_caller() {
    let aws = Aws::start();
    let caller = "arn:aws:iam::123456789012:user/ada";
    let question = json!({
        "PolicyInputList": [policy(json!({"Effect": "Allow", "Action": "s3:*", "Resource": "*"}))],
        "ActionNames": ["s3:GetObject", "s3:PutObject"],
        "ResourceArns": ["arn:aws:s3:::theirs/a"],
        "ResourceOwner": "arn:aws:iam::111122223333:root",
        "ResourcePolicy": policy(json!({"Effect": "Allow", "Principal": {"AWS": caller}, "Action": "s3:Get*", "Resource": "*"})),
    });
    aws.refused("SimulateCustomPolicy", question.clone(), "InvalidInput");
    let reply = aws.ok("SimulateCustomPolicy", with(question, json!({"CallerArn": caller})));
    assert_eq!(decisions(&reply), ["allowed", "implicitDeny"]);
}

#[test]
fn every_level_of_an_organization_has_to_allow() {
    let aws = Aws::start();
    let allowing = |action| policy(json!({"Effect": "Allow", "Action": action, "Resource": "*"}));
    let levels = ["*", "s3:*"].map(|action| json!({"ServiceControlPolicyInputList": [allowing(action)]}));
    let actions = ["s3:GetObject", "ec2:RunInstances"];
    let question = json!({"PolicyInputList": [allowing("*")], "ActionNames": actions, "OrderedOrganizationPolicyInputList": levels});
    let reply = aws.ok("SimulateCustomPolicy", question);
    assert_eq!(decisions(&reply), ["allowed", "implicitDeny"]);
    assert_eq!(reply["EvaluationResults"][1]["OrganizationsDecisionDetail"]["AllowedByOrganizations"], false);
}

#[test]
fn a_user_has_their_groups_policies_within_their_boundary() {
    let aws = Aws::start();
    let managed = |name| format!("arn:aws:iam::aws:policy/{name}");
    let user = aws.ok("CreateUser", json!({"UserName": "ada", "PermissionsBoundary": managed("AmazonS3FullAccess")}));
    aws.ok("CreateGroup", json!({"GroupName": "readers"}));
    aws.ok("AttachGroupPolicy", json!({"GroupName": "readers", "PolicyArn": managed("ReadOnlyAccess")}));
    aws.ok("AddUserToGroup", json!({"GroupName": "readers", "UserName": "ada"}));
    let own =
        policy(json!({"Effect": "Allow", "Action": "s3:PutObject", "Resource": "arn:aws:s3:::home/${aws:username}/*"}));
    aws.ok("PutUserPolicy", json!({"UserName": "ada", "PolicyName": "own", "PolicyDocument": own}));
    let question = json!({
        "PolicySourceArn": user["User"]["Arn"],
        "ActionNames": ["s3:GetObject", "s3:PutObject", "ec2:DescribeVpcs"],
        "ResourceArns": ["arn:aws:s3:::home/ada/a"],
    });
    let reply = aws.ok("SimulatePrincipalPolicy", question.clone());
    assert_eq!(decisions(&reply), ["allowed", "allowed", "implicitDeny"]);
    let source = |index: usize| &reply["EvaluationResults"][index]["MatchedStatements"][0]["SourcePolicyType"];
    assert_eq!([source(0), source(1)], ["aws-managed", "user"]);
    assert_eq!(
        reply["EvaluationResults"][2]["PermissionsBoundaryDecisionDetail"]["AllowedByPermissionsBoundary"],
        false
    );

    let without = |excluded| {
        aws.ok("SimulatePrincipalPolicy", with(question.clone(), json!({"PolicyExclusionList": [excluded]})))
    };
    assert_eq!(decisions(&without(json!({"PolicyType": "permission-boundary"}))), ["allowed"; 3]);
    assert_eq!(
        decisions(&without(json!({"PolicyArn": managed("Read*")}))),
        ["implicitDeny", "allowed", "implicitDeny"]
    );
    let inline = json!({"PolicyName": "own", "AttachmentType": "user", "AttachmentName": "ada"});
    assert_eq!(
        decisions(&without(json!({"InlinePolicyIdentifier": inline}))),
        ["allowed", "implicitDeny", "implicitDeny"]
    );
    let keys = aws.ok("GetContextKeysForPrincipalPolicy", json!({"PolicySourceArn": user["User"]["Arn"]}));
    assert!(keys["ContextKeyNames"].as_array().unwrap().contains(&json!("aws:username")));
}

#[test]
fn a_malformed_policy_and_a_missing_role_are_refused() {
    let aws = Aws::start();
    let actions = ["s3:GetObject"];
    let said =
        aws.refused("SimulateCustomPolicy", json!({"PolicyInputList": ["{"], "ActionNames": actions}), "InvalidInput");
    assert!(said.contains("PolicyInputList.1"), "{said}");
    let role = "arn:aws:iam::123456789012:role/gone";
    aws.refused("SimulatePrincipalPolicy", json!({"PolicySourceArn": role, "ActionNames": actions}), "NoSuchEntity");
}
