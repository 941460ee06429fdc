//! `mocklord run`: any command, against a private server.

mod guard;
mod invocation;
pub mod shim;
mod states;

use std::convert::Infallible;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::process::{ExitCode, ExitStatus};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use mocklord_engine::inventory::{self, Item};
use mocklord_engine::policies::Severity;
use mocklord_engine::recording::Existing;
use mocklord_engine::sandbox::Sandbox;
use mocklord_engine::sandbox::activity::Tally;
use mocklord_engine::text::OneLine;
use mocklord_server::Server;
use mocklord_verify::expected::{Comparison, Expectation};
use mocklord_verify::policy::{Outcome, Review};
use mocklord_verify::report::counted;
use tokio::process::Command;

use self::shim::Shims;
use super::environment::Clients;
use super::options::Options;
use super::signals::{self, Signals};
use super::state::Expect;
use super::{logging, note};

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
    /// Run Terraform even if it would write to a remote backend, or to a state that may be real
    #[arg(long)]
    no_guard: bool,
    /// Log each change and refusal, as `serve` does
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    clients: Clients,
    #[command(flatten)]
    expect: Expect,
    #[command(flatten)]
    options: Options,
}

impl Run {
    pub fn run(self) -> Result<ExitCode> {
        logging::start(self.verbose);
        let expectation = self.expect.expectation(None)?;
        expectation.iter().try_for_each(Expectation::check)?;
        let mut config = self.options.config(self.options.port.unwrap_or(0))?;
        // What is generated without leaving a trace that can be masked, such as a zone, has to repeat too.
        config.sandbox.seed = config.sandbox.seed.or(expectation.is_some().then_some(0));
        let server = Server::start(mocklord_services::SERVICES, &config)?;
        let sandbox = server.sandbox();
        let shims = Shims::create(!self.no_guard).context("cannot set up the guard")?;
        if !self.no_guard {
            guard::check_command_line(&self.command)?;
        }

        let before = || if config.sandbox.existing == Existing::Resume { Vec::new() } else { sandbox.inventory() };
        let fixtures: Vec<Item> = before().into_iter().filter(Item::is_owned).collect();
        let review = Review::new(config.sandbox.policies.as_deref(), before);
        let environment = self.clients.environment(&server.url());
        let mut command = shims.command(&self.command)?;
        environment.apply(command.env("MOCKLORD_URL", server.url()));
        let status = signals::runtime()?.block_on(async {
            tokio::select! {
                status = supervise(command) => status,
                never = warn_if_stuck(sandbox) => match never {},
            }
        })?;
        logging::flush();
        let leftovers = inventory::without(sandbox.owned(), &fixtures);
        sum_up(&sandbox.activity.tally(), &leftovers);
        list("the policies warn of calls", sandbox.admission.iter().flat_map(|admission| admission.warnings().clone()));
        list("sent to another server, and not judged", &environment.elsewhere);
        ensure!(!shims.has_refused(), "the guard has refused a call of Terraform");
        if status != 0 {
            return Ok(ExitCode::from(status));
        }
        let is_as_expected = expectation.map_or(Ok(true), |expectation| compare(&expectation, sandbox))?;
        let is_allowed = review.map_or(Ok(true), |review| ask_policies(&review, sandbox, &shims))?;
        let has_leaked = self.fail_on_leftovers && !leftovers.is_empty();
        Ok(ExitCode::from(u8::from(!is_as_expected || !is_allowed || has_leaked)))
    }
}

/// Runs a command to its end, passes signals on to it, and returns its exit status as a shell would.
async fn supervise(mut command: Command) -> Result<u8> {
    let mut signals = Signals::catch()?.with_hangup()?;
    let mut child = match command.spawn() {
        Ok(child) => child,
        Err(error) => {
            note(format_args!("cannot run {}: {error}", command.as_std().get_program().display()));
            return Ok(if error.kind() == ErrorKind::NotFound { 127 } else { 126 });
        }
    };
    loop {
        tokio::select! {
            status = child.wait() => return Ok(exit_status(status?)),
            // Terraform takes a second interrupt as an order to quit without saving its state.
            signal = signals.next() => if !signal.reaches_children() {
                signal.send_to(&child);
            },
        }
    }
}

async fn warn_if_stuck(sandbox: &Sandbox) -> Infallible {
    loop {
        tokio::time::sleep(Duration::from_secs(1)).await;
        if let Some(refusal) = sandbox.activity.tally().stuck(PATIENCE) {
            note(format_args!("the command keeps retrying {}", OneLine(refusal)));
            return std::future::pending().await;
        }
    }
}

fn compare(expectation: &Expectation, sandbox: &Sandbox) -> Result<bool> {
    match expectation.compare(sandbox)? {
        Comparison::Compared(differences) if !differences.is_empty() => {
            list("the state is not as expected; --update accepts it", &differences);
            return Ok(false);
        }
        Comparison::Compared(_) => note("the state is as expected"),
        Comparison::Written => note("wrote the expected state"),
    }
    Ok(true)
}

fn ask_policies(review: &Review, sandbox: &Sandbox, shims: &Shims) -> Result<bool> {
    let Outcome { count, objections } = review.judge(sandbox, &shims.states(), &Default::default())?;
    let lines = |severity| {
        let found = objections.iter().filter(|(objection, _)| objection.severity == severity);
        Vec::from_iter(found.map(|(objection, address)| match address {
            Some(address) if !objection.message.contains(address) => format!("{address}: {}", objection.message),
            _ => objection.message.clone(),
        }))
    };
    note(format_args!("the policies have judged {}", counted(count, "resource")));
    list("the policies warn", lines(Severity::Warn));
    let denials = lines(Severity::Deny);
    list("the policies deny", &denials);
    Ok(denials.is_empty())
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
