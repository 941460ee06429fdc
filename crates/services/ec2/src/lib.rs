//! EC2 and VPC.

mod account;
mod acl;
mod actions;
#[rustfmt::skip]
mod api;
mod address;
mod capacity_reservation;
mod carrier_gateway;
mod cidr;
mod client_vpn;
mod code;
mod common;
mod dhcp_options;
mod egress_gateway;
mod endpoint;
mod exports;
#[cfg(test)]
mod fixtures;
mod fleet;
mod flow_log;
mod host;
mod image;
mod insights;
mod instance;
mod instance_connect;
mod instance_type;
mod interface;
mod internet_gateway;
mod ipam;
mod key_pair;
mod launch_template;
mod launching;
mod lending;
mod mirror;
mod nat_gateway;
mod peering;
mod placement_group;
mod prefix_list;
mod prelude;
mod route_table;
mod rules;
mod security_group;
mod sharing;
mod snapshot;
mod spot;
mod spot_market;
mod subnet;
pub mod subnet_group;
mod tags;
mod transit;
mod verified_access;
mod volume;
mod vpc;
mod vpn;
mod zone;

pub use exports::*;
pub use launching::*;
use mocklord_core::service::{Codes, Service};
use mocklord_core::views::{self, Source};

pub static SERVICE: Service = Service {
    model: &api::MODEL,
    actions: &actions::ACTIONS,
    codes: Codes { missing: code::MISSING_PARAMETER, invalid: code::INVALID_PARAMETER_VALUE },
    rules: rules::ALL,
    quotas: rules::quota::ALL,
    slow_kinds: &[
        "ec2:carrier-gateway",
        "ec2:client-vpn-endpoint",
        "ec2:fast-snapshot-restore",
        "ec2:image",
        "ec2:instance",
        "ec2:instance-connect-endpoint",
        "ec2:ipam",
        "ec2:ipam-pool",
        "ec2:ipam-resource-discovery",
        "ec2:ipam-resource-discovery-association",
        "ec2:ipam-scope",
        "ec2:natgateway",
        "ec2:network-insights-analysis",
        "ec2:prefix-list",
        "ec2:settings",
        "ec2:snapshot",
        "ec2:subnet",
        "ec2:transit-gateway",
        "ec2:transit-gateway-attachment",
        "ec2:transit-gateway-connect-peer",
        "ec2:transit-gateway-multicast-domain",
        "ec2:transit-gateway-policy-table",
        "ec2:transit-gateway-prefix-list-reference",
        "ec2:transit-gateway-route-table",
        "ec2:verified-access-endpoint",
        "ec2:volume",
        "ec2:vpc",
        "ec2:vpc-block-public-access-exclusion",
        "ec2:vpc-endpoint",
        "ec2:vpc-peering-connection",
        "ec2:vpn-connection",
        "ec2:vpn-gateway",
    ],
    views: &[&Source::<views::Subnet>(subnet::view)],
    create_defaults: Some(vpc::default::create_defaults),
};
