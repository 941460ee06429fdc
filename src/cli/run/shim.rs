//! The `terraform` and `tofu` that `mocklord run` puts first on its command's `PATH`. Both are this program.
//!
//! A shim sees each real call with its folder and environment, whatever script makes it. It asks the guard, and then
//! runs the real program with the AWS provider behind a relay, which saves most of a command's time.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::{env, fs, io};

use anyhow::{Context, Result};
use mocklord_terraform::cache::Cache;
use mocklord_terraform::confinement::Confinement;
use mocklord_terraform::environment::Environment;
use mocklord_terraform::packages::Package;
use mocklord_terraform::plugin::{Launcher, PassThrough, Provider, Relay, schema};
use mocklord_terraform::process;
use serde_json::Value as Json;
use tempfile::TempDir;
use tokio::process::Command;

use super::invocation::{Invocation, PROGRAMS, is_terraform};
use super::states::States;
use super::{guard, supervise};
use crate::cli::signals;

/// The shims' folder.
const FOLDER: &str = "MOCKLORD_SHIMS";
/// The real program, if the command names it by a path.
const PROGRAM: &str = "MOCKLORD_SHIMMED";
/// Set while `TF_REATTACH_PROVIDERS` is a shim's and not the user's.
const RELAYED: &str = "MOCKLORD_RELAYED";
const REATTACH: &str = "TF_REATTACH_PROVIDERS";
/// Files in the shims' folder, which say that the guard is off, and that it has refused a call.
const UNGUARDED: &str = "unguarded";
const REFUSED: &str = "refused";
/// A file in the shims' folder, with a line for each state file that was applied to.
const STATES: &str = "states";
/// The subcommands that start providers, and need only the types that the configuration and the state have.
const WITH_PROVIDERS: &[&str] = &["apply", "destroy", "import", "plan", "refresh", "test", "validate"];

pub struct Shims(TempDir);

impl Shims {
    pub fn create(is_guarded: bool) -> io::Result<Self> {
        let folder = process::work_folder()?;
        if !is_guarded {
            fs::write(folder.path().join(UNGUARDED), "")?;
        }
        // A script that looks for one program or else the other must find what it would have found.
        for name in PROGRAMS.into_iter().filter(|name| real_program(name.as_ref()).is_some()) {
            link_this_program(&folder.path().join(name))?;
        }
        Ok(Self(folder))
    }

    /// The command with the shims on its `PATH`. One that names Terraform by a path goes through a shim too.
    pub fn command(&self, words: &[OsString]) -> Result<Command> {
        let (program, arguments) = words.split_first().context("there is no command to run")?;
        let path = Path::new(program);
        let mut command = Command::new(program);
        if let Some(name) = path.file_stem().filter(|_| is_terraform(path) && path.components().count() > 1) {
            let apart = self.0.path().join("apart");
            fs::create_dir(&apart)?;
            command = Command::new(link_this_program(&apart.join(name))?);
            command.env(PROGRAM, path);
        }
        let inherited = env::var_os("PATH").unwrap_or_default();
        let search_path = env::join_paths([self.0.path().to_owned()].into_iter().chain(env::split_paths(&inherited)))?;
        command.args(arguments).env("PATH", search_path).env(FOLDER, self.0.path());
        Ok(command)
    }

    pub fn has_refused(&self) -> bool {
        self.0.path().join(REFUSED).exists()
    }

    /// The local states that Terraform has applied to, as they are now.
    pub fn states(&self) -> Vec<Json> {
        let list = fs::read_to_string(self.0.path().join(STATES)).unwrap_or_default();
        let files = BTreeSet::from_iter(list.lines());
        files.into_iter().flat_map(fs::read).flat_map(|bytes| serde_json::from_slice(&bytes)).collect()
    }
}

fn link_this_program(at: &Path) -> io::Result<PathBuf> {
    let at = at.with_extension(env::consts::EXE_EXTENSION);
    #[cfg(unix)]
    std::os::unix::fs::symlink(env::current_exe()?, &at)?;
    #[cfg(not(unix))]
    fs::copy(env::current_exe()?, &at)?;
    Ok(at)
}

/// The first program of this name on the `PATH` that is not this one.
fn real_program(name: &OsStr) -> Option<PathBuf> {
    let this = env::current_exe().and_then(fs::canonicalize).ok()?;
    let file = Path::new(name).with_extension(env::consts::EXE_EXTENSION);
    let mut candidates =
        env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(&file)).collect::<Vec<_>>().into_iter();
    candidates.find(|path| path.is_file() && fs::canonicalize(path).is_ok_and(|real| real != this))
}

/// Whether this process was started as a shim.
pub fn is_called(arguments: &[OsString]) -> bool {
    arguments.first().is_some_and(is_terraform)
}

