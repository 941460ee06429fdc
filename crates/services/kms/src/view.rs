//! What other services may know of KMS.

use mocklord_core::arn::Arn;
use mocklord_core::policy::Policy;
use mocklord_core::prelude::*;
use mocklord_core::views::KmsKey;

use super::key::Key;

pub fn key(cx: &Snapshot, reference: &str) -> Option<KmsKey> {
    let scope = Arn::parse(reference).filter(|arn| arn.service == "kms").and_then(|arn| arn.scope());
    if scope.is_some_and(|scope| scope.account != cx.scope().account && scope.region == cx.region()) {
        let (arn, policies) = (KmsKey::placeholder_arn(cx, reference), vec![Policy::unknown("the key's policy")]);
        return Some(KmsKey { arn, is_enabled: true, is_managed: false, policies });
    }
    let key = Key::resolve(cx, reference).ok()?;
    let policies = key.resource_policies(cx);
    Some(KmsKey { arn: key.arn(cx), is_enabled: key.can_encrypt(), is_managed: key.is_managed, policies })
}
