//! A sandbox with its referee, and Terraform's commands against it through the relay.

use std::fs;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context, Result};
use futures_util::future::try_join_all;
use mocklord_engine::sandbox::{self, Sandbox};
use mocklord_server::{Server, clients};
use mocklord_terraform::confinement::{Confinement, Network, Role, Support};
use mocklord_terraform::environment::{self, Environment};
use mocklord_terraform::output::Output;
use mocklord_terraform::packages::Package;
use mocklord_terraform::plugin::{Launcher, Provider, Relay, endpoints, schema};
use mocklord_terraform::treatment::Treatment;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use tempfile::TempDir;

use crate::judge::{Court, Findings, Judge, Options};
use crate::referee::{Ledger, Referee};
use crate::stack::Stack;
use crate::{Progress, Settings};

/// A private server, and all that is known of the calls to it.
pub struct Mock {
    pub court: Arc<Court>,
    server: Server,
    start: Rc<Snapshot>,
}

/// A sandbox at one moment, from which another can start.
#[derive(Default)]
pub struct Snapshot {
    pub recording: Vec<u8>,
    /// The fixtures that the recording holds.
    replayed: Vec<PathBuf>,
    ledger: Ledger,
}

impl Mock {
    /// `schedule` is the seed of the order in which changing calls are let through, if they are held back.
    pub fn start(settings: &Settings, options: Options, start: &Rc<Snapshot>, schedule: Option<u64>) -> Result<Self> {
        let seed = settings.sandbox.seed.or(Some(0));
        let replay = settings.sandbox.replay.clone().filter(|file| !start.replayed.contains(file));
        let mut sandbox = sandbox::Settings { seed, replay, schedule, ..settings.sandbox.clone() };
        sandbox.skipped_rules.extend((!options.has_own_zone).then(|| "certificate-validation".into()));
        let server = Server::start(settings.services, &sandbox.into())?;
        if !start.recording.is_empty() {
            let loaded = server.sandbox().control(|writer| writer.load(&start.recording));
            loaded.context("the layers do not fit into this stack's sandbox")?;
        }
        let referee = Arc::new(Referee::new(settings.patience, &start.ledger));
        server.sandbox().referee.get_or_init(|| referee.clone());
        let findings = Findings::default().into();
        let court = Court { sandbox: Arc::clone(server.sandbox()), referee, url: server.url(), options, findings };
        Ok(Self { court: court.into(), server, start: Rc::clone(start) })
    }

    /// Another one, that starts with all that was assumed in this one.
    pub fn fork(&self, settings: &Settings, schedule: Option<u64>) -> Result<Self> {
        let fork = Self::start(settings, self.court.options.clone(), &self.start, schedule)?;
        *fork.court.findings() = self.court.findings().for_another_run();
        let original = self.court.referee.ledger();
        original.supplies.repeat_in(fork.sandbox());
        let mut ledger = fork.court.referee.ledger();
        ledger.supplies = original.supplies.clone();
        ledger.made_up = original.made_up.clone();
        ledger.named = original.named.clone();
        drop(ledger);
        Ok(fork)
    }

    pub fn snapshot(&self, settings: &Settings) -> Result<Rc<Snapshot>> {
        Ok(Rc::new(Snapshot {
            recording: self.sandbox().inspect(|writer| writer.live())?,
            replayed: self.start.replayed.iter().chain(&settings.sandbox.replay).cloned().collect(),
            ledger: self.court.referee.ledger().for_next_stack(),
        }))
    }

    pub fn sandbox(&self) -> &Sandbox {
        &self.court.sandbox
    }
}

impl Options {
    pub fn of(settings: &Settings, stack: &Stack) -> Self {
        Self {
            regions: stack.regions.clone(),
            fallback_region: stack.fallback_region().into(),
            redirects: settings.safety.relay,
            keeps_endpoints: settings.allowances.endpoints,
            inherited_endpoints: endpoints::in_environment(&settings.environment),
            has_real_waits: settings.has_real_waits,
            has_own_zone: stack.configuration.blocks("resource").any(|(_, _, it)| it.label(0) == "aws_route53_zone"),
        }
    }
}

/// How much the kernel's layer enforces.
pub fn kernel_support(settings: &Settings) -> Support {
    if settings.safety.kernel { Support::of_this_kernel() } else { Support::Nothing }
}

/// Runs one stack against one mock, with a state of its own. Its providers run until it is dropped.
pub struct Runner<'a> {
    settings: &'a Settings,
    pub court: Arc<Court>,
    environment: Environment,
    confinement: Confinement,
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
        if !state.is_null() {
            fs::write(folder.path().join("state"), state.to_string())?;
            schema::collect_words(state.to_string().as_bytes(), &mut words);
        }
        let site = Site { settings, stack, mock };
        let start = async |package: &Package| {
            let treatment = Treatment::of(package, &settings.allowances, kernel_support(settings));
            let provider = Provider::new(package.clone(), site.launcher(treatment), &stack.cache, Some(&words)).await?;
            anyhow::Ok((Arc::new(provider), treatment))
        };
        let mut relay = Relay::default();
        for (provider, treatment) in try_join_all(stack.packages.iter().map(start)).await? {
            if treatment != Treatment::Outside {
                relay.warm_up(Arc::clone(&provider));
            }
            let court = Arc::clone(&mock.court);
            relay.serve(folder.path(), provider, move || Judge::new(Arc::clone(&court), treatment))?;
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
        Ok(Self { settings, court: Arc::clone(&mock.court), environment, confinement, _relay: relay, folder })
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

    pub async fn execute(&self, stack: &Stack, operation: Operation, step: &str) -> Result<Output> {
        let mut command = self.command(stack);
        match operation {
            // Held calls take up Terraform's places, and a resource that waits for a place cannot race.
            Operation::Apply if self.court.sandbox.schedule.is_some() => {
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
        command.arg(self.state_file()).args(&stack.variables);
        self.run(command, step).await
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
        Launcher { folder: self.stack.copy.folder.clone(), environment: self.environment(has_network), confinement }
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
        let Court { url, options, .. } = &*self.mock.court;
        let region = options.regions.for_profile(None).unwrap_or(&options.fallback_region);
        let safe = self.stack.terraform.environment.clone().without(environment::is_about_aws);
        let safe = safe.with(clients::variables(url, region, options.has_real_waits));
        let safe = safe.with([("TMPDIR", self.stack.copy.work_folder().join("tmp"))]).with([("GOGC", "400")]);
        if has_network {
            return safe;
        }
        // A request for any other host ends at the mock too.
        let proxies = ["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"].map(|name| (name, url));
        safe.with(proxies).with(["NO_PROXY", "no_proxy"].map(|name| (name, "")))
    }
}
