//! What a stack may take from outside, and how each is made for it.

use mocklord_core::assume::{
    Adapted, Answer, Assumer, Assumption, Finds, Json, LookUp, PUBLIC_KEY, Wanted, WhenNamed, json,
};
use mocklord_wire::model::json::{self as shapes, Style};
use mocklord_wire::model::{Blob, Fields};

use crate::address::Address;
use crate::image::Image;
use crate::internet_gateway::InternetGateway;
use crate::prelude::*;
use crate::route_table::RouteTable;
use crate::security_group::SecurityGroup;
use crate::subnet::Subnet;
use crate::transit::TransitGateway;
use crate::vpc::{Vpc, default};

const USUAL_BLOCK: &str = "10.0.0.0/16";
/// Assumed subnets lie here, away from any that the stack may add to their VPC.
const SPARE_BLOCK: &str = "100.64.0.0/16";
/// How many zones get an assumed subnet, which is enough for whatever needs several.
const ZONES: u8 = 3;
/// AWS's limit for one launch template.
const MOST_VERSIONS: u64 = 10_000;

pub static ADDRESS: Assumption = Assumption::new(
    |assumer, id, wanted| create(assumer, Address::KIND, id, wanted, "ec2:AllocateAddress", json!({})),
    WhenNamed::Assume,
    &[LookUp::new("aws_eip", "an Elastic IP", Finds::ById("id"))],
);

pub static IMAGE: Assumption = Assumption::new(
    image,
    WhenNamed::Demand(rules::AMI),
    &[
        LookUp::new("aws_ami", "an image", Finds::Otherwise(look_up_image)),
        LookUp::new("aws_ami_ids", "an image", Finds::Ids(1)),
    ],
)
.adapting(|_, _, _, error| (error.rule() == Some(rules::IMAGE_FITS_TYPE.name)).then_some(Adapted::BeyondRule));

pub static INTERNET_GATEWAY: Assumption = Assumption::new(
    |assumer, id, wanted| create(assumer, InternetGateway::KIND, id, wanted, "ec2:CreateInternetGateway", json!({})),
    WhenNamed::Assume,
    &[],
);

pub static KEY_PAIR: Assumption = Assumption::new(
    key_pair,
    WhenNamed::Demand(rules::KEY_PAIR),
    &[LookUp::new("aws_key_pair", "a key pair", Finds::ByName("key_name"))],
);

pub static ROUTE_TABLE: Assumption = Assumption::new(
    route_table,
    WhenNamed::Assume,
    &[
        LookUp::new("aws_route_table", "a route table", Finds::ById("route_table_id")),
        LookUp::new("aws_route_tables", "a route table", Finds::Ids(1)),
    ],
);

pub static SECURITY_GROUP: Assumption = Assumption::new(
    security_group,
    WhenNamed::Assume,
    &[
        LookUp::new("aws_security_group", "a security group", Finds::ById("id")),
        LookUp::new("aws_security_groups", "a security group", Finds::Ids(1)),
    ],
);

pub static SUBNET: Assumption = Assumption::new(
    subnet,
    WhenNamed::Assume,
    &[
        LookUp::new("aws_subnet", "a subnet", Finds::ById("id")),
        LookUp::new("aws_subnets", "subnets in three zones", Finds::Otherwise(look_up_subnets)),
        LookUp::new("aws_subnet_ids", "subnets in three zones", Finds::Otherwise(look_up_subnets)),
    ],
)
.exact(default::subnet_values);

pub static TRANSIT_GATEWAY: Assumption = Assumption::new(
    |assumer, id, wanted| create(assumer, TransitGateway::KIND, id, wanted, "ec2:CreateTransitGateway", json!({})),
    WhenNamed::Assume,
    &[LookUp::new("aws_ec2_transit_gateway", "a transit gateway", Finds::ById("id"))],
);

pub static VPC: Assumption = Assumption::new(
    vpc,
    WhenNamed::Assume,
    &[LookUp::new("aws_vpc", "a VPC", Finds::ById("id")), LookUp::new("aws_vpcs", "a VPC", Finds::Ids(1))],
)
.adapting(widen_for_subnet)
.exact(default::vpc_values);

