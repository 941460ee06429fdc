//! Skips the waits of a command's providers. Each shim has a clock, and tells the server how much it has skipped.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use mocklord_engine::sandbox::Sandbox;
use mocklord_terraform::clock::{self, Clock};

/// In the folder that the shims write to. Each datagram is a number of seconds.
const SOCKET: &str = "clock";

/// Has the sandbox keep up with the shims' clocks, for as long as this process runs.
#[cfg(unix)]
pub fn follow(sandbox: &Arc<Sandbox>, folder: &Path) -> Result<()> {
    let socket = std::os::unix::net::UnixDatagram::bind(folder.join(SOCKET))?;
    let sandbox = Arc::downgrade(sandbox);
    std::thread::Builder::new().spawn(move || {
        let mut seconds = [0; 8];
        while let Some(sandbox) = socket.recv(&mut seconds).ok().and_then(|_| sandbox.upgrade()) {
            sandbox.skip(Duration::from_secs(u64::from_le_bytes(seconds)));
        }
    })?;
    Ok(())
}

#[cfg(not(unix))]
pub fn follow(_: &Arc<Sandbox>, _: &Path) -> Result<()> {
    Ok(())
}

/// A shim's clock. `process` is the server's.
pub fn clock(process: u32, folder: &Path) -> Result<Clock> {
    Clock::start(Server { process, socket: folder.join(SOCKET) })
}

struct Server {
    process: u32,
    socket: PathBuf,
}

impl clock::Server for Server {
    fn process(&self) -> Option<u32> {
        Some(self.process)
    }

    /// It cannot tell from here what has changed.
    fn skip(&self, time: Duration) -> bool {
        // Without a server, the provider's calls fail by themselves.
        #[cfg(unix)]
        let _ = std::os::unix::net::UnixDatagram::unbound()
            .and_then(|socket| socket.send_to(&time.as_secs().to_le_bytes(), &self.socket));
        true
    }
}
