//! The pinned clients, and an environment in which they can reach nothing but a mock.

use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::Server;

/// A program that runs stacks, with the AWS provider that it is offered.
#[derive(Clone, Copy)]
pub struct Engine {
    pub program: &'static str,
    /// The name of a CLI configuration that `tests/real_clients/install` writes.
    pub provider: &'static str,
}

impl Engine {
    pub const TERRAFORM: Self = Self { program: "terraform", provider: "aws-6" };
    /// This provider has no switch for its sleeps, so only Mocklord's clock makes it quick.
    pub const TERRAFORM_AWS_5: Self = Self { program: "terraform", provider: "aws-5" };
    pub const TERRAFORM_AWS_4: Self = Self { program: "terraform", provider: "aws-4" };
    pub const TERRAFORM_AWS_3: Self = Self { program: "terraform", provider: "aws-3" };
    pub const OPENTOFU: Self = Self { program: "tofu", provider: "aws-6" };
}

/// A temporary home and working folder for clients.
pub struct Sandbox {
    home: TempDir,
    tools: PathBuf,
    engine: Engine,
}

impl Sandbox {
    pub fn new(engine: Engine) -> Result<Self> {
        let tools = env::var_os("MOCKLORD_TOOLS").context("MOCKLORD_TOOLS is not set: use tests/real_clients/run")?;
        Ok(Self { home: TempDir::new()?, tools: tools.into(), engine })
    }

    pub fn path(&self) -> &Path {
        self.home.path()
    }

    /// A file among the pinned tools, such as `terraform-1.3.9/bin/terraform`.
    pub fn tool(&self, name: &str) -> PathBuf {
        self.tools.join(name)
    }

    /// The `PATH` of a [`command`](Self::command), with these folders in front.
    pub fn search_path(&self, first: &[PathBuf]) -> Result<OsString> {
        let inherited = env::var_os("PATH").unwrap_or_default();
        Ok(env::join_paths(first.iter().cloned().chain([self.tool("bin")]).chain(env::split_paths(&inherited)))?)
    }

    /// Writes a file, and the folders above it. A script is made executable.
    pub fn write(&self, name: &str, text: &str) -> Result<PathBuf> {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        fs::write(&path, text)?;
        if text.starts_with("#!") {
            fs::set_permissions(&path, fs::Permissions::from_mode(0o755))?;
        }
        Ok(path)
    }

    /// A command that inherits only `PATH`, with the pinned tools in front, and has no endpoint yet.
    ///
    /// `program` is the name of a pinned tool, or an absolute path.
    pub fn command(&self, program: impl AsRef<Path>) -> Result<Command> {
        let program = self.tool("bin").join(program);
        ensure!(program.is_file(), "{} is missing", program.display());
        let mut command = Command::new(program);
        command
            .current_dir(self.path())
            .env_clear()
            .env("PATH", self.search_path(&[])?)
            .env("HOME", self.path())
            .env("MOCKLORD_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"))
            .env("TF_CLI_CONFIG_FILE", self.tools.join(format!("{}.tfrc", self.engine.provider)))
            .envs([("TF_IN_AUTOMATION", "1"), ("TF_INPUT", "0"), ("CHECKPOINT_DISABLE", "1")])
            .envs([("AWS_ACCESS_KEY_ID", "testing"), ("AWS_SECRET_ACCESS_KEY", "testing")])
            .env("AWS_EC2_METADATA_DISABLED", "true");
        Ok(command)
    }

    /// A [`command`](Self::command) that is pointed at `server`, with the provider's sleeps off.
    ///
    /// The server is its proxy too, so that a request for any other host ends there.
    pub fn client(&self, program: impl AsRef<Path>, server: &Server) -> Result<Command> {
        let mut command = self.command(program)?;
        command
            .envs(["AWS_ENDPOINT_URL", "HTTP_PROXY", "HTTPS_PROXY"].map(|name| (name, server.url())))
            .env("NO_PROXY", "127.0.0.1")
            .env("VCR_MODE", "REPLAY_ONLY")
            .env("VCR_PATH", self.path());
        Ok(command)
    }
}
