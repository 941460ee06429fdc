//! A pool's app clients.

use mocklord_core::hidden::Hidden;
use mocklord_core::prelude::*;
use mocklord_wire::model::reshape;

use super::pool::{self, Pool};
use super::{api, client_rules, code, paging, quota, rules};

const ALPHABET: &str = "abcdefghijklmnopqrstuv0123456789";

#[derive(Debug, Clone)]
pub struct Client {
    pub id: Id<Self>,
    pool: Id<Pool>,
    pub settings: api::UserPoolClientType,
    pub secret: Option<Hidden<String>>,
}

impl Resource for Client {
    const KIND: &Kind =
        &Kind::new("cognito-idp:user-pool-client", code::NOT_FOUND, "User pool client {} does not exist.")
            .without_arn()
            .terraform(&["aws_cognito_user_pool_client"])
            .holds_no_data()
            .named_by("ClientName");

    type Description = api::UserPoolClientType;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, _: &Snapshot) -> api::UserPoolClientType {
        api::UserPoolClientType { client_id: self.id.shown(), user_pool_id: self.pool.shown(), ..self.settings.clone() }
    }

    fn setup(&self, _: &Snapshot, setup: &mut Setup) {
        setup.secret("ClientSecret", self.secret.is_some());
    }

    fn links(&self, links: &mut Links) {
        links.part_of(&self.pool);
    }
}

impl Client {
    pub fn uses_oauth(&self) -> bool {
        self.settings.allowed_o_auth_flows_user_pool_client == Some(true)
    }

    fn with_secret(&self, cx: &Snapshot) -> Option<api::UserPoolClientType> {
        let client_secret = self.secret.clone().map(|Hidden(secret)| secret);
        Some(api::UserPoolClientType { client_secret, ..self.describe(cx) })
    }
}

impl Pool {
    pub fn client(&self, cx: &Snapshot, id: &str) -> Result<Arc<Client>> {
        cx.find::<Client>(id).filter(|client| client.pool == self.id).ok_or_else(|| Client::KIND.not_found(id))
    }
}

pub fn view(cx: &Snapshot, (pool, id): (&str, &str)) -> Option<views::UserPoolClient> {
    let (home, pool) = pool::located(cx, pool)?;
    let client = pool.client(&home, id).ok()?;
    Some(views::UserPoolClient { has_secret: client.secret.is_some(), uses_oauth: client.uses_oauth() })
}

fn save(tx: &mut Tx, pool: &Pool, mut client: Client) -> Result<Arc<Client>> {
    let settings = &mut client.settings;
    settings.last_modified_date = Some(tx.now());
    settings.allowed_o_auth_flows_user_pool_client.get_or_insert(false);
    settings.auth_session_validity.get_or_insert(3);
    settings.enable_propagate_additional_user_context_data.get_or_insert(false);
    settings.enable_token_revocation.get_or_insert(true);
    if settings.refresh_token_validity.is_none_or(|validity| validity == 0) {
        let unit = settings.token_validity_units.as_ref().and_then(|units| units.refresh_token.as_ref());
        let unit = unit.map_or(client_rules::DAY, client_rules::seconds);
        settings.refresh_token_validity = (30 * client_rules::DAY / unit).try_into().ok();
    }
    client_rules::admit(tx, pool, &client)?;
    Ok(tx.put(client))
}

pub fn create_user_pool_client(
    tx: &mut Tx,
    input: api::CreateUserPoolClientInput,
) -> Result<api::CreateUserPoolClientOutput> {
    let pool = tx.get::<Pool>(input.user_pool_id.as_deref().unwrap_or_default())?;
    let total = tx.count_linked::<Client, _>(&pool.id) + 1;
    tx.admit_quota(quota::CLIENTS, total, code::LIMIT_EXCEEDED_EXCEPTION, "The user pool has too many clients.")?;
    let mut settings = api::UserPoolClientType { creation_date: Some(tx.now()), ..reshape(&input) };
    let mut secret = settings.client_secret.take();
    if input.generate_secret == Some(true) {
        admit!(
            tx,
            rules::CLIENT,
            secret.is_none(),
            code::INVALID,
            [GenerateSecret, ClientSecret],
            "A client secret cannot be both given and generated."
        );
        secret = Some(tx.generate("client-secret", |entropy| entropy.text(ALPHABET, 51))?);
    }
    let id =
        tx.generate_unused("id", |entropy| entropy.text(ALPHABET, 26), |cx, id| cx.find::<Client>(id).is_none())?;
    let client = Client { id: Id::new(id), pool: pool.id.clone(), settings, secret: secret.map(Hidden) };
    Ok(api::CreateUserPoolClientOutput { user_pool_client: save(tx, &pool, client)?.with_secret(tx) })
}

/// What the request leaves out goes back to its default.
pub fn update_user_pool_client(
    tx: &mut Tx,
    input: api::UpdateUserPoolClientInput,
) -> Result<api::UpdateUserPoolClientOutput> {
    let pool = tx.get::<Pool>(input.user_pool_id.as_deref().unwrap_or_default())?;
    let mut client = Arc::unwrap_or_clone(pool.client(tx, input.client_id.as_deref().unwrap_or_default())?);
    client.settings = api::UserPoolClientType {
        client_name: input.client_name.clone().or(client.settings.client_name),
        creation_date: client.settings.creation_date,
        ..reshape(&input)
    };
    Ok(api::UpdateUserPoolClientOutput { user_pool_client: save(tx, &pool, client)?.with_secret(tx) })
}

pub fn describe_user_pool_client(
    cx: &Snapshot,
    input: api::DescribeUserPoolClientInput,
) -> Result<api::DescribeUserPoolClientOutput> {
    let client = cx.get::<Pool>(&input.user_pool_id)?.client(cx, &input.client_id)?;
    Ok(api::DescribeUserPoolClientOutput { user_pool_client: client.with_secret(cx) })
}

pub fn list_user_pool_clients(
    cx: &Snapshot,
    input: api::ListUserPoolClientsInput,
) -> Result<api::ListUserPoolClientsOutput> {
    let pool = cx.get::<Pool>(&input.user_pool_id)?;
    let paging = paging(input.max_results, input.next_token);
    let (clients, next_token) = paging.described(cx, paging.linked::<Client, _>(cx, &pool.id))?;
    Ok(api::ListUserPoolClientsOutput { user_pool_clients: reshape(&clients), next_token })
}

pub fn delete_user_pool_client(tx: &mut Tx, input: api::DeleteUserPoolClientInput) -> Result<()> {
    let mut pool = tx.edit::<Pool>(&input.user_pool_id)?;
    let client = pool.client(tx, &input.client_id)?;
    tx.delete::<Client>(&client.id)?;
    if pool.looks.remove(&input.client_id).is_some() | pool.risks.remove(&input.client_id).is_some() {
        tx.put(pool);
    }
    Ok(())
}
