//! VPN connections. Their tunnels are always down, since nothing is at the other end.

use ipnet::IpNet;

use super::customer_gateway::CustomerGateway;
use super::gateway::VpnGateway;
use super::{configuration, state, tunnel};
use crate::cidr::Family;
use crate::prelude::*;
use crate::transit::TransitGateway;
use crate::transit::attachment::{Attached, Attachment};

#[derive(Debug, Clone)]
pub struct VpnConnection {
    pub id: Id<Self>,
    customer: Id<CustomerGateway>,
    gateway: Gateway,
    pub options: api::VpnConnectionOptions,
    pub routes: Vec<IpNet>,
    created: Timestamp,
    is_live: bool,
}

/// Amazon's end of a connection.
#[derive(Debug, Clone, PartialEq)]
enum Gateway {
    Private(Id<VpnGateway>),
    Transit(Id<TransitGateway>),
    /// It waits for an attachment to Cloud WAN.
    Unassigned,
}

impl Gateway {
    fn requested(cx: &Snapshot, private: &Option<String>, transit: &Option<String>) -> Result<Option<Self>> {
        match (given(private), given(transit)) {
            (Some(id), None) => Ok(Some(Self::Private(VpnGateway::live(cx, id)?.id))),
            (None, Some(id)) => Ok(Some(Self::Transit(TransitGateway::live(cx, id)?.id))),
            (None, None) => Ok(None),
            _ => {
                refuse!(
                    code::INVALID_PARAMETER_VALUE,
                    [VpnGatewayId, TransitGatewayId],
                    "The request must not contain both parameter vpnGatewayId and transitGatewayId"
                )
            }
        }
    }

    fn asn(&self, cx: &Snapshot) -> Option<i64> {
        match self {
            Self::Private(id) => Some(cx.find::<VpnGateway>(id)?.asn),
            Self::Transit(id) => cx.find::<TransitGateway>(id)?.options.amazon_side_asn,
            Self::Unassigned => Some(super::DEFAULT_ASN),
        }
    }
}

impl Resource for VpnConnection {
    const KIND: &Kind = &Kind::new(
        "ec2:vpn-connection",
        code::INVALID_VPN_CONNECTION_ID_NOT_FOUND,
        "The vpnConnection ID '{}' does not exist",
    )
    .arn("ec2:{region}:{account}:vpn-connection/{id}")
    .terraform(&["aws_vpn_connection", "aws_vpn_connection_route"])
    .holds_no_data()
    .takes_seconds(240)
    .prefix("vpn");

    id_and_description!(api::VpnConnection);

    fn describe(&self, cx: &Snapshot) -> api::VpnConnection {
        let (vpn_gateway_id, transit_gateway_id) = match &self.gateway {
            Gateway::Private(id) => (id.shown(), None),
            Gateway::Transit(id) => (None, id.shown()),
            Gateway::Unassigned => (None, None),
        };
        let ends = cx.find::<CustomerGateway>(&self.customer).zip(self.gateway.asn(cx)).filter(|_| self.is_live);
        let route = |cidr| api::VpnStaticRoute {
            destination_cidr_block: text(cidr),
            state: Some(state(true)),
            source: Some(api::VpnStaticRouteSource::Static),
        };
        let telemetry = |tunnel: &api::TunnelOption| api::VgwTelemetry {
            outside_ip_address: tunnel.outside_ip_address.clone(),
            status: Some(api::TelemetryStatus::Down),
            status_message: text("IPSEC IS DOWN"),
            accepted_route_count: Some(0),
            last_status_change: Some(self.created),
            certificate_arn: None,
        };
        api::VpnConnection {
            vpn_connection_id: self.id.shown(),
            r#type: Some(api::GatewayType::Ipsec1),
            category: text("VPN"),
            state: cx.state_of(&self.id, state(self.is_live)),
            customer_gateway_id: self.customer.shown(),
            vpn_gateway_id,
            transit_gateway_id,
            gateway_association_state: Some(match self.gateway {
                Gateway::Unassigned => api::GatewayAssociationState::NotAssociated,
                _ => api::GatewayAssociationState::Associated,
            }),
            customer_gateway_configuration: ends.map(|(customer, asn)| configuration::of(self, &customer, asn)),
            options: Some(self.options.clone()),
            routes: self.routes.iter().map(route).collect(),
            vgw_telemetry: self.options.tunnel_options.iter().map(telemetry).collect(),
            tags: tags::shown(cx, &self.id),
            ..Default::default()
        }
    }

