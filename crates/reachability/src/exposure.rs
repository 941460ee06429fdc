//! All that the internet can connect to.

use ipnet::IpNet;
use mocklord_core::network::Component;

use crate::Ports;
use crate::addresses::{self, PUBLIC, V4, V6};
use crate::analysis::{Analysis, Question};
use crate::ends::End;
use crate::flows::{Flows, Set};
use crate::path::{Event, Path, Verdict};

/// What is open to more of the internet than a /8 is open to strangers.
const WIDE: f64 = 1.0 / 256.0;

/// The ports of one resource that are open to the same addresses.
#[derive(Debug)]
pub struct Exposure<'a> {
    pub component: &'a Component,
    /// The first of the resource's ends.
    pub end: End<'a>,
    /// Open, or unknown.
    pub verdict: Verdict,
    /// The load balancer that the internet connects to.
    pub through: Option<&'a Component>,
    pub ports: Ports,
    pub from: Vec<IpNet>,
    /// What is left out of `from`, beside the private ranges and the resource's own VPC.
    pub except: Vec<IpNet>,
    /// Whether more than a few networks are let in.
    pub is_wide: bool,
}

impl<'a> Analysis<'a> {
    pub fn exposures(&self, question: &Question) -> Vec<Exposure<'a>> {
        let ends = self.all_ends();
        let of_one = |ends: &[End<'a>]| self.exposures_of(ends, question);
        ends.chunk_by(|a, b| a.component() == b.component()).flat_map(of_one).collect()
    }

    /// Of the ends of one resource.
    fn exposures_of(&self, ends: &[End<'a>], question: &Question) -> Vec<Exposure<'a>> {
        let internet = End::internet();
        let is_addressable = |end: &&End<'a>| {
            end.positions().iter().any(|position| !position.public_addresses(self.network).is_empty())
                || self.relays.backends_at(end).next().is_some()
        };
        let mut ways: Vec<(Verdict, Option<&Component>, Flows)> = Vec::new();
        for path in ends.iter().filter(is_addressable).flat_map(|end| self.paths(&internet, end, question)) {
            let way = (path.verdict(), first_balancer(&path));
            match ways.iter_mut().find(|(verdict, through, _)| (*verdict, *through) == way) {
                Some((.., flows)) => flows.add(path.flows),
                None if way.0 != Verdict::Blocked => ways.push((way.0, way.1, path.flows)),
                None => {}
            }
        }
        let Some((end, component)) = ends.first().and_then(|end| Some((end, end.component()?))) else {
            return Vec::new();
        };
        let mut exposures = Vec::new();
        for (verdict, through, flows) in ways {
            let asked = internet.addresses_for(end, self.network);
            for (ports, clients) in flows.clients_by_ports() {
                let (from, except) = summary(&clients, &asked);
                let is_wide = addresses::share_of_internet(&clients) > WIDE;
                exposures.push(Exposure {
                    component,
                    end: end.clone(),
                    verdict,
                    through,
                    ports: Ports(ports),
                    from,
                    except,
                    is_wide,
                });
            }
        }
        exposures
    }
}

fn first_balancer<'a>(path: &Path<'a>) -> Option<&'a Component> {
    path.hops.iter().find(|hop| matches!(hop.event, Event::Forwards(_))).map(|hop| hop.component)
}

/// As blocks, and exceptions from them. Most of a family's internet is told by what is missing from it.
pub(crate) fn summary(clients: &Set, asked: &Set) -> (Vec<IpNet>, Vec<IpNet>) {
    let mut from = Vec::new();
    let mut except = Vec::new();
    for (family, everywhere) in [(&*V4, IpNet::V4(Default::default())), (&*V6, IpNet::V6(Default::default()))] {
        let part = clients & family;
        if addresses::share_of_internet(&part) > 0.5 {
            from.push(everywhere);
            except.extend(addresses::blocks(&((asked & family & &*PUBLIC) - part)));
        } else {
            from.extend(addresses::blocks(&part));
        }
    }
    (from, except)
}
