//! A Terragrunt unit. The installed `terragrunt` renders it in a confined copy, and Mocklord runs the module itself, so
//! no hook runs and no backend is opened.

mod command;
mod environment;
mod inputs;
mod module;
mod outline;
mod rendered;

use std::path::{Path, PathBuf};

use anyhow::Result;
use mocklord_terraform::environment::Environment;
use mocklord_terraform::program;
use serde_json::{Value as Json, json};

use self::command::Terragrunt;
pub use self::outline::Outline;
use self::rendered::{ExtraArguments, Rendered};
use super::Published;
use super::copy::Copy;
use crate::{Progress, Settings};

const FILE: &str = "terragrunt.hcl";
/// Terragrunt takes this one first when it is given a folder.
const PREFERRED_FILE: &str = "terragrunt.hcl.json";

pub fn is_unit(folder: &Path) -> bool {
    folder.join(FILE).is_file()
}

pub struct Unit {
    copy: Copy,
    rendered: Rendered,
    /// Those that an apply gets, in their order.
    extra_arguments: Vec<ExtraArguments>,
    /// The one that Terragrunt would give Terraform, with the inputs in it.
    pub environment: Environment,
}

impl Unit {
    /// The layers' outputs answer its `dependency` blocks.
    pub async fn render(settings: &Settings, original: PathBuf, layers: &[Published]) -> Result<Self> {
        (settings.on_progress)(Progress::Step("rendering the unit"));
        let copy = Copy::of(original, &settings.allowances)?;
        layers.iter().try_for_each(|layer| offer(layer, &copy, &settings.outline))?;
        let terragrunt = Terragrunt::new(settings, &copy).await?;
        let mut rendered: Rendered = terragrunt.json(&["render", "--json"]).await?;

        let blocks = std::mem::take(&mut rendered.terraform.extra_arguments).into_values();
        let mut extra_arguments: Vec<_> = blocks.filter(ExtraArguments::sets_variables).collect();
        if extra_arguments.len() > 1 {
            // The later one wins, and JSON has lost their order.
            let order = order_of_extra_arguments(&terragrunt.text(&["render"]).await?);
            extra_arguments.sort_by_key(|block| order.iter().position(|name| *name == block.name));
        }
        let environment = inputs::environment(&settings.environment, &rendered.inputs, &extra_arguments);
        drop(terragrunt);
        Ok(Self { copy, rendered, extra_arguments, environment })
    }

    /// The unit's own folder.
    pub fn home(&self) -> &PathBuf {
        &self.copy.original
    }

    pub fn hooks(&self) -> impl Iterator<Item = &String> {
        let block = &self.rendered.terraform;
        [&block.before_hook, &block.after_hook, &block.error_hook].into_iter().flat_map(|hooks| hooks.keys())
    }

    /// The program that the user names, or else the one that the unit does. The unit is the code under test, so it can
    /// only choose between the two on the `PATH`.
    pub fn program(&self) -> Option<&Path> {
        let of_user = program::TERRAGRUNT_VARIABLES.into_iter().find_map(|name| self.environment.get(name));
        let of_unit = program::usual_name(self.rendered.terraform_binary.as_ref());
        of_user.map(Path::new).or(of_unit.map(Path::new))
    }

    /// What another unit gets if it reads this one's configuration by its folder.
    pub fn values(&self) -> Json {
        json!({"locals": self.rendered.locals, "inputs": self.rendered.inputs})
    }
}

/// For a dependency's outputs, Terragrunt would fetch its module, run its hooks and open its backend. So it is shown a
/// unit that has none of those. The real file stays beside that for `read_terragrunt_config`, unless a dependency names it.
fn offer(layer: &Published, copy: &Copy, outline: &Outline) -> Result<()> {
    let Some(values) = &layer.unit_values else { return Ok(()) };
    let folder = copy.adopt(&layer.folder)?;
    let literal = |value: &Json| value.to_string().replace("${", "$${").replace("%{", "%%{");
    copy.write(folder.join(PREFERRED_FILE), literal(values))?;
    if outline.names_file(&layer.folder.join(FILE)) {
        let locals = values["locals"].as_object().into_iter().flatten();
        let locals: String = locals.map(|(name, value)| format!("{name} = {}\n", literal(value))).collect();
        copy.write(folder.join(FILE), format!("locals {{\n{locals}}}\ninputs = {}\n", literal(&values["inputs"])))?;
    }
    copy.write(folder.join("mocklord.tf"), "")?;
    copy.write(folder.join(command::OUTPUTS), json!(layer.outputs).to_string())
}

/// From a unit that is rendered as HCL. That need not be valid, and may follow what its commands have printed.
fn order_of_extra_arguments(text: &str) -> Vec<String> {
    let name = |line: &str| serde_json::from_str(line.strip_prefix("  extra_arguments ")?.strip_suffix(" {")?).ok();
    text.lines().filter_map(name).collect()
}
