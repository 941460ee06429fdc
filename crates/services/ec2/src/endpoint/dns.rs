//! The DNS names of interface endpoints.

use api::VpcEndpointType as Type;
use mocklord_core::ids::Entropy;

use super::Endpoint;
use super::service::EndpointService;
use crate::prelude::*;
use crate::vpc::Vpc;

/// A service's name without AWS's namespace and region, and with its labels reversed: `api.ecr`.
fn host(name: &str) -> String {
    Vec::from_iter(name.split('.').skip(3)).into_iter().rev().collect::<Vec<_>>().join(".")
}

/// The name that private DNS takes over for one of AWS's services.
pub(super) fn aws_private_name(service: &str, region: &str) -> Option<String> {
    Some(host(service)).filter(|host| host != "dynamodb").map(|host| format!("{host}.{region}.amazonaws.com"))
}

pub(super) fn base_name(service: &str, region: &str) -> String {
    format!("{}.{region}.vpce.amazonaws.com", host(service))
}

fn private_name(cx: &Snapshot, endpoint: &Endpoint) -> Option<String> {
    match &endpoint.service {
        Some(id) => cx.find::<EndpointService>(id)?.private_name.clone(),
        None => aws_private_name(&endpoint.service_name, &endpoint.service_region),
    }
}

fn is_s3(endpoint: &Endpoint) -> bool {
    host(&endpoint.service_name) == "s3"
}

pub(super) fn entries(cx: &Snapshot, endpoint: &Endpoint) -> Vec<api::DnsEntry> {
    if endpoint.kind != Type::Interface || endpoint.interfaces.is_empty() {
        return Vec::new();
    }
    let derived = |key: &str, alphabet, length| Entropy::keyed(&[key.as_bytes()]).text(alphabet, length);
    let entry = |name: String, zone_key: &str| api::DnsEntry {
        dns_name: Some(name),
        hosted_zone_id: Some(format!("Z{}", derived(zone_key, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", 12))),
    };
    let (id, base) = (endpoint.id.as_str(), base_name(&endpoint.service_name, &endpoint.service_region));
    let label = format!("{id}-{}", derived(id, "abcdefghijklmnopqrstuvwxyz0123456789", 8));
    let zonal = endpoint.interfaces(cx).into_iter().map(|interface| format!("{label}-{}.{base}", interface.zone.name));
    let public = [format!("{label}.{base}")].into_iter().chain(zonal).map(|name| entry(name, cx.region()));
    public.chain(private_name(cx, endpoint).filter(|_| endpoint.has_private_dns).map(|name| entry(name, id))).collect()
}

/// A request that does not say gets private DNS where it can work.
pub(super) fn is_private_by_default(cx: &Snapshot, endpoint: &Endpoint) -> bool {
    endpoint.service.is_none() && !is_s3(endpoint) && check_private(cx, endpoint).is_ok()
}

pub(super) fn change(
    cx: &Snapshot,
    endpoint: &mut Endpoint,
    is_private: Option<bool>,
    asked: Option<api::DnsOptionsSpecification>,
) -> Result<()> {
    set(&mut endpoint.has_private_dns, is_private);
    let asked = asked.unwrap_or_default();
    let implied = if endpoint.kind == Type::Gateway {
        api::DnsRecordIpType::ServiceDefined
    } else {
        endpoint.address_type.as_str().into()
    };
    let can_be_inbound_only = endpoint.has_private_dns && is_s3(endpoint);
    let dns = &mut endpoint.dns;
    dns.dns_record_ip_type = asked.dns_record_ip_type.or(dns.dns_record_ip_type.take()).or(Some(implied));
    let is_inbound_only =
        asked.private_dns_only_for_inbound_resolver_endpoint.or(dns.private_dns_only_for_inbound_resolver_endpoint);
    dns.private_dns_only_for_inbound_resolver_endpoint = can_be_inbound_only.then_some(is_inbound_only.unwrap_or(true));
    if asked.private_dns_preference.is_some() {
        (dns.private_dns_preference, dns.private_dns_specified_domains) =
            (asked.private_dns_preference, asked.private_dns_specified_domains);
    }
    if endpoint.has_private_dns {
        cx.admit(rules::PRIVATE_DNS, check_private(cx, endpoint))?;
    }
    Ok(())
}

fn check_private(cx: &Snapshot, endpoint: &Endpoint) -> Result<()> {
    let (vpc, siblings) = (cx.get::<Vpc>(&endpoint.vpc)?, endpoint.siblings(cx));
    ensure!(
        endpoint.kind == Type::Interface,
        code::INVALID_PARAMETER,
        [PrivateDnsEnabled, VpcEndpointType],
        "Private DNS can only be enabled for endpoints of type Interface"
    );
    let Some(name) = private_name(cx, endpoint) else {
        refuse!(
            code::INVALID_PARAMETER,
            [PrivateDnsEnabled, ServiceName],
            "Private DNS can't be enabled because the service {} does not provide a private DNS name.",
            endpoint.service_name
        )
    };
    ensure!(
        vpc.has_dns_support && vpc.has_dns_hostnames,
        code::INVALID_PARAMETER,
        [PrivateDnsEnabled, VpcId, EnableDnsSupport, EnableDnsHostnames],
        "Enabling private DNS requires both enableDnsSupport and enableDnsHostnames VPC attributes set to true for {}",
        vpc.id
    );
    ensure!(
        siblings.iter().all(|other| !other.has_private_dns),
        code::INVALID_PARAMETER,
        [PrivateDnsEnabled, ServiceName, VpcId],
        "private-dns-enabled cannot be set because there is already a conflicting DNS domain for {name} in the VPC {}",
        vpc.id
    );
    let needs_gateway = endpoint.dns.private_dns_only_for_inbound_resolver_endpoint == Some(true);
    ensure!(
        !needs_gateway || siblings.iter().any(|other| other.kind == Type::Gateway),
        code::INVALID_PARAMETER,
        [PrivateDnsOnlyForInboundResolverEndpoint, VpcId],
        "To set PrivateDnsOnlyForInboundResolverEndpoint to true, the VPC {} must have a Gateway endpoint for the \
         service.",
        vpc.id
    );
    Ok(())
}
