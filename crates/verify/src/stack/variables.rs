//! The values of the root module's variables: those that are given, and guesses for those that are missing.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};
use mocklord_terraform::environment::Environment;
use mocklord_terraform::hcl::{Block, File, Form};
use serde_json::json;

use super::configuration::Module;
use super::copy::Copy;
use super::terragrunt::Unit;
use super::{Guess, Subject};
use crate::Settings;
use crate::guess::{self, Guesser};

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
    pub guesses: Vec<Guess>,
}

impl Variables {
    pub fn resolve(
        root: &Module,
        copy: &Copy,
        settings: &Settings,
        unit: Option<&Unit>,
        guesser: &mut Guesser,
    ) -> Result<Self> {
        let mut declared: BTreeMap<&str, Vec<&Block>> = BTreeMap::new();
        root.blocks("variable").for_each(|(_, block)| declared.entry(block.label(0)).or_default().push(block));
        // An older version may lack a variable, and Terraform refuses a value for one that is not declared.
        let is_old =
            settings.old_folder.is_some() && fs::canonicalize(&settings.folder).is_ok_and(|new| new != copy.original);
        let is_taken =
            |it: &&String| !(is_old || settings.shares_assignments) || declared.contains_key(assigned_name(it));
        let mut arguments = unit.map(|unit| unit.arguments(&copy.folder)).unwrap_or_default();
        arguments.extend(given_files(settings)?.into_iter().map(Argument::File));
        arguments.extend(settings.assignments.iter().filter(is_taken).cloned().map(Argument::Assignment));
        let given = given_names(copy, &arguments, unit.map_or(&settings.environment, |unit| &unit.environment));
        let examples = examples(&copy.folder);

        let mut values = settings.variables.clone();
        let mut guesses = Vec::new();
        for (name, blocks) in &declared {
            let has_default = blocks.iter().any(|block| block.body.attribute("default").is_some());
            if has_default || values.contains_key(*name) || given.as_ref().is_none_or(|given| given.contains(*name)) {
                continue;
            }
            let example = examples.iter().find_map(|(file, examples)| {
                let value = examples.body.value(name)?.to_json().filter(|value| !guess::is_placeholder(value))?;
                Some((value, format!("from {}", file.display())))
            });
            let (value, reason) = example.unwrap_or_else(|| {
                (guesser.variable(blocks[0], &arguments_set_to(root, name)), "by its type and name".into())
            });
            let place = root
                .declarations(&format!("var.{name}"))
                .next()
                .map(|(source, block)| source.place(&block.own_span, None));
            values.insert((*name).to_owned(), value.clone());
            guesses.push(Guess {
                subject: Subject::Variable((*name).to_owned()),
                value,
                reason,
                place: place.unwrap_or_default(),
            });
        }

        let own_file = copy.work_folder().join("mocklord.tfvars.json");
        fs::write(&own_file, json!(values).to_string())?;
        let arguments = [Argument::File(own_file)].into_iter().chain(arguments).flat_map(Argument::into_words);
        Ok(Self { arguments: arguments.collect(), guesses })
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

/// The variables that have a value from anywhere. None if a file cannot be read, which is for Terraform to report.
fn given_names(copy: &Copy, arguments: &[Argument], environment: &Environment) -> Option<BTreeSet<String>> {
    let is_automatic = |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let name = name.trim_end_matches(".json");
        name == "terraform.tfvars" || name.ends_with(".auto.tfvars")
    };
    let inherited = environment.names().filter_map(|name| name.strip_prefix("TF_VAR_"));
    let mut names: BTreeSet<String> = inherited.map(str::to_owned).collect();
    let automatic: Vec<Argument> = entries(&copy.folder).filter(is_automatic).map(Argument::File).collect();
    for argument in automatic.iter().chain(arguments) {
        match argument {
            Argument::Assignment(assignment) => names.extend([assigned_name(assignment).to_owned()]),
            Argument::File(file) => names.extend(File::read(file).ok()?.body.attributes.into_iter().map(|it| it.name)),
        }
    }
    Some(names)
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

/// The names of the arguments whose whole value is this variable, which say what it is for.
fn arguments_set_to<'a>(root: &'a Module, variable: &str) -> Vec<&'a str> {
    let is_set_to_it = |form: &Form| matches!(form, Form::Reference { path, .. } if path[..] == ["var", variable]);
    root.attributes()
        .filter(|attribute| is_set_to_it(&attribute.value.form))
        .map(|attribute| &*attribute.name)
        .collect()
}
