//! Reaches a server that is already running.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use hyper::Uri;

use super::options;

const PATIENCE: Duration = Duration::from_secs(120);

#[derive(clap::Args)]
pub struct Address {
    /// The server's URL [default: http://127.0.0.1:PORT]
    #[arg(long, env = "MOCKLORD_URL")]
    url: Option<String>,
    /// The server's port on this machine [default: 8000]
    #[arg(short, long, env = "MOCKLORD_PORT")]
    port: Option<u16>,
}

impl Address {
    pub fn url(&self) -> Result<String> {
        let Some(url) = &self.url else {
            return Ok(format!("http://127.0.0.1:{}", options::port_or_default(self.port)?));
        };
        let is_plain = url.parse::<Uri>().is_ok_and(|uri| uri.scheme_str() == Some("http") && uri.path() == "/");
        ensure!(is_plain, "'{url}' is not a URL such as http://127.0.0.1:8000");
        Ok(url.trim_end_matches('/').to_owned())
    }

    /// The body of a control route's reply. HTTP/1.0 keeps it in one piece, up to the end of the connection.
    pub fn get(&self, route: &str) -> Result<String> {
        let url = self.url()?;
        let uri: Uri = url.parse()?;
        let exchange = || {
            let host = uri.host().unwrap_or_default();
            let mut stream = TcpStream::connect((host.trim_matches(['[', ']']), uri.port_u16().unwrap_or(80)))?;
            stream.set_read_timeout(Some(PATIENCE))?;
            stream.write_all(format!("GET /moto-api/{route} HTTP/1.0\r\nHost: {host}\r\n\r\n").as_bytes())?;
            let mut reply = String::new();
            stream.read_to_string(&mut reply).map(|_| reply)
        };
        let reply = exchange().with_context(|| format!("no server answers at {url}"))?;
        let (head, body) = reply.split_once("\r\n\r\n").unwrap_or_default();
        let status = head.lines().next().unwrap_or_default();
        ensure!(status.contains(" 200"), "the server at {url} answered '{status}'");
        Ok(body.to_owned())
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
