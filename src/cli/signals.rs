//! The signals that ask a command to stop.

use std::io;
use std::process::ExitCode;

use tokio::runtime::{Builder, Runtime};

/// A runtime for a command's own thread, which waits for signals and child processes.
pub fn runtime() -> io::Result<Runtime> {
    Builder::new_current_thread().enable_all().build()
}

/// The work's result, or the exit status for the signal that came first. Dropping the work ends its processes.
pub fn until_interrupted<T>(work: impl Future<Output = T>) -> io::Result<Result<T, ExitCode>> {
    runtime()?.block_on(async {
        let mut signals = Signals::catch()?.with_hangup()?;
        Ok(tokio::select! {
            result = work => Ok(result),
            signal = signals.next() => Err(ExitCode::from(signal.exit_status())),
        })
    })
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Signal {
    Hangup = 1,
    Interrupt = 2,
    Terminate = 15,
}

impl Signal {
    /// The exit status with which a shell reports death by this signal.
    pub fn exit_status(self) -> u8 {
        128 + self as u8
    }
}

pub use platform::Signals;

#[cfg(unix)]
mod platform {
    use std::io;

    use rustix::process::{Pid, kill_process};
    use tokio::signal::unix::{self, SignalKind};

    use super::Signal;

    pub struct Signals([unix::Signal; 2], Option<unix::Signal>);

    impl Signals {
        pub fn catch() -> io::Result<Self> {
            // Caught, a file size limit fails the write that exceeds it. Otherwise it ends the process.
            drop(unix::signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?);
            Ok(Self([unix::signal(SignalKind::interrupt())?, unix::signal(SignalKind::terminate())?], None))
        }

        /// For a command with a child, which should learn that the terminal is gone, unless it runs under `nohup`.
        pub fn with_hangup(self) -> io::Result<Self> {
            // A child inherits that a signal is ignored, and no safe call tells it for this process.
            if std::process::Command::new("/bin/sh")
                .args(["-c", "kill -s HUP $$"])
                .status()
                .is_ok_and(|it| it.success())
            {
                return Ok(self);
            }
            Ok(Self(self.0, Some(unix::signal(SignalKind::hangup())?)))
        }

        pub async fn next(&mut self) -> Signal {
            let Self([interrupt, terminate], hangup) = self;
            tokio::select! {
                _ = interrupt.recv() => Signal::Interrupt,
                _ = terminate.recv() => Signal::Terminate,
                Some(_) = async { Some(hangup.as_mut()?.recv().await) } => Signal::Hangup,
            }
        }
    }

    fn pid(child: &tokio::process::Child) -> Option<Pid> {
        Pid::from_raw(child.id()?.try_into().ok()?)
    }

    // Sending a signal fails only if the child has ended, which is what the signal is for.
    impl Signal {
        pub fn send_to(self, child: &tokio::process::Child) {
            let signal = rustix::process::Signal::from_named_raw(self as i32);
            let _ = pid(child).zip(signal).map(|(pid, signal)| kill_process(pid, signal));
        }

        /// Whether a terminal that sent this signal to this process has sent it to its children too.
        pub fn reaches_children(self) -> bool {
            let is_foreground =
                |tty| rustix::termios::tcgetpgrp(tty).is_ok_and(|group| group == rustix::process::getpgrp());
            self == Self::Interrupt && std::fs::File::open("/dev/tty").is_ok_and(is_foreground)
        }
    }
}

#[cfg(windows)]
mod platform {
    use std::io;

    use super::Signal;

    pub struct Signals(tokio::signal::windows::CtrlC);

    impl Signals {
        pub fn catch() -> io::Result<Self> {
            tokio::signal::windows::ctrl_c().map(Self)
        }

        pub fn with_hangup(self) -> io::Result<Self> {
            Ok(self)
        }

        pub async fn next(&mut self) -> Signal {
            self.0.recv().await;
            Signal::Interrupt
        }
    }

    // The console sends Ctrl-C to every process that is attached to it.
    impl Signal {
        pub fn send_to(self, _: &tokio::process::Child) {}

        pub fn reaches_children(self) -> bool {
            true
        }
    }
}
