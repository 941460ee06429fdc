//! A Terragrunt unit. The installed `terragrunt` renders it in a confined copy, and Mocklord runs the module itself, so
//! no hook runs and no backend is opened.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use mocklord_core::scope::Scope;
use mocklord_server::Server;
use mocklord_terraform::confinement::{Confinement, Network, Support};
use mocklord_terraform::environment;
use mocklord_terraform::output::{Diagnostic, Output, Position, SourceRange};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json, json};

use super::copy::Copy;
use super::manifest::Manifest;
use super::program::{Program, on_path};
use super::variables::Inputs;
use super::{Invalid, Published};
use crate::{Progress, Settings, runner};

const FILE: &str = "terragrunt.hcl";
const OUTPUTS: &str = "mocklord-outputs.json";
/// The errors that the unit's own text is to blame for. A function may have failed only because it is confined.
const OWN_ERRORS: &[&str] = &["Invalid index", "Unsupported attribute"];
/// What Terragrunt gets in place of Terraform. It knows only its version, and the outputs of a layer.
const TERRAFORM: &str = "#!/bin/sh
case $1 in
  output) cat mocklord-outputs.json 2>/dev/null || echo '{}' ;;
  *version) echo 'Terraform v1.15.0' ;;
esac
";

pub fn is_unit(folder: &Path) -> bool {
    folder.join(FILE).is_file()
}

/// The folders of the units that this one names as dependencies.
pub async fn dependencies(settings: &Settings) -> Result<Vec<PathBuf>> {
    #[derive(Deserialize)]
    struct Found {
        path: PathBuf,
        #[serde(default)]
        dependencies: Vec<PathBuf>,
    }
    let copy = Copy::of(fs::canonicalize(&settings.folder)?)?;
    let found: Vec<Found> = run(settings, &copy, &["find", "--dependencies", "--json"]).await?;
    let own = found.into_iter().filter(|unit| unit.path == Path::new(".")).flat_map(|unit| unit.dependencies);
    let locate = |path: PathBuf| {
        let real = fs::canonicalize(copy.folder.join(&path));
        real.map(|real| copy.at_home(&real)).with_context(|| format!("there is no unit {}", path.display()))
    };
    own.map(locate).collect()
}

pub struct Unit {
    copy: Copy,
    rendered: Rendered,
}

#[derive(Deserialize)]
struct Rendered {
    inputs: Option<Map<String, Json>>,
    generate: Option<BTreeMap<String, Generated>>,
    terraform: Option<TerraformBlock>,
}

#[derive(Deserialize)]
struct Generated {
    path: PathBuf,
    contents: String,
    if_exists: String,
    disable: bool,
}

#[derive(Deserialize)]
struct TerraformBlock {
    source: Option<String>,
    extra_arguments: Option<BTreeMap<String, ExtraArguments>>,
    before_hook: Option<Map<String, Json>>,
    after_hook: Option<Map<String, Json>>,
}

#[derive(Deserialize)]
struct ExtraArguments {
    commands: Vec<String>,
    arguments: Option<Vec<String>>,
    env_vars: Option<Map<String, Json>>,
    required_var_files: Option<Vec<PathBuf>>,
    optional_var_files: Option<Vec<PathBuf>>,
}

impl Unit {
    /// The layers' outputs answer its `dependency` blocks.
    pub async fn render(settings: &Settings, original: PathBuf, layers: &[Published]) -> Result<Self> {
        (settings.on_progress)(Progress::Step("rendering the unit"));
        let copy = Copy::of(original)?;
        for layer in layers.iter().filter(|layer| is_unit(&layer.folder)) {
            let folder = copy.adopt(&layer.folder)?;
            copy.write(folder.join(FILE), "")?;
            copy.write(folder.join("mocklord.tf"), "")?;
            copy.write(folder.join(OUTPUTS), json!(layer.outputs).to_string())?;
        }
        Ok(Self { rendered: run(settings, &copy, &["render", "--json"]).await?, copy })
    }

