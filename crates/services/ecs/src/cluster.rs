//! Clusters. None has container instances.

use mocklord_core::prelude::*;
use mocklord_core::rules::{DISCOVERY_REFERENCE, NAME_FORMAT};
use mocklord_core::tagging::listed;
use mocklord_servicediscovery as discovery;

use super::account_setting::{AccountSetting, values_of};
use super::api::{ClusterField, ClusterSettingName, ExecuteCommandLogging, SettingName};
use super::capacity_provider::{CapacityProvider, is_fargate};
use super::service::{self, Service};
use super::strategy::{self, Strategy};
use super::tags::TAGS;
use super::task::{self, Task};
use super::{REMEMBERED, api, code, encoded, found_and_missing, is_name, paging, quota, rules, text};

#[derive(Debug, Clone)]
pub struct Cluster {
    pub name: Id<Self>,
    insights: String,
    configuration: Option<api::ClusterConfiguration>,
    /// The ARN of the namespace for Service Connect.
    pub namespace: Option<String>,
    providers: Vec<String>,
    pub default_strategy: Strategy,
    deleted: Option<Timestamp>,
}

impl Resource for Cluster {
    const KIND: &Kind = &Kind::new("ecs:cluster", code::CLUSTER_NOT_FOUND_EXCEPTION, "Cluster not found: {}")
        .arn("ecs:{region}:{account}:cluster/{id}")
        .terraform(&["aws_ecs_cluster", "aws_ecs_cluster_capacity_providers", "aws_ecs_tag"])
        .holds_no_data()
        .assumed(&crate::assume::CLUSTER)
        .labelled("container-cluster")
        .named_by("clusterName");

    type Description = api::Cluster;

    fn id(&self) -> &Id<Self> {
        &self.name
    }

    fn describe(&self, cx: &Snapshot) -> api::Cluster {
        let insights = api::ClusterSetting {
            name: Some(ClusterSettingName::ContainerInsights),
            value: Some(self.insights.clone()),
        };
        let own_providers = cx.linked::<CapacityProvider, _>(&self.name).map(|provider| provider.name.to_string());
        let unlisted = own_providers.filter(|name| !self.providers.contains(name));
        api::Cluster {
            cluster_name: self.name.shown(),
            cluster_arn: cx.arn(&self.name),
            status: Some(if self.deleted.is_some() { "INACTIVE" } else { "ACTIVE" }.into()),
            settings: vec![insights],
            configuration: self.configuration.clone(),
            service_connect_defaults: self
                .namespace
                .clone()
                .map(|it| api::ClusterServiceConnectDefaults { namespace: Some(it) }),
            capacity_providers: self.providers.iter().cloned().chain(unlisted).collect(),
            default_capacity_provider_strategy: self.default_strategy.clone(),
            active_services_count: cx.count_by(&service::ACTIVE_IN, &self.name).try_into().ok(),
            running_tasks_count: cx.count_by(&task::RUNNING_IN, &self.name).try_into().ok(),
            pending_tasks_count: Some(0),
            registered_container_instances_count: Some(0),
            tags: listed(&cx.tags(&self.name)),
            ..Default::default()
        }
    }

    fn links(&self, links: &mut Links) {
        self.providers
            .iter()
            .filter(|name| !is_fargate(name))
            .for_each(|name| links.holds(&Id::<CapacityProvider>::new(name)));
        self.namespace.iter().for_each(|arn| links.mentions_arn(known::NAMESPACE, arn));
    }

    fn ownership(&self) -> Ownership {
        if self.deleted.is_some() { Ownership::Gone } else { Ownership::Owned }
    }

    fn due(&self, _: Timestamp) -> Option<Timestamp> {
        Some(self.deleted? + REMEMBERED)
    }

    fn come_due(&self, tx: &mut Tx) -> Result<()> {
        tx.delete::<Self>(&self.name).map(drop)
    }
}

impl Cluster {
    /// The one that a request means if it names none.
    pub const DEFAULT: &str = "default";

    pub fn id_of(cx: &Snapshot, reference: Option<&str>) -> Id<Self> {
        Id::new(cx.id_or_arn(Self::KIND, reference.filter(|it| !it.is_empty()).unwrap_or(Self::DEFAULT)))
    }

