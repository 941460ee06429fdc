//! From what a person calls an end to the ends that are meant.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::net::IpAddr;

use ipnet::IpNet;
use mocklord_core::arn::Arn;
use mocklord_core::network::{Component, GatewayKind, Host, Interface, Role, Subnet};
use mocklord_core::scope::Scope;

use crate::addresses::{self, PUBLIC};
use crate::ambiguity::{self, Choices, Found};
use crate::analysis::Analysis;
use crate::ends::{End, Exit, Inside, Outside, Position};
use crate::flows::Set;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Selector<'a> {
    Internet,
    Block(IpNet),
    /// An ID or a name, alone or as `TYPE:NAME`, an ARN, or a tag as `KEY=VALUE`.
    Text(&'a str),
}

impl<'a> From<&'a str> for Selector<'a> {
    fn from(text: &'a str) -> Self {
        match text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from)) {
            Ok(block) => Self::Block(IpNet::trunc(&block)),
            Err(_) if text.eq_ignore_ascii_case("internet") => Self::Internet,
            Err(_) => Self::Text(text),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NoEnd {
    #[error("nothing on the network has this name, ID or tag")]
    NotFound,
    #[error("{0} has no member, so nothing is known of where one would run")]
    Empty(String),
    #[error("several resources have this name; say which is meant: {0}")]
    Ambiguous(Choices),
}

/// The components of one kind that are meant, each with its ends.
type Tier<'i, 'a> = Box<dyn Iterator<Item = Found<'a>> + 'i>;

/// How many of the tiers are hosts and sets of them. The others are places, which are often named after what is in them.
const HOST_TIERS: usize = 4;

/// The first tier that has anything, with its number.
fn first_found<'i, 'a>(tiers: impl IntoIterator<Item = Tier<'i, 'a>>) -> Result<(usize, Vec<Found<'a>>), NoEnd> {
    tiers.into_iter().map(Vec::from_iter).enumerate().find(|(_, found)| !found.is_empty()).ok_or(NoEnd::NotFound)
}

impl<'a> Analysis<'a> {
    pub fn select(&self, selector: &Selector) -> Result<Vec<End<'a>>, NoEnd> {
        match *selector {
            Selector::Internet => Ok(vec![End::internet()]),
            Selector::Block(block) if block.prefix_len() == 0 => Ok(vec![End::internet().within(block)]),
            Selector::Block(block) => Ok(self.ends_in_block(block)),
            Selector::Text(text) => self.select_by_text(text),
        }
    }

    fn select_by_text(&self, text: &str) -> Result<Vec<End<'a>>, NoEnd> {
        let is_meant = |it: &Component| fits(text, it);
        let mut tiers = self.tiers(&is_meant).into_iter();
        let (tier, nearest) = first_found(&mut tiers)?;
        // A tag is meant to fit many, and a generated ID is one thing even where two accounts have it.
        let chosen_name = |it: &Component| name_in(text, it).filter(|name| it.kind.prefix.is_none() || it.id != *name);
        if let Some(name) = nearest.iter().find_map(|(it, _)| chosen_name(it)) {
            let wider = tiers.take(HOST_TIERS.saturating_sub(tier + 1)).flatten();
            if let Some(choices) = ambiguity::choices(name, &nearest, &Vec::from_iter(wider)) {
                return Err(NoEnd::Ambiguous(choices));
            }
        }
        ends_of(nearest)
    }

    /// For where nobody can be asked: a name means what is nearest to a host, in every region, if that is of one kind.
    pub fn select_without_asking(&self, text: &str) -> Result<Vec<End<'a>>, NoEnd> {
        self.select(&text.into()).or_else(|why| {
            let nearest = self.nearest(&|it| fits(text, it))?;
            let is_one_kind = nearest.windows(2).all(|pair| pair[0].0.kind.name == pair[1].0.kind.name);
            if is_one_kind { ends_of(nearest) } else { Err(why) }
        })
    }

    pub fn select_where(&self, is_meant: &dyn Fn(&Component) -> bool) -> Result<Vec<End<'a>>, NoEnd> {
        ends_of(self.nearest(is_meant)?)
    }

    /// A database, its security group and its subnet often share a name or a tag, so what is nearest to a host wins.
    fn nearest(&self, is_meant: &dyn Fn(&Component) -> bool) -> Result<Vec<Found<'a>>, NoEnd> {
        first_found(self.tiers(is_meant)).map(|(_, found)| found)
    }

    fn tiers<'i>(&'i self, is_meant: &'i dyn Fn(&Component) -> bool) -> [Tier<'i, 'a>; 7] {
        let network = self.network;
        let hosts = network.hosts.iter().filter(move |host| is_meant(&host.component));
        let hosts = hosts.map(|host| (&host.component, self.ends_of_host(host)));
        let collections = network.collections.iter().filter(move |it| is_meant(&it.component)).map(|it| {
            let targets = self.targets();
            (&it.component, it.members.iter().flat_map(|name| targets.named(name, &it.component.scope)).collect())
        });
        let interfaces = network.interfaces.values().filter(move |it| is_meant(&it.component));
        let interfaces = interfaces.map(|it| (&it.component, Vec::from_iter(self.end_at(it))));
        let groups = network.groups.values().filter(move |it| is_meant(it));
        let groups = groups
            .map(|group| (group, self.ends_where(|it| it.interface.is_some_and(|it| it.groups.contains(&group.id)))));
        let subnets = network.subnets.values().filter(move |it| is_meant(&it.component));
        let subnets =
            subnets.map(|subnet| (&subnet.component, self.ends_in_subnets(|it| it.component == subnet.component)));
        let vpcs = network.vpcs.values().filter(move |it| is_meant(&it.component));
        let vpcs = vpcs.map(|vpc| (&vpc.component, self.ends_in_subnets(|it| it.vpc == vpc.component.id)));
        [
            Box::new(hosts),
            Box::new(collections),
            Box::new(interfaces),
            Box::new(groups),
            Box::new(subnets),
            Box::new(vpcs),
            Box::new(self.gateway_ends(is_meant)),
        ]
    }

    /// Every host, and every interface that has none.
    pub fn all_ends(&self) -> Vec<End<'a>> {
        let is_loose = |it: &&Interface| !it.is_managed && !self.host_of.contains_key(&*it.component.id);
        let loose = self.network.interfaces.values().filter(is_loose).filter_map(|interface| self.end_at(interface));
        self.network.hosts.iter().flat_map(|host| self.ends_of_host(host)).chain(loose).collect()
    }

    /// A machine can use any of its interfaces. A service's clients may be sent to each of its own.
    pub(crate) fn ends_of_host(&self, host: &'a Host) -> Vec<End<'a>> {
        let end = |positions| End::Inside(Inside { component: &host.component, host: Some(host), positions });
        match host.role {
            Role::Machine => vec![end(self.positions_of(host).collect())],
            _ => self.positions_of(host).map(|position| end(vec![position])).collect(),
        }
    }

    pub(crate) fn positions_of(&self, host: &'a Host) -> impl Iterator<Item = Position<'a>> + use<'a> {
        let network = self.network;
        host.interfaces.iter().filter_map(move |id| Position::of(network, network.interfaces.get(id)?, Some(host)))
    }

    pub(crate) fn targets(&self) -> Targets<'a, '_> {
        Targets { analysis: self, by_address: OnceCell::new() }
    }

    fn end_at(&self, interface: &'a Interface) -> Option<End<'a>> {
        let host = self.host_of.get(&*interface.component.id).copied();
        let component = host.map_or(&interface.component, |host| &host.component);
        Some(End::Inside(Inside { component, host, positions: vec![Position::of(self.network, interface, host)?] }))
    }

    /// With only their positions that are meant.
    fn ends_where(&self, is_meant: impl Fn(&Position) -> bool) -> Vec<End<'a>> {
        let mut ends = self.all_ends();
        ends.retain_mut(|end| {
            let End::Inside(inside) = end else { return false };
            inside.positions.retain(&is_meant);
            !inside.positions.is_empty()
        });
        ends
    }

    /// What runs in them, or else what could.
    fn ends_in_subnets(&self, is_meant: impl Fn(&Subnet) -> bool) -> Vec<End<'a>> {
        let ends = self.ends_where(|position| is_meant(position.subnet));
        if ends.is_empty() { self.vacant(is_meant) } else { ends }
    }

    fn vacant(&self, is_meant: impl Fn(&Subnet) -> bool) -> Vec<End<'a>> {
        self.network.subnets.values().filter(|subnet| is_meant(subnet)).map(End::anywhere_in).collect()
    }

    fn ends_in_block(&self, block: IpNet) -> Vec<End<'a>> {
        let set = addresses::of_block(block);
        let is_known_by = |it: &Position| it.public_addresses(self.network).iter().any(|(_, public)| *public == set);
        let owners = if set.is_subset(&PUBLIC) { self.ends_where(is_known_by) } else { Vec::new() };
        if !owners.is_empty() {
            return owners;
        }
        let within = self.ends_where(|position| !position.addresses.is_disjoint(&set));
        let mut ends: Vec<End> = within.into_iter().map(|end| end.narrowed(&set)).collect();
        if ends.is_empty() || !self.is_in_a_vpc(block) {
            ends.extend(self.unoccupied(block));
        }
        ends
    }

    /// The ends in a block where nothing runs.
    fn unoccupied(&self, block: IpNet) -> Vec<End<'a>> {
        let overlaps = |other: &IpNet| other.contains(&block) || block.contains(other);
        let vacant =
            if self.is_in_a_vpc(block) { self.vacant(|subnet| subnet.blocks.iter().any(overlaps)) } else { Vec::new() };
        if vacant.is_empty() {
            return vec![End::Outside(Outside { addresses: addresses::of_block(block), exit: Exit::Any })];
        }
        vacant.into_iter().map(|end| end.within(block)).collect()
    }

    fn is_in_a_vpc(&self, block: IpNet) -> bool {
        self.network.vpcs.values().flat_map(|vpc| &vpc.blocks).any(|own| own.contains(&block))
    }

    /// A NAT gateway is its interface. Any other gateway stands for all that lies behind it.
    fn gateway_ends<'b>(&'b self, is_meant: &'b dyn Fn(&Component) -> bool) -> impl Iterator<Item = Found<'a>> + 'b {
        let behind = |component, addresses| End::Outside(Outside { addresses, exit: Exit::Through(component) });
        let gateways = self.network.gateways.values().filter(|it| is_meant(&it.component)).map(move |gateway| {
            let end = match &gateway.kind {
                GatewayKind::Nat { interface, .. } => {
                    self.network.interfaces.get(interface).and_then(|it| self.end_at(it))
                }
                GatewayKind::Internet | GatewayKind::EgressOnly => Some(behind(&gateway.component, PUBLIC.clone())),
                _ => Some(behind(&gateway.component, !Set::new())),
            };
            (&gateway.component, Vec::from_iter(end))
        });
        let attachments =
            self.network.attachments.values().flat_map(|it| it.values()).filter(|it| is_meant(&it.component));
        gateways.chain(attachments.map(move |it| (&it.component, vec![behind(&it.component, !Set::new())])))
    }
}

