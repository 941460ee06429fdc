//! What to verify, and how.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Result, bail};
use mocklord_core::policy::{Controls, Policy};
use mocklord_core::service::Services;
use mocklord_engine::sandbox;
use mocklord_reachability::Ports;
use mocklord_terraform::environment::Environment;
use mocklord_terraform::treatment::Allowances;
use serde::Deserialize;
use serde_json::{Map, Value as Json};

use crate::expected::Expectation;
use crate::workspace::terragrunt::{Outline, is_unit};
use crate::{Accepted, Deployment, Secrets, SharedLayers, Trace};

pub struct Settings {
    /// What reports call the stack.
    pub name: String,
    pub folder: PathBuf,
    /// The stacks that it builds on, directly or not, in the order in which they are applied.
    pub layers: Vec<Settings>,
    /// Stacks that have clones of one value here apply a common layer only once.
    pub shared_layers: SharedLayers,
    /// Of a Terragrunt unit.
    pub outline: Outline,
    /// Whether it is judged as a change to what is deployed, which for a new stack may be nothing.
    pub is_change: bool,
    /// The stacks that are deployed, in the order in which they were applied: its layers, an older version of itself, and
    /// those that build on it. Each has the name of its present version.
    pub deployed: Vec<Settings>,
    /// What is deployed of this stack, if a state or a plan tells that.
    pub state: Option<Rc<Deployment>>,
    /// Of other stacks in the same accounts.
    pub beside: Vec<Rc<Deployment>>,
    /// The names of all its layers.
    pub builds_on: Vec<String>,
    /// Terraform or OpenTofu, if the choice is not left to the stack.
    pub program: Option<PathBuf>,
    /// The variables that child processes inherit, before they are made safe.
    pub environment: Environment,
    pub services: Services,
    pub sandbox: sandbox::Settings,
    /// Values of variables. Those of `variable_files` and then of `assignments` take precedence.
    pub variables: Map<String, Json>,
    pub variable_files: Vec<PathBuf>,
    /// Each is `NAME=VALUE`.
    pub assignments: Vec<String>,
    /// Whether other stacks get the same assignments, so that this one need not declare them all.
    pub shares_assignments: bool,
    /// The outputs of each `terraform_remote_state`, by its name, or by that after its module, as in `module.a.name`.
    pub remote_states: BTreeMap<String, Map<String, Json>>,
    pub workspace: Option<String>,
    /// For a provider that names none.
    pub region: Option<String>,
    pub has_real_waits: bool,
    /// Whether anything that is missing may be made up.
    pub may_guess: bool,
    pub accepted: Accepted,
    pub must_connect: Vec<Requirement>,
    pub must_not_connect: Vec<Requirement>,
    /// Who applies the stack, if that is to be checked.
    pub deployer: Option<Deployer>,
    /// Whether the report gets a policy that allows what the run has needed.
    pub writes_policy: bool,
    pub allowances: Allowances,
    pub safety: SafetyLayers,
    /// How many more applies to run, with their calls in other orders.
    pub orders: u64,
    pub order_seed: u64,
    /// How many more applies to run, under throttling, slowness and lag.
    pub rough: u64,
    /// How long a refused call may be retried while nothing changes.
    pub patience: Duration,
    /// How long one command may take.
    pub timeout: Duration,
    pub expectation: Option<Expectation>,
    /// Whether that is of the sandbox after the change, and not of a new deployment.
    pub expects_upgraded_state: bool,
    /// Whether the report gets a recording of the applied stack.
    pub keeps_recording: bool,
    /// What no report may show. The run adds what the stack marks as sensitive.
    pub secrets: Secrets,
    pub on_progress: Rc<dyn Fn(Progress)>,
}

