//! The log on standard error: one line an event, whatever text the event holds.

use std::io::{self, Write as _};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{OnceLock, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use mocklord_engine::sandbox::activity;
use mocklord_engine::text::OneLine;
use tracing::Level;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

/// How many lines may wait for a reader that has stalled. Later ones are dropped.
const BACKLOG: usize = 4096;
/// How long the last lines may take at the end.
const FLUSHING: Duration = Duration::from_millis(500);

/// Present when standard error is a pipe, which blocks its writer once nobody reads it.
static QUEUE: OnceLock<mpsc::SyncSender<Vec<u8>>> = OnceLock::new();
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
    let fields = format::debug_fn(|line, _, value| write!(line, "{}", OneLine(format_args!("{value:?}"))));
    let lines = tracing_subscriber::fmt::layer().with_target(false).fmt_fields(fields).with_writer(|| Log);
    tracing_subscriber::registry().with(filter).with(lines).init();
}

/// Gives queued lines a moment to be written.
pub fn flush() {
    let start = Instant::now();
    while QUEUED.load(Ordering::Acquire) > 0 && start.elapsed() < FLUSHING {
        thread::sleep(Duration::from_millis(1));
    }
}

/// Standard error. The formatter hands it one whole line at a time.
struct Log;

impl io::Write for Log {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let Some(queue) = QUEUE.get() else {
            write(line);
            return Ok(line.len());
        };
        QUEUED.fetch_add(1, Ordering::AcqRel);
        if queue.try_send(line.to_vec()).is_err() {
            QUEUED.fetch_sub(1, Ordering::AcqRel);
            DROPPED.fetch_add(1, Ordering::Relaxed);
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write_queued(line: Vec<u8>) {
    write(&line);
    if let dropped @ 1.. = DROPPED.swap(0, Ordering::Relaxed) {
        tracing::warn!("dropped {dropped} lines of this log, which was not being read");
    }
    QUEUED.fetch_sub(1, Ordering::AcqRel);
}

fn write(line: &[u8]) {
    // There is nowhere to report that the log cannot be written.
    let _ = io::stderr().write_all(line);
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