    fn links(&self, links: &mut Links) {
        if self.is_live {
            links.holds(&self.customer);
            match &self.gateway {
                Gateway::Private(id) => links.holds(id),
                Gateway::Transit(id) => links.holds(id),
                Gateway::Unassigned => {}
            }
        }
    }

    fn ownership(&self) -> Ownership {
        owned_if(self.is_live)
    }
}

impl Filterable for VpnConnection {
    const FILTERS: Filters<api::VpnConnection> = filters! {
        tags: tags;
        "customer-gateway-configuration" => customer_gateway_configuration,
        "customer-gateway-id" => customer_gateway_id,
        "option.static-routes-only" => options.static_routes_only,
        "route.destination-cidr-block" => routes.destination_cidr_block,
        "state" => state,
        "transit-gateway-id" => transit_gateway_id,
        "type" => r#type,
        "vpn-connection-id" => vpn_connection_id,
        "vpn-gateway-id" => vpn_gateway_id,
    };
}

impl VpnConnection {
    fn live(tx: &Tx, id: &str) -> Result<Self> {
        tx.edit::<Self>(id).ok().filter(|connection| connection.is_live).ok_or_else(|| Self::KIND.not_found(id))
    }

    fn attach(&self, tx: &mut Tx) -> Result<()> {
        if let Gateway::Transit(gateway) = &self.gateway {
            let attachment = Attachment::new(tx, gateway, Attached::Vpn(self.id.clone()))?;
            attachment.open(tx, Tags::default())?;
        }
        Ok(())
    }

    fn detach(&self, tx: &mut Tx) {
        let attachment = tx.linked::<Attachment, _>(&self.id).next();
        if let Some(attachment) = attachment {
            Arc::unwrap_or_clone(attachment).close(tx);
        }
    }

    /// Stores a modification, which AWS takes only while it is not at work on another.
    fn modify(self, tx: &mut Tx) -> Result<Option<api::VpnConnection>> {
        tx.admit_settled(&self.id, code::INCORRECT_STATE)?;
        let connection = tx.put(self);
        Ok(Some(tx.shown_as(&*connection, api::VpnState::Pending)))
    }
}

fn customer(cx: &Snapshot, id: &str) -> Result<Id<CustomerGateway>> {
    let live = cx.find::<CustomerGateway>(id).filter(|gateway| gateway.is_live);
    live.map(|gateway| gateway.id.clone()).ok_or_else(|| CustomerGateway::KIND.not_found(id))
}

fn options(
    tx: &mut Tx,
    gateway: &Gateway,
    asked: &api::VpnConnectionOptionsSpecification,
) -> Result<api::VpnConnectionOptions> {
    let has_ipv6 = asked.tunnel_inside_ip_version == Some(api::TunnelInsideIpVersion::Ipv6);
    let needs_transit = has_ipv6 || asked.enable_acceleration == Some(true);
    admit!(
        tx,
        rules::VPN_OPTIONS,
        !needs_transit || !matches!(gateway, Gateway::Private(_)),
        code::INVALID_PARAMETER_COMBINATION,
        [EnableAcceleration, TunnelInsideIpVersion],
        "Acceleration and IPv6 tunnels are supported only for VPN connections to a transit gateway."
    );
    if given(&asked.outside_ip_address_type) == Some("PrivateIpv4") {
        let transport = given(&asked.transport_transit_gateway_attachment_id);
        tx.admit(rules::VPN_OPTIONS, required(transport, "TransportTransitGatewayAttachmentId"))?;
    }
    if let Gateway::Private(id) = gateway {
        let others = tx.linked::<VpnConnection, _>(id).flat_map(|other| other.options.tunnel_options.clone());
        let taken: Vec<_> = others.filter_map(|tunnel| tunnel.tunnel_inside_cidr).collect();
        for block in asked.tunnel_options.iter().filter_map(|tunnel| tunnel.tunnel_inside_cidr.as_ref()) {
            admit!(
                tx,
                rules::VPN_OPTIONS,
                !taken.contains(block),
                code::INVALID_PARAMETER_VALUE,
                [TunnelInsideCidr],
                "The inside CIDR {block} is used by another VPN connection of {id}."
            );
        }
    }
    let everywhere = |family: Family| text(family.everywhere()).filter(|_| (family == Family::V6) == has_ipv6);
    let defaults = api::VpnConnectionOptions {
        enable_acceleration: Some(false),
        static_routes_only: Some(false),
        local_ipv4_network_cidr: everywhere(Family::V4),
        remote_ipv4_network_cidr: everywhere(Family::V4),
        local_ipv6_network_cidr: everywhere(Family::V6),
        remote_ipv6_network_cidr: everywhere(Family::V6),
        outside_ip_address_type: text("PublicIpv4"),
        tunnel_inside_ip_version: Some(api::TunnelInsideIpVersion::Ipv4),
        tunnel_bandwidth: Some(api::VpnTunnelBandwidth::Standard),
        ..Default::default()
    };
    Ok(api::VpnConnectionOptions {
        tunnel_options: tunnel::pair(tx, &asked.tunnel_options, has_ipv6)?,
        ..layered(&[&defaults, asked])
    })
}

