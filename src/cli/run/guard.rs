//! Keeps `mocklord run` from letting Terraform overwrite the state of a real deployment with the mock's IDs.
//!
//! This is a best effort: it reads the command line, and cannot see into a script.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Result, bail};
use mocklord_core::scope::{AccountId, Arn};
use serde_json::Value as Json;

use crate::cli::terraform::source::{self, Verdict};

const WAY_OUT: &str = "`mocklord verify` works on a copy, and --no-guard runs the command all the same";

/// Subcommands that change a state.
const WRITING: &[&str] = &["apply", "destroy", "import", "refresh", "taint", "untaint"];
const WRITING_STATE_COMMANDS: &[&str] = &["mv", "push", "replace-provider", "rm"];
/// Those that lock a remote backend, create a state in it, or run there.
const REACHING_BACKEND: &[&str] = &["force-unlock", "init", "plan", "workspace"];

/// One Terraform command within a command line.
struct Invocation<'a> {
    folder: PathBuf,
    /// The subcommand, and what follows it.
    words: &'a [&'a str],
}

enum Backend {
    Local { path: Option<String> },
    Remote(String),
}

pub fn check(command: &[OsString], accounts: &BTreeSet<AccountId>) -> Result<()> {
    let arguments: Vec<_> = command.iter().map(|argument| argument.to_string_lossy()).collect();
    // An argument may be a line of shell, as in `sh -c "cd infra && terraform apply"`.
    let is_script = |text: &str| text.split_whitespace().any(is_terraform) && !is_terraform(text);
    let split = |text: &'_ str| -> Vec<String> {
        if !is_script(text) {
            return vec![text.to_owned()];
        }
        let spaced = text.replace([';', '&', '|', '\n', '(', ')'], " ; ");
        spaced.split_whitespace().map(|word| word.trim_matches(['"', '\'']).to_owned()).collect()
    };
    let words: Vec<String> = arguments.iter().flat_map(|argument| split(argument)).collect();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();

    let mut folder = PathBuf::from(".");
    for statement in words.split(|word| *word == ";") {
        if let [.., "cd", target] = statement {
            folder.push(target);
        }
        let Some(start) = statement.iter().position(|word| is_terraform(word)) else { continue };
        let rest = &statement[start + 1..];
        let (options, words) = rest.split_at(rest.iter().take_while(|word| word.starts_with('-')).count());
        Invocation { folder: folder.join(flag(options, "chdir").unwrap_or(".")), words }.check(accounts)?;
    }
    Ok(())
}

fn is_terraform(word: &str) -> bool {
    Path::new(word).file_stem().is_some_and(|stem| stem == "terraform" || stem == "tofu")
}

/// The value of `-name=value` or `-name value`.
fn flag<'a>(words: &[&'a str], name: &str) -> Option<&'a str> {
    words.iter().enumerate().find_map(|(index, word)| {
        let rest = word.strip_prefix('-')?.trim_start_matches('-').strip_prefix(name)?;
        if rest.is_empty() { words.get(index + 1).copied() } else { rest.strip_prefix('=') }
    })
}

impl Invocation<'_> {
    fn check(&self, accounts: &BTreeSet<AccountId>) -> Result<()> {
        let (writes, subcommand) = match self.words {
            ["state", action, ..] => (WRITING_STATE_COMMANDS.contains(action), "state"),
            [subcommand, ..] => (WRITING.contains(subcommand), *subcommand),
            [] => return Ok(()),
        };
        let reaches_backend = REACHING_BACKEND.contains(&subcommand) && flag(self.words, "backend") != Some("false");
        if !(writes || reaches_backend) || self.words.iter().any(|word| ["-help", "--help", "-h"].contains(word)) {
            return Ok(());
        }
        match self.backend() {
            Backend::Remote(kind) => bail!("`{subcommand}` would write to the remote backend '{kind}'. {WAY_OUT}"),
            Backend::Local { path } if writes => {
                self.state_files(path).iter().try_for_each(|file| check_state(file, accounts))
            }
            Backend::Local { .. } => Ok(()),
        }
    }

    fn data_folder(&self) -> PathBuf {
        self.folder.join(env::var_os("TF_DATA_DIR").unwrap_or(".terraform".into()))
    }

    /// The one that the folder was initialised with, or else the one that its files name.
    fn backend(&self) -> Backend {
        let initialised = read_json(&self.data_folder().join("terraform.tfstate")).unwrap_or_default();
        let mut kind = initialised["backend"]["type"].as_str().map(str::to_owned);
        let mut path = initialised["backend"]["config"]["path"].as_str().map(str::to_owned);
        let mut files = source::files_in(&self.folder).unwrap_or_default();
        files.sort_by_key(|file| source::is_override(file));
        let mut declared = None;
        for file in files {
            // Terraform reports a file that cannot be read, and then writes nothing.
            let _ = source::visit(&file, &mut |place| {
                match place.path {
                    ["terraform", "backend", "local", "path"] => path = path.take().or(place.text.map(str::to_owned)),
                    ["terraform", "backend" | "state_store", name] | ["terraform", name @ "cloud"] => {
                        declared = Some((*name).to_owned());
                    }
                    _ => {}
                }
                Verdict::Keep
            });
        }
        kind = kind.filter(|kind| kind != "local").or(declared);
        kind.filter(|kind| kind != "local").map_or(Backend::Local { path }, Backend::Remote)
    }

    fn state_files(&self, configured: Option<String>) -> Vec<PathBuf> {
        let workspace =
            env::var("TF_WORKSPACE").or_else(|_| fs::read_to_string(self.data_folder().join("environment")));
        let usual = match workspace.as_deref().map(str::trim) {
            Ok(name) if name != "default" && !name.is_empty() => {
                format!("terraform.tfstate.d/{name}/terraform.tfstate")
            }
            _ => configured.unwrap_or("terraform.tfstate".into()),
        };
        let files = [flag(self.words, "state").unwrap_or(&usual)].into_iter().chain(flag(self.words, "state-out"));
        files.map(|file| self.folder.join(file)).collect()
    }
}

fn check_state(file: &Path, accounts: &BTreeSet<AccountId>) -> Result<()> {
    let state = read_json(file).unwrap_or_default();
    let shown = file.components().filter(|part| part.as_os_str() != ".").collect::<PathBuf>();
    if state.get("encrypted_data").is_some() {
        bail!("{} is encrypted, so it may be the state of a real account. {WAY_OUT}", shown.display());
    }
    let is_aws = |resource: &&Json| {
        resource["mode"] == "managed" && resource["type"].as_str().is_some_and(|name| name.starts_with("aws_"))
    };
    let resources = state["resources"].as_array().into_iter().flatten().filter(is_aws);
    let attributes: Vec<&Json> =
        resources.filter_map(|it| it["instances"].as_array()).flatten().map(|it| &it["attributes"]).collect();
    let owner = |attributes: &&Json| {
        let in_arn = attributes["arn"].as_str().and_then(Arn::parse).and_then(|arn| arn.account.parse().ok());
        in_arn.or_else(|| attributes["owner_id"].as_str()?.parse().ok())
    };
    let owners: BTreeSet<AccountId> = attributes.iter().filter_map(owner).collect();
    if let Some(stranger) = owners.difference(accounts).next() {
        bail!("{} is the state of account {stranger}, and the command would overwrite it. {WAY_OUT}", shown.display());
    }
    if owners.is_empty() && !attributes.is_empty() {
        bail!(
            "{} holds AWS resources that may be real, and the command would overwrite it. {WAY_OUT}",
            shown.display()
        );
    }
    Ok(())
}

fn read_json(path: &Path) -> Option<Json> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}
