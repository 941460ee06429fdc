//! Runs a command to its end, or to a deadline.

use std::fs::File;
use std::io::{Read, Seek};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process_group};

/// Ample for a slow machine, and far less than the provider spends retrying a call that keeps failing.
const TIMEOUT: Duration = Duration::from_secs(240);

/// How a command ended. It displays as a full report, for a failing test's message.
pub struct Outcome {
    command: String,
    /// The exit status, unless a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// Fails unless the command exited with `code`.
    pub fn exits_with(self, code: i32) -> Result<Self> {
        ensure!(self.code == Some(code), "expected exit status {code} of {self}");
        Ok(self)
    }

    pub fn succeeds(self) -> Result<Self> {
        self.exits_with(0)
    }

    /// Fails unless standard output has `text`, however the lines were wrapped.
    pub fn prints(self, text: &str) -> Result<Self> {
        ensure!(unwrapped(&self.stdout).contains(text), "expected {text:?} on stdout of {self}");
        Ok(self)
    }

    /// Fails unless standard error has `text`, however the lines were wrapped.
    pub fn complains(self, text: &str) -> Result<Self> {
        ensure!(unwrapped(&self.stderr).contains(text), "expected {text:?} on stderr of {self}");
        Ok(self)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { command, code, stdout, stderr } = self;
        let end = code.map_or("was killed".to_owned(), |code| format!("exited with {code}"));
        write!(f, "`{command}`, which {end}\n--- stdout\n{stdout}\n--- stderr\n{stderr}")
    }
}

/// Ways to run a [`Command`] that cannot hang a test.
pub trait Run {
    /// Runs the command and captures its output. At the deadline it is killed, with its descendants.
    fn run_within(&mut self, timeout: Duration) -> Result<Outcome>;

    fn run(&mut self) -> Result<Outcome> {
        self.run_within(TIMEOUT)
    }
}

impl Run for Command {
    fn run_within(&mut self, timeout: Duration) -> Result<Outcome> {
        let words = [self.get_program()].into_iter().chain(self.get_args());
        let command = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
        let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
        self.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).process_group(0);
        let mut child = self.spawn().with_context(|| format!("cannot start `{command}`"))?;

        let deadline = Instant::now() + timeout;
        while child.try_wait()?.is_none() && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(20));
        }
        let in_time = child.try_wait()?.is_some();
        if !in_time {
            kill_process_group(Pid::from_child(&child), Signal::KILL)?;
        }
        let outcome = Outcome { command, code: child.wait()?.code(), stdout: text(stdout)?, stderr: text(stderr)? };
        ensure!(in_time, "no end within {timeout:?} to {outcome}");
        Ok(outcome)
    }
}

fn text(mut file: File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn unwrapped(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
