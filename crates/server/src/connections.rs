//! Accepts connections, and closes those that only take up room.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use mocklord_core::limits;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore, oneshot};
use tokio::time::{Instant, sleep, timeout};

use super::GRACE;
use super::routes::Routes;

/// When room is short, a connection that has been silent for this long is closed.
const IDLE_WHEN_CROWDED: Duration = Duration::from_millis(250);
/// How long to wait for closed connections to make room.
const PAUSE: Duration = Duration::from_millis(25);

/// When a connection's client last did something.
pub struct Pulse {
    opened: Instant,
    /// In milliseconds since it was opened.
    latest: AtomicU64,
}

impl Pulse {
    const WORKING: u64 = u64::MAX;

    pub fn beat(&self) {
        self.latest.store(self.opened.elapsed().as_millis() as u64, Ordering::Relaxed);
    }

    /// Until the next beat, it is the client that waits.
    pub fn suspend(&self) {
        self.latest.store(Self::WORKING, Ordering::Relaxed);
    }

    fn is_working(&self) -> bool {
        self.latest.load(Ordering::Relaxed) == Self::WORKING
    }

    fn silence(&self) -> Duration {
        self.opened.elapsed().saturating_sub(Duration::from_millis(self.latest.load(Ordering::Relaxed)))
    }
}

#[derive(Default)]
struct Signals {
    crowded: Notify,
    stopping: Notify,
}

pub async fn serve(listener: TcpListener, routes: Arc<Routes>, stopped: oneshot::Receiver<()>) {
    let (places, signals) = (Arc::new(Semaphore::new(limits::CONNECTIONS)), Arc::new(Signals::default()));
    tokio::select! {
        () = accept(&listener, &routes, &places, &signals) => {}
        _ = stopped => {}
    }
    drop(listener);
    signals.stopping.notify_waiters();
    // Whatever is still open after the grace period is cut off.
    let _ = timeout(GRACE, places.acquire_many(limits::CONNECTIONS as u32)).await;
}

async fn accept(listener: &TcpListener, routes: &Arc<Routes>, places: &Arc<Semaphore>, signals: &Arc<Signals>) {
    loop {
        // An error here means that the client has left, or that file descriptors have run out.
        let Ok((stream, _)) = listener.accept().await else {
            signals.crowded.notify_waiters();
            sleep(PAUSE).await;
            continue;
        };
        if places.available_permits() == 0 {
            signals.crowded.notify_waiters();
        }
        match timeout(PAUSE, Arc::clone(places).acquire_owned()).await {
            Ok(Ok(place)) => tokio::spawn(converse(stream, Arc::clone(routes), Arc::clone(signals), place)),
            _ => tokio::spawn(turn_away(stream)),
        };
    }
}

async fn converse(stream: TcpStream, routes: Arc<Routes>, signals: Arc<Signals>, _place: OwnedSemaphorePermit) {
    // Without it a reply is only slower.
    let _ = stream.set_nodelay(true);
    let pulse = Pulse { opened: Instant::now(), latest: AtomicU64::new(0) };
    let service = service_fn(|request| async { Ok::<_, Infallible>(routes.answer(request, &pulse).await) });
    let mut builder = http1::Builder::new();
    builder.max_buf_size(limits::HEAD).header_read_timeout(None).half_close(true).writev(false);
    let mut connection = std::pin::pin!(builder.serve_connection(TokioIo::new(stream), service));
    tokio::select! {
        biased;
        // hyper has answered a malformed request itself, and a client that vanished needs no answer.
        _ = &mut connection => {}
        () = idleness(&pulse, &signals) => {}
        () = signals.stopping.notified() => {
            if pulse.is_working() {
                connection.as_mut().graceful_shutdown();
                let _ = connection.await;
            }
        }
    }
}

/// Returns when the client has been silent for too long.
async fn idleness(pulse: &Pulse, signals: &Signals) {
    loop {
        let is_crowded =
            timeout(limits::IDLE.saturating_sub(pulse.silence()), signals.crowded.notified()).await.is_ok();
        if pulse.silence() >= if is_crowded { IDLE_WHEN_CROWDED } else { limits::IDLE } {
            return;
        }
    }
}

async fn turn_away(mut stream: TcpStream) {
    let text = format!("Mocklord serves at most {} connections at once\n", limits::CONNECTIONS);
    let reply =
        format!("HTTP/1.1 429 Too Many Requests\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{text}", text.len());
    let _ = timeout(PAUSE, async {
        stream.write_all(reply.as_bytes()).await?;
        // Closing with the request unread would reset the connection, and lose the reply.
        tokio::io::copy(&mut stream, &mut tokio::io::sink()).await
    })
    .await;
}
