//! The actions that are built, one a line. `cargo xtask codegen` reads this list.

use mocklord_core::service::{Actions, read, write};

use super::*;

#[rustfmt::skip]
pub static ACTIONS: Actions = Actions::new(|| [
    write(account::delete_public_access_block),
    read(account::get_public_access_block),
    write(account::put_public_access_block),

    read(tags::list_tags_for_resource),
    write(tags::tag_resource),
    write(tags::untag_resource),
].into());
