//! The cache behaviours of a distribution. The default one is read as one without a path.

use std::collections::BTreeSet;

use mocklord_core::arn::Arn;
use mocklord_core::prelude::*;
use mocklord_core::rules::{IAM_REFERENCE, LAMBDA_REFERENCE};
use mocklord_core::scope::Scope;
use mocklord_wire::model::reshape;

use super::api::{self, CacheBehavior, EventType, ItemSelection, Method};
use super::cache_policy::{check_list, check_ttls};
use super::code::{self, INVALID_ARGUMENT as INVALID};
use super::encryption::Encryption;
use super::function::Function;
use super::item::Item;
use super::key::KeyGroup;
use super::realtime_log::RealtimeLog;
use super::{given, origin, quantity, quota, rules};

type CachePolicy = Item<api::CachePolicyConfig>;
type RequestPolicy = Item<api::OriginRequestPolicyConfig>;
type HeadersPolicy = Item<api::ResponseHeadersPolicyConfig>;

pub fn all(config: &api::DistributionConfig) -> impl Iterator<Item = CacheBehavior> {
    let ordered = config.cache_behaviors.iter().flat_map(|behaviors| behaviors.items.iter().cloned());
    config.default_cache_behavior.iter().map(|default| reshape(default)).chain(ordered)
}

pub fn fill_defaults(behavior: &mut CacheBehavior) {
    let reads = vec![Method::Head, Method::Get];
    let cached = api::CachedMethods { quantity: quantity(&reads), items: reads.clone() };
    let methods = api::AllowedMethods { quantity: quantity(&reads), items: reads, cached_methods: None };
    behavior.allowed_methods.get_or_insert(methods).cached_methods.get_or_insert(cached);
    behavior.compress.get_or_insert(false);
    behavior.smooth_streaming.get_or_insert(false);
    behavior.field_level_encryption_id.get_or_insert_default();
    let (enabled, quantity) = (Some(false), Some(0));
    behavior.trusted_signers.get_or_insert(api::TrustedSigners { enabled, quantity, items: Vec::new() });
    behavior.trusted_key_groups.get_or_insert(api::TrustedKeyGroups { enabled, quantity, items: Vec::new() });
    behavior.function_associations.get_or_insert(api::FunctionAssociations { quantity, items: Vec::new() });
    behavior
        .lambda_function_associations
        .get_or_insert(api::LambdaFunctionAssociations { quantity, items: Vec::new() });
    behavior.grpc_config.get_or_insert(api::GrpcConfig { enabled });
    if given(&behavior.cache_policy_id).is_some() {
        (behavior.min_ttl, behavior.default_ttl, behavior.max_ttl) = (None, None, None);
    }
}

pub fn key_groups(behavior: &CacheBehavior) -> impl Iterator<Item = &String> {
    behavior.trusted_key_groups.iter().flat_map(|groups| &groups.items)
}

fn functions(behavior: &CacheBehavior) -> impl Iterator<Item = &api::FunctionAssociation> {
    behavior.function_associations.iter().flat_map(|it| &it.items)
}

fn lambdas(behavior: &CacheBehavior) -> impl Iterator<Item = &api::LambdaFunctionAssociation> {
    behavior.lambda_function_associations.iter().flat_map(|it| &it.items)
}

pub fn links(behavior: &CacheBehavior, links: &mut Links) {
    CachePolicy::hold(links, given(&behavior.cache_policy_id));
    RequestPolicy::hold(links, given(&behavior.origin_request_policy_id));
    HeadersPolicy::hold(links, given(&behavior.response_headers_policy_id));
    Encryption::hold(links, given(&behavior.field_level_encryption_id));
    key_groups(behavior).for_each(|id| KeyGroup::hold(links, Some(id)));
    let names = functions(behavior).filter_map(|it| Function::KIND.id_in(given(&it.function_arn)?));
    names.for_each(|name| links.holds(&Id::<Function>::new(name)));
    let log = given(&behavior.realtime_log_config_arn).and_then(|arn| RealtimeLog::KIND.id_in(arn));
    log.into_iter().for_each(|name| links.holds(&Id::<RealtimeLog>::new(name)));
}

