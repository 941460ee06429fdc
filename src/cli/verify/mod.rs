//! `mocklord verify`: from a folder of Terraform to a verdict.

mod checks;
mod copy;
mod diagnosis;
mod report;
mod safety;
mod stack;

use std::path::{self, PathBuf};
use std::process::ExitCode;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result};

use self::report::{Finding, Report, Verdict};
use self::safety::{Allowances, Unreadable};
use self::stack::Session;
use super::environment::Clients;
use super::logging;
use super::options::Behaviour;
use super::state::Expectation;
use super::terraform::process::{Interrupted, Runner};

/// Check that a Terraform stack applies, plans empty and destroys. Its folder is left untouched
#[derive(clap::Args)]
#[command(after_help = "Exit status:
  0  AWS would accept the stack
  1  the stack is wrong
  2  the checks could not run
  3  Mocklord cannot judge the stack

Examples:
  mocklord verify infra/ --var-file prod.tfvars
  mocklord verify infra/ --orders 4 --junit report.xml
  mocklord verify infra/ --from ../main/infra/")]
pub struct Verify {
    /// The folder of the stack
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Set a variable
    #[arg(long = "var", value_name = "NAME=VALUE")]
    variables: Vec<String>,
    /// Read variables from a file
    #[arg(long = "var-file", value_name = "FILE")]
    variable_files: Vec<PathBuf>,
    /// The program to run [default: terraform, or else tofu]
    #[arg(long, value_name = "PROGRAM", env = "MOCKLORD_BINARY")]
    binary: Option<PathBuf>,
    /// Apply the stack this many more times with its calls in other orders, to find a missing depends_on
    #[arg(long, value_name = "N", default_value_t = 0)]
    orders: u64,
    /// The seed of the first such order
    #[arg(long, value_name = "N", default_value_t = 1)]
    order_seed: u64,
    /// Apply this older version first, and report what the upgrade replaces or destroys
    #[arg(long, value_name = "OLD_DIR")]
    from: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Also write the report as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Stop when a refused call has been retried for this long while nothing changed
    #[arg(long, value_name = "SECONDS", default_value_t = 15)]
    patience: u64,
    /// Stop a Terraform command after this long
    #[arg(long, value_name = "SECONDS", default_value_t = 1800)]
    timeout: u64,
    /// Log each change and refusal, as `serve` does
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    allowances: Allowances,
    #[command(flatten)]
    expectation: Expectation,
    #[command(flatten)]
    clients: Clients,
    #[command(flatten)]
    behaviour: Behaviour,
}

impl Verify {
    pub fn run(self) -> Result<ExitCode> {
        logging::start(self.verbose);
        let mut report = Report::new(self.dir.display().to_string(), self.json);
        if let Err(error) = self.session().and_then(|mut session| checks::run(&mut session, &mut report)) {
            if let Some(Interrupted(signal)) = error.downcast_ref() {
                return Ok(ExitCode::from(signal.exit_status()));
            }
            let verdict = if error.is::<Unreadable>() { Verdict::Failed } else { Verdict::CouldNotRun };
            let text = format!("{error:#}");
            let mut lines = text.lines();
            report.add("set-up", Finding::new(verdict, lines.next().unwrap_or_default(), lines));
        }
        report.finish();
        if let Some(path) = &self.junit {
            report
                .junit()
                .and_then(|xml| fs::write(path, xml))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(ExitCode::from(report.verdict.exit_status()))
    }

    fn patience(&self) -> Duration {
        Duration::from_secs(self.patience)
    }

    fn session(&self) -> Result<Session<'_>> {
        self.expectation.check()?;
        let mut variable_files = Vec::new();
        for file in &self.variable_files {
            // As with `terraform -chdir`, the path may be meant from the stack's folder.
            let found = [file.clone(), self.dir.join(file)].into_iter().find(|path| path.is_file());
            let found = found.with_context(|| format!("there is no file {}", file.display()))?;
            variable_files.push(path::absolute(found)?);
        }
        let runner = Runner::new(Duration::from_secs(self.timeout))?;
        Ok(Session { verify: self, runner, program: self.program()?, variable_files })
    }

    fn program(&self) -> Result<PathBuf> {
        match &self.binary {
            Some(path) if path.components().count() > 1 => Ok(path::absolute(path)?),
            Some(name) => Ok(name.clone()),
            None => {
                let folders: Vec<PathBuf> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
                let is_installed = |name: &PathBuf| {
                    folders.iter().any(|folder| folder.join(name).with_extension(env::consts::EXE_EXTENSION).is_file())
                };
                let found = ["terraform", "tofu"].into_iter().map(PathBuf::from).find(is_installed);
                found.context("neither terraform nor tofu is on the PATH; --binary names another place")
            }
        }
    }
}
