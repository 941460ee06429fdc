//! Routes, and their responses.

use super::api::{self, AuthorizationType, AuthorizerType};
use super::{Api, Authorizer, DEFAULT, Integration, Route, RouteResponse, model, paging, stage};
use crate::backend::METHODS;
use crate::prelude::*;
use crate::record::scoped;

const CONNECT: &str = "$connect";

pub const KEY: Alias<Route> = Alias::new("key");

impl Settings for api::Route {
    const KIND: &Kind = &Kind::new("apigateway:api-route", code::NOT_FOUND, "Invalid Route identifier specified: {}")
        .arn("apigateway:{region}::/apis/*/routes/{id}")
        .terraform(&["aws_apigatewayv2_route"])
        .holds_no_data()
        .named_by("RouteKey");

    type Owner = Id<Api>;

    fn admit(route: &Route, cx: &Snapshot) -> Result<()> {
        route.admit_room(cx, quotas::RESOURCES, code::CONFLICT)?;
        let (api, key) = (cx.get::<Api>(&route.owner)?, route.route_key.or_empty());
        if let Some(other) = route.rival(cx, &KEY, key) {
            refuse!(
                code::CONFLICT,
                [RouteKey, other.id.conflict()],
                "Route with key {key} already exists for this API"
            );
        }
        if api.is_http() {
            route.admit_for_http(cx)?;
        } else {
            route.admit_for_websocket(cx)?;
        }
        route.admit_authorizer(cx)?;
        let Some(target) = route.target.given() else { return Ok(()) };
        require!(
            cx,
            SETTINGS,
            route.integration().is_some(),
            [Target],
            "Unexpected or malformed target {target} in route. Correct format should be integrations/<integration_id>."
        );
        cx.admit(PARTS, Integration::at(cx, api.id.as_str(), route.integration().unwrap_or_default())).map(drop)
    }

    fn show(route: &mut Route, _: &Snapshot) {
        route.route_id = route.id.shown();
        route.api_key_required.get_or_insert(false);
        route.authorization_type.get_or_insert(AuthorizationType::None);
    }

    fn links(route: &Route, links: &mut Links) {
        links.alias(&KEY, scoped(&route.owner, route.route_key.or_empty()));
    }
}

impl Route {
    pub fn integration(&self) -> Option<&str> {
        self.target.given()?.trim_start_matches('/').strip_prefix("integrations/")
    }

    /// The ID of its authorizer, if its type of authorization takes one.
    pub fn authorizer(&self) -> Option<&str> {
        matches!(self.authorization_type, Some(AuthorizationType::Custom | AuthorizationType::Jwt))
            .then(|| self.authorizer_id.or_empty())
    }

    /// Saves it, and deploys the stages that have been waiting for a route.
    pub fn store(self, tx: &mut Tx) -> Result<api::Route> {
        let api = self.owner.clone();
        let shown = self.save(tx)?;
        stage::deploy_automatically(tx, &api)?;
        Ok(shown)
    }

    /// Refuses to delete a part of an API while one of its routes uses it.
    pub fn admit_unused(cx: &Snapshot, api: &Id<Api>, what: &str, uses: impl Fn(&Self) -> bool) -> Result<()> {
        for route in cx.linked::<Self, _>(api) {
            admit!(
                cx,
                PARTS,
                !uses(&route),
                code::CONFLICT,
                [route.id.conflict()],
                "Cannot delete {what} because it is referenced by the following Routes with Ids: [{}]",
                route.id
            );
        }
        Ok(())
    }

    fn admit_for_http(&self, cx: &Snapshot) -> Result<()> {
        require!(
            cx,
            SETTINGS,
            self.api_key_required != Some(true),
            [ApiKeyRequired],
            "ApiKeyRequired is not currently supported for HTTP APIs."
        );
        let key = self.route_key.or_empty();
        let path = key.split_once(" /").filter(|(method, _)| METHODS.contains(method)).map(|(_, path)| path);
        require!(
            cx,
            SETTINGS,
            key == DEFAULT || path.is_some(),
            [RouteKey],
            "The provided route key is not formatted properly for HTTP protocol. Format should be \"[HTTP METHOD] /[RESOURCE PATH]\" or \"$default\": {key}"
        );
        let Some(path) = path.filter(|path| !path.is_empty()) else { return Ok(()) };
        require!(
            cx,
            SETTINGS,
            !path.split('/').any(str::is_empty),
            [RouteKey],
            "Part of the given route key path is empty: {key}"
        );
        require!(
            cx,
            SETTINGS,
            !path.contains("+}/"),
            [RouteKey],
            "Greedy variables may only be in last position of route key: {key}"
        );
        Ok(())
    }

    fn admit_for_websocket(&self, cx: &Snapshot) -> Result<()> {
        let key = self.route_key.or_empty();
        require!(
            cx,
            SETTINGS,
            !key.starts_with('$') || [CONNECT, "$disconnect", DEFAULT].contains(&key),
            [RouteKey],
            "Route key {key} is not valid: only $connect, $disconnect and $default may start with $"
        );
        require!(
            cx,
            SETTINGS,
            key == CONNECT || matches!(self.authorization_type, None | Some(AuthorizationType::None)),
            [RouteKey, AuthorizationType],
            "Currently, authorization is restricted to the $connect route only"
        );
        for name in self.request_models.values() {
            let exists = cx.find_by(&model::NAME, scoped(&self.owner, name)).is_some();
            require!(
                cx,
                PARTS,
                exists,
                [RequestModels, About::value(name)],
                "Invalid model identifier specified: {name}"
            );
        }
        Ok(())
    }

