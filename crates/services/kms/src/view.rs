//! What other services may know of KMS.

use mocklord_core::arn::Arn;
use mocklord_core::prelude::*;
use mocklord_core::views::KmsKey;

use super::key::Key;

pub fn key(cx: &Snapshot, reference: &str) -> Option<KmsKey> {
    let scope = Arn::parse(reference).filter(|arn| arn.service == "kms").and_then(|arn| arn.scope());
    if scope.is_some_and(|scope| scope.account != cx.scope().account && scope.region == cx.region()) {
        return Some(KmsKey { arn: KmsKey::placeholder_arn(cx, reference), is_enabled: true, policy: None });
    }
    let key = Key::resolve(cx, reference).ok()?;
    Some(KmsKey { arn: key.arn(cx), is_enabled: key.can_encrypt(), policy: Some(key.policy) })
}
