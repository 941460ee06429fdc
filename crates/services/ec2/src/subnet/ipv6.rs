//! A subnet's IPv6 block.

use super::{Subnet, free_block};
use crate::cidr::Family;
use crate::interface::Interface;
use crate::ipam::allocation::{self, BlockRequest};
use crate::prelude::*;
use crate::vpc::Vpc;
use crate::vpc::blocks::Block;

pub(super) const ASSOCIATION: Alias<Subnet> = Alias::new("subnet-cidr-association");

pub(super) fn new_block(tx: &mut Tx, vpc: &Vpc, text: &str) -> Result<Block> {
    Ok(Block {
        cidr: free_block(tx, vpc, Family::V6, text)?,
        association: tx.new_alias_id(&ASSOCIATION, "subnet-cidr-assoc")?,
        is_pooled: false,
        border_group: None,
    })
}

/// The subnet's block, and those that it had.
pub(super) fn associations(cx: &Snapshot, subnet: &Subnet) -> Vec<api::SubnetIpv6CidrBlockAssociation> {
    let current = subnet.ipv6.iter().map(|block| (block, api::SubnetCidrBlockStateCode::Associated));
    let former = subnet.former_ipv6.iter().map(|block| (block, api::SubnetCidrBlockStateCode::Disassociated));
    let blocks = current.chain(former);
    blocks.map(|(block, settled)| shown(block, cx.state_of_part(&subnet.id, &block.association, settled))).collect()
}

fn shown(block: &Block, state: api::SubnetCidrBlockStateCode) -> api::SubnetIpv6CidrBlockAssociation {
    api::SubnetIpv6CidrBlockAssociation {
        association_id: text(&block.association),
        ipv6_cidr_block: text(block.cidr),
        ipv6_cidr_block_state: Some(api::SubnetCidrBlockState { state: Some(state), status_message: None }),
        ip_source: Some(api::IpSource::Amazon),
        ipv6_address_attribute: Some(api::Ipv6AddressAttribute::Public),
    }
}

pub fn associate_subnet_cidr_block(
    tx: &mut Tx,
    input: api::AssociateSubnetCidrBlockInput,
) -> Result<api::AssociateSubnetCidrBlockOutput> {
    let mut subnet = tx.edit::<Subnet>(&input.subnet_id)?;
    ensure!(
        subnet.ipv6.is_none(),
        code::CIDR_LIMIT_EXCEEDED,
        [SubnetId],
        "The subnet {} has met its maximum number of allowed IPv6 CIDRs: 1",
        subnet.id
    );
    let vpc = tx.get::<Vpc>(&subnet.vpc)?;
    let request = BlockRequest {
        family: Family::V6,
        cidr: &input.ipv6_cidr_block,
        pool: &input.ipv6_ipam_pool_id,
        length: input.ipv6_netmask_length,
        tags: &tx.tags(&subnet.id),
    };
    let cidr = required(request.resolve(tx, &subnet.id)?, "ipv6CidrBlock")?;
    let block = new_block(tx, &vpc, &cidr)?;
    let state = tx.begin_part(&subnet.id, &block.association, api::SubnetCidrBlockStateCode::Associating);
    let association = shown(subnet.ipv6.insert(block), state);
    Ok(api::AssociateSubnetCidrBlockOutput {
        ipv6_cidr_block_association: Some(association),
        subnet_id: tx.put(subnet).id.shown(),
    })
}

pub fn disassociate_subnet_cidr_block(
    tx: &mut Tx,
    input: api::DisassociateSubnetCidrBlockInput,
) -> Result<api::DisassociateSubnetCidrBlockOutput> {
    let id = &input.association_id;
    let Some(mut subnet) = tx.find_by(&ASSOCIATION, id).map(Arc::unwrap_or_clone) else {
        refuse!(
            code::INVALID_SUBNET_CIDR_BLOCK_ASSOCIATION_ID_NOT_FOUND,
            [AssociationId],
            "The subnet CIDR block association ID '{id}' does not exist"
        )
    };
    ensure!(
        subnet.ipv4.is_some(),
        code::OPERATION_NOT_PERMITTED,
        [AssociationId],
        "The IPv6 CIDR block of the IPv6-only subnet {} cannot be disassociated",
        subnet.id
    );
    let is_used = tx.linked::<Interface, _>(&subnet.id).any(|interface| interface.has_addresses_of(Family::V6));
    ensure!(
        !is_used,
        code::INVALID_CIDR_BLOCK_IN_USE,
        [AssociationId],
        "The subnet {} has network interfaces with addresses in its IPv6 CIDR block",
        subnet.id
    );
    admit!(
        tx,
        rules::SUBNET_OPTIONS,
        !subnet.assigns_ipv6,
        code::INVALID_CIDR_BLOCK_IN_USE,
        [AssociationId, AssignIpv6AddressOnCreation],
        "The IPv6 CIDR block of subnet {} cannot be disassociated while assign-ipv6-address-on-creation is true",
        subnet.id
    );
    (subnet.has_dns64, subnet.has_aaaa_records) = (false, false);
    let state = tx.begin_part(&subnet.id, id, api::SubnetCidrBlockStateCode::Disassociating);
    let association = subnet.ipv6.as_ref().map(|block| shown(block, state));
    if let Some(block) = subnet.ipv6.take() {
        allocation::release(tx, subnet.id.as_str(), Some(block.cidr))?;
        block.retire(&mut subnet.former_ipv6);
    }
    Ok(api::DisassociateSubnetCidrBlockOutput {
        ipv6_cidr_block_association: association,
        subnet_id: tx.put(subnet).id.shown(),
    })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn an_ipv6_only_subnet_has_no_ipv4_options() {
        let Network { aws, vpc, .. } = Network::start();
        let block = &aws.ok(
            "AssociateVpcCidrBlock",
            json!({
                "VpcId": vpc, "AmazonProvidedIpv6CidrBlock": true
            }),
        )["Ipv6CidrBlockAssociation"]["Ipv6CidrBlock"];
        let request = |length: &str| {
            json!({
                "VpcId": vpc, "Ipv6Native": true, "Ipv6CidrBlock": block.as_str().unwrap().replace("/56", length)
            })
        };
        aws.refused("CreateSubnet", request("/63"), "InvalidSubnet.Range");
        let subnet = &aws.ok("CreateSubnet", request("/64"))["Subnet"];
        assert_eq!(subnet["PrivateDnsNameOptionsOnLaunch"]["HostnameType"], "resource-name");
        let id = &subnet["SubnetId"];
        aws.refused(
            "ModifySubnetAttribute",
            json!({"SubnetId": id, "MapPublicIpOnLaunch": {"Value": true}}),
            "InvalidParameterValue",
        );

        let interface = &aws.ok("CreateNetworkInterface", json!({"SubnetId": id}))["NetworkInterface"];
        assert!(interface["PrivateIpAddress"].is_null());
        assert!(interface["Ipv6Addresses"][0]["Ipv6Address"].as_str().unwrap().starts_with("2600:1f18:"));
    }
}
