//! Plans `not`.

use super::planner::{Planned, Planner};
use crate::program::Action;
use crate::syntax::{Function, Statement, Term};

impl Planner<'_> {
    /// As in OPA, only the outermost operation is negated. So `not f(input.absent)` fails with its argument, while
    /// `not input.absent` and `not input.absent == 1` hold.
    pub fn negation(&mut self, statement: &Statement) -> Planned {
        let inner = match statement {
            Statement::Unify(left, right) => {
                Statement::Unify(self.with_parts_done(left)?, self.with_parts_done(right)?)
            }
            Statement::Test(Term::Call(place, function @ Function::Operator("equal"), sides)) => {
                let sides = sides.iter().map(|side| self.with_parts_done(side)).collect::<Planned<_>>()?;
                Statement::Test(Term::Call(place.clone(), function.clone(), sides))
            }
            Statement::Test(Term::Call(place, function, arguments)) => {
                Statement::Test(Term::Call(place.clone(), function.clone(), self.all_done(arguments)?))
            }
            Statement::Test(term) => Statement::Test(self.with_parts_done(term)?),
            other => other.clone(),
        };
        let (steps, ()) = self.enclosed(Vec::new(), |planner| planner.statement(&inner))?;
        self.push(Action::Not(steps));
        Ok(())
    }

    /// Evaluates all of a term now, but for the look-up of a reference.
    fn with_parts_done(&mut self, term: &Term) -> Planned<Term> {
        match term {
            Term::Name(_) => Ok(term.clone()),
            Term::Reference(head, keys) => {
                Ok(Term::Reference(self.with_parts_done(head)?.into(), self.all_done(keys)?))
            }
            _ => self.done(term),
        }
    }

    fn all_done(&mut self, terms: &[Term]) -> Planned<Vec<Term>> {
        terms.iter().map(|term| self.done(term)).collect()
    }

    /// Evaluates a term now, and gives one that stands for its value.
    pub fn done(&mut self, term: &Term) -> Planned<Term> {
        if term.as_scalar().is_some() || self.is_open(term) {
            return Ok(term.clone());
        }
        let value = self.expr(term)?;
        Ok(Term::Variable(self.store(value)))
    }
}
