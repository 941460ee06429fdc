//! Views of S3.

use std::sync::Arc;

use super::View;
use crate::policy::{PolicyKind, Principal};

/// By its name.
pub struct Bucket {
    pub arn: String,
    pub region: String,
    pub policy: Option<String>,
}

impl Bucket {
    /// Whether its policy might let the principal write the object with this key.
    pub fn admits_writer(&self, key: &str, is_writer: impl Fn(&Principal) -> bool) -> bool {
        let arn = format!("{}/{key}", self.arn);
        let policy = self.policy.as_ref().map(|text| PolicyKind::Resource.parse(text).ok());
        policy.is_some_and(|policy| policy.is_none_or(|it| it.might_allow(is_writer, "s3:PutObject", Some(&arn))))
    }
}

pub struct Object {
    pub body: Arc<[u8]>,
}

pub struct ObjectName<'a> {
    pub bucket: &'a str,
    pub key: &'a str,
    pub version: Option<&'a str>,
}

impl View for Object {
    type Reference<'a> = ObjectName<'a>;
}

/// What the account keeps from being public in all of its buckets.
#[derive(Default)]
pub struct AccountBlock {
    pub acls: bool,
    pub policies: bool,
}

impl View for AccountBlock {
    type Reference<'a> = ();
}