    /// The unit's own folder.
    pub fn home(&self) -> &PathBuf {
        &self.copy.original
    }

    pub fn hooks(&self) -> impl Iterator<Item = &String> {
        let hooks = self.rendered.terraform.iter().flat_map(|block| [&block.before_hook, &block.after_hook]);
        hooks.flatten().flat_map(Map::keys)
    }

    pub(super) fn inputs(&self) -> Inputs {
        let mut inputs = Inputs { values: self.rendered.inputs.clone().unwrap_or_default(), files: Vec::new() };
        // Terragrunt passes no null, so the variable keeps its default.
        inputs.values.retain(|_, value| !value.is_null());
        let extras = self.rendered.terraform.iter().flat_map(|block| &block.extra_arguments).flat_map(BTreeMap::values);
        for extra in extras.filter(|extra| extra.commands.iter().any(|command| command == "apply")) {
            let variable =
                |(name, value): (&String, &Json)| Some((name.strip_prefix("TF_VAR_")?.into(), value.clone()));
            inputs.values.extend(extra.env_vars.iter().flatten().filter_map(variable));
            let flagged = extra.arguments.iter().flatten().filter_map(|flag| flag.strip_prefix("-var-file="));
            inputs.files.extend(flagged.map(|file| self.home().join(file)));
            inputs.files.extend(extra.required_var_files.iter().flatten().map(|file| self.home().join(file)));
            let optional = extra.optional_var_files.iter().flatten().map(|file| self.home().join(file));
            inputs.files.extend(optional.filter(|file| file.is_file()));
        }
        inputs
    }

    /// A copy of the unit's module, with the unit's own files and those that it generates.
    pub(super) async fn module(&self, settings: &Settings) -> Result<Copy> {
        let folder = match self.rendered.terraform.as_ref().and_then(|block| block.source.as_deref()) {
            None => self.home().clone(),
            Some(source) if source.starts_with(['.', '/']) => self.home().join(source),
            Some(source) => self.fetch(settings, source).await?,
        };
        let copy = Copy::of(fs::canonicalize(&folder).with_context(|| format!("cannot open {}", folder.display()))?)?;
        for file in fs::read_dir(self.home())?.flatten().filter(|entry| entry.path().is_file()) {
            copy.write(file.file_name(), fs::read(file.path())?)?;
        }
        for file in self.rendered.generate.iter().flat_map(BTreeMap::values).filter(|file| !file.disable) {
            if file.if_exists != "skip" || !copy.folder.join(&file.path).exists() {
                copy.write(&file.path, &file.contents)?;
            }
        }
        Ok(copy)
    }

    /// Has Terraform download a module, and returns its folder.
    async fn fetch(&self, settings: &Settings, source: &str) -> Result<PathBuf> {
        let folder = self.copy.work_folder().join("source");
        fs::create_dir(&folder)?;
        fs::write(folder.join("main.tf.json"), json!({"module": {"unit": module_call(source)}}).to_string())?;
        let program = Program::choose(settings, &folder).await?;
        let output = program.fetch(settings, "fetching the unit's module", &folder, &["get".into()]).await?;
        let complaints = || output.complaints().collect::<Vec<_>>().join("\n");
        let module = Manifest::folder_of(&folder, "unit");
        module.with_context(|| format!("cannot fetch {source}:\n{}", complaints()))
    }
}

/// Terragrunt writes a registry's module as `tfr://HOST/NAME?version=V`, where the host may be empty.
fn module_call(source: &str) -> Json {
    let Some(address) = source.strip_prefix("tfr://") else { return json!({"source": source}) };
    match address.trim_start_matches('/').split_once("?version=") {
        Some((address, version)) => json!({"source": address, "version": version}),
        None => json!({"source": address.trim_start_matches('/')}),
    }
}

