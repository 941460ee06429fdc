//! S3 Control: the tags of buckets, and the account's block on public access.

mod access;
mod account;
mod actions;
#[rustfmt::skip]
mod api;
mod code;
mod tags;

use mocklord_core::service::{Codes, Service};
use mocklord_core::store::Resource;
use mocklord_core::views::{self, Source};

pub static SERVICE: Service = Service {
    model: &api::MODEL,
    actions: &actions::ACTIONS,
    codes: Codes { missing: code::INVALID_REQUEST, invalid: code::INVALID_REQUEST },
    access: access::ACCESS,
    rules: &[],
    quotas: &[],
    kinds: &[account::Block::KIND],
    views: &[&Source::<views::AccountBlock>(account::view)],
    migrations: None,
    create_defaults: None,
    is_eventually_consistent: false,
};
