//! Permissions, as far as they are about Terraform and a run that has made things up.

pub mod attribution;
pub mod blur;
pub mod least_privilege;
pub mod patterns;
pub mod spelling;

use mocklord_core::policy::{Actor, Decision};
use mocklord_core::store::Snapshot;
use mocklord_engine::access::Permission;

use self::blur::Blur;

/// The actions that the provider makes do without, each with what it calls in their place.
const FALLBACKS: [(&str, &str); 3] = [
    ("s3:ListTagsForResource", "s3:GetBucketTagging"),
    ("s3:TagResource", "s3:PutBucketTagging"),
    ("s3:UntagResource", "s3:PutBucketTagging"),
];

/// A denial stands only if it would stand with any other generated or guessed values.
pub fn decide(cx: &Snapshot, actor: &Actor, permission: &Permission, blur: &Blur) -> Decision {
    let mut permission = permission.clone();
    if let Some((_, fallback)) = FALLBACKS.iter().find(|(action, _)| *action == permission.request().action) {
        let mut request = permission.request().clone();
        request.action = (*fallback).into();
        permission.requests.push(request);
    }
    let decision = permission.decide(cx, actor);
    if decision.denial().is_none() {
        return decision;
    }
    permission.requests.iter_mut().for_each(|request| *request = blur.request(request));
    match permission.decide(cx, actor) {
        Decision::Denied(_) => decision,
        _ => Decision::Unknown("a name, an ID or a region that is another on AWS".into()),
    }
}
