//! Services, which say what records their instances get.

use mocklord_core::prelude::*;
use mocklord_wire::model::reshape;

use super::api::{
    HealthCheckType, NamespaceType, OperationType, RecordType, RoutingPolicy, ServiceFilterName, ServiceType,
};
use super::instance::Instance;
use super::namespace::Namespace;
use super::tags::TAGS;
use super::{api, code, named, new_id, operation, paging, passes, rules};

/// As `namespace/name`. In a namespace for DNS, the name is in lower case.
const NAME: Alias<Service> = Alias::new("discovery-service-name");

#[derive(Debug, Clone)]
pub struct Service {
    pub id: Id<Self>,
    namespace: Id<Namespace>,
    unique_name: String,
    settings: api::Service,
}

/// The types of record that a service gives to each instance.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Records {
    pub a: bool,
    pub aaaa: bool,
    pub cname: bool,
    pub srv: bool,
}

impl Resource for Service {
    const KIND: &Kind = &Kind::known(known::DISCOVERY_SERVICE, code::SERVICE_NOT_FOUND, "No service found with ID {}")
        .terraform(&["aws_service_discovery_service"])
        .holds_no_data()
        .labelled("discovery-service")
        .in_use(
            code::RESOURCE_IN_USE,
            "Service {} contains registered instances; delete the instances before deleting the service",
        );

    type Description = api::Service;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::Service {
        api::Service {
            instance_count: cx.count_linked::<Instance, _>(&self.id).try_into().ok(),
            ..self.settings.clone()
        }
    }

    fn links(&self, links: &mut Links) {
        links.holds(&self.namespace);
        links.alias(&NAME, &self.unique_name);
    }
}

impl Service {
    pub fn records(&self) -> Records {
        let has = |kind| {
            self.settings.dns_config.iter().flat_map(|dns| &dns.dns_records).any(|it| it.r#type.as_ref() == Some(kind))
        };
        Records {
            a: has(&RecordType::A),
            aaaa: has(&RecordType::Aaaa),
            cname: has(&RecordType::Cname),
            srv: has(&RecordType::Srv),
        }
    }

    fn check(&self, namespace: &Namespace) -> Result<()> {
        let api::Service { dns_config, health_check_config: health, health_check_custom_config, .. } = &self.settings;
        let Records { a, aaaa, cname, srv } = self.records();
        ensure!(
            health.is_none() || health_check_custom_config.is_none(),
            code::INVALID_INPUT,
            [HealthCheckConfig, HealthCheckCustomConfig],
            "A service can have either HealthCheckConfig or HealthCheckCustomConfig, and not both"
        );
        ensure!(
            health.is_none() || (namespace.kind != NamespaceType::DnsPrivate && !cname),
            code::INVALID_INPUT,
            [HealthCheckConfig, NamespaceId, Type],
            "A Route 53 health check is not supported in a private DNS namespace, or with a CNAME record"
        );
        ensure!(
            health.iter().all(|it| it.r#type != Some(HealthCheckType::Tcp) || it.resource_path.is_none()),
            code::INVALID_INPUT,
            [ResourcePath, Type],
            "A TCP health check cannot have a resource path"
        );
        let Some(dns) = dns_config else { return Ok(()) };
        ensure!(
            namespace.kind != NamespaceType::Http,
            code::INVALID_INPUT,
            [DnsConfig, NamespaceId],
            "A service in the HTTP namespace {} cannot have a DnsConfig",
            namespace.id
        );
        let types = [a, aaaa, cname, srv].into_iter().filter(|&has| has).count();
        ensure!(
            types > 0 && types == dns.dns_records.len() && (!cname || types == 1),
            code::INVALID_INPUT,
            [DnsRecords, Type],
            "A service has one record of each of its types, and a CNAME record stands alone"
        );
        ensure!(
            !cname || dns.routing_policy == Some(RoutingPolicy::Weighted),
            code::INVALID_INPUT,
            [RoutingPolicy, Type],
            "A CNAME record takes the routing policy WEIGHTED"
        );
        Ok(())
    }

    fn passes(&self, cx: &Snapshot, filter: &api::ServiceFilter) -> bool {
        let is = |value: &str| passes(filter.condition.as_ref(), &filter.values, value);
        match filter.name {
            ServiceFilterName::ResourceOwner => is("SELF"),
            _ => is(self.namespace.as_str()) || cx.arn(&self.namespace).is_some_and(|arn| is(&arn)),
        }
    }
}

/// Those of the service with this ARN, if there is one.
pub fn records_of(cx: &Snapshot, arn: &str) -> Option<Records> {
    cx.by_arn::<Service>(arn).ok().map(|service| service.records())
}

pub fn create_service(tx: &mut Tx, input: api::CreateServiceInput) -> Result<api::CreateServiceOutput> {
    let mut dns_config = input.dns_config;
    let namespace = input.namespace_id.or_else(|| dns_config.as_ref()?.namespace_id.clone());
    let namespace =
        namespace.ok_or_else(|| error!(code::INVALID_INPUT, [NamespaceId], "A service needs a NamespaceId"))?;
    let namespace = named::<Namespace>(tx, &namespace)?;
    let name = if namespace.kind == NamespaceType::Http { input.name.clone() } else { input.name.to_lowercase() };
    let unique_name = format!("{}/{name}", namespace.id);
    if let Some(other) = tx.find_by(&NAME, &unique_name) {
        refuse!(code::SERVICE_ALREADY_EXISTS, [Name, other.id.conflict()], "Service already exists: {}", input.name);
    }
    if let Some(dns) = &mut dns_config {
        dns.namespace_id = namespace.id.shown();
        dns.routing_policy.get_or_insert(RoutingPolicy::Multivalue);
    }
    let id = new_id(tx, "srv")?;
    let settings = api::Service {
        id: id.shown(),
        arn: tx.arn(&id),
        name: Some(input.name),
        namespace_id: namespace.id.shown(),
        description: input.description,
        r#type: Some(if dns_config.is_some() && input.r#type.is_none() {
            ServiceType::DnsHttp
        } else {
            ServiceType::Http
        }),
        dns_config,
        health_check_config: input.health_check_config.map(with_defaults),
        health_check_custom_config: input
            .health_check_custom_config
            .map(|it| api::HealthCheckCustomConfig { failure_threshold: it.failure_threshold.or(Some(1)) }),
        creator_request_id: input.creator_request_id,
        create_date: Some(tx.now()),
        created_by_account: tx.owner(),
        resource_owner: tx.owner(),
        instance_count: None,
    };
    let service = Service { id, namespace: namespace.id.clone(), unique_name, settings };
    tx.admit(rules::DISCOVERY, service.check(&namespace))?;
    let tags = TAGS.requested(tx, &input.tags)?;
    Ok(api::CreateServiceOutput { service: Some(tx.create(service, tags).describe(tx)) })
}

