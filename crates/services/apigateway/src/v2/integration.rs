//! Integrations, and their responses.

use super::api::{self, ConnectionType, IntegrationType};
use super::{Api, DEFAULT, Integration, IntegrationResponse, Route, VpcLink, merged, paging};
use crate::backend;
use crate::prelude::*;

const SHORTEST_TIMEOUT: i32 = 50;

/// The headers that no mapping may change. One that ends in a dash stands for all that start so.
const RESERVED_HEADERS: &str = "access-control- apigw- authorization connection content-encoding content-length content-location \
    forwarded keep-alive origin proxy-authenticate proxy-authorization te trailers transfer-encoding upgrade via x-amz- x-amzn- \
    x-forwarded-for x-forwarded-host x-forwarded-proto";

/// The actions that an HTTP API can call, each with the parameters that it needs.
const SUBTYPES: [(&str, &[&str]); 10] = [
    ("AppConfig-GetConfiguration", &["Application", "Environment", "Configuration", "ClientId"]),
    ("EventBridge-PutEvents", &["Detail", "DetailType", "Source"]),
    ("Kinesis-PutRecord", &["StreamName", "Data", "PartitionKey"]),
    ("SQS-DeleteMessage", &["QueueUrl", "ReceiptHandle"]),
    ("SQS-PurgeQueue", &["QueueUrl"]),
    ("SQS-ReceiveMessage", &["QueueUrl"]),
    ("SQS-SendMessage", &["QueueUrl", "MessageBody"]),
    ("StepFunctions-StartExecution", &["StateMachineArn"]),
    ("StepFunctions-StartSyncExecution", &["StateMachineArn"]),
    ("StepFunctions-StopExecution", &["ExecutionArn"]),
];

impl Settings for api::Integration {
    const KIND: &Kind =
        &Kind::new("apigateway:api-integration", code::NOT_FOUND, "Invalid Integration identifier specified: {}")
            .arn("apigateway:{region}::/apis/*/integrations/{id}")
            .terraform(&["aws_apigatewayv2_integration"])
            .holds_no_data();
    const ID_LENGTH: usize = 7;

    type Owner = Id<Api>;

    fn admit(integration: &Integration, cx: &Snapshot) -> Result<()> {
        let api = cx.get::<Api>(&integration.owner)?;
        let longest = longest_timeout(&api);
        require!(
            cx,
            SETTINGS,
            integration.timeout_in_millis.is_none_or(|timeout| (SHORTEST_TIMEOUT..=longest).contains(&timeout)),
            [TimeoutInMillis],
            "Timeout should be between {SHORTEST_TIMEOUT} ms and {longest} ms"
        );
        let takes_new_payload = api.is_http() && integration.invokes_function();
        let version = integration.payload_format_version.given().unwrap_or("1.0");
        require!(
            cx,
            SETTINGS,
            version == "1.0" || (version == "2.0" && takes_new_payload),
            [PayloadFormatVersion, IntegrationType],
            "Unsupported PayloadFormatVersion: {version}. Only a Lambda proxy integration of an HTTP API takes another than 1.0."
        );
        backend::admit_credentials(cx, integration.credentials_arn.given())?;
        integration.link().map_or(Ok(()), |id| backend::admit_link(cx, id))?;
        if api.is_http() { integration.admit_for_http(cx) } else { integration.admit_for_websocket(cx) }
    }

    fn show(integration: &mut Integration, cx: &Snapshot) {
        integration.integration_id = integration.id.shown();
        integration.connection_type.get_or_insert(ConnectionType::Internet);
        integration.payload_format_version.get_or_insert_with(|| "1.0".into());
        integration.tls_config.take_if(|tls| tls.server_name_to_verify.given().is_none());
        if integration.invokes_function() {
            integration.integration_method.get_or_insert_with(|| "POST".into());
        }
        let Some(api) = cx.find::<Api>(&integration.owner) else { return };
        integration.timeout_in_millis.get_or_insert(longest_timeout(&api));
        if api.is_http() {
            integration.passthrough_behavior = None;
            return;
        }
        integration.passthrough_behavior.get_or_insert(api::PassthroughBehavior::WhenNoMatch);
        integration.integration_response_selection_expression = match integration.integration_type {
            Some(IntegrationType::Http | IntegrationType::Mock) => Some("${integration.response.statuscode}".into()),
            Some(IntegrationType::Aws) => Some("${integration.response.body.errorMessage}".into()),
            _ => None,
        };
    }

    fn links(integration: &Integration, links: &mut Links) {
        integration.link().into_iter().for_each(|id| backend::hold_link(links, id));
    }
}

fn longest_timeout(api: &Api) -> i32 {
    if api.is_http() { 30_000 } else { 29_000 }
}

impl Integration {
    fn link(&self) -> Option<&str> {
        (self.connection_type == Some(ConnectionType::VpcLink)).then(|| self.connection_id.or_empty())
    }

    fn invokes_function(&self) -> bool {
        self.integration_type == Some(IntegrationType::AwsProxy) && self.integration_subtype.given().is_none()
    }

