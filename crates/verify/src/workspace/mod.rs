//! The safe copy of a stack, with its modules, providers and inputs.

mod accounts;
mod bulk;
mod copy;
mod editor;
mod modules;
pub mod plan;
mod providers;
mod published;
pub mod region;
mod remote_state;
pub mod safety;
mod terraform;
pub mod terragrunt;
mod variables;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use mocklord_terraform::cache::Cache;
use mocklord_terraform::environment::Environment;
use mocklord_terraform::hcl::{self, Block};
use mocklord_terraform::output::{Diagnostic, Output};
use mocklord_terraform::packages::Package;
use serde_json::Value as Json;

use self::copy::Copy;
use self::editor::Editor;
pub use self::published::Published;
use self::region::Regions;
use self::remote_state::RemoteStates;
use self::terraform::Terraform;
use self::terragrunt::Unit;
use self::variables::Variables;
use crate::configuration::{Address, Configuration, Module};
use crate::guess::{Guesser, Use};
use crate::report::Place;
use crate::trace::{Failure, Trace};
use crate::verdict::sensitive;
use crate::{Deployment, Secrets, Settings};

pub struct Stack {
    pub copy: Copy,
    pub terraform: Terraform,
    pub cache: Cache,
    pub configuration: Configuration,
    pub editor: Editor,
    pub packages: Vec<Package>,
    pub variables: Variables,
    pub workspace: Option<String>,
    pub regions: Regions,
    pub guesser: Guesser,
    pub guesses: Vec<Guess>,
    /// Those for the version that is deployed. The same are made again, so that no guess is taken for a change.
    earlier_guesses: Vec<Guess>,
    /// What is deployed of it, if a state or a plan tells that.
    deployment: Option<Rc<Deployment>>,
    pub trace: Trace,
    pub secrets: Secrets,
    /// The texts that have replaced failing expressions.
    pub replacements: BTreeSet<String>,
    /// The targets of the applies that have to come before a whole one, in their order.
    pub stages: Vec<Vec<String>>,
    /// What `validate` has found, once it has been asked.
    pub static_errors: Option<Vec<Failure>>,
    /// The Terragrunt unit that it stands for.
    pub unit: Option<Unit>,
    /// What the report should say of how it was set up.
    pub notes: Vec<String>,
    remote_states: RemoteStates,
}

/// An input that is missing, and the value that takes its place.
#[derive(Debug, Clone)]
pub struct Guess {
    pub subject: Subject,
    pub value: Json,
    /// The file of values or the state that it is taken from, if any.
    pub example: Option<PathBuf>,
    pub place: Place,
}

#[derive(Debug, Clone)]
pub enum Subject {
    Variable(String),
    /// Of a remote state.
    Output {
        state: Address,
        name: String,
    },
    /// The one that this argument reads.
    File(Address),
    Region,
}

impl Guess {
    /// Where the value comes from, as the report says it.
    pub fn reason(&self) -> String {
        match (&self.subject, &self.example) {
            (_, Some(file)) => format!("from {}", file.display()),
            (Subject::Variable(_), None) => "by its type, name and use".into(),
            (Subject::Output { .. }, None) => "by its name and use".into(),
            (Subject::File(_), None) => "made-up content".into(),
            (Subject::Region, None) => {
                format!("{}, as that of a zone in the stack", self.value.as_str().unwrap_or_default())
            }
        }
    }
}

impl Subject {
    pub fn address(&self) -> Address {
        match self {
            Self::Variable(name) => Address::new("", format!("var.{name}")),
            Self::Output { state, name } => state.argument(&format!("outputs.{name}")),
            Self::File(address) => address.clone(),
            Self::Region => Address::new("", "provider.aws.region"),
        }
    }
}

/// Terraform cannot load the configuration.
#[derive(Debug, thiserror::Error)]
#[error("the configuration is not valid")]
pub struct Invalid(pub Vec<Diagnostic>);

