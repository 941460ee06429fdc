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

    write(dhcp_options::associate_dhcp_options),
    write(dhcp_options::create_dhcp_options),
    write(dhcp_options::delete_dhcp_options),
    read(dhcp_options::describe_dhcp_options),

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

    write(key_pair::create_key_pair),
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

    write(spot::cancel_spot_instance_requests),
    read(spot::describe_spot_instance_requests),
    write(spot::request_spot_instances),

    write(subnet::create_subnet),
    write(subnet::delete_subnet),
    read(subnet::describe_subnets),
    write(subnet::modify_subnet_attribute),

    write(subnet::ipv6::associate_subnet_cidr_block),
    write(subnet::ipv6::disassociate_subnet_cidr_block),

    write(tags::create_tags),
    write(tags::delete_tags),
    read(tags::describe_tags),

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

    read(zone::describe_availability_zones),
    read(zone::describe_regions),
].into());
