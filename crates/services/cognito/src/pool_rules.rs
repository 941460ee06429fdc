//! What the settings of a user pool are held to.

use mocklord_core::access::Need;
use mocklord_core::arn::Arn;
use mocklord_core::prelude::*;
use mocklord_core::rules::{IAM_REFERENCE, KMS_REFERENCE};

use super::api::{AuthFactorType, RecoveryOptionNameType, UserPoolTierType as Tier, VerifiedAttributeType};
use super::pool::Pool;
use super::{PRINCIPAL, api, code, mfa, repeated, rules};

pub fn admit_agreement(cx: &Snapshot, pool: &Pool) -> Result<()> {
    let checks = [check_names, check_recovery, check_email, check_invitation, check_features, mfa::check];
    cx.admit(rules::POOL, checks.iter().try_for_each(|check| check(pool)))?;
    cx.admit(rules::POOL, check_triggers(cx, pool))?;
    Ok(())
}

/// What it uses of other services, which is looked at only when a request names it.
pub fn admit_references(cx: &Snapshot, pool: &Pool) -> Result<()> {
    if let Some(identity) = pool.settings.email_configuration.as_ref().and_then(|email| email.source_arn.as_ref()) {
        cx.note_gap(format_args!("whether SES has verified {identity}, since Mocklord lacks SES"));
    }
    if let Some(key) = pool.settings.lambda_config.as_ref().and_then(|config| config.kms_key_id.as_ref()) {
        admit!(
            cx,
            KMS_REFERENCE,
            cx.view::<views::KmsKey>(key).is_some_and(|key| key.is_enabled),
            code::INVALID,
            [KMSKeyID, known::KEY.missing(key)],
            "The KMS key {key} does not exist in this region, or is not enabled."
        );
    }
    pool.settings.sms_configuration.iter().try_for_each(|sms| admit_sms_role(cx, pool, sms))
}

fn check_names(Pool { settings, .. }: &Pool) -> Result<()> {
    ensure!(
        settings.alias_attributes.is_empty() || settings.username_attributes.is_empty(),
        code::INVALID,
        [AliasAttributes, UsernameAttributes],
        "Only one of the aliasAttributes or usernameAttributes can be set in a userpool."
    );
    let verified = &settings.auto_verified_attributes;
    let updates = settings.user_attribute_update_settings.iter();
    ensure!(
        updates.flat_map(|it| &it.attributes_require_verification_before_update).all(|it| verified.contains(it)),
        code::INVALID,
        [AttributesRequireVerificationBeforeUpdate, AutoVerifiedAttributes],
        "All attributes in AttributesRequireVerificationBeforeUpdate must exist in AutoVerifiedAttributes"
    );
    let has_own_sender = settings.lambda_config.as_ref().is_some_and(|config| config.custom_sms_sender.is_some());
    ensure!(
        !verified.contains(&VerifiedAttributeType::PhoneNumber)
            || settings.sms_configuration.is_some()
            || has_own_sender,
        code::INVALID,
        [AutoVerifiedAttributes, SmsConfiguration],
        "SMS configuration is required when phone_number is selected for auto verification"
    );
    Ok(())
}

fn check_recovery(pool: &Pool) -> Result<()> {
    let options = pool.settings.account_recovery_setting.iter().flat_map(|it| &it.recovery_mechanisms);
    let (names, priorities): (Vec<_>, Vec<_>) = options.map(|option| (option.name.as_ref(), option.priority)).unzip();
    ensure!(
        names.len() == 1 || !names.contains(&Some(&RecoveryOptionNameType::AdminOnly)),
        code::INVALID,
        [RecoveryMechanisms, Name],
        "Invalid account recovery setting parameter. Account Recovery Setting cannot use admin_only setting with any \
         other recovery mechanisms."
    );
    ensure!(
        repeated(names).is_none() && repeated(priorities).is_none(),
        code::INVALID,
        [RecoveryMechanisms, Name, Priority],
        "Invalid account recovery setting parameter. Account Recovery Setting cannot have duplicate priorities or \
         recovery mechanisms."
    );
    Ok(())
}

fn check_email(pool: &Pool) -> Result<()> {
    let Some(email) = &pool.settings.email_configuration else { return Ok(()) };
    ensure!(
        email.source_arn.is_some() || email.email_sending_account != Some(api::EmailSendingAccountType::Developer),
        code::INVALID,
        [SourceArn, EmailSendingAccount],
        "Source ARN is required to use DEVELOPER email sending owner"
    );
    ensure!(
        email.from.as_ref().is_none_or(|from| from.is_empty() || from.contains('@')),
        code::INVALID,
        [From],
        "Provided From email address is invalid"
    );
    Ok(())
}

