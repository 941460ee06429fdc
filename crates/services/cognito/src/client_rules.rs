//! What the settings of an app client are held to.

use mocklord_core::prelude::*;

use super::api::{ExplicitAuthFlowsType as AuthFlow, OAuthFlowType as Flow, TimeUnitsType as Unit};
use super::client::Client;
use super::pool::Pool;
use super::provider::Provider;
use super::resource_server::ResourceServer;
use super::{api, code, rules, schema};

const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

const STANDARD_SCOPES: [&str; 5] = ["openid", "email", "phone", "profile", "aws.cognito.signin.user.admin"];

pub fn seconds(unit: &Unit) -> i64 {
    match unit {
        Unit::Seconds => 1,
        Unit::Minutes => MINUTE,
        Unit::Hours => HOUR,
        _ => DAY,
    }
}

pub fn admit(cx: &Snapshot, pool: &Pool, client: &Client) -> Result<()> {
    let checks = [check_lifetimes, check_addresses, check_sign_in, check_oauth];
    cx.admit(rules::CLIENT, checks.iter().try_for_each(|check| check(client)))?;
    cx.admit(rules::FIT, check_attributes(pool, &client.settings))?;
    cx.admit(rules::FIT, check_references(cx, pool, client))?;
    Ok(())
}

fn check_lifetimes(Client { settings, .. }: &Client) -> Result<()> {
    let units = settings.token_validity_units.clone().unwrap_or_default();
    let lifetime = |count: Option<i32>, unit: Option<Unit>, usual| {
        count.map_or(HOUR, |count| i64::from(count) * unit.as_ref().map_or(usual, seconds))
    };
    let access = lifetime(settings.access_token_validity, units.access_token, HOUR);
    let identity = lifetime(settings.id_token_validity, units.id_token, HOUR);
    let refresh = lifetime(settings.refresh_token_validity, units.refresh_token, DAY);
    let short = 5 * MINUTE..=DAY;
    ensure!(
        short.contains(&access) && short.contains(&identity) && (HOUR..=3650 * DAY).contains(&refresh),
        code::INVALID,
        [AccessTokenValidity, IdTokenValidity, RefreshTokenValidity, TokenValidityUnits],
        "Invalid range for token validity."
    );
    ensure!(
        access.max(identity) <= refresh,
        code::INVALID,
        [AccessTokenValidity, IdTokenValidity, RefreshTokenValidity, TokenValidityUnits],
        "Access and Id Token expiration times must be less than or equal to refresh token expiration times."
    );
    Ok(())
}

/// Why a browser cannot be sent there, if that is so.
fn fault_of_address(url: &str) -> Option<&'static str> {
    let is_local = |rest: &str| {
        let after_host = ["//localhost", "//127.0.0.1", "//[::1]"].iter().find_map(|host| rest.strip_prefix(host));
        after_host.is_some_and(|after| after.is_empty() || after.starts_with([':', '/', '?']))
    };
    match url.split_once(':') {
        None => Some("is not an absolute URI"),
        Some(("http", rest)) if !is_local(rest) => Some("cannot use the HTTP protocol"),
        Some(_) => None,
    }
}

fn check_addresses(Client { settings, .. }: &Client) -> Result<()> {
    let callbacks = &settings.callback_ur_ls;
    for url in callbacks.iter().chain(&settings.logout_ur_ls) {
        if let Some(fault) = fault_of_address(url) {
            refuse!(code::INVALID, [CallbackURLs, LogoutURLs, About::value(url)], "{url} {fault}.");
        }
    }
    if let Some(url) = callbacks.iter().find(|url| url.contains('#')) {
        refuse!(code::INVALID, [CallbackURLs, About::value(url)], "{url} cannot contain a fragment.");
    }
    ensure!(
        settings.default_redirect_uri.as_ref().is_none_or(|url| callbacks.contains(url)),
        code::INVALID,
        [DefaultRedirectURI, CallbackURLs],
        "The default redirect URI is not in the list of callback URIs."
    );
    Ok(())
}

fn check_sign_in(Client { settings, secret, .. }: &Client) -> Result<()> {
    let flows = &settings.explicit_auth_flows;
    let is_legacy =
        |flow| matches!(flow, &AuthFlow::AdminNoSrpAuth | &AuthFlow::CustomAuthFlowOnly | &AuthFlow::UserPasswordAuth);
    ensure!(
        flows.iter().all(is_legacy) || !flows.iter().any(is_legacy),
        code::INVALID,
        [ExplicitAuthFlows],
        "Auth flow name with prefix 'ALLOW' cannot be used along with legacy auth flow names."
    );
    let rotates =
        settings.refresh_token_rotation.as_ref().is_some_and(|it| it.feature == Some(api::FeatureType::Enabled));
    ensure!(
        !rotates || !flows.contains(&AuthFlow::AllowRefreshTokenAuth),
        code::INVALID,
        [ExplicitAuthFlows, RefreshTokenRotation],
        "ALLOW_REFRESH_TOKEN_AUTH is not a permitted ExplicitAuthFlow when refresh token rotation is enabled."
    );
    ensure!(
        secret.is_some() || settings.enable_propagate_additional_user_context_data != Some(true),
        code::INVALID,
        [EnablePropagateAdditionalUserContextData, GenerateSecret],
        "Client Secret is required to set EnablePropagateAdditionalUserContextData to true."
    );
    Ok(())
}

