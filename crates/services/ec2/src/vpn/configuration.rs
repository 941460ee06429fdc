//! The XML document that tells a customer how to set up their end. Terraform reads the tunnels' details from it.

use std::fmt::Display;

use ipnet::IpNet;
use quick_xml::escape::escape;

use super::connection::VpnConnection;
use super::customer_gateway::CustomerGateway;
use crate::prelude::*;

fn element(name: &str, content: impl Display) -> String {
    format!("<{name}>{content}</{name}>")
}

/// One end of a tunnel. AWS has the first inside address, and the customer the second.
fn end(outside: Option<&str>, tunnel: &api::TunnelOption, position: usize, asn: Option<i64>) -> String {
    let inside = tunnel.tunnel_inside_cidr.as_ref().and_then(|cidr| cidr.parse::<IpNet>().ok()?.hosts().nth(position));
    let mask = element("network_mask", "255.255.255.252") + &element("network_cidr", 30);
    [
        outside.map(|address| element("tunnel_outside_address", element("ip_address", escape(address)))),
        inside.map(|address| element("tunnel_inside_address", element("ip_address", address) + &mask)),
        asn.map(|asn| element("bgp", element("asn", asn) + &element("hold_time", 30))),
    ]
    .into_iter()
    .flatten()
    .collect()
}

pub fn of(connection: &VpnConnection, customer: &CustomerGateway, amazon_asn: i64) -> String {
    let if_dynamic = |asn| (connection.options.static_routes_only != Some(true)).then_some(asn);
    let tunnels = connection.options.tunnel_options.iter().map(|tunnel| {
        let parts = [
            element("customer_gateway", end(customer.address.as_deref(), tunnel, 1, if_dynamic(customer.asn))),
            element("vpn_gateway", end(tunnel.outside_ip_address.as_deref(), tunnel, 0, if_dynamic(amazon_asn))),
            element("ike", element("pre_shared_key", escape(tunnel.pre_shared_key.as_deref().unwrap_or_default()))),
        ];
        element("ipsec_tunnel", parts.concat())
    });
    let head = element("customer_gateway_id", &customer.id) + &element("vpn_connection_type", "ipsec.1");
    let (id, tunnels) = (&connection.id, String::from_iter(tunnels));
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<vpn_connection id=\"{id}\">{head}{tunnels}</vpn_connection>")
}
