//! The actions that are built, one a line. `cargo xtask codegen` reads this list.

use super::*;
use crate::services::common::registry::{Actions, read, write};

#[rustfmt::skip]
pub static ACTIONS: Actions = Actions::new(|| [
    read(account::describe_account_attributes),

    write(acl::create_network_acl),
    write(acl::create_network_acl_entry),
    write(acl::delete_network_acl),
    write(acl::delete_network_acl_entry),
    read(acl::describe_network_acls),
    write(acl::replace_network_acl_association),
    write(acl::replace_network_acl_entry),

    write(dhcp_options::associate_dhcp_options),
    write(dhcp_options::create_dhcp_options),
    write(dhcp_options::delete_dhcp_options),
    read(dhcp_options::describe_dhcp_options),

    write(interface::create_network_interface),
    write(interface::delete_network_interface),
    read(interface::describe_network_interfaces),

    write(internet_gateway::attach_internet_gateway),
    write(internet_gateway::create_internet_gateway),
    write(internet_gateway::delete_internet_gateway),
    read(internet_gateway::describe_internet_gateways),
    write(internet_gateway::detach_internet_gateway),

    write(route_table::create_route_table),
    write(route_table::delete_route_table),
    read(route_table::describe_route_tables),

    write(route_table::association::associate_route_table),
    write(route_table::association::disassociate_route_table),
    write(route_table::association::replace_route_table_association),

    write(security_group::create_security_group),
    write(security_group::delete_security_group),
    read(security_group::describe_security_groups),

    read(security_group::rule::describe_security_group_rules),

    write(subnet::create_subnet),
    write(subnet::delete_subnet),
    read(subnet::describe_subnets),
    write(subnet::modify_subnet_attribute),

    write(subnet::ipv6::associate_subnet_cidr_block),
    write(subnet::ipv6::disassociate_subnet_cidr_block),

    write(tags::create_tags),
    write(tags::delete_tags),
    read(tags::describe_tags),

    write(vpc::create_vpc),
    write(vpc::delete_vpc),
    read(vpc::describe_vpc_attribute),
    read(vpc::describe_vpcs),
    write(vpc::modify_vpc_attribute),
    write(vpc::modify_vpc_tenancy),

    write(vpc::blocks::associate_vpc_cidr_block),
    write(vpc::blocks::disassociate_vpc_cidr_block),

    write(vpc::default::create_default_subnet),
    write(vpc::default::create_default_vpc),

    read(zone::describe_availability_zones),
    read(zone::describe_regions),
].into());
