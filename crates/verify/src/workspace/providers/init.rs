//! `init`, with one source of providers after another.
//!
//! Terraform's plugin cache is not safe for two writers, and a writer replaces a binary that another stack may be running.
//! So the user's is only ever read, and each try gets a cache of its own.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use mocklord_terraform::hcl::File;
use mocklord_terraform::output::Output;
use mocklord_terraform::packages::{LOCK_FILE, Package};

use super::mirror::Mirror;
use super::{INSTALLED, OWN_MIRROR, cli_settings, ignore_absence};
use crate::Settings;
use crate::workspace::Stack;

pub const STEP: &str = "fetching providers";
const PLUGIN_CACHE: &str = "TF_PLUGIN_CACHE_DIR";
/// With it, Terraform takes what a cache has and never replaces it. It still checks that against the lock file.
const TRUSTS_THE_CACHE: &str = "TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE";

#[derive(Clone, Copy)]
pub enum Source {
    /// What the user's own `init` has installed.
    Stack,
    /// Mocklord's cache and the user's plugin cache, without the network.
    Caches,
    /// The registry says which versions there are, and only those that Mocklord's cache lacks are downloaded.
    RegistryAndCache,
    /// Or the mirrors that the user's settings name in its place.
    Registry,
}

pub struct Init<'a> {
    stack: &'a Stack,
    settings: &'a Settings,
    mirror: Mirror,
    latest: Output,
}

impl<'a> Init<'a> {
    pub fn new(stack: &'a Stack, settings: &'a Settings) -> Self {
        Self { stack, settings, mirror: Mirror::shared(&stack.cache), latest: Output::default() }
    }

    /// The packages from the first source that has them all.
    pub async fn first_of(&mut self, sources: &[Source]) -> Result<Option<Vec<Package>>> {
        for &source in sources {
            let Some(output) = self.try_source(source).await? else { continue };
            if output.is_success() {
                return self.keep_packages().map(Some);
            }
            self.latest = output;
        }
        Ok(None)
    }

    /// What the latest try printed.
    pub fn failure(&mut self) -> Output {
        std::mem::take(&mut self.latest)
    }

    /// None if the source has nothing.
    async fn try_source(&self, source: Source) -> Result<Option<Output>> {
        let Stack { copy, terraform, .. } = self.stack;
        let plugin_cache = tempfile::tempdir_in(copy.work_folder())?.keep();
        let mut terraform = terraform.clone();
        terraform.environment = terraform.environment.with([(PLUGIN_CACHE, &plugin_cache)]);
        let mut folders = match source {
            Source::Stack => vec![copy.original.join(INSTALLED)],
            Source::Caches => self.mirror.folder().into_iter().chain(self.users_cache()).collect(),
            Source::RegistryAndCache | Source::Registry => Vec::new(),
        };
        folders.retain(|folder| folder.is_dir());
        match source {
            Source::Stack | Source::Caches if folders.is_empty() => return Ok(None),
            Source::RegistryAndCache if self.has_own_mirror() || self.mirror.folder().is_none() => return Ok(None),
            Source::RegistryAndCache => {
                self.mirror.link_into(&plugin_cache)?;
                terraform.environment = terraform.environment.with([(TRUSTS_THE_CACHE, "1")]);
            }
            _ => {}
        }

        ignore_absence(fs::remove_dir_all(copy.folder.join(INSTALLED)))?;
        let mut arguments = ["init", "-backend=false", "-input=false"].map(OsString::from).to_vec();
        arguments.extend(folders.into_iter().flat_map(|folder| ["-plugin-dir".into(), folder.into()]));
        arguments.extend_from_slice(self.stack.early_variables());
        let output = terraform.fetch(self.settings, STEP, &copy.folder, &arguments).await?;
        // Terraform remembers `-plugin-dir` here.
        ignore_absence(fs::remove_file(copy.folder.join(".terraform/plugin_path")))?;
        Ok(Some(output))
    }

    /// Moves what was downloaded into the copy to the cache.
    fn keep_packages(&self) -> Result<Vec<Package>> {
        let Stack { copy, terraform, cache, .. } = self.stack;
        let mut packages = Package::installed(&copy.folder, &copy.folder.join(".terraform"), &terraform.program)?;
        // What a stack brings along may be anything under any name, so no other stack gets it.
        let own = self.has_own_mirror().then(|| fs::read(copy.folder.join(LOCK_FILE)).unwrap_or_default());
        let own = own.map(|checksums| Mirror::apart(cache, &checksums));
        let platform = terraform.program.platform.as_deref().unwrap_or_default();
        for package in packages.iter_mut().filter(|package| package.binary.starts_with(copy.work_folder())) {
            package.binary = own.as_ref().unwrap_or(&self.mirror).keep(package, platform)?;
        }
        Ok(packages)
    }

    fn has_own_mirror(&self) -> bool {
        self.stack.copy.folder.join(OWN_MIRROR).is_dir()
    }

    fn users_cache(&self) -> Option<PathBuf> {
        let environment = &self.stack.terraform.environment;
        let in_file = |file: PathBuf| {
            let home = environment.text("HOME").unwrap_or_default();
            Some(File::read(&file).ok()?.body.text("plugin_cache_dir")?.replace("$HOME", home).into())
        };
        let folder =
            environment.get(PLUGIN_CACHE).map(PathBuf::from).or_else(|| cli_settings(environment).find_map(in_file));
        folder.filter(|folder| Path::is_absolute(folder))
    }
}
