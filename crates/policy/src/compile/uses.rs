//! What each rule reads: other rules, members of the input, and data.

use std::collections::BTreeSet;

use crate::budget::Budget;
use crate::error::{Error, Place, Result};
use crate::tree::{Kind, NodeId, Pattern, Tree};
use crate::value::Value;

pub enum Read {
    /// This member, or with None any.
    Input(Option<Value>),
    /// By a pattern of the tree.
    Data(Vec<Option<Value>>),
    Function(NodeId),
}

impl Read {
    pub fn of_data(&self) -> Option<&Pattern> {
        if let Self::Data(pattern) = self { Some(pattern) } else { None }
    }
}

/// By node.
pub struct Uses(Vec<Use>);

#[derive(Default)]
struct Use {
    reads: Vec<Read>,
    /// What a node holds is needed for it, and has no place.
    needs: Vec<(NodeId, Option<Place>)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Ahead,
    UnderWay,
    Done,
}

impl Uses {
    pub(super) fn new(tree: &Tree) -> Self {
        let of = |id| Use { reads: Vec::new(), needs: tree.documents_in(id).map(|(_, child)| (child, None)).collect() };
        Self(tree.ids().map(of).collect())
    }

    pub(super) fn add(&mut self, tree: &Tree, id: NodeId, reads: Vec<(Read, Place)>, budget: &Budget) -> Result<()> {
        for (read, place) in reads {
            let needed = match &read {
                Read::Input(_) => Vec::new(),
                Read::Function(function) => vec![*function],
                Read::Data(pattern) => tree.matches(pattern),
            };
            budget.spend(needed.len() * size_of::<(NodeId, Place)>())?;
            self.0[id].needs.extend(needed.into_iter().map(|needed| (needed, Some(place.clone()))));
            self.0[id].reads.push(read);
        }
        Ok(())
    }

    /// These nodes, and all that they need at any remove.
    pub fn closure(&self, starts: impl IntoIterator<Item = NodeId>) -> BTreeSet<NodeId> {
        let mut waiting = Vec::from_iter(starts);
        let mut reached = BTreeSet::new();
        while let Some(id) = waiting.pop() {
            if reached.insert(id) {
                waiting.extend(self.needs(id));
            }
        }
        reached
    }

    /// What these nodes read, at any remove.
    pub fn reads(&self, starts: impl IntoIterator<Item = NodeId>) -> impl Iterator<Item = &Read> {
        self.closure(starts).into_iter().flat_map(|id| &self.0[id].reads)
    }

    pub fn needs(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        self.0[id].needs.iter().map(|&(needed, _)| needed)
    }

    /// The nodes that some rule refers to.
    pub fn referred_to(&self) -> BTreeSet<NodeId> {
        self.0.iter().flat_map(|it| &it.needs).filter(|(_, place)| place.is_some()).map(|&(id, _)| id).collect()
    }

    pub(super) fn refuse_recursion(&self, tree: &Tree, budget: &Budget) -> Result<()> {
        let mut visits = vec![Visit::Ahead; self.0.len()];
        let mut rules = tree.ids().filter(|&id| tree[id].kind != Kind::Branch);
        rules.try_for_each(|id| self.visit(id, &mut visits, tree, budget))
    }

    fn visit(&self, id: NodeId, visits: &mut [Visit], tree: &Tree, budget: &Budget) -> Result<()> {
        match visits[id] {
            Visit::Done => return Ok(()),
            Visit::Ahead => visits[id] = Visit::UnderWay,
            Visit::UnderWay => {
                let verb = if tree[id].kind.is_function() { "calls" } else { "depends on" };
                return Err(Error::new(format_args!("{} {verb} itself, which Rego does not allow", tree[id].path)));
            }
        }
        for (needed, place) in &self.0[id].needs {
            let visited = budget.descend(|| self.visit(*needed, visits, tree, budget));
            visited.map_err(|error| place.iter().fold(error, Error::within))?;
        }
        visits[id] = Visit::Done;
        Ok(())
    }
}
