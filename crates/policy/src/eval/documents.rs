//! What `data` has at a path: the values of rules, with what the data files hold laid over them.

use std::collections::BTreeSet;

use super::Evaluation;
use super::draft::Draft;
use super::steps::{Search, Stop};
use crate::budget::Tally;
use crate::error::{Error, Result};
use crate::program::{Query, Rule};
use crate::syntax::Shape;
use crate::tree::{Kind, NodeId, ROOT};
use crate::value::Value;

/// How many results of functions are remembered.
const REMEMBERED: usize = 10_000;

impl Evaluation<'_> {
    pub fn document(&self, path: &[Value]) -> Result<Option<Value>> {
        let stored = path.iter().try_fold(&self.world.data, stored_part);
        let Some((id, rest)) = self.node_on(path) else { return Ok(stored.cloned()) };
        let whole = self.rule_value(id, &[])?;
        Ok(match (whole.as_ref().and_then(|whole| whole.at(rest)), stored) {
            (Some(computed), Some(stored)) => Some(computed.merged(stored)),
            (computed, stored) => computed.or(stored).cloned(),
        })
    }

    /// The keys that the document at a path may have.
    pub(super) fn keys(&self, path: &[Value]) -> Result<BTreeSet<Value>> {
        let tree = &self.program.tree;
        let branch = self.node_on(path).map(|(id, _)| id).filter(|&id| tree[id].kind == Kind::Branch);
        let named = branch.into_iter().flat_map(|id| tree.documents_in(id)).map(|(key, _)| key.clone());
        let rest = if branch.is_some() { self.world.data.at(path).cloned() } else { self.document(path)? };
        Ok(rest.iter().flat_map(Value::entries).map(|(key, _)| key).chain(named).collect())
    }

    /// The first rule on a path with the rest of the path, or else the node at its end.
    fn node_on<'p>(&self, mut path: &'p [Value]) -> Option<(NodeId, &'p [Value])> {
        let tree = &self.program.tree;
        let mut id = ROOT;
        while !self.world.replaced.contains(&id) && !tree[id].kind.is_function() {
            let Some((key, rest)) = path.split_first().filter(|_| tree[id].kind == Kind::Branch) else {
                return Some((id, path));
            };
            (id, path) = (*tree[id].children.get(key)?, rest);
        }
        None
    }

    pub(super) fn rule_value(&self, id: NodeId, arguments: &[Value]) -> Result<Option<Value>> {
        if arguments.iter().any(Value::is_collection) {
            return self.single(id, arguments);
        }
        let key = (id, arguments.to_vec());
        if let Some(known) = self.known.borrow().get(&key) {
            return Ok(known.clone());
        }
        let value = match self.program.tree[id].kind {
            Kind::Single | Kind::Function { .. } => self.single(id, arguments)?,
            Kind::Set | Kind::Keyed | Kind::Branch => {
                let draft = self.gathered(id, &mut self.budget.tally())?;
                Some(self.budget.admit(draft.into())?)
            }
        };
        let mut known = self.known.borrow_mut();
        if arguments.is_empty() || (known.len() < REMEMBERED && self.budget.is_ample()) {
            known.insert(key, value.clone());
        }
        Ok(value)
    }

    /// The one value that all rules of a node agree on.
    fn single(&self, id: NodeId, arguments: &[Value]) -> Result<Option<Value>> {
        let definition = &self.program.definitions[id];
        let mut agreed: Option<Value> = None;
        for rule in &definition.rules {
            if agreed.is_some() && rule.branches.iter().all(|query| constant(query) == agreed.as_ref()) {
                continue;
            }
            self.run(rule, arguments, |query, mut outputs| {
                let value = outputs.pop();
                if agreed.is_some() && agreed != value {
                    let path = &self.program.tree[id].path;
                    return Err(Error::at(&rule.place, format_args!("{path} has more than one value")).into());
                }
                agreed = value;
                if constant(query).is_some() { Err(Stop::Satisfied) } else { Ok(()) }
            })?;
        }
        if let (None, Some(default)) = (&agreed, &definition.default) {
            self.run(default, arguments, |_, mut outputs| {
                agreed = outputs.pop();
                Err(Stop::Satisfied)
            })?;
        }
        Ok(agreed)
    }

    /// All that the rules of a node, and of those below it, add to its collection.
    fn gathered(&self, id: NodeId, tally: &mut Tally) -> Result<Draft> {
        let is_set = self.program.tree[id].kind == Kind::Set;
        let mut draft = if is_set { Draft::empty(Shape::Set) } else { self.children(id, tally)? };
        for rule in &self.program.definitions[id].rules {
            self.run(rule, &[], |_, outputs| Ok(draft.add(outputs, rule.is_additive, tally)?))?;
        }
        Ok(draft)
    }

    /// What lies below a node. It stays a draft, since the node's own rules may add to any part of it.
    fn children(&self, id: NodeId, tally: &mut Tally) -> Result<Draft> {
        let tree = &self.program.tree;
        let mut members = Vec::new();
        for (key, child) in tree.documents_in(id).filter(|(_, child)| !self.world.replaced.contains(child)) {
            let draft = match tree[child].kind {
                Kind::Keyed | Kind::Branch => Some(self.budget.descend(|| self.gathered(child, tally))?),
                Kind::Set => self.rule_value(child, &[])?.map(|set| Draft::Set(set.values().cloned().collect())),
                Kind::Single | Kind::Function { .. } => self.rule_value(child, &[])?.map(Draft::Whole),
            };
            members.extend(draft.map(|draft| (key.clone(), draft)));
        }
        Ok(Draft::Object(members.into_iter().collect()))
    }

    /// Hands over the outputs of the first branch that has any.
    fn run(&self, rule: &Rule, arguments: &[Value], mut take: impl FnMut(&Query, Vec<Value>) -> Search) -> Result<()> {
        let mut frame = arguments.to_vec();
        frame.resize(rule.slots, Value::Null);
        for query in &rule.branches {
            let mut is_answered = false;
            let answered = self.answer(query, &mut frame, |outputs| {
                is_answered = true;
                take(query, outputs)
            });
            answered.map_err(|error| error.within(&rule.place))?;
            if is_answered {
                break;
            }
        }
        Ok(())
    }
}

/// The keys of a data file are all strings, so a number finds one too.
fn stored_part<'a>(whole: &'a Value, key: &Value) -> Option<&'a Value> {
    whole.get(key).or_else(|| whole.as_object().and(whole.member(&key.as_number()?.to_string())))
}

/// Its value, if that is the same for every solution.
fn constant(query: &Query) -> Option<&Value> {
    query.outputs.last()?.as_constant()
}
