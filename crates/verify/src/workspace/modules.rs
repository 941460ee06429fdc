//! Has Terraform install a stack's modules, and brings them into the copy.

use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, bail};
use mocklord_terraform::manifest::{self, Manifest};

use super::{Stack, safety};
use crate::Settings;
use crate::configuration::Configuration;

const DATA_FOLDER: &str = ".terraform";
const STEP: &str = "fetching modules";

impl Stack {
    pub(super) async fn install_modules(&mut self, settings: &Settings) -> Result<()> {
        // The user's manifest may name folders that are not there in the copy, or modules that only tests use.
        let mut inherited = self.manifest();
        inherited.0.retain(|_, record| !record.is_of_a_test() && self.copy.folder.join(&record.folder).is_dir());
        self.save_manifest(&inherited)?;
        if self.configuration.root().blocks("module").next().is_some() {
            let arguments = [&["get".into()], self.early_variables()].concat();
            let output = self.terraform.fetch(settings, STEP, &self.copy.folder, &arguments).await?;
            if !output.is_success() {
                return Err(self.explain_failure(settings, STEP, &output).await);
            }
        }

        let mut installed = self.manifest();
        // Links may have led Terraform out of the copy.
        let adopt = |key: &str| {
            let Some(record) = installed.0.get_mut(key) else { return Ok(None) };
            let adopted = self.copy.adopt(&record.folder);
            record.folder =
                adopted.with_context(|| format!("cannot copy the module in {}", record.folder.display()))?;
            Ok(Some(record.folder.clone()))
        };
        let root = Rc::clone(&self.configuration.modules[""]);
        self.configuration = Configuration::read(&self.copy.folder, root, self.terraform.program.dialect, adopt)?;
        installed.0.retain(|key, _| self.configuration.modules.contains_key(key));
        self.save_manifest(&installed)?;
        let mut modules = self.configuration.distinct_modules().filter(|module| module.folder != Path::new(""));
        modules.try_for_each(|module| safety::strip(module, &self.copy, &mut self.editor, settings))
    }

    /// Fails if `init` has installed a module that was not made safe.
    pub(super) fn check_modules(&self) -> Result<()> {
        match self.manifest().0.keys().find(|key| !self.configuration.modules.contains_key(*key)) {
            Some(key) => {
                bail!("the stack cannot be made safe: Terraform has found a module {key} that Mocklord has not")
            }
            None => Ok(()),
        }
    }

    fn manifest(&self) -> Manifest {
        Manifest::read(&self.copy.folder.join(DATA_FOLDER))
    }

    /// Terraform installs a module anew if it misses its record.
    fn save_manifest(&self, manifest: &Manifest) -> Result<()> {
        let name = Path::new(DATA_FOLDER).join(manifest::FILE);
        if self.copy.folder.join(&name).exists() {
            self.copy.write(name, serde_json::to_vec(manifest)?)
        } else {
            Ok(())
        }
    }
}
