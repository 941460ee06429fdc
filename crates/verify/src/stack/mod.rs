//! The safe copy of a stack, with its modules, providers and inputs.

mod accounts;
pub mod address;
pub mod configuration;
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

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use mocklord_terraform::cache::Cache;
use mocklord_terraform::environment::Environment;
use mocklord_terraform::hcl;
use mocklord_terraform::output::{Diagnostic, Output};
use mocklord_terraform::packages::Package;
use serde_json::Value as Json;

use self::address::Address;
use self::configuration::{Configuration, Module};
use self::copy::Copy;
use self::editor::Editor;
pub use self::published::Published;
use self::region::Regions;
use self::remote_state::RemoteStates;
use self::terraform::Terraform;
use self::terragrunt::Unit;
use self::variables::Variables;
use crate::Settings;
use crate::guess::Guesser;
use crate::report::Place;

pub struct Stack {
    pub copy: Copy,
    pub terraform: Terraform,
    pub cache: Cache,
    pub configuration: Configuration,
    pub editor: Editor,
    pub packages: Vec<Package>,
    /// The flags that set its variables.
    pub variables: Vec<OsString>,
    pub workspace: Option<String>,
    pub regions: Regions,
    pub guesser: Guesser,
    pub guesses: Vec<Guess>,
    /// What has a value that is not the real one, or may not.
    pub uncertain: BTreeSet<Address>,
    /// Where the resources that have had an incident are, by their type and values.
    pub places: BTreeMap<String, Place>,
    /// The texts that have replaced failing expressions, until the referee has been told of them.
    pub replacements: BTreeSet<String>,
    /// The resources that are not judged.
    pub stand_ins: BTreeSet<Address>,
    /// The targets of `import` blocks. The copy creates them from their arguments.
    pub imported: BTreeSet<Address>,
    /// The types of resource that its layers create.
    pub types_in_layers: BTreeSet<String>,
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
    /// Where the value comes from.
    pub reason: String,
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

impl Subject {
    pub fn address(&self) -> Address {
        match self {
            Self::Variable(name) => Address::new("", format!("var.{name}")),
            Self::Output { state: address, .. } | Self::File(address) => address.clone(),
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
    pub async fn open(settings: &Settings, folder: &Path, layers: &[Published]) -> Result<Self> {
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
            None => Copy::of(original)?,
        };
        let root = match Module::read(&copy.folder, Path::new(""), terraform.program.dialect) {
            Ok(root) => Rc::new(root),
            Err(error) => return Err(ask_what_is_wrong(&terraform, settings, &copy, &[]).await.unwrap_or(error)),
        };
        ensure!(!root.sources.is_empty(), "{} has no file that {} reads", folder.display(), terraform.program.name());
        let environment = unit.as_ref().map_or(&settings.environment, |unit| &unit.environment);
        let regions = Regions::of(settings, environment);
        let mut guesser = Guesser::new(&root, regions.for_profile(None));
        let Variables { arguments, guesses } = Variables::resolve(&root, &copy, settings, unit.as_ref(), &mut guesser)?;
        let mut stack = Self {
            cache: Cache::open(&settings.environment, copy.work_folder()),
            configuration: Configuration { modules: [(String::new(), Rc::clone(&root))].into() },
            editor: Editor::default(),
            packages: Vec::new(),
            variables: arguments,
            workspace: workspace(settings, environment, &copy, &root),
            regions,
            guesser,
            guesses: Vec::new(),
            uncertain: BTreeSet::new(),
            places: BTreeMap::new(),
            replacements: BTreeSet::new(),
            stand_ins: BTreeSet::new(),
            imported: import_targets(&root),
            types_in_layers: layers.iter().flat_map(|layer| layer.types.clone()).collect(),
            unit,
            remote_states: RemoteStates::default(),
            notes: Vec::new(),
            copy,
            terraform,
        };
        guesses.into_iter().for_each(|guess| stack.add_guess(guess));
        safety::strip(&root, &stack.copy, &mut stack.editor, settings)?;
        Ok(stack)
    }

    /// Fetches the modules and makes them safe, and then the providers. No provider runs before that.
    pub async fn install(&mut self, settings: &Settings, layers: &[Published]) -> Result<()> {
        if settings.safety.backend {
            safety::force_local_backend(&self.copy, &mut self.editor)?;
        }
        self.install_modules(settings).await?;
        if settings.safety.copy {
            self.redirect_remote_states(settings, layers)?;
        }
        self.mark_main_profile()?;
        if let Some(name) = &self.workspace {
            ensure!(!name.contains(['/', '\\']) && name != "..", "'{name}' is not the name of a workspace");
            fs::create_dir_all(self.copy.folder.join("terraform.tfstate.d").join(name))?;
        }
        providers::select(self, settings).await
    }

    pub fn add_guess(&mut self, guess: Guess) {
        self.uncertain.insert(guess.subject.address());
        self.guesses.push(guess);
    }

    pub fn has_guessed_region(&self) -> bool {
        self.guesses.iter().any(|guess| matches!(guess.subject, Subject::Region))
    }

    /// For a new start: only the guesses stay uncertain.
    pub fn forget_incidents(&mut self) {
        self.uncertain.clear();
        self.stand_ins.clear();
        std::mem::take(&mut self.guesses).into_iter().for_each(|guess| self.add_guess(guess));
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
        if self.terraform.program.takes_variables_early() { &self.variables } else { &[] }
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
    let mut answer: Json = serde_json::from_str(&output.stdout).ok()?;
    let mut errors: Vec<Diagnostic> = serde_json::from_value(answer.get_mut("diagnostics")?.take()).ok()?;
    errors.retain(|it| {
        it.is_error() && it.range.is_some() && !ABOUT_INSTALLATION.iter().any(|text| it.summary.contains(text))
    });
    (!errors.is_empty()).then(|| Invalid(errors).into())
}

fn import_targets(root: &Module) -> BTreeSet<Address> {
    let target = |(source, block): (&configuration::Source, &hcl::Block)| {
        let to = block.body.value("to")?;
        let written = String::from_utf8_lossy(source.file.source(&to.span));
        Some(Address::of_instance(to.as_text().unwrap_or(&written)))
    };
    root.blocks("import").filter_map(target).collect()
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
