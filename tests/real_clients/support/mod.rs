//! What the tests share: a server, the clients, and a way to run them in isolation.

mod browser;
mod files;
mod process;
#[allow(dead_code, reason = "the tests of the binary use the rest")]
mod server;
mod stack;
mod tools;

use anyhow::Result;
use libtest_mimic::Trial;

pub use self::browser::Browser;
pub use self::files::{copy_stack, entries, name_of, root, stacks_in};
pub use self::process::{Outcome, Run};
pub use self::server::Server;
pub use self::stack::Stack;
pub use self::tools::{Engine, Sandbox};

/// A test that fails with the whole chain of its error.
pub fn test(name: impl Into<String>, body: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    Trial::test(name, move || body().map_err(|error| format!("{error:#}").into()))
}
