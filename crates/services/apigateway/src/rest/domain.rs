//! Custom domains and their base paths, as the first version shows them.

use super::api::{self, EndpointType};
use super::paging;
use super::patch::Paths;
use crate::domain::{BASE_PATH, Domain, Mapping};
use crate::prelude::*;
use crate::record::scoped;
use crate::v2::api::ApiMapping;

/// What stands for the empty base path.
const NONE: &str = "(none)";

/// The domain that a request names.
macro_rules! named {
    ($cx:expr, $input:ident) => {
        $cx.get::<Domain>(Domain::key(&$input.domain_name, $input.domain_name_id.given())).map(Arc::unwrap_or_clone)
    };
}

pub fn create_domain_name(tx: &mut Tx, input: api::CreateDomainNameInput) -> Result<api::DomainName> {
    let is_regional = input.endpoint_configuration.iter().any(|it| it.types.contains(&EndpointType::Regional));
    let (active, idle, misplaced) = match is_regional {
        true => ("REGIONAL", "EDGE", &input.certificate_arn),
        false => ("EDGE", "REGIONAL", &input.regional_certificate_arn),
    };
    require!(
        tx,
        DOMAIN,
        misplaced.given().is_none(),
        [certificateArn, regionalCertificateArn, endpointConfiguration],
        "Cannot import certificates for {idle} while {active} is active."
    );
    Domain::create(tx, reshape(&input))
}

pub fn get_domain_name(cx: &Snapshot, input: api::GetDomainNameInput) -> Result<api::DomainName> {
    Ok(named!(cx, input)?.describe(cx))
}

pub fn get_domain_names(cx: &Snapshot, input: api::GetDomainNamesInput) -> Result<api::GetDomainNamesOutput> {
    let paging = paging(input.limit, input.position);
    let (items, position) = paging.described(cx, paging.records::<Domain>(cx))?;
    Ok(api::GetDomainNamesOutput { items, position })
}

pub fn update_domain_name(tx: &mut Tx, input: api::UpdateDomainNameInput) -> Result<api::DomainName> {
    const PATHS: Paths = Paths {
        replaced: "endpointAccessMode managementPolicy policy routingMode securityPolicy",
        open: "certificateArn certificateName endpointConfiguration mutualTlsAuthentication \
               ownershipVerificationCertificateArn regionalCertificateArn regionalCertificateName",
    };
    let mut domain = named!(tx, input)?;
    PATHS.patch(tx, &mut domain.settings, &input.patch_operations)?;
    domain.mutual_tls_authentication.take_if(|it| it.truststore_uri.is_none());
    domain.save(tx)
}

pub fn delete_domain_name(tx: &mut Tx, input: api::DeleteDomainNameInput) -> Result<()> {
    named!(tx, input)?.delete(tx)
}

fn shown(mapping: ApiMapping) -> api::BasePathMapping {
    let base_path = Some(mapping.api_mapping_key.given().unwrap_or(NONE).into());
    api::BasePathMapping { base_path, rest_api_id: mapping.api_id, stage: mapping.stage }
}

fn key_of(base_path: &str) -> &str {
    if base_path == NONE { "" } else { base_path }
}

fn stored(cx: &Snapshot, mapping: api::BasePathMapping) -> Result<ApiMapping> {
    let key = key_of(mapping.base_path.or_empty());
    require!(
        cx,
        DOMAIN,
        !key.contains('/'),
        [basePath],
        "API Gateway V1 doesn't support the slash character (/) in base path mappings. To create a multi-level base path mapping, use API Gateway V2."
    );
    Ok(ApiMapping {
        api_id: mapping.rest_api_id,
        api_mapping_id: None,
        api_mapping_key: Some(key.into()),
        stage: mapping.stage,
    })
}

fn mapping_at(cx: &Snapshot, domain: &Domain, base_path: &str) -> Result<Mapping> {
    let mapping = cx.find_by(&BASE_PATH, scoped(&domain.id, key_of(base_path)));
    mapping.map(Arc::unwrap_or_clone).ok_or_else(|| Mapping::KIND.not_found(base_path))
}

pub fn create_base_path_mapping(tx: &mut Tx, input: api::CreateBasePathMappingInput) -> Result<api::BasePathMapping> {
    let domain = named!(tx, input)?;
    let wanted =
        api::BasePathMapping { base_path: input.base_path, rest_api_id: Some(input.rest_api_id), stage: input.stage };
    let settings = stored(tx, wanted)?;
    Mapping::new(tx, domain.id, settings)?.save(tx).map(shown)
}

pub fn get_base_path_mapping(cx: &Snapshot, input: api::GetBasePathMappingInput) -> Result<api::BasePathMapping> {
    Ok(shown(mapping_at(cx, &named!(cx, input)?, &input.base_path)?.settings))
}

pub fn get_base_path_mappings(
    cx: &Snapshot,
    input: api::GetBasePathMappingsInput,
) -> Result<api::GetBasePathMappingsOutput> {
    let (mappings, position) = Mapping::page(cx, named!(cx, input)?.id.as_str(), &paging(input.limit, input.position))?;
    Ok(api::GetBasePathMappingsOutput { items: mappings.into_iter().map(shown).collect(), position })
}

pub fn update_base_path_mapping(tx: &mut Tx, input: api::UpdateBasePathMappingInput) -> Result<api::BasePathMapping> {
    let mut mapping = mapping_at(tx, &named!(tx, input)?, &input.base_path)?;
    let mut wanted = shown(mapping.settings);
    Paths::replacing("basePath restapiId stage").patch(tx, &mut wanted, &input.patch_operations)?;
    mapping.settings = stored(tx, wanted)?;
    mapping.save(tx).map(shown)
}

pub fn delete_base_path_mapping(tx: &mut Tx, input: api::DeleteBasePathMappingInput) -> Result<()> {
    mapping_at(tx, &named!(tx, input)?, &input.base_path)?.delete(tx)
}
