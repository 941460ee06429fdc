//! An AWS API mock server that refuses what AWS refuses.

mod api;
mod catalog;
mod clock;
mod cloud;
mod config;
mod engine;
mod error;
mod ids;
mod limits;
mod model;
mod protocol;
mod scope;
mod server;
mod services;
mod store;
#[cfg(test)]
mod testing;

pub use config::Config;
pub use server::Server;
