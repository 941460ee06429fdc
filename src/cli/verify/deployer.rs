//! The flags that say who applies a stack.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use mocklord_catalog::Catalog;
use mocklord_core::policy::{Policy, PolicyKind};
use mocklord_engine::access::files;
use mocklord_repository::file::{PathOrName, SettingsFile};
use mocklord_verify::{Deployer, Redacted};

#[derive(clap::Args)]
#[command(next_help_heading = "Permissions")]
pub struct Permissions {
    /// Check that a deployer with these policies may make every call: JSON files, names of AWS's managed policies, or a role
    /// of the stack or its layers
    #[arg(long = "as", value_name = "FILE|POLICY|ROLE", num_args = 1..)]
    deployer: Vec<PathBuf>,
    /// The deployer's permissions boundary
    #[arg(long, value_name = "FILE|POLICY")]
    boundary: Option<PathBuf>,
    /// A control policy of the deployer's organization
    #[arg(long = "scp", value_name = "FILE")]
    controls: Vec<PathBuf>,
    /// Write a policy that allows the calls of this apply, plan and destroy, and little else
    #[arg(long, value_name = "FILE")]
    pub write_policy: Option<PathBuf>,
}

impl Permissions {
    /// `--as` takes several values, and so also a stack's folder that follows them.
    pub fn take_folders(&mut self) -> impl Iterator<Item = PathBuf> {
        self.deployer.extract_if(1.min(self.deployer.len()).., |value| value.is_dir())
    }

    /// `--as` takes the place of the file's `as`, since both together would allow more than either.
    pub fn deployer(&self, file: &SettingsFile) -> Result<Option<Deployer>> {
        let given = Vec::from_iter(self.deployer.iter().cloned().map(PathOrName::from));
        let values = if given.is_empty() { &file.r#as } else { &given };
        let boundary = self.boundary.clone().map(PathOrName::from).or(file.boundary.clone());
        if values.is_empty() {
            ensure!(
                self.boundary.is_none() && self.controls.is_empty(),
                "--boundary and --scp need --as, to know whom they limit"
            );
            return Ok(None);
        }
        let mut deployer =
            Deployer { controls: files::controls(&[&*file.scp, &self.controls].concat())?, ..Deployer::default() };
        for value in values {
            let name = value.written.to_string_lossy();
            match (policies(value)?, &deployer.principal) {
                (Some(policies), _) => deployer.policies.extend(policies),
                (None, None) => deployer.principal = Some(name.into()),
                (None, Some(first)) => bail!("'{first}' and '{name}' are no policies, and a deployer is only one role"),
            }
        }
        if let Some(value) = boundary {
            let lacking = || format!("the boundary '{}' is no file and no policy of AWS's", value.written.display());
            deployer.boundary = policies(&value)?.with_context(lacking)?;
        }
        Ok(Some(deployer))
    }

    /// Returns whether there is a policy, if one is asked for.
    pub fn write(&self, report: Option<&Redacted>) -> Result<bool> {
        let Some(path) = &self.write_policy else { return Ok(true) };
        let Some(policy) = report.and_then(|report| report.needed_policy.as_ref()) else { return Ok(false) };
        fs::write(path, policy).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(true)
    }
}

/// None if the value is no file and no policy of AWS's, and so may name a role.
fn policies(value: &PathOrName) -> Result<Option<Vec<Policy>>> {
    let name = value.written.to_string_lossy();
    let is_a_path =
        !name.starts_with("arn:") && (name.ends_with(".json") || value.written.parent() != Some(Path::new("")));
    if value.path.is_file() || (is_a_path && !name.contains('[')) {
        return files::identity_policies(&value.path).map(Some);
    }
    let catalog = Catalog::default();
    let managed = catalog.managed_policy(&name).or_else(|| catalog.managed_policy_by_arn(&name));
    Ok(managed.map(|policy| vec![Policy::new(policy.name, PolicyKind::Identity, policy.document)]))
}
