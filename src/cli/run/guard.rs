//! Keeps Terraform under `mocklord run` from overwriting the state of a real deployment. It refuses when it cannot tell.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, anyhow, bail};
use mocklord_terraform::environment::Environment;
use mocklord_terraform::hcl::{self, Body, File};
use serde_json::Value as Json;

use super::invocation::{Invocation, is_terraform};
use super::states::States;

const WAY_OUT: &str = "`mocklord verify` works on a copy, and --no-guard runs the command all the same";

/// Subcommands that open no backend, or only read one. Any that is not listed here is taken to write.
const READING: &[&str] = &[
    "",
    "env list",
    "env show",
    "fmt",
    "get",
    "graph",
    "login",
    "logout",
    "metadata",
    "modules",
    "output",
    "providers",
    "show",
    "state",
    "state list",
    "state pull",
    "state show",
    "test",
    "validate",
    "version",
    "workspace",
    "workspace list",
    "workspace show",
];
/// Those that leave a local state as it is, but lock a remote one, create one, or run there.
const REACHING: &[&str] =
    &["console", "env select", "force-unlock", "init", "plan", "query", "workspace new", "workspace select"];

/// The settings of a local backend. Each may have several values while it is being changed.
#[derive(Default)]
struct LocalBackend {
    paths: Vec<String>,
    workspace_dirs: Vec<String>,
}

/// The state files that a call may write, if it is safe.
pub fn check(call: &Invocation) -> Result<Vec<PathBuf>> {
    state_files(call).map_err(|error| anyhow!("{error:#}. {WAY_OUT}"))
}

/// Checks the calls that no shim will see, since the command line names Terraform by a path.
pub fn check_command_line(command: &[OsString]) -> Result<()> {
    // An argument may be a line of shell, as in `sh -c "cd infra && /usr/bin/terraform apply"`.
    let words_of = |text: &str| {
        let is_script = text.split_whitespace().any(is_terraform) && !is_terraform(text);
        let spaced = text.replace([';', '&', '|', '\n', '(', ')'], " ; ");
        shlex::split(&spaced).filter(|_| is_script).unwrap_or_else(|| vec![text.to_owned()])
    };
    let words: Vec<String> = command.iter().flat_map(|argument| words_of(&argument.to_string_lossy())).collect();
    let mut folder = PathBuf::from(".");
    let mut environment = Environment::of_this_process();
    for statement in words.split(|word| word == ";") {
        if let [.., cd, target] = statement
            && cd == "cd"
        {
            folder.push(target);
        }
        environment = environment
            .with(statement.iter().filter_map(|word| word.split_once('=')).filter(|(name, _)| name.starts_with("TF_")));
        if let Some(start) =
            statement.iter().position(|word| is_terraform(word) && Path::new(word).components().count() > 1)
        {
            check(&Invocation::new(&folder, &statement[start + 1..], environment.clone())?)?;
        }
    }
    Ok(())
}

/// The files that a call may take its state from. It fails if the backend is not a local one.
pub fn state_files_read(call: &Invocation) -> Result<Vec<PathBuf>> {
    if ["test", "validate"].contains(&&*call.subcommand) {
        return Ok(Vec::new());
    }
    let usual = local_backend(call)?.files(call.workspace().as_deref());
    Ok(usual
        .into_iter()
        .chain(call.values("state").into_iter().map(PathBuf::from))
        .map(|file| call.folder.join(file))
        .collect())
}

fn state_files(call: &Invocation) -> Result<Vec<PathBuf>> {
    let subcommand = &*call.subcommand;
    let is_offline = subcommand == "init" && call.values("backend").last() == Some(&"false");
    if READING.contains(&subcommand) || is_offline || call.has_flag("help") || call.has_flag("h") {
        return Ok(Vec::new());
    }
    let backend = local_backend(call)?;
    let is_migration = subcommand == "init"
        && (call.has_flag("migrate-state") || call.has_flag("force-copy") || backend.paths.len() > 1);
    if REACHING.contains(&subcommand) && !is_migration {
        return Ok(Vec::new());
    }
    let named = call.operand().filter(|_| subcommand.starts_with("workspace") || subcommand.starts_with("env"));
    let mut files = backend.files(named.map(str::to_owned).or(call.workspace()).as_deref());
    if let Some(state) = call.values("state").last() {
        files = vec![state.into()];
    }
    files.extend(
        ["state-out", "backup", "backup-out"]
            .iter()
            .flat_map(|name| call.values(name))
            .filter(|it| *it != "-")
            .map(PathBuf::from),
    );
    let files: Vec<PathBuf> = files.iter().map(|file| call.folder.join(file)).collect();

    let states = States::open(&call.environment);
    if let Some(plan) = call.operand().filter(|_| subcommand == "apply") {
        states.check_plan(&call.folder.join(plan))?;
    }
    files.iter().try_for_each(|file| states.check(file))?;
    Ok(files)
}

