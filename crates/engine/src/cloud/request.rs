//! Works out which account, region, service and action an HTTP request is for.

use mocklord_core::scope::{AccountId, Scope};
use mocklord_core::service::{Service, Services};
use mocklord_wire::error::{Code, Error, Result};
use mocklord_wire::model::{Fault, Protocol, json};
use mocklord_wire::protocol::{Credential, Query};
use mocklord_wire::{ensure, error};

use super::{Call, Cloud};
use crate::code;

/// The protocol of an answer to a service that is not known.
const GUESSED_JSON: Protocol = Protocol::AwsJson { target: "", content_type: "application/x-amz-json-1.1" };

/// The parts of an HTTP request that matter to AWS's protocols.
#[derive(Debug, Clone, Copy, Default)]
pub struct Request<'a> {
    pub authorization: Option<&'a str>,
    /// The `X-Amz-Target` header.
    pub target: Option<&'a str>,
    /// The `x-moto-account-id` header.
    pub account: Option<&'a str>,
    pub query: &'a str,
    pub body: &'a [u8],
}

/// What a request turned out to be. Even a bad one has a protocol to be refused in, and a name to be logged under.
pub struct Routed {
    pub protocol: Protocol,
    pub service: Option<&'static Service>,
    /// `service:Action`, as far as the request says.
    pub name: String,
    pub scope: Scope,
    pub call: Result<Call>,
}

impl Request<'_> {
    pub fn route(&self, cloud: &Cloud) -> Routed {
        let is_json = self.target.is_some();
        let form = Query::parse(&[self.query.as_bytes(), if is_json { b"" } else { self.body }]);
        let parameter = |name| form.as_ref().ok().and_then(|form| form.get(name));
        let credential = self.authorization.and_then(Credential::from_header);
        let credential = credential.or_else(|| Credential::parse(parameter("X-Amz-Credential")?));
        let (prefix, action) = match self.target {
            Some(target) => target.rsplit_once('.').unwrap_or(("", target)),
            None => ("", parameter("Action").unwrap_or_default()),
        };

        let service = match credential {
            Some(credential) => cloud.services.find(credential.service),
            None => unsigned_service(cloud.services, prefix, parameter("Version"), action),
        };
        let service_name =
            service.map(|service| service.model.name).or(credential.map(|credential| credential.service));
        let guess = match service_name {
            _ if is_json => GUESSED_JSON,
            None => Protocol::Ec2Query,
            Some("s3" | "route53" | "cloudfront") => Protocol::AwsQuery,
            Some(_) if action.is_empty() => GUESSED_JSON,
            Some(_) => Protocol::AwsQuery,
        };
        let protocol = service.map_or(guess, |service| service.model.protocol);

        let scope = self.scope(credential, cloud.default_account);
        let call = scope.clone().and_then(|scope| {
            if let (None, Some(name)) = (service, service_name) {
                return Err(error!(Code::NOT_IMPLEMENTED, "Mocklord does not implement the service {name}"));
            }
            let form = form.as_ref().map_err(|fault| Error::new(protocol.malformed_code(), fault.to_string()))?;
            ensure!(!action.is_empty(), code::MISSING_ACTION, "The request must contain the parameter Action");
            let service = service.ok_or_else(|| {
                let clue =
                    parameter("Version").map_or(format!("action {action}"), |version| format!("version {version}"));
                error!(code::INVALID_ACTION, "The request is unsigned, and its {clue} names no one service of Mocklord")
            })?;
            let mut call = Call::new(scope, service, action, |shape| match protocol {
                Protocol::AwsJson { .. } => json::read(shape, &json_body(self.body)?),
                Protocol::Ec2Query | Protocol::AwsQuery => form.read(shape),
            })?;
            call.access_key = credential.map(|credential| credential.access_key.into());
            Ok(call)
        });
        let name = [service_name.unwrap_or("?"), if action.is_empty() { "?" } else { action }].join(":");
        Routed { protocol, service, name, scope: scope.unwrap_or_default(), call }
    }

    fn scope(&self, credential: Option<Credential<'_>>, default_account: AccountId) -> Result<Scope> {
        let account = match self.account {
            Some(text) => {
                text.parse().map_err(|why| error!(code::AUTH_FAILURE, "x-moto-account-id is '{text}', but {why}"))?
            }
            None => credential.and_then(|credential| credential.account_part().parse().ok()).unwrap_or(default_account),
        };
        let region = credential.map(|credential| credential.region).filter(|&region| region != "aws-global");
        let region = region.unwrap_or(Scope::DEFAULT_REGION);
        ensure!(Scope::is_region_name(region), code::AUTH_FAILURE, "'{region}' is not the name of a region");
        Ok(Scope::new(account, region))
    }
}

/// The service of an unsigned request: by its target, its API version, or else the only service with such an action.
fn unsigned_service(
    services: Services,
    target_prefix: &str,
    version: Option<&str>,
    action: &str,
) -> Option<&'static Service> {
    let mut fitting = services.iter().filter(|service| match (service.model.protocol, version) {
        (Protocol::AwsJson { target, .. }, _) => target == target_prefix,
        (_, Some(version)) => service.model.version == version,
        (_, None) => target_prefix.is_empty() && service.model.has_action(action),
    });
    fitting.next().filter(|_| fitting.next().is_none())
}

fn json_body(body: &[u8]) -> Result<serde_json::Value, Fault> {
    let body = if body.is_empty() { b"{}" } else { body };
    serde_json::from_slice(body).map_err(|error| Fault::Malformed(format!("The body is not JSON: {error}")))
}
