//! Answers each `terraform_remote_state` from a file in the work folder, so that no real backend is opened.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use mocklord_terraform::hcl::{Block, Expression, Form};
use serde_json::{Map, Value as Json, json};

use super::address::Address;
use super::configuration::{Module, Source, name_of};
use super::safety::{self, REMOTE_STATE};
use super::{Guess, Published, Stack, Subject};
use crate::Settings;

/// By name, each with its `value` and its `type`, as in a state file.
pub(super) type Outputs = Map<String, Json>;

#[derive(Default)]
pub struct RemoteStates {
    /// What each has so far, by its name.
    outputs: BTreeMap<String, Outputs>,
    /// Those that a layer answers. What they lack is a fault, and is never guessed.
    layered: BTreeSet<String>,
}

impl Stack {
    /// Gives each remote state the outputs of the settings and of its layer or local file, and guesses the others that are used.
    pub(super) fn redirect_remote_states(&mut self, settings: &Settings, layers: &[Published]) -> Result<()> {
        let layers = self.match_layers(layers);
        self.remote_states.layered = layers.keys().cloned().collect();
        let mut redirected = BTreeSet::new();
        for (key, module) in self.configuration.modules.clone() {
            for source in &module.sources {
                for block in source.file.body.all_blocks().into_iter().filter(|block| safety::is_remote_state(block)) {
                    let name = block.label(1);
                    let outputs = self.remote_states.outputs.entry(name.to_owned()).or_default();
                    let layer = layers.get(name);
                    let of_file = || local_outputs(&self.copy.original, &module.folder, block);
                    outputs.extend(layer.map_or_else(of_file, |layer| layer.outputs.clone()));
                    let given = settings.remote_states.get(name).into_iter().flatten();
                    outputs.extend(given.map(|(name, value)| (name.clone(), typed(value))));
                    if layer.is_some_and(|layer| layer.has_guesses) {
                        self.uncertain.insert(Address::new(&key, name_of(block)));
                    }
                    self.save_remote_state(name)?;
                    if redirected.insert((module.folder.clone(), name.to_owned())) {
                        let local = json!({"backend": "local", "config": {"path": self.remote_state_file(name)}});
                        let block = json!({"data": {REMOTE_STATE: {name: local}}});
                        self.editor.add_override(&self.copy, &module.folder, block)?;
                    }
                    let defaults = block.body.value("defaults");
                    for (output, members) in used_outputs(&module, name) {
                        if defaults.and_then(|defaults| defaults.member(&output)).is_none() {
                            self.guess_output(&key, source, block, &output, &members)?;
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// Makes up an output, unless the remote state has it. `members` are the paths into it that are used. Returns whether it
    /// did.
    pub fn guess_output(
        &mut self,
        module: &str,
        source: &Source,
        block: &Block,
        output: &str,
        members: &[&[String]],
    ) -> Result<bool> {
        let state = block.label(1);
        let outputs = self.remote_states.outputs.entry(state.to_owned()).or_default();
        if outputs.contains_key(output) || self.remote_states.layered.contains(state) {
            return Ok(false);
        }
        let value = self.guesser.with_members(output, members);
        outputs.insert(output.to_owned(), typed(&value));
        let subject = Subject::Output { state: Address::new(module, name_of(block)), name: output.to_owned() };
        self.add_guess(Guess {
            subject,
            value,
            reason: "by its name".into(),
            place: source.place(&block.own_span, None),
        });
        self.save_remote_state(state)?;
        Ok(true)
    }

    fn remote_state_file(&self, name: &str) -> PathBuf {
        // A label can be any text until Terraform has checked it.
        self.copy.work_folder().join(format!("remote-{}.tfstate", name.replace(['/', '\\'], "_")))
    }

    fn save_remote_state(&self, name: &str) -> Result<()> {
        let outputs = self.remote_states.outputs.get(name);
        let state =
            json!({"version": 4, "terraform_version": "0.13.0", "serial": 1, "lineage": name, "outputs": outputs});
        Ok(fs::write(self.remote_state_file(name), state.to_string())?)
    }
}

/// Each output that the module uses, with the paths into it.
pub(super) fn used_outputs<'a>(module: &'a Module, state: &str) -> BTreeMap<String, Vec<&'a [String]>> {
    let mut used: BTreeMap<String, Vec<&[String]>> = BTreeMap::new();
    for path in module.attributes().flat_map(|attribute| attribute.value.references()) {
        if let Some((start, [output, members @ ..])) = path.split_at_checked(4)
            && *start == ["data", REMOTE_STATE, state, "outputs"]
        {
            used.entry(output.clone()).or_default().push(members);
        }
    }
    used
}

/// The outputs of a state file on this machine, if the block names one plainly.
fn local_outputs(stack: &Path, module: &Path, block: &Block) -> Outputs {
    let read = || {
        block.body.text("backend").filter(|backend| *backend == "local")?;
        let file = stack.join(plain_path(block.body.value("config")?.member("path")?, module)?);
        let state: Json = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
        let outputs = state["outputs"].as_object()?.iter();
        Some(
            outputs
                .map(|(name, output)| {
                    (name.clone(), output.get("type").map_or_else(|| typed(&output["value"]), |_| output.clone()))
                })
                .collect(),
        )
    };
    read().unwrap_or_default()
}

fn plain_path(expression: &Expression, module: &Path) -> Option<String> {
    match &expression.form {
        Form::Template(parts) => parts.iter().map(|part| plain_path(part, module)).collect(),
        Form::Reference { path, .. } if *path == ["path", "module"] => Some(format!("./{}", module.display())),
        Form::Reference { path, .. } if *path == ["path", "root"] || *path == ["path", "cwd"] => Some(".".into()),
        _ => expression.as_text().map(str::to_owned),
    }
}

fn typed(value: &Json) -> Json {
    json!({"value": value, "type": type_of(value)})
}

/// The type that a state file gives beside a value.
fn type_of(value: &Json) -> Json {
    match value {
        Json::Null | Json::String(_) => json!("string"),
        Json::Number(_) => json!("number"),
        Json::Bool(_) => json!("bool"),
        Json::Array(items) => json!(["tuple", items.iter().map(type_of).collect::<Json>()]),
        Json::Object(members) => {
            json!(["object", members.iter().map(|(name, it)| (name, type_of(it))).collect::<Json>()])
        }
    }
}
