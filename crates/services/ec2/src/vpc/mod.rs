//! VPCs.

pub mod blocks;
pub mod classic_link;
pub mod default;
pub mod public_access;

use ipnet::IpNet;

use self::blocks::Block;
use super::cidr::{self, Family};
use super::dhcp_options::DhcpOptions;
use super::internet_gateway::InternetGateway;
use super::ipam::allocation::{self, BlockRequest, block_requests};
use super::prelude::*;
use super::{acl, route_table, security_group};

const DEFAULT: Alias<Vpc> = Alias::new("default-vpc");

#[derive(Debug, Clone)]
pub struct Vpc {
    pub id: Id<Self>,
    /// The primary block comes first.
    blocks: Vec<Block>,
    /// The disassociated blocks that are still shown.
    former_blocks: Vec<Block>,
    pub tenancy: api::Tenancy,
    pub dhcp_options: Option<Id<DhcpOptions>>,
    pub is_default: bool,
    pub has_dns_support: bool,
    pub has_dns_hostnames: bool,
    has_address_usage_metrics: bool,
}

impl Resource for Vpc {
    const KIND: &Kind = &Kind::known(known::VPC, code::INVALID_VPC_ID_NOT_FOUND, "The vpc ID '{}' does not exist")
        .terraform(&[
            "aws_vpc",
            "aws_default_vpc",
            "aws_vpc_ipv4_cidr_block_association",
            "aws_vpc_ipv6_cidr_block_association",
        ])
        .holds_no_data()
        .assumed(&crate::assume::VPC)
        .takes_seconds(1)
        .prefix("vpc");

    id_and_description!(api::Vpc);

    fn describe(&self, cx: &Snapshot) -> api::Vpc {
        let state = |block: &Block, settled| cx.state_of_part(&self.id, &block.association, settled);
        let current = self.blocks.iter().map(|it| (it, state(it, api::VpcCidrBlockStateCode::Associated)));
        let former = self.former_blocks.iter().rev();
        let former = former.map(|it| (it, state(it, api::VpcCidrBlockStateCode::Disassociated)));
        let ipv4 = current.clone().chain(former.clone());
        let ipv6 = former.chain(current);
        api::Vpc {
            vpc_id: self.id.shown(),
            state: cx.state_of(&self.id, api::VpcState::Available),
            cidr_block: self.cidrs().next().map(cidr::shown),
            cidr_block_association_set: ipv4.filter_map(|(block, state)| block.as_ipv4(&state)).collect(),
            ipv6_cidr_block_association_set: ipv6.filter_map(|(block, state)| block.as_ipv6(cx, &state)).collect(),
            dhcp_options_id: self.dhcp_options.as_ref().map_or_else(|| text("default"), Id::shown),
            instance_tenancy: Some(self.tenancy.clone()),
            is_default: Some(self.is_default),
            block_public_access_states: public_access::states(cx, &[self.id.as_str()]),
            owner_id: cx.owner(),
            tags: tags::shown(cx, &self.id),
            ..Default::default()
        }
    }

    fn setup(&self, _: &Snapshot, setup: &mut Setup) {
        setup.show("EnableDnsSupport", &self.has_dns_support);
        setup.show("EnableDnsHostnames", &self.has_dns_hostnames);
        setup.show("EnableNetworkAddressUsageMetrics", &self.has_address_usage_metrics);
    }

    fn links(&self, links: &mut Links) {
        self.blocks.iter().for_each(|block| links.alias(&blocks::ASSOCIATION, &block.association));
        self.dhcp_options.iter().for_each(|options| links.holds(options));
        if self.is_default {
            links.alias(&DEFAULT, "");
        }
    }

    fn ownership(&self) -> Ownership {
        provided_if(self.is_default)
    }

    fn add_to_network(&self, cx: &Snapshot, network: &mut view::Network) {
        let internet_gateway = InternetGateway::of(cx, &self.id).map(|gateway| (&gateway.id).into());
        let vpc = view::Vpc {
            component: view::Component::new(cx, &self.id),
            blocks: self.cidrs().collect(),
            internet_gateway,
        };
        network.vpcs.insert((&self.id).into(), vpc);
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
        "instance-tenancy" => instance_tenancy,
        "ipv6-cidr-block-association.association-id" => ipv6_cidr_block_association_set.association_id,
        "ipv6-cidr-block-association.ipv6-cidr-block" => ipv6_cidr_block_association_set.ipv6_cidr_block,
        "ipv6-cidr-block-association.ipv6-pool" => ipv6_cidr_block_association_set.ipv6_pool,
        "ipv6-cidr-block-association.state" => ipv6_cidr_block_association_set.ipv6_cidr_block_state.state,
        "is-default" => is_default,
        "owner-id" => owner_id,
        "state" => state,
        "vpc-id" => vpc_id,
    };
}

