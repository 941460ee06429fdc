//! Runs a program on an input.

mod documents;
mod draft;
mod exprs;
mod steps;

use std::cell::RefCell;
use std::collections::BTreeMap;

use crate::budget::Budget;
use crate::builtins::Services;
use crate::program::{Callee, Program};
use crate::tree::NodeId;
use crate::value::Value;

/// The variables of one rule, by slot.
type Frame = [Value];
/// The values of rules, by node and arguments.
type Known = BTreeMap<(NodeId, Vec<Value>), Option<Value>>;

/// All that an expression can see. `with` makes another.
pub struct Evaluation<'a> {
    program: &'a Program,
    services: &'a Services<'a>,
    budget: &'a Budget,
    world: World,
    known: RefCell<Known>,
}

/// What `with` can change.
#[derive(Clone)]
struct World {
    input: Value,
    /// What `data` has beside the rules.
    data: Value,
    /// The nodes whose rules no longer count.
    replaced: Vec<NodeId>,
    /// The last one for a function counts.
    stand_ins: Vec<(Callee, StandIn)>,
}

#[derive(Clone)]
enum StandIn {
    Result(Value),
    Function(Callee),
}

impl<'a> Evaluation<'a> {
    pub fn new(program: &'a Program, services: &'a Services<'a>, input: Value, data: Value) -> Self {
        let world = World { input, data, replaced: Vec::new(), stand_ins: Vec::new() };
        Self { program, services, budget: services.budget, world, known: RefCell::default() }
    }

    fn within(&self, world: World) -> Self {
        Self { world, known: RefCell::default(), ..*self }
    }
}
