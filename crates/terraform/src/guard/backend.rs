//! Where a call of Terraform keeps its state.

use std::path::PathBuf;
use std::{fs, io};

use anyhow::{Context, Result, anyhow, bail};
use serde_json::Value as Json;

use super::Invocation;
use crate::hcl::{self, Body, File};

/// The settings of a local backend. Each may have several values while it is being changed.
#[derive(Default)]
pub struct LocalBackend {
    paths: Vec<String>,
    workspace_dirs: Vec<String>,
}

impl LocalBackend {
    /// The backend that the folder was initialised with, together with the one that its files and flags name.
    pub fn of(call: &Invocation) -> Result<Self> {
        let refuse = |kind: &str| anyhow!("`{}` would write to the remote backend '{kind}'", call.subcommand);
        let mut backend = Self::default();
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

    /// Whether the state is to go from one path to another.
    pub fn is_moving(&self) -> bool {
        self.paths.len() > 1
    }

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

    pub fn files(&self, workspace: Option<&str>) -> Vec<PathBuf> {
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
