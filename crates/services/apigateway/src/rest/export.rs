//! A REST API as an OpenAPI definition.

use super::method::request_parameter;
use super::{ApiResource, RestApi, Stage, api};
use crate::openapi::{self, INTEGRATION, Json, json};
use crate::prelude::*;

pub fn get_export(cx: &Snapshot, input: api::GetExportInput) -> Result<api::GetExportOutput> {
    let api = cx.get::<RestApi>(&input.rest_api_id)?;
    let stage = Stage::called(cx, &input.rest_api_id, &input.stage_name)?;
    let (host, name) = (format!("{}.execute-api.{}.amazonaws.com", api.id, cx.region()), stage.stage_name.or_empty());
    let info = json!({"title": api.name, "version": api.version.given().unwrap_or("1.0")});
    let head = match &*input.export_type {
        "oas30" => json!({"openapi": "3.0.1", "info": info, "servers": [{"url": format!("https://{host}/{name}")}]}),
        "swagger" => {
            json!({"swagger": "2.0", "info": info, "host": host, "basePath": format!("/{name}"), "schemes": ["https"]})
        }
        other => refuse!(code::BAD_REQUEST, [exportType], "No API exporter for type '{other}'"),
    };
    let extensions = input.parameters.get("extensions").map_or("", String::as_str);
    let with_integrations = extensions.split(',').any(|name| ["apigateway", "integrations"].contains(&name));
    let mut operations = Vec::new();
    for resource in ApiResource::all_in(cx, &api.id) {
        for (verb, method) in &resource.resource_methods {
            operations.push((resource.path.or_empty().into(), verb.clone(), operation(method, with_integrations)));
        }
    }
    let is_yaml = input.accepts.or_empty().ends_with("yaml");
    let file = format!("{}_{name}.{}", input.export_type, if is_yaml { "yaml" } else { "json" });
    Ok(api::GetExportOutput {
        body: Some(openapi::export(head, operations, is_yaml)?),
        content_disposition: Some(format!("attachment; filename=\"{}\"", file.escape_default())),
        content_type: Some("application/octet-stream".into()),
    })
}

fn operation(method: &api::Method, with_integration: bool) -> Json {
    let parameter = |(key, is_required): (&String, &bool)| {
        let place = key.split('.').nth(2)?.trim_start_matches("multivalue").trim_end_matches("string");
        Some(json!({"name": request_parameter(key, "method")?, "in": place, "required": is_required}))
    };
    let response = |status: &String| (status.clone(), json!({"description": format!("{status} response")}));
    let mut operation = json!({
        "parameters": Vec::from_iter(method.request_parameters.iter().filter_map(parameter)),
        "responses": BTreeMap::from_iter(method.method_responses.keys().map(response)),
    });
    if let Some(integration) = method.method_integration.as_ref().filter(|_| with_integration) {
        let integration = api::Integration { integration_responses: BTreeMap::new(), ..integration.clone() };
        operation[INTEGRATION] = openapi::extension(&integration);
    }
    operation
}
