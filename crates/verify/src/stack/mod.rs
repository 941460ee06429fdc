//! The safe copy of a stack, with its modules, providers and inputs.

pub mod address;
pub mod configuration;
mod copy;
mod editor;
mod manifest;
mod program;
mod providers;
mod published;
pub mod region;
mod remote_state;
pub mod safety;
pub mod terragrunt;
mod variables;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use mocklord_terraform::cache::Cache;
use mocklord_terraform::hcl::{self, Dialect};
use mocklord_terraform::output::Diagnostic;
use mocklord_terraform::packages::Package;
use serde_json::{Value as Json, json};

use self::address::Address;
use self::configuration::{Configuration, Module};
use self::copy::Copy;
use self::editor::Editor;
use self::manifest::Manifest;
use self::program::Program;
pub use self::published::Published;
use self::region::Regions;
use self::remote_state::RemoteStates;
use self::terragrunt::Unit;
use self::variables::{Inputs, Variables};
use crate::Settings;
use crate::guess::Guesser;
use crate::judge::MAIN_ACCOUNT;
use crate::report::Place;

pub struct Stack {
    pub copy: Copy,
    pub program: Program,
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
        let (copy, unit) = if terragrunt::is_unit(&original) {
            let unit = Unit::render(settings, original, layers).await?;
            (unit.module(settings).await?, Some(unit))
        } else {
            (Copy::of(original)?, None)
        };
        let inputs = unit.as_ref().map_or_else(Inputs::default, Unit::inputs);
        let program = Program::choose(settings, &copy.folder).await?;
        let root = match Module::read(&copy.folder, Path::new(""), program.dialect) {
            Ok(root) => Rc::new(root),
            Err(error) => return Err(ask_what_is_wrong(&program, settings, &copy).await.unwrap_or(error)),
        };
        let regions = Regions::of(settings);
        let mut guesser = Guesser::new(&root, regions.for_profile(None));
        let Variables { arguments, guesses } = Variables::resolve(&root, &copy, settings, &inputs, &mut guesser)?;
        let mut stack = Self {
            cache: Cache::open(&settings.environment, copy.work_folder()),
            configuration: Configuration { modules: [(String::new(), Rc::clone(&root))].into() },
            editor: Editor::default(),
            packages: Vec::new(),
            variables: arguments,
            workspace: workspace(settings, &copy, &root),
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
            copy,
            program,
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
        self.mark_main_account()?;
        if let Some(name) = &self.workspace {
            ensure!(!name.contains(['/', '\\']) && name != "..", "'{name}' is not the name of a workspace");
            fs::create_dir_all(self.copy.folder.join("terraform.tfstate.d").join(name))?;
        }
        self.packages = providers::select(self, settings).await?;
        Ok(())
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
        if let Some(key) = Manifest::read(&self.copy).keys().find(|key| !self.configuration.modules.contains_key(*key))
        {
            bail!("the stack cannot be made safe: Terraform has found a module {key} that Mocklord has not");
        }
        if settings.safety.backend { safety::check_backend(&self.copy) } else { Ok(()) }
    }

    pub fn allow_destruction(&mut self) -> Result<()> {
        let mut modules = self.configuration.distinct_modules();
        modules.try_for_each(|module| safety::allow_destruction(module, &self.copy, &mut self.editor))
    }

    async fn install_modules(&mut self, settings: &Settings) -> Result<()> {
        // The user's manifest may name folders that are not there in the copy, or modules that only tests use.
        let is_current = |key: &str, record: &Json| {
            !key.starts_with("test.") && record["Dir"].as_str().is_some_and(|dir| self.copy.folder.join(dir).is_dir())
        };
        Manifest::read(&self.copy).save(&self.copy, is_current)?;
        if self.configuration.root().blocks("module").next().is_some() {
            self.fetch(settings, "fetching modules", ["get".into()]).await?;
        }
        let mut manifest = Manifest::read(&self.copy);
        let root = Rc::clone(&self.configuration.modules[""]);
        let locate = |key: &str| manifest.adopt(key, &self.copy);
        self.configuration = Configuration::read(&self.copy.folder, root, self.program.dialect, locate)?;
        manifest.save(&self.copy, |key, _| self.configuration.modules.contains_key(key))?;
        let mut modules = self.configuration.distinct_modules().filter(|module| module.folder != Path::new(""));
        modules.try_for_each(|module| safety::strip(module, &self.copy, &mut self.editor, settings))
    }

