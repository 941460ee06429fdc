//! The values of the root module's variables: those that are given, and guesses for those that are missing.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};
use mocklord_catalog::samples;
use mocklord_terraform::environment::Environment;
use mocklord_terraform::hcl::{Block, Expression, File, Syntax};
use serde_json::{Map, Value as Json, json};

use super::copy::Copy;
use super::terragrunt::Unit;
use super::{Guess, Stack, Subject};
use crate::configuration::{Address, Module};
use crate::guess::{self, Use, Uses};
use crate::text::scalar;
use crate::trace::Incident;
use crate::{Secrets, Settings, state};

/// Words that make a file of values an example, which is tried before the others.
const EXAMPLES: &[&str] = &["example", "sample", "template", "dist"];

/// A flag that sets variables.
pub enum Argument {
    /// `NAME=VALUE`.
    Assignment(String),
    File(PathBuf),
}

pub struct Variables {
    /// The flags that hand them to Terraform.
    pub arguments: Vec<OsString>,
    /// The values that are given or guessed, as far as they can be read without Terraform.
    pub known: Map<String, Json>,
    /// Those of the settings and of a plan, and the guesses. They go into a file.
    own: Map<String, Json>,
    own_file: PathBuf,
    /// The variables without a value.
    missing: Vec<String>,
}

impl Variables {
    pub fn resolve(root: &Module, copy: &Copy, settings: &Settings, unit: Option<&Unit>) -> Result<Self> {
        let mut declared: BTreeMap<&str, Vec<&Block>> = BTreeMap::new();
        root.blocks("variable").for_each(|(_, block)| declared.entry(block.label(0)).or_default().push(block));
        // Terraform refuses a value for a variable that is not declared.
        let is_taken = |it: &&String| !settings.shares_assignments || declared.contains_key(assigned_name(it));
        let mut arguments = unit.map(|unit| unit.arguments(&copy.folder)).unwrap_or_default();
        arguments.extend(given_files(settings)?.into_iter().map(Argument::File));
        arguments.extend(settings.assignments.iter().filter(is_taken).cloned().map(Argument::Assignment));
        let environment = unit.map_or(&settings.environment, |unit| &unit.environment);
        let mut given = Given::read(copy, settings, &arguments, environment);

        let mut own = settings.variables.clone();
        let of_plan = settings.state.iter().flat_map(|state| &state.variables);
        for (name, value) in of_plan.filter(|(name, _)| declared.contains_key(name.as_str())) {
            if !given.values.contains_key(name) {
                given.values.insert(name.clone(), value.clone());
                own.insert(name.clone(), value.clone());
            }
        }

        let is_missing = |name: &str, blocks: &[&Block]| {
            let has_default = blocks.iter().any(|block| block.body.attribute("default").is_some());
            !has_default && !given.values.contains_key(name) && !given.has_unreadable_file
        };
        let missing = declared.iter().filter(|(name, blocks)| is_missing(name, blocks)).map(|(&name, _)| name.into());
        let own_file = copy.work_folder().join("mocklord.tfvars.json");
        let arguments = [Argument::File(own_file.clone())].into_iter().chain(arguments).flat_map(Argument::into_words);
        Ok(Self { arguments: arguments.collect(), missing: missing.collect(), known: given.values, own, own_file })
    }

    fn set(&mut self, name: &str, value: &Json) {
        self.known.insert(name.into(), value.clone());
        self.own.insert(name.into(), value.clone());
    }

    fn save(&self) -> Result<()> {
        Ok(fs::write(&self.own_file, json!(self.own).to_string())?)
    }
}

