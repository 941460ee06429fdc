//! The routes of a route table.

use std::fmt;

use ipnet::IpNet;

use super::RouteTable;
use super::target::{Target, unknown_gateway};
use crate::carrier_gateway::CarrierGateway;
use crate::cidr::Family;
use crate::egress_gateway::EgressGateway;
use crate::endpoint::Endpoint;
use crate::instance::Instance;
use crate::interface::Interface;
use crate::internet_gateway::InternetGateway;
use crate::nat_gateway::NatGateway;
use crate::peering::Peering;
use crate::prefix_list::PrefixList;
use crate::prelude::*;
use crate::subnet::Subnet;
use crate::transit::TransitGateway;
use crate::vpc::Vpc;

#[derive(Debug, Clone)]
pub struct Route {
    pub destination: Destination,
    pub target: Target,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Destination {
    Cidr(IpNet),
    PrefixList(Id<PrefixList>),
}

impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cidr(cidr) => cidr.fmt(f),
            Self::PrefixList(id) => id.fmt(f),
        }
    }
}

impl Destination {
    fn requested(cx: &Snapshot, ipv4: &Option<String>, ipv6: &Option<String>, list: &Option<String>) -> Result<Self> {
        let expected = "The request must contain exactly one of destinationCidrBlock, destinationIpv6CidrBlock and \
             destinationPrefixListId";
        match (given(ipv4), given(ipv6), given(list)) {
            (Some(cidr), None, None) => Family::V4.parse(cidr, "destinationCidrBlock").map(Self::Cidr),
            (None, Some(cidr), None) => Family::V6.parse(cidr, "destinationIpv6CidrBlock").map(Self::Cidr),
            (None, None, Some(list)) => Ok(Self::PrefixList(PrefixList::visible(cx, list)?.id.clone())),
            (None, None, None) => refuse!(
                code::MISSING_PARAMETER,
                [DestinationCidrBlock, DestinationIpv6CidrBlock, DestinationPrefixListId],
                "{expected}"
            ),
            _ => refuse!(
                code::INVALID_PARAMETER_COMBINATION,
                [DestinationCidrBlock, DestinationIpv6CidrBlock, DestinationPrefixListId],
                "{expected}"
            ),
        }
    }

    /// Its family, and how many routes it counts as.
    fn size(&self, cx: &Snapshot) -> (Family, usize) {
        match self {
            Self::Cidr(cidr) => (Family::of(*cidr), 1),
            Self::PrefixList(id) => {
                PrefixList::visible(cx, id.as_str()).map_or((Family::V4, 1), |list| (list.family, list.weight))
            }
        }
    }

    fn is_block_of(&self, vpc: &Vpc) -> bool {
        vpc.cidrs().any(|cidr| *self == Self::Cidr(cidr))
    }
}

impl Route {
    pub fn link(&self, links: &mut Links) {
        self.target.link(links);
        if let Destination::PrefixList(id) = &self.destination {
            links.holds(id);
        }
    }

    pub fn shown(&self, cx: &Snapshot, vpc: &Vpc) -> api::Route {
        let origin = if self.destination.is_block_of(vpc) {
            api::RouteOrigin::CreateRouteTable
        } else {
            api::RouteOrigin::CreateRoute
        };
        let route = api::Route { origin: Some(origin), ..self.target.shown(cx, &vpc.id) };
        match &self.destination {
            Destination::Cidr(cidr) => api::Route {
                destination_cidr_block: Family::V4.shown(*cidr),
                destination_ipv6_cidr_block: Family::V6.shown(*cidr),
                ..route
            },
            Destination::PrefixList(id) => api::Route { destination_prefix_list_id: id.shown(), ..route },
        }
    }

    /// One for each block of its destination.
    pub(super) fn view(&self, cx: &Snapshot, vpc: &Vpc) -> Vec<view::Route> {
        let (blocks, origin) = match &self.destination {
            Destination::Cidr(block) => (vec![*block], view::Origin::Static),
            Destination::PrefixList(id) => (PrefixList::blocks_of(cx, id), view::Origin::PrefixList(id.into())),
        };
        let is_blackhole = self.target.shown(cx, &vpc.id).state == Some(api::RouteState::Blackhole);
        let route = |block| view::Route { block, origin: origin.clone(), target: self.target.id(), is_blackhole };
        blocks.into_iter().map(route).collect()
    }

