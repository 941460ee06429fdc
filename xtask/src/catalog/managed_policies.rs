//! IAM's AWS managed policies.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use super::table::Table;
use crate::files::Output;
use crate::sources::MOTO;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Policy {
    path: String,
    default_version_id: String,
    create_date: String,
    update_date: String,
    document: Value,
}

pub fn generate(output: Output) -> Result<()> {
    let module = MOTO.text("moto/iam/aws_managed_policies.py")?;
    let json = module.split(r#"""""#).nth(1).context("moto has moved its managed policies")?;
    let mut table = Table::new(["name", "path", "default version", "created", "updated", "document"]);
    for (name, mut policy) in serde_json::from_str::<BTreeMap<String, Policy>>(json)? {
        policy.document.sort_all_objects();
        let [created, updated] = [&policy.create_date, &policy.update_date].map(|time| time.replace("+00:00", "Z"));
        let document = policy.document.to_string();
        table.push([&name, &policy.path, &policy.default_version_id, &created, &updated, &document])?;
    }
    table.put(output, "iam/managed-policies.tsv", "moto")
}
