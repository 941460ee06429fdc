//! What a distribution shows its viewers: its names, its certificate, its error pages, and who is kept out.

use mocklord_core::arn::Arn;
use mocklord_core::prelude::*;
use mocklord_core::rules::{ACM_REFERENCE, WAF_REFERENCE};
use mocklord_core::scope::Scope;
use mocklord_core::text::is_domain;

use super::api::{self, CertificateSource, GeoRestrictionType, MinimumProtocolVersion};
use super::code::{self, INVALID_ARGUMENT as INVALID, INVALID_VIEWER_CERTIFICATE as BAD_CERTIFICATE};
use super::{at_home, given, rules};

const ERROR_CODES: [i32; 11] = [400, 403, 404, 405, 414, 416, 500, 501, 502, 503, 504];
const UNUSABLE: &str = "The specified SSL certificate doesn't exist, isn't in us-east-1 region, isn't valid, or doesn't include a valid certificate chain.";

pub fn aliases(config: &api::DistributionConfig) -> &[String] {
    config.aliases.as_ref().map_or(&[], |aliases| &aliases.items)
}

/// With its own certificate, CloudFront always takes the oldest protocol.
pub fn fill_defaults(certificate: &mut api::ViewerCertificate) {
    let own = [
        (&certificate.acm_certificate_arn, CertificateSource::Acm),
        (&certificate.iam_certificate_id, CertificateSource::Iam),
    ];
    let own = own.into_iter().find_map(|(id, source)| Some((given(id)?.to_owned(), source)));
    if own.is_none() {
        certificate.minimum_protocol_version = None;
    }
    certificate.minimum_protocol_version.get_or_insert(MinimumProtocolVersion::TlSv1);
    certificate.cloud_front_default_certificate.get_or_insert(false);
    certificate.certificate_source =
        Some(own.as_ref().map_or(CertificateSource::Cloudfront, |(_, source)| source.clone()));
    certificate.certificate = own.map(|(id, _)| id);
}

pub fn admit(cx: &Snapshot, config: &api::DistributionConfig) -> Result<()> {
    cx.admit(rules::DISTRIBUTION, check_names(config))?;
    cx.admit(rules::DISTRIBUTION, check_error_pages(config))?;
    cx.admit(rules::DISTRIBUTION, check_countries(config))?;
    if let Some(arn) = config.viewer_certificate.as_ref().and_then(|it| given(&it.acm_certificate_arn)) {
        admit_certificate(cx, arn, aliases(config))?;
    }
    given(&config.web_acl_id).map_or(Ok(()), |acl| admit_web_acl(cx, acl))
}

fn check_names(config: &api::DistributionConfig) -> Result<()> {
    for alias in aliases(config) {
        ensure!(
            is_domain(&alias.replace('_', "a")) && *alias == alias.to_lowercase(),
            INVALID,
            [Aliases, About::value(alias)],
            "The parameter CNAME contains one or more parameters that are not valid: {alias}"
        );
    }
    let certificate = config.viewer_certificate.clone().unwrap_or_default();
    let is_own = certificate.certificate.is_some();
    ensure!(
        is_own != (certificate.cloud_front_default_certificate == Some(true)),
        BAD_CERTIFICATE,
        [ACMCertificateArn, IAMCertificateId, CloudFrontDefaultCertificate],
        "Your ViewerCertificate needs exactly one of ACMCertificateArn, IAMCertificateId, or CloudFrontDefaultCertificate."
    );
    ensure!(
        is_own || aliases(config).is_empty(),
        BAD_CERTIFICATE,
        [Aliases, ACMCertificateArn, CloudFrontDefaultCertificate],
        "To add an alternate domain name (CNAME) to a CloudFront distribution, you must attach a trusted certificate that validates your authorization to use the domain name."
    );
    ensure!(
        !is_own || certificate.ssl_support_method.is_some(),
        INVALID,
        [SSLSupportMethod],
        "The parameter ViewerCertificate with a certificate of your own needs an SSLSupportMethod."
    );
    ensure!(
        given(&certificate.acm_certificate_arn)
            .is_none_or(|arn| Arn::parse(arn).is_some_and(|arn| arn.region == Scope::EDGE_REGION)),
        BAD_CERTIFICATE,
        [ACMCertificateArn, About::Region],
        "{UNUSABLE}"
    );
    Ok(())
}

fn admit_certificate(cx: &Snapshot, arn: &str, aliases: &[String]) -> Result<()> {
    let certificate = at_home(cx).view::<views::Certificate>(arn);
    admit!(
        cx,
        ACM_REFERENCE,
        certificate.is_some(),
        BAD_CERTIFICATE,
        [ACMCertificateArn, known::CERTIFICATE.missing(arn)],
        "{UNUSABLE}"
    );
    let Some(certificate) = certificate else { return Ok(()) };
    admit!(
        cx,
        ACM_REFERENCE,
        certificate.is_issued,
        BAD_CERTIFICATE,
        [ACMCertificateArn],
        "{UNUSABLE} It is not issued yet."
    );
    for alias in aliases {
        admit!(
            cx,
            ACM_REFERENCE,
            certificate.covers(alias),
            BAD_CERTIFICATE,
            [Aliases, ACMCertificateArn, DomainName, About::parameter("SubjectAlternativeNames"), About::value(alias)],
            "The certificate that is attached to your distribution doesn't cover the alternate domain name (CNAME) that you're trying to add: {alias}"
        );
    }
    Ok(())
}

