//! Building a REST API from an OpenAPI definition, under the same rules as one that is built call by call.

use super::api::{self, AuthorizerType, PutMode};
use super::method::{COGNITO, Edit};
use super::{ApiResource, Authorizer, GatewayResponse, Model, RestApi, Validator, authorizer};
use crate::openapi::{
    AUTHORIZER, Definition, INTEGRATION, Json, Operation, entries, failed, flag, number, shaped, text, text_map, texts,
    word,
};
use crate::prelude::*;
use crate::record::scoped;

const VALIDATOR: &str = "x-amazon-apigateway-request-validator";

struct Import<'a> {
    definition: &'a Definition,
    api: RestApi,
    /// The IDs of what the definition calls by name.
    authorizers: BTreeMap<&'a str, Authorizer>,
    validators: BTreeMap<&'a str, Id<Validator>>,
}

impl<'a> Import<'a> {
    fn run(
        tx: &mut Tx,
        api: RestApi,
        definition: &'a Definition,
        parameters: &BTreeMap<String, String>,
    ) -> Result<api::RestApi> {
        let mut import = Self { definition, api, authorizers: BTreeMap::new(), validators: BTreeMap::new() };
        import.settings();
        import.models(tx)?;
        import.validators(tx)?;
        import.authorizers(tx)?;
        import.gateway_responses(tx)?;
        let prefix = definition.prefix(parameters.get("basepath").map(String::as_str));
        let reach = |tx: &mut Tx, path: &str| {
            let resource = ApiResource::reach(tx, &import.api, &format!("{prefix}/{path}"));
            resource.map_err(|error| failed(&format!("create resource at path '{path}'"), error))
        };
        definition.paths().try_for_each(|(path, _)| reach(tx, path).map(drop))?;
        for operation in definition.operations() {
            let resource = reach(tx, operation.path)?;
            import.operation(tx, resource, &operation)?.store(tx);
        }
        import.api.save(tx)
    }

    fn settings(&mut self) {
        let (definition, api) = (self.definition, &mut self.api);
        let extension = |name: &str| &definition.0[format!("x-amazon-apigateway-{name}")];
        set_some(&mut api.name, definition.info("title"));
        set_some(&mut api.description, definition.info("description"));
        set_some(&mut api.version, definition.info("version"));
        set_some(&mut api.api_key_source, word(extension("api-key-source")));
        set_some(&mut api.minimum_compression_size, number(extension("minimum-compression-size")));
        set_some(&mut api.disable_execute_api_endpoint, flag(&definition.endpoint()["disableExecuteApiEndpoint"]));
        let policy = extension("policy");
        set_some(&mut api.policy, text(policy).or_else(|| policy.is_object().then(|| policy.to_string())));
        add_new(&mut api.binary_media_types, texts(extension("binary-media-types")));
        let is_private = api.is_private();
        if let Some(endpoint) = api.endpoint_configuration.as_mut().filter(|_| is_private) {
            add_new(&mut endpoint.vpc_endpoint_ids, texts(&definition.endpoint()["vpcEndpointIds"]));
        }
    }

    fn models(&self, tx: &mut Tx) -> Result<()> {
        self.definition.schemas().try_for_each(|(name, schema)| {
            Model::define(tx, &self.api.id, &model_name(name), schema)
                .map_err(|error| failed(&format!("create model for '{name}'"), error))
        })
    }

    fn validators(&mut self, tx: &mut Tx) -> Result<()> {
        let existing = tx.linked::<Validator, _>(&self.api.id);
        let mut ids = BTreeMap::from_iter(existing.map(|it| (it.name.clone(), it.id.clone())));
        for (name, json) in entries(&self.definition.0["x-amazon-apigateway-request-validators"]) {
            let settings = api::RequestValidator { name: Some(name.into()), ..shaped(json)? };
            let id = ids.remove(&settings.name).map_or_else(|| Validator::new_id(tx, "validator-id"), Ok)?;
            self.validators.insert(name, id.clone());
            Validator { id, owner: self.api.id.clone(), settings }.save(tx)?;
        }
        Ok(())
    }

