//! What a name means in a file, unless it is a variable.

use std::collections::BTreeSet;

use crate::budget::Budget;
use crate::builtins;
use crate::program::{Callee, Root};
use crate::syntax::{Module, Path};
use crate::tree::{Kind, NodeId, Tree};
use crate::value::Value;

pub struct Namespace<'a> {
    pub tree: &'a Tree,
    pub module: &'a Module,
    /// The names of the rules in all files of its package.
    pub rules: &'a BTreeSet<String>,
    /// The rules, of any package, whose values are spelled out.
    pub constants: &'a BTreeSet<NodeId>,
    pub budget: &'a Budget,
}

impl Namespace<'_> {
    /// The document that a name stands for.
    pub fn global(&self, name: &str) -> Option<(Root, Vec<Value>)> {
        if let Some(import) = self.module.imports.iter().find(|import| import.alias == name) {
            return Some((root(&import.path.name)?, import.path.keys.clone()));
        }
        if self.rules.contains(name) {
            return Some((Root::Data, self.module.package.iter().cloned().chain([name.into()]).collect()));
        }
        Some((root(name)?, Vec::new()))
    }

    pub fn document(&self, path: &Path) -> Option<(Root, Vec<Value>)> {
        let (root, start) = self.global(&path.name)?;
        Some((root, [start, path.keys.clone()].concat()))
    }

    /// A policy's own function comes before a built-in one.
    pub fn callee(&self, path: &Path) -> Option<Callee> {
        let own = self.node(path).filter(|&id| self.tree[id].kind.is_function()).map(Callee::Function);
        own.or_else(|| builtins::find(&path.to_string()).map(Callee::Builtin))
    }

    /// A rule with one value may be called without arguments.
    pub fn is_single(&self, path: &Path) -> bool {
        self.node(path).is_some_and(|id| self.tree[id].kind == Kind::Single)
    }

    pub fn arity(&self, callee: Callee) -> usize {
        match callee {
            Callee::Builtin(builtin) => builtin.arity,
            Callee::Function(id) => match self.tree[id].kind {
                Kind::Function { arity } => arity,
                _ => 0,
            },
        }
    }

    fn node(&self, path: &Path) -> Option<NodeId> {
        let (_, keys) = self.document(path).filter(|(root, _)| *root == Root::Data)?;
        self.tree.find(&keys)
    }
}

fn root(name: &str) -> Option<Root> {
    match name {
        "input" => Some(Root::Input),
        "data" => Some(Root::Data),
        _ => None,
    }
}
