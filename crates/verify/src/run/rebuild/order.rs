//! The order in which resources are made, and which of their arguments have to wait.

use std::collections::{BTreeSet, HashMap};

use mocklord_terraform::plugin::Provider;
use mocklord_terraform::plugin::schema::{Attribute, Mode, Type};
use mocklord_terraform::plugin::value::{Value, ValueExt};

use super::{Node, arguments};
use crate::configuration::Address;
use crate::state::items;
use crate::text::is_distinctive;

/// A resource in all of its instances, within one state.
type Group<'a> = (&'a str, Address);

/// The indexes of the nodes. Those of one wave need only those of earlier ones.
pub fn waves(nodes: &mut [Node], provider: &Provider, from_outside: &[String]) -> Vec<Vec<usize>> {
    let graph = Graph::new(nodes, provider, from_outside);
    let waves = graph.waves();
    let mut wave_of = vec![0; nodes.len()];
    waves.iter().enumerate().for_each(|(number, wave)| wave.iter().for_each(|&index| wave_of[index] = number));
    for (index, (node, links)) in nodes.iter_mut().zip(graph.links).enumerate() {
        let last_wave =
            |(name, others): (String, BTreeSet<usize>)| Some((name, others.iter().map(|&it| wave_of[it]).max()?));
        node.named_waves = links.named.into_iter().filter_map(last_wave).collect();
        let too_early = node.named_waves.iter().filter(|(_, wave)| **wave >= wave_of[index]);
        node.postponed = links.reflected.into_iter().chain(too_early.map(|(name, _)| name.clone())).collect();
    }
    waves
}

struct Graph {
    links: Vec<Links>,
    /// The nodes of each group.
    groups: Vec<Vec<usize>>,
}

#[derive(Default)]
struct Links {
    /// The groups that the state records as its dependencies.
    recorded: Vec<usize>,
    /// The nodes that each of its arguments names.
    named: Vec<(String, BTreeSet<usize>)>,
    /// The arguments that only show what other resources have added to it.
    reflected: BTreeSet<String>,
}

impl Graph {
    fn new(nodes: &[Node], provider: &Provider, from_outside: &[String]) -> Self {
        let schema = |node: &Node| provider.schema(Mode::Managed, node.instance.type_name);
        let mut numbers: HashMap<Group, usize> = HashMap::new();
        let mut groups: Vec<Vec<usize>> = Vec::new();
        let mut group_of = Vec::new();
        for (index, node) in nodes.iter().enumerate() {
            let group = (&*node.deployment.name, Address::of_instance(&node.instance.address));
            let number = *numbers.entry(group).or_insert(groups.len());
            groups.resize_with(groups.len().max(number + 1), Vec::new);
            groups[number].push(index);
            group_of.push(number);
        }
        let configs = Vec::from_iter(nodes.iter().map(|node| arguments::of(&node.deployed, &schema(node))));
        let mut makers = makers(nodes, &configs);
        for id in from_outside {
            makers.remove(&**id);
        }
        let added_to = BTreeSet::from_iter(nodes.iter().flat_map(|node| node.instance.parents()));

        let links_of = |(index, node): (usize, &Node)| {
            let dependencies = items(&node.instance.entry["dependencies"]).filter_map(|it| it.as_str());
            let recorded =
                dependencies.filter_map(|it| numbers.get(&(&*node.deployment.name, Address::of_instance(it))));
            let mut links = Links { recorded: recorded.copied().collect(), ..Links::default() };
            links.recorded.retain(|&group| group != group_of[index]);
            let is_added_to = node.deployed.text("id").is_some_and(|id| added_to.contains(id));
            let schema = schema(node);
            for (name, _) in configs[index].members().filter(|(name, it)| it.is_given() && !name.starts_with("tags")) {
                let others = node.deployed[name].texts().into_iter().filter_map(|text| makers.get(text).copied());
                let others = BTreeSet::from_iter(others.filter(|&other| other != index));
                // A configuration cannot have named what its resource does not depend on.
                let mut unasked = others.iter().filter(|&&other| !links.recorded.contains(&group_of[other]));
                let is_reflected = match schema.attribute(name) {
                    Some(attribute) if is_added_to && lists_parts(attribute) => true,
                    None if is_added_to => unasked.next().is_some(),
                    attribute => {
                        attribute.is_none_or(|it| it.is_computed) && unasked.any(|&it| depends_on(&nodes[it], node))
                    }
                };
                if is_reflected {
                    links.reflected.insert(name.into());
                } else if !others.is_empty() {
                    links.named.push((name.into(), others));
                }
            }
            links
        };
        Self { links: nodes.iter().enumerate().map(links_of).collect(), groups }
    }

    /// In a circle, the names count for nothing, and then the recorded dependencies.
    fn waves(&self) -> Vec<Vec<usize>> {
        let mut is_made = vec![false; self.links.len()];
        let mut waiting = Vec::from_iter(0..self.links.len());
        let mut waves = Vec::new();
        while !waiting.is_empty() {
            let is_whole = Vec::from_iter(self.groups.iter().map(|group| group.iter().all(|&index| is_made[index])));
            let has_recorded = |index: &&usize| self.links[**index].recorded.iter().all(|&group| is_whole[group]);
            let has_named =
                |index: &&usize| self.links[**index].named.iter().flat_map(|it| &it.1).all(|&it| is_made[it]);
            let choices = [
                Vec::from_iter(waiting.iter().filter(has_recorded).filter(has_named).copied()),
                Vec::from_iter(waiting.iter().filter(has_recorded).copied()),
            ];
            let wave = choices.into_iter().find(|wave| !wave.is_empty()).unwrap_or(waiting.clone());
            wave.iter().for_each(|&index| is_made[index] = true);
            waiting.retain(|&index| !is_made[index]);
            waves.push(wave);
        }
        waves
    }
}

/// Whether it names the other among its recorded dependencies.
fn depends_on(node: &Node, other: &Node) -> bool {
    if !std::ptr::eq(node.deployment, other.deployment) {
        return false;
    }
    let wanted = Address::of_instance(&other.instance.address);
    items(&node.instance.entry["dependencies"])
        .filter_map(|it| it.as_str())
        .any(|it| Address::of_instance(it) == wanted)
}

/// Whether an argument is a list of what can also be resources of their own, as a security group's rules are.
fn lists_parts(attribute: &Attribute) -> bool {
    attribute.is_computed && matches!(&attribute.ty, Type::List(item) if matches!(**item, Type::Object(_)))
}

/// The node that brings each ID and ARN about. One that has an ID among its arguments only adds to what has that ID.
fn makers<'a>(nodes: &'a [Node], configs: &[Value]) -> HashMap<&'a str, usize> {
    let mut makers = HashMap::new();
    for is_identity in [true, false] {
        for (index, node) in nodes.iter().enumerate() {
            let given = configs[index].texts();
            let own = node.deployed.members().filter(|(name, _)| is_identity == ["id", "arn"].contains(name));
            let own = own.filter(|(name, _)| is_identity || name.ends_with("_id")).filter_map(|(_, it)| it.as_str());
            for text in own.filter(|text| is_distinctive(text) && !given.contains(text)) {
                makers.entry(text).or_insert(index);
            }
        }
    }
    makers
}
