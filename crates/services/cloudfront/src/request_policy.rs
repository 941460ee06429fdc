//! Origin request policies.

use mocklord_core::assume::{Assumption, Finds, Json, LookUp, WhenNamed, json};
use mocklord_core::prelude::*;
use mocklord_core::store::Quota;

use super::api::{
    self, OriginRequestPolicyConfig, OriginRequestPolicyCookieBehavior as Cookies,
    OriginRequestPolicyHeaderBehavior as Headers, OriginRequestPolicyQueryStringBehavior as Queries,
    OriginRequestPolicyType as PolicyType,
};
use super::cache_policy::{check_list, check_name};
use super::item::{Assumed, Config, Item, item_actions};
use super::{code, list, paging, quota, rules};

const MANAGED: [(&str, &str); 8] = [
    ("216adef6-5c7f-47e4-b989-5492eafa07d3", "Managed-AllViewer"),
    ("33f36d7e-f396-46d9-90e0-52428a34d9dc", "Managed-AllViewerAndCloudFrontHeaders-2022-06"),
    ("59781a5b-3903-41f3-afcb-af62929ccde1", "Managed-CORS-CustomOrigin"),
    ("775133bc-15f2-49f9-abea-afb2e0bf67d2", "Managed-Elemental-MediaTailor-PersonalizedManifests"),
    ("88a5eaf4-2fd4-4709-b370-b4c650ea3fcf", "Managed-CORS-S3Origin"),
    ("acba4595-bd28-49b8-b9fe-13317c0390fa", "Managed-UserAgentRefererHeaders"),
    ("b689b0a8-53d0-40ab-baf2-68738e2966ac", "Managed-AllViewerExceptHostHeader"),
    ("bf0718e1-ba1e-49d1-88b1-f726733018ae", "Managed-HostHeaderOnly"),
];
/// The headers that cannot be forwarded by name.
const UNLISTED: [&str; 2] = ["accept-encoding", "authorization"];

static ASSUMPTION: Assumption = Assumption::new(
    OriginRequestPolicyConfig::assume,
    WhenNamed::Assume,
    &[LookUp::new(
        "aws_cloudfront_origin_request_policy",
        "an origin request policy",
        Finds::Otherwise(OriginRequestPolicyConfig::look_up),
    )],
);

impl Config for OriginRequestPolicyConfig {
    const KIND: &Kind = &Kind::new(
        "cloudfront:origin-request-policy",
        code::NO_SUCH_ORIGIN_REQUEST_POLICY,
        "The specified origin request policy does not exist: {}",
    )
    .arn("cloudfront::{account}:origin-request-policy/{id}")
    .terraform(&["aws_cloudfront_origin_request_policy"])
    .holds_no_data()
    .global()
    .in_use(code::ORIGIN_REQUEST_POLICY_IN_USE, "The origin request policy {} is in use, and cannot be deleted.")
    .assumed(&ASSUMPTION);
    const EXISTS: Code = code::ORIGIN_REQUEST_POLICY_ALREADY_EXISTS;
    const QUOTA: Option<(Quota, Code)> = Some((quota::POLICIES, code::TOO_MANY_ORIGIN_REQUEST_POLICIES));

    type Description = api::OriginRequestPolicy;

    fn describe(item: &Item<Self>, _: &Snapshot) -> api::OriginRequestPolicy {
        let (id, last_modified_time) = (item.id.shown(), Some(item.revision.time));
        api::OriginRequestPolicy { id, last_modified_time, origin_request_policy_config: Some(item.config.clone()) }
    }

    fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    fn admit(&self, cx: &Snapshot, _: Option<&Self>) -> Result<()> {
        cx.admit(rules::POLICY, check(self))?;
        Ok(())
    }

    fn managed() -> Vec<(&'static str, Self)> {
        MANAGED.map(|(id, name)| (id, Self { name: Some(name.into()), ..Default::default() })).into()
    }
}