pub fn create_vpn_connection(
    tx: &mut Tx,
    input: api::CreateVpnConnectionInput,
) -> Result<api::CreateVpnConnectionOutput> {
    ensure!(
        input.r#type == api::GatewayType::Ipsec1.as_str(),
        code::INVALID_PARAMETER_VALUE,
        [Type],
        "Value ({}) for parameter type is invalid.",
        input.r#type
    );
    let gateway =
        Gateway::requested(tx, &input.vpn_gateway_id, &input.transit_gateway_id)?.unwrap_or(Gateway::Unassigned);
    let customer = customer(tx, &input.customer_gateway_id)?;
    if let Gateway::Private(id) = &gateway {
        let total = tx.count_linked::<VpnConnection, _>(id) + 1;
        tx.admit_quota(
            quota::VPN_CONNECTIONS,
            total,
            code::VPN_CONNECTION_LIMIT_EXCEEDED,
            "The maximum number of VPN connections has been reached.",
        )?;
    }
    let options = options(tx, &gateway, &input.options.unwrap_or_default())?;
    let (tags, id) = (tags::requested::<VpnConnection>(tx, &input.tag_specifications)?, tx.new_id()?);
    let connection =
        VpnConnection { id, customer, gateway, options, routes: Vec::new(), created: tx.now(), is_live: true };
    connection.attach(tx)?;
    let connection = tx.create(connection, tags);
    Ok(api::CreateVpnConnectionOutput { vpn_connection: Some(tx.shown_as(&*connection, api::VpnState::Pending)) })
}

pub fn describe_vpn_connections(
    cx: &Snapshot,
    input: api::DescribeVpnConnectionsInput,
) -> Result<api::DescribeVpnConnectionsOutput> {
    Ok(api::DescribeVpnConnectionsOutput {
        vpn_connections: describe::<VpnConnection>(cx, &input.vpn_connection_ids, &input.filters, Paging::none())?.0,
    })
}

pub fn modify_vpn_connection(
    tx: &mut Tx,
    input: api::ModifyVpnConnectionInput,
) -> Result<api::ModifyVpnConnectionOutput> {
    let mut connection = VpnConnection::live(tx, &input.vpn_connection_id)?;
    set(&mut connection.customer, given(&input.customer_gateway_id).map(|id| customer(tx, id)).transpose()?);
    if let Some(gateway) = Gateway::requested(tx, &input.vpn_gateway_id, &input.transit_gateway_id)?
        .filter(|new| *new != connection.gateway)
    {
        connection.detach(tx);
        connection.gateway = gateway;
        connection.attach(tx)?;
    }
    Ok(api::ModifyVpnConnectionOutput { vpn_connection: connection.modify(tx)? })
}

pub fn modify_vpn_connection_options(
    tx: &mut Tx,
    input: api::ModifyVpnConnectionOptionsInput,
) -> Result<api::ModifyVpnConnectionOptionsOutput> {
    let mut connection = VpnConnection::live(tx, &input.vpn_connection_id)?;
    let changes = api::VpnConnectionOptions {
        local_ipv4_network_cidr: input.local_ipv4_network_cidr,
        local_ipv6_network_cidr: input.local_ipv6_network_cidr,
        remote_ipv4_network_cidr: input.remote_ipv4_network_cidr,
        remote_ipv6_network_cidr: input.remote_ipv6_network_cidr,
        tunnel_bandwidth: input.tunnel_bandwidth,
        ..Default::default()
    };
    connection.options = layered(&[&connection.options, &changes]);
    Ok(api::ModifyVpnConnectionOptionsOutput { vpn_connection: connection.modify(tx)? })
}

pub fn modify_vpn_tunnel_options(
    tx: &mut Tx,
    input: api::ModifyVpnTunnelOptionsInput,
) -> Result<api::ModifyVpnTunnelOptionsOutput> {
    let (mut connection, outside) =
        (VpnConnection::live(tx, &input.vpn_connection_id)?, &input.vpn_tunnel_outside_ip_address);
    let found =
        connection.options.tunnel_options.iter_mut().find(|tunnel| tunnel.outside_ip_address.as_ref() == Some(outside));
    let found =
        found.ok_or_else(|| invalid("vpnTunnelOutsideIpAddress", outside, "The connection has no such tunnel."))?;
    *found = tunnel::changed(tx, found, &input.tunnel_options)?;
    Ok(api::ModifyVpnTunnelOptionsOutput { vpn_connection: connection.modify(tx)? })
}

