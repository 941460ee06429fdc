//! What an API answers when a request does not reach its integration.

use mocklord_wire::model::{Type, Typed};

use super::api::{self, GatewayResponseType};
use super::method::invalid_mapping;
use super::patch::Paths;
use super::{GatewayResponse, RestApi};
use crate::prelude::*;
use crate::record::scoped;

impl Settings for api::GatewayResponse {
    const KIND: &Kind =
        &Kind::new("apigateway:gatewayresponse", code::NOT_FOUND, "Gateway response type not defined on api: {}")
            .without_arn()
            .terraform(&["aws_api_gateway_gateway_response"])
            .holds_no_data();

    type Owner = Id<RestApi>;

    fn admit(response: &GatewayResponse, cx: &Snapshot) -> Result<()> {
        for (target, source) in &response.response_parameters {
            let is_header = target.starts_with("gatewayresponse.header.");
            require!(cx, MAPPING, is_header, [responseParameters, About::value(target)], "{}", invalid_mapping(target));
            let is_source =
                ["'", "method.request.", "stageVariables.", "context."].iter().any(|it| source.starts_with(it));
            require!(cx, MAPPING, is_source, [responseParameters, About::value(source)], "{}", invalid_mapping(source));
        }
        Ok(())
    }
}

impl GatewayResponse {
    /// Stores it in place of the default one of its type.
    pub fn define(tx: &mut Tx, api: &Id<RestApi>, settings: api::GatewayResponse) -> Result<api::GatewayResponse> {
        let id = Id::new(scoped(api, settings.response_type.as_ref().map_or("", GatewayResponseType::as_str)));
        let settings = api::GatewayResponse { default_response: Some(false), ..settings };
        Self { id, owner: api.clone(), settings }.save(tx)
    }
}

fn own_or_default(cx: &Snapshot, api: &RestApi, kind: GatewayResponseType) -> api::GatewayResponse {
    use GatewayResponseType::*;
    if let Some(own) = cx.find::<GatewayResponse>(scoped(&api.id, kind.as_str())) {
        return own.describe(cx);
    }
    let status = match kind {
        Default4xx | Default5xx | Unlisted(_) => None,
        BadRequestBody | BadRequestParameters => Some("400"),
        Unauthorized => Some("401"),
        AccessDenied | ExpiredToken | InvalidApiKey | InvalidSignature | MissingAuthenticationToken | WafFiltered => {
            Some("403")
        }
        ResourceNotFound => Some("404"),
        RequestTooLarge => Some("413"),
        UnsupportedMediaType => Some("415"),
        QuotaExceeded | Throttled => Some("429"),
        ApiConfigurationError | AuthorizerConfigurationError | AuthorizerFailure => Some("500"),
        IntegrationFailure | IntegrationTimeout => Some("504"),
    };
    api::GatewayResponse {
        default_response: Some(true),
        response_parameters: BTreeMap::new(),
        response_templates: [("application/json".into(), r#"{"message":$context.error.messageString}"#.into())].into(),
        response_type: Some(kind),
        status_code: status.map(String::from),
    }
}

pub fn put_gateway_response(tx: &mut Tx, input: api::PutGatewayResponseInput) -> Result<api::GatewayResponse> {
    let api = tx.get::<RestApi>(input.rest_api_id.or_empty())?;
    GatewayResponse::define(tx, &api.id, reshape(&input))
}

pub fn get_gateway_response(cx: &Snapshot, input: api::GetGatewayResponseInput) -> Result<api::GatewayResponse> {
    Ok(own_or_default(cx, &*cx.get(&input.rest_api_id)?, input.response_type))
}

pub fn get_gateway_responses(
    cx: &Snapshot,
    input: api::GetGatewayResponsesInput,
) -> Result<api::GetGatewayResponsesOutput> {
    let api = cx.get::<RestApi>(&input.rest_api_id)?;
    let kinds = if let Type::Enum(kinds) = GatewayResponseType::TYPE { kinds } else { &[] };
    let items = kinds.iter().map(|&kind| own_or_default(cx, &api, kind.into())).collect();
    Ok(api::GetGatewayResponsesOutput { items, position: None })
}

pub fn update_gateway_response(tx: &mut Tx, input: api::UpdateGatewayResponseInput) -> Result<api::GatewayResponse> {
    const PATHS: Paths = Paths { replaced: "statusCode", open: "responseParameters responseTemplates" };
    let api = tx.get::<RestApi>(&input.rest_api_id)?;
    let mut response = own_or_default(tx, &api, input.response_type);
    PATHS.patch(tx, &mut response, &input.patch_operations)?;
    GatewayResponse::define(tx, &api.id, response)
}

pub fn delete_gateway_response(tx: &mut Tx, input: api::DeleteGatewayResponseInput) -> Result<()> {
    let api = tx.get::<RestApi>(&input.rest_api_id)?;
    tx.get::<GatewayResponse>(scoped(&api.id, input.response_type.as_str()))?.delete(tx)
}
