//! Turns a rule into steps. Rego's statements may stand in any order, so one waits until its variables are set.

use std::collections::BTreeSet;
use std::mem;

use super::metadata::Metadata;
use super::namespace::Namespace;
use super::uses::Read;
use super::variables::Variables;
use crate::error::{Error, Place, Result};
use crate::program::{self, Action, Callee, Expr, Loop, Query, Replacement, Step};
use crate::syntax::{self, Body, Function, Iteration, Literal, Rule, Shape, Slot, Statement, Term};

/// Why something cannot be planned.
pub enum Obstacle {
    /// Not yet: another statement may set this variable.
    Unset(Slot, Place),
    Failed(Error),
}

impl From<Error> for Obstacle {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub type Planned<T = ()> = Result<T, Obstacle>;

pub struct Planner<'a> {
    pub namespace: &'a Namespace<'a>,
    pub metadata: &'a Metadata<'a>,
    /// That of the statement at hand.
    pub place: Place,
    pub reads: Vec<(Read, Place)>,
    /// The variables whose values are spelled out.
    pub written: BTreeSet<Slot>,
    steps: Vec<Step>,
    slots: usize,
    /// The variables that the steps so far have set.
    set: Vec<Slot>,
    /// The variables of the body at hand.
    own: Vec<Slot>,
    /// Those of the bodies around it, which it may read but not set.
    foreign: Vec<Slot>,
}

impl<'a> Planner<'a> {
    pub fn plan(
        rule: &Rule,
        namespace: &'a Namespace<'a>,
        metadata: &'a Metadata<'a>,
    ) -> Result<(program::Rule, Vec<(Read, Place)>)> {
        let mut planned =
            program::Rule { place: rule.place.clone(), slots: 0, is_additive: rule.is_additive, branches: Vec::new() };
        let mut reads = Vec::new();
        for branch in &rule.branches {
            let (mut parameters, mut body) = (rule.parameters.clone(), branch.body.clone());
            let mut head: Vec<Term> = rule.keys.iter().chain([&branch.value]).cloned().collect();
            let mut variables = Variables::new(namespace, parameters.len());
            let named = variables.query(parameters.iter_mut().collect(), &mut body, &mut head);
            named.map_err(|error| error.within(&rule.place))?;
            let mut planner = Self::new(namespace, metadata, rule.place.clone(), variables.names.len());
            let query = planner.query(parameters.iter().zip(0..), &body, &head).map_err(|obstacle| match obstacle {
                Obstacle::Failed(error) => error.within(&planner.place),
                Obstacle::Unset(slot, place) => {
                    let name = variables.names.get(slot).map_or("a variable", String::as_str);
                    Error::at(&place, format_args!("nothing gives {name} a value"))
                }
            })?;
            planned.branches.push(query);
            planned.slots = planned.slots.max(planner.slots);
            reads.append(&mut planner.reads);
        }
        Ok((planned, reads))
    }

    fn new(namespace: &'a Namespace<'a>, metadata: &'a Metadata<'a>, place: Place, slots: usize) -> Self {
        let (reads, written, steps, set, own, foreign) = Default::default();
        Self { namespace, metadata, place, reads, written, steps, slots, set, own, foreign }
    }

    /// Each of the `patterns` is matched against a slot before the body runs.
    pub fn query<'t>(
        &mut self,
        patterns: impl IntoIterator<Item = (&'t Term, Slot)>,
        body: &Body,
        head: &[Term],
    ) -> Planned<Query> {
        let (steps, outputs) = self.enclosed(body.variables.clone(), |planner| {
            let place = planner.place.clone();
            patterns.into_iter().try_for_each(|(pattern, slot)| planner.bind(pattern, Expr::Variable(slot)))?;
            planner.in_any_order(body.literals.iter().collect(), |planner, literal| planner.literal(literal))?;
            planner.place = place;
            planner.exprs(head)
        })?;
        Ok(Query { steps, outputs })
    }

    pub fn push(&mut self, action: Action) {
        self.steps.push(Step { place: self.place.clone(), action });
    }

    /// A slot for a value that the next step sets.
    pub fn temporary(&mut self) -> Slot {
        self.slots += 1;
        self.set.push(self.slots - 1);
        self.slots - 1
    }

    pub fn is_set(&self, slot: Slot) -> bool {
        self.set.contains(&slot)
    }

