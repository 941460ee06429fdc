//! How long a connection's client has been idle.

use std::io;
use std::pin::Pin;
use std::sync::atomic::{AtomicU64, Ordering};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::Instant;

pub struct IdleTimer {
    opened: Instant,
    /// When the client last did something, in milliseconds since the connection was opened.
    latest: AtomicU64,
}

impl IdleTimer {
    const PAUSED: u64 = u64::MAX;

    pub fn start() -> Self {
        Self { opened: Instant::now(), latest: AtomicU64::new(0) }
    }

    pub fn reset(&self) {
        self.latest.store(self.opened.elapsed().as_millis() as u64, Ordering::Relaxed);
    }

    /// Stops the timer until the next reset, while the server works on a request.
    pub fn pause(&self) {
        self.latest.store(Self::PAUSED, Ordering::Relaxed);
    }

    pub fn is_paused(&self) -> bool {
        self.latest.load(Ordering::Relaxed) == Self::PAUSED
    }

    pub fn elapsed(&self) -> Duration {
        self.opened.elapsed().saturating_sub(Duration::from_millis(self.latest.load(Ordering::Relaxed)))
    }
}

/// A stream that resets the timer whenever its client takes part of a reply.
pub struct Watched<'a, S> {
    pub stream: S,
    pub timer: &'a IdleTimer,
}

impl<S: AsyncRead + Unpin> AsyncRead for Watched<'_, S> {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(cx, buffer)
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Watched<'_, S> {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let written = ready!(Pin::new(&mut self.stream).poll_write(cx, bytes));
        if !self.timer.is_paused() {
            self.timer.reset();
        }
        Poll::Ready(written)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}

#[cfg(test)]
mod tests {
    use mocklord_core::limits::IDLE;
    use tokio::io::{AsyncWriteExt, sink};

    use super::*;

    #[tokio::test]
    async fn a_client_that_takes_part_of_a_reply_is_not_idle() {
        let timer = IdleTimer { opened: Instant::now() - IDLE, ..IdleTimer::start() };
        assert!(timer.elapsed() >= IDLE);
        Watched { stream: sink(), timer: &timer }.write_all(b"more").await.unwrap();
        assert!(timer.elapsed() < IDLE);
    }
}
