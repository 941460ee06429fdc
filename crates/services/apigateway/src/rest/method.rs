//! The methods of a resource, and their responses.

use std::collections::BTreeSet;

use super::patch::Paths;
use super::{ApiResource, Authorizer, Model, RestApi, Validator, api};
use crate::backend::METHODS;
use crate::prelude::*;

pub const COGNITO: &str = "COGNITO_USER_POOLS";

/// A copy of a method, with the resource that it goes back into.
pub struct Edit {
    pub resource: ApiResource,
    pub method: api::Method,
}

/// The method that a request names.
macro_rules! named {
    ($cx:expr, $input:ident) => {
        Edit::at($cx, $input.rest_api_id.or_empty(), $input.resource_id.or_empty(), $input.http_method.or_empty())
    };
}

pub(super) use named;

impl Edit {
    pub fn at(cx: &Snapshot, api: &str, resource: &str, verb: &str) -> Result<Self> {
        let resource = ApiResource::at(cx, api, resource)?;
        let method = resource.resource_methods.get(&verb.to_uppercase()).cloned();
        let method = method
            .ok_or_else(|| error!(code::NOT_FOUND, [httpMethod, resourceId], "Invalid Method identifier specified"))?;
        Ok(Self { resource, method })
    }

    pub fn store(mut self, tx: &mut Tx) {
        self.resource.resource_methods.insert(self.method.http_method.or_empty().into(), self.method);
        tx.put(self.resource);
    }

    pub fn admit(&self, cx: &Snapshot) -> Result<()> {
        let (api, method) = (&self.resource.owner, &self.method);
        require!(
            cx,
            SETTINGS,
            METHODS.contains(&method.http_method.or_empty()),
            [httpMethod],
            "Invalid HttpMethod specified. Valid options are {}",
            METHODS.join(",")
        );
        if let Some(id) = method.authorizer() {
            require!(
                cx,
                PARTS,
                Authorizer::within(cx, api, id).is_some(),
                [authorizationType, authorizerId],
                "Invalid authorizer ID specified. Setting the authorization type to CUSTOM or COGNITO_USER_POOLS requires a valid authorizer."
            );
        }
        if let Some(id) = method.request_validator_id.given() {
            let exists = Validator::within(cx, api, id).is_some();
            require!(cx, PARTS, exists, [requestValidatorId], "Invalid Request Validator identifier specified");
        }
        let mut names = BTreeSet::new();
        for key in method.request_parameters.keys() {
            let name = request_parameter(key, "method");
            require!(cx, MAPPING, name.is_some(), [requestParameters, About::value(key)], "{}", invalid_mapping(key));
            let is_unique = key.contains(".multivalue") || names.insert(name);
            require!(
                cx,
                MAPPING,
                is_unique,
                [requestParameters],
                "Parameter names must be unique across querystring, header and path"
            );
        }
        admit_models(cx, api, &method.request_models)
    }

    fn response(&self, status: &str) -> Result<api::MethodResponse> {
        self.method.method_responses.get(status).cloned().ok_or_else(no_response)
    }

    pub fn set_response(&mut self, cx: &Snapshot, response: api::MethodResponse) -> Result<()> {
        for key in response.response_parameters.keys() {
            let is_header = response_header(key).is_some();
            require!(cx, MAPPING, is_header, [responseParameters, About::value(key)], "{}", invalid_mapping(key));
        }
        admit_models(cx, &self.resource.owner, &response.response_models)?;
        self.method.method_responses.insert(response.status_code.or_empty().into(), response);
        Ok(())
    }
}

impl api::Method {
    /// The ID of its authorizer, if its type of authorization takes one.
    pub fn authorizer(&self) -> Option<&str> {
        ["CUSTOM", COGNITO].contains(&self.authorization_type.or_empty()).then(|| self.authorizer_id.or_empty())
    }
}

/// The name in an expression such as `method.request.header.Accept`, whose first word is `side`.
pub fn request_parameter<'a>(expression: &'a str, side: &str) -> Option<&'a str> {
    let (place, name) = expression.strip_prefix(side)?.strip_prefix(".request.")?.split_once('.')?;
    let is_place = ["path", "querystring", "multivaluequerystring", "header", "multivalueheader"].contains(&place);
    (is_place && !name.is_empty() && !name.contains(' ')).then_some(name)
}

pub fn response_header(expression: &str) -> Option<&str> {
    let rest = expression.strip_prefix("method.response.")?;
    rest.strip_prefix("header.").or_else(|| rest.strip_prefix("multivalueheader."))
}

pub fn invalid_mapping(expression: &str) -> String {
    format!(
        "Invalid mapping expression specified: Validation Result: warnings : [], errors : [Invalid mapping expression specified: {expression}]"
    )
}

