//! Rego's built-in functions, as OPA has them. None reaches the network, the environment or a file.

mod collections;
mod crypto;
mod encoding;
mod glob;
mod graphs;
mod json_paths;
mod layout;
mod net;
mod numbers;
mod objects;
mod patterns;
mod re2;
mod regex;
mod sprintf;
mod strings;
mod time;
mod types;
mod units;

use std::cell::OnceCell;

use jiff::Timestamp;

pub use self::patterns::Patterns;
use crate::budget::Budget;
use crate::error::{Fault, Result};
use crate::value::{Member, Number, Value};

type Outcome<T = Value> = Result<T, Fault>;

const ALL: [&[Builtin]; 14] = [
    collections::ALL,
    crypto::ALL,
    encoding::ALL,
    glob::ALL,
    graphs::ALL,
    json_paths::ALL,
    net::ALL,
    numbers::ALL,
    objects::ALL,
    regex::ALL,
    strings::ALL,
    time::ALL,
    types::ALL,
    units::ALL,
];

pub struct Builtin {
    pub name: &'static str,
    pub arity: usize,
    pub run: fn(&Call) -> Outcome,
}

impl PartialEq for Builtin {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

const fn builtin(name: &'static str, arity: usize, run: fn(&Call) -> Outcome) -> Builtin {
    Builtin { name, arity, run }
}

pub fn find(name: &str) -> Option<&'static Builtin> {
    ALL.into_iter().flatten().find(|builtin| builtin.name == name)
}

/// What the functions share during one evaluation.
pub struct Services<'a> {
    pub budget: &'a Budget,
    patterns: &'a Patterns,
    now: OnceCell<Timestamp>,
}

impl<'a> Services<'a> {
    pub fn new(budget: &'a Budget, patterns: &'a Patterns) -> Self {
        Self { budget, patterns, now: OnceCell::new() }
    }
}

/// One call, with as many operands as its function takes.
pub struct Call<'a> {
    operands: &'a [Value],
    services: &'a Services<'a>,
    budget: &'a Budget,
}

impl<'a> Call<'a> {
    pub fn new(operands: &'a [Value], services: &'a Services<'a>) -> Self {
        Self { operands, services, budget: services.budget }
    }

    fn value(&self, index: u8) -> &'a Value {
        &self.operands[usize::from(index)]
    }

    fn operand<T>(&self, index: u8, wanted: &'static str, read: impl FnOnce(&'a Value) -> Option<T>) -> Outcome<T> {
        read(self.value(index)).ok_or(Fault::Unfit { index, wanted })
    }

    fn text(&self, index: u8) -> Outcome<&'a str> {
        self.operand(index, "a string", Value::as_str)
    }

    fn number(&self, index: u8) -> Outcome<Number> {
        self.operand(index, "a number", Value::as_number)
    }

    fn integer(&self, index: u8) -> Outcome<i128> {
        self.operand(index, "an integer", |value| value.as_number()?.as_integer())
    }

    fn array(&self, index: u8) -> Outcome<&'a [Value]> {
        self.operand(index, "an array", Value::as_array)
    }

    fn set(&self, index: u8) -> Outcome<&'a [Value]> {
        self.operand(index, "a set", Value::as_set)
    }

    fn object(&self, index: u8) -> Outcome<&'a [Member]> {
        self.operand(index, "an object", Value::as_object)
    }

    fn items(&self, index: u8) -> Outcome<&'a [Value]> {
        self.operand(index, "an array or a set", Value::as_items)
    }

    /// The items of an array or a set, if `read` takes them all.
    fn each<T>(&self, index: u8, wanted: &'static str, read: impl Fn(&'a Value) -> Option<T>) -> Outcome<Vec<T>> {
        self.operand(index, wanted, |value| value.as_items()?.iter().map(read).collect())
    }

    /// An array that is given up once it is over the budget.
    fn array_of(&self, items: impl IntoIterator<Item = impl Into<Value>>) -> Outcome {
        Ok(Value::array(self.budget.collect(items)?))
    }

    fn set_of(&self, items: impl IntoIterator<Item = impl Into<Value>>) -> Outcome {
        Ok(Value::set(self.budget.collect(items)?))
    }

    /// Whether any item passes a test that may be slow.
    fn any<T>(&self, items: impl IntoIterator<Item = T>, mut test: impl FnMut(T) -> bool) -> Result<bool> {
        for item in items {
            self.budget.check()?;
            if test(item) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