impl Assumed for OriginRequestPolicyConfig {
    fn request(name: &str) -> (&'static str, Json) {
        let config = json!({
            "Name": name,
            "HeadersConfig": {"HeaderBehavior": "none"},
            "CookiesConfig": {"CookieBehavior": "none"},
            "QueryStringsConfig": {"QueryStringBehavior": "none"},
        });
        ("cloudfront:CreateOriginRequestPolicy", json!({"OriginRequestPolicyConfig": config}))
    }
}

fn check(policy: &OriginRequestPolicyConfig) -> Result<()> {
    check_name(&policy.name, &policy.comment)?;
    let headers = policy.headers_config.clone().unwrap_or_default();
    let cookies = policy.cookies_config.clone().unwrap_or_default();
    let queries = policy.query_strings_config.clone().unwrap_or_default();
    let lists_headers = !matches!(headers.header_behavior, Some(Headers::None | Headers::AllViewer));
    let lists_cookies = matches!(cookies.cookie_behavior, Some(Cookies::Whitelist | Cookies::AllExcept));
    let lists_queries = matches!(queries.query_string_behavior, Some(Queries::Whitelist | Queries::AllExcept));
    check_list("Headers", lists_headers, headers.headers.as_ref().map(|it| &it.items))?;
    check_list("Cookies", lists_cookies, cookies.cookies.as_ref().map(|it| &it.items))?;
    check_list("QueryStrings", lists_queries, queries.query_strings.as_ref().map(|it| &it.items))?;
    let forwarded = headers.headers.iter().filter(|_| headers.header_behavior == Some(Headers::Whitelist));
    for name in forwarded.flat_map(|headers| &headers.items) {
        ensure!(
            !UNLISTED.contains(&&*name.to_lowercase()),
            code::INVALID_ARGUMENT,
            [About::parameter("Headers"), About::value(name)],
            "The parameter Headers contains {name} that is not allowed."
        );
    }
    Ok(())
}

item_actions! {
    origin_request_policy_config: OriginRequestPolicyConfig => origin_request_policy;
    create_origin_request_policy(CreateOriginRequestPolicyInput),
    update_origin_request_policy(UpdateOriginRequestPolicyInput),
    delete_origin_request_policy(DeleteOriginRequestPolicyInput),
    get_origin_request_policy(GetOriginRequestPolicyInput)
}

pub fn list_origin_request_policies(
    cx: &Snapshot,
    input: api::ListOriginRequestPoliciesInput,
) -> Result<api::ListOriginRequestPoliciesOutput> {
    let is_managed = input.r#type.map(|wanted| wanted == PolicyType::Managed);
    let (policies, next_marker) =
        Item::<OriginRequestPolicyConfig>::page(cx, &paging(input.max_items, input.marker), is_managed)?;
    let summary = |policy: Arc<Item<OriginRequestPolicyConfig>>| api::OriginRequestPolicySummary {
        r#type: Some(if policy.is_managed { PolicyType::Managed } else { PolicyType::Custom }),
        origin_request_policy: Some(policy.describe(cx)),
    };
    let items = policies.into_iter().map(summary);
    Ok(api::ListOriginRequestPoliciesOutput {
        origin_request_policy_list: list!(OriginRequestPolicyList, items, next_marker),
    })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn authorization_is_not_forwarded_by_name() {
        let aws = Aws::start();
        let forwarding =
            |name: &str| json!({"HeadersConfig": {"HeaderBehavior": "whitelist", "Headers": list(json!([name]))}});
        let config = with(
            json!({"Name": "api", "CookiesConfig": {"CookieBehavior": "none"}, "QueryStringsConfig": {"QueryStringBehavior": "all"}}),
            forwarding("Origin"),
        );
        aws.refused(
            "CreateOriginRequestPolicy",
            json!({"OriginRequestPolicyConfig": with(config.clone(), forwarding("Authorization"))}),
            INVALID,
        );
        let own = create_and_change(&aws, "OriginRequestPolicy", "OriginRequestPolicy", config, forwarding("Referer"));
        assert_eq!(aws.ok("ListOriginRequestPolicies", json!({}))["OriginRequestPolicyList"]["Quantity"], 9);
        aws.ok("DeleteOriginRequestPolicy", own);
    }
}
