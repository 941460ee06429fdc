//! Custom domains and their mappings. Each is one resource, whichever version shows it.

use mocklord_core::ids::Entropy;
use mocklord_core::rules::{ACM_REFERENCE, NAME_FORMAT};
use mocklord_core::scope::Scope;
use mocklord_core::text::{UPPER_BASE32, is_domain};

use crate::prelude::*;
use crate::record::scoped;
use crate::rest::api::{self, EndpointType};
use crate::v2::api::{ApiMapping, ProtocolType};
use crate::{rest, stage, v2};

const CLOUDFRONT_ZONE: &str = "Z2FDTNDATAQYW2";

pub type Domain = Record<api::DomainName>;
pub type Mapping = Record<ApiMapping>;

pub const BASE_PATH: Alias<Mapping> = Alias::new("base-path");

impl Settings for api::DomainName {
    const KIND: &Kind =
        &Kind::new("apigateway:domainname", code::NOT_FOUND, "Invalid domain name identifier specified: {}")
            .arn("apigateway:{region}::/domainnames/{id}")
            .terraform(&["aws_api_gateway_domain_name", "aws_apigatewayv2_domain_name"])
            .holds_no_data();

    type Owner = ();

    fn admit(domain: &Domain, cx: &Snapshot) -> Result<()> {
        let name = domain.domain_name.or_empty();
        require!(cx, NAME_FORMAT, is_domain(name), [domainName, DomainName], "The domain name '{name}' is not valid.");
        domain.admit_certificate(cx)?;
        cx.note_gap(format_args!("whether another account has the API domain {name}"));
        if let Some(uri) = domain.mutual_tls_authentication.as_ref().and_then(|it| it.truststore_uri.given()) {
            require!(
                cx,
                DOMAIN,
                domain.endpoint_type() == EndpointType::Regional && !domain.takes_old_tls(),
                [
                    mutualTlsAuthentication,
                    endpointConfiguration,
                    securityPolicy,
                    MutualTlsAuthentication,
                    SecurityPolicy
                ],
                "Mutual TLS authentication is only supported for REGIONAL domain names with the security policy TLS_1_2."
            );
            require!(
                cx,
                DOMAIN,
                uri.starts_with("s3://"),
                [truststoreUri, TruststoreUri],
                "Invalid truststore URI: {uri}"
            );
            cx.note_gap(format_args!("whether the trust store {uri} exists and holds valid certificates"));
        }
        Ok(())
    }

    fn tags(&mut self) -> Option<&mut TagMap> {
        Some(&mut self.tags)
    }

    fn show(domain: &mut Domain, cx: &Snapshot) {
        let mut entropy = Entropy::keyed(&[cx.scope().arn("apigateway", &domain.id).as_bytes()]);
        let label = entropy.text(UPPER_BASE32, 13).to_lowercase();
        domain.domain_name_arn = cx.arn(&domain.id);
        domain.domain_name_status = Some(api::DomainNameStatus::Available);
        match domain.endpoint_type() {
            EndpointType::Edge => {
                domain.distribution_domain_name = Some(format!("d{label}.cloudfront.net"));
                domain.distribution_hosted_zone_id = Some(CLOUDFRONT_ZONE.into());
            }
            EndpointType::Private => {
                domain.domain_name_arn = Some(cx.scope().arn("apigateway", format_args!("/domainnames/{}", domain.id)));
                domain.policy = domain.policy.given().map(rest::escaped);
            }
            _ => {
                let zone = Entropy::keyed(&[b"execute-api", cx.region().as_bytes()]).text(UPPER_BASE32, 13);
                domain.regional_domain_name = Some(format!("d-{label:.10}.execute-api.{}.amazonaws.com", cx.region()));
                domain.regional_hosted_zone_id = Some(format!("Z{zone}"));
            }
        }
    }

    fn links(domain: &Domain, links: &mut Links) {
        let certificates = [&domain.certificate_arn, &domain.regional_certificate_arn];
        certificates.into_iter().flatten().for_each(|arn| links.holds_elsewhere(known::CERTIFICATE, arn));
    }
}

