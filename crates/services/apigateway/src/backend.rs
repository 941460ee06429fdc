//! What an integration or an authorizer calls, and what that takes.

use mocklord_core::access::{Delivery, Job, Need};
use mocklord_core::policy::UNKNOWN;

use crate::prelude::*;
use crate::{PRINCIPAL, rest, v2};

pub const METHODS: [&str; 8] = ["GET", "PUT", "POST", "DELETE", "PATCH", "OPTIONS", "HEAD", "ANY"];

pub fn has_stage_variable(text: &str) -> bool {
    text.contains("${stageVariables.")
}

pub fn is_url(uri: &str) -> bool {
    let uri = uri.to_ascii_lowercase();
    let rest = uri.strip_prefix("https://").or_else(|| uri.strip_prefix("http://"));
    let host = rest.and_then(|rest| rest.split('/').next());
    host.is_some_and(|host| !host.is_empty() && !host.contains(char::is_whitespace))
}

/// The function in a URI such as `arn:aws:apigateway:…:lambda:path/2015-03-31/functions/…/invocations`.
pub fn invoked_function(uri: &str) -> Option<&str> {
    let arn = Arn::parse(uri).filter(|arn| arn.service == "apigateway" && arn.account == "lambda")?;
    let (function, call) = arn.resource.split_once("/functions/")?.1.rsplit_once('/')?;
    let is_call = matches!(call, "invocations" | "response-streaming-invocations");
    (is_call && (is_function(function) || has_stage_variable(function))).then_some(function)
}

pub fn is_function(text: &str) -> bool {
    Arn::parse(text).is_some_and(|arn| arn.service == "lambda" && arn.resource.starts_with("function:"))
}

/// Refuses the URI of an integration with a service of AWS, unless it names the service and what to call there.
pub fn admit_service_uri(cx: &Snapshot, uri: &str, is_proxy: bool, credentials: Option<&str>) -> Result<()> {
    let arn = Arn::parse(uri);
    require!(cx, SETTINGS, arn.is_some(), [uri, IntegrationUri], "Invalid ARN specified in the request");
    let Some(Arn { account: service, resource, .. }) = arn else { return Ok(()) };
    require!(
        cx,
        SETTINGS,
        resource.starts_with("path/") || resource.starts_with("action/"),
        [uri, IntegrationUri],
        "AWS ARN for integration must contain path or action"
    );
    require!(
        cx,
        SETTINGS,
        service == "lambda" || credentials.is_some(),
        [uri, credentials, IntegrationUri, CredentialsArn],
        "Role ARN must be specified for AWS integrations"
    );
    require!(
        cx,
        SETTINGS,
        !is_proxy || ["lambda", "firehose"].contains(&service),
        [uri, About::parameter("type"), IntegrationUri, IntegrationType],
        "Integrations of type 'AWS_PROXY' currently only supports Lambda function and Firehose stream invocations."
    );
    require!(
        cx,
        SETTINGS,
        !is_proxy || service != "lambda" || invoked_function(uri).is_some() || uri.contains('{'),
        [uri, IntegrationUri],
        "Invalid function ARN or invalid uri: {uri}"
    );
    Ok(())
}

pub fn admit_credentials(cx: &Snapshot, credentials: Option<&str>) -> Result<()> {
    require!(
        cx,
        SETTINGS,
        credentials.is_none_or(|arn| Arn::parse(arn).is_some() || has_stage_variable(arn)),
        [credentials, authorizerCredentials, CredentialsArn, AuthorizerCredentialsArn],
        "Invalid ARN specified in the request"
    );
    Ok(())
}

/// Refuses the URI of a Lambda authorizer, unless it invokes a function.
pub fn admit_authorizer_uri(cx: &Snapshot, uri: &str) -> Result<()> {
    require!(
        cx,
        SETTINGS,
        invoked_function(uri).is_some(),
        [authorizerUri, AuthorizerUri],
        "Invalid Authorizer URI: {uri}. Authorizer URI should be a valid API Gateway ARN that represents a Lambda function invocation."
    );
    Ok(())
}

/// Refuses the ID of a VPC link of either version, unless the account has it.
pub fn admit_link(cx: &Snapshot, id: &str) -> Result<()> {
    require!(
        cx,
        SETTINGS,
        !id.is_empty(),
        [connectionId, ConnectionId],
        "ConnectionId must be set to vpcLinkId for ConnectionType VPC_LINK"
    );
    require!(
        cx,
        PARTS,
        has_stage_variable(id) || cx.find::<rest::VpcLink>(id).is_some() || cx.find::<v2::VpcLink>(id).is_some(),
        [connectionId, ConnectionId, rest::VpcLink::KIND.missing(id)],
        "Vpc link {id} was not found in account {}",
        cx.scope().account
    );
    Ok(())
}

pub fn hold_link(links: &mut Links, id: &str) {
    links.holds(&Id::<rest::VpcLink>::new(id));
    links.holds(&Id::<v2::VpcLink>::new(id));
}

/// The functions that an API invokes, and the roles that it does so with.
pub struct Invocations<'a> {
    cx: &'a Snapshot,
    /// The API's ARN in `execute-api`.
    api: String,
    /// None if the API has no stage, so that nothing is invoked.
    stage: Option<String>,
    pub jobs: Vec<Job>,
    pub deliveries: Vec<Delivery>,
}

impl<'a> Invocations<'a> {
    /// Of several stages, a function may be meant to serve any.
    pub fn new(cx: &'a Snapshot, api: &str, stages: impl Iterator<Item = String>) -> Self {
        let stage = stages.reduce(|_, _| UNKNOWN.into());
        Self { cx, api: cx.scope().arn("execute-api", api), stage, jobs: Vec::new(), deliveries: Vec::new() }
    }

    /// The part of a source ARN that a method and a path with variables lead to.
    pub fn request(method: &str, path: &str) -> String {
        let parts = path.split('/').map(|part| if part.starts_with('{') { UNKNOWN } else { part });
        let method = if method == "ANY" { UNKNOWN } else { method };
        format!("{method}{}", Vec::from_iter(parts).join("/"))
    }

    pub fn add_integration(&mut self, request: &str, uri: &str, role: Option<&str>) {
        if let Some(stage) = &self.stage {
            self.add(&format!("{stage}/{request}"), uri, role);
        }
    }

    pub fn add_authorizer(&mut self, id: &str, uri: &str, role: Option<&str>) {
        if self.stage.is_some() {
            self.add(&format!("authorizers/{id}"), uri, role);
        }
    }

    fn add(&mut self, source: &str, uri: &str, role: Option<&str>) {
        let function = invoked_function(uri).unwrap_or(uri);
        if !is_function(function) || has_stage_variable(function) {
            return;
        }
        match role {
            None => self.deliveries.push(Delivery::new(PRINCIPAL, &format!("{}/{source}", self.api), function)),
            Some(role) if known::ROLE.id_in(role).is_some() && !has_stage_variable(role) => {
                let needs = Vec::from_iter(Need::to_deliver_to(self.cx, function));
                self.jobs.push(Job::new(role, PRINCIPAL, "invoke an API's function", needs));
            }
            Some(_) => {}
        }
    }
}
