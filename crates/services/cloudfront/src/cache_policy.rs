//! Cache policies.

use mocklord_core::assume::{Assumption, Finds, Json, LookUp, WhenNamed, json};
use mocklord_core::prelude::*;
use mocklord_core::store::Quota;
use mocklord_core::text::is_made_of;

use super::api::{
    self, CachePolicyConfig, CachePolicyCookieBehavior as Cookies, CachePolicyHeaderBehavior as Headers,
    CachePolicyQueryStringBehavior as Queries, CachePolicyType as PolicyType,
};
use super::code::{self, INVALID_ARGUMENT as INVALID};
use super::item::{Assumed, Config, Item, item_actions};
use super::{list, paging, quota, rules};

const DAY: i64 = 86_400;
const YEAR: i64 = 365 * DAY;

/// With the least, the default and the longest time to live.
const MANAGED: [(&str, &str, [i64; 3]); 11] = [
    ("08627262-05a9-4f76-9ded-b50ca2e3a84f", "Managed-Elemental-MediaPackage", [0, DAY, YEAR]),
    ("1c6db51a-a33f-469a-8245-dae26771f530", "Managed-Amplify-ImageOptimization", [0, 0, YEAR]),
    ("2e54312d-136d-493c-8eb9-b001f22f67d2", "Managed-Amplify", [2, 2, 600]),
    ("4135ea2d-6df8-44a3-9df3-4b5a84be39ad", "Managed-CachingDisabled", [0, 0, 0]),
    ("4cc15a8a-d715-48a4-82b8-cc0b614638fe", "UseOriginCacheControlHeaders-QueryStrings", [0, 0, YEAR]),
    ("4d1d2f1d-3a71-49ad-9e08-7ea5d843a556", "Managed-Amplify-Default", [0, 0, YEAR]),
    ("658327ea-f89d-4fab-a63d-7e88639e58f6", "Managed-CachingOptimized", [1, DAY, YEAR]),
    ("7e5fad67-ee98-4ad0-b05a-394999eefc1a", "Managed-Amplify-StaticContent", [0, 0, YEAR]),
    ("83da9c7e-98b4-4e11-a168-04f0df8e2c65", "UseOriginCacheControlHeaders", [0, 0, YEAR]),
    ("a6bad946-36c3-4c33-aa98-362c74a7fb13", "Managed-Amplify-DefaultNoCookies", [0, 0, YEAR]),
    ("b2884449-e4de-46a7-ac36-70bc7f1ddd6d", "Managed-CachingOptimizedForUncompressedObjects", [1, DAY, YEAR]),
];

static ASSUMPTION: Assumption = Assumption::new(
    CachePolicyConfig::assume,
    WhenNamed::Assume,
    &[LookUp::new("aws_cloudfront_cache_policy", "a cache policy", Finds::Otherwise(CachePolicyConfig::look_up))],
);

impl Config for CachePolicyConfig {
    const KIND: &Kind = &Kind::new(
        "cloudfront:cache-policy",
        code::NO_SUCH_CACHE_POLICY,
        "The specified cache policy does not exist: {}",
    )
    .arn("cloudfront::{account}:cache-policy/{id}")
    .terraform(&["aws_cloudfront_cache_policy"])
    .holds_no_data()
    .global()
    .in_use(code::CACHE_POLICY_IN_USE, "The cache policy {} is in use, and cannot be deleted.")
    .assumed(&ASSUMPTION);
    const EXISTS: Code = code::CACHE_POLICY_ALREADY_EXISTS;
    const QUOTA: Option<(Quota, Code)> = Some((quota::POLICIES, code::TOO_MANY_CACHE_POLICIES));

    type Description = api::CachePolicy;

    fn describe(item: &Item<Self>, _: &Snapshot) -> api::CachePolicy {
        let (id, last_modified_time) = (item.id.shown(), Some(item.revision.time));
        api::CachePolicy { id, last_modified_time, cache_policy_config: Some(item.config.clone()) }
    }

    fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    fn admit(&self, cx: &Snapshot, _: Option<&Self>) -> Result<()> {
        cx.admit(rules::POLICY, check(self))?;
        Ok(())
    }

    fn managed() -> Vec<(&'static str, Self)> {
        let policy = |(id, name, ttls): (_, &str, [i64; 3])| {
            let [min_ttl, default_ttl, max_ttl] = ttls.map(Some);
            (id, Self { name: Some(name.into()), min_ttl, default_ttl, max_ttl, ..Default::default() })
        };
        MANAGED.map(policy).into()
    }
}

impl Assumed for CachePolicyConfig {
    fn request(name: &str) -> (&'static str, Json) {
        ("cloudfront:CreateCachePolicy", json!({"CachePolicyConfig": {"Name": name, "MinTTL": 0}}))
    }
}

pub fn check_name(name: &Option<String>, comment: &Option<String>) -> Result<()> {
    let name = name.as_deref().unwrap_or_default();
    ensure!(
        (1..=128).contains(&name.len()) && is_made_of(name, "-_"),
        INVALID,
        [Name],
        "The parameter Name contains characters other than alphanumericals, dashes and underscores, or more than 128: {name}"
    );
    check_comment(comment)
}

pub fn check_comment(comment: &Option<String>) -> Result<()> {
    ensure!(
        comment.iter().all(|it| it.chars().count() <= 128),
        INVALID,
        [Comment],
        "The parameter Comment is too big."
    );
    Ok(())
}