    /// Whether it is a pattern with a variable that is not set yet.
    pub fn is_open(&self, term: &Term) -> bool {
        match term {
            Term::Variable(slot) => !self.is_set(*slot),
            Term::Collection(Shape::Array | Shape::Object, items) => items.iter().any(|item| self.is_open(item)),
            _ => false,
        }
    }

    /// Matches a pattern against a value.
    pub fn bind(&mut self, pattern: &Term, value: Expr) -> Planned {
        match pattern {
            Term::Variable(slot) if !self.is_set(*slot) && !self.foreign.contains(slot) => {
                self.set.push(*slot);
                self.assign(*slot, value);
            }
            Term::Collection(shape, items) if self.is_open(pattern) => {
                let whole = self.store(value);
                let entries: Vec<(Term, &Term)> = match shape {
                    Shape::Object => items.as_chunks().0.iter().map(|[key, item]| (key.clone(), item)).collect(),
                    _ => items.iter().enumerate().map(|(index, item)| (Term::Scalar(index.into()), item)).collect(),
                };
                self.push(Action::Fits(Expr::Variable(whole), *shape, entries.len()));
                for (key, item) in entries {
                    let part = Expr::Variable(whole).index(vec![self.expr(&key)?]);
                    self.namespace.budget.descend(|| self.bind(item, part))?;
                }
            }
            _ => {
                let expected = self.expr(pattern)?;
                self.push(Action::Same(expected, value));
            }
        }
        Ok(())
    }

    /// Goes on with each entry of a collection. Gives the slots of its key and its value.
    pub fn each(&mut self, collection: Expr) -> (Slot, Slot) {
        let (key, value) = (self.temporary(), self.temporary());
        self.push(Action::Each(Loop { key, value, collection }));
        (key, value)
    }

    pub fn store(&mut self, value: Expr) -> Slot {
        let slot = self.temporary();
        self.assign(slot, value);
        slot
    }

    fn assign(&mut self, slot: Slot, value: Expr) {
        if self.is_written(&value) {
            self.written.insert(slot);
        } else {
            self.written.remove(&slot);
        }
        self.push(Action::Set(slot, value));
    }

    /// The steps that `plan` adds, apart from those so far.
    fn apart<T>(&mut self, plan: impl FnOnce(&mut Self) -> Planned<T>) -> Planned<(Vec<Step>, T)> {
        let outer = mem::take(&mut self.steps);
        let planned = self.namespace.budget.descend(|| plan(self));
        let steps = mem::replace(&mut self.steps, outer);
        Ok((steps, planned?))
    }

    /// Likewise, for a body with these variables, none of which stays set.
    pub fn enclosed<T>(
        &mut self,
        own: Vec<Slot>,
        plan: impl FnOnce(&mut Self) -> Planned<T>,
    ) -> Planned<(Vec<Step>, T)> {
        let (set, foreign) = (self.set.len(), self.foreign.len());
        self.foreign.append(&mut mem::replace(&mut self.own, own));
        let planned = self.apart(plan);
        self.own = self.foreign.split_off(foreign);
        self.set.truncate(set);
        planned
    }

    /// Leaves nothing behind if it meets an obstacle.
    fn attempt(&mut self, plan: impl FnOnce(&mut Self) -> Planned) -> Planned {
        self.namespace.budget.check()?;
        let (steps, set) = (self.steps.len(), self.set.len());
        plan(self).inspect_err(|_| {
            self.steps.truncate(steps);
            self.set.truncate(set);
        })
    }

    pub fn in_any_order<T>(&mut self, mut waiting: Vec<T>, mut plan: impl FnMut(&mut Self, &T) -> Planned) -> Planned {
        loop {
            let (count, mut first) = (waiting.len(), None);
            for item in mem::take(&mut waiting) {
                match self.attempt(|planner| plan(planner, &item)) {
                    Err(unset @ Obstacle::Unset(..)) => {
                        first.get_or_insert(unset);
                        waiting.push(item);
                    }
                    outcome => outcome?,
                }
            }
            match first {
                None => return Ok(()),
                Some(unset) if waiting.len() == count => return Err(unset),
                Some(_) => {}
            }
        }
    }

    fn literal(&mut self, literal: &Literal) -> Planned {
        self.place = literal.place.clone();
        let plan = if literal.is_negated { Self::negation } else { Self::statement };
        if literal.replacements.is_empty() {
            return plan(self, &literal.statement);
        }
        let replacements = literal.replacements.iter().map(|it| self.replacement(it)).collect::<Planned<_>>()?;
        let (steps, ()) = self.apart(|planner| plan(planner, &literal.statement))?;
        self.push(Action::With(replacements, steps));
        Ok(())
    }