    fn admit_for_http(&self, cx: &Snapshot) -> Result<()> {
        require!(
            cx,
            SETTINGS,
            matches!(self.integration_type, Some(IntegrationType::AwsProxy | IntegrationType::HttpProxy)),
            [IntegrationType],
            "Currently, an API with a protocol type of HTTP may only be associated with proxy integrations (AWS_PROXY, HTTP_PROXY)"
        );
        require!(
            cx,
            SETTINGS,
            self.request_templates.is_empty(),
            [RequestTemplates],
            "RequestTemplates are not supported for HTTP APIs"
        );
        if let Some(subtype) = self.integration_subtype.given() {
            return self.admit_subtype(cx, subtype);
        }
        let responses = self.response_parameters.values().flat_map(BTreeMap::keys);
        self.request_parameters.keys().chain(responses).try_for_each(|key| admit_mapping(cx, key))?;
        let uri = self.integration_uri.or_empty();
        if self.invokes_function() {
            require!(
                cx,
                SETTINGS,
                backend::is_function(uri)
                    || backend::invoked_function(uri).is_some()
                    || backend::has_stage_variable(uri),
                [IntegrationUri],
                "Invalid function ARN or invalid uri: {uri}"
            );
            return Ok(());
        }
        if self.link().is_none() {
            return self.admit_endpoint(cx);
        }
        let is_listener = |arn: &Arn| arn.service == "elasticloadbalancing" && arn.resource.starts_with("listener/");
        require!(
            cx,
            SETTINGS,
            Arn::parse(uri).is_some_and(|arn| is_listener(&arn) || arn.service == "servicediscovery")
                || backend::has_stage_variable(uri),
            [IntegrationUri, ConnectionType],
            "For VpcLink VPC_LINK, integration uri should be a valid ELB listener ARN or a valid Cloud Map service ARN."
        );
        self.admit_method(cx)
    }

    fn admit_subtype(&self, cx: &Snapshot, subtype: &str) -> Result<()> {
        let needed = SUBTYPES.iter().find(|(name, _)| name.eq_ignore_ascii_case(subtype)).map(|(_, needed)| *needed);
        require!(cx, SETTINGS, needed.is_some(), [IntegrationSubtype], "Operation: {subtype} is not supported.");
        require!(
            cx,
            SETTINGS,
            self.credentials_arn.given().is_some(),
            [CredentialsArn],
            "Role ARN must be specified for AWS integration configuration with Subtype: {subtype}"
        );
        for name in needed.unwrap_or_default() {
            let is_given = self.request_parameters.contains_key(*name);
            require!(cx, MAPPING, is_given, [RequestParameters], "Operation: {subtype} requires the parameter {name}.");
        }
        Ok(())
    }

    fn admit_for_websocket(&self, cx: &Snapshot) -> Result<()> {
        require!(
            cx,
            SETTINGS,
            self.link().is_none_or(|id| cx.find::<VpcLink>(id).is_none()),
            [ConnectionId],
            "VPC links of the second version are not supported for WEBSOCKET APIs"
        );
        let (uri, role) = (self.integration_uri.or_empty(), self.credentials_arn.given());
        match self.integration_type {
            Some(IntegrationType::Http | IntegrationType::HttpProxy) => self.admit_endpoint(cx),
            Some(IntegrationType::Aws) => backend::admit_service_uri(cx, uri, false, role),
            Some(IntegrationType::AwsProxy) => backend::admit_service_uri(cx, uri, true, role),
            _ => Ok(()),
        }
    }

    fn admit_endpoint(&self, cx: &Snapshot) -> Result<()> {
        let uri = self.integration_uri.or_empty();
        require!(
            cx,
            SETTINGS,
            backend::is_url(uri),
            [IntegrationUri, ConnectionType],
            "Invalid HTTP endpoint specified for URI: {uri}"
        );
        self.admit_method(cx)
    }

    fn admit_method(&self, cx: &Snapshot) -> Result<()> {
        require!(
            cx,
            SETTINGS,
            self.integration_method.given().is_some(),
            [IntegrationMethod],
            "HttpMethod parameter must be specified for an HTTP integration"
        );
        Ok(())
    }
}

/// The key of a mapping is such as `append:header.name` or `overwrite:path`.
fn admit_mapping(cx: &Snapshot, key: &str) -> Result<()> {
    let place = key.split_once(':').filter(|(verb, _)| ["append", "overwrite", "remove"].contains(verb));
    require!(
        cx,
        MAPPING,
        place.is_some(),
        [RequestParameters, ResponseParameters, About::value(key)],
        "Invalid mapping expression specified: {key}"
    );
    let Some(header) = place.and_then(|(_, place)| place.strip_prefix("header.")) else { return Ok(()) };
    let header = header.to_lowercase();
    let is_it = |name: &str| if name.ends_with('-') { header.starts_with(name) } else { header == name };
    require!(
        cx,
        MAPPING,
        !RESERVED_HEADERS.split_whitespace().any(is_it),
        [RequestParameters, ResponseParameters, About::value(key)],
        "Invalid mapping expression specified: Operations on header {header} are restricted"
    );
    Ok(())
}

