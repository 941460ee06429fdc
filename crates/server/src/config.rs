//! How a server is set up.

use std::path::PathBuf;

use mocklord_engine::sandbox::Settings;

#[derive(Debug, Clone)]
#[must_use]
pub struct Config {
    pub host: String,
    /// 0 picks a free one.
    pub port: u16,
    /// Whether XML replies are indented.
    pub is_pretty: bool,
    pub sandbox: Settings,
}

impl Default for Config {
    fn default() -> Self {
        Settings::default().into()
    }
}

/// A server for this sandbox, on a free port of this machine.
impl From<Settings> for Config {
    fn from(sandbox: Settings) -> Self {
        Self { host: "127.0.0.1".into(), port: 0, is_pretty: false, sandbox }
    }
}

impl Config {
    pub fn seed(mut self, seed: u64) -> Self {
        self.sandbox.seed = Some(seed);
        self
    }

    pub fn lenient(mut self) -> Self {
        self.sandbox.is_lenient = true;
        self
    }

    pub fn skip_rule(mut self, name: impl Into<String>) -> Self {
        self.sandbox.skipped_rules.push(name.into());
        self
    }

    pub fn quota(mut self, name: impl Into<String>, limit: usize) -> Self {
        self.sandbox.quotas.push((name.into(), limit));
        self
    }

    pub fn catalog(mut self, path: impl Into<PathBuf>) -> Self {
        self.sandbox.catalogs.push(path.into());
        self
    }

    pub fn replay(mut self, path: impl Into<PathBuf>) -> Self {
        self.sandbox.replay = Some(path.into());
        self
    }
}
