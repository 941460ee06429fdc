//! Follows references, to tell whether a value may depend on something that is guessed, assumed or stood in for.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use mocklord_terraform::hcl::{Block, Expression};

use crate::guess::words;
use crate::stack::address::{Address, child_module};
use crate::stack::configuration::Configuration;

/// The last words of arguments whose value is only passed along, and bears on no other argument.
const LABELS: &[&str] = &[
    "ami",
    "arn",
    "arns",
    "base64",
    "bucket",
    "comment",
    "data",
    "description",
    "identifier",
    "key",
    "name",
    "password",
    "policy",
    "prefix",
    "profile",
    "role",
    "secret",
    "tag",
    "tags",
    "username",
    "all",
    "specifications",
];
/// Arguments that say nothing of a resource's values.
const ORDERING: &[&str] = &["depends_on", "lifecycle", "provider", "provisioner", "connection", "timeouts"];

/// Whether an argument can cause no refusal but one that names it or its value. The name of a group can.
pub fn is_label(argument: &str) -> bool {
    let words = words(argument);
    argument == "image_id"
        || (words.last().is_some_and(|last| LABELS.contains(&&**last)) && !words.iter().any(|word| word == "group"))
}

/// A top-level argument or nested block of a block, with every expression in it.
pub struct Argument<'a> {
    pub name: &'a str,
    pub start: usize,
    pub expressions: Vec<&'a Expression>,
}

pub fn arguments(block: &Block) -> impl Iterator<Item = Argument<'_>> {
    let attributes = block.body.attributes.iter().map(|it| Argument {
        name: &it.name,
        start: it.span.start,
        expressions: vec![&it.value],
    });
    let blocks = block.body.blocks.iter().map(|inner| Argument {
        name: if inner.kind == "dynamic" { inner.label(0) } else { &inner.kind },
        start: inner.own_span.start,
        expressions: inner.body.all_attributes().map(|attribute| &attribute.value).collect(),
    });
    attributes.chain(blocks).filter(|argument| !ORDERING.contains(&argument.name))
}

pub struct Doubts<'a> {
    configuration: &'a Configuration,
    /// What is in doubt by itself.
    sources: &'a BTreeSet<Address>,
    known: RefCell<HashMap<Address, bool>>,
}

impl<'a> Doubts<'a> {
    pub fn new(configuration: &'a Configuration, sources: &'a BTreeSet<Address>) -> Self {
        Self { configuration, sources, known: RefCell::default() }
    }

    /// Whether a resource is in doubt, by more than its labels.
    pub fn has(&self, address: &Address) -> bool {
        self.has_resource(address, None)
    }

    /// The names of a block's arguments that are in doubt.
    pub fn arguments_of(&self, address: &Address) -> BTreeSet<&'a str> {
        let blocks = self.configuration.declarations(address);
        let names = blocks.into_iter().flat_map(|(_, block)| arguments(block)).map(|argument| argument.name);
        names.filter(|name| self.has_argument(address, name)).collect()
    }

    /// Whether an expression within the block at this address is in doubt.
    pub fn has_expression(&self, within: &Address, expression: &Expression) -> bool {
        expression.references().any(|path| self.has_reference(within, path))
    }

    pub fn has_reference(&self, within: &Address, path: &[String]) -> bool {
        let module = &within.module;
        let named = |length: usize| Address::new(module, path[..length.min(path.len())].join("."));
        match path[0].as_str() {
            "each" | "count" => self.has_repetition(within),
            "self" => self.has_resource(within, path.get(1)),
            "var" => self.sources.contains(&named(2)) || path.get(1).is_some_and(|name| self.has_input(module, name)),
            "local" => path.get(1).is_some_and(|name| self.has_local(&named(2), name)),
            "module" => path.get(1).is_some_and(|call| {
                self.has_repetition(&named(2)) || self.has_output(&child_module(module, call), path.get(2))
            }),
            "data" | "ephemeral" => self.has_resource(&named(3), path.get(3)),
            _ => self.has_resource(&named(2), path.get(2)),
        }
    }

    fn has_argument(&self, address: &Address, name: &str) -> bool {
        self.remembered(address.argument(name), || {
            let blocks = self.configuration.declarations(address);
            let all =
                blocks.into_iter().flat_map(|(_, block)| arguments(block)).filter(|argument| argument.name == name);
            all.flat_map(|argument| argument.expressions).any(|expression| self.has_expression(address, expression))
        })
    }

    fn has_repetition(&self, address: &Address) -> bool {
        self.has_argument(address, "count") || self.has_argument(address, "for_each")
    }

    fn has_resource(&self, address: &Address, attribute: Option<&String>) -> bool {
        // All of a data source's arguments decide what it finds.
        let is_shaping = |name: &&str| address.name.starts_with("data.") || !is_label(name);
        self.remembered(address.clone(), || self.arguments_of(address).iter().any(is_shaping))
            || attribute.is_some_and(|name| self.has_argument(address, name))
    }

    fn has_local(&self, address: &Address, name: &str) -> bool {
        self.remembered(address.clone(), || {
            let blocks = self.configuration.declarations(address);
            blocks
                .iter()
                .filter_map(|(_, block)| block.body.value(name))
                .any(|value| self.has_expression(address, value))
        })
    }

    fn has_input(&self, module: &str, variable: &str) -> bool {
        let (parent, call) = module.rsplit_once('.').unwrap_or(("", module));
        !call.is_empty() && self.has_argument(&Address::new(parent, format!("module.{call}")), variable)
    }

    /// One output, or else any.
    fn has_output(&self, module: &str, output: Option<&String>) -> bool {
        let all = self.configuration.modules.get(module).into_iter().flat_map(|module| module.blocks("output"));
        let mut names = all.map(|(_, block)| block.label(0)).filter(|name| output.is_none_or(|wanted| wanted == name));
        names.any(|name| self.has_argument(&Address::new(module, format!("output.{name}")), "value"))
    }

    fn remembered(&self, address: Address, find_out: impl FnOnce() -> bool) -> bool {
        if let Some(&known) = self.known.borrow().get(&address) {
            return known;
        }
        // Entered first, so that a cycle ends.
        self.known.borrow_mut().insert(address.clone(), false);
        let is_in_doubt = self.sources.contains(&address) || find_out();
        self.known.borrow_mut().insert(address, is_in_doubt);
        is_in_doubt
    }
}
