//! Accepts connections, and closes those that only take up room.

use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use mocklord_core::limits;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore, oneshot};
use tokio::time::{sleep, timeout};

use super::GRACE;
use super::idle::{IdleTimer, Watched};
use super::routes::Routes;

/// When room is short, a connection that has been silent for this long is closed.
const IDLE_WHEN_CROWDED: Duration = Duration::from_millis(250);
/// How long to wait for closed connections to make room.
const PAUSE: Duration = Duration::from_millis(25);

#[derive(Default)]
struct Signals {
    crowded: Notify,
    stopping: Notify,
}

pub async fn serve(listener: TcpListener, routes: Arc<Routes>, stopped: oneshot::Receiver<()>) {
    let (permits, signals) = (Arc::new(Semaphore::new(limits::CONNECTIONS)), Arc::new(Signals::default()));
    tokio::select! {
        () = accept(&listener, &routes, &permits, &signals) => {}
        _ = stopped => {}
    }
    drop(listener);
    signals.stopping.notify_waiters();
    // Whatever is still open after the grace period is cut off.
    let _ = timeout(GRACE, permits.acquire_many(limits::CONNECTIONS as u32)).await;
}

async fn accept(listener: &TcpListener, routes: &Arc<Routes>, permits: &Arc<Semaphore>, signals: &Arc<Signals>) {
    loop {
        // An error here means that the client has left, or that file descriptors have run out.
        let Ok((stream, _)) = listener.accept().await else {
            signals.crowded.notify_waiters();
            sleep(PAUSE).await;
            continue;
        };
        if permits.available_permits() == 0 {
            signals.crowded.notify_waiters();
        }
        match timeout(PAUSE, Arc::clone(permits).acquire_owned()).await {
            Ok(Ok(permit)) => tokio::spawn(serve_connection(stream, Arc::clone(routes), Arc::clone(signals), permit)),
            _ => tokio::spawn(refuse_connection(stream)),
        };
    }
}

async fn serve_connection(
    stream: TcpStream,
    routes: Arc<Routes>,
    signals: Arc<Signals>,
    _permit: OwnedSemaphorePermit,
) {
    // Without it a reply is only slower.
    let _ = stream.set_nodelay(true);
    let timer = IdleTimer::start();
    let service = service_fn(|request| routes.answer(request, &timer));
    let mut builder = http1::Builder::new();
    builder.max_buf_size(limits::HEAD).header_read_timeout(None).half_close(true).writev(false);
    let mut connection =
        std::pin::pin!(builder.serve_connection(TokioIo::new(Watched { stream, timer: &timer }), service));
    tokio::select! {
        biased;
        // hyper has answered a malformed request itself, and a client that vanished needs no answer.
        _ = &mut connection => {}
        () = idle_timeout(&timer, &signals) => {}
        () = signals.stopping.notified() => {
            if timer.is_paused() {
                connection.as_mut().graceful_shutdown();
                let _ = connection.await;
            }
        }
    }
}

/// Returns when the client has been silent for too long.
async fn idle_timeout(timer: &IdleTimer, signals: &Signals) {
    loop {
        let is_crowded =
            timeout(limits::IDLE.saturating_sub(timer.elapsed()), signals.crowded.notified()).await.is_ok();
        if timer.elapsed() >= if is_crowded { IDLE_WHEN_CROWDED } else { limits::IDLE } {
            return;
        }
    }
}

async fn refuse_connection(mut stream: TcpStream) {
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
