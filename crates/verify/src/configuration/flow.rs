//! Follows references back, to tell whether a value may come from one of some sources: a guess, say, or a secret.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use mocklord_terraform::hcl::{Expression, Form};

use super::{Address, Argument, Configuration, child_module};

/// Stands for the key of a collection's item, in a path. No member has that name.
const KEY: &str = "#key";
const STACK_LEFT: usize = 64 << 10;
const STACK_ADDED: usize = 1 << 20;

#[derive(Default)]
pub struct Sources {
    /// Variables, local values, outputs and arguments.
    pub values: BTreeSet<Address>,
    /// What is a source only for those that read it: a resource, in all that its provider computes, or one argument.
    pub results: BTreeSet<Address>,
    pub functions: &'static [&'static str],
}

/// Each answer is the first source that was found. For a function, that is the block which calls it.
pub struct Flow<'a> {
    configuration: &'a Configuration,
    sources: Sources,
    arguments: RefCell<HashMap<Address, Rc<[Argument<'a>]>>>,
    answers: RefCell<HashMap<(Address, String), Option<Address>>>,
    /// The resources that a question has led to.
    visited: RefCell<BTreeSet<Address>>,
}

/// Where an expression stands.
#[derive(Clone, Copy)]
struct Scope<'s> {
    block: &'s Address,
    loops: &'s [(&'s str, &'s Expression)],
}

impl<'a> Flow<'a> {
    pub fn new(configuration: &'a Configuration, sources: Sources) -> Self {
        let (arguments, answers, visited) = Default::default();
        Self { configuration, sources, arguments, answers, visited }
    }

    /// The resources and data sources that an expression depends on.
    pub fn upstream(configuration: &'a Configuration, block: &Address, expression: &Expression) -> BTreeSet<Address> {
        let flow = Self::new(configuration, Sources::default());
        flow.of_expression(block, expression);
        flow.visited.into_inner()
    }

    pub fn arguments(&self, block: &Address) -> Rc<[Argument<'a>]> {
        let mut known = self.arguments.borrow_mut();
        Rc::clone(known.entry(block.clone()).or_insert_with(|| self.configuration.arguments(block).into()))
    }

    /// Of an expression anywhere in a block.
    pub fn of_expression(&self, block: &Address, expression: &Expression) -> Option<Address> {
        let arguments = self.arguments(block);
        let around = arguments.iter().find(|it| expression.span.contains(&it.value.span.start));
        self.in_scope(Scope { block, loops: around.map_or(&[], |it| &it.loops) }, expression, &[])
    }

    /// Of what a block is given at a path, which is all of it if that is empty.
    pub fn of_path(&self, block: &Address, path: &[&str]) -> Option<Address> {
        let key = (block.clone(), path.join("."));
        if let Some(known) = self.answers.borrow().get(&key) {
            return known.clone();
        }
        // Entered first, so that a cycle ends.
        self.answers.borrow_mut().insert(key.clone(), None);
        let arguments = self.arguments(block);
        let is_wanted = |it: &&Argument| it.bears_on(path) && !(it.is_loop && path.len() > it.path.len());
        let source_of = |it: &Argument| self.of_argument(block, it, path.get(it.path.len()..).unwrap_or_default());
        let answer =
            stacker::maybe_grow(STACK_LEFT, STACK_ADDED, || arguments.iter().filter(is_wanted).find_map(source_of));
        self.answers.borrow_mut().insert(key, answer.clone());
        answer
    }

    /// Of the part of an argument that lies at these members.
    pub fn of_argument(&self, block: &Address, argument: &Argument, members: &[&str]) -> Option<Address> {
        let whole = argument.path.first().and_then(|name| self.sources.values.get(&block.argument(name)));
        whole.cloned().or_else(|| self.in_scope(Scope { block, loops: &argument.loops }, argument.value, members))
    }

    /// Of what others read from a resource or a data source at a path.
    pub fn of_attribute(&self, resource: &Address, path: &[&str]) -> Option<Address> {
        self.visited.borrow_mut().insert(resource.clone());
        let arguments = self.arguments(resource);
        let is_written = |name: &str| arguments.iter().any(|it| it.path.first() == Some(&name));
        let is_identity = |name: &str| ["id", "arn"].contains(&name.rsplit('_').next().unwrap_or(name));
        // An instance's key may come first.
        let has_key = is_written("for_each") && path.len() > 1 && !is_written(path[0]);
        let path = &path[usize::from(has_key)..];
        let Sources { results, values, .. } = &self.sources;
        let whole = || results.get(resource).or(values.get(resource)).cloned();
        self.of_repetition(resource).or_else(|| match path.first() {
            Some(name) if is_written(name) => {
                let is_given = arguments.iter().any(|it| it.bears_on(path) && it.path.len() <= path.len());
                let refused = results.get(&resource.argument(name)).cloned();
                refused.or_else(|| self.of_path(resource, path)).or_else(|| whole().filter(|_| !is_given))
            }
            Some(name) if is_identity(name) && !resource.is_data_source() => whole(),
            _ => whole().or_else(|| below(results, resource)).or_else(|| {
                // All of a data source's arguments decide what it finds.
                let names = BTreeSet::from_iter(arguments.iter().flat_map(|it| it.path.first()));
                let mut shaping = names.into_iter().filter(|name| **name != "tags" || resource.is_data_source());
                shaping.find_map(|name| self.of_path(resource, &[name]))
            }),
        })
    }