impl Settings {
    pub fn new(folder: PathBuf, services: Services, environment: Environment) -> Self {
        Self {
            name: folder.display().to_string(),
            folder,
            layers: Vec::new(),
            shared_layers: SharedLayers::default(),
            outline: Outline::default(),
            is_change: false,
            deployed: Vec::new(),
            state: None,
            beside: Vec::new(),
            builds_on: Vec::new(),
            program: None,
            environment,
            services,
            sandbox: sandbox::Settings::default(),
            variables: Map::new(),
            variable_files: Vec::new(),
            assignments: Vec::new(),
            shares_assignments: false,
            remote_states: BTreeMap::new(),
            workspace: None,
            region: None,
            has_real_waits: false,
            may_guess: false,
            accepted: Accepted::default(),
            must_connect: Vec::new(),
            must_not_connect: Vec::new(),
            deployer: None,
            writes_policy: false,
            allowances: Allowances::default(),
            safety: SafetyLayers::ALL,
            orders: 0,
            order_seed: 1,
            rough: 0,
            patience: Duration::from_secs(15),
            timeout: Duration::from_secs(1800),
            expectation: None,
            expects_upgraded_state: false,
            keeps_recording: false,
            secrets: Secrets::default(),
            on_progress: Rc::new(|_| {}),
        }
    }

    /// A state names real resources, and so does not fit a layer that is applied from nothing. Such a layer is left out, and
    /// what the state has last read of it is taken.
    pub fn start_from(&mut self, state: Rc<Deployment>) -> Result<()> {
        if let Some(layer) = self.layers.iter().find(|layer| layer.state.is_none()).filter(|_| is_unit(&self.folder)) {
            bail!(
                "it starts from a state, so {}, which it depends on, needs one too: give it `from` in mocklord.toml",
                layer.name
            );
        }
        self.layers.retain(|layer| layer.state.is_some());
        self.state = Some(state);
        Ok(())
    }

    /// Adds other stacks' states. Unless an account was chosen, that of the states becomes the usual one.
    pub fn put_beside(&mut self, beside: Vec<Rc<Deployment>>) {
        self.beside = beside;
        let own = self.state.iter().chain(self.layers.iter().flat_map(|layer| &layer.state)).chain(&self.beside);
        let account = own.filter_map(|state| state.home.account).next();
        let account = account.filter(|_| self.state.is_some() || self.sandbox.account == Default::default());
        self.sandbox.account = account.unwrap_or(self.sandbox.account);
        for other in self.deployed.iter_mut().chain(&mut self.layers) {
            other.sandbox.account = account.unwrap_or(other.sandbox.account);
            // Code may look up what they hold. A state is rebuilt along with them, since either may name the other's.
            other.beside = if self.state.is_none() { self.beside.clone() } else { Vec::new() };
        }
    }

    /// Its own state, and those beside it.
    pub(crate) fn states(&self) -> impl Iterator<Item = &Deployment> {
        self.state.iter().chain(&self.beside).map(|state| &**state)
    }

    pub(crate) fn needs_audit(&self) -> bool {
        self.deployer.is_some() || self.writes_policy
    }

    pub(crate) fn has_requirements(&self) -> bool {
        !self.must_connect.is_empty() || !self.must_not_connect.is_empty()
    }
}

#[derive(Clone, Copy)]
pub enum Progress<'a> {
    /// A step begins, such as `applying`.
    Step(&'a str),
    /// The step has finished with this resource.
    Resource(&'a str),
    /// The apply has ended, and this is what it is judged by. It holds secrets.
    Applied(&'a Trace),
}

#[derive(Debug, Clone, Default)]
pub struct Deployer {
    /// The address, the name or the ARN of a role or a user that the stack or a layer makes.
    pub principal: Option<String>,
    /// Those that it has beside that one's own.
    pub policies: Vec<Policy>,
    pub boundary: Vec<Policy>,
    pub controls: Controls,
}

/// A connection that must be possible, or must not. An end may be a Terraform address too.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Requirement {
    pub from: String,
    pub to: String,
    /// None stands for any.
    pub port: Option<Ports>,
    /// Whether paths through load balancers and endpoint services are left out.
    #[serde(default)]
    pub direct: bool,
}

/// The layers of safety. Only tests turn any off, to show that each holds without the others.
#[derive(Debug, Clone, Copy)]
pub struct SafetyLayers {
    pub kernel: bool,
    pub relay: bool,
    pub backend: bool,
    pub copy: bool,
}

impl SafetyLayers {
    pub const ALL: Self = Self { kernel: true, relay: true, backend: true, copy: true };
    pub const NONE: Self = Self { kernel: false, relay: false, backend: false, copy: false };
}