/// A behaviour such as `whitelist` needs names, and the others take none.
pub fn check_list(parameter: &'static str, takes_names: bool, names: Option<&Vec<String>>) -> Result<()> {
    ensure!(
        takes_names == names.is_some_and(|names| !names.is_empty()),
        INVALID,
        [About::parameter(parameter)],
        "The parameter {parameter} must have items for a behavior that lists names, and for no other."
    );
    Ok(())
}

/// Those that are left out follow the others.
pub fn check_ttls(min: Option<i64>, default: Option<i64>, max: Option<i64>, code: Code) -> Result<()> {
    ensure!(
        [min, default, max].into_iter().flatten().is_sorted(),
        code,
        [MinTTL, DefaultTTL, MaxTTL],
        "Your request contains TTL values that are not in the order MinTTL <= DefaultTTL <= MaxTTL."
    );
    Ok(())
}

fn check(policy: &CachePolicyConfig) -> Result<()> {
    check_name(&policy.name, &policy.comment)?;
    check_ttls(policy.min_ttl, policy.default_ttl, policy.max_ttl, INVALID)?;
    let key = policy.parameters_in_cache_key_and_forwarded_to_origin.clone().unwrap_or_default();
    let headers = key.headers_config.unwrap_or_default();
    let cookies = key.cookies_config.unwrap_or_default();
    let queries = key.query_strings_config.unwrap_or_default();
    let lists_cookies = matches!(cookies.cookie_behavior, Some(Cookies::Whitelist | Cookies::AllExcept));
    let lists_queries = matches!(queries.query_string_behavior, Some(Queries::Whitelist | Queries::AllExcept));
    check_list(
        "Headers",
        headers.header_behavior == Some(Headers::Whitelist),
        headers.headers.as_ref().map(|it| &it.items),
    )?;
    check_list("Cookies", lists_cookies, cookies.cookies.as_ref().map(|it| &it.items))?;
    check_list("QueryStrings", lists_queries, queries.query_strings.as_ref().map(|it| &it.items))?;
    let keyed_by = [
        ("HeaderBehavior", headers.header_behavior.is_some_and(|it| it != Headers::None)),
        ("CookieBehavior", cookies.cookie_behavior.is_some_and(|it| it != Cookies::None)),
        ("QueryStringBehavior", queries.query_string_behavior.is_some_and(|it| it != Queries::None)),
        ("EnableAcceptEncodingGzip", key.enable_accept_encoding_gzip == Some(true)),
        ("EnableAcceptEncodingBrotli", key.enable_accept_encoding_brotli == Some(true)),
    ];
    for (parameter, is_in_key) in keyed_by {
        ensure!(
            !is_in_key || policy.max_ttl != Some(0),
            INVALID,
            [About::parameter(parameter), MaxTTL],
            "The parameter {parameter} is invalid for policy with caching disabled."
        );
    }
    Ok(())
}

item_actions! {
    cache_policy_config: CachePolicyConfig => cache_policy;
    create_cache_policy(CreateCachePolicyInput),
    update_cache_policy(UpdateCachePolicyInput),
    delete_cache_policy(DeleteCachePolicyInput),
    get_cache_policy(GetCachePolicyInput)
}

pub fn list_cache_policies(cx: &Snapshot, input: api::ListCachePoliciesInput) -> Result<api::ListCachePoliciesOutput> {
    let is_managed = input.r#type.map(|wanted| wanted == PolicyType::Managed);
    let (policies, next_marker) =
        Item::<CachePolicyConfig>::page(cx, &paging(input.max_items, input.marker), is_managed)?;
    let summary = |policy: Arc<Item<CachePolicyConfig>>| api::CachePolicySummary {
        r#type: Some(if policy.is_managed { PolicyType::Managed } else { PolicyType::Custom }),
        cache_policy: Some(policy.describe(cx)),
    };
    let items = policies.into_iter().map(summary);
    Ok(api::ListCachePoliciesOutput { cache_policy_list: list!(CachePolicyList, items, next_marker) })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_policy_in_use_stays_and_a_managed_one_never_changes() {
        let aws = Aws::start();
        let (config, comment) = (json!({"Name": "short", "MinTTL": 0}), json!({"Comment": "new"}));
        let own = create_and_change(&aws, "CachePolicy", "CachePolicy", config.clone(), comment);
        aws.refused("CreateCachePolicy", json!({"CachePolicyConfig": config}), "CachePolicyAlreadyExists");
        aws.refused("CreateCachePolicy", json!({"CachePolicyConfig": {"Name": "a b", "MinTTL": 0}}), INVALID);
        aws.refused("DeleteCachePolicy", json!({"Id": CACHING_OPTIMIZED}), "IllegalDelete");
        assert_eq!(aws.ok("ListCachePolicies", json!({"Type": "custom"}))["CachePolicyList"]["Quantity"], 1);
        let created =
            aws.ok("CreateDistribution", distribution(json!({}), json!({}), json!({"CachePolicyId": own["Id"]})));
        aws.refused("DeleteCachePolicy", own.clone(), "CachePolicyInUse");
        aws.ok("DeleteDistribution", json!({"Id": created["Distribution"]["Id"], "IfMatch": created["ETag"]}));
        aws.ok("DeleteCachePolicy", own);
    }
}
