//! The addresses of a NAT gateway, which are those of its interface.

use std::net::IpAddr;

use api::ConnectivityType;

use super::{Lifecycle, NatGateway};
use crate::address::Address;
use crate::interface::Interface;
use crate::interface::addresses::{AddressUnit, Wanted};
use crate::prelude::*;
use crate::subnet::Subnet;

impl NatGateway {
    pub(super) fn refreshed(self, cx: &Snapshot) -> Self {
        let Lifecycle::Available(id) = &self.life else { return self };
        let private =
            cx.find::<Interface>(id).map(|interface| interface.describe(cx).private_ip_addresses).unwrap_or_default();
        let addresses = private.into_iter().map(|private| {
            let public = private.association.unwrap_or_default();
            api::NatGatewayAddress {
                network_interface_id: id.shown(),
                private_ip: private.private_ip_address,
                is_primary: private.primary,
                allocation_id: public.allocation_id,
                association_id: public.association_id,
                public_ip: public.public_ip,
                status: Some(api::NatGatewayAddressStatus::Succeeded),
                ..Default::default()
            }
        });
        Self { addresses: addresses.collect(), ..self }
    }
}

pub(super) fn map<'a>(
    tx: &mut Tx,
    interface: &Interface,
    elastic: impl IntoIterator<Item = &'a Arc<Address>>,
    private: impl IntoIterator<Item = IpAddr>,
) -> Result<()> {
    for (address, private) in elastic.into_iter().zip(private) {
        let address = tx.edit::<Address>(&address.id)?;
        ensure!(
            address.association.is_none(),
            code::RESOURCE_ALREADY_ASSOCIATED,
            [AllocationIds, SecondaryAllocationIds],
            "Elastic IP address [{}] is already associated",
            address.id
        );
        address.associate(tx, interface, private)?;
    }
    let message = "The maximum number of Elastic IP addresses for a NAT gateway has been reached.";
    tx.admit_quota(
        quota::NAT_ADDRESSES,
        tx.count_linked::<Address, _>(&interface.id),
        code::NAT_GATEWAY_LIMIT_EXCEEDED,
        message,
    )
}

/// Adds secondary private addresses, at least one for each Elastic IP.
pub(super) fn add(
    tx: &mut Tx,
    id: &Id<Interface>,
    elastic: &[Arc<Address>],
    private: &[String],
    count: Option<i32>,
) -> Result<()> {
    ensure!(
        elastic.is_empty() || private.is_empty() || elastic.len() == private.len(),
        code::INVALID_PARAMETER_COMBINATION,
        [AllocationIds, SecondaryAllocationIds, SecondaryPrivateIpAddresses],
        "The numbers of allocation IDs and of private addresses must be equal."
    );
    let count = if private.is_empty() && !elastic.is_empty() { elastic.len().try_into().ok() } else { count };
    let mut interface = tx.edit::<Interface>(id)?;
    let subnet = tx.get::<Subnet>(&interface.subnet)?;
    let new = Wanted::parse(AddressUnit::IPV4_ADDRESS, private, count)?.assign(tx, &subnet, &mut interface)?;
    let interface = interface.save(tx)?;
    map(tx, &interface, elastic, new.iter().map(|block| block.addr()))
}

/// Changes the addresses of an available gateway of one type, and returns those that came or went.
fn change(
    tx: &mut Tx,
    id: &str,
    connectivity: ConnectivityType,
    work: impl FnOnce(&mut Tx, &NatGateway, &Id<Interface>) -> Result<()>,
) -> Result<Vec<api::NatGatewayAddress>> {
    let before = tx.get::<NatGateway>(id)?;
    let Lifecycle::Available(interface) = &before.life else {
        refuse!(code::INCORRECT_STATE, [NatGatewayId], "The NAT gateway {id} is not available")
    };
    ensure!(
        before.connectivity == connectivity,
        code::INVALID_PARAMETER,
        [NatGatewayId, ConnectivityType],
        "The NAT gateway {id} is not {connectivity}"
    );
    work(tx, &before, interface)?;
    let after = NatGateway::clone(&before).refreshed(tx);
    let after = tx.put(after);
    let both = before.addresses.iter().chain(&after.addresses);
    Ok(both.filter(|it| before.addresses.contains(it) != after.addresses.contains(it)).cloned().collect())
}

