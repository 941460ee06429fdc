//! Answers each `terraform_remote_state` from a file in the work folder, so that no real backend is opened.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use mocklord_terraform::hcl::{Block, Expression, Form};
use serde_json::{Map, Value as Json, json};

use super::safety::{self, REMOTE_STATE};
use super::{Guess, Published, Stack, Subject};
use crate::Settings;
use crate::configuration::{Address, Module, Source, name_of};
use crate::guess::Uses;
use crate::state::{type_of, typed};

/// By name, each with its `value` and its `type`, as in a state file.
pub(super) type Outputs = Map<String, Json>;

/// The folder of a block's module, and its name. All calls of one module share a file.
pub(super) type Key = (PathBuf, String);

#[derive(Default)]
pub struct RemoteStates(BTreeMap<Key, RemoteState>);

struct RemoteState {
    file: PathBuf,
    outputs: Outputs,
    /// Whether a layer answers it. What that lacks is a fault, and is never guessed.
    is_layered: bool,
}

impl Stack {
    /// Gives each remote state the outputs of the settings, and those of its layer, of the stack's state or of its local file.
    /// Others that are used come from a state beside the stack, or are guessed.
    pub(super) fn redirect_remote_states(&mut self, settings: &Settings, layers: &[Published]) -> Result<()> {
        let layers = self.match_layers(layers);
        for (call, module) in self.configuration.modules.clone() {
            let blocks = module
                .sources
                .iter()
                .flat_map(|it| it.file.body.all_blocks().into_iter().map(move |block| (it, block)));
            for (source, block) in blocks.filter(|(_, block)| safety::is_remote_state(block)) {
                let (name, address) = (block.label(1), Address::new(&call, name_of(block)));
                let key = (module.folder.clone(), name.to_owned());
                let layer = layers.get(&key);
                if !self.remote_states.0.contains_key(&key) {
                    let of_file = || local_outputs(&self.copy.original, &module.folder, block);
                    let last_read = settings.state.as_ref().and_then(|state| state.remote_outputs(&address));
                    let of_layer = layer.map(|layer| layer.outputs.clone());
                    let outputs = of_layer.or(last_read.map(with_types)).unwrap_or_else(of_file);
                    self.redirect(&key, outputs, layer.is_some())?;
                }
                let names = [name.to_owned(), Address::new(&call, name).to_string()];
                let given = names.iter().flat_map(|name| settings.remote_states.get(name)).flatten();
                self.add_outputs(&key, with_types(given))?;
                self.trace.made_up.extend(layer.is_some_and(|layer| layer.has_guesses).then(|| address.clone()));
                let defaults = block.body.value("defaults");
                let has_default = |output: &str| defaults.is_some_and(|defaults| defaults.member(output).is_some());
                for output in used_outputs(&module, name).into_iter().filter(|output| !has_default(output)) {
                    let beside = settings.beside.iter().find_map(|other| other.output(output));
                    if let Some(value) = beside.filter(|_| self.lacks_output(&key, output)) {
                        self.add_outputs(&key, Outputs::from_iter([(output.to_owned(), typed(value))]))?;
                    }
                    self.guess_output(&address, source, block, output)?;
                }
            }
        }
        Ok(())
    }

    /// Makes up an output, unless the remote state has it. Returns whether it did.
    pub fn guess_output(&mut self, state: &Address, source: &Source, block: &Block, output: &str) -> Result<bool> {
        let key = (self.configuration.modules[&state.module].folder.clone(), block.label(1).to_owned());
        if !self.lacks_output(&key, output) {
            return Ok(false);
        }
        let subject = Subject::Output { state: state.clone(), name: output.to_owned() };
        let uses = Uses::new(&self.configuration, &self.variables.known).of(&subject.address());
        let value = self.guess_anew(&subject, output, None, &uses);
        self.add_outputs(&key, Outputs::from_iter([(output.to_owned(), typed(&value))]))?;
        // Other calls of the module read the same file.
        let calls = self.configuration.modules.iter().filter(|(_, module)| module.folder == key.0);
        self.trace.made_up.extend(calls.map(|(call, _)| Address::new(call, subject.address().name)));
        self.add_guess(Guess { subject, value, example: None, place: source.place(&block.own_span, None) });
        Ok(true)
    }

    fn lacks_output(&self, key: &Key, output: &str) -> bool {
        self.remote_states.0.get(key).is_some_and(|it| !it.is_layered && !it.outputs.contains_key(output))
    }

    fn redirect(&mut self, key: &Key, outputs: Outputs, is_layered: bool) -> Result<()> {
        let file = self.copy.work_folder().join(format!("remote-{}.tfstate", self.remote_states.0.len()));
        let local = json!({"backend": "local", "config": {"path": file}});
        self.editor.add_override(&self.copy, &key.0, json!({"data": {REMOTE_STATE: {&key.1: local}}}))?;
        self.remote_states.0.insert(key.clone(), RemoteState { file, outputs: Outputs::new(), is_layered });
        self.add_outputs(key, outputs)
    }

    fn add_outputs(&mut self, key: &Key, outputs: Outputs) -> Result<()> {
        let Some(state) = self.remote_states.0.get_mut(key) else { return Ok(()) };
        let sensitive = outputs.values().filter(|output| output["sensitive"] == true);
        sensitive.for_each(|output| self.secrets.add_value(&output["value"]));
        state.outputs.extend(outputs);
        let content = json!({"version": 4, "terraform_version": "0.13.0", "serial": 1, "lineage": key.1, "outputs": state.outputs});
        Ok(fs::write(&state.file, content.to_string())?)
    }
}

fn with_types<'a>(values: impl IntoIterator<Item = (&'a String, &'a Json)>) -> Outputs {
    values.into_iter().map(|(name, value)| (name.clone(), typed(value))).collect()
}

/// The names of the outputs that the module uses.
pub(super) fn used_outputs<'a>(module: &'a Module, state: &str) -> BTreeSet<&'a str> {
    let paths = module.attributes().flat_map(|attribute| attribute.value.references());
    let paths =
        paths.filter(|path| path.get(..4).is_some_and(|start| *start == ["data", REMOTE_STATE, state, "outputs"]));
    paths.filter_map(|path| path.get(4)).map(String::as_str).collect()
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
                    let mut output = output.as_object().cloned().unwrap_or_default();
                    let ty = type_of(output.get("value").unwrap_or(&Json::Null));
                    output.entry("type").or_insert(ty);
                    (name.clone(), output.into())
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
