//! The folder in which Terragrunt would run Terraform: the module, with the unit's own files and generated ones over it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use globset::{GlobBuilder, GlobSet};
use mocklord_terraform::manifest::Manifest;
use mocklord_terraform::packages::LOCK_FILE;
use serde_json::{Value as Json, json};

use super::rendered::{Generate, IfDisabled, IfExists};
use super::{Unit, inputs};
use crate::Settings;
use crate::workspace::copy::Copy;
use crate::workspace::terraform::Terraform;

impl Unit {
    pub(in crate::workspace) async fn module(&self, settings: &Settings, terraform: &Terraform) -> Result<Copy> {
        let source = self.rendered.terraform.source.as_deref().unwrap_or(".");
        // Terragrunt passes over the `?ref=` of a local folder.
        let path = source.split_once('?').map_or(source, |(path, _)| path);
        let mut folder = self.home().join(path);
        if !source.starts_with(['.', '/']) && !folder.is_dir() {
            folder = self.fetch(settings, terraform, source).await?;
        }
        let original = fs::canonicalize(&folder).with_context(|| format!("cannot open {}", folder.display()))?;
        let copy = Copy::of(original, &settings.allowances)?;
        self.copy_own_files(&copy).context("cannot copy the unit's files")?;
        for (name, file) in &self.rendered.generate {
            self.generate(file, &copy).with_context(|| format!("cannot generate {name}"))?;
        }
        let nulls = inputs::nulls(&self.rendered.inputs);
        if !nulls.is_empty() {
            copy.write(inputs::NULLS, json!(nulls).to_string())?;
        }
        Ok(copy)
    }

    /// Terragrunt leaves out what is hidden, but for the lock file and what `include_in_copy` names.
    fn copy_own_files(&self, copy: &Copy) -> Result<()> {
        let included = globs(&self.rendered.terraform.include_in_copy)?;
        let excluded = globs(&self.rendered.terraform.exclude_from_copy)?;
        copy.lay_over(&self.copy, |file| {
            let is_among = |globs: &GlobSet| file.ancestors().any(|path| globs.is_match(path));
            let is_hidden = file.iter().any(|part| part.as_encoded_bytes().starts_with(b"."));
            (!is_hidden || file.ends_with(LOCK_FILE) || is_among(&included)) && !is_among(&excluded)
        })
    }

    fn generate(&self, file: &Generate, copy: &Copy) -> Result<()> {
        // What is written to the unit's folder is copied to the module's.
        let name = file.path.strip_prefix(self.home()).unwrap_or(&file.path);
        let place = copy.make_room_for(name)?;
        match (file.disable, copy.folder.join(&place).exists()) {
            (true, true) if file.if_disabled != IfDisabled::Skip => Ok(fs::remove_file(copy.folder.join(place))?),
            (true, _) => Ok(()),
            (false, true) if file.if_exists == IfExists::Skip => Ok(()),
            (false, _) => copy.write(place, &file.contents),
        }
    }

    /// Has Terraform download a module, and returns its folder.
    async fn fetch(&self, settings: &Settings, terraform: &Terraform, source: &str) -> Result<PathBuf> {
        let folder = tempfile::tempdir_in(self.copy.work_folder())?.keep();
        fs::write(folder.join("main.tf.json"), json!({"module": {"unit": module_call(source)}}).to_string())?;
        let output = terraform.fetch(settings, "fetching the unit's module", &folder, &["get".into()]).await?;
        let complaints = || output.complaints().collect::<Vec<_>>().join("\n");
        let Manifest(installed) = Manifest::read(&folder.join(".terraform"));
        let module = installed.get("unit").with_context(|| format!("cannot fetch {source}:\n{}", complaints()))?;
        Ok(folder.join(&module.folder))
    }
}

fn globs(patterns: &[String]) -> Result<GlobSet> {
    let glob = |pattern: &String| {
        let plain = path_clean::clean(Path::new(pattern));
        GlobBuilder::new(&plain.to_string_lossy()).literal_separator(true).build()
    };
    Ok(GlobSet::new(patterns.iter().map(glob).collect::<Result<Vec<_>, _>>()?)?)
}

/// Terragrunt writes a registry's module as `tfr://HOST/NAME?version=V`, where the host may be empty.
fn module_call(source: &str) -> Json {
    let Some(address) = source.strip_prefix("tfr://") else { return json!({"source": source}) };
    match address.trim_start_matches('/').split_once("?version=") {
        Some((address, version)) => json!({"source": address, "version": version}),
        None => json!({"source": address.trim_start_matches('/')}),
    }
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