impl Stack {
    /// Copies a stack, makes its root module safe, and finds values for its variables.
    pub async fn open(settings: &Settings, layers: &[Published], earlier_guesses: Vec<Guess>) -> Result<Self> {
        let folder = &settings.folder;
        settings.states().for_each(|state| state.hide(&settings.secrets));
        let original = fs::canonicalize(folder).with_context(|| format!("cannot open {}", folder.display()))?;
        let files = hcl::files_in(&original).with_context(|| format!("cannot list {}", folder.display()))?;
        ensure!(!files.is_empty() || terragrunt::is_unit(&original), "{} has no .tf files", folder.display());
        variables::given_files(settings)?;
        let mut unit = None;
        if terragrunt::is_unit(&original) {
            unit = Some(Unit::render(settings, original.clone(), layers).await?);
        }
        let terraform = Terraform::choose(settings, &original, unit.as_ref()).await?;
        let copy = match &unit {
            Some(unit) => unit.module(settings, &terraform).await?,
            None => Copy::of(original, &settings.allowances)?,
        };
        let root = match Module::read(&copy.folder, Path::new(""), terraform.program.dialect) {
            Ok(root) => Rc::new(root),
            Err(error) => return Err(ask_what_is_wrong(&terraform, settings, &copy, &[]).await.unwrap_or(error)),
        };
        ensure!(!root.sources.is_empty(), "{} has no file that {} reads", folder.display(), terraform.program.name());
        let environment = unit.as_ref().map_or(&settings.environment, |unit| &unit.environment);
        let regions = Regions::of(settings, environment);
        let guesser = Guesser::new(&root, regions.for_profile(None));
        let variables = Variables::resolve(&root, &copy, settings, unit.as_ref())?;
        let types_in_layers = layers.iter().flat_map(|layer| layer.types.clone()).collect();
        let mut stack = Self {
            cache: Cache::open(&settings.environment, copy.work_folder()),
            configuration: Configuration { modules: [(String::new(), Rc::clone(&root))].into() },
            editor: Editor::default(),
            packages: Vec::new(),
            variables,
            workspace: workspace(settings, environment, &copy, &root),
            regions,
            guesser,
            guesses: Vec::new(),
            earlier_guesses,
            deployment: settings.state.clone(),
            trace: Trace { types_in_layers, may_guess: settings.may_guess, ..Trace::default() },
            secrets: settings.secrets.clone(),
            replacements: BTreeSet::new(),
            stages: Vec::new(),
            static_errors: None,
            unit,
            remote_states: RemoteStates::default(),
            notes: Vec::new(),
            copy,
            terraform,
        };
        // The sources of modules may need them already.
        stack.guess_variables()?;
        stack.hide_variables(&settings.secrets);
        safety::strip(&root, &stack.copy, &mut stack.editor, settings)?;
        Ok(stack)
    }

    /// Fetches the modules and makes them safe, and then the providers. No provider runs before that.
    pub async fn install(&mut self, settings: &Settings, layers: &[Published]) -> Result<()> {
        if settings.safety.backend {
            safety::force_local_backend(&self.copy, &mut self.editor)?;
        }
        self.install_modules(settings).await?;
        self.guess_variables()?;
        self.hide_variables(&settings.secrets);
        sensitive::in_files(&self.configuration, &settings.secrets);
        if settings.safety.copy {
            self.redirect_remote_states(settings, layers)?;
        }
        self.mark_main_profile()?;
        self.mark_deployed_accounts()?;
        if let Some(name) = &self.workspace {
            ensure!(!name.contains(['/', '\\']) && name != "..", "'{name}' is not the name of a workspace");
            fs::create_dir_all(self.copy.folder.join("terraform.tfstate.d").join(name))?;
        }
        providers::select(self, settings).await
    }

    pub fn add_guess(&mut self, guess: Guess) {
        self.trace.made_up.insert(guess.subject.address());
        self.guesses.push(guess);
    }

    /// The guess for the deployed version, or else a value that none of those has, if the guesser knows another.
    fn guess_anew(&mut self, subject: &Subject, name: &str, variable: Option<&Block>, uses: &[Use]) -> Json {
        if let Some(same) = self.earlier_guesses.iter().find(|guess| guess.subject.address() == subject.address()) {
            return same.value.clone();
        }
        let mut value = self.guesser.value(name, variable, uses);
        for _ in &self.earlier_guesses {
            if self.earlier_guesses.iter().any(|guess| guess.value == value) {
                value = self.guesser.value(name, variable, uses);
            }
        }
        value
    }

