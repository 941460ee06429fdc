//! What the states look up or name, and none of them manages.

use std::collections::{BTreeMap, HashSet};

use mocklord_catalog::samples;
use mocklord_core::assume::{Assumer, Json, Wanted, json};
use mocklord_core::scope::Scope;
use mocklord_core::service::Services;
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

/// A resource that can be made from its ID.
struct Outsider {
    kind: &'static Kind,
    id: String,
    scope: Scope,
    arguments: Json,
    /// Whether a data source has its attributes.
    is_known: bool,
}

/// Makes what can be made from an ID. Returns the nodes that are left for the provider: those that are managed, and what a
/// data source has found of any other kind. With them come the IDs from outside.
pub fn supply<'a>(shared: &Shared, nodes: Vec<Node<'a>>) -> (Vec<Node<'a>>, Vec<String>) {
    let services = shared.sandbox.cloud.services;
    pin_defaults(shared, nodes.iter().filter_map(|node| Some((node, kind_of(services, node)?))));
    let (mut nodes, looked_up): (Vec<_>, Vec<_>) = nodes.into_iter().partition(|node| node.instance.is_managed);
    let made: HashSet<String> = nodes.iter().flat_map(made_by).collect();
    let names = |node: &Node<'a>| {
        let type_name = node.instance.type_name;
        state::names(node.instance.attributes).map(move |name| (type_name, name))
    };
    let mut seen: HashSet<_> = nodes.iter().flat_map(names).collect();

    let mut outsiders = Vec::new();
    for node in looked_up {
        let (Some(kind), Some(id)) = (kind_of(services, &node), node.instance.text("id")) else { continue };
        if made.contains(id)
            || shared.ledger().provenance.of(kind.name, id).is_some()
            || !seen.insert((node.instance.type_name, id))
        {
            continue;
        }
        match kind_of_id(services, id) {
            Some(kind) => outsiders.push(Outsider {
                kind,
                id: id.into(),
                scope: node.scope,
                arguments: node.instance.attributes.clone(),
                is_known: true,
            }),
            None => nodes.push(node),
        }
    }
    outsiders.extend(nodes.iter().flat_map(|node| named_by(services, node)).filter(|it| !made.contains(&it.id)));
    // What the others lie in is made first, and what is known before what is only named.
    outsiders.sort_by_key(|it| (it.kind.terraform_types.first() != Some(&samples::NETWORK.0), !it.is_known));
    // One in a network of the states is supplied when it is needed, since that is not there yet.
    let can_be_made = |it: &&Outsider| !it.arguments["vpc_id"].as_str().is_some_and(|network| made.contains(network));
    outsiders.iter().filter(can_be_made).for_each(|outsider| outsider.make(shared));

    // Nothing is to be assumed in place of what waits to be made.
    for (kind, id) in made.iter().filter_map(|id| Some((kind_of_id(services, id)?, id))) {
        shared.ledger().provenance.set(kind.name, id, Origin::Own);
    }
    (nodes, outsiders.into_iter().map(|outsider| outsider.id).collect())
}

impl Outsider {
    fn make(&self, shared: &Shared) {
        let Self { kind, id, .. } = self;
        let mut ledger = shared.ledger();
        let wanted = Wanted { arguments: self.arguments.clone(), key: id.clone().into() };
        let is_made = Supplier::new(&shared.sandbox, self.scope.clone(), &mut ledger).assume(kind.name, id, &wanted);
        if is_made && self.is_known && kind.assumption.is_some_and(|it| it.exact.is_some()) {
            ledger.provenance.set(kind.name, id, Origin::Known);
            ledger.supplies.forget(id);
        }
    }
}

fn kind_of(services: Services, node: &Node) -> Option<&'static Kind> {
    let type_name = node.instance.type_name.replace(ADOPTING, "aws_");
    services.kinds().find(|kind| kind.terraform_types.first() == Some(&&*type_name))
}

/// Each is taken to lie where the node does.
fn named_by(services: Services, node: &Node) -> impl Iterator<Item = Outsider> {
    let [zone, network] = ["availability_zone", "vpc_id"].map(|name| node.instance.text(name));
    scalars(node.instance.attributes).into_iter().filter_map(move |id| {
        let arguments = json!({"availability_zone": zone, "vpc_id": network});
        Some(Outsider { kind: kind_of_id(services, &id)?, id, scope: node.scope.clone(), arguments, is_known: false })
    })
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
