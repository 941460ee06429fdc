//! The server through HTTP, with every service.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod clock;
mod codecs;
mod compression;
mod control;
mod deployments;
mod faults;
mod fixtures;
mod http;
mod policies;
mod recording;
mod room;
mod secrets;
mod slow;
