//! Reaches a server that is already running.

use std::io;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use mocklord_engine::text::OneLine;
use serde_json::Value as Json;
use ureq::Agent;
use ureq::http::Uri;

use super::options;

const PATIENCE: Duration = Duration::from_secs(120);

#[derive(clap::Args)]
pub struct Address {
    /// The server's URL, or a deployment's endpoint [default: http://127.0.0.1:PORT]
    #[arg(long, env = "MOCKLORD_URL")]
    url: Option<String>,
    /// The server's port on this machine [default: 8000]
    #[arg(short, long, env = "MOCKLORD_PORT")]
    port: Option<u16>,
}

impl Address {
    /// For a command whose `--port` means something else.
    pub fn of_url(url: Option<String>) -> Result<Self> {
        Ok(Self { url, port: options::variable("MOCKLORD_PORT")? })
    }

    pub fn url(&self) -> Result<String> {
        let Some(url) = &self.url else {
            return Ok(format!("http://127.0.0.1:{}", options::port_or_default(self.port)?));
        };
        let is_sandbox = |path: &str| path == "/" || path.starts_with(mocklord_server::ENDPOINT_PREFIX);
        let is_plain = url.parse::<Uri>().is_ok_and(|uri| uri.scheme_str() == Some("http") && is_sandbox(uri.path()));
        ensure!(is_plain, "'{url}' is not a URL such as http://127.0.0.1:8000");
        Ok(url.trim_end_matches('/').to_owned())
    }

    /// The body of a control route's reply.
    pub fn get(&self, route: &str) -> Result<String> {
        self.get_with(route, &[])
    }

    pub fn get_with(&self, route: &str, parameters: &[(&str, String)]) -> Result<String> {
        let url = self.url()?;
        let config = Agent::config_builder().proxy(None).max_redirects(0).http_status_as_error(false);
        let agent = config.timeout_global(Some(PATIENCE)).build().new_agent();
        let reply = agent
            .get(format!("{url}/moto-api/{route}"))
            .query_pairs(parameters.iter().map(|(name, text)| (name, text)))
            .call();
        let reply = reply.with_context(|| format!("no server answers at {url}"))?;
        let status = reply.status();
        let body = io::read_to_string(reply.into_body().into_reader())?;
        if status == 200 {
            return Ok(body);
        }
        match serde_json::from_str::<Json>(&body).unwrap_or_default()["error"]["message"].as_str() {
            Some(message) => bail!("{}", OneLine(message)),
            None => bail!("the server at {url} answered '{status}'"),
        }
    }
}

/// Exit with 0 if a server answers, and with 1 if not
#[derive(clap::Args)]
pub struct Health {
    #[command(flatten)]
    address: Address,
}

impl Health {
    pub fn run(self) -> ExitCode {
        let Err(error) = self.address.get("health") else { return ExitCode::SUCCESS };
        eprintln!("mocklord: {error:#}");
        ExitCode::FAILURE
    }
}
