//! Connections. Their passwords, keys and secret parameters are not kept, and nobody is asked for a token.

use mocklord_core::ids::Entropy;
use mocklord_core::prelude::*;
use mocklord_core::text::{ALPHANUMERIC, given};
use mocklord_wire::model::{layered, reshape};

use super::api::{ConnectionAuthorizationType as Type, DescribeConnectionOutput as Settings};
use super::rules::EVENT_SETTINGS;
use super::{admit_key, api, code, paging, starting_with, unused};

#[derive(Debug, Clone)]
pub struct Connection {
    name: Id<Self>,
    settings: Settings,
}

impl Resource for Connection {
    const KIND: &Kind =
        &Kind::new("events:connection", code::RESOURCE_NOT_FOUND_EXCEPTION, "Connection '{}' does not exist.")
            .arn("events:{region}:{account}:connection/{id}/*")
            .terraform(&["aws_cloudwatch_event_connection"])
            .holds_no_data();

    type Description = Settings;

    fn id(&self) -> &Id<Self> {
        &self.name
    }

    fn describe(&self, _: &Snapshot) -> Settings {
        Settings { connection_state: Some(api::ConnectionState::Authorized), ..self.settings.clone() }
    }
}

/// Keeps the credentials of one type, and returns whether there are any.
fn keep_credentials(auth: &mut api::ConnectionAuthResponseParameters, of_type: &Option<Type>) -> bool {
    auth.api_key_auth_parameters.take_if(|_| *of_type != Some(Type::ApiKey));
    auth.basic_auth_parameters.take_if(|_| *of_type != Some(Type::Basic));
    auth.o_auth_parameters.take_if(|_| *of_type != Some(Type::OauthClientCredentials));
    auth.api_key_auth_parameters.is_some() || auth.basic_auth_parameters.is_some() || auth.o_auth_parameters.is_some()
}

fn drop_secrets(parameters: &mut api::ConnectionHttpParameters) {
    let bodies = parameters.body_parameters.iter_mut().map(|it| (it.is_value_secret, &mut it.value));
    let headers = parameters.header_parameters.iter_mut().map(|it| (it.is_value_secret, &mut it.value));
    let queries = parameters.query_string_parameters.iter_mut().map(|it| (it.is_value_secret, &mut it.value));
    for (is_secret, value) in bodies.chain(headers).chain(queries) {
        value.take_if(|_| is_secret == Some(true));
    }
}

fn save(tx: &mut Tx, name: Id<Connection>, mut settings: Settings) -> Result<Settings> {
    let auth = settings.auth_parameters.get_or_insert_default();
    let has_credentials = keep_credentials(auth, &settings.authorization_type);
    admit!(
        tx,
        EVENT_SETTINGS,
        has_credentials,
        code::VALIDATION_EXCEPTION,
        [AuthorizationType, AuthParameters],
        "Parameter AuthParameters is not valid. Reason: It lacks the parameters of the AuthorizationType."
    );
    auth.invocation_http_parameters.iter_mut().for_each(drop_secrets);
    if let Some(oauth) = &mut auth.o_auth_parameters {
        oauth.o_auth_http_parameters.iter_mut().for_each(drop_secrets);
        tx.note_gap(format_args!("whether the OAuth endpoint of connection {name} accepts its credentials"));
    }
    settings.kms_key_identifier = given(settings.kms_key_identifier);
    admit_key(tx, &settings.kms_key_identifier)?;
    (settings.last_modified_time, settings.last_authorized_time) = (Some(tx.now()), Some(tx.now()));
    Ok(tx.put(Connection { name, settings }).describe(tx))
}

pub fn create_connection(tx: &mut Tx, input: api::CreateConnectionInput) -> Result<api::CreateConnectionOutput> {
    let name = unused(tx, &input.name)?;
    let path = format!("connection/{name}/{}", tx.generate("connection-id", Entropy::uuid)?);
    let suffix = tx.generate("secret-suffix", |entropy| entropy.text(ALPHANUMERIC, 6))?;
    let settings = Settings {
        connection_arn: Some(tx.scope().arn("events", &path)),
        secret_arn: Some(tx.scope().arn("secretsmanager", format_args!("secret:events!{path}-{suffix}"))),
        creation_time: Some(tx.now()),
        ..reshape(&input)
    };
    Ok(reshape(&save(tx, name, settings)?))
}

pub fn update_connection(tx: &mut Tx, input: api::UpdateConnectionInput) -> Result<api::UpdateConnectionOutput> {
    let Connection { name, settings: before } = tx.edit(input.name.as_deref().unwrap_or_default())?;
    let mut settings: Settings = layered(&[&before, &input]);
    if let Some(auth) = &input.auth_parameters {
        settings.auth_parameters = Some(layered(&[&before.auth_parameters.unwrap_or_default(), auth]));
    }
    Ok(reshape(&save(tx, name, settings)?))
}

pub fn describe_connection(cx: &Snapshot, input: api::DescribeConnectionInput) -> Result<Settings> {
    Ok(cx.get::<Connection>(&input.name)?.describe(cx))
}

pub fn list_connections(cx: &Snapshot, input: api::ListConnectionsInput) -> Result<api::ListConnectionsOutput> {
    let paging = paging(input.limit, input.next_token);
    let has_state = input.connection_state.is_none_or(|state| state == api::ConnectionState::Authorized);
    let connections = starting_with::<Connection>(cx, &paging, input.name_prefix).filter(|_| has_state);
    let (connections, next_token) = paging.described(cx, connections)?;
    Ok(api::ListConnectionsOutput { connections: connections.iter().map(|it| reshape(it)).collect(), next_token })
}

pub fn delete_connection(tx: &mut Tx, input: api::DeleteConnectionInput) -> Result<api::DeleteConnectionOutput> {
    let connection = tx.delete::<Connection>(&input.name)?;
    Ok(api::DeleteConnectionOutput {
        connection_state: Some(api::ConnectionState::Deleting),
        ..reshape(&connection.settings)
    })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn no_secret_is_shown() {
        let aws = Aws::start();
        let headers = json!([{"Key": "a", "Value": "hush", "IsValueSecret": true}, {"Key": "b", "Value": "open"}]);
        let auth = json!({
            "BasicAuthParameters": {"Username": "app", "Password": "hush"},
            "InvocationHttpParameters": {"HeaderParameters": headers},
        });
        aws.ok("CreateConnection", json!({"Name": "api", "AuthorizationType": "BASIC", "AuthParameters": auth}));
        let shown = aws.ok("DescribeConnection", json!({"Name": "api"})).to_string();
        assert!(shown.contains("open") && !shown.contains("hush"), "{shown}");
    }
}
