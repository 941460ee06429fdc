//! Terraform's commands, against a sandbox and through the relay. The `relay` and the sandbox's `hooks` get past each
//! failure, an `attempt` gets past Terraform's own errors, and all of it goes into the stack's trace.

mod attempt;
pub mod audit;
mod hooks;
mod mock;
pub mod pace;
mod provenance;
pub mod rebuild;
mod record;
pub mod relay;
mod repair;

use std::cell::Cell;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use futures_util::future::try_join_all;
use mocklord_server::clients;
use mocklord_terraform::confinement::{Confinement, Network, Role, Support};
use mocklord_terraform::environment::{self, Environment};
use mocklord_terraform::output::Output;
use mocklord_terraform::packages::Package;
use mocklord_terraform::plugin::{Launcher, Provider, Relay};
use mocklord_terraform::treatment::Treatment;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use tempfile::TempDir;

pub use self::hooks::{Purpose, lift_protection};
pub use self::mock::{Mock, Snapshot, presumptions};
use self::relay::{Responder, Shared};
use crate::workspace::Stack;
use crate::{Deployment, Progress, Settings, state};

/// How much the kernel's layer enforces.
pub fn kernel_support(settings: &Settings) -> Support {
    if settings.safety.kernel { Support::of_this_kernel() } else { Support::Nothing }
}

/// Runs one stack against one mock, with a state of its own. Its providers run until it is dropped.
pub struct Runner<'a> {
    settings: &'a Settings,
    pub shared: Arc<Shared>,
    environment: Environment,
    confinement: Confinement,
    providers: Vec<(Arc<Provider>, Treatment)>,
    /// Whether the state is what the sandbox holds, so that nothing has to be read before the first change.
    is_fresh: Cell<bool>,
    _relay: Relay,
    /// Holds the relay's sockets, the state and the plan.
    folder: TempDir,
}

impl<'a> Runner<'a> {
    /// `state` is the one that it starts from, which may be null.
    pub async fn start(settings: &'a Settings, stack: &Stack, mock: &Mock, state: &Json) -> Result<Self> {
        let work = stack.copy.work_folder();
        let folder = tempfile::tempdir_in(work)?;
        let mut words = stack.configuration.words();
        words.extend(state::instances(state).map(|instance| instance.type_name.to_owned()));
        words.extend(settings.states().flat_map(Deployment::types).map(str::to_owned));
        let site = Site { settings, stack, mock };
        let start = async |package: &Package| {
            let treatment = Treatment::of(package, &settings.allowances, kernel_support(settings));
            let provider = Provider::new(package.clone(), site.launcher(treatment), &stack.cache, Some(&words)).await?;
            anyhow::Ok((Arc::new(provider), treatment))
        };
        let mut relay = Relay::default();
        let providers = try_join_all(stack.packages.iter().map(start)).await?;
        for (provider, treatment) in providers.iter().cloned() {
            if treatment != Treatment::Outside {
                relay.warm_up(Arc::clone(&provider));
            }
            let shared = Arc::clone(&mock.shared);
            relay.serve(folder.path(), provider, move || Responder::new(Arc::clone(&shared), treatment))?;
        }
        // The user's own settings could name providers for Terraform to start by itself.
        let no_settings = folder.path().join("none.tfrc");
        fs::write(&no_settings, "")?;
        let is_free = settings.allowances.provisioners;
        let environment =
            site.environment(is_free).with([relay.variable()]).with([("TF_CLI_CONFIG_FILE", no_settings)]);
        let environment = environment.with(stack.workspace.iter().map(|name| ("TF_WORKSPACE", name)));
        let confinement =
            if is_free { Confinement::none() } else { site.confinement(Role::Terraform, Network::Closed) };
        let (shared, is_fresh) = (Arc::clone(&mock.shared), Cell::new(false));
        let runner = Self { settings, shared, environment, confinement, providers, is_fresh, _relay: relay, folder };
        runner.set_state(state)?;
        Ok(runner)
    }

    /// Sets up the backend, and checks that it is the local one. A copy needs this once.
    pub async fn initialise(&self, stack: &Stack) -> Result<()> {
        let mut command = self.command(stack);
        command.args(["init", "-input=false", "-no-color"]).args(stack.early_variables());
        let output = self.run(command, "initialising").await?;
        if !output.is_success() {
            return Err(stack.explain_failure(self.settings, "initialising", &output).await);
        }
        stack.check_initialised(self.settings)
    }