/// Whether a text is a component's name, ID or ARN, or one of its tags.
fn fits(text: &str, component: &Component) -> bool {
    let tag = text.strip_prefix("tag:").unwrap_or(text).split_once('=');
    name_in(text, component).is_some()
        || tag.is_some_and(|(key, value)| component.tags.get(key) == Some(value))
        || component.has_arn(text)
}

/// The `shop` of `shop`, `db:shop` or `rds:db:shop`, if that is what the component is called and of which type it is.
fn name_in<'t>(text: &'t str, component: &Component) -> Option<&'t str> {
    let kind = component.kind.name;
    let short = kind.split_once(':').map_or(kind, |(_, short)| short);
    let untyped = [kind, short].into_iter().filter_map(|kind| text.strip_prefix(kind)?.strip_prefix(':'));
    [text].into_iter().chain(untyped).find(|name| component.id == *name || component.names().any(|own| own == *name))
}

fn ends_of(found: Vec<Found<'_>>) -> Result<Vec<End<'_>>, NoEnd> {
    let first = found.first().ok_or(NoEnd::NotFound)?.0.id.to_string();
    let mut ends: Vec<End> = found.into_iter().flat_map(|(_, ends)| ends).collect();
    // Two groups of one name may share members.
    let mut seen = HashSet::new();
    ends.retain(|end| seen.insert((end.component().map(|it| &it.id), end.addresses())));
    if ends.is_empty() { Err(NoEnd::Empty(first)) } else { Ok(ends) }
}

/// Finds the members of collections and the targets of load balancers.
pub struct Targets<'a, 'b> {
    analysis: &'b Analysis<'a>,
    by_address: OnceCell<HashMap<IpAddr, Vec<&'a Interface>>>,
}

impl<'a> Targets<'a, '_> {
    /// By an ID, an ARN or an address, as the given account and region mean it.
    pub fn named(&self, name: &str, scope: &Scope) -> Vec<End<'a>> {
        let analysis = self.analysis;
        if let Ok(address) = name.parse::<IpAddr>() {
            let holders = self.by_address.get_or_init(|| self.index()).get(&address).into_iter().flatten();
            let holder = holders.min_by_key(|it| it.component.scope != *scope).and_then(|it| analysis.end_at(it));
            return holder.map_or_else(|| analysis.unoccupied(address.into()), |end| vec![end.within(address.into())]);
        }
        let id = Arn::parse(name).and_then(|arn| arn.resource.split_once('/')).map_or(name, |(_, id)| id);
        let hosts = analysis.hosts_by_id.get(id).into_iter().flatten().filter(|host| host.component.scope == *scope);
        hosts.flat_map(|host| analysis.ends_of_host(host)).collect()
    }

    fn index(&self) -> HashMap<IpAddr, Vec<&'a Interface>> {
        let mut index: HashMap<_, Vec<_>> = HashMap::new();
        for interface in self.analysis.network.interfaces.values() {
            interface.addresses.iter().for_each(|block| index.entry(block.addr()).or_default().push(interface));
        }
        index
    }
}
