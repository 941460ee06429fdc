//! Task sets, with which something other than ECS deploys a service.

use mocklord_core::prelude::*;
use mocklord_core::tagging::listed;
use mocklord_core::text::given;

use super::api::{DeploymentControllerType as Controller, ScaleUnit, StabilityStatus, TaskSetField};
use super::cluster::Cluster;
use super::definition::Definition;
use super::launch::{Capacity, Launch, network_of};
use super::service::Service;
use super::tags::TAGS;
use super::task::Crew;
use super::{api, code, deployment, found_and_missing, rules};

#[derive(Debug, Clone)]
pub struct TaskSet {
    /// As `cluster/service/name`.
    id: Id<Self>,
    name: String,
    service: Id<Service>,
    launch: Arc<Launch>,
    /// Of the service's desired count.
    percent: f64,
    external_id: Option<String>,
    created: Timestamp,
    updated: Timestamp,
}

impl Resource for TaskSet {
    const KIND: &Kind = &Kind::new("ecs:task-set", code::TASK_SET_NOT_FOUND_EXCEPTION, "Unable to find task set {}.")
        .arn("ecs:{region}:{account}:task-set/{id}")
        .terraform(&["aws_ecs_task_set"])
        .holds_no_data();

    type Description = api::TaskSet;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::TaskSet {
        let (launch, service) = (&self.launch, cx.find::<Service>(&self.service));
        api::TaskSet {
            id: Some(self.name.clone()),
            task_set_arn: cx.arn(&self.id),
            service_arn: cx.arn(&self.service),
            cluster_arn: service.as_ref().and_then(|service| cx.arn(&service.cluster)),
            external_id: self.external_id.clone(),
            status: Some("ACTIVE".into()),
            task_definition: cx.arn(launch.definition.id()),
            launch_type: launch.capacity.launch_type(),
            capacity_provider_strategy: launch.capacity.strategy(),
            platform_version: launch.platform.clone().or_else(|| launch.actual_platform_version()),
            platform_family: launch.platform_family(),
            network_configuration: launch.network_configuration(),
            load_balancers: launch.balancers.clone(),
            service_registries: launch.registries.clone(),
            scale: Some(api::Scale { unit: Some(ScaleUnit::Percent), value: Some(self.percent) }),
            computed_desired_count: service.as_ref().map(|service| self.desired_count(service)),
            running_count: service.as_ref().and_then(|service| self.crew(service).size(cx)),
            pending_count: Some(0),
            stability_status: Some(StabilityStatus::SteadyState),
            stability_status_at: Some(self.updated),
            created_at: Some(self.created),
            updated_at: Some(self.updated),
            tags: listed(&cx.tags(&self.id)),
            ..Default::default()
        }
    }

    fn links(&self, links: &mut Links) {
        links.part_of(&self.service);
        self.launch.links(links);
    }

    fn add_to_network(&self, cx: &Snapshot, network: &mut view::Network) {
        let service = cx.find::<Service>(&self.service);
        network
            .hosts
            .extend(service.and_then(|service| self.crew(&service).host(cx, view::Component::new(cx, &self.id))));
    }
}

impl TaskSet {
    fn id_of(cx: &Snapshot, service: &Service, reference: &str) -> Id<Self> {
        cx.local_id(Self::KIND, reference)
            .filter(|id| id.starts_with(&format!("{}/", service.id)))
            .map_or_else(|| Id::new(format!("{}/{reference}", service.id)), Id::new)
    }

    fn crew<'a>(&'a self, service: &'a Service) -> Crew<'a> {
        Crew {
            keeper: self.id.as_str(),
            cluster: &service.cluster,
            launch: &self.launch,
            service_name: service.name(),
            started_by: &self.name,
        }
    }

    fn desired_count(&self, service: &Service) -> i32 {
        (f64::from(service.desired_count()) * self.percent / 100.0).ceil() as i32
    }

    pub fn keep_tasks(&self, tx: &mut Tx, service: &Service) -> Result<()> {
        self.crew(service).scale(tx, self.desired_count(service))
    }