/// Runs `terragrunt` in the copy. Paths in its answer are those at home.
async fn run<T: DeserializeOwned>(settings: &Settings, copy: &Copy, arguments: &[&str]) -> Result<T> {
    let program = on_path("terragrunt", &settings.environment)
        .with_context(|| format!("{} is a Terragrunt unit, and terragrunt is not on the PATH", settings.name))?;
    let support = runner::kernel_support(settings);
    ensure!(
        support == Support::FilesAndNetwork || settings.allowances.provisioners,
        "a Terragrunt unit can run any command with run_cmd, and this system cannot confine it; if you trust the \
         unit, --allow-provisioners renders it all the same"
    );
    let work = copy.work_folder();
    write_program(&work.join("terraform"), TERRAFORM)?;
    // Functions such as get_aws_account_id ask AWS.
    let sandbox = mocklord_engine::sandbox::Settings { account: settings.sandbox.account, ..Default::default() };
    let server = Server::start(settings.services, &sandbox.into())?;
    let region = settings.region.as_deref().unwrap_or(Scope::DEFAULT_REGION);
    let is_dropped =
        |name: &str| environment::is_about_aws(name) || name.starts_with("TG_") || name.starts_with("TERRAGRUNT_");
    let places =
        [("TG_TF_PATH", "terraform"), ("TG_DOWNLOAD_DIR", "terragrunt"), ("TMPDIR", "tmp"), ("XDG_CACHE_HOME", "tmp")];
    let environment = settings.environment.clone().without(is_dropped);
    let environment = environment.with(mocklord_server::clients::variables(&server.url(), region, false));
    let mut command = environment.with(places.map(|(name, place)| (name, work.join(place)))).command(program);
    command.current_dir(&copy.folder).args(arguments).args([
        "--no-color",
        "--non-interactive",
        "--log-custom-format=%level %msg",
    ]);
    let network = Network::Port(server.address().port());
    let confinement = Confinement { support, folder: work.to_owned(), network };
    let confinement = if settings.allowances.provisioners { Confinement::none() } else { confinement };
    let output = Output::of(command, &confinement, settings.timeout, |_| {}).await?;

    let mirror = copy.mirrored(Path::new("/")).display().to_string();
    let at_home = |text: &str| text.replace(mirror.trim_end_matches('/'), "");
    let log = at_home(&output.stderr);
    // Terragrunt logs an input that it cannot evaluate, and goes on with an empty one.
    match first_error(&log, &copy.original) {
        Some(error) if OWN_ERRORS.contains(&&*error.summary) => Err(Invalid(vec![error]).into()),
        None if output.is_success() => {
            serde_json::from_str(&at_home(&output.stdout)).context("cannot read what terragrunt printed")
        }
        _ => bail!("terragrunt failed:\n{log}"),
    }
}

/// Each error is four lines: its summary, its place, that line of the file, and its detail.
fn first_error(log: &str, unit: &Path) -> Option<Diagnostic> {
    let mut lines = log.lines().filter_map(|line| Some(line.strip_prefix("error ")?.trim()));
    let summary = lines.find_map(|line| line.strip_prefix("Error: "))?;
    let (file, line) = lines.next()?.strip_prefix("on ")?.rsplit_once(" line ")?;
    let line = line.split([':', ',']).next()?.parse().ok()?;
    let filename = pathdiff::diff_paths(unit.join(file), unit)?.display().to_string();
    Some(Diagnostic::error(summary, lines.nth(1)?, SourceRange { filename, start: Position { line } }))
}

fn write_program(path: &Path, text: &str) -> std::io::Result<()> {
    fs::write(path, text)?;
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_registry_source_becomes_a_module_call() {
        assert_eq!(
            module_call("tfr:///a/vpc/aws//x?version=5.1.0"),
            json!({"source": "a/vpc/aws//x", "version": "5.1.0"})
        );
        assert_eq!(
            module_call("git::ssh://host/a.git//b?ref=v1"),
            json!({"source": "git::ssh://host/a.git//b?ref=v1"})
        );
    }
}