pub fn admit(cx: &Snapshot, config: &api::DistributionConfig) -> Result<()> {
    let full = "Processing your request will cause you to exceed the maximum number of cache behaviors allowed.";
    cx.admit_quota(quota::BEHAVIORS, all(config).count().saturating_sub(1), code::TOO_MANY_CACHE_BEHAVIORS, full)?;
    let mut paths = BTreeSet::new();
    for behavior in all(config) {
        admit!(
            cx,
            rules::DISTRIBUTION,
            paths.insert(behavior.path_pattern.clone()),
            INVALID,
            [PathPattern],
            "The parameter PathPattern must be unique: {}",
            behavior.path_pattern.as_deref().unwrap_or_default()
        );
        cx.admit(rules::DISTRIBUTION, check_target(config, &behavior))?;
        cx.admit(rules::DISTRIBUTION, check_caching(&behavior))?;
        cx.admit(rules::DISTRIBUTION, check_events(&behavior))?;
        admit_parts(cx, &behavior)?;
    }
    Ok(())
}

/// Whether the methods are GET and HEAD, with or without OPTIONS.
fn only_reads(methods: &[Method]) -> bool {
    let others = methods.iter().filter(|method| !matches!(method, Method::Get | Method::Head | Method::Options));
    methods.contains(&Method::Get) && methods.contains(&Method::Head) && others.count() == 0
}

fn check_target(config: &api::DistributionConfig, behavior: &CacheBehavior) -> Result<()> {
    let target = &behavior.target_origin_id;
    let is_group = origin::groups(config).any(|group| group.id == *target);
    let origin = origin::all(config).find(|origin| origin.id == *target);
    ensure!(
        is_group || origin.is_some(),
        code::NO_SUCH_ORIGIN,
        [TargetOriginId, Id],
        "One or more of your origins or origin groups do not exist: {}",
        target.as_deref().unwrap_or_default()
    );
    let methods = behavior.allowed_methods.clone().unwrap_or_default();
    ensure!(
        only_reads(&methods.items) || BTreeSet::from_iter(methods.items.iter().map(Method::as_str)).len() == 7,
        INVALID,
        [AllowedMethods],
        "The parameter AllowedMethods must be [HEAD, GET], [HEAD, GET, OPTIONS] or [HEAD, DELETE, POST, GET, OPTIONS, PUT, PATCH]."
    );
    let cached = methods.cached_methods.unwrap_or_default().items;
    ensure!(
        only_reads(&cached) && cached.iter().all(|method| methods.items.contains(method)),
        INVALID,
        [CachedMethods, AllowedMethods],
        "The parameter CachedMethods must be [HEAD, GET] or [HEAD, GET, OPTIONS], and a subset of AllowedMethods."
    );
    ensure!(
        !is_group || only_reads(&methods.items),
        INVALID,
        [AllowedMethods, TargetOriginId],
        "The parameter AllowedMethods cannot include POST, PUT, PATCH, or DELETE for a cached behavior associated with an origin group."
    );
    let mut headers = behavior.forwarded_values.iter().flat_map(|it| &it.headers).flat_map(|it| &it.items);
    ensure!(
        origin.is_none_or(|origin| origin.s3_origin_config.is_none()) || headers.all(|name| name != "*"),
        code::INVALID_HEADERS_FOR_S3_ORIGIN,
        [Headers, TargetOriginId],
        "Your request contains forwarded header names that are not allowed for S3 origins."
    );
    Ok(())
}

