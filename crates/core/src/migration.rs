//! What lets a recording of an earlier release lead to the state that it led to then, though a handler has changed.
//!
//! A handler knows only today. The reader of a recording hands an older call to a migration, which wraps today's handler.

use std::sync::LazyLock;

use mocklord_wire::error::Result;
use mocklord_wire::model::Input;

use crate::service::{self, Action};
use crate::store::{Tx, Values};

/// A service's migrations, put together on first use.
pub type Migrations = LazyLock<Vec<Migration>>;

pub struct Migration {
    /// Runs in place of the action of the same name.
    pub action: Action,
    /// Tells by its values whether a line that names no revision is an older one. It takes out those that only say so.
    pub is_older: fn(&mut Values) -> bool,
}

impl Migration {
    pub fn new<I: Input>(handler: fn(&mut Tx, I) -> Result<I::Output>, is_older: fn(&mut Values) -> bool) -> Self {
        Self { action: service::write(handler).1, is_older }
    }
}

/// The second release marked today's behaviour with a value. This takes that out, and says whether the line lacked it.
pub fn lacks_mark(values: &mut Values, name: &str, today: bool) -> bool {
    let has_mark = values.get(name).is_some_and(|value| *value == today.to_string());
    values.retain(|key, _| key.split('.').next() != Some(name));
    !has_mark
}
