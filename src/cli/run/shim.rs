//! This program, when it is started as `terraform` or `tofu`.
//!
//! A shim sees each real call with its folder and environment, whatever script makes it. It asks the guard, and then
//! runs the real program with the providers behind a relay.

use std::convert::identity;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use mocklord_terraform::cache::digest;
use mocklord_terraform::confinement::Confinement;
use mocklord_terraform::environment::{self, Environment};
use mocklord_terraform::guard::providers::Providers;
use mocklord_terraform::guard::shims::{self, Settings};
use mocklord_terraform::guard::{self, Guard, Invocation, Permit, is_terraform};
use mocklord_terraform::output::Output;
use mocklord_terraform::plugin::REATTACH;
use mocklord_terraform::program::{self, Program};
use mocklord_terraform::work_folder::WorkFolder;
use mocklord_verify::stand_in::{self, Guarded};

use super::log::{Log, SharedLog, read_json};
use super::{supervise, waits};
use crate::cli::signals;

const WAY_OUT: &str = "`mocklord verify` works on a copy, and --no-guard turns the guard off";
/// A digest of the call that a shim has passed on. Any relay in the environment is then that shim's.
const PASSED_ON: &str = "MOCKLORD_PASSED_ON";
/// For the calls that a shim adds. A version manager may download the program first.
const LIMIT: Duration = Duration::from_secs(600);

/// Whether this process was started as a shim.
pub fn is_called(arguments: &[OsString]) -> bool {
    arguments.first().is_some_and(is_terraform)
}

pub fn run(arguments: &[OsString]) -> Result<ExitCode> {
    let (own_name, arguments) = arguments.split_first().context("a shim has no name")?;
    let own_name = Path::new(own_name);
    let inherited = Environment::of_this_process();
    let settings = Settings::of_shim(own_name, &inherited)?;
    let name = own_name.file_stem().unwrap_or_default();
    let program = settings.program.clone().or_else(|| program::on_path(name, &inherited));
    let program = program.with_context(|| format!("{} is not on the PATH", name.display()))?;
    let shim = Shim { settings, program, arguments };
    signals::runtime()?.block_on(shim.run(inherited)).map(ExitCode::from)
}

/// A stand-in's ID may be the name of something real, which its provider would take for its own and could destroy.
fn check(guard: &Guard, call: &Invocation) -> Result<Permit> {
    let permit = guard.check(call)?;
    let is_at_risk = call.configures_providers() && !guard.allowances.providers.is_empty();
    let files = if is_at_risk { guard::files_read(call)? } else { Vec::new() };
    for state in files.iter().filter_map(read_json) {
        if let Some((type_name, _)) = stand_in::in_state(&state).find(|(_, it)| guard.allowances.has_provider(it)) {
            bail!("the state has a stand-in for {type_name}; destroy it before you allow its provider");
        }
    }
    Ok(permit)
}

struct Shim<'a> {
    settings: Settings,
    program: PathBuf,
    arguments: &'a [OsString],
}

