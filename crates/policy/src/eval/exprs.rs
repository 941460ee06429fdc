//! Evaluates expressions.

use super::draft::Draft;
use super::{Evaluation, Frame, StandIn, World};
use crate::builtins::Call;
use crate::error::{Error, Fault, Result};
use crate::program::{self, Callee, Expr, Query};
use crate::syntax::Shape;
use crate::value::Value;

impl Evaluation<'_> {
    pub(super) fn values(&self, exprs: &[Expr], frame: &mut Frame) -> Result<Vec<Value>, Fault> {
        exprs.iter().map(|expr| self.value(expr, frame)).collect()
    }

    pub(super) fn value(&self, expr: &Expr, frame: &mut Frame) -> Result<Value, Fault> {
        self.budget.descend(|| match expr {
            Expr::Constant(value) => Ok(value.clone()),
            Expr::Variable(slot) => Ok(frame[*slot].clone()),
            Expr::Input => Ok(self.world.input.clone()),
            Expr::Data(path) => self.document(&self.values(path, frame)?)?.ok_or(Fault::Undefined),
            Expr::Index(whole, keys) => self.part(&self.value(whole, frame)?, keys, frame),
            Expr::Collection(shape, items) => {
                let mut tally = self.budget.tally();
                let counted = items.iter().map(|item| Ok(tally.count(self.value(item, frame)?)?));
                Ok(self.budget.admit(shape.of(counted.collect::<Result<_, Fault>>()?))?)
            }
            Expr::Comprehension(shape, query) => Ok(self.comprehension(*shape, query, frame)?),
            Expr::Call(call) => {
                let values = self.values(&call.arguments, frame)?;
                self.call(call.callee, &values).map_err(|fault| judged(fault, call, &values))
            }
        })
    }

    fn part(&self, mut whole: &Value, keys: &[Expr], frame: &mut Frame) -> Result<Value, Fault> {
        for key in keys {
            let part = match key {
                Expr::Constant(key) => whole.get(key),
                computed => whole.get(&self.value(computed, frame)?),
            };
            whole = part.ok_or(Fault::Undefined)?;
        }
        Ok(whole.clone())
    }

    fn comprehension(&self, shape: Shape, query: &Query, frame: &mut Frame) -> Result<Value> {
        let mut draft = Draft::empty(shape);
        let mut tally = self.budget.tally();
        self.answer(query, frame, |outputs| Ok(draft.add(outputs, shape != Shape::Object, &mut tally)?))?;
        self.budget.admit(draft.into())
    }

    fn call(&self, callee: Callee, arguments: &[Value]) -> Result<Value, Fault> {
        self.budget.check()?;
        let stand_in = self.world.stand_ins.iter().rfind(|(replaced, _)| *replaced == callee);
        match (stand_in, callee) {
            (Some((_, StandIn::Result(value))), _) => Ok(value.clone()),
            // A stand-in may call what it stands in for.
            (Some((_, StandIn::Function(other))), _) => {
                self.within(World { stand_ins: Vec::new(), ..self.world.clone() }).call(*other, arguments)
            }
            (None, Callee::Function(id)) => self.rule_value(id, arguments)?.ok_or(Fault::Undefined),
            (None, Callee::Builtin(builtin)) => {
                let result = (builtin.run)(&Call::new(arguments, self.services))?;
                Ok(self.budget.admit(result)?)
            }
        }
    }
}

/// Gives the fault of a call its place, and tells a mistake in the policy from an input that is not as expected.
fn judged(fault: Fault, call: &program::Call, values: &[Value]) -> Fault {
    match (fault, call.callee) {
        (Fault::Failed(error), _) => error.within(&call.place).into(),
        (Fault::Unfit { index, wanted }, Callee::Builtin(builtin)) if call.are_written[usize::from(index)] => {
            let value = &values[usize::from(index)];
            Error::at(&call.place, format_args!("{} takes {wanted}, not {value}", builtin.name)).into()
        }
        _ => Fault::Undefined,
    }
}
