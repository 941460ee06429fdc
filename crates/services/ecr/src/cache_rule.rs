//! Pull through cache rules. Nothing is pulled.

use mocklord_core::prelude::*;

use super::api::UpstreamRegistry as Upstream;
use super::{admit_own, api, code, paging, quota, rules};

#[derive(Debug, Clone)]
pub struct CacheRule {
    prefix: Id<Self>,
    settings: api::PullThroughCacheRule,
}

impl Resource for CacheRule {
    const KIND: &Kind = &Kind::new(
        "ecr:pull-through-cache-rule",
        code::PULL_THROUGH_CACHE_RULE_NOT_FOUND_EXCEPTION,
        "The pull through cache rule with repository prefix '{}' does not exist in the registry",
    )
    .without_arn()
    .terraform(&["aws_ecr_pull_through_cache_rule"])
    .holds_no_data();

    type Description = api::PullThroughCacheRule;

    fn id(&self) -> &Id<Self> {
        &self.prefix
    }

    fn describe(&self, _: &Snapshot) -> api::PullThroughCacheRule {
        self.settings.clone()
    }
}

/// A reply with the members of a rule that all replies have, and these others.
macro_rules! reply {
    ($output:ident of $rule:expr, $($member:ident)+) => {{
        let api::PullThroughCacheRule { credential_arn, custom_role_arn, ecr_repository_prefix, registry_id, upstream_repository_prefix, upstream_role_arn, $($member,)+ .. } =
            $rule.settings.clone();
        api::$output { credential_arn, custom_role_arn, ecr_repository_prefix, registry_id, upstream_repository_prefix, upstream_role_arn, $($member),+ }
    }};
}

fn upstream_at(url: &str) -> Option<Upstream> {
    Some(match url {
        "public.ecr.aws" => Upstream::EcrPublic,
        "ecr-premium.aws.com" => Upstream::EcrPublicPremium,
        "quay.io" => Upstream::Quay,
        "registry.k8s.io" => Upstream::K8s,
        "registry-1.docker.io" => Upstream::DockerHub,
        "ghcr.io" => Upstream::GithubContainerRegistry,
        "registry.gitlab.com" => Upstream::GitlabContainerRegistry,
        "cgr.dev" => Upstream::Chainguard,
        _ if url.ends_with(".azurecr.io") => Upstream::AzureContainerRegistry,
        _ if url.contains(".ecr.") || url.contains(".dkr-ecr.") => Upstream::Ecr,
        _ => return None,
    })
}

fn check(rule: &api::PullThroughCacheRule) -> Result<()> {
    let url = rule.upstream_registry_url.as_deref().unwrap_or_default();
    ensure!(
        rule.upstream_registry.is_some(),
        code::UNSUPPORTED_UPSTREAM_REGISTRY_EXCEPTION,
        [upstreamRegistryUrl],
        "The upstream registry URL {url} is not supported"
    );
    let needs_secret = matches!(
        rule.upstream_registry,
        Some(
            Upstream::DockerHub
                | Upstream::GithubContainerRegistry
                | Upstream::GitlabContainerRegistry
                | Upstream::AzureContainerRegistry
        )
    );
    ensure!(
        !needs_secret || rule.credential_arn.is_some(),
        code::UNSUPPORTED_UPSTREAM_REGISTRY_EXCEPTION,
        [upstreamRegistryUrl, credentialArn],
        "The specified upstream registry {url} requires authentication. Specify a valid Secrets Manager ARN."
    );
    Ok(())
}

pub fn create_pull_through_cache_rule(
    tx: &mut Tx,
    input: api::CreatePullThroughCacheRuleInput,
) -> Result<api::CreatePullThroughCacheRuleOutput> {
    admit_own(tx, &input.registry_id)?;
    let prefix = Id::<CacheRule>::new(input.ecr_repository_prefix);
    ensure!(
        tx.find::<CacheRule>(&prefix).is_none(),
        code::PULL_THROUGH_CACHE_RULE_ALREADY_EXISTS_EXCEPTION,
        [ecrRepositoryPrefix, prefix.conflict()],
        "A pull through cache rule with repository prefix '{prefix}' already exists in the registry"
    );
    let total = tx.count::<CacheRule>() + 1;
    tx.admit_quota(
        quota::CACHE_RULES,
        total,
        code::LIMIT_EXCEEDED_EXCEPTION,
        "The registry has too many pull through cache rules",
    )?;
    let settings = api::PullThroughCacheRule {
        ecr_repository_prefix: prefix.shown(),
        registry_id: tx.owner(),
        created_at: Some(tx.now()),
        updated_at: Some(tx.now()),
        credential_arn: input.credential_arn,
        custom_role_arn: input.custom_role_arn,
        upstream_registry: input.upstream_registry.or_else(|| upstream_at(&input.upstream_registry_url)),
        upstream_registry_url: Some(input.upstream_registry_url),
        upstream_repository_prefix: input.upstream_repository_prefix,
        upstream_role_arn: input.upstream_role_arn,
    };
    tx.admit(rules::REGISTRY, check(&settings))?;
    let rule = tx.put(CacheRule { prefix, settings });
    Ok(reply!(CreatePullThroughCacheRuleOutput of rule, created_at upstream_registry upstream_registry_url))
}

pub fn update_pull_through_cache_rule(
    tx: &mut Tx,
    input: api::UpdatePullThroughCacheRuleInput,
) -> Result<api::UpdatePullThroughCacheRuleOutput> {
    admit_own(tx, &input.registry_id)?;
    let mut rule = tx.edit::<CacheRule>(&input.ecr_repository_prefix)?;
    set_given!(rule.settings, input: credential_arn custom_role_arn upstream_role_arn);
    rule.settings.updated_at = Some(tx.now());
    Ok(reply!(UpdatePullThroughCacheRuleOutput of tx.put(rule), updated_at))
}

pub fn describe_pull_through_cache_rules(
    cx: &Snapshot,
    input: api::DescribePullThroughCacheRulesInput,
) -> Result<api::DescribePullThroughCacheRulesOutput> {
    admit_own(cx, &input.registry_id)?;
    let named =
        input.ecr_repository_prefixes.iter().map(|prefix| cx.get::<CacheRule>(prefix)).collect::<Result<Vec<_>>>()?;
    let paging = paging(input.max_results, input.next_token);
    let (pull_through_cache_rules, next_token) = paging.described(cx, paging.named_or_all(cx, named))?;
    Ok(api::DescribePullThroughCacheRulesOutput { pull_through_cache_rules, next_token })
}

pub fn delete_pull_through_cache_rule(
    tx: &mut Tx,
    input: api::DeletePullThroughCacheRuleInput,
) -> Result<api::DeletePullThroughCacheRuleOutput> {
    admit_own(tx, &input.registry_id)?;
    let rule = tx.delete::<CacheRule>(&input.ecr_repository_prefix)?;
    Ok(reply!(DeletePullThroughCacheRuleOutput of rule, created_at upstream_registry_url))
}
