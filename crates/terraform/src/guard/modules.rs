//! What the modules of a call do beside their providers, and the types that they name.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::Invocation;
use crate::hcl::{self, Block, File};
use crate::manifest::Manifest;
use crate::plugin::schema;
use crate::treatment::Allowances;

/// The provider of `terraform_remote_state`.
const BUILT_IN: &str = "terraform.io/builtin/terraform";

/// A configuration file, and its path from the root module's folder.
pub struct Source(PathBuf, File);

/// The files of the root module and of each module that it calls, and under `test` those that the tests call.
pub fn read(call: &Invocation) -> Result<Vec<Source>> {
    let Manifest(installed) = Manifest::read(&call.data_folder());
    let of_tests = installed.iter().filter(|(_, record)| call.subcommand == "test" && record.is_of_a_test());
    let mut waiting: Vec<(String, PathBuf)> = of_tests.map(|(key, it)| (key.clone(), it.folder.clone())).collect();
    waiting.push((String::new(), PathBuf::new()));
    let mut sources = Vec::new();
    while let Some((key, folder)) = waiting.pop() {
        let mut calls = BTreeSet::new();
        for path in hcl::files_in(&call.folder.join(&folder)).unwrap_or_default() {
            let name = folder.join(path.file_name().unwrap_or_default());
            let unreadable = || format!("{} cannot be read, so it may act on the world", name.display());
            let file = File::read(&path).with_context(unreadable)?;
            calls.extend(file.body.blocks("module").map(|block| format!("{key}.{}", block.label(0))));
            sources.push(Source(name, file));
        }
        let called = calls.iter().filter_map(|key| installed.get_key_value(key.trim_start_matches('.')));
        waiting.extend(called.map(|(key, record)| (key.clone(), record.folder.clone())));
    }
    Ok(sources)
}

pub fn check_provisioners(sources: &[Source], allowances: &Allowances) -> Result<()> {
    match find(sources, |block| block.kind == "provisioner") {
        Some(place) if !allowances.provisioners => {
            bail!("the provisioner at {place} acts on the outside world; --allow-provisioners runs it")
        }
        _ => Ok(()),
    }
}

/// To read a state, some backends create it if it is missing.
pub fn check_remote_states(sources: &[Source], allowances: &Allowances) -> Result<()> {
    let is_remote = |block: &Block| {
        block.kind == "data"
            && block.label(0) == "terraform_remote_state"
            && block.body.text("backend") != Some("local")
    };
    match find(sources, is_remote) {
        Some(place) if !allowances.has_provider(BUILT_IN) => {
            bail!("the remote state at {place} opens a real backend; --allow-provider terraform reads it")
        }
        _ => Ok(()),
    }
}

/// `main.tf:12`.
fn find(sources: &[Source], is_meant: impl Fn(&Block) -> bool) -> Option<String> {
    sources.iter().find_map(|Source(name, file)| {
        let block = file.body.all_blocks().into_iter().find(|block| is_meant(block))?;
        Some(format!("{}:{}", name.display(), file.line(block.own_span.start)))
    })
}

/// The words of every file that could name a type: those of the modules, of the tests, and of the state. None if the
/// state is remote or encrypted.
pub fn words(call: &Invocation) -> Option<BTreeSet<String>> {
    const ENDINGS: &[&str] = &["hcl", "json", "tf", "tofu"];
    let modules = Manifest::read(&call.data_folder()).0.into_values().map(|record| record.folder);
    let others = [".", "tests"].into_iter().chain(call.values("test-directory")).map(PathBuf::from);
    let folders: BTreeSet<PathBuf> = modules.chain(others).map(|folder| call.folder.join(folder)).collect();
    let files = folders.iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
    let sources =
        files.filter(|file| file.extension().is_some_and(|ending| ENDINGS.iter().any(|known| ending == *known)));
    let mut words = BTreeSet::new();
    for file in sources.chain(super::files_read(call).ok()?) {
        schema::collect_words(&fs::read(file).unwrap_or_default(), &mut words);
    }
    (!words.contains("encrypted_data")).then_some(words)
}