pub fn delete_vpn_connection(tx: &mut Tx, input: api::DeleteVpnConnectionInput) -> Result<()> {
    let connection = tx.edit::<VpnConnection>(&input.vpn_connection_id)?;
    if connection.is_live {
        tx.begin(&connection.id, api::VpnState::Deleting);
    }
    tx.put(VpnConnection { is_live: false, ..connection }).detach(tx);
    Ok(())
}

pub fn create_vpn_connection_route(tx: &mut Tx, input: api::CreateVpnConnectionRouteInput) -> Result<()> {
    let mut connection = VpnConnection::live(tx, &input.vpn_connection_id)?;
    let (id, code) = (&connection.id, code::INVALID_VPN_CONNECTION_INVALID_TYPE);
    admit!(
        tx,
        rules::VPN_OPTIONS,
        connection.options.static_routes_only == Some(true),
        code,
        [StaticRoutesOnly, VpnConnectionId],
        "Static routes can be added only to a connection that uses static routing, which {id} does not."
    );
    admit!(
        tx,
        rules::VPN_OPTIONS,
        matches!(connection.gateway, Gateway::Private(_)),
        code,
        [VpnConnectionId],
        "Static routes for {id} must be added through the Transit Gateway API."
    );
    amend(&mut connection.routes, [Family::V4.parse(&input.destination_cidr_block, "destinationCidrBlock")?], &[]);
    tx.put(connection);
    Ok(())
}

pub fn delete_vpn_connection_route(tx: &mut Tx, input: api::DeleteVpnConnectionRouteInput) -> Result<()> {
    let mut connection = VpnConnection::live(tx, &input.vpn_connection_id)?;
    let cidr = Family::V4.parse(&input.destination_cidr_block, "destinationCidrBlock")?;
    ensure!(
        connection.routes.contains(&cidr),
        code::INVALID_ROUTE_NOT_FOUND,
        [DestinationCidrBlock],
        "The route {cidr} does not exist in {}",
        connection.id
    );
    amend(&mut connection.routes, [], &[cidr]);
    tx.put(connection);
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn tunnels_read_back_and_static_routes_are_propagated() {
        let network = Network::start();
        let (aws, table) = (&network.aws, network.route_table());
        aws.refused("CreateVpnGateway", json!({"Type": "ipsec.1", "AmazonSideAsn": 100}), "InvalidParameterValue");
        let gateway = &aws.ok("CreateVpnGateway", json!({"Type": "ipsec.1"}))["VpnGateway"]["VpnGatewayId"];
        let customer = &aws.ok(
            "CreateCustomerGateway",
            json!({
                "Type": "ipsec.1", "IpAddress": "12.1.2.3"
            }),
        )["CustomerGateway"]["CustomerGatewayId"];
        let request = |inside: &str| {
            json!({"Type": "ipsec.1", "VpnGatewayId": gateway, "CustomerGatewayId": customer,
            "Options": {"StaticRoutesOnly": true, "TunnelOptions": [{"TunnelInsideCidr": inside}]}})
        };
        aws.refused("CreateVpnConnection", request("169.254.1.0/30"), "InvalidParameterValue");
        let made = &aws.ok("CreateVpnConnection", request("169.254.9.4/30"))["VpnConnection"];
        assert!(
            made["CustomerGatewayConfiguration"].as_str().unwrap().contains("<ip_address>169.254.9.6</ip_address>")
        );
        aws.refused("DeleteCustomerGateway", json!({"CustomerGatewayId": customer}), "IncorrectState");

        aws.ok("AttachVpnGateway", json!({"VpnGatewayId": gateway, "VpcId": network.vpc}));
        aws.ok("EnableVgwRoutePropagation", json!({"GatewayId": gateway, "RouteTableId": table}));
        aws.ok(
            "CreateVpnConnectionRoute",
            json!({"VpnConnectionId": made["VpnConnectionId"], "DestinationCidrBlock": "192.168.0.0/24"}),
        );
        let routes = &aws.ok("DescribeRouteTables", json!({"RouteTableIds": [table]}))["RouteTables"][0]["Routes"];
        assert_eq!(each(routes, "Origin"), ["CreateRouteTable", "EnableVgwRoutePropagation"]);
    }
}
