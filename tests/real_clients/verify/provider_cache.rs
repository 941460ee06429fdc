//! Providers that have to be downloaded. A mirror of archives stands for the registry, and without them it is offline.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use libtest_mimic::Trial;

use super::{contents, sandbox_with};
use crate::support::{Run, Sandbox, Server, entries, name_of, test};

const PET: &str = "resource \"random_pet\" \"a\" {}\n";
const RANDOM: &str = "registry.terraform.io/hashicorp/random";

pub fn tests() -> Vec<Trial> {
    vec![
        test("verify::provider_cache::the_users_plugin_cache_is_only_read", the_users_plugin_cache_is_only_read),
        test("verify::provider_cache::a_damaged_entry_is_made_anew", a_damaged_entry_is_made_anew),
        test("verify::provider_cache::an_old_entry_works_offline", an_old_entry_works_offline),
        test("verify::provider_cache::the_platform_is_the_programs", the_platform_is_the_programs),
    ]
}

/// The `stack`, and a `registry` that has the provider `random`.
fn sandbox() -> Result<Sandbox> {
    let sandbox = sandbox_with(&[("stack/main.tf", PET)])?;
    let version = entries(&sandbox.tool("aws-6").join(RANDOM))?.pop().context("there is no version")?;
    let package = entries(&version)?.pop().context("there is no package")?;
    let registry = sandbox.path().join("registry");
    let archive = format!("terraform-provider-random_{}_{}.zip", name_of(&version), name_of(&package));
    fs::create_dir_all(registry.join(RANDOM))?;
    let mut zip = sandbox.command("python")?;
    zip.args(["-m", "zipfile", "-c"]).arg(registry.join(RANDOM).join(archive)).args(entries(&package)?);
    zip.run()?.succeeds()?;
    sandbox.write(
        "registry.tfrc",
        &format!("provider_installation {{\n filesystem_mirror {{ path = {registry:?} }}\n}}\n"),
    )?;
    Ok(sandbox)
}

fn command(sandbox: &Sandbox, program: impl Into<PathBuf>) -> Result<Command> {
    let mut command = sandbox.command(program.into())?;
    command.env("TF_CLI_CONFIG_FILE", sandbox.path().join("registry.tfrc"));
    command.env("MOCKLORD_CACHE_DIR", sandbox.path().join("cache"));
    Ok(command)
}

fn verify(sandbox: &Sandbox, folder: &str) -> Result<Command> {
    let mut command = command(sandbox, Server::binary())?;
    command.args(["verify", folder]);
    Ok(command)
}

fn go_offline(sandbox: &Sandbox) -> Result<()> {
    Ok(fs::remove_dir_all(sandbox.path().join("registry").join(RANDOM))?)
}

fn files_in(sandbox: &Sandbox, folder: &str) -> Result<Vec<PathBuf>> {
    Ok(contents(&sandbox.path().join(folder))?.into_keys().filter(|path| path.is_file()).collect())
}

fn the_users_plugin_cache_is_only_read() -> Result<()> {
    let sandbox = sandbox()?;
    let plugins = sandbox.path().join("plugins");
    fs::create_dir(&plugins)?;
    let mut list = String::new();
    for number in 0..4 {
        let main = format!("provider \"random\" {{ version = \">= 1.{number}\" }}\n{PET}");
        sandbox.write(&format!("many/{number}/main.tf"), &main)?;
        list += &format!("[[stack]]\npath = '{number}'\n");
    }
    sandbox.write("many/mocklord.toml", &list)?;
    verify(&sandbox, "many")?.arg("--jobs=4").env("TF_PLUGIN_CACHE_DIR", &plugins).run()?.succeeds()?;
    ensure!(entries(&plugins)?.is_empty(), "the user's cache was written to");

    let mut init = command(&sandbox, "terraform")?;
    init.args(["-chdir=stack", "init"]).env("TF_PLUGIN_CACHE_DIR", &plugins).run()?.succeeds()?;
    ["stack/.terraform", "cache"].iter().try_for_each(|folder| fs::remove_dir_all(sandbox.path().join(folder)))?;
    go_offline(&sandbox)?;
    verify(&sandbox, "stack")?.env("TF_PLUGIN_CACHE_DIR", &plugins).run()?.succeeds().map(drop)
}

fn a_damaged_entry_is_made_anew() -> Result<()> {
    let sandbox = sandbox()?;
    verify(&sandbox, "stack")?.run()?.succeeds()?;
    for section in ["mirrors", "schemas", "selections"] {
        let files = files_in(&sandbox, &format!("cache/{section}"))?;
        ensure!(!files.is_empty(), "there are no {section}");
        files.iter().try_for_each(|file| fs::write(file, ""))?;
        verify(&sandbox, "stack")?.run()?.succeeds()?;
    }
    Ok(())
}

fn an_old_entry_works_offline() -> Result<()> {
    let sandbox = sandbox()?;
    let age = || -> Result<()> {
        let selections = files_in(&sandbox, "cache/selections")?;
        Ok(selections.iter().try_for_each(|file| fs::File::open(file)?.set_modified(SystemTime::UNIX_EPOCH))?)
    };
    verify(&sandbox, "stack")?.run()?.succeeds()?;
    // The registry still lists the version, and its archive is not needed.
    let archives = files_in(&sandbox, "registry")?;
    let whole = fs::read(&archives[0])?;
    fs::write(&archives[0], "")?;
    age()?;
    let outcome = verify(&sandbox, "stack")?.run()?.succeeds()?;
    ensure!(!outcome.stdout.contains("could not be fetched"), "{outcome}");
    fs::write(&archives[0], whole)?;

    sandbox.write("locked/main.tf", PET)?;
    command(&sandbox, "terraform")?.args(["-chdir=locked", "init"]).run()?.succeeds()?;
    fs::remove_dir_all(sandbox.path().join("locked/.terraform"))?;
    sandbox.write("other/main.tf", &format!("provider \"random\" {{}}\n{PET}"))?;
    go_offline(&sandbox)?;
    age()?;
    for folder in ["stack", "other"] {
        verify(&sandbox, folder)?.run()?.succeeds()?.prints("note the newest providers could not be fetched")?;
    }
    verify(&sandbox, "locked")?.run()?.succeeds().map(drop)
}

/// As a Terraform for Intel does on an Arm Mac, this one names another platform than Mocklord's, and installs for that.
fn the_platform_is_the_programs() -> Result<()> {
    let sandbox = sandbox()?;
    let script = r#"#!/bin/sh
        [ "$1" != version ] || exec printf 'Terraform v1.15.5\non other_cpu\n'
        terraform "$@" || exit
        for package in .terraform/providers/*/*/*/*/linux_*; do
          [ ! -e "$package" ] || mv "$package" "${package%/*}/other_cpu"
        done"#;
    let program = sandbox.write("emulated", script)?;
    verify(&sandbox, "stack")?.arg("--binary").arg(program).run()?.succeeds()?.prints("hashicorp/random").map(drop)
}
