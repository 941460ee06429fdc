//! VPCs.

use ipnet::Ipv4Net;

use super::rules::{self, quota};
use super::{api, tags};
use crate::services::prelude::*;

const BLOCK_ASSOCIATION: Alias<Vpc> = Alias::new("vpc-cidr-association");

#[derive(Debug, Clone)]
pub struct Vpc {
    pub id: Id<Self>,
    /// The primary block comes first.
    pub blocks: Vec<Block>,
    pub tenancy: api::Tenancy,
    pub is_default: bool,
    pub has_dns_support: bool,
    pub has_dns_hostnames: bool,
    has_address_usage_metrics: bool,
}

#[derive(Debug, Clone)]
pub struct Block {
    association: String,
    pub cidr: Ipv4Net,
}

impl Resource for Vpc {
    const KIND: &Kind = &Kind::new("ec2:vpc", "InvalidVpcID.NotFound", "The vpc ID '{}' does not exist").prefix("vpc");

    type Description = api::Vpc;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::Vpc {
        let association = |block: &Block| api::VpcCidrBlockAssociation {
            association_id: Some(block.association.clone()),
            cidr_block: Some(block.cidr.to_string()),
            cidr_block_state: Some(api::VpcCidrBlockState {
                state: Some(api::VpcCidrBlockStateCode::Associated),
                status_message: None,
            }),
        };
        api::Vpc {
            vpc_id: self.id.shown(),
            state: Some(api::VpcState::Available),
            cidr_block: self.blocks.first().map(|block| block.cidr.to_string()),
            cidr_block_association_set: self.blocks.iter().map(association).collect(),
            instance_tenancy: Some(self.tenancy.clone()),
            is_default: Some(self.is_default),
            owner_id: cx.owner(),
            tags: tags::shown(cx, &self.id),
            ..Default::default()
        }
    }

    fn links(&self, links: &mut Links) {
        for block in &self.blocks {
            links.alias(&BLOCK_ASSOCIATION, &block.association);
        }
    }

    fn standing(&self) -> Standing {
        if self.is_default { Standing::Provided } else { Standing::Owned }
    }
}

impl Filterable for Vpc {
    const FILTERS: Filters<api::Vpc> = filters! {
        tags: tags;
        "cidr" | "cidr-block" => cidr_block,
        "cidr-block-association.association-id" => cidr_block_association_set.association_id,
        "cidr-block-association.cidr-block" => cidr_block_association_set.cidr_block,
        "cidr-block-association.state" => cidr_block_association_set.cidr_block_state.state,
        "dhcp-options-id" => dhcp_options_id,
        "is-default" => is_default,
        "owner-id" => owner_id,
        "state" => state,
        "vpc-id" => vpc_id,
    };
}

impl Vpc {
    fn new(tx: &mut Tx, cidr: Ipv4Net) -> Result<Self> {
        Ok(Self {
            id: tx.new_id()?,
            blocks: vec![Block { association: tx.new_alias_id(&BLOCK_ASSOCIATION, "vpc-cidr-assoc")?, cidr }],
            tenancy: api::Tenancy::Default,
            is_default: false,
            has_dns_support: true,
            has_dns_hostnames: false,
            has_address_usage_metrics: false,
        })
    }
}

pub fn create_default(tx: &mut Tx) -> Result<Id<Vpc>> {
    let cidr = Ipv4Net::new_assert([172, 31, 0, 0].into(), 16);
    let vpc = Vpc { is_default: true, has_dns_hostnames: true, ..Vpc::new(tx, cidr)? };
    Ok(tx.put(vpc).id.clone())
}

