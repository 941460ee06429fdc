//! How clients log in to a proxy.

use api::{ClientPasswordAuthType as Password, IAMAuthMode};

use crate::prelude::*;

/// The kinds of password that an engine family takes. The first is its default.
fn passwords(family: &str) -> Vec<Password> {
    match family {
        "MYSQL" => vec![Password::MysqlCachingSha2Password, Password::MysqlNativePassword],
        "POSTGRESQL" => vec![Password::PostgresScramSha256, Password::PostgresMd5],
        _ => vec![Password::SqlServerAuthentication],
    }
}

pub fn requested(family: &str, wanted: Vec<api::UserAuthConfig>) -> Vec<api::UserAuthConfigInfo> {
    let shown = |auth: api::UserAuthConfig| api::UserAuthConfigInfo {
        description: auth.description,
        user_name: auth.user_name,
        auth_scheme: auth.auth_scheme.or(Some(api::AuthScheme::Secrets)),
        secret_arn: auth.secret_arn,
        iam_auth: auth.iam_auth.or(Some(IAMAuthMode::Disabled)),
        client_password_auth_type: auth.client_password_auth_type.or_else(|| passwords(family).into_iter().next()),
    };
    wanted.into_iter().map(shown).collect()
}

pub fn check(proxy: &api::DBProxy) -> Result<()> {
    let family = proxy.engine_family.as_deref().unwrap_or_default();
    let supported = passwords(family);
    for auth in &proxy.auth {
        if let Some(password) = auth.client_password_auth_type.as_ref().filter(|it| !supported.contains(it)) {
            refuse!(
                code::INVALID_PARAMETER_VALUE,
                [ClientPasswordAuthType, EngineFamily],
                "The client password auth type {password} that you specified isn't valid. The engine family {family} supports only the following types: [{}]",
                Vec::from_iter(supported.iter().map(Password::as_str)).join(", ")
            );
        }
        ensure!(
            auth.iam_auth != Some(IAMAuthMode::Enabled) || family == "SQLSERVER",
            code::INVALID_PARAMETER_VALUE,
            [IAMAuth, EngineFamily],
            "Unsupported IAM Auth mode ENABLED, need to be in [DISABLED, REQUIRED]"
        );
        ensure!(
            auth.iam_auth != Some(IAMAuthMode::Required) || proxy.require_tls == Some(true),
            code::INVALID_PARAMETER_VALUE,
            [IAMAuth, RequireTLS],
            "Must enable TLS, when IAM Auth is required"
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_login_suits_the_engine_and_iam_needs_tls() {
        let aws = Aws::start();
        let proxy = aws.proxy_request();
        for (more, words) in [
            (
                json!({"Auth": [{"ClientPasswordAuthType": "MYSQL_NATIVE_PASSWORD"}]}),
                "[POSTGRES_SCRAM_SHA_256, POSTGRES_MD5]",
            ),
            (json!({"Auth": [{"IAMAuth": "ENABLED"}]}), "Unsupported IAM Auth mode"),
            (json!({"Auth": [{"IAMAuth": "REQUIRED"}]}), "Must enable TLS"),
            (json!({"IdleClientTimeout": 28_801}), "IdleClientTimeout"),
        ] {
            let message = aws.refused("CreateDBProxy", with(proxy.clone(), more), "InvalidParameterValue");
            assert!(message.contains(words), "{message}");
        }
        aws.ok("CreateDBProxy", with(proxy, json!({"Auth": [{"IAMAuth": "REQUIRED"}], "RequireTLS": true})));
        aws.refused("ModifyDBProxy", json!({"DBProxyName": "pool", "RequireTLS": false}), "InvalidParameterValue");
    }
}
