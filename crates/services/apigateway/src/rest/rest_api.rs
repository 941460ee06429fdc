//! REST APIs.

use mocklord_core::access::{Delivery, Job};
use mocklord_core::policy::PolicyKind;
use serde_json::Value as Json;

use super::api::{self, EndpointType, IpAddressType};
use super::patch::Paths;
use super::{ApiResource, Authorizer, RestApi, Stage, model, paging, plan};
use crate::backend::Invocations;
use crate::prelude::*;

const LARGEST_PAYLOAD: i32 = 10_485_760;

impl Settings for api::RestApi {
    const KIND: &Kind = &Kind::new("apigateway:restapi", code::NOT_FOUND, "Invalid API identifier specified {}")
        .arn("apigateway:{region}::/restapis/{id}")
        .terraform(&["aws_api_gateway_rest_api", "aws_api_gateway_rest_api_policy"])
        .holds_no_data()
        .named_by("name")
        .in_use(
            code::BAD_REQUEST,
            "Deleting RestApi {} failed. Please remove all base path mappings related to the RestApi in your domains.",
        );
    const ID_LENGTH: usize = 10;

    type Owner = ();

    fn admit(api: &RestApi, cx: &Snapshot) -> Result<()> {
        require!(cx, SETTINGS, api.name.given().is_some(), [name], "Name must be non-empty");
        require!(
            cx,
            SETTINGS,
            api.minimum_compression_size.is_none_or(|size| (0..=LARGEST_PAYLOAD).contains(&size)),
            [minimumCompressionSize],
            "Invalid minimum compression size, must be between 0 and {LARGEST_PAYLOAD}"
        );
        if let Some(policy) = api.policy.given() {
            let invalid = |error: Error| {
                let message = format!(
                    "Invalid policy document. Please check the policy syntax and ensure that Principals are valid. {}",
                    error.message()
                );
                error.with_message(message).also_about(crate::parameter_names::policy)
            };
            PolicyKind::Resource.admit(cx, policy, code::BAD_REQUEST).map_err(invalid)?;
        }
        let Some(endpoint) = &api.endpoint_configuration else { return Ok(()) };
        require!(
            cx,
            SETTINGS,
            !endpoint.types.is_empty(),
            [types],
            "REGIONAL Configuration and EDGE Configuration cannot be both DISABLED."
        );
        require!(
            cx,
            SETTINGS,
            endpoint.types.len() <= 1,
            [types],
            "Cannot create an api with multiple Endpoint Types."
        );
        require!(
            cx,
            SETTINGS,
            api.is_private() || endpoint.vpc_endpoint_ids.is_empty(),
            [types, vpcEndpointIds],
            "VPCEndpoints can only be specified with PRIVATE apis."
        );
        require!(
            cx,
            SETTINGS,
            !api.is_private() || endpoint.ip_address_type != Some(IpAddressType::Ipv4),
            [types, ipAddressType],
            "Only dualstack ipAddressType is supported for Private APIs."
        );
        Ok(())
    }

    fn tags(&mut self) -> Option<&mut TagMap> {
        Some(&mut self.tags)
    }

    fn show(api: &mut RestApi, cx: &Snapshot) {
        let own = format!("\"{}/", cx.scope().arn("execute-api", &api.id));
        api.settings.id = api.id.shown();
        api.policy = api.policy.given().map(|policy| escaped(&policy.replace("\"execute-api:/", &own)));
    }

    fn jobs(api: &RestApi, cx: &Snapshot) -> Vec<Job> {
        api.invocations(cx).jobs
    }

    fn deliveries(api: &RestApi, cx: &Snapshot) -> Vec<Delivery> {
        api.invocations(cx).deliveries
    }
}

