//! Route tables.

pub mod association;
mod ingress;
pub mod route;
pub mod target;

use self::association::{Association, Subject};
use self::route::Route;
use super::prelude::*;
use super::vpc::Vpc;
use super::vpn::gateway::VpnGateway;

#[derive(Debug, Clone)]
pub struct RouteTable {
    pub id: Id<Self>,
    pub vpc: Id<Vpc>,
    is_main: bool,
    pub routes: Vec<Route>,
    pub propagating: Vec<Id<VpnGateway>>,
    /// The latest association with a gateway that has ended. AWS goes on showing those, and not a subnet's.
    former: Option<Association>,
}

impl Resource for RouteTable {
    const KIND: &Kind =
        &Kind::new("ec2:route-table", code::INVALID_ROUTE_TABLE_ID_NOT_FOUND, "The routeTable ID '{}' does not exist")
            .arn("ec2:{region}:{account}:route-table/{id}")
            .terraform(&[
                "aws_route_table",
                "aws_route",
                "aws_default_route_table",
                "aws_vpn_gateway_route_propagation",
            ])
            .holds_no_data()
            .assumed(&crate::assume::ROUTE_TABLE)
            .prefix("rtb")
            .malformed(code::INVALID_ROUTE_TABLE_ID_MALFORMED)
            .in_use(code::DEPENDENCY_VIOLATION, "The routeTable '{}' has dependencies and cannot be deleted.");

    id_and_description!(api::RouteTable);

    fn describe(&self, cx: &Snapshot) -> api::RouteTable {
        api::RouteTable {
            route_table_id: self.id.shown(),
            vpc_id: self.vpc.shown(),
            associations: self.shown_associations(cx),
            routes: self.shown_routes(cx),
            propagating_vgws: self
                .propagating
                .iter()
                .map(|id| api::PropagatingVgw { gateway_id: id.shown() })
                .collect(),
            owner_id: cx.owner(),
            tags: tags::shown(cx, &self.id),
        }
    }

    fn links(&self, links: &mut Links) {
        links.to(&self.vpc, if self.is_main { Relation::PartOf } else { Relation::Holds });
        self.routes.iter().for_each(|route| route.link(links));
        self.propagating.iter().for_each(|gateway| links.mentions(gateway));
    }

    fn ownership(&self) -> Ownership {
        provided_if(self.is_main)
    }

    fn add_to_network(&self, cx: &Snapshot, network: &mut view::Network) {
        let Some(vpc) = cx.find::<Vpc>(&self.vpc) else { return };
        let mut routes: Vec<_> = self.all_routes(&vpc).iter().flat_map(|route| route.view(cx, &vpc)).collect();
        for gateway in &self.propagating {
            // A local route wins over a propagated one, however specific that is.
            let blocks = VpnGateway::blocks(cx, gateway).into_iter().filter(|&block| !vpc.contains(block));
            routes.extend(blocks.map(|block| view::Route {
                block,
                origin: view::Origin::Propagated,
                target: Some(gateway.into()),
                is_blackhole: false,
            }));
        }
        let table = view::RouteTable::new(view::Component::new(cx, &self.id), routes, !self.propagating.is_empty());
        network.route_tables.insert((&self.id).into(), table);
    }
}

impl Filterable for RouteTable {
    const LINKS: &[(&str, &Kind)] = &[("vpc-id", Vpc::KIND)];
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
        Ok(Self {
            id: tx.new_id()?,
            vpc: vpc.id.clone(),
            is_main,
            routes: Vec::new(),
            propagating: Vec::new(),
            former: None,
        })
    }

    fn shown_associations(&self, cx: &Snapshot) -> Vec<api::RouteTableAssociation> {
        let current = cx.linked::<Association, _>(&self.id).map(|association| association.describe(cx));
        let former = self.former.as_ref().and_then(|association| association.describe_ended(cx));
        current.chain(former).collect()
    }

    fn shown_routes(&self, cx: &Snapshot) -> Vec<api::Route> {
        let Some(vpc) = cx.find::<Vpc>(&self.vpc) else { return Vec::new() };
        let propagated = self.propagating.iter().flat_map(|gateway| VpnGateway::routes(cx, gateway));
        self.all_routes(&vpc).iter().map(|route| route.shown(cx, &vpc)).chain(propagated).collect()
    }
}

pub fn create_main(tx: &mut Tx, vpc: &Vpc) -> Result<()> {
    let table = RouteTable::new(tx, vpc, true)?;
    let table = tx.put(table);
    Association::create(tx, &table, Subject::Main(vpc.id.clone()))?;
    Ok(())
}

pub fn create_route_table(tx: &mut Tx, input: api::CreateRouteTableInput) -> Result<api::CreateRouteTableOutput> {
    let vpc = tx.get::<Vpc>(&input.vpc_id)?;
    let total = tx.count_linked::<RouteTable, _>(&vpc.id) + 1;
    tx.admit_quota(
        quota::ROUTE_TABLES,
        total,
        code::ROUTE_TABLE_LIMIT_EXCEEDED,
        "The maximum number of route tables has been reached.",
    )?;
    let tags = tags::requested::<RouteTable>(tx, &input.tag_specifications)?;
    let table = RouteTable::new(tx, &vpc, false)?;
    Ok(api::CreateRouteTableOutput {
        route_table: Some(tx.create(table, tags).describe(tx)),
        client_token: input.client_token,
    })
}

describe_action!(
    describe_route_tables: RouteTable,
    DescribeRouteTablesInput.route_table_ids => DescribeRouteTablesOutput.route_tables
);

pub fn delete_route_table(tx: &mut Tx, input: api::DeleteRouteTableInput) -> Result<()> {
    tx.delete::<RouteTable>(&input.route_table_id)?;
    Ok(())
}

pub fn enable_vgw_route_propagation(tx: &mut Tx, input: api::EnableVgwRoutePropagationInput) -> Result<()> {
    let gateway = VpnGateway::live(tx, &input.gateway_id)?;
    let table = tx.update::<RouteTable>(&input.route_table_id, |table| {
        amend(&mut table.propagating, [gateway.id.clone()], &[]);
    })?;
    admit!(
        tx,
        rules::SAME_NETWORK,
        gateway.vpc.as_ref() == Some(&table.vpc),
        code::GATEWAY_NOT_ATTACHED,
        [GatewayId, RouteTableId, VpcId],
        "resource {} is not attached to network {}",
        gateway.id,
        table.vpc
    );
    Ok(())
}

pub fn disable_vgw_route_propagation(tx: &mut Tx, input: api::DisableVgwRoutePropagationInput) -> Result<()> {
    let gateway = tx.get::<VpnGateway>(&input.gateway_id)?;
    tx.update::<RouteTable>(&input.route_table_id, |table| table.propagating.retain(|id| *id != gateway.id))?;
    Ok(())
}
