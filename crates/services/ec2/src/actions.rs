//! The actions that are built, one a line. `cargo xtask codegen` reads this list.

use mocklord_core::service::{Actions, read, slow_write, write};

use super::*;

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

    write(address::allocate_address),
    write(address::associate_address),
    read(address::describe_addresses),
    read(address::describe_addresses_attribute),
    write(address::disassociate_address),
    write(address::modify_address_attribute),
    write(address::release_address),
    write(address::reset_address_attribute),

    write(capacity_reservation::cancel_capacity_reservation),
    write(capacity_reservation::create_capacity_reservation),
    read(capacity_reservation::describe_capacity_reservations),
    write(capacity_reservation::modify_capacity_reservation),

    write(carrier_gateway::create_carrier_gateway),
    write(carrier_gateway::delete_carrier_gateway),
    read(carrier_gateway::describe_carrier_gateways),

    write(dhcp_options::associate_dhcp_options),
    write(dhcp_options::create_dhcp_options),
    write(dhcp_options::delete_dhcp_options),
    read(dhcp_options::describe_dhcp_options),

    write(egress_gateway::create_egress_only_internet_gateway),
    write(egress_gateway::delete_egress_only_internet_gateway),
    read(egress_gateway::describe_egress_only_internet_gateways),

    write(endpoint::create_vpc_endpoint),
    write(endpoint::delete_vpc_endpoints),
    read(endpoint::describe_vpc_endpoints),
    write(endpoint::modify_vpc_endpoint),

    write(endpoint::service::accept_vpc_endpoint_connections),
    write(endpoint::service::create_vpc_endpoint_service_configuration),
    write(endpoint::service::delete_vpc_endpoint_service_configurations),
    read(endpoint::service::describe_vpc_endpoint_connections),
    read(endpoint::service::describe_vpc_endpoint_service_configurations),
    read(endpoint::service::describe_vpc_endpoint_service_permissions),
    write(endpoint::service::modify_vpc_endpoint_service_configuration),
    write(endpoint::service::modify_vpc_endpoint_service_permissions),
    write(endpoint::service::reject_vpc_endpoint_connections),

    read(endpoint::directory::describe_vpc_endpoint_services),

    write(flow_log::create_flow_logs),
    write(flow_log::delete_flow_logs),
    read(flow_log::describe_flow_logs),

    write(image::deregister_image),
    read(image::describe_images),

    read(image::attributes::describe_image_attribute),
    write(image::attributes::disable_image_deprecation),
    write(image::attributes::disable_image_deregistration_protection),
    write(image::attributes::enable_image_deprecation),
    write(image::attributes::enable_image_deregistration_protection),
    write(image::attributes::modify_image_attribute),
    write(image::attributes::reset_image_attribute),

    write(image::create::copy_image),
    write(image::create::create_image),
    write(image::create::register_image),

    read(instance::credits::describe_instance_credit_specifications),
    read(instance::credits::get_default_credit_specification),
    write(instance::credits::modify_default_credit_specification),
    write(instance::credits::modify_instance_credit_specification),

    read(instance::description::describe_instance_status),
    read(instance::description::describe_instances),

    read(instance::attributes::describe_instance_attribute),
    write(instance::attributes::modify_instance_attribute),
    write(instance::attributes::monitor_instances),
    write(instance::attributes::unmonitor_instances),
    read(instance::boot::get_console_output),
    read(instance::boot::get_instance_uefi_data),

    read(instance::launch::get_launch_template_data),
    write(instance::launch::run_instances),

    write(instance::lifecycle::reboot_instances),
    write(instance::lifecycle::start_instances),
    write(instance::lifecycle::stop_instances),
    write(instance::lifecycle::terminate_instances),

    read(instance::metadata::get_instance_metadata_defaults),
    write(instance::metadata::modify_instance_metadata_defaults),
    write(instance::metadata::modify_instance_metadata_options),

    write(instance::options::modify_instance_capacity_reservation_attributes),
    write(instance::options::modify_instance_cpu_options),
    write(instance::options::modify_instance_maintenance_options),
    write(instance::options::modify_instance_placement),
    write(instance::options::modify_private_dns_name_options),

    write(instance::profile::associate_iam_instance_profile),
    read(instance::profile::describe_iam_instance_profile_associations),
    write(instance::profile::disassociate_iam_instance_profile),
    write(instance::profile::replace_iam_instance_profile_association),

    read(instance_type::describe_instance_type_offerings),
    read(instance_type::describe_instance_types),

    write(interface::create_network_interface),
    write(interface::delete_network_interface),
    read(interface::describe_network_interface_attribute),
    read(interface::describe_network_interfaces),
    write(interface::modify_network_interface_attribute),

    write(interface::addresses::assign_ipv6_addresses),
    write(interface::addresses::assign_private_ip_addresses),
    write(interface::addresses::unassign_ipv6_addresses),
    write(interface::addresses::unassign_private_ip_addresses),

    write(interface::attachment::attach_network_interface),
    write(interface::attachment::detach_network_interface),

    write(internet_gateway::attach_internet_gateway),
    write(internet_gateway::create_internet_gateway),
    write(internet_gateway::delete_internet_gateway),
    read(internet_gateway::describe_internet_gateways),
    write(internet_gateway::detach_internet_gateway),

    slow_write(key_pair::create_key_pair),
    write(key_pair::delete_key_pair),
    read(key_pair::describe_key_pairs),
    write(key_pair::import_key_pair),

    write(launch_template::create_launch_template),
    write(launch_template::delete_launch_template),
    read(launch_template::describe_launch_templates),
    write(launch_template::modify_launch_template),

    write(launch_template::version::create_launch_template_version),
    write(launch_template::version::delete_launch_template_versions),
    read(launch_template::version::describe_launch_template_versions),

    write(nat_gateway::create_nat_gateway),
    write(nat_gateway::delete_nat_gateway),
    read(nat_gateway::describe_nat_gateways),

    write(nat_gateway::addresses::assign_private_nat_gateway_address),
    write(nat_gateway::addresses::associate_nat_gateway_address),
    write(nat_gateway::addresses::disassociate_nat_gateway_address),
    write(nat_gateway::addresses::unassign_private_nat_gateway_address),

    write(peering::accept_vpc_peering_connection),
    write(peering::create_vpc_peering_connection),
    write(peering::delete_vpc_peering_connection),
    read(peering::describe_vpc_peering_connections),
    write(peering::modify_vpc_peering_connection_options),
    write(peering::reject_vpc_peering_connection),

    write(placement_group::create_placement_group),
    write(placement_group::delete_placement_group),
    read(placement_group::describe_placement_groups),

    write(prefix_list::create_managed_prefix_list),
    write(prefix_list::delete_managed_prefix_list),
    read(prefix_list::describe_managed_prefix_lists),
    read(prefix_list::describe_prefix_lists),
    read(prefix_list::get_managed_prefix_list_associations),
    read(prefix_list::get_managed_prefix_list_entries),
    write(prefix_list::modify_managed_prefix_list),
    write(prefix_list::restore_managed_prefix_list_version),

    write(route_table::create_route_table),
    write(route_table::delete_route_table),
    read(route_table::describe_route_tables),
    write(route_table::disable_vgw_route_propagation),
    write(route_table::enable_vgw_route_propagation),

    write(route_table::association::associate_route_table),
    write(route_table::association::disassociate_route_table),
    write(route_table::association::replace_route_table_association),

    write(route_table::route::create_route),
    write(route_table::route::delete_route),
    write(route_table::route::replace_route),

    write(security_group::create_security_group),
    write(security_group::delete_security_group),
    read(security_group::describe_security_groups),

    write(security_group::authorize::authorize_security_group_egress),
    write(security_group::authorize::authorize_security_group_ingress),
    write(security_group::authorize::modify_security_group_rules),
    write(security_group::authorize::revoke_security_group_egress),
    write(security_group::authorize::revoke_security_group_ingress),
    write(security_group::authorize::update_security_group_rule_descriptions_egress),
    write(security_group::authorize::update_security_group_rule_descriptions_ingress),

    read(security_group::rule::describe_security_group_rules),

    write(snapshot::copy_snapshot),
    write(snapshot::create_snapshot),
    write(snapshot::create_snapshots),
    write(snapshot::delete_snapshot),
    read(snapshot::describe_snapshot_attribute),
    read(snapshot::describe_snapshots),
    write(snapshot::modify_snapshot_attribute),
    write(snapshot::reset_snapshot_attribute),
    read(snapshot::tier::describe_snapshot_tier_status),
    write(snapshot::tier::modify_snapshot_tier),
    write(snapshot::tier::restore_snapshot_tier),

    write(spot::cancel_spot_instance_requests),
    read(spot::describe_spot_instance_requests),
    write(spot::request_spot_instances),

    write(subnet::create_subnet),
    write(subnet::delete_subnet),
    read(subnet::describe_subnets),
    write(subnet::modify_subnet_attribute),

    write(subnet::ipv6::associate_subnet_cidr_block),
    write(subnet::ipv6::disassociate_subnet_cidr_block),

    write(subnet::reservation::create_subnet_cidr_reservation),
    write(subnet::reservation::delete_subnet_cidr_reservation),
    read(subnet::reservation::get_subnet_cidr_reservations),

    write(tags::create_tags),
    write(tags::delete_tags),
    read(tags::describe_tags),

    write(transit::create_transit_gateway),
    write(transit::delete_transit_gateway),
    read(transit::describe_transit_gateways),
    write(transit::modify_transit_gateway),

    read(transit::attachment::describe_transit_gateway_attachments),

    write(transit::peering::accept_transit_gateway_peering_attachment),
    write(transit::peering::create_transit_gateway_peering_attachment),
    write(transit::peering::delete_transit_gateway_peering_attachment),
    read(transit::peering::describe_transit_gateway_peering_attachments),
    write(transit::peering::reject_transit_gateway_peering_attachment),

    write(transit::route::create_transit_gateway_route),
    write(transit::route::delete_transit_gateway_route),
    write(transit::route::replace_transit_gateway_route),
    read(transit::route::search_transit_gateway_routes),

    write(transit::route_table::associate_transit_gateway_route_table),
    write(transit::route_table::create_transit_gateway_route_table),
    write(transit::route_table::delete_transit_gateway_route_table),
    read(transit::route_table::describe_transit_gateway_route_tables),
    write(transit::route_table::disable_transit_gateway_route_table_propagation),
    write(transit::route_table::disassociate_transit_gateway_route_table),
    write(transit::route_table::enable_transit_gateway_route_table_propagation),
    read(transit::route_table::get_transit_gateway_attachment_propagations),
    read(transit::route_table::get_transit_gateway_route_table_associations),
    read(transit::route_table::get_transit_gateway_route_table_propagations),

    write(transit::vpc_attachment::create_transit_gateway_vpc_attachment),
    write(transit::vpc_attachment::delete_transit_gateway_vpc_attachment),
    read(transit::vpc_attachment::describe_transit_gateway_vpc_attachments),
    write(transit::vpc_attachment::modify_transit_gateway_vpc_attachment),

    write(volume::create_volume),
    write(volume::delete_volume),
    read(volume::describe_volumes),
    read(volume::describe_volumes_modifications),
    write(volume::modify_volume),

    write(volume::attachment::attach_volume),
    write(volume::attachment::detach_volume),

    write(volume::encryption::disable_ebs_encryption_by_default),
    write(volume::encryption::enable_ebs_encryption_by_default),
    read(volume::encryption::get_ebs_default_kms_key_id),
    read(volume::encryption::get_ebs_encryption_by_default),
    write(volume::encryption::modify_ebs_default_kms_key_id),
    write(volume::encryption::reset_ebs_default_kms_key_id),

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

    write(vpc::public_access::create_vpc_block_public_access_exclusion),
    write(vpc::public_access::delete_vpc_block_public_access_exclusion),
    read(vpc::public_access::describe_vpc_block_public_access_exclusions),
    read(vpc::public_access::describe_vpc_block_public_access_options),
    write(vpc::public_access::modify_vpc_block_public_access_exclusion),
    write(vpc::public_access::modify_vpc_block_public_access_options),

    write(vpn::connection::create_vpn_connection),
    write(vpn::connection::create_vpn_connection_route),
    write(vpn::connection::delete_vpn_connection),
    write(vpn::connection::delete_vpn_connection_route),
    read(vpn::connection::describe_vpn_connections),
    write(vpn::connection::modify_vpn_connection),
    write(vpn::connection::modify_vpn_connection_options),
    write(vpn::connection::modify_vpn_tunnel_options),

    write(vpn::customer_gateway::create_customer_gateway),
    write(vpn::customer_gateway::delete_customer_gateway),
    read(vpn::customer_gateway::describe_customer_gateways),

    write(vpn::gateway::attach_vpn_gateway),
    write(vpn::gateway::create_vpn_gateway),
    write(vpn::gateway::delete_vpn_gateway),
    read(vpn::gateway::describe_vpn_gateways),
    write(vpn::gateway::detach_vpn_gateway),

    read(zone::describe_availability_zones),
    read(zone::describe_regions),
].into());