    pub fn remove(&self, tx: &mut Tx, service: &Service) -> Result<()> {
        self.crew(service).scale(tx, 0)?;
        tx.delete::<Self>(&self.id).map(drop)
    }
}

fn percent(scale: Option<api::Scale>) -> Result<f64> {
    let percent = scale.and_then(|scale| scale.value).unwrap_or_default();
    ensure!(
        (0.0..=100.0).contains(&percent),
        code::INVALID,
        [scale],
        "The scale of a task set must be between 0 and 100, and is {percent}."
    );
    Ok(percent)
}

pub fn create_task_set(tx: &mut Tx, input: api::CreateTaskSetInput) -> Result<api::CreateTaskSetOutput> {
    let cluster = Cluster::active(tx, Some(&input.cluster))?;
    let service = Service::active(tx, &cluster, &input.service)?;
    admit!(
        tx,
        rules::DEPLOYMENT,
        service.controller() != Controller::Ecs,
        code::INVALID,
        [service, About::parameter("deploymentController")],
        "Amazon ECS only supports task set management on services configured to use external deployment controllers."
    );
    let launch = Arc::new(Launch {
        definition: Definition::launchable(tx, &input.task_definition)?,
        capacity: Capacity::requested(tx, &cluster, input.launch_type, input.capacity_provider_strategy)?,
        platform: given(input.platform_version),
        network: network_of(input.network_configuration),
        balancers: input.load_balancers,
        registries: input.service_registries,
    });
    launch.admit(tx)?;
    let name = deployment::new_id(tx)?;
    let set = TaskSet {
        id: TaskSet::id_of(tx, &service, &name),
        name,
        service: service.id.clone(),
        launch,
        percent: percent(input.scale)?,
        external_id: input.external_id,
        created: tx.now(),
        updated: tx.now(),
    };
    set.keep_tasks(tx, &service)?;
    let tags = TAGS.requested(tx, &input.tags)?;
    Ok(api::CreateTaskSetOutput { task_set: Some(tx.create(set, tags).describe(tx)) })
}

pub fn update_task_set(tx: &mut Tx, input: api::UpdateTaskSetInput) -> Result<api::UpdateTaskSetOutput> {
    let service = Service::active(tx, &Cluster::active(tx, Some(&input.cluster))?, &input.service)?;
    let mut set = tx.edit::<TaskSet>(&TaskSet::id_of(tx, &service, &input.task_set))?;
    set.percent = percent(Some(input.scale))?;
    set.updated = tx.now();
    set.keep_tasks(tx, &service)?;
    Ok(api::UpdateTaskSetOutput { task_set: Some(tx.put(set).describe(tx)) })
}

pub fn describe_task_sets(cx: &Snapshot, input: api::DescribeTaskSetsInput) -> Result<api::DescribeTaskSetsOutput> {
    let service = Service::named(cx, &*Cluster::named(cx, Some(&input.cluster))?, &input.service)?;
    let id_of = |reference: &str| TaskSet::id_of(cx, &service, reference);
    let (mut sets, failures) =
        found_and_missing(&input.task_sets, |it| cx.find::<TaskSet>(&id_of(it)), |it| cx.arn(&id_of(it)));
    if input.task_sets.is_empty() {
        sets.extend(cx.linked(&service.id));
    }
    let show = |set: &Arc<TaskSet>| {
        let mut shown = set.describe(cx);
        shown.tags.retain(|_| input.include.contains(&TaskSetField::Tags));
        shown
    };
    Ok(api::DescribeTaskSetsOutput { task_sets: sets.iter().map(show).collect(), failures })
}

pub fn delete_task_set(tx: &mut Tx, input: api::DeleteTaskSetInput) -> Result<api::DeleteTaskSetOutput> {
    let service = Service::named(tx, &*Cluster::named(tx, Some(&input.cluster))?, &input.service)?;
    let set = tx.get::<TaskSet>(&TaskSet::id_of(tx, &service, &input.task_set))?;
    let shown = api::TaskSet { status: Some("DRAINING".into()), ..set.describe(tx) };
    set.remove(tx, &service)?;
    Ok(api::DeleteTaskSetOutput { task_set: Some(shown) })
}
