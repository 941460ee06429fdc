//! The EC2 calls that several sections make.

use anyhow::{Context, Result};

use super::client::Client;

/// The text of the first element with this name.
pub fn element(reply: &str, name: &str) -> Result<String> {
    let text = reply.split_once(&format!("<{name}>")).and_then(|(_, rest)| rest.split_once('<'));
    Ok(text.with_context(|| format!("no {name} in {reply}"))?.0.to_owned())
}

pub fn create_vpc(client: &mut Client) -> Result<String> {
    element(&client.ec2("Action=CreateVpc&CidrBlock=10.0.0.0/16")?, "vpcId")
}

/// Creates the security group with this number, and returns its ID.
pub fn create_group(client: &mut Client, vpc: &str, number: usize) -> Result<String> {
    let form = format!("Action=CreateSecurityGroup&VpcId={vpc}&GroupName=g{number}&GroupDescription=g");
    element(&client.ec2(&form)?, "groupId")
}

pub fn describe_vpc(vpc: &str) -> String {
    format!("Action=DescribeVpcs&VpcId.1={vpc}")
}

pub fn describe_group(group: &str) -> String {
    format!("Action=DescribeSecurityGroups&GroupId.1={group}")
}

/// A write that changes the state whenever `value` is new, and never makes it larger.
pub fn tag_vpc(vpc: &str, value: &str) -> String {
    format!("Action=CreateTags&ResourceId.1={vpc}&Tag.1.Key=n&Tag.1.Value={value}")
}
