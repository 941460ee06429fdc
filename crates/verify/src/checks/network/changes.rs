//! The connections that an upgrade opens and closes.

use std::collections::{BTreeMap, BTreeSet};

use mocklord_core::known;
use mocklord_core::network::{Component, Network, Role};
use mocklord_reachability::{Analysis, End, Ports, Question, Verdict};
use serde_json::Value as Json;

use super::Survey;
use crate::configuration::Address;
use crate::report::{Connection, ConnectionChanges, Report};
use crate::state::Index;

/// Each is tried with each, so beyond this many only what the internet can connect to is compared.
const MOST_ENDS: usize = 200;
/// How many changes become notes.
const MOST_NOTES: usize = 40;

/// The open ports, by the names of the client and of the server.
type Open = BTreeMap<(String, String), Ports>;

/// A resource that is in both versions goes by its new address, so that moving it changes nothing.
pub fn add(survey: &Survey, old_network: &Network, old_state: &Json, report: &mut Report) {
    let old_index = Index::new([old_state]);
    let name = |component: &Component| match survey.maker(component).or_else(|| old_index.of_component(component)) {
        Some(instance) => Address::of_instance(&instance.address).to_string(),
        None => component.tags.get(known::LAUNCHER_TAG).unwrap_or(&component.id).to_owned(),
    };
    let old_analysis = Analysis::new(old_network);
    let versions = [&old_analysis, &survey.analysis].map(|analysis| (analysis, representatives(analysis, &name)));
    let is_small = versions.iter().all(|(_, ends)| ends.len() <= MOST_ENDS);
    if !is_small {
        report.notes.push(format!(
            "not compared: the connections inside the network, which has over {MOST_ENDS} different hosts"
        ));
    }
    let [before, after] = versions.map(|(analysis, ends)| open(analysis, if is_small { &ends } else { &[] }, &name));
    let changes = ConnectionChanges { opened: difference(&after, &before), closed: difference(&before, &after) };

    let opened = changes.opened.iter().map(|connection| ("opens", connection));
    let all = opened.chain(changes.closed.iter().map(|connection| ("closes", connection)));
    let note =
        |(verb, Connection { from, to, ports }): (_, &_)| format!("the upgrade {verb} {from} -> {to} on {ports}");
    report.notes.extend(all.clone().take(MOST_NOTES).map(note));
    let rest = all.skip(MOST_NOTES).count();
    report
        .notes
        .extend((rest > 0).then(|| format!("the upgrade opens or closes {rest} more, which the JSON report lists")));
    report.connections = Some(changes);
}

/// One for the instances of a resource that share their subnets and security groups.
fn representatives<'a>(analysis: &Analysis<'a>, name: &dyn Fn(&Component) -> String) -> Vec<End<'a>> {
    let mut seen = BTreeSet::new();
    let mut ends = analysis.all_ends();
    ends.retain(|end| {
        let places: Vec<_> = end.interfaces().map(|interface| (&interface.subnet, &interface.groups)).collect();
        seen.insert((end.component().map(name), places))
    });
    ends
}

fn open<'a>(analysis: &Analysis<'a>, ends: &[End<'a>], name: &dyn Fn(&Component) -> String) -> Open {
    let question = Question { is_direct: true, ..Question::new(None) };
    let mut open = Open::new();
    let mut add = |from: String, to: String, ports: Ports| {
        let known = open.entry((from, to)).or_default();
        *known = known.or(&ports);
    };
    for exposure in analysis.exposures(&question).into_iter().filter(|it| it.verdict == Verdict::Open) {
        let blocks = exposure.from.iter().map(ToString::to_string).collect();
        for from in if exposure.is_wide { vec!["internet".to_owned()] } else { blocks } {
            add(from, name(exposure.component), exposure.ports.clone());
        }
    }
    let name_of = |end: &End| end.component().map_or_else(|| end.to_string(), name);
    let internet = End::internet();
    let is_client = |end: &&End| end.host().is_none_or(|host| matches!(host.role, Role::Machine | Role::Function));
    for client in ends.iter().filter(is_client) {
        for server in ends.iter().chain([&internet]).filter(|server| server.component() != client.component()) {
            let connection = analysis.connect(client, server, &question);
            if connection.verdict == Verdict::Open {
                add(name_of(client), name_of(server), connection.ports());
            }
        }
    }
    for backend in analysis.backends() {
        let connection = analysis.reach_backend(backend, backend.target.traffic.iter().collect());
        if connection.verdict == Verdict::Open {
            add(name(&backend.balancer.component), name_of(&backend.end), connection.ports());
        }
    }
    open
}

fn difference(open: &Open, others: &Open) -> Vec<Connection> {
    let only_here = |(ends @ (from, to), ports): (&(String, String), &Ports)| {
        let ports = others.get(ends).map_or(ports.clone(), |other| ports.without(other));
        (!ports.is_empty()).then(|| Connection { from: from.clone(), to: to.clone(), ports: ports.to_string() })
    };
    open.iter().filter_map(only_here).collect()
}
