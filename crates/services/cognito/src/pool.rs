//! User pools.

use std::collections::BTreeMap;

use mocklord_core::access::Delivery;
use mocklord_core::arn::Arn;
use mocklord_core::ids::Entropy;
use mocklord_core::prelude::*;
use mocklord_core::tagging::mapped;
use mocklord_core::text::ALPHANUMERIC;
use mocklord_wire::model::reshape;

use super::api::{DeletionProtectionType, RecoveryOptionNameType, UserPoolTierType as Tier};
use super::domain::Domain;
use super::mfa::Factors;
use super::schema::Schema;
use super::tags::TAGS;
use super::user::User;
use super::{PRINCIPAL, api, assume, code, paging, pool_rules, quota};

#[derive(Debug, Clone)]
pub struct Pool {
    pub id: Id<Self>,
    pub settings: api::UserPoolType,
    pub schema: Schema,
    pub factors: Factors,
    /// By a client's ID, or `ALL`.
    pub looks: BTreeMap<String, api::UICustomizationType>,
    /// By a client's ID, or `ALL`.
    pub risks: BTreeMap<String, api::RiskConfigurationType>,
    pub logs: Vec<api::LogConfigurationType>,
}

impl Resource for Pool {
    const KIND: &Kind = &Kind::known(known::USER_POOL, code::NOT_FOUND, "User pool {} does not exist.")
        .terraform(&[
            "aws_cognito_user_pool",
            "aws_cognito_log_delivery_configuration",
            "aws_cognito_risk_configuration",
            "aws_cognito_user_pool_ui_customization",
        ])
        .holds_data()
        .assumed(&assume::POOL)
        .unprotected_by(assume::unprotect)
        .in_use(
            code::INVALID,
            "User pool {} cannot be deleted. It has a domain configured that should be deleted first.",
        );

    type Description = api::UserPoolType;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::UserPoolType {
        let domain = |is_custom| self.domains(cx).find(|domain| domain.is_custom() == is_custom)?.name.shown();
        api::UserPoolType {
            id: self.id.shown(),
            arn: cx.arn(&self.id),
            domain: domain(false),
            custom_domain: domain(true),
            estimated_number_of_users: cx.count_linked::<User, _>(&self.id).try_into().ok(),
            schema_attributes: self.schema.attributes().to_vec(),
            user_pool_tags: mapped(&cx.tags(&self.id)),
            ..self.settings.clone()
        }
    }

    fn setup(&self, _: &Snapshot, setup: &mut Setup) {
        setup.show("MfaConfig", &self.mfa());
        setup.show("UICustomizations", &self.looks);
        setup.show("RiskConfigurations", &self.risks);
        setup.show("LogConfigurations", &self.logs);
    }

    fn links(&self, links: &mut Links) {
        self.triggers().for_each(|function| links.mentions_arn(known::FUNCTION, function));
    }

    fn deliveries(&self, cx: &Snapshot) -> Vec<Delivery> {
        let arn = cx.arn(&self.id).unwrap_or_default();
        let mut functions: Vec<&str> = self.triggers().collect();
        functions.sort_unstable();
        functions.dedup();
        functions.into_iter().map(|function| Delivery::new(PRINCIPAL, &arn, function)).collect()
    }
}

impl Pool {
    /// The ID of a part that has this name within the pool.
    pub fn part<T>(&self, name: &str) -> Id<T> {
        Id::new(format!("{}/{name}", self.id))
    }

    pub fn domains<'a>(&'a self, cx: &'a Snapshot) -> impl Iterator<Item = Arc<Domain>> {
        cx.linked(&self.id)
    }

    /// The ARNs of the functions that it calls.
    pub fn triggers(&self) -> impl Iterator<Item = &str> {
        let arns = self.settings.lambda_config.iter().flat_map(|config| {
            [
                config.pre_sign_up.as_deref(),
                config.custom_message.as_deref(),
                config.post_confirmation.as_deref(),
                config.pre_authentication.as_deref(),
                config.post_authentication.as_deref(),
                config.define_auth_challenge.as_deref(),
                config.create_auth_challenge.as_deref(),
                config.verify_auth_challenge_response.as_deref(),
                config.pre_token_generation.as_deref(),
                config.user_migration.as_deref(),
                config.custom_email_sender.as_ref().and_then(|it| it.lambda_arn.as_deref()),
                config.custom_sms_sender.as_ref().and_then(|it| it.lambda_arn.as_deref()),
                config.inbound_federation.as_ref().and_then(|it| it.lambda_arn.as_deref()),
            ]
        });
        arns.flatten()
    }

    /// Refuses a feature of a higher tier than the pool's.
    pub fn check_tier(&self, lowest: Tier, feature: &str) -> Result<()> {
        let rank = |tier: &Tier| [Tier::Lite, Tier::Essentials].iter().position(|it| it == tier).unwrap_or(usize::MAX);
        let tier = self.settings.user_pool_tier.as_ref().unwrap_or(&Tier::Essentials);
        ensure!(
            rank(tier) >= rank(&lowest),
            code::FEATURE_UNAVAILABLE_IN_TIER_EXCEPTION,
            [UserPoolTier, UserPoolId],
            "The following features need to be disabled for the {tier} pricing tier configured: {feature}"
        );
        Ok(())
    }

    pub fn has_threat_protection(&self) -> bool {
        let mode = self.settings.user_pool_add_ons.as_ref().and_then(|it| it.advanced_security_mode.as_ref());
        mode.is_some_and(|mode| *mode != api::AdvancedSecurityModeType::Off)
    }
}

