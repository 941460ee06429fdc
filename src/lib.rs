//! An AWS API mock server that refuses what AWS refuses.
//!
//! Most people run the `mocklord` command. A Rust test can also start a server in its own process, and point any AWS
//! client at it:
//!
//! ```
//! let server = mocklord::Server::start(mocklord::Config::default().seed(7))?;
//! assert!(server.url().starts_with("http://127.0.0.1:"));
//! # Ok::<(), mocklord::StartError>(())
//! ```

#![warn(missing_docs)]

mod cli;
mod embedded;

/// The `mocklord` command.
#[doc(hidden)]
pub use cli::main;
pub use embedded::{Config, Server, StartError};