impl Domain {
    /// A private domain has an ID beside its name, since several may have one name.
    pub fn key(name: &str, id: Option<&str>) -> String {
        id.map_or_else(|| name.into(), |id| format!("{name}+{id}"))
    }

    pub fn create(tx: &mut Tx, mut settings: api::DomainName) -> Result<api::DomainName> {
        let endpoint = settings.endpoint_configuration.get_or_insert_default();
        if endpoint.types.is_empty() {
            endpoint.types.push(EndpointType::Edge);
        }
        let is_private = endpoint.types.contains(&EndpointType::Private);
        endpoint.ip_address_type.get_or_insert(rest::default_address_type(is_private));
        if is_private {
            settings.domain_name_id = Some(tx.generate("domain-name-id", |entropy| entropy.hex(10))?);
        }
        settings.security_policy.get_or_insert(api::SecurityPolicy::Tls12);
        settings.routing_mode.get_or_insert(api::RoutingMode::BasePathMappingOnly);
        settings.certificate_upload_date = Some(tx.now());
        let id = Id::new(Self::key(settings.domain_name.or_empty(), settings.domain_name_id.given()));
        let domain = Self { id, owner: (), settings };
        ensure!(
            domain.stored(tx).is_none(),
            code::BAD_REQUEST,
            [domain.id.conflict()],
            "The domain name you provided already exists."
        );
        domain.save(tx)
    }

    pub fn endpoint_type(&self) -> EndpointType {
        self.endpoint_configuration.as_ref().and_then(|it| it.types.first().cloned()).unwrap_or(EndpointType::Edge)
    }

    fn takes_old_tls(&self) -> bool {
        self.security_policy == Some(api::SecurityPolicy::Tls10)
    }

    fn admit_certificate(&self, cx: &Snapshot) -> Result<()> {
        let kind = self.endpoint_type();
        let (arn, uploaded) = match kind {
            EndpointType::Regional => (&self.regional_certificate_arn, &self.regional_certificate_name),
            _ => (&self.certificate_arn, &self.certificate_name),
        };
        require!(
            cx,
            DOMAIN,
            arn.given().or(uploaded.given()).is_some(),
            [certificateArn, regionalCertificateArn, endpointConfiguration, DomainNameConfigurations],
            "A certificate was not provided for the endpoint type {kind}."
        );
        let Some(arn) = arn.given() else { return Ok(()) };
        let region = if kind == EndpointType::Edge { Scope::EDGE_REGION } else { cx.region() };
        require!(
            cx,
            DOMAIN,
            Arn::parse(arn).is_some_and(|arn| arn.service == "acm" && arn.region == region),
            [certificateArn, regionalCertificateArn, CertificateArn, About::value(arn)],
            "Invalid certificate ARN: {arn}. Certificate must be in '{region}'."
        );
        let certificate = cx.at(Scope::new(cx.scope().account, region)).view::<views::Certificate>(arn);
        require!(
            cx,
            ACM_REFERENCE,
            certificate.as_ref().is_some_and(|it| it.is_issued),
            [certificateArn, regionalCertificateArn, CertificateArn, known::CERTIFICATE.missing(arn)],
            "The specified SSL certificate {arn} doesn't exist, isn't valid, or doesn't include a valid certificate chain."
        );
        let name = self.domain_name.or_empty();
        require!(
            cx,
            DOMAIN,
            certificate.is_none_or(|it| it.covers(name)),
            [domainName, certificateArn, regionalCertificateArn, DomainName, CertificateArn],
            "The domain name to be created, {name}, is not covered by the provided certificate."
        );
        Ok(())
    }
}

impl Settings for ApiMapping {
    const KIND: &Kind =
        &Kind::new("apigateway:mapping", code::NOT_FOUND, "Invalid base path mapping identifier specified: {}")
            .arn("apigateway:{region}::/domainnames/*/apimappings/{id}")
            .terraform(&["aws_apigatewayv2_api_mapping", "aws_api_gateway_base_path_mapping"])
            .holds_no_data();

