//! A route table that is associated with a gateway. It can only send traffic that enters the VPC to an appliance.

use super::RouteTable;
use super::association::Association;
use super::route::{Destination, Route};
use super::target::Target;
use crate::prelude::*;
use crate::vpc::Vpc;

impl RouteTable {
    /// Refuses to associate this table with a gateway if it has a route that a gateway cannot follow.
    pub(super) fn admit_gateway(&self, cx: &Snapshot) -> Result<()> {
        self.routes.iter().try_for_each(|route| self.admit_ingress(cx, route))
    }

    /// Refuses a new route that a gateway of this table cannot follow.
    pub(super) fn admit_for_gateways(&self, cx: &Snapshot, route: &Route) -> Result<()> {
        let has_gateway = cx.linked::<Association, _>(&self.id).any(|association| association.is_of_gateway());
        if has_gateway { self.admit_ingress(cx, route) } else { Ok(()) }
    }

    fn admit_ingress(&self, cx: &Snapshot, route: &Route) -> Result<()> {
        let (vpc, destination) = (cx.get::<Vpc>(&self.vpc)?, &route.destination);
        admit!(
            cx,
            rules::GATEWAY_ROUTES,
            matches!(destination, Destination::Cidr(cidr) if vpc.contains(*cidr)),
            code::ROUTE_NOT_SUPPORTED,
            [DestinationCidrBlock, DestinationIpv6CidrBlock, RouteTableId, CidrBlock],
            "Route table contains unsupported route destination. The unsupported route destination {destination} is \
             less specific than or non-overlapping with VPC local CIDR."
        );
        admit!(
            cx,
            rules::GATEWAY_ROUTES,
            matches!(route.target, Target::Local | Target::Interface(_) | Target::Endpoint(_)),
            code::ROUTE_NOT_SUPPORTED,
            [GatewayId, RouteTableId],
            "Route table contains unsupported route target. The route to {destination} must be local, or target a \
             network interface or a Gateway Load Balancer endpoint."
        );
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn the_table_of_a_gateway_leads_only_to_appliances_in_the_vpc() {
        let network = Network::start();
        let (aws, table, gateway) = (&network.aws, network.route_table(), network.gateway());
        let to = |block: &str, target| with(json!({"RouteTableId": table, "DestinationCidrBlock": block}), target);
        let outward = to("0.0.0.0/0", json!({"GatewayId": gateway}));
        let edge = json!({"RouteTableId": table, "GatewayId": gateway});
        aws.ok("CreateRoute", outward.clone());
        assert!(aws.refused("AssociateRouteTable", edge.clone(), "RouteNotSupported").contains("route destination"));
        aws.ok("DeleteRoute", to("0.0.0.0/0", json!({})));
        aws.ok("AssociateRouteTable", edge);
        aws.refused("CreateRoute", outward, "RouteNotSupported");

        let interface = &aws.ok("CreateNetworkInterface", json!({"SubnetId": network.subnet}))["NetworkInterface"];
        aws.ok("CreateRoute", to("10.0.1.0/24", json!({"NetworkInterfaceId": interface["NetworkInterfaceId"]})));
        let nat = aws.ok("CreateNatGateway", json!({"SubnetId": network.subnet, "ConnectivityType": "private"}));
        let via_nat = to("10.0.1.0/24", json!({"NatGatewayId": nat["NatGateway"]["NatGatewayId"]}));
        assert!(aws.refused("ReplaceRoute", via_nat, "RouteNotSupported").contains("route target"));
    }
}
