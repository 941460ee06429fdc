//! Graphs, as objects that give each node's neighbours.

use std::collections::BTreeSet;

use super::{Builtin, Call, Outcome, builtin};
use crate::budget::Tally;
use crate::error::{Error, Result};
use crate::value::Value;

pub const ALL: &[Builtin] = &[
    builtin("graph.reachable", 2, reachable),
    builtin("graph.reachable_paths", 2, reachable_paths),
    // The planner makes a loop of each call. This is reached only as a stand-in for another function.
    builtin("walk", 1, |_| Err(Error::new("walk cannot replace a function").into())),
];

fn reachable(call: &Call) -> Outcome {
    call.object(0)?;
    let mut waiting = Vec::from_iter(call.items(1)?);
    let mut reached = BTreeSet::new();
    while let Some(node) = waiting.pop() {
        call.budget.check()?;
        if let Some(neighbours) = call.value(0).get(node).filter(|_| !reached.contains(node)) {
            reached.insert(node);
            waiting.extend(neighbours.as_items().unwrap_or_default());
        }
    }
    call.set_of(reached)
}

fn reachable_paths(call: &Call) -> Outcome {
    call.object(0)?;
    let mut search = Paths { call, tally: call.budget.tally(), path: Vec::new(), found: Vec::new() };
    for start in call.items(1)?.iter().filter(|start| call.value(0).get(start).is_some()) {
        search.visit(start)?;
    }
    Ok(Value::set(search.found))
}

struct Paths<'a> {
    call: &'a Call<'a>,
    tally: Tally<'a>,
    path: Vec<&'a Value>,
    found: Vec<Value>,
}

impl<'a> Paths<'a> {
    /// A path ends before a node that it has been to, or that the graph does not have.
    fn visit(&mut self, node: &'a Value) -> Result<()> {
        let Some(neighbours) = self.call.value(0).get(node).filter(|_| !self.path.contains(&node)) else {
            return self.end();
        };
        self.path.push(node);
        match neighbours.as_items().unwrap_or_default() {
            [] => self.end()?,
            neighbours => neighbours.iter().try_for_each(|next| self.call.budget.descend(|| self.visit(next)))?,
        }
        self.path.pop();
        Ok(())
    }

    fn end(&mut self) -> Result<()> {
        self.found.push(self.tally.count(Value::array(self.path.iter().copied()))?);
        Ok(())
    }
}