impl Stack {
    /// Gives each missing variable a value, by as much of the configuration as has been read. It replaces earlier guesses.
    pub(super) fn guess_variables(&mut self) -> Result<()> {
        self.guesses.retain(|guess| !matches!(guess.subject, Subject::Variable(_)));
        self.variables.known.retain(|name, _| !self.variables.missing.contains(name));
        self.guesser.start_again();
        let configuration = self.configuration.clone();
        let examples = if self.variables.missing.is_empty() { Vec::new() } else { examples(&self.copy.folder) };
        let mut waiting = self.variables.missing.clone();
        // What the others depend on comes first: a network before its subnets, and a key before its map.
        for is_last_round in [false, true] {
            let known = self.variables.known.clone();
            let uses = Uses::new(&configuration, &known);
            for name in std::mem::take(&mut waiting) {
                let address = Address::new("", format!("var.{name}"));
                let Some(&(source, block)) = configuration.declarations(&address).first() else { continue };
                let example = examples.iter().find_map(|(file, examples)| {
                    let value = examples.body.value(&name)?.to_json().filter(|value| !guess::is_placeholder(value))?;
                    Some((value, Some(file.clone())))
                });
                let uses = uses.of(&address);
                if example.is_none() && !is_last_round && uses.iter().any(depends_on_others) {
                    waiting.push(name);
                    continue;
                }
                let subject = Subject::Variable(name.clone());
                let guess = example.unwrap_or_else(|| (self.guess_anew(&subject, &name, Some(block), &uses), None));
                let (value, example) = self.deployed_value(&uses, block).unwrap_or(guess);
                self.variables.set(&name, &value);
                let place = source.place(&block.own_span, None);
                self.add_guess(Guess { subject, value, example, place });
            }
        }
        self.variables.save()
    }

    /// What the state has at an argument that takes a variable as it is.
    fn deployed_value(&self, uses: &[Use], variable: &Block) -> Option<(Json, Option<PathBuf>)> {
        let deployment = self.deployment.as_ref()?;
        let is_scalar = |ty: &Expression| ty.references().all(|it| ["string", "number", "bool"].contains(&&*it[0]));
        let is_scalar = variable.body.value("type").is_none_or(is_scalar);
        let mut arguments = uses.iter().filter_map(|it| it.argument.as_ref());
        let value = arguments.find_map(|(address, name)| {
            if address.name == Incident::PROVIDER {
                return deployment.home.region.clone().filter(|_| name == "region").map(Json::from);
            }
            let mut instances = state::instances(&deployment.state);
            let value = &instances.find(|it| Address::of_instance(&it.address) == *address)?.attributes[name];
            let fits = if is_scalar { scalar(value).is_some_and(|text| !text.is_empty()) } else { !value.is_null() };
            fits.then(|| value.clone())
        })?;
        Some((value, Some(deployment.name.clone().into())))
    }

    /// Puts a better value in place of a refused one, in each guessed variable that `is_meant` by its address.
    pub fn improve_guesses(&mut self, refused: &str, better: &str, is_meant: impl Fn(&Address) -> bool) -> Result<()> {
        for guess in &mut self.guesses {
            if let Subject::Variable(name) = &guess.subject
                && is_meant(&guess.subject.address())
            {
                replace(&mut guess.value, refused, better);
                self.variables.set(name, &guess.value);
            }
        }
        self.variables.save()
    }

    /// Adds the values of the sensitive variables to the secrets. A guess is none, unless it comes from a file.
    pub(super) fn hide_variables(&self, secrets: &Secrets) {
        let is_made_up = |name: &str| {
            let mut guesses = self.guesses.iter().filter(|guess| guess.example.is_none());
            guesses.any(|guess| matches!(&guess.subject, Subject::Variable(own) if own == name))
        };
        for address in self.configuration.sensitive() {
            let Some(name) = address.name.strip_prefix("var.") else { continue };
            let Some(call) = Address::call_of(&address.module) else {
                self.variables
                    .known
                    .get(name)
                    .filter(|_| !is_made_up(name))
                    .into_iter()
                    .for_each(|it| secrets.add_value(it));
                continue;
            };
            let uses = Uses::new(&self.configuration, &self.variables.known);
            let given = self.configuration.arguments(&call).into_iter().filter(|it| it.path[0] == name);
            given.filter_map(|it| uses.constant(&call.module, it.value)).for_each(|value| secrets.add_value(&value));
        }
    }
}

fn depends_on_others(it: &Use) -> bool {
    it.has_unknown_key || it.sample.is_some_and(|(_, sample)| sample == samples::SUBNET_BLOCK)
}