/// AWS shows a policy as the inside of a JSON string.
pub fn escaped(policy: &str) -> String {
    let quoted = Json::from(policy).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

pub fn default_address_type(is_private: bool) -> IpAddressType {
    if is_private { IpAddressType::Dualstack } else { IpAddressType::Ipv4 }
}

impl RestApi {
    /// Stores a new one, with its root resource and the models that every API starts with.
    pub fn create(tx: &mut Tx, mut settings: api::RestApi) -> Result<Self> {
        let edge = || api::EndpointConfiguration { types: vec![EndpointType::Edge], ..Default::default() };
        let endpoint = settings.endpoint_configuration.get_or_insert_with(edge);
        endpoint.ip_address_type.get_or_insert(default_address_type(endpoint.types.contains(&EndpointType::Private)));
        settings.api_key_source.get_or_insert(api::ApiKeySourceType::Header);
        settings.disable_execute_api_endpoint.get_or_insert(false);
        settings.api_status = Some(api::ApiStatus::Available);
        settings.created_date = Some(tx.now());
        let root = ApiResource::new_id(tx, "root-resource-id")?;
        settings.root_resource_id = root.shown();
        let api = Self::new(tx, (), settings)?;
        let id = api.id.clone();
        api.save(tx)?;
        let settings = api::Resource { path: Some("/".into()), ..Default::default() };
        tx.put(ApiResource { id: root, owner: id.clone(), settings });
        model::create_defaults(tx, &id)?;
        tx.edit(&id)
    }

    pub fn is_private(&self) -> bool {
        self.endpoint_configuration.iter().any(|endpoint| endpoint.types.contains(&EndpointType::Private))
    }

    fn invocations<'a>(&self, cx: &'a Snapshot) -> Invocations<'a> {
        let stages = cx.linked::<Stage, _>(&self.id).filter_map(|stage| stage.stage_name.clone());
        let mut invocations = Invocations::new(cx, self.id.as_str(), stages);
        for resource in ApiResource::all_in(cx, &self.id) {
            for (verb, method) in &resource.resource_methods {
                if let Some(integration) = &method.method_integration {
                    let request = Invocations::request(verb, resource.path.or_empty());
                    invocations.add_integration(&request, integration.uri.or_empty(), integration.credentials.given());
                }
                if let Some(it) = method.authorizer().and_then(|id| Authorizer::within(cx, &self.id, id)) {
                    invocations.add_authorizer(
                        it.id.as_str(),
                        it.authorizer_uri.or_empty(),
                        it.authorizer_credentials.given(),
                    );
                }
            }
        }
        invocations
    }
}

pub fn create_rest_api(tx: &mut Tx, input: api::CreateRestApiInput) -> Result<api::RestApi> {
    require!(
        tx,
        SETTINGS,
        input.description.as_deref() != Some(""),
        [description],
        "Description cannot be an empty string"
    );
    Ok(RestApi::create(tx, reshape(&input))?.describe(tx))
}

pub fn get_rest_api(cx: &Snapshot, input: api::GetRestApiInput) -> Result<api::RestApi> {
    Ok(cx.get::<RestApi>(&input.rest_api_id)?.describe(cx))
}

pub fn get_rest_apis(cx: &Snapshot, input: api::GetRestApisInput) -> Result<api::GetRestApisOutput> {
    let paging = paging(input.limit, input.position);
    let (items, position) = paging.described(cx, paging.records::<RestApi>(cx))?;
    Ok(api::GetRestApisOutput { items, position })
}

pub fn update_rest_api(tx: &mut Tx, input: api::UpdateRestApiInput) -> Result<api::RestApi> {
    const PATHS: Paths = Paths {
        replaced: "apiKeySource disableExecuteApiEndpoint endpointAccessMode minimumCompressionSize name policy securityPolicy version",
        open: "binaryMediaTypes description endpointConfiguration",
    };
    let mut api = tx.edit::<RestApi>(&input.rest_api_id)?;
    let was_private = api.is_private();
    PATHS.patch(tx, &mut api.settings, &input.patch_operations)?;
    let is_private = api.is_private();
    if let Some(endpoint) = api.endpoint_configuration.as_mut().filter(|_| is_private != was_private) {
        if is_private {
            endpoint.ip_address_type = Some(IpAddressType::Dualstack);
        } else {
            endpoint.vpc_endpoint_ids.clear();
        }
    }
    api.save(tx)
}

pub fn delete_rest_api(tx: &mut Tx, input: api::DeleteRestApiInput) -> Result<()> {
    let api = tx.get::<RestApi>(&input.rest_api_id)?;
    Stage::all_in(tx, &api.id).iter().for_each(|stage| plan::forget(tx, stage));
    api.delete(tx)
}
