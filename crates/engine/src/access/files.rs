//! Reads policies from the files that users keep them in.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use mocklord_core::policy::{Controls, Effect, Policy, PolicyKind};
use serde_json::Value as Json;

use crate::text;

/// Of one file, in bytes. IAM's own limits are far below it.
const LARGEST: u64 = 4 << 20;

/// The members in which the AWS CLI's replies hold a document, or something that holds one.
const WRAPPERS: [&str; 5] = ["PolicyVersion", "Document", "PolicyDocument", "Policy", "Content"];

/// The identity policies in a file: one document, a list of them, or what the AWS CLI prints for one.
pub fn identity_policies(path: &Path) -> Result<Vec<Policy>> {
    policies(path, &[PolicyKind::Identity]).with_context(|| format!("cannot use the policy {}", path.display()))
}

/// The policies of an organization. Those that name principals control resources. Of the others, each file that allows
/// anything is one level, and those that only deny stand beside a policy that allows all.
pub fn controls(paths: &[PathBuf]) -> Result<Controls> {
    let mut controls = Controls::default();
    for path in paths {
        let all = policies(path, &[PolicyKind::Identity, PolicyKind::Resource]);
        let all = all.with_context(|| format!("cannot use the control policy {}", path.display()))?;
        let names_principals = |policy: &Policy| policy.document().is_some_and(|it| it.principals().next().is_some());
        let (of_resources, mut level): (Vec<_>, Vec<_>) = all.into_iter().partition(names_principals);
        let mut statements = level.iter().filter_map(Policy::document).flat_map(|document| &document.statements);
        if !statements.any(|statement| statement.effect == Effect::Allow) {
            level.push(Policy::allowing_all("FullAWSAccess"));
        }
        controls.resource.extend(of_resources);
        controls.service.push(level);
    }
    Ok(controls)
}

/// Each is of the first of these kinds that takes it.
fn policies(path: &Path, kinds: &[PolicyKind]) -> Result<Vec<Policy>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(LARGEST + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= LARGEST, "it is larger than {} MiB", LARGEST >> 20);
    let text = text::decode(&bytes).map_err(|error| anyhow!("line {}: {error}", error.line))?;
    let documents = match serde_json::from_str(&text).context("it is not JSON")? {
        Json::Array(documents) => documents,
        document => vec![document],
    };
    ensure!(!documents.is_empty(), "its list is empty");
    let file = path.file_name().unwrap_or_default().to_string_lossy();
    let is_alone = documents.len() == 1;
    let parsed = |(index, document): (usize, Json)| {
        let name = if is_alone { file.to_string() } else { format!("policy {} in {file}", index + 1) };
        let text = unwrapped(document).to_string();
        match kinds.iter().find(|kind| kind.parse(&text).is_ok()) {
            Some(kind) => Ok(Policy::new(name, *kind, &text)),
            None => bail!("IAM would refuse {name}: {}", kinds[0].parse(&text).err().unwrap_or_default()),
        }
    };
    documents.into_iter().enumerate().map(parsed).collect()
}

fn unwrapped(mut document: Json) -> Json {
    match WRAPPERS.iter().find_map(|name| document.get_mut(name).map(Json::take)) {
        Some(Json::String(text)) => serde_json::from_str(&text).unwrap_or(Json::String(text)),
        Some(inner) => unwrapped(inner),
        None => document,
    }
}
