//! How a server is set up.

use std::path::PathBuf;

/// A server's settings. The defaults are those of `mocklord serve`, except that the port is a free one.
#[derive(Debug, Clone)]
#[must_use]
pub struct Config {
    pub(crate) host: String,
    pub(crate) port: u16,
    pub(crate) seed: Option<u64>,
    pub(crate) is_pretty: bool,
    pub(crate) is_lenient: bool,
    pub(crate) skipped_rules: Vec<String>,
    pub(crate) quotas: Vec<(String, usize)>,
    pub(crate) catalogs: Vec<PathBuf>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            host: "127.0.0.1".into(),
            port: 0,
            seed: None,
            is_pretty: false,
            is_lenient: false,
            skipped_rules: Vec::new(),
            quotas: Vec::new(),
            catalogs: Vec::new(),
        }
    }
}

impl Config {
    /// The port to listen on. 0 picks a free one.
    pub fn port(self, port: u16) -> Self {
        Self { port, ..self }
    }

    /// The seed that IDs and addresses are drawn from.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Turns every admission rule off.
    pub fn lenient(self) -> Self {
        Self { is_lenient: true, ..self }
    }

    /// Turns one admission rule off.
    pub fn skip_rule(mut self, name: impl Into<String>) -> Self {
        self.skipped_rules.push(name.into());
        self
    }

    /// Sets a quota.
    pub fn quota(mut self, name: impl Into<String>, limit: usize) -> Self {
        self.quotas.push((name.into(), limit));
        self
    }

    /// Adds a file of regions, zones, instance types, images or database engines to the catalog.
    pub fn catalog(mut self, path: impl Into<PathBuf>) -> Self {
        self.catalogs.push(path.into());
        self
    }
}
