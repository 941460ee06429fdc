//! Route tables, and what their routes lead to.

use std::cmp::Reverse;

use ipnet::IpNet;

use super::{Component, Ref};

#[derive(Debug)]
pub struct RouteTable {
    pub component: Component,
    /// The first one that matches is taken.
    pub routes: Vec<Route>,
    /// Whether a network outside AWS can announce further routes to it.
    pub learns_routes: bool,
}

impl RouteTable {
    /// The longest prefix wins, and among equal ones the route's origin decides.
    pub fn new(component: Component, mut routes: Vec<Route>, learns_routes: bool) -> Self {
        routes.sort_by(|a, b| a.rank().cmp(&b.rank()));
        Self { component, routes, learns_routes }
    }
}

#[derive(Debug)]
pub struct Route {
    pub block: IpNet,
    pub origin: Origin,
    /// A gateway, an interface or an attachment. A local route has none, nor has a transit gateway's blackhole.
    pub target: Option<Ref>,
    pub is_blackhole: bool,
}

impl Route {
    fn rank(&self) -> (Reverse<u8>, &Origin) {
        (Reverse(self.block.prefix_len()), &self.origin)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Static,
    PrefixList(Ref),
    Propagated,
}

#[derive(Debug)]
pub struct Gateway {
    pub component: Component,
    pub kind: GatewayKind,
}

#[derive(Debug)]
pub enum GatewayKind {
    Internet,
    EgressOnly,
    Nat {
        interface: Ref,
        is_public: bool,
    },
    Peering {
        vpcs: [Ref; 2],
        is_in_one_region: bool,
    },
    Transit {
        references_groups: bool,
    },
    /// A gateway endpoint, to S3 or DynamoDB.
    Service,
    /// To a network outside AWS that is not the internet, as a VPN gateway's is.
    Private,
    /// It hands packets to software whose behaviour is not known.
    Appliance,
}

/// One that is available.
#[derive(Debug)]
pub struct Attachment {
    pub component: Component,
    pub gateway: Ref,
    pub table: Option<Ref>,
    pub attached: Attached,
}

#[derive(Debug)]
pub enum Attached {
    Vpc { vpc: Ref, subnets: Vec<Ref>, references_groups: bool },
    Peer { gateway: Ref, attachment: Ref },
    Vpn,
    Appliance,
}
