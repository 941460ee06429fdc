//! The sockets at which Terraform finds its providers.

use std::io;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use h2::RecvStream;
use h2::server::SendResponse;
use serde_json::{Map, Value as Json, json};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::task::JoinSet;

use super::grpc::{self, Reply, Request, Status};
use super::provider::{Connection, Provider};

/// The variable that tells Terraform of providers that are running already.
pub const REATTACH: &str = "TF_REATTACH_PROVIDERS";

/// Answers the calls of one connection, with the real provider's help or without.
pub trait Interceptor: Send + Sync + 'static {
    fn answer(&self, connection: &Connection, request: Request) -> impl Future<Output = Result<Reply, Status>> + Send;
}

/// Serves until it is dropped.
#[derive(Default)]
pub struct Relay {
    tasks: JoinSet<()>,
    /// By provider address.
    listeners: Map<String, Json>,
}

impl Relay {
    /// One that also sends Terraform to providers that somebody else runs, as [`REATTACH`] describes them.
    pub fn beside(others: Map<String, Json>) -> Self {
        Self { tasks: JoinSet::new(), listeners: others }
    }

    /// Listens in a private folder for one provider. Each connection gets an interceptor of its own.
    pub fn serve<I: Interceptor>(
        &mut self,
        folder: &Path,
        provider: Arc<Provider>,
        interceptor: impl Fn() -> I + Send + 'static,
    ) -> io::Result<()> {
        let (listener, address) = listen(&folder.join(self.listeners.len().to_string()))?;
        // With `Test`, Terraform does not try to end the process.
        let settings = json!({
            "Protocol": "grpc", "ProtocolVersion": provider.schemas.protocol, "Pid": std::process::id(), "Test": true, "Addr": address,
        });
        self.listeners.insert(provider.package.address.clone(), settings);
        self.tasks.spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((stream, _)) = listener.accept().await {
                let terraform = provider.clock().zip(peer(&stream)).map(|(clock, id)| clock.add_terraform(id));
                let serving = serve_connection(stream, Connection::new(Arc::clone(&provider)), interceptor());
                connections.spawn(async move {
                    let _terraform = terraform;
                    serving.await
                });
                while connections.try_join_next().is_some() {}
            }
        });
        Ok(())
    }

    /// Starts a provider's first process in the background.
    pub fn warm_up(&mut self, provider: Arc<Provider>) {
        self.tasks.spawn(async move { provider.warm_up().await });
    }

    /// The variable that sends Terraform here.
    pub fn variable(&self) -> (&'static str, String) {
        (REATTACH, json!(self.listeners).to_string())
    }
}

#[cfg(unix)]
fn listen(path: &Path) -> io::Result<(tokio::net::UnixListener, Json)> {
    Ok((tokio::net::UnixListener::bind(path)?, json!({"Network": "unix", "String": path.to_string_lossy()})))
}

/// The process at the other end.
#[cfg(unix)]
fn peer(stream: &tokio::net::UnixStream) -> Option<u32> {
    stream.peer_cred().ok()?.pid()?.try_into().ok()
}

#[cfg(not(unix))]
fn peer(_: &tokio::net::TcpStream) -> Option<u32> {
    None
}

#[cfg(not(unix))]
fn listen(_: &Path) -> io::Result<(tokio::net::TcpListener, Json)> {
    let socket = tokio::net::TcpSocket::new_v4()?;
    socket.bind((std::net::Ipv4Addr::LOCALHOST, 0).into())?;
    let address = socket.local_addr()?.to_string();
    Ok((socket.listen(128)?, json!({"Network": "tcp", "String": address})))
}

async fn serve_connection(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    connection: Connection,
    interceptor: impl Interceptor,
) -> Result<(), h2::Error> {
    let mut builder = h2::server::Builder::new();
    builder.initial_window_size(grpc::WINDOW).initial_connection_window_size(grpc::WINDOW);
    let mut incoming = builder.handshake(stream).await?;
    let shared = Arc::new((connection, interceptor));
    let mut calls = JoinSet::new();
    while let Some((request, responder)) = incoming.accept().await.transpose()? {
        calls.spawn(serve_call(Arc::clone(&shared), request, responder));
        while calls.try_join_next().is_some() {}
    }
    Ok(())
}

async fn serve_call(
    shared: Arc<(Connection, impl Interceptor)>,
    mut request: http::Request<RecvStream>,
    responder: SendResponse<Bytes>,
) -> Result<(), h2::Error> {
    let (connection, interceptor) = &*shared;
    let path = request.uri().path().to_owned();
    let answer = async {
        // The other services are for managing a plugin's process, which is the relay's business.
        if !path.starts_with("/tfplugin") {
            return Err(Status::unimplemented());
        }
        let message = grpc::read(request.body_mut()).await?.message();
        interceptor.answer(connection, Request { path, message }).await
    };
    grpc::respond(responder, answer.await)
}