pub fn run(arguments: &[OsString]) -> Result<ExitCode> {
    let (own_name, arguments) = arguments.split_first().context("a shim has no name")?;
    let name = Path::new(own_name).file_stem().unwrap_or_default();
    let inherited = Environment::of_this_process();
    let program = inherited.get(PROGRAM).map(PathBuf::from).or_else(|| real_program(name));
    let program = program.with_context(|| format!("{} is not on the PATH", name.display()))?;
    let shims = inherited.get(FOLDER).map(PathBuf::from);
    let is_relayed = inherited.get(RELAYED).is_some();
    let environment = inherited.without(|name| [PROGRAM, RELAYED].contains(&name) || (is_relayed && name == REATTACH));
    let words: Vec<String> = arguments.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let call = Invocation::new(Path::new("."), &words, environment)?;

    let is_guarded = !shims.as_ref().is_some_and(|folder| folder.join(UNGUARDED).exists());
    let checked = if is_guarded { guard::check(&call) } else { Ok(Vec::new()) };
    if let (Err(_), Some(folder)) = (&checked, &shims) {
        fs::write(folder.join(REFUSED), "")?;
    }
    let state_files = checked?;

    let status = signals::runtime()?.block_on(async {
        let work = process::work_folder()?;
        let mut command = call.environment.command(&program);
        // Without a relay, Terraform starts the provider by itself, and says what is wrong with it.
        let relay = relay(&call, work.path()).await.unwrap_or_default();
        if let Some(relay) = &relay {
            command.envs([relay.variable(), (RELAYED, "1".into())]);
        }
        command.args(arguments);
        supervise(command).await
    })?;
    if let Some(folder) = shims.filter(|_| call.subcommand == "apply") {
        note_states(&folder, &call)?;
    }
    let states = States::open(&call.environment);
    state_files.iter().for_each(|file| states.remember(file));
    if let Some(plan) = call.values("out").last().filter(|_| is_guarded && call.subcommand == "plan" && status != 1) {
        states.remember_plan(&call.folder.join(plan));
    }
    Ok(ExitCode::from(status))
}

fn note_states(shims: &Path, call: &Invocation) -> io::Result<()> {
    let files = guard::state_files_read(call).unwrap_or_default().into_iter().flat_map(fs::canonicalize);
    let lines: String = files.map(|file| format!("{}\n", file.display())).collect();
    fs::File::options().create(true).append(true).open(shims.join(STATES))?.write_all(lines.as_bytes())
}

async fn relay(call: &Invocation, work: &Path) -> Result<Option<Relay>> {
    if !WITH_PROVIDERS.contains(&&*call.subcommand) || call.environment.get(REATTACH).is_some() {
        return Ok(None);
    }
    let mut packages = Package::installed(&call.folder, &call.data_folder())?.into_iter();
    let Some(package) = packages.find(|package| package.official_name() == Some("aws")) else { return Ok(None) };
    let words = words(call)?;
    let launcher = Launcher {
        folder: call.folder.clone(),
        environment: provider_environment(call, &words),
        confinement: Confinement::none(),
    };
    let provider = Arc::new(Provider::new(package, launcher, &Cache::open(&call.environment, work), &words).await?);
    let mut relay = Relay::default();
    relay.warm_up(Arc::clone(&provider));
    relay.serve(work, provider, || PassThrough)?;
    Ok(Some(relay))
}

/// The provider asks for a bucket's tags at `ACCOUNT.127.0.0.1`, which no resolver knows, so the server has to be its
/// proxy. Other stacks go without, since they may send a service to a mock on another host.
fn provider_environment(call: &Invocation, words: &BTreeSet<String>) -> Environment {
    let uses_s3 = words.iter().any(|word| word.starts_with("aws_s3"));
    let proxy = call.environment.get("MOCKLORD_URL").filter(|_| uses_s3 && !words.contains("s3control"));
    call.environment.clone().with(proxy.map(|url| ("HTTP_PROXY", url)))
}

/// The words of every file that could name a type: those of the modules, of the tests, and of the state.
fn words(call: &Invocation) -> Result<BTreeSet<String>> {
    const ENDINGS: &[&str] = &["hcl", "json", "tf", "tofu"];
    let manifest = fs::read(call.data_folder().join("modules/modules.json")).unwrap_or_default();
    let manifest: Json = serde_json::from_slice(&manifest).unwrap_or_default();
    let modules = manifest["Modules"].as_array().into_iter().flatten().filter_map(|module| module["Dir"].as_str());
    let folders =
        modules.chain([".", "tests"]).chain(call.values("test-directory")).map(|folder| call.folder.join(folder));
    let files = folders.flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
    let sources =
        files.filter(|file| file.extension().is_some_and(|ending| ENDINGS.iter().any(|known| ending == *known)));
    let mut words = BTreeSet::new();
    for file in sources.chain(guard::state_files_read(call)?) {
        let text = fs::read(file).unwrap_or_default();
        schema::collect_words(&text, &mut words);
    }
    anyhow::ensure!(!words.contains("encrypted_data"), "the state is encrypted");
    Ok(words)
}