    /// By its name or ARN, even if it has been deleted.
    pub fn named(cx: &Snapshot, reference: Option<&str>) -> Result<Arc<Self>> {
        cx.get(Self::id_of(cx, reference))
    }

    pub fn active(cx: &Snapshot, reference: Option<&str>) -> Result<Self> {
        let cluster = Arc::unwrap_or_clone(Self::named(cx, reference)?);
        let inactive =
            || Self::KIND.not_found(cluster.name.as_str()).with_message("The referenced cluster was inactive.");
        if cluster.deleted.is_some() { Err(inactive()) } else { Ok(cluster) }
    }

    /// The ID of one of its services or tasks, which a request names alone or by an ARN.
    pub fn part<T: Resource>(&self, cx: &Snapshot, reference: &str) -> Id<T> {
        let name = cx.id_or_arn(T::KIND, reference);
        let name = name.strip_prefix(self.name.as_str()).and_then(|rest| rest.strip_prefix('/')).unwrap_or(name);
        Id::new(format!("{}/{name}", self.name))
    }

    fn set_settings(&mut self, cx: &Snapshot, settings: Vec<api::ClusterSetting>) -> Result<()> {
        for value in settings.into_iter().filter_map(|setting| setting.value) {
            admit!(
                cx,
                rules::CLUSTER,
                values_of(&SettingName::ContainerInsights).contains(&&*value),
                code::INVALID,
                [settings, value],
                "Invalid value '{value}' for containerInsights. The values are: enhanced, enabled, disabled"
            );
            self.insights = value;
        }
        Ok(())
    }

    fn set_configuration(&mut self, cx: &Snapshot, configuration: Option<api::ClusterConfiguration>) -> Result<()> {
        if let Some(commands) = configuration.as_ref().and_then(|it| it.execute_command_configuration.as_ref()) {
            cx.admit(rules::CLUSTER, check_command_logs(commands))?;
        }
        set_some(&mut self.configuration, configuration);
        Ok(())
    }

    /// A name that no namespace has yet makes one, and an empty text takes the default away.
    fn set_namespace(&mut self, tx: &mut Tx, wanted: Option<api::ClusterServiceConnectDefaultsRequest>) -> Result<()> {
        let Some(api::ClusterServiceConnectDefaultsRequest { namespace }) = wanted else { return Ok(()) };
        self.namespace = match &*namespace {
            "" => None,
            arn if arn.starts_with("arn:") => Some(admit_namespace(tx, arn)?),
            name => discovery::provide_namespace(tx, name).map_err(|error| error.with_code(code::INVALID))?,
        };
        Ok(())
    }

    fn set_providers(&mut self, cx: &Snapshot, providers: Vec<String>, default: Strategy) -> Result<()> {
        self.providers = providers.iter().map(|it| cx.id_or_arn(CapacityProvider::KIND, it).into()).collect();
        self.providers.iter().try_for_each(|name| strategy::admit_provider(cx, name))?;
        self.default_strategy = strategy::admitted(cx, default)?;
        self.admit_strategy(cx, strategy::providers(&self.default_strategy))
    }

    /// Refuses the capacity providers that it does not have.
    pub fn admit_strategy<'a>(&self, cx: &Snapshot, providers: impl Iterator<Item = &'a str>) -> Result<()> {
        for name in providers {
            let is_own = cx.linked::<CapacityProvider, _>(&self.name).any(|provider| provider.name.as_str() == name);
            admit!(
                cx,
                rules::CAPACITY,
                is_own || self.providers.iter().any(|listed| listed == name),
                code::INVALID,
                [
                    capacityProviders,
                    capacityProviderStrategy,
                    defaultCapacityProviderStrategy,
                    Self::KIND.missing(&self.name)
                ],
                "The specified capacity provider strategy cannot contain a capacity provider that is not associated with the cluster: {name}"
            );
        }
        Ok(())
    }
}