fn replace(value: &mut Json, old: &str, new: &str) {
    match value {
        Json::Array(items) => items.iter_mut().for_each(|item| replace(item, old, new)),
        Json::Object(members) => members.values_mut().for_each(|member| replace(member, old, new)),
        // Terraform turns text into a number where it needs one.
        _ if scalar(value).is_some_and(|own| own == old) => *value = new.into(),
        _ => {}
    }
}

impl Argument {
    fn into_words(self) -> [OsString; 2] {
        match self {
            Self::Assignment(assignment) => ["-var".into(), assignment.into()],
            Self::File(file) => ["-var-file".into(), file.into()],
        }
    }
}

fn assigned_name(assignment: &str) -> &str {
    assignment.split('=').next().unwrap_or_default().trim()
}

/// Absolute, since commands run in a copy. As with `terraform -chdir`, a path may be meant from the stack's folder.
pub fn given_files(settings: &Settings) -> Result<Vec<PathBuf>> {
    let find = |file: &PathBuf| {
        let found = [file.clone(), settings.folder.join(file)].into_iter().find(|path| path.is_file());
        Ok(path::absolute(found.with_context(|| format!("there is no file {}", file.display()))?)?)
    };
    settings.variable_files.iter().map(find).collect()
}

/// The values that the variables get from anywhere.
#[derive(Default)]
struct Given {
    /// One that is not made of literals is null.
    values: Map<String, Json>,
    /// That is for Terraform to report.
    has_unreadable_file: bool,
}

impl Given {
    /// In Terraform's order, in which the last one wins.
    fn read(copy: &Copy, settings: &Settings, arguments: &[Argument], environment: &Environment) -> Self {
        let is_automatic = |file: &PathBuf| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let name = name.trim_end_matches(".json");
            name == "terraform.tfvars" || name.ends_with(".auto.tfvars")
        };
        let mut given = Self::default();
        for name in environment.names() {
            name.strip_prefix("TF_VAR_")
                .into_iter()
                .for_each(|it| given.assign(it, environment.text(name).unwrap_or_default()));
        }
        let automatic = BTreeSet::from_iter(entries(&copy.folder).filter(is_automatic));
        let (first, others): (Vec<_>, Vec<_>) =
            automatic.iter().partition(|it| !it.to_string_lossy().contains(".auto."));
        first.into_iter().chain(others).for_each(|file| given.add_file(file));
        given.values.extend(settings.variables.clone());
        for argument in arguments {
            match argument {
                Argument::Assignment(it) => given.assign(assigned_name(it), it.split_once('=').unwrap_or_default().1),
                Argument::File(file) => given.add_file(file),
            }
        }
        given
    }

    /// A list or an object is written as an expression.
    fn assign(&mut self, name: &str, text: &str) {
        let file = File::parse(format!("value = {text}").into(), Syntax::Native).ok();
        let structure =
            file.and_then(|file| file.body.value("value")?.to_json()).filter(|it| it.is_array() || it.is_object());
        self.values.insert(name.into(), structure.unwrap_or_else(|| text.into()));
    }

    fn add_file(&mut self, file: &Path) {
        let Ok(file) = File::read(file) else { return self.has_unreadable_file = true };
        self.values
            .extend(file.body.attributes.into_iter().map(|it| (it.name, it.value.to_json().unwrap_or_default())));
    }
}

/// The files of values in the stack's folder and in those directly below it, by their paths from there.
fn examples(folder: &Path) -> Vec<(PathBuf, File)> {
    let nearby = entries(folder).flat_map(|entry| entries(&entry).chain([entry]));
    let mut names: Vec<PathBuf> = nearby.filter_map(|path| Some(path.strip_prefix(folder).ok()?.to_owned())).collect();
    names.retain(|name| name.file_name().is_some_and(|name| name.to_string_lossy().contains("tfvars")));
    let is_example = |name: &Path| EXAMPLES.iter().any(|word| name.to_string_lossy().contains(word));
    names.sort_by_key(|name| (!is_example(name), name.components().count(), name.clone()));
    names.into_iter().filter_map(|name| File::read(&folder.join(&name)).ok().map(|file| (name, file))).collect()
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
