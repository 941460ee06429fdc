//! What can connect to what in the applied stack, told in Terraform's addresses.

pub mod changes;
mod culprit;
mod ends;
pub mod notes;
pub mod required;
pub mod starts;

use mocklord_core::known;
use mocklord_core::network::{Component, Network};
use mocklord_reachability::report::Resource;
use mocklord_reachability::{Analysis, End, Hop};
use serde_json::Value as Json;

use crate::configuration::Address;
use crate::report::Place;
use crate::state::{Index, Instance};
use crate::text::words;
use crate::verdict::Doubts;
use crate::workspace::Stack;

/// The last words of the arguments that have no bearing on what can connect to what.
const INERT: &[&str] = &[
    "ami",
    "arn",
    "arns",
    "base64",
    "bucket",
    "class",
    "comment",
    "data",
    "description",
    "device",
    "identifier",
    "iops",
    "key",
    "name",
    "password",
    "period",
    "policy",
    "prefix",
    "profile",
    "role",
    "secret",
    "size",
    "specifications",
    "storage",
    "tag",
    "tags",
    "username",
    "version",
    "window",
];

/// Which network a resource is in does not count: if that is in doubt, so is each of its own parts.
fn shapes_network(argument: &str) -> bool {
    let words = words(argument);
    let is_inert =
        words.last().is_some_and(|last| INERT.contains(&&**last)) && !words.iter().any(|word| word == "group");
    !is_inert && !["image_id", "instance_type", "peer_vpc_id", "vpc_id"].contains(&argument)
}

/// A sandbox's network, with the stacks that made it.
pub struct Survey<'a> {
    network: &'a Network,
    analysis: Analysis<'a>,
    index: Index<'a>,
    /// In the order of the index's states.
    stacks: Vec<(&'a Stack, Doubts<'a>)>,
}

impl<'a> Survey<'a> {
    /// Each stack comes with its state. The one that is verified is the first, and its layers follow.
    pub fn new(network: &'a Network, stacks: &[(&'a Stack, &'a Json)]) -> Self {
        let with_doubts = |&(stack, _): &(&'a Stack, _)| (stack, Doubts::new(&stack.trace, &stack.configuration));
        Self {
            network,
            analysis: Analysis::new(network),
            index: Index::new(stacks.iter().map(|&(_, state)| state)),
            stacks: stacks.iter().map(with_doubts).collect(),
        }
    }

    /// With a file that is named from the verified stack's folder.
    fn place(&self, instance: &Instance) -> Place {
        let folder = |index: usize| &self.stacks[index].0.copy.original;
        let mut place = self.stacks[instance.state].0.configuration.place_of(&instance.address);
        if instance.state > 0 {
            let file = place.file.and_then(|file| pathdiff::diff_paths(folder(instance.state).join(file), folder(0)));
            place.file = file.map(|file| file.display().to_string());
        }
        place
    }

    /// The instance that made a resource, or else the Auto Scaling group that did.
    fn maker(&self, component: &Component) -> Option<&Instance<'a>> {
        self.index.of_component(component).or_else(|| {
            let name = component.tags.get(known::LAUNCHER_TAG)?;
            let mut groups = self.network.collections.iter().map(|collection| &collection.component);
            self.index.of_component(groups.find(|it| it.id == name && it.kind.name == known::LAUNCHER)?)
        })
    }

    /// Its Terraform address if it has one.
    fn name(&self, component: &Component) -> String {
        self.maker(component).map_or_else(|| Resource::from(component).to_string(), |it| it.address.clone())
    }

    fn name_of_end(&self, end: &End) -> String {
        end.component().map_or_else(|| end.to_string(), |component| self.name(component))
    }

    fn tell(&self, hop: &Hop) -> String {
        format!("{} {}", self.name(hop.component), hop.text())
    }

    fn is_in_doubt(&self, instance: &Instance) -> bool {
        let (stack, doubts) = &self.stacks[instance.state];
        let start = &stack.trace.start;
        let address = Address::of_instance(&instance.address);
        let arguments = doubts.arguments(&address);
        let mut shaping = arguments.iter().filter(|argument| shapes_network(argument.path[0]));
        doubts.stand_ins.contains(&address)
            || address.is_data_source() && (start.has_state || doubts.of_attribute(&address, &[]).is_some())
            || start.inexact.get(&instance.address).into_iter().flatten().any(|name| shapes_network(name))
            || shaping.any(|argument| doubts.of_argument(&address, argument, &[]).is_some())
    }

    /// The instance through which a resource may be other than it would be on AWS, if there is one.
    fn doubt_about(&self, component: &Component) -> Option<&Instance<'a>> {
        let own = self.index.all_of_component(component).into_iter().chain(self.maker(component));
        own.chain(self.index.parts_of(&component.id)).find(|instance| self.is_in_doubt(instance))
    }

    fn doubt_about_hop(&self, hop: &Hop) -> Option<&Instance<'a>> {
        self.doubt_about(hop.component).or_else(|| self.doubt_about(&hop.subnet?.component))
    }

    fn doubt_about_ends(&self, ends: [&End; 2]) -> Option<&Instance<'a>> {
        ends.into_iter().find_map(|end| self.doubt_about(end.component()?))
    }
}
