//! The check `starts`: tasks can reach what they need to start, such as their registry. An apply seldom finds out.

use mocklord_core::glob;
use mocklord_core::network::{Component, Destination, GatewayKind, Host, Ref, Role, Tasks, Traffic};
use mocklord_reachability::{Connection, End, Event, Hop, Obstacle, Ports, Question, Verdict};

use super::Survey;
use crate::Settings;
use crate::checks::STARTS;
use crate::report::{Fault, Finding};
use crate::text::counted;
use crate::verdict::{Diagnosis, Doubts};
use crate::workspace::Stack;

const HTTPS: u16 = 443;
/// The resource types that can open a way out of a subnet.
const WAYS: [&str; 6] = [
    "aws_*_gateway",
    "aws_route",
    "aws_route_table*",
    "aws_security_group_rule",
    "aws_vpc_endpoint*",
    "aws_vpc_security_group_*",
];

pub struct Outcome<'a> {
    pub diagnosis: Diagnosis<'a>,
    pub finding: Finding,
    pub gaps: Vec<String>,
}

enum Answer<'a> {
    Open,
    Unknown,
    Blocked(Hop<'a>),
}

/// None if the stack runs no task that needs anything.
pub fn check<'a>(settings: &'a Settings, survey: &Survey) -> Option<Outcome<'a>> {
    let (mut diagnosis, mut gaps, mut count) = (Diagnosis::new(&settings.accepted), Vec::new(), 0);
    for host in &survey.network.hosts {
        let Role::Tasks(tasks) = &host.role else { continue };
        let Some(maker) = survey.maker(&host.component).filter(|maker| maker.state == 0) else { continue };
        if host.interfaces.is_empty() || tasks.destinations.is_empty() {
            continue;
        }
        count += 1;
        let (name, place) = (&maker.address, survey.place(maker));
        let mut is_known = true;
        for destination in &tasks.destinations {
            match survey.answer(host, tasks, destination) {
                Answer::Open => {}
                Answer::Unknown => is_known = false,
                Answer::Blocked(hop) => {
                    let message = format!(
                        "the tasks of {name} cannot start, since they cannot reach {}: {}",
                        destination.name,
                        survey.tell(&hop)
                    );
                    let fault =
                        Fault { rule: Some(STARTS.into()), hint: Some(ways_to(destination)), ..Fault::new(message) };
                    // One obstacle mostly stands before them all.
                    diagnosis.add_fault(format!("{STARTS} {name}"), fault, place.clone());
                }
            }
        }
        gaps.extend(
            (!is_known).then(|| format!("whether the tasks of {name} can reach their registry, logs and secrets")),
        );
    }
    let finding = Finding::passed(format!("nothing is known to cut off the tasks of {}", counted(count, "service")));
    (count > 0).then_some(Outcome { diagnosis, finding, gaps })
}

fn ways_to(destination: &Destination) -> String {
    let endpoint = destination.service.map(|service| format!("an endpoint for {service}, ")).unwrap_or_default();
    format!("they need {endpoint}a NAT gateway or a public address, and rules that let tcp/{HTTPS} out")
}

impl<'a> Survey<'a> {
    /// It is blocked only if that is certain, for every subnet in which a task may be started.
    fn answer(&self, host: &Host, tasks: &Tasks, destination: &Destination) -> Answer<'a> {
        let servers = self.servers_of(destination);
        let connect = |clients: &[End<'a>]| self.connect_to_any(clients, &servers);
        let clients = self.ends_of(&host.component);
        let connection = connect(&clients);
        let is_sure = |hop: &&Hop<'a>| self.doubt_about_hop(hop).is_none();
        let obstacles = Vec::from_iter(connection.paths.iter().map(|path| path.obstacles().find(is_sure)));
        let hop = match (connection.verdict, obstacles.first()) {
            (Verdict::Open, _) => return Answer::Open,
            (Verdict::Blocked, Some(Some(hop))) if obstacles.iter().all(Option::is_some) => (*hop).clone(),
            _ => return Answer::Unknown,
        };
        let is_anywhere = matches!(hop.event, Event::Blocks(Obstacle::NoGroupRule(..), _));
        let used = Vec::from_iter(clients.iter().flat_map(End::interfaces).map(|interface| &*interface.subnet));
        let is_cut_off = |subnet: &str| {
            let vacant = Vec::from_iter(self.network.subnets.get(subnet).map(End::anywhere_in));
            used.iter().any(|other| self.are_alike(subnet, other)) || connect(&vacant).verdict == Verdict::Blocked
        };
        let is_certain =
            !self.is_network_in_doubt(host, tasks) && (is_anywhere || tasks.subnets.iter().all(|id| is_cut_off(id)));
        if is_certain { Answer::Blocked(hop) } else { Answer::Unknown }
    }

