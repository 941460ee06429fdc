//! The codecs against literal requests and replies in the form of AWS's API references. The other tests' client is built
//! from the same tables as the server, so it would share a mistake in them.

use crate::fixtures::Aws;

fn send(aws: &Aws, service: &str, headers: &[(&str, &str)], body: &str) -> String {
    let authorization = format!("AWS4-HMAC-SHA256 Credential=a/20260101/us-east-1/{service}/aws4_request, Signature=0");
    let reply = aws.http("POST", "/", &[&[("Authorization", &*authorization)], headers].concat(), body.as_bytes());
    assert_eq!(reply.status, 200, "{}", reply.body);
    reply.body
}

#[track_caller]
fn assert_has(reply: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(reply.contains(part), "{part} is not in {reply}"));
}

#[test]
fn ec2_query() {
    let aws = Aws::start();
    let create = "Action=CreateSecurityGroup&GroupName=web&GroupDescription=a+%26+b\
        &TagSpecification.1.ResourceType=security-group&TagSpecification.1.Tag.1.Key=k&TagSpecification.1.Tag.1.Value=v";
    send(&aws, "ec2", &[], create);
    let authorize = "Action=AuthorizeSecurityGroupIngress&GroupName=web&IpPermissions.1.IpProtocol=tcp\
        &IpPermissions.1.FromPort=80&IpPermissions.1.ToPort=81&IpPermissions.1.IpRanges.1.CidrIp=192.0.2.0%2F24";
    assert_has(&send(&aws, "ec2", &[], authorize), &["<return>true</return>", "<securityGroupRuleSet><item>"]);
    assert_has(
        &send(&aws, "ec2", &[], "Action=DescribeSecurityGroups&Filter.1.Name=group-name&Filter.1.Value.1=web"),
        &[
            r#"<DescribeSecurityGroupsResponse xmlns="http://ec2.amazonaws.com/doc/2016-11-15"#,
            "<securityGroupInfo><item><groupDescription>a &amp; b</groupDescription>",
            "<ipPermissions><item><fromPort>80</fromPort><ipProtocol>tcp</ipProtocol>",
            "<ipRanges><item><cidrIp>192.0.2.0/24</cidrIp></item></ipRanges>",
            "<tagSet><item><key>k</key><value>v</value></item></tagSet>",
        ],
    );
}

#[test]
fn aws_query() {
    let aws = Aws::start();
    let create = "Action=CreateDBInstance&DBInstanceIdentifier=app&Engine=postgres&DBInstanceClass=db.t3.micro\
        &AllocatedStorage=20&MasterUsername=app&MasterUserPassword=long-enough-1&Tags.Tag.1.Key=k&Tags.Tag.1.Value=v\
        &EnableCloudwatchLogsExports.member.1=postgresql";
    send(&aws, "rds", &[], create);
    assert_has(
        &send(
            &aws,
            "rds",
            &[],
            "Action=DescribeDBInstances&Filters.Filter.1.Name=engine&Filters.Filter.1.Values.Value.1=postgres",
        ),
        &[
            r#"<DescribeDBInstancesResponse xmlns="http://rds.amazonaws.com/doc/2014-10-31/">"#,
            "<DescribeDBInstancesResult><DBInstances><DBInstance>",
            "<EnabledCloudwatchLogsExports><member>postgresql</member></EnabledCloudwatchLogsExports>",
            "<Subnets><Subnet>",
            "<TagList><Tag><Key>k</Key><Value>v</Value></Tag></TagList>",
            "<VpcSecurityGroups><VpcSecurityGroupMembership><Status>active</Status>",
            "</DescribeDBInstancesResult><ResponseMetadata><RequestId>",
        ],
    );
}

#[test]
fn aws_json() {
    let aws = Aws::start();
    let created = r#"{"action": "CreateSecret", "time": "2026-01-01T00:00:00.5Z", "parameters": {"Name": "a"}}"#;
    aws.replay(created);
    let call = |action: &str, body| {
        send(&aws, "secretsmanager", &[("X-Amz-Target", &format!("secretsmanager.{action}"))], body)
    };
    call("PutSecretValue", r#"{"SecretId": "a", "SecretBinary": "AP8="}"#);
    assert_has(
        &call("GetSecretValue", r#"{"SecretId": "a"}"#),
        &[r#""SecretBinary":"AP8=""#, r#""VersionStages":["AWSCURRENT"]"#],
    );
    assert_has(&call("DescribeSecret", r#"{"SecretId": "a"}"#), &[r#""CreatedDate":1767225600.5"#]);
}
