//! IAM: identities, their policies and credentials, and identity providers. Policies are stored and checked for form, but not enforced.

mod actions;
#[rustfmt::skip]
mod api;
mod account;
mod attachment;
mod code;
mod credential;
mod entity;
#[cfg(test)]
mod fixtures;
mod group;
mod instance_profile;
mod linked_role;
mod mfa;
mod policy;
mod provider;
mod role;
mod rules;
mod server_certificate;
mod user;
mod view;

use mocklord_core::service::{Codes, Service};
use mocklord_core::tag_shape;
use mocklord_core::tagging::TagRules;
use mocklord_core::views::{self, Source};

pub static SERVICE: Service = Service {
    model: &api::MODEL,
    actions: &actions::ACTIONS,
    codes: Codes { missing: code::VALIDATION_ERROR, invalid: code::VALIDATION_ERROR },
    rules: rules::ALL,
    quotas: rules::quota::ALL,
    slow_kinds: &[],
    views: &[
        &Source::<views::Identity>(view::identity),
        &Source::<views::InstanceProfile>(view::instance_profile),
        &Source::<views::Role>(view::role),
        &Source::<views::ServerCertificate>(view::server_certificate),
    ],
    create_defaults: None,
};

const TAGS: TagRules =
    TagRules { invalid: code::VALIDATION_ERROR, too_many: code::LIMIT_EXCEEDED, is_restricted: true };

tag_shape!(api::Tag { key, value });
