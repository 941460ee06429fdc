//! Creating, updating and deleting a service.

use mocklord_core::prelude::*;
use mocklord_core::rules::{IAM_REFERENCE, NAME_FORMAT};
use mocklord_core::text::given;
use mocklord_wire::model::layered;

use super::{ACTIVE_IN, Service};
use crate::api::{
    AvailabilityZoneRebalancing as Rebalancing, DeploymentControllerType as Controller, DeploymentStrategy,
    PropagateTags, SchedulingStrategy,
};
use crate::cluster::Cluster;
use crate::definition::Definition;
use crate::deployment::Deployment;
use crate::launch::{Capacity, Launch, network_of};
use crate::tags::TAGS;
use crate::task_set::TaskSet;
use crate::{PRINCIPAL, api, code, encoded, is_name, quota, rules};

const DEPLOYMENTS_KEPT: usize = 100;
const LINKED_ROLE: &str = "role/aws-service-role/ecs.amazonaws.com/AWSServiceRoleForECS";

fn default_configuration(is_daemon: bool) -> api::DeploymentConfiguration {
    let breaker = api::DeploymentCircuitBreaker { enable: Some(false), rollback: Some(false), ..Default::default() };
    api::DeploymentConfiguration {
        maximum_percent: Some(if is_daemon { 100 } else { 200 }),
        minimum_healthy_percent: Some(if is_daemon { 0 } else { 100 }),
        deployment_circuit_breaker: Some(breaker),
        strategy: Some(DeploymentStrategy::Rolling),
        bake_time_in_minutes: Some(0),
        ..Default::default()
    }
}

/// The ARN of the role with which ECS registers targets and makes interfaces, if it has to.
fn role(cx: &Snapshot, launch: Option<&Launch>, wanted: Option<String>) -> Result<Option<String>> {
    let linked = cx.scope().global_arn("iam", LINKED_ROLE);
    let balancers = launch.map_or(0, |launch| launch.balancers.len());
    let takes_linked = balancers > 1 || launch.is_none_or(|it| it.network.is_some() || !it.registries.is_empty());
    let Some(wanted) = given(wanted).filter(|role| !role.ends_with("AWSServiceRoleForECS")) else {
        return Ok((takes_linked || balancers > 0).then_some(linked));
    };
    admit!(
        cx,
        rules::TRAFFIC,
        balancers > 0,
        code::INVALID,
        [role, loadBalancers],
        "IAM roles are only valid for services configured to use load balancers."
    );
    admit!(
        cx,
        rules::TRAFFIC,
        !takes_linked,
        code::INVALID,
        [role, taskDefinition],
        "You cannot specify an IAM role for services that require a service linked role."
    );
    let of_name = || cx.scope().global_arn("iam", format_args!("role/{}", wanted.trim_start_matches('/')));
    let arn = if wanted.starts_with("arn:") {
        wanted.clone()
    } else {
        cx.view::<views::RoleArn>(&wanted).map_or_else(of_name, |it| it.0)
    };
    permit!(
        cx,
        IAM_REFERENCE,
        views::Role::trusts(cx, &arn, PRINCIPAL),
        code::INVALID,
        [role, known::ROLE.missing(&arn)],
        "Unable to assume role {arn} and validate the load balancer. Please verify that the ECS service role being passed has the proper permissions."
    );
    Ok(Some(arn))
}

impl Service {
    /// Checks what its tasks would be, and begins a deployment of them.
    fn deploy(&mut self, tx: &mut Tx, cluster: &Cluster) -> Result<()> {
        self.admit_launch(tx, cluster)?;
        self.deployments.insert(0, Deployment::new(tx)?);
        self.deployments.truncate(DEPLOYMENTS_KEPT);
        Ok(())
    }

    /// All that a new deployment would bring about, to tell whether a change needs one.
    fn revision(&self, cx: &Snapshot) -> Vec<u8> {
        let api::Service {
            task_definition,
            capacity_provider_strategy,
            platform_version,
            network_configuration,
            load_balancers,
            service_registries,
            ..
        } = self.describe(cx);
        let launched = api::TaskSet {
            task_definition,
            capacity_provider_strategy,
            platform_version,
            network_configuration,
            load_balancers,
            service_registries,
            ..Default::default()
        };
        [encoded(&launched), encoded(&self.connect), encoded(&self.volumes), encoded(&self.lattice)].concat()
    }
}

