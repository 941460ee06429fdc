//! Tells what a file is. It holds secrets, so no error repeats any of it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use mocklord_engine::text;
use serde_json::error::Category;
use serde_json::{Map, Value as Json};

use super::{Deployment, scopes, shown};
use crate::state;

const MOST_MEBIBYTES: u64 = 512;
/// How a zip archive starts, which a saved plan is.
const ZIP: &[u8] = b"PK\x03\x04";
const GZIP: &[u8] = b"\x1f\x8b";
const STATE_VERSION: u64 = 4;
const FORMS: &str = "give a state file, or what `terraform show -json` prints for a state or a plan";

impl Deployment {
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let deployment = read_bytes(path).and_then(|bytes| Self::parse(&name, &bytes));
        deployment.with_context(|| format!("cannot start from {name}"))
    }

    pub(super) fn parse(name: &str, bytes: &[u8]) -> Result<Self> {
        let document = parse_json(bytes)?;
        let has = |member: &str| document.get(member).is_some();
        ensure!(!has("encrypted_data"), "it is encrypted; give what `tofu show -json` prints for it");
        ensure!(!has("sops"), "it is encrypted with SOPS; decrypt it first");
        ensure!(!has("@level"), "it is the log of a command; {FORMS}");
        ensure!(!has("backend"), "it only says where the state is; `terraform state pull` prints the state");
        let is_shown = has("format_version");
        let (state, variables, mut secrets) = match document["version"].as_u64() {
            _ if is_shown => shown::read(document)?,
            Some(STATE_VERSION) if has("lineage") || has("resources") => (document, Map::new(), Vec::new()),
            Some(version) if has("lineage") || has("modules") => {
                bail!("its format is version {version}; Terraform 0.12 and later write version {STATE_VERSION}")
            }
            _ => bail!("it is neither a state nor a plan; {FORMS}"),
        };
        check(&state)?;
        secrets.extend(state::sensitive_values(&state).cloned());
        let (home, whereabouts) = scopes::of(&state, is_shown);
        Ok(Self { name: name.into(), state, is_shown, variables, home, whereabouts, secrets })
    }
}

/// A pipe tells its size only by its end.
fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let limit = MOST_MEBIBYTES << 20;
    let file = File::open(path)?;
    let mut size = file.metadata()?.len();
    let mut bytes = Vec::new();
    if size <= limit {
        size = file.take(limit + 1).read_to_end(&mut bytes)? as u64;
    }
    ensure!(size <= limit, "it is larger than {MOST_MEBIBYTES} MiB");
    Ok(bytes)
}

fn parse_json(bytes: &[u8]) -> Result<Json> {
    ensure!(!bytes.starts_with(ZIP), "it is a saved plan; give what `terraform show -json` prints for it");
    ensure!(!bytes.starts_with(GZIP), "it is compressed; unpack it first");
    let text = text::decode(bytes).map_err(|error| anyhow!("{error}, so it may be encrypted or cut short"))?;
    let mut documents = serde_json::Deserializer::from_str(&text).into_iter::<Json>();
    let first = documents.next().context("it is empty")?.map_err(|error| match error.classify() {
        Category::Eof => anyhow!("it is cut short at line {}", error.line()),
        _ => anyhow!("it is not JSON at line {}, column {}; {FORMS}", error.line(), error.column()),
    })?;
    ensure!(documents.next().is_none() || first.get("@level").is_some(), "more text follows its JSON; {FORMS}");
    Ok(first)
}

/// What is passed over here would be taken for something that is not deployed.
fn check(state: &Json) -> Result<()> {
    let resources = &state["resources"];
    ensure!(resources.is_array() || resources.is_null(), "its `resources` are not a list");
    for (index, resource) in state::items(resources).enumerate() {
        let is_named = ["mode", "type", "name", "provider"].iter().all(|member| resource[member].is_string());
        ensure!(is_named, "its resource number {} lacks a mode, a type, a name or a provider", index + 1);
        let has_attributes = |instance: &Json| instance["attributes"].is_object();
        let is_whole = resource["instances"].as_array().is_some_and(|all| all.iter().all(has_attributes));
        ensure!(is_whole, "its resource number {} has no instances with `attributes`", index + 1);
        let mut versions = state::items(&resource["instances"]).map(|instance| &instance["schema_version"]);
        let are_whole = versions.all(|version| version.is_u64() || version.is_null());
        ensure!(are_whole, "its resource number {} has a `schema_version` that is no whole number", index + 1);
    }
    Ok(())
}
