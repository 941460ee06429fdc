//! Keeps Terraform from changing anything real while it works in the user's own folder, under `mocklord run` or
//! `mocklord env`. It refuses when it cannot tell.
//!
//! Each call goes through one of the `shims`, since the `stop_flag` ends any other. The shim asks the [`Guard`] about
//! the backend, the state and the modules, and then runs the real program with its `providers` behind a relay.

mod backend;
mod invocation;
mod modules;
pub mod providers;
pub mod shims;
mod states;
mod stop_flag;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use self::backend::LocalBackend;
pub use self::invocation::{Invocation, is_terraform};
use self::states::States;
use crate::treatment::Allowances;

/// Subcommands that open no backend, or only read one. Any that is not listed here is taken to write.
const READING: &[&str] = &[
    "",
    "env list",
    "env show",
    "fmt",
    "get",
    "graph",
    "login",
    "logout",
    "metadata",
    "modules",
    "output",
    "providers",
    "show",
    "state",
    "state list",
    "state pull",
    "state show",
    "test",
    "validate",
    "version",
    "workspace",
    "workspace list",
    "workspace show",
];
/// Those that leave a local state as it is, but lock a remote one, create one, or run there.
const REACHING: &[&str] =
    &["console", "env select", "force-unlock", "init", "plan", "query", "workspace new", "workspace select"];

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Guard {
    pub allowances: Allowances,
}

/// A call that may go ahead, and what it may write.
pub struct Permit {
    states: States,
    state_files: Vec<PathBuf>,
    /// The plan that it saves, if applying that would be allowed too.
    plan: Option<PathBuf>,
}

impl Guard {
    pub fn check(&self, call: &Invocation) -> Result<Permit> {
        let states = States::open(&call.environment);
        if call.asks_for_help() {
            return Ok(Permit { states, state_files: Vec::new(), plan: None });
        }
        let is_remote = call.subcommand == "stacks" || !call.values("cloud-run").is_empty();
        ensure!(!is_remote, "`{}` would run in HCP Terraform", call.subcommand);
        let state_files = files_written(call)?;
        if let Some(plan) = call.operand().filter(|_| call.subcommand == "apply") {
            states.check_plan(&call.folder.join(plan))?;
        }
        state_files.iter().try_for_each(|file| states.check(file))?;

        let mut plan = None;
        if call.configures_providers() {
            let modules = modules::read(call)?;
            modules::check_remote_states(&modules, &self.allowances)?;
            let provisioners = modules::check_provisioners(&modules, &self.allowances);
            plan = call.saved_plan().filter(|_| provisioners.is_ok());
            if ["apply", "destroy", "test"].contains(&&*call.subcommand) {
                provisioners?;
            }
        }
        Ok(Permit { states, state_files, plan })
    }
}

impl Permit {
    /// Remembers what the call has written, so that later ones may use it.
    pub fn close(self, has_succeeded: bool) {
        self.state_files.iter().for_each(|file| self.states.remember(file));
        self.plan.iter().filter(|_| has_succeeded).for_each(|file| self.states.remember(file));
    }
}

/// The files that a call may take its state from. It fails if the backend is not a local one.
pub fn files_read(call: &Invocation) -> Result<Vec<PathBuf>> {
    if ["test", "validate"].contains(&&*call.subcommand) {
        return Ok(Vec::new());
    }
    let usual = LocalBackend::of(call)?.files(call.workspace().as_deref());
    let named = call.values("state").into_iter().map(PathBuf::from);
    Ok(usual.into_iter().chain(named).map(|file| call.folder.join(file)).collect())
}

/// The state files that a call may write. It fails if the call would reach a backend that is not a local one.
fn files_written(call: &Invocation) -> Result<Vec<PathBuf>> {
    let subcommand = &*call.subcommand;
    let is_offline = subcommand == "init" && call.values("backend").last() == Some(&"false");
    if READING.contains(&subcommand) || is_offline {
        return Ok(Vec::new());
    }
    let backend = LocalBackend::of(call)?;
    let is_migration =
        subcommand == "init" && (call.has_flag("migrate-state") || call.has_flag("force-copy") || backend.is_moving());
    if REACHING.contains(&subcommand) && !is_migration {
        return Ok(Vec::new());
    }
    let named = call.operand().filter(|_| subcommand.starts_with("workspace") || subcommand.starts_with("env"));
    let mut files = match call.values("state").last() {
        Some(state) => vec![state.into()],
        None => backend.files(named.map(str::to_owned).or(call.workspace()).as_deref()),
    };
    let others = ["state-out", "backup", "backup-out"].into_iter().flat_map(|name| call.values(name));
    files.extend(others.filter(|file| *file != "-").map(PathBuf::from));
    Ok(files.iter().map(|file| call.folder.join(file)).collect())
}
