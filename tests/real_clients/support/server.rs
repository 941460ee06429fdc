//! A `mocklord` process on loopback, and plain HTTP calls to it.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, fs, io, thread};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;
use ureq::http::Request;

const PATIENCE: Duration = Duration::from_secs(60);

/// A running server, in an empty folder of its own. Dropping it kills it.
pub struct Server {
    child: Child,
    folder: TempDir,
    url: String,
}

impl Server {
    /// The binary under test: `MOCKLORD_BIN`, or else the one that Cargo built.
    pub fn binary() -> PathBuf {
        env::var_os("MOCKLORD_BIN").map_or_else(|| env!("CARGO_BIN_EXE_mocklord").into(), PathBuf::from)
    }

    /// Runs `mocklord serve` on a free port, with further `options`.
    pub fn start(options: &[&str]) -> Result<Self> {
        Self::start_binary(&Self::binary(), options)
    }

    pub fn start_binary(binary: &Path, options: &[&str]) -> Result<Self> {
        Self::spawn(binary, ["serve", "--port", "0"].iter().chain(options))
    }

    /// Runs `binary` with exactly these arguments and an empty environment, and waits until it listens.
    pub fn spawn(binary: &Path, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<Self> {
        Self::launch(Command::new(binary).args(arguments).env_clear())
    }

    /// Runs a command that ends up as a server, and waits until it listens.
    pub fn launch(command: &mut Command) -> Result<Self> {
        let folder = TempDir::new()?;
        let mut child = command
            .env("TMPDIR", folder.path())
            .current_dir(&folder)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(fs::File::create(folder.path().join("log"))?)
            .spawn()
            .with_context(|| format!("cannot start {command:?}"))?;
        let mut stdout = BufReader::new(child.stdout.take().context("stdout is not piped")?);
        let mut server = Self { child, folder, url: String::new() };

        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || -> Result<u64> {
            let mut line = String::new();
            stdout.read_line(&mut line)?;
            sender.send(line)?;
            Ok(io::copy(&mut stdout, &mut io::sink())?)
        });
        let line = receiver.recv_timeout(PATIENCE).unwrap_or_default();
        let port = line.trim_end().strip_prefix("Mocklord is listening on http://127.0.0.1:");
        let port = port.with_context(|| format!("the server printed {line:?}, and logged:\n{}", server.log()))?;
        server.url = format!("http://127.0.0.1:{port}");
        Ok(server)
    }

    /// Such as `http://127.0.0.1:40123`.
    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn signal(&self, signal: Signal) -> Result<()> {
        Ok(kill_process(Pid::from_child(&self.child), signal)?)
    }

    /// Sends a signal, and returns the exit status unless the signal itself ended the server.
    pub fn stop(&mut self, signal: Signal) -> Result<Option<i32>> {
        self.signal(signal)?;
        Ok(self.child.wait()?.code())
    }

    /// What the server has written to standard error so far.
    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap_or_default()
    }

    pub fn get(&self, path: &str) -> Result<String> {
        self.send(Request::get(format!("{}{path}", self.url)).body("")?)
    }

    pub fn post(&self, path: &str, body: &str) -> Result<String> {
        self.send(Request::post(format!("{}{path}", self.url)).body(body)?)
    }

    /// Calls a query-protocol service. `parameters` is a form, such as `Action=DescribeVpcs&Version=2016-11-15`.
    pub fn call(&self, service: &str, region: &str, parameters: &str) -> Result<String> {
        let scope = format!("testing/20260101/{region}/{service}/aws4_request");
        let request = Request::post(&self.url)
            .header("Authorization", format!("AWS4-HMAC-SHA256 Credential={scope}, SignedHeaders=host, Signature=0"))
            .header("Content-Type", "application/x-www-form-urlencoded");
        self.send(request.body(parameters)?)
    }

    pub fn download_recording(&self) -> Result<String> {
        self.get("/moto-api/recorder/download-recording")
    }

    /// Uploads a recording and replays it.
    pub fn replay(&self, recording: &str) -> Result<()> {
        self.post("/moto-api/recorder/upload-recording", recording)?;
        self.post("/moto-api/recorder/replay-recording", "")?;
        Ok(())
    }

    /// The body of the reply. Any status but 2xx is an error.
    fn send(&self, request: Request<&str>) -> Result<String> {
        let config = ureq::config::Config::builder().proxy(None).http_status_as_error(false);
        let agent = config.timeout_global(Some(PATIENCE)).build().new_agent();
        let what = format!("{} {}", request.method(), request.uri());
        let mut reply = agent.run(request).with_context(|| format!("no reply to {what}"))?;
        let body = reply.body_mut().read_to_string()?;
        ensure!(reply.status().is_success(), "{what} got {}: {body}", reply.status());
        Ok(body)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Either fails only if the process is gone already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
