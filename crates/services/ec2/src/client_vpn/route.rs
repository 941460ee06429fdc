//! The routes of a Client VPN endpoint.

use api::ClientVpnRouteStatusCode as Status;
use ipnet::IpNet;

use super::ClientVpn;
use crate::cidr;
use crate::prelude::*;

const ADDED: &str = "add-route";

fn status(code: Status) -> Option<api::ClientVpnRouteStatus> {
    Some(api::ClientVpnRouteStatus { code: Some(code), message: None })
}

fn key(route: &api::ClientVpnRoute) -> String {
    format!("{:?} {:?}", route.destination_cidr, route.target_subnet)
}

impl ClientVpn {
    pub(super) fn route(
        &self,
        destination: IpNet,
        target_subnet: Option<String>,
        origin: &str,
        description: Option<String>,
    ) -> api::ClientVpnRoute {
        api::ClientVpnRoute {
            client_vpn_endpoint_id: self.id.shown(),
            destination_cidr: text(destination),
            target_subnet,
            r#type: text("Nat"),
            origin: text(origin),
            status: None,
            description,
            transit_gateway_attachment_id: None,
        }
    }

    fn route_position(&self, destination: IpNet, subnet: &Option<String>) -> Option<usize> {
        self.routes.iter().position(|it| {
            it.destination_cidr == text(destination) && (subnet.is_none() || it.target_subnet == *subnet)
        })
    }
}

pub fn create_client_vpn_route(
    tx: &mut Tx,
    input: api::CreateClientVpnRouteInput,
) -> Result<api::CreateClientVpnRouteOutput> {
    let mut endpoint = tx.edit::<ClientVpn>(&input.client_vpn_endpoint_id)?;
    let destination = cidr::parse(&input.destination_cidr_block, "destinationCidrBlock")?;
    let subnet = required(given(&input.target_vpc_subnet_id), "TargetVpcSubnetId")?;
    ensure!(
        subnet == "local" || endpoint.networks.iter().any(|it| it.subnet.as_str() == subnet),
        code::INVALID_CLIENT_VPN_ACTIVE_ASSOCIATION_NOT_FOUND,
        [TargetVpcSubnetId],
        "The subnet {subnet} is not associated with the endpoint {}.",
        endpoint.id
    );
    ensure!(
        endpoint.route_position(destination, &input.target_vpc_subnet_id).is_none(),
        code::INVALID_CLIENT_VPN_DUPLICATE_ROUTE,
        [DestinationCidrBlock, TargetVpcSubnetId],
        "A route to {destination} through {subnet} already exists."
    );
    let route = endpoint.route(destination, text(subnet), ADDED, input.description);
    let state = tx.begin_part(&endpoint.id, &key(&route), Status::Creating);
    endpoint.routes.push(route);
    tx.put(endpoint);
    Ok(api::CreateClientVpnRouteOutput { status: status(state) })
}

pub fn describe_client_vpn_routes(
    cx: &Snapshot,
    input: api::DescribeClientVpnRoutesInput,
) -> Result<api::DescribeClientVpnRoutesOutput> {
    const FILTERS: Filters<api::ClientVpnRoute> =
        filters! { "destination-cidr" => destination_cidr, "origin" => origin, "target-subnet" => target_subnet };
    let endpoint = cx.get::<ClientVpn>(&input.client_vpn_endpoint_id)?;
    let routes = endpoint.routes.iter().map(|route| api::ClientVpnRoute {
        status: status(cx.state_of_part(&endpoint.id, &key(route), Status::Active)),
        ..route.clone()
    });
    let routes = paging::sorted(routes, key);
    let (routes, next_token) =
        FILTERS.page(cx, &input.filters, &Paging::new(input.max_results, input.next_token), routes)?;
    Ok(api::DescribeClientVpnRoutesOutput { routes, next_token })
}

pub fn delete_client_vpn_route(
    tx: &mut Tx,
    input: api::DeleteClientVpnRouteInput,
) -> Result<api::DeleteClientVpnRouteOutput> {
    let mut endpoint = tx.edit::<ClientVpn>(&input.client_vpn_endpoint_id)?;
    let destination = cidr::parse(&input.destination_cidr_block, "destinationCidrBlock")?;
    let Some(position) = endpoint.route_position(destination, &input.target_vpc_subnet_id) else {
        refuse!(
            code::INVALID_CLIENT_VPN_ROUTE_NOT_FOUND,
            [DestinationCidrBlock],
            "The endpoint {} has no route to {destination}.",
            endpoint.id
        )
    };
    let route = endpoint.routes.remove(position);
    ensure!(
        given(&route.origin) == Some(ADDED),
        code::INVALID_PARAMETER_VALUE,
        [DestinationCidrBlock],
        "The route to {destination} came with an association, and goes only with it."
    );
    let state = tx.begin_removal(&endpoint.id, &key(&route), Status::Deleting);
    tx.put(endpoint);
    Ok(api::DeleteClientVpnRouteOutput { status: status(state) })
}