fn check_command_logs(commands: &api::ExecuteCommandConfiguration) -> Result<()> {
    let overrides = commands.logging == Some(ExecuteCommandLogging::Override);
    let logs = commands.log_configuration.as_ref();
    let has_destination =
        logs.is_some_and(|it| !text(&it.cloud_watch_log_group_name).is_empty() || !text(&it.s3_bucket_name).is_empty());
    ensure!(
        !overrides || logs.is_some(),
        code::INVALID,
        [logging, logConfiguration],
        "A CloudWatch log group name, an S3 bucket name, or both must be specified in the log configuration when logging is OVERRIDE."
    );
    ensure!(
        overrides || !has_destination,
        code::INVALID,
        [logging, logConfiguration],
        "You must set logging to 'OVERRIDE' when you supply a log configuration."
    );
    Ok(())
}

/// The ARN of the Cloud Map namespace with this name or ARN.
pub fn admit_namespace(cx: &Snapshot, reference: &str) -> Result<String> {
    let arn = discovery::namespace_arn(cx, reference);
    admit!(
        cx,
        DISCOVERY_REFERENCE,
        arn.is_some(),
        code::NAMESPACE_NOT_FOUND_EXCEPTION,
        [namespace, known::NAMESPACE.missing(reference)],
        "Failed to retrieve namespace for {reference}"
    );
    Ok(arn.unwrap_or_else(|| reference.into()))
}

/// Asking again for a cluster that exists gives that one.
pub fn create_cluster(tx: &mut Tx, input: api::CreateClusterInput) -> Result<api::CreateClusterOutput> {
    let name = Id::<Cluster>::new(input.cluster_name.as_deref().unwrap_or(Cluster::DEFAULT));
    admit!(
        tx,
        NAME_FORMAT,
        is_name(name.as_str()),
        code::INVALID,
        [clusterName],
        "Cluster name '{name}' must match ^[a-zA-Z0-9\\-_]{{1,255}}$"
    );
    let mut cluster = Cluster {
        name,
        insights: AccountSetting::effective(tx, &SettingName::ContainerInsights).value,
        configuration: None,
        namespace: None,
        providers: Vec::new(),
        default_strategy: Vec::new(),
        deleted: None,
    };
    cluster.set_settings(tx, input.settings)?;
    cluster.set_configuration(tx, input.configuration)?;
    cluster.set_namespace(tx, input.service_connect_defaults)?;
    cluster.set_providers(tx, input.capacity_providers, input.default_capacity_provider_strategy)?;
    let tags = TAGS.requested(tx, &input.tags)?;
    match tx.find::<Cluster>(&cluster.name) {
        Some(old) if old.deleted.is_none() => {
            let is_same =
                old.insights == cluster.insights && encoded(&old.configuration) == encoded(&cluster.configuration);
            admit!(
                tx,
                rules::CLUSTER,
                is_same && tx.tags(&old.name).iter().eq(tags.iter()),
                code::INVALID,
                [clusterName, old.name.conflict()],
                "Arguments on this idempotent request are inconsistent with arguments used in previous request(s)."
            );
            return Ok(api::CreateClusterOutput { cluster: Some(old.describe(tx)) });
        }
        Some(old) => old.come_due(tx)?,
        None => {}
    }
    tx.admit_quota(quota::CLUSTERS, tx.count::<Cluster>() + 1, code::CLIENT, "Too many clusters.")?;
    Ok(api::CreateClusterOutput { cluster: Some(tx.create(cluster, tags).describe(tx)) })
}

pub fn update_cluster(tx: &mut Tx, input: api::UpdateClusterInput) -> Result<api::UpdateClusterOutput> {
    let mut cluster = Cluster::active(tx, Some(&input.cluster))?;
    cluster.set_settings(tx, input.settings)?;
    cluster.set_configuration(tx, input.configuration)?;
    cluster.set_namespace(tx, input.service_connect_defaults)?;
    Ok(api::UpdateClusterOutput { cluster: Some(tx.put(cluster).describe(tx)) })
}