pub fn create_service(tx: &mut Tx, input: api::CreateServiceInput) -> Result<api::CreateServiceOutput> {
    let cluster = Cluster::active(tx, input.cluster.as_deref())?;
    let name = input.service_name;
    admit!(
        tx,
        NAME_FORMAT,
        is_name(&name),
        code::INVALID,
        [serviceName],
        "Service name '{name}' must match ^[a-zA-Z0-9\\-_]{{1,255}}$"
    );
    let id = cluster.part::<Service>(tx, &name);
    if let Some(old) = tx.find::<Service>(&id) {
        ensure!(
            old.deleted.is_some(),
            code::INVALID,
            [serviceName, id.conflict()],
            "Creation of service was not idempotent."
        );
        tx.admit_settled(&id, code::INVALID)?;
        old.come_due(tx)?;
    }
    let total = tx.count_by(&ACTIVE_IN, &cluster.name) + 1;
    tx.admit_quota(quota::SERVICES, total, code::CLIENT, "The cluster has too many services.")?;

    let capacity = Capacity::requested(tx, &cluster, input.launch_type.clone(), input.capacity_provider_strategy)?;
    let definition =
        given(input.task_definition).map(|reference| Definition::launchable(tx, &reference)).transpose()?;
    let launch = definition.map(|definition| Launch {
        definition,
        capacity,
        platform: given(input.platform_version),
        network: network_of(input.network_configuration),
        balancers: input.load_balancers,
        registries: input.service_registries,
    });
    let is_daemon = input.scheduling_strategy == Some(SchedulingStrategy::Daemon);
    let settings = api::Service {
        service_name: Some(name),
        role_arn: role(tx, launch.as_ref(), input.role)?,
        launch_type: input.launch_type.or(Some(api::LaunchType::Ec2)),
        desired_count: input.desired_count.or(Some(0)),
        scheduling_strategy: input.scheduling_strategy.or(Some(SchedulingStrategy::Replica)),
        deployment_controller: input
            .deployment_controller
            .or(Some(api::DeploymentController { r#type: Some(Controller::Ecs) })),
        deployment_configuration: Some(layered(&[&default_configuration(is_daemon), &input.deployment_configuration])),
        availability_zone_rebalancing: input.availability_zone_rebalancing,
        health_check_grace_period_seconds: input.health_check_grace_period_seconds.or(Some(0)),
        placement_constraints: input.placement_constraints,
        placement_strategy: input.placement_strategy,
        enable_ecs_managed_tags: input.enable_ecs_managed_tags.or(Some(false)),
        enable_execute_command: input.enable_execute_command.or(Some(false)),
        propagate_tags: input.propagate_tags.or(Some(PropagateTags::None)),
        created_at: Some(tx.now()),
        created_by: Some(tx.scope().global_arn("iam", "root")),
        ..Default::default()
    };
    let mut service = Service {
        id,
        cluster: cluster.name.clone(),
        settings,
        launch: launch.map(Arc::new),
        connect: input.service_connect_configuration,
        volumes: input.volume_configurations,
        lattice: input.vpc_lattice_configurations,
        deployments: Vec::new(),
        deleted: None,
    };
    let rebalancing =
        if service.obstacle_to_rebalancing().is_some() { Rebalancing::Disabled } else { Rebalancing::Enabled };
    service.settings.availability_zone_rebalancing.get_or_insert(rebalancing);
    service.admit_settings(tx)?;
    service.deploy(tx, &cluster)?;
    service.keep_tasks(tx)?;
    let tags = TAGS.requested(tx, &input.tags)?;
    Ok(api::CreateServiceOutput { service: Some(tx.create(service, tags).describe(tx)) })
}

/// A change that only turns Service Connect off removes its configuration.
fn unless_switched_off(connect: api::ServiceConnectConfiguration) -> Option<api::ServiceConnectConfiguration> {
    (connect.enabled == Some(true) || connect.namespace.is_some() || !connect.services.is_empty()).then_some(connect)
}

/// The launch with what the request changes.
fn changed(cx: &Snapshot, cluster: &Cluster, old: &Launch, input: &api::UpdateServiceInput) -> Result<Launch> {
    let mut launch = old.clone();
    set(
        &mut launch.definition,
        given(input.task_definition.clone()).map(|it| Definition::launchable(cx, &it)).transpose()?,
    );
    match input.capacity_provider_strategy.clone() {
        Some(strategy) if !strategy.is_empty() => launch.capacity = Capacity::requested(cx, cluster, None, strategy)?,
        Some(_) if old.capacity.is_fargate() => launch.capacity = Capacity::Type(api::LaunchType::Fargate),
        Some(_) => launch.capacity = Capacity::Type(old.capacity.launch_type().unwrap_or(api::LaunchType::Ec2)),
        None => {}
    }
    launch.platform.take_if(|_| !launch.capacity.is_fargate());
    set_some(&mut launch.platform, given(input.platform_version.clone()));
    let is_awsvpc = *launch.task().mode() == api::NetworkMode::Awsvpc;
    launch.network.take_if(|_| !is_awsvpc);
    set_some(&mut launch.network, network_of(input.network_configuration.clone()));
    set(&mut launch.balancers, input.load_balancers.clone());
    set(&mut launch.registries, input.service_registries.clone());
    Ok(launch)
}

/// What stays as it is goes unchecked, so that a service can be scaled down whatever has become of its parts.
pub fn update_service(tx: &mut Tx, input: api::UpdateServiceInput) -> Result<api::UpdateServiceOutput> {
    let cluster = Cluster::named(tx, input.cluster.as_deref())?;
    let old = Service::active(tx, &cluster, &input.service)?;
    let mut service = old.clone();
    service.launch =
        old.launch.as_ref().map(|launch| changed(tx, &cluster, launch, &input).map(Arc::new)).transpose()?;
    let settings = &mut service.settings;
    settings.deployment_configuration =
        Some(layered(&[&settings.deployment_configuration, &input.deployment_configuration]));
    if let (Some(own), Some(change)) = (&mut settings.deployment_configuration, input.deployment_configuration) {
        set_some(&mut own.lifecycle_hooks, change.lifecycle_hooks);
    }
    set_given!(settings, input: desired_count deployment_controller availability_zone_rebalancing health_check_grace_period_seconds
        enable_ecs_managed_tags enable_execute_command propagate_tags);
    set(&mut settings.placement_constraints, input.placement_constraints);
    set(&mut settings.placement_strategy, input.placement_strategy);
    set(&mut service.connect, input.service_connect_configuration.map(unless_switched_off));
    set(&mut service.volumes, input.volume_configurations);
    set(&mut service.lattice, input.vpc_lattice_configurations);

    let is_forced = input.force_new_deployment == Some(true);
    tx.admit(rules::DEPLOYMENT, service.check_change(&old, is_forced))?;
    service.admit_settings(tx)?;
    if is_forced || service.revision(tx) != old.revision(tx) {
        service.deploy(tx, &cluster)?;
    } else {
        service.launch = old.launch.clone();
    }
    if service.controller() == Controller::External {
        old.crew().map_or(Ok(()), |crew| crew.scale(tx, 0))?;
    }
    service.keep_tasks(tx)?;
    Ok(api::UpdateServiceOutput { service: Some(tx.put(service).describe(tx)) })
}

pub fn delete_service(tx: &mut Tx, input: api::DeleteServiceInput) -> Result<api::DeleteServiceOutput> {
    let mut service = Service::named(tx, &*Cluster::named(tx, input.cluster.as_deref())?, &input.service)?;
    ensure!(
        input.force == Some(true) || service.desired_count() <= 0 || service.crew().is_none(),
        code::INVALID,
        [force],
        "The service cannot be stopped while it is scaled above 0."
    );
    for set in Vec::from_iter(tx.linked::<TaskSet, _>(&service.id)) {
        set.remove(tx, &service)?;
    }
    service.settings.desired_count = Some(0);
    service.keep_tasks(tx)?;
    service.deleted.get_or_insert(tx.now());
    let service = tx.put(service);
    Ok(api::DeleteServiceOutput { service: Some(tx.shown_as(&*service, "DRAINING")) })
}