pub fn create_integration(tx: &mut Tx, input: api::CreateIntegrationInput) -> Result<api::CreateIntegrationOutput> {
    Integration::new_in(tx, input.api_id.or_empty(), reshape(&input))?.save_and_reply(tx)
}

pub fn get_integration(cx: &Snapshot, input: api::GetIntegrationInput) -> Result<api::GetIntegrationOutput> {
    Integration::at(cx, &input.api_id, &input.integration_id)?.reply(cx)
}

pub fn get_integrations(cx: &Snapshot, input: api::GetIntegrationsInput) -> Result<api::GetIntegrationsOutput> {
    let (items, next_token) = Integration::page(cx, &input.api_id, &paging(input.max_results, input.next_token))?;
    Ok(api::GetIntegrationsOutput { items, next_token })
}

pub fn update_integration(tx: &mut Tx, input: api::UpdateIntegrationInput) -> Result<api::UpdateIntegrationOutput> {
    let before = Integration::at(tx, input.api_id.or_empty(), input.integration_id.or_empty())?;
    let mut integration = before.clone().changed(&input);
    integration.request_parameters = merged(before.settings.request_parameters, input.request_parameters);
    integration.response_parameters = merged(before.settings.response_parameters, input.response_parameters);
    integration.save_and_reply(tx)
}

pub fn delete_integration(tx: &mut Tx, input: api::DeleteIntegrationInput) -> Result<()> {
    let integration = Integration::at(tx, &input.api_id, &input.integration_id)?;
    Route::admit_unused(tx, &integration.owner, "Integration", |route| {
        route.integration() == Some(&input.integration_id)
    })?;
    integration.delete(tx)
}

impl Settings for api::IntegrationResponse {
    const KIND: &Kind = &Kind::new(
        "apigateway:api-integration-response",
        code::NOT_FOUND,
        "Invalid IntegrationResponse identifier specified: {}",
    )
    .arn("apigateway:{region}::/apis/*/integrationresponses/{id}")
    .terraform(&["aws_apigatewayv2_integration_response"])
    .holds_no_data();

    type Owner = Id<Integration>;

    fn admit(response: &IntegrationResponse, cx: &Snapshot) -> Result<()> {
        let api = cx.get::<Api>(&cx.get::<Integration>(&response.owner)?.owner)?;
        api.admit_websocket(cx, "IntegrationResponses")?;
        let key = response.integration_response_key.or_empty();
        let is_pattern = key.len() >= 2 && key.starts_with('/') && key.ends_with('/');
        require!(
            cx,
            SETTINGS,
            key == DEFAULT || is_pattern,
            [IntegrationResponseKey],
            "The key of an integration response must be $default or a pattern between slashes: {key}"
        );
        for other in IntegrationResponse::all_in(cx, &response.owner).iter().filter(|other| other.id != response.id) {
            ensure!(
                other.integration_response_key.or_empty() != key,
                code::CONFLICT,
                [IntegrationResponseKey, other.id.conflict()],
                "A response with the key {key} already exists"
            );
        }
        Ok(())
    }

    fn show(response: &mut IntegrationResponse, _: &Snapshot) {
        response.integration_response_id = response.id.shown();
    }
}

pub fn create_integration_response(
    tx: &mut Tx,
    input: api::CreateIntegrationResponseInput,
) -> Result<api::CreateIntegrationResponseOutput> {
    let integration = Integration::at(tx, input.api_id.or_empty(), input.integration_id.or_empty())?;
    IntegrationResponse::new(tx, integration.id, reshape(&input))?.save_and_reply(tx)
}

pub fn get_integration_response(
    cx: &Snapshot,
    input: api::GetIntegrationResponseInput,
) -> Result<api::GetIntegrationResponseOutput> {
    let integration = Integration::at(cx, &input.api_id, &input.integration_id)?;
    IntegrationResponse::at(cx, integration.id.as_str(), &input.integration_response_id)?.reply(cx)
}

pub fn get_integration_responses(
    cx: &Snapshot,
    input: api::GetIntegrationResponsesInput,
) -> Result<api::GetIntegrationResponsesOutput> {
    let integration = Integration::at(cx, &input.api_id, &input.integration_id)?;
    let (items, next_token) =
        IntegrationResponse::page(cx, integration.id.as_str(), &paging(input.max_results, input.next_token))?;
    Ok(api::GetIntegrationResponsesOutput { items, next_token })
}

pub fn update_integration_response(
    tx: &mut Tx,
    input: api::UpdateIntegrationResponseInput,
) -> Result<api::UpdateIntegrationResponseOutput> {
    let integration = Integration::at(tx, input.api_id.or_empty(), input.integration_id.or_empty())?;
    IntegrationResponse::at(tx, integration.id.as_str(), input.integration_response_id.or_empty())?
        .changed(&input)
        .save_and_reply(tx)
}

pub fn delete_integration_response(tx: &mut Tx, input: api::DeleteIntegrationResponseInput) -> Result<()> {
    let integration = Integration::at(tx, &input.api_id, &input.integration_id)?;
    IntegrationResponse::at(tx, integration.id.as_str(), &input.integration_response_id)?.delete(tx)
}
