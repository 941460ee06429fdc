//! One process of a real provider.

use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, bail};
use bytes::Bytes;
use h2::client::SendRequest;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, BufReader};
use tokio::task::JoinSet;

use super::grpc::{self, Reply, Request, Status};
use crate::clock::{Clock, Membership};
use crate::confinement::Confinement;
use crate::environment::Environment;
use crate::process::Process;

/// What tells a provider that Terraform started it. It is the same everywhere, and no secret.
const HANDSHAKE: [(&str, &str); 2] = [
    ("TF_PLUGIN_MAGIC_COOKIE", "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2"),
    ("PLUGIN_PROTOCOL_VERSIONS", "5,6"),
];

/// Unless it is told otherwise, a provider formats a trace of everything that it does, and collects garbage often.
const TUNING: [(&str, &str); 9] = [
    ("TF_LOG", "off"),
    ("TF_LOG_PROVIDER", "off"),
    ("TF_LOG_PROVIDER_AWS", "off"),
    ("TF_LOG_SDK", "off"),
    ("TF_LOG_SDK_FRAMEWORK", "off"),
    ("TF_LOG_SDK_HELPER_SCHEMA", "off"),
    ("TF_LOG_SDK_MUX", "off"),
    ("TF_LOG_SDK_PROTO", "off"),
    ("GOGC", "400"),
];

/// How a provider's processes are started.
#[derive(Clone)]
pub struct Launcher {
    pub folder: PathBuf,
    pub environment: Environment,
    pub confinement: Confinement,
    /// The one that its waits go by, if they are skipped.
    pub clock: Option<Clock>,
}

pub(super) struct Instance {
    pub protocol: u32,
    client: SendRequest<Bytes>,
    clock: Option<(Clock, Membership)>,
    _tasks: JoinSet<()>,
    _process: Process,
}

impl Instance {
    pub async fn start(binary: &Path, launcher: &Launcher) -> Result<Self> {
        let mut stderr = tempfile::tempfile()?;
        let mut command = launcher.environment.command(binary);
        command.current_dir(&launcher.folder).envs(HANDSHAKE).envs(TUNING);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(stderr.try_clone()?);
        let mut process = Process::spawn(&mut command, &launcher.confinement)
            .with_context(|| format!("cannot run {}", binary.display()))?;
        let mut lines = BufReader::new(process.child.stdout.take().context("the provider has no output")?).lines();
        let greeting = lines.next_line().await?.unwrap_or_default();
        let [_, protocol, network, address, ..] = greeting.split('|').collect::<Vec<_>>()[..] else {
            let mut complaint = String::new();
            stderr.rewind()?;
            stderr.take(2000).read_to_string(&mut complaint)?;
            bail!("{} did not start: {greeting} {complaint}", binary.display());
        };

        let mut tasks = JoinSet::new();
        let client = match network {
            #[cfg(unix)]
            "unix" => connect(tokio::net::UnixStream::connect(address).await?, &mut tasks).await?,
            _ => connect(tokio::net::TcpStream::connect(address).await?, &mut tasks).await?,
        };
        tasks.spawn(async move { while let Ok(Some(_)) = lines.next_line().await {} });
        tasks.spawn(discard_output(client.clone()));
        let (network, address) = (network.to_owned(), address.to_owned());
        let clock = launcher.clock.clone().zip(process.child.id()).map(|(clock, id)| {
            let membership = clock.add_provider(id, move || knock(&network, &address));
            (clock, membership)
        });
        Ok(Self { protocol: protocol.parse()?, client, clock, _tasks: tasks, _process: process })
    }

    pub async fn call(&self, request: &Request) -> Result<Reply, Status> {
        let _call = self.clock.as_ref().map(|(clock, _)| clock.add_call());
        grpc::call(self.client.clone(), request).await
    }

    /// Calls a method of the provider service that takes no arguments.
    pub async fn ask(&self, method: &str) -> Result<Reply, Status> {
        self.call(&Request { path: format!("/tfplugin{}.Provider/{method}", self.protocol), message: Bytes::new() })
            .await
    }

    pub async fn ask_for_schema(&self) -> Result<Reply, Status> {
        self.ask(if self.protocol == 5 { "GetSchema" } else { "GetProviderSchema" }).await
    }
}

/// Go waits for its next timer and for the network at once, so a connection has it look at the time again.
fn knock(network: &str, address: &str) {
    // Nobody answers for a provider that has ended.
    let _ = match network {
        #[cfg(unix)]
        "unix" => std::os::unix::net::UnixStream::connect(address).map(drop),
        _ => std::net::TcpStream::connect(address).map(drop),
    };
}

async fn connect(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    tasks: &mut JoinSet<()>,
) -> Result<SendRequest<Bytes>> {
    let mut builder = h2::client::Builder::new();
    builder.initial_window_size(grpc::WINDOW).initial_connection_window_size(grpc::WINDOW);
    let (client, connection) = builder.handshake(stream).await?;
    // A connection that fails makes its calls fail.
    tasks.spawn(async { connection.await.unwrap_or_default() });
    Ok(client)
}

/// A provider's standard output goes into this stream, and blocks the provider unless someone reads it.
async fn discard_output(client: SendRequest<Bytes>) {
    let request = Request { path: "/plugin.GRPCStdio/StreamStdio".into(), message: Bytes::new() };
    let Ok(mut stream) = grpc::open(client, &request).await else { return };
    while let Some(Ok(chunk)) = stream.data().await {
        let _ = stream.flow_control().release_capacity(chunk.len());
    }
}
