//! The routes of all of AWS's REST services.

use std::fs;

use anyhow::{Context, Result};

use super::table::Table;
use crate::codegen::botocore::Model;
use crate::files::Output;
use crate::sources::BOTOCORE;

pub fn generate(output: Output) -> Result<()> {
    let mut table = Table::new(["signing name", "method", "path", "query", "headers", "action"]);
    for file in newest_models()? {
        let model: Model = BOTOCORE.json(&file)?;
        let service = model.metadata.signing_name();
        for route in model.routes() {
            let path = without_label_names(route.path);
            table.push([service, route.method, &path, &route.query, &route.headers, route.action])?;
        }
    }
    table.put(output, "routes.tsv", "botocore")
}

/// The file of each service's newest model. A model's folder is named for its date.
fn newest_models() -> Result<Vec<String>> {
    let mut files = Vec::new();
    for service in fs::read_dir(BOTOCORE.folder()?.join("botocore/data"))? {
        let service = service?.path();
        if service.is_dir() {
            let newest = fs::read_dir(&service)?.flatten().map(|version| version.path()).max();
            let newest = newest.with_context(|| format!("{} holds no model", service.display()))?;
            files.push(newest.join("service-2.json.gz").display().to_string());
        }
    }
    Ok(files)
}

/// Makes `/{}/{+}` of `/{Bucket}/{Key+}`.
fn without_label_names(path: &str) -> String {
    let segments = path.split('/').map(|segment| match segment.strip_prefix('{') {
        Some(label) if label.ends_with("+}") => "{+}",
        Some(_) => "{}",
        None => segment,
    });
    Vec::from_iter(segments).join("/")
}
