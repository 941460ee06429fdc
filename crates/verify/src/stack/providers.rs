//! Has `init` choose and fetch the providers, and remembers its choice: checking the AWS provider's gigabyte against its
//! checksum takes longer than all the checks of a small stack.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use anyhow::Result;
use mocklord_terraform::cache::Entry;
use mocklord_terraform::packages::{LOCK_FILE, Package};

use super::Stack;
use crate::Settings;

/// How long a choice is kept. Without a lock file, a newer release may have come out since.
const KEPT_FOR: Duration = Duration::from_secs(24 * 60 * 60);
/// Where a stack's own folder can hold providers.
const INSTALLED: &str = ".terraform/providers";
const OWN_MIRROR: &str = "terraform.d/plugins";

/// Afterwards the copy has no providers and no lock file, so Terraform can reach a provider only through the relay.
pub async fn select(stack: &Stack, settings: &Settings) -> Result<Vec<Package>> {
    let entry = stack.cache.entry("selections", key(stack));
    let packages = match remembered(&entry) {
        Some(packages) => packages,
        None => {
            let packages = install(stack, settings).await?;
            entry.write(&serde_json::to_vec(&packages)?);
            packages
        }
    };
    let folder = &stack.copy.folder;
    ignore_absence(fs::remove_dir_all(folder.join(INSTALLED)))?;
    ignore_absence(fs::remove_file(folder.join(LOCK_FILE)))?;
    Ok(packages)
}

fn remembered(entry: &Entry) -> Option<Vec<Package>> {
    entry.age().filter(|age| *age < KEPT_FOR)?;
    let packages: Vec<Package> = serde_json::from_slice(&entry.read()?).ok()?;
    packages.iter().all(|package| package.binary.is_file()).then_some(packages)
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
    let environment = &stack.program.environment;
    let home = Path::new(environment.get("HOME").unwrap_or_default());
    let cli_settings = environment.get("TF_CLI_CONFIG_FILE").map(PathBuf::from);
    let files = [stack.copy.folder.join(LOCK_FILE), home.join(".terraformrc"), home.join(".tofurc")];
    let contents = files.into_iter().chain(cli_settings).map(|file| fs::read(file).unwrap_or_default());
    let own = [INSTALLED, OWN_MIRROR].map(|name| stack.copy.original.join(name));
    let own = own.iter().filter(|folder| folder.is_dir()).map(|folder| folder.as_os_str().as_encoded_bytes().to_vec());
    let program = format!("{} {}", stack.program.name(), stack.program.version).into_bytes();
    parts.into_iter().chain(contents).chain(own).chain([program]).collect::<Vec<_>>().join(&0)
}

async fn install(stack: &Stack, settings: &Settings) -> Result<Vec<Package>> {
    let folder = &stack.copy.folder;
    let init = async |more: Option<OsString>| {
        let arguments = ["init", "-backend=false", "-input=false"].map(OsString::from).into_iter().chain(more);
        stack.fetch(settings, "fetching providers", arguments).await
    };
    let installed = stack.copy.original.join(INSTALLED);
    let mut from_installed = OsString::from("-plugin-dir=");
    from_installed.push(&installed);
    let has_all = installed.is_dir() && init(Some(from_installed)).await.is_ok();
    // Terraform remembers `-plugin-dir` here.
    ignore_absence(fs::remove_file(folder.join(".terraform/plugin_path")))?;
    if !has_all {
        init(None).await?;
    }
    let mut packages = Package::installed(folder, &folder.join(".terraform"))?;
    for package in packages.iter_mut().filter(|package| package.binary.starts_with(stack.copy.work_folder())) {
        let entry =
            stack.cache.entry("providers", format!("{} {} {}", package.address, package.version, package.checksums));
        package.binary = keep(&package.binary, entry.path())?;
    }
    Ok(packages)
}

/// Moves a binary that was downloaded into the copy to a folder of the cache.
fn keep(binary: &Path, folder: &Path) -> io::Result<PathBuf> {
    let kept = folder.join(binary.file_name().unwrap_or_default());
    fs::create_dir_all(folder)?;
    if !kept.exists() && fs::rename(binary, &kept).is_err() {
        let partial = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
        fs::copy(binary, &partial)?;
        partial.persist(&kept)?;
    }
    Ok(kept)
}

fn ignore_absence(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