pub fn create_vpc(tx: &mut Tx, input: api::CreateVpcInput) -> Result<api::CreateVpcOutput> {
    let text = input
        .cidr_block
        .ok_or_else(|| error!("MissingParameter", "Either 'cidrBlock' or 'ipv4IpamPoolId' should be provided."))?;
    let Ok(cidr) = text.parse::<Ipv4Net>() else {
        refuse!(
            "InvalidParameterValue",
            "Value ({text}) for parameter cidrBlock is invalid. This is not a valid CIDR block."
        );
    };
    admit!(
        tx,
        rules::CIDR_RANGE,
        (16..=28).contains(&cidr.prefix_len()),
        "InvalidVpc.Range",
        "The CIDR '{text}' is invalid."
    );
    tx.admit_quota(
        quota::VPCS,
        tx.count::<Vpc>() + 1,
        "VpcLimitExceeded",
        "The maximum number of VPCs has been reached.",
    )?;
    let tags = tags::requested::<Vpc>(tx, &input.tag_specifications)?;

    let vpc = Vpc { tenancy: input.instance_tenancy.unwrap_or(api::Tenancy::Default), ..Vpc::new(tx, cidr.trunc())? };
    let vpc = tx.create(vpc, tags).describe(tx);
    Ok(api::CreateVpcOutput { vpc: Some(api::Vpc { state: Some(api::VpcState::Pending), ..vpc }) })
}

pub fn describe_vpcs(cx: &Snapshot, input: api::DescribeVpcsInput) -> Result<api::DescribeVpcsOutput> {
    let paging = Paging::new(input.max_results, input.next_token);
    let (vpcs, next_token) = describe::<Vpc>(cx, &input.vpc_ids, &input.filters, paging)?;
    Ok(api::DescribeVpcsOutput { vpcs, next_token })
}

pub fn describe_vpc_attribute(
    cx: &Snapshot,
    input: api::DescribeVpcAttributeInput,
) -> Result<api::DescribeVpcAttributeOutput> {
    use api::VpcAttributeName as Name;

    let vpc = cx.get::<Vpc>(&input.vpc_id)?;
    let if_asked = |name, value| (input.attribute == name).then_some(api::AttributeBooleanValue { value: Some(value) });
    Ok(api::DescribeVpcAttributeOutput {
        vpc_id: vpc.id.shown(),
        enable_dns_support: if_asked(Name::EnableDnsSupport, vpc.has_dns_support),
        enable_dns_hostnames: if_asked(Name::EnableDnsHostnames, vpc.has_dns_hostnames),
        enable_network_address_usage_metrics: if_asked(
            Name::EnableNetworkAddressUsageMetrics,
            vpc.has_address_usage_metrics,
        ),
    })
}

pub fn modify_vpc_attribute(tx: &mut Tx, input: api::ModifyVpcAttributeInput) -> Result<()> {
    let mut vpc = tx.edit::<Vpc>(&input.vpc_id)?;
    for (setting, given) in [
        (&mut vpc.has_dns_support, input.enable_dns_support),
        (&mut vpc.has_dns_hostnames, input.enable_dns_hostnames),
        (&mut vpc.has_address_usage_metrics, input.enable_network_address_usage_metrics),
    ] {
        *setting = given.and_then(|given| given.value).unwrap_or(*setting);
    }
    tx.put(vpc);
    Ok(())
}

pub fn delete_vpc(tx: &mut Tx, input: api::DeleteVpcInput) -> Result<()> {
    tx.delete::<Vpc>(&input.vpc_id).map(drop)
}

#[cfg(test)]
mod tests {
    use crate::testing::{Aws, json};

    #[test]
    fn a_block_is_checked_and_loses_its_host_bits() {
        let aws = Aws::start();
        assert!(
            aws.refused("CreateVpc", json!({"CidrBlock": "10.0.0.0/8"}), "InvalidVpc.Range").contains("10.0.0.0/8")
        );
        let vpc = &aws.ok("CreateVpc", json!({"CidrBlock": "100.68.0.18/18"}))["Vpc"];
        assert_eq!((&vpc["CidrBlock"], &vpc["State"]), (&json!("100.68.0.0/18"), &json!("pending")));
        assert_eq!(aws.ok("DescribeVpcs", json!({"VpcIds": [vpc["VpcId"]]}))["Vpcs"][0]["State"], "available");
    }
}
