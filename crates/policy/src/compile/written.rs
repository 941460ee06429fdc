//! Finds the values that a policy spells out. If a function does not take one, that is a mistake in the policy.

use std::collections::{BTreeMap, BTreeSet};

use super::planner::Planner;
use crate::program::Expr;
use crate::syntax::{Rule, Term};
use crate::tree::NodeId;

/// The nodes that have one rule, such as `ports := [22, 80]`, whose value is spelled out.
pub fn constant_rules<'a>(rules: impl Iterator<Item = (NodeId, &'a Rule)>) -> BTreeSet<NodeId> {
    let mut are_constant = BTreeMap::new();
    for (id, rule) in rules {
        are_constant.entry(id).and_modify(|is_constant| *is_constant = false).or_insert(is_constant(rule));
    }
    are_constant.into_iter().filter_map(|(id, is_constant)| is_constant.then_some(id)).collect()
}

fn is_constant(rule: &Rule) -> bool {
    let has_one_value = rule.keys.is_empty() && !rule.is_additive;
    has_one_value && matches!(&rule.branches[..], [branch] if is_literal(&branch.value))
}

fn is_literal(term: &Term) -> bool {
    match term {
        Term::Scalar(_) => true,
        Term::Collection(_, items) => items.iter().all(is_literal),
        _ => false,
    }
}

impl Planner<'_> {
    /// Whether it is a literal, a variable or a rule that has one, or a fixed part of those.
    pub fn is_written(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Constant(_) => true,
            Expr::Variable(slot) => self.written.contains(slot),
            Expr::Index(whole, keys) => self.is_written(whole) && keys.iter().all(|key| self.is_written(key)),
            Expr::Data(path) => {
                let pattern: Vec<_> = path.iter().map(|key| key.as_constant().cloned()).collect();
                let is_constant = |id: &NodeId| self.namespace.constants.contains(id);
                pattern.iter().all(Option::is_some) && self.namespace.tree.matches(&pattern).iter().any(is_constant)
            }
            _ => false,
        }
    }
}
