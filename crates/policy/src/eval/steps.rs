//! Finds the solutions of a body, depth first.

use super::{Evaluation, Frame, StandIn, World};
use crate::error::{Error, Fault, OrUndefined, Result};
use crate::program::{Action, Loop, Query, Replacement, Root, Step};
use crate::syntax::Shape;
use crate::value::Value;

/// Why a search ends early.
pub enum Stop {
    Satisfied,
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub type Search = Result<(), Stop>;
/// What is done with each solution.
type Then<'a> = &'a mut dyn FnMut(&mut Frame) -> Search;

/// What has come of a step.
enum Taken {
    /// It has one solution, and the next step is due.
    Passed,
    /// It has gone on by itself, with each of its solutions.
    Searched(Search),
}

impl Taken {
    fn only_if(holds: bool) -> Self {
        if holds { Self::Passed } else { Self::Searched(Ok(())) }
    }
}

/// Whether a search ended because it was satisfied.
fn is_satisfied(search: Search) -> Result<bool> {
    match search {
        Ok(()) => Ok(false),
        Err(Stop::Satisfied) => Ok(true),
        Err(Stop::Failed(error)) => Err(error),
    }
}

impl Evaluation<'_> {
    /// Hands over the outputs of each solution.
    pub(super) fn answer(
        &self,
        query: &Query,
        frame: &mut Frame,
        mut take: impl FnMut(Vec<Value>) -> Search,
    ) -> Result<()> {
        let mut then = |frame: &mut Frame| self.values(&query.outputs, frame).defined()?.map_or(Ok(()), &mut take);
        is_satisfied(self.solve(&query.steps, frame, &mut then)).map(drop)
    }

    fn holds(&self, steps: &[Step], frame: &mut Frame) -> Result<bool> {
        is_satisfied(self.solve(steps, frame, &mut |_| Err(Stop::Satisfied)))
    }

    fn solve(&self, mut steps: &[Step], frame: &mut Frame, then: Then) -> Search {
        while let Some((step, rest)) = steps.split_first() {
            let mut go_on = |frame: &mut Frame| self.solve(rest, frame, then);
            match self.budget.descend(|| self.take(&step.action, frame, &mut go_on)).defined() {
                Ok(Some(Taken::Passed)) => steps = rest,
                Ok(None) => return Ok(()),
                Err(error) | Ok(Some(Taken::Searched(Err(Stop::Failed(error))))) => {
                    return Err(error.within(&step.place).into());
                }
                Ok(Some(Taken::Searched(search))) => return search,
            }
        }
        then(frame)
    }

    fn take(&self, action: &Action, frame: &mut Frame, go_on: Then) -> Result<Taken, Fault> {
        self.budget.check()?;
        Ok(match action {
            Action::Test(condition) => Taken::only_if(self.value(condition, frame)? != Value::Bool(false)),
            Action::Same(left, right) => Taken::only_if(self.value(left, frame)? == self.value(right, frame)?),
            Action::Fits(whole, shape, count) => Taken::only_if(match (shape, self.value(whole, frame)?) {
                (Shape::Array, Value::Array(items)) => items.len() == *count,
                (Shape::Object, Value::Object(members)) => members.len() == *count,
                _ => false,
            }),
            Action::Set(slot, value) => {
                frame[*slot] = self.value(value, frame)?;
                Taken::Passed
            }
            Action::Not(steps) => Taken::only_if(!self.holds(steps, frame)?),
            Action::Every(each, steps) => Taken::only_if(self.every(each, steps, frame)?),
            Action::Each(each) => {
                Taken::Searched(self.value(&each.collection, frame)?.entries().try_for_each(|(key, value)| {
                    self.budget.check()?;
                    (frame[each.key], frame[each.value]) = (key, value.clone());
                    go_on(frame)
                }))
            }
            Action::EachKey(slot, path) => {
                Taken::Searched(self.keys(&self.values(path, frame)?)?.into_iter().try_for_each(|key| {
                    frame[*slot] = key;
                    go_on(frame)
                }))
            }
            Action::Walk(slot, whole) => {
                Taken::Searched(self.walk(&self.value(whole, frame)?, &mut Vec::new(), &mut |pair| {
                    frame[*slot] = pair;
                    go_on(frame)
                }))
            }
            Action::With(replacements, steps) => {
                Taken::Searched(self.within(self.world_with(replacements, frame)?).solve(steps, frame, go_on))
            }
        })
    }

    fn every(&self, each: &Loop, steps: &[Step], frame: &mut Frame) -> Result<bool, Fault> {
        let collection = self.value(&each.collection, frame)?;
        for (key, value) in collection.entries() {
            (frame[each.key], frame[each.value]) = (key, value.clone());
            if !self.holds(steps, frame)? {
                return Ok(false);
            }
        }
        Ok(collection.is_collection())
    }

    fn walk(&self, value: &Value, path: &mut Vec<Value>, visit: &mut dyn FnMut(Value) -> Search) -> Search {
        self.budget.check()?;
        visit(Value::array([Value::array(&*path), value.clone()]))?;
        value.entries().try_for_each(|(key, part)| {
            path.push(key);
            self.budget.descend(|| self.walk(part, path, visit))?;
            path.pop();
            Ok(())
        })
    }

    fn world_with(&self, replacements: &[Replacement], frame: &mut Frame) -> Result<World, Fault> {
        let mut world = self.world.clone();
        for replacement in replacements {
            match replacement {
                Replacement::Document(Root::Input, path, value) => {
                    world.input = self.budget.admit(world.input.with(path, self.value(value, frame)?))?;
                }
                Replacement::Document(Root::Data, path, value) => {
                    world.data = self.budget.admit(world.data.with(path, self.value(value, frame)?))?;
                    world.replaced.extend(self.program.tree.find(path));
                }
                Replacement::Result(callee, value) => {
                    world.stand_ins.push((*callee, StandIn::Result(self.value(value, frame)?)));
                }
                Replacement::Function(callee, other) => world.stand_ins.push((*callee, StandIn::Function(*other))),
            }
        }
        Ok(world)
    }
}
