//! `mocklord run`: any command, against a private server.

mod guard;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::process::{ExitCode, ExitStatus};
use std::time::Duration;

use anyhow::{Context, Result};
use mocklord_engine::inventory::{self, Item};
use mocklord_engine::recording::Existing;
use mocklord_engine::sandbox::Sandbox;
use mocklord_engine::sandbox::activity::Tally;
use mocklord_engine::text::OneLine;
use mocklord_server::Server;
use tokio::process::Command;

use super::environment::Clients;
use super::options::Options;
use super::signals::{self, Signals};
use super::state::{Comparison, Expectation};
use super::{counted, logging, note};

/// How long a refusal has to repeat before the user is told why nothing happens.
const PATIENCE: Duration = Duration::from_secs(15);
/// How many refusals the summary lists.
const REFUSALS_SHOWN: usize = 20;

/// Run a command against a private server, and sum up what it did
#[derive(clap::Args)]
#[command(after_help = "The exit status is the command's, or 1 if it succeeded and a check that you asked for failed.

Examples:
  mocklord run -- tofu test
  mocklord run --fail-on-leftovers -- pytest
  mocklord run --recording mock.jsonl --resume -- terraform apply")]
pub struct Run {
    /// The command and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
    /// Fail if the command leaves resources behind
    #[arg(long)]
    fail_on_leftovers: bool,
    /// Run Terraform even if it would write to a remote backend, or to the state of another account
    #[arg(long)]
    no_guard: bool,
    /// Log each change and refusal, as `serve` does
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    clients: Clients,
    #[command(flatten)]
    expectation: Expectation,
    #[command(flatten)]
    options: Options,
}

impl Run {
    pub fn run(self) -> Result<ExitCode> {
        logging::start(self.verbose);
        self.expectation.check()?;
        let mut config = self.options.config(self.options.port.unwrap_or(0))?;
        // What is drawn without leaving a trace that can be masked, such as a zone, has to repeat too.
        config.sandbox.seed = config.sandbox.seed.or(self.expectation.expect.is_some().then_some(0));
        let is_resumed = config.sandbox.existing == Existing::Resume;
        let server = Server::start(mocklord_services::SERVICES, &config)?;
        let sandbox = server.sandbox();
        if !self.no_guard {
            let accounts =
                sandbox.state().scopes().map(|scope| scope.account).chain([sandbox.cloud.default_account]).collect();
            guard::check(&self.command, &accounts)?;
        }

        let fixtures = if is_resumed { Vec::new() } else { sandbox.owned() };
        let status = signals::runtime()?.block_on(self.supervise(&server))?;
        logging::flush();
        let leftovers = inventory::without(sandbox.owned(), &fixtures);
        sum_up(&sandbox.activity.tally(), &leftovers);
        if status != 0 {
            return Ok(ExitCode::from(status));
        }
        let is_as_expected = self.compare(sandbox)?;
        Ok(ExitCode::from(u8::from(!is_as_expected || (self.fail_on_leftovers && !leftovers.is_empty()))))
    }

    async fn supervise(&self, server: &Server) -> Result<u8> {
        let mut signals = Signals::catch()?.with_hangup()?;
        let (program, arguments) = self.command.split_first().context("there is no command to run")?;
        let mut command = Command::new(program);
        self.clients.environment(&server.url()).apply(command.args(arguments).env("MOCKLORD_URL", server.url()));
        let mut child = match command.spawn() {
            Ok(child) => child,
            Err(error) => {
                note(format_args!("cannot run {}: {error}", program.display()));
                return Ok(if error.kind() == ErrorKind::NotFound { 127 } else { 126 });
            }
        };
        let mut has_warned = false;
        loop {
            tokio::select! {
                status = child.wait() => return Ok(exit_status(status?)),
                // Terraform takes a second interrupt as an order to quit without saving its state.
                signal = signals.next() => if !signal.reaches_children() {
                    signal.send_to(&child);
                },
                () = tokio::time::sleep(Duration::from_secs(1)), if !has_warned => {
                    if let Some(refusal) = server.sandbox().activity.tally().stuck(PATIENCE) {
                        note(format_args!("the command keeps retrying {}", OneLine(refusal)));
                        has_warned = true;
                    }
                }
            }
        }
    }

    fn compare(&self, sandbox: &Sandbox) -> Result<bool> {
        match self.expectation.compare(sandbox)? {
            Some(Comparison::Compared(differences)) if !differences.is_empty() => {
                list("the state is not as expected; --update accepts it", &differences);
                return Ok(false);
            }
            Some(Comparison::Compared(_)) => note("the state is as expected"),
            Some(Comparison::Written) => note("wrote the expected state"),
            None => {}
        }
        Ok(true)
    }
}

fn exit_status(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return u8::try_from(128 + signal).unwrap_or(u8::MAX);
    }
    status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1)
}

fn sum_up(tally: &Tally, leftovers: &[Item]) {
    note(format_args!("{}, {}", counted(tally.calls as usize, "call"), counted(tally.changes as usize, "change")));
    let refusals: Vec<_> = tally.refusals().collect();
    list(&counted(refusals.len(), "refusal"), refusals.iter().take(REFUSALS_SHOWN));
    list("not supported", &tally.unsupported);
    list(
        "accepted but not modelled",
        tally.unmodelled.iter().map(|(action, parameter)| format!("{action} {parameter}")),
    );
    list(&format!("{} left behind", counted(leftovers.len(), "resource")), leftovers);
}

fn list(heading: &str, lines: impl IntoIterator<Item: std::fmt::Display>) {
    let lines: String = lines.into_iter().map(|line| format!("\n  {}", OneLine(line))).collect();
    if !lines.is_empty() {
        note(format_args!("{heading}:{lines}"));
    }
}
