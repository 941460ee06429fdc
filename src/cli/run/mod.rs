//! `mocklord run`: any command, against a private server.

mod log;
mod policies;
pub mod shim;
mod waits;

use std::convert::Infallible;
use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::path::Path;
use std::process::{ExitCode, ExitStatus};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use mocklord_engine::inventory::{self, Item};
use mocklord_engine::recording::Existing;
use mocklord_engine::sandbox::Sandbox;
use mocklord_engine::sandbox::activity::Tally;
use mocklord_engine::text::OneLine;
use mocklord_server::Server;
use mocklord_terraform::clock::Clock;
use mocklord_terraform::environment::Environment;
use mocklord_terraform::guard::is_terraform;
use mocklord_terraform::guard::shims::{self, Shims};
use mocklord_terraform::work_folder::WorkFolder;
use mocklord_verify::expected::{Comparison, Expectation};
use mocklord_verify::policy::Review;
use mocklord_verify::report::counted;
use mocklord_verify::stand_in::shortcoming;
use tokio::process::Command;

use self::log::Log;
use super::allowances::Guarding;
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
    /// Log each change and refusal, as `serve` does
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    guarding: Guarding,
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
        config.sandbox.is_account_unnamed = config.sandbox.account == Default::default();
        let server = Server::start(mocklord_services::SERVICES, &config)?;
        let sandbox = server.sandbox();
        let work = WorkFolder::create().context("there is no folder for temporary files")?;
        let log = Log(work.path());
        let folder = work.path().to_owned();
        sandbox.on_refusal.get_or_init(|| {
            Box::new(move |refused| {
                // Without this, the client's own error stands.
                let _ = shortcoming(refused.error).map(|it| Log(&folder).add_shortcoming(refused.request_id, &it));
            })
        });

        let before = || if config.sandbox.existing == Existing::Resume { Vec::new() } else { sandbox.inventory() };
        let fixtures: Vec<Item> = before().into_iter().filter(Item::is_owned).collect();
        let review = Review::new(config.sandbox.policies.as_ref(), before);
        let changes = self.clients.changes(&server.url(), &self.guarding);
        let skips_waits = !self.clients.real_waits && Clock::obstacle().is_none();
        if skips_waits {
            waits::follow(sandbox, work.path())?;
        }
        let settings = shims::Settings {
            server: server.url(),
            guard: self.guarding.guard(),
            log: Some(work.path().to_owned()),
            logs_plans: review.as_ref().is_some_and(Review::reads_plan),
            skips_waits_with: skips_waits.then(std::process::id),
            program: None,
        };
        let environment = changes.apply(Environment::of_this_process()).with([("MOCKLORD_URL", server.url())]);
        let command =
            self.command(&work.path().join("bin"), settings, environment).context("cannot set up the guard")?;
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
        list("not judged, since a stand-in answered", log.stand_ins());
        if let Some(why) = Clock::obstacle().filter(|_| !self.clients.real_waits && !log.states().is_empty()) {
            note(format_args!("the run may have been slow, since waits could not be skipped: {why}"));
        }
        list("sent to another server, and not judged", &changes.elsewhere);
        ensure!(!log.has_refusal(), "the guard has refused a call of Terraform");
        if status != 0 {
            return Ok(ExitCode::from(status));
        }
        let is_as_expected = expectation.map_or(Ok(true), |expectation| compare(&expectation, sandbox))?;
        let is_allowed =
            match review.map(|it| signals::until_interrupted(policies::ask(it, sandbox, log))).transpose()? {
                Some(Err(interrupted)) => return Ok(interrupted),
                Some(Ok(is_allowed)) => is_allowed?,
                None => true,
            };
        let has_leaked = self.fail_on_leftovers && !leftovers.is_empty();
        Ok(ExitCode::from(u8::from(!is_as_expected || !is_allowed || has_leaked)))
    }

    /// The command, with shims in a folder. Where it names Terraform by a path, it gets a shim for that one.
    fn command(&self, folder: &Path, settings: shims::Settings, environment: Environment) -> Result<Command> {
        const OF_TERRAGRUNT: [&str; 2] = ["--tf-path", "--terragrunt-tfpath"];
        let shims = Shims::create(folder, settings, &environment)?;
        let shimmed = |program: &OsStr| shims.stand_in_for(program.as_ref(), &environment).map(OsString::from);
        let mut words = self.command.clone();
        for (index, word) in self.command.iter().enumerate() {
            let is_program = match index.checked_sub(1) {
                None => is_terraform(word),
                Some(before) => OF_TERRAGRUNT.iter().any(|flag| self.command[before] == *flag),
            };
            let joined = word.to_str().and_then(|word| word.split_once('='));
            if is_program {
                words[index] = shimmed(word)?;
            } else if let Some((flag, program)) = joined.filter(|(flag, _)| OF_TERRAGRUNT.contains(flag)) {
                words[index] = [flag.into(), shimmed(program.as_ref())?].join("=".as_ref());
            }
        }
        let (program, arguments) = words.split_first().context("there is no command to run")?;
        let mut command = shims.install(environment)?.command(program);
        command.args(arguments);
        Ok(command)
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
