//! Gives each variable of a rule its slot. `:=` and `some` declare one from there on, and any other name that is not
//! global is one variable throughout the rule.

use std::collections::BTreeMap;

use super::namespace::Namespace;
use crate::error::{Error, Place, Result};
use crate::syntax::{Body, Iteration, Literal, Shape, Slot, Statement, Term};

const WILDCARD: &str = "_";

pub struct Variables<'a> {
    namespace: &'a Namespace<'a>,
    /// By slot.
    pub names: Vec<String>,
    undeclared: BTreeMap<String, Slot>,
    current: Scope,
    enclosing: Vec<Scope>,
}

#[derive(Default)]
struct Scope {
    declared: BTreeMap<String, Slot>,
    occurring: Vec<Slot>,
}

impl<'a> Variables<'a> {
    /// The first slots are left for the arguments.
    pub fn new(namespace: &'a Namespace<'a>, arity: usize) -> Self {
        let names = vec![WILDCARD.into(); arity];
        Self { namespace, names, undeclared: BTreeMap::new(), current: Scope::default(), enclosing: Vec::new() }
    }

    /// `patterns` declare variables for the body, and `head` sees those of the body.
    pub fn query(&mut self, patterns: Vec<&mut Term>, body: &mut Body, head: &mut [Term]) -> Result<()> {
        self.enclosing.push(std::mem::take(&mut self.current));
        for pattern in patterns {
            self.declare(pattern, &mut BTreeMap::new())?;
        }
        for literal in &mut body.literals {
            self.literal(literal).map_err(|error| error.within(&literal.place))?;
        }
        self.terms(head)?;
        body.variables = std::mem::replace(&mut self.current, self.enclosing.pop().unwrap_or_default()).occurring;
        Ok(())
    }

    fn literal(&mut self, literal: &mut Literal) -> Result<()> {
        for replacement in &mut literal.replacements {
            let path = replacement.value.as_path().filter(|path| self.declared(&path.name).is_none());
            let replaces_function = self.namespace.callee(&replacement.target).is_some();
            if !(replaces_function && path.is_some_and(|path| self.namespace.callee(&path).is_some())) {
                self.term(&mut replacement.value)?;
            }
        }
        match &mut literal.statement {
            Statement::Test(term) => self.term(term),
            Statement::Unify(left, right) => self.term(left).and_then(|()| self.term(right)),
            // That is no occurrence: each comprehension may still give the variable values of its own.
            Statement::Declare(names) => {
                let occurrences = self.current.occurring.len();
                self.declare_anew(names, &literal.place)?;
                self.current.occurring.truncate(occurrences);
                Ok(())
            }
            Statement::Assign(pattern, value) => {
                self.term(value)?;
                self.declare_anew([pattern], &literal.place)
            }
            Statement::Some(Iteration { key, value, collection }) => {
                self.term(collection)?;
                self.declare_anew(key.iter_mut().chain([value]), &literal.place)
            }
            Statement::Every(Iteration { key, value, collection }, body) => {
                self.term(collection)?;
                self.query(key.iter_mut().chain([value]).collect(), body, &mut [])
            }
        }
    }

    fn terms(&mut self, terms: &mut [Term]) -> Result<()> {
        terms.iter_mut().try_for_each(|term| self.term(term))
    }

    fn term(&mut self, term: &mut Term) -> Result<()> {
        self.namespace.budget.descend(|| match term {
            Term::Scalar(_) | Term::Variable(_) => Ok(()),
            Term::Name(name) => {
                if let Some(slot) = self.slot(name) {
                    *term = Term::Variable(slot);
                }
                Ok(())
            }
            Term::Reference(head, keys) => self.term(head).and_then(|()| self.terms(keys)),
            Term::Collection(_, terms) | Term::Call(_, _, terms) => self.terms(terms),
            Term::Comprehension(_, head, body) => self.query(Vec::new(), body, head),
        })
    }

    /// None if the name is global.
    fn slot(&mut self, name: &str) -> Option<Slot> {
        if name == WILDCARD {
            return Some(self.add(name));
        }
        let slot = match self.declared(name).or(self.undeclared.get(name).copied()) {
            Some(slot) => slot,
            None if self.namespace.global(name).is_some() => return None,
            None => {
                let slot = self.add(name);
                self.undeclared.insert(name.into(), slot);
                slot
            }
        };
        self.current.occurring.push(slot);
        Some(slot)
    }

    fn declared(&self, name: &str) -> Option<Slot> {
        self.enclosing.iter().chain([&self.current]).rev().find_map(|scope| scope.declared.get(name).copied())
    }

    fn add(&mut self, name: &str) -> Slot {
        self.names.push(name.into());
        self.names.len() - 1
    }

    fn declare_anew<'t>(&mut self, patterns: impl IntoIterator<Item = &'t mut Term>, place: &Place) -> Result<()> {
        let earliest = self.names.len();
        let mut declared = BTreeMap::new();
        patterns.into_iter().try_for_each(|pattern| self.declare(pattern, &mut declared))?;
        match declared.iter().find(|&(_, &slot)| slot < earliest) {
            Some((name, _)) => Err(Error::at(place, format_args!("{name} has been declared above"))),
            None => Ok(()),
        }
    }

    /// Declares the variables of a pattern that the scope does not have yet, and notes all of them in `seen`.
    fn declare(&mut self, pattern: &mut Term, seen: &mut BTreeMap<String, Slot>) -> Result<()> {
        match pattern {
            Term::Name(name) if name != WILDCARD => {
                let slot = self.current.declared.get(name).copied().unwrap_or_else(|| self.add(name));
                self.current.declared.insert(name.clone(), slot);
                seen.insert(name.clone(), slot);
                self.term(pattern)
            }
            Term::Collection(Shape::Array, items) => items.iter_mut().try_for_each(|item| self.declare(item, seen)),
            Term::Collection(Shape::Object, items) => {
                items.as_chunks_mut().0.iter_mut().try_for_each(|[key, value]| {
                    self.term(key)?;
                    self.declare(value, seen)
                })
            }
            _ => self.term(pattern),
        }
    }
}
