//! HTTP: connections, limits, routing and shutdown.

mod body;
mod browser;
pub mod clients;
mod code;
mod compression;
mod config;
mod connections;
mod control;
mod deployments;
mod idle;
mod routes;
mod transfer;

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;
use std::{fmt, io};

use anyhow::Context;
use mocklord_core::service::Services;
use mocklord_engine::sandbox::Sandbox;
use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::oneshot;

pub use self::config::Config;
pub use self::deployments::ENDPOINT_PREFIX;
use self::deployments::Registry;
use self::routes::Routes;

/// How long requests that are under way get to finish when the server stops.
const GRACE: Duration = Duration::from_secs(2);
/// Connections that may wait to be accepted.
const BACKLOG: u32 = 4096;

/// A running server, on threads of its own. Dropping it stops it.
pub struct Server {
    address: SocketAddr,
    sandbox: Arc<Sandbox>,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Server {
    /// Starts a server, which answers as soon as this returns. It can be called from async code too.
    pub fn start(services: Services, config: &Config) -> anyhow::Result<Self> {
        if tokio::runtime::Handle::try_current().is_err() {
            return Self::launch(services, config);
        }
        // On a thread of its own, since a runtime must not be made and dropped within another.
        let started = thread::scope(|scope| scope.spawn(|| Self::launch(services, config)).join());
        started.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    /// The endpoint for AWS clients, such as `http://127.0.0.1:40123`.
    pub fn url(&self) -> String {
        url(self.address)
    }

    /// The address that it listens on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn sandbox(&self) -> &Arc<Sandbox> {
        &self.sandbox
    }

    fn launch(services: Services, config: &Config) -> anyhow::Result<Self> {
        let runtime =
            tokio::runtime::Builder::new_multi_thread().enable_all().build().context("cannot start threads")?;
        let (host, port) = (&config.host, config.port);
        let listener = runtime
            .block_on(async { listen(host, port) })
            .with_context(|| format!("cannot listen on {host}:{port}"))?;
        let address = listener.local_addr()?;
        let deployments = Arc::new(Registry::open(services, &config.sandbox)?);
        let sandbox = Arc::new(Sandbox::start(services, &config.sandbox)?);
        deployments.resume()?;
        if !address.ip().is_loopback() {
            tracing::warn!("there is no authentication: whoever can reach {address} can read and change everything");
        }

        let routes =
            Arc::new(Routes::new(Arc::clone(&sandbox), Arc::clone(&deployments), url(address), config.is_pretty));
        let (stop, stopped) = oneshot::channel();
        let thread = thread::Builder::new().spawn(move || {
            runtime.spawn(deployments.expire());
            runtime.block_on(connections::serve(listener, routes, stopped));
            runtime.shutdown_timeout(GRACE);
        })?;
        Ok(Self { address, sandbox, running: Some((stop, thread)) })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            // A panic there has been reported already.
            let _ = thread.join();
        }
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").field("address", &self.address).finish_non_exhaustive()
    }
}

fn url(address: SocketAddr) -> String {
    let reachable = match address.ip() {
        IpAddr::V4(ip) if ip.is_unspecified() => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(ip) if ip.is_unspecified() => Ipv6Addr::LOCALHOST.into(),
        ip => ip,
    };
    format!("http://{}", SocketAddr::new(reachable, address.port()))
}

/// A name such as `localhost` listens on its IPv4 address, which every client tries.
fn listen(host: &str, port: u16) -> io::Result<TcpListener> {
    let address = (host, port).to_socket_addrs()?.min_by_key(SocketAddr::is_ipv6).ok_or(io::ErrorKind::NotFound)?;
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}