fn check_caching(behavior: &CacheBehavior) -> Result<()> {
    let has_policy = given(&behavior.cache_policy_id).is_some();
    let Some(forwarded) = &behavior.forwarded_values else {
        ensure!(has_policy, INVALID, [ForwardedValues, CachePolicyId], "The parameter ForwardedValues is required.");
        return Ok(());
    };
    ensure!(
        !has_policy,
        INVALID,
        [ForwardedValues, CachePolicyId],
        "The parameter ForwardedValues cannot be used when a cache policy is associated to the cache behavior."
    );
    ensure!(
        given(&behavior.origin_request_policy_id).is_none(),
        INVALID,
        [OriginRequestPolicyId, CachePolicyId],
        "The parameter OriginRequestPolicyId cannot be used without a cache policy."
    );
    if let Some(cookies) = forwarded.cookies.as_ref().filter(|it| it.forward == Some(ItemSelection::Whitelist)) {
        let names = cookies.whitelisted_names.as_ref().map(|it| &it.items);
        check_list("WhitelistedNames", true, names).map_err(|error| error.with_code(code::INVALID_FORWARD_COOKIES))?;
    }
    check_ttls(behavior.min_ttl, behavior.default_ttl, behavior.max_ttl, code::INVALID_TTL_ORDER)
}

fn check_events(behavior: &CacheBehavior) -> Result<()> {
    let is_of_viewer =
        |event: &Option<EventType>| matches!(event, Some(EventType::ViewerRequest | EventType::ViewerResponse));
    let mut events = BTreeSet::new();
    for function in functions(behavior) {
        ensure!(
            is_of_viewer(&function.event_type) && events.insert(function.event_type.as_ref().map(EventType::as_str)),
            code::INVALID_FUNCTION_ASSOCIATION,
            [EventType],
            "A cache behavior has at most one function for viewer-request and one for viewer-response, and none for other events."
        );
    }
    let has_functions = !events.is_empty();
    for lambda in lambdas(behavior) {
        let invalid = code::INVALID_LAMBDA_FUNCTION_ASSOCIATION;
        ensure!(
            !(has_functions && is_of_viewer(&lambda.event_type))
                && events.insert(lambda.event_type.as_ref().map(EventType::as_str)),
            invalid,
            [EventType],
            "An event has one function, and viewer events cannot mix CloudFront Functions and Lambda@Edge."
        );
        ensure!(
            lambda.include_body != Some(true)
                || matches!(lambda.event_type, Some(EventType::ViewerRequest | EventType::OriginRequest)),
            invalid,
            [IncludeBody, EventType],
            "The body can be included only for viewer-request and origin-request events."
        );
        let text = given(&lambda.lambda_function_arn).unwrap_or_default();
        let arn = Arn::parse(text);
        ensure!(
            arn.as_ref()
                .and_then(|arn| arn.resource.split(':').nth(2))
                .is_some_and(|version| version.parse::<u64>().is_ok()),
            invalid,
            [LambdaFunctionARN],
            "The function ARN must reference a specific function version. (The ARN must end with the version number.) ARN: {text}"
        );
        ensure!(
            arn.is_some_and(|arn| arn.region == Scope::EDGE_REGION),
            invalid,
            [LambdaFunctionARN, About::Region],
            "The function must be in region '{}'. ARN: {text}",
            Scope::EDGE_REGION
        );
    }
    Ok(())
}

