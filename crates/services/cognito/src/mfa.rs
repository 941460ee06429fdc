//! A pool's second factors, and its passkeys.

use mocklord_core::prelude::*;

use super::api::UserPoolMfaType as Mode;
use super::pool::{self, Pool};
use super::{api, code, pool_rules, rules};

/// That of SMS is among the pool's settings, since verification shares it.
#[derive(Debug, Clone, Default)]
pub struct Factors {
    pub email: Option<api::EmailMfaConfigType>,
    software: Option<api::SoftwareTokenMfaConfigType>,
    passkeys: Option<api::WebAuthnConfigurationType>,
}

impl Factors {
    fn has_any(&self) -> bool {
        self.email.is_some() || self.software.as_ref().is_some_and(|token| token.enabled == Some(true))
    }
}

impl Pool {
    fn uses_mfa(&self) -> bool {
        self.settings.mfa_configuration.as_ref().is_some_and(|mode| *mode != Mode::Off)
    }

    pub fn mfa(&self) -> api::GetUserPoolMfaConfigOutput {
        let sms = self.settings.sms_configuration.clone().filter(|_| self.uses_mfa());
        api::GetUserPoolMfaConfigOutput {
            mfa_configuration: self.settings.mfa_configuration.clone(),
            email_mfa_configuration: self.factors.email.clone(),
            software_token_mfa_configuration: self.factors.software.clone(),
            web_authn_configuration: self.factors.passkeys.clone(),
            sms_mfa_configuration: sms.map(|sms| api::SmsMfaConfigType {
                sms_authentication_message: self.settings.sms_authentication_message.clone(),
                sms_configuration: Some(sms),
            }),
        }
    }
}

pub fn check(pool: &Pool) -> Result<()> {
    ensure!(
        !pool.uses_mfa() || pool.factors.has_any() || pool.settings.sms_configuration.is_some(),
        code::INVALID,
        [MfaConfiguration, SmsConfiguration, SoftwareTokenMfaConfiguration],
        "Invalid MFA Configuration given. SMS MFA, Email MFA, or Software Token MFA must be enabled."
    );
    if pool.factors.email.is_none() {
        return Ok(());
    }
    let sender = pool.settings.email_configuration.as_ref().and_then(|email| email.email_sending_account.as_ref());
    ensure!(
        sender == Some(&api::EmailSendingAccountType::Developer),
        code::INVALID,
        [EmailMfaConfiguration, EmailSendingAccount],
        "Cannot set EmailMfaConfiguration when user pool EmailConfiguration contains an EmailSendingAccount of \
         COGNITO_DEFAULT."
    );
    let mut recovery = pool.settings.account_recovery_setting.iter().flat_map(|it| &it.recovery_mechanisms);
    ensure!(
        recovery.any(|option| option.name != Some(api::RecoveryOptionNameType::VerifiedEmail)),
        code::INVALID,
        [EmailMfaConfiguration, RecoveryMechanisms],
        "Cannot set EmailMfaConfiguration when user pool AccountRecoverySetting contains only verified_email in \
         RecoveryMechanisms."
    );
    Ok(())
}

pub fn set_user_pool_mfa_config(
    tx: &mut Tx,
    input: api::SetUserPoolMfaConfigInput,
) -> Result<api::SetUserPoolMfaConfigOutput> {
    let mut pool = tx.edit::<Pool>(&input.user_pool_id)?;
    pool.factors = Factors {
        email: input.email_mfa_configuration,
        software: input.software_token_mfa_configuration,
        passkeys: input.web_authn_configuration,
    };
    admit!(
        tx,
        rules::POOL,
        input.mfa_configuration != Some(Mode::Off)
            || !(pool.factors.has_any() || input.sms_mfa_configuration.is_some()),
        code::INVALID,
        [MfaConfiguration, SmsMfaConfiguration, SoftwareTokenMfaConfiguration, EmailMfaConfiguration],
        "Invalid MFA configuration given, can't turn off MFA and configure an MFA together."
    );
    set_some(&mut pool.settings.mfa_configuration, input.mfa_configuration);
    if let Some(sms) = input.sms_mfa_configuration {
        sms.sms_configuration.iter().try_for_each(|sms| pool_rules::admit_sms_role(tx, &pool, sms))?;
        set_given!(pool.settings, sms: sms_authentication_message sms_configuration);
    }
    let mfa = pool::save(tx, pool)?.mfa();
    Ok(api::SetUserPoolMfaConfigOutput {
        email_mfa_configuration: mfa.email_mfa_configuration,
        mfa_configuration: mfa.mfa_configuration,
        sms_mfa_configuration: mfa.sms_mfa_configuration,
        software_token_mfa_configuration: mfa.software_token_mfa_configuration,
        web_authn_configuration: mfa.web_authn_configuration,
    })
}

pub fn get_user_pool_mfa_config(
    cx: &Snapshot,
    input: api::GetUserPoolMfaConfigInput,
) -> Result<api::GetUserPoolMfaConfigOutput> {
    Ok(cx.get::<Pool>(&input.user_pool_id)?.mfa())
}
