//! A unit's values, handed to Terraform as Terragrunt hands them over, so that they have the same types and precedence.

use std::path::{Path, PathBuf};

use mocklord_terraform::environment::Environment;
use serde_json::{Map, Value as Json};

use super::Unit;
use super::rendered::ExtraArguments;
use crate::workspace::variables::Argument;

/// An environment variable cannot be null, so those inputs go into this file.
pub const NULLS: &str = ".terragrunt-null-vars.auto.tfvars.json";
/// What else `env_vars` may set. The rest could steer the commands that run before the stack is confined.
const SETTABLE: &[&str] = &["AWS_DEFAULT_REGION", "AWS_PROFILE", "AWS_REGION", "TF_WORKSPACE"];

/// An input gives way to the user's own `TF_VAR_`, and that to one in `extra_arguments`.
pub fn environment(inherited: &Environment, inputs: &Map<String, Json>, extras: &[ExtraArguments]) -> Environment {
    let variables = inputs.iter().filter_map(|(name, value)| Some((format!("TF_VAR_{name}"), as_text(value)?)));
    let variables = variables.filter(|(name, _)| !inherited.has(name));
    let extra = extras.iter().flat_map(|block| &block.env_vars).filter(|(name, _)| is_settable(name));
    inherited.clone().with(variables).with(extra)
}

pub fn nulls(inputs: &Map<String, Json>) -> Map<String, Json> {
    inputs.iter().filter(|(_, value)| value.is_null()).map(|(name, _)| (name.clone(), Json::Null)).collect()
}

fn as_text(value: &Json) -> Option<String> {
    match value {
        Json::Null => None,
        Json::String(text) => Some(text.clone()),
        // Terraform reads it as HCL.
        other => Some(other.to_string().replace("${", "$${")),
    }
}

fn is_settable(name: &str) -> bool {
    name.starts_with("TF_VAR_") || SETTABLE.contains(&name)
}

impl Unit {
    /// The `-var` and `-var-file` of `extra_arguments`. `module` is the folder in which Terraform works.
    pub(in crate::workspace) fn arguments(&self, module: &Path) -> Vec<Argument> {
        let locate = |file: &Path| {
            let beside_module = module.join(file);
            if beside_module.is_file() { beside_module } else { self.home().join(file) }
        };
        let mut arguments = Vec::new();
        for block in &self.extra_arguments {
            arguments.extend(block.flags().into_iter().map(|argument| match argument {
                Argument::File(file) => Argument::File(locate(&file)),
                assignment => assignment,
            }));
            let required = block.required_var_files.iter().map(|file| locate(file));
            let optional = block.optional_var_files.iter().map(|file| locate(file)).filter(|file| file.is_file());
            arguments.extend(required.chain(optional).map(Argument::File));
        }
        arguments
    }
}

impl ExtraArguments {
    /// Whether it gives an apply any value.
    pub fn sets_variables(&self) -> bool {
        let has_files = !self.required_var_files.is_empty() || !self.optional_var_files.is_empty();
        let has_values = has_files || !self.flags().is_empty() || self.env_vars.keys().any(|name| is_settable(name));
        has_values && self.commands.iter().any(|command| command == "apply")
    }

    /// A flag may have one dash or two, and its value after `=` or as the next word.
    fn flags(&self) -> Vec<Argument> {
        let mut words = self.arguments.iter().map(String::as_str);
        let mut found = Vec::new();
        while let Some(word) = words.next() {
            let (flag, joined) = word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
            let argument: fn(&str) -> Argument = match flag {
                "-var" | "--var" => |text| Argument::Assignment(text.to_owned()),
                "-var-file" | "--var-file" => |text| Argument::File(PathBuf::from(text)),
                _ => continue,
            };
            found.extend(joined.or_else(|| words.next()).map(argument));
        }
        found
    }
}
