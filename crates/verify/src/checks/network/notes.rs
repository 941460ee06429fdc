//! What is worth a remark in any stack, though it may be meant.

use std::collections::BTreeMap;

use mocklord_core::network::{Component, Role, Traffic};
use mocklord_reachability::{Backend, End, Exposure, Ports, Question, Verdict};

use super::Survey;
use crate::report::Place;

/// SSH, Telnet, Docker, RDP, VNC and WinRM.
const ADMINISTRATIVE: [u16; 8] = [22, 23, 2375, 2376, 3389, 5900, 5985, 5986];
/// SQL Server, Oracle, MySQL, PostgreSQL, Redis, Cassandra, Elasticsearch, memcached and MongoDB.
const OF_DATABASES: [u16; 9] = [1433, 1521, 3306, 5432, 6379, 9042, 9200, 11211, 27017];

/// One for each culprit, about the first resource that shows it.
pub fn all(survey: &Survey) -> Vec<String> {
    let exposures = survey.analysis.exposures(&Question::new(None));
    let exposed = exposures.iter().filter_map(|exposure| exposed(survey, exposure));
    let unreached = survey.analysis.backends().iter().flat_map(|backend| unreached(survey, backend));
    let mut notes = BTreeMap::new();
    for (place, text) in exposed.chain(unreached) {
        let prefix = place.position().map(|position| position + ": ").unwrap_or_default();
        let key = if place == Place::default() { text.clone() } else { place.to_string() };
        notes.entry(key).or_insert(prefix + &text);
    }
    notes.into_values().collect()
}

/// A layer has a report of its own.
fn is_own(survey: &Survey, component: &Component) -> bool {
    survey.maker(component).is_some_and(|instance| instance.state == 0)
}

fn exposed<'a>(survey: &Survey<'a>, exposure: &Exposure<'a>) -> Option<(Place, String)> {
    let is_database = exposure.end.host().is_some_and(|host| matches!(host.role, Role::Database));
    let watched: Vec<Traffic> = ADMINISTRATIVE.into_iter().chain(OF_DATABASES).map(Traffic::tcp).collect();
    let ports = if is_database { exposure.ports.clone() } else { exposure.ports.and(&watched.iter().collect()) };
    let is_open = exposure.verdict == Verdict::Open && exposure.is_wide && !ports.is_empty();
    if !is_open || !is_own(survey, exposure.component) {
        return None;
    }
    let connection = survey.analysis.connect(&End::internet(), &exposure.end, &Question::new(Some(ports.clone())));
    let opening = connection.paths.first().and_then(|path| survey.opening(path));
    let cause = opening.map(|hop| format!(": {}", survey.tell(hop))).unwrap_or_default();
    let text = format!("{} is open to the internet on {ports}{cause}", survey.name(exposure.component));
    Some((opening.map(|hop| survey.culprit(hop)).unwrap_or_default(), text))
}

fn unreached<'a>(survey: &Survey<'a>, backend: &Backend<'a>) -> Vec<(Place, String)> {
    let balancer = &backend.balancer.component;
    let parts = [Some(balancer), backend.end.component()].into_iter().flatten();
    if parts.clone().any(|it| survey.doubt_about(it).is_some()) || !parts.clone().any(|it| is_own(survey, it)) {
        return Vec::new();
    }
    // Where a target sees the client's address, only the health checks come from the load balancer's.
    let forwarded = backend.target.traffic.iter().filter(|_| !backend.forwarding.keeps_client);
    let mut notes = Vec::new();
    for ports in forwarded.chain(&backend.target.health_check).map(|traffic| Ports::from_iter([traffic])) {
        let connection = survey.analysis.reach_backend(backend, ports.clone());
        let obstacles = connection.paths.iter().take(1).flat_map(|path| path.obstacles());
        for hop in obstacles.filter(|hop| survey.doubt_about_hop(hop).is_none()) {
            let (name, target) = (survey.name(balancer), survey.name_of_end(&backend.end));
            notes.push((
                survey.culprit(hop),
                format!("{name} cannot reach its target {target} on {ports}: {}", survey.tell(hop)),
            ));
        }
    }
    notes
}
