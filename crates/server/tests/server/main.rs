//! The server through HTTP, with every service.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod codecs;
mod control;
mod http;
mod recording;

mod fixtures {
    mocklord_testing::fixtures!(mocklord_services::SERVICES);
}
