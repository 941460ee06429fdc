//! Turns terms into expressions. What has many values, as `tags[_]` has, becomes a step before them.

use std::collections::BTreeMap;

use super::planner::{Obstacle, Planned, Planner};
use crate::builtins;
use crate::error::{Error, Place};
use crate::program::{Action, Call, Callee, Expr};
use crate::syntax::{Function, Path, Term};

/// Those that OPA has and that would reach beyond the policy's input, with what they would reach.
const WITHHELD: [(&str, &str); 4] = [
    ("http.send", "the network"),
    ("net.lookup_ip_addr", "the network"),
    ("opa.runtime", "the environment"),
    ("parse_config_file", "files"),
];

impl Planner<'_> {
    /// One may need a variable that a later one sets, as in `[key, tags[key]]`.
    pub fn exprs(&mut self, terms: &[Term]) -> Planned<Vec<Expr>> {
        let mut exprs = BTreeMap::new();
        self.in_any_order(terms.iter().enumerate().collect(), |planner, &(index, term)| {
            exprs.insert(index, planner.expr(term)?);
            Ok(())
        })?;
        Ok(exprs.into_values().collect())
    }

    pub fn expr(&mut self, term: &Term) -> Planned<Expr> {
        self.namespace.budget.spend(size_of::<Expr>())?;
        self.namespace.budget.descend(|| match term {
            Term::Scalar(value) => Ok(Expr::Constant(value.clone())),
            Term::Variable(slot) if self.is_set(*slot) => Ok(Expr::Variable(*slot)),
            Term::Variable(slot) => Err(Obstacle::Unset(*slot, self.place.clone())),
            Term::Name(_) => self.reference(term, &[]),
            Term::Reference(head, keys) => self.reference(head, keys),
            Term::Collection(shape, items) => {
                let items = self.exprs(items)?;
                let constants = items.iter().map(|item| item.as_constant().cloned()).collect::<Option<_>>();
                Ok(constants.map_or(Expr::Collection(*shape, items), |items| Expr::Constant(shape.of(items))))
            }
            Term::Comprehension(shape, head, body) => Ok(Expr::Comprehension(*shape, self.query([], body, head)?)),
            Term::Call(place, Function::Named(path), arguments) => self.named_call(place, path, arguments),
            Term::Call(place, Function::Operator(name), arguments) => {
                let builtin = builtins::find(name).ok_or_else(|| unknown(place, name))?;
                let arguments = self.exprs(arguments)?;
                Ok(self.call(place, Callee::Builtin(builtin), arguments))
            }
        })
    }

    fn named_call(&mut self, place: &Place, path: &Path, arguments: &[Term]) -> Planned<Expr> {
        if arguments.is_empty() && self.namespace.is_single(path) {
            let keys: Vec<Term> = path.keys.iter().cloned().map(Term::Scalar).collect();
            return self.reference(&Term::Name(path.name.clone()), &keys);
        }
        let name = path.to_string();
        let callee = self.namespace.callee(path);
        match (name.as_str(), arguments) {
            _ if matches!(callee, Some(Callee::Function(_))) => {}
            ("print", _) => return Ok(Expr::Constant(true.into())),
            ("rego.metadata.rule", []) => return Ok(Expr::Constant(self.metadata.of_rule()?)),
            ("rego.metadata.chain", []) => return Ok(Expr::Constant(self.metadata.chain()?)),
            ("walk", [whole]) => {
                let (whole, pair) = (self.expr(whole)?, self.temporary());
                self.push(Action::Walk(pair, whole));
                return Ok(Expr::Variable(pair));
            }
            _ => {}
        }
        let callee = callee.ok_or_else(|| unknown(place, &name))?;
        let (arity, given) = (self.namespace.arity(callee), arguments.len());
        if arity != given {
            return Err(Error::at(place, format_args!("{name} takes {arity} arguments, not {given}")).into());
        }
        self.note_call(callee);
        let arguments = match arguments {
            [Term::Name(whole), key, _] if name == "object.get" => {
                let mut planned = vec![self.for_look_up(whole, key)?];
                planned.extend(self.exprs(&arguments[1..])?);
                planned
            }
            _ => self.exprs(arguments)?,
        };
        Ok(self.call(place, callee, arguments))
    }

    fn call(&self, place: &Place, callee: Callee, arguments: Vec<Expr>) -> Expr {
        let are_written = arguments.iter().map(|argument| self.is_written(argument)).collect();
        Expr::Call(Call { place: place.clone(), callee, arguments, are_written })
    }
}

fn unknown(place: &Place, name: &str) -> Error {
    let withheld = WITHHELD.iter().find(|(function, _)| *function == name);
    let why = withheld.map(|(_, what)| format!(": a policy has no access to {what}"));
    Error::at(place, format_args!("there is no function {name}{}", why.unwrap_or_default()))
}
