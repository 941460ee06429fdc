//! Services, which keep a number of tasks running.

mod change;
mod check;
#[cfg(test)]
mod tests;

use mocklord_core::prelude::*;
use mocklord_core::tagging::listed;

pub use self::change::{create_service, delete_service, update_service};
use super::api::{DeploymentControllerType as Controller, DeploymentRolloutState, SchedulingStrategy, ServiceField};
use super::cluster::Cluster;
use super::deployment::Deployment;
use super::launch::Launch;
use super::task::Crew;
use super::task_set::TaskSet;
use super::{REMEMBERED, api, code, found_and_missing, paging, strategy, text};

/// By the name of its cluster.
pub const ACTIVE_IN: Alias<Service> = Alias::new("active-container-service");

#[derive(Debug, Clone)]
pub struct Service {
    /// As `cluster/name`.
    pub id: Id<Self>,
    pub cluster: Id<Cluster>,
    /// All but what its launch says.
    settings: api::Service,
    /// None if task sets say it.
    launch: Option<Arc<Launch>>,
    connect: Option<api::ServiceConnectConfiguration>,
    volumes: Vec<api::ServiceVolumeConfiguration>,
    lattice: Vec<api::VpcLatticeConfiguration>,
    /// The latest ones, from newest to oldest.
    pub deployments: Vec<Deployment>,
    deleted: Option<Timestamp>,
}

impl Resource for Service {
    const KIND: &Kind =
        &Kind::known(known::CONTAINER_SERVICE, code::SERVICE_NOT_FOUND_EXCEPTION, "Service not found: {}")
            .terraform(&["aws_ecs_service"])
            .holds_no_data()
            .assumed(&crate::assume::SERVICE)
            .takes_seconds(60)
            .labelled("container-service")
            .named_by("serviceName");

    type Description = api::Service;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::Service {
        let task_sets = Vec::from_iter(cx.linked::<TaskSet, _>(&self.id).map(|set| set.describe(cx)));
        let running = self
            .crew()
            .and_then(|crew| crew.size(cx))
            .into_iter()
            .chain(task_sets.iter().filter_map(|it| it.running_count));
        let mut shown = api::Service {
            service_arn: cx.arn(&self.id),
            cluster_arn: cx.arn(&self.cluster),
            status: cx.state_of(&self.id, if self.deleted.is_some() { "INACTIVE" } else { "ACTIVE" }.into()),
            running_count: Some(running.sum()),
            pending_count: Some(0),
            task_sets,
            tags: listed(&cx.tags(&self.id)),
            ..self.settings.clone()
        };
        if let Some(launch) = &self.launch {
            shown.task_definition = cx.arn(launch.definition.id());
            shown.launch_type = launch.capacity.launch_type();
            shown.capacity_provider_strategy = launch.capacity.strategy();
            shown.platform_version = launch.platform_version();
            shown.platform_family = launch.platform_family();
            shown.network_configuration = launch.network_configuration();
            shown.load_balancers = launch.balancers.clone();
            shown.service_registries = launch.registries.clone();
            shown.deployments.extend(self.primary_deployment(launch, &shown));
        }
        shown
    }

    fn links(&self, links: &mut Links) {
        links.part_of(&self.cluster);
        if self.deleted.is_none() {
            links.alias(&ACTIVE_IN, &self.cluster);
            self.launch.iter().for_each(|launch| launch.links(links));
        }
    }

    fn ownership(&self) -> Ownership {
        if self.deleted.is_some() { Ownership::Gone } else { Ownership::Owned }
    }

    fn due(&self, _: Timestamp) -> Option<Timestamp> {
        Some(self.deleted? + REMEMBERED)
    }

    fn come_due(&self, tx: &mut Tx) -> Result<()> {
        tx.delete::<Self>(&self.id).map(drop)
    }

    fn add_to_network(&self, cx: &Snapshot, network: &mut view::Network) {
        let crew = self.crew().filter(|_| self.deleted.is_none());
        network.hosts.extend(crew.and_then(|crew| crew.host(cx, view::Component::new(cx, &self.id))));
    }
}

impl Service {
    /// By its name or ARN, even if it has been deleted.
    pub fn named(cx: &Snapshot, cluster: &Cluster, reference: &str) -> Result<Self> {
        cx.get(cluster.part::<Self>(cx, reference)).map(Arc::unwrap_or_clone)
    }

