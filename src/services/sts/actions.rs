//! The actions that are built, one a line. `cargo xtask codegen` reads this list.

use super::identity;
use crate::services::common::registry::{Actions, read};

#[rustfmt::skip]
pub static ACTIONS: Actions = Actions::new(|| [
    read(identity::get_caller_identity),
].into());