fn first_factors(pool: &Pool) -> &[AuthFactorType] {
    let policy = pool.settings.policies.as_ref().and_then(|policies| policies.sign_in_policy.as_ref());
    policy.map_or(&[], |policy| &policy.allowed_first_auth_factors)
}

pub fn is_passwordless(pool: &Pool) -> bool {
    first_factors(pool).iter().any(|factor| *factor != AuthFactorType::Password)
}

fn check_invitation(pool: &Pool) -> Result<()> {
    let creation = pool.settings.admin_create_user_config.iter();
    let messages =
        creation.flat_map(|it| &it.invite_message_template).flat_map(|it| [&it.email_message, &it.sms_message]);
    ensure!(
        is_passwordless(pool) || messages.flatten().all(|message| message.contains("{####}")),
        code::INVALID,
        [InviteMessageTemplate, EmailMessage, SMSMessage],
        "An invitation message must contain the placeholder {{####}} for the temporary password"
    );
    Ok(())
}

fn check_features(pool: &Pool) -> Result<()> {
    ensure!(
        first_factors(pool).contains(&AuthFactorType::Password),
        code::INVALID,
        [AllowedFirstAuthFactors],
        "Password should be configured as one of the allowed first auth factors."
    );
    let settings = &pool.settings;
    let password = settings.policies.as_ref().and_then(|policies| policies.password_policy.as_ref());
    let has_history = password.and_then(|policy| policy.password_history_size) > Some(0);
    let tokens = settings.lambda_config.as_ref().and_then(|config| config.pre_token_generation_config.as_ref());
    let shapes_tokens =
        tokens.is_some_and(|it| it.lambda_version != Some(api::PreTokenGenerationLambdaVersionType::V10));
    let features = [
        (pool.has_threat_protection(), Tier::Plus, "Threat Protection"),
        (is_passwordless(pool), Tier::Essentials, "Passwordless Sign-In"),
        (has_history, Tier::Essentials, "Password History"),
        (shapes_tokens, Tier::Essentials, "Token Customization with Pre-Token Generation Lambda"),
        (pool.factors.email.is_some(), Tier::Essentials, "Email MFA"),
    ];
    features.into_iter().filter(|(is_on, ..)| *is_on).try_for_each(|(_, tier, name)| pool.check_tier(tier, name))
}

fn check_triggers(cx: &Snapshot, pool: &Pool) -> Result<()> {
    let Some(config) = &pool.settings.lambda_config else { return Ok(()) };
    for function in pool.triggers() {
        ensure!(
            Arn::parse(function).is_none_or(|arn| arn.region == cx.region()),
            code::INVALID,
            [LambdaConfig, About::value(function), About::Region],
            "Cross-region lambda functions are not supported: {function}"
        );
    }
    ensure!(
        config.pre_token_generation_config.as_ref().is_none_or(|it| it.lambda_arn == config.pre_token_generation),
        code::INVALID,
        [PreTokenGeneration, PreTokenGenerationConfig],
        "Cannot use PreTokenGenerationLambda and PreTokenGeneration with different Lambda function ARN's"
    );
    ensure!(
        config.kms_key_id.is_some() || (config.custom_email_sender.is_none() && config.custom_sms_sender.is_none()),
        code::INVALID,
        [KMSKeyID, CustomEmailSender, CustomSMSSender],
        "KMSKeyID is required with a custom email or SMS sender."
    );
    Ok(())
}

/// Cognito assumes the role, and tries it, before it takes it.
pub fn admit_sms_role(cx: &Snapshot, pool: &Pool, sms: &api::SmsConfigurationType) -> Result<()> {
    let Some(role) = sms.sns_caller_arn.as_deref().filter(|arn| !arn.is_empty()) else { return Ok(()) };
    let mut agent = Agent::new(cx, PRINCIPAL).serving(&cx.arn(&pool.id).unwrap_or_default());
    if let Some(external_id) = &sms.external_id {
        agent = agent.with("sts:ExternalId", external_id);
    }
    permit!(
        cx,
        IAM_REFERENCE,
        cx.view::<views::Role>(role).map(|role| role.admits(&agent)),
        code::INVALID_SMS_ROLE_TRUST_RELATIONSHIP_EXCEPTION,
        [SnsCallerArn, ExternalId, known::ROLE.missing(role)],
        "Role does not have a trust relationship allowing Cognito to assume the role"
    );
    if let Some(decision) = Need::new("sns:Publish").on("*").decide(cx, role) {
        permit!(
            cx,
            IAM_REFERENCE,
            Some(decision),
            code::INVALID_SMS_ROLE_ACCESS_POLICY_EXCEPTION,
            [SnsCallerArn, known::ROLE.missing(role)],
            "Role does not have permission to publish with SNS"
        );
    }
    Ok(())
}
