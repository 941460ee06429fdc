//! The models of a WebSocket API.

use super::{Api, Model, api, paging};
use crate::prelude::*;
use crate::record::scoped;
use crate::rest::admit_model;

pub const NAME: Alias<Model> = Alias::new("name");

impl Settings for api::Model {
    const KIND: &Kind = &Kind::new("apigateway:api-model", code::NOT_FOUND, "Invalid model identifier specified: {}")
        .arn("apigateway:{region}::/apis/*/models/{id}")
        .terraform(&["aws_apigatewayv2_model"])
        .holds_no_data();

    type Owner = Id<Api>;

    fn admit(model: &Model, cx: &Snapshot) -> Result<()> {
        let name = model.name.or_empty();
        if let Some(other) = model.rival(cx, &NAME, name) {
            refuse!(code::CONFLICT, [Name, other.id.conflict()], "Model name already exists for this API");
        }
        admit_model(cx, name, model.schema.or_empty())
    }

    fn show(model: &mut Model, _: &Snapshot) {
        model.model_id = model.id.shown();
    }

    fn links(model: &Model, links: &mut Links) {
        links.alias(&NAME, scoped(&model.owner, model.name.or_empty()));
    }
}

pub fn create_model(tx: &mut Tx, input: api::CreateModelInput) -> Result<api::CreateModelOutput> {
    Model::new_in(tx, input.api_id.or_empty(), reshape(&input))?.save_and_reply(tx)
}

pub fn get_model(cx: &Snapshot, input: api::GetModelInput) -> Result<api::GetModelOutput> {
    Model::at(cx, &input.api_id, &input.model_id)?.reply(cx)
}

pub fn get_models(cx: &Snapshot, input: api::GetModelsInput) -> Result<api::GetModelsOutput> {
    let (items, next_token) = Model::page(cx, &input.api_id, &paging(input.max_results, input.next_token))?;
    Ok(api::GetModelsOutput { items, next_token })
}

pub fn update_model(tx: &mut Tx, input: api::UpdateModelInput) -> Result<api::UpdateModelOutput> {
    Model::at(tx, input.api_id.or_empty(), input.model_id.or_empty())?.changed(&input).save_and_reply(tx)
}

pub fn delete_model(tx: &mut Tx, input: api::DeleteModelInput) -> Result<()> {
    Model::at(tx, &input.api_id, &input.model_id)?.delete(tx)
}