/// The pool with this ARN, in whichever account and region.
pub fn located(cx: &Snapshot, arn: &str) -> Option<(Snapshot, Arc<Pool>)> {
    let home = cx.at(Arn::parse(arn)?.scope()?);
    let pool = home.by_arn(arn).ok()?;
    Some((home, pool))
}

pub fn view(cx: &Snapshot, arn: &str) -> Option<views::UserPool> {
    let (home, pool) = located(cx, arn)?;
    Some(views::UserPool { domains: pool.domains(&home).map(|domain| domain.name.to_string()).collect() })
}

pub fn new_id(region: &str, entropy: &mut Entropy) -> String {
    format!("{region}_{}", entropy.text(ALPHANUMERIC, 9))
}

/// Gives two members that stand for one setting the same value, if only one has any.
fn mirror(one: &mut Option<String>, other: &mut Option<String>) {
    *one = one.take().or_else(|| other.clone());
    *other = other.take().or_else(|| one.clone());
}

fn complete_policies(settings: &mut api::UserPoolType) {
    let policies = settings.policies.get_or_insert_default();
    let signing_in = policies.sign_in_policy.get_or_insert_default();
    if signing_in.allowed_first_auth_factors.is_empty() {
        signing_in.allowed_first_auth_factors.push(api::AuthFactorType::Password);
    }
    let is_strict = policies.password_policy.is_none();
    let password = policies.password_policy.get_or_insert_default();
    password.minimum_length.get_or_insert(8);
    password.require_lowercase.get_or_insert(is_strict);
    password.require_uppercase.get_or_insert(is_strict);
    password.require_numbers.get_or_insert(is_strict);
    password.require_symbols.get_or_insert(is_strict);

    let creation = settings.admin_create_user_config.get_or_insert_default();
    creation.allow_admin_create_user_only.get_or_insert(false);
    let given = [password.temporary_password_validity_days, creation.unused_account_validity_days];
    let days = given.into_iter().flatten().find(|days| *days > 0).or(Some(7));
    (password.temporary_password_validity_days, creation.unused_account_validity_days) = (days, days);
}

fn complete(settings: &mut api::UserPoolType) {
    complete_policies(settings);
    settings.deletion_protection.get_or_insert(DeletionProtectionType::Inactive);
    settings.mfa_configuration.get_or_insert(api::UserPoolMfaType::Off);
    let email = settings.email_configuration.get_or_insert_default();
    email.email_sending_account.get_or_insert(api::EmailSendingAccountType::CognitoDefault);
    settings.account_recovery_setting.get_or_insert_with(|| {
        let names = [RecoveryOptionNameType::VerifiedEmail, RecoveryOptionNameType::VerifiedPhoneNumber];
        let option = |(name, priority)| api::RecoveryOptionType { name: Some(name), priority: Some(priority) };
        api::AccountRecoverySettingType { recovery_mechanisms: names.into_iter().zip(1..).map(option).collect() }
    });

    let template = settings.verification_message_template.get_or_insert_default();
    template.default_email_option.get_or_insert(api::DefaultEmailOptionType::ConfirmWithCode);
    mirror(&mut template.email_message, &mut settings.email_verification_message);
    mirror(&mut template.email_subject, &mut settings.email_verification_subject);
    mirror(&mut template.sms_message, &mut settings.sms_verification_message);

    let triggers = settings.lambda_config.get_or_insert_default();
    if triggers.pre_token_generation.is_some() || triggers.pre_token_generation_config.is_some() {
        let config = triggers.pre_token_generation_config.get_or_insert_default();
        config.lambda_version.get_or_insert(api::PreTokenGenerationLambdaVersionType::V10);
        mirror(&mut config.lambda_arn, &mut triggers.pre_token_generation);
    }
}

/// Stores a pool whose settings have changed, if they can stand.
pub fn save(tx: &mut Tx, mut pool: Pool) -> Result<Arc<Pool>> {
    complete(&mut pool.settings);
    if let Some(sms) = pool.settings.sms_configuration.as_mut().filter(|sms| sms.sns_caller_arn.is_some()) {
        sms.sns_region.get_or_insert_with(|| tx.region().into());
    }
    pool.settings.last_modified_date = Some(tx.now());
    pool_rules::admit_agreement(tx, &pool)?;
    Ok(tx.put(pool))
}

