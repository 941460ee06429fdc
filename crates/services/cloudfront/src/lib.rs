//! CloudFront: distributions, which serve nothing, and what they are made of.

mod actions;
#[rustfmt::skip]
mod api;
mod behavior;
mod cache_policy;
mod code;
mod distribution;
mod encryption;
#[cfg(test)]
mod fixtures;
mod function;
mod headers_policy;
mod invalidation;
mod item;
mod key;
mod origin;
mod origin_access;
mod realtime_log;
mod request_policy;
mod revision;
mod store;
mod tags;
mod viewer;
mod vpc_origin;

use mocklord_core::access::{Access, Needs};
use mocklord_core::prelude::*;
use mocklord_core::scope::Scope;
use mocklord_core::service::{Codes, Service};
use mocklord_core::text::non_empty as given;

use self::api::parameter_names;
use self::item::Item;

const KINDS: &[&Kind] = &[
    distribution::Distribution::KIND,
    function::Function::KIND,
    invalidation::Invalidation::KIND,
    realtime_log::RealtimeLog::KIND,
    store::Store::KIND,
    Item::<api::CachePolicyConfig>::KIND,
    Item::<api::CloudFrontOriginAccessIdentityConfig>::KIND,
    Item::<api::FieldLevelEncryptionConfig>::KIND,
    Item::<api::FieldLevelEncryptionProfileConfig>::KIND,
    Item::<api::KeyGroupConfig>::KIND,
    Item::<api::OriginAccessControlConfig>::KIND,
    Item::<api::OriginRequestPolicyConfig>::KIND,
    Item::<api::PublicKeyConfig>::KIND,
    Item::<api::ResponseHeadersPolicyConfig>::KIND,
    Item::<api::VpcOriginEndpointConfig>::KIND,
];

pub const SERVICE: Service = Service {
    model: &api::MODEL,
    actions: &actions::ACTIONS,
    codes: Codes { missing: code::INVALID_ARGUMENT, invalid: code::INVALID_ARGUMENT },
    access: Access::new(needs),
    rules: rules::ALL,
    quotas: quota::ALL,
    kinds: KINDS,
    views: &[],
    migrations: None,
    create_defaults: None,
    is_eventually_consistent: false,
};

mod rules {
    mocklord_core::rules! {
        DISTRIBUTION = "distribution" on Values: "A distribution's origins, behaviours, aliases, certificate and error pages suit each other.";
        PARTS = "distribution-parts" on Reference: "The policies, functions, keys and origin access that a distribution names exist, and suit their place.";
        POLICY = "cloudfront-policy" on Values: "A CloudFront policy, key or function has values that agree, and headers that CloudFront lets it set.";
    }
}

mod quota {
    mocklord_core::quotas! {
        ACCESS_CONTROLS = "origin-access-controls-per-account": 100, "CloudFront origin access controls in an account.";
        BEHAVIORS = "cache-behaviors-per-distribution": 75, "Cache behaviours of a distribution.";
        CONTENT_POLICY = "content-security-policy-length": 1783, "Characters of the Content-Security-Policy in a response headers policy.";
        POLICIES = "cloudfront-policies-per-account": 20, "Custom cache, origin request or response headers policies in an account.";
    }
}

fn needs(needs: &mut Needs) {
    needs.tags_with("TagResource");
    if needs.operation == "CreateDistributionWithTags" {
        needs.rename("CreateDistribution");
    }
}

fn at_home(cx: &Snapshot) -> Snapshot {
    cx.at(Scope::new(cx.scope().account, Scope::EDGE_REGION))
}

const PAGE: i32 = 100;

fn paging(size: Option<String>, marker: Option<String>) -> Paging {
    Paging::new(size.and_then(|size| size.parse().ok()), marker)
        .default_size(PAGE)
        .refusing_with(code::INVALID_ARGUMENT)
}

/// One page of a listing. Some listings also repeat the `Marker` that they were given, and say whether more is to come.
macro_rules! list {
    ($list:ident, $items:expr, $next_marker:expr $(, $marker:expr)?) => {{
        let items = Vec::from_iter($items);
        Some(api::$list {
            $(marker: $marker, is_truncated: Some($next_marker.is_some()),)?
            quantity: $crate::quantity(&items),
            max_items: Some($crate::PAGE),
            items,
            next_marker: $next_marker,
        })
    }};
}
use list;

/// The `Quantity` of a list.
fn quantity<T>(items: &[T]) -> Option<i32> {
    items.len().try_into().ok()
}
