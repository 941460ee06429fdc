//! How clients find tasks: through load balancers, Cloud Map and Service Connect.

use mocklord_core::prelude::*;
use mocklord_core::rules::{DISCOVERY_REFERENCE, ELB_REFERENCE};
use mocklord_elbv2 as elb;
use mocklord_servicediscovery::{self as discovery, Records};

use super::api::NetworkMode;
use super::cluster::{Cluster, admit_namespace};
use super::definition::is_port_name;
use super::launch::Launch;
use super::{api, code, repeated, rules, text};

pub fn admit(cx: &Snapshot, launch: &Launch) -> Result<()> {
    admit!(
        cx,
        rules::TRAFFIC,
        launch.balancers.len() <= 5,
        code::INVALID,
        [loadBalancers],
        "load balancers can have at most 5 items."
    );
    admit!(
        cx,
        rules::TRAFFIC,
        launch.registries.len() <= 1,
        code::INVALID,
        [serviceRegistries],
        "service registries can have at most 1 items."
    );
    launch.balancers.iter().try_for_each(|balancer| admit_balancer(cx, launch.task(), balancer))?;
    launch.registries.iter().try_for_each(|registry| admit_registry(cx, launch.task(), registry))
}

fn check_port(task: &api::TaskDefinition, name: &str, port: Option<i32>) -> Result<()> {
    let absent = || {
        error!(
            code::INVALID,
            [containerName, taskDefinition],
            "The container {name} does not exist in the task definition."
        )
    };
    let mut ports = task.container(name).ok_or_else(absent)?.port_mappings.iter().filter_map(api::PortMapping::ports);
    let port = port.unwrap_or_default();
    ensure!(
        ports.any(|ports| ports.contains(&port)),
        code::INVALID,
        [containerPort, taskDefinition],
        "The container {name} did not have a container port {port} defined."
    );
    Ok(())
}

fn admit_balancer(cx: &Snapshot, task: &api::TaskDefinition, balancer: &api::LoadBalancer) -> Result<()> {
    let (group, classic) = (text(&balancer.target_group_arn), text(&balancer.load_balancer_name));
    admit!(
        cx,
        rules::TRAFFIC,
        group.is_empty() != classic.is_empty(),
        code::INVALID,
        [targetGroupArn, loadBalancerName],
        "Exactly one of loadBalancerName and targetGroupArn must be specified."
    );
    cx.admit(rules::TRAFFIC, check_port(task, text(&balancer.container_name), balancer.container_port))?;
    if !group.is_empty() {
        return admit_target_group(cx, task.mode(), group);
    }
    admit!(
        cx,
        rules::TRAFFIC,
        *task.mode() != NetworkMode::Awsvpc,
        code::INVALID,
        [loadBalancerName, taskDefinition],
        "Classic Load Balancers are not supported with the awsvpc network mode."
    );
    cx.note_gap(format_args!("whether the Classic Load Balancer {classic} exists"));
    Ok(())
}

fn admit_target_group(cx: &Snapshot, mode: &NetworkMode, arn: &str) -> Result<()> {
    let group = elb::find_target_group(cx, arn);
    admit!(
        cx,
        ELB_REFERENCE,
        group.is_some(),
        code::INVALID,
        [targetGroupArn, known::TARGET_GROUP.missing(arn)],
        "Unable to assume role and validate the specified targetGroupArn {arn}. Please verify that the ECS service role being passed has the proper permissions."
    );
    let Some(elb::GroupFacts { has_balancer, target_type }) = group else { return Ok(()) };
    admit!(
        cx,
        rules::TRAFFIC,
        target_type == if *mode == NetworkMode::Awsvpc { "ip" } else { "instance" },
        code::INVALID,
        [targetGroupArn, taskDefinition, About::parameter("TargetType")],
        "The provided target group {arn} has target type {target_type}, which is incompatible with the {mode} network mode specified in the task definition."
    );
    admit!(
        cx,
        rules::TRAFFIC,
        has_balancer,
        code::INVALID,
        [targetGroupArn, known::TARGET_GROUP.missing(arn)],
        "The target group with targetGroupArn {arn} does not have an associated load balancer."
    );
    Ok(())
}

fn admit_registry(cx: &Snapshot, task: &api::TaskDefinition, registry: &api::ServiceRegistry) -> Result<()> {
    let arn = text(&registry.registry_arn);
    let records = discovery::records_of(cx, arn);
    admit!(
        cx,
        DISCOVERY_REFERENCE,
        records.is_some(),
        code::INVALID,
        [registryArn, known::DISCOVERY_SERVICE.missing(arn)],
        "The Service Discovery service {arn} could not be found."
    );
    records.map_or(Ok(()), |records| cx.admit(rules::TRAFFIC, check_registry(task, registry, records)).map(drop))
}

