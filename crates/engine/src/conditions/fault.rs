//! One fault: which calls it strikes, and what it does to them.

use std::str::FromStr;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use mocklord_core::glob;
use mocklord_core::service::{Action, Service, Services};
use mocklord_wire::error::{About, Code, Error};
use mocklord_wire::model::Protocol;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use super::Span;
use crate::cloud::Call;

const LONGEST_LATENCY: Duration = Duration::from_mins(5);
/// The services that place what they start in a zone, and refuse the call if that has no room.
const ZONAL_SERVICES: [&str; 2] = ["ec2", "rds"];

/// A fault to inject. It strikes every call that fits all of its members.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Fault {
    pub kind: FaultKind,
    /// A service, such as `ec2`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service: Option<String>,
    /// An action, in which `*` stands for anything.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub region: Option<String>,
    /// The share of those calls that it strikes, from 0 to 1. The seed picks them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub share: Option<f64>,
    /// What picks them, if not the sandbox's seed.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(max = u64::MAX))]
    pub seed: Option<u64>,
    /// How many calls it strikes before it is over.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(max = u32::MAX))]
    pub count: Option<u32>,
    /// For `error`: 500, 502, 503 or 504.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(max = u16::MAX))]
    pub status: Option<u16>,
    /// For `latency`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delay: Option<Span>,
    /// For `capacity`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zone: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FaultKind {
    /// The call is refused with its service's code for too many requests.
    Throttle,
    /// The call fails with a 5xx, and changes nothing.
    Error,
    /// The call waits before it runs.
    Latency,
    /// A changing call runs, and its connection is closed in place of the reply.
    Drop,
    /// A zone has no room for another instance, volume or database.
    Capacity,
}

impl FaultKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Throttle => "throttle",
            Self::Error => "error",
            Self::Latency => "latency",
            Self::Drop => "drop",
            Self::Capacity => "capacity",
        }
    }
}

impl Fault {
    /// One that strikes every call.
    pub fn of(kind: FaultKind) -> Self {
        Self {
            kind,
            service: None,
            action: None,
            region: None,
            share: None,
            seed: None,
            count: None,
            status: None,
            delay: None,
            zone: None,
        }
    }

    pub(super) fn fits(&self, call: &Call) -> bool {
        self.fits_action(call.service, call.action)
            && self.region.as_ref().is_none_or(|region| **region == *call.scope.region)
    }

    fn fits_action(&self, service: &Service, action: &Action) -> bool {
        let is_possible = match self.kind {
            FaultKind::Drop => action.is_write(),
            FaultKind::Capacity => action.is_write() && ZONAL_SERVICES.contains(&service.model.name),
            FaultKind::Throttle | FaultKind::Error | FaultKind::Latency => true,
        };
        is_possible
            && self.service.as_ref().is_none_or(|name| super::is_named(service, name))
            && self.action.as_ref().is_none_or(|pattern| glob::matches_escaped(pattern, action.name))
    }

    /// Refuses a fault that makes no sense, or that could never strike.
    pub(super) fn check(&self, services: Services, regions: &dyn Fn(&str) -> Option<Vec<String>>) -> Result<()> {
        let members = [
            ("status", self.status.is_some(), FaultKind::Error),
            ("delay", self.delay.is_some(), FaultKind::Latency),
            ("zone", self.zone.is_some(), FaultKind::Capacity),
        ];
        for (member, is_given, owner) in members {
            ensure!(!is_given || self.kind == owner, "only a fault of the kind {} has a {member}", owner.name());
            ensure!(is_given || self.kind != owner || owner == FaultKind::Error, "it needs a {member}");
        }
        ensure!(self.share.is_none_or(|share| (0.0..=1.0).contains(&share)), "its share must be from 0 to 1");
        ensure!(self.status.is_none_or(|it| matches!(it, 500 | 502..=504)), "its status must be 500, 502, 503 or 504");
        ensure!(
            self.delay.is_none_or(|it| it.0 <= LONGEST_LATENCY),
            "its delay can be {} at most",
            Span(LONGEST_LATENCY)
        );
        if let Some(name) = &self.service {
            super::ensure_service(services, name)?;
        }
        if !services.iter().any(|service| service.actions.values().any(|action| self.fits_action(service, action))) {
            bail!("it fits no action of Mocklord that such a fault can strike");
        }
        if let Some(region) = &self.region {
            ensure!(regions(region).is_some(), "there is no region '{region}'");
        }
        if let Some(zone) = &self.zone {
            let mut starts = (1..zone.len()).filter_map(|end| zone.get(..end));
            ensure!(
                starts.any(|start| regions(start).is_some_and(|it| it.contains(zone))),
                "there is no zone '{zone}'"
            );
        }
        Ok(())
    }

    /// What the service answers in place of running the call, if this is such a fault.
    pub(crate) fn refusal(&self, service: &Service) -> Option<Error> {
        let (code, status, message) = match self.kind {
            FaultKind::Throttle => throttling(service),
            FaultKind::Error => failure(service, self.status.unwrap_or(500)),
            FaultKind::Latency | FaultKind::Drop | FaultKind::Capacity => return None,
        };
        Some(Error::new(Code::new(code), &[About::Request], message).with_status(status).with_fault(self.kind.name()))
    }
}

/// A code, an HTTP status and a message.
type Answer = (&'static str, u16, &'static str);

fn throttling(service: &Service) -> Answer {
    match service.model.protocol() {
        Protocol::Ec2Query => ("RequestLimitExceeded", 503, "Request limit exceeded."),
        _ if service.model.signing_name == "s3" => ("SlowDown", 503, "Please reduce your request rate."),
        Protocol::RestXml { .. } => ("Throttling", 400, "Rate exceeded"),
        _ if service.model.protocols.contains(&Protocol::AwsQuery) => ("Throttling", 400, "Rate exceeded"),
        Protocol::RestJson => ("ThrottlingException", 429, "Rate exceeded"),
        _ => ("ThrottlingException", 400, "Rate exceeded"),
    }
}

fn failure(service: &Service, status: u16) -> Answer {
    let is_ec2 = service.model.protocol() == Protocol::Ec2Query;
    match status {
        500 if is_ec2 || service.model.signing_name == "s3" => {
            ("InternalError", status, "An internal error has occurred.")
        }
        500 => ("InternalFailure", status, "An internal error has occurred."),
        _ if is_ec2 => ("Unavailable", status, "The service is unavailable. Please try again shortly."),
        _ => ("ServiceUnavailable", status, "The service is unavailable. Please try again shortly."),
    }
}

/// From a flag's `throttle,service=ec2,share=0.3`.
impl FromStr for Fault {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut parts = text.split(',').map(str::trim);
        let mut members = Map::from_iter([("kind".to_owned(), parts.next().into())]);
        for part in parts {
            let (name, value) =
                part.split_once('=').ok_or_else(|| format!("expected NAME=VALUE, and found '{part}'"))?;
            members.insert(name.to_owned(), value.parse().map_or_else(|_| value.into(), Json::Number));
        }
        serde_json::from_value(members.into()).map_err(|error| error.to_string())
    }
}