pub fn create_user_pool(tx: &mut Tx, input: api::CreateUserPoolInput) -> Result<api::CreateUserPoolOutput> {
    tx.admit_quota(quota::POOLS, tx.count::<Pool>() + 1, code::LIMIT_EXCEEDED_EXCEPTION, "Too many user pools.")?;
    let region = tx.region().to_owned();
    let is_free = |cx: &Snapshot, id: &String| cx.find::<Pool>(id).is_none();
    let mut pool = Pool {
        id: Id::new(tx.generate_unused("id", |entropy| new_id(&region, entropy), is_free)?),
        settings: api::UserPoolType { name: input.pool_name.clone(), creation_date: Some(tx.now()), ..reshape(&input) },
        schema: Schema::new(tx, input.schema)?,
        factors: Factors::default(),
        looks: BTreeMap::new(),
        risks: BTreeMap::new(),
        logs: Vec::new(),
    };
    let tier = if pool.has_threat_protection() { Tier::Plus } else { Tier::Essentials };
    pool.settings.user_pool_tier.get_or_insert(tier);
    let tags = TAGS.requested(tx, &input.user_pool_tags)?;
    pool_rules::admit_references(tx, &pool)?;
    let pool = save(tx, pool)?;
    tx.set_tags(&pool, tags);
    Ok(api::CreateUserPoolOutput { user_pool: Some(pool.describe(tx)) })
}

/// Most of what the request leaves out goes back to its default.
pub fn update_user_pool(tx: &mut Tx, input: api::UpdateUserPoolInput) -> Result<api::UpdateUserPoolOutput> {
    let mut pool = tx.edit::<Pool>(input.user_pool_id.as_deref().unwrap_or_default())?;
    let (old, new) = (pool.settings, reshape::<api::UserPoolType>(&input));
    pool.settings = api::UserPoolType {
        name: input.pool_name.or(old.name),
        creation_date: old.creation_date,
        alias_attributes: old.alias_attributes,
        username_attributes: old.username_attributes,
        username_configuration: old.username_configuration,
        deletion_protection: new.deletion_protection.or(old.deletion_protection),
        mfa_configuration: new.mfa_configuration.or(old.mfa_configuration),
        user_attribute_update_settings: new.user_attribute_update_settings.or(old.user_attribute_update_settings),
        user_pool_tier: new.user_pool_tier.or(old.user_pool_tier),
        ..new
    };
    pool_rules::admit_references(tx, &pool)?;
    let pool = save(tx, pool)?;
    if !input.user_pool_tags.is_empty() {
        tx.set_tags(&pool, TAGS.requested(tx, &input.user_pool_tags)?);
    }
    Ok(api::UpdateUserPoolOutput {})
}

pub fn add_custom_attributes(
    tx: &mut Tx,
    input: api::AddCustomAttributesInput,
) -> Result<api::AddCustomAttributesOutput> {
    let mut pool = tx.edit::<Pool>(&input.user_pool_id)?;
    input.custom_attributes.into_iter().try_for_each(|attribute| pool.schema.add_custom(tx, attribute))?;
    tx.put(pool);
    Ok(api::AddCustomAttributesOutput {})
}

pub fn describe_user_pool(cx: &Snapshot, input: api::DescribeUserPoolInput) -> Result<api::DescribeUserPoolOutput> {
    Ok(api::DescribeUserPoolOutput { user_pool: Some(cx.get::<Pool>(&input.user_pool_id)?.describe(cx)) })
}

pub fn list_user_pools(cx: &Snapshot, input: api::ListUserPoolsInput) -> Result<api::ListUserPoolsOutput> {
    let paging = paging(Some(input.max_results), input.next_token);
    let (pools, next_token) = paging.described(cx, paging.records::<Pool>(cx))?;
    Ok(api::ListUserPoolsOutput { user_pools: reshape(&pools), next_token })
}

/// What stands for a certificate: Base64 that certifies nothing.
pub fn certificate(key: &str) -> String {
    Entropy::keyed(&[key.as_bytes()]).text(ALPHANUMERIC, 64)
}

pub fn get_signing_certificate(
    cx: &Snapshot,
    input: api::GetSigningCertificateInput,
) -> Result<api::GetSigningCertificateOutput> {
    let pool = cx.get::<Pool>(&input.user_pool_id)?;
    Ok(api::GetSigningCertificateOutput { certificate: Some(certificate(pool.id.as_str())) })
}

pub fn delete_user_pool(tx: &mut Tx, input: api::DeleteUserPoolInput) -> Result<()> {
    let pool = tx.get::<Pool>(&input.user_pool_id)?;
    ensure!(
        pool.settings.deletion_protection != Some(DeletionProtectionType::Active),
        code::INVALID,
        [UserPoolId],
        "The user pool cannot be deleted because deletion protection is activated. Deletion protection must be \
         inactivated first."
    );
    tx.delete::<Pool>(&pool.id)?;
    Ok(())
}