    fn admit_authorizer(&self, cx: &Snapshot) -> Result<()> {
        let Some(id) = self.authorizer() else { return Ok(()) };
        let wanted = if self.authorization_type == Some(AuthorizationType::Jwt) {
            AuthorizerType::Jwt
        } else {
            AuthorizerType::Request
        };
        require!(
            cx,
            PARTS,
            Authorizer::within(cx, &self.owner, id).is_some_and(|it| it.authorizer_type.as_ref() == Some(&wanted)),
            [AuthorizationType, AuthorizerId],
            "Invalid authorizer ID specified: '{id}'. This authorization type requires a valid {wanted} authorizer."
        );
        Ok(())
    }
}

pub fn create_route(tx: &mut Tx, input: api::CreateRouteInput) -> Result<api::CreateRouteOutput> {
    Ok(reshape(&Route::new_in(tx, input.api_id.or_empty(), reshape(&input))?.store(tx)?))
}

pub fn get_route(cx: &Snapshot, input: api::GetRouteInput) -> Result<api::GetRouteOutput> {
    Route::at(cx, &input.api_id, &input.route_id)?.reply(cx)
}

pub fn get_routes(cx: &Snapshot, input: api::GetRoutesInput) -> Result<api::GetRoutesOutput> {
    let (items, next_token) = Route::page(cx, &input.api_id, &paging(input.max_results, input.next_token))?;
    Ok(api::GetRoutesOutput { items, next_token })
}

pub fn delete_route(tx: &mut Tx, input: api::DeleteRouteInput) -> Result<()> {
    Route::at(tx, &input.api_id, &input.route_id)?.delete(tx)
}

pub fn update_route(tx: &mut Tx, input: api::UpdateRouteInput) -> Result<api::UpdateRouteOutput> {
    let route = Route::at(tx, input.api_id.or_empty(), input.route_id.or_empty())?;
    let mut parameters = route.request_parameters.clone();
    let mut route = route.changed(&input);
    parameters.extend(input.request_parameters.into_iter().flatten());
    route.request_parameters = parameters;
    set(&mut route.authorization_scopes, input.authorization_scopes);
    Ok(reshape(&route.store(tx)?))
}

pub fn delete_route_request_parameter(tx: &mut Tx, input: api::DeleteRouteRequestParameterInput) -> Result<()> {
    let (mut route, key) = (Route::at(tx, &input.api_id, &input.route_id)?, input.request_parameter_key);
    ensure!(
        route.request_parameters.remove(&key).is_some(),
        code::NOT_FOUND,
        [RequestParameterKey],
        "Invalid request parameter specified: {key}"
    );
    tx.put(route);
    Ok(())
}

impl Settings for api::RouteResponse {
    const KIND: &Kind =
        &Kind::new("apigateway:api-route-response", code::NOT_FOUND, "Invalid RouteResponse identifier specified: {}")
            .arn("apigateway:{region}::/apis/*/routeresponses/{id}")
            .terraform(&["aws_apigatewayv2_route_response"])
            .holds_no_data();

    type Owner = Id<Route>;

    fn admit(response: &RouteResponse, cx: &Snapshot) -> Result<()> {
        let api = cx.get::<Api>(&cx.get::<Route>(&response.owner)?.owner)?;
        api.admit_websocket(cx, "RouteResponses")?;
        let key = response.route_response_key.or_empty();
        require!(
            cx,
            SETTINGS,
            key == DEFAULT,
            [RouteResponseKey],
            "Currently, only $default is supported as a route response key: {key}"
        );
        for other in RouteResponse::all_in(cx, &response.owner).iter().filter(|other| other.id != response.id) {
            ensure!(
                other.route_response_key.or_empty() != key,
                code::CONFLICT,
                [RouteResponseKey, other.id.conflict()],
                "A response with the key {key} already exists"
            );
        }
        Ok(())
    }

    fn show(response: &mut RouteResponse, _: &Snapshot) {
        response.route_response_id = response.id.shown();
    }
}

pub fn create_route_response(
    tx: &mut Tx,
    input: api::CreateRouteResponseInput,
) -> Result<api::CreateRouteResponseOutput> {
    let route = Route::at(tx, input.api_id.or_empty(), input.route_id.or_empty())?;
    RouteResponse::new(tx, route.id, reshape(&input))?.save_and_reply(tx)
}

pub fn get_route_response(cx: &Snapshot, input: api::GetRouteResponseInput) -> Result<api::GetRouteResponseOutput> {
    let route = Route::at(cx, &input.api_id, &input.route_id)?;
    RouteResponse::at(cx, route.id.as_str(), &input.route_response_id)?.reply(cx)
}

pub fn get_route_responses(cx: &Snapshot, input: api::GetRouteResponsesInput) -> Result<api::GetRouteResponsesOutput> {
    let route = Route::at(cx, &input.api_id, &input.route_id)?;
    let (items, next_token) = RouteResponse::page(cx, route.id.as_str(), &paging(input.max_results, input.next_token))?;
    Ok(api::GetRouteResponsesOutput { items, next_token })
}

pub fn update_route_response(
    tx: &mut Tx,
    input: api::UpdateRouteResponseInput,
) -> Result<api::UpdateRouteResponseOutput> {
    let route = Route::at(tx, input.api_id.or_empty(), input.route_id.or_empty())?;
    RouteResponse::at(tx, route.id.as_str(), input.route_response_id.or_empty())?.changed(&input).save_and_reply(tx)
}

pub fn delete_route_response(tx: &mut Tx, input: api::DeleteRouteResponseInput) -> Result<()> {
    let route = Route::at(tx, &input.api_id, &input.route_id)?;
    RouteResponse::at(tx, route.id.as_str(), &input.route_response_id)?.delete(tx)
}
