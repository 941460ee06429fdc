//! Terraform's commands on the copy of one stack.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};
use mocklord_server::Server;
use serde_json::Value as Json;
use tokio::process::Command;

use super::copy::Copy;
use super::{Verify, diagnosis, safety};
use crate::cli::terraform::plan::Plan;
use crate::cli::terraform::process::{Outcome, Runner};
use crate::cli::terraform::source;

/// Variables that could point Terraform at the user's own working data or state.
const DROPPED: &[&str] = &["TF_CLI_ARGS", "TF_CLOUD_", "TF_DATA_DIR", "TF_ENCRYPTION"];
/// Providers whose resources are made-up values, which have to stay the same for two applies to be comparable.
const RANDOM: &[&str] = &["random_", "time_offset", "time_rotating", "time_static", "tls_"];
const PLAN_FILE: &str = "mocklord.tfplan";

/// What all of a verification's commands share.
pub struct Session<'a> {
    pub verify: &'a Verify,
    pub runner: Runner,
    pub program: PathBuf,
    /// Absolute, since commands run in a copy.
    pub variable_files: Vec<PathBuf>,
}

pub struct Stack {
    copy: Copy,
    /// Each is `NAME=VALUE`.
    variables: Vec<String>,
    pub notes: BTreeSet<String>,
}

impl Stack {
    /// Copies a stack, makes it safe and initialises it. No provider runs before it is known to be safe.
    pub fn prepare(session: &mut Session, folder: &Path) -> Result<Self> {
        let mut stack =
            Self { copy: Copy::of(folder)?, variables: session.verify.variables.clone(), notes: BTreeSet::new() };
        let allowances = &session.verify.allowances;
        safety::check_syntax(&stack.copy)?;
        stack.set_up(session, "fetching modules", &["get".into()])?;
        stack.notes = allowances.enforce(&stack.copy)?;
        allowances.check_lock_file(&stack.copy)?;

        let init = ["init".into(), "-input=false".into()];
        let installed = stack.copy.original.join(".terraform/providers");
        let mut from_installed = OsString::from("-plugin-dir=");
        from_installed.push(&installed);
        if !installed.is_dir()
            || stack.set_up(session, "initialising", &[&init[..], &[from_installed]].concat()).is_err()
        {
            // Terraform remembers `-plugin-dir` here, if it got that far.
            let _ = fs::remove_file(stack.copy.folder.join(".terraform/plugin_path"));
            stack.set_up(session, "initialising", &init)?;
        }
        allowances.check_lock_file(&stack.copy)?;
        Ok(stack)
    }

    /// Leaves out the variables that this stack does not have, as an older version may not.
    pub fn without_unknown_variables(mut self) -> Result<Self> {
        let mut declared = BTreeSet::new();
        for file in source::files_in(&self.copy.folder)? {
            source::visit(&file, &mut |place| {
                if let ["variable", name] = place.path {
                    declared.insert((*name).to_owned());
                }
                source::Verdict::Keep
            })?;
        }
        self.variables.retain(|variable| variable.split('=').next().is_some_and(|name| declared.contains(name)));
        Ok(self)
    }

    pub fn apply(&self, session: &mut Session, server: &Server, step: &str) -> Result<Outcome> {
        // Held calls take up Terraform's places, and a resource that waits for a place cannot race.
        let parallelism = if server.sandbox().schedule.is_some() { "-parallelism=256" } else { "-parallelism=10" };
        self.against(session, server, step, &["apply", "-auto-approve", parallelism])
    }

    pub fn destroy(&self, session: &mut Session, server: &Server) -> Result<Outcome> {
        safety::allow_destruction(&self.copy)?;
        self.against(session, server, "destroying", &["destroy", "-auto-approve"])
    }

    /// The plan, unless it is empty, or else how planning failed.
    pub fn plan(&self, session: &mut Session, server: &Server) -> Result<Result<Option<Plan>, Outcome>> {
        let outcome =
            self.against(session, server, "planning", &["plan", "-detailed-exitcode", &format!("-out={PLAN_FILE}")])?;
        match outcome.status {
            Some(0) => Ok(Ok(None)),
            Some(2) => {
                let shown =
                    self.set_up(session, "reading the plan", &["show".into(), "-json".into(), PLAN_FILE.into()])?;
                Ok(Ok(Some(serde_json::from_str(&shown.stdout).context("cannot read the plan")?)))
            }
            _ => Ok(Err(outcome)),
        }
    }

    /// Terraform's state, or null if there is none.
    pub fn state(&self) -> Json {
        fs::read(self.state_file()).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    pub fn set_state(&self, state: &Json) -> Result<()> {
        let file = self.state_file();
        fs::create_dir_all(file.parent().unwrap_or(&file))?;
        self.copy.write(&file, &if state.is_null() { String::new() } else { state.to_string() })
    }

    /// The state with nothing left in it but made-up values.
    pub fn made_up_values(&self) -> Json {
        let mut state = self.state();
        if let Some(resources) = state.get_mut("resources").and_then(Json::as_array_mut) {
            resources.retain(|resource| {
                resource["type"].as_str().is_some_and(|kind| RANDOM.iter().any(|prefix| kind.starts_with(prefix)))
            });
        }
        state
    }

    fn state_file(&self) -> PathBuf {
        match env::var("TF_WORKSPACE").ok().filter(|name| !name.is_empty() && name != "default") {
            Some(name) => self.copy.folder.join("terraform.tfstate.d").join(name).join("terraform.tfstate"),
            None => self.copy.folder.join("terraform.tfstate"),
        }
    }

    fn isolated(&self, session: &Session) -> Command {
        let mut command = Command::new(&session.program);
        for (name, _) in
            env::vars_os().filter(|(name, _)| DROPPED.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)))
        {
            command.env_remove(name);
        }
        command.current_dir(&self.copy.folder).envs([("TF_IN_AUTOMATION", "1"), ("CHECKPOINT_DISABLE", "1")]);
        command
    }

    /// Runs a command that calls no provider. It keeps the user's environment, which fetching a module may need.
    fn set_up(&self, session: &mut Session, step: &str, arguments: &[OsString]) -> Result<Outcome> {
        let mut command = self.isolated(session);
        command.arg(&arguments[0]).arg("-no-color").args(&arguments[1..]);
        let outcome = session.runner.run(step, command, || None)?;
        if !outcome.is_success() {
            bail!("{step} failed:\n{}", diagnosis::lines(&outcome.stderr).collect::<Vec<_>>().join("\n"));
        }
        Ok(outcome)
    }

    fn against(&self, session: &mut Session, server: &Server, step: &str, arguments: &[&str]) -> Result<Outcome> {
        let mut command = self.isolated(session);
        session.verify.clients.environment(&server.url()).apply(&mut command);
        if !session.verify.allowances.reach_outside() {
            // A request for any other host ends at the mock too.
            command.envs(["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"].map(|name| (name, server.url())));
            command.envs(["NO_PROXY", "no_proxy"].map(|name| (name, "127.0.0.1,localhost")));
        }
        command.args(arguments).args(["-json", "-input=false"]);
        for file in &session.variable_files {
            command.arg("-var-file").arg(file);
        }
        command.args(self.variables.iter().flat_map(|variable| ["-var", variable]));
        let patience = session.verify.patience();
        session.runner.run(step, command, || server.sandbox().activity.tally().stuck(patience).map(ToString::to_string))
    }
}
