//! The services that an endpoint can be made for: AWS's, and the account's own.

use api::{ServiceType, VpcEndpointType as Type};
use mocklord_catalog::{self as catalog, Lookup};
use mocklord_core::ids::Entropy;

use super::dns;
use super::service::{self, EndpointService};
use crate::prefix_list::PrefixList;
use crate::prelude::*;

pub struct Offer {
    pub service: Option<Id<EndpointService>>,
    pub needs_acceptance: bool,
}

impl Offer {
    /// A service that is neither known nor wrong, such as one of another account, is taken to exist.
    pub fn admitted(cx: &Snapshot, region: &str, name: &str, kind: &Type) -> Result<Self> {
        let own = EndpointService::named(cx, name);
        let types = match (&own, cx.catalog().endpoint_service(region, name)) {
            (Some(own), _) => vec![own.kind()],
            (None, Lookup::Known(known)) => types_of(&known),
            (None, Lookup::Unknown) => {
                cx.note_unchecked(format_args!("the endpoint service {name}"));
                vec![ServiceType::Interface, ServiceType::GatewayLoadBalancer]
            }
            (None, Lookup::Wrong) => Vec::new(),
        };
        admit!(
            cx,
            rules::ENDPOINT_SERVICE,
            !types.is_empty(),
            code::INVALID_SERVICE_NAME,
            [ServiceName],
            "The Vpc Endpoint Service '{name}' does not exist"
        );
        admit!(
            cx,
            rules::ENDPOINT_SERVICE,
            types.contains(&kind.as_str().into()),
            code::INVALID_PARAMETER,
            [ServiceName, VpcEndpointType],
            "Endpoint type ({kind}) does not match available service types ({types:?})."
        );
        Ok(Self {
            needs_acceptance: own.as_ref().is_some_and(|own| own.needs_acceptance),
            service: own.map(|own| own.id.clone()),
        })
    }
}

fn types_of(service: &catalog::EndpointService) -> Vec<ServiceType> {
    service.gateway.then_some(ServiceType::Gateway).into_iter().chain([ServiceType::Interface]).collect()
}

/// The prefix list that a gateway endpoint routes, or a placeholder for a service that has none.
pub(super) fn prefix_list(cx: &Snapshot, service: &str) -> Id<PrefixList> {
    Id::new(
        cx.catalog()
            .prefix_list(cx.region(), service)
            .map_or_else(|| Entropy::keyed(&[service.as_bytes()]).id("pl"), |list| list.id),
    )
}

/// A service that takes both types of endpoint is listed once for each.
fn details(cx: &Snapshot, known: &catalog::EndpointService) -> Vec<api::ServiceDetail> {
    let detail = |kind: ServiceType| {
        let private_name = dns::aws_private_name(&known.name, cx.region()).filter(|_| kind == ServiceType::Interface);
        api::ServiceDetail {
            service_id: text(&known.id),
            owner: text("amazon"),
            acceptance_required: Some(false),
            vpc_endpoint_policy_supported: Some(true),
            supported_ip_address_types: vec![api::ServiceConnectivityType::Ipv4],
            private_dns_name_verification_state: private_name.as_ref().map(|_| api::DnsNameState::Verified),
            ..service::detail(cx, &known.name, kind, private_name)
        }
    };
    types_of(known).into_iter().map(detail).collect()
}

fn named(cx: &Snapshot, name: &str) -> Result<Vec<api::ServiceDetail>> {
    match (EndpointService::named(cx, name), cx.catalog().endpoint_service(cx.region(), name)) {
        (Some(own), _) => Ok(vec![own.detail(cx)]),
        (None, Lookup::Known(known)) => Ok(details(cx, &known)),
        (None, Lookup::Unknown) if !name.contains(".vpce-svc-") => {
            Ok(vec![service::detail(cx, name, ServiceType::Interface, None)])
        }
        _ => refuse!(code::INVALID_SERVICE_NAME, [ServiceNames], "The Vpc Endpoint Service '{name}' does not exist"),
    }
}

const FILTERS: Filters<api::ServiceDetail> = filters! {
    tags: tags;
    "owner" => owner,
    "service-name" => service_name,
    "service-region" => service_region,
    "service-type" => service_type.service_type,
    "supported-ip-address-types" => supported_ip_address_types,
};

pub fn describe_vpc_endpoint_services(
    cx: &Snapshot,
    input: api::DescribeVpcEndpointServicesInput,
) -> Result<api::DescribeVpcEndpointServicesOutput> {
    let mut all = Vec::new();
    for name in &input.service_names {
        all.extend(named(cx, name)?);
    }
    if input.service_names.is_empty() {
        all.extend(cx.catalog().endpoint_services(cx.region()).iter().flat_map(|known| details(cx, known)));
        all.extend(cx.all::<EndpointService>().map(|own| own.detail(cx)));
    }
    let all = paging::sorted(all, |it| {
        let types = it.service_type.iter().filter_map(|it| it.service_type.as_ref()).map(|kind| kind.as_str());
        Vec::from_iter(it.service_name.as_deref().into_iter().chain(types)).join(" ")
    });
    let paging = Paging::new(input.max_results, input.next_token);
    let (service_details, next_token) = FILTERS.page(cx, &input.filters, &paging, all)?;
    let mut service_names: Vec<_> = service_details.iter().filter_map(|it| it.service_name.clone()).collect();
    service_names.dedup();
    Ok(api::DescribeVpcEndpointServicesOutput { service_details, service_names, next_token })
}
