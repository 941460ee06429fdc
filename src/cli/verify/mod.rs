//! `mocklord verify`: its flags and its settings file become plain settings, and its report is printed.

mod accept;
mod file;
mod progress;

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use mocklord_terraform::environment::Environment;
use mocklord_verify::report::{Check, Finding, Verdict, junit, text};
use mocklord_verify::{Accepted, Allowances, Report, Settings};

use self::file::SettingsFile;
use self::progress::ProgressLine;
use super::environment::Clients;
use super::options::Behaviour;
use super::signals::{self, Signals};
use super::state::Expect;
use super::{logging, note};

/// Check that a Terraform stack applies, plans empty and destroys, on a copy and without AWS
#[derive(clap::Args)]
#[command(after_help = "Exit status:
  0  AWS would accept the stack
  1  the stack is wrong
  2  the checks could not run
  3  no fault was found, but something was assumed, guessed or not judged, and is not accepted yet

Examples:
  mocklord verify infra/ --var-file prod.tfvars
  mocklord verify infra/ --guess --accept
  mocklord verify infra/ --orders 4 --junit report.xml
  mocklord verify infra/ --from ../main/infra/")]
pub struct Verify {
    /// The folder of the stack. Its mocklord.toml, if it has one, holds more settings
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Set a variable
    #[arg(long = "var", value_name = "NAME=VALUE")]
    variables: Vec<String>,
    /// Read variables from a file
    #[arg(long = "var-file", value_name = "FILE")]
    variable_files: Vec<PathBuf>,
    /// Make up what is missing: variables, remote state outputs, files, key pairs and images
    #[arg(long)]
    guess: bool,
    /// Write what this run assumed, guessed and could not judge to mocklord.toml, as accepted
    #[arg(long)]
    accept: bool,
    /// The program to run [default: terraform, or else tofu]
    #[arg(long, value_name = "PROGRAM", env = "MOCKLORD_BINARY")]
    binary: Option<PathBuf>,
    /// Apply the stack this many more times with its calls in other orders, to find a missing depends_on [default: 0]
    #[arg(long, value_name = "N")]
    orders: Option<u64>,
    /// The seed of the first such order [default: 1]
    #[arg(long, value_name = "N")]
    order_seed: Option<u64>,
    /// Apply this older version first, and report what the upgrade replaces or destroys
    #[arg(long, value_name = "OLD_DIR")]
    from: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Also write the report as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Stop a refused call that has been retried for this long while nothing changed [default: 15]
    #[arg(long, value_name = "SECONDS")]
    patience: Option<u64>,
    /// Stop a Terraform command after this long [default: 1800]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u64>,
    /// Log each change and refusal, as `serve` does
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    safety: Safety,
    #[command(flatten)]
    expect: Expect,
    #[command(flatten)]
    clients: Clients,
    #[command(flatten)]
    behaviour: Behaviour,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Safety")]
struct Safety {
    /// Really run a provider that acts on the outside world, such as `cloudflare/cloudflare`
    #[arg(long = "allow-provider", value_name = "NAME", value_delimiter = ',')]
    providers: Vec<String>,
    /// Really run provisioners
    #[arg(long = "allow-provisioners")]
    provisioners: bool,
    /// Leave the AWS provider's `endpoints` as they are, wherever they point
    #[arg(long = "allow-endpoints")]
    endpoints: bool,
    /// Has no effect: every AWS provider from version 3 on is safe to run
    #[arg(long = "allow-old-provider", hide = true)]
    _old_provider: bool,
}

impl Verify {
    pub fn run(self) -> Result<ExitCode> {
        logging::start(self.verbose);
        let mut report = match SettingsFile::read(&self.dir).and_then(|file| self.settings(file)) {
            Ok(settings) => match until_interrupted(mocklord_verify::verify(settings))? {
                Ok(report) => report,
                Err(status) => return Ok(status),
            },
            Err(error) => self.report_of(&error),
        };
        if self.accept {
            let count = accept::write(&self.dir, &mut report)?;
            note(format_args!("{} accepts {} more", file::NAME, mocklord_verify::report::counted(count, "line")));
        }
        let printed = if self.json { serde_json::to_string_pretty(&report)? + "\n" } else { text::render(&report) };
        // The exit status still tells the verdict.
        let _ = anstream::stdout().write_all(printed.as_bytes());
        if let Some(path) = &self.junit {
            fs::write(path, junit::render(&report)?).with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(ExitCode::from(report.verdict.exit_status()))
    }

    /// A flag wins over the file, and where several values can be given, both count.
    fn settings(&self, file: SettingsFile) -> Result<Settings> {
        let usual = Settings::new(self.dir.clone(), mocklord_services::SERVICES, Environment::of_this_process());
        let in_folder = |path: PathBuf| self.dir.join(path);
        let mut sandbox = self.behaviour.settings()?;
        sandbox.seed = sandbox.seed.or(file.seed);
        sandbox.is_lenient |= file.lenient;
        sandbox.skipped_rules.extend(file.skip_rule);
        sandbox.quotas.splice(..0, file.quota);
        sandbox.catalogs.splice(..0, file.catalog.into_iter().map(in_folder));
        sandbox.replay = sandbox.replay.or(file.replay.map(in_folder));
        if let Some(account) = file.account.filter(|_| sandbox.account == Default::default()) {
            sandbox.account =
                account.parse().with_context(|| format!("the account in {} is '{account}'", file::NAME))?;
        }
        let progress = ProgressLine::new();
        Ok(Settings {
            old_folder: self.from.clone().or(file.from.map(in_folder)),
            program: self.binary.clone().or(file.binary.map(|binary| binary.name().into())),
            sandbox,
            variables: file.variables,
            variable_files: file.var_file.into_iter().map(in_folder).chain(self.variable_files.clone()).collect(),
            assignments: self.variables.clone(),
            remote_states: file.remote_state,
            workspace: file.workspace.filter(|_| usual.environment.get("TF_WORKSPACE").is_none()),
            region: self.clients.region.clone().or(file.region),
            has_real_waits: self.clients.real_waits || file.real_waits,
            may_guess: self.guess || file.guess,
            accepted: Accepted { exists: file.exists, guessed: file.guessed, unjudged: file.unjudged },
            allowances: Allowances {
                providers: self.safety.providers.clone(),
                provisioners: self.safety.provisioners,
                endpoints: self.safety.endpoints,
            },
            orders: self.orders.or(file.orders).unwrap_or(usual.orders),
            order_seed: self.order_seed.or(file.order_seed).unwrap_or(usual.order_seed),
            patience: self.patience.or(file.patience).map_or(usual.patience, Duration::from_secs),
            timeout: self.timeout.or(file.timeout).map_or(usual.timeout, Duration::from_secs),
            expectation: self.expect.expectation(file.expect.map(in_folder))?,
            on_progress: Box::new(move |event| progress.show(event)),
            ..usual
        })
    }

    /// The report of a run that could not even be set up.
    fn report_of(&self, error: &anyhow::Error) -> Report {
        let finding = Finding::new(Verdict::CouldNotRun, format!("{error:#}"));
        let checks = vec![Check { name: "set-up", finding, seconds: 0.0 }];
        Report { stack: self.dir.display().to_string(), verdict: Verdict::CouldNotRun, checks, ..Report::default() }
    }
}

/// The work's result, or the exit status for the signal that came first. Dropping the work ends its processes.
fn until_interrupted<T>(work: impl Future<Output = T>) -> Result<Result<T, ExitCode>> {
    signals::runtime()?.block_on(async {
        let mut signals = Signals::catch()?.with_hangup()?;
        Ok(tokio::select! {
            result = work => Ok(result),
            signal = signals.next() => Err(ExitCode::from(signal.exit_status())),
        })
    })
}