    fn connect_to_any(&self, clients: &[End<'a>], servers: &[End<'a>]) -> Connection<'a> {
        // Tasks in one subnet fare alike.
        let subnet_of = |end: &End<'a>| end.interfaces().next().map(|interface| &interface.subnet);
        let mut clients = Vec::from_iter(clients);
        clients.sort_by_key(|end| subnet_of(end));
        clients.dedup_by_key(|end| subnet_of(end));
        let pairs =
            Vec::from_iter(clients.into_iter().flat_map(|client| servers.iter().map(move |server| (client, server))));
        self.analysis.connect_any(&pairs, &Question::new(Some(Ports::from_iter([&Traffic::tcp(HTTPS)]))))
    }

    fn ends_of(&self, component: &Component) -> Vec<End<'a>> {
        self.analysis.select_where(&|it| it == component).unwrap_or_default()
    }

    /// The internet, and each endpoint that may lead there.
    fn servers_of(&self, destination: &Destination) -> Vec<End<'a>> {
        let suffix = destination.service.map(|service| format!(".{service}"));
        let is_for_it = |host: &&Host| {
            let service = host.component.own_name.as_deref().zip(suffix.as_deref());
            matches!(host.role, Role::Endpoint(_)) && service.is_some_and(|(service, suffix)| service.ends_with(suffix))
        };
        let interfaces = self.network.hosts.iter().filter(is_for_it).map(|host| &host.component);
        let gateways = self.network.gateways.values().filter(|it| matches!(it.kind, GatewayKind::Service));
        let gateways = gateways.filter(|_| destination.service == Some("s3")).map(|it| &it.component);
        [End::internet()].into_iter().chain(interfaces.chain(gateways).flat_map(|it| self.ends_of(it))).collect()
    }

    fn are_alike(&self, one: &str, other: &str) -> bool {
        let facts = |id: &str| (self.network.table_of.get(id), self.network.subnets.get(id).map(|subnet| &subnet.acl));
        facts(one) == facts(other)
    }

    /// A network that the stacks have not made themselves may well have endpoints and routes that are not here.
    fn is_network_in_doubt(&self, host: &Host, tasks: &Tasks) -> bool {
        let is_own = |id: &Ref| {
            let subnet = self.network.subnets.get(id)?;
            self.maker(&subnet.component).and(self.maker(&self.network.vpcs.get(&subnet.vpc)?.component))
        };
        !tasks.subnets.iter().all(|id| is_own(id).is_some())
            || self.doubt_about(&host.component).is_some()
            || self.doubt_about(&tasks.definition).is_some()
            || self.may_lack_a_way()
    }

    /// Whether something that could open a way out is not as it would be on AWS, or is left out through a guess.
    fn may_lack_a_way(&self) -> bool {
        let is_way = |type_name: &str| WAYS.iter().any(|way| glob::matches(way, type_name));
        let is_left_out = |(stack, doubts): &(&Stack, Doubts)| {
            let mut blocks = stack.configuration.blocks("resource").map(|(address, ..)| address);
            blocks.any(|address| is_way(address.type_name()) && doubts.of_repetition(&address).is_some())
        };
        let mut endpoints = self.index.instances.iter().filter(|it| it.type_name.starts_with("aws_vpc_endpoint"));
        self.stacks.iter().any(is_left_out) || endpoints.any(|endpoint| self.is_in_doubt(endpoint))
    }
}
