//! Answers as plain data, which is their JSON form too.

use mocklord_core::network::Component;
use serde::{Deserialize, Serialize};

use crate::{End, Verdict, Way};

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Report {
    /// One for each pair of ends.
    Connections(Vec<Connection>),
    Exposed(Vec<Exposure>),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resource {
    pub kind: String,
    pub id: String,
    pub name: Option<String>,
    pub account: String,
    pub region: String,
}

impl From<&Component> for Resource {
    fn from(component: &Component) -> Self {
        Self {
            kind: component.kind.name.into(),
            id: component.id.to_string(),
            name: component.names().find(|name| *name != component.id).map(str::to_owned),
            account: component.scope.account.to_string(),
            region: component.scope.region.to_string(),
        }
    }
}

/// `i-0123 "web"`.
impl std::fmt::Display for Resource {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.id)?;
        self.name.iter().try_for_each(|name| write!(f, " \"{name}\""))
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Connection {
    pub from: String,
    pub to: String,
    pub verdict: Verdict,
    pub ports: String,
    pub hops: Vec<Hop>,
}

impl Connection {
    pub(crate) fn new(from: &End, to: &End, connection: &crate::Connection) -> Self {
        let name = |end: &End| end.component().map_or_else(|| end.to_string(), |it| Resource::from(it).to_string());
        let mut hops: Vec<Hop> = connection.paths.iter().take(1).flat_map(|path| &path.hops).map(Hop::from).collect();
        // Where two legs meet, both name what joins them.
        hops.dedup_by(|next, last| {
            let is_same = next.resource == last.resource && last.text.is_empty();
            if is_same {
                std::mem::swap(next, last);
            }
            is_same
        });
        Self {
            from: name(from),
            to: name(to),
            verdict: connection.verdict,
            ports: connection.ports().to_string(),
            hops,
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Hop {
    pub way: Way,
    pub resource: Resource,
    pub subnet: Option<String>,
    pub verdict: Verdict,
    pub text: String,
    /// The Reachability Analyzer's, unless packets pass.
    pub code: Option<String>,
}

impl From<&crate::Hop<'_>> for Hop {
    fn from(hop: &crate::Hop) -> Self {
        Self {
            way: hop.way,
            resource: hop.component.into(),
            subnet: hop.subnet.map(|subnet| subnet.component.id.to_string()),
            verdict: hop.verdict(),
            text: hop.text(),
            code: hop.code().map(str::to_owned),
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Exposure {
    pub resource: Resource,
    pub verdict: Verdict,
    pub through: Option<Resource>,
    pub ports: Vec<PortRange>,
    pub from: Vec<String>,
    pub except: Vec<String>,
    pub is_wide: bool,
}

impl Exposure {
    /// Such as `tcp/22, tcp/443`.
    pub fn ports_text(&self) -> String {
        self.ports.iter().map(|range| &*range.text).collect::<Vec<_>>().join(", ")
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct PortRange {
    pub protocol: String,
    pub from: u16,
    pub to: u16,
    /// Such as `tcp/443`.
    pub text: String,
}

impl From<&crate::Exposure<'_>> for Exposure {
    fn from(exposure: &crate::Exposure) -> Self {
        let range = |(protocol, ports): (crate::Protocol, std::ops::RangeInclusive<u16>)| PortRange {
            protocol: protocol.as_str().into(),
            from: *ports.start(),
            to: *ports.end(),
            text: crate::Ports::new(protocol, ports).to_string(),
        };
        Self {
            resource: exposure.component.into(),
            verdict: exposure.verdict,
            through: exposure.through.map(Resource::from),
            ports: exposure.ports.ranges().map(range).collect(),
            from: exposure.from.iter().map(ToString::to_string).collect(),
            except: exposure.except.iter().map(ToString::to_string).collect(),
            is_wide: exposure.is_wide,
        }
    }
}