    fn authorizers(&mut self, tx: &mut Tx) -> Result<()> {
        for (name, scheme) in self.definition.security_schemes() {
            let Some(json) = scheme.get(AUTHORIZER) else { continue };
            let fail = |error| failed(&format!("create authorizer '{name}'"), error);
            let mut settings = api::Authorizer {
                auth_type: text(&scheme["x-amazon-apigateway-authtype"]),
                name: Some(name.into()),
                r#type: word(&json["type"]),
                ..shaped(json).map_err(fail)?
            };
            if settings.r#type != Some(AuthorizerType::Request) {
                let header = scheme["name"].as_str().unwrap_or("Authorization");
                settings.identity_source = Some(format!("method.request.header.{header}"));
            }
            let namesake = tx.find_by(&authorizer::NAME, scoped(&self.api.id, name));
            let id = namesake.map_or_else(|| Authorizer::new_id(tx, "authorizer-id"), |it| Ok(it.id.clone()))?;
            let authorizer = Authorizer { id, owner: self.api.id.clone(), settings };
            authorizer.clone().save(tx).map_err(fail)?;
            self.authorizers.insert(name, authorizer);
        }
        Ok(())
    }

    fn gateway_responses(&self, tx: &mut Tx) -> Result<()> {
        entries(&self.definition.0["x-amazon-apigateway-gateway-responses"]).try_for_each(|(kind, json)| {
            let settings =
                shaped(json).map(|settings| api::GatewayResponse { response_type: Some(kind.into()), ..settings });
            let defined = settings.and_then(|settings| GatewayResponse::define(tx, &self.api.id, settings));
            defined.map(drop).map_err(|error| failed(&format!("put gateway response '{kind}'"), error))
        })
    }

    fn operation(&self, cx: &Snapshot, resource: ApiResource, operation: &Operation) -> Result<Edit> {
        let Operation { path, method, json, .. } = operation;
        let fail = |what: &'static str| {
            move |error| failed(&format!("put {what} on '{method}' for resource at path '{path}'"), error)
        };
        let mut edit = Edit { resource, method: self.method(cx, operation) };
        edit.admit(cx).map_err(fail("method"))?;
        for (status, response) in entries(&json["responses"]).filter(|(status, _)| status.parse::<u16>().is_ok()) {
            let response = self.definition.resolved(response);
            let headers =
                entries(&response["headers"]).map(|(name, _)| (format!("method.response.header.{name}"), false));
            let response = api::MethodResponse {
                response_models: self.models_of(cx, response),
                response_parameters: headers.collect(),
                status_code: Some(status.into()),
            };
            edit.set_response(cx, response).map_err(fail("method response"))?;
        }
        let Some(json) = json.get(INTEGRATION).map(|json| self.definition.resolved(json)) else { return Ok(edit) };
        integration(json).and_then(|it| edit.set_integration(cx, it)).map_err(fail("integration"))?;
        for (pattern, json) in entries(&json["responses"]) {
            let json = self.definition.resolved(json);
            let response = api::IntegrationResponse {
                content_handling: word(&json["contentHandling"]),
                response_parameters: text_map(&json["responseParameters"]),
                response_templates: text_map(&json["responseTemplates"]),
                selection_pattern: (pattern != "default").then(|| pattern.into()),
                status_code: text(&json["statusCode"]),
            };
            edit.set_integration_response(cx, response).map_err(fail("integration response"))?;
        }
        Ok(edit)
    }

    fn method(&self, cx: &Snapshot, operation: &Operation) -> api::Method {
        let validator = operation.json[VALIDATOR].as_str().or(self.definition.0[VALIDATOR].as_str());
        let mut method = api::Method {
            api_key_required: Some(false),
            authorization_type: Some("NONE".into()),
            http_method: Some(operation.method.into()),
            operation_name: text(&operation.json["operationId"]),
            request_models: self.models_of(cx, self.definition.resolved(&operation.json["requestBody"])),
            request_validator_id: validator.and_then(|name| self.validators.get(name)?.shown()),
            ..Default::default()
        };
        for parameter in self.definition.parameters(operation) {
            let place = match parameter["in"].as_str() {
                Some("query") => "querystring",
                Some(place @ ("header" | "path")) => place,
                Some("body") => {
                    method.request_models = self.models_of(cx, parameter);
                    continue;
                }
                _ => continue,
            };
            let key = format!("method.request.{place}.{}", text(&parameter["name"]).or_empty());
            method.request_parameters.insert(key, flag(&parameter["required"]) == Some(true));
        }
        for (name, scheme, scopes) in self.definition.security(operation) {
            match self.authorizers.get(name) {
                Some(authorizer) if authorizer.r#type == Some(AuthorizerType::CognitoUserPools) => {
                    (method.authorization_type, method.authorizer_id) = (Some(COGNITO.into()), authorizer.id.shown());
                    method.authorization_scopes = scopes;
                }
                Some(authorizer) => {
                    (method.authorization_type, method.authorizer_id) = (Some("CUSTOM".into()), authorizer.id.shown());
                }
                None if scheme["x-amazon-apigateway-authtype"] == "awsSigv4" => {
                    method.authorization_type = Some("AWS_IAM".into());
                }
                None if scheme["type"] == "apiKey" => method.api_key_required = Some(true),
                None => {}
            }
        }
        set_some(&mut method.authorization_type, text(&operation.json["x-amazon-apigateway-auth"]["type"]));
        method
    }

    /// The models that a body or a response refers to, by their content types.
    fn models_of(&self, cx: &Snapshot, body: &Json) -> BTreeMap<String, String> {
        let model = |(content_type, body): (&str, &Json)| {
            let name = model_name(body["schema"]["$ref"].as_str()?.rsplit('/').next()?);
            Model::named(cx, &self.api.id, &name).map(|_| (content_type.into(), name))
        };
        entries(&body["content"]).chain([("application/json", body)]).filter_map(model).collect()
    }
}