    /// Traffic within a VPC can be sent only through an appliance, and only for a whole subnet or block.
    fn check(&self, cx: &Snapshot, vpc: &Vpc) -> Result<()> {
        let destination = &self.destination;
        self.target.check_destination(cx, destination.size(cx).0, destination)?;
        let inner = match *destination {
            Destination::Cidr(cidr) if vpc.contains(cidr) => cidr,
            _ if self.target == Target::Local => refuse!(
                code::INVALID_PARAMETER_VALUE,
                [DestinationCidrBlock, DestinationIpv6CidrBlock, CidrBlock],
                "The destination {destination} is outside the VPC, so its target cannot be local."
            ),
            _ => return Ok(()),
        };
        ensure!(
            self.target.can_take_local_traffic(),
            code::INVALID_PARAMETER_VALUE,
            [DestinationCidrBlock, DestinationIpv6CidrBlock, RouteTableId, CidrBlock, vpc.id.conflict()],
            "The destination CIDR block {inner} is equal to or more specific than one of this VPC's CIDR blocks. This \
             route can target only an interface or an instance."
        );
        let is_whole = destination.is_block_of(vpc)
            || cx.linked::<Subnet, _>(&vpc.id).any(|subnet| subnet.cidrs().any(|cidr| cidr == inner));
        ensure!(
            is_whole,
            code::INVALID_PARAMETER_VALUE,
            [DestinationCidrBlock, DestinationIpv6CidrBlock, CidrBlock, vpc.id.conflict()],
            "Route destination {inner} doesn't match any subnet CIDR blocks."
        );
        Ok(())
    }
}

impl RouteTable {
    /// The local routes follow from the VPC's blocks, unless they have been given another target.
    pub(super) fn all_routes(&self, vpc: &Vpc) -> Vec<Route> {
        let local = vpc.cidrs().map(|cidr| Route { destination: Destination::Cidr(cidr), target: Target::Local });
        let local = local
            .map(|route| self.position(&route.destination).map_or(route, |replaced| self.routes[replaced].clone()));
        let mut routes = Vec::from_iter(
            local.chain(self.routes.iter().filter(|route| !route.destination.is_block_of(vpc)).cloned()),
        );
        // AWS lists IPv4 destinations, then IPv6 ones, then prefix lists.
        routes.sort_by_key(|route| match route.destination {
            Destination::Cidr(IpNet::V4(_)) => 0,
            Destination::Cidr(IpNet::V6(_)) => 1,
            _ => 2,
        });
        routes
    }

    fn position(&self, destination: &Destination) -> Option<usize> {
        self.routes.iter().position(|route| route.destination == *destination)
    }

    /// Stores the table with one more route.
    pub fn add(mut self, tx: &mut Tx, route: Route) -> Result<()> {
        let destination = &route.destination;
        ensure!(
            self.position(destination).is_none(),
            code::ROUTE_ALREADY_EXISTS,
            [DestinationCidrBlock, DestinationIpv6CidrBlock, DestinationPrefixListId],
            "The route identified by {destination} already exists in {}.",
            self.id
        );
        self.admit_for_gateways(tx, &route)?;
        let (family, weight) = destination.size(tx);
        let sizes = self.routes.iter().map(|route| route.destination.size(tx));
        let total = weight + sizes.filter(|size| size.0 == family).map(|size| size.1).sum::<usize>();
        tx.admit_quota(
            quota::ROUTES,
            total,
            code::ROUTE_LIMIT_EXCEEDED,
            "The maximum number of routes has been reached.",
        )?;
        self.routes.push(route);
        tx.put(self);
        Ok(())
    }

    fn admit(&self, cx: &Snapshot, vpc: &Vpc, route: &Route) -> Result<()> {
        route.target.admit(cx, self.id.as_str(), &vpc.id)?;
        cx.admit(rules::ROUTE_TARGET, route.check(cx, vpc))?;
        Ok(())
    }
}

/// The table, its VPC and the route that CreateRoute or ReplaceRoute asks for.
macro_rules! requested {
    ($tx:ident, $input:ident, $local:expr) => {{
        let table = $tx.edit::<RouteTable>(&$input.route_table_id)?;
        let is_unbuilt = given(&$input.core_network_arn).or(given(&$input.local_gateway_id)).is_some();
        ensure!(
            !is_unbuilt,
            Code::NOT_IMPLEMENTED,
            [About::LackingFeature],
            "Mocklord has no routes to core networks or local gateways"
        );
        let destination = Destination::requested(
            $tx,
            &$input.destination_cidr_block,
            &$input.destination_ipv6_cidr_block,
            &$input.destination_prefix_list_id,
        )?;
        let target = Target::requested(
            $tx,
            &[
                (&$input.gateway_id.or($local), InternetGateway::KIND),
                (&$input.instance_id, Instance::KIND),
                (&$input.network_interface_id, Interface::KIND),
                (&$input.carrier_gateway_id, CarrierGateway::KIND),
                (&$input.egress_only_internet_gateway_id, EgressGateway::KIND),
                (&$input.nat_gateway_id, NatGateway::KIND),
                (&$input.transit_gateway_id, TransitGateway::KIND),
                (&$input.vpc_endpoint_id, Endpoint::KIND),
                (&$input.vpc_peering_connection_id, Peering::KIND),
            ],
        )?;
        ($tx.get::<Vpc>(&table.vpc)?, table, Route { destination, target })
    }};
}

