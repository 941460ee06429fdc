//! The servers that are measured: how each is built or installed, and how it is started.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::files::root;

const MOTO: &str = "5.2.7";
const MINISTACK: &str = "1.5.33";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Name {
    Baseline,
    Mocklord,
    /// The binary that `--against` names
    Earlier,
    Ministack,
    Moto,
}

impl Name {
    /// Whether its figures are small enough to be noisy, and cheap enough to take many times.
    pub fn is_quick(self) -> bool {
        matches!(self, Self::Baseline | Self::Mocklord | Self::Earlier)
    }

    pub fn label(self) -> String {
        match self {
            Self::Baseline => "bare hyper".to_owned(),
            Self::Mocklord => "Mocklord".to_owned(),
            Self::Earlier => "the earlier Mocklord".to_owned(),
            Self::Ministack => format!("ministack {MINISTACK}"),
            Self::Moto => format!("moto {MOTO}"),
        }
    }
}

/// A server that is ready to start.
pub struct Contender {
    pub name: Name,
    pub program: PathBuf,
}

impl Contender {
    pub fn prepare(name: Name) -> Result<Self> {
        eprintln!("Preparing {}", name.label());
        let program = match name {
            // It is built for speed throughout.
            Name::Baseline => {
                build(&["--config", "profile.release.opt-level=3", "--package", "xtask", "--example", "baseline"])?
            }
            Name::Mocklord => build(&["--package", "mocklord", "--bin", "mocklord"])?,
            Name::Earlier => bail!("name the earlier binary with --against"),
            Name::Ministack => install("ministack", "", MINISTACK)?.join("ministack"),
            Name::Moto => install("moto", "[server]", MOTO)?.join("moto_server"),
        };
        Ok(Self { name, program })
    }

    /// Serves on this loopback port with default settings, and keeps any files in `folder`.
    pub fn serve(&self, port: u16, folder: &Path) -> Command {
        let port = port.to_string();
        let mut command = isolated(&self.program, folder);
        match self.name {
            Name::Baseline => command.arg(port),
            Name::Mocklord | Name::Earlier => command.args(["serve", "--host", "127.0.0.1", "--port", &port]),
            Name::Moto => command.args(["--host", "127.0.0.1", "--port", &port]),
            // Left alone, it listens on every interface, opens further ports and removes Docker containers.
            Name::Ministack => command
                .envs([("BIND_HOST", "127.0.0.1"), ("GATEWAY_PORT", &port)])
                .envs([("SFTP_ENABLED", "0"), ("IOT_MTLS_ENABLED", "0")])
                .env("DOCKER_HOST", format!("unix://{}/no-docker", folder.display())),
        };
        command
    }
}

/// A command that lives in `folder`, inherits only `PATH`, and has dummy AWS credentials.
pub fn isolated(program: &Path, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command
        .current_dir(folder)
        .stdin(Stdio::null())
        .env_clear()
        .envs(env::var_os("PATH").map(|path| ("PATH", path)))
        .envs([("HOME", folder), ("TMPDIR", folder)])
        .envs([("AWS_ACCESS_KEY_ID", "testing"), ("AWS_SECRET_ACCESS_KEY", "testing")])
        .envs([("AWS_EC2_METADATA_DISABLED", "true"), ("CHECKPOINT_DISABLE", "1")]);
    command
}

/// Runs a command to its end, and returns its standard output.
pub fn output_of(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {program}"))?;
    ensure!(output.status.success(), "{program} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

/// Builds one target in release mode, and returns its executable.
fn build(target: &[&str]) -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--locked", "--message-format=json-render-diagnostics"]).args(target);
    let messages = output_of(cargo.current_dir(root()).stderr(Stdio::inherit()))?;
    let executable = |line| serde_json::from_str::<Value>(line).ok()?["executable"].as_str().map(PathBuf::from);
    messages.lines().rev().find_map(executable).context("Cargo built no executable")
}

/// Installs a Python package into an environment of its own, and returns the folder of its programs.
fn install(package: &str, extras: &str, version: &str) -> Result<PathBuf> {
    let folder = root().join(format!("target/bench/{package}-{version}"));
    let (bin, complete) = (folder.join("bin"), folder.join("complete"));
    if !complete.exists() {
        output_of(Command::new("python3").args(["-m", "venv", "--clear"]).arg(&folder))?;
        output_of(Command::new(bin.join("pip")).args(["install", &format!("{package}{extras}=={version}")]))?;
        fs::write(complete, "")?;
    }
    Ok(bin)
}
