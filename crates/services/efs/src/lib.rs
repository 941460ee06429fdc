//! EFS: file systems, which hold no files, with their mount targets and access points.

mod access_point;
mod actions;
#[rustfmt::skip]
mod api;
mod code;
mod file_system;
#[cfg(test)]
mod fixtures;
mod mount_target;
mod tags;

use mocklord_core::prelude::*;
use mocklord_core::service::{Codes, Service};

pub static SERVICE: Service = Service {
    model: &api::MODEL,
    actions: &actions::ACTIONS,
    codes: Codes { missing: code::BAD_REQUEST, invalid: code::VALIDATION_EXCEPTION },
    rules: rules::ALL,
    quotas: &[],
    slow_kinds: &["elasticfilesystem:file-system", "elasticfilesystem:mount-target"],
    views: &[],
    create_defaults: None,
};

mod rules {
    mocklord_core::rules! {
        FILE_SYSTEM = "file-system": "A file system's modes, key and lifecycle suit each other, and it has one mount target in a zone, all in one VPC.";
    }
}

/// An ID, which a request may give as an ARN.
fn bare(id: &str) -> &str {
    id.rsplit('/').next().unwrap_or(id)
}

fn paging(size: Option<i32>, marker: Option<String>) -> Paging {
    Paging::new(size, marker).default_size(100).refusing_with(code::BAD_REQUEST)
}
