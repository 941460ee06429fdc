//! Networks are built and asked about through the wire.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod analyzer;
mod balancers;
mod filters;
mod fixtures;
mod internet;
mod packets;
mod questions;
mod random;
mod routes;
