//! Both ways of installing give a binary that works away from the checkout.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use libtest_mimic::Trial;
use tempfile::TempDir;

use crate::recordings::a_state_file_survives_a_restart;
use crate::support::{Run, root, test};

const BUILD_TIME: Duration = Duration::from_secs(900);

pub fn tests() -> Vec<Trial> {
    // One test, because the builds share a target folder and would only wait for each other.
    vec![test("install::from_git_and_from_the_package", both_ways)]
}

fn both_ways() -> Result<()> {
    borrow_built_dependencies()?;
    from_git()?;
    from_the_package()
}

/// Saves minutes. Cargo still builds anew whatever does not fit.
fn borrow_built_dependencies() -> Result<()> {
    let (built, own) = (Path::new(env!("CARGO_BIN_EXE_mocklord")), target().join("debug"));
    if !own.exists() {
        fs::create_dir_all(&own)?;
        let folders = [".fingerprint", "build", "deps"].map(|name| built.with_file_name(name));
        Command::new("cp").arg("-Rp").args(folders).arg(own).run()?.succeeds()?;
    }
    Ok(())
}

/// Installs the last commit, as a user would get it.
fn from_git() -> Result<()> {
    let head = Command::new("git").args(["rev-parse", "HEAD"]).current_dir(root()).run()?.succeeds()?;
    let url = format!("file://{}", root().display());
    install_and_try(&["--git", &url, "--rev", head.stdout.trim(), "mocklord"])
}

/// Installs the working tree, as far as the manifest includes it.
fn from_the_package() -> Result<()> {
    cargo("package").args(["--no-verify", "--allow-dirty"]).current_dir(root()).run()?.succeeds()?;
    let name = concat!("mocklord-", env!("CARGO_PKG_VERSION"));
    let unpacked = TempDir::new()?;
    let archive = target().join(format!("package/{name}.crate"));
    // With -m the files count as new, so that Cargo cannot take an earlier build for theirs.
    Command::new("tar").arg("-xzmf").arg(archive).current_dir(&unpacked).run()?.succeeds()?;
    install_and_try(&["--path", &unpacked.path().join(name).to_string_lossy()])
}

fn install_and_try(source: &[&str]) -> Result<()> {
    let prefix = TempDir::new()?;
    let mut install = cargo("install");
    install.args(source).args(["--debug", "--root"]).arg(prefix.path()).env("CARGO_INCREMENTAL", "0");
    install.current_dir(&prefix).run_within(BUILD_TIME)?.succeeds()?;
    a_state_file_survives_a_restart(&prefix.path().join("bin/mocklord"))
}

fn cargo(subcommand: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args([subcommand, "--locked", "--target-dir"]).arg(target());
    command
}

/// Apart from the usual target folder, whose binary the other tests are running.
fn target() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("install")
}
