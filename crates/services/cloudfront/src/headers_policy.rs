//! Response headers policies.

use mocklord_core::assume::{Assumption, Finds, Json, LookUp, WhenNamed, json};
use mocklord_core::prelude::*;
use mocklord_core::store::Quota;

use super::api::{self, ResponseHeadersPolicyConfig, ResponseHeadersPolicyType as PolicyType};
use super::cache_policy::check_name;
use super::code::{self, INVALID_ARGUMENT as INVALID};
use super::item::{Assumed, Config, Item, item_actions};
use super::{list, paging, quota, rules};

const MANAGED: [(&str, &str); 5] = [
    ("5cc3b908-e619-4b99-88e5-2cf7f45965bd", "Managed-CORS-With-Preflight"),
    ("60669652-455b-4ae9-85a4-c4c02393f86c", "Managed-SimpleCORS"),
    ("67f7725c-6f97-4210-82d7-5512b31e9d03", "Managed-SecurityHeadersPolicy"),
    ("e61eb60c-9c35-4d20-a928-2b84e02af89c", "Managed-CORS-and-SecurityHeadersPolicy"),
    ("eaab4381-ed33-4a86-88ca-d9558dc6cd63", "Managed-CORS-with-preflight-and-SecurityHeadersPolicy"),
];
/// The headers that have settings of their own, beside those of CORS.
const SECURITY_HEADERS: [&str; 6] = [
    "content-security-policy",
    "referrer-policy",
    "strict-transport-security",
    "x-content-type-options",
    "x-frame-options",
    "x-xss-protection",
];
const KEPT_HEADERS: [&str; 10] = [
    "connection",
    "content-encoding",
    "content-length",
    "host",
    "keep-alive",
    "trailer",
    "transfer-encoding",
    "upgrade",
    "via",
    "x-cache",
];

static ASSUMPTION: Assumption = Assumption::new(
    ResponseHeadersPolicyConfig::assume,
    WhenNamed::Assume,
    &[LookUp::new(
        "aws_cloudfront_response_headers_policy",
        "a response headers policy",
        Finds::Otherwise(ResponseHeadersPolicyConfig::look_up),
    )],
);

impl Config for ResponseHeadersPolicyConfig {
    const KIND: &Kind = &Kind::new(
        "cloudfront:response-headers-policy",
        code::NO_SUCH_RESPONSE_HEADERS_POLICY,
        "The specified response headers policy does not exist: {}",
    )
    .arn("cloudfront::{account}:response-headers-policy/{id}")
    .terraform(&["aws_cloudfront_response_headers_policy"])
    .holds_no_data()
    .global()
    .in_use(code::RESPONSE_HEADERS_POLICY_IN_USE, "The response headers policy {} is in use, and cannot be deleted.")
    .assumed(&ASSUMPTION);
    const EXISTS: Code = code::RESPONSE_HEADERS_POLICY_ALREADY_EXISTS;
    const QUOTA: Option<(Quota, Code)> = Some((quota::POLICIES, code::TOO_MANY_RESPONSE_HEADERS_POLICIES));

    type Description = api::ResponseHeadersPolicy;

    fn describe(item: &Item<Self>, _: &Snapshot) -> api::ResponseHeadersPolicy {
        let (id, last_modified_time) = (item.id.shown(), Some(item.revision.time));
        api::ResponseHeadersPolicy { id, last_modified_time, response_headers_policy_config: Some(item.config.clone()) }
    }

    fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    fn admit(&self, cx: &Snapshot, _: Option<&Self>) -> Result<()> {
        cx.admit(rules::POLICY, check(self))?;
        let content_policy = self.security_headers_config.as_ref().and_then(|it| it.content_security_policy.as_ref());
        let length = content_policy.and_then(|it| it.content_security_policy.as_ref()).map_or(0, String::len);
        let too_long = "The Content-Security-Policy header value is too long.";
        cx.admit_quota(quota::CONTENT_POLICY, length, code::TOO_LONG_CSP_IN_RESPONSE_HEADERS_POLICY, too_long)
    }

    fn managed() -> Vec<(&'static str, Self)> {
        MANAGED.map(|(id, name)| (id, Self { name: Some(name.into()), ..Default::default() })).into()
    }
}

