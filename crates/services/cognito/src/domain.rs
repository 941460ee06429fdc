//! The domains at which a pool's pages are served: one with a prefix of Cognito's, and one of the user's own.

use mocklord_core::arn::Arn;
use mocklord_core::prelude::*;
use mocklord_core::rules::ACM_REFERENCE;
use mocklord_core::scope::Scope;
use mocklord_core::text::is_domain;

use super::pool::Pool;
use super::{api, code, rules};

#[derive(Debug, Clone)]
pub struct Domain {
    pub name: Id<Self>,
    pool: Id<Pool>,
    custom: Option<api::CustomDomainConfigType>,
    distribution: String,
    login_version: i32,
    routing: Option<api::RoutingType>,
}

impl Resource for Domain {
    const KIND: &Kind =
        &Kind::new("cognito-idp:user-pool-domain", code::INVALID, "No such domain or user pool exists: {}")
            .without_arn()
            .terraform(&["aws_cognito_user_pool_domain"])
            .holds_no_data()
            .takes_seconds(10)
            .named_by("Domain");

    type Description = api::DomainDescriptionType;

    fn id(&self) -> &Id<Self> {
        &self.name
    }

    fn describe(&self, cx: &Snapshot) -> api::DomainDescriptionType {
        api::DomainDescriptionType {
            aws_account_id: cx.owner(),
            cloud_front_distribution: Some(self.distribution.clone()),
            custom_domain_config: Some(self.custom.clone().unwrap_or_default()),
            domain: self.name.shown(),
            managed_login_version: Some(self.login_version),
            routing: self.routing.clone(),
            s3_bucket: Some(format!("aws-cognito-prod-{}-assets", cx.region())),
            status: cx.state_of(&self.name, api::DomainStatusType::Active),
            user_pool_id: self.pool.shown(),
            version: Some("1".into()),
        }
    }

    fn links(&self, links: &mut Links) {
        links.holds(&self.pool);
        self.certificate().into_iter().for_each(|arn| links.holds_elsewhere(known::CERTIFICATE, arn));
    }
}

impl Domain {
    pub fn is_custom(&self) -> bool {
        self.custom.is_some()
    }

    fn certificate(&self) -> Option<&str> {
        self.custom.as_ref()?.certificate_arn.as_deref()
    }

    fn of(cx: &Snapshot, pool: &str, name: &str) -> Result<Arc<Self>> {
        cx.find::<Self>(name).filter(|domain| domain.pool.as_str() == pool).ok_or_else(|| Self::KIND.not_found(name))
    }

    fn check_name(&self) -> Result<()> {
        let name = self.name.as_str();
        let is_lower_case = !name.contains(|c: char| c.is_ascii_uppercase() || c == '*');
        if self.is_custom() {
            ensure!(
                is_lower_case && is_domain(name),
                code::INVALID,
                [Domain, CustomDomainConfig],
                "Custom domain is not a valid subdomain: {name}"
            );
            return Ok(());
        }
        ensure!(
            is_lower_case && !name.contains('.') && is_domain(&format!("{name}.auth")),
            code::INVALID,
            [Domain, CustomDomainConfig],
            "The domain name contains an invalid character. Domain names can only contain lower-case letters, \
             numbers, and hyphens: {name}"
        );
        if let Some(word) = ["aws", "amazon", "cognito"].iter().find(|word| name.contains(**word)) {
            refuse!(code::INVALID, [Domain], "Domain cannot contain reserved word: {word}");
        }
        Ok(())
    }

    fn check_certificate(&self, cx: &Snapshot, arn: &str) -> Result<()> {
        let scope = Arn::parse(arn).and_then(|arn| arn.scope()).filter(|scope| scope.region == Scope::EDGE_REGION);
        let Some(scope) = scope else {
            refuse!(
                code::INVALID,
                [CertificateArn],
                "The certificate {arn} must be in the {} region.",
                Scope::EDGE_REGION
            );
        };
        let Some(certificate) = cx.at(scope).view::<views::Certificate>(arn).filter(|it| it.is_issued) else {
            refuse!(
                code::INVALID,
                [CertificateArn, known::CERTIFICATE.missing(arn)],
                "The specified SSL certificate doesn't exist, isn't in us-east-1 region, isn't valid, or doesn't \
                 include a valid certificate chain."
            );
        };
        ensure!(
            certificate.covers(self.name.as_str()),
            code::INVALID,
            [CertificateArn, Domain],
            "The certificate {arn} doesn't cover the domain {}.",
            self.name
        );
        Ok(())
    }

