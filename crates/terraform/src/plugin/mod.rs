//! Terraform's plugin protocol, versions 5 and 6, from the middle.
//!
//! Terraform takes a [`Relay`] for a provider that is already running. The relay shows it a cached schema, cut to the
//! types that the stack names, and keeps the real provider's processes from one command to the next.

mod block;
pub mod endpoints;
mod grpc;
mod instance;
pub mod messages;
mod provider;
mod relay;
pub mod schema;
pub mod value;

pub use grpc::{Method, Reply, Request, Status};
pub use instance::Launcher;
pub use provider::{Connection, Provider};
pub use relay::{Interceptor, REATTACH, Relay};