fn check_oauth(client: &Client) -> Result<()> {
    if !client.uses_oauth() {
        return Ok(());
    }
    let (flows, scopes) = (&client.settings.allowed_o_auth_flows, &client.settings.allowed_o_auth_scopes);
    ensure!(
        !flows.is_empty() && !scopes.is_empty(),
        code::INVALID_O_AUTH_FLOW_EXCEPTION,
        [AllowedOAuthFlows, AllowedOAuthScopes, AllowedOAuthFlowsUserPoolClient],
        "AllowedOAuthFlows and AllowedOAuthScopes are required if user pool client is allowed to use OAuth flows."
    );
    if !flows.contains(&Flow::ClientCredentials) {
        ensure!(
            !client.settings.callback_ur_ls.is_empty(),
            code::INVALID_O_AUTH_FLOW_EXCEPTION,
            [AllowedOAuthFlows, CallbackURLs],
            "CallbackUrls can not be empty when code flow or implicit flow is selected"
        );
        return Ok(());
    }
    ensure!(
        flows.iter().all(|flow| *flow == Flow::ClientCredentials),
        code::INVALID_O_AUTH_FLOW_EXCEPTION,
        [AllowedOAuthFlows],
        "client_credentials flow can not be selected along with code flow or implicit flow."
    );
    ensure!(
        client.secret.is_some(),
        code::INVALID_O_AUTH_FLOW_EXCEPTION,
        [AllowedOAuthFlows, GenerateSecret],
        "client_credentials flow can not be selected if client does not have a client secret."
    );
    if let Some(scope) = scopes.iter().find(|scope| STANDARD_SCOPES.contains(&scope.as_str())) {
        refuse!(
            code::INVALID_O_AUTH_FLOW_EXCEPTION,
            [AllowedOAuthFlows, AllowedOAuthScopes, About::value(scope)],
            "{scope} is not supported with client_credentials flow"
        );
    }
    Ok(())
}

fn check_attributes(pool: &Pool, settings: &api::UserPoolClientType) -> Result<()> {
    const PROFILE: &str = "oidc:profile";
    let is_known = |name: &str| pool.schema.has(name) || [PROFILE, "identities"].contains(&name);
    if let Some(name) = settings.read_attributes.iter().find(|name| !is_known(name)) {
        refuse!(
            code::INVALID,
            [ReadAttributes, UserPoolId, About::value(name)],
            "Invalid read attributes specified while creating a client: {name}"
        );
    }
    let written: Vec<&str> = settings.write_attributes.iter().map(String::as_str).collect();
    let unwritable = written.iter().copied().find(|name| !is_known(name) || schema::FLAGS.contains(name));
    let is_listed = |name: &&str| written.is_empty() || written.contains(name) || written.contains(&PROFILE);
    if let Some(name) = unwritable.or_else(|| pool.schema.required().find(|name| !is_listed(name))) {
        refuse!(
            code::INVALID,
            [WriteAttributes, UserPoolId],
            "Invalid write attributes specified while creating a client: {name}"
        );
    }
    Ok(())
}

fn check_references(cx: &Snapshot, pool: &Pool, client: &Client) -> Result<()> {
    for name in client.settings.supported_identity_providers.iter().filter(|name| *name != "COGNITO") {
        let id = pool.part::<Provider>(name);
        ensure!(
            cx.find::<Provider>(&id).is_some(),
            code::INVALID,
            [SupportedIdentityProviders, UserPoolId, Provider::KIND.missing(&id)],
            "The provider {name} does not exist for User Pool {}.",
            pool.id
        );
    }
    let scopes = client.settings.allowed_o_auth_scopes.iter().filter(|_| client.uses_oauth());
    for scope in scopes.filter(|scope| !STANDARD_SCOPES.contains(&scope.as_str())) {
        let (server, name) = scope.rsplit_once('/').unwrap_or((scope, ""));
        let id = pool.part::<ResourceServer>(server);
        ensure!(
            cx.find::<ResourceServer>(&id).is_some_and(|server| server.has_scope(name)),
            code::SCOPE_DOES_NOT_EXIST_EXCEPTION,
            [AllowedOAuthScopes, UserPoolId, ResourceServer::KIND.missing(&id)],
            "Invalid scope requested: {scope}"
        );
    }
    if client.settings.explicit_auth_flows.contains(&AuthFlow::AllowUserAuth) {
        pool.check_tier(api::UserPoolTierType::Essentials, "USER_AUTH")?;
    }
    Ok(())
}
