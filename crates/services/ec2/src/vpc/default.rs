//! The default VPC, which every region starts with.

use ipnet::IpNet;
use mocklord_core::assume::Json;
use mocklord_core::store::Values;

use super::Vpc;
use crate::prelude::*;
use crate::subnet::{self, Subnet};
use crate::zone::Zone;
use crate::{cidr, dhcp_options, internet_gateway};

const BLOCK: IpNet = cidr::v4([172, 31, 0, 0], 16);
const SUBNET_LENGTH: u8 = 20;

pub fn create_defaults(tx: &mut Tx) -> Result<()> {
    tx.as_default("default-dhcp-options", dhcp_options::create_default)?;
    let vpc = tx.as_default("default-vpc", create)?;
    tx.as_default("default-gateway", |tx| internet_gateway::create_default(tx, &vpc))?;
    for zone in Zone::all(tx).into_iter().take(1 << (SUBNET_LENGTH - BLOCK.prefix_len())) {
        tx.as_default(&format!("default-subnet-{}", zone.name), |tx| create_subnet(tx, &vpc, zone))?;
    }
    Ok(())
}

/// `attributes` are those of an `aws_default_vpc`, or of any other VPC in Terraform's state.
pub fn vpc_values(attributes: &Json) -> Values {
    let is_default = attributes["default"] == true || attributes.get("existing_default_vpc").is_some();
    let names = [
        ("vpc", "id"),
        ("network-acl", "default_network_acl_id"),
        ("route-table", "main_route_table_id"),
        ("security-group", "default_security_group_id"),
    ];
    let value = |(name, attribute): (&str, &str)| {
        Some((format!("default-vpc/{name}"), attributes[attribute].as_str().filter(|id| !id.is_empty())?.into()))
    };
    names.into_iter().filter(|_| is_default).filter_map(value).collect()
}

/// The same for a subnet.
pub fn subnet_values(attributes: &Json) -> Values {
    let is_default = attributes["default_for_az"] == true || attributes.get("existing_default_subnet").is_some();
    let [id, vpc, zone] = ["id", "vpc_id", "availability_zone"].map(|name| attributes[name].as_str());
    let (true, Some(id), Some(vpc), Some(zone)) = (is_default, id, vpc, zone) else { return Values::new() };
    Values::from([("default-vpc/vpc".into(), vpc.into()), (format!("default-subnet-{zone}/subnet"), id.into())])
}

fn create(tx: &mut Tx) -> Result<Arc<Vpc>> {
    let id = tx.new_id()?;
    Vpc { is_default: true, has_dns_hostnames: true, ..Vpc::new(tx, id, BLOCK)? }
        .create_with_defaults(tx, Tags::default())
}

fn create_subnet(tx: &mut Tx, vpc: &Vpc, zone: Zone) -> Result<Arc<Subnet>> {
    let mut blocks = (0..).map_while(|index| cidr::part(BLOCK, SUBNET_LENGTH, index));
    let Some(block) = blocks.find(|&block| Subnet::overlapping(tx, &vpc.id, block).is_none()) else {
        refuse!(
            code::DEFAULT_SUBNET_CIDR_NOT_AVAILABLE,
            [About::Account],
            "The default VPC has no free /{SUBNET_LENGTH} block for a subnet"
        )
    };
    let id = tx.new_id()?;
    let mut subnet = Subnet::new(tx, id, vpc, zone, Some(block))?;
    (subnet.is_default, subnet.maps_public_address) = (true, true);
    Ok(tx.put(subnet))
}

pub fn create_default_vpc(tx: &mut Tx, _: api::CreateDefaultVpcInput) -> Result<api::CreateDefaultVpcOutput> {
    ensure!(
        Vpc::default_of(tx).is_none(),
        code::DEFAULT_VPC_ALREADY_EXISTS,
        [About::Account],
        "A Default VPC already exists for this account in this region."
    );
    let vpc = create(tx)?;
    internet_gateway::create_default(tx, &vpc)?;
    for zone in Zone::all(tx) {
        create_subnet(tx, &vpc, zone)?;
    }
    Ok(api::CreateDefaultVpcOutput { vpc: Some(tx.shown_as(&*vpc, api::VpcState::Pending)) })
}

pub fn create_default_subnet(
    tx: &mut Tx,
    input: api::CreateDefaultSubnetInput,
) -> Result<api::CreateDefaultSubnetOutput> {
    let Some(vpc) = Vpc::default_of(tx) else {
        refuse!(
            code::DEFAULT_VPC_DOES_NOT_EXIST,
            [About::Account],
            "No default VPC exists for this account in this region."
        )
    };
    let zone = Zone::requested(tx, &input.availability_zone, &input.availability_zone_id, subnet::unknown_zone)?;
    let zone = required(zone, "availabilityZone")?;
    if let Some(other) = Subnet::default_in(tx, &zone) {
        refuse!(
            code::DEFAULT_SUBNET_ALREADY_EXISTS_IN_AVAILABILITY_ZONE,
            [AvailabilityZone, other.id.conflict()],
            "'{}' is already the default subnet in {}.",
            other.id,
            zone.name
        );
    }
    Ok(api::CreateDefaultSubnetOutput { subnet: Some(create_subnet(tx, &vpc, zone)?.describe(tx)) })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn the_default_vpc_can_be_taken_apart_and_made_again() {
        let aws = Aws::start().in_region("eu-west-1");
        aws.refused("CreateDefaultVpc", json!({}), "DefaultVpcAlreadyExists");
        let gateway = &aws.ok("DescribeInternetGateways", json!({}))["InternetGateways"][0];
        let (gateway, vpc) = (&gateway["InternetGatewayId"], &gateway["Attachments"][0]["VpcId"]);
        aws.ok("DetachInternetGateway", json!({"InternetGatewayId": gateway, "VpcId": vpc}));
        for subnet in each(&aws.ok("DescribeSubnets", json!({}))["Subnets"], "SubnetId") {
            aws.ok("DeleteSubnet", json!({"SubnetId": subnet}));
        }
        aws.ok("DeleteVpc", json!({"VpcId": vpc}));
        aws.refused("CreateSecurityGroup", json!({"GroupName": "a", "Description": "a"}), "VPCIdNotSpecified");

        assert_eq!(aws.ok("CreateDefaultVpc", json!({}))["Vpc"]["CidrBlock"], "172.31.0.0/16");
        assert_eq!(each(&aws.ok("DescribeSubnets", json!({}))["Subnets"], "MapPublicIpOnLaunch"), [true; 3]);
    }
}
