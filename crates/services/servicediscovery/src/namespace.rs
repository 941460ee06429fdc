//! Namespaces. One for DNS has a hosted zone of Route 53's.

use mocklord_core::prelude::*;
use mocklord_route53::{self as route53, ZoneId};
use mocklord_wire::model::reshape;

use super::api::{NamespaceFilterName as Filter, NamespaceType as Type, OperationType};
use super::service::Service;
use super::tags::TAGS;
use super::{api, code, named, new_id, operation, paging, passes, quota};

/// Private ones in different VPCs can share a name.
const NAME: Alias<Namespace> = Alias::new("namespace-name");

#[derive(Debug, Clone)]
pub struct Namespace {
    pub id: Id<Self>,
    name: String,
    pub kind: Type,
    description: Option<String>,
    request: Option<String>,
    created: Timestamp,
    zone: Option<ZoneId>,
    /// That of the zone's SOA record.
    ttl: Option<i64>,
}

impl Resource for Namespace {
    const KIND: &Kind = &Kind::known(known::NAMESPACE, code::NAMESPACE_NOT_FOUND, "No namespace found with ID {}")
        .terraform(&[
            "aws_service_discovery_http_namespace",
            "aws_service_discovery_private_dns_namespace",
            "aws_service_discovery_public_dns_namespace",
        ])
        .holds_no_data()
        .assumed(&crate::assume::NAMESPACE)
        .in_use(
            code::RESOURCE_IN_USE,
            "Namespace {} has associated services; delete the services before deleting the namespace",
        );

    type Description = api::Namespace;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::Namespace {
        let dns = api::DnsProperties {
            hosted_zone_id: self.zone.as_ref().and_then(Id::shown),
            soa: Some(api::SOA { ttl: self.ttl }),
        };
        let http = api::HttpProperties { http_name: Some(self.name.clone()) };
        api::Namespace {
            id: self.id.shown(),
            arn: cx.arn(&self.id),
            name: Some(self.name.clone()),
            r#type: Some(self.kind.clone()),
            description: self.description.clone(),
            creator_request_id: self.request.clone(),
            create_date: Some(self.created),
            resource_owner: cx.owner(),
            service_count: cx.count_linked::<Service, _>(&self.id).try_into().ok(),
            properties: Some(api::NamespaceProperties { dns_properties: Some(dns), http_properties: Some(http) }),
        }
    }

    fn links(&self, links: &mut Links) {
        links.alias(&NAME, &self.name);
        self.zone.iter().for_each(|zone| links.mentions(zone));
    }
}

impl Namespace {
    fn new(
        tx: &mut Tx,
        kind: Type,
        name: String,
        description: Option<String>,
        request: Option<String>,
    ) -> Result<Self> {
        let can_share_name = |other: &Self| kind == Type::DnsPrivate || other.kind != kind;
        if let Some(other) = tx.all_by(&NAME, &name).find(|other| !can_share_name(other)) {
            refuse!(code::NAMESPACE_ALREADY_EXISTS, [Name, other.id.conflict()], "Namespace {name} already exists");
        }
        let total = tx.count::<Self>() + 1;
        tx.admit_quota(quota::NAMESPACES, total, code::RESOURCE_LIMIT_EXCEEDED, "The account has too many namespaces")?;
        Ok(Self { id: new_id(tx, "ns")?, name, kind, description, request, created: tx.now(), zone: None, ttl: None })
    }

    /// Gives the ID of the operation, which fails if the VPC has a zone of this name.
    fn create(mut self, tx: &mut Tx, vpc: Option<&str>, tags: &[api::Tag]) -> Result<Option<String>> {
        let tags = TAGS.requested(tx, tags)?;
        if self.kind != Type::Http {
            match route53::create_managed_zone(tx, &self.name, vpc, self.id.as_str()) {
                Ok(zone) => self.zone = Some(zone),
                Err(error) if error.code() == route53::CONFLICTING_DOMAIN_EXISTS => {
                    return operation::failed(tx, OperationType::CreateNamespace, "CANNOT_CREATE_HOSTED_ZONE", &error);
                }
                Err(error) => return Err(error.with_code(code::INVALID_INPUT).also_about(About::parameter("Vpc"))),
            }
        }
        let namespace = tx.create(self, tags);
        namespace.finish(tx, OperationType::CreateNamespace)
    }

    fn update(
        tx: &mut Tx,
        reference: &str,
        kind: Type,
        description: Option<String>,
        ttl: Option<i64>,
    ) -> Result<Option<String>> {
        let mut namespace = Arc::unwrap_or_clone(named::<Self>(tx, reference)?);
        ensure!(
            namespace.kind == kind,
            code::INVALID_INPUT,
            [Id],
            "The namespace {reference} is not of the type {kind}"
        );
        set_some(&mut namespace.description, description);
        set_some(&mut namespace.ttl, ttl);
        let namespace = tx.put(namespace);
        namespace.finish(tx, OperationType::UpdateNamespace)
    }

    fn finish(&self, tx: &mut Tx, kind: OperationType) -> Result<Option<String>> {
        operation::succeeded(tx, kind, &[("NAMESPACE", self.id.as_str())])
    }

    fn passes(&self, filter: &api::NamespaceFilter) -> bool {
        let value = match filter.name {
            Filter::Type => self.kind.as_str(),
            Filter::ResourceOwner => "SELF",
            _ => &self.name,
        };
        passes(filter.condition.as_ref(), &filter.values, value)
    }
}