    /// Of the `count` or `for_each` of a block.
    pub fn of_repetition(&self, block: &Address) -> Option<Address> {
        self.of_path(block, &["count"]).or_else(|| self.of_path(block, &["for_each", "*", KEY]))
    }

    fn in_scope(&self, scope: Scope, expression: &Expression, members: &[&str]) -> Option<Address> {
        expression.walk().into_iter().find_map(|inner| match &inner.form {
            Form::Reference { path, indexes } => {
                let members = if std::ptr::eq(inner, expression) { members } else { &[] };
                let path = Vec::from_iter(path.iter().map(String::as_str).chain(members.iter().copied()));
                self.of_reference(scope, &path, !indexes.is_empty())
            }
            Form::Call { function, .. } if self.sources.functions.contains(&&**function) => Some(scope.block.clone()),
            _ => None,
        })
    }

    /// Where a reference `has_indexes`, it is not known between which of its names they stand.
    fn of_reference(&self, scope: Scope, path: &[&str], has_indexes: bool) -> Option<Address> {
        let module = &scope.block.module;
        let named = |length: usize| Address::new(module, path[..length].join("."));
        let members = |from: usize| if has_indexes { &[][..] } else { &path[from..] };
        let given = |address: &Address| self.sources.values.get(address).cloned();
        let of_item = |part: &str| if part == "key" { vec!["*", KEY] } else { [&["*"], members(2)].concat() };
        if let ([_, part, ..], Some(depth)) = (path, scope.loops.iter().rposition(|it| it.0 == path[0])) {
            let outer = Scope { loops: &scope.loops[..depth], ..scope };
            return self.in_scope(outer, scope.loops[depth].1, &of_item(part));
        }
        match *path {
            ["count", ..] => self.of_path(scope.block, &["count"]),
            ["each", part, ..] => self.of_path(scope.block, &[&["for_each"], &of_item(part)[..]].concat()),
            ["self", ..] => self.of_attribute(scope.block, &path[1..]),
            ["local", _, ..] => given(&named(2)).or_else(|| self.of_path(&named(2), members(2))),
            ["var", name, ..] => {
                given(&named(2)).or_else(|| self.of_path(&Address::call_of(module)?, &[&[name], members(2)].concat()))
            }
            ["module", call, ..] => self
                .of_repetition(&named(2))
                .or_else(|| self.of_outputs(&child_module(module, call), &path[2..], has_indexes)),
            ["data", "terraform_remote_state", _, ..] => {
                let output = named(path.len().min(if has_indexes { 3 } else { 5 }));
                given(&named(3)).or_else(|| given(&output)).or_else(|| below(&self.sources.values, &output))
            }
            ["data" | "ephemeral", _, _, ..] => self.of_attribute(&named(3), &path[3..]),
            [_, _, ..] => self.of_attribute(&named(2), &path[2..]),
            _ => None,
        }
    }

    /// The one that a path names, perhaps after an instance's key, or else any.
    fn of_outputs(&self, module: &str, path: &[&str], has_indexes: bool) -> Option<Address> {
        let output = |name: &str| Address::new(module, format!("output.{name}"));
        let of = |name: &str, members: &[&str]| {
            let marked = self.sources.values.get(&output(name)).cloned();
            marked.or_else(|| self.of_path(&output(name), &[&["value"], members].concat()))
        };
        match path.iter().take(2).position(|name| !self.configuration.declarations(&output(name)).is_empty()) {
            Some(index) => of(path[index], if has_indexes { &[] } else { &path[index + 1..] }),
            None => self.configuration.modules.get(module)?.blocks("output").find_map(|(_, it)| of(it.label(0), &[])),
        }
    }
}

/// The first that is a part of this one.
fn below(set: &BTreeSet<Address>, whole: &Address) -> Option<Address> {
    let start = whole.argument("");
    set.range(&start..).next().filter(|it| it.module == start.module && it.name.starts_with(&start.name)).cloned()
}
