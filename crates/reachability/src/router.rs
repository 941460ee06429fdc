//! Follows routes in one direction, and splits the flows wherever they part.

use mocklord_core::network::{
    Attached, Attachment, Component, Direction, Gateway, GatewayKind, Network, Ref, Route, RouteTable, Subnet,
};

use crate::addresses::{self, PUBLIC};
use crate::ends::{Exit, Position};
use crate::filter::Stop;
use crate::flows::{Flows, Way};
use crate::path::{Doubt, Event, Hop, Obstacle};

/// A course with more stops than this goes in a circle.
const MOST_STOPS: usize = 96;

#[derive(Clone, Copy)]
pub enum Goal<'a, 'b> {
    Position(&'b Position<'a>),
    Outside(Exit<'a>),
}

impl<'a, 'b> Goal<'a, 'b> {
    pub fn position(self) -> Option<&'b Position<'a>> {
        if let Self::Position(position) = self { Some(position) } else { None }
    }
}

/// Where packets start.
#[derive(Clone, Copy)]
pub enum Entry<'a> {
    Subnet(&'a Subnet),
    /// Into the VPC with this ID.
    Gateway(&'a Gateway, &'a Ref),
    IntoTransit(&'a Attachment),
    OutOfTransit(&'a Attachment),
}

#[derive(Clone, Copy)]
pub enum Ending<'a> {
    /// With where the answer starts.
    Arrived(Entry<'a>),
    Nat(&'a Gateway),
    Blocked,
    Unknown,
}

/// Which rules of security groups can name the other end's groups.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum References {
    None,
    Inbound,
    Both,
}

/// The stops that some flows have come by.
#[derive(Clone)]
pub struct Course<'a> {
    pub stops: Vec<Stop<'a>>,
    pub flows: Flows,
    pub references: References,
    /// That of the latest subnet.
    zone: Option<&'a str>,
}

impl<'a> Course<'a> {
    /// Cuts it off at its last route, which is then an obstacle.
    pub fn blame_last_route(&mut self) {
        while let Some(stop) = self.stops.pop() {
            if let Stop::Hop(hop @ Hop { event: Event::Route(route), .. }) = stop {
                let event = Event::Blocks(Obstacle::WrongRoute(route), self.flows.clone());
                return self.stops.push(Stop::Hop(Hop { event, ..hop }));
            }
        }
    }

    /// For one that is blocked: once it is mended, its packets will meet the destination's ACL.
    #[must_use]
    pub fn ending_at(mut self, destination: Option<&Position<'a>>, way: Way) -> Self {
        self.stops.extend(destination.map(|it| Stop::Acl { subnet: it.subnet, direction: Direction::Inbound, way }));
        self
    }

    /// For one whose rest is not known.
    #[must_use]
    pub fn trusting_references(self) -> Self {
        Self { references: References::Both, ..self }
    }

    fn limit_references(&mut self, are_kept: bool, to: References) {
        self.references = self.references.min(if are_kept { to } else { References::None });
    }
}

pub struct Router<'a, 'b> {
    network: &'a Network,
    way: Way,
    /// The sender, if it is in a VPC.
    origin: Option<&'b Position<'a>>,
    goal: Goal<'a, 'b>,
    finished: Vec<(Course<'a>, Ending<'a>)>,
}

impl<'a, 'b> Router<'a, 'b> {
    pub fn new(network: &'a Network, way: Way, origin: Option<&'b Position<'a>>, goal: Goal<'a, 'b>) -> Self {
        Self { network, way, origin, goal, finished: Vec::new() }
    }

    /// Every flow is in exactly one of the courses.
    pub fn route(mut self, entry: Entry<'a>, flows: Flows) -> Vec<(Course<'a>, Ending<'a>)> {
        let course = Course { stops: Vec::new(), flows, references: References::Both, zone: None };
        match entry {
            Entry::Subnet(subnet) => self.leave_subnet(subnet, course),
            Entry::Gateway(gateway, vpc) => self.enter_vpc(gateway, vpc, course),
            Entry::IntoTransit(attachment) => self.cross_transit(attachment, course),
            Entry::OutOfTransit(attachment) => self.leave_transit(attachment, course),
        }
        self.finished
    }

    fn leave_subnet(&mut self, subnet: &'a Subnet, mut course: Course<'a>) {
        if self.destination().is_some_and(|it| it.subnet.component.id == subnet.component.id) {
            return self.finished.push((course, Ending::Arrived(Entry::Subnet(subnet))));
        }
        course.zone = Some(&subnet.zone);
        course.stops.push(Stop::Acl { subnet, direction: Direction::Outbound, way: self.way });
        let Some(table) = self.table_of(&subnet.component.id).or_else(|| self.table_of(&subnet.vpc)) else {
            return self.block(&subnet.component, Some(subnet), Obstacle::NoRoute, course);
        };
        for (route, course) in self.branch(table, Some(subnet), course) {
            self.follow(route, &subnet.vpc, course);
        }
    }

    fn enter_vpc(&mut self, gateway: &'a Gateway, vpc: &'a Ref, mut course: Course<'a>) {
        match (self.way, &gateway.kind, self.destination()) {
            (Way::Request, GatewayKind::Internet, Some(position)) => {
                course.stops.push(Stop::Border { gateway, direction: Direction::Inbound, position: position.clone() });
            }
            _ => self.pass(&gateway.component, &mut course),
        }
        let Some(table) = self.table_of(&gateway.component.id) else { return self.deliver(vpc, course) };
        for (route, course) in self.branch(table, None, course) {
            self.follow(route, vpc, course);
        }
    }

    /// The flows that each route takes. Those that no route takes, or a blackhole, end here.
    fn branch(
        &mut self,
        table: &'a RouteTable,
        subnet: Option<&'a Subnet>,
        mut course: Course<'a>,
    ) -> Vec<(&'a Route, Course<'a>)> {
        let mut rest = std::mem::take(&mut course.flows);
        let mut branches = Vec::new();
        let mut doubtful = Flows::default();
        for route in &table.routes {
            if table.learns_routes && route.block.prefix_len() == 0 && matches!(self.goal, Goal::Outside(_)) {
                doubtful.add(rest.take(&[(self.way.destination(), !&*PUBLIC)]));
            }
            let flows = rest.take(&[(self.way.destination(), addresses::of_block(route.block))]);
            if flows.is_empty() {
                continue;
            }
            let mut course = Course { flows, ..course.clone() };
            if route.is_blackhole {
                self.block(&table.component, subnet, Obstacle::Blackhole(route), course);
            } else if course.stops.len() > MOST_STOPS {
                self.block(&table.component, subnet, Obstacle::Loop, course);
            } else {
                course.stops.push(self.stop(&table.component, subnet, Event::Route(route)));
                branches.push((route, course));
            }
        }
        // A VPN gateway never leads to another VPC, but what is attached to a transit gateway may.
        if table.learns_routes && (subnet.is_none() || matches!(self.goal, Goal::Outside(_))) {
            doubtful.add(std::mem::take(&mut rest));
        }
        if !doubtful.is_empty() {
            self.doubt(&table.component, Doubt::LearnedRoutes, Course { flows: doubtful, ..course.clone() });
        }
        if !rest.is_empty() {
            self.block(&table.component, subnet, Obstacle::NoRoute, Course { flows: rest, ..course });
        }
        branches
    }

    fn follow(&mut self, route: &'a Route, vpc: &'a Ref, mut course: Course<'a>) {
        let is_destination = |id: &&Ref| self.destination().is_some_and(|it| it.component().id == **id);
        let Some(target) = route.target.as_ref().filter(|id| !is_destination(id)) else {
            return self.deliver(vpc, course);
        };
        if let Some(interface) = self.network.interfaces.get(target) {
            return self.doubt(&interface.component, Doubt::Appliance, course);
        }
        let Some(gateway) = self.network.gateways.get(target) else { return self.blame_route(course) };
        match &gateway.kind {
            GatewayKind::Transit { .. } => self.enter_transit(gateway, vpc, course),
            GatewayKind::Nat { interface, .. } => self.reach_nat(gateway, interface, course),
            GatewayKind::Appliance if !self.is_exit(&gateway.component) => {
                self.doubt(&gateway.component, Doubt::Appliance, course);
            }
            GatewayKind::Peering { vpcs, is_in_one_region } if !self.is_exit(&gateway.component) => {
                let peer = &vpcs[usize::from(vpcs[0] == *vpc)];
                if !self.starts_in(vpc) || self.destination().is_none_or(|it| it.subnet.vpc != *peer) {
                    return self.block(&gateway.component, None, Obstacle::NotTransitive, course);
                }
                course.limit_references(*is_in_one_region, References::Both);
                self.pass(&gateway.component, &mut course);
                self.deliver(peer, course);
            }
            _ => self.leave_vpc(gateway, vpc, course),
        }
    }

    fn deliver(&mut self, vpc: &Ref, mut course: Course<'a>) {
        let Some(&Position { subnet, .. }) = self.destination().filter(|it| it.subnet.vpc == *vpc) else {
            return self.blame_route(course);
        };
        course.stops.push(Stop::Acl { subnet, direction: Direction::Inbound, way: self.way });
        self.finished.push((course, Ending::Arrived(Entry::Subnet(subnet))));
    }

    /// A gateway to the outside serves only its own VPC's addresses.
    fn leave_vpc(&mut self, gateway: &'a Gateway, vpc: &'a Ref, mut course: Course<'a>) {
        let is_to_internet = matches!(gateway.kind, GatewayKind::Internet | GatewayKind::EgressOnly);
        let is_one_way = matches!(gateway.kind, GatewayKind::EgressOnly | GatewayKind::Service);
        let is_wanted = match self.goal {
            Goal::Outside(Exit::Any) => true,
            Goal::Outside(Exit::Internet) => is_to_internet,
            _ => self.is_exit(&gateway.component),
        };
        let Some(origin) = self.origin.filter(|_| self.starts_in(vpc)) else { return self.blame_route(course) };
        if !is_wanted && matches!(gateway.kind, GatewayKind::Private) {
            return self.leave_for_other_network(&gateway.component, course);
        }
        if !is_wanted || (is_one_way && self.way == Way::Reply) {
            return self.blame_route(course);
        }
        if is_to_internet {
            let private = course.flows.take(&[(self.way.destination(), !&*PUBLIC)]);
            if !private.is_empty() {
                self.blame_route(Course { flows: private, ..course.clone() });
            }
        }
        if is_to_internet && self.way == Way::Request {
            course.stops.push(Stop::Border { gateway, direction: Direction::Outbound, position: origin.clone() });
        } else {
            self.pass(&gateway.component, &mut course);
        }
        if !course.flows.is_empty() {
            self.finished.push((course, Ending::Arrived(Entry::Gateway(gateway, vpc))));
        }
    }

    /// Unless another exit was asked for, the packets may get there from that network.
    fn leave_for_other_network(&mut self, component: &'a Component, course: Course<'a>) {
        match self.goal {
            Goal::Outside(Exit::Through(_)) => self.blame_route(course),
            _ => self.doubt(component, Doubt::OtherNetwork, course),
        }
    }

    /// A NAT gateway takes only requests, and none of its own.
    fn reach_nat(&mut self, gateway: &'a Gateway, interface: &Ref, mut course: Course<'a>) {
        let is_own = self.origin.is_some_and(|origin| origin.component().id == *interface);
        let subnet = self.network.interfaces.get(interface).and_then(|it| self.network.subnets.get(&it.subnet));
        let Some(subnet) = subnet.filter(|_| self.way == Way::Request && !is_own) else {
            return self.blame_route(course);
        };
        course.references = References::None;
        course.stops.push(Stop::Acl { subnet, direction: Direction::Inbound, way: self.way });
        course.stops.push(self.stop(&gateway.component, Some(subnet), Event::Passes));
        self.finished.push((course, Ending::Nat(gateway)));
    }

    /// Packets can enter only in a zone where the attachment has a subnet.
    fn enter_transit(&mut self, gateway: &'a Gateway, vpc: &Ref, mut course: Course<'a>) {
        let mut attachments =
            self.network.attachments.get(&gateway.component.id).into_iter().flat_map(|it| it.values());
        let attachment = attachments.find(|it| matches!(&it.attached, Attached::Vpc { vpc: own, .. } if own == vpc));
        let Some(attachment) = attachment else { return self.blame_route(course) };
        let Some(subnet) = self.subnets_of(attachment).find(|subnet| Some(&*subnet.zone) == course.zone) else {
            return self.block(&attachment.component, None, Obstacle::NoSubnetInZone, course);
        };
        course.stops.push(Stop::Acl { subnet, direction: Direction::Inbound, way: self.way });
        if self.is_exit(&attachment.component) || self.is_exit(&gateway.component) {
            self.pass(&attachment.component, &mut course);
            self.pass(&gateway.component, &mut course);
            return self.finished.push((course, Ending::Arrived(Entry::OutOfTransit(attachment))));
        }
        self.cross_transit(attachment, course);
    }

    fn cross_transit(&mut self, attachment: &'a Attachment, mut course: Course<'a>) {
        if matches!(attachment.attached, Attached::Appliance) {
            return self.doubt(&attachment.component, Doubt::Appliance, course);
        }
        let Some(table) = attachment.table.as_ref().and_then(|id| self.network.route_tables.get(id)) else {
            return self.block(&attachment.component, None, Obstacle::NoTransitTable, course);
        };
        self.pass(&attachment.component, &mut course);
        course.limit_references(references_groups(attachment), References::Inbound);
        if let Some(Gateway { component, kind }) = self.network.gateways.get(&attachment.gateway) {
            self.pass(component, &mut course);
            course.limit_references(
                matches!(kind, GatewayKind::Transit { references_groups: true }),
                References::Inbound,
            );
        }
        for (route, course) in self.branch(table, None, course) {
            match route.target.as_ref().and_then(|id| self.attachment(&attachment.gateway, id)) {
                Some(next) => self.leave_transit(next, course),
                None => self.blame_route(course),
            }
        }
    }

    fn leave_transit(&mut self, attachment: &'a Attachment, mut course: Course<'a>) {
        self.pass(&attachment.component, &mut course);
        course.limit_references(references_groups(attachment), References::Inbound);
        let is_exit = match (&attachment.attached, self.goal) {
            (Attached::Vpn, Goal::Outside(Exit::Any)) => true,
            _ => self.is_exit(&attachment.component),
        };
        match &attachment.attached {
            _ if is_exit => self.finished.push((course, Ending::Arrived(Entry::IntoTransit(attachment)))),
            Attached::Vpc { .. } => {
                let goal_zone = self.destination().map(|it| &*it.subnet.zone);
                let rank = |subnet: &&Subnet| (Some(&*subnet.zone) != course.zone, Some(&*subnet.zone) != goal_zone);
                match self.subnets_of(attachment).min_by_key(rank) {
                    Some(subnet) => self.leave_subnet(subnet, course),
                    None => self.block(&attachment.component, None, Obstacle::NoSubnetInZone, course),
                }
            }
            Attached::Peer { gateway, attachment } => match self.attachment(gateway, attachment) {
                Some(other_side) => self.cross_transit(other_side, course),
                None => self.blame_route(course),
            },
            Attached::Vpn => self.leave_for_other_network(&attachment.component, course),
            Attached::Appliance => self.doubt(&attachment.component, Doubt::Appliance, course),
        }
    }

    fn destination(&self) -> Option<&'b Position<'a>> {
        self.goal.position()
    }

    fn is_exit(&self, component: &Component) -> bool {
        matches!(self.goal, Goal::Outside(Exit::Through(exit)) if exit.id == component.id)
    }

    fn starts_in(&self, vpc: &Ref) -> bool {
        self.origin.is_some_and(|origin| origin.subnet.vpc == *vpc)
    }

    fn table_of(&self, subject: &Ref) -> Option<&'a RouteTable> {
        self.network.route_tables.get(self.network.table_of.get(subject)?)
    }

    fn attachment(&self, gateway: &Ref, id: &Ref) -> Option<&'a Attachment> {
        self.network.attachments.get(gateway)?.get(id)
    }