/// That of the namespace with this name or ARN. One of another account is taken to be shared with the caller.
pub fn namespace_arn(cx: &Snapshot, reference: &str) -> Option<String> {
    match (cx.local_id(Namespace::KIND, reference), Namespace::KIND.id_in(reference)) {
        (Some(id), _) => cx.arn(&cx.find::<Namespace>(id)?.id),
        (None, Some(_)) => Some(reference.into()),
        (None, None) => cx.arn(&cx.find_by(&NAME, reference)?.id),
    }
}

/// The ARN of the namespace with this name, which is made for HTTP if there is none.
pub fn provide_namespace(tx: &mut Tx, name: &str) -> Result<Option<String>> {
    if tx.find_by(&NAME, name).is_none() {
        let namespace = Namespace::new(tx, Type::Http, name.into(), None, None)?;
        tx.put(namespace);
    }
    Ok(namespace_arn(tx, name))
}

pub fn create_http_namespace(
    tx: &mut Tx,
    input: api::CreateHttpNamespaceInput,
) -> Result<api::CreateHttpNamespaceOutput> {
    let namespace = Namespace::new(tx, Type::Http, input.name, input.description, input.creator_request_id)?;
    Ok(api::CreateHttpNamespaceOutput { operation_id: namespace.create(tx, None, &input.tags)? })
}

pub fn create_private_dns_namespace(
    tx: &mut Tx,
    input: api::CreatePrivateDnsNamespaceInput,
) -> Result<api::CreatePrivateDnsNamespaceOutput> {
    let mut namespace = Namespace::new(tx, Type::DnsPrivate, input.name, input.description, input.creator_request_id)?;
    namespace.ttl = input.properties.and_then(|it| it.dns_properties.soa.ttl).or(Some(15));
    Ok(api::CreatePrivateDnsNamespaceOutput { operation_id: namespace.create(tx, Some(&input.vpc), &input.tags)? })
}

pub fn create_public_dns_namespace(
    tx: &mut Tx,
    input: api::CreatePublicDnsNamespaceInput,
) -> Result<api::CreatePublicDnsNamespaceOutput> {
    let mut namespace = Namespace::new(tx, Type::DnsPublic, input.name, input.description, input.creator_request_id)?;
    namespace.ttl = input.properties.and_then(|it| it.dns_properties.soa.ttl).or(Some(60));
    Ok(api::CreatePublicDnsNamespaceOutput { operation_id: namespace.create(tx, None, &input.tags)? })
}

pub fn update_http_namespace(
    tx: &mut Tx,
    input: api::UpdateHttpNamespaceInput,
) -> Result<api::UpdateHttpNamespaceOutput> {
    let operation_id = Namespace::update(tx, &input.id, Type::Http, Some(input.namespace.description), None)?;
    Ok(api::UpdateHttpNamespaceOutput { operation_id })
}

pub fn update_private_dns_namespace(
    tx: &mut Tx,
    input: api::UpdatePrivateDnsNamespaceInput,
) -> Result<api::UpdatePrivateDnsNamespaceOutput> {
    let ttl = input.namespace.properties.map(|it| it.dns_properties.soa.ttl);
    let operation_id = Namespace::update(tx, &input.id, Type::DnsPrivate, input.namespace.description, ttl)?;
    Ok(api::UpdatePrivateDnsNamespaceOutput { operation_id })
}

pub fn update_public_dns_namespace(
    tx: &mut Tx,
    input: api::UpdatePublicDnsNamespaceInput,
) -> Result<api::UpdatePublicDnsNamespaceOutput> {
    let ttl = input.namespace.properties.map(|it| it.dns_properties.soa.ttl);
    let operation_id = Namespace::update(tx, &input.id, Type::DnsPublic, input.namespace.description, ttl)?;
    Ok(api::UpdatePublicDnsNamespaceOutput { operation_id })
}

pub fn get_namespace(cx: &Snapshot, input: api::GetNamespaceInput) -> Result<api::GetNamespaceOutput> {
    Ok(api::GetNamespaceOutput { namespace: Some(named::<Namespace>(cx, &input.id)?.describe(cx)) })
}

pub fn list_namespaces(cx: &Snapshot, input: api::ListNamespacesInput) -> Result<api::ListNamespacesOutput> {
    let paging = paging(input.max_results, input.next_token);
    let namespaces = paging.records::<Namespace>(cx).filter(|it| input.filters.iter().all(|filter| it.passes(filter)));
    let (namespaces, next_token) = paging.described(cx, namespaces)?;
    Ok(api::ListNamespacesOutput { namespaces: reshape(&namespaces), next_token })
}

pub fn delete_namespace(tx: &mut Tx, input: api::DeleteNamespaceInput) -> Result<api::DeleteNamespaceOutput> {
    let namespace = tx.delete::<Namespace>(tx.id_or_arn(Namespace::KIND, &input.id))?;
    if let Some(zone) = &namespace.zone {
        route53::delete_managed_zone(tx, zone).map_err(|error| error.with_code(code::RESOURCE_IN_USE))?;
    }
    Ok(api::DeleteNamespaceOutput { operation_id: namespace.finish(tx, OperationType::DeleteNamespace)? })
}
