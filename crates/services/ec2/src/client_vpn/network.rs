//! The subnets that a Client VPN endpoint is associated with.

use api::AssociationStatusCode as Status;

use super::ClientVpn;
use crate::cidr::{self, Family};
use crate::interface::Interface;
use crate::interface::addresses::AddressRequest;
use crate::prelude::*;
use crate::subnet::Subnet;
use crate::vpc::{self, Vpc};

#[derive(Debug, Clone)]
pub struct TargetNetwork {
    association: String,
    pub subnet: Id<Subnet>,
    pub interface: Id<Interface>,
}

fn status(code: Status) -> Option<api::AssociationStatus> {
    Some(api::AssociationStatus { code: Some(code), message: None })
}

pub fn associate_client_vpn_target_network(
    tx: &mut Tx,
    input: api::AssociateClientVpnTargetNetworkInput,
) -> Result<api::AssociateClientVpnTargetNetworkOutput> {
    let mut endpoint = tx.edit::<ClientVpn>(&input.client_vpn_endpoint_id)?;
    let subnet = tx.get::<Subnet>(required(given(&input.subnet_id), "SubnetId")?)?;
    let vpc = Id::<Vpc>::new(&*endpoint.settings.vpc_id.get_or_insert_with(|| subnet.vpc.to_string()));
    vpc::admit_same(tx, code::INVALID_PARAMETER_VALUE, (&subnet.id, &subnet.vpc), (&endpoint.id, &vpc))?;
    let shares_zone =
        endpoint.networks.iter().filter_map(|it| tx.find::<Subnet>(&it.subnet)).any(|other| other.zone == subnet.zone);
    ensure!(
        !shares_zone,
        code::INVALID_CLIENT_VPN_DUPLICATE_ASSOCIATION_EXCEPTION,
        [SubnetId, AvailabilityZone],
        "The endpoint already has a subnet in {}.",
        subnet.zone.name
    );
    let block = subnet.cidr(Family::V4);
    admit!(
        tx,
        rules::CLIENT_VPN,
        block.is_none_or(|it| it.prefix_len() <= 27),
        code::INVALID_PARAMETER_VALUE,
        [SubnetId, CidrBlock],
        "The subnet {} must have a CIDR block of at least /27.",
        subnet.id
    );
    let clients = given(&endpoint.settings.client_cidr_block).and_then(|text| text.parse().ok());
    admit!(
        tx,
        rules::CLIENT_VPN,
        !block.zip(clients).is_some_and(|(block, clients)| cidr::overlap(block, clients)),
        code::INVALID_CLIENT_VPN_SUBNET_ID_OVERLAPPING_CIDR,
        [SubnetId, CidrBlock, ClientCidrBlock],
        "The subnet {} overlaps with the client CIDR block of the endpoint.",
        subnet.id
    );
    let description = format!("ClientVPN Endpoint resource. EndpointID: {}", endpoint.id);
    let interface = Interface::managed(tx, &subnet, &AddressRequest::default(), "amazon-vpc", description)?.save(tx)?;
    let association: String = tx.generate("client-vpn-association", |entropy| entropy.id("cvpn-assoc"))?;
    if let Some(local) = tx.get::<Vpc>(&subnet.vpc)?.cidrs().next() {
        endpoint.routes.push(endpoint.route(local, text(&subnet.id), "associate", text("Default Route")));
    }
    endpoint.networks.push(TargetNetwork {
        association: association.clone(),
        subnet: subnet.id.clone(),
        interface: interface.id.clone(),
    });
    let status = status(tx.begin_part(&endpoint.id, &association, Status::Associating));
    endpoint.save(tx)?;
    Ok(api::AssociateClientVpnTargetNetworkOutput { association_id: Some(association), status })
}

pub fn describe_client_vpn_target_networks(
    cx: &Snapshot,
    input: api::DescribeClientVpnTargetNetworksInput,
) -> Result<api::DescribeClientVpnTargetNetworksOutput> {
    const FILTERS: Filters<api::TargetNetwork> =
        filters! { "association-id" => association_id, "target-network-id" => target_network_id, "vpc-id" => vpc_id };
    let endpoint = cx.get::<ClientVpn>(&input.client_vpn_endpoint_id)?;
    let wanted = endpoint
        .networks
        .iter()
        .filter(|it| input.association_ids.is_empty() || input.association_ids.contains(&it.association));
    let shown = wanted.map(|network| api::TargetNetwork {
        association_id: text(&network.association),
        client_vpn_endpoint_id: endpoint.id.shown(),
        target_network_id: network.subnet.shown(),
        vpc_id: endpoint.settings.vpc_id.clone(),
        security_groups: endpoint.settings.security_group_ids.clone(),
        status: status(cx.state_of_part(&endpoint.id, &network.association, Status::Associated)),
        ..Default::default()
    });
    let shown = paging::sorted(shown, |it| it.association_id.clone().unwrap_or_default());
    let (client_vpn_target_networks, next_token) =
        FILTERS.page(cx, &input.filters, &Paging::new(input.max_results, input.next_token), shown)?;
    Ok(api::DescribeClientVpnTargetNetworksOutput { client_vpn_target_networks, next_token })
}

pub fn apply_security_groups_to_client_vpn_target_network(
    tx: &mut Tx,
    input: api::ApplySecurityGroupsToClientVpnTargetNetworkInput,
) -> Result<api::ApplySecurityGroupsToClientVpnTargetNetworkOutput> {
    let mut endpoint = tx.edit::<ClientVpn>(&input.client_vpn_endpoint_id)?;
    ensure!(
        given(&endpoint.settings.vpc_id) == Some(&input.vpc_id),
        code::INVALID_PARAMETER_VALUE,
        [VpcId, ClientVpnEndpointId],
        "The endpoint {} is not in {}.",
        endpoint.id,
        input.vpc_id
    );
    endpoint.settings.security_group_ids = input.security_group_ids;
    Ok(api::ApplySecurityGroupsToClientVpnTargetNetworkOutput {
        security_group_ids: endpoint.save(tx)?.settings.security_group_ids.clone(),
    })
}

pub fn disassociate_client_vpn_target_network(
    tx: &mut Tx,
    input: api::DisassociateClientVpnTargetNetworkInput,
) -> Result<api::DisassociateClientVpnTargetNetworkOutput> {
    let mut endpoint = tx.edit::<ClientVpn>(&input.client_vpn_endpoint_id)?;
    let Some(network) = endpoint.networks.extract_if(.., |it| it.association == input.association_id).next() else {
        refuse!(
            code::INVALID_CLIENT_VPN_ASSOCIATION_ID_NOT_FOUND,
            [AssociationId],
            "Association {} does not exist",
            input.association_id
        )
    };
    endpoint.routes.retain(|route| route.target_subnet != network.subnet.shown());
    let status = status(tx.begin_removal(&endpoint.id, &network.association, Status::Disassociating));
    tx.put(endpoint);
    Interface::remove(tx, &network.interface)?;
    Ok(api::DisassociateClientVpnTargetNetworkOutput { association_id: Some(network.association), status })
}