impl Assumed for ResponseHeadersPolicyConfig {
    fn request(name: &str) -> (&'static str, Json) {
        ("cloudfront:CreateResponseHeadersPolicy", json!({"ResponseHeadersPolicyConfig": {"Name": name}}))
    }
}

fn check(policy: &ResponseHeadersPolicyConfig) -> Result<()> {
    check_name(&policy.name, &policy.comment)?;
    let custom = policy.custom_headers_config.iter().flat_map(|it| &it.items);
    for name in custom.filter_map(|custom| custom.header.as_ref()) {
        ensure!(
            !SECURITY_HEADERS.contains(&&*name.to_lowercase()),
            INVALID,
            [Header, About::value(name)],
            "The parameter CustomHeaders contains {name} that is a security header and cannot be set as custom header."
        );
    }
    let removed = policy.remove_headers_config.iter().flat_map(|it| &it.items);
    for name in removed.filter_map(|removed| removed.header.as_ref()) {
        ensure!(
            !KEPT_HEADERS.contains(&&*name.to_lowercase()) && !name.to_lowercase().starts_with("x-amz-cf-"),
            INVALID,
            [Header, About::value(name)],
            "The parameter RemoveHeaders contains {name} that is not allowed."
        );
    }
    let cors = policy.cors_config.clone().unwrap_or_default();
    let allows_any = cors.access_control_allow_headers.is_some_and(|it| it.items.iter().any(|name| name == "*"));
    ensure!(
        !allows_any || cors.access_control_allow_credentials != Some(true),
        INVALID,
        [AccessControlAllowHeaders, AccessControlAllowCredentials],
        "The parameter Access-Control-Allow-Headers cannot contain * when allowCredentials is true."
    );
    Ok(())
}

item_actions! {
    response_headers_policy_config: ResponseHeadersPolicyConfig => response_headers_policy;
    create_response_headers_policy(CreateResponseHeadersPolicyInput),
    update_response_headers_policy(UpdateResponseHeadersPolicyInput),
    delete_response_headers_policy(DeleteResponseHeadersPolicyInput),
    get_response_headers_policy(GetResponseHeadersPolicyInput)
}

pub fn list_response_headers_policies(
    cx: &Snapshot,
    input: api::ListResponseHeadersPoliciesInput,
) -> Result<api::ListResponseHeadersPoliciesOutput> {
    let is_managed = input.r#type.map(|wanted| wanted == PolicyType::Managed);
    let (policies, next_marker) =
        Item::<ResponseHeadersPolicyConfig>::page(cx, &paging(input.max_items, input.marker), is_managed)?;
    let summary = |policy: Arc<Item<ResponseHeadersPolicyConfig>>| api::ResponseHeadersPolicySummary {
        r#type: Some(if policy.is_managed { PolicyType::Managed } else { PolicyType::Custom }),
        response_headers_policy: Some(policy.describe(cx)),
    };
    let items = policies.into_iter().map(summary);
    Ok(api::ListResponseHeadersPoliciesOutput {
        response_headers_policy_list: list!(ResponseHeadersPolicyList, items, next_marker),
    })
}

#[cfg(test)]
mod tests {
    use crate::fixtures::*;

    #[test]
    fn a_security_header_is_no_custom_one() {
        let aws = Aws::start();
        let adding = |name: &str| json!({"Name": "site", "CustomHeadersConfig": list(json!([{"Header": name, "Value": "a", "Override": true}]))});
        aws.refused(
            "CreateResponseHeadersPolicy",
            json!({"ResponseHeadersPolicyConfig": adding("X-Frame-Options")}),
            INVALID,
        );
        let own = create_and_change(
            &aws,
            "ResponseHeadersPolicy",
            "ResponseHeadersPolicy",
            adding("X-Team"),
            adding("Permissions-Policy"),
        );
        assert_eq!(
            aws.ok("ListResponseHeadersPolicies", json!({"Type": "managed"}))["ResponseHeadersPolicyList"]["Quantity"],
            5
        );
        aws.ok("DeleteResponseHeadersPolicy", own);
    }
}
