//! What a layer offers, and which layer each `terraform_remote_state` means.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde_json::Value as Json;

use super::remote_state::{Key, Outputs, used_outputs};
use super::terragrunt::Unit;
use super::{Stack, safety};
use crate::Settings;
use crate::text::mentions;

/// What an applied layer offers to the stacks above it.
#[derive(Clone)]
pub struct Published {
    pub folder: PathBuf,
    pub outputs: Outputs,
    pub types: BTreeSet<String>,
    /// What a remote state may call it: by its name, its folder's, or the place of its state.
    names: BTreeSet<String>,
    pub has_guesses: bool,
    /// The locals and inputs of a Terragrunt unit.
    pub unit_values: Option<Json>,
}

impl Stack {
    /// `state` is Terraform's after the apply.
    pub fn publish(&self, settings: &Settings, state: &Json) -> Published {
        let folder = self.unit.as_ref().map_or(&self.copy.original, Unit::home).clone();
        let backends =
            self.configuration.root().blocks("terraform").flat_map(|(_, block)| block.body.blocks("backend"));
        let keys = backends.flat_map(|backend| ["key", "prefix"].map(|name| backend.body.text(name))).flatten();
        let names = keys.chain(folder.file_name().and_then(|name| name.to_str())).chain([&*settings.name]);
        Published {
            outputs: state["outputs"].as_object().cloned().unwrap_or_default(),
            types: self.configuration.types(),
            names: names.map(str::to_owned).collect(),
            has_guesses: !self.guesses.is_empty(),
            unit_values: self.unit.as_ref().map(Unit::values),
            folder,
        }
    }

    /// The layer that answers each remote state: one that it names, or else one that no other of its module names and that has an
    /// output which is used.
    pub(super) fn match_layers<'a>(&self, layers: &'a [Published]) -> BTreeMap<Key, &'a Published> {
        let mut candidates = Vec::new();
        for module in self.configuration.distinct_modules() {
            for (source, block) in module.blocks("data").filter(|(_, block)| safety::is_remote_state(block)) {
                let state = block.label(1);
                let config = block.body.value("config").map(|config| source.file.source(&config.span));
                let config = String::from_utf8_lossy(config.unwrap_or_default());
                let used = used_outputs(module, state);
                for (index, layer) in layers.iter().enumerate() {
                    let has_its_name = layer.names.iter().any(|name| name.replace('-', "_") == state.replace('-', "_"));
                    let is_named = has_its_name || layer.names.iter().any(|name| mentions(&config, name));
                    let shared = used.iter().filter(|name| layer.outputs.contains_key(**name)).count();
                    candidates.push((is_named, has_its_name, shared, index, (module.folder.clone(), state.to_owned())));
                }
            }
        }
        candidates.sort_unstable();
        let mut matches = BTreeMap::new();
        let mut taken = BTreeSet::new();
        for (is_named, _, shared, index, key) in candidates.into_iter().rev() {
            if !matches.contains_key(&key) && (is_named || shared > 0 && !taken.contains(&(key.0.clone(), index))) {
                taken.insert((key.0.clone(), index));
                matches.insert(key, &layers[index]);
            }
        }
        matches
    }
}
