//! The server through HTTP, with every service.

mod codecs;
mod control;
mod http;
mod recording;

mod fixtures {
    mocklord_testing::fixtures!(mocklord_services::SERVICES);
}
