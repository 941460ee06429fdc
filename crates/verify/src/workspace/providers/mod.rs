//! Has `init` choose and fetch the providers, and remembers its choice: checking the AWS provider's gigabyte against its
//! checksum takes longer than all the checks of a small stack.

mod init;
mod mirror;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use anyhow::Result;
use mocklord_terraform::cache::Entry;
use mocklord_terraform::environment::Environment;
use mocklord_terraform::packages::{self, LOCK_FILE, Package};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use self::init::{Init, Source};
use super::Stack;
use crate::Settings;

/// How long a choice is kept if no lock file has made it. A newer release may have come out since.
const KEPT_FOR: Duration = Duration::from_secs(24 * 60 * 60);
/// Where a stack's own folder can hold providers.
const INSTALLED: &str = ".terraform/providers";
const OWN_MIRROR: &str = "terraform.d/plugins";
const DROPPED_PROVIDERS: &str = "mocklord_providers_override.tf.json";
const OFFLINE: &str = "the newest providers could not be fetched, so those that this machine had were used";

#[derive(Serialize, Deserialize)]
struct Choice {
    /// Each with the identity that its binary had.
    packages: Vec<(Package, String)>,
    is_locked: bool,
}

/// Afterwards the copy has no providers and no lock file, so Terraform can reach a provider only through the relay.
pub async fn select(stack: &mut Stack, settings: &Settings) -> Result<()> {
    let dropped = require_dropped(stack)?;
    let entry = stack.cache.entry("selections", [key(stack), dropped.into()].concat());
    // Stacks with the same needs wait for the first of them, and fetch nothing themselves.
    let _turn = entry.lock().await;
    let is_fresh = entry.age().is_some_and(|age| age < KEPT_FOR);
    stack.packages = match Choice::read(&entry) {
        Some(choice) if choice.is_locked || is_fresh => choice.into_packages(),
        earlier => choose(stack, settings, &entry, earlier).await?,
    };
    ignore_absence(fs::remove_dir_all(stack.copy.folder.join(INSTALLED)))?;
    Ok(ignore_absence(fs::remove_file(stack.copy.folder.join(LOCK_FILE)))?)
}

/// Only its provider can destroy a resource, so one that the state has and the stack no longer names is needed too. Returns
/// what it has added to the copy.
fn require_dropped(stack: &Stack) -> Result<String> {
    let mut sources = stack.deployment.as_ref().map(|deployment| deployment.providers()).unwrap_or_default();
    let words = if sources.is_empty() { BTreeSet::new() } else { stack.configuration.words() };
    let is_named = |name: &str| words.iter().any(|word| word.split('_').next() == Some(name) && word.contains('_'));
    sources.retain(|source| !source.rsplit('/').next().is_some_and(is_named));
    let required =
        sources.iter().map(|source| (format!("deployed-{}", source.replace('/', "-")), json!({"source": source})));
    let text = json!({"terraform": {"required_providers": Json::from_iter(required)}}).to_string();
    if sources.is_empty() {
        return Ok(String::new());
    }
    stack.copy.write(DROPPED_PROVIDERS, &text)?;
    Ok(text)
}

async fn choose(
    stack: &mut Stack,
    settings: &Settings,
    entry: &Entry,
    earlier: Option<Choice>,
) -> Result<Vec<Package>> {
    // Terraform says what is wrong with one that cannot be read.
    let locked = packages::locked(&stack.copy.folder).unwrap_or_default();
    let mut init = Init::new(stack, settings);
    let sources: &[Source] = if locked.is_empty() {
        &[Source::Stack, Source::RegistryAndCache, Source::Registry]
    } else {
        &[Source::Stack, Source::Caches, Source::RegistryAndCache, Source::Registry]
    };
    if let Some(packages) = init.first_of(sources).await? {
        let is_locked = packages.iter().all(|package| locked.contains_key(&package.address));
        let identified = packages.into_iter().map(|package| package.identity().map(|identity| (package, identity)));
        let choice = Choice { packages: identified.collect::<Result<_>>()?, is_locked };
        entry.write(&serde_json::to_vec(&choice)?);
        return Ok(choice.into_packages());
    }
    let failure = init.failure();
    let at_hand = match earlier {
        Some(choice) => Some(choice.into_packages()),
        None if locked.is_empty() => init.first_of(&[Source::Caches]).await?,
        None => None,
    };
    let Some(packages) = at_hand else { return Err(stack.explain_failure(settings, init::STEP, &failure).await) };
    stack.notes.push(OFFLINE.into());
    Ok(packages)
}

impl Choice {
    /// None unless every binary is still what it was.
    fn read(entry: &Entry) -> Option<Self> {
        let choice: Self = serde_json::from_slice(&entry.read()?).ok()?;
        let is_unchanged =
            |(package, identity): &(Package, String)| package.identity().is_ok_and(|now| now == *identity);
        choice.packages.iter().all(is_unchanged).then_some(choice)
    }

    fn into_packages(self) -> Vec<Package> {
        self.packages.into_iter().map(|(package, _)| package).collect()
    }
}

/// All that the choice depends on.
fn key(stack: &Stack) -> Vec<u8> {
    let mut parts: BTreeSet<Vec<u8>> = BTreeSet::new();
    for source in stack.configuration.distinct_modules().flat_map(|module| &module.sources) {
        for block in source.file.body.all_blocks() {
            let text = |name| block.body.value(name).map(|value| source.file.source(&value.span)).unwrap_or_default();
            let implied = block.label(0).split('_').next().unwrap_or_default().as_bytes();
            parts.insert(match &*block.kind {
                "required_providers" => source.file.source(&block.own_span).to_vec(),
                "provider" => [block.label(0).as_bytes(), text("version")].join(&b' '),
                "resource" | "data" | "ephemeral" | "action" => [implied, text("provider")].join(&b' '),
                _ => continue,
            });
        }
    }
    let files = cli_settings(&stack.terraform.environment).chain([stack.copy.folder.join(LOCK_FILE)]);
    let contents = files.map(|file| fs::read(file).unwrap_or_default());
    let own = [INSTALLED, OWN_MIRROR].map(|name| fs::canonicalize(stack.copy.original.join(name)));
    let own = own.into_iter().flatten().map(|folder| folder.into_os_string().into_encoded_bytes());
    let program = &stack.terraform.program;
    let program = format!("{} {} {:?}", program.name(), program.version, program.platform).into_bytes();
    parts.into_iter().chain(contents).chain(own).chain([program]).collect::<Vec<_>>().join(&0)
}

/// The files that may hold the user's settings of Terraform.
fn cli_settings(environment: &Environment) -> impl Iterator<Item = PathBuf> + use<> {
    let home = Path::new(environment.get("HOME").unwrap_or_default());
    let named = environment.get("TF_CLI_CONFIG_FILE").map(PathBuf::from);
    named.into_iter().chain([home.join(".terraformrc"), home.join(".tofurc")])
}

fn ignore_absence(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