fn admit_parts(cx: &Snapshot, behavior: &CacheBehavior) -> Result<()> {
    if let Some(id) = given(&behavior.cache_policy_id) {
        CachePolicy::referred(cx, "CachePolicyId", id, code::NO_SUCH_CACHE_POLICY)?;
    }
    if let Some(id) = given(&behavior.origin_request_policy_id) {
        RequestPolicy::referred(cx, "OriginRequestPolicyId", id, code::NO_SUCH_ORIGIN_REQUEST_POLICY)?;
    }
    if let Some(id) = given(&behavior.response_headers_policy_id) {
        HeadersPolicy::referred(cx, "ResponseHeadersPolicyId", id, code::NO_SUCH_RESPONSE_HEADERS_POLICY)?;
    }
    if let Some(id) = given(&behavior.field_level_encryption_id) {
        Encryption::referred(cx, "FieldLevelEncryptionId", id, code::NO_SUCH_FIELD_LEVEL_ENCRYPTION_CONFIG)?;
    }
    for id in key_groups(behavior) {
        KeyGroup::referred(cx, "TrustedKeyGroups", id, code::TRUSTED_KEY_GROUP_DOES_NOT_EXIST)?;
    }
    if let Some(arn) = given(&behavior.realtime_log_config_arn) {
        cx.admit(rules::PARTS, cx.by_arn::<RealtimeLog>(arn))?;
    }
    lambdas(behavior).filter_map(|it| given(&it.lambda_function_arn)).try_for_each(|arn| admit_lambda(cx, arn))?;
    for arn in functions(behavior).filter_map(|it| given(&it.function_arn)) {
        admit!(
            cx,
            rules::PARTS,
            cx.by_arn::<Function>(arn).is_ok_and(|function| function.is_published()),
            code::INVALID_FUNCTION_ASSOCIATION,
            [FunctionARN, Function::KIND.missing(arn)],
            "The function {arn} was not found or is not published."
        );
    }
    Ok(())
}

fn admit_lambda(cx: &Snapshot, arn: &str) -> Result<()> {
    let (function, invalid) = (cx.view::<views::Function>(arn), code::INVALID_LAMBDA_FUNCTION_ASSOCIATION);
    let cause = || known::FUNCTION.missing(arn);
    admit!(
        cx,
        LAMBDA_REFERENCE,
        function.is_some(),
        invalid,
        [LambdaFunctionARN, cause()],
        "The function {arn} does not exist."
    );
    let function = function.unwrap_or_default();
    let features = [
        (function.has_variables, "environment variables"),
        (function.is_on_arm, "the architecture arm64"),
        (function.is_in_vpc, "a VPC configuration"),
    ];
    for (is_used, feature) in features {
        admit!(
            cx,
            rules::PARTS,
            !is_used,
            invalid,
            [LambdaFunctionARN, cause()],
            "The function cannot have {feature}. Function: {arn}"
        );
    }
    if let Some(role) = &function.role {
        permit!(
            cx,
            IAM_REFERENCE,
            views::Role::trusts(cx, role, "edgelambda.amazonaws.com"),
            invalid,
            [LambdaFunctionARN, known::ROLE.missing(role)],
            "The function execution role must be assumable with edgelambda.amazonaws.com as well as lambda.amazonaws.com principals. Role: {role}"
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_behavior_has_a_target_methods_and_one_way_of_caching() {
        let aws = Aws::start();
        let forwarded = json!({"QueryString": false, "Cookies": {"Forward": "none"}});
        let lambda = |arn: &str| json!({"LambdaFunctionAssociations": list(json!([{"EventType": "origin-request", "LambdaFunctionARN": arn}]))});
        for (change, code) in [
            (json!({"TargetOriginId": "other"}), "NoSuchOrigin"),
            (json!({"AllowedMethods": list(json!(["GET", "HEAD", "POST"]))}), INVALID),
            (json!({"CachePolicyId": ""}), INVALID),
            (json!({"ForwardedValues": forwarded}), INVALID),
            (json!({"CachePolicyId": "", "ForwardedValues": forwarded, "MinTTL": 60, "MaxTTL": 0}), "InvalidTTLOrder"),
            (json!({"CachePolicyId": "Managed-CachingOptimized"}), "NoSuchCachePolicy"),
            (lambda("arn:aws:lambda:us-east-1:123456789012:function:edge"), "InvalidLambdaFunctionAssociation"),
            (lambda("arn:aws:lambda:eu-west-1:123456789012:function:edge:1"), "InvalidLambdaFunctionAssociation"),
        ] {
            aws.refused("CreateDistribution", distribution(json!({}), json!({}), change), code);
        }
    }
}