impl Shim<'_> {
    async fn run(&self, inherited: Environment) -> Result<u8> {
        let identity = digest(format!("{:?} {:?}", env::current_dir()?, self.arguments));
        // A version manager that has no version for this folder hands the call to the next program on the PATH.
        if inherited.text(PASSED_ON) == Some(&identity) {
            return self.pass_on(&shims::uninstall(inherited)?).await;
        }
        let is_nested = inherited.has(PASSED_ON);
        let is_dropped = |name: &str| environment::is_about_a_repository(name) || is_nested && name == REATTACH;
        let environment = shims::let_through(inherited).without(is_dropped).with([(PASSED_ON, identity)]);
        let words: Vec<String> = self.arguments.iter().map(|word| word.to_string_lossy().into_owned()).collect();
        let call = Invocation::new(Path::new("."), &words, environment)?;

        let permit = self.settings.guard.as_ref().map(|guard| check(guard, &call)).transpose();
        let permit = permit.map_err(|error| self.refuse(&error))?;
        let work = WorkFolder::create()?;
        let providers = self.providers(&call, work.path()).await.map_err(|error| self.refuse(&error))?;
        let environment = providers.as_ref().map_or(&call.environment, |providers| &providers.environment);
        let status = self.pass_on(environment).await?;

        // With `-detailed-exitcode`, a plan that is not empty exits with 2.
        let has_succeeded = [0, 2].contains(&status);
        permit.into_iter().for_each(|permit| permit.close(has_succeeded));
        if let Some(log) = self.log().filter(|_| call.subcommand == "apply") {
            log.add_states(&guard::files_read(&call).unwrap_or_default())?;
        }
        if let Some(log) = self.log().filter(|_| self.settings.logs_plans && has_succeeded)
            && let Some(plan) = call.saved_plan()
        {
            log.add_plan(&self.show(&call, &plan, environment).await?)?;
        }
        providers.map_or(Ok(()), Providers::finish).map_err(|error| self.refuse(&error))?;
        Ok(status)
    }

    async fn pass_on(&self, environment: &Environment) -> Result<u8> {
        let mut command = environment.command(&self.program);
        command.args(self.arguments);
        supervise(command).await
    }

    async fn providers(&self, call: &Invocation, work: &Path) -> Result<Option<Providers>> {
        let Settings { server, guard, log, skips_waits_with, .. } = &self.settings;
        if call.asks_for_help() || !(call.configures_providers() || call.subcommand == "validate") {
            return Ok(None);
        }
        let start = async {
            let program = Program::ask(&self.program, Path::new("."), &call.environment, LIMIT).await?;
            let clock =
                skips_waits_with.zip(log.as_ref()).map(|(server, folder)| waits::clock(server, folder)).transpose()?;
            // Only `run` has a summary in which to list stand-ins.
            match log.clone().filter(|_| guard.is_some()) {
                Some(folder) => {
                    let with_stand_ins = Guarded::factory(mocklord_services::SERVICES, SharedLog(folder));
                    Providers::start(call, &program, server, guard.as_ref(), work, clock, with_stand_ins).await
                }
                None => Providers::start(call, &program, server, guard.as_ref(), work, clock, identity).await,
            }
        };
        match start.await {
            // Terraform then starts the providers by itself, and says what is wrong with them.
            Err(_) if guard.is_none() || !call.configures_providers() => Ok(None),
            result => result.map(Some),
        }
    }

    /// A saved plan as JSON.
    async fn show(&self, call: &Invocation, plan: &Path, environment: &Environment) -> Result<String> {
        let environment = shims::uninstall(environment.clone())?;
        let environment = environment.without(|name| name.starts_with("TF_CLI_ARGS")).without_step_outputs();
        let program = Program::ask(&self.program, Path::new("."), &environment, LIMIT).await?;
        let mut command = environment.command(&program.path);
        command.current_dir(&call.folder).args(["show", "-json"]);
        for flag in ["var-file", "var"].into_iter().filter(|_| program.takes_variables_early()) {
            command.args(call.values(flag).into_iter().map(|value| format!("-{flag}={value}")));
        }
        command.arg(std::path::absolute(plan)?);
        let output = Output::of(command, &Confinement::none(), LIMIT, |_| {}).await?;
        ensure!(output.is_success(), "cannot read the plan for the policies:\n{}", output.stderr);
        Ok(output.stdout)
    }

    fn refuse(&self, error: &anyhow::Error) -> anyhow::Error {
        match self.log().map(Log::add_refusal) {
            Some(Err(unlogged)) => anyhow!("{error:#}. `mocklord run` cannot be told of that: {unlogged}"),
            _ => anyhow!("{error:#}. {WAY_OUT}"),
        }
    }

    fn log(&self) -> Option<Log<'_>> {
        self.settings.log.as_deref().map(Log)
    }
}