impl Vpc {
    pub fn default_of(cx: &Snapshot) -> Option<Arc<Self>> {
        cx.find_by(&DEFAULT, "")
    }

    /// The VPC of a request that names none.
    pub fn default_or_refuse(cx: &Snapshot) -> Result<Arc<Self>> {
        Self::default_of(cx)
            .ok_or_else(|| error!(code::VPC_ID_NOT_SPECIFIED, [About::Account], "No default VPC for this user"))
    }

    pub fn cidrs(&self) -> impl Iterator<Item = IpNet> {
        self.blocks.iter().map(|block| block.cidr)
    }

    pub fn contains(&self, inner: IpNet) -> bool {
        self.cidrs().any(|cidr| cidr.contains(&inner))
    }

    pub fn overlaps(&self, block: IpNet) -> bool {
        self.cidrs().any(|cidr| cidr.contains(&block) || block.contains(&cidr))
    }

    /// The address families that it has blocks of.
    pub fn families(&self) -> impl Iterator<Item = Family> {
        [Family::V4, Family::V6].into_iter().filter(|family| self.cidrs().any(|cidr| family.has(cidr)))
    }

    fn new(tx: &mut Tx, id: Id<Self>, cidr: IpNet) -> Result<Self> {
        tx.admit_quota(
            quota::VPCS,
            tx.count::<Self>() + 1,
            code::VPC_LIMIT_EXCEEDED,
            "The maximum number of VPCs has been reached.",
        )?;
        Ok(Self {
            id,
            former_blocks: Vec::new(),
            blocks: vec![Block::new(tx, cidr)?],
            tenancy: api::Tenancy::Default,
            dhcp_options: DhcpOptions::default_of(tx),
            is_default: false,
            has_dns_support: true,
            has_dns_hostnames: false,
            has_address_usage_metrics: false,
        })
    }

    /// Stores a new VPC together with the parts that every VPC has.
    fn create_with_defaults(self, tx: &mut Tx, tags: Tags) -> Result<Arc<Self>> {
        let vpc = tx.create(self, tags);
        route_table::create_main(tx, &vpc)?;
        security_group::create_default(tx, &vpc)?;
        acl::create_default(tx, &vpc)?;
        Ok(vpc)
    }
}

/// Refuses to join two resources of different VPCs.
pub fn admit_same(
    cx: &Snapshot,
    code: Code,
    (a, a_vpc): (impl std::fmt::Display, &Id<Vpc>),
    (b, b_vpc): (impl std::fmt::Display, &Id<Vpc>),
) -> Result<()> {
    admit!(
        cx,
        rules::SAME_NETWORK,
        a_vpc == b_vpc,
        code,
        [VpcId, SubnetId, SubnetIds, SecurityGroupIds, Groups, RouteTableIds],
        "{a} and {b} belong to different networks"
    );
    Ok(())
}

pub fn create_vpc(tx: &mut Tx, input: api::CreateVpcInput) -> Result<api::CreateVpcOutput> {
    blocks::ensure_no_pool(&input.ipv6_pool)?;
    let id = tx.new_id()?;
    let tags = tags::requested::<Vpc>(tx, &input.tag_specifications)?;
    let [ipv4, ipv6] = block_requests!(input, tags);
    let Some(cidr) = ipv4.resolve(tx, &id)? else {
        refuse!(
            code::MISSING_PARAMETER,
            [CidrBlock, Ipv4IpamPoolId],
            "Either 'cidrBlock' or 'ipv4IpamPoolId' should be provided."
        )
    };
    let cidr = blocks::parse_ipv4(tx, &cidr)?;
    let tenancy = input.instance_tenancy.unwrap_or(api::Tenancy::Default);
    ensure!(
        matches!(tenancy, api::Tenancy::Default | api::Tenancy::Dedicated),
        code::INVALID_PARAMETER_VALUE,
        [InstanceTenancy],
        "The tenancy value {tenancy} is not supported."
    );
    let mut vpc = Vpc { tenancy, ..Vpc::new(tx, id, cidr)? };
    if input.amazon_provided_ipv6_cidr_block == Some(true) {
        vpc.blocks.push(Block::amazon_ipv6(tx, &input.ipv6_cidr_block_network_border_group)?);
    }
    vpc.blocks.extend(Block::pooled_ipv6(tx, &vpc.id, &ipv6)?);
    let vpc = vpc.create_with_defaults(tx, tags)?;
    Ok(api::CreateVpcOutput { vpc: Some(tx.shown_as(&*vpc, api::VpcState::Pending)) })
}

