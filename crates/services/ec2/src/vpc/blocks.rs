//! A VPC's address blocks.

use std::net::Ipv6Addr;

use ipnet::{IpNet, Ipv6Net};

use super::Vpc;
use crate::cidr::{self, Family, v4};
use crate::ipam::allocation::{self, BlockRequest, block_requests};
use crate::prelude::*;
use crate::subnet::Subnet;
use crate::{acl, security_group, zone};

pub(super) const ASSOCIATION: Alias<Vpc> = Alias::new("vpc-cidr-association");

/// This network, loopback, link-local and multicast.
const UNUSABLE: [IpNet; 4] = [v4([0; 4], 8), v4([127, 0, 0, 0], 8), v4([169, 254, 0, 0], 16), v4([224, 0, 0, 0], 4)];

/// A VPC has blocks in one of these ranges only if its primary block is in the same one.
const EXCLUSIVE: [IpNet; 4] =
    [v4([10, 0, 0, 0], 8), v4([172, 16, 0, 0], 12), v4([192, 168, 0, 0], 16), v4([198, 19, 0, 0], 16)];

#[derive(Debug, Clone)]
pub struct Block {
    pub association: String,
    pub cidr: IpNet,
    /// Whether it is an IPv6 block out of an IPAM pool.
    pub is_pooled: bool,
    /// Absent where it is the region.
    pub border_group: Option<String>,
}

impl Block {
    /// Adds it to the disassociated blocks that a VPC or a subnet still shows, which are the latest few.
    pub fn retire(self, former: &mut Vec<Self>) {
        const MOST_SHOWN: usize = 10;
        former.insert(0, self);
        former.truncate(MOST_SHOWN);
    }

    pub(super) fn pooled_ipv6(tx: &mut Tx, vpc: &Id<Vpc>, request: &BlockRequest) -> Result<Option<Self>> {
        let Some(text) = request.resolve(tx, vpc)?.filter(|_| given(request.pool).is_some()) else { return Ok(None) };
        let cidr = Family::V6.parse(&text, "ipv6CidrBlock")?;
        admit!(
            tx,
            rules::CIDR_RANGE,
            [44, 48, 52, 56, 60].contains(&cidr.prefix_len()),
            code::INVALID_VPC_RANGE,
            [Ipv6CidrBlock, Ipv6NetmaskLength],
            "The CIDR '{text}' is invalid."
        );
        Ok(Some(Self { is_pooled: true, ..Self::new(tx, cidr)? }))
    }

    pub(super) fn new(tx: &mut Tx, cidr: IpNet) -> Result<Self> {
        Ok(Self {
            association: tx.new_alias_id(&ASSOCIATION, "vpc-cidr-assoc")?,
            cidr,
            is_pooled: false,
            border_group: None,
        })
    }

    pub(super) fn amazon_ipv6(tx: &mut Tx, border_group: &Option<String>) -> Result<Self> {
        zone::admit_border_group(tx, border_group)?;
        let cidr = tx.generate("ipv6-block", |entropy| {
            let start = (0x2600_1f18 << 96) | (u128::from(entropy.below(1 << 24)) << 72);
            Ipv6Net::new_assert(Ipv6Addr::from_bits(start), 56)
        })?;
        Ok(Self { border_group: given(border_group).and_then(text), ..Self::new(tx, cidr.into())? })
    }

    pub(super) fn as_ipv4(&self, state: &api::VpcCidrBlockStateCode) -> Option<api::VpcCidrBlockAssociation> {
        Some(api::VpcCidrBlockAssociation {
            association_id: text(&self.association),
            cidr_block: Some(Family::V4.shown(self.cidr)?),
            cidr_block_state: Some(api::VpcCidrBlockState { state: Some(state.clone()), status_message: None }),
        })
    }

    pub(super) fn as_ipv6(
        &self,
        cx: &Snapshot,
        state: &api::VpcCidrBlockStateCode,
    ) -> Option<api::VpcIpv6CidrBlockAssociation> {
        Some(api::VpcIpv6CidrBlockAssociation {
            association_id: text(&self.association),
            ipv6_cidr_block: Some(Family::V6.shown(self.cidr)?),
            ipv6_cidr_block_state: Some(api::VpcCidrBlockState { state: Some(state.clone()), status_message: None }),
            ipv6_pool: text(if self.is_pooled { "IPAM Managed" } else { "Amazon" }),
            ip_source: Some(api::IpSource::Amazon),
            ipv6_address_attribute: Some(api::Ipv6AddressAttribute::Public),
            network_border_group: self.border_group.clone().or(text(cx.region())),
        })
    }
}

