//! Plans references such as `input.resources[_].id`, and notes what they read.

use super::planner::{Planned, Planner};
use super::uses::Read;
use crate::error::Error;
use crate::program::{Action, Expr, Root};
use crate::syntax::{Shape, Term};
use crate::tree::Kind;
use crate::value::Value;

impl Planner<'_> {
    pub fn reference(&mut self, head: &Term, keys: &[Term]) -> Planned<Expr> {
        let Term::Name(name) = head else {
            let whole = self.expr(head)?;
            return self.look_up(whole, keys);
        };
        let global = self.namespace.global(name);
        let (root, start) = global.ok_or_else(|| Error::new(format_args!("nothing gives {name} a value")))?;
        let keys: Vec<Term> = start.into_iter().map(Term::Scalar).chain(keys.iter().cloned()).collect();
        match root {
            Root::Input => {
                let whole = self.input(keys.first());
                self.look_up(whole, &keys)
            }
            Root::Data => self.data(&keys),
        }
    }

    /// The first argument of `object.get`, which reads no more of `input` than its key names.
    pub fn for_look_up(&mut self, name: &str, key: &Term) -> Planned<Expr> {
        if self.namespace.global(name) != Some((Root::Input, Vec::new())) {
            return self.expr(&Term::Name(name.into()));
        }
        Ok(self.input(if let Term::Collection(Shape::Array, path) = key { path.first() } else { Some(key) }))
    }

    fn input(&mut self, first_key: Option<&Term>) -> Expr {
        self.reads.push((Read::Input(first_key.and_then(Term::as_scalar).cloned()), self.place.clone()));
        Expr::Input
    }

    fn look_up(&mut self, mut whole: Expr, keys: &[Term]) -> Planned<Expr> {
        let mut path = Vec::new();
        for key in keys {
            if self.is_open(key) {
                let (each_key, value) = self.each(whole.index(std::mem::take(&mut path)));
                self.bind(key, Expr::Variable(each_key))?;
                whole = Expr::Variable(value);
            } else {
                path.push(self.expr(key)?);
            }
        }
        Ok(whole.index(path))
    }

    /// A loop over packages goes by their names, so that only the rules that it asks for are evaluated.
    fn data(&mut self, keys: &[Term]) -> Planned<Expr> {
        let tree = self.namespace.tree;
        let pattern: Vec<Option<Value>> = keys.iter().map(|key| key.as_scalar().cloned()).collect();
        let constant: Vec<Value> = pattern.iter().cloned().map_while(|key| key).collect();
        if let Some(id) = tree.find(&constant).filter(|&id| tree[id].kind.is_function()) {
            return Err(Error::new(format_args!("{} is a function, and needs arguments", tree[id].path)).into());
        }
        self.reads.push((Read::Data(pattern.clone()), self.place.clone()));
        let mut path = Vec::new();
        for (index, key) in keys.iter().enumerate() {
            if !self.is_open(key) {
                path.push(self.done(key)?);
            } else if tree.matches(&pattern[..index]).iter().any(|&id| tree[id].kind == Kind::Branch) {
                let (parent, slot) = (self.exprs(&path)?, self.temporary());
                self.push(Action::EachKey(slot, parent));
                self.bind(key, Expr::Variable(slot))?;
                path.push(Term::Variable(slot));
            } else {
                break;
            }
        }
        let whole = Expr::Data(self.exprs(&path)?);
        self.look_up(whole, &keys[path.len()..])
    }
}
