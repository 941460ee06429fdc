//! Two of the layers of safety: the copy loses what would act on the world, and its backend is forced to a local one.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use mocklord_terraform::hcl::{Block, Span};
use serde_json::{Value as Json, json};

use super::copy::Copy;
use super::editor::Editor;
use crate::Settings;
use crate::configuration::Module;

pub const REMOTE_STATE: &str = "terraform_remote_state";

/// Leaves out the state's settings, provisioners, imports, and where a remote state lies.
pub fn strip(module: &Module, copy: &Copy, editor: &mut Editor, settings: &Settings) -> Result<()> {
    if !settings.safety.copy {
        return Ok(());
    }
    for source in &module.sources {
        let mut spans: Vec<&Span> = source.file.body.blocks("import").map(|block| &block.span).collect();
        for block in source.file.body.all_blocks() {
            let is_dropped = |inner: &&Block| match (&*block.kind, &*inner.kind) {
                ("terraform", "backend" | "cloud" | "encryption" | "state_store") | ("lifecycle", "action_trigger") => {
                    true
                }
                ("resource" | "removed", "provisioner" | "connection") => !settings.allowances.provisioners,
                _ => false,
            };
            spans.extend(block.body.blocks.iter().filter(is_dropped).map(|inner| &inner.span));
            if is_remote_state(block) {
                spans.extend(
                    ["config", "workspace"].into_iter().filter_map(|name| Some(&block.body.attribute(name)?.span)),
                );
            }
        }
        editor.remove(copy, source, spans)?;
    }
    Ok(())
}

pub fn is_remote_state(block: &Block) -> bool {
    block.kind == "data" && block.label(0) == REMOTE_STATE
}

pub fn force_local_backend(copy: &Copy, editor: &mut Editor) -> Result<()> {
    editor.add_override(copy, Path::new(""), json!({"terraform": {"backend": {"local": {}}}}))
}

/// Checks Terraform's own record of the backend that `init` has set up.
pub fn check_backend(copy: &Copy) -> Result<()> {
    let record = fs::read(copy.folder.join(".terraform/terraform.tfstate")).unwrap_or_default();
    let backend = serde_json::from_slice::<Json>(&record).unwrap_or_default()["backend"].take();
    let has_settings =
        backend["config"].as_object().is_some_and(|config| config.values().any(|value| !value.is_null()));
    ensure!(
        backend["type"] == "local" && !has_settings,
        "the stack cannot be made safe: its backend could not be replaced with a local one"
    );
    Ok(())
}

/// `prevent_destroy` guards a real deployment, and would only keep the copy's destruction from being tried.
pub fn allow_destruction(module: &Module, copy: &Copy, editor: &mut Editor) -> Result<()> {
    module.sources.iter().try_for_each(|source| {
        let lifecycles = source.file.body.blocks("resource").flat_map(|resource| resource.body.blocks("lifecycle"));
        editor.remove(copy, source, lifecycles.filter_map(|it| Some(&it.body.attribute("prevent_destroy")?.span)))
    })
}
