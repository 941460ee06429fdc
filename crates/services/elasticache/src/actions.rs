//! The actions that are built, one a line. `cargo xtask codegen` reads this list.

use mocklord_core::service::{Actions, read, write};

use super::*;

#[rustfmt::skip]
pub static ACTIONS: Actions = Actions::new(|| [
    write(subnet_group::add_tags_to_resource),
    write(subnet_group::create_cache_subnet_group),
    write(subnet_group::delete_cache_subnet_group),
    read(subnet_group::describe_cache_subnet_groups),
    read(subnet_group::list_tags_for_resource),
    write(subnet_group::modify_cache_subnet_group),
    write(subnet_group::remove_tags_from_resource),
].into());