    pub fn active(cx: &Snapshot, cluster: &Cluster, reference: &str) -> Result<Self> {
        let service = Self::named(cx, cluster, reference)?;
        ensure!(service.deleted.is_none(), code::SERVICE_NOT_ACTIVE_EXCEPTION, [service], "Service was not ACTIVE.");
        Ok(service)
    }

    pub fn name(&self) -> &str {
        text(&self.settings.service_name)
    }

    pub fn desired_count(&self) -> i32 {
        self.settings.desired_count.unwrap_or_default()
    }

    pub fn controller(&self) -> Controller {
        self.settings.deployment_controller.as_ref().and_then(|it| it.r#type.clone()).unwrap_or(Controller::Ecs)
    }

    fn is_daemon(&self) -> bool {
        self.settings.scheduling_strategy == Some(SchedulingStrategy::Daemon)
    }

    /// Whether it has tasks on this capacity provider.
    pub fn runs_on(&self, provider: &str) -> bool {
        let names_it =
            |launch: &Arc<Launch>| strategy::providers(&launch.capacity.strategy()).any(|name| name == provider);
        self.desired_count() > 0 && self.launch.iter().any(names_it)
    }

    /// With an external controller, only its task sets have tasks.
    fn crew(&self) -> Option<Crew<'_>> {
        Some(Crew {
            keeper: self.id.as_str(),
            cluster: &self.cluster,
            launch: self.launch.as_ref().filter(|_| self.controller() != Controller::External)?,
            service_name: self.name(),
            started_by: &self.deployments.first()?.id,
        })
    }

    /// Starts and stops tasks until it has those that it should.
    pub fn keep_tasks(&self, tx: &mut Tx) -> Result<()> {
        self.crew().map_or(Ok(()), |crew| crew.scale(tx, self.desired_count()))?;
        Vec::from_iter(tx.linked::<TaskSet, _>(&self.id)).iter().try_for_each(|set| set.keep_tasks(tx, self))
    }

    fn primary_deployment(&self, launch: &Launch, shown: &api::Service) -> Option<api::Deployment> {
        let deployment =
            self.deployments.first().filter(|_| self.deleted.is_none() && self.controller() == Controller::Ecs)?;
        Some(api::Deployment {
            id: Some(deployment.id.clone()),
            status: Some("PRIMARY".into()),
            created_at: Some(deployment.created),
            updated_at: Some(deployment.created),
            rollout_state: Some(DeploymentRolloutState::Completed),
            rollout_state_reason: Some(format!("ECS deployment {} completed.", deployment.id)),
            failed_tasks: Some(0),
            platform_version: launch.actual_platform_version(),
            service_connect_configuration: self.connect.clone(),
            volume_configurations: self.volumes.clone(),
            vpc_lattice_configurations: self.lattice.clone(),
            ..mocklord_wire::model::reshape(shown)
        })
    }
}

pub fn describe_services(cx: &Snapshot, input: api::DescribeServicesInput) -> Result<api::DescribeServicesOutput> {
    let cluster = Cluster::named(cx, input.cluster.as_deref())?;
    ensure!(
        (1..=10).contains(&input.services.len()),
        code::INVALID,
        [services],
        "service names can have 1 to 10 items."
    );
    let show = |reference: &str| {
        let mut shown = cx.find::<Service>(&cluster.part::<Service>(cx, reference))?.describe(cx);
        shown.tags.retain(|_| input.include.contains(&ServiceField::Tags));
        Some(shown)
    };
    let (services, failures) =
        found_and_missing(&input.services, show, |name| cx.arn(&cluster.part::<Service>(cx, name)));
    Ok(api::DescribeServicesOutput { services, failures })
}

pub fn list_services(cx: &Snapshot, input: api::ListServicesInput) -> Result<api::ListServicesOutput> {
    let cluster = Cluster::named(cx, input.cluster.as_deref())?;
    let paging = paging(input.max_results, input.next_token).default_size(10);
    let services = paging
        .all_by(cx, &ACTIVE_IN, &cluster.name)
        .filter(|it| {
            input.launch_type.is_none()
                || it.launch.as_ref().and_then(|it| it.capacity.launch_type()) == input.launch_type
        })
        .filter(|it| {
            input.scheduling_strategy.is_none() || it.settings.scheduling_strategy == input.scheduling_strategy
        });
    let (services, next_token) = paging.by_id(services)?;
    Ok(api::ListServicesOutput { service_arns: services.iter().filter_map(|it| cx.arn(&it.id)).collect(), next_token })
}
