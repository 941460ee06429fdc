//! HTTP and WebSocket APIs.

use mocklord_core::access::{Delivery, Job};

use super::api::{self, IntegrationType, ProtocolType};
use super::{Api, Authorizer, DEFAULT, Integration, Route, Stage, paging};
use crate::backend::{self, Invocations};
use crate::prelude::*;

const HTTP_SELECTIONS: [&str; 2] = ["$request.method $request.path", "${request.method} ${request.path}"];
const KEY_SELECTION: &str = "$request.header.x-api-key";

impl Settings for api::Api {
    const KIND: &Kind = &Kind::new("apigateway:api", code::NOT_FOUND, "Invalid API identifier specified: {}")
        .arn("apigateway:{region}::/apis/{id}")
        .terraform(&["aws_apigatewayv2_api"])
        .holds_no_data()
        .in_use(
            code::BAD_REQUEST,
            "Deleting API {} failed. Please remove all API mappings for the API from your custom domain names.",
        );
    const ID_LENGTH: usize = 10;

    type Owner = ();

    fn admit(api: &Api, cx: &Snapshot) -> Result<()> {
        require!(cx, SETTINGS, api.name.given().is_some(), [Name], "Name must be non-empty");
        let selection = api.route_selection_expression.or_empty();
        if api.is_http() {
            require!(
                cx,
                SETTINGS,
                HTTP_SELECTIONS.contains(&selection),
                [RouteSelectionExpression],
                "Route selection expression is currently limited to \"${{request.method}} ${{request.path}}\" for HTTP APIs: {selection}"
            );
        } else {
            let is_of_body = selection.contains("request.body") || !selection.contains("request.");
            require!(
                cx,
                SETTINGS,
                !selection.is_empty() && is_of_body,
                [RouteSelectionExpression],
                "Invalid routeSelectionExpression: '{selection}'"
            );
        }
        api.cors_configuration.iter().try_for_each(|cors| api.admit_cors(cx, cors))
    }

    fn tags(&mut self) -> Option<&mut TagMap> {
        Some(&mut self.tags)
    }

    fn show(api: &mut Api, cx: &Snapshot) {
        let scheme = if api.is_http() { "https" } else { "wss" };
        api.api_endpoint = Some(format!("{scheme}://{}.execute-api.{}.amazonaws.com", api.id, cx.region()));
        api.api_id = api.id.shown();
    }

    fn jobs(api: &Api, cx: &Snapshot) -> Vec<Job> {
        api.invocations(cx).jobs
    }

    fn deliveries(api: &Api, cx: &Snapshot) -> Vec<Delivery> {
        api.invocations(cx).deliveries
    }
}

impl Api {
    pub fn create(tx: &mut Tx, settings: api::Api) -> Result<Self> {
        let mut api = Self::new(tx, (), api::Api { created_date: Some(tx.now()), ..settings })?;
        if api.is_http() {
            api.route_selection_expression.get_or_insert_with(|| HTTP_SELECTIONS[0].into());
        }
        api.api_key_selection_expression.get_or_insert_with(|| KEY_SELECTION.into());
        api.disable_execute_api_endpoint.get_or_insert(false);
        api.ip_address_type.get_or_insert(api::IpAddressType::Ipv4);
        let id = api.id.clone();
        api.save(tx)?;
        tx.edit(id)
    }

    pub fn is_http(&self) -> bool {
        self.protocol_type == Some(ProtocolType::Http)
    }

    /// Refuses a feature that only WebSocket APIs have.
    pub(super) fn admit_websocket(&self, cx: &Snapshot, feature: &str) -> Result<()> {
        require!(
            cx,
            SETTINGS,
            !self.is_http(),
            [ApiId],
            "{feature} are currently not supported for the protocol type HTTP"
        );
        Ok(())
    }

    fn admit_cors(&self, cx: &Snapshot, cors: &api::Cors) -> Result<()> {
        require!(
            cx,
            SETTINGS,
            self.is_http(),
            [CorsConfiguration, ProtocolType],
            "CORS is not supported for the protocol type WEBSOCKET"
        );
        for origin in &cors.allow_origins {
            require!(
                cx,
                SETTINGS,
                origin != "*" || cors.allow_credentials != Some(true),
                [AllowCredentials, AllowOrigins],
                "allow-credentials is not supported if 'allow-origin' is *"
            );
            let is_origin = ["*", "null"].contains(&&**origin) || origin.contains("://");
            require!(
                cx,
                SETTINGS,
                is_origin,
                [AllowOrigins, About::value(origin)],
                "Invalid format for origin {origin}"
            );
        }
        Ok(())
    }

