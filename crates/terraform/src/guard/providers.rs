//! The relay of one call. It keeps providers from acting on the world, and its cached schemas save most of the call's time.

use std::collections::BTreeSet;
use std::fs;
use std::net::IpAddr;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail};
use http::Uri;
use serde_json::{Map, Value as Json};

use super::{Guard, Invocation, modules};
use crate::cache::Cache;
use crate::clock::Clock;
use crate::confinement::{Confinement, Network, Role, Support};
use crate::environment::{Environment, is_sleep_switch};
use crate::packages::Package;
use crate::plugin::messages::{ConfigureRequest, TypeName};
use crate::plugin::schema::Mode;
use crate::plugin::{
    Connection, Interceptor, Launcher, Method, Provider, REATTACH, Relay, Reply, Request, Status, endpoints, value,
};
use crate::program::{Program, Release};
use crate::treatment::{Allowances, Treatment};

/// The oldest release of the AWS provider that is known to read `AWS_ENDPOINT_URL` for every service.
const READS_ENDPOINT_VARIABLES: Release = Release(5, 100);

/// The providers of one call. They run until this is dropped.
pub struct Providers {
    /// The one for Terraform.
    pub environment: Environment,
    gate: Arc<Gate>,
    _relay: Relay,
}

/// What the relay lets through.
struct Gate {
    guard: Option<Guard>,
    /// The server's URL.
    server: String,
    /// The services that the user's environment sends to other mocks.
    inherited: endpoints::Endpoints,
    /// Why the first call was refused.
    refusal: OnceLock<String>,
}

impl Providers {
    /// `work` is a private folder. Without a guard, only the AWS provider is relayed. `wrap` makes what answers on a
    /// connection, from what would refuse there.
    pub async fn start<I: Interceptor>(
        call: &Invocation,
        program: &Program,
        server: &str,
        guard: Option<&Guard>,
        work: &Path,
        clock: Option<Clock>,
        wrap: impl Fn(Gatekeeper) -> I + Clone + Send + 'static,
    ) -> Result<Self> {
        let mut environment = call.environment.clone();
        if let Some(guard) = guard {
            environment = pointed_at_mocks(environment, server, &guard.allowances);
        }
        // Another server keeps its own time.
        let is_alone =
            endpoints::in_environment(&environment).is_empty() && guard.is_some_and(|it| !it.allowances.endpoints);
        let clock = clock
            .filter(|_| is_alone && environment.text("AWS_ENDPOINT_URL").is_some_and(|it| is_same_server(it, server)));
        if clock.is_some() {
            // With the switch the provider polls without a pause, and so is never seen to wait.
            environment = environment.without(is_sleep_switch);
        }
        let gate = Arc::new(Gate {
            guard: guard.cloned(),
            server: environment.text("AWS_ENDPOINT_URL").unwrap_or(server).to_owned(),
            inherited: endpoints::in_environment(&environment),
            refusal: OnceLock::new(),
        });
        let attached = attached_by_the_user(call, guard)?;
        let mut packages = Package::installed(&call.folder, &call.data_folder(), program)?;
        packages.retain(|package| !attached.contains_key(&package.address));

        let words = modules::words(call);
        let cache = Cache::open(&environment, work);
        let mut relay = Relay::beside(attached);
        for package in packages {
            let Some(treatment) = gate.treatment(&package) else { continue };
            let launcher = match treatment {
                Treatment::Aws => aws_launcher(call, &environment, &gate.server, words.as_ref()),
                _ => confined_launcher(call, work),
            };
            let launcher = Launcher { clock: clock.clone().filter(|_| treatment != Treatment::Outside), ..launcher };
            let provider = Arc::new(Provider::new(package, launcher, &cache, words.as_ref()).await?);
            if treatment == Treatment::Aws {
                relay.warm_up(Arc::clone(&provider));
            }
            let (gate, wrap) = (Arc::clone(&gate), wrap.clone());
            relay.serve(work, provider, move || wrap(Gatekeeper { gate: Arc::clone(&gate), treatment }))?;
        }

        let mut environment = call.environment.clone().with([relay.variable()]);
        if guard.is_some_and(|Guard { allowances }| allowances.providers.is_empty() && !allowances.provisioners) {
            // The user's own settings could name providers for Terraform to start by itself.
            let no_settings = work.join("none.tfrc");
            fs::write(&no_settings, "")?;
            environment = environment.with([("TF_CLI_CONFIG_FILE", no_settings)]);
        }
        Ok(Self { environment, gate, _relay: relay })
    }

    /// Fails if a call was refused.
    pub fn finish(self) -> Result<()> {
        self.gate.refusal.get().map_or(Ok(()), |reason| bail!("{reason}"))
    }
}

/// Providers that are running already, as under a debugger. No relay can stand before those.
fn attached_by_the_user(call: &Invocation, guard: Option<&Guard>) -> Result<Map<String, Json>> {
    let text = call.environment.text(REATTACH).unwrap_or("{}");
    let attached: Map<String, Json> =
        serde_json::from_str(text).with_context(|| format!("{REATTACH} cannot be read"))?;
    match attached.keys().find(|address| guard.is_some_and(|guard| !guard.allowances.has_provider(address))) {
        Some(address) => {
            bail!("{REATTACH} names {address}, which may act on the world; --allow-provider {address} runs it")
        }
        None => Ok(attached),
    }
}

