//! Custom domains and their mappings, as the second version shows them.

use super::api::{self, EndpointType};
use super::paging;
use crate::domain::{Domain, Mapping};
use crate::prelude::*;
use crate::rest::api as rest;

/// The two versions call a mapping by different names.
const IN_MODES: (&str, &str) = ("BASE_PATH_MAPPING", "API_MAPPING");

fn shown(domain: rest::DomainName) -> api::DomainName {
    let endpoint = domain.endpoint_configuration.clone().unwrap_or_default();
    let configuration = api::DomainNameConfiguration {
        api_gateway_domain_name: domain.regional_domain_name.clone().or(domain.distribution_domain_name.clone()),
        certificate_arn: domain.regional_certificate_arn.clone().or(domain.certificate_arn.clone()),
        certificate_name: domain.regional_certificate_name.clone().or(domain.certificate_name.clone()),
        endpoint_type: endpoint.types.first().map(|kind| kind.as_str().into()),
        hosted_zone_id: domain.regional_hosted_zone_id.clone().or(domain.distribution_hosted_zone_id.clone()),
        ip_address_type: endpoint.ip_address_type.map(|kind| kind.as_str().into()),
        ..reshape(&domain)
    };
    api::DomainName {
        api_mapping_selection_expression: Some("$request.basepath".into()),
        domain_name_configurations: vec![configuration],
        routing_mode: domain
            .routing_mode
            .as_ref()
            .map(|mode| mode.as_str().replace(IN_MODES.0, IN_MODES.1).as_str().into()),
        ..reshape(&domain)
    }
}

/// Takes over what a request of this version sets.
fn configure(cx: &Snapshot, domain: &mut rest::DomainName, wanted: api::DomainName) -> Result<()> {
    let mode = wanted.routing_mode.map(|mode| mode.as_str().replace(IN_MODES.1, IN_MODES.0).as_str().into());
    set_some(&mut domain.routing_mode, mode);
    if let Some(new) = &wanted.mutual_tls_authentication {
        let tls: rest::MutualTlsAuthentication =
            layered(&[&domain.mutual_tls_authentication.take().unwrap_or_default(), new]);
        domain.mutual_tls_authentication = tls.truststore_uri.given().is_some().then_some(tls);
    }
    let endpoint = domain.endpoint_configuration.get_or_insert_default();
    if endpoint.types.is_empty() {
        endpoint.types.push(rest::EndpointType::Regional);
    }
    let Some(configuration) = wanted.domain_name_configurations.into_iter().next() else { return Ok(()) };
    require!(
        cx,
        DOMAIN,
        configuration.endpoint_type != Some(EndpointType::Edge),
        [EndpointType],
        "EDGE endpoint type is not supported for APIGatewayV2 domainName"
    );
    set_some(&mut endpoint.ip_address_type, configuration.ip_address_type.map(|kind| kind.as_str().into()));
    set_some(&mut domain.security_policy, configuration.security_policy.map(|policy| policy.as_str().into()));
    set_some(&mut domain.regional_certificate_arn, configuration.certificate_arn);
    set_some(&mut domain.regional_certificate_name, configuration.certificate_name);
    set_given!(domain, configuration: ownership_verification_certificate_arn);
    Ok(())
}

pub fn create_domain_name(tx: &mut Tx, input: api::CreateDomainNameInput) -> Result<api::CreateDomainNameOutput> {
    let mut domain =
        rest::DomainName { domain_name: input.domain_name.clone(), tags: input.tags.clone(), ..Default::default() };
    configure(tx, &mut domain, reshape(&input))?;
    Ok(reshape(&shown(Domain::create(tx, domain)?)))
}

pub fn get_domain_name(cx: &Snapshot, input: api::GetDomainNameInput) -> Result<api::GetDomainNameOutput> {
    Ok(reshape(&shown(cx.get::<Domain>(&input.domain_name)?.describe(cx))))
}

pub fn get_domain_names(cx: &Snapshot, input: api::GetDomainNamesInput) -> Result<api::GetDomainNamesOutput> {
    let paging = paging(input.max_results, input.next_token);
    let public = paging.records::<Domain>(cx).filter(|domain| domain.domain_name_id.is_none());
    let (domains, next_token) = paging.described(cx, public)?;
    Ok(api::GetDomainNamesOutput { items: domains.into_iter().map(shown).collect(), next_token })
}

pub fn update_domain_name(tx: &mut Tx, input: api::UpdateDomainNameInput) -> Result<api::UpdateDomainNameOutput> {
    let mut domain = tx.edit::<Domain>(input.domain_name.or_empty())?;
    configure(tx, &mut domain, reshape(&input))?;
    Ok(reshape(&shown(domain.save(tx)?)))
}

pub fn delete_domain_name(tx: &mut Tx, input: api::DeleteDomainNameInput) -> Result<()> {
    tx.get::<Domain>(&input.domain_name)?.delete(tx)
}

pub fn create_api_mapping(tx: &mut Tx, input: api::CreateApiMappingInput) -> Result<api::CreateApiMappingOutput> {
    Mapping::new_in(tx, input.domain_name.or_empty(), reshape(&input))?.save_and_reply(tx)
}

pub fn get_api_mapping(cx: &Snapshot, input: api::GetApiMappingInput) -> Result<api::GetApiMappingOutput> {
    Mapping::at(cx, input.domain_name.or_empty(), &input.api_mapping_id)?.reply(cx)
}

pub fn get_api_mappings(cx: &Snapshot, input: api::GetApiMappingsInput) -> Result<api::GetApiMappingsOutput> {
    let (items, next_token) =
        Mapping::page(cx, input.domain_name.or_empty(), &paging(input.max_results, input.next_token))?;
    Ok(api::GetApiMappingsOutput { items, next_token })
}

pub fn update_api_mapping(tx: &mut Tx, input: api::UpdateApiMappingInput) -> Result<api::UpdateApiMappingOutput> {
    Mapping::at(tx, input.domain_name.or_empty(), input.api_mapping_id.or_empty())?.changed(&input).save_and_reply(tx)
}

pub fn delete_api_mapping(tx: &mut Tx, input: api::DeleteApiMappingInput) -> Result<()> {
    Mapping::at(tx, input.domain_name.or_empty(), &input.api_mapping_id)?.delete(tx)
}
