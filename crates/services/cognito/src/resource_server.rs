//! Resource servers, which give a pool its custom scopes.

use mocklord_core::prelude::*;

use super::pool::Pool;
use super::{api, code, paging, quota};

#[derive(Debug, Clone)]
pub struct ResourceServer {
    id: Id<Self>,
    pool: Id<Pool>,
    identifier: String,
    name: String,
    scopes: Vec<api::ResourceServerScopeType>,
}

impl Resource for ResourceServer {
    const KIND: &Kind =
        &Kind::new("cognito-idp:resource-server", code::NOT_FOUND, "Resource server {} does not exist.")
            .without_arn()
            .terraform(&["aws_cognito_resource_server"])
            .holds_no_data();

    type Description = api::ResourceServerType;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, _: &Snapshot) -> api::ResourceServerType {
        api::ResourceServerType {
            user_pool_id: self.pool.shown(),
            identifier: Some(self.identifier.clone()),
            name: Some(self.name.clone()),
            scopes: self.scopes.clone(),
            managed_by: None,
        }
    }

    fn links(&self, links: &mut Links) {
        links.part_of(&self.pool);
    }
}

impl ResourceServer {
    fn named(cx: &Snapshot, pool: &str, identifier: &str) -> Result<Arc<Self>> {
        cx.get(cx.get::<Pool>(pool)?.part::<Self>(identifier))
    }

    pub fn has_scope(&self, name: &str) -> bool {
        self.scopes.iter().any(|scope| scope.scope_name.as_deref() == Some(name))
    }
}

pub fn create_resource_server(
    tx: &mut Tx,
    input: api::CreateResourceServerInput,
) -> Result<api::CreateResourceServerOutput> {
    let pool = tx.get::<Pool>(&input.user_pool_id)?;
    let (id, identifier) = (pool.part::<ResourceServer>(&input.identifier), input.identifier);
    ensure!(
        tx.find::<ResourceServer>(&id).is_none(),
        code::INVALID,
        [Identifier, id.conflict()],
        "{identifier} already exists in user pool {}.",
        pool.id
    );
    let total = tx.count_linked::<ResourceServer, _>(&pool.id) + 1;
    tx.admit_quota(quota::RESOURCE_SERVERS, total, code::LIMIT_EXCEEDED_EXCEPTION, "Too many resource servers.")?;
    let server = ResourceServer { id, pool: pool.id.clone(), identifier, name: input.name, scopes: input.scopes };
    Ok(api::CreateResourceServerOutput { resource_server: Some(tx.put(server).describe(tx)) })
}

pub fn update_resource_server(
    tx: &mut Tx,
    input: api::UpdateResourceServerInput,
) -> Result<api::UpdateResourceServerOutput> {
    let old = Arc::unwrap_or_clone(ResourceServer::named(tx, &input.user_pool_id, &input.identifier)?);
    let server = tx.put(ResourceServer { name: input.name, scopes: input.scopes, ..old });
    Ok(api::UpdateResourceServerOutput { resource_server: Some(server.describe(tx)) })
}

pub fn describe_resource_server(
    cx: &Snapshot,
    input: api::DescribeResourceServerInput,
) -> Result<api::DescribeResourceServerOutput> {
    let server = ResourceServer::named(cx, &input.user_pool_id, &input.identifier)?;
    Ok(api::DescribeResourceServerOutput { resource_server: Some(server.describe(cx)) })
}

pub fn list_resource_servers(
    cx: &Snapshot,
    input: api::ListResourceServersInput,
) -> Result<api::ListResourceServersOutput> {
    let pool = cx.get::<Pool>(&input.user_pool_id)?;
    let paging = paging(input.max_results, input.next_token);
    let (resource_servers, next_token) = paging.described(cx, paging.linked::<ResourceServer, _>(cx, &pool.id))?;
    Ok(api::ListResourceServersOutput { resource_servers, next_token })
}

pub fn delete_resource_server(tx: &mut Tx, input: api::DeleteResourceServerInput) -> Result<()> {
    let server = ResourceServer::named(tx, &input.user_pool_id, &input.identifier)?;
    tx.delete::<ResourceServer>(&server.id)?;
    Ok(())
}
