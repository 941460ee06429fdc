//! Policies as they are run: each body is a list of steps in which every variable is set before it is read.

use crate::builtins::Builtin;
use crate::error::Place;
use crate::syntax::{Shape, Slot};
use crate::tree::{NodeId, Tree};
use crate::value::Value;

pub struct Program {
    pub tree: Tree,
    /// By node.
    pub definitions: Vec<Definition>,
}

/// The rules of one node.
#[derive(Default)]
pub struct Definition {
    pub rules: Vec<Rule>,
    pub default: Option<Rule>,
}

pub struct Rule {
    pub place: Place,
    /// How many slots it needs. A function's arguments are in the first.
    pub slots: usize,
    pub is_additive: bool,
    /// The first that has a solution counts.
    pub branches: Vec<Query>,
}

/// Gives its outputs for each solution of its steps: any keys, and then the value.
pub struct Query {
    pub steps: Vec<Step>,
    pub outputs: Vec<Expr>,
}

pub struct Step {
    pub place: Place,
    pub action: Action,
}

pub enum Action {
    /// Goes on unless it is false.
    Test(Expr),
    Same(Expr, Expr),
    /// Goes on if it has this shape and this many entries.
    Fits(Expr, Shape, usize),
    Set(Slot, Expr),
    Each(Loop),
    /// Goes on with each key below this path of `data`, without evaluating what they lead to.
    EachKey(Slot, Vec<Expr>),
    /// Goes on with each `[path, value]` within a value.
    Walk(Slot, Expr),
    Not(Vec<Step>),
    Every(Loop, Vec<Step>),
    With(Vec<Replacement>, Vec<Step>),
}

pub struct Loop {
    pub key: Slot,
    pub value: Slot,
    pub collection: Expr,
}

pub enum Replacement {
    Document(Root, Vec<Value>, Expr),
    Result(Callee, Expr),
    Function(Callee, Callee),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Root {
    Input,
    Data,
}

/// It has one value, or none.
pub enum Expr {
    Constant(Value),
    Variable(Slot),
    Input,
    Data(Vec<Expr>),
    Index(Box<Expr>, Vec<Expr>),
    /// An object's keys and values alternate.
    Collection(Shape, Vec<Expr>),
    Comprehension(Shape, Query),
    Call(Call),
}

pub struct Call {
    pub place: Place,
    pub callee: Callee,
    pub arguments: Vec<Expr>,
    /// For each argument, whether its value is spelled out in the policy, and so is the same for any input.
    pub are_written: Vec<bool>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Callee {
    Builtin(&'static Builtin),
    Function(NodeId),
}

impl Expr {
    pub fn as_constant(&self) -> Option<&Value> {
        if let Self::Constant(value) = self { Some(value) } else { None }
    }

    pub fn index(self, keys: Vec<Self>) -> Self {
        if keys.is_empty() { self } else { Self::Index(self.into(), keys) }
    }
}

impl Shape {
    /// An object's keys and values alternate.
    pub fn of(self, items: Vec<Value>) -> Value {
        match self {
            Self::Array => Value::array(items),
            Self::Set => Value::set(items),
            Self::Object => Value::object(items.as_chunks().0.iter().map(|[key, value]| (key, value.clone()))),
        }
    }
}
