//! Deployments.

use super::patch::Paths;
use super::{ApiResource, Deployment, RestApi, Stage, api, paging};
use crate::prelude::*;
use crate::stage;

impl Settings for api::Deployment {
    const KIND: &Kind =
        &Kind::new("apigateway:deployment", code::NOT_FOUND, "Invalid Deployment identifier specified: {}")
            .arn("apigateway:{region}::/restapis/*/deployments/{id}")
            .terraform(&["aws_api_gateway_deployment"])
            .holds_no_data()
            .ordered_by_arrival(forget_methods);

    type Owner = Id<RestApi>;

    fn show(deployment: &mut Deployment, _: &Snapshot) {
        deployment.settings.id = deployment.id.shown();
    }
}

/// A deployment has the methods that were there when it was made.
fn forget_methods(description: &mut serde_json::Value) {
    description.as_object_mut().and_then(|members| members.remove("apiSummary"));
}

/// The methods of an API by their paths, if it can be deployed.
fn summary(cx: &Snapshot, api: &RestApi) -> Result<BTreeMap<String, BTreeMap<String, api::MethodSnapshot>>> {
    let mut summary = BTreeMap::<_, BTreeMap<_, _>>::new();
    for resource in cx.linked::<ApiResource, _>(&api.id) {
        let path = resource.path.or_empty();
        for (verb, method) in &resource.resource_methods {
            let is_integrated = method.method_integration.is_some();
            require!(
                cx,
                PARTS,
                is_integrated,
                [resource.id.conflict()],
                "No integration defined for method {verb} {path}"
            );
            summary.entry(path.to_owned()).or_default().insert(verb.clone(), reshape(method));
        }
    }
    require!(cx, PARTS, !summary.is_empty(), [restApiId], "The REST API doesn't contain any methods");
    require!(
        cx,
        PARTS,
        !api.is_private() || api.policy.given().is_some(),
        [restApiId],
        "Private REST API doesn't have a resource policy attached to it"
    );
    Ok(summary)
}

pub fn create_deployment(tx: &mut Tx, input: api::CreateDeploymentInput) -> Result<api::Deployment> {
    let api = tx.get::<RestApi>(&input.rest_api_id)?;
    let settings = api::Deployment {
        api_summary: summary(tx, &api)?,
        created_date: Some(tx.now()),
        description: input.description.clone(),
        id: None,
    };
    let deployment = Deployment::new(tx, api.id.clone(), settings)?.save(tx)?;
    let existing = input.stage_name.given().and_then(|name| tx.find::<Stage>(stage::id(api.id.as_str(), name)));
    require!(
        tx,
        PARTS,
        input.canary_settings.is_none() || existing.is_some(),
        [stageName, canarySettings],
        "Invalid deployment content specified.Stage {} must already be created before making a canary release deployment",
        input.stage_name.or_empty()
    );
    if let Some(name) = input.stage_name.given() {
        let stage = existing.map_or_else(|| Stage::blank(tx, &api.id, name), Arc::unwrap_or_clone);
        deploy_to(stage, &deployment, input).save(tx)?;
    }
    Ok(api::Deployment { api_summary: BTreeMap::new(), ..deployment })
}

fn deploy_to(mut stage: Stage, deployment: &api::Deployment, input: api::CreateDeploymentInput) -> Stage {
    let deployment_id = deployment.id.clone();
    match input.canary_settings {
        Some(api::DeploymentCanarySettings { percent_traffic, stage_variable_overrides, use_stage_cache }) => {
            stage.canary_settings =
                Some(api::CanarySettings { deployment_id, percent_traffic, stage_variable_overrides, use_stage_cache });
        }
        None => stage.deployment_id = deployment_id,
    }
    set_given!(stage, input: cache_cluster_enabled cache_cluster_size tracing_enabled);
    set_some(&mut stage.description, input.stage_description);
    stage.variables.extend(input.variables);
    stage
}

pub fn get_deployment(cx: &Snapshot, input: api::GetDeploymentInput) -> Result<api::Deployment> {
    let mut shown = Deployment::at(cx, &input.rest_api_id, &input.deployment_id)?.describe(cx);
    if !input.embed.iter().any(|name| name.eq_ignore_ascii_case("apisummary")) {
        shown.api_summary.clear();
    }
    Ok(shown)
}

pub fn get_deployments(cx: &Snapshot, input: api::GetDeploymentsInput) -> Result<api::GetDeploymentsOutput> {
    let (items, position) = Deployment::page(cx, &input.rest_api_id, &paging(input.limit, input.position))?;
    Ok(api::GetDeploymentsOutput { items, position })
}

pub fn update_deployment(tx: &mut Tx, input: api::UpdateDeploymentInput) -> Result<api::Deployment> {
    const PATHS: Paths = Paths::replacing("description");
    Deployment::at(tx, &input.rest_api_id, &input.deployment_id)?.patch(tx, &PATHS, &input.patch_operations)
}

pub fn delete_deployment(tx: &mut Tx, input: api::DeleteDeploymentInput) -> Result<()> {
    let deployment = Deployment::at(tx, &input.rest_api_id, &input.deployment_id)?;
    let user = tx.linked::<Stage, _>(&deployment.owner).find(|stage| stage.deployment_id == deployment.id.shown());
    stage::admit_unused_deployment(tx, user.as_ref().map(|stage| &stage.id))?;
    deployment.delete(tx)
}
