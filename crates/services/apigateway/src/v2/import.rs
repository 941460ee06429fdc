//! Building an HTTP API from an OpenAPI definition, and writing one out.

use super::api::{self, AuthorizationType, AuthorizerType, ProtocolType};
use super::{Api, Authorizer, DEFAULT, Integration, Route, Stage};
use crate::openapi::{
    self, AUTHORIZER, Definition, INTEGRATION, Json, Operation, entries, flag, json, number, text, text_map, texts,
    word,
};
use crate::prelude::*;

/// An import leaves out what it cannot make, and warns of it.
struct Import<'a> {
    definition: &'a Definition,
    api: Id<Api>,
    authorizers: BTreeMap<&'a str, api::Authorizer>,
    warnings: Vec<String>,
}

impl<'a> Import<'a> {
    fn run(
        tx: &mut Tx,
        mut api: Api,
        definition: &'a Definition,
        base: Option<&str>,
        fails: Option<bool>,
    ) -> Result<api::Api> {
        Route::delete_all_in(tx, &api.id)?;
        Integration::delete_all_in(tx, &api.id)?;
        Authorizer::delete_all_in(tx, &api.id)?;
        let mut import = Self { definition, api: api.id.clone(), authorizers: BTreeMap::new(), warnings: Vec::new() };
        import.authorizers(tx);
        let prefix = definition.prefix(base);
        for operation in definition.operations() {
            let key = match operation.path.trim_start_matches('/') {
                DEFAULT => DEFAULT.into(),
                _ => format!("{} {prefix}{}", operation.method, operation.path),
            };
            import.route(tx, &operation, key);
        }
        let warnings = definition.admit_warnings(tx, fails, import.warnings)?;
        set_some(&mut api.name, definition.info("title"));
        set_some(&mut api.description, definition.info("description"));
        set_some(&mut api.version, definition.info("version"));
        set_some(&mut api.disable_execute_api_endpoint, flag(&definition.endpoint()["disableExecuteApiEndpoint"]));
        api.cors_configuration = definition.0.get("x-amazon-apigateway-cors").map(cors);
        Ok(api::Api { warnings, ..api.save(tx)? })
    }

    fn attempt<T>(&mut self, what: &str, outcome: Result<T>) -> Option<T> {
        outcome
            .map_err(|error| self.warnings.push(format!("Unable to create {what}: {} Ignoring.", error.message())))
            .ok()
    }

    fn authorizers(&mut self, tx: &mut Tx) {
        for (name, scheme) in self.definition.security_schemes() {
            let Some(json) = scheme.get(AUTHORIZER) else { continue };
            let made = self.create(tx, "authorizer-id", authorizer(name, json));
            if let Some(authorizer) = self.attempt(&format!("Authorizer '{name}'"), made) {
                self.authorizers.insert(name, authorizer);
            }
        }
    }

    fn route(&mut self, tx: &mut Tx, operation: &Operation, key: String) {
        let mut route = api::Route { operation_name: text(&operation.json["operationId"]), ..Default::default() };
        if let Some(json) = operation.json.get(INTEGRATION) {
            let made = self.create(tx, "integration-id", integration(self.definition.resolved(json)));
            let made = self.attempt(&format!("integration for resource at path '{key}'"), made);
            route.target = made.map(|it| format!("integrations/{}", it.integration_id.or_empty()));
        }
        for (name, scheme, scopes) in self.definition.security(operation) {
            if let Some(authorizer) = self.authorizers.get(name) {
                let is_jwt = authorizer.authorizer_type == Some(AuthorizerType::Jwt);
                route.authorization_type =
                    Some(if is_jwt { AuthorizationType::Jwt } else { AuthorizationType::Custom });
                (route.authorizer_id, route.authorization_scopes) = (authorizer.authorizer_id.clone(), scopes);
            } else if scheme["x-amazon-apigateway-authtype"] == "awsSigv4" {
                route.authorization_type = Some(AuthorizationType::AwsIam);
            }
        }
        let (what, settings) = (format!("route '{key}'"), api::Route { route_key: Some(key), ..route });
        let route = Route::new_id(tx, "route-id").map(|id| Route { id, owner: self.api.clone(), settings });
        let made = route.and_then(|route| admit_for_good(tx, &route).and_then(|()| route.store(tx)));
        self.attempt(&what, made);
    }

    fn create<S: Settings<Owner = Id<Api>>>(&self, tx: &mut Tx, id_name: &str, settings: S) -> Result<S> {
        let record = Record { id: Record::new_id(tx, id_name)?, owner: self.api.clone(), settings };
        admit_for_good(tx, &record)?;
        record.save(tx)
    }
}

/// A replay skips admission rules, so it has to be told which parts an import left out.
fn admit_for_good<S: Settings>(tx: &mut Tx, record: &Record<S>) -> Result<()> {
    let verdict = S::admit(record, tx);
    let is_kept = tx.recorded_choice("kept", |_| Ok(verdict.is_ok()))?;
    verdict?;
    ensure!(is_kept, code::BAD_REQUEST, [Body], "It was left out when the call was recorded.");
    Ok(())
}

