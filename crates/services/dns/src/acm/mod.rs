//! ACM: certificates. A requested one is pending until a public zone has its validation records, and has no body.

mod actions;
#[rustfmt::skip]
mod api;
mod certificate;
mod code;

pub use certificate::{hold_certificate, is_issued};
use mocklord_core::service::{Codes, Service};

pub static SERVICE: Service = Service {
    model: &api::MODEL,
    actions: &actions::ACTIONS,
    codes: Codes { missing: code::VALIDATION_EXCEPTION, invalid: code::VALIDATION_EXCEPTION },
    rules: rules::ALL,
    quotas: &[],
    slow_kinds: &[],
    create_defaults: None,
};

mod rules {
    mocklord_core::rules! {
        VALIDATION = "certificate-validation": "A certificate is issued only once a public zone has its validation records.";
    }
}

mocklord_core::tag_shape!(api::Tag { key, value });
