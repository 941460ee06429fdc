//! The caller's identity.

use mocklord_core::prelude::*;

use super::api;
use super::session::Session;

pub fn get_caller_identity(cx: &Snapshot, _: api::GetCallerIdentityInput) -> Result<api::GetCallerIdentityOutput> {
    let (arn, user_id) = match cx.access_key().and_then(|key| cx.find::<Session>(key)) {
        Some(session) => (session.user.arn.clone(), session.user.assumed_role_id.clone()),
        None => (Some(cx.scope().global_arn("iam", "user/mocklord")), Some("AIDAMOCKLORDUSER00000".into())),
    };
    Ok(api::GetCallerIdentityOutput { account: cx.owner(), arn, user_id })
}