    fn save(self, tx: &mut Tx, state: api::DomainStatusType) -> Result<Arc<Self>> {
        tx.admit(rules::DOMAIN, self.check_name())?;
        if let Some(arn) = self.certificate() {
            tx.admit(ACM_REFERENCE, self.check_certificate(tx, arn))?;
        }
        if self.login_version == 2 {
            let pool = tx.get::<Pool>(&self.pool)?;
            tx.admit(rules::FIT, pool.check_tier(api::UserPoolTierType::Essentials, "Managed Login"))?;
        }
        let domain = tx.put(self);
        tx.begin(&domain.name, state);
        Ok(domain)
    }
}

pub fn create_user_pool_domain(
    tx: &mut Tx,
    input: api::CreateUserPoolDomainInput,
) -> Result<api::CreateUserPoolDomainOutput> {
    let pool = tx.get::<Pool>(&input.user_pool_id)?;
    let is_custom = input.custom_domain_config.is_some();
    if let Some(taken) = tx.find::<Domain>(&input.domain) {
        refuse!(code::INVALID, [Domain, taken.name.conflict()], "Domain already associated with another user pool.");
    }
    if let Some(other) = pool.domains(tx).find(|other| other.is_custom() == is_custom) {
        refuse!(code::INVALID, [UserPoolId, other.name.conflict()], "User pool already has a domain configured.");
    }
    tx.note_gap(format_args!("whether another account has taken the sign-in domain {}", input.domain));
    if let Some((_, parent)) = input.domain.split_once('.') {
        tx.note_gap(format_args!("whether {parent} has an A record, which Cognito asks of a custom domain's parent"));
    }
    let domain = Domain {
        name: Id::new(input.domain),
        pool: pool.id.clone(),
        custom: input.custom_domain_config,
        distribution: tx
            .generate("cloudfront-distribution", |entropy| format!("d{}.cloudfront.net", entropy.hex(13)))?,
        login_version: input.managed_login_version.unwrap_or(1),
        routing: input.routing,
    };
    let domain = domain.save(tx, api::DomainStatusType::Creating)?;
    Ok(api::CreateUserPoolDomainOutput {
        cloud_front_domain: is_custom.then(|| domain.distribution.clone()),
        managed_login_version: Some(domain.login_version),
        routing: domain.routing.clone(),
    })
}

pub fn update_user_pool_domain(
    tx: &mut Tx,
    input: api::UpdateUserPoolDomainInput,
) -> Result<api::UpdateUserPoolDomainOutput> {
    let mut domain = Arc::unwrap_or_clone(Domain::of(tx, &input.user_pool_id, &input.domain)?);
    set_some(&mut domain.custom, input.custom_domain_config);
    set_some(&mut domain.routing, input.routing);
    set(&mut domain.login_version, input.managed_login_version);
    let domain = domain.save(tx, api::DomainStatusType::Updating)?;
    Ok(api::UpdateUserPoolDomainOutput {
        cloud_front_domain: domain.is_custom().then(|| domain.distribution.clone()),
        managed_login_version: Some(domain.login_version),
        routing: domain.routing.clone(),
    })
}

/// One that is not there has an empty description.
pub fn describe_user_pool_domain(
    cx: &Snapshot,
    input: api::DescribeUserPoolDomainInput,
) -> Result<api::DescribeUserPoolDomainOutput> {
    let description = cx.find::<Domain>(&input.domain).map(|domain| domain.describe(cx));
    Ok(api::DescribeUserPoolDomainOutput { domain_description: Some(description.unwrap_or_default()) })
}

pub fn delete_user_pool_domain(
    tx: &mut Tx,
    input: api::DeleteUserPoolDomainInput,
) -> Result<api::DeleteUserPoolDomainOutput> {
    let domain = Domain::of(tx, &input.user_pool_id, &input.domain)?;
    tx.delete::<Domain>(&domain.name)?;
    Ok(api::DeleteUserPoolDomainOutput {})
}