    /// Marks the AWS providers that have the profile of the first one, so that the relay gives them the usual account.
    fn mark_main_account(&mut self) -> Result<()> {
        let all = self.configuration.blocks("provider").filter(|(_, _, block)| block.label(0) == "aws");
        let mut with_profile: Vec<_> = all.filter(|(_, _, block)| block.body.attribute("profile").is_some()).collect();
        with_profile.sort_by_key(|(address, _, block)| (address.module.len(), block.body.attribute("alias").is_some()));
        let profiles = with_profile
            .iter()
            .map(|(_, source, block)| block.body.value("profile").map(|it| source.file.source(&it.span)));
        let profiles: Vec<_> = profiles.collect();
        for ((address, _, block), _) in with_profile.iter().zip(&profiles).filter(|(_, it)| **it == profiles[0]) {
            let mut marked = json!({"secret_key": MAIN_ACCOUNT});
            if let Some(alias) = block.body.text("alias") {
                marked["alias"] = alias.into();
            }
            let folder = &self.configuration.modules[&address.module].folder;
            self.editor.add_override(&self.copy, folder, json!({"provider": {"aws": marked}}))?;
        }
        Ok(())
    }

    /// Runs a command that fetches, and fails with Terraform's reasons unless it succeeds.
    async fn fetch(
        &self,
        settings: &Settings,
        step: &str,
        arguments: impl IntoIterator<Item = OsString>,
    ) -> Result<()> {
        let arguments: Vec<OsString> = arguments.into_iter().chain(self.early_variables().iter().cloned()).collect();
        let output = self.program.fetch(settings, step, &self.copy.folder, &arguments).await?;
        if output.is_success() {
            return Ok(());
        }
        Err(self.explain_failure(settings, step, output.complaints()).await)
    }

    /// OpenTofu needs variables as early as for the sources of modules. Terraform's `get` takes none.
    pub fn early_variables(&self) -> &[OsString] {
        if self.program.dialect == Dialect::OpenTofu { &self.variables } else { &[] }
    }

    pub async fn explain_failure(
        &self,
        settings: &Settings,
        step: &str,
        complaints: impl Iterator<Item = &str>,
    ) -> anyhow::Error {
        let plain = anyhow::anyhow!("{step} failed:\n{}", complaints.collect::<Vec<_>>().join("\n"));
        ask_what_is_wrong(&self.program, settings, &self.copy).await.unwrap_or(plain)
    }
}

/// The errors that Terraform finds in the files themselves, if any.
async fn ask_what_is_wrong(program: &Program, settings: &Settings, copy: &Copy) -> Option<anyhow::Error> {
    /// Errors that only say that `init` has not run, or cannot.
    const ABOUT_INSTALLATION: &[&str] =
        &["Module not installed", "Module source has changed", "Module version", "Core version", "provider"];
    // Without the providers that `init` may have left there, `validate` cannot start any.
    let _ = fs::remove_dir_all(copy.folder.join(".terraform/providers"));
    let output =
        program.fetch(settings, "reading the stack", &copy.folder, &["validate".into(), "-json".into()]).await.ok()?;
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
fn workspace(settings: &Settings, copy: &Copy, root: &Module) -> Option<String> {
    let chosen = settings.workspace.as_deref().or(settings.environment.text("TF_WORKSPACE")).map(str::to_owned);
    let data_folder = copy.original.join(settings.environment.get("TF_DATA_DIR").unwrap_or(".terraform".as_ref()));
    let selected = || Some(fs::read_to_string(data_folder.join("environment")).ok()?.trim().to_owned());
    let clouds = root.blocks("terraform").flat_map(|(_, block)| block.body.blocks("cloud"));
    let of_cloud = clouds.flat_map(|cloud| cloud.body.blocks("workspaces")).find_map(|it| it.body.text("name"));
    chosen.or_else(selected).or(of_cloud.map(str::to_owned)).filter(|name| !name.is_empty() && name != "default")
}
