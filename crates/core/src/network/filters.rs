//! Security groups and network ACLs.

use std::ops::RangeInclusive;

use ipnet::IpNet;

use super::{Component, Ref};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Inbound,
    Outbound,
}

/// The packets that a rule is about.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Traffic {
    All,
    Tcp(RangeInclusive<u16>),
    Udp(RangeInclusive<u16>),
    /// Without a type or a code, it is about all of them.
    Icmp {
        is_v6: bool,
        kind: Option<u8>,
        code: Option<u8>,
    },
    Other(u8),
}

impl Traffic {
    /// From a protocol's number and its ports, or its ICMP type and code. -1 stands for all.
    pub fn new(protocol: i32, first: i32, second: i32) -> Self {
        let ports = first.try_into().unwrap_or(0)..=second.try_into().unwrap_or(u16::MAX);
        match u8::try_from(protocol) {
            Err(_) => Self::All,
            Ok(6) => Self::Tcp(ports),
            Ok(17) => Self::Udp(ports),
            Ok(1 | 58) => {
                Self::Icmp { is_v6: protocol == 58, kind: first.try_into().ok(), code: second.try_into().ok() }
            }
            Ok(other) => Self::Other(other),
        }
    }

    pub fn tcp(port: u16) -> Self {
        Self::Tcp(port..=port)
    }

    pub fn udp(port: u16) -> Self {
        Self::Udp(port..=port)
    }
}

#[derive(Debug)]
pub struct GroupRule {
    pub id: Ref,
    pub direction: Direction,
    pub traffic: Traffic,
    pub peer: Peer,
}

#[derive(Debug)]
pub enum Peer {
    Block(IpNet),
    PrefixList(Ref, Vec<IpNet>),
    Group(Ref),
}

#[derive(Debug)]
pub struct Acl {
    pub component: Component,
    /// In the order of their numbers.
    pub entries: Vec<AclEntry>,
}

#[derive(Debug)]
pub struct AclEntry {
    pub number: i32,
    pub direction: Direction,
    pub allows: bool,
    pub traffic: Traffic,
    pub block: IpNet,
}