fn authorizer(name: &str, json: &Json) -> api::Authorizer {
    let sources = text(&json["identitySource"]);
    api::Authorizer {
        authorizer_credentials_arn: text(&json["authorizerCredentials"]),
        authorizer_payload_format_version: text(&json["authorizerPayloadFormatVersion"]),
        authorizer_result_ttl_in_seconds: number(&json["authorizerResultTtlInSeconds"]),
        authorizer_type: word(&json["type"]),
        authorizer_uri: text(&json["authorizerUri"]),
        enable_simple_responses: flag(&json["enableSimpleResponses"]),
        identity_source: sources.iter().flat_map(|it| it.split(',')).map(|it| it.trim().into()).collect(),
        jwt_configuration: json
            .get("jwtConfiguration")
            .map(|jwt| api::JWTConfiguration { audience: texts(&jwt["audience"]), issuer: text(&jwt["issuer"]) }),
        name: Some(name.into()),
        ..Default::default()
    }
}

fn cors(json: &Json) -> api::Cors {
    api::Cors {
        allow_credentials: flag(&json["allowCredentials"]),
        allow_headers: texts(&json["allowHeaders"]),
        allow_methods: texts(&json["allowMethods"]),
        allow_origins: texts(&json["allowOrigins"]),
        expose_headers: texts(&json["exposeHeaders"]),
        max_age: number(&json["maxAge"]),
    }
}

fn integration(json: &Json) -> api::Integration {
    api::Integration {
        connection_id: text(&json["connectionId"]),
        connection_type: word(&json["connectionType"]),
        credentials_arn: text(&json["credentials"]),
        integration_method: text(&json["httpMethod"]),
        integration_subtype: text(&json["integrationSubtype"]),
        integration_type: word(&json["type"]),
        integration_uri: text(&json["uri"]),
        payload_format_version: text(&json["payloadFormatVersion"]),
        request_parameters: text_map(&json["requestParameters"]),
        response_parameters: entries(&json["responseParameters"])
            .map(|(status, it)| (status.into(), text_map(it)))
            .collect(),
        timeout_in_millis: number(&json["timeoutInMillis"]),
        tls_config: Some(api::TlsConfig { server_name_to_verify: text(&json["tlsConfig"]["serverNameToVerify"]) }),
        ..Default::default()
    }
}

pub fn import_api(tx: &mut Tx, input: api::ImportApiInput) -> Result<api::ImportApiOutput> {
    let definition = Definition::parse(input.body.as_bytes())?;
    let settings =
        api::Api { name: definition.info("title"), protocol_type: Some(ProtocolType::Http), ..Default::default() };
    let api = Api::create(tx, settings)?;
    Ok(reshape(&Import::run(tx, api, &definition, input.basepath.given(), input.fail_on_warnings)?))
}

pub fn reimport_api(tx: &mut Tx, input: api::ReimportApiInput) -> Result<api::ReimportApiOutput> {
    let api = tx.edit::<Api>(&input.api_id)?;
    require!(tx, SETTINGS, api.is_http(), [ApiId, Body], "Only an API with the protocol type HTTP can be imported");
    let definition = Definition::parse(input.body.as_bytes())?;
    Ok(reshape(&Import::run(tx, api, &definition, input.basepath.given(), input.fail_on_warnings)?))
}

pub fn export_api(cx: &Snapshot, input: api::ExportApiInput) -> Result<api::ExportApiOutput> {
    let api = cx.get::<Api>(&input.api_id)?;
    ensure!(input.specification == "OAS30", code::BAD_REQUEST, [Specification], "The only specification is OAS30");
    input.stage_name.given().map(|name| Stage::called(cx, &input.api_id, name)).transpose()?;
    let operation = |route: Arc<Route>| {
        let key = route.route_key.or_empty();
        let (method, path) =
            key.split_once(' ').map_or(("ANY", format!("/{key}")), |(method, path)| (method, path.into()));
        let mut operation = json!({"responses": {"default": {"description": format!("Default response for {key}")}}});
        let integration = route.integration().and_then(|id| Integration::within(cx, &api.id, id));
        if let Some(it) = integration.filter(|_| input.include_extensions != Some(false)).map(|it| it.describe(cx)) {
            operation[INTEGRATION] = json!({
                "type": it.integration_type.as_ref().map(|kind| kind.as_str().to_lowercase()),
                "httpMethod": it.integration_method,
                "uri": it.integration_uri,
                "payloadFormatVersion": it.payload_format_version,
            });
        }
        (path, method.to_owned(), operation)
    };
    let head =
        json!({"openapi": "3.0.1", "info": {"title": api.name, "version": api.version.given().unwrap_or("1.0")}});
    let operations = cx.linked::<Route, _>(&api.id).map(operation).collect();
    Ok(api::ExportApiOutput { body: Some(openapi::export(head, operations, input.output_type == "YAML")?) })
}
