//! The public face of the server, for Rust tests that run one in their own process.

use std::net::SocketAddr;
use std::path::PathBuf;

use mocklord_services::SERVICES;

/// A server's settings. The defaults are those of `mocklord serve`, except that the port is a free one.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Config(mocklord_server::Config);

impl Config {
    /// The port to listen on. 0 picks a free one.
    pub fn port(self, port: u16) -> Self {
        Self(mocklord_server::Config { port, ..self.0 })
    }

    /// The seed that IDs and addresses are generated from.
    pub fn seed(self, seed: u64) -> Self {
        Self(self.0.seed(seed))
    }

    /// Turns every admission rule off.
    pub fn lenient(self) -> Self {
        Self(self.0.lenient())
    }

    /// Turns one admission rule off.
    pub fn skip_rule(self, name: impl Into<String>) -> Self {
        Self(self.0.skip_rule(name))
    }

    /// Sets a quota.
    pub fn quota(self, name: impl Into<String>, limit: usize) -> Self {
        Self(self.0.quota(name, limit))
    }

    /// Adds a file of regions, zones, instance types, images or database engines to the catalog.
    pub fn catalog(self, path: impl Into<PathBuf>) -> Self {
        Self(self.0.catalog(path))
    }

    /// Loads a recording before the first request.
    pub fn replay(self, path: impl Into<PathBuf>) -> Self {
        Self(self.0.replay(path))
    }
}

/// A running server, on threads of its own. Dropping it stops it.
#[derive(Debug)]
pub struct Server(mocklord_server::Server);

/// Why a server could not start.
#[derive(Debug, thiserror::Error)]
#[error("{0:#}")]
pub struct StartError(anyhow::Error);

impl Server {
    /// Starts a server, which answers as soon as this returns. It can be called from async code too.
    pub fn start(config: Config) -> Result<Self, StartError> {
        mocklord_server::Server::start(SERVICES, &config.0).map(Self).map_err(StartError)
    }

    /// The endpoint for AWS clients, such as `http://127.0.0.1:40123`.
    pub fn url(&self) -> String {
        self.0.url()
    }

    /// The address that it listens on.
    pub fn address(&self) -> SocketAddr {
        self.0.address()
    }
}