    pub fn has_guessed_region(&self) -> bool {
        self.guesses.iter().any(|guess| matches!(guess.subject, Subject::Region))
    }

    /// For a new start, in which only the guesses stay.
    pub fn start_again(&mut self) {
        let Trace { made_up, types_in_layers, may_guess, .. } = std::mem::take(&mut self.trace);
        self.trace = Trace { made_up, types_in_layers, may_guess, ..Trace::default() };
        self.stages.clear();
    }

    /// The region of a provider for which nobody has named one.
    pub fn fallback_region(&self) -> &str {
        let guessed = self.guesses.iter().find(|guess| matches!(guess.subject, Subject::Region));
        guessed.and_then(|guess| guess.value.as_str()).unwrap_or(mocklord_core::scope::Scope::DEFAULT_REGION)
    }

    /// Checks what `init` has made of the copy.
    pub fn check_initialised(&self, settings: &Settings) -> Result<()> {
        self.check_modules()?;
        if settings.safety.backend { safety::check_backend(&self.copy) } else { Ok(()) }
    }

    pub fn allow_destruction(&mut self) -> Result<()> {
        let mut modules = self.configuration.distinct_modules();
        modules.try_for_each(|module| safety::allow_destruction(module, &self.copy, &mut self.editor))
    }

    /// The flags for the commands that read the sources of modules.
    pub fn early_variables(&self) -> &[OsString] {
        if self.terraform.program.takes_variables_early() { &self.variables.arguments } else { &[] }
    }

    /// Why a step has failed: errors in the stack's files, or else what Terraform has printed.
    pub async fn explain_failure(&self, settings: &Settings, step: &str, output: &Output) -> anyhow::Error {
        let plain = anyhow::anyhow!("{step} failed:\n{}", output.complaints().collect::<Vec<_>>().join("\n"));
        ask_what_is_wrong(&self.terraform, settings, &self.copy, self.early_variables()).await.unwrap_or(plain)
    }
}

/// The errors that Terraform finds in the files themselves, if any.
async fn ask_what_is_wrong(
    terraform: &Terraform,
    settings: &Settings,
    copy: &Copy,
    variables: &[OsString],
) -> Option<anyhow::Error> {
    /// Errors that only say that `init` has not run, or cannot.
    const ABOUT_INSTALLATION: &[&str] =
        &["Module not installed", "Module source has changed", "Module version", "Core version", "provider"];
    // Without the providers that `init` may have left there, `validate` cannot start any.
    let _ = fs::remove_dir_all(copy.folder.join(".terraform/providers"));
    let arguments = [&["validate".into(), "-json".into()], variables].concat();
    let output = terraform.fetch(settings, "reading the stack", &copy.folder, &arguments).await.ok()?;
    let mut errors = output.validation_errors();
    errors.retain(|it| it.range.is_some() && !ABOUT_INSTALLATION.iter().any(|text| it.summary.contains(text)));
    (!errors.is_empty()).then(|| Invalid(errors).into())
}

/// The one in the settings or the environment, the one that is selected, or that of a `cloud` block.
fn workspace(settings: &Settings, environment: &Environment, copy: &Copy, root: &Module) -> Option<String> {
    let chosen = settings.workspace.as_deref().or(environment.text("TF_WORKSPACE")).map(str::to_owned);
    let data_folder = copy.original.join(environment.get("TF_DATA_DIR").unwrap_or(".terraform".as_ref()));
    let selected = || Some(fs::read_to_string(data_folder.join("environment")).ok()?.trim().to_owned());
    let clouds = root.blocks("terraform").flat_map(|(_, block)| block.body.blocks("cloud"));
    let of_cloud = clouds.flat_map(|cloud| cloud.body.blocks("workspaces")).find_map(|it| it.body.text("name"));
    chosen.or_else(selected).or(of_cloud.map(str::to_owned)).filter(|name| !name.is_empty() && name != "default")
}
