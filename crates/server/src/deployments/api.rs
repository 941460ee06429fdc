//! The routes under `/deployments`. One table serves the requests and the OpenAPI description.

use bytes::Bytes;
use mocklord_core::service::Services;
use mocklord_wire::error;
use mocklord_wire::error::{About, Result};
use mocklord_wire::protocol::Response;
use mocklord_wire::time::Timestamp;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::record::{Event, Name, Progress};
use super::registry::{self, no_endpoint};
use super::spec::Spec;
use super::{ENDPOINT_PREFIX, Registry, openapi};
use crate::body::{self, Members};
use crate::control::{self, reply};
use crate::{clients, code};

pub struct Request {
    /// What stands for the parameters of the operation's path, in order.
    pub parameters: Vec<String>,
    /// The server as its client reaches it, such as `http://localhost:8000`.
    pub origin: String,
    pub body: Bytes,
}

pub(super) type SchemaOf = fn(&mut SchemaGenerator) -> Schema;

pub struct Operation {
    pub method: &'static str,
    /// A segment in braces is a parameter.
    pub(super) path: &'static str,
    pub(super) id: &'static str,
    pub(super) summary: &'static str,
    pub(super) body: Option<SchemaOf>,
    pub(super) status: u16,
    pub(super) reply: Content,
    /// The statuses of its refusals, beside those that any request can get.
    pub(super) refusals: &'static [u16],
    handler: fn(&Registry, &Request) -> Result<Response>,
}

pub(super) enum Content {
    Json(SchemaOf),
    Text,
    Nothing,
}

pub(super) static OPERATIONS: &[Operation] = &[
    Operation {
        method: "POST",
        path: "/deployments/",
        id: "createDeployment",
        summary: "Create a deployment. If its spec has the right form and cannot be built, it is created as failed",
        body: Some(SchemaGenerator::subschema_for::<NewDeployment>),
        status: 201,
        reply: Content::Json(SchemaGenerator::subschema_for::<Deployment>),
        refusals: &[409, 507],
        handler: create,
    },
    Operation {
        method: "GET",
        path: "/deployments/",
        id: "listDeployments",
        summary: "List the deployments, by name",
        body: None,
        status: 200,
        reply: Content::Json(SchemaGenerator::subschema_for::<Vec<Deployment>>),
        refusals: &[],
        handler: list,
    },
    Operation {
        method: "GET",
        path: "/deployments/{name}",
        id: "getDeployment",
        summary: "Show a deployment",
        body: None,
        status: 200,
        reply: Content::Json(SchemaGenerator::subschema_for::<Deployment>),
        refusals: &[404],
        handler: show,
    },
    Operation {
        method: "DELETE",
        path: "/deployments/{name}",
        id: "deleteDeployment",
        summary: "Remove a deployment, and free what it held",
        body: None,
        status: 204,
        reply: Content::Nothing,
        refusals: &[404, 507],
        handler: delete,
    },
    Operation {
        method: "POST",
        path: "/deployments/{name}/redeploy",
        id: "redeployDeployment",
        summary: "Merge a patch (RFC 7386) into the spec, and build afresh. If that fails, the old deployment stays",
        body: Some(SchemaGenerator::subschema_for::<Members>),
        status: 200,
        reply: Content::Json(SchemaGenerator::subschema_for::<Deployment>),
        refusals: &[404, 409, 507],
        handler: redeploy,
    },
    Operation {
        method: "GET",
        path: "/deployments/{name}/events",
        id: "listDeploymentEvents",
        summary: "List what has happened to a deployment, oldest first",
        body: None,
        status: 200,
        reply: Content::Json(SchemaGenerator::subschema_for::<Vec<Event>>),
        refusals: &[404],
        handler: events,
    },
    Operation {
        method: "GET",
        path: "/deployments/{name}/events/last_message",
        id: "getLastDeploymentEvent",
        summary: "Show what happened to a deployment last",
        body: None,
        status: 200,
        reply: Content::Json(SchemaGenerator::subschema_for::<Event>),
        refusals: &[404],
        handler: last_event,
    },
    Operation {
        method: "GET",
        path: "/deployments/{name}/custom_output/{type}",
        id: "getDeploymentOutput",
        summary: "Get the settings that point a client at a deployment",
        body: None,
        status: 200,
        reply: Content::Text,
        refusals: &[404, 409],
        handler: output,
    },
    Operation {
        method: "GET",
        path: "/openapi.json",
        id: "getOpenApi",
        summary: "Get this description",
        body: None,
        status: 200,
        reply: Content::Json(SchemaGenerator::subschema_for::<Members>),
        refusals: &[],
        handler: |_, _| Ok(reply(&openapi::description())),
    },
];

/// Writes a client's settings, given the endpoint.
type Output = fn(&str, Services) -> String;

pub(super) const OUTPUTS: [(&str, Output); 3] =
    [("env", clients::shell_script), ("provider.tf", clients::provider_block), ("aws-config", clients::aws_config)];

