//! The additional endpoints of a proxy.

use super::{Proxy, group_ids, vpc_of};
use crate::prelude::*;

const BY_NAME: Alias<ProxyEndpoint> = Alias::new("db-proxy-endpoint-name");

#[derive(Debug, Clone)]
pub struct ProxyEndpoint {
    id: Id<Self>,
    name: String,
    proxy: Id<Proxy>,
    shown: api::DBProxyEndpoint,
}

impl Resource for ProxyEndpoint {
    const KIND: &Kind =
        &Kind::new("rds:db-proxy-endpoint", code::DB_PROXY_ENDPOINT_NOT_FOUND_FAULT, "DBProxyEndpoint {} not found.")
            .arn("rds:{region}:{account}:db-proxy-endpoint:{id}")
            .terraform(&["aws_db_proxy_endpoint"])
            .holds_no_data()
            .prefix("prx-endpoint");

    type Description = api::DBProxyEndpoint;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::DBProxyEndpoint {
        api::DBProxyEndpoint {
            db_proxy_endpoint_name: Some(self.name.clone()),
            db_proxy_endpoint_arn: cx.arn(&self.id),
            db_proxy_name: cx.find::<Proxy>(&self.proxy).map(|proxy| proxy.name.clone()),
            endpoint: Some(names::host(cx, &self.name, "endpoint.proxy-")),
            status: Some(api::DBProxyEndpointStatus::Available),
            is_default: Some(false),
            ..self.shown.clone()
        }
    }

    fn links(&self, links: &mut Links) {
        links.alias(&BY_NAME, &self.name);
        links.part_of(&self.proxy);
    }
}

fn named(cx: &Snapshot, name: &str) -> Result<Arc<ProxyEndpoint>> {
    cx.find_by(&BY_NAME, name.to_lowercase()).ok_or_else(|| ProxyEndpoint::KIND.not_found(name))
}

fn free_name(cx: &Snapshot, name: &str) -> Result<String> {
    ensure!(
        named(cx, name).is_err(),
        code::DB_PROXY_ENDPOINT_ALREADY_EXISTS_FAULT,
        [DBProxyEndpointName, NewDBProxyEndpointName],
        "The DBProxyEndpoint {name} already exists."
    );
    Ok(names::identifier::<ProxyEndpoint>(cx, "DBProxyEndpointName", name, names::HOST_LABEL)?.to_string())
}

pub fn create_db_proxy_endpoint(
    tx: &mut Tx,
    input: api::CreateDBProxyEndpointInput,
) -> Result<api::CreateDBProxyEndpointOutput> {
    let (proxy, name) =
        (Proxy::named(tx, &input.db_proxy_name)?.id.clone(), free_name(tx, &input.db_proxy_endpoint_name)?);
    let vpc_id = vpc_of(tx, &input.vpc_subnet_ids)?.shown();
    let shown = api::DBProxyEndpoint {
        vpc_security_group_ids: group_ids(tx, vpc_id.as_ref(), &input.vpc_security_group_ids)?,
        vpc_id,
        vpc_subnet_ids: input.vpc_subnet_ids,
        target_role: input.target_role.or(Some(api::DBProxyEndpointTargetRole::ReadWrite)),
        endpoint_network_type: input.endpoint_network_type.or(Some("IPV4".into())),
        created_date: Some(tx.now()),
        ..Default::default()
    };
    let (id, tags) = (tx.new_id()?, TAGS.requested(tx, &input.tags)?);
    Ok(api::CreateDBProxyEndpointOutput {
        db_proxy_endpoint: Some(tx.create(ProxyEndpoint { id, name, proxy, shown }, tags).describe(tx)),
    })
}

pub fn modify_db_proxy_endpoint(
    tx: &mut Tx,
    input: api::ModifyDBProxyEndpointInput,
) -> Result<api::ModifyDBProxyEndpointOutput> {
    let mut endpoint = Arc::unwrap_or_clone(named(tx, &input.db_proxy_endpoint_name)?);
    if let Some(name) = input.new_db_proxy_endpoint_name {
        endpoint.name = free_name(tx, &name)?;
    }
    if !input.vpc_security_group_ids.is_empty() {
        endpoint.shown.vpc_security_group_ids =
            group_ids(tx, endpoint.shown.vpc_id.as_ref(), &input.vpc_security_group_ids)?;
    }
    Ok(api::ModifyDBProxyEndpointOutput { db_proxy_endpoint: Some(tx.put(endpoint).describe(tx)) })
}

pub fn delete_db_proxy_endpoint(
    tx: &mut Tx,
    input: api::DeleteDBProxyEndpointInput,
) -> Result<api::DeleteDBProxyEndpointOutput> {
    let endpoint = tx.delete::<ProxyEndpoint>(&named(tx, &input.db_proxy_endpoint_name)?.id)?;
    Ok(api::DeleteDBProxyEndpointOutput { db_proxy_endpoint: Some(endpoint.describe(tx)) })
}

pub fn describe_db_proxy_endpoints(
    cx: &Snapshot,
    input: api::DescribeDBProxyEndpointsInput,
) -> Result<api::DescribeDBProxyEndpointsOutput> {
    let Listing(paging) = Listing::new(cx, input.max_records, input.marker)?;
    let endpoints = match (input.db_proxy_endpoint_name, input.db_proxy_name) {
        (Some(name), _) => paging::in_order([named(cx, &name)?]),
        (None, Some(proxy)) => paging.linked(cx, &Proxy::named(cx, &proxy)?.id),
        (None, None) => paging.records(cx),
    };
    let (db_proxy_endpoints, marker) = paging.described(cx, endpoints)?;
    Ok(api::DescribeDBProxyEndpointsOutput { db_proxy_endpoints, marker })
}