pub(super) fn parse_ipv4(cx: &Snapshot, text: &str) -> Result<IpNet> {
    let block = Family::V4.parse(text, "cidrBlock")?;
    ensure!(
        (16..=28).contains(&block.prefix_len()),
        code::INVALID_VPC_RANGE,
        [CidrBlock, Ipv4NetmaskLength],
        "The CIDR '{text}' is invalid."
    );
    let is_usable = !UNUSABLE.iter().any(|range| range.contains(&block));
    admit!(cx, rules::CIDR_RANGE, is_usable, code::INVALID_VPC_RANGE, [CidrBlock], "The CIDR '{text}' is invalid.");
    Ok(block)
}

/// Addresses cannot be brought to AWS here, so a pool of them that a request names does not exist.
pub(super) fn ensure_no_pool(ipv6_pool: &Option<String>) -> Result<()> {
    match given(ipv6_pool) {
        Some(pool) => refuse!(code::INVALID_IPV6_POOL_ID_NOT_FOUND, [Ipv6Pool], "The pool ID '{pool}' does not exist"),
        None => Ok(()),
    }
}

fn is_restricted(vpc: &Vpc, new: IpNet) -> bool {
    let has_any_in = |range: IpNet| vpc.cidrs().any(|own| range.contains(&own));
    let is_kept_from = |kept: IpNet, holders: IpNet| kept.contains(&new) && has_any_in(holders) && !has_any_in(kept);
    EXCLUSIVE.iter().any(|&range| range.contains(&new) && !has_any_in(range))
        || is_kept_from(v4([10, 0, 0, 0], 16), v4([10, 0, 0, 0], 15))
        || is_kept_from(v4([172, 31, 0, 0], 16), v4([172, 16, 0, 0], 12))
}

fn secondary_ipv4(tx: &mut Tx, vpc: &Vpc, text: &str) -> Result<Block> {
    let cidr = parse_ipv4(tx, text)?;
    if let Some(Block { cidr, association, .. }) = vpc.blocks.iter().find(|block| cidr::overlap(block.cidr, cidr)) {
        refuse!(
            code::CIDR_CONFLICT,
            [CidrBlock, VpcId],
            "CIDR range conflicts with {cidr} with association ID {association}"
        );
    }
    admit!(
        tx,
        rules::CIDR_RANGE,
        !is_restricted(vpc, cidr),
        code::INVALID_VPC_RANGE,
        [CidrBlock, VpcId],
        "The CIDR '{text}' is restricted. Use a CIDR from the same private address range as the current VPC CIDR, \
         or use a publicly-routable CIDR."
    );
    Block::new(tx, cidr)
}

