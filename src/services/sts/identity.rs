//! The caller's identity.

use super::api;
use crate::error::Result;
use crate::store::Snapshot;

pub fn get_caller_identity(cx: &Snapshot, _: api::GetCallerIdentityInput) -> Result<api::GetCallerIdentityOutput> {
    let arn = cx.scope().global_arn("iam", "user/mocklord");
    Ok(api::GetCallerIdentityOutput {
        account: cx.owner(),
        arn: Some(arn),
        user_id: Some("AIDAMOCKLORDUSER00000".into()),
    })
}