/// Creates a resource with this ID, and with the tags that are looked for.
fn create(
    assumer: &mut dyn Assumer,
    kind: &Kind,
    id: &str,
    wanted: &Wanted,
    action: &str,
    parameters: Json,
) -> Result<()> {
    assumer.create(kind, id, action, parameters)?;
    let tags: Vec<Json> = wanted.tags().into_iter().map(|(key, value)| json!({"Key": key, "Value": value})).collect();
    if tags.is_empty() {
        return Ok(());
    }
    assumer.call("ec2:CreateTags", json!({"Resources": [id], "Tags": tags}))
}

/// It gets what most stacks expect of one, but for what the stack may add itself.
fn vpc(assumer: &mut dyn Assumer, id: &str, wanted: &Wanted) -> Result<()> {
    let block = wanted_block(wanted).unwrap_or(USUAL_BLOCK.into());
    create(assumer, Vpc::KIND, id, wanted, "ec2:CreateVpc", json!({"CidrBlock": block}))?;
    assumer.call("ec2:ModifyVpcAttribute", json!({"VpcId": id, "EnableDnsHostnames": {"Value": true}}))?;
    let associations = wanted.arguments["cidr_block_associations"].as_array().into_iter().flatten();
    for other in associations.filter_map(|it| it["cidr_block"].as_str()).filter(|other| *other != block) {
        widen(assumer, id, other)?;
    }
    if let Some(block) = wanted.text("ipv6_cidr_block") {
        let parameters = json!({"VpcId": id, "AmazonProvidedIpv6CidrBlock": true});
        assumer.call_with("ec2:AssociateVpcCidrBlock", parameters, [("ipv6-block".into(), block.into())].into())?;
    }
    if assumer.is_in_stack(InternetGateway::KIND) {
        return Ok(());
    }
    let gateway = assumer.one(InternetGateway::KIND, &Wanted::keyed(id));
    assumer.call("ec2:AttachInternetGateway", json!({"VpcId": id, "InternetGatewayId": gateway}))
}

/// The VPC that is asked for, or else the likeliest one from outside.
fn home(assumer: &mut dyn Assumer, wanted: &Wanted) -> String {
    let assumed = assumer.assumed(Vpc::KIND).into_iter().next();
    let Some(vpc) = wanted.find("vpc_id", &["vpc-id"]).or(assumed).or(assumer.first_named(Vpc::KIND)) else {
        let wanted = Wanted::keyed(assumer.snapshot().region());
        return assumer.one(Vpc::KIND, &wanted);
    };
    assumer.assume(Vpc::KIND.name, &vpc, &Wanted::default());
    vpc
}

fn widen(assumer: &mut dyn Assumer, vpc: &str, block: &str) -> Result<()> {
    assumer.call("ec2:AssociateVpcCidrBlock", json!({"VpcId": vpc, "CidrBlock": block}))
}

fn widen_for_subnet(assumer: &mut dyn Assumer, vpc: &str, call: &Fields, error: &Error) -> Option<Adapted> {
    let block = call.get("CidrBlock")?.as_text().filter(|_| error.code() == code::INVALID_SUBNET_RANGE)?;
    widen(assumer, vpc, block).ok().map(|()| Adapted::Changed)
}

fn subnet(assumer: &mut dyn Assumer, id: &str, wanted: &Wanted) -> Result<()> {
    let vpc = home(assumer, wanted);
    let number = assumer.assumed(Subnet::KIND).len();
    let block = wanted_block(wanted);
    // This fails if the VPC has those addresses already.
    let _ = widen(assumer, &vpc, block.as_deref().unwrap_or(SPARE_BLOCK));
    let block = block.unwrap_or_else(|| format!("100.64.{number}.0/24"));
    let zone = wanted_zone(wanted).or_else(|| nth_zone(&assumer.snapshot(), number));
    let ipv6_block = wanted.text("ipv6_cidr_block");
    let parameters = json!({"VpcId": vpc, "CidrBlock": block, "Ipv6CidrBlock": ipv6_block, "AvailabilityZone": zone});
    create(assumer, Subnet::KIND, id, wanted, "ec2:CreateSubnet", parameters)
}

/// Goes round the region's first zones.
fn nth_zone(cx: &Snapshot, number: usize) -> Option<String> {
    let region = cx.catalog().region(cx.region())?;
    region.zones.iter().take(ZONES.into()).cycle().nth(number).map(|zone| zone.name.to_string())
}

