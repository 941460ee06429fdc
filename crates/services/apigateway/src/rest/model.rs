//! Models, and the validators that hold requests to them.

use mocklord_core::rules::NAME_FORMAT;
use serde_json::{Value as Json, json};

use super::method::admit_unused;
use super::patch::Paths;
use super::{Model, RestApi, Validator, api, paging};
use crate::prelude::*;
use crate::record::scoped;

const NAME: Alias<Model> = Alias::new("name");
const DEFAULTS: [&str; 2] = ["Empty", "Error"];

impl Settings for api::Model {
    const KIND: &Kind = &Kind::new("apigateway:model", code::NOT_FOUND, "Invalid model name specified: {}")
        .arn("apigateway:{region}::/restapis/*/models/{id}")
        .terraform(&["aws_api_gateway_model"])
        .holds_no_data()
        .named_by("name")
        .called_by_name();

    type Owner = Id<RestApi>;

    fn admit(model: &Model, cx: &Snapshot) -> Result<()> {
        let name = model.name.or_empty();
        if let Some(other) = model.rival(cx, &NAME, name) {
            refuse!(code::CONFLICT, [name, other.id.conflict()], "Model name already exists for this REST API");
        }
        admit_model(cx, name, model.schema.or_empty())
    }

    fn show(model: &mut Model, _: &Snapshot) {
        model.settings.id = model.id.shown();
    }

    fn links(model: &Model, links: &mut Links) {
        links.alias(&NAME, scoped(&model.owner, model.name.or_empty()));
    }
}

/// The rules for a model of either version.
pub fn admit_model(cx: &Snapshot, name: &str, schema: &str) -> Result<()> {
    require!(cx, NAME_FORMAT, !name.is_empty(), [name, Name], "Model name must be non-empty");
    require!(cx, NAME_FORMAT, is_made_of(name, ""), [name, Name], "Model name must be alphanumeric: {name}");
    require!(
        cx,
        SETTINGS,
        !schema.is_empty(),
        [schema, Schema],
        "Model schema must have at least 1 property or array items defined"
    );
    require!(
        cx,
        SETTINGS,
        serde_json::from_str::<Json>(schema).is_ok(),
        [schema, Schema],
        "Invalid model specified: Validation Result: warnings : [], errors : [Invalid model schema specified]"
    );
    Ok(())
}

impl Model {
    pub fn named(cx: &Snapshot, api: &Id<RestApi>, name: &str) -> Option<Arc<Self>> {
        cx.find_by(&NAME, scoped(api, name))
    }

    fn called(cx: &Snapshot, api: &str, name: &str) -> Result<Self> {
        let model = Self::named(cx, &cx.get::<RestApi>(api)?.id, name);
        model.map(Arc::unwrap_or_clone).ok_or_else(|| Self::KIND.not_found(name))
    }

    /// Stores a model of JSON, in place of any of its name.
    pub fn define(tx: &mut Tx, api: &Id<RestApi>, name: &str, schema: &Json) -> Result<()> {
        let settings = api::Model {
            content_type: Some("application/json".into()),
            description: schema["description"].as_str().map(String::from),
            id: None,
            name: Some(name.into()),
            schema: Some(format!("{schema:#}")),
        };
        let id = match Self::named(tx, api, name) {
            Some(model) => model.id.clone(),
            None => Self::new_id(tx, "model-id")?,
        };
        Self { id, owner: api.clone(), settings }.save(tx).map(drop)
    }
}

pub fn create_defaults(tx: &mut Tx, api: &Id<RestApi>) -> Result<()> {
    DEFAULTS.into_iter().try_for_each(|name| {
        let schema = json!({"$schema": "http://json-schema.org/draft-04/schema#", "title": format!("{name} Schema"), "type": "object"});
        Model::define(tx, api, name, &schema)
    })
}

pub fn create_model(tx: &mut Tx, input: api::CreateModelInput) -> Result<api::Model> {
    Model::new_in(tx, input.rest_api_id.or_empty(), reshape(&input))?.save(tx)
}