/// Takes away the secondary addresses that have these values.
fn remove(
    tx: &mut Tx,
    gateway: &NatGateway,
    id: &Id<Interface>,
    values: &[String],
    value_of: fn(&api::NatGatewayAddress) -> &Option<String>,
) -> Result<()> {
    let mut interface = tx.edit::<Interface>(id)?;
    for value in values {
        let address = gateway.addresses.iter().skip(1).find(|address| value_of(address).as_ref() == Some(value));
        let Some(private) = address.and_then(|address| address.private_ip.as_ref()) else {
            refuse!(
                code::INVALID_PARAMETER,
                [AssociationIds, PrivateIpAddresses],
                "{value} is not a secondary address of NAT gateway {}",
                gateway.id
            )
        };
        interface.release_address(AddressUnit::IPV4_ADDRESS.parse(private)?)?;
    }
    interface.save(tx)?;
    Ok(())
}

pub fn associate_nat_gateway_address(
    tx: &mut Tx,
    input: api::AssociateNatGatewayAddressInput,
) -> Result<api::AssociateNatGatewayAddressOutput> {
    let elastic: Vec<_> = input.allocation_ids.iter().map(|id| tx.get(id)).collect::<Result<_>>()?;
    let nat_gateway_addresses = change(tx, &input.nat_gateway_id, ConnectivityType::Public, |tx, _, interface| {
        add(tx, interface, &elastic, &input.private_ip_addresses, None)
    })?;
    Ok(api::AssociateNatGatewayAddressOutput { nat_gateway_addresses, nat_gateway_id: Some(input.nat_gateway_id) })
}

pub fn disassociate_nat_gateway_address(
    tx: &mut Tx,
    input: api::DisassociateNatGatewayAddressInput,
) -> Result<api::DisassociateNatGatewayAddressOutput> {
    let nat_gateway_addresses =
        change(tx, &input.nat_gateway_id, ConnectivityType::Public, |tx, gateway, interface| {
            remove(tx, gateway, interface, &input.association_ids, |it| &it.association_id)
        })?;
    Ok(api::DisassociateNatGatewayAddressOutput { nat_gateway_addresses, nat_gateway_id: Some(input.nat_gateway_id) })
}

pub fn assign_private_nat_gateway_address(
    tx: &mut Tx,
    input: api::AssignPrivateNatGatewayAddressInput,
) -> Result<api::AssignPrivateNatGatewayAddressOutput> {
    let nat_gateway_addresses = change(tx, &input.nat_gateway_id, ConnectivityType::Private, |tx, _, interface| {
        add(tx, interface, &[], &input.private_ip_addresses, input.private_ip_address_count)
    })?;
    Ok(api::AssignPrivateNatGatewayAddressOutput { nat_gateway_addresses, nat_gateway_id: Some(input.nat_gateway_id) })
}

pub fn unassign_private_nat_gateway_address(
    tx: &mut Tx,
    input: api::UnassignPrivateNatGatewayAddressInput,
) -> Result<api::UnassignPrivateNatGatewayAddressOutput> {
    let nat_gateway_addresses =
        change(tx, &input.nat_gateway_id, ConnectivityType::Private, |tx, gateway, interface| {
            remove(tx, gateway, interface, &input.private_ip_addresses, |it| &it.private_ip)
        })?;
    Ok(api::UnassignPrivateNatGatewayAddressOutput {
        nat_gateway_addresses,
        nat_gateway_id: Some(input.nat_gateway_id),
    })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_secondary_elastic_ip_comes_and_goes() {
        let network = Network::start();
        network.gateway();
        let (aws, second) = (&network.aws, network.address());
        aws.refused("CreateNatGateway", json!({"SubnetId": network.subnet}), "MissingParameter");
        let id = &aws.ok(
            "CreateNatGateway",
            json!({
                "SubnetId": network.subnet, "AllocationId": network.address()
            }),
        )["NatGateway"]["NatGatewayId"];
        let added = &aws.ok(
            "AssociateNatGatewayAddress",
            json!({
                "NatGatewayId": id, "AllocationIds": [second]
            }),
        )["NatGatewayAddresses"];
        assert_eq!(each(added, "AllocationId"), std::slice::from_ref(&second));
        aws.ok(
            "DisassociateNatGatewayAddress",
            json!({"NatGatewayId": id, "AssociationIds": each(added, "AssociationId")}),
        );
        aws.ok("ReleaseAddress", json!({"AllocationId": second}));
    }
}