/// A text that is no ARN is the ID of a web ACL of WAF Classic, unless one of WAFv2 has it.
fn admit_web_acl(cx: &Snapshot, acl: &str) -> Result<()> {
    let (is_usable, cause) = match Arn::parse(acl) {
        Some(arn) if arn.resource.starts_with("global/") => {
            (cx.has_arn(known::WEB_ACL, acl), known::WEB_ACL.missing(acl))
        }
        Some(_) => (false, About::parameter("Scope")),
        None => (!at_home(cx).has(known::WEB_ACL, acl), About::value(acl)),
    };
    admit!(
        cx,
        WAF_REFERENCE,
        is_usable,
        code::INVALID_WEB_ACL_ID,
        [WebACLId, (cause)],
        "Web ACL is not accessible by the requester. It has to be the ARN of one with the scope CLOUDFRONT: {acl}"
    );
    Ok(())
}

fn check_error_pages(config: &api::DistributionConfig) -> Result<()> {
    for page in config.custom_error_responses.iter().flat_map(|it| &it.items) {
        let status = page.error_code.unwrap_or_default();
        ensure!(
            ERROR_CODES.contains(&status),
            code::INVALID_ERROR_CODE,
            [ErrorCode],
            "The specified error code {status} is not valid."
        );
        let path = given(&page.response_page_path);
        ensure!(
            path.is_some() == given(&page.response_code).is_some(),
            INVALID,
            [ResponsePagePath, ResponseCode],
            "Your request must specify both ResponsePagePath and ResponseCode together or both should be empty."
        );
        ensure!(
            path.is_none_or(|path| path.starts_with('/')),
            code::INVALID_RELATIVE_PATH,
            [ResponsePagePath],
            "The relative path is too big, is not URL-encoded, or does not begin with a slash (/)."
        );
    }
    Ok(())
}

fn check_countries(config: &api::DistributionConfig) -> Result<()> {
    let Some(restriction) = config.restrictions.as_ref().and_then(|it| it.geo_restriction.as_ref()) else {
        return Ok(());
    };
    ensure!(
        (restriction.restriction_type == Some(GeoRestrictionType::None)) == restriction.items.is_empty(),
        code::INVALID_GEO_RESTRICTION_PARAMETER,
        [RestrictionType, Items],
        "The specified geo restriction parameter is not valid: a whitelist or a blacklist has locations, and none has none."
    );
    for country in &restriction.items {
        // The United Kingdom is GB.
        ensure!(
            country.len() == 2 && country.chars().all(|c| c.is_ascii_alphabetic()) && country != "UK",
            code::INVALID_LOCATION_CODE,
            [Items, About::value(country)],
            "The specified location code {country} is not valid."
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn an_alias_is_covered_by_a_certificate_and_taken_once() {
        let aws = Aws::start();
        let request = json!({"DomainName": "*.example.com", "ValidationMethod": "EMAIL"});
        let arn = aws.ok("RequestCertificate", request.clone())["CertificateArn"].clone();
        let far = aws.in_region("eu-west-1").ok("RequestCertificate", request)["CertificateArn"].clone();
        let site = |alias: &str, arn: &Json| {
            let certificate = json!({"ACMCertificateArn": arn, "SSLSupportMethod": "sni-only"});
            distribution(
                json!({"CallerReference": alias, "Aliases": list(json!([alias])), "ViewerCertificate": certificate}),
                json!({}),
                json!({}),
            )
        };
        for (alias, arn) in [("example.com", &arn), ("a.b.example.com", &arn), ("www.example.com", &far)] {
            aws.refused("CreateDistribution", site(alias, arn), "InvalidViewerCertificate");
        }
        let created = aws.ok("CreateDistribution", site("www.example.com", &arn));
        let mut again = site("www.example.com", &arn);
        again["DistributionConfig"]["CallerReference"] = "again".into();
        aws.refused("CreateDistribution", again, "CNAMEAlreadyExists");
        let certificate = json!({"CertificateArn": arn});
        assert_eq!(
            aws.ok("DescribeCertificate", certificate.clone())["Certificate"]["InUseBy"],
            json!([created["Distribution"]["ARN"]])
        );
        aws.refused("DeleteCertificate", certificate, "ResourceInUseException");
    }

    #[test]
    fn a_web_acl_is_named_by_its_arn_and_held() {
        let aws = Aws::start();
        let visibility =
            json!({"SampledRequestsEnabled": false, "CloudWatchMetricsEnabled": false, "MetricName": "edge"});
        let acl = |scope: &str| {
            aws.ok(
                "CreateWebACL",
                json!({"Name": "edge", "Scope": scope, "DefaultAction": {"Allow": {}}, "VisibilityConfig": visibility}),
            )["Summary"]
                .clone()
        };
        let (global, regional) = (acl("CLOUDFRONT"), acl("REGIONAL"));
        let guarded = |acl: &Json| distribution(json!({"WebACLId": acl}), json!({}), json!({}));
        aws.refused("CreateDistribution", guarded(&global["Id"]), "InvalidWebACLId");
        aws.refused("CreateDistribution", guarded(&regional["ARN"]), "InvalidWebACLId");
        aws.ok("CreateDistribution", guarded(&global["ARN"]));
        let delete =
            json!({"Name": "edge", "Scope": "CLOUDFRONT", "Id": global["Id"], "LockToken": global["LockToken"]});
        aws.refused("DeleteWebACL", delete, "WAFAssociatedItemException");
    }
}
