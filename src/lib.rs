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

mod api;
mod catalog;
mod cli;
mod clock;
mod cloud;
mod config;
mod control;
mod engine;
mod error;
#[cfg(any(fuzzing, test))]
pub mod fuzzing;
mod ids;
mod inventory;
mod limits;
mod model;
mod protocol;
mod recording;
mod scope;
mod server;
mod services;
mod store;
#[cfg(test)]
mod testing;
mod text;

pub use config::Config;
pub use server::{Server, StartError};

/// The `mocklord` command.
#[doc(hidden)]
pub use cli::main;