    fn replacement(&mut self, syntax::Replacement { target, value }: &syntax::Replacement) -> Planned<Replacement> {
        let Some(replaced) = self.namespace.callee(target) else {
            let document = self.namespace.document(target);
            let (root, path) = document.ok_or_else(|| Error::new(format_args!("there is no {target} to replace")))?;
            return Ok(Replacement::Document(root, path, self.expr(value)?));
        };
        let Some(other) = value.as_path().and_then(|path| self.namespace.callee(&path)) else {
            return Ok(Replacement::Result(replaced, self.expr(value)?));
        };
        if self.namespace.arity(other) != self.namespace.arity(replaced) {
            return Err(Error::new(format_args!("what replaces {target} takes another number of arguments")).into());
        }
        self.note_call(other);
        Ok(Replacement::Function(replaced, other))
    }

    pub fn note_call(&mut self, callee: Callee) {
        if let Callee::Function(id) = callee {
            self.reads.push((Read::Function(id), self.place.clone()));
        }
    }

    pub fn statement(&mut self, statement: &Statement) -> Planned {
        match statement {
            Statement::Declare(_) => {}
            Statement::Assign(left, right) | Statement::Unify(left, right) => self.unify(left, right)?,
            Statement::Test(term) => match self.without_output(term) {
                Some((call, output)) => self.match_against(output, &call)?,
                None => {
                    let condition = self.expr(term)?;
                    self.push(Action::Test(condition));
                }
            },
            Statement::Some(Iteration { key, value, collection }) => {
                let collection = self.expr(collection)?;
                let slots = self.each(collection);
                key.iter().try_for_each(|key| self.bind(key, Expr::Variable(slots.0)))?;
                self.bind(value, Expr::Variable(slots.1))?;
            }
            Statement::Every(iteration, body) => {
                let collection = self.expr(&iteration.collection)?;
                let (key, value) = (self.temporary(), self.temporary());
                let patterns = iteration.key.iter().zip([key]).chain([(&iteration.value, value)]);
                let query = self.query(patterns, body, &[])?;
                self.push(Action::Every(Loop { key, value, collection }, query.steps));
            }
        }
        Ok(())
    }

    /// A call may have one more argument, which its result is matched against, as in `walk(input, [path, value])`.
    fn without_output<'t>(&self, term: &'t Term) -> Option<(Term, &'t Term)> {
        let Term::Call(place, function @ Function::Named(path), arguments) = term else { return None };
        let (output, inputs) = arguments.split_last()?;
        let callee = self.namespace.callee(path);
        let arity =
            callee.map(|callee| self.namespace.arity(callee)).or(self.namespace.is_single(path).then_some(0))?;
        (inputs.len() == arity).then(|| (Term::Call(place.clone(), function.clone(), inputs.to_vec()), output))
    }

    fn match_against(&mut self, pattern: &Term, value: &Term) -> Planned {
        let value = self.expr(value)?;
        self.bind(pattern, value)
    }

    fn unify(&mut self, left: &Term, right: &Term) -> Planned {
        if let Some(pairs) = parts(left, right).filter(|_| self.is_open(left) && self.is_open(right)) {
            return self.in_any_order(pairs, |planner, (left, right)| planner.unify(left, right));
        }
        match self.attempt(|planner| planner.match_against(left, right)) {
            Err(unset @ Obstacle::Unset(..)) if !matches!(left, Term::Variable(_)) || !self.is_open(left) => {
                self.attempt(|planner| planner.match_against(right, left)).map_err(|other| match other {
                    Obstacle::Unset(..) => unset,
                    failed => failed,
                })
            }
            outcome => outcome,
        }
    }
}

/// What corresponds in two arrays, or in two objects with constant keys.
fn parts<'t>(left: &'t Term, right: &'t Term) -> Option<Vec<(&'t Term, &'t Term)>> {
    let (Term::Collection(shape, left), Term::Collection(other, right)) = (left, right) else { return None };
    let partner = |[key, value]: &'t [Term; 2]| {
        let key = key.as_scalar()?;
        let [_, partner] = right.as_chunks().0.iter().find(|[it, _]| it.as_scalar() == Some(key))?;
        Some((value, partner))
    };
    match shape {
        _ if shape != other || left.len() != right.len() => None,
        Shape::Object => left.as_chunks().0.iter().map(partner).collect(),
        _ => Some(left.iter().zip(right).collect()),
    }
}
