//! The files of a stack and of its modules, as they were read, and how values flow through them.

mod address;
mod arguments;
mod flow;
mod site;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result};
use mocklord_terraform::hcl::{Attribute, Block, Dialect, Expression, File, Span};
use mocklord_terraform::plugin::schema;

pub use self::address::{Address, child_module};
pub use self::arguments::Argument;
pub use self::flow::{Flow, Sources};
pub use self::site::Site;
use crate::report::Place;

pub struct Source {
    /// From the stack's folder, as Terraform names it.
    pub name: PathBuf,
    pub file: File,
}

impl Source {
    pub fn place(&self, span: &Span, address: Option<String>) -> Place {
        Place { file: Some(self.name.display().to_string()), line: Some(self.file.line(span.start)), address }
    }
}

pub struct Module {
    /// From the stack's folder.
    pub folder: PathBuf,
    pub sources: Vec<Source>,
    declared: BTreeMap<String, Vec<Position>>,
}

/// The indexes that lead to a block.
#[derive(Clone, Copy)]
struct Position {
    source: usize,
    block: usize,
    /// Of a data source within a `check` block.
    inner: Option<usize>,
}

impl Module {
    pub fn read(stack: &Path, folder: &Path, dialect: Dialect) -> Result<Self> {
        let files =
            dialect.files_in(&stack.join(folder)).with_context(|| format!("cannot list {}", folder.display()))?;
        let mut module = Self { folder: folder.to_owned(), sources: Vec::new(), declared: BTreeMap::new() };
        for path in files {
            let name = folder.join(path.file_name().unwrap_or_default());
            let file = File::read(&path).with_context(|| format!("{} cannot be made safe", name.display()))?;
            for (index, block) in file.body.blocks.iter().enumerate() {
                let position = Position { source: module.sources.len(), block: index, inner: None };
                let scoped = block.body.blocks.iter().enumerate();
                let scoped = scoped.filter(|(_, inner)| block.kind == "check" && inner.kind == "data");
                let scoped = scoped.map(|(inner, it)| (name_of(it), Position { inner: Some(inner), ..position }));
                for (name, position) in declared_names(block).into_iter().map(|name| (name, position)).chain(scoped) {
                    module.declared.entry(name).or_default().push(position);
                }
            }
            module.sources.push(Source { name, file });
        }
        Ok(module)
    }

    /// The top-level blocks of a kind.
    pub fn blocks<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = (&'a Source, &'a Block)> {
        self.sources.iter().flat_map(move |source| source.file.body.blocks(kind).map(move |block| (source, block)))
    }

    /// The block that declares a name, followed by those that override it.
    pub fn declarations<'a>(&'a self, name: &str) -> impl Iterator<Item = (&'a Source, &'a Block)> + use<'a> {
        self.declared.get(name).into_iter().flatten().map(|position| {
            let source = &self.sources[position.source];
            let block = &source.file.body.blocks[position.block];
            (source, position.inner.map_or(block, |inner| &block.body.blocks[inner]))
        })
    }

    /// All that it declares.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.declared.keys()
    }

    pub fn attributes(&self) -> impl Iterator<Item = &Attribute> {
        self.sources.iter().flat_map(|source| source.file.body.all_attributes())
    }
}

/// What references call a top-level block, or each of its local values.
fn declared_names(block: &Block) -> Vec<String> {
    match &*block.kind {
        "locals" => block.body.attributes.iter().map(|local| format!("local.{}", local.name)).collect(),
        _ => vec![name_of(block)],
    }
}

/// `aws_vpc.main`, `var.name`, `output.url`.
pub fn name_of(block: &Block) -> String {
    let kind = match &*block.kind {
        "resource" => None,
        "variable" => Some("var"),
        "locals" => Some("local"),
        other => Some(other),
    };
    kind.into_iter().chain(block.labels.iter().map(String::as_str)).collect::<Vec<_>>().join(".")
}

#[derive(Clone)]
pub struct Configuration {
    /// By the calls that lead to each, as in an [`Address`]. Calls of one folder share its module.
    pub modules: BTreeMap<String, Rc<Module>>,
}