    /// Makes or changes the route, the integration and the stage that AWS manages for an API with a `Target`.
    fn aim(&self, tx: &mut Tx, target: Option<String>, key: Option<String>, role: Option<String>) -> Result<()> {
        let managed = tx.linked::<Route, _>(&self.id).find(|route| route.api_gateway_managed == Some(true));
        let mut route = match managed {
            Some(route) => Arc::unwrap_or_clone(route),
            None if target.given().is_none() => return Ok(()),
            None => self.create_managed_parts(tx)?,
        };
        let mut integration = tx.edit::<Integration>(route.integration().unwrap_or_default())?;
        if let Some(target) = target {
            let is_url = backend::is_url(&target);
            integration.integration_type =
                Some(if is_url { IntegrationType::HttpProxy } else { IntegrationType::AwsProxy });
            integration.integration_method = Some(if is_url { "ANY" } else { "POST" }.into());
            integration.payload_format_version = Some(if is_url { "1.0" } else { "2.0" }.into());
            integration.integration_uri = Some(target);
        }
        set_some(&mut integration.credentials_arn, role);
        integration.save(tx).map_err(|error| error.also_about(crate::parameter_names::Target))?;
        set_some(&mut route.route_key, key);
        route.store(tx).map(drop)
    }

    fn create_managed_parts(&self, tx: &mut Tx) -> Result<Route> {
        require!(
            tx,
            SETTINGS,
            self.is_http(),
            [Target, ProtocolType],
            "Quick create is only supported for the protocol type HTTP"
        );
        let api_gateway_managed = Some(true);
        let mut stage = Stage::blank(tx, &self.id, DEFAULT);
        if stage.stored(tx).is_none() {
            (stage.auto_deploy, stage.api_gateway_managed) = (Some(true), api_gateway_managed);
            stage.save(tx)?;
        }
        let settings = api::Integration { api_gateway_managed, ..Default::default() };
        let id = Integration::new_id(tx, "integration-id")?;
        let target = Some(format!("integrations/{id}"));
        tx.put(Integration { id, owner: self.id.clone(), settings });
        let settings =
            api::Route { api_gateway_managed, route_key: Some(DEFAULT.into()), target, ..Default::default() };
        Ok(Route { id: Route::new_id(tx, "route-id")?, owner: self.id.clone(), settings })
    }

    fn invocations<'a>(&self, cx: &'a Snapshot) -> Invocations<'a> {
        let stages = cx.linked::<Stage, _>(&self.id).filter_map(|stage| stage.stage_name.clone());
        let mut invocations = Invocations::new(cx, self.id.as_str(), stages);
        for route in Route::all_in(cx, &self.id) {
            if let Some(it) = route.integration().and_then(|id| Integration::within(cx, &self.id, id)) {
                let key = route.route_key.or_empty();
                let request =
                    key.split_once(' ').map_or(key.into(), |(method, path)| Invocations::request(method, path));
                invocations.add_integration(&request, it.integration_uri.or_empty(), it.credentials_arn.given());
            }
            if let Some(it) = route.authorizer().and_then(|id| Authorizer::within(cx, &self.id, id)) {
                invocations.add_authorizer(
                    it.id.as_str(),
                    it.authorizer_uri.or_empty(),
                    it.authorizer_credentials_arn.given(),
                );
            }
        }
        invocations
    }
}

pub fn create_api(tx: &mut Tx, input: api::CreateApiInput) -> Result<api::CreateApiOutput> {
    let api = Api::create(tx, reshape(&input))?;
    api.aim(tx, input.target, input.route_key, input.credentials_arn)?;
    api.reply(tx)
}

pub fn get_api(cx: &Snapshot, input: api::GetApiInput) -> Result<api::GetApiOutput> {
    cx.get::<Api>(&input.api_id)?.reply(cx)
}

pub fn get_apis(cx: &Snapshot, input: api::GetApisInput) -> Result<api::GetApisOutput> {
    let paging = paging(input.max_results, input.next_token);
    let (items, next_token) = paging.described(cx, paging.records::<Api>(cx))?;
    Ok(api::GetApisOutput { items, next_token })
}

pub fn update_api(tx: &mut Tx, input: api::UpdateApiInput) -> Result<api::UpdateApiOutput> {
    let api = tx.edit::<Api>(input.api_id.or_empty())?.changed(&input);
    if input.target.is_some() || input.route_key.is_some() || input.credentials_arn.is_some() {
        api.aim(tx, input.target, input.route_key, input.credentials_arn)?;
    }
    api.save_and_reply(tx)
}

pub fn delete_cors_configuration(tx: &mut Tx, input: api::DeleteCorsConfigurationInput) -> Result<()> {
    tx.update::<Api>(&input.api_id, |api| api.cors_configuration = None).map(drop)
}

pub fn delete_api(tx: &mut Tx, input: api::DeleteApiInput) -> Result<()> {
    tx.get::<Api>(&input.api_id)?.delete(tx)
}
