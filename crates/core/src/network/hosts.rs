//! What makes and takes connections.

use std::collections::BTreeSet;
use std::net::{IpAddr, Ipv4Addr};

use ipnet::IpNet;
use smol_str::SmolStr;

use super::{Component, Ref, Traffic};

#[derive(Debug)]
pub struct Interface {
    pub component: Component,
    pub subnet: Ref,
    /// Its prefixes, and its addresses as blocks of one.
    pub addresses: Vec<IpNet>,
    /// Without any, nothing is filtered.
    pub groups: Vec<Ref>,
    /// Whether it belongs to a service.
    pub is_managed: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct PublicAddress {
    /// The address that it is mapped to, if not the primary one.
    pub private: Option<IpAddr>,
    /// Absent if only the service's DNS knows it.
    pub public: Option<Ipv4Addr>,
}

#[derive(Debug)]
pub struct Host {
    pub component: Component,
    pub role: Role,
    /// The primary one comes first.
    pub interfaces: Vec<Ref>,
    /// What it listens for.
    pub accepts: Vec<Traffic>,
    pub is_running: bool,
    /// Whether its service turns away all that comes from the internet.
    pub is_internal: bool,
    pub ipv6: Ipv6,
}

impl Host {
    /// One that runs, and listens for everything.
    pub fn new(component: Component, role: Role, interfaces: impl IntoIterator<Item: Into<Ref>>) -> Self {
        Self {
            component,
            role,
            interfaces: interfaces.into_iter().map(Into::into).collect(),
            accepts: vec![Traffic::All],
            is_running: true,
            is_internal: false,
            ipv6: Ipv6::AsAssigned,
        }
    }
}

/// Whether a host has IPv6 addresses. A service picks its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ipv6 {
    AsAssigned,
    Never,
    Always,
}

impl Ipv6 {
    pub fn of_service(is_dual_stack: bool) -> Self {
        if is_dual_stack { Self::Always } else { Self::Never }
    }
}

#[derive(Debug)]
pub enum Role {
    Machine,
    Database,
    FileSystem,
    /// It runs behind any one of its interfaces, so each has to do.
    Function,
    Tasks(Tasks),
    Balancer(Balancer),
    /// An interface endpoint, with the ARNs of the load balancers behind its service, if that is a user's.
    Endpoint(Vec<String>),
}

/// The containers of a service, with one interface for each task.
#[derive(Debug)]
pub struct Tasks {
    /// What names their images, logs and secrets.
    pub definition: Component,
    /// All in which one may be started.
    pub subnets: Vec<Ref>,
    /// What one has to reach, by HTTPS, before it can start.
    pub destinations: BTreeSet<Destination>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Destination {
    /// As a report says it.
    pub name: &'static str,
    /// What the name of its endpoint service ends in, such as `ecr.api`. Without one, it is only on the internet.
    pub service: Option<&'static str>,
}

#[derive(Debug)]
pub struct Balancer {
    pub forwardings: Vec<Forwarding>,
    /// Whether its security groups apply to what comes through an endpoint.
    pub filters_endpoints: bool,
}

/// From one listener to one target group.
#[derive(Debug)]
pub struct Forwarding {
    pub listener: Component,
    pub accepts: Vec<Traffic>,
    pub group: Component,
    pub targets: Vec<Target>,
    /// Whether targets see the client's address, and not the load balancer's.
    pub keeps_client: bool,
    pub crosses_zones: bool,
}

#[derive(Debug)]
pub struct Target {
    /// An instance's ID, an address, or a load balancer's ARN.
    pub name: String,
    pub traffic: Vec<Traffic>,
    pub health_check: Option<Traffic>,
}

/// A resource that stands for hosts of its account and region, as a cluster does.
#[derive(Debug)]
pub struct Collection {
    pub component: Component,
    pub members: Vec<SmolStr>,
}