pub fn create_route(tx: &mut Tx, input: api::CreateRouteInput) -> Result<api::CreateRouteOutput> {
    let (vpc, table, route) = requested!(tx, input, None);
    // Terraform adopts a local route by this refusal.
    if route.target == Target::Local {
        return Err(unknown_gateway("local"));
    }
    table.admit(tx, &vpc, &route)?;
    ensure!(
        !route.destination.is_block_of(&vpc),
        code::ROUTE_ALREADY_EXISTS,
        [DestinationCidrBlock, DestinationIpv6CidrBlock, CidrBlock, vpc.id.conflict()],
        "The route identified by {} already exists.",
        route.destination
    );
    let is_repeated = table.routes.iter().any(|own| own.destination == route.destination && own.target == route.target);
    if !is_repeated {
        table.add(tx, route)?;
    }
    Ok(api::CreateRouteOutput { r#return: Some(true) })
}

pub fn replace_route(tx: &mut Tx, input: api::ReplaceRouteInput) -> Result<()> {
    let (vpc, mut table, route) =
        requested!(tx, input, input.local_target.filter(|&is_local| is_local).and(text("local")));
    let (destination, is_local) = (&route.destination, route.destination.is_block_of(&vpc));
    ensure!(
        is_local || table.position(destination).is_some(),
        code::INVALID_PARAMETER_VALUE,
        [DestinationCidrBlock, DestinationIpv6CidrBlock, RouteTableId],
        "There is no route defined for '{destination}' in the route table. Use CreateRoute instead."
    );
    table.admit(tx, &vpc, &route)?;
    table.admit_for_gateways(tx, &route)?;
    table.routes.retain(|own| own.destination != *destination);
    if !(is_local && route.target == Target::Local) {
        table.routes.push(route);
    }
    tx.put(table);
    Ok(())
}

pub fn delete_route(tx: &mut Tx, input: api::DeleteRouteInput) -> Result<()> {
    let mut table = tx.edit::<RouteTable>(&input.route_table_id)?;
    let destination = Destination::requested(
        tx,
        &input.destination_cidr_block,
        &input.destination_ipv6_cidr_block,
        &input.destination_prefix_list_id,
    )?;
    let (id, vpc) = (&table.id, tx.get::<Vpc>(&table.vpc)?);
    ensure!(
        !destination.is_block_of(&vpc),
        code::INVALID_PARAMETER_VALUE,
        [DestinationCidrBlock, DestinationIpv6CidrBlock],
        "cannot remove local route {destination} in route table {id}"
    );
    let Some(position) = table.position(&destination) else {
        refuse!(
            code::INVALID_ROUTE_NOT_FOUND,
            [DestinationCidrBlock, DestinationIpv6CidrBlock, RouteTableId],
            "no route with destination-cidr-block {destination} in route table {id}"
        )
    };
    let route = table.routes.remove(position);
    let is_of_endpoint =
        matches!((&route.destination, &route.target), (Destination::PrefixList(_), Target::Endpoint(_)));
    ensure!(
        !is_of_endpoint,
        code::INVALID_PARAMETER_VALUE,
        [DestinationPrefixListId],
        "Cannot remove the VPC endpoint route {destination} in route table {id}"
    );
    tx.put(table);
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_route_to_a_detached_gateway_is_a_blackhole() {
        let network = Network::start();
        let (aws, table, gateway) = (&network.aws, network.route_table(), network.gateway());
        let to = |block: &str| json!({"RouteTableId": table, "DestinationCidrBlock": block});
        let via_gateway = with(to("0.0.0.0/0"), json!({"GatewayId": gateway}));
        aws.refused("CreateRoute", to("0.0.0.0/0"), "MissingParameter");
        aws.refused("ReplaceRoute", via_gateway.clone(), "InvalidParameterValue");
        aws.ok("CreateRoute", via_gateway.clone());
        aws.ok("DetachInternetGateway", json!({"InternetGatewayId": gateway, "VpcId": network.vpc}));
        let shown = aws.ok("DescribeRouteTables", json!({"RouteTableIds": [table]}));
        assert_eq!(each(&shown["RouteTables"][0]["Routes"], "State"), ["active", "blackhole"]);

        aws.refused("DeleteRoute", to("10.0.0.0/16"), "InvalidParameterValue");
        aws.ok("DeleteRoute", to("0.0.0.0/0"));
        aws.refused("DeleteRoute", to("0.0.0.0/0"), "InvalidRoute.NotFound");
        assert!(aws.refused("CreateRoute", via_gateway, "InvalidParameterValue").contains("different networks"));
    }
}
