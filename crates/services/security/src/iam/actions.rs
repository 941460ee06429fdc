//! The actions that are built, one a line. `cargo xtask codegen` reads this list.

use mocklord_core::service::{Actions, read, write};

use super::*;

#[rustfmt::skip]
pub static ACTIONS: Actions = Actions::new(|| [
    write(attachment::attach_role_policy),
    write(attachment::delete_role_policy),
    write(attachment::detach_role_policy),
    read(attachment::get_role_policy),
    read(attachment::list_attached_role_policies),
    read(attachment::list_entities_for_policy),
    read(attachment::list_role_policies),
    write(attachment::put_role_policy),

    write(instance_profile::add_role_to_instance_profile),
    write(instance_profile::create_instance_profile),
    write(instance_profile::delete_instance_profile),
    read(instance_profile::get_instance_profile),
    read(instance_profile::list_instance_profile_tags),
    read(instance_profile::list_instance_profiles),
    read(instance_profile::list_instance_profiles_for_role),
    write(instance_profile::remove_role_from_instance_profile),
    write(instance_profile::tag_instance_profile),
    write(instance_profile::untag_instance_profile),

    write(policy::create_policy),
    write(policy::create_policy_version),
    write(policy::delete_policy),
    write(policy::delete_policy_version),
    read(policy::get_policy),
    read(policy::get_policy_version),
    read(policy::list_policies),
    read(policy::list_policy_tags),
    read(policy::list_policy_versions),
    write(policy::set_default_policy_version),
    write(policy::tag_policy),
    write(policy::untag_policy),

    write(role::create_role),
    write(role::delete_role),
    write(role::delete_role_permissions_boundary),
    read(role::get_role),
    read(role::list_role_tags),
    read(role::list_roles),
    write(role::put_role_permissions_boundary),
    write(role::tag_role),
    write(role::untag_role),
    write(role::update_assume_role_policy),
    write(role::update_role),
    write(role::update_role_description),
].into());