fn with_defaults(mut check: api::HealthCheckConfig) -> api::HealthCheckConfig {
    check.failure_threshold.get_or_insert(1);
    if check.r#type != Some(HealthCheckType::Tcp) {
        check.resource_path.get_or_insert_with(|| "/".into());
    }
    check
}

/// A health check that the request leaves out is deleted.
pub fn update_service(tx: &mut Tx, input: api::UpdateServiceInput) -> Result<api::UpdateServiceOutput> {
    let mut service = Arc::unwrap_or_clone(named::<Service>(tx, &input.id)?);
    let old_records = service.records();
    set_some(&mut service.settings.description, input.service.description);
    service.settings.health_check_config = input.service.health_check_config.map(with_defaults);
    if let Some(change) = input.service.dns_config {
        service.settings.dns_config.get_or_insert_default().dns_records = change.dns_records;
    }
    admit!(
        tx,
        rules::DISCOVERY,
        service.records() == old_records,
        code::INVALID_INPUT,
        [DnsRecords, Type],
        "The types of a service's records cannot be changed"
    );
    tx.admit(rules::DISCOVERY, service.check(&*tx.get(&service.namespace)?))?;
    let service = tx.put(service);
    let operation_id = operation::succeeded(tx, OperationType::UpdateService, &[("SERVICE", service.id.as_str())])?;
    Ok(api::UpdateServiceOutput { operation_id })
}

pub fn get_service(cx: &Snapshot, input: api::GetServiceInput) -> Result<api::GetServiceOutput> {
    Ok(api::GetServiceOutput { service: Some(named::<Service>(cx, &input.id)?.describe(cx)) })
}

pub fn list_services(cx: &Snapshot, input: api::ListServicesInput) -> Result<api::ListServicesOutput> {
    let paging = paging(input.max_results, input.next_token);
    let services = paging.records::<Service>(cx).filter(|it| input.filters.iter().all(|filter| it.passes(cx, filter)));
    let (services, next_token) = paging.described(cx, services)?;
    Ok(api::ListServicesOutput { services: reshape(&services), next_token })
}

pub fn delete_service(tx: &mut Tx, input: api::DeleteServiceInput) -> Result<api::DeleteServiceOutput> {
    tx.delete::<Service>(tx.id_or_arn(Service::KIND, &input.id))?;
    Ok(api::DeleteServiceOutput::default())
}
