//! The OpenAPI description, from the table of operations and the types that they read and write.

use hyper::StatusCode;
use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Value as Json, json};

use super::api::{Content, OPERATIONS, OUTPUTS, Operation};
use super::record::Name;
use crate::control::Refusal;

/// A body that cannot be read, a page of another origin, and a body or a head that is too large.
const REFUSALS_OF_ANY: [u16; 4] = [400, 403, 413, 431];

pub fn description() -> Json {
    let settings = SchemaSettings::draft2020_12().with(|it| it.definitions_path = "/components/schemas".into());
    let mut generator = settings.into_generator();
    let mut paths = json!({});
    for operation in OPERATIONS {
        paths[operation.path][operation.method.to_lowercase()] = describe(operation, &mut generator);
    }
    json!({
        "openapi": "3.1.0",
        "info": {"title": "Mocklord deployments", "version": env!("CARGO_PKG_VERSION")},
        "paths": paths,
        "components": {"schemas": generator.take_definitions(true)},
    })
}

fn describe(operation: &Operation, generator: &mut SchemaGenerator) -> Json {
    let names = operation.path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
    let parameters = Vec::from_iter(names.map(|name| {
        let schema = match name {
            "name" => generator.subschema_for::<Name>().to_value(),
            _ => json!({"type": "string", "enum": OUTPUTS.map(|(name, _)| name)}),
        };
        json!({"name": name, "in": "path", "required": true, "schema": schema})
    }));
    let mut described = json!({"operationId": operation.id, "summary": operation.summary, "parameters": parameters});
    if let Some(schema) = operation.body {
        // Only an operation on a deployment that exists can do without one.
        let is_required = !operation.path.contains('{');
        described["requestBody"] =
            json!({"required": is_required, "content": {"application/json": {"schema": schema(generator)}}});
    }
    let refusal = Content::Json(SchemaGenerator::subschema_for::<Refusal>);
    let refusals = REFUSALS_OF_ANY.iter().chain(operation.refusals).map(|&status| (status, &refusal));
    for (status, content) in refusals.chain([(operation.status, &operation.reply)]) {
        described["responses"][status.to_string()] = response(status, content, generator);
    }
    described
}

fn response(status: u16, content: &Content, generator: &mut SchemaGenerator) -> Json {
    let description = StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
    let content = match content {
        Content::Json(schema) => json!({"application/json": {"schema": schema(generator)}}),
        Content::Text => json!({"text/plain": {"schema": {"type": "string"}}}),
        Content::Nothing => return json!({"description": description}),
    };
    json!({"description": description, "content": content})
}
