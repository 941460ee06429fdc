//! What a rule does with a request.

use mocklord_core::prelude::*;
use mocklord_core::rules::COGNITO_REFERENCE;

use super::api::{ActionTypeEnum as Kind, LoadBalancerTypeEnum as Type, ProtocolEnum as Protocol};
use super::balancer::Balancer;
use super::listener::Listener;
use super::target_group::TargetGroup;
use super::{api, by_arn, code, rules};

pub fn target_groups(actions: &[api::Action]) -> impl Iterator<Item = &str> {
    let tuples = actions.iter().flat_map(|action| &action.forward_config).flat_map(|forward| &forward.target_groups);
    tuples.filter_map(|tuple| tuple.target_group_arn.as_deref())
}

/// The defaults that both kinds of authentication have.
macro_rules! complete_session {
    ($config:expr) => {
        $config.session_cookie_name.get_or_insert_with(|| "AWSELBAuthSessionCookie".into());
        $config.scope.get_or_insert_with(|| "openid".into());
        $config.session_timeout.get_or_insert(604_800);
        $config.on_unauthenticated_request.get_or_insert("authenticate".into());
    };
}

/// The action as AWS shows it: with its defaults, a single target group in both places, and no secret.
pub fn completed(mut action: api::Action, listener: &Listener) -> Result<api::Action> {
    let named = mocklord_core::text::given(action.target_group_arn.take());
    if action.r#type == Some(Kind::Forward) {
        let forward = action.forward_config.get_or_insert_default();
        if forward.target_groups.is_empty() {
            forward
                .target_groups
                .extend(named.clone().map(|arn| api::TargetGroupTuple { target_group_arn: Some(arn), weight: None }));
        }
        if let [only] = forward.target_groups.as_slice() {
            action.target_group_arn = only.target_group_arn.clone();
        }
        ensure!(
            named.is_none() || named == action.target_group_arn,
            code::VALIDATION_ERROR,
            [TargetGroupArn],
            "You cannot specify both a target group ARN and a forward configuration with other target groups"
        );
        if listener.protocol.balancer_type() == Type::Application {
            forward.target_groups.iter_mut().for_each(|tuple| tuple.weight = tuple.weight.or(Some(1)));
            forward.target_group_stickiness_config.get_or_insert_default().enabled.get_or_insert(false);
        }
    } else {
        action.forward_config = None;
    }
    if let Some(redirect) = &mut action.redirect_config {
        let parts = [
            (&mut redirect.protocol, "#{protocol}"),
            (&mut redirect.port, "#{port}"),
            (&mut redirect.host, "#{host}"),
            (&mut redirect.path, "/#{path}"),
            (&mut redirect.query, "#{query}"),
        ];
        for (part, same) in parts {
            part.get_or_insert_with(|| same.into());
        }
    }
    if let Some(oidc) = &mut action.authenticate_oidc_config {
        oidc.client_secret = None;
        oidc.use_existing_client_secret = None;
        complete_session!(oidc);
    }
    if let Some(cognito) = &mut action.authenticate_cognito_config {
        complete_session!(cognito);
    }
    Ok(action)
}