    type Owner = Id<Domain>;

    fn admit(mapping: &Mapping, cx: &Snapshot) -> Result<()> {
        let path = mapping.api_mapping_key.or_empty();
        require!(
            cx,
            NAME_FORMAT,
            path.is_empty() || path.split('/').all(|part| !part.is_empty() && is_made_of(part, "$-_.+!*'()")),
            [basePath, ApiMappingKey],
            "The base path '{path}' may contain only letters, numbers and $-_.+!*'(), with single slashes between its parts."
        );
        if let Some(other) = mapping.rival(cx, &BASE_PATH, path) {
            refuse!(
                code::CONFLICT,
                [basePath, ApiMappingKey, other.id.conflict()],
                "Base path already exists for this domain name"
            );
        }
        mapping.admit_stage(cx)?;
        mapping.admit_protocol(cx)
    }

    fn show(mapping: &mut Mapping, _: &Snapshot) {
        mapping.api_mapping_id = mapping.id.shown();
    }

    fn links(mapping: &Mapping, links: &mut Links) {
        links.alias(&BASE_PATH, scoped(&mapping.owner, mapping.api_mapping_key.or_empty()));
        let api = mapping.api_id.or_empty();
        links.holds(&Id::<rest::RestApi>::new(api));
        links.holds(&Id::<v2::Api>::new(api));
        if let Some(name) = mapping.stage.given() {
            links.holds(&stage::id::<rest::Stage>(api, name));
            links.holds(&stage::id::<v2::Stage>(api, name));
        }
    }
}

impl Mapping {
    /// None for a REST API.
    fn protocol(&self, cx: &Snapshot) -> Option<ProtocolType> {
        cx.find::<v2::Api>(self.api_id.or_empty())?.protocol_type.clone()
    }

    fn admit_stage(&self, cx: &Snapshot) -> Result<()> {
        let api = self.api_id.or_empty();
        require!(
            cx,
            PARTS,
            cx.find::<rest::RestApi>(api).is_some() || cx.find::<v2::Api>(api).is_some(),
            [restApiId, ApiId, rest::RestApi::KIND.missing(api)],
            "Invalid REST API identifier specified: {api}"
        );
        let Some(name) = self.stage.given() else { return Ok(()) };
        let (of_rest, of_v2) = (stage::id::<rest::Stage>(api, name), stage::id::<v2::Stage>(api, name));
        let kind = if self.protocol(cx).is_some() { v2::Stage::KIND } else { rest::Stage::KIND };
        require!(
            cx,
            PARTS,
            cx.find::<rest::Stage>(&of_rest).is_some() || cx.find::<v2::Stage>(&of_v2).is_some(),
            [stage, Stage, kind.missing(&of_rest)],
            "Invalid stage identifier specified: {name}"
        );
        Ok(())
    }

    fn admit_protocol(&self, cx: &Snapshot) -> Result<()> {
        let (domain, protocol) = (cx.get::<Domain>(&self.owner)?, self.protocol(cx));
        require!(
            cx,
            DOMAIN,
            protocol.is_none() || domain.endpoint_type() == EndpointType::Regional,
            [ApiId, DomainName, restApiId, domainName],
            "Only REGIONAL domain names can be mapped to HTTP and WebSocket APIs."
        );
        require!(
            cx,
            DOMAIN,
            protocol != Some(ProtocolType::Http) || !domain.takes_old_tls(),
            [ApiId, DomainName, restApiId, domainName],
            "HTTP APIs can only be mapped to domain names with the security policy TLS_1_2."
        );
        let is_socket = |mapping: &Self| mapping.protocol(cx) == Some(ProtocolType::Websocket);
        for other in Self::all_in(cx, &self.owner).iter().filter(|other| other.id != self.id) {
            require!(
                cx,
                DOMAIN,
                is_socket(other) == is_socket(self),
                [ApiId, restApiId, other.id.conflict()],
                "Mixing of WebSocket APIs with REST or HTTP APIs on the same domain name is not supported."
            );
        }
        Ok(())
    }
}
