//! Sets of ports, each with its protocol.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use mocklord_core::network::Traffic;
use serde::{Deserialize, Deserializer};

use crate::flows::Set;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Protocol {
    Tcp,
    Udp,
    /// A ping and its answer. It has one port, 0.
    Icmp,
}

impl Protocol {
    const ALL: [Self; 3] = [Self::Tcp, Self::Udp, Self::Icmp];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Tcp => "tcp",
            Self::Udp => "udp",
            Self::Icmp => "icmp",
        }
    }

    fn number(self, port: u16) -> u128 {
        (self as u128) << 16 | u128::from(port)
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Ports(pub(crate) Set);

impl Ports {
    pub fn new(protocol: Protocol, ports: RangeInclusive<u16>) -> Self {
        Self(Set::from_iter([protocol.number(*ports.start())..=protocol.number(*ports.end())]))
    }

    pub fn all_of(protocol: Protocol) -> Self {
        Self::new(protocol, if protocol == Protocol::Icmp { 0..=0 } else { 0..=u16::MAX })
    }

    pub fn all() -> Self {
        Protocol::ALL.into_iter().map(Self::all_of).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[must_use]
    pub fn and(&self, other: &Self) -> Self {
        Self(&self.0 & &other.0)
    }

    #[must_use]
    pub fn or(&self, other: &Self) -> Self {
        Self(&self.0 | &other.0)
    }

    #[must_use]
    pub fn without(&self, other: &Self) -> Self {
        Self(&self.0 - &other.0)
    }

    pub fn ranges(&self) -> impl Iterator<Item = (Protocol, RangeInclusive<u16>)> {
        Protocol::ALL.into_iter().flat_map(|protocol| {
            let ranges = self.and(&Self::all_of(protocol)).0.into_ranges();
            ranges.map(move |range| (protocol, *range.start() as u16..=*range.end() as u16))
        })
    }
}

impl FromIterator<Self> for Ports {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        Self(parts.into_iter().flat_map(|part| part.0.into_ranges()).collect())
    }
}

impl<'a> FromIterator<&'a Traffic> for Ports {
    fn from_iter<I: IntoIterator<Item = &'a Traffic>>(parts: I) -> Self {
        let ports = |traffic: &Traffic| match traffic {
            Traffic::All => Self::all(),
            Traffic::Tcp(ports) => Self::new(Protocol::Tcp, ports.clone()),
            Traffic::Udp(ports) => Self::new(Protocol::Udp, ports.clone()),
            Traffic::Icmp { .. } => Self::all_of(Protocol::Icmp),
            Traffic::Other(_) => Self::default(),
        };
        parts.into_iter().map(ports).collect()
    }
}

#[derive(Debug, thiserror::Error)]
#[error("'{0}' is not a port from 0 to 65535, such as 443, 8000-8100, udp/53, udp or icmp")]
pub struct NotPorts(String);

/// Takes a list with commas. A port without a protocol is TCP's.
impl FromStr for Ports {
    type Err = NotPorts;

    fn from_str(text: &str) -> Result<Self, NotPorts> {
        text.split(',').map(|part| parse(part.trim()).ok_or_else(|| NotPorts(part.into()))).collect()
    }
}

/// From a number, a text, or a list of those.
impl<'de> Deserialize<'de> for Ports {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "expected a port such as 443 or \"udp/53\", or a list of them")]
        enum Written {
            Number(i64),
            Text(String),
            List(Vec<Written>),
        }
        fn text(written: Written) -> String {
            match written {
                Written::Number(number) => number.to_string(),
                Written::Text(text) => text,
                Written::List(items) => items.into_iter().map(text).collect::<Vec<_>>().join(","),
            }
        }
        text(Written::deserialize(deserializer)?).parse().map_err(serde::de::Error::custom)
    }
}

fn parse(text: &str) -> Option<Ports> {
    let named = |name: &str| Protocol::ALL.into_iter().find(|it| name.eq_ignore_ascii_case(it.as_str()));
    if let Some(protocol) = named(text) {
        return Some(Ports::all_of(protocol));
    }
    let (protocol, ports) = text.split_once('/').unwrap_or(("tcp", text));
    let protocol = named(protocol).filter(|&it| it != Protocol::Icmp)?;
    let (first, last) = ports.split_once('-').unwrap_or((ports, ports));
    let range = first.parse().ok()?..=last.parse().ok()?;
    (!range.is_empty()).then(|| Ports::new(protocol, range))
}

/// As they are parsed, such as `tcp/22, tcp/8000-8100, udp`.
impl fmt::Display for Ports {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |(protocol, range): (Protocol, RangeInclusive<u16>)| match range.clone().into_inner() {
            _ if Self::new(protocol, range) == Self::all_of(protocol) => protocol.as_str().to_owned(),
            (first, last) if first == last => format!("{}/{first}", protocol.as_str()),
            (first, last) => format!("{}/{first}-{last}", protocol.as_str()),
        };
        f.write_str(&self.ranges().map(shown).collect::<Vec<_>>().join(", "))
    }
}
