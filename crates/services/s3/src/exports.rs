//! What other services may know of S3. Callers word their own errors, under the rule `s3-reference`.

use mocklord_core::policy::{PolicyKind, Principal};

use crate::object::Object;
use crate::prelude::*;

/// The region of the bucket, if there is one by this name.
pub fn bucket_region(cx: &Snapshot, name: &str) -> Option<String> {
    cx.find::<Bucket>(name).map(|bucket| cx.origin(&bucket.name).region.to_string())
}

/// Whether the bucket's policy might let the principal write the object with this key.
pub fn admits_writer(cx: &Snapshot, bucket: &str, key: &str, is_writer: impl Fn(&Principal) -> bool) -> bool {
    let Some(bucket) = cx.find::<Bucket>(bucket) else { return false };
    let arn = format!("{}/{key}", bucket.arn(cx));
    let policy = bucket.policy.as_ref().map(|text| PolicyKind::Resource.parse(text).ok());
    policy.is_some_and(|policy| policy.is_none_or(|policy| policy.might_allow(is_writer, "s3:PutObject", Some(&arn))))
}

pub fn object_body(cx: &Snapshot, bucket: &str, key: &str, version: Option<&str>) -> Option<Arc<[u8]>> {
    Object::version(cx, bucket, key, version).ok().map(|version| version.body.0.clone())
}

/// Notes that a resource uses the bucket.
pub fn mention_bucket(links: &mut Links, name: &str) {
    links.mentions(&Id::<Bucket>::new(name));
}
