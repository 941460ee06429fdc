//! A contender's running process.

use std::net::{Ipv4Addr, TcpListener};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use super::client::Client;
use super::contender::{Contender, output_of};

/// Long enough to replay a million lines at start.
const PATIENCE: Duration = Duration::from_secs(300);

/// Dropping it kills the process.
pub struct Server {
    child: Child,
    _folder: TempDir,
    pub port: u16,
    /// From spawning the process to its first EC2 reply.
    pub startup: Duration,
}

impl Server {
    pub fn start(contender: &Contender) -> Result<Self> {
        Self::start_with(contender, |command| command)
    }

    /// Starts the server once `adjust` has added to its command.
    pub fn start_with(contender: &Contender, adjust: impl FnOnce(&mut Command) -> &mut Command) -> Result<Self> {
        let label = contender.name.label();
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
        let folder = TempDir::new()?;
        let mut command = contender.serve(port, folder.path());
        adjust(&mut command).stdout(Stdio::null()).stderr(Stdio::null());

        let began = Instant::now();
        let child = command.spawn().with_context(|| format!("cannot start {label}"))?;
        let mut server = Self { child, _folder: folder, port, startup: Duration::ZERO };
        while began.elapsed() < PATIENCE {
            let mut client = server.client();
            if client.connect().is_ok() {
                client.ec2("Action=DescribeVpcs")?;
                server.startup = began.elapsed();
                return Ok(server);
            }
            ensure!(server.child.try_wait()?.is_none(), "{label} stopped at once; try it by hand: {command:?}");
            // Late by 1% at most, without taking a core from a slow starter.
            thread::sleep(began.elapsed() / 100);
        }
        bail!("{label} did not listen within {PATIENCE:?}")
    }

    pub fn client(&self) -> Client {
        Client::new(self.port)
    }

    /// The resident set, in kilobytes.
    pub fn kilobytes(&self) -> Result<f64> {
        let pid = self.child.id().to_string();
        let figure = match fs::read_to_string(format!("/proc/{pid}/status")) {
            Ok(status) => status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap_or_default().to_owned(),
            Err(_) => output_of(Command::new("ps").args(["-o", "rss=", "-p", &pid]))?,
        };
        figure.trim_end_matches("kB").trim().parse().context("cannot read the server's memory")
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Either fails only if the process is gone already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