    fn subnets_of(&self, attachment: &'a Attachment) -> impl Iterator<Item = &'a Subnet> + use<'a> {
        let network = self.network;
        let ids = if let Attached::Vpc { subnets, .. } = &attachment.attached { &subnets[..] } else { &[] };
        ids.iter().filter_map(|id| network.subnets.get(id))
    }

    fn stop(&self, component: &'a Component, subnet: Option<&'a Subnet>, event: Event<'a>) -> Stop<'a> {
        Stop::Hop(Hop { way: self.way, component, subnet, event })
    }

    fn pass(&self, component: &'a Component, course: &mut Course<'a>) {
        course.stops.push(self.stop(component, None, Event::Passes));
    }

    fn block(
        &mut self,
        component: &'a Component,
        subnet: Option<&'a Subnet>,
        obstacle: Obstacle<'a>,
        mut course: Course<'a>,
    ) {
        course.stops.push(self.stop(component, subnet, Event::Blocks(obstacle, course.flows.clone())));
        self.finished.push((course, Ending::Blocked));
    }

    fn blame_route(&mut self, mut course: Course<'a>) {
        course.blame_last_route();
        self.finished.push((course, Ending::Blocked));
    }

    fn doubt(&mut self, component: &'a Component, doubt: Doubt, mut course: Course<'a>) {
        course.stops.push(self.stop(component, None, Event::Unknown(doubt)));
        self.finished.push((course, Ending::Unknown));
    }
}

fn references_groups(attachment: &Attachment) -> bool {
    matches!(attachment.attached, Attached::Vpc { references_groups: true, .. })
}