impl Configuration {
    /// Follows the calls from the root module. `locate` gives the folder of each, if it is installed.
    pub fn read(
        stack: &Path,
        root: Rc<Module>,
        dialect: Dialect,
        mut locate: impl FnMut(&str) -> Result<Option<PathBuf>>,
    ) -> Result<Self> {
        let mut by_folder = BTreeMap::from([(root.folder.clone(), Rc::clone(&root))]);
        let mut modules = BTreeMap::new();
        let mut unvisited = vec![(String::new(), root)];
        while let Some((key, module)) = unvisited.pop() {
            let calls: BTreeSet<&str> = module.blocks("module").map(|(_, call)| call.label(0)).collect();
            for child in calls.into_iter().map(|call| child_module(&key, call)) {
                let Some(folder) = locate(&child)? else { continue };
                if !by_folder.contains_key(&folder) {
                    by_folder.insert(folder.clone(), Module::read(stack, &folder, dialect)?.into());
                }
                unvisited.push((child, Rc::clone(&by_folder[&folder])));
            }
            modules.insert(key, module);
        }
        Ok(Self { modules })
    }

    /// Of a stack whose modules each lie in a folder that is named after the call.
    pub fn of_local_modules(stack: &Path) -> Result<Self> {
        let root = Module::read(stack, Path::new(""), Dialect::Terraform)?;
        Self::read(stack, root.into(), Dialect::Terraform, |key| Ok(Some(key.replace('.', "/").into())))
    }

    pub fn root(&self) -> &Module {
        &self.modules[""]
    }

    /// Each module once, however often it is called.
    pub fn distinct_modules(&self) -> impl Iterator<Item = &Module> {
        self.modules.values().map(|module| (&module.folder, &**module)).collect::<BTreeMap<_, _>>().into_values()
    }

    pub fn declarations<'a>(&'a self, address: &Address) -> Vec<(&'a Source, &'a Block)> {
        self.modules.get(&address.module).map(|module| module.declarations(&address.name).collect()).unwrap_or_default()
    }

    /// Whether it is a data source within a `check` block, whose errors Terraform only warns of.
    pub fn is_in_check(&self, address: &Address) -> bool {
        let declared = self.modules.get(&address.module).and_then(|module| module.declared.get(&address.name));
        declared.into_iter().flatten().any(|position| position.inner.is_some())
    }

    /// The targets of the `import` blocks. The copy creates them from their arguments.
    pub fn imported(&self) -> BTreeSet<Address> {
        let target = |(source, block): (&Source, &Block)| {
            let to = block.body.value("to")?;
            let written = String::from_utf8_lossy(source.file.source(&to.span));
            Some(Address::of_instance(to.as_text().unwrap_or(&written)))
        };
        self.root().blocks("import").filter_map(target).collect()
    }

    /// The variables and outputs that are marked as sensitive or ephemeral.
    pub fn sensitive(&self) -> impl Iterator<Item = Address> {
        let is_set = |block: &Block, mark| {
            let value = block.body.value(mark).and_then(Expression::to_json);
            value.is_some_and(|value| value == true || value == "true")
        };
        let blocks = self.blocks("variable").chain(self.blocks("output"));
        let marked = blocks.filter(move |(_, _, block)| is_set(block, "sensitive") || is_set(block, "ephemeral"));
        marked.map(|(address, ..)| address)
    }

    /// The types of its resources.
    pub fn types(&self) -> BTreeSet<String> {
        self.blocks("resource").map(|(_, _, block)| block.label(0).to_owned()).collect()
    }

    /// Where the resource of an instance is declared.
    pub fn place_of(&self, instance: &str) -> Place {
        let address = Some(instance.to_owned());
        match self.declarations(&Address::of_instance(instance)).first() {
            Some((source, block)) => source.place(&block.own_span, address),
            None => Place { address, ..Place::default() },
        }
    }

    /// The top-level blocks of a kind, in every call of every module.
    pub fn blocks<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = (Address, &'a Source, &'a Block)> {
        self.modules.iter().flat_map(move |(key, module)| {
            module.blocks(kind).map(move |(source, block)| (Address::new(key, name_of(block)), source, block))
        })
    }

    /// Every word that could name a type of a provider.
    pub fn words(&self) -> BTreeSet<String> {
        let mut words = BTreeSet::new();
        for source in self.distinct_modules().flat_map(|module| &module.sources) {
            schema::collect_words(source.file.bytes(), &mut words);
        }
        words
    }
}
