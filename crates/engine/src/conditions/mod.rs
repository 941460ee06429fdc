//! AWS on a bad day: faults, slow resources and lag. `docs/faults.md` describes them.

mod active;
mod fault;
mod span;

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use mocklord_core::service::{Service, Services};
use mocklord_core::store::{Delay, Kind, Pace};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::active::Active;
pub use self::fault::{Fault, FaultKind};
pub use self::span::{Span, Wait};

/// The name that stands for every service and kind.
pub const EVERYTHING: &str = "*";

/// What is to go wrong. By default, nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Conditions {
    pub faults: Vec<Fault>,
    pub slow: Slow,
    pub lag: Lag,
}

/// How long transitions last, for `*`, a service, or a kind such as `rds:db`. The most exact name wins.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Slow(pub BTreeMap<String, Wait>);

/// For how long a new resource is not found, for `*` or a service. The service wins.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Lag(pub BTreeMap<String, Span>);

impl Slow {
    /// `time` gives each kind's from how long it takes on AWS.
    pub fn by_kind(services: Services, time: impl Fn(Duration) -> Duration) -> Self {
        let wait = |kind: &Kind| Some((kind.name.to_owned(), Wait(Delay::Time(time(kind.transition_time?)))));
        Self(services.kinds().filter_map(wait).collect())
    }
}

impl Conditions {
    /// Adds the other's faults, and takes over its delays.
    pub fn extend(&mut self, other: Self) {
        self.faults.extend(other.faults);
        self.slow.0.extend(other.slow.0);
        self.lag.0.extend(other.lag.0);
    }

    fn pace(&self, services: Services) -> Result<Pace> {
        let kinds = Vec::from_iter(services.iter().flat_map(Service::slow_kinds).map(|kind| kind.name));
        for name in self.slow.0.keys().filter(|name| *name != EVERYTHING) {
            let is_service = services.iter().any(|it| is_named(it, name) && it.slow_kinds().next().is_some());
            let is_known = is_service || kinds.contains(&name.as_str());
            ensure!(is_known, "'{name}' cannot be slow; these kinds can, and their services: {}", kinds.join(", "));
        }
        for name in self.lag.0.keys().filter(|name| *name != EVERYTHING) {
            ensure_service(services, name).context("lag is set by service")?;
        }

        let mut pace = Pace::default();
        for service in services.iter() {
            for kind in service.slow_kinds().map(|kind| kind.name) {
                let delay = self.slow.0.get(kind).or(for_service(&self.slow.0, service)).map(|wait| wait.0);
                let delay = delay.filter(|delay| ![Delay::Reads(0), Delay::Time(Default::default())].contains(delay));
                pace.slow.extend(delay.map(|delay| (kind.to_owned(), delay)));
            }
            let lag = for_service(&self.lag.0, service).filter(|lag| !lag.0.is_zero());
            pace.lag.extend(lag.map(|lag| (service.model.name, lag.0)));
        }
        Ok(pace)
    }
}

fn for_service<'a, T>(settings: &'a BTreeMap<String, T>, service: &Service) -> Option<&'a T> {
    [service.model.name, service.model.signing_name, EVERYTHING].into_iter().find_map(|name| settings.get(name))
}

/// A service goes by its name in the log, and by the one that it is signed with.
fn is_named(service: &Service, name: &str) -> bool {
    service.model.name == name || service.model.signing_name == name
}

fn ensure_service(services: Services, name: &str) -> Result<()> {
    let names = || Vec::from_iter(services.iter().map(|service| service.model.name)).join(", ");
    ensure!(services.iter().any(|it| is_named(it, name)), "there is no service '{name}'; the services are {}", names());
    Ok(())
}