pub fn get_model(cx: &Snapshot, input: api::GetModelInput) -> Result<api::Model> {
    Ok(Model::called(cx, &input.rest_api_id, &input.model_name)?.describe(cx))
}

pub fn get_models(cx: &Snapshot, input: api::GetModelsInput) -> Result<api::GetModelsOutput> {
    let (items, position) = Model::page(cx, &input.rest_api_id, &paging(input.limit, input.position))?;
    Ok(api::GetModelsOutput { items, position })
}

pub fn update_model(tx: &mut Tx, input: api::UpdateModelInput) -> Result<api::Model> {
    let model = Model::called(tx, &input.rest_api_id, &input.model_name)?;
    model.patch(tx, &Paths::replacing("description schema"), &input.patch_operations)
}

pub fn delete_model(tx: &mut Tx, input: api::DeleteModelInput) -> Result<()> {
    let (model, name) = (Model::called(tx, &input.rest_api_id, &input.model_name)?, &input.model_name);
    admit_unused(tx, &model.owner, &format!("model '{name}'"), |method| {
        method.request_models.values().any(|it| it == name)
    })?;
    model.delete(tx)
}

impl Settings for api::RequestValidator {
    const KIND: &Kind = &Kind::new(
        "apigateway:requestvalidator",
        code::NOT_FOUND,
        "Invalid Request Validator identifier specified: {}",
    )
    .arn("apigateway:{region}::/restapis/*/requestvalidators/{id}")
    .terraform(&["aws_api_gateway_request_validator"])
    .holds_no_data()
    .named_by("name");

    type Owner = Id<RestApi>;

    fn admit(validator: &Validator, cx: &Snapshot) -> Result<()> {
        let is_blanked = validator.name.given().is_none() && validator.stored(cx).is_some_and(|it| it.name.is_some());
        require!(cx, SETTINGS, !is_blanked, [patchOperations], "Request Validator name cannot be blank");
        Ok(())
    }

    fn show(validator: &mut Validator, _: &Snapshot) {
        validator.settings.id = validator.id.shown();
        validator.validate_request_body.get_or_insert(false);
        validator.validate_request_parameters.get_or_insert(false);
    }
}

pub fn create_request_validator(tx: &mut Tx, input: api::CreateRequestValidatorInput) -> Result<api::RequestValidator> {
    Validator::new_in(tx, input.rest_api_id.or_empty(), reshape(&input))?.save(tx)
}

pub fn get_request_validator(cx: &Snapshot, input: api::GetRequestValidatorInput) -> Result<api::RequestValidator> {
    Ok(Validator::at(cx, &input.rest_api_id, &input.request_validator_id)?.describe(cx))
}

pub fn get_request_validators(
    cx: &Snapshot,
    input: api::GetRequestValidatorsInput,
) -> Result<api::GetRequestValidatorsOutput> {
    let (items, position) = Validator::page(cx, &input.rest_api_id, &paging(input.limit, input.position))?;
    Ok(api::GetRequestValidatorsOutput { items, position })
}

pub fn update_request_validator(tx: &mut Tx, input: api::UpdateRequestValidatorInput) -> Result<api::RequestValidator> {
    const PATHS: Paths = Paths::replacing("name validateRequestBody validateRequestParameters");
    Validator::at(tx, &input.rest_api_id, &input.request_validator_id)?.patch(tx, &PATHS, &input.patch_operations)
}

pub fn delete_request_validator(tx: &mut Tx, input: api::DeleteRequestValidatorInput) -> Result<()> {
    let validator = Validator::at(tx, &input.rest_api_id, &input.request_validator_id)?;
    let what = format!("request validator '{}'", validator.name.or_empty());
    admit_unused(tx, &validator.owner, &what, |method| method.request_validator_id == validator.id.shown())?;
    validator.delete(tx)
}