pub fn update_cluster_settings(
    tx: &mut Tx,
    input: api::UpdateClusterSettingsInput,
) -> Result<api::UpdateClusterSettingsOutput> {
    let mut cluster = Cluster::active(tx, Some(&input.cluster))?;
    cluster.set_settings(tx, input.settings)?;
    Ok(api::UpdateClusterSettingsOutput { cluster: Some(tx.put(cluster).describe(tx)) })
}

pub fn put_cluster_capacity_providers(
    tx: &mut Tx,
    input: api::PutClusterCapacityProvidersInput,
) -> Result<api::PutClusterCapacityProvidersOutput> {
    let mut cluster = Cluster::active(tx, Some(&input.cluster))?;
    let mut dropped = std::mem::take(&mut cluster.providers);
    cluster.set_providers(tx, input.capacity_providers, input.default_capacity_provider_strategy)?;
    dropped.retain(|name| !is_fargate(name) && !cluster.providers.contains(name));
    let runs_on_one = |service: &Arc<Service>| dropped.iter().any(|name| service.runs_on(name));
    if let Some(service) = tx.all_by(&service::ACTIVE_IN, &cluster.name).find(runs_on_one) {
        admit!(
            tx,
            rules::CAPACITY,
            false,
            code::RESOURCE_IN_USE_EXCEPTION,
            [capacityProviders, service.id.conflict()],
            "The specified capacity provider is in use and cannot be removed."
        );
    }
    Ok(api::PutClusterCapacityProvidersOutput { cluster: Some(tx.put(cluster).describe(tx)) })
}

pub fn describe_clusters(cx: &Snapshot, mut input: api::DescribeClustersInput) -> Result<api::DescribeClustersOutput> {
    if input.clusters.is_empty() {
        input.clusters.push(Cluster::DEFAULT.into());
    }
    let includes = |field| input.include.contains(&field);
    let show = |reference: &str| {
        let mut shown = Cluster::named(cx, Some(reference)).ok()?.describe(cx);
        shown.configuration.take_if(|_| !includes(ClusterField::Configurations));
        shown.settings.retain(|_| includes(ClusterField::Settings));
        shown.tags.retain(|_| includes(ClusterField::Tags));
        Some(shown)
    };
    let (clusters, failures) = found_and_missing(&input.clusters, show, |name| cx.arn(&Id::<Cluster>::new(name)));
    Ok(api::DescribeClustersOutput { clusters, failures })
}

pub fn list_clusters(cx: &Snapshot, input: api::ListClustersInput) -> Result<api::ListClustersOutput> {
    let paging = paging(input.max_results, input.next_token);
    let (clusters, next_token) = paging.by_id(paging.records::<Cluster>(cx).filter(|it| it.deleted.is_none()))?;
    Ok(api::ListClustersOutput {
        cluster_arns: clusters.iter().filter_map(|it| cx.arn(&it.name)).collect(),
        next_token,
    })
}

/// A task that belongs to no service is taken to have ended, since nothing says when it would.
pub fn delete_cluster(tx: &mut Tx, input: api::DeleteClusterInput) -> Result<api::DeleteClusterOutput> {
    let mut cluster = Arc::unwrap_or_clone(Cluster::named(tx, Some(&input.cluster))?);
    if let Some(service) = tx.find_by(&service::ACTIVE_IN, &cluster.name) {
        refuse!(
            code::CLUSTER_CONTAINS_SERVICES_EXCEPTION,
            [service.id.conflict()],
            "The Cluster cannot be deleted while Services are active."
        );
    }
    if let Some(provider) = tx.linked::<CapacityProvider, _>(&cluster.name).next() {
        refuse!(
            code::CLUSTER_CONTAINS_CAPACITY_PROVIDER_EXCEPTION,
            [provider.name.conflict()],
            "The Cluster cannot be deleted while it has the capacity provider {}.",
            provider.name
        );
    }
    for task in Vec::from_iter(tx.linked::<Task, _>(&cluster.name)) {
        task.remove(tx)?;
    }
    cluster.providers.clear();
    cluster.default_strategy.clear();
    cluster.deleted.get_or_insert(tx.now());
    tx.set_tags(&cluster.name, Tags::default());
    Ok(api::DeleteClusterOutput { cluster: Some(tx.put(cluster).describe(tx)) })
}
