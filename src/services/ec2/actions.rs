//! The actions that are built, one a line. `cargo xtask codegen` reads this list.

use super::*;
use crate::services::common::registry::{Actions, read, write};

#[rustfmt::skip]
pub static ACTIONS: Actions = Actions::new(|| [
    write(internet_gateway::attach_internet_gateway),
    write(internet_gateway::create_internet_gateway),
    write(internet_gateway::delete_internet_gateway),
    read(internet_gateway::describe_internet_gateways),
    write(internet_gateway::detach_internet_gateway),

    write(tags::create_tags),
    write(tags::delete_tags),
    read(tags::describe_tags),

    write(vpc::create_vpc),
    write(vpc::delete_vpc),
    read(vpc::describe_vpc_attribute),
    read(vpc::describe_vpcs),
    write(vpc::modify_vpc_attribute),
].into());