/// A script may have dropped the server's address, or set a real one.
fn pointed_at_mocks(environment: Environment, server: &str, allowances: &Allowances) -> Environment {
    let is_real = |name: &&str| {
        let is_mock = |url: &str| is_loopback(url) || is_same_server(url, server);
        name.starts_with("AWS_ENDPOINT_URL") && !allowances.endpoints && !environment.text(name).is_some_and(is_mock)
    };
    let real: BTreeSet<String> = environment.names().filter(is_real).map(str::to_owned).collect();
    let environment = environment.without(|name| real.contains(name));
    let usual = environment.text("AWS_ENDPOINT_URL").unwrap_or(server).to_owned();
    environment.with([("AWS_ENDPOINT_URL", usual)])
}

/// The provider asks for a bucket's tags at `ACCOUNT.127.0.0.1`, which no resolver knows, so the server has to be its
/// proxy. Other stacks go without, since they may send a service to a mock on another host.
fn aws_launcher(
    call: &Invocation,
    environment: &Environment,
    server: &str,
    words: Option<&BTreeSet<String>>,
) -> Launcher {
    let needs_proxy =
        words.is_some_and(|words| words.iter().any(|word| word.starts_with("aws_s3")) && !words.contains("s3control"));
    let environment = environment.clone().with(needs_proxy.then_some(("HTTP_PROXY", server)));
    Launcher { folder: call.folder.clone(), environment, confinement: Confinement::none(), clock: None }
}

fn confined_launcher(call: &Invocation, work: &Path) -> Launcher {
    let support = Support::of_this_kernel();
    Launcher {
        folder: call.folder.clone(),
        environment: call.environment.clone().with([("TMPDIR", work)]),
        confinement: Confinement { support, folder: work.to_owned(), network: Network::Closed, role: Role::Provider },
        clock: None,
    }
}

impl Gate {
    /// None for a provider that Terraform may start by itself.
    fn treatment(&self, package: &Package) -> Option<Treatment> {
        // This is the user's own folder, so no provider may write files.
        let treatment = |allowances| Treatment::of(package, allowances, Support::Nothing);
        match &self.guard {
            Some(guard) => Some(treatment(&guard.allowances)).filter(|it| *it != Treatment::Allowed),
            None => (package.official_name() == Some("aws")).then_some(Treatment::Aws),
        }
    }

    fn refuse(&self, reason: String) -> Status {
        let status = Status::internal(&reason);
        self.refusal.get_or_init(|| reason);
        status
    }

    /// Sends every service to the server, whatever the provider's version and credentials are.
    async fn configure_aws(&self, connection: &Connection, request: &Request) -> Result<Reply, Status> {
        let Some(guard) = &self.guard else { return connection.forward(request).await };
        let mut config = value::decode(request.decode::<ConfigureRequest>()?.config.as_ref());
        let in_stack = endpoints::in_configuration(&config);
        let other = in_stack.iter().find(|(_, url)| !is_same_server(url, &self.server));
        if let Some((service, _)) = other.filter(|_| !guard.allowances.endpoints) {
            let reason =
                format!("the provider's `endpoints` send {service} to another server; --allow-endpoints keeps them");
            return Err(self.refuse(reason));
        }
        // A service has several names there, so only the provider itself can tell which ones the user has meant.
        let is_mixed = other.is_some() || !self.inherited.is_empty();
        if is_mixed && Release::of(&connection.provider.package.version) >= Some(READS_ENDPOINT_VARIABLES) {
            return connection.forward(request).await;
        }
        let own = self.inherited.clone().into_iter().chain(in_stack).collect();
        endpoints::set(&mut config, &connection.provider.schemas.provider(), &own, &self.server);
        connection.configure_with(request, &config).await
    }
}

/// Answers on one connection.
pub struct Gatekeeper {
    gate: Arc<Gate>,
    pub treatment: Treatment,
}

impl Interceptor for Gatekeeper {
    async fn answer(&self, connection: &Connection, request: Request) -> Result<Reply, Status> {
        let mode = match (request.method(), self.treatment) {
            (Method::Configure, Treatment::Aws) => return self.gate.configure_aws(connection, &request).await,
            // Terraform configures a provider even if none of its resources has an instance.
            (Method::Configure, Treatment::Outside) => return Ok(Reply::empty()),
            (Method::Schema | Method::IdentitySchemas | Method::Function | Method::Stop, _)
            | (Method::ValidateProvider | Method::Validate | Method::Configure, _)
            | (_, Treatment::Aws) => return connection.forward(&request).await,
            // It only converts a state, and OpenTofu asks for that even of a mocked provider.
            (Method::UpgradeState, _) => return connection.forward(&request).await,
            (Method::ReadDataSource, _) => Mode::Data,
            _ => Mode::Managed,
        };
        let TypeName { name } = request.decode().unwrap_or_default();
        match self.treatment.reason_not_to_run(&connection.provider.package, mode, &name) {
            Some(reason) => Err(self.gate.refuse(format!("{name}: {reason}"))),
            None => connection.forward(&request).await,
        }
    }
}

pub fn is_loopback(url: &str) -> bool {
    let is_local = |host: &str| {
        host == "localhost" || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
    };
    url.parse::<Uri>().is_ok_and(|uri| uri.host().is_some_and(is_local))
}

fn is_same_server(url: &str, server: &str) -> bool {
    let [Ok(one), Ok(other)] = [url, server].map(str::parse::<Uri>) else { return false };
    let is_same_host = one.host() == other.host() || is_loopback(url) && is_loopback(server);
    is_same_host && one.port_u16() == other.port_u16()
}
