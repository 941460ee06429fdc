//! Route tables.

pub mod association;
pub mod route;
pub mod target;

use self::association::{Association, Subject};
use self::route::Route;
use super::prelude::*;
use super::vpc::Vpc;

#[derive(Debug, Clone)]
pub struct RouteTable {
    pub id: Id<Self>,
    pub vpc: Id<Vpc>,
    is_main: bool,
    pub routes: Vec<Route>,
}

impl Resource for RouteTable {
    const KIND: &Kind =
        &Kind::new("ec2:route-table", "InvalidRouteTableID.NotFound", "The routeTable ID '{}' does not exist")
            .prefix("rtb")
            .malformed("InvalidRouteTableId.Malformed")
            .in_use("DependencyViolation", "The routeTable '{}' has dependencies and cannot be deleted.");

    shown_as!(api::RouteTable);

    fn describe(&self, cx: &Snapshot) -> api::RouteTable {
        api::RouteTable {
            route_table_id: self.id.shown(),
            vpc_id: self.vpc.shown(),
            associations: cx.linked::<Association, _>(&self.id).map(|association| association.describe(cx)).collect(),
            routes: self.shown_routes(cx),
            propagating_vgws: Vec::new(),
            owner_id: cx.owner(),
            tags: tags::shown(cx, &self.id),
        }
    }

    fn links(&self, links: &mut Links) {
        links.to(&self.vpc, if self.is_main { Relation::PartOf } else { Relation::Holds });
        self.routes.iter().for_each(|route| route.link(links));
    }

    fn standing(&self) -> Standing {
        provided_if(self.is_main)
    }
}

impl Filterable for RouteTable {
    const FILTERS: Filters<api::RouteTable> = filters! {
        tags: tags;
        "association.gateway-id" => associations.gateway_id,
        "association.main" => associations.main,
        "association.route-table-association-id" => associations.route_table_association_id,
        "association.route-table-id" => associations.route_table_id,
        "association.subnet-id" => associations.subnet_id,
        "owner-id" => owner_id,
        "route-table-id" => route_table_id,
        "route.carrier-gateway-id" => routes.carrier_gateway_id,
        "route.destination-cidr-block" => routes.destination_cidr_block,
        "route.destination-ipv6-cidr-block" => routes.destination_ipv6_cidr_block,
        "route.destination-prefix-list-id" => routes.destination_prefix_list_id,
        "route.egress-only-internet-gateway-id" => routes.egress_only_internet_gateway_id,
        "route.gateway-id" => routes.gateway_id,
        "route.instance-id" => routes.instance_id,
        "route.nat-gateway-id" => routes.nat_gateway_id,
        "route.network-interface-id" => routes.network_interface_id,
        "route.origin" => routes.origin,
        "route.state" => routes.state,
        "route.transit-gateway-id" => routes.transit_gateway_id,
        "route.vpc-peering-connection-id" => routes.vpc_peering_connection_id,
        "vpc-id" => vpc_id,
    };
}

impl RouteTable {
    fn new(tx: &mut Tx, vpc: &Vpc, is_main: bool) -> Result<Self> {
        Ok(Self { id: tx.new_id()?, vpc: vpc.id.clone(), is_main, routes: Vec::new() })
    }

    fn shown_routes(&self, cx: &Snapshot) -> Vec<api::Route> {
        let Some(vpc) = cx.find::<Vpc>(&self.vpc) else { return Vec::new() };
        self.all_routes(&vpc).iter().map(|route| route.shown(cx, &vpc)).collect()
    }
}

pub fn create_main(tx: &mut Tx, vpc: &Vpc) -> Result<()> {
    let table = RouteTable::new(tx, vpc, true)?;
    let table = tx.put(table);
    Association::create(tx, &table, Subject::Main(vpc.id.clone())).map(drop)
}

pub fn create_route_table(tx: &mut Tx, input: api::CreateRouteTableInput) -> Result<api::CreateRouteTableOutput> {
    let vpc = tx.get::<Vpc>(&input.vpc_id)?;
    let total = tx.count_linked::<RouteTable, _>(&vpc.id) + 1;
    tx.admit_quota(
        quota::ROUTE_TABLES,
        total,
        "RouteTableLimitExceeded",
        "The maximum number of route tables has been reached.",
    )?;
    let tags = tags::requested::<RouteTable>(tx, &input.tag_specifications)?;
    let table = RouteTable::new(tx, &vpc, false)?;
    Ok(api::CreateRouteTableOutput {
        route_table: Some(tx.create(table, tags).describe(tx)),
        client_token: input.client_token,
    })
}

describe_action!(describe_route_tables: RouteTable, DescribeRouteTablesInput.route_table_ids => DescribeRouteTablesOutput.route_tables);

pub fn delete_route_table(tx: &mut Tx, input: api::DeleteRouteTableInput) -> Result<()> {
    tx.delete::<RouteTable>(&input.route_table_id).map(drop)
}