/// The backend that the folder was initialised with, together with the one that its files and flags name.
fn local_backend(call: &Invocation) -> Result<LocalBackend> {
    let refuse = |kind: &str| anyhow!("`{}` would write to the remote backend '{kind}'", call.subcommand);
    let mut backend = LocalBackend::default();
    let record: Json = match fs::read(call.data_folder().join("terraform.tfstate")) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Json::Null,
        bytes => serde_json::from_slice(&bytes?).context("Terraform's record of the backend cannot be read")?,
    };
    let recorded = record["state_store"]["type"].as_str().or(record["backend"]["type"].as_str());
    if let Some(kind) = recorded.filter(|kind| *kind != "local") {
        return Err(refuse(kind));
    }
    backend.add(|name| record["backend"]["config"][name].as_str());

    // An override replaces what came before it. Of a `.tf` file and its `.tofu` twin, either may count.
    for dialect in [hcl::Dialect::Terraform, hcl::Dialect::OpenTofu] {
        let mut declared = None;
        for path in dialect.files_in(&call.folder).unwrap_or_default() {
            let file = File::read(&path)
                .with_context(|| format!("{} cannot be read, so it may name a backend", path.display()))?;
            let blocks = file.body.blocks.into_iter();
            let mut settings = blocks.filter(|block| block.kind == "terraform").flat_map(|block| block.body.blocks);
            let last = settings.rfind(|block| ["backend", "cloud", "state_store"].contains(&&*block.kind));
            declared = last.or(declared);
        }
        match declared {
            Some(block) if block.kind == "backend" && block.label(0) == "local" => {
                backend.add_plain(&block.body, recorded.is_some())?;
            }
            Some(block) => return Err(refuse(block.labels.first().unwrap_or(&block.kind))),
            None => {}
        }
    }
    for setting in call.values("backend-config") {
        match setting.split_once('=') {
            Some((key, value)) => backend.add(|name| (name == key.trim()).then_some(value)),
            None => backend.add_plain(
                &File::read(&call.folder.join(setting)).with_context(|| format!("{setting} cannot be read"))?.body,
                false,
            )?,
        }
    }
    Ok(backend)
}

impl LocalBackend {
    fn add<'a>(&mut self, setting: impl Fn(&str) -> Option<&'a str>) {
        for (values, name) in [(&mut self.paths, "path"), (&mut self.workspace_dirs, "workspace_dir")] {
            let new = setting(name).filter(|value| values.iter().all(|known| known != value));
            values.extend(new.map(str::to_owned));
        }
    }

    /// OpenTofu lets a setting be an expression. Only once it `is_recorded` is its value known.
    fn add_plain(&mut self, body: &Body, is_recorded: bool) -> Result<()> {
        if let Some(attribute) =
            body.attributes.iter().find(|attribute| attribute.value.as_text().is_none() && !is_recorded)
        {
            bail!("the backend's {} is not plain text, so it may lead to a real state", attribute.name);
        }
        self.add(|name| body.text(name));
        Ok(())
    }

    fn files(&self, workspace: Option<&str>) -> Vec<PathBuf> {
        let or_usual = |values: &[String], usual: &str| -> Vec<PathBuf> {
            if values.is_empty() { vec![usual.into()] } else { values.iter().map(PathBuf::from).collect() }
        };
        let Some(workspace) = workspace else { return or_usual(&self.paths, "terraform.tfstate") };
        or_usual(&self.workspace_dirs, "terraform.tfstate.d")
            .iter()
            .map(|it| it.join(workspace).join("terraform.tfstate"))
            .collect()
    }
}
