//! The ports of a task's containers, and what its network mode rules out.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use mocklord_core::prelude::*;

use super::Container;
use crate::api::{NetworkMode, PortMapping};
use crate::{api, code, repeated, text};

const PORTS: RangeInclusive<i32> = 1..=65_535;

impl PortMapping {
    /// The container's ports, unless they are malformed.
    pub fn ports(&self) -> Option<RangeInclusive<i32>> {
        let (first, last) = match (self.container_port, text(&self.container_port_range).split_once('-')) {
            (None | Some(0), Some((first, last))) => (first.parse().ok()?, last.parse().ok()?),
            (Some(port), None) => (port, port),
            _ => return None,
        };
        (first <= last && PORTS.contains(&first) && PORTS.contains(&last)).then_some(first..=last)
    }
}

impl Container {
    /// Those that it binds by their numbers, each with its protocol.
    fn host_ports(&self) -> BTreeSet<(&str, i32)> {
        let ports = self.port_mappings.iter().filter_map(|it| Some((it.protocol.as_ref()?.as_str(), it.host_port?)));
        ports.filter(|&(_, port)| port > 0).collect()
    }
}

/// Whether it will do as the name of a port, or as that by which Service Connect offers one.
pub fn is_port_name(name: &str) -> bool {
    name.len() <= 64
        && !name.starts_with('-')
        && mocklord_core::text::is_made_of(name, "-_")
        && name == name.to_lowercase()
}

pub fn check(task: &api::TaskDefinition) -> Result<()> {
    for container in &task.container_definitions {
        check_mode(task.mode(), container)?;
        container.port_mappings.iter().try_for_each(|mapping| check_mapping(task.mode(), container.name(), mapping))?;
    }
    let bound = task.container_definitions.iter().flat_map(Container::host_ports);
    if let Some((protocol, port)) = repeated(bound) {
        refuse!(
            code::CLIENT,
            [portMappings],
            "{} host port '{port}' is mapped multiple times in task.",
            protocol.to_uppercase()
        );
    }
    if let Some(name) = repeated(task.port_mappings().map(|it| text(&it.name)).filter(|name| !name.is_empty())) {
        refuse!(code::CLIENT, [portMappings], "Port mapping name '{name}' is used multiple times in task.");
    }
    Ok(())
}

fn check_mapping(mode: &NetworkMode, container: &str, mapping: &PortMapping) -> Result<()> {
    ensure!(
        *mode != NetworkMode::None,
        code::CLIENT,
        [networkMode, portMappings],
        "Port mappings are not supported when networkMode=none."
    );
    ensure!(
        mapping.ports().is_some(),
        code::CLIENT,
        [containerPort, containerPortRange],
        "Invalid 'containerPort' setting for container '{container}'."
    );
    ensure!(
        mapping.host_port.is_none_or(|port| port == 0 || PORTS.contains(&port)),
        code::CLIENT,
        [hostPort],
        "Invalid 'hostPort' setting for container '{container}'."
    );
    ensure!(
        *mode == NetworkMode::Bridge || mapping.host_port.unwrap_or(0) == mapping.container_port.unwrap_or(0),
        code::CLIENT,
        [networkMode, hostPort, containerPort],
        "When networkMode={mode}, the host ports and container ports in port mappings must match."
    );
    ensure!(
        is_port_name(text(&mapping.name)),
        code::CLIENT,
        [portMappings],
        "Invalid port mapping name '{}'. It has up to 64 lowercase letters, numbers, underscores and hyphens, and does not start with a hyphen.",
        text(&mapping.name)
    );
    Ok(())
}

fn check_mode(mode: &NetworkMode, container: &Container) -> Result<()> {
    ensure!(
        *mode == NetworkMode::Bridge || container.links.is_empty(),
        code::CLIENT,
        [networkMode, links],
        "Links are not supported when networkMode={mode}."
    );
    let settings = [
        ("hostname", !text(&container.hostname).is_empty()),
        ("extraHosts", !container.extra_hosts.is_empty()),
        ("dnsServers", !container.dns_servers.is_empty()),
        ("dnsSearchDomains", !container.dns_search_domains.is_empty()),
        ("disableNetworking", container.disable_networking == Some(true)),
    ];
    match settings.into_iter().find(|(_, is_set)| *is_set && *mode == NetworkMode::Awsvpc) {
        Some((setting, _)) => refuse!(
            code::CLIENT,
            [networkMode, About::parameter(setting)],
            "{setting} is not supported on container when networkMode=awsvpc."
        ),
        None => Ok(()),
    }
}