/// Whether a path is this API's, unless its request is for AWS.
pub fn has_path(path: &str) -> bool {
    path == "/openapi.json"
        || path.strip_prefix("/deployments").is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The operations on a path, whatever their methods, each with the values of its parameters.
pub fn operations_on(path: &str) -> impl Iterator<Item = (&'static Operation, Vec<String>)> {
    OPERATIONS.iter().filter_map(move |operation| Some((operation, operation.capture(path)?)))
}

impl Operation {
    fn capture(&self, path: &str) -> Option<Vec<String>> {
        let segments = |path| str::split_terminator(path, '/');
        let pairs = || segments(self.path).zip(segments(path));
        let fits = segments(self.path).count() == segments(path).count()
            && pairs().all(|(own, given)| own == given || own.starts_with('{'));
        fits.then(|| pairs().filter(|(own, _)| own.starts_with('{')).map(|(_, given)| given.to_owned()).collect())
    }

    /// This may block for as long as building a deployment takes.
    pub fn answer(&self, registry: &Registry, request: &Request) -> Response {
        match (self.handler)(registry, request) {
            Ok(response) => Response { status: self.status, ..response },
            Err(error) => control::refused(&error),
        }
    }
}

impl Request {
    fn name(&self) -> &str {
        &self.parameters[0]
    }

    fn endpoint(&self, deployment: &registry::Deployment) -> Option<String> {
        let name = deployment.record.name.as_str();
        deployment.sandbox.is_some().then(|| format!("{}{ENDPOINT_PREFIX}{name}", self.origin))
    }

    fn shown<'a>(&self, deployment: &'a registry::Deployment) -> Deployment<'a> {
        let record = &deployment.record;
        let status = Status {
            progress: record.progress,
            message: record.events.last().map_or("", |event| &event.message),
            last_updated: record.last_updated(),
            endpoint: self.endpoint(deployment),
            expires: record.expires(),
        };
        Deployment {
            name: &record.name,
            uuid: record.uuid.to_string(),
            created: record.created,
            spec: &record.spec,
            status,
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewDeployment {
    name: Name,
    spec: Spec,
}

#[derive(Serialize, JsonSchema)]
struct Deployment<'a> {
    name: &'a Name,
    #[schemars(extend("format" = "uuid"))]
    uuid: String,
    #[schemars(with = "String", extend("format" = "date-time"))]
    created: Timestamp,
    spec: &'a Spec,
    status: Status<'a>,
}

/// Only the server writes it.
#[derive(Serialize, JsonSchema)]
struct Status<'a> {
    progress: Progress,
    /// That of the latest event.
    message: &'a str,
    #[schemars(with = "String", extend("format" = "date-time"))]
    last_updated: Timestamp,
    /// The URL for AWS clients, unless it has failed or is a dummy.
    endpoint: Option<String>,
    /// When its time to live ends, if it has one.
    #[schemars(with = "Option<String>", extend("format" = "date-time"))]
    expires: Option<Timestamp>,
}

fn create(registry: &Registry, request: &Request) -> Result<Response> {
    let NewDeployment { name, spec } = body::parse(&request.body)?;
    Ok(reply(&request.shown(&*registry.create(name, spec)?)))
}

fn list(registry: &Registry, request: &Request) -> Result<Response> {
    Ok(reply(&Vec::from_iter(registry.list().iter().map(|deployment| request.shown(deployment)))))
}

fn show(registry: &Registry, request: &Request) -> Result<Response> {
    Ok(reply(&request.shown(&*registry.get(request.name())?)))
}

fn delete(registry: &Registry, request: &Request) -> Result<Response> {
    registry.delete(request.name())?;
    Ok(text(String::new()))
}

/// The patch may be left out, or come under `spec` as it does in a new deployment.
fn redeploy(registry: &Registry, request: &Request) -> Result<Response> {
    let body: Members = if request.body.is_empty() { Members::new() } else { body::parse(&request.body)? };
    let patch = match body.get("spec") {
        Some(Json::Object(patch)) if body.len() == 1 => patch.clone(),
        _ => body,
    };
    Ok(reply(&request.shown(&*registry.redeploy(request.name(), patch)?)))
}

fn events(registry: &Registry, request: &Request) -> Result<Response> {
    Ok(reply(&registry.get(request.name())?.record.events))
}

fn last_event(registry: &Registry, request: &Request) -> Result<Response> {
    Ok(reply(&registry.get(request.name())?.record.events.last()))
}

fn output(registry: &Registry, request: &Request) -> Result<Response> {
    let deployment = registry.get(request.name())?;
    let wanted = &request.parameters[1];
    let (_, write) = OUTPUTS.iter().find(|(name, _)| name == wanted).ok_or_else(|| {
        let names = OUTPUTS.map(|(name, _)| name).join(", ");
        error!(code::NOT_FOUND, [About::Request], "There is no output '{wanted}'; the outputs are {names}")
            .with_status(404)
    })?;
    let endpoint = request.endpoint(&deployment).ok_or_else(|| no_endpoint(request.name()))?;
    Ok(text(write(&endpoint, registry.services)))
}

fn text(body: String) -> Response {
    Response { status: 200, content_type: "text/plain; charset=utf-8", body: body.into() }
}