pub fn describe_vpcs(cx: &Snapshot, input: api::DescribeVpcsInput) -> Result<api::DescribeVpcsOutput> {
    let paging = Paging::new(input.max_results, input.next_token);
    let (vpcs, next_token) = describe_usable::<Vpc>(cx, &input.vpc_ids, &input.filters, paging)?;
    Ok(api::DescribeVpcsOutput { vpcs, next_token })
}

pub fn describe_vpc_attribute(
    cx: &Snapshot,
    input: api::DescribeVpcAttributeInput,
) -> Result<api::DescribeVpcAttributeOutput> {
    use api::VpcAttributeName as Name;
    let vpc = Vpc::usable(cx, &input.vpc_id)?;
    if let Name::Unlisted(name) = &input.attribute {
        return Err(invalid("attribute", name, "Unknown attribute."));
    }
    let asked = |name, value: bool| (input.attribute == name).then(|| value.into());
    Ok(api::DescribeVpcAttributeOutput {
        vpc_id: vpc.id.shown(),
        enable_dns_hostnames: asked(Name::EnableDnsHostnames, vpc.has_dns_hostnames),
        enable_dns_support: asked(Name::EnableDnsSupport, vpc.has_dns_support),
        enable_network_address_usage_metrics: asked(
            Name::EnableNetworkAddressUsageMetrics,
            vpc.has_address_usage_metrics,
        ),
    })
}

pub fn modify_vpc_attribute(tx: &mut Tx, input: api::ModifyVpcAttributeInput) -> Result<()> {
    let mut vpc = tx.edit::<Vpc>(&input.vpc_id)?;
    let (hostnames, support) = (flag(&input.enable_dns_hostnames), flag(&input.enable_dns_support));
    let metrics = flag(&input.enable_network_address_usage_metrics);
    ensure!(
        hostnames.or(support).or(metrics).is_some(),
        code::INVALID_PARAMETER_COMBINATION,
        [About::Request],
        "No attributes specified."
    );
    admit_one_attribute(tx, &[("enableDnsHostnames", hostnames.is_some()), ("enableDnsSupport", support.is_some())])?;
    set(&mut vpc.has_dns_hostnames, hostnames);
    set(&mut vpc.has_dns_support, support);
    set(&mut vpc.has_address_usage_metrics, metrics);
    tx.put(vpc);
    Ok(())
}

pub fn modify_vpc_tenancy(tx: &mut Tx, input: api::ModifyVpcTenancyInput) -> Result<api::ModifyVpcTenancyOutput> {
    let tenancy = input.instance_tenancy;
    ensure!(
        tenancy == api::VpcTenancy::Default,
        code::UNSUPPORTED_TENANCY,
        [InstanceTenancy],
        "The tenancy value {tenancy} is not supported."
    );
    tx.update::<Vpc>(&input.vpc_id, |vpc| vpc.tenancy = api::Tenancy::Default)?;
    Ok(api::ModifyVpcTenancyOutput { return_value: Some(true) })
}

pub fn delete_vpc(tx: &mut Tx, input: api::DeleteVpcInput) -> Result<()> {
    tx.delete::<Vpc>(&input.vpc_id)?;
    allocation::release(tx, &input.vpc_id, None)
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_block_is_checked_and_loses_its_host_bits() {
        let aws = Aws::start();
        for block in ["10.0.0.0/8", "127.0.0.0/16", "169.254.0.0/16"] {
            assert!(aws.refused("CreateVpc", json!({"CidrBlock": block}), "InvalidVpc.Range").contains(block));
        }
        aws.refused("CreateVpc", json!({"CidrBlock": "10.0.0.0"}), "InvalidParameterValue");
        let vpc = &aws.ok("CreateVpc", json!({"CidrBlock": "100.68.0.18/18"}))["Vpc"];
        assert_eq!((&vpc["CidrBlock"], &vpc["State"]), (&json!("100.68.0.0/18"), &json!("pending")));
        assert_eq!(aws.ok("DescribeVpcs", json!({"VpcIds": [vpc["VpcId"]]}))["Vpcs"][0]["State"], "available");
    }

    #[test]
    fn one_attribute_changes_at_a_time() {
        let Network { aws, vpc, .. } = Network::start();
        let both = json!({"VpcId": vpc, "EnableDnsSupport": {"Value": true}, "EnableDnsHostnames": {"Value": true}});
        aws.refused("ModifyVpcAttribute", both, "InvalidParameterCombination");
    }
}
