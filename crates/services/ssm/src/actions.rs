//! The actions that are built, one a line. `cargo xtask codegen` reads this list.

use mocklord_core::service::{Actions, read, write};

use super::*;

#[rustfmt::skip]
pub static ACTIONS: Actions = Actions::new(|| [
    write(parameter::add_tags_to_resource),
    write(parameter::delete_parameter),
    write(parameter::delete_parameters),
    read(parameter::list_tags_for_resource),
    write(parameter::put_parameter),
    write(parameter::remove_tags_from_resource),

    read(reading::describe_parameters),
    read(reading::get_parameter),
    read(reading::get_parameters),
    read(reading::get_parameters_by_path),
].into());