pub fn admit(cx: &Snapshot, listener: &Listener, actions: &[api::Action]) -> Result<()> {
    for arn in target_groups(actions) {
        cx.admit(rules::LISTENER, check_target_group(cx, listener, &*by_arn(cx, arn)?))?;
    }
    cx.admit(rules::LISTENER, actions.iter().try_for_each(|action| check(listener, action)))?;
    for config in actions.iter().flat_map(|action| &action.authenticate_cognito_config) {
        cx.admit(COGNITO_REFERENCE, check_user_pool(cx, config))?;
    }
    let is_final =
        |action: &&api::Action| matches!(action.r#type, Some(Kind::Forward | Kind::Redirect | Kind::FixedResponse));
    admit!(
        cx,
        rules::LISTENER,
        actions.iter().filter(is_final).count() == 1,
        code::INVALID_LOAD_BALANCER_ACTION,
        [Type],
        "A rule must have exactly one action of type 'forward', 'redirect' or 'fixed-response'"
    );
    Ok(())
}

fn check_user_pool(cx: &Snapshot, config: &api::AuthenticateCognitoActionConfig) -> Result<()> {
    let [arn, client, domain] = [&config.user_pool_arn, &config.user_pool_client_id, &config.user_pool_domain]
        .map(|given| given.as_deref().unwrap_or_default());
    let Some(pool) = cx.view::<views::UserPool>(arn) else {
        refuse!(
            code::INVALID_LOAD_BALANCER_ACTION,
            [UserPoolArn, known::USER_POOL.missing(arn)],
            "The user pool '{arn}' does not exist"
        );
    };
    let Some(client) = cx.view::<views::UserPoolClient>((arn, client)) else {
        refuse!(
            code::INVALID_LOAD_BALANCER_ACTION,
            [UserPoolArn, UserPoolClientId, known::USER_POOL.missing(arn)],
            "The user pool client '{client}' does not exist in the provided user pool"
        );
    };
    ensure!(
        client.has_secret,
        code::INVALID_LOAD_BALANCER_ACTION,
        [UserPoolClientId],
        "The user pool client must have a client secret"
    );
    ensure!(
        client.uses_oauth,
        code::INVALID_LOAD_BALANCER_ACTION,
        [UserPoolClientId],
        "OAuth flows must be enabled in the user pool client"
    );
    // A prefix may be given as the whole name, `PREFIX.auth.REGION.amazoncognito.com`.
    let prefix = domain.split_once(".auth.").filter(|(_, rest)| rest.ends_with(".amazoncognito.com"));
    ensure!(
        pool.domains.iter().any(|own| own == prefix.map_or(domain, |(prefix, _)| prefix)),
        code::INVALID_LOAD_BALANCER_ACTION,
        [UserPoolArn, UserPoolDomain, known::USER_POOL.missing(arn)],
        "The domain '{domain}' is not associated with the provided user pool"
    );
    Ok(())
}

fn check_target_group(cx: &Snapshot, listener: &Listener, group: &TargetGroup) -> Result<()> {
    let fits = match (&listener.protocol, group.protocol()) {
        (Protocol::Http | Protocol::Https, None | Some(Protocol::Http | Protocol::Https)) => true,
        (Protocol::Tls, Some(Protocol::Tcp)) | (Protocol::Tcp | Protocol::Udp, Some(Protocol::TcpUdp)) => true,
        (Protocol::Tcp | Protocol::Quic, Some(Protocol::TcpQuic)) => true,
        (own, theirs) => Some(own) == theirs,
    };
    ensure!(
        fits,
        code::INCOMPATIBLE_PROTOCOLS,
        [Protocol, TargetGroupArn],
        "The listener and the following target groups have incompatible protocols: {}",
        group.id
    );
    let version = group.settings.protocol_version.as_deref().unwrap_or("HTTP1");
    ensure!(
        version == "HTTP1" || listener.protocol == Protocol::Https,
        code::INVALID_LOAD_BALANCER_ACTION,
        [Protocol, ProtocolVersion, TargetGroupArn],
        "Listener protocol '{}' is not supported with a target group with the protocol-version '{version}'",
        listener.protocol
    );
    let balancer = cx.get::<Balancer>(&listener.balancer)?;
    ensure!(
        group.vpc().is_none_or(|vpc| vpc == balancer.vpc),
        code::INVALID_CONFIGURATION_REQUEST,
        [TargetGroupArn, LoadBalancerArn, VpcId, Subnets, SubnetMappings],
        "The following target groups are in a different VPC than load balancer '{}': {}",
        balancer.id,
        group.id
    );
    ensure!(
        group.balancers(cx).iter().all(|id| *id == balancer.id),
        code::TARGET_GROUP_ASSOCIATION_LIMIT,
        [TargetGroupArn],
        "The following target groups cannot be associated with more than one load balancer: {}",
        group.id
    );
    Ok(())
}

fn check(listener: &Listener, action: &api::Action) -> Result<()> {
    let Some(kind) = &action.r#type else { return Ok(()) };
    let protocol = &listener.protocol;
    let (is_configured, is_supported) = match kind {
        Kind::Forward => (action.forward_config.iter().any(|it| (1..=5).contains(&it.target_groups.len())), true),
        Kind::Redirect => (action.redirect_config.is_some(), protocol.balancer_type() == Type::Application),
        Kind::FixedResponse => (action.fixed_response_config.is_some(), protocol.balancer_type() == Type::Application),
        Kind::AuthenticateOidc => (action.authenticate_oidc_config.is_some(), *protocol == Protocol::Https),
        Kind::AuthenticateCognito => (action.authenticate_cognito_config.is_some(), *protocol == Protocol::Https),
        _ => (true, *protocol == Protocol::Https),
    };
    ensure!(
        is_supported,
        code::INVALID_LOAD_BALANCER_ACTION,
        [Type, Protocol],
        "The action type '{kind}' is not valid with {protocol} listeners"
    );
    ensure!(
        is_configured,
        code::VALIDATION_ERROR,
        [Type],
        "An action of type '{kind}' must have its configuration, which for 'forward' is one to five target groups"
    );
    if let Some(status) = action.fixed_response_config.as_ref().and_then(|response| response.status_code.as_ref()) {
        ensure!(
            status.parse().is_ok_and(|status: u16| matches!(status, 200..300 | 400..600)),
            code::VALIDATION_ERROR,
            [StatusCode],
            "The status code '{status}' must be 2XX, 4XX or 5XX"
        );
    }
    action.redirect_config.iter().try_for_each(|redirect| check_redirect(listener, redirect))
}

fn check_redirect(listener: &Listener, redirect: &api::RedirectActionConfig) -> Result<()> {
    let [protocol, port, host, path] = [&redirect.protocol, &redirect.port, &redirect.host, &redirect.path]
        .map(|part| part.as_deref().unwrap_or_default());
    ensure!(
        path.starts_with('/'),
        code::INVALID_LOAD_BALANCER_ACTION,
        [Path],
        "The Path parameter '{path}' must be a valid path, should start with a '/', and may contain up to one of each of these placeholders: '#{{path}}', '#{{host}}', '#{{port}}'."
    );
    ensure!(
        protocol != "HTTP" || listener.protocol != Protocol::Https,
        code::INVALID_LOAD_BALANCER_ACTION,
        [Protocol],
        "You cannot redirect from HTTPS to HTTP."
    );
    let is_loop = (protocol == "#{protocol}" || protocol == listener.protocol.as_str())
        && (port == "#{port}" || port.parse().ok() == listener.port)
        && host == "#{host}"
        && path == "/#{path}"
        && redirect.query.as_deref() == Some("#{query}");
    ensure!(
        !is_loop,
        code::INVALID_LOAD_BALANCER_ACTION,
        [RedirectConfig, Port, Protocol],
        "The redirect configuration is not valid because it creates a loop."
    );
    Ok(())
}
