//! Turns parsed files into a program, and refuses what could not be evaluated.

mod metadata;
mod namespace;
mod negation;
mod planner;
mod references;
mod terms;
mod uses;
mod variables;
mod written;

use std::collections::{BTreeMap, BTreeSet};

use self::metadata::Metadata;
use self::namespace::Namespace;
use self::planner::Planner;
pub use self::uses::{Read, Uses};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::program::{Definition, Program};
use crate::syntax::Module;
use crate::tree::{Kind, NodeId, ROOT, Tree};
use crate::value::Value;

/// The first words of the rules' heads, by package.
pub type Names = BTreeMap<NodeId, BTreeSet<String>>;

pub struct Compiled {
    pub program: Program,
    pub uses: Uses,
    pub names: Names,
}

pub fn compile(modules: &[Module], budget: &Budget) -> Result<Compiled> {
    let mut tree = Tree::new();
    let mut names = Names::new();
    let mut placed = Vec::new();
    for module in modules {
        let package = tree.add_path(ROOT, module.package.iter().cloned());
        for rule in &module.rules {
            // Each node on the way holds its whole path.
            budget.spend((module.package.len() + rule.path.keys.len()).pow(2) * size_of::<Value>())?;
            names.entry(package).or_default().insert(rule.path.name.clone());
            placed.push((module, package, rule, tree.add_rule(package, rule)?));
        }
    }
    let mut definitions: Vec<Definition> = tree.ids().map(|_| Definition::default()).collect();
    let constants = written::constant_rules(placed.iter().map(|&(_, _, rule, id)| (id, rule)));
    let mut uses = Uses::new(&tree);
    for (module, package, rule, id) in placed {
        let node = &tree[id];
        if node.kind != Kind::Keyed && !node.children.is_empty() {
            return Err(Error::at(&rule.place, format_args!("{} is a rule, and has other rules below it", node.path)));
        }
        let namespace = Namespace { tree: &tree, module, rules: &names[&package], constants: &constants, budget };
        let metadata = Metadata { modules, module, rule };
        let (planned, reads) = Planner::plan(rule, &namespace, &metadata)?;
        uses.add(&tree, id, reads, budget)?;
        if !rule.is_default {
            definitions[id].rules.push(planned);
        } else if definitions[id].default.replace(planned).is_some() {
            return Err(Error::at(&rule.place, format_args!("{} has more than one default", node.path)));
        }
    }
    uses.refuse_recursion(&tree, budget)?;
    Ok(Compiled { program: Program { tree, definitions }, uses, names })
}