pub fn associate_vpc_cidr_block(
    tx: &mut Tx,
    input: api::AssociateVpcCidrBlockInput,
) -> Result<api::AssociateVpcCidrBlockOutput> {
    let mut vpc = tx.edit::<Vpc>(&input.vpc_id)?;
    ensure_no_pool(&input.ipv6_pool)?;
    let tags = tx.tags(&vpc.id);
    let [ipv4, ipv6] = block_requests!(input, tags);
    let ipv6 = match input.amazon_provided_ipv6_cidr_block {
        Some(true) => Some(Block::amazon_ipv6(tx, &input.ipv6_cidr_block_network_border_group)?),
        _ => Block::pooled_ipv6(tx, &vpc.id, &ipv6)?,
    };
    let (block, quota) = match (ipv4.resolve(tx, &vpc.id)?, ipv6) {
        (Some(cidr), None) => (secondary_ipv4(tx, &vpc, &cidr)?, quota::IPV4_BLOCKS),
        (None, Some(block)) => (block, quota::IPV6_BLOCKS),
        (Some(_), Some(_)) => {
            refuse!(
                code::INVALID_PARAMETER_COMBINATION,
                [CidrBlock, Ipv6CidrBlock],
                "An IPv4 and an IPv6 CIDR block cannot be associated in the same request"
            )
        }
        (None, None) => {
            refuse!(
                code::MISSING_PARAMETER,
                [CidrBlock, AmazonProvidedIpv6CidrBlock],
                "Either 'cidrBlock' or 'amazonProvidedIpv6CidrBlock' should be provided."
            )
        }
    };
    let family = Family::of(block.cidr);
    let earlier = vpc.cidrs().filter(|&cidr| family.has(cidr)).count();
    let message = format!("This network '{}' has met its maximum number of allowed CIDRs: {}", vpc.id, tx.limit(quota));
    tx.admit_quota(quota, earlier + 1, code::CIDR_LIMIT_EXCEEDED, &message)?;
    vpc.blocks.push(block.clone());
    let vpc = tx.put(vpc);
    if earlier == 0 {
        acl::open_default_to_ipv6(tx, &vpc);
        security_group::open_default_to_ipv6(tx, &vpc)?;
    }
    let state = tx.begin_part(&vpc.id, &block.association, api::VpcCidrBlockStateCode::Associating);
    Ok(api::AssociateVpcCidrBlockOutput {
        cidr_block_association: block.as_ipv4(&state),
        ipv6_cidr_block_association: block.as_ipv6(tx, &state),
        vpc_id: vpc.id.shown(),
    })
}

pub fn disassociate_vpc_cidr_block(
    tx: &mut Tx,
    input: api::DisassociateVpcCidrBlockInput,
) -> Result<api::DisassociateVpcCidrBlockOutput> {
    let id = &input.association_id;
    let found = tx
        .find_by(&ASSOCIATION, id)
        .and_then(|vpc| Some((vpc.blocks.iter().position(|block| block.association == *id)?, vpc)));
    let Some((position, vpc)) = found else {
        refuse!(
            code::INVALID_VPC_CIDR_BLOCK_ASSOCIATION_ID_NOT_FOUND,
            [AssociationId],
            "The vpc CIDR block association ID '{id}' does not exist"
        )
    };
    ensure!(
        position > 0,
        code::OPERATION_NOT_PERMITTED,
        [AssociationId],
        "The vpc CIDR block with association ID {id} may not be disassociated. It is the primary IPv4 CIDR block of \
         the VPC"
    );
    let mut vpc = Arc::unwrap_or_clone(vpc);
    let block = vpc.blocks.remove(position);
    let is_used = tx.linked::<Subnet, _>(&vpc.id).any(|subnet| subnet.cidrs().any(|cidr| block.cidr.contains(&cidr)));
    ensure!(
        !is_used,
        code::INVALID_CIDR_BLOCK_IN_USE,
        [AssociationId],
        "The vpc {} currently has a subnet within CIDR block {}",
        vpc.id,
        block.cidr
    );
    allocation::release(tx, vpc.id.as_str(), Some(block.cidr))?;
    block.clone().retire(&mut vpc.former_blocks);
    let vpc = tx.put(vpc);
    let state = tx.begin_part(&vpc.id, id, api::VpcCidrBlockStateCode::Disassociating);
    Ok(api::DisassociateVpcCidrBlockOutput {
        cidr_block_association: block.as_ipv4(&state),
        ipv6_cidr_block_association: block.as_ipv6(tx, &state),
        vpc_id: vpc.id.shown(),
    })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn the_primary_block_stays_and_is_not_overlapped() {
        let Network { aws, vpc, .. } = Network::start();
        aws.refused("AssociateVpcCidrBlock", json!({"VpcId": vpc, "CidrBlock": "10.0.128.0/17"}), "CidrConflict");
        aws.refused("AssociateVpcCidrBlock", json!({"VpcId": vpc, "CidrBlock": "198.19.0.0/16"}), "InvalidVpc.Range");
        let primary = &aws.ok("DescribeVpcs", json!({"VpcIds": [vpc]}))["Vpcs"][0]["CidrBlockAssociationSet"][0];
        aws.refused(
            "DisassociateVpcCidrBlock",
            json!({"AssociationId": primary["AssociationId"]}),
            "OperationNotPermitted",
        );
    }
}
