//! A folder for the front of the `PATH`, whose `terraform` and `tofu` are this program. Their settings lie beside them, so
//! a shim works wherever it can be found, even if a script has dropped every other variable.

use std::io::Write;
use std::path::{self, Path, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{Guard, stop_flag};
use crate::environment::Environment;
use crate::program::{self, is_executable};

const SETTINGS: &str = "mocklord-shims.json";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Settings {
    /// The server's URL.
    pub server: String,
    /// None if it is turned off.
    pub guard: Option<Guard>,
    /// The folder in which shims note what they have done, if anyone reads that.
    pub log: Option<PathBuf>,
    /// Whether a saved plan goes there too, as JSON.
    pub logs_plans: bool,
    /// The server's process, if providers' waits are to be skipped.
    pub skips_waits_with: Option<u32>,
    /// The real program, if it is not the one on the `PATH`.
    pub program: Option<PathBuf>,
}

pub struct Shims {
    folder: PathBuf,
    settings: Settings,
}

pub fn are_in(folder: &Path) -> bool {
    folder.join(SETTINGS).is_file()
}

/// The programs that get a shim. A script that looks for one or else the other must find what it would have found.
pub fn names(environment: &Environment) -> Vec<&'static str> {
    program::NAMES.into_iter().filter(|name| program::on_path(name, environment).is_some()).collect()
}

impl Settings {
    /// Those of the shim that was started under this name.
    pub fn of_shim(name: &Path, environment: &Environment) -> Result<Self> {
        let own = name.parent().filter(|folder| !folder.as_os_str().is_empty()).map(Path::to_owned);
        let folder = own.into_iter().chain(environment.search_path()).find(|folder| are_in(folder));
        let file = folder.context("this is a shim of `mocklord run` or `mocklord env`, and its folder is gone")?;
        let file = file.join(SETTINGS);
        serde_json::from_slice(&fs::read(&file)?).with_context(|| format!("cannot read {}", file.display()))
    }
}

impl Shims {
    /// Fills a folder, which others may be using already.
    pub fn create(folder: &Path, settings: Settings, environment: &Environment) -> Result<Self> {
        let shims = Self::without_programs(folder, settings)?;
        for name in names(environment) {
            shims.add(name.as_ref())?;
        }
        Ok(shims)
    }

    /// A shim for a program that is named by a path, or by a name that no shim has. Anything else stays as it is.
    pub fn stand_in_for(&self, program: &Path, environment: &Environment) -> Result<PathBuf> {
        let real = match program.components().count() {
            1 if program::NAMES.iter().any(|name| program == Path::new(name)) => None,
            1 => program::on_path(program, environment),
            _ => path::absolute(program).ok().filter(|path| is_executable(path)),
        };
        let Some(mut real) = real else { return Ok(program.to_owned()) };
        if real.parent().is_some_and(are_in) {
            let outer = Settings::of_shim(&real, environment)?;
            real = outer.program.or_else(|| program::on_path(real.file_stem()?, environment)).unwrap_or(real);
        }
        let folder = self.folder.join(crate::cache::digest(real.as_os_str().as_encoded_bytes()));
        // Terragrunt tells the two apart by their names, too.
        let name = program::usual_name(&real).context("a program has no name")?;
        let shims = Self::without_programs(&folder, Settings { program: Some(real), ..self.settings.clone() })?;
        Ok(shims.add(name.as_ref())?)
    }

    /// The environment in which every call of Terraform goes through these shims.
    pub fn install(&self, environment: Environment) -> Result<Environment> {
        let mut environment = uninstall(environment)?;
        for name in program::TERRAGRUNT_VARIABLES {
            let Some(program) = environment.get(name) else { continue };
            let shim = self.stand_in_for(program.as_ref(), &environment)?;
            environment = environment.with([(name, shim)]);
        }
        let search_path = env::join_paths([self.folder.clone()].into_iter().chain(environment.search_path()))?;
        let environment = environment.with([("PATH", search_path)]);
        Ok(if self.settings.guard.is_some() { stop_flag::add(environment) } else { environment })
    }

    fn without_programs(folder: &Path, settings: Settings) -> Result<Self> {
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&serde_json::to_vec(&settings)?)?;
        file.persist(folder.join(SETTINGS))?;
        Ok(Self { folder: folder.to_owned(), settings })
    }

    fn add(&self, name: &Path) -> io::Result<PathBuf> {
        let shim = self.folder.join(name).with_extension(env::consts::EXE_EXTENSION);
        #[cfg(unix)]
        let linked = std::os::unix::fs::symlink(env::current_exe()?, &shim);
        #[cfg(not(unix))]
        let linked = fs::copy(env::current_exe()?, &shim);
        match linked {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
            _ => Ok(shim),
        }
    }
}

/// The environment in which no call of Terraform gets anywhere, for where no shim can run.
pub fn stop_all(environment: Environment) -> Environment {
    stop_flag::add(environment)
}

/// The environment in which the real program can run.
pub fn let_through(environment: Environment) -> Environment {
    stop_flag::remove(environment)
}

/// The environment as it was before any shims were installed.
pub fn uninstall(environment: Environment) -> Result<Environment> {
    let mut environment = let_through(environment);
    for name in program::TERRAGRUNT_VARIABLES {
        let shim = environment.get(name).map(Path::new).filter(|program| program.parent().is_some_and(are_in));
        let real = shim.map(|shim| Settings::of_shim(shim, &environment)).transpose()?.and_then(|it| it.program);
        environment = environment.with(real.map(|real| (name, real)));
    }
    let search_path = env::join_paths(environment.search_path().filter(|folder| !are_in(folder)))?;
    let has_path = environment.has("PATH");
    Ok(environment.with(has_path.then_some(("PATH", search_path))))
}
