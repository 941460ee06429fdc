//! Where packages and rules lie within `data`.

use std::collections::BTreeMap;
use std::ops::Index;

use crate::error::{Error, Result};
use crate::syntax::{Path, Rule};
use crate::value::Value;

pub type NodeId = usize;
/// A path in which None stands for a key that is only known at run time.
pub type Pattern = [Option<Value>];

pub const ROOT: NodeId = 0;

pub struct Tree(Vec<Node>);

pub struct Node {
    pub path: Path,
    pub kind: Kind,
    pub children: BTreeMap<Value, NodeId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A package, or a part of a rule's head. It has no rules of its own.
    Branch,
    Single,
    Set,
    /// Its rules compute keys, as in `owners[id] := name`.
    Keyed,
    Function {
        arity: usize,
    },
}

impl Kind {
    fn of(rule: &Rule) -> Self {
        match rule.parameters.len() {
            0 if !rule.keys.is_empty() => Self::Keyed,
            0 if rule.is_additive => Self::Set,
            0 => Self::Single,
            arity => Self::Function { arity },
        }
    }

    pub fn is_function(self) -> bool {
        matches!(self, Self::Function { .. })
    }
}

impl Tree {
    pub fn new() -> Self {
        let path = Path { name: "data".into(), keys: Vec::new() };
        Self(vec![Node { path, kind: Kind::Branch, children: BTreeMap::new() }])
    }

    pub fn ids(&self) -> std::ops::Range<NodeId> {
        0..self.0.len()
    }

    /// The node at this path below another, which is made if need be.
    pub fn add_path(&mut self, from: NodeId, path: impl IntoIterator<Item = Value>) -> NodeId {
        path.into_iter().fold(from, |parent, key| {
            let next = self.0.len();
            let child = *self.0[parent].children.entry(key.clone()).or_insert(next);
            if child == next {
                let mut path = self[parent].path.clone();
                path.keys.push(key);
                self.0.push(Node { path, kind: Kind::Branch, children: BTreeMap::new() });
            }
            child
        })
    }

    pub fn add_rule(&mut self, package: NodeId, rule: &Rule) -> Result<NodeId> {
        let id = self.add_path(package, rule.path.segments());
        let (node, kind) = (&mut self.0[id], Kind::of(rule));
        if ![Kind::Branch, kind].contains(&node.kind) {
            let message = format_args!("{} is also defined as another kind of rule", node.path);
            return Err(Error::at(&rule.place, message));
        }
        node.kind = kind;
        Ok(id)
    }

    pub fn child(&self, id: NodeId, name: &str) -> Option<NodeId> {
        self[id].children.get(&name.into()).copied()
    }

    pub fn find(&self, path: &[Value]) -> Option<NodeId> {
        path.iter().try_fold(ROOT, |id, key| self[id].children.get(key).copied())
    }

    /// The nodes where a pattern ends, or meets a rule before its end.
    pub fn matches(&self, pattern: &Pattern) -> Vec<NodeId> {
        pattern.iter().fold(vec![ROOT], |ids, key| {
            let next = |id: NodeId| match (self[id].kind, key) {
                (Kind::Branch, Some(key)) => Vec::from_iter(self[id].children.get(key).copied()),
                (Kind::Branch, None) => self.documents_in(id).map(|(_, child)| child).collect(),
                _ => vec![id],
            };
            ids.into_iter().flat_map(next).collect()
        })
    }

    /// The children of a node that are no functions.
    pub fn documents_in(&self, id: NodeId) -> impl Iterator<Item = (&Value, NodeId)> {
        let children = self[id].children.iter().map(|(key, &child)| (key, child));
        children.filter(|&(_, child)| !self[child].kind.is_function())
    }
}

impl Index<NodeId> for Tree {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.0[id]
    }
}
