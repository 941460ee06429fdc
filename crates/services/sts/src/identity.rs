//! The caller's identity.

use mocklord_core::prelude::*;

use super::api;
use super::session::Session;

pub fn get_caller_identity(cx: &Snapshot, _: api::GetCallerIdentityInput) -> Result<api::GetCallerIdentityOutput> {
    let key = cx.access_key().unwrap_or_default();
    let (arn, user_id) = if let Some(session) = cx.find::<Session>(key) {
        (session.user.arn.clone(), session.user.assumed_role_id.clone())
    } else if let Some(key) = cx.view::<views::AccessKey>(key) {
        (Some(key.user_arn), Some(key.user_id))
    } else {
        (Some(cx.scope().default_caller()), Some("AIDAMOCKLORDUSER00000".into()))
    };
    Ok(api::GetCallerIdentityOutput { account: cx.owner(), arn, user_id })
}