pub fn no_response() -> Error {
    error!(code::NOT_FOUND, [statusCode], "Invalid Response status code specified")
}

fn admit_models(cx: &Snapshot, api: &Id<RestApi>, models: &BTreeMap<String, String>) -> Result<()> {
    for name in models.values().filter(|name| !name.is_empty()) {
        require!(
            cx,
            PARTS,
            Model::named(cx, api, name).is_some(),
            [requestModels, responseModels, Model::KIND.missing(name)],
            "Invalid model identifier specified: {name}"
        );
    }
    Ok(())
}

/// Refuses to delete a part of an API while one of its methods uses it.
pub fn admit_unused(cx: &Snapshot, api: &Id<RestApi>, what: &str, uses: impl Fn(&api::Method) -> bool) -> Result<()> {
    for resource in cx.linked::<ApiResource, _>(api) {
        for (verb, method) in &resource.resource_methods {
            admit!(
                cx,
                PARTS,
                !uses(method),
                code::CONFLICT,
                [resource.id.conflict()],
                "Cannot delete {what}, is referenced in method request: {}/{verb}",
                resource.path.or_empty()
            );
        }
    }
    Ok(())
}

pub fn put_method(tx: &mut Tx, input: api::PutMethodInput) -> Result<api::Method> {
    let resource = ApiResource::at(tx, input.rest_api_id.or_empty(), input.resource_id.or_empty())?;
    let verb = input.http_method.or_empty().to_uppercase();
    ensure!(
        !resource.resource_methods.contains_key(&verb),
        code::CONFLICT,
        [httpMethod, resource.id.conflict()],
        "Method already exists for this resource"
    );
    let mut method = api::Method { http_method: Some(verb), ..reshape(&input) };
    method.api_key_required.get_or_insert(false);
    require!(
        tx,
        SETTINGS,
        method.authorization_scopes.is_empty() || method.authorization_type.or_empty() == COGNITO,
        [authorizationScopes, authorizationType],
        "Invalid Method authorization type specified. Authorization Scopes are only valid for COGNITO_USER_POOLS authorization type"
    );
    let edit = Edit { resource, method: method.clone() };
    edit.admit(tx)?;
    edit.store(tx);
    Ok(method)
}

pub fn get_method(cx: &Snapshot, input: api::GetMethodInput) -> Result<api::Method> {
    Ok(named!(cx, input)?.method)
}

pub fn update_method(tx: &mut Tx, input: api::UpdateMethodInput) -> Result<api::Method> {
    const PATHS: Paths = Paths {
        replaced: "apiKeyRequired authorizationType authorizerId operationName requestValidatorId",
        open: "authorizationScopes requestModels requestParameters",
    };
    let mut edit = named!(tx, input)?;
    PATHS.patch(tx, &mut edit.method, &input.patch_operations)?;
    edit.admit(tx)?;
    let method = edit.method.clone();
    edit.store(tx);
    Ok(method)
}

pub fn delete_method(tx: &mut Tx, input: api::DeleteMethodInput) -> Result<()> {
    let Edit { mut resource, method } = named!(tx, input)?;
    resource.resource_methods.remove(method.http_method.or_empty());
    tx.put(resource);
    Ok(())
}

pub fn put_method_response(tx: &mut Tx, input: api::PutMethodResponseInput) -> Result<api::MethodResponse> {
    let mut edit = named!(tx, input)?;
    ensure!(
        !edit.method.method_responses.contains_key(input.status_code.or_empty()),
        code::CONFLICT,
        [statusCode, edit.resource.id.conflict()],
        "Response already exists for this resource"
    );
    edit.set_response(tx, reshape(&input))?;
    edit.store(tx);
    Ok(reshape(&input))
}

pub fn get_method_response(cx: &Snapshot, input: api::GetMethodResponseInput) -> Result<api::MethodResponse> {
    named!(cx, input)?.response(&input.status_code)
}

pub fn update_method_response(tx: &mut Tx, input: api::UpdateMethodResponseInput) -> Result<api::MethodResponse> {
    const PATHS: Paths = Paths { replaced: "", open: "responseModels responseParameters" };
    let mut edit = named!(tx, input)?;
    let mut response = edit.response(&input.status_code)?;
    PATHS.patch(tx, &mut response, &input.patch_operations)?;
    edit.set_response(tx, response.clone())?;
    edit.store(tx);
    Ok(response)
}

pub fn delete_method_response(tx: &mut Tx, input: api::DeleteMethodResponseInput) -> Result<()> {
    let mut edit = named!(tx, input)?;
    edit.method.method_responses.remove(&input.status_code).ok_or_else(no_response)?;
    edit.store(tx);
    Ok(())
}
