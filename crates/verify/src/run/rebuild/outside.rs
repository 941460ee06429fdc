//! What the states look up or name, and none of them manages.

use std::collections::{BTreeMap, HashSet};

use mocklord_catalog::samples;
use mocklord_core::assume::{Assumer, Wanted, json};
use mocklord_core::scope::Scope;
use mocklord_core::store::{Kind, Values};
use mocklord_engine::recording::Event;

use super::Node;
use crate::run::hooks::supply::Supplier;
use crate::run::relay::Shared;
use crate::stand_in::kind_of_id;
use crate::state;
use crate::text::scalars;
use crate::trace::Origin;

/// What the types that take over one of a region's defaults start with.
const ADOPTING: &str = "aws_default_";

/// Makes what can be made from an ID. Returns the nodes that are left for the provider: those that are managed, and what a
/// data source has found of any other kind. With them come the IDs from outside.
pub fn supply<'a>(shared: &Shared, mut nodes: Vec<Node<'a>>) -> (Vec<Node<'a>>, Vec<String>) {
    let services = shared.sandbox.cloud.services;
    let kind_of = |node: &Node| {
        let type_name = node.instance.type_name.replace(ADOPTING, "aws_");
        services.kinds().find(|kind| kind.terraform_types.first() == Some(&&*type_name))
    };
    pin_defaults(shared, nodes.iter().filter_map(|node| Some((node, kind_of(node)?))));

    let (managed, _): (Vec<_>, Vec<_>) = nodes.iter().partition(|node| node.instance.is_managed);
    let names = managed
        .iter()
        .flat_map(|node| state::names(node.instance.attributes).map(|name| (node.instance.type_name, name)));
    let mut known: HashSet<_> = names.collect();
    let made: HashSet<String> = managed.iter().flat_map(|node| made_by(node)).collect();
    nodes.retain(|node| {
        let id = node.instance.text("id").filter(|id| !made.contains(*id) && kind_of(node).is_some());
        node.instance.is_managed || id.is_some_and(|id| known.insert((node.instance.type_name, id)))
    });

    let mut wanted = Vec::new();
    nodes.retain(|node| {
        let id = node.instance.text("id").filter(|_| !node.instance.is_managed);
        let found = id.and_then(|id| Some((kind_of_id(services, id)?, id.to_owned())));
        let arguments = node.instance.attributes;
        wanted.extend(found.clone().map(|(kind, id)| (kind, id, node.scope.clone(), arguments.clone(), true)));
        found.is_none()
    });
    for node in &nodes {
        // It lies where what names it does.
        let beside = ["availability_zone", "vpc_id"].map(|name| node.instance.text(name));
        let arguments = json!({"availability_zone": beside[0], "vpc_id": beside[1]});
        let texts = scalars(node.instance.attributes).into_iter().filter(|text| !made.contains(text));
        let named = texts.filter_map(|id| Some((kind_of_id(services, &id)?, id)));
        wanted.extend(named.map(|(kind, id)| (kind, id, node.scope.clone(), arguments.clone(), false)));
    }
    // What the others lie in is made first, and what is known before what is only named.
    wanted.sort_by_key(|(kind, .., is_known)| (kind.terraform_types.first() != Some(&samples::NETWORK.0), !is_known));
    let from_outside = wanted.iter().map(|(_, id, ..)| id.clone()).collect();
    for (kind, id, scope, arguments, is_known) in wanted {
        let is_in_a_state = arguments["vpc_id"].as_str().is_some_and(|network| made.contains(network));
        let mut ledger = shared.ledger();
        let is_made = !is_in_a_state
            && Supplier::new(&shared.sandbox, scope, &mut ledger).assume(
                kind.name,
                &id,
                &Wanted { arguments, key: id.clone().into() },
            );
        if is_made && is_known && kind.assumption.is_some_and(|it| it.exact.is_some()) {
            ledger.provenance.set(kind.name, &id, Origin::Known);
            ledger.supplies.forget(&id);
        }
    }
    // Nothing is to be assumed in place of what waits to be made.
    for (kind, id) in made.iter().filter_map(|id| Some((kind_of_id(services, id)?, id))) {
        shared.ledger().provenance.set(kind.name, id, Origin::Own);
    }
    (nodes, from_outside)
}

/// Its ID, and those of what comes with it, such as a VPC's default security group.
fn made_by(node: &Node) -> Vec<String> {
    let attributes = node.instance.attributes.as_object().into_iter().flatten();
    let own = attributes.filter(|(name, _)| *name == "id" || name.starts_with("default_") || name.starts_with("main_"));
    own.filter_map(|(_, id)| id.as_str().map(str::to_owned)).collect()
}

/// Gives the defaults of each region the IDs that they have on AWS.
fn pin_defaults<'a>(shared: &Shared, nodes: impl Iterator<Item = (&'a Node<'a>, &'static Kind)>) {
    let mut by_scope: BTreeMap<&Scope, Values> = BTreeMap::new();
    for (node, kind) in nodes {
        let values = kind.assumption.and_then(|it| it.exact).map(|as_default| as_default(node.instance.attributes));
        by_scope.entry(&node.scope).or_default().extend(values.unwrap_or_default());
    }
    for (scope, values) in by_scope.into_iter().filter(|(_, values)| !values.is_empty()) {
        let (account, region) = (Some(scope.account.to_string()), Some(scope.region.to_string()));
        // In a region that a layer has changed already, they are made like anything else from outside.
        let _ = shared.sandbox.control(|writer| writer.apply(&Event::Defaults { account, region, values }));
    }
}
