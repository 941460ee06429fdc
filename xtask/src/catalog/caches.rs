//! ElastiCache's node types and engine versions, which cfn-lint holds as JSON Schema.

use anyhow::{Context, Result};
use serde_json::Value as Json;

use super::table::{Table, list};
use crate::files::Output;
use crate::sources::CFN_LINT;

fn schema(name: &str) -> Result<Json> {
    CFN_LINT.json(&format!("cfnlint/data/schemas/extensions/aws_elasticache_cachecluster/{name}.json"))
}

fn values(schema: &Json) -> impl Iterator<Item = &str> {
    schema["enum"].as_array().into_iter().flatten().filter_map(Json::as_str)
}

pub fn generate(output: Output) -> Result<()> {
    let mut node_types = Table::new(["region", "node types"]);
    let by_region = schema("cachenodetype_enum")?;
    for (region, offered) in by_region.as_object().context("cfn-lint has moved its cache node types")? {
        if offered.is_object() {
            node_types.push([region, &list(values(offered).filter_map(|name| name.strip_prefix("cache.")))])?;
        }
    }
    node_types.put(output, "elasticache/node-types.tsv", "cfn-lint")?;

    let mut versions = Table::new(["engine", "versions"]);
    for rule in schema("engine_version")?["allOf"].as_array().context("cfn-lint has moved its cache versions")? {
        if let Some(engine) = rule["if"]["properties"]["Engine"]["const"].as_str() {
            versions.push([engine, &list(values(&rule["then"]["properties"]["EngineVersion"]))])?;
        }
    }
    versions.put(output, "elasticache/versions.tsv", "cfn-lint")
}
