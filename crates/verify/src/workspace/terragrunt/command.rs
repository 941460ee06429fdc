//! Runs the installed `terragrunt` in a copy, confined, since a unit can run any command with `run_cmd`.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, bail, ensure};
use mocklord_server::Server;
use mocklord_terraform::cache::{self, Cache};
use mocklord_terraform::confinement::{Confinement, Network, Role, Support};
use mocklord_terraform::environment::Environment;
use mocklord_terraform::output::{Diagnostic, Output, Position, SourceRange};
use mocklord_terraform::program::{self, Release};
use serde::de::DeserializeOwned;

use super::environment;
use crate::workspace::Invalid;
use crate::workspace::copy::Copy;
use crate::{Settings, run};

const NAME: &str = "terragrunt";
const OLDEST: Release = Release(0, 85);
/// A flag of `find` that came shortly before that release. Some builds do not know their own version.
const SIGN_OF_OLDEST: &str = "--include";
/// The file with a layer's outputs, in its folder.
pub const OUTPUTS: &str = "mocklord-outputs.json";
/// The errors that the unit's own text is to blame for. A function may have failed only because it is confined.
const OWN_ERRORS: &[&str] = &["Invalid index", "Unsupported attribute"];
/// What Terragrunt gets in place of Terraform. It knows only its version, and the outputs of a layer.
const TERRAFORM: &str = "#!/bin/sh
case $1 in
  output) cat mocklord-outputs.json 2>/dev/null || echo '{}' ;;
  *version) echo 'Terraform v1.15.0' ;;
esac
";

pub struct Terragrunt<'a> {
    settings: &'a Settings,
    copy: &'a Copy,
    program: PathBuf,
    environment: Environment,
    confinement: Confinement,
    _server: Server,
}

impl<'a> Terragrunt<'a> {
    pub async fn new(settings: &'a Settings, copy: &'a Copy) -> Result<Self> {
        let program = locate(settings, &copy.original).await?;
        let support = run::kernel_support(settings);
        ensure!(
            support == Support::FilesAndNetwork || settings.allowances.provisioners,
            "a Terragrunt unit can run any command with run_cmd, and this system cannot confine it; if you trust the \
             unit, --allow-provisioners renders it all the same"
        );
        let work = copy.work_folder();
        write_program(&work.join("terraform"), TERRAFORM)?;
        let sandbox = mocklord_engine::sandbox::Settings { account: settings.sandbox.account, ..Default::default() };
        let server = Server::start(settings.services, &sandbox.into())?;
        let network = Network::Port(server.address().port());
        let confinement = Confinement { support, folder: work.to_owned(), network, role: Role::Command };
        let terragrunt = Self {
            settings,
            copy,
            program,
            environment: environment::for_rendering(settings, &server.url(), work)?,
            confinement: if settings.allowances.provisioners { Confinement::none() } else { confinement },
            _server: server,
        };
        terragrunt.ensure_recent().await?;
        Ok(terragrunt)
    }

    /// The document that ends the output. What `run_cmd` prints comes before it.
    pub async fn json<T: DeserializeOwned>(&self, arguments: &[&str]) -> Result<T> {
        let text = self.text(arguments).await?;
        let mut documents = text.match_indices(['{', '[']).map(|(start, _)| serde_json::from_str(&text[start..]));
        documents.find_map(Result::ok).context("cannot read what terragrunt printed")
    }

    /// The standard output. Paths in it are those at home.
    pub async fn text(&self, arguments: &[&str]) -> Result<String> {
        let options = ["--no-color", "--non-interactive", "--log-custom-format=%level %msg"];
        let output = self.run(&[arguments, &options].concat()).await?;
        let mirror = self.copy.mirrored(Path::new("/")).display().to_string();
        let at_home = |text: &str| text.replace(mirror.trim_end_matches('/'), "");
        let log = at_home(&output.stderr);
        // Terragrunt logs an input that it cannot evaluate, and goes on with an empty one.
        match first_error(&log, &self.copy.original) {
            None if output.is_success() => Ok(at_home(&output.stdout)),
            Some(error) if OWN_ERRORS.contains(&&*error.summary) => Err(Invalid(vec![error]).into()),
            _ => bail!("terragrunt failed:\n{log}"),
        }
    }

    async fn run(&self, arguments: &[&str]) -> Result<Output> {
        let mut command = self.environment.command(&self.program);
        command.current_dir(&self.copy.folder).args(arguments);
        Output::of(command, &self.confinement, self.settings.timeout, |_| {}).await
    }

    /// Asking takes as long as rendering does, so the answer is remembered.
    async fn ensure_recent(&self) -> Result<()> {
        let cache = Cache::open(&self.settings.environment, self.copy.work_folder());
        let entry = cache.entry("terragrunt", format!("{OLDEST} {}", cache::identity(&self.program)?));
        if entry.read().is_some() {
            return Ok(());
        }
        let answer = self.run(&["--version"]).await?.stdout;
        let version = answer.split_whitespace().last().unwrap_or_default().trim_start_matches('v');
        program::ensure_recent("Terragrunt", version, OLDEST)?;
        if Release::of(version).is_none() {
            let help = self.run(&["find", "--help"]).await?;
            let is_recent = help.stdout.split_whitespace().any(|word| word == SIGN_OF_OLDEST);
            ensure!(
                is_recent || !help.is_success(),
                "this Terragrunt is too old: Mocklord needs Terragrunt {OLDEST} or later"
            );
        }
        entry.write(b"");
        Ok(())
    }
}

/// A shim of mise writes to its own folders, and trusts no copy's settings. So mise is asked, at home, what it would run.
async fn locate(settings: &Settings, home: &Path) -> Result<PathBuf> {
    let mut complaint = format!("{NAME} is not on the PATH");
    for found in program::all_on_path(NAME, &settings.environment) {
        let target = fs::canonicalize(&found)?;
        if target.file_stem().is_none_or(|name| name != "mise") {
            return Ok(found);
        }
        let mut command = settings.environment.command(target);
        command.args(["which", NAME]).current_dir(home);
        let answer = Output::of(command, &Confinement::none(), settings.timeout, |_| {}).await?;
        if answer.is_success() {
            return Ok(answer.stdout.trim_end().into());
        }
        complaint = format!("mise has no {NAME} for it:\n{}", answer.stderr);
    }
    bail!("{} is a Terragrunt unit, and {complaint}", settings.name)
}

/// Each error is three lines: its summary, its place and its detail.
fn first_error(log: &str, unit: &Path) -> Option<Diagnostic> {
    let mut lines = log.lines().filter_map(|line| Some(line.strip_prefix("error ")?.trim()));
    let summary = lines.find_map(|line| line.strip_prefix("Error: "))?;
    let (file, line) = lines.next()?.strip_prefix("on ")?.rsplit_once(" line ")?;
    let line = line.split([':', ',']).next()?.parse().ok()?;
    let filename = pathdiff::diff_paths(unit.join(file), unit)?.display().to_string();
    Some(Diagnostic::error(summary, lines.next()?, SourceRange { filename, start: Position { line } }))
}

fn write_program(path: &Path, text: &str) -> io::Result<()> {
    fs::write(path, text)?;
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(())
}
