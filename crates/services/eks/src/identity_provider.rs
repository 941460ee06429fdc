//! The OpenID Connect provider whose users a cluster admits.

use mocklord_core::prelude::*;
use mocklord_core::tagging::mapped;
use mocklord_wire::model::reshape;

use super::api::{self, ConfigStatus, UpdateType};
use super::cluster::Cluster;
use super::part::Part;
use super::tags::TAGS;
use super::{code, paging, rules, update};

#[derive(Debug, Clone)]
pub struct IdentityProvider {
    id: Id<Self>,
    cluster: Id<Cluster>,
    settings: api::OidcIdentityProviderConfig,
}

impl Resource for IdentityProvider {
    const KIND: &Kind = &Kind::new(
        "eks:identityproviderconfig",
        code::RESOURCE_NOT_FOUND_EXCEPTION,
        "No identity provider configuration found for name: {}.",
    )
    .arn("eks:{region}:{account}:identityproviderconfig/{id}")
    .terraform(&["aws_eks_identity_provider_config"])
    .holds_no_data()
    .takes_seconds(600)
    .named_by("identityProviderConfigName");

    type Description = api::OidcIdentityProviderConfig;

    fn id(&self) -> &Id<Self> {
        &self.id
    }

    fn describe(&self, cx: &Snapshot) -> api::OidcIdentityProviderConfig {
        api::OidcIdentityProviderConfig {
            identity_provider_config_arn: cx.arn(&self.id),
            cluster_name: self.cluster.shown(),
            status: cx.state_of(&self.id, ConfigStatus::Active),
            tags: mapped(&cx.tags(&self.id)),
            ..self.settings.clone()
        }
    }

    fn links(&self, links: &mut Links) {
        self.link(links, Relation::PartOf);
    }
}

impl Part for IdentityProvider {
    const PARAMETER: &str = "identityProviderConfigName";
    const TAKEN: &str = "The identity provider configuration {} is already associated with the cluster.";

    fn cluster(&self) -> &Id<Cluster> {
        &self.cluster
    }

    fn name(&self) -> &str {
        self.settings.identity_provider_config_name.as_deref().unwrap_or_default()
    }
}

fn named(cx: &Snapshot, cluster: &str, config: &api::IdentityProviderConfig) -> Result<Arc<IdentityProvider>> {
    IdentityProvider::named(cx, cluster, config.name.as_deref().unwrap_or_default())
}

pub fn associate_identity_provider_config(
    tx: &mut Tx,
    input: api::AssociateIdentityProviderConfigInput,
) -> Result<api::AssociateIdentityProviderConfigOutput> {
    let cluster = Cluster::ready(tx, &input.cluster_name)?;
    let settings: api::OidcIdentityProviderConfig = reshape(&input.oidc);
    let name = settings.identity_provider_config_name.as_deref().unwrap_or_default();
    IdentityProvider::ensure_unused(tx, &cluster.name, name)?;
    admit!(
        tx,
        rules::ACCESS,
        settings.issuer_url.as_ref().is_some_and(|url| url.starts_with("https://")),
        code::INVALID_PARAMETER_EXCEPTION,
        [issuerUrl],
        "The issuer URL must begin with https://."
    );
    let id = IdentityProvider::new_id(tx, &cluster.name, &format!("oidc/{name}"))?;
    let tags = TAGS.requested(tx, &input.tags)?;
    let provider = tx.create(IdentityProvider { id, cluster: cluster.name.clone(), settings }, tags);
    tx.begin(&provider.id, ConfigStatus::Creating);
    let update = update::begin(tx, &cluster.name, UpdateType::AssociateIdentityProviderConfig)?;
    Ok(api::AssociateIdentityProviderConfigOutput { update, tags: input.tags })
}

pub fn describe_identity_provider_config(
    cx: &Snapshot,
    input: api::DescribeIdentityProviderConfigInput,
) -> Result<api::DescribeIdentityProviderConfigOutput> {
    let oidc = Some(named(cx, &input.cluster_name, &input.identity_provider_config)?.describe(cx));
    Ok(api::DescribeIdentityProviderConfigOutput {
        identity_provider_config: Some(api::IdentityProviderConfigResponse { oidc }),
    })
}

pub fn list_identity_provider_configs(
    cx: &Snapshot,
    input: api::ListIdentityProviderConfigsInput,
) -> Result<api::ListIdentityProviderConfigsOutput> {
    let paging = paging(input.max_results, input.next_token);
    let (names, next_token) = IdentityProvider::names(cx, &input.cluster_name, &paging, |_| true)?;
    let config = |name| api::IdentityProviderConfig { name: Some(name), r#type: Some("oidc".into()) };
    Ok(api::ListIdentityProviderConfigsOutput {
        identity_provider_configs: names.into_iter().map(config).collect(),
        next_token,
    })
}

pub fn disassociate_identity_provider_config(
    tx: &mut Tx,
    input: api::DisassociateIdentityProviderConfigInput,
) -> Result<api::DisassociateIdentityProviderConfigOutput> {
    let provider = named(tx, &input.cluster_name, &input.identity_provider_config)?;
    tx.delete::<IdentityProvider>(&provider.id)?;
    tx.begin(&provider.id, ConfigStatus::Deleting);
    let update = update::begin(tx, &provider.cluster, UpdateType::DisassociateIdentityProviderConfig)?;
    Ok(api::DisassociateIdentityProviderConfigOutput { update })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_provider_has_a_secure_issuer() {
        let aws = Site::with_cluster().aws;
        let request = |url: &str| json!({"clusterName": "main", "oidc": {"identityProviderConfigName": "staff", "clientId": "kubectl", "issuerUrl": url}});
        aws.refused("AssociateIdentityProviderConfig", request("http://example.com"), INVALID);
        aws.ok("AssociateIdentityProviderConfig", request("https://example.com"));
        let config =
            aws.ok("ListIdentityProviderConfigs", json!({"clusterName": "main"}))["identityProviderConfigs"][0].clone();
        let staff = json!({"clusterName": "main", "identityProviderConfig": config});
        assert_eq!(
            aws.ok("DescribeIdentityProviderConfig", staff.clone())["identityProviderConfig"]["oidc"]["clientId"],
            "kubectl"
        );
        aws.ok("DisassociateIdentityProviderConfig", staff);
    }
}