fn integration(json: &Json) -> Result<api::Integration> {
    Ok(api::Integration {
        connection_type: word(&json["connectionType"]),
        content_handling: word(&json["contentHandling"]),
        passthrough_behavior: json["passthroughBehavior"].as_str().map(str::to_uppercase),
        r#type: word(&json["type"]),
        ..shaped(json)?
    })
}

fn model_name(schema: &str) -> String {
    schema.chars().filter(char::is_ascii_alphanumeric).collect()
}

fn add_new(list: &mut Vec<String>, items: Vec<String>) {
    list.retain(|item| !items.contains(item));
    list.extend(items);
}

/// Leaves an API with nothing but a root that has no methods. Its deployments and stages stay.
fn clear(tx: &mut Tx, api: &RestApi) -> Result<()> {
    let mut root = tx.edit::<ApiResource>(api.root_resource_id.or_empty())?;
    let others = ApiResource::all_in(tx, &api.id).into_iter().filter(|resource| resource.id != root.id);
    Vec::from_iter(others).iter().try_for_each(|resource| resource.delete(tx))?;
    root.resource_methods.clear();
    tx.put(root);
    Authorizer::delete_all_in(tx, &api.id)?;
    GatewayResponse::delete_all_in(tx, &api.id)?;
    Model::delete_all_in(tx, &api.id)?;
    Validator::delete_all_in(tx, &api.id)
}

pub fn import_rest_api(tx: &mut Tx, input: api::ImportRestApiInput) -> Result<api::RestApi> {
    let definition = Definition::parse(&input.body.0)?;
    let warnings = definition.admit_warnings(tx, input.fail_on_warnings, Vec::new())?;
    let endpoint_configuration = input
        .parameters
        .get("endpointConfigurationTypes")
        .map(|kind| api::EndpointConfiguration { types: vec![kind.as_str().into()], ..Default::default() });
    let api = RestApi::create(
        tx,
        api::RestApi { name: definition.info("title"), endpoint_configuration, ..Default::default() },
    )?;
    clear(tx, &api)?;
    Ok(api::RestApi { warnings, ..Import::run(tx, api, &definition, &input.parameters)? })
}

pub fn put_rest_api(tx: &mut Tx, input: api::PutRestApiInput) -> Result<api::RestApi> {
    let mut api = tx.edit::<RestApi>(&input.rest_api_id)?;
    let definition = Definition::parse(&input.body.0)?;
    let warnings = definition.admit_warnings(tx, input.fail_on_warnings, Vec::new())?;
    if input.mode == Some(PutMode::Overwrite) {
        clear(tx, &api)?;
        api.binary_media_types.clear();
    }
    Ok(api::RestApi { warnings, ..Import::run(tx, api, &definition, &input.parameters)? })
}