fn look_up_subnets(assumer: &mut dyn Assumer, wanted: &Wanted) -> Option<Answer> {
    let count = if wanted_zone(wanted).is_some() { 1 } else { ZONES };
    assumer.answer(Subnet::KIND, &Finds::Ids(count), wanted)
}

fn wanted_block(wanted: &Wanted) -> Option<String> {
    wanted.find("cidr_block", &["cidr", "cidr-block"])
}

fn wanted_zone(wanted: &Wanted) -> Option<String> {
    wanted.find("availability_zone", &["availability-zone"])
}

fn security_group(assumer: &mut dyn Assumer, id: &str, wanted: &Wanted) -> Result<()> {
    let name = wanted.find("name", &["group-name"]).unwrap_or(id.into());
    let parameters = json!({"VpcId": home(assumer, wanted), "GroupName": name, "Description": name});
    create(assumer, SecurityGroup::KIND, id, wanted, "ec2:CreateSecurityGroup", parameters)
}

fn route_table(assumer: &mut dyn Assumer, id: &str, wanted: &Wanted) -> Result<()> {
    let parameters = json!({"VpcId": home(assumer, wanted)});
    create(assumer, RouteTable::KIND, id, wanted, "ec2:CreateRouteTable", parameters)
}

fn key_pair(assumer: &mut dyn Assumer, name: &str, _: &Wanted) -> Result<()> {
    let material = shapes::to_value(&Blob(PUBLIC_KEY.into()), Style::Plain);
    assumer.call("ec2:ImportKeyPair", json!({"KeyName": name, "PublicKeyMaterial": material}))
}

fn image(assumer: &mut dyn Assumer, id: &str, wanted: &Wanted) -> Result<()> {
    let is_public = assumer.call("ec2:DescribeImages", json!({"ImageIds": [id]})).is_ok();
    ensure!(!is_public, code::INVALID_AMI_NAME_DUPLICATE, [Image::KIND.conflict(id)], "The image {id} exists");
    let name = wanted.find("name", &["name"]).unwrap_or(id.into());
    let by_name = if name.contains("arm64") || name.contains("aarch64") { "arm64" } else { "x86_64" };
    let root = json!({"VolumeSize": 8, "VolumeType": "gp3", "DeleteOnTermination": true});
    let parameters = json!({
        "Name": name,
        "Architecture": wanted.find("architecture", &["architecture"]).unwrap_or(by_name.into()),
        "VirtualizationType": "hvm",
        "EnaSupport": true,
        "RootDeviceName": "/dev/sda1",
        "BlockDeviceMappings": [{"DeviceName": "/dev/sda1", "Ebs": root}],
    });
    create(assumer, Image::KIND, id, wanted, "ec2:RegisterImage", parameters)
}

fn look_up_image(assumer: &mut dyn Assumer, wanted: &Wanted) -> Option<Answer> {
    let id = assumer.one(Image::KIND, wanted);
    Some(Answer::ReadBy(json!({"filter": [{"name": "image-id", "values": [id]}], "owners": ["self"]})))
}

pub fn unprotect_instance(assumer: &mut dyn Assumer, id: &str) -> Result<()> {
    ["DisableApiTermination", "DisableApiStop"].into_iter().try_for_each(|protection| {
        assumer.call("ec2:ModifyInstanceAttribute", json!({"InstanceId": id, protection: {"Value": false}}))
    })
}

/// Each version is a copy of the latest, which is the only one that a state has.
pub fn restore_launch_template(assumer: &mut dyn Assumer, attributes: &Json) -> Result<()> {
    let id = &attributes["id"];
    let latest = attributes["latest_version"].as_u64().unwrap_or_default().min(MOST_VERSIONS);
    for _ in 1..latest {
        let copy = json!({"LaunchTemplateId": id, "SourceVersion": "1", "LaunchTemplateData": {}});
        assumer.call("ec2:CreateLaunchTemplateVersion", copy)?;
    }
    let Some(default) = attributes["default_version"].as_u64().filter(|&version| version > 1) else { return Ok(()) };
    assumer.call("ec2:ModifyLaunchTemplate", json!({"LaunchTemplateId": id, "DefaultVersion": default.to_string()}))
}