    /// `targets` are the addresses to which it is limited, if any.
    pub async fn execute(&self, stack: &Stack, operation: Operation, targets: &[String], step: &str) -> Result<Output> {
        let mut command = self.command(stack);
        match operation {
            // Held calls take up Terraform's places, and a resource that waits for a place cannot race.
            Operation::Apply if self.shared.sandbox.schedule.is_some() => {
                command.args(["apply", "-auto-approve", "-parallelism=256"])
            }
            Operation::Apply => command.args(["apply", "-auto-approve"]),
            Operation::Plan => command.args(["plan", "-out"]).arg(self.plan_file()),
            Operation::Destroy => command.args(["destroy", "-auto-approve"]),
        };
        command.args(
            ["-json", "-input=false", "-lock=false", "-backup=-", "-state"]
                .into_iter()
                .filter(|flag| operation != Operation::Plan || *flag != "-backup=-"),
        );
        command.arg(self.state_file()).args(&stack.variables.arguments);
        command.args(self.is_fresh.get().then_some("-refresh=false"));
        self.is_fresh.set(self.is_fresh.get() && operation == Operation::Plan);
        command.args(targets.iter().map(|address| format!("-target={address}")));
        let output = self.run(command, step).await;
        self.shared.sandbox.catch_up();
        output
    }

    /// Has the next command read every resource.
    pub fn expect_drift(&self) {
        self.is_fresh.set(false);
    }

    /// Finds the errors that no variable's value has a part in.
    async fn validate(&self, stack: &Stack) -> Result<Output> {
        let mut command = self.command(stack);
        command.args(["validate", "-json"]).args(stack.early_variables());
        self.run(command, "validating").await
    }

    /// The latest plan, as `show -json` prints it.
    pub async fn plan<T: DeserializeOwned>(&self, stack: &Stack) -> Result<T> {
        let mut command = self.command(stack);
        command.args(["show", "-json"]).args(stack.early_variables()).arg(self.plan_file());
        let output = self.run(command, "reading the plan").await?;
        serde_json::from_str(&output.stdout).with_context(|| format!("cannot read the plan\n{}", output.stderr))
    }

    /// Terraform's state, or null if there is none.
    pub fn state(&self) -> Json {
        fs::read(self.state_file()).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    fn set_state(&self, state: &Json) -> Result<()> {
        if state.is_null() { Ok(()) } else { Ok(fs::write(self.state_file(), state.to_string())?) }
    }

    fn state_file(&self) -> PathBuf {
        self.folder.path().join("state")
    }

    fn plan_file(&self) -> PathBuf {
        self.folder.path().join("plan")
    }

    fn command(&self, stack: &Stack) -> tokio::process::Command {
        let mut command = self.environment.command(&stack.terraform.program.path);
        command.current_dir(&stack.copy.folder);
        command
    }

    async fn run(&self, command: tokio::process::Command, step: &str) -> Result<Output> {
        let on_progress = &self.settings.on_progress;
        on_progress(Progress::Step(step));
        Output::of(command, &self.confinement, self.settings.timeout, |address| {
            on_progress(Progress::Resource(address));
        })
        .await
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Apply,
    Plan,
    Destroy,
}

/// Where the processes of one runner work.
struct Site<'a> {
    settings: &'a Settings,
    stack: &'a Stack,
    mock: &'a Mock,
}

impl Site<'_> {
    fn launcher(&self, treatment: Treatment) -> Launcher {
        let has_network =
            treatment == Treatment::Allowed || (treatment == Treatment::Aws && self.settings.allowances.endpoints);
        let confinement = match treatment {
            Treatment::Allowed => Confinement::none(),
            Treatment::Aws if has_network => self.confinement(Role::Provider, Network::Open),
            Treatment::Aws => self.confinement(Role::Provider, Network::Port(self.mock.server.address().port())),
            Treatment::Harmless | Treatment::Files { .. } | Treatment::Outside => {
                self.confinement(Role::Provider, Network::Closed)
            }
        };
        let is_in_step = !matches!(treatment, Treatment::Allowed | Treatment::Outside);
        let clock = self.mock.shared.options.clock.clone().filter(|_| is_in_step);
        Launcher {
            folder: self.stack.copy.folder.clone(),
            environment: self.environment(has_network),
            confinement,
            clock,
        }
    }

    fn confinement(&self, role: Role, network: Network) -> Confinement {
        Confinement {
            support: kernel_support(self.settings),
            folder: self.stack.copy.work_folder().to_owned(),
            network,
            role,
        }
    }

    fn environment(&self, has_network: bool) -> Environment {
        let Shared { url, options, .. } = &*self.mock.shared;
        let region = options.regions.for_profile(None).unwrap_or(&options.fallback_region);
        let safe = self.stack.terraform.environment.clone().without(environment::is_about_aws);
        let safe = safe.with(clients::variables(url, region, options.keeps_sleeps()));
        let safe = safe.with([("TMPDIR", self.stack.copy.work_folder().join("tmp"))]).with([("GOGC", "400")]);
        if has_network {
            return safe;
        }
        // A request for any other host ends at the mock too.
        let proxies = ["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"].map(|name| (name, url));
        safe.with(proxies).with(["NO_PROXY", "no_proxy"].map(|name| (name, "")))
    }
}
