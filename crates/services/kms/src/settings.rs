//! A key's policy, rotation and tags.

use mocklord_core::policy::{Actor, Context, Policy, PolicyKind, Request, UNKNOWN};
use mocklord_core::prelude::*;
use mocklord_core::rules::POLICY_DOCUMENT;
use mocklord_core::tagging::{paged, untag};

use super::api::{KeySpec, KeyState, OriginType};
use super::key::{Key, days};
use super::{TAGS, api, code, paging};

/// The caller may be anybody in the account, which may stand in for another. So a policy locks the caller out only if
/// nobody there could replace it.
pub fn admit_policy(cx: &Snapshot, policy: &str, bypass_lockout_check: Option<bool>) -> Result<()> {
    PolicyKind::Resource.admit_with_principals(cx, policy, code::MALFORMED_POLICY_DOCUMENT_EXCEPTION)?;
    if bypass_lockout_check == Some(true) {
        return Ok(());
    }
    let caller = Actor::somebody(cx.scope(), vec![Policy::allowing_all("the caller's policy")]);
    let replacement = Request {
        context: Context::open(),
        policies: vec![Policy::new("the new key policy", PolicyKind::Resource, policy)],
        ..Request::new("kms:PutKeyPolicy", &cx.scope().arn("kms", format_args!("key/{UNKNOWN}")))
    };
    permit!(
        cx,
        POLICY_DOCUMENT,
        Some(caller.decide_in_unnamed(cx.scope().account, &replacement)),
        code::MALFORMED_POLICY_DOCUMENT_EXCEPTION,
        [Policy, BypassPolicyLockoutSafetyCheck],
        "The new key policy will not allow you to update the key policy in the future."
    );
    Ok(())
}

fn ensure_default_name(name: Option<&str>) -> Result<()> {
    ensure!(
        name.is_none_or(|name| name == "default"),
        code::NOT_FOUND_EXCEPTION,
        [PolicyName],
        "No such policy exists"
    );
    Ok(())
}

pub fn get_key_policy(cx: &Snapshot, input: api::GetKeyPolicyInput) -> Result<api::GetKeyPolicyOutput> {
    ensure_default_name(input.policy_name.as_deref())?;
    Ok(api::GetKeyPolicyOutput {
        policy: Some(Key::resolve(cx, &input.key_id)?.policy),
        policy_name: Some("default".into()),
    })
}

pub fn put_key_policy(tx: &mut Tx, input: api::PutKeyPolicyInput) -> Result<()> {
    ensure_default_name(input.policy_name.as_deref())?;
    admit_policy(tx, &input.policy, input.bypass_policy_lockout_safety_check)?;
    tx.update::<Key>(Key::own(tx, &input.key_id)?.id, |key| key.policy = input.policy)?;
    Ok(())
}

pub fn get_key_rotation_status(
    cx: &Snapshot,
    input: api::GetKeyRotationStatusInput,
) -> Result<api::GetKeyRotationStatusOutput> {
    let key = Key::resolve(cx, &input.key_id)?;
    Ok(api::GetKeyRotationStatusOutput {
        key_rotation_enabled: Some(key.rotation_days.is_some()),
        key_id: Some(key.arn(cx)),
        rotation_period_in_days: key.rotation_days,
        next_rotation_date: key.rotation_days.map(|period| key.created + days(period)),
        on_demand_rotation_start_date: None,
    })
}

pub fn enable_key_rotation(tx: &mut Tx, input: api::EnableKeyRotationInput) -> Result<()> {
    let key = Key::live(tx, &input.key_id)?;
    let can_rotate = key.spec == KeySpec::SymmetricDefault && key.origin == OriginType::AwsKms;
    ensure!(
        can_rotate,
        code::UNSUPPORTED_OPERATION_EXCEPTION,
        [KeyId, KeySpec],
        "{} does not support automatic rotation.",
        key.arn(tx)
    );
    ensure!(key.state == KeyState::Enabled, code::DISABLED_EXCEPTION, [KeyId], "{} is disabled.", key.arn(tx));
    tx.put(Key { rotation_days: input.rotation_period_in_days.or(key.rotation_days).or(Some(365)), ..key });
    Ok(())
}

pub fn disable_key_rotation(tx: &mut Tx, input: api::DisableKeyRotationInput) -> Result<()> {
    Key::change(tx, &input.key_id, |key| key.rotation_days = None)
}

pub fn list_resource_tags(cx: &Snapshot, input: api::ListResourceTagsInput) -> Result<api::ListResourceTagsOutput> {
    let tags = cx.tags(&Key::resolve(cx, &input.key_id)?.id);
    let (tags, next_marker) = paged(&tags, &paging(input.limit, input.marker))?;
    Ok(api::ListResourceTagsOutput { tags, truncated: Some(next_marker.is_some()), next_marker })
}

pub fn tag_resource(tx: &mut Tx, input: api::TagResourceInput) -> Result<()> {
    let key = Key::live(tx, &input.key_id)?;
    TAGS.tag(tx, &key.id, &input.tags)
}

pub fn untag_resource(tx: &mut Tx, input: api::UntagResourceInput) -> Result<()> {
    Key::own(tx, &input.key_id).map(|key| untag(tx, &key.id, &input.tag_keys))
}

#[cfg(test)]
mod tests {
    use crate::fixtures::{Aws, json};

    #[test]
    fn a_policy_that_nobody_could_replace_needs_consent() {
        let aws = Aws::start();
        let key = aws.kms_key();
        let policy =
            r#"{"Statement": {"Effect": "Allow", "Principal": "*", "Action": "kms:Decrypt", "Resource": "*"}}"#;
        aws.refused("PutKeyPolicy", json!({"KeyId": key, "Policy": policy}), "MalformedPolicyDocumentException");
        aws.ok("PutKeyPolicy", json!({"KeyId": key, "Policy": policy, "BypassPolicyLockoutSafetyCheck": true}));
        assert_eq!(aws.ok("GetKeyPolicy", json!({"KeyId": key}))["Policy"], policy);
    }
}
