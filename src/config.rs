//! How a server is set up.

use std::path::PathBuf;

use crate::recording::Existing;
use crate::scope::AccountId;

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
    /// A file of images in moto's format.
    pub(crate) moto_images: Option<PathBuf>,
    pub(crate) account: AccountId,
    pub(crate) recording: Option<PathBuf>,
    pub(crate) existing: Existing,
    pub(crate) is_recording: bool,
    /// In bytes, if not the usual one.
    pub(crate) recording_limit: Option<u64>,
    pub(crate) replay: Option<PathBuf>,
    /// The seed of the order in which changing calls are let through, if they are held back.
    pub(crate) schedule: Option<u64>,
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
            moto_images: None,
            account: AccountId::default(),
            recording: None,
            existing: Existing::Refuse,
            is_recording: true,
            recording_limit: None,
            replay: None,
            schedule: None,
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

    /// Loads a recording before the first request.
    pub fn replay(self, path: impl Into<PathBuf>) -> Self {
        Self { replay: Some(path.into()), ..self }
    }
}
