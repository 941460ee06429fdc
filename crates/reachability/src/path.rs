//! The way of some flows, hop by hop.

use ipnet::IpNet;
use mocklord_core::network::{AclEntry, Component, Direction, Forwarding, GroupRule, Interface, Route, Subnet};
use serde::{Deserialize, Serialize};

use crate::flows::{Field, Flows, Set, Way};
use crate::{Ports, addresses};

/// The most open comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Open,
    Unknown,
    Blocked,
}

#[derive(Debug, Clone)]
pub struct Path<'a> {
    pub hops: Vec<Hop<'a>>,
    /// Those that get through, or would without its obstacles.
    pub(crate) flows: Flows,
    /// The address that the server sees, if it is not the client's own. It is empty if the server cannot tell.
    pub(crate) seen_as: Option<Set>,
}

impl<'a> Path<'a> {
    pub fn verdict(&self) -> Verdict {
        self.hops.iter().map(Hop::verdict).max().unwrap_or(Verdict::Open)
    }

    pub fn ports(&self) -> Ports {
        Ports(self.flows.values(Field::Port))
    }

    pub fn clients(&self) -> Vec<IpNet> {
        addresses::blocks(&self.flows.values(Field::Client)).collect()
    }

    pub fn servers(&self) -> Vec<IpNet> {
        addresses::blocks(&self.flows.values(Field::Server)).collect()
    }

    pub fn client_ports(&self) -> impl Iterator<Item = std::ops::RangeInclusive<u16>> {
        self.flows.values(Field::ClientPort).into_ranges().map(|range| *range.start() as u16..=*range.end() as u16)
    }

    pub fn obstacles(&self) -> impl Iterator<Item = &Hop<'a>> {
        self.hops.iter().filter(|hop| hop.verdict() == Verdict::Blocked)
    }

    /// How many of its obstacles are not mere filters.
    pub(crate) fn gaps(&self) -> usize {
        let is_filter = |it: &Obstacle| matches!(it, Obstacle::NoGroupRule(..) | Obstacle::Acl(..));
        self.hops.iter().filter(|hop| matches!(&hop.event, Event::Blocks(obstacle, _) if !is_filter(obstacle))).count()
    }

    pub(crate) fn is_followed_to_its_end(&self) -> bool {
        self.hops.iter().all(|hop| hop.verdict() != Verdict::Unknown)
    }

    /// The addresses that the server sees.
    pub(crate) fn seen_clients(&self) -> Set {
        self.seen_as.clone().unwrap_or_else(|| self.flows.values(Field::Client))
    }

    /// With the leg that follows. The flows are narrowed to those that agree with that leg's in these fields.
    pub(crate) fn then(&self, next: &Self, shared: &[Field]) -> Self {
        let on = |path: &Self, way| path.hops.iter().filter(|hop| hop.way == way).cloned().collect::<Vec<_>>();
        let hops = [on(self, Way::Request), on(next, Way::Request), on(next, Way::Reply), on(self, Way::Reply)];
        Self {
            hops: hops.concat(),
            flows: self.flows.clone().take_like(&next.flows, shared),
            seen_as: Some(next.seen_clients()),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Hop<'a> {
    pub way: Way,
    pub component: &'a Component,
    /// The subnet that the component is in, or acts for.
    pub subnet: Option<&'a Subnet>,
    pub event: Event<'a>,
}

impl<'a> Hop<'a> {
    pub(crate) fn of_request(component: &'a Component, subnet: Option<&'a Subnet>, event: Event<'a>) -> Self {
        Self { way: Way::Request, component, subnet, event }
    }

    pub fn verdict(&self) -> Verdict {
        match self.event {
            Event::Blocks(..) => Verdict::Blocked,
            Event::Unknown(_) => Verdict::Unknown,
            _ => Verdict::Open,
        }
    }
}

#[derive(Debug, Clone)]
pub enum Event<'a> {
    Passes,
    GroupRule(&'a GroupRule),
    AclEntry(&'a AclEntry),
    Route(&'a Route),
    Forwards(&'a Forwarding),
    Unknown(Doubt),
    /// With the flows that reach it.
    Blocks(Obstacle<'a>, Flows),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    Appliance,
    /// The packets leave for a network that is not AWS's.
    OtherNetwork,
    LearnedRoutes,
    Nat64,
}

#[derive(Debug, Clone, Copy)]
pub enum Obstacle<'a> {
    NotRunning,
    NotListening,
    NoCommonFamily,
    NoGroupRule(Direction, &'a Interface),
    /// Without an entry, it is the final rule that denies everything.
    Acl(Direction, Option<&'a AclEntry>),
    NoRoute,
    Blackhole(&'a Route),
    /// The route that matches does not lead there.
    WrongRoute(&'a Route),
    Loop,
    NoInternetGateway,
    NoPublicAddress(Direction),
    PublicAccessBlocked,
    NotTransitive,
    NoTransitTable,
    NoSubnetInZone,
    NoNodeInZone,
}