fn check_registry(task: &api::TaskDefinition, registry: &api::ServiceRegistry, records: Records) -> Result<()> {
    let has_address_records = records.a || records.aaaa;
    if *task.mode() != NetworkMode::Awsvpc {
        ensure!(
            registry.container_name.is_some() && registry.container_port.is_some(),
            code::INVALID,
            [containerName, containerPort, taskDefinition],
            "When specifying 'host' or 'bridge' for networkMode, values for 'containerName' and 'containerPort' must be specified from the task definition."
        );
        ensure!(
            !has_address_records,
            code::INVALID,
            [registryArn, taskDefinition],
            "When specifying 'host' or 'bridge' for networkMode, the service registry must have only SRV records."
        );
    }
    let ports = registry.port.iter().chain(&registry.container_port).count();
    ensure!(
        !records.srv || ports == 1,
        code::INVALID,
        [port, containerPort, registryArn],
        "Specify a value for either 'port' or the 'containerName' and 'containerPort' combination, but not both."
    );
    ensure!(
        records.srv || !has_address_records || ports == 0,
        code::INVALID,
        [port, containerPort, registryArn],
        "The values specified for serviceRegistries do not require a value for 'port' or 'containerPort'. Remove the value and retry."
    );
    registry.container_port.map_or(Ok(()), |port| check_port(task, text(&registry.container_name), Some(port)))
}

pub fn admit_connect(
    cx: &Snapshot,
    cluster: &Cluster,
    task: &api::TaskDefinition,
    connect: &api::ServiceConnectConfiguration,
) -> Result<()> {
    match text(&connect.namespace) {
        "" => admit!(
            cx,
            rules::TRAFFIC,
            cluster.namespace.is_some(),
            code::INVALID,
            [namespace, cluster],
            "Namespace is missing. Specify one in the Service Connect configuration, or give the cluster a default."
        ),
        namespace => drop(admit_namespace(cx, namespace)?),
    }
    cx.admit(rules::TRAFFIC, check_connect(task, connect)).map(drop)
}

fn check_connect(task: &api::TaskDefinition, connect: &api::ServiceConnectConfiguration) -> Result<()> {
    ensure!(
        matches!(task.mode(), NetworkMode::Awsvpc | NetworkMode::Bridge),
        code::INVALID,
        [serviceConnectConfiguration, taskDefinition],
        "Service Connect does not support the {} network mode.",
        task.mode()
    );
    for service in &connect.services {
        let (port, name) = (text(&service.port_name), discovery_name(service));
        let mapping = named_port(task, port)?;
        ensure!(is_port_name(name), code::INVALID, [discoveryName], "The discovery name '{name}' is not valid.");
        ensure!(
            service.client_aliases.len() <= 1,
            code::INVALID,
            [clientAliases],
            "clientAliases can have at most 1 items."
        );
        ensure!(
            mapping.app_protocol.is_some()
                || service.timeout.iter().all(|it| it.per_request_timeout_seconds.unwrap_or(0) == 0),
            code::INVALID,
            [perRequestTimeoutSeconds, taskDefinition],
            "Per request timeout can't be set for the port {port}, whose application protocol is TCP."
        );
    }
    match repeated(connect.services.iter().map(discovery_name)) {
        Some(name) => {
            refuse!(code::INVALID, [discoveryName, portName], "The discovery name '{name}' is used more than once.")
        }
        None => Ok(()),
    }
}

fn discovery_name(service: &api::ServiceConnectService) -> &str {
    service.discovery_name.as_deref().filter(|name| !name.is_empty()).unwrap_or(text(&service.port_name))
}

pub fn named_port<'a>(task: &'a api::TaskDefinition, name: &str) -> Result<&'a api::PortMapping> {
    task.port_mappings().find(|mapping| text(&mapping.name) == name).ok_or_else(|| {
        error!(
            code::INVALID,
            [portName, taskDefinition],
            "portName({name}) does not refer to any named PortMapping in the container definitions."
        )
    })
}

/// Registers a task's address wherever clients look for it.
pub fn enlist(tx: &mut Tx, launch: &Launch, name: &str, address: &str) {
    for balancer in &launch.balancers {
        elb::enlist(tx, text(&balancer.target_group_arn), address, balancer.container_port, true);
    }
    for registry in &launch.registries {
        discovery::enlist(tx, text(&registry.registry_arn), name, address, registry.port.or(registry.container_port));
    }
}

/// Undoes [`enlist`].
pub fn delist(tx: &mut Tx, launch: &Launch, name: &str, address: &str) -> Result<()> {
    for balancer in &launch.balancers {
        elb::enlist(tx, text(&balancer.target_group_arn), address, balancer.container_port, false);
    }
    launch.registries.iter().try_for_each(|registry| discovery::delist(tx, text(&registry.registry_arn), name))
}
