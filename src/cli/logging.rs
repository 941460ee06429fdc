//! The log on standard error: one line an event, whatever text the event holds.

use std::fmt::{self, Write as _};
use std::io::{self, Write as _};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{OnceLock, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use tracing::field::Field;
use tracing::level_filters::LevelFilter;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::util::SubscriberInitExt;

use crate::clock::Timestamp;
use crate::engine::activity;

/// How many lines may wait for a reader that has stalled. Later ones are dropped.
const BACKLOG: usize = 4096;
/// How long the last lines may take at the end.
const FLUSHING: Duration = Duration::from_millis(500);

/// Present when standard error is a pipe, which blocks its writer once nobody reads it.
static QUEUE: OnceLock<mpsc::SyncSender<String>> = OnceLock::new();
static QUEUED: AtomicUsize = AtomicUsize::new(0);
static DROPPED: AtomicUsize = AtomicUsize::new(0);

/// Unless it is verbose, the log has only warnings, and none about single calls.
pub fn start(is_verbose: bool) {
    if is_pipe() {
        let (sender, lines) = mpsc::sync_channel(BACKLOG);
        if thread::Builder::new().spawn(move || lines.iter().for_each(write_queued)).is_ok() {
            QUEUE.get_or_init(|| sender);
        }
    }
    let quiet = Targets::new().with_default(Level::WARN).with_target(activity::LOG_TARGET, LevelFilter::OFF);
    let filter = if is_verbose { Targets::new().with_default(Level::INFO) } else { quiet };
    tracing_subscriber::registry().with(filter).with(Lines).init();
}

/// Gives queued lines a moment to be written.
pub fn flush() {
    let start = Instant::now();
    while QUEUED.load(Ordering::Acquire) > 0 && start.elapsed() < FLUSHING {
        thread::sleep(Duration::from_millis(1));
    }
}

/// Text with its control characters escaped, so that it can neither start a line nor steer a terminal.
pub struct OneLine<T>(pub T);

impl<T: fmt::Display> fmt::Display for OneLine<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(Escaping(f), "{}", self.0)
    }
}

struct Escaping<W>(W);

impl<W: fmt::Write> fmt::Write for Escaping<W> {
    fn write_str(&mut self, mut text: &str) -> fmt::Result {
        let is_unsafe = |c: &char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        while let Some((at, found)) = text.char_indices().find(|(_, c)| is_unsafe(c)) {
            write!(self.0, "{}{}", &text[..at], found.escape_default())?;
            text = &text[at + found.len_utf8()..];
        }
        self.0.write_str(text)
    }
}

struct Lines;

impl<S: Subscriber> Layer<S> for Lines {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let level = if *event.metadata().level() == Level::INFO { "info" } else { "warn" };
        let mut line = String::with_capacity(160);
        // Writing to a string cannot fail.
        let _ = write!(line, "{} {level} ", Timestamp::now());
        event.record(&mut |_: &Field, value: &dyn fmt::Debug| {
            let _ = write!(Escaping(&mut line), "{value:?}");
        });
        line.push('\n');
        let Some(queue) = QUEUE.get() else { return write(&line) };
        QUEUED.fetch_add(1, Ordering::AcqRel);
        if queue.try_send(line).is_err() {
            QUEUED.fetch_sub(1, Ordering::AcqRel);
            DROPPED.fetch_add(1, Ordering::Relaxed);
        }
    }
}

fn write_queued(line: String) {
    write(&line);
    if let dropped @ 1.. = DROPPED.swap(0, Ordering::Relaxed) {
        write(&format!("{} warn dropped {dropped} lines of this log, which was not being read\n", Timestamp::now()));
    }
    QUEUED.fetch_sub(1, Ordering::AcqRel);
}

fn write(line: &str) {
    // There is nowhere to report that the log cannot be written.
    let _ = io::stderr().write_all(line.as_bytes());
}

#[cfg(unix)]
fn is_pipe() -> bool {
    use rustix::fs::{FileType, fstat};
    fstat(io::stderr())
        .is_ok_and(|stat| matches!(FileType::from_raw_mode(stat.st_mode), FileType::Fifo | FileType::Socket))
}

#[cfg(not(unix))]
fn is_pipe() -> bool {
    true
}
